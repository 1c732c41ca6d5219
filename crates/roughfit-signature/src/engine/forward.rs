//! The forward recurrence on one block of steps.

use std::cell::RefCell;
use std::ops::Range;

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, Number, inverse_factorial, vectorized, zeroed};

use super::increments::{BLOCK, Block, Increments, Series, blocks};
use super::recovery::Survey;
use super::trie::{Job, Trie};
use crate::{Error, Real};

/// `G_1, G_2, ...` for the word in hand at each length.
#[derive(Default)]
pub(super) struct Stack {
    series: Vec<Series>,
    width: usize,
}

thread_local! {
    /// Clearing a new stack takes longer than a short path does, so a thread keeps its last two.
    static SPARE: RefCell<Vec<Vec<Series>>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Stack {
    fn drop(&mut self) {
        let series = std::mem::take(&mut self.series);
        // This fails only while the thread ends.
        _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < 2 && !series.is_empty() {
                spare.push(series);
            }
        });
    }
}

impl Stack {
    pub fn prepare(&mut self, depth: usize) {
        if self.width != depth + 1 {
            self.width = depth + 1;
            if self.series.is_empty() {
                self.series = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
            }
            self.series.resize(self.width * self.width, [Lanes::default(); BLOCK + 1]);
            for r in 1..=depth {
                self.series[r - 1].fill(Lanes::splat(inverse_factorial(r)));
            }
        }
    }

    /// The series of a job's parent, and its own.
    #[inline(always)]
    pub fn frames(&mut self, job: &Job) -> (&mut [Series], &mut [Series]) {
        self.series[(usize::from(job.depth) - 1) * self.width..].split_at_mut(self.width)
    }
}

/// Carries the coefficients of eight paths along them.
#[derive(Default)]
pub(crate) struct Walker {
    /// A coefficient for each slot of the trie.
    pub state: Vec<Lanes>,
    pub(super) stack: Stack,
    pub(super) increments: Increments,
    pub(super) survey: Survey,
}

impl Walker {
    pub fn restart(&mut self, trie: &Trie) -> Result<(), Error> {
        if self.state.len() == trie.slots {
            self.state.fill(Lanes::default());
        } else {
            self.state = zeroed(&[trie.slots])?;
        }
        self.stack.prepare(trie.depth);
        Ok(())
    }

    /// Takes at most one block of steps.
    pub fn step<T: Real>(&mut self, trie: &Trie, paths: &[&[T]], steps: Range<usize>) {
        self.increments.load(paths, trie.channels, steps);
        self.advance(trie, true);
    }

    pub fn walk<T: Real>(&mut self, trie: &Trie, paths: &[&[T]]) -> Result<(), Error> {
        self.restart(trie)?;
        for steps in blocks(trie.most_steps(paths), trie.channels) {
            self.step(trie, paths, steps);
        }
        Ok(())
    }

    /// Takes the loaded steps. Without `leaves`, only the inner slots need come out right.
    pub(super) fn advance(&mut self, trie: &Trie, leaves: bool) {
        roughfit_compute::checkpoint();
        let block = self.increments.block();
        let state = self.state.as_mut_slice();
        if let Some(kernel) = trie.unrolled {
            return kernel(state, block);
        }
        vectorized!(|simd| for &job in &trie.jobs {
            let job = &job;
            let (parent, own) = self.stack.frames(job);
            let slot = job.slot as usize;
            if job.height >= 2 {
                state[slot] = inner(simd, job, state[slot], parent, own, block);
            } else if leaves {
                with_leaves!(job.leaves, tip(simd, job, state, parent, block));
            } else if job.last {
                tip::<_, 0>(simd, job, state, parent, block);
            }
        });
    }
}

/// Calls a kernel with the number of leaves as its constant.
macro_rules! with_leaves {
    ($count:expr, $kernel:ident $arguments:tt) => {
        with_leaves!($count, $kernel $arguments; 0 1 2 3 4 5 6 7 8 9 10 11)
    };
    ($count:expr, $kernel:ident $arguments:tt; $($leaves:literal)*) => {
        match $count {
            $($leaves => $kernel::<_, $leaves> $arguments,)*
            _ => $kernel::<_, { super::trie::MAX_LEAVES }> $arguments,
        }
    };
}
pub(super) use with_leaves;

/// Calls a kernel with the job's height last, as a constant where it is small.
macro_rules! with_height {
    ($job:ident, $kernel:ident($($argument:expr),*)) => {
        match $job.height {
            1 => $kernel($($argument,)* 1),
            2 => $kernel($($argument,)* 2),
            3 => $kernel($($argument,)* 3),
            4 => $kernel($($argument,)* 4),
            5 => $kernel($($argument,)* 5),
            height => $kernel($($argument,)* usize::from(height)),
        }
    };
}
pub(super) use with_height;

/// Fills a word's own series, and returns its coefficient after the block.
#[inline(always)]
pub(super) fn inner<S: Simd>(
    simd: S,
    job: &Job,
    start: Lanes,
    parent: &[Series],
    own: &mut [Series],
    block: Block<'_>,
) -> Lanes {
    #[inline(always)]
    fn run<S: Simd>(
        mut sum: f64x8<S>,
        letter: usize,
        (parent, own): (&[Series], &mut [Series]),
        block: Block<'_>,
        height: usize,
    ) -> Lanes {
        let (simd, parent, own) = (sum.simd, &parent[..=height], &mut own[..height]);
        let xs = &block.channels[letter];
        for t in block.steps() {
            let x = xs[t].vector(simd);
            for r in 1..height + 1 {
                let scaled = if r == 1 { sum } else { sum * inverse_factorial(r) };
                own[r - 1][t] = parent[r][t].vector(simd).mul_add(x, scaled).into();
            }
            sum = parent[0][t].vector(simd).mul_add(x, sum);
        }
        sum.into()
    }
    with_height!(job, run(start.vector(simd), job.letter as usize, (parent, own), block))
}

/// A word and `LEAVES` of its children, whose series never leaves the registers.
#[inline(always)]
fn tip<S: Simd, const LEAVES: usize>(
    simd: S,
    job: &Job,
    state: &mut [Lanes],
    parent: &[Series],
    block: Block<'_>,
) {
    // Few sums need all lanes in flight to hide latency; many fill the registers by themselves.
    if LEAVES <= 4 {
        tip_lanes::<S, f64x8<S>, LEAVES>(simd, job, state, parent, block);
    } else {
        tip_lanes::<S, S::f64s, LEAVES>(simd, job, state, parent, block);
    }
}

#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indexing keeps the sums in registers")]
fn tip_lanes<S: Simd, V: SimdFloat<S, Element = f64>, const LEAVES: usize>(
    simd: S,
    job: &Job,
    state: &mut [Lanes],
    parent: &[Series],
    block: Block<'_>,
) {
    let (slot, parent) = (job.slot as usize, &parent[..2]);
    let own_xs = &block.channels[job.letter as usize];
    let xs = &block.channels[job.leaf_letter as usize..][..LEAVES];
    for part in (0..LANES / V::LEN).take_while(|part| part * V::LEN < block.lanes) {
        let lane = part * V::LEN;
        let mut sum: V = state[slot].load(simd, lane);
        let leaves = &mut state[job.leaf_slot as usize..][..LEAVES];
        let mut sums = [sum; LEAVES];
        for leaf in 0..LEAVES {
            sums[leaf] = leaves[leaf].load(simd, lane);
        }
        for t in block.steps() {
            let x: V = own_xs[t].load(simd, lane);
            let g = x.mul_add(parent[1][t].load::<S, V>(simd, lane), sum);
            sum = x.mul_add(parent[0][t].load::<S, V>(simd, lane), sum);

            for leaf in 0..LEAVES {
                sums[leaf] = g.mul_add(xs[leaf][t].load::<S, V>(simd, lane), sums[leaf]);
            }
        }
        for leaf in 0..LEAVES {
            leaves[leaf].store(lane, sums[leaf]);
        }
        if job.last {
            state[slot].store(lane, sum);
        }
    }
}
