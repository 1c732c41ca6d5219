//! Sliding log signatures, pooled over a series.
//!
//! The pooling is the proportion of positive values of MiniRocket (Dempster, Schmidt and Webb, 2021),
//! with log signatures in place of its convolutions.

use std::ops::Range;

use roughfit_compute::simd::{f32x16, prelude::*, u32x16};
use roughfit_compute::vectorized;
use roughfit_path::{Batch, BatchView, PathView, Windows};
use roughfit_signature::{Basis, Plan, Table};

use crate::error::Error;

/// The most thresholds of one coordinate: as many as a vector holds. Saved models rely on it, so it
/// may rise but never fall.
pub(crate) const MAX_THRESHOLDS: usize = 16;
/// Thresholds are quantiles of about this many windows.
const SAMPLE_WINDOWS: usize = 500;
/// Values this close are the same but for rounding, as the channels are standardised.
const ROUNDING: f64 = 1e-9;

/// What slides along a series.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// The series is first averaged over runs of this many points, which makes long windows cheap.
    pub run: usize,
    /// The window's length, in runs.
    pub points: usize,
    /// If not 0, the window runs over each value less the one so many runs before.
    pub lag: usize,
}

/// Windows of one length over some channels. A window's coordinates are its log signature with
/// time, and then each channel's mean. A feature is the share of windows with a coordinate above
/// a threshold.
#[derive(Clone, Debug)]
pub(crate) struct Bank {
    pub channels: Range<usize>,
    pub window: Window,
    pub depth: usize,
    /// For each coordinate; none for one that never varies.
    pub thresholds: Vec<Vec<f64>>,
    plan: Plan,
}

/// The coordinates of each window of each path.
struct Coordinates {
    logs: Table,
    /// As (window, channel), path by path.
    means: Vec<Vec<f64>>,
    channels: usize,
}

impl Coordinates {
    fn column(&self, path: usize, coordinate: usize) -> impl ExactSizeIterator<Item = f64> {
        let words = self.logs.plan().width();
        let (rows, column) = match coordinate.checked_sub(words) {
            None => (self.logs.path(path).chunks_exact(words), coordinate),
            Some(channel) => (self.means[path].chunks_exact(self.channels), channel),
        };
        rows.map(move |row| row[column])
    }
}

/// Whole numbers in the same order sort twice as fast.
fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let flip = |bits: i64| bits ^ ((bits >> 63) & i64::MAX);
    let mut keys: Vec<i64> = values.map(|value| flip(value.to_bits().cast_signed())).collect();
    keys.sort_unstable();
    keys.into_iter().map(|key| f64::from_bits(flip(key).cast_unsigned())).collect()
}

impl Bank {
    /// Without thresholds.
    pub fn new(channels: Range<usize>, window: Window, depth: usize) -> Result<Self, Error> {
        let plan = Plan::log_signature(channels.len() + 1, depth, Basis::Words)?;
        Ok(Self { channels, window, depth, thresholds: Vec::new(), plan })
    }

    pub fn coordinates(&self) -> usize {
        self.plan.width() + self.channels.len()
    }

    pub fn width(&self) -> usize {
        self.thresholds.iter().map(Vec::len).sum()
    }

    /// Where this bank's channels lie in a path that has time first.
    fn columns(&self) -> Range<usize> {
        self.channels.start + 1..self.channels.end + 1
    }

    /// Averages the time, which then counts runs, and this bank's channels.
    fn average(&self, timed: BatchView<'_>) -> Result<Batch, Error> {
        let run = self.window.run;
        let width = timed.channels();
        let mut averaged =
            Batch::zeros(timed.iter().map(|path| (path.points() / run).max(1)), width)?;
        for (out, path) in averaged.paths_mut().zip(timed.iter()) {
            for (out, points) in out.chunks_mut(width).zip(path.values().chunks(run * width)) {
                let share = width as f64 / points.len() as f64;
                for column in [0].into_iter().chain(self.columns()) {
                    out[column] = share * points[column..].iter().step_by(width).sum::<f64>();
                }
                out[0] /= run as f64;
            }
        }
        Ok(averaged)
    }

    /// Writes a path with its ends held, so that there is a window centred on every point. With a
    /// lag, each value is less the one so many points before.
    fn pad(&self, path: PathView<'_>, out: &mut [f64]) {
        let Window { points, lag, .. } = self.window;
        let values = path.values();
        let width = path.channels();
        let before = (points - 1) / 2;
        let last = path.points() - 1;
        let source = |index: usize| index.saturating_sub(before).min(last);

        // Time runs on through the padding, and counts whole windows.
        for (index, out) in out.chunks_exact_mut(self.channels.len() + 1).enumerate() {
            let beyond = index as isize - (source(index) + before) as isize;
            out[0] = (values[source(index) * width] + beyond as f64) / (points - 1) as f64;
        }
        for (channel, column) in self.columns().enumerate() {
            for (index, out) in out.chunks_exact_mut(self.channels.len() + 1).enumerate() {
                let earlier = values[source(index).saturating_sub(lag) * width + column];
                let value = values[source(index) * width + column];
                out[channel + 1] = if lag > 0 { value - earlier } else { value };
            }
        }
    }

    /// The channels' means over every `step`th window of a padded path, as (window, channel). Each
    /// is a difference of running sums, for which `sums` is room.
    fn means(&self, padded: PathView<'_>, step: usize, sums: &mut Vec<f64>) -> Vec<f64> {
        let points = self.window.points;
        let channels = self.channels.len();
        let share = 1.0 / points as f64;
        let mut means = vec![0.0; ((padded.points() - points) / step + 1) * channels];
        sums.resize(padded.points() + 1, 0.0);
        for channel in 0..channels {
            let mut total = 0.0;
            for (point, sum) in padded.values().chunks_exact(channels + 1).zip(&mut sums[1..]) {
                total += point[channel + 1];
                *sum = total;
            }
            let ends = sums.iter().zip(&sums[points..]).step_by(step);
            for (mean, (from, to)) in means.chunks_exact_mut(channels).zip(ends) {
                mean[channel] = (to - from) * share;
            }
        }
        means
    }

    /// `timed` has time, in usual gaps, and then the standardised channels.
    fn slide(&self, timed: BatchView<'_>, step: usize) -> Result<Coordinates, Error> {
        let Window { run, points, .. } = self.window;
        let averaged = if run > 1 { Some(self.average(timed)?) } else { None };
        let timed = averaged.as_ref().map_or(timed, Batch::view);
        let channels = self.channels.len();
        let mut padded =
            Batch::zeros(timed.iter().map(|path| path.points() + points - 1), channels + 1)?;
        for (out, path) in padded.paths_mut().zip(timed.iter()) {
            self.pad(path, out);
        }
        let mut sums = Vec::new();
        let means = padded.view().iter().map(|path| self.means(path, step, &mut sums)).collect();
        let logs = self.plan.along(padded.view(), Windows::Sliding { points, step })?;
        Ok(Coordinates { logs, means, channels })
    }

    /// Sets up to `count` thresholds for each coordinate, at evenly spaced quantiles.
    pub fn fit(&mut self, timed: BatchView<'_>, count: usize) -> Result<(), Error> {
        let runs = timed.values().len() / timed.channels() / self.window.run;
        // An odd step does not fall in with the commonest periods.
        let windows = self.slide(timed, (runs / SAMPLE_WINDOWS) | 1)?;
        let thresholds = |coordinate: usize| {
            let values = sorted((0..timed.len()).flat_map(|path| windows.column(path, coordinate)));
            let quantile = |k: usize| values[(2 * k + 1) * values.len() / (2 * count)] + ROUNDING;
            let mut quantiles: Vec<f64> = (0..count).map(quantile).collect();
            quantiles.dedup_by(|next, kept| *next - *kept < ROUNDING);
            quantiles.retain(|&quantile| quantile < values[values.len() - 1]);
            quantiles
        };
        self.thresholds = (0..self.coordinates()).map(thresholds).collect();
        Ok(())
    }

    /// Appends this bank's features to each path's row.
    pub fn extend(&self, timed: BatchView<'_>, rows: &mut [Vec<f64>]) -> Result<(), Error> {
        let windows = self.slide(timed, 1)?;
        for (path, row) in rows.iter_mut().enumerate() {
            for (coordinate, thresholds) in self.thresholds.iter().enumerate() {
                if thresholds.is_empty() {
                    continue;
                }
                // Single precision is plenty to compare in, and halves the work.
                let mut levels = [f32::INFINITY; MAX_THRESHOLDS];
                for (level, &threshold) in levels.iter_mut().zip(thresholds) {
                    *level = threshold as f32;
                }
                let values = windows.column(path, coordinate);
                let share = 1.0 / values.len() as f64;
                let counts = vectorized!(|simd| {
                    let levels = f32x16::load_array(simd, levels);
                    let mut counts = u32x16::splat(simd, 0);
                    for value in values {
                        counts = levels.simd_lt(value as f32).select(counts + 1, counts);
                    }
                    counts.to_array()
                });
                row.extend(
                    counts[..thresholds.len()].iter().map(|&count| f64::from(count) * share),
                );
            }
        }
        Ok(())
    }

    /// `timed` names time and then all channels.
    pub fn names(&self, timed: &[String]) -> Vec<String> {
        let Window { run, points, lag } = self.window;
        let mut letters = [&timed[..1], &timed[self.columns()]].concat();
        if lag > 0 {
            for name in &mut letters[1..] {
                *name = format!("change{}({name})", lag * run);
            }
        }
        let words = self.plan.columns().into_iter().map(|word| word.name(&letters));
        let coordinates = words.chain(letters[1..].iter().map(|name| format!("mean({name})")));
        let mut names = Vec::new();
        for (name, thresholds) in coordinates.zip(&self.thresholds) {
            for threshold in thresholds {
                names.push(format!(
                    "share of {}-point windows with {name} > {threshold:.2e}",
                    points * run
                ));
            }
        }
        names
    }
}
