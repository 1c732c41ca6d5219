//! Scoring a model on series whose targets are known.

use roughfit_path::{Series, Targets, Task};
use roughfit_regression::Fold;

use crate::error::Error;
use crate::evaluation::{Baseline, Evaluation};
use crate::fit::check_targets;
use crate::kind::ModelKind;
use crate::model::Model;
use crate::note::Note;
use crate::spacing::Spacing;

const FOLDS: usize = 5;

impl Model {
    /// Predicts for series whose targets are known. They are read as classes or as numbers, as the
    /// model's were. [`Model::cross_validate`] has an example.
    pub fn evaluate(&self, series: &Series, targets: &Targets) -> Result<Evaluation, Error> {
        if self.forecast().is_some() {
            return Err(Error::IsAForecast);
        }
        check_targets(series, targets)?;
        let prediction = self.predict(series)?;
        let mut notes = prediction.notes;
        let predicted = prediction.targets;
        if self.classes.is_empty() {
            return Ok(Evaluation {
                actual: Targets::of_numbers(targets.numbers()?.to_vec()),
                predicted,
                baseline: Targets::of_numbers(vec![self.training.baseline; series.len()]),
                baseline_kind: Baseline::TrainingMean,
                notes,
            });
        }
        let commonest = &self.classes[self.training.baseline as usize];
        let labels = targets.labels_among(&self.classes)?;
        let unseen: Vec<&String> =
            labels.iter().filter(|label| !self.classes.contains(label)).collect();
        if let Some(&first) = unseen.first() {
            notes.push(Note::UnseenClasses { paths: unseen.len(), first: first.clone() });
        }
        Ok(Evaluation {
            actual: Targets::of_classes(labels),
            predicted,
            baseline: Targets::of_classes(vec![commonest; series.len()]),
            baseline_kind: Baseline::CommonestClass,
            notes,
        })
    }

    /// Predicts each fifth of the series by a model fitted, choices and all, on the rest.
    ///
    /// ```
    /// use roughfit_model::{Batch, Model, ModelKind, Series, Targets};
    ///
    /// let slopes = (1..=20).map(|path| f64::from(path % 2 * 2 - 1) * (1.0 + f64::from(path) / 40.0));
    /// let values = slopes.clone().flat_map(|slope| [0.0, slope, 2.0 * slope]).collect();
    /// let series = Series::new(Batch::equal(values, 3, 1)?);
    /// let classes = Targets::of_classes(slopes.map(|slope| slope > 0.0));
    /// let held_out = Model::cross_validate(&series, &classes, &ModelKind::Auto)?;
    /// let fitted = Model::fit(&series, &classes, &ModelKind::Auto)?.evaluate(&series, &classes)?;
    /// assert_eq!((held_out.scores()?[0].model, fitted.scores()?[0].baseline), (1.0, 0.5));
    /// # Ok::<(), roughfit_model::Error>(())
    /// ```
    pub fn cross_validate(
        series: &Series,
        targets: &Targets,
        kind: &ModelKind,
    ) -> Result<Evaluation, Error> {
        check_targets(series, targets)?;
        let is_of_classes = targets.task()? == Task::Classification;
        let targets = if is_of_classes {
            Targets::of_classes(targets.labels()?)
        } else {
            Targets::of_numbers(targets.numbers()?.to_vec())
        };
        let mut order: Vec<usize> = (0..series.len()).collect();
        if is_of_classes {
            // Dealing the series class by class gives every fold its share of each.
            let labels = targets.texts();
            order.sort_by_key(|&row| &labels[row]);
        }
        let mut parts = Vec::new();
        for fold in Fold::k_fold(order.len(), FOLDS.min(order.len()))? {
            let train: Vec<usize> = fold.train.iter().map(|&row| order[row]).collect();
            let test: Vec<usize> = fold.test.iter().map(|&row| order[row]).collect();
            let mut model = Self::fit(&series.pick(train.clone()), &targets.pick(&train), kind)?;
            // A fold's few series may be spaced unlike the rest, and must be scored all the same.
            if model.inputs.spacing.gap().is_some() && !series.is_evenly_spaced() {
                model.inputs.spacing = Spacing::Irregular;
            }
            parts.push(model.evaluate(&series.pick(test.clone()), &targets.pick(&test))?);
        }
        let joined = |part: fn(&Evaluation) -> &Targets| {
            if is_of_classes {
                Targets::of_classes(parts.iter().flat_map(|fold| part(fold).texts().into_owned()))
            } else {
                Targets::of_numbers(
                    parts
                        .iter()
                        .filter_map(|fold| part(fold).values())
                        .flatten()
                        .copied()
                        .collect(),
                )
            }
        };
        Ok(Evaluation {
            actual: joined(|fold| &fold.actual),
            predicted: joined(|fold| &fold.predicted),
            baseline: joined(|fold| &fold.baseline),
            baseline_kind: if is_of_classes {
                Baseline::CommonestClass
            } else {
                Baseline::TrainingMean
            },
            notes: Vec::new(),
        })
    }
}
