//! Gradients along whole paths.
//!
//! Going backwards needs the coefficients before each block. They are recomputed from a bounded
//! number of checkpoints, because undoing steps would cancel digits after a large excursion.

use std::ops::Range;

use roughfit_compute::{LANES, Lanes, Number, for_each, lanes_to_rows, zeroed};

use super::backward::Adjoint;
use super::increments::blocks;
use super::reduction::{Reduction, Sample};
use super::schedule::{self, Task};
use super::{Engine, NOT_FINITE, Trie, Walker, lane_of, pieces};
use crate::readout::{Readout, scatter};
use crate::{Error, Real};

/// The memory that the checkpoints at one level of recursion should take.
const CHECKPOINT_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Scratch {
    walker: Walker,
    adjoint: Adjoint,
    checkpoints: Vec<Lanes>,
    /// A block's gradient, as (step, channel).
    flat: Vec<Lanes>,
}

impl Engine {
    /// Writes the gradient of `<cotangent, result>` for each path, in the path's own shape.
    pub fn vjp<T: Real>(
        &self,
        paths: Vec<(&[T], &[T])>,
        gradients: Vec<&mut [T]>,
    ) -> Result<(), Error> {
        let steps: Vec<usize> = paths.iter().map(|(path, _)| self.steps(path)).collect();
        let schedule = schedule::backward(self, &steps);
        let (paths, mut gradients) = (schedule.arrange(paths), schedule.arrange(gradients));
        let reduction = schedule.reduces.then(|| self.reduction::<T>());
        let tasks = schedule.deal(&paths, &mut gradients);
        for_each(tasks, schedule.cycles, |scratch: &mut Scratch, (task, inputs, gradients)| {
            let (paths, cotangents): (Vec<&[T]>, Vec<&[T]>) = inputs.iter().copied().unzip();
            let mut by_step: Vec<Vec<f64>> =
                paths.iter().map(|path| vec![0.0; path.len() - self.channels]).collect();
            let reduction = reduction.filter(|_| task.reduced());
            if let Task::Pieces { groups, .. } = task {
                self.pieces_vjp(paths[0], cotangents[0], groups, reduction, &mut by_step[0])?;
            } else {
                let mut rows: Vec<&mut [f64]> = by_step.iter_mut().map(Vec::as_mut_slice).collect();
                self.lanes_vjp(&paths, &cotangents, reduction, &mut rows, scratch)?;
            }
            by_step
                .iter()
                .zip(gradients)
                .try_for_each(|(by_step, out)| self.to_points(by_step, out))
        })
    }

    fn lanes_vjp<T: Real>(
        &self,
        paths: &[&[T]],
        cotangents: &[&[T]],
        mut reduction: Option<&Reduction>,
        by_step: &mut [&mut [f64]],
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        if reduction.is_some() || matches!(self.readout, Readout::Log(_)) {
            reduction = self.walk(paths, reduction, Sample::Paths, &mut scratch.walker)?;
        }
        if let Readout::All(_) = self.readout {
            return scratch.reverse(self, reduction, paths, cotangents, by_step);
        }
        let seeds: Vec<Vec<f64>> = (cotangents.iter().enumerate())
            .map(|(lane, cotangent)| self.seed(cotangent, || lane_of(&scratch.walker.state, lane)))
            .collect();
        scratch.reverse(self, reduction, paths, &seeds, by_step)
    }

    /// By Chen's identity, each piece has a gradient problem of its own.
    fn pieces_vjp<T: Real>(
        &self,
        path: &[T],
        cotangent: &[T],
        groups: usize,
        reduction: Option<&Reduction>,
        mut by_step: &mut [f64],
    ) -> Result<(), Error> {
        let (algebra, pieces) = (self.tensor(), pieces::cut(self, path, groups));
        let cycles = schedule::step_cycles(self) * (self.steps(path) / LANES) as f64;
        let mut tensors = vec![Vec::new(); pieces.len()];
        let mut states: Vec<(Scratch, Option<&Reduction>)> =
            (0..groups).map(|_| Default::default()).collect();
        let tasks = pieces.chunks(LANES).zip(tensors.chunks_mut(LANES)).zip(&mut states);
        for_each(
            tasks,
            cycles,
            |(): &mut (), ((pieces, tensors), (Scratch { walker, .. }, held))| {
                *held = self.walk(pieces, reduction, Sample::Pieces, walker)?;
                tensors
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(out, lane)| *out = lane_of(&walker.state, lane));
                Ok::<_, Error>(())
            },
        )?;
        let mut prefixes = vec![tensors[0].clone()];
        for tensor in &tensors[1..] {
            let mut product = prefixes[prefixes.len() - 1].clone();
            algebra.multiply(&mut product, tensor);
            prefixes.push(product);
        }
        let mut seed = self.seed(cotangent, || prefixes[pieces.len() - 1].clone());
        for piece in (1..pieces.len()).rev() {
            [seed, tensors[piece]] =
                algebra.multiply_vjp(&prefixes[piece - 1], &tensors[piece], &seed);
        }
        tensors[0] = seed;
        let mut rows: Vec<&mut [f64]> = (pieces.iter())
            .filter_map(|piece| by_step.split_off_mut(..piece.len() - self.channels))
            .collect();
        let tasks = pieces.chunks(LANES).zip(tensors.chunks(LANES)).zip(rows.chunks_mut(LANES));
        for_each(
            tasks.zip(states),
            3.0 * cycles,
            |(): &mut (), (((pieces, seeds), rows), (mut scratch, held))| {
                scratch.reverse(self, held, pieces, seeds, rows)
            },
        )
    }

    /// The cotangent of the carried coefficients, given that of the result.
    fn seed<T: Real>(&self, cotangent: &[T], carried: impl FnOnce() -> Vec<f64>) -> Vec<f64> {
        let cotangent: Vec<f64> = cotangent.iter().map(|value| value.to_f64()).collect();
        match &self.readout {
            Readout::All(_) => cotangent,
            Readout::Select(slots) => scatter(slots, &cotangent, self.slots()),
            Readout::Log(logarithm) => logarithm.vjp(&carried(), cotangent),
        }
    }

    /// A point ends one step and starts the next.
    fn to_points<T: Real>(&self, by_step: &[f64], out: &mut [T]) -> Result<(), Error> {
        let mut by_point = vec![0.0; out.len()];
        by_point[self.channels..].copy_from_slice(by_step);
        by_point.iter_mut().zip(by_step).for_each(|(point, step)| *point -= step);
        if f64::write_rows(&by_point, &mut [out]) { Ok(()) } else { Err(NOT_FINITE) }
    }
}

impl Scratch {
    /// Writes each path's gradient with respect to its increments, as (step, channel). With a
    /// reduction, the walker must hold the paths' recovered coefficients.
    fn reverse<T: Real, U: Real>(
        &mut self,
        engine: &Engine,
        reduction: Option<&Reduction>,
        paths: &[&[T]],
        seeds: &[impl AsRef<[U]>],
        by_step: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        let trie = reduction.map_or_else(|| engine.trie(), |reduction| &reduction.trie);
        if self.adjoint.state.is_empty() {
            self.adjoint.state = zeroed(&[trie.slots])?;
        }
        let seeds: [&[U]; LANES] = std::array::from_fn(|lane| seeds[lane % seeds.len()].as_ref());
        for (slot, lanes) in self.adjoint.state.iter_mut().enumerate() {
            *lanes = Lanes::from_fn(|lane| seeds[lane][slot].to_f64());
        }
        if let Some(reduction) = reduction {
            reduction.pull_back(&self.walker.state, &mut self.adjoint.state);
        }
        self.walker.restart(trie)?;
        let steps = by_step.iter().map(|row| row.len()).max().unwrap_or(0) / trie.channels;
        let blocks: Vec<_> = blocks(steps, 2 * trie.channels).collect();
        self.reverse_blocks(trie, paths, &blocks, by_step);
        Ok(())
    }

    /// The walker stands before the first of `blocks`, and the adjoint after the last.
    fn reverse_blocks<T: Real>(
        &mut self,
        trie: &Trie,
        paths: &[&[T]],
        blocks: &[Range<usize>],
        by_step: &mut [&mut [f64]],
    ) {
        if let [] | [_] = blocks {
            for block in blocks {
                self.walker.increments.load(paths, trie.channels, block.clone());
                self.adjoint.retreat(trie, &mut self.walker);
                let start = block.start * trie.channels;
                let mut rows: Vec<&mut [f64]> = by_step
                    .iter_mut()
                    .map(|row| row.get_mut(start..).unwrap_or_default())
                    .collect();
                self.flat.clear();
                for t in 0..block.len() {
                    self.flat.extend(self.adjoint.increments.iter().map(|series| series[t]));
                }
                lanes_to_rows(&self.flat, &mut rows);
            }
            return;
        }
        let inner = trie.inner_slots;
        let most = (CHECKPOINT_BYTES / size_of::<Lanes>() / inner).max(4);
        let stretches: Vec<_> = blocks.chunks(blocks.len().div_ceil(most)).collect();
        let (last, earlier) = stretches.split_last().expect("there are several blocks");
        for stretch in earlier {
            self.checkpoints.extend_from_slice(&self.walker.state[..inner]);
            for block in *stretch {
                self.walker.increments.load(paths, trie.channels, block.clone());
                self.walker.advance(trie, false);
            }
        }
        self.reverse_blocks(trie, paths, last, by_step);
        for stretch in earlier.iter().rev() {
            let start = self.checkpoints.len() - inner;
            self.walker.state[..inner].copy_from_slice(&self.checkpoints[start..]);
            self.checkpoints.truncate(start);
            self.reverse_blocks(trie, paths, stretch, by_step);
        }
    }
}
