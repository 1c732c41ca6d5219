//! What an experiment found.

use std::fmt;

use roughfit_compute::quantile;
use roughfit_regression::{Linear, Scores};
use roughfit_sde::{Scheme, Tally};
use serde::{Deserialize, Serialize};

/// What became of the paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// All that were simulated.
    pub paths: usize,
    /// Those that exploded.
    pub exploded: usize,
    /// Those that left the domain.
    pub left_domain: usize,
    /// Those that completed but did not pass the filter.
    pub filtered: usize,
    /// Those that trained.
    pub train: usize,
    /// Those that tested.
    pub test: usize,
}

impl crate::Experiment {
    /// A sentence on the failed paths that the scores leave out, given the counts of each run.
    ///
    /// ```
    /// use roughfit_experiment::{Counts, Experiment};
    ///
    /// let counts = Counts { paths: 10, exploded: 3, ..Counts::default() };
    /// let note = Experiment::table2().note_on_failures(&[counts]).unwrap();
    /// assert!(note.starts_with("3 of 10 paths failed"));
    /// ```
    pub fn note_on_failures(&self, runs: &[Counts]) -> Option<String> {
        if self.regression.failed_target.is_some() {
            return None;
        }
        let mut tally = Tally::default();
        for &Counts { paths, exploded, left_domain, .. } in runs {
            tally += Tally { completed: paths - exploded - left_domain, exploded, left_domain };
        }
        Some(format!("{}; the scores leave them out", tally.failures()?))
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.paths += other.paths;
        self.exploded += other.exploded;
        self.left_domain += other.left_domain;
        self.filtered += other.filtered;
        self.train += other.train;
        self.test += other.test;
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { paths, exploded, left_domain, filtered, train, test } = *self;
        write!(
            f,
            "{} of {paths} paths kept ({train} train, {test} test), {exploded} exploded",
            train + test
        )?;
        if left_domain > 0 {
            write!(f, ", {left_domain} left the domain")?;
        }
        if filtered > 0 {
            write!(f, ", {filtered} filtered out")?;
        }
        Ok(())
    }
}

/// The fit of one set of features.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FeatureFit {
    /// Such as `increments` or `signature-4`.
    pub name: String,
    /// On the test paths.
    pub scores: Scores,
    /// The name of each feature, such as `t.t.W`.
    pub columns: Vec<String>,
    /// Fitted on the training paths alone.
    pub model: Linear,
    /// For least squares, the number of independent features.
    pub rank: Option<usize>,
    /// For least squares with independent features, each coefficient's standard error.
    pub standard_errors: Option<Vec<f64>>,
    /// For other solvers, the penalty that was chosen.
    pub penalty: Option<f64>,
}

/// What one run of an experiment found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Outcome {
    /// The seed of this run.
    pub seed: u64,
    /// The scheme that it used.
    pub scheme: Scheme,
    /// What became of the paths.
    pub counts: Counts,
    /// If paths were left out, a sentence on what the scores are conditional on.
    pub conditional: Option<String>,
    /// The test scores of always predicting the training mean.
    pub baseline: Scores,
    /// One for each kind of feature and each depth.
    pub fits: Vec<FeatureFit>,
}

/// Each fit's name and its median scores over the repeats of one experiment.
pub fn median_scores(outcomes: &[Outcome]) -> Vec<(String, Scores)> {
    let fits = outcomes.first().map_or(&[][..], |outcome| &outcome.fits);
    let median = |index: usize, score: fn(Scores) -> f64| {
        quantile(
            outcomes.iter().filter_map(|outcome| Some(score(outcome.fits.get(index)?.scores))),
            0.5,
        )
    };
    let scores = |index| Scores { mse: median(index, |s| s.mse), r2: median(index, |s| s.r2) };
    fits.iter().enumerate().map(|(index, fit)| (fit.name.clone(), scores(index))).collect()
}

/// The [`median_scores`] and, for a single run, those of predicting the training mean.
pub fn table_of_scores(outcomes: &[Outcome]) -> Vec<(String, Scores)> {
    let mut rows = median_scores(outcomes);
    if let [only] = outcomes {
        rows.push(("none (the mean)".to_owned(), only.baseline));
    }
    rows
}
