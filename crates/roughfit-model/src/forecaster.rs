//! Making forecasts from each point of one series, each from that point's past alone.

use roughfit_path::{Batch, Breaks, Closed, Lead, PathView, Series};
use roughfit_regression::{Linear, Matrix};

use crate::cleaning::Cleaning;
use crate::error::Error;
use crate::features::map::FeatureMap;
use crate::features::recent::RecentMap;
use crate::note::Note;
use crate::spacing::{ALIKE, Spacing};

/// Absent points are filled in if they are no more than this share of a training series. More, as
/// with weekends or nights, are part of its calendar.
const ABSENT_SHARE: f64 = 0.1;
/// A gap this many times the usual one, or the longest of a calendar, holds absent points.
const LONG_GAP: f64 = 1.5;
/// A mean gap is allowed so many of its standard errors.
const STANDARD_ERRORS: f64 = 3.0;
/// Forecasts are made for at least this many points at a time.
const BLOCK_POINTS: usize = 4096;

/// What a model forecasts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Forecast {
    /// The channel.
    pub channel: String,
    /// How many points ahead.
    pub horizon: usize,
    /// How many points a forecast looks back on, the latest included.
    pub window: usize,
}

/// How the times of a series become a count of points.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The time that a point takes on average.
    pub step: f64,
    /// A longer gap than this holds absent points.
    pub longest: f64,
}

impl Pace {
    /// That of a training series, if it has times.
    pub fn of(series: &Series, spacing: Spacing) -> Option<Self> {
        series.usual_gap()?;
        let points = series.paths().path(0).points() as f64;
        let on_grid = spacing.gap().map(|step| Self { step, longest: LONG_GAP * step });
        let is_nearly_whole = |pace: &Self| {
            series.gaps().map(|gap| pace.absent_in(gap)).sum::<f64>() <= ABSENT_SHARE * points
        };
        Some(on_grid.filter(is_nearly_whole).unwrap_or_else(|| Self {
            step: series.gaps().sum::<f64>() / (points - 1.0),
            longest: LONG_GAP * series.gaps().fold(0.0, f64::max),
        }))
    }

    /// Refuses a series whose points come faster or slower, as every day's do beside working days'.
    pub fn check(self, series: &Series) -> Result<(), Error> {
        let gaps: Vec<f64> = series.gaps().filter(|&gap| gap <= self.longest).collect();
        if gaps.is_empty() {
            return Ok(());
        }
        let count = gaps.len() as f64;
        let found = gaps.iter().sum::<f64>() / count;
        let squares: f64 = gaps.iter().map(|gap| (gap - found).powi(2)).sum();
        // A short series may have met one long gap more or fewer, and random gaps vary.
        let by_chance = (self.longest + STANDARD_ERRORS * squares.sqrt()) / count;
        if (found - self.step).abs() > ALIKE * self.step + by_chance {
            return Err(Error::OtherGap { fitted: self.step, found });
        }
        Ok(())
    }

    fn absent_in(self, gap: f64) -> f64 {
        if gap > self.longest { ((gap / self.step).round() - 1.0).max(0.0) } else { 0.0 }
    }
}

/// One series on an even grid, on which absent points are missing.
pub(crate) struct Grid {
    pub series: Series,
    /// For each point of the series as it was given, its place on the grid.
    pub places: Vec<usize>,
}

impl Grid {
    pub fn new(series: &Series, pace: Option<Pace>, notes: &mut Vec<Note>) -> Result<Self, Error> {
        if series.len() != 1 {
            return Err(Error::NotOneSeries { paths: series.len() });
        }
        let path = series.paths().path(0);
        let absent: Vec<f64> =
            pace.iter().flat_map(|pace| series.gaps().map(|gap| pace.absent_in(gap))).collect();
        let total: f64 = absent.iter().sum();
        if total > path.points() as f64 {
            return Err(Error::MostlyAbsent { absent: total, present: path.points() });
        }
        if total > 0.0 {
            notes.push(Note::AbsentPoints { count: total as usize });
        }
        let mut values = Vec::with_capacity(path.values().len());
        let mut places = Vec::with_capacity(path.points());
        for point in 0..path.points() {
            places.push(values.len() / path.channels());
            values.extend_from_slice(path.point(point));
            let after = absent.get(point).map_or(0, |&count| count as usize);
            values.resize(values.len() + after * path.channels(), f64::NAN);
        }
        let paths = Batch::equal(values, path.points() + total as usize, path.channels())?;
        Ok(Self { series: Series::new(paths).with_channels(series.channels())?, places })
    }
}

/// The first point by which every channel of one series has had a value.
pub(crate) fn first_complete(series: &Series) -> Result<usize, Error> {
    let path = series.paths().path(0);
    let mut latest = 0;
    for (channel, name) in series.channels().iter().enumerate() {
        let first = path.channel(channel).position(|value| !value.is_nan());
        let empty = || Error::EmptyChannel { id: series.id(0).into_owned(), channel: name.clone() };
        latest = latest.max(first.ok_or_else(empty)?);
    }
    Ok(latest)
}

/// The series with each missing value filled. Nothing may read it before [`first_complete`].
pub(crate) fn filled(series: &Series) -> Result<Series, Error> {
    let mut filled = series.clone();
    filled.fill(Lead::FirstValue, &vec![0.0; series.channels().len()])?;
    Ok(filled)
}

/// The features of a forecast. Its target is the change over the horizon, so that a heavy penalty
/// leaves the naive forecast plus a drift.
#[derive(Clone, Debug)]
pub(crate) struct Forecaster {
    pub forecast: Forecast,
    /// The position of the forecast channel.
    pub target: usize,
    pub map: RecentMap,
    /// Features are taken from the series with these closed.
    pub breaks: Breaks,
    pub pace: Option<Pace>,
}

/// Forecasts from consecutive points of a grid, up to its last.
pub(crate) struct Forecasts {
    /// The point that the first is made from.
    pub first: usize,
    pub values: Vec<f64>,
}

impl Forecaster {
    /// `series` is on a grid.
    pub fn predict(
        &self,
        series: &Series,
        cleaning: &Cleaning,
        linear: &Linear,
        notes: &mut Vec<Note>,
    ) -> Result<Forecasts, Error> {
        let window = self.forecast.window;
        let points = series.paths().path(0).points();
        if points < window {
            return Err(Error::TooShort { needed: window, found: points });
        }
        let first = first_complete(series)?.max(window - 1);
        if first >= window {
            notes.push(Note::LateStart { points: first });
        }
        let filled = filled(series)?;
        let mut cleaned = filled.clone();
        notes.extend(cleaning.apply(&mut cleaned)?);
        let mut values = self.forecasts_from(first, cleaned.paths().path(0), linear)?;

        // Cleaning judges the first few points by those after them, so it must not see those yet.
        for end in first..cleaning.look_ahead().min(points) {
            let mut known = filled.stretch(0, 0..end + 1);
            cleaning.apply(&mut known)?;
            values[end - first] = self.forecasts_from(end, known.paths().path(0), linear)?[0];
        }
        Ok(Forecasts { first, values })
    }

    /// The forecasts from each point of a clean path, from the point `first` on.
    fn forecasts_from(
        &self,
        first: usize,
        path: PathView<'_>,
        linear: &Linear,
    ) -> Result<Vec<f64>, Error> {
        let window = self.forecast.window;
        let changes = |path: PathView<'_>, ends| -> Result<Vec<f64>, Error> {
            Ok(linear.predict(Matrix::new(&self.map.rows_at(path, ends)?, self.map.width())?)?)
        };
        let Closed { values, points: breaks } = self.breaks.close(path);
        let continuous = PathView::new(&values, path.channels())?;
        let block = window.max(BLOCK_POINTS);
        let mut forecasts = Vec::new();
        for start in (first..path.points()).step_by(block) {
            forecasts.extend(changes(continuous, start..path.points().min(start + block))?);
        }
        // A break is known only from the point after it, so its own forecast must not close it.
        for end in breaks.into_iter().filter(|&end| end >= first) {
            let mut seen = continuous.part(end + 1 - window, end - 1).values().to_vec();
            for (channel, before) in continuous.point(end - 1).iter().enumerate() {
                seen.push(before + (path.point(end)[channel] - path.point(end - 1)[channel]));
            }
            forecasts[end - first] =
                changes(PathView::new(&seen, path.channels())?, window - 1..window)?[0];
        }
        for (forecast, latest) in forecasts.iter_mut().zip(path.channel(self.target).skip(first)) {
            *forecast += latest;
        }
        Ok(forecasts)
    }
}
