//! What a series has done lately, at each of its points.

use std::ops::Range;

use roughfit_path::{Batch, Lead, PathView, Series, Windows};
use roughfit_signature::{Basis, Plan};

use super::groups::{groups, window_lengths, with_time};
use super::map::{FeatureMap, TimeUse, check_shapes};
use crate::error::Error;

/// At most this many changes of the main channel are features, and of all others together.
pub(crate) const LAGS: usize = 128;
/// And at most this many of any one other.
const LAGS_OF_OTHERS: usize = 16;
/// Log signatures are taken over this many lengths, less the shortest, which is one change.
const LENGTHS: f64 = 6.0;
/// Channels enter them in groups of this many, or one by one if there are more than `FEW_CHANNELS`.
const GROUP: usize = 4;
const FEW_CHANNELS: usize = 12;
const DEPTH: usize = 2;

/// The log signature of some channels and the points' numbers, over the latest points.
#[derive(Clone, Debug)]
pub(crate) struct Span {
    pub channels: Range<usize>,
    pub points: usize,
    pub depth: usize,
    plan: Plan,
}

impl Span {
    pub fn new(channels: Range<usize>, points: usize, depth: usize) -> Result<Self, Error> {
        Ok(Self {
            plan: Plan::log_signature(channels.len() + 1, depth, Basis::Words)?,
            channels,
            points,
            depth,
        })
    }

    /// The first coordinate is left out: it is the number of steps, which never changes.
    fn width(&self) -> usize {
        self.plan.width() - 1
    }
}

/// A row for each window of each path: every channel's latest value and latest changes, and log
/// signatures over several lengths back from the window's end. Points count as evenly spaced.
///
/// ```
/// use roughfit_model::{Batch, FeatureMap, RecentMap, Series};
///
/// let series = Series::new(Batch::equal(vec![1.0, 2.0, 4.0], 3, 1)?);
/// let map = RecentMap::new(1, 0, 2)?;
/// assert_eq!(map.names(series.channels())?, ["x1", "change of x1, 0 points back"]);
/// assert_eq!(map.rows(&series)?, [2.0, 1.0, 4.0, 2.0]);
/// # Ok::<(), roughfit_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct RecentMap {
    pub(crate) window: usize,
    /// For each channel, how many of its changes are features.
    pub(crate) lags: Vec<usize>,
    pub(crate) spans: Vec<Span>,
}

impl RecentMap {
    /// For windows of so many points, with the most changes of the `main` one of so many channels.
    pub fn new(channels: usize, main: usize, window: usize) -> Result<Self, Error> {
        if window < 2 {
            return Err(Error::Window { window });
        }
        let lags = |channel: usize| {
            let most =
                if channel == main { LAGS } else { (LAGS / channels).clamp(1, LAGS_OF_OTHERS) };
            most.min(window - 1)
        };
        let mut spans = Vec::new();
        for points in window_lengths(window as f64, LENGTHS).into_iter().skip(1) {
            for group in groups(channels, if channels > FEW_CHANNELS { 1 } else { GROUP }) {
                spans.push(Span::new(group, points, DEPTH)?);
            }
        }
        Ok(Self { window, lags: (0..channels).map(lags).collect(), spans })
    }

    /// A row for the window that ends at each of these points.
    pub(crate) fn rows_at(
        &self,
        path: PathView<'_>,
        ends: Range<usize>,
    ) -> Result<Vec<f64>, Error> {
        let mut rows = roughfit_compute::zeroed(&[ends.len(), self.width()])?;
        self.write_at(path, ends, &mut rows)?;
        Ok(rows)
    }

    fn write_at(
        &self,
        path: PathView<'_>,
        ends: Range<usize>,
        out: &mut [f64],
    ) -> Result<(), Error> {
        let width = self.width();
        for (row, end) in out.chunks_mut(width).zip(ends.clone()) {
            let (levels, mut rest) = row.split_at_mut(path.channels());
            levels.copy_from_slice(path.point(end));
            for (channel, &lags) in self.lags.iter().enumerate() {
                let changes = rest.split_off_mut(..lags).expect("a row has room for every change");
                for (lag, change) in changes.iter_mut().enumerate() {
                    *change = path.point(end - lag)[channel] - path.point(end - lag - 1)[channel];
                }
            }
        }
        let mut column = path.channels() + self.lags.iter().sum::<usize>();
        for span in &self.spans {
            let mut timed = Vec::new();
            for (tick, point) in (ends.start + 1 - span.points..ends.end).enumerate() {
                timed.push(tick as f64);
                timed.extend_from_slice(&path.point(point)[span.channels.clone()]);
            }
            let timed = Batch::equal(timed, ends.len() + span.points - 1, span.channels.len() + 1)?;
            let logs =
                span.plan.along(timed.view(), Windows::Sliding { points: span.points, step: 1 })?;
            for (row, log) in out.chunks_mut(width).zip(logs.rows()) {
                row[column..][..span.width()].copy_from_slice(&log[1..]);
            }
            column += span.width();
        }
        Ok(())
    }

    fn windows(&self, path: PathView<'_>) -> usize {
        (path.points() + 1).saturating_sub(self.window)
    }
}

impl FeatureMap for RecentMap {
    fn width(&self) -> usize {
        self.lags.len()
            + self.lags.iter().sum::<usize>()
            + self.spans.iter().map(Span::width).sum::<usize>()
    }

    fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        roughfit_path::Error::check_count("channels", self.lags.len(), channels.len())?;
        let mut names = channels.to_vec();
        for (name, &lags) in channels.iter().zip(&self.lags) {
            names.extend((0..lags).map(|lag| format!("change of {name}, {lag} points back")));
        }
        for span in &self.spans {
            let letters = with_time(&channels[span.channels.clone()]);
            for word in &span.plan.columns()[1..] {
                names.push(format!("{} over the last {} points", word.name(&letters), span.points));
            }
        }
        Ok(names)
    }

    fn time_use(&self) -> TimeUse {
        TimeUse { reads_times: false, counts_points: true }
    }

    fn count(&self, series: &Series) -> usize {
        series.paths().iter().map(|path| self.windows(path)).sum()
    }

    fn write(&self, series: &Series, mut out: &mut [f64]) -> Result<(), Error> {
        check_shapes(self, self.lags.len(), series, out)?;
        // Levels are features, so a channel's first value must not stand in before it comes.
        let paths = series.filled(Lead::Zero);
        for path in paths.view().iter().filter(|&path| self.windows(path) > 0) {
            let rows = out
                .split_off_mut(..self.windows(path) * self.width())
                .expect("the size was checked");
            self.write_at(path, self.window - 1..path.points(), rows)?;
        }
        Ok(())
    }
}
