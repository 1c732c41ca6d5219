//! Fitting and scoring a forecast of one long series.

use std::ops::Range;

use roughfit_compute::require_memory;
use roughfit_path::{Batch, Breaks, Lead, PathView, Series, Targets};
use roughfit_regression::{Fold, Matrix, Tuned};

use crate::cleaning::{Chosen, Doubts};
use crate::design::{Design, jittered, sensitivities};
use crate::error::Error;
use crate::evaluation::{Baseline, Evaluation};
use crate::features::map::FeatureMap;
use crate::features::recent::{LAGS, RecentMap};
use crate::forecaster::{Forecast, Forecaster, Grid, Pace, filled, first_complete};
use crate::model::{Features, Inputs, Model};
use crate::moments::Moments;
use crate::note::Note;
use crate::ranges::Ranges;
use crate::training::{Training, leading_features};

/// The latest windows are fitted, as many as hold this many features.
const FITTED_VALUES: usize = 1 << 24;
const FOLDS: usize = 4;
/// One part in so many of the windows, the last, is held out for the reported score.
const HELD_OUT_PARTS: usize = 5;
/// By default, a window is one part in so many of the series.
const WINDOW_PARTS: usize = 10;
/// With so many horizons of windows, and so many more, each fold has some to fit on and to test on.
const HORIZONS: usize = 4;
const SPARE_WINDOWS: usize = 20;
/// The horizon thus sets the least size of a fit.
const MAX_HORIZON: usize = 50_000;
const MAX_WINDOW: usize = 100_000;
/// A fit holds the features about this many times.
const FEATURE_COPIES: usize = 4;
/// This many windows are jittered, to see how far that moves each feature.
const JITTERED_WINDOWS: usize = 256;

/// What to forecast.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ForecastOptions {
    /// How many points ahead.
    pub horizon: usize,
    /// The channel. It may be left out if there is only one.
    pub channel: Option<String>,
    /// How many points to look back on. By default, a tenth of the series, up to 128.
    pub window: Option<usize>,
}

impl ForecastOptions {
    /// So many points ahead.
    pub fn new(horizon: usize) -> Self {
        Self { horizon, channel: None, window: None }
    }

    fn forecaster(&self, series: &Series) -> Result<Forecaster, Error> {
        let target = match (&self.channel, series.channels()) {
            (Some(name), _) => series.channel(name)?,
            (None, [_]) => 0,
            (None, channels) => return Err(Error::WhichChannel { channels: channels.to_vec() }),
        };
        let horizon = self.horizon;
        let window =
            self.window.unwrap_or((series.paths().path(0).points() / WINDOW_PARTS).clamp(2, LAGS));
        if !(1..=MAX_HORIZON).contains(&horizon) {
            return Err(Error::Horizon { horizon });
        }
        if !(2..=MAX_WINDOW).contains(&window) {
            return Err(Error::Window { window });
        }
        Ok(Forecaster {
            forecast: Forecast { channel: series.channels()[target].clone(), horizon, window },
            target,
            map: RecentMap::new(series.channels().len(), target, window)?,
            breaks: Breaks::default(),
            pace: None,
        })
    }
}

/// A ridge on some windows.
struct Fitted {
    /// As (window, feature).
    rows: Vec<f64>,
    /// Its validation errors are against the target as it was given, whatever was mended in it.
    tuned: Tuned,
}

impl Forecaster {
    /// Fits on the windows that end at these points of `cleaned`, which is `raw` after cleaning.
    fn fit(&self, cleaned: &Series, raw: PathView<'_>, ends: &[usize]) -> Result<Fitted, Error> {
        let horizon = self.forecast.horizon;
        let width = self.map.width();
        let cleaned = cleaned.paths().path(0);
        let closed = Series::new(Batch::equal(
            self.breaks.close(cleaned).values,
            cleaned.points(),
            cleaned.channels(),
        )?);
        let path = closed.paths().path(0);
        let value = |point: usize| path.point(point)[self.target];
        let changes: Vec<f64> = ends.iter().map(|&end| value(end + horizon) - value(end)).collect();

        let mut rows = self.rows_of(path, ends)?;
        // The first features are the channels' levels, which mean nothing in one that has broken.
        let last = path.points() - 1;
        for channel in (0..path.channels())
            .filter(|&channel| path.point(last)[channel] != cleaned.point(last)[channel])
        {
            for row in rows.chunks_mut(width) {
                row[channel] = 0.0;
            }
        }

        let moved = jittered(&closed, &Moments::of_channels(closed.paths()))?;
        let moved =
            self.rows_of(moved.paths().path(0), &ends[..ends.len().min(JITTERED_WINDOWS)])?;
        let design = Design::new(&rows, &sensitivities(rows.chunks(width), &moved, width))?;
        let folds = Fold::time_ordered(ends.len(), FOLDS, horizon - 1)?;
        let mut tuned =
            design.tune(|ridge, x| ridge.fit_validated(x, Matrix::column(&changes), &folds))?;

        // A fit to a mended target cannot forecast what was mended, so that counts against it.
        let squared_mending = |&row: &usize| {
            let point = ends[row] + horizon;
            (raw.point(point)[self.target] - cleaned.point(point)[self.target]).powi(2)
        };
        let tested = folds.iter().flat_map(|fold| &fold.test);
        let missed = tested.clone().map(squared_mending).sum::<f64>() / tested.count() as f64;
        for (_, error) in &mut tuned.errors {
            *error += missed;
        }
        Ok(Fitted { rows, tuned })
    }

    /// The features of the windows that end at these points, which rise.
    fn rows_of(&self, path: PathView<'_>, ends: &[usize]) -> Result<Vec<f64>, Error> {
        let width = self.map.width();
        let span: Range<usize> = ends[0]..ends[ends.len() - 1] + 1;
        let mut rows = self.map.rows_at(path, span.clone())?;
        for (row, end) in ends.iter().enumerate() {
            let from = (end - span.start) * width;
            rows.copy_within(from..from + width, row * width);
        }
        rows.truncate(ends.len() * width);
        Ok(rows)
    }

    /// The model of the windows that end at these points. It sees nothing but `series`, a grid, and
    /// will take series that are like the `inputs`.
    fn model(&self, series: &Series, ends: &[usize], inputs: Inputs) -> Result<Model, Error> {
        let series = filled(series)?;
        let raw = series.paths().path(0);
        let forecaster = Self { breaks: Breaks::of(raw), ..self.clone() };
        let fit = |cleaned: &Series| forecaster.fit(cleaned, raw, ends);
        let doubts = Doubts::of(&series, Some(self.target))?;
        let Chosen { cleaning, fit: Fitted { rows, tuned }, notes } =
            doubts.settle(&series, ends.len(), fit, |fitted| &fitted.tuned)?;
        let training = Training {
            description: format!(
                "changes and log signatures over the last {} points",
                self.forecast.window
            ),
            rows: ends.len(),
            features: tuned.model.features(),
            penalty: Some(tuned.penalty),
            baseline: 0.0,
            leading: leading_features(&tuned.model, self.map.names(series.channels())?, &rows),
        };
        Ok(Model {
            inputs,
            classes: Vec::new(),
            fallbacks: None,
            cleaning,
            features: Features::Forecast(forecaster),
            ranges: Ranges::default(),
            linear: tuned.model,
            training,
            notes,
        })
    }

    /// The ends of the windows to fit on: the latest that have every channel, and a known target.
    fn usable_ends(&self, grid: &Series, notes: &mut Vec<Note>) -> Result<Vec<usize>, Error> {
        let Forecast { horizon, window, .. } = self.forecast;
        let path = grid.paths().path(0);
        let first = first_complete(grid)?.max(window - 1);
        if first >= window {
            notes.push(Note::LateStart { points: first });
        }
        let least = HORIZONS * horizon + SPARE_WINDOWS;
        let last = path.points().saturating_sub(horizon);
        let earliest =
            first.max(last.saturating_sub((FITTED_VALUES / self.map.width()).max(least)));
        let is_known = |&end: &usize| !path.point(end + horizon)[self.target].is_nan();
        let ends: Vec<usize> = (earliest..last).filter(is_known).collect();
        // The points that those windows and their targets take up.
        let found = (ends.len() + window - 1 + horizon).min(path.points());
        if found < window + least {
            return Err(Error::TooShortToFit { needed: window + least, found });
        }
        require_memory::<f64>(&[FEATURE_COPIES, last - earliest, self.map.width()])?;
        Ok(ends)
    }
}

impl Model {
    /// Fits a forecast of one channel of one series. The penalty is chosen on folds in time order.
    ///
    /// Also returns how a model of the first four fifths does on the last, beside the naive
    /// forecast that nothing changes.
    ///
    /// ```
    /// use roughfit_model::{Batch, ForecastOptions, Model, Series};
    ///
    /// let wave = (0..300).map(|point| (f64::from(point) / 5.0).sin()).collect();
    /// let series = Series::new(Batch::equal(wave, 300, 1)?);
    /// let (model, held_out) = Model::fit_forecast(&series, &ForecastOptions::new(3))?;
    /// assert!(held_out.scores()?[0].model < 1e-6);
    /// let last = *model.predict(&series)?.outputs.last().unwrap();
    /// assert!((last - (302.0_f64 / 5.0).sin()).abs() < 1e-3);
    /// # Ok::<(), roughfit_model::Error>(())
    /// ```
    pub fn fit_forecast(
        series: &Series,
        options: &ForecastOptions,
    ) -> Result<(Self, Evaluation), Error> {
        if series.len() != 1 {
            return Err(Error::NotOneSeries { paths: series.len() });
        }
        series.check_bounded()?;
        let inputs = Inputs::of(series);
        let pace = Pace::of(series, inputs.spacing);
        let mut notes = Vec::new();
        let grid = Grid::new(series, pace, &mut notes)?.series;
        let forecaster = options.forecaster(&grid)?;
        let ends = forecaster.usable_ends(&grid, &mut notes)?;
        let Forecast { horizon, window, .. } = forecaster.forecast;

        // The first held-out forecast is made at `split`, by a model that has seen no later point.
        let split = ends[ends.len() - ends.len() / HELD_OUT_PARTS];
        let known = ends.partition_point(|&end| end + horizon <= split);
        let earlier =
            forecaster.model(&grid.stretch(0, 0..split + 1), &ends[..known], Inputs::of(&grid))?;
        let held_out = earlier.evaluate_forecast(&resumed(&grid, split + 1 - window))?;

        let mut model = Forecaster { pace, ..forecaster }.model(&grid, &ends, inputs)?;
        notes.append(&mut model.notes);
        model.notes = notes;
        Ok((model, Evaluation { notes: Vec::new(), ..held_out }))
    }

    /// How a forecast does on a series, wherever the value a horizon later is known.
    pub fn evaluate_forecast(&self, series: &Series) -> Result<Evaluation, Error> {
        let forecaster = self.forecaster().ok_or(Error::NotAForecast)?;
        let horizon = forecaster.forecast.horizon;
        let mut notes = Vec::new();
        let (grid, forecasts) = self.forecasts(forecaster, series, &mut notes)?;
        let given: Vec<f64> = grid.series.paths().path(0).channel(forecaster.target).collect();
        let latest: Vec<f64> =
            filled(&grid.series)?.paths().path(0).channel(forecaster.target).collect();
        let is_scored = |&place: &usize| {
            place >= forecasts.first
                && given.get(place + horizon).is_some_and(|value| !value.is_nan())
        };
        let origins: Vec<usize> = grid.places.into_iter().filter(is_scored).collect();
        if origins.is_empty() {
            return Err(Error::TooShort {
                needed: forecasts.first + horizon + 1,
                found: given.len(),
            });
        }
        let at_origins = |value: &dyn Fn(usize) -> f64| {
            Targets::of_numbers(origins.iter().map(|&place| value(place)).collect())
        };
        Ok(Evaluation {
            actual: at_origins(&|place| given[place + horizon]),
            predicted: at_origins(&|place| forecasts.values[place - forecasts.first]),
            baseline: at_origins(&|place| latest[place]),
            baseline_kind: Baseline::NaiveForecast,
            notes,
        })
    }
}

/// A grid from the point `first` on, whose first point has the values that held there.
fn resumed(grid: &Series, first: usize) -> Series {
    let held = grid.filled(Lead::Missing);
    let held = held.view().path(0).point(first);
    let mut rest = grid.stretch(0, first..grid.paths().path(0).points());
    for path in rest.paths_mut() {
        path[..held.len()].copy_from_slice(held);
    }
    rest
}
