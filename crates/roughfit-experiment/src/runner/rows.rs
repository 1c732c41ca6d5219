//! From a range of paths to the rows of a regression.

use std::ops::Range;

use roughfit_compute::{for_each, zeroed};
use roughfit_model::{Effect, Series, leading_features};
use roughfit_regression::Matrix;
use roughfit_sde::{Formula, Run, Status};

use super::Runner;
use crate::{Counts, Error, FeatureFit, FeatureKind, Outcome};

/// Paths that one thread simulates and takes features of, while they are in its cache.
const TASK: usize = 32;

/// The paths of a range that are kept, with their targets.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// Their indices.
    pub paths: Vec<usize>,
    /// Their targets.
    pub targets: Vec<f64>,
    /// What became of all paths in the range.
    pub counts: Counts,
    /// For each set, as (path, feature).
    pub(crate) features: Vec<Vec<f64>>,
}

/// A fit, seen on some paths.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// One for each path.
    pub predicted: Vec<f64>,
    /// The features that move it most.
    pub leading: Vec<Effect>,
}

const NO_SUCH_FIT: Error = Error::Key { key: "fit", problem: "is past the last fit" };

impl Runner {
    /// The kept paths of a range, with their targets.
    pub fn rows(&self, range: Range<usize>) -> Result<Rows, Error> {
        let mut rows = Rows::default();
        self.fill_rows(range, &mut rows)?;
        Ok(rows)
    }

    /// The features of `rows` for one of an outcome's fits, as (path, feature).
    pub fn features(&self, rows: &Rows, fit: usize) -> Result<Vec<f64>, Error> {
        let sets = self.sets.iter().zip(&rows.features);
        let mut fits =
            sets.flat_map(|(set, x)| set.fits.iter().map(move |fit| (x, set.width(), fit.width)));
        match fits.nth(fit) {
            Some((x, width, leading)) => {
                Ok(x.chunks(width).flat_map(|row| &row[..leading]).copied().collect())
            }
            None if self.experiment.regression.features.contains(&FeatureKind::Kernel) => {
                self.kernel_features(rows)
            }
            None => Err(NO_SUCH_FIT),
        }
    }

    /// What one of an outcome's fits predicts for `rows`, and the features that move it most
    /// there, each with its coefficient's size times its standard deviation.
    pub fn explain(
        &self,
        outcome: &Outcome,
        fit: usize,
        rows: &Rows,
    ) -> Result<Explanation, Error> {
        let x = self.features(rows, fit)?;
        let FeatureFit { model, columns, .. } = outcome.fits.get(fit).ok_or(NO_SUCH_FIT)?;
        let predicted = model.predict(Matrix::new(&x, model.features())?)?;
        Ok(Explanation { predicted, leading: leading_features(model, columns.clone(), &x) })
    }

    pub(super) fn fill_rows(&self, range: Range<usize>, rows: &mut Rows) -> Result<(), Error> {
        rows.counts = Counts { paths: range.len(), ..Counts::default() };
        rows.paths = range.collect();
        // Few paths may pass a filter, so it is cheaper to make those twice than all in full.
        if self.filter.is_some() {
            let targets = self.judge(
                &self.brief.run(rows.paths.iter().copied())?,
                &rows.paths,
                &mut rows.counts,
            )?;
            rows.paths = rows
                .paths
                .iter()
                .zip(targets)
                .filter_map(|(&path, target)| target.map(|_| path))
                .collect();
        }
        rows.features.resize(self.sets.len(), Vec::new());
        for (x, set) in rows.features.iter_mut().zip(&self.sets) {
            if x.capacity() < rows.paths.len().saturating_mul(set.width()) {
                *x = zeroed(&[rows.paths.len(), set.width()])?;
            }
            x.resize(rows.paths.len() * set.width(), 0.0);
        }

        let mut judged = vec![(Vec::new(), Counts::default()); rows.paths.len().div_ceil(TASK)];
        let mut parts: Vec<_> = rows
            .features
            .iter_mut()
            .zip(&self.sets)
            .map(|(x, set)| x.chunks_mut(TASK * set.width()))
            .collect();
        let tasks = rows.paths.chunks(TASK).zip(&mut judged);
        let tasks = tasks
            .map(|task| (task, parts.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>()));
        let cycles = 50.0 * rows.paths.len() as f64 * self.whole.steps() as f64;
        for_each(tasks, cycles, |(): &mut (), ((paths, (targets, counts)), outputs)| {
            let run = self.whole.run(paths.iter().copied())?;
            *targets = self.judge(&run, paths, counts)?;
            let drivers = Series::new(run.driver.expect("whole paths are kept"));
            for (set, out) in self.sets.iter().zip(outputs) {
                set.map.write(&drivers, out)?;
            }
            Ok::<_, Error>(())
        })?;

        if self.filter.is_none() {
            judged.iter().for_each(|(_, counts)| rows.counts += *counts);
        }
        rows.targets.clear();
        for (row, target) in judged.into_iter().flat_map(|(targets, _)| targets).enumerate() {
            let (Some(target), kept) = (target, rows.targets.len()) else { continue };
            rows.targets.push(target);
            rows.paths[kept] = rows.paths[row];
            for (x, set) in rows.features.iter_mut().zip(&self.sets).filter(|_| kept < row) {
                x.copy_within(row * set.width()..(row + 1) * set.width(), kept * set.width());
            }
        }
        rows.paths.truncate(rows.targets.len());
        rows.features
            .iter_mut()
            .zip(&self.sets)
            .for_each(|(x, set)| x.truncate(rows.targets.len() * set.width()));
        rows.counts.train = rows.paths.partition_point(|&path| path < self.train);
        rows.counts.test = rows.paths.len() - rows.counts.train;
        Ok(())
    }

    /// Each path's target, or none if it is left out.
    fn judge(
        &self,
        run: &Run,
        paths: &[usize],
        counts: &mut Counts,
    ) -> Result<Vec<Option<f64>>, Error> {
        let columns =
            [&run.terminal, &run.statistics.mean, &run.statistics.min, &run.statistics.max];
        let evaluate = |formula: &Formula| {
            formula.evaluate(paths.len(), |row, variable| {
                columns[variable / self.states][row * self.states + variable % self.states]
            })
        };
        let (targets, passes) = (evaluate(&self.target), self.filter.as_ref().map(evaluate));
        let tally = run.tally();
        (counts.exploded, counts.left_domain) = (tally.exploded, tally.left_domain);
        let judge = |(row, &path): (usize, &usize)| match (
            passes.as_ref().map_or(1.0, |passes| passes[row]),
            targets[row],
        ) {
            _ if run.status[row] != Status::Completed => {
                Ok(self.experiment.regression.failed_target)
            }
            (value, _) if value.is_nan() => Err(Error::Undefined { what: "filter", path, value }),
            (0.0, _) => {
                counts.filtered += 1;
                Ok(None)
            }
            (_, value) if !value.is_finite() => {
                Err(Error::Undefined { what: "target", path, value })
            }
            (_, value) => Ok(Some(value)),
        };
        paths.iter().enumerate().map(judge).collect()
    }
}
