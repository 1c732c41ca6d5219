//! Gradients along whole paths, by each route that the engine takes.

use std::borrow::Cow;

use roughfit_compute::{LANES, Lanes, Number, first_non_finite, for_each, lanes_to_rows, zeroed};

use super::checkpoints::Reverser;
use super::increments::Increments;
use super::recovery::{LaneSet, Recovery};
use super::schedule::{self, Carry, Schedule, Task, Work};
use super::{Engine, NOT_FINITE, lane_of, pieces, product, spread};
use crate::readout::{Readout, scatter};
use crate::{Error, Real};

/// A gradient's path is never cut for recovery. It is held to the limit of one of so many pieces,
/// which allows it eight times a value's error.
const AS_IF_PIECES: usize = 2;

impl Engine {
    /// Writes the gradient of `<cotangent, result>` for each path, in the path's own shape.
    pub fn vjp<T: Real>(
        &self,
        paths: Vec<(&[T], &[T])>,
        gradients: Vec<&mut [T]>,
    ) -> Result<(), Error> {
        let schedule =
            self.schedule(paths.iter().map(|&(path, _)| path), Work::Gradients, Carry::Few);
        self.vjp_by(&schedule, paths, gradients)
    }

    /// Follows a schedule, and then redoes with every word the paths that recovery left in doubt.
    pub(super) fn vjp_by<T: Real>(
        &self,
        schedule: &Schedule,
        paths: Vec<(&[T], &[T])>,
        gradients: Vec<&mut [T]>,
    ) -> Result<(), Error> {
        let recovery = schedule.recovers.then(|| self.recovery::<T>());
        let (paths, gradients) =
            schedule.execute(paths, gradients, |scratch, task, inputs, gradients| {
                let recovery = recovery.filter(|_| task.carry() == Carry::Few);
                self.vjp_task(task, recovery, inputs, gradients, scratch)
            })?;
        if paths.is_empty() {
            return Ok(());
        }
        let in_full =
            self.schedule(paths.iter().map(|&(path, _)| path), Work::Gradients, Carry::Everything);
        self.vjp_by(&in_full, paths, gradients)
    }

    /// Writes the gradients of one task, and returns the lanes that must be done again.
    fn vjp_task<T: Real>(
        &self,
        task: Task,
        recovery: Option<&Recovery>,
        inputs: &[(&[T], &[T])],
        gradients: &mut [&mut [T]],
        scratch: &mut Reverser,
    ) -> Result<LaneSet, Error> {
        let (paths, cotangents): (Vec<&[T]>, Vec<&[T]>) = inputs.iter().copied().unzip();
        let by_step = paths.iter().map(|path| zeroed(&[path.len() - self.channels]));
        let mut by_step = by_step.collect::<Result<Vec<Vec<f64>>, _>>()?;
        let (path, cotangent) = inputs[0];
        let mut doubt = LaneSet::default();
        match task {
            Task::Lanes { .. } => {
                let mut rows: Vec<&mut [f64]> = by_step.iter_mut().map(Vec::as_mut_slice).collect();
                doubt = self.lanes_vjp(&paths, &cotangents, recovery, &mut rows, scratch)?;
            }
            Task::Pieces { groups, .. } => {
                self.pieces_vjp(path, cotangent, groups, recovery, &mut by_step[0])?;
            }
            Task::Spread { prefix } => {
                let seed = self.seed(cotangent, || spread::signature(self, path, prefix))?;
                spread::vjp(self, path, prefix, &seed, &mut by_step[0])?;
            }
            Task::Product => {
                let seed = self.seed(cotangent, || self.product(path))?;
                product::vjp(self, path, &seed, &mut by_step[0])?;
            }
        }
        for (lane, (by_step, out)) in by_step.iter().zip(gradients).enumerate() {
            if !doubt.contains(lane) {
                self.to_points(by_step, out)?;
            }
        }
        Ok(doubt)
    }

    fn lanes_vjp<'a, T: Real>(
        &self,
        paths: &[&[T]],
        cotangents: &[&'a [T]],
        recovery: Option<&Recovery>,
        by_step: &mut [&mut [f64]],
        scratch: &mut Reverser,
    ) -> Result<LaneSet, Error> {
        let mut doubt = LaneSet::default();
        if let Some(recovery) = recovery {
            doubt = recovery.walk(paths, AS_IF_PIECES, &mut scratch.walker)?;
            if doubt.len() == paths.len() {
                return Ok(doubt);
            }
        } else if matches!(self.readout, Readout::Log(_)) {
            scratch.walker.walk(self.trie(), paths)?;
        }
        if let Readout::All(_) = self.readout {
            self.reverse(scratch, recovery, paths, cotangents, by_step)?;
            return Ok(doubt);
        }
        let seed = |(lane, cotangent): (usize, &&'a [T])| {
            self.seed(cotangent, || Ok(lane_of(&scratch.walker.state, lane)))
        };
        let seeds = cotangents.iter().enumerate().map(seed).collect::<Result<Vec<_>, _>>()?;
        self.reverse(scratch, recovery, paths, &seeds, by_step)?;
        Ok(doubt)
    }

    /// By Chen's identity, each piece has a gradient problem of its own.
    fn pieces_vjp<T: Real>(
        &self,
        path: &[T],
        cotangent: &[T],
        groups: usize,
        recovery: Option<&Recovery>,
        mut by_step: &mut [f64],
    ) -> Result<(), Error> {
        let (algebra, pieces) = (self.tensor(), pieces::cut(self, path, groups));
        let cycles = schedule::step_cycles(self) * (self.steps(path) / LANES) as f64;
        let mut tensors = vec![Vec::new(); pieces.len()];
        let mut states: Vec<(Reverser, Option<&Recovery>)> =
            (0..groups).map(|_| Default::default()).collect();
        let tasks = pieces.chunks(LANES).zip(tensors.chunks_mut(LANES)).zip(&mut states);
        for_each(
            tasks,
            cycles,
            |(): &mut (), ((pieces, tensors), (Reverser { walker, .. }, held))| {
                *held = pieces::walk(self, pieces, recovery, walker)?;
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
        let mut seed =
            self.seed(cotangent, || Ok(prefixes[pieces.len() - 1].clone()))?.into_owned();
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
                self.reverse(&mut scratch, held, pieces, seeds, rows)
            },
        )
    }

    /// The cotangent of the carried coefficients, given that of the result.
    fn seed<'a, T: Real>(
        &self,
        cotangent: &'a [T],
        carried: impl FnOnce() -> Result<Vec<f64>, Error>,
    ) -> Result<Cow<'a, [f64]>, Error> {
        let cotangent = T::widen(cotangent);
        Ok(match &self.readout {
            Readout::All(_) => cotangent,
            Readout::Select(slots) => scatter(slots, &cotangent, self.slots()).into(),
            Readout::Log(logarithm) => logarithm.vjp(&carried()?, cotangent.into_owned()).into(),
        })
    }

    /// A point ends one step and starts the next.
    fn to_points<T: Real>(&self, by_step: &[f64], out: &mut [T]) -> Result<(), Error> {
        let Some(inner) = by_step.len().checked_sub(self.channels) else { return Ok(()) };
        let (d, (first, rest)) = (self.channels, out.split_at_mut(self.channels));
        first.iter_mut().zip(by_step).for_each(|(out, next)| *out = T::from_f64(0.0 - next));
        for ((out, own), next) in rest.iter_mut().zip(by_step).zip(&by_step[d..]) {
            *out = T::from_f64(own - next);
        }
        rest[inner..]
            .iter_mut()
            .zip(&by_step[inner..])
            .for_each(|(out, own)| *out = T::from_f64(*own));
        first_non_finite(out).map_or(Ok(()), |_| Err(NOT_FINITE))
    }

    /// Writes each path's gradient with respect to its increments, as (step, channel). With a
    /// recovery, the walker must hold the paths' recovered coefficients.
    fn reverse<T: Real, U: Real>(
        &self,
        reverser: &mut Reverser,
        recovery: Option<&Recovery>,
        paths: &[&[T]],
        seeds: &[impl AsRef<[U]>],
        by_step: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        let trie = recovery.map_or_else(|| self.trie(), |own| &own.trie);
        let d = self.channels;
        Lanes::read_rows(seeds.iter().map(AsRef::as_ref), reverser.seeds(trie)?);
        if let Some(recovery) = recovery {
            recovery.pull_back(&reverser.walker.state, &mut reverser.adjoint.state);
        }
        let (steps, mut flat) =
            (by_step.iter().map(|row| row.len()).max().unwrap_or(0) / d, Vec::new());
        let load = |increments: &mut Increments, steps| increments.load(paths, d, steps);
        reverser.reverse(trie, steps, &load, &mut |steps, bars| {
            let rows = by_step.iter_mut().map(|row| row.get_mut(steps.start * d..));
            flat.clear();
            (0..steps.len()).for_each(|t| flat.extend(bars.iter().map(|series| series[t])));
            lanes_to_rows(&flat, &mut rows.map(Option::unwrap_or_default).collect::<Vec<_>>());
        })
    }
}
