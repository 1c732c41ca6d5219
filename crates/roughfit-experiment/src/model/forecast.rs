//! Forecasting one long series from rolling windows.

use std::ops::Range;

use roughfit_compute::require_memory;
use roughfit_path::{Batch, Breaks, PathView, Windows};
use roughfit_regression::{Fold, Linear, Matrix, Tuned};
use roughfit_signature::{Basis, Plan};
use serde::{Deserialize, Serialize};

use super::cleaning::{Chosen, Doubts};
use super::design::{Design, Jittered, sensitivities};
use super::features::Features;
use super::moments::Moments;
use super::recipe::{groups, window_lengths};
use super::training::leading_features;
use super::{Evaluation, Model, Series, Targets, Training};
use crate::Error;
use crate::features::with_time;

/// The latest windows are fitted, as many as hold this many features.
const FITTED_VALUES: usize = 1 << 24;
/// At most this many changes of the forecast channel are features, and of all others together.
const LAGS: usize = 128;
const FOLDS: usize = 4;
/// One part in so many of the windows, the last, is held out for the reported score.
const HELD_OUT_PARTS: usize = 5;
/// With these and four horizons, each fold has windows to fit on and to test on.
const SPARE_WINDOWS: usize = 20;
/// Validation needs four horizons of windows, so the horizon sets the least size of a fit.
const MAX_HORIZON: usize = 50_000;
const MAX_WINDOW: usize = 100_000;
/// A fit holds the features about this many times.
const FEATURE_COPIES: usize = 4;
/// This many windows are jittered, to see how far that moves each feature.
const JITTERED_WINDOWS: usize = 256;

/// What to forecast. Points count as equally spaced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Forecast {
    /// The channel.
    pub channel: String,
    /// How many points ahead.
    pub horizon: usize,
    /// How many points a forecast looks back on, the latest included.
    pub window: usize,
}

/// The features of the window that ends at a point: each channel's value and latest changes, and
/// log signatures of depth 2 over several lengths back from that point. The target is the change
/// over the horizon, so that a heavy penalty leaves the naive forecast plus a drift.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recent {
    pub forecast: Forecast,
    /// The position of the forecast channel.
    pub target: usize,
    /// Features are taken from the series with these closed.
    #[serde(default)]
    pub breaks: Breaks,
}

/// A ridge on some windows.
struct Fitted {
    /// As (window, feature).
    x: Vec<f64>,
    /// Its validation errors are against the target as it was given, whatever was mended in it.
    tuned: Tuned,
}

fn only_path(series: Series<'_>) -> Result<PathView<'_>, Error> {
    Error::require(series.paths.len() == 1, "horizon", "needs a file with one series")?;
    Ok(series.paths.path(0))
}

/// Some points of a series that has one path.
fn stretch(series: Series<'_>, points: Range<usize>) -> Result<Series<'_>, Error> {
    let path = only_path(series)?.part(points.start, points.end - 1);
    Ok(Series { paths: path.into(), times: None, ..series })
}

impl Recent {
    fn lags(&self, channel: usize, channels: usize) -> usize {
        (if channel == self.target { LAGS } else { (LAGS / channels).clamp(1, 16) })
            .min(self.forecast.window - 1)
    }

    /// The channels and the length of each log signature.
    fn signatures(&self, channels: usize) -> impl Iterator<Item = (Range<usize>, usize)> {
        let lengths = window_lengths(self.forecast.window as f64, 6.0).into_iter().skip(1);
        lengths.flat_map(move |points| {
            groups(channels, if channels > 12 { 1 } else { 4 }).map(move |group| (group, points))
        })
    }

    pub fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        let mut names = channels.to_vec();
        for (channel, name) in channels.iter().enumerate() {
            names.extend(
                (0..self.lags(channel, channels.len()))
                    .map(|lag| format!("change of {name}, {lag} points back")),
            );
        }
        for (group, points) in self.signatures(channels.len()) {
            let own = with_time(&channels[group]);
            let words = Plan::log_signature(own.len(), 2, Basis::Words)?.columns();
            names.extend(
                words[1..]
                    .iter()
                    .map(|word| format!("{} over the last {points} points", word.name(&own))),
            );
        }
        Ok(names)
    }

    /// A row for the window that ends at each of these points.
    fn rows(&self, path: PathView<'_>, ends: Range<usize>) -> Result<Vec<f64>, Error> {
        let mut rows: Vec<Vec<f64>> = ends.clone().map(|end| path.point(end).to_vec()).collect();
        for (row, end) in rows.iter_mut().zip(ends.clone()) {
            for channel in 0..path.channels() {
                let change = |lag: usize| {
                    path.point(end - lag)[channel] - path.point(end - lag - 1)[channel]
                };
                row.extend((0..self.lags(channel, path.channels())).map(change));
            }
        }
        for (group, points) in self.signatures(path.channels()) {
            let timed = (ends.start + 1 - points..ends.end).zip(0..).flat_map(|(point, tick)| {
                [f64::from(tick)]
                    .into_iter()
                    .chain(path.point(point)[group.clone()].iter().copied())
            });
            let timed = Batch::equal(timed.collect(), ends.len() + points - 1, group.len() + 1)?;
            let logs = Plan::log_signature(group.len() + 1, 2, Basis::Words)?
                .along(timed.view(), Windows::Sliding { points, step: 1 })?;
            // The first coordinate is the window's duration.
            rows.iter_mut().zip(logs.rows()).for_each(|(row, log)| row.extend(&log[1..]));
        }
        Ok(rows.concat())
    }

    /// Fits on the windows that end at these points of `series`, which is `raw` after cleaning.
    fn fit(
        &self,
        series: Series<'_>,
        raw: PathView<'_>,
        ends: Range<usize>,
    ) -> Result<Fitted, Error> {
        let cleaned = only_path(series)?;
        let closed = self.breaks.close(cleaned);
        let path = PathView::new(&closed.values, cleaned.channels())?;
        let series = Series { paths: path.into(), ..series };
        let horizon = self.forecast.horizon;
        let value = |point: usize| path.point(point)[self.target];
        let changes: Vec<f64> = ends.clone().map(|end| value(end + horizon) - value(end)).collect();
        let mut x = self.rows(path, ends.clone())?;
        let width = x.len() / ends.len();
        // The first features are the channels' levels, which mean nothing in one that has broken.
        let last = path.points() - 1;
        for channel in 0..path.channels() {
            if path.point(last)[channel] != cleaned.point(last)[channel] {
                x[channel..].iter_mut().step_by(width).for_each(|level| *level = 0.0);
            }
        }

        let jittered = Jittered::new(series, &Moments::of_channels(series.paths));
        let first_ends = ends.start..ends.end.min(ends.start + JITTERED_WINDOWS);
        let moved = self.rows(jittered.series(series).paths.path(0), first_ends)?;
        let design = Design::new(&x, &sensitivities(x.chunks(width), &moved, width))?;
        let folds = Fold::time_ordered(ends.len(), FOLDS, horizon - 1)?;
        let mut tuned =
            design.tune(|ridge, x| ridge.fit_validated(x, Matrix::column(&changes), &folds))?;

        // A fit to a mended target cannot forecast what was mended, so that counts against it.
        let mended = |row: &usize| {
            let point = ends.start + row + horizon;
            (raw.point(point)[self.target] - cleaned.point(point)[self.target]).powi(2)
        };
        let tested = || folds.iter().flat_map(|fold| &fold.test);
        let missed = tested().map(mended).sum::<f64>() / tested().count() as f64;
        tuned.errors.iter_mut().for_each(|(_, error)| *error += missed);
        Ok(Fitted { x, tuned })
    }

    /// The model of the windows that end at these points. It sees nothing but `series`.
    fn model(&self, series: Series<'_>, ends: Range<usize>) -> Result<Model, Error> {
        let raw = only_path(series)?;
        let recent = Self { breaks: Breaks::of(raw), ..self.clone() };
        let fit = |cleaned: Series<'_>| recent.fit(cleaned, raw, ends.clone());
        let doubts = Doubts::of(series, Some(self.target))?;
        let Chosen { cleaning, fit: Fitted { x, tuned }, notes } =
            doubts.settle(series, ends.len(), fit, |own| &own.tuned)?;
        let window = self.forecast.window;
        let training = Training {
            description: format!("changes and log signatures over the last {window} points"),
            rows: ends.len(),
            features: tuned.model.features(),
            penalty: Some(tuned.penalty),
            baseline: 0.0,
            leading: leading_features(&tuned.model, self.names(series.channels)?, &x),
            notes,
        };
        Ok(Model {
            columns: Default::default(),
            channels: series.channels.to_vec(),
            classes: Vec::new(),
            training,
            cleaning,
            features: Features::Recent(recent),
            ranges: Default::default(),
            linear: tuned.model,
        })
    }

    pub fn predict(&self, series: Series<'_>, linear: &Linear) -> Result<Vec<f64>, Error> {
        let (path, window) = (only_path(series)?, self.forecast.window);
        Windows::Sliding { points: window, step: 1 }.offsets(series.paths)?;
        let (mut forecasts, block) = (Vec::new(), window.max(4096));
        let closed = self.breaks.close(path);
        let continuous = PathView::new(&closed.values, path.channels())?;
        for first in (window - 1..path.points()).step_by(block) {
            let ends = first..path.points().min(first + block);
            let x = self.rows(continuous, ends.clone())?;
            let changes = linear.predict(Matrix::new(&x, x.len() / ends.len())?)?;
            forecasts.extend(
                ends.zip(changes).map(|(end, change)| path.point(end)[self.target] + change),
            );
        }
        // A break is known only from the point after it, so its own forecast must not close it.
        for &end in closed.points.iter().filter(|&&end| end + 1 >= window) {
            let mut seen = continuous.part(end + 1 - window, end - 1).values().to_vec();
            let steps = path.point(end).iter().zip(path.point(end - 1)).map(|(to, from)| to - from);
            seen.extend(
                continuous.point(end - 1).iter().zip(steps).map(|(from, step)| from + step),
            );
            let x = self.rows(PathView::new(&seen, path.channels())?, window - 1..window)?;
            let change = linear.predict(Matrix::new(&x, x.len())?)?[0];
            forecasts[end + 1 - window] = path.point(end)[self.target] + change;
        }
        Ok(forecasts)
    }
}

impl Model {
    /// Fits a forecast of one channel, `horizon` points ahead. By default the window is a tenth of
    /// the series, up to 128 points. The penalty is chosen on folds in time order.
    ///
    /// Also returns how a model of the first four fifths does on the last, beside the naive
    /// forecast that nothing changes.
    pub fn fit_forecast(
        series: Series<'_>,
        channel: &str,
        horizon: usize,
        window: Option<usize>,
    ) -> Result<(Self, Evaluation), Error> {
        series.check()?;
        let (path, target) = (only_path(series)?, series.channel(channel)?);
        let window = window.unwrap_or((path.points() / 10).clamp(2, LAGS));
        Error::require(
            (1..=MAX_HORIZON).contains(&horizon),
            "horizon",
            "must be from 1 to 50,000",
        )?;
        Error::require((2..=MAX_WINDOW).contains(&window), "window", "must be from 2 to 100,000")?;
        let needed = window.saturating_add(horizon.saturating_mul(4)).saturating_add(SPARE_WINDOWS);
        Error::require(
            path.points() >= needed,
            "horizon",
            "and window leave too little of this series to fit and validate on",
        )?;
        let recent = Recent {
            forecast: Forecast { channel: series.channels[target].clone(), horizon, window },
            target,
            breaks: Breaks::default(),
        };

        let names = recent.names(series.channels)?;
        let last = path.points() - horizon;
        let most = (FITTED_VALUES / names.len()).max(needed - window);
        let ends = (window - 1).max(last.saturating_sub(most))..last;
        require_memory::<f64>(&[FEATURE_COPIES, ends.len(), names.len()])?;

        // The first held-out forecast is made at `split`, by a model that has seen no later point.
        let split = ends.end - ends.len() / HELD_OUT_PARTS;
        let past = stretch(series, 0..split + 1)?;
        let future = stretch(series, split + 1 - window..path.points())?;
        let earlier = recent.model(past, ends.start..split + 1 - horizon)?;
        Ok((recent.model(series, ends)?, earlier.evaluate_forecast(future)?))
    }

    /// How a forecast does on a series, wherever the value a horizon later is known.
    pub fn evaluate_forecast(&self, series: Series<'_>) -> Result<Evaluation, Error> {
        let Forecast { channel, horizon, window } =
            self.forecast().ok_or(Error::Key { key: "model", problem: "is not a forecast" })?;
        let (mut predicted, path, channel) =
            (self.outputs(series)?, only_path(series)?, series.channel(channel)?);
        Error::require(
            predicted.len() > *horizon,
            "horizon",
            "reaches past the end of this series",
        )?;
        predicted.truncate(predicted.len() - horizon);
        let from = |first: usize| {
            Targets::Numbers(
                (first..first + predicted.len()).map(|point| path.point(point)[channel]).collect(),
            )
        };
        Ok(Evaluation {
            actual: from(window - 1 + horizon),
            baseline: from(window - 1),
            predicted: Targets::Numbers(predicted),
        })
    }
}
