//! Predictions beside what they should have been.

use std::collections::{BTreeSet, HashMap};

use roughfit_path::Targets;
use roughfit_regression::{Matrix, Scores, accuracy};

use crate::error::Error;
use crate::note::Note;

/// What a model is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Baseline {
    /// The mean of the training targets.
    TrainingMean,
    /// The commonest training class.
    CommonestClass,
    /// The forecast that nothing changes.
    NaiveForecast,
}

impl Baseline {
    /// As a table's heading.
    pub fn name(self) -> &'static str {
        match self {
            Self::TrainingMean => "Training mean",
            Self::CommonestClass => "Commonest class",
            Self::NaiveForecast => "Naive forecast",
        }
    }
}

/// Predictions for series that a model was not fitted on.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The targets.
    pub actual: Targets,
    /// What the model predicted.
    pub predicted: Targets,
    /// What the baseline predicted.
    pub baseline: Targets,
    /// Which baseline that is.
    pub baseline_kind: Baseline,
    /// What the model met in the series.
    pub notes: Vec<Note>,
}

/// What a score measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The share of classes that are right.
    Accuracy,
    /// The mean squared error.
    Mse,
    /// One less the MSE over the targets' variance.
    R2,
}

impl Measure {
    /// As a key in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Mse => "mse",
            Self::R2 => "r2",
        }
    }
}

/// One measure of a model, and of its baseline.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// Which.
    pub measure: Measure,
    /// The model's value.
    pub model: f64,
    /// The baseline's.
    pub baseline: f64,
}

/// How often each class was taken for each.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confusion {
    /// Their names.
    pub classes: Vec<String>,
    /// By actual class, and then by predicted class.
    pub counts: Vec<Vec<usize>>,
}

/// The distinct labels, numbers first by their value.
pub(crate) fn distinct<'a>(labels: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut classes: Vec<String> = labels.collect::<BTreeSet<_>>().into_iter().cloned().collect();
    let value = |label: &String| label.parse().unwrap_or(f64::INFINITY);
    classes.sort_by(|a, b| value(a).total_cmp(&value(b)));
    classes
}

impl Evaluation {
    fn is_of_classes(&self) -> bool {
        self.baseline_kind == Baseline::CommonestClass
    }

    /// The accuracy, or else the MSE and R^2.
    pub fn scores(&self) -> Result<Vec<Score>, Error> {
        if self.is_of_classes() {
            let of = |predicted: &Targets| accuracy(&self.actual.texts(), &predicted.texts());
            return Ok(vec![Score {
                measure: Measure::Accuracy,
                model: of(&self.predicted)?,
                baseline: of(&self.baseline)?,
            }]);
        }
        let actual = Matrix::column(self.actual.numbers()?);
        let model = Scores::new(actual, Matrix::column(self.predicted.numbers()?))?;
        let baseline = Scores::new(actual, Matrix::column(self.baseline.numbers()?))?;
        Ok(vec![
            Score { measure: Measure::Mse, model: model.mse, baseline: baseline.mse },
            Score { measure: Measure::R2, model: model.r2, baseline: baseline.r2 },
        ])
    }

    /// None unless the targets are classes.
    pub fn confusion(&self) -> Option<Confusion> {
        if !self.is_of_classes() {
            return None;
        }
        let actual = self.actual.texts();
        let predicted = self.predicted.texts();
        let classes = distinct(actual.iter().chain(predicted.iter()));
        let positions: HashMap<&String, usize> = classes.iter().zip(0..).collect();
        let mut counts = vec![vec![0; classes.len()]; classes.len()];
        for (actual, predicted) in actual.iter().zip(predicted.iter()) {
            counts[positions[actual]][positions[predicted]] += 1;
        }
        Some(Confusion { classes, counts })
    }
}
