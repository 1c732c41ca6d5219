//! Models of real series: features and a linear read-out, fitted together and saved together.

mod candidate;
mod cleaning;
mod contest;
mod design;
mod features;
mod file;
mod forecast;
mod kind;
mod moments;
mod pooled;
mod ranges;
mod recipe;
mod series;
mod training;
mod validation;

use roughfit_regression::{Linear, Matrix, RidgeClassifier};
use serde::{Deserialize, Serialize};

pub(crate) use self::candidate::MAX_KERNEL_PATHS;
use self::cleaning::{Cleaning, note_on_wild_values};
use self::features::Features;
pub(crate) use self::features::KERNEL_TOLERANCE;
pub use self::forecast::Forecast;
pub use self::kind::{ModelKind, ModelOptions};
use self::ranges::Ranges;
pub use self::series::{Series, Targets};
pub use self::training::Training;
pub(crate) use self::training::leading_features;
pub use self::validation::Evaluation;
use crate::Error;

/// Predictions are made for about this many features at a time.
const BLOCK_VALUES: usize = 1 << 22;

/// A fitted model of series, with all of its preprocessing.
///
/// ```
/// use roughfit_experiment::{ModelKind, Model, Series, Targets};
/// use roughfit_path::BatchView;
///
/// let names = ["x".to_owned()];
/// let values = [0.0, 1.0, 2.0, 1.0, 3.0, 4.0, 2.0, 1.0, 0.0, 5.0, 3.0, 2.0];
/// let series = Series::new(BatchView::equal(&values, 3, 1)?, &names);
/// let labels = Targets::Classes(["up", "up", "down", "down"].map(String::from).to_vec());
/// let model = Model::fit(series, &labels, &ModelKind::Auto)?;
/// assert_eq!(Model::from_json(&model.to_json())?.predict(series)?, labels);
/// # Ok::<(), roughfit_experiment::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The names of the id, time and target columns in the training file, for readers of the
    /// next one. The model itself does not use them.
    pub columns: [Option<String>; 3],
    channels: Vec<String>,
    /// Empty if the target is a number.
    classes: Vec<String>,
    training: Training,
    #[serde(default)]
    cleaning: Cleaning,
    features: Features,
    #[serde(default)]
    ranges: Ranges,
    linear: Linear,
}

impl Model {
    /// The channels that it needs.
    pub fn channels(&self) -> &[String] {
        &self.channels
    }

    /// The classes that it tells apart, in order; none if it predicts a number.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// What was chosen and found when it was fitted.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// Its settings, if it is a forecast.
    pub fn forecast(&self) -> Option<&Forecast> {
        if let Features::Recent(recent) = &self.features { Some(&recent.forecast) } else { None }
    }

    /// A prediction for each path, whose channels are matched by name. A forecast makes one for
    /// each point from the end of the first window on, of the value a horizon later.
    pub fn predict(&self, series: Series<'_>) -> Result<Targets, Error> {
        let outputs = self.outputs(series)?;
        if self.classes.is_empty() {
            return Ok(Targets::Numbers(outputs));
        }
        let class = |scores: &[f64]| self.classes[RidgeClassifier::winner(scores)].clone();
        Ok(Targets::Classes(outputs.chunks(self.classes.len()).map(class).collect()))
    }

    /// What it sets aside in these series when it predicts for them.
    pub fn notes_on(&self, series: Series<'_>) -> Result<Vec<String>, Error> {
        let wild_values = self.cleaning.apply(&mut series.select(&self.channels)?)?;
        Ok(note_on_wild_values(wild_values).into_iter().collect())
    }

    /// The numbers behind [`Self::predict`]: for classes, each one's score, as (path, class).
    pub fn outputs(&self, series: Series<'_>) -> Result<Vec<f64>, Error> {
        let mut selected = series.select(&self.channels)?;
        self.cleaning.apply(&mut selected)?;
        let series = Series { paths: selected.view(), channels: &self.channels, ..series };
        if let Features::Recent(recent) = &self.features {
            return recent.predict(series, &self.linear);
        }
        let (block, mut outputs) = ((BLOCK_VALUES / self.linear.features()).max(1), Vec::new());
        for part in series.blocks(block) {
            let mut x = self.features.rows(part)?;
            roughfit_path::Error::check_count(
                "features",
                part.paths.len() * self.linear.features(),
                x.len(),
            )?;
            self.ranges.confine(&mut x);
            outputs.extend(self.linear.predict(Matrix::new(&x, self.linear.features())?)?);
        }
        Ok(outputs)
    }
}
