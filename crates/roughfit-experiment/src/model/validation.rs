//! Predictions beside what they should have been.

use roughfit_regression::{Matrix, Scores, accuracy};

use super::{Model, ModelKind, Series, Targets};
use crate::Error;

const FOLDS: usize = 5;

/// Predictions for series that a model was not fitted on.
#[derive(Clone, Debug, PartialEq)]
pub struct Evaluation {
    /// The targets.
    pub actual: Targets,
    /// What the model predicted.
    pub predicted: Targets,
    /// The training mean, the commonest training class, or the naive forecast.
    pub baseline: Targets,
}

/// The distinct labels, numbers first by their value.
pub(super) fn distinct<'a>(labels: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut classes: Vec<String> =
        labels.collect::<std::collections::BTreeSet<_>>().into_iter().cloned().collect();
    let value = |label: &String| label.parse().unwrap_or(f64::INFINITY);
    classes.sort_by(|a, b| value(a).total_cmp(&value(b)));
    classes
}

impl Evaluation {
    /// Each score's name, the model's value and the baseline's: `accuracy`, or `mse` and `r2`.
    pub fn scores(&self) -> Result<Vec<(&'static str, f64, f64)>, Error> {
        match (&self.actual, &self.predicted, &self.baseline) {
            (Targets::Classes(actual), Targets::Classes(predicted), Targets::Classes(baseline)) => {
                Ok(vec![("accuracy", accuracy(actual, predicted)?, accuracy(actual, baseline)?)])
            }
            (Targets::Numbers(actual), Targets::Numbers(predicted), Targets::Numbers(baseline)) => {
                let scores = |values| Scores::new(Matrix::column(actual), Matrix::column(values));
                let (model, baseline) = (scores(predicted)?, scores(baseline)?);
                Ok(vec![("mse", model.mse, baseline.mse), ("r2", model.r2, baseline.r2)])
            }
            _ => Err(Error::Key {
                key: "target",
                problem: "must hold numbers for a model of numbers, and classes for one of classes",
            }),
        }
    }

    /// For classes, their names and the counts by actual class and then by predicted class.
    pub fn confusion(&self) -> Option<(Vec<String>, Vec<Vec<usize>>)> {
        let (Targets::Classes(actual), Targets::Classes(predicted)) =
            (&self.actual, &self.predicted)
        else {
            return None;
        };
        let classes = distinct(actual.iter().chain(predicted));
        let places: std::collections::HashMap<&String, usize> = classes.iter().zip(0..).collect();
        let mut counts = vec![vec![0; classes.len()]; classes.len()];
        actual
            .iter()
            .zip(predicted)
            .for_each(|(actual, predicted)| counts[places[actual]][places[predicted]] += 1);
        Some((classes, counts))
    }
}

impl Model {
    /// Predicts for series whose targets are known. A class may be written `1` or `1.0`.
    pub fn evaluate(&self, series: Series<'_>, targets: &Targets) -> Result<Evaluation, Error> {
        let (count, baseline) = (series.paths.len(), self.training.baseline);
        roughfit_path::Error::check_count("targets", count, targets.count())?;
        let as_known = |label: &String| {
            let same_number = |class: &&String| {
                label.parse::<f64>().is_ok_and(|number| class.parse() == Ok(number))
            };
            self.classes
                .iter()
                .find(|class| *class == label)
                .or_else(|| self.classes.iter().find(same_number))
                .unwrap_or(label)
                .clone()
        };
        let actual = match targets {
            Targets::Classes(labels) => Targets::Classes(labels.iter().map(as_known).collect()),
            numbers => numbers.clone(),
        };
        let baseline = match self.classes.get(baseline as usize) {
            Some(commonest) => Targets::Classes(vec![commonest.clone(); count]),
            None => Targets::Numbers(vec![baseline; count]),
        };
        Ok(Evaluation { actual, predicted: self.predict(series)?, baseline })
    }

    /// Predicts each fifth of the series by a model fitted, choices and all, on the rest.
    pub fn cross_validate(
        series: Series<'_>,
        targets: &Targets,
        kind: &ModelKind,
    ) -> Result<Evaluation, Error> {
        series.check()?;
        roughfit_path::Error::check_count("targets", series.paths.len(), targets.count())?;
        let mut order: Vec<usize> = (0..targets.count()).collect();
        // Dealing the series class by class gives every fold its share of each.
        if let Targets::Classes(labels) = targets {
            order.sort_by_key(|&row| &labels[row]);
        }
        let mut all = Evaluation {
            actual: targets.pick(&[]),
            predicted: targets.pick(&[]),
            baseline: targets.pick(&[]),
        };
        for fold in roughfit_regression::Fold::k_fold(order.len(), FOLDS.min(order.len()))? {
            let [train, test] = [fold.train, fold.test]
                .map(|rows| rows.into_iter().map(|row| order[row]).collect::<Vec<_>>());
            let (known, new) = (series.pick(&train)?, series.pick(&test)?);
            let [known, new] = [&known, &new].map(|(paths, times)| Series {
                paths: paths.view(),
                times: times.as_deref(),
                ..series
            });
            let part = Self::fit(known, &targets.pick(&train), kind)?
                .evaluate(new, &targets.pick(&test))?;
            for pair in [
                (&mut all.actual, part.actual),
                (&mut all.predicted, part.predicted),
                (&mut all.baseline, part.baseline),
            ] {
                match pair {
                    (Targets::Numbers(all), Targets::Numbers(part)) => all.extend(part),
                    (Targets::Classes(all), Targets::Classes(part)) => all.extend(part),
                    _ => {}
                }
            }
        }
        Ok(all)
    }
}
