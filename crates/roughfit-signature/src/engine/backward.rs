//! The adjoint of the recurrence on one block of steps.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, inverse_factorial, vectorized};

use super::forward::{Stack, Walker, inner, with_height, with_leaves};
use super::increments::{BLOCK, Block, Series};
use super::trie::{Job, Trie};

/// The adjoints of a [`Walker`]'s values.
#[derive(Default)]
pub(super) struct Adjoint {
    /// Of the coefficients after the block; afterwards, of those before it.
    pub state: Vec<Lanes>,
    /// Of the block's increments, by channel.
    pub increments: Vec<Series>,
    stack: Stack,
    /// The words whose children are still being visited.
    open: Vec<Job>,
}

impl Adjoint {
    /// Goes back over the walker's loaded block, given its inner coefficients before that block.
    pub fn retreat(&mut self, trie: &Trie, walker: &mut Walker) {
        let block = walker.increments.block();
        self.stack.prepare(trie.depth);
        self.increments.iter_mut().for_each(|series| series[block.steps()].fill(Lanes::default()));
        self.increments.resize(trie.channels, [Lanes::default(); BLOCK + 1]);
        vectorized!(|simd| for index in 0..=trie.jobs.len() {
            let job = trie.jobs.get(index);
            let resumes = index > 0 && !trie.jobs[index - 1].last;
            let depth = job.map_or(0, |job| job.depth + u8::from(resumes));
            while let Some(done) = self.open.pop_if(|open| open.depth >= depth) {
                let slot = done.slot as usize;
                let (parent, (parent_bar, own_bar)) =
                    (walker.stack.frames(&done).0, self.stack.frames(&done));
                let frames = (&*parent, parent_bar, &*own_bar);
                let (end, bars) =
                    (self.state[slot].vector(simd), &mut self.increments[done.letter as usize]);
                self.state[slot] =
                    with_height!(done, close(end, done.letter as usize, frames, block, bars));
            }
            let Some(job) = job else { break };
            let ((parent, own), own_bar) = (walker.stack.frames(job), self.stack.frames(job).1);
            if !resumes {
                inner(simd, job, walker.state[job.slot as usize], parent, own, block);
                for series in &mut own_bar[..usize::from(job.height)] {
                    series[block.steps()].fill(Lanes::default());
                }
                self.open.push(*job);
            }
            let series = (&own[0], &mut own_bar[0]);
            with_leaves!(
                job.leaves,
                leaves(simd, job, &self.state, series, block, &mut self.increments)
            );
        });
    }
}

/// Passes a word's adjoints to its parent and its letter, and returns its coefficient's.
#[inline(always)]
fn close<S: Simd>(
    mut sum_bar: f64x8<S>,
    letter: usize,
    (parent, parent_bar, own_bar): (&[Series], &mut [Series], &[Series]),
    block: Block<'_>,
    xs_bar: &mut Series,
    height: usize,
) -> Lanes {
    let simd = sum_bar.simd;
    let (parent, parent_bar) = (&parent[..=height], &mut parent_bar[..=height]);
    let (own_bar, xs) = (&own_bar[..height], &block.channels[letter]);
    for t in block.steps().rev() {
        let x = xs[t].vector(simd);
        let mut x_bar = sum_bar.mul_add(parent[0][t].vector(simd), xs_bar[t].vector(simd));
        parent_bar[0][t] = sum_bar.mul_add(x, parent_bar[0][t].vector(simd)).into();
        let mut gain = f64x8::splat(simd, 0.0);
        for r in 1..height + 1 {
            let g_bar = own_bar[r - 1][t].vector(simd);
            x_bar = g_bar.mul_add(parent[r][t].vector(simd), x_bar);
            parent_bar[r][t] = g_bar.mul_add(x, parent_bar[r][t].vector(simd)).into();
            gain = if r == 1 { g_bar } else { g_bar.mul_add(inverse_factorial(r), gain) };
        }
        xs_bar[t] = x_bar.into();
        sum_bar += gain;
    }
    sum_bar.into()
}

/// A leaf feeds nothing, so its adjoint is the same at every step.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "indexing keeps the weights in registers")]
fn leaves<S: Simd, const LEAVES: usize>(
    simd: S,
    job: &Job,
    state_bar: &[Lanes],
    (g, g_bar): (&Series, &mut Series),
    block: Block<'_>,
    increments_bar: &mut [Series],
) {
    if LEAVES == 0 {
        return;
    }
    let letters = job.leaf_letter as usize..job.leaf_letter as usize + LEAVES;
    let (xs, xs_bar) = (&block.channels[letters.clone()], &mut increments_bar[letters]);
    for part in (0..LANES / S::f64s::LEN).take_while(|part| part * S::f64s::LEN < block.lanes) {
        let lane = part * S::f64s::LEN;
        let mut weights = [S::f64s::splat(simd, 0.0); LEAVES];
        for leaf in 0..LEAVES {
            weights[leaf] = state_bar[job.leaf_slot as usize + leaf].load(simd, lane);
        }
        for t in block.steps() {
            let value: S::f64s = g[t].load(simd, lane);
            let mut sum: S::f64s = g_bar[t].load(simd, lane);
            for leaf in 0..LEAVES {
                sum = weights[leaf].mul_add(xs[leaf][t].load::<S, S::f64s>(simd, lane), sum);
                let x_bar: S::f64s = xs_bar[leaf][t].load(simd, lane);
                xs_bar[leaf][t].store(lane, weights[leaf].mul_add(value, x_bar));
            }
            g_bar[t].store(lane, sum);
        }
    }
}
