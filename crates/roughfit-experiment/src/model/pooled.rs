//! Sliding log signatures, pooled over a series.

use std::ops::Range;

use roughfit_compute::simd::{f32x16, prelude::*, u32x16};
use roughfit_compute::vectorized;
use roughfit_path::{Batch, BatchView, Windows};
use roughfit_signature::{Basis, Plan};
use serde::{Deserialize, Serialize};

use crate::Error;

/// The most thresholds of one coordinate.
pub(super) const MAX_THRESHOLDS: usize = 16;
/// Thresholds are quantiles of about this many windows.
const SAMPLE_WINDOWS: usize = 500;
/// Values this close are the same but for rounding, as the channels are standardised.
const ROUNDING: f64 = 1e-9;

/// Windows of one length over some channels. A window's coordinates are its log signature with
/// time, and then each channel's mean. A feature is the share of windows with a coordinate above
/// a threshold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Bank {
    pub channels: Range<usize>,
    /// The series is first averaged over runs of this many points, which makes long windows cheap.
    pub run: usize,
    /// The window's length, in runs.
    pub points: usize,
    pub depth: usize,
    /// If not 0, the windows run over each value less the one so many runs before.
    pub lag: usize,
    /// For each coordinate; none for one that never varies.
    pub thresholds: Vec<Vec<f64>>,
}

/// The coordinates of each window of each path.
struct Coordinates {
    logs: roughfit_signature::Table,
    /// As (window, channel), path by path.
    means: Vec<Vec<f64>>,
    widths: [usize; 2],
}

impl Coordinates {
    fn column(&self, path: usize, coordinate: usize) -> impl ExactSizeIterator<Item = f64> {
        let (values, width, offset) = match coordinate.checked_sub(self.widths[0]) {
            None => (self.logs.path(path), self.widths[0], coordinate),
            Some(channel) => (&self.means[path][..], self.widths[1], channel),
        };
        values.chunks_exact(width).map(move |row| row[offset])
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
    fn plan(&self) -> Result<Plan, Error> {
        Ok(Plan::log_signature(self.channels.len() + 1, self.depth, Basis::Words)?)
    }

    pub fn coordinates(&self) -> Result<usize, Error> {
        Ok(self.plan()?.width() + self.channels.len())
    }

    pub fn width(&self) -> usize {
        self.thresholds.iter().map(Vec::len).sum()
    }

    /// Averages the time, which then counts runs, and this bank's channels.
    fn average(&self, timed: BatchView<'_>) -> Result<Batch, Error> {
        let width = timed.channels();
        let mut averaged =
            Batch::zeros(timed.iter().map(|path| (path.points() / self.run).max(1)), width)?;
        for (out, path) in averaged.paths_mut().zip(timed.iter()) {
            for (out, points) in out.chunks_mut(width).zip(path.values().chunks(self.run * width)) {
                let share = width as f64 / points.len() as f64;
                for column in [0].into_iter().chain(self.channels.start + 1..=self.channels.end) {
                    out[column] = share * points[column..].iter().step_by(width).sum::<f64>();
                }
                out[0] /= self.run as f64;
            }
        }
        Ok(averaged)
    }

    /// `timed` has time, in usual gaps, and then the standardised channels. Ends are padded so
    /// that there is a window centred on every point.
    fn slide(&self, timed: BatchView<'_>, step: usize) -> Result<Coordinates, Error> {
        let averaged = (self.run > 1).then(|| self.average(timed)).transpose()?;
        let timed = averaged.as_ref().map_or(timed, Batch::view);
        let (d, before, span) =
            (self.channels.len(), (self.points - 1) / 2, (self.points - 1) as f64);
        let mut padded =
            Batch::zeros(timed.iter().map(|path| path.points() + self.points - 1), d + 1)?;
        let (mut means, mut sums, share) = (Vec::new(), Vec::new(), 1.0 / self.points as f64);
        for (out, path) in padded.paths_mut().zip(timed.iter()) {
            let (values, width, last) = (path.values(), path.channels(), path.points() - 1);
            let source = |index: usize| index.saturating_sub(before).min(last);
            for (index, out) in out.chunks_exact_mut(d + 1).enumerate() {
                let beyond = index as isize - (source(index) + before) as isize;
                out[0] = (values[source(index) * width] + beyond as f64) / span;
            }
            let mut own = vec![0.0; (last / step + 1) * d];
            for (channel, column) in (self.channels.start + 1..=self.channels.end).enumerate() {
                sums.resize(out.len() / (d + 1) + 1, 0.0);
                let mut total = 0.0;
                for (index, (out, sum)) in
                    out.chunks_exact_mut(d + 1).zip(&mut sums[1..]).enumerate()
                {
                    let earlier = values[source(index).saturating_sub(self.lag) * width + column];
                    let value = values[source(index) * width + column]
                        - if self.lag > 0 { earlier } else { 0.0 };
                    total += value;
                    (out[channel + 1], *sum) = (value, total);
                }
                let ends = sums.iter().zip(&sums[self.points..]).step_by(step);
                for (mean, (from, to)) in own.chunks_exact_mut(d).zip(ends) {
                    mean[channel] = (to - from) * share;
                }
            }
            means.push(own);
        }
        let plan = self.plan()?;
        let logs = plan.along(padded.view(), Windows::Sliding { points: self.points, step })?;
        Ok(Coordinates { logs, means, widths: [plan.width(), d] })
    }

    /// Sets up to `count` thresholds for each coordinate, at evenly spaced quantiles.
    pub fn fit(&mut self, timed: BatchView<'_>, count: usize) -> Result<(), Error> {
        // An odd step does not fall in with the commonest periods.
        let windows = self.slide(
            timed,
            (timed.values().len() / timed.channels() / self.run / SAMPLE_WINDOWS) | 1,
        )?;
        let thresholds = |coordinate: usize| {
            let values = (0..timed.len()).flat_map(|path| windows.column(path, coordinate));
            let values = sorted(values);
            let mut quantiles: Vec<f64> = (0..count)
                .map(|k| values[(2 * k + 1) * values.len() / (2 * count)] + ROUNDING)
                .collect();
            quantiles.dedup_by(|next, kept| *next - *kept < ROUNDING);
            quantiles.retain(|&quantile| quantile < values[values.len() - 1]);
            quantiles
        };
        self.thresholds = (0..self.coordinates()?).map(thresholds).collect();
        Ok(())
    }

    /// Appends this bank's features to each path's row.
    pub fn extend(&self, timed: BatchView<'_>, rows: &mut [Vec<f64>]) -> Result<(), Error> {
        let windows = self.slide(timed, 1)?;
        for (path, row) in rows.iter_mut().enumerate() {
            for (coordinate, thresholds) in
                self.thresholds.iter().enumerate().filter(|(_, own)| !own.is_empty())
            {
                let mut levels = [f32::INFINITY; MAX_THRESHOLDS];
                // Single precision is plenty to compare in, and halves the work.
                levels
                    .iter_mut()
                    .zip(thresholds)
                    .for_each(|(level, &threshold)| *level = threshold as f32);
                let values = windows.column(path, coordinate);
                let share = 1.0 / values.len() as f64;
                let counts = vectorized!(|simd| {
                    let (levels, mut counts) =
                        (f32x16::load_array(simd, levels), u32x16::splat(simd, 0));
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
    pub fn names(&self, timed: &[String]) -> Result<Vec<String>, Error> {
        let mut own = [&timed[..1], &timed[1..][self.channels.clone()]].concat();
        for name in own[1..].iter_mut().filter(|_| self.lag > 0) {
            *name = format!("change{}({name})", self.lag * self.run);
        }
        let words = self.plan()?.columns().into_iter().map(|word| word.name(&own));
        let coordinates = words.chain(own[1..].iter().map(|name| format!("mean({name})")));
        let named = coordinates.zip(&self.thresholds).flat_map(|(name, thresholds)| {
            thresholds.iter().map(move |threshold| {
                format!(
                    "share of {}-point windows with {name} > {threshold:.2e}",
                    self.points * self.run
                )
            })
        });
        Ok(named.collect())
    }
}
