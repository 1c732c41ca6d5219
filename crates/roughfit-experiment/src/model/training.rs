//! Fitting a model.

use roughfit_regression::{Linear, Matrix, RidgeClassifier};
use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Table};
use super::cleaning::{Chosen, Doubts};
use super::features::Features;
use super::moments::Moments;
use super::ranges::Ranges;
use super::{Model, ModelKind, Series, Targets};
use crate::Error;

const LEADING_FEATURES: usize = 12;

/// What was chosen and found when a model was fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    /// The features, in words.
    pub description: String,
    /// The number of rows fitted.
    pub rows: usize,
    /// The number of features.
    pub features: usize,
    /// The ridge penalty, if there is one.
    pub penalty: Option<f64>,
    /// The mean target, or the position of the commonest class: what a baseline predicts.
    pub baseline: f64,
    /// The features that move the prediction most, each with its coefficient's size times its
    /// standard deviation.
    pub leading: Vec<(String, f64)>,
    /// What was set aside in the training series: wild values, and channels that barely vary.
    #[serde(default)]
    pub notes: Vec<String>,
}

/// The names and sizes of the features with the largest effects on a model's predictions.
pub(crate) fn leading_features(
    model: &Linear,
    names: Vec<String>,
    x: &[f64],
) -> Vec<(String, f64)> {
    let moments = Moments::of_columns(x, model.features());
    let size = |j: usize| {
        model.coefficients()[j..]
            .iter()
            .step_by(model.features())
            .fold(0.0_f64, |size, c| size.hypot(*c))
    };
    let mut effects: Vec<(String, f64)> = names
        .into_iter()
        .zip(moments.iter().enumerate().map(|(j, own)| size(j) * own.deviation))
        .collect();
    effects.retain(|(_, effect)| effect.is_finite());
    effects.sort_by(|a, b| b.1.total_cmp(&a.1));
    effects.truncate(LEADING_FEATURES);
    effects
}

impl Model {
    /// Fits a model. Every choice in it is made on these series alone.
    pub fn fit(series: Series<'_>, targets: &Targets, kind: &ModelKind) -> Result<Self, Error> {
        series.check()?;
        let rows = series.paths.len();
        roughfit_path::Error::check_count("targets", rows, targets.count())?;
        Error::require(
            rows >= 2,
            "paths",
            "must be at least 2; to forecast from one series, give a horizon",
        )?;
        let (classes, y, baseline) = match targets {
            Targets::Numbers(y) => (Vec::new(), y.clone(), y.iter().sum::<f64>() / rows as f64),
            Targets::Classes(labels) => {
                let classes = super::validation::distinct(labels.iter());
                Error::require(classes.len() > 1, "target", "has only one class")?;
                let numbered: std::collections::HashMap<&String, usize> =
                    classes.iter().zip(0..).collect();
                let (codes, mut counts): (Vec<usize>, _) = (
                    labels.iter().map(|label| numbered[label]).collect(),
                    vec![0.0; classes.len()],
                );
                codes.iter().for_each(|&code| counts[code] += 1.0);
                (
                    classes.clone(),
                    RidgeClassifier::encode(&codes)?,
                    RidgeClassifier::winner(&counts) as f64,
                )
            }
        };
        let Chosen { cleaning, fit, notes } =
            Readout::fit(kind, series, Matrix::new(&y, classes.len().max(1))?)?;
        let Readout { table: Table { description, features, x }, linear, penalty } = fit;
        let leading = leading_features(&linear, features.names(series.channels)?, &x);
        let width = linear.features();
        // Numbers must be extrapolated, and the other kinds' features are few or bounded already.
        let is_confined = !classes.is_empty() && matches!(features, Features::Recipe(_));
        Ok(Self {
            columns: Default::default(),
            channels: series.channels.to_vec(),
            classes,
            training: Training {
                description,
                rows,
                features: width,
                penalty,
                baseline,
                leading,
                notes,
            },
            cleaning,
            features,
            ranges: if is_confined { Ranges::of(&x, width) } else { Ranges::default() },
            linear,
        })
    }
}

/// Features with the linear model of them.
struct Readout {
    table: Table,
    linear: Linear,
    penalty: Option<f64>,
}

impl Readout {
    fn fit(kind: &ModelKind, series: Series<'_>, y: Matrix<'_>) -> Result<Chosen<Self>, Error> {
        let doubts = Doubts::of(series, None)?;
        let settle = |doubts: Doubts| {
            let ridge = |series: Series<'_>| Candidate::fit(kind, series, y);
            doubts.settle(series, y.rows(), ridge, |candidate| &candidate.tuned)
        };
        let ModelKind::Signature { depth, log, ref transforms, least_squares: true } = *kind else {
            let Chosen { cleaning, fit: Candidate { table, tuned }, notes } = settle(doubts)?;
            let fit = Self { table, linear: tuned.model, penalty: Some(tuned.penalty) };
            return Ok(Chosen { cleaning, fit, notes });
        };
        // Least squares has no validation of its own, so ridge settles any doubts.
        let (cleaning, notes) = match doubts.if_none() {
            Some(cleaning) => (cleaning.clone(), Vec::new()),
            None => settle(doubts).map(|chosen| (chosen.cleaning, chosen.notes))?,
        };
        let fit = cleaning.fit(series, |series| {
            let table = Table::of_signatures(series, depth, log, transforms)?;
            Ok(Self { linear: table.least_squares(series, y)?, table, penalty: None })
        })?;
        Ok(Chosen { cleaning, fit, notes })
    }
}
