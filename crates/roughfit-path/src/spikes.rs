//! Single wild values, such as a -9999 that stands for a missing reading.

use roughfit_compute::quantile;

use crate::{Batch, BatchView, Error, Series};

/// Paths are cut until there are about this many stretches, so that one of them cannot set a limit.
const LEAST_STRETCHES: usize = 20;
/// The share of stretches that count as ordinary.
const ORDINARY_SHARE: f64 = 0.8;

/// A wild value jumps this many times as far as the largest step of an ordinary stretch.
const STEP_FACTOR: f64 = 20.0;
/// The ordinary step near a value is the median of so many before it.
const RECENT_STEPS: usize = 16;

/// For each channel, how far a value must jump to be wild.
///
/// A value is wild if it is that far from the one before it, unless that one was wild too; so a
/// lasting change of level is taken up one point late. The first value is wild if it is that far
/// from the next two. The limit is 20 times the largest step, and at least the range, of all but a
/// fifth of the paths or of their stretches. Where a path has grown livelier than that, it is 20
/// times the median of the latest 16 steps, or of the first 16.
///
/// ```
/// use roughfit_path::{Batch, Spikes};
///
/// let mut values: Vec<f64> = (0..100).map(|point| f64::from(point % 3)).collect();
/// values[50] = -9999.0;
/// let mut paths = Batch::equal(values, 100, 1)?;
/// assert_eq!(Spikes::of(paths.view()).remove(&mut paths)?, 1);
/// assert_eq!(paths.view().values()[49..52], [1.0, 1.0, 0.0]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Spikes {
    /// None for a channel that ordinarily stands still, in which no size of jump is known to be wild.
    pub limits: Vec<Option<f64>>,
    /// A wild value also jumps this many times as far as the median of the latest steps.
    pub step_factor: f64,
    /// The number of those steps.
    pub recent_steps: usize,
}

/// One channel over one stretch of a path.
#[derive(Clone, Copy)]
pub(crate) struct Extremes {
    least: f64,
    greatest: f64,
    largest_step: f64,
}

impl Extremes {
    fn of(mut values: impl Iterator<Item = f64>) -> Self {
        let mut previous = values.next().unwrap_or(0.0);
        let mut extremes = Self { least: previous, greatest: previous, largest_step: 0.0 };
        for value in values {
            extremes.least = extremes.least.min(value);
            extremes.greatest = extremes.greatest.max(value);
            extremes.largest_step = extremes.largest_step.max((value - previous).abs());
            previous = value;
        }
        extremes
    }

    pub fn of_stretches(paths: BatchView<'_>, channel: usize) -> Vec<Self> {
        let cuts = LEAST_STRETCHES.div_ceil(paths.len().max(1));
        let mut all = Vec::new();
        for path in paths.iter() {
            let steps = path.points() - 1;
            let cuts = cuts.min(steps);
            for cut in 0..cuts {
                let stretch = path.part(cut * steps / cuts, (cut + 1) * steps / cuts);
                all.push(Self::of(stretch.channel(channel)));
            }
        }
        all
    }
}

/// The least wild step, unless the channel ordinarily stands still.
pub(crate) fn wild_step(stretches: &[Extremes]) -> Option<f64> {
    let step = quantile(stretches.iter().map(|own| own.largest_step), ORDINARY_SHARE);
    (step > 0.0).then_some(STEP_FACTOR * step)
}

impl Spikes {
    /// The limits that these paths show.
    pub fn of(paths: BatchView<'_>) -> Self {
        let limit = |channel: usize| {
            let all = Extremes::of_stretches(paths, channel);
            let range = quantile(all.iter().map(|own| own.greatest), ORDINARY_SHARE)
                - quantile(all.iter().map(|own| own.least), 1.0 - ORDINARY_SHARE);
            Some(wild_step(&all)?.max(range)).filter(|limit| limit.is_finite())
        };
        Self {
            limits: (0..paths.channels()).map(limit).collect(),
            step_factor: STEP_FACTOR,
            recent_steps: RECENT_STEPS,
        }
    }

    /// Gives each wild value the value before it, or after it at the start, and counts them.
    pub fn remove(&self, paths: &mut Batch) -> Result<usize, Error> {
        let channels = self.limits.len();
        Error::check_count("channels", channels, paths.view().channels())?;
        let mut count = 0;
        for path in paths.paths_mut() {
            for (channel, limit) in self.limits.iter().enumerate() {
                if let Some(limit) = *limit {
                    count += self.remove_from(&mut path[channel..], channels, limit);
                }
            }
        }
        Ok(count)
    }

    /// The same for a series, which must have no missing values.
    pub fn clean(&self, series: &mut Series) -> Result<usize, Error> {
        self.remove(series.batch_mut())
    }

    /// From this point of a path on, what is made of the points so far depends on no later one.
    pub fn look_ahead(&self) -> usize {
        self.recent_steps.max(2)
    }

    /// Mends every `stride`th value.
    fn remove_from(&self, values: &mut [f64], stride: usize, limit: f64) -> usize {
        let series = || values.iter().step_by(stride);
        let steps = || series().zip(series().skip(1)).map(|(from, to)| (to - from).abs());
        if steps().all(|step| step <= limit) {
            return 0;
        }
        let steps: Vec<f64> = steps().collect();
        let is_far = |point: usize, distance: f64| {
            let first = point.saturating_sub(self.recent_steps + 1);
            let is_like_recent = |recent: &[f64]| {
                distance <= self.step_factor * quantile(recent.iter().copied(), 0.5)
            };
            distance > limit
                && !steps.get(first..first + self.recent_steps).is_some_and(is_like_recent)
        };

        let mut count = 0;
        if let Some(&third) = values.get(2 * stride)
            && is_far(0, steps[0].min((third - values[0]).abs()))
        {
            values[0] = values[stride];
            count += 1;
        }
        let mut previous = values[0];
        let mut was_wild = false;
        for (point, value) in values.iter_mut().step_by(stride).enumerate() {
            was_wild = !was_wild && is_far(point, (*value - previous).abs());
            if was_wild {
                *value = previous;
                count += 1;
            }
            previous = *value;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mended(mut values: Vec<f64>) -> (Vec<f64>, usize) {
        let spikes =
            Spikes { limits: Vec::new(), step_factor: STEP_FACTOR, recent_steps: RECENT_STEPS };
        let count = spikes.remove_from(&mut values, 1, 10.0);
        (values, count)
    }

    #[test]
    fn a_wild_value_is_mended_wherever_it_stands() {
        assert_eq!(mended(vec![99.0, 1.0, 2.0, 3.0]), (vec![1.0, 1.0, 2.0, 3.0], 1));
        assert_eq!(mended(vec![0.0, 99.0, 2.0, 3.0]), (vec![0.0, 0.0, 2.0, 3.0], 1));
        assert_eq!(mended(vec![0.0, 1.0, 2.0, -99.0]), (vec![0.0, 1.0, 2.0, 2.0], 1));
    }

    #[test]
    fn a_lasting_rise_in_volatility_is_soon_taken_as_it_is() {
        let zigzag = |point: i32| f64::from(point % 2) * if point < 40 { 1.0 } else { 50.0 };
        let values: Vec<f64> = (0..200).map(zigzag).collect();
        assert_eq!(mended(values.clone()).0[50..], values[50..]);
    }

    #[test]
    fn a_change_of_level_is_taken_up_one_point_late() {
        assert_eq!(mended(vec![0.0, 1.0, 50.0, 51.0, 52.0]).0, [0.0, 1.0, 1.0, 51.0, 52.0]);
    }

    #[test]
    fn rare_events_in_a_still_channel_are_kept() {
        let mut values = vec![0.0; 200];
        values[77] = 1e6;
        let mut paths = Batch::equal(values, 10, 1).unwrap();
        assert_eq!(Spikes::of(paths.view()).remove(&mut paths), Ok(0));
    }
}
