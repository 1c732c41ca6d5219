//! Fitting a model of whole paths.

use std::collections::HashMap;

use roughfit_path::{Series, Targets, Task};
use roughfit_regression::{Linear, Matrix, RidgeClassifier};

use crate::candidate::{Candidate, Table};
use crate::cleaning::{Chosen, Doubts};
use crate::error::Error;
use crate::evaluation::distinct;
use crate::kind::ModelKind;
use crate::model::{Features, Inputs, Model, fill_whole_paths};
use crate::ranges::Ranges;
use crate::training::{Training, leading_features};

/// Checks that every path has a target.
pub(crate) fn check_targets(series: &Series, targets: &Targets) -> Result<(), Error> {
    roughfit_path::Error::check_count("targets", series.len(), targets.len())?;
    match targets.first_missing() {
        Some(path) => Err(Error::MissingTarget { id: series.id(path).into_owned() }),
        None => Ok(()),
    }
}

/// Targets as they are regressed.
struct Encoded {
    /// Empty for numbers.
    classes: Vec<String>,
    /// As (path, class), or a number for each path.
    values: Vec<f64>,
    /// As in [`Training::baseline`].
    baseline: f64,
}

impl Encoded {
    fn new(targets: &Targets) -> Result<Self, Error> {
        if targets.task()? != Task::Classification {
            let values = targets.numbers()?.to_vec();
            let baseline = values.iter().sum::<f64>() / values.len() as f64;
            return Ok(Self { classes: Vec::new(), values, baseline });
        }
        let labels = targets.labels()?;
        let classes = distinct(labels.iter());
        if let [class] = &classes[..] {
            return Err(Error::OneClass { class: class.clone() });
        }
        let positions: HashMap<&String, usize> = classes.iter().zip(0..).collect();
        let codes: Vec<usize> = labels.iter().map(|label| positions[label]).collect();
        let mut counts = vec![0.0; classes.len()];
        for &code in &codes {
            counts[code] += 1.0;
        }
        Ok(Self {
            values: RidgeClassifier::encode(&codes)?,
            baseline: RidgeClassifier::winner(&counts) as f64,
            classes,
        })
    }
}

impl Model {
    /// Fits a model of a class or a number for each path. Every choice in it is made on these series
    /// alone.
    pub fn fit(series: &Series, targets: &Targets, kind: &ModelKind) -> Result<Self, Error> {
        series.check_bounded()?;
        check_targets(series, targets)?;
        if series.len() < 2 {
            return Err(Error::TooFewPaths { paths: series.len() });
        }
        let Encoded { classes, values, baseline } = Encoded::new(targets)?;

        let inputs = Inputs::of(series);
        let fallbacks = series.means();
        let mut notes = Vec::new();
        let mut ready = inputs.spacing.conform(series.clone())?;
        fill_whole_paths(&mut ready, Some(&fallbacks), &mut notes)?;

        let chosen = Readout::fit(kind, &ready, Matrix::new(&values, classes.len().max(1))?)?;
        notes.extend(chosen.notes);
        let Readout { table, linear, penalty } = chosen.fit;
        let names = table.features.map().names(series.channels())?;
        let training = Training {
            description: table.description,
            rows: series.len(),
            features: linear.features(),
            penalty,
            baseline,
            leading: leading_features(&linear, names, &table.rows),
        };
        // Numbers must be extrapolated, and the other kinds' features are few or bounded already.
        let is_confined = !classes.is_empty() && matches!(table.features, Features::Pooled(_));
        Ok(Self {
            inputs,
            classes,
            fallbacks: Some(fallbacks),
            cleaning: chosen.cleaning,
            features: table.features,
            ranges: if is_confined {
                Ranges::of(&table.rows, linear.features())
            } else {
                Ranges::default()
            },
            linear,
            training,
            notes,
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
    fn fit(kind: &ModelKind, series: &Series, targets: Matrix<'_>) -> Result<Chosen<Self>, Error> {
        let doubts = Doubts::of(series, None)?;
        if let ModelKind::Signature { depth, log, ref transforms, least_squares: true } = *kind {
            // Least squares has no validation of its own, so ridge settles any doubts.
            let (cleaning, notes) = match doubts.if_none() {
                Some(cleaning) => (cleaning.clone(), Vec::new()),
                None => Self::by_ridge(kind, series, targets, doubts)
                    .map(|chosen| (chosen.cleaning, chosen.notes))?,
            };
            let fit = cleaning.fit(series, |series| {
                let table = Table::of_signatures(series, depth, log, transforms)?;
                Ok(Self { linear: table.least_squares(series, targets)?, table, penalty: None })
            })?;
            return Ok(Chosen { cleaning, fit, notes });
        }
        Self::by_ridge(kind, series, targets, doubts)
    }

    fn by_ridge(
        kind: &ModelKind,
        series: &Series,
        targets: Matrix<'_>,
        doubts: Doubts,
    ) -> Result<Chosen<Self>, Error> {
        let ridge = |series: &Series| Candidate::fit(kind, series, targets);
        let Chosen { cleaning, fit: Candidate { table, tuned }, notes } =
            doubts.settle(series, targets.rows(), ridge, |candidate| &candidate.tuned)?;
        let fit = Self { table, linear: tuned.model, penalty: Some(tuned.penalty) };
        Ok(Chosen { cleaning, fit, notes })
    }
}
