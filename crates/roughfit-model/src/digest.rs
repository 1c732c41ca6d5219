//! What a report shows of a model, as plain data.

use roughfit_path::{Lead, Series, Targets};

use crate::error::Error;
use crate::evaluation::{Baseline, Confusion, Evaluation, Score};
use crate::forecaster::Forecast;
use crate::model::Model;
use crate::training::Training;

/// So many training series are shown.
const SAMPLES: usize = 5;

/// The first channel of one training series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// Its target, if it has one.
    pub label: Option<String>,
    /// NaN before the channel's first value.
    pub values: Vec<f64>,
}

/// What a report shows of a model.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Digest {
    /// Its scores, and the baseline's.
    pub scores: Vec<Score>,
    /// Which baseline that is.
    pub baseline: Baseline,
    /// The targets, if they are numbers.
    pub actual: Vec<f64>,
    /// The prediction of each.
    pub predicted: Vec<f64>,
    /// For classes.
    pub confusion: Option<Confusion>,
    /// Some training series.
    pub samples: Vec<Sample>,
    /// The channels that it needs.
    pub channels: Vec<String>,
    /// What was chosen and found when it was fitted.
    pub training: Training,
    /// Its settings, if it is a forecast.
    pub forecast: Option<Forecast>,
}

impl Model {
    /// What a report shows of it, given an evaluation and the data that it was fitted on.
    /// `model_report` of `roughfit-report` has an example.
    pub fn digest(
        &self,
        evaluation: &Evaluation,
        series: &Series,
        targets: Option<&Targets>,
    ) -> Result<Digest, Error> {
        let shown = series.len().min(SAMPLES);
        let labels = targets.map(Targets::texts).unwrap_or_default();
        let sample = |path: usize| {
            let picked = series.pick([path]);
            let values = picked.filled(Lead::Missing).view().path(0).channel(0).collect();
            Sample { label: labels.get(path).cloned(), values }
        };
        Ok(Digest {
            scores: evaluation.scores()?,
            baseline: evaluation.baseline_kind,
            actual: evaluation.actual.values().unwrap_or_default().to_vec(),
            predicted: evaluation.predicted.values().unwrap_or_default().to_vec(),
            confusion: evaluation.confusion(),
            samples: (0..shown).map(|k| sample(k * series.len() / shown)).collect(),
            channels: self.channels().to_vec(),
            training: self.training.clone(),
            forecast: self.forecast().cloned(),
        })
    }
}
