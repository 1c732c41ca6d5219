//! Filling missing values from the past alone.

use std::borrow::Cow;

use roughfit_compute::first_non_finite;

use super::Series;
use crate::{Batch, Error, Transform};

/// What stands in for a channel's values before its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Lead {
    /// The first value, so that the channel makes no step until it has been seen twice. This tells
    /// the future to anything that reads the channel's level at an earlier point.
    FirstValue,
    /// Zero, so that the channel waits at the origin.
    Zero,
    /// Nothing: they stay missing.
    Missing,
}

impl Lead {
    /// The one that lets no later value into the signature of a prefix, after these transforms.
    ///
    /// ```
    /// use roughfit_path::{Lead, Transform};
    ///
    /// assert_eq!(Lead::under(&[Transform::LeadLag]), Lead::FirstValue);
    /// assert_eq!(Lead::under(&[Transform::BasePoint]), Lead::Zero);
    /// ```
    pub fn under(transforms: &[Transform]) -> Self {
        if transforms.iter().any(Transform::reads_levels) { Self::Zero } else { Self::FirstValue }
    }
}

impl Series {
    /// The number of missing values.
    pub fn missing(&self) -> usize {
        let values = self.paths().values();
        let first = first_non_finite(values).unwrap_or(values.len());
        values[first..].iter().filter(|value| value.is_nan()).count()
    }

    /// Refuses an infinite value, with its place.
    pub fn check_bounded(&self) -> Result<(), Error> {
        if self.paths().check_finite().is_ok() {
            return Ok(());
        }
        self.filled(Lead::Zero).view().check_finite()
    }

    /// Each channel's mean over the values that are present, or 0 if none is.
    pub fn means(&self) -> Vec<f64> {
        let channels = self.channels.len();
        let mut means = vec![0.0; channels];
        let mut counts = vec![0.0; channels];
        for point in self.paths().values().chunks(channels) {
            for ((mean, count), value) in means.iter_mut().zip(&mut counts).zip(point) {
                if !value.is_nan() {
                    *count += 1.0;
                    // A running mean cannot overflow, and is exact for a constant.
                    *mean += value / *count - *mean / *count;
                }
            }
        }
        means
    }

    /// The paths, in which each missing value has taken the one before it. A channel that a path
    /// lacks altogether is 0, unless `lead` leaves it missing.
    ///
    /// ```
    /// use roughfit_path::{Batch, Lead, Series};
    ///
    /// let series = Series::new(Batch::equal(vec![f64::NAN, 2.0, f64::NAN, 5.0], 4, 1)?);
    /// assert_eq!(series.filled(Lead::Zero).view().values(), [0.0, 2.0, 2.0, 5.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn filled(&self, lead: Lead) -> Cow<'_, Batch> {
        if self.paths().check_finite().is_ok() {
            return Cow::Borrowed(&self.paths);
        }
        let mut paths = self.paths.clone();
        fill(&mut paths, lead, &vec![0.0; self.channels.len()]);
        Cow::Owned(paths)
    }

    /// As [`Self::filled`], in place. A channel that a path lacks takes its value in `fallbacks`.
    pub fn fill(&mut self, lead: Lead, fallbacks: &[f64]) -> Result<(), Error> {
        Error::check_count("fallback values", self.channels.len(), fallbacks.len())?;
        if self.paths().check_finite().is_err() {
            fill(&mut self.paths, lead, fallbacks);
        }
        Ok(())
    }
}

fn fill(paths: &mut Batch, lead: Lead, fallbacks: &[f64]) {
    let channels = fallbacks.len();
    for path in paths.paths_mut() {
        for (channel, &fallback) in fallbacks.iter().enumerate() {
            let first = path[channel..].iter().step_by(channels).find(|value| !value.is_nan());
            let mut latest = match (lead, first) {
                (Lead::Missing, _) => f64::NAN,
                (Lead::FirstValue | Lead::Zero, None) => fallback,
                (Lead::FirstValue, Some(&first)) => first,
                (Lead::Zero, Some(_)) => 0.0,
            };
            for value in path[channel..].iter_mut().step_by(channels) {
                if value.is_nan() {
                    *value = latest;
                }
                latest = *value;
            }
        }
    }
}
