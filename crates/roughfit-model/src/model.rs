//! A fitted model, and its predictions.

use roughfit_path::{Columns, Lead, Series, Targets, TimeUnit};
use roughfit_regression::{Linear, Matrix, RidgeClassifier};

use crate::cleaning::Cleaning;
use crate::error::Error;
use crate::features::kernel::KernelMap;
use crate::features::map::FeatureMap;
use crate::features::pooled::PooledMap;
use crate::features::signature::SignatureMap;
use crate::forecaster::{Forecast, Forecaster, Forecasts, Grid};
use crate::note::Note;
use crate::ranges::Ranges;
use crate::spacing::Spacing;
use crate::training::Training;

/// Predictions are made for about this many features at a time.
const BLOCK_VALUES: usize = 1 << 22;

/// The feature maps that a model can hold, and save.
#[derive(Clone, Debug)]
pub(crate) enum Features {
    Signature(SignatureMap),
    Kernel(KernelMap),
    Pooled(PooledMap),
    Forecast(Forecaster),
}

impl Features {
    pub fn map(&self) -> &dyn FeatureMap {
        match self {
            Self::Signature(map) => map,
            Self::Kernel(map) => map,
            Self::Pooled(map) => map,
            Self::Forecast(forecaster) => &forecaster.map,
        }
    }
}

/// A fitted model of series, with all of its preprocessing. The [crate's example](crate) shows one.
///
/// New series have their channels matched, their times checked against the training series', their
/// missing values filled and their wild values mended. Then a linear model reads their features.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) inputs: Inputs,
    /// Empty if the target is a number.
    pub(crate) classes: Vec<String>,
    /// What stands in for a channel that a path lacks. Without them, such a path is refused.
    pub(crate) fallbacks: Option<Vec<f64>>,
    pub(crate) cleaning: Cleaning,
    pub(crate) features: Features,
    pub(crate) ranges: Ranges,
    pub(crate) linear: Linear,
    pub(crate) training: Training,
    pub(crate) notes: Vec<Note>,
}

/// What the training series were like, and so what new ones must be like.
#[derive(Clone, Debug)]
pub(crate) struct Inputs {
    pub columns: Columns,
    pub channels: Vec<String>,
    /// Whether the channels' names came with the data.
    pub are_named: bool,
    pub unit: TimeUnit,
    pub spacing: Spacing,
}

impl Inputs {
    pub fn of(series: &Series) -> Self {
        Self {
            columns: series.columns().clone(),
            channels: series.channels().to_vec(),
            are_named: series.is_named(),
            unit: series.unit(),
            spacing: Spacing::of(series),
        }
    }

    /// The series with these channels.
    fn select(&self, series: &Series) -> Result<Series, Error> {
        let are_there = self.channels.iter().all(|name| series.channel(name).is_ok());
        if self.are_named || are_there {
            return Ok(series.select(&self.channels)?);
        }
        Ok(series.clone().with_channels(&self.channels)?)
    }
}

/// What a model makes of some series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// A class or a number for each path or, for a forecast, for each of the `origins`.
    pub targets: Targets,
    /// The numbers behind those: for classes, each one's score, as (path, class).
    pub outputs: Vec<f64>,
    /// For a forecast, the points that it is made from. They start where the first window ends.
    pub origins: Option<Vec<usize>>,
    /// What the model met in the series.
    pub notes: Vec<Note>,
}

/// Fills the missing values of whole paths, whose predictions come after their last points.
pub(crate) fn fill_whole_paths(
    series: &mut Series,
    fallbacks: Option<&[f64]>,
    notes: &mut Vec<Note>,
) -> Result<(), Error> {
    if series.missing() == 0 {
        return Ok(());
    }
    let mut lacking = 0;
    for (index, path) in series.paths().iter().enumerate() {
        let empty = (0..path.channels()).find(|&channel| path.channel(channel).all(f64::is_nan));
        if let (Some(channel), None) = (empty, fallbacks) {
            return Err(Error::EmptyChannel {
                id: series.id(index).into_owned(),
                channel: series.channels()[channel].clone(),
            });
        }
        lacking += usize::from(empty.is_some());
    }
    if lacking > 0 {
        notes.push(Note::EmptyChannels { paths: lacking });
    }
    let unused = vec![0.0; series.channels().len()];
    Ok(series.fill(Lead::FirstValue, fallbacks.unwrap_or(&unused))?)
}

impl Model {
    /// The channels that it needs.
    pub fn channels(&self) -> &[String] {
        &self.inputs.channels
    }

    /// Whether their names came with its training data. If not, they are matched by position.
    pub fn is_named(&self) -> bool {
        self.inputs.are_named
    }

    /// The columns that were named in reading its training data, for readers of the next.
    pub fn columns(&self) -> &Columns {
        &self.inputs.columns
    }

    /// The classes that it tells apart, in order; none if it predicts a number.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// What was chosen and found when it was fitted.
    pub fn training(&self) -> &Training {
        &self.training
    }

    /// What it met in its training series. These are not saved with it.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Its settings, if it is a forecast.
    pub fn forecast(&self) -> Option<&Forecast> {
        self.forecaster().map(|forecaster| &forecaster.forecast)
    }

    pub(crate) fn forecaster(&self) -> Option<&Forecaster> {
        match &self.features {
            Features::Forecast(forecaster) => Some(forecaster),
            Features::Signature(_) | Features::Kernel(_) | Features::Pooled(_) => None,
        }
    }

    /// A prediction for each path. A forecast makes one from each point of one series, of the value
    /// a horizon later.
    pub fn predict(&self, series: &Series) -> Result<Prediction, Error> {
        let mut notes = Vec::new();
        if let Some(forecaster) = self.forecaster() {
            let (grid, forecasts) = self.forecasts(forecaster, series, &mut notes)?;
            let skipped = grid.places.partition_point(|&place| place < forecasts.first);
            let outputs: Vec<f64> = grid.places[skipped..]
                .iter()
                .map(|place| forecasts.values[place - forecasts.first])
                .collect();
            let origins = Some((skipped..grid.places.len()).collect());
            return Ok(Prediction {
                targets: Targets::of_numbers(outputs.clone()),
                outputs,
                origins,
                notes,
            });
        }
        let outputs = self.outputs(series, &mut notes)?;
        let targets = match self.classes.len() {
            0 => Targets::of_numbers(outputs.clone()),
            classes => Targets::of_classes(
                outputs
                    .chunks(classes)
                    .map(|scores| &self.classes[RidgeClassifier::winner(scores)]),
            ),
        };
        Ok(Prediction { targets, outputs, origins: None, notes })
    }

    /// The series with this model's channels, if their times suit it.
    fn matched(&self, series: &Series, notes: &mut Vec<Note>) -> Result<Series, Error> {
        let series = self.inputs.select(series)?;
        series.check_bounded()?;
        self.inputs.spacing.check(
            self.inputs.unit,
            &series,
            self.features.map().time_use(),
            notes,
        )?;
        Ok(series)
    }

    pub(crate) fn forecasts(
        &self,
        forecaster: &Forecaster,
        series: &Series,
        notes: &mut Vec<Note>,
    ) -> Result<(Grid, Forecasts), Error> {
        let series = self.matched(series, notes)?;
        if let Some(pace) = forecaster.pace {
            pace.check(&series)?;
        }
        let grid = Grid::new(&series, forecaster.pace, notes)?;
        let forecasts = forecaster.predict(&grid.series, &self.cleaning, &self.linear, notes)?;
        Ok((grid, forecasts))
    }

    fn outputs(&self, series: &Series, notes: &mut Vec<Note>) -> Result<Vec<f64>, Error> {
        let mut series = self.inputs.spacing.conform(self.matched(series, notes)?)?;
        fill_whole_paths(&mut series, self.fallbacks.as_deref(), notes)?;
        notes.extend(self.cleaning.apply(&mut series)?);
        let map = self.features.map();
        let block = (BLOCK_VALUES / map.width()).max(1);
        let mut outputs = Vec::new();
        for first in (0..series.len()).step_by(block) {
            let mut rows = if series.len() <= block {
                map.rows(&series)?
            } else {
                map.rows(&series.pick(first..series.len().min(first + block)))?
            };
            self.ranges.confine(&mut rows);
            outputs.extend(self.linear.predict(Matrix::new(&rows, map.width())?)?);
        }
        Ok(outputs)
    }
}
