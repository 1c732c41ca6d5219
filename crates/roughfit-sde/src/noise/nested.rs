//! One row's noise on a grid, and the same noise on the grid with half as many steps.
//!
//! The Brownian path is built by bisection (Moskowitz and Caflisch, 1996). So the first Sobol
//! dimensions, which are the most even, decide its end and its broad shape.

use std::collections::VecDeque;

use roughfit_compute::simd::prelude::*;
use roughfit_compute::{log_of_normal, vectorized};

use super::sobol::Points;
use super::{Correlation, Source};
use crate::Sde;
use crate::expression::{PARTS, Row};
use crate::grid::Grid;
use crate::step::Look;

/// A point of the path, given one on each side of it.
#[derive(Clone, Copy, Debug)]
struct Bisection {
    left: usize,
    middle: usize,
    right: usize,
    /// The weight of the right point in its mean.
    share: f64,
    deviation: f64,
}

/// All the noise that a row of paths takes on one grid.
#[derive(Default)]
pub(crate) struct Supply {
    /// As (step, input). The inputs are the increments; then, on the coarse grid of a step that looks
    /// between its ends, each noise's height above its chord at the middle; then the exponentials.
    pub inputs: Vec<Row>,
    /// The new normals of the Volterra processes, as (step, process).
    pub volterra: Vec<Row>,
    /// The first allowance of the jumps.
    pub allowance: Row,
}

#[derive(Default)]
pub(crate) struct NestedScratch {
    points: Points,
    variates: Vec<Row>,
    mixed: Vec<Row>,
    /// As (point, noise).
    path: Vec<Row>,
}

#[derive(Clone, Debug)]
pub(crate) struct Nested {
    seed: u64,
    correlation: Correlation,
    /// The widest first.
    bisections: Vec<Bisection>,
    steps: usize,
    exponentials: usize,
    has_midpoints: bool,
    processes: usize,
    has_jumps: bool,
}

impl Nested {
    /// Takes the source of the fine grid.
    pub fn new(sde: &Sde, fine: &Source) -> Self {
        Self {
            seed: fine.seed,
            correlation: sde.correlation.clone(),
            bisections: bisections(&fine.grid),
            steps: fine.grid.steps,
            exponentials: sde.observed.sampled.len(),
            has_midpoints: sde.observed.look_of_coarse == Look::Halves,
            processes: sde.kernels.len(),
            has_jumps: sde.jumps.is_some(),
        }
    }

    /// Makes the fine noise of the row that starts at `first_path`.
    pub fn make(&self, first_path: usize, scratch: &mut NestedScratch, fine: &mut Supply) {
        let noises = self.correlation.size;
        let width = noises + self.exponentials;
        scratch.points.open(self.seed, first_path);
        if self.has_jumps {
            scratch.points.exponentials(std::slice::from_mut(&mut fine.allowance));
        }
        self.build_path(scratch);
        let NestedScratch { points, variates, path, .. } = scratch;
        let exponentials = &mut variates[..self.steps * self.exponentials];
        points.exponentials(exponentials);

        fine.inputs.resize(self.steps * width, Row::default());
        vectorized!(|simd| {
            for step in 0..self.steps {
                let inputs = &mut fine.inputs[step * width..][..width];
                for (noise, input) in inputs[..noises].iter_mut().enumerate() {
                    let start = step * noises + noise;
                    *input = path[start + noises].minus(simd, &path[start]);
                }
                for (index, input) in inputs[noises..].iter_mut().enumerate() {
                    *input = exponentials[step * self.exponentials + index];
                }
            }
        });
        fine.volterra.resize(self.steps * self.processes, Row::default());
        points.normals(&mut fine.volterra);
    }

    fn build_path(&self, scratch: &mut NestedScratch) {
        let NestedScratch { points, variates, mixed, path } = scratch;
        let noises = self.correlation.size;
        variates.resize(self.steps * noises.max(self.exponentials), Row::default());
        mixed.resize(noises, Row::default());
        path.resize((self.steps + 1) * noises, Row::default());
        points.normals(&mut variates[..self.steps * noises]);
        vectorized!(|simd| {
            for (index, bisection) in self.bisections.iter().enumerate() {
                let Bisection { left, middle, right, share, deviation } = *bisection;
                let normals = &variates[index * noises..];
                self.correlation.mix_rows::<_, PARTS>(simd, normals, &Row::splat(deviation), mixed);
                for (noise, mixed) in mixed.iter().enumerate() {
                    for part in 0..PARTS {
                        let left = path[left * noises + noise].0[part].vector(simd);
                        let right = path[right * noises + noise].0[part].vector(simd);
                        let mean = left + (right - left) * share;
                        path[middle * noises + noise].0[part] =
                            (mean + mixed.0[part].vector(simd)).into();
                    }
                }
            }
        });
    }

    /// Swaps the steps of the `fine` noise in pairs, which changes neither its law nor the coarse steps.
    pub fn mirror(&self, fine: &mut Supply) {
        let width = self.correlation.size + self.exponentials;
        for pair in fine.inputs.chunks_exact_mut((2 * width).max(1)) {
            let (first, second) = pair.split_at_mut(width);
            first.swap_with_slice(second);
        }
    }

    /// Whether the coarse noise also has the middle of each step.
    pub fn has_midpoints(&self) -> bool {
        self.has_midpoints
    }

    /// The variates of one path.
    pub fn variates(&self) -> usize {
        self.steps * (self.correlation.size + self.exponentials + self.processes)
    }

    /// Joins the steps of the `fine` noise in pairs.
    pub fn coarsen(&self, fine: &Supply, coarse: &mut Supply) {
        let noises = self.correlation.size;
        let width = noises + self.exponentials;
        coarse.allowance = fine.allowance;
        coarse.inputs.clear();
        vectorized!(|simd| {
            for pair in fine.inputs.chunks_exact((2 * width).max(1)) {
                let (first, second) = pair.split_at(width);
                for noise in 0..noises {
                    coarse.inputs.push(first[noise].plus(simd, &second[noise]));
                }
                if self.has_midpoints {
                    for noise in 0..noises {
                        let half = first[noise].midway(simd, &second[noise]);
                        coarse.inputs.push(first[noise].minus(simd, &half));
                    }
                    coarse.inputs.extend_from_slice(&first[noises..]);
                    coarse.inputs.extend_from_slice(&second[noises..]);
                } else {
                    for (first, second) in first[noises..].iter().zip(&second[noises..]) {
                        coarse.inputs.push(join_exponentials(simd, first, second));
                    }
                }
            }
        });
        // The kernel is largest at the latest times, so the second half's normal stands for the step's.
        coarse.volterra.clear();
        for pair in fine.volterra.chunks_exact((2 * self.processes).max(1)) {
            coarse.volterra.extend_from_slice(&pair[self.processes..]);
        }
    }
}

/// An exponential variate that grows with both of two: their sum `s` has the tail `(1 + s) exp(-s)`.
#[inline(always)]
fn join_exponentials<S: Simd>(simd: S, first: &Row, second: &Row) -> Row {
    let mut joined = first.plus(simd, second);
    for part in &mut joined.0 {
        let sum = part.vector(simd);
        *part = (sum - log_of_normal(sum + 1.0)).abs().into();
    }
    joined
}

/// The end of the path, as a point that is given the start alone, and then the rest.
fn bisections(grid: &Grid) -> Vec<Bisection> {
    let deviation = grid.horizon.sqrt();
    let mut all = vec![Bisection { left: 0, middle: grid.steps, right: 0, share: 0.0, deviation }];
    let mut waiting = VecDeque::from([(0, grid.steps)]);
    while let Some((left, right)) = waiting.pop_front() {
        if right - left < 2 {
            continue;
        }
        let middle = left.midpoint(right);
        let before = grid.time(middle) - grid.time(left);
        let after = grid.time(right) - grid.time(middle);
        let share = if before > 0.0 { before / (before + after) } else { 0.0 };
        all.push(Bisection { left, middle, right, share, deviation: (share * after).sqrt() });
        waiting.extend([(left, middle), (middle, right)]);
    }
    all
}
