//! Gradients along whole paths, by each route that the engine takes.

use std::borrow::Cow;

use roughfit_compute::{LANES, Lanes, Number, first_non_finite, for_each, lanes_to_rows, zeroed};

use super::checkpoints::Reverser;
use super::increments::Increments;
use super::reduction::{Reduction, Sample};
use super::schedule::{self, Task};
use super::{Engine, NOT_FINITE, lane_of, pieces, product, spread};
use crate::readout::{Readout, scatter};
use crate::{Error, Real};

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
        for_each(tasks, schedule.cycles, |scratch: &mut Reverser, (task, inputs, gradients)| {
            let (paths, cotangents): (Vec<&[T]>, Vec<&[T]>) = inputs.iter().copied().unzip();
            let by_step = paths.iter().map(|path| zeroed(&[path.len() - self.channels]));
            let mut by_step = by_step.collect::<Result<Vec<Vec<f64>>, _>>()?;
            let reduction = reduction.filter(|_| task.reduced());
            let (path, cotangent) = inputs[0];
            match task {
                Task::Lanes { .. } => {
                    let mut rows: Vec<&mut [f64]> =
                        by_step.iter_mut().map(Vec::as_mut_slice).collect();
                    self.lanes_vjp(&paths, &cotangents, reduction, &mut rows, scratch)?;
                }
                Task::Pieces { groups, .. } => {
                    self.pieces_vjp(path, cotangent, groups, reduction, &mut by_step[0])?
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
            by_step
                .iter()
                .zip(gradients)
                .try_for_each(|(by_step, out)| self.to_points(by_step, out))
        })
    }

    fn lanes_vjp<'a, T: Real>(
        &self,
        paths: &[&[T]],
        cotangents: &[&'a [T]],
        mut reduction: Option<&Reduction>,
        by_step: &mut [&mut [f64]],
        scratch: &mut Reverser,
    ) -> Result<(), Error> {
        if reduction.is_some() || matches!(self.readout, Readout::Log(_)) {
            reduction = self.walk(paths, reduction, Sample::Paths, &mut scratch.walker)?;
        }
        if let Readout::All(_) = self.readout {
            return self.reverse(scratch, reduction, paths, cotangents, by_step);
        }
        let seed = |(lane, cotangent): (usize, &&'a [T])| {
            self.seed(cotangent, || Ok(lane_of(&scratch.walker.state, lane)))
        };
        let seeds = cotangents.iter().enumerate().map(seed).collect::<Result<Vec<_>, _>>()?;
        self.reverse(scratch, reduction, paths, &seeds, by_step)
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
        let mut states: Vec<(Reverser, Option<&Reduction>)> =
            (0..groups).map(|_| Default::default()).collect();
        let tasks = pieces.chunks(LANES).zip(tensors.chunks_mut(LANES)).zip(&mut states);
        for_each(
            tasks,
            cycles,
            |(): &mut (), ((pieces, tensors), (Reverser { walker, .. }, held))| {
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
    /// reduction, the walker must hold the paths' recovered coefficients.
    fn reverse<T: Real, U: Real>(
        &self,
        reverser: &mut Reverser,
        reduction: Option<&Reduction>,
        paths: &[&[T]],
        seeds: &[impl AsRef<[U]>],
        by_step: &mut [&mut [f64]],
    ) -> Result<(), Error> {
        let (trie, d) = (reduction.map_or_else(|| self.trie(), |own| &own.trie), self.channels);
        Lanes::read_rows(seeds.iter().map(AsRef::as_ref), reverser.seeds(trie)?);
        if let Some(reduction) = reduction {
            reduction.pull_back(&reverser.walker.state, &mut reverser.adjoint.state);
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
