//! The default features: a coarse profile, dyadic signatures and pooled sliding log signatures.

pub(crate) mod bank;
mod choice;
pub(crate) mod dyadic;

use std::ops::Range;

use roughfit_compute::{for_each, quantile};
use roughfit_path::{Batch, BatchView, Lead, Series};

use self::bank::Bank;
use self::dyadic::Dyadic;
use super::groups::with_time;
use super::map::{FeatureMap, TimeUse, check_shapes};
use crate::error::Error;
use crate::moments::Moments;

/// Thresholds come from at most this many paths.
const SAMPLE_PATHS: usize = 256;
/// A thread takes paths of about this many points at a time.
const TASK_POINTS: usize = 6000;
/// But enough paths to fill the lanes, and few enough to share out.
const LEAST_TASK_PATHS: usize = 8;
const MOST_TASK_PATHS: usize = 32;

/// The features of the default model. On standardised channels, they are in turn:
///
/// - each channel's mean over equal parts of the path;
/// - signatures of the path, its halves, quarters and eighths, with time and a base point;
/// - for sliding windows of several lengths, the share of windows whose log signature or mean
///   exceeds each of some training quantiles.
///
/// ```
/// use roughfit_model::{Batch, FeatureMap, PooledMap, Series};
///
/// let series = Series::new(Batch::equal((0..200).map(|i| f64::from(i).sin()).collect(), 50, 1)?);
/// let map = PooledMap::fit(&series, 1000)?;
/// assert!(map.width() <= 1000 && map.rows(&series)?.len() == 4 * map.width());
/// # Ok::<(), roughfit_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PooledMap {
    /// What standardises each of the series' channels.
    pub(crate) moments: Vec<Moments>,
    /// The runs of those that are averaged into each channel of the features.
    pub(crate) merged: Vec<Range<usize>>,
    /// The unit of time, if the series have times. Otherwise it is a point.
    pub(crate) gap: Option<f64>,
    /// The usual number of points.
    pub(crate) length: f64,
    /// Each channel is averaged over this many equal parts of a path.
    pub(crate) parts: usize,
    pub(crate) dyadic: Vec<Dyadic>,
    pub(crate) banks: Vec<Bank>,
}

impl PooledMap {
    /// Chooses features for these series, about `budget` at most.
    pub fn fit(series: &Series, budget: usize) -> Result<Self, Error> {
        if series.is_empty() {
            return Err(Error::TooFewPaths { paths: 0 });
        }
        let filled = series.filled(Lead::FirstValue);
        let mut moments = Moments::of_channels(filled.view());
        for channel in &mut moments {
            if !(channel.mean.is_finite() && channel.deviation.is_finite()) {
                return Err(Error::Overflow);
            }
            if channel.deviation == 0.0 {
                channel.deviation = 1.0;
            }
        }
        let length = quantile(series.paths().iter().map(|path| path.points() as f64), 0.5);
        let merged = choice::merged(moments.len());
        let channels = merged.len();
        let mut map = Self {
            moments,
            merged,
            gap: series.usual_gap(),
            length,
            parts: choice::parts(channels, length, budget),
            dyadic: choice::dyadic(channels, length, budget)?,
            banks: Vec::new(),
        };
        let choice::Banks { mut banks, thresholds } =
            choice::banks(channels, length, budget.saturating_sub(map.width()))?;

        let sampled = series.len().min(SAMPLE_PATHS);
        let timed =
            map.timed(series, filled.view(), (0..sampled).map(|k| k * series.len() / sampled))?;
        for_each(&mut banks, f64::INFINITY, |(): &mut (), bank| {
            bank.fit(timed.view(), thresholds)
        })?;
        map.banks = banks;
        Ok(map)
    }

    /// The first features alone: the profile.
    pub(crate) fn profile(&self) -> Self {
        Self { dyadic: Vec::new(), ..self.unpooled() }
    }

    /// The first features alone: the profile and the dyadic signatures.
    pub(crate) fn unpooled(&self) -> Self {
        Self { banks: Vec::new(), ..self.clone() }
    }

    /// Some of the `filled` paths, with time in usual gaps from each one's start, and then the
    /// standardised channels.
    fn timed(
        &self,
        series: &Series,
        filled: BatchView<'_>,
        paths: impl Iterator<Item = usize> + Clone,
    ) -> Result<Batch, Error> {
        let width = self.merged.len() + 1;
        let mut timed = Batch::zeros(paths.clone().map(|path| filled.path(path).points()), width)?;
        for (out, path) in timed.paths_mut().zip(paths) {
            let times = series.times_of(path);
            let points = filled.path(path).values().chunks(self.moments.len());
            for (index, (out, point)) in out.chunks_mut(width).zip(points).enumerate() {
                out[0] = match (times, self.gap) {
                    (Some(times), Some(gap)) => (times[index] - times[0]) / gap,
                    _ => index as f64,
                };
                let standardized = |channel: usize| {
                    (point[channel] - self.moments[channel].mean) / self.moments[channel].deviation
                };
                for (out, sources) in out[1..].iter_mut().zip(&self.merged) {
                    *out = sources.clone().map(standardized).sum::<f64>() / sources.len() as f64;
                }
            }
        }
        Ok(timed)
    }

    /// Appends each channel's mean over each part.
    fn extend_profile(&self, timed: BatchView<'_>, rows: &mut [Vec<f64>]) {
        for (path, row) in timed.iter().zip(rows) {
            for part in 0..self.parts {
                let first = part * path.points() / self.parts;
                let end = ((part + 1) * path.points() / self.parts).max(first + 1);
                let piece = path.part(first, end - 1);
                row.extend(
                    (1..path.channels())
                        .map(|channel| piece.channel(channel).sum::<f64>() / piece.points() as f64),
                );
            }
        }
    }
}

impl FeatureMap for PooledMap {
    fn width(&self) -> usize {
        self.parts * self.merged.len()
            + self.dyadic.iter().map(Dyadic::width).sum::<usize>()
            + self.banks.iter().map(Bank::width).sum::<usize>()
    }

    fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        roughfit_path::Error::check_count("channels", self.moments.len(), channels.len())?;
        let name = |run: &Range<usize>| match &channels[run.clone()] {
            [first, .., last] => format!("{first}..{last}"),
            only => only.concat(),
        };
        let timed = with_time(&self.merged.iter().map(name).collect::<Vec<_>>());
        let mut names = Vec::new();
        for part in 1..=self.parts {
            names.extend(
                timed[1..]
                    .iter()
                    .map(|name| format!("mean({name}) over part {part} of {}", self.parts)),
            );
        }
        names.extend(self.dyadic.iter().flat_map(|dyadic| dyadic.names(&timed)));
        names.extend(self.banks.iter().flat_map(|bank| bank.names(&timed)));
        Ok(names)
    }

    fn time_use(&self) -> TimeUse {
        TimeUse { reads_times: true, counts_points: true }
    }

    fn write(&self, series: &Series, out: &mut [f64]) -> Result<(), Error> {
        check_shapes(self, self.moments.len(), series, out)?;
        let filled = series.filled(Lead::FirstValue);
        let width = self.width();
        let block =
            (TASK_POINTS / (self.length as usize).max(1)).clamp(LEAST_TASK_PATHS, MOST_TASK_PATHS);
        let tasks = (0..series.len()).step_by(block).zip(out.chunks_mut(block * width));
        for_each(tasks, f64::INFINITY, |(): &mut (), (first, out)| {
            let count = out.len() / width;
            let timed = self.timed(series, filled.view(), first..first + count)?;
            let mut rows = vec![Vec::with_capacity(width); count];
            self.extend_profile(timed.view(), &mut rows);
            for dyadic in &self.dyadic {
                dyadic.extend(timed.view(), self.length, &mut rows)?;
            }
            for bank in &self.banks {
                bank.extend(timed.view(), &mut rows)?;
            }
            for (out, row) in out.chunks_mut(width).zip(rows) {
                out.copy_from_slice(&row);
            }
            Ok(())
        })
    }
}
