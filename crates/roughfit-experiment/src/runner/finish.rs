//! From the state of all paths to fits and scores.

use roughfit_compute::for_each;
use roughfit_regression::{ElasticNet, Linear, Ridge, StreamingLeastSquares};

use super::Runner;
use crate::features::{FeatureSet, Nested};
use crate::{Counts, Error, FeatureFit, Outcome, Partial, Solver};

impl Runner {
    /// Fits on the training paths and scores on the test paths. `partial` must cover them all.
    pub fn finish(&self, partial: &Partial) -> Result<Outcome, Error> {
        let counts = partial.counts;
        if partial.experiment != self.experiment.to_toml()
            || partial.states.len() != self.sets.len()
        {
            return Err(Error::Partial { problem: "come from another experiment" });
        } else if counts.paths != self.experiment.simulation.paths {
            return Err(Error::Partial { problem: "do not cover all of the experiment's paths" });
        }
        let need = |rows: usize, needed: usize, purpose: String| match rows >= needed {
            true => Ok(()),
            false => Err(Error::TooFewPaths { counts, purpose, needed }),
        };
        let least = if self.experiment.regression.solver == Solver::LeastSquares {
            2
        } else {
            2 * super::FOLDS
        };
        need(counts.train, least, "training".to_owned())?;
        need(counts.test, 2, "testing".to_owned())?;
        for fit in self.sets.iter().filter(|set| set.is_pruned).flat_map(|set| &set.fits) {
            need(counts.train, fit.width + 1, format!("training {}", fit.name))?;
        }

        let mut fits = vec![Vec::new(); self.sets.len()];
        let tasks = self.sets.iter().zip(&partial.states).zip(&mut fits);
        for_each(tasks, f64::INFINITY, |(): &mut (), ((set, states), fits)| {
            self.fit(set, states).map(|found| *fits = found)
        })?;
        if self.experiment.regression.features.contains(&crate::FeatureKind::Kernel) {
            fits.push(vec![self.fit_kernel()?]);
        }
        let mean = Linear::new(vec![0.0], vec![partial.train_sum / counts.train as f64])?;
        Ok(Outcome {
            seed: self.experiment.simulation.seed,
            scheme: self.whole.scheme(),
            counts,
            conditional: self.conditional(counts),
            baseline: partial.test_targets.score(&mean)?,
            fits: fits.concat(),
        })
    }

    fn fit(
        &self,
        set: &FeatureSet,
        states: &[StreamingLeastSquares],
    ) -> Result<Vec<FeatureFit>, Error> {
        let spec = &self.experiment.regression;
        let (test, folds) = split(states)?;
        let names = set.map.names(&self.channels)?;
        let counts: Vec<usize> = set.fits.iter().map(|fit| fit.width).collect();
        let unpenalised = if spec.solver == Solver::LeastSquares {
            folds[0].solve_nested(&counts)?
        } else {
            Vec::new()
        };
        let fit = |(index, Nested { name, width }): (usize, &Nested)| {
            let plain = unpenalised.get(index);
            let (model, penalty) = if let Some(fit) = plain {
                (fit.model.clone(), None)
            } else {
                let penalties = spec.penalties.clone();
                let standardize = true;
                let l1_ratio = if spec.solver == Solver::Lasso { 1.0 } else { spec.l1_ratio };
                let tuned = match spec.solver {
                    Solver::Ridge => {
                        Ridge { penalties, standardize }.fit_streamed(folds, *width)?
                    }
                    _ => ElasticNet { l1_ratio, penalties, standardize }
                        .fit_streamed(folds, *width)?,
                };
                (tuned.model, Some(tuned.penalty))
            };
            Ok(FeatureFit {
                name: name.clone(),
                scores: test.score(&model)?,
                columns: names[..*width].to_vec(),
                model,
                rank: plain.map(|fit| fit.rank),
                standard_errors: plain
                    .and_then(|fit| Some(fit.standard_errors.clone()?.coefficients)),
                penalty,
            })
        };
        set.fits.iter().enumerate().map(fit).collect()
    }

    fn conditional(&self, counts: Counts) -> Option<String> {
        let spec = &self.experiment.regression;
        let dropped = spec.failed_target.is_none() && counts.exploded + counts.left_domain > 0;
        let condition = match (&spec.filter, dropped) {
            (Some(filter), true) => format!("reached the horizon with {filter}"),
            (Some(filter), false) if counts.filtered > 0 => format!("did not fail {filter}"),
            (None, true) => "reached the horizon".to_owned(),
            _ => return None,
        };
        let share = 100.0 * (counts.train + counts.test) as f64 / counts.paths as f64;
        Some(format!(
            "The scores describe only the {share:.1}% of paths that {condition}, which are chosen \
             by their outcome."
        ))
    }
}

/// The test state, and the training folds.
fn split(
    states: &[StreamingLeastSquares],
) -> Result<(&StreamingLeastSquares, &[StreamingLeastSquares]), Error> {
    states
        .split_last()
        .filter(|(_, folds)| !folds.is_empty())
        .ok_or(Error::Partial { problem: "are damaged" })
}
