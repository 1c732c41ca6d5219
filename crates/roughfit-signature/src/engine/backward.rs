//! The adjoint of the recurrence on one block of steps.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, vectorized};

use super::forward::{Block, Series, Stack, Walker, inner, with_height, with_leaves};
use super::increments::BLOCK;
use super::trie::{Job, Trie};
use crate::algebra::inverse_factorial;

/// The adjoints of a [`Walker`]'s values.
#[derive(Default)]
pub(super) struct Adjoint {
    /// Of the coefficients after the block; afterwards, of those before it.
    pub state: Vec<Lanes>,
    /// Of the block's increments, as (step, channel).
    pub increments: Vec<Lanes>,
    stack: Stack,
    /// The words whose children are still being visited.
    open: Vec<Job>,
}

impl Adjoint {
    /// Goes back over the walker's loaded block, given its inner coefficients before that block.
    pub fn retreat(&mut self, trie: &Trie, walker: &mut Walker) {
        let block = Block::new(&walker.increments.lanes, trie.channels);
        self.stack.prepare(trie.depth);
        self.increments.clear();
        self.increments.resize(block.lanes.len(), Lanes::default());
        vectorized!(simd => for index in 0..=trie.jobs.len() {
            let job = trie.jobs.get(index);
            let resumes = index > 0 && !trie.jobs[index - 1].last;
            let depth = job.map_or(0, |job| job.depth + u8::from(resumes));
            while let Some(done) = self.open.pop_if(|open| open.depth >= depth) {
                let slot = done.slot as usize;
                let (parent, (parent_bar, own_bar)) =
                    (walker.stack.frames(&done).0, self.stack.frames(&done));
                let frames = (&*parent, parent_bar, &*own_bar);
                let (end, bars) = (self.state[slot].vector(simd), &mut self.increments[..]);
                self.state[slot] = with_height!(done, close(end, done.letter as usize, frames, block, bars));
            }
            let Some(job) = job else { break };
            let ((parent, own), own_bar) = (walker.stack.frames(job), self.stack.frames(job).1);
            if !resumes {
                inner(simd, job, walker.state[job.slot as usize], parent, own, block);
                for series in &mut own_bar[..usize::from(job.height)] {
                    series[..block.steps].fill(Lanes::default());
                }
                self.open.push(*job);
            }
            let series = (&own[0], &mut own_bar[0]);
            with_leaves!(job.leaves, leaves(simd, job, &self.state, series, block, &mut self.increments));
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
    increments_bar: &mut [Lanes],
    height: usize,
) -> Lanes {
    let simd = sum_bar.simd;
    let (parent, parent_bar) = (&parent[..=height], &mut parent_bar[..=height]);
    let (own_bar, increments_bar) = (&own_bar[..height], &mut increments_bar[..block.lanes.len()]);
    for t in (0..block.steps.min(BLOCK)).rev() {
        let cell = t * block.channels + letter;
        let x = block.lanes[cell].vector(simd);
        let mut x_bar = sum_bar.mul_add(parent[0][t].vector(simd), increments_bar[cell].vector(simd));
        parent_bar[0][t] = sum_bar.mul_add(x, parent_bar[0][t].vector(simd)).into();
        let mut gain = f64x8::splat(simd, 0.0);
        for r in 1..height + 1 {
            let g_bar = own_bar[r - 1][t].vector(simd);
            x_bar = g_bar.mul_add(parent[r][t].vector(simd), x_bar);
            parent_bar[r][t] = g_bar.mul_add(x, parent_bar[r][t].vector(simd)).into();
            gain = if r == 1 { g_bar } else { g_bar.mul_add(inverse_factorial(r), gain) };
        }
        increments_bar[cell] = x_bar.into();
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
    increments_bar: &mut [Lanes],
) {
    if LEAVES == 0 {
        return;
    }
    let (first, increments_bar) = (job.leaf_letter as usize, &mut increments_bar[..block.lanes.len()]);
    for part in 0..LANES / S::f64s::LEN {
        let lane = part * S::f64s::LEN;
        let mut weights = [S::f64s::splat(simd, 0.0); LEAVES];
        for leaf in 0..LEAVES {
            weights[leaf] = state_bar[job.leaf_slot as usize + leaf].load(simd, lane);
        }
        for t in 0..block.steps.min(BLOCK) {
            let cells = t * block.channels + first..t * block.channels + first + LEAVES;
            let (xs, xs_bar) = (&block.lanes[cells.clone()], &mut increments_bar[cells]);
            let value: S::f64s = g[t].load(simd, lane);
            let mut sum: S::f64s = g_bar[t].load(simd, lane);
            for leaf in 0..LEAVES {
                sum = weights[leaf].mul_add(xs[leaf].load::<S, S::f64s>(simd, lane), sum);
                let x_bar: S::f64s = xs_bar[leaf].load(simd, lane);
                xs_bar[leaf].store(lane, weights[leaf].mul_add(value, x_bar));
            }
            g_bar[t].store(lane, sum);
        }
    }
}
