//! What is done to series before their signatures or kernels are taken.

use std::borrow::Cow;

use roughfit_path::{Batch, Lead, Series, Transform};

use super::map::TimeUse;
use crate::error::Error;
use crate::moments::Moments;

/// An origin is far from the paths at this many of their standard deviations.
const FAR_DEVIATIONS: f64 = 10.0;

/// What to do about the origin, where a transform starts each path from it. An origin far from all
/// paths would dwarf their shapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// It stays at zero.
    Kept,
    /// It goes to the paths' median start.
    Moved,
    /// So only in the channels where it is far, which leaves ordinary features as they are named.
    MovedIfFar,
}

#[derive(Clone, Debug)]
pub(crate) struct Preparation {
    /// Subtracted from every point first. It has a value for each channel.
    pub origin: Vec<f64>,
    pub transforms: Vec<Transform>,
    /// A time transform among so many first ones reads the series' own times. Later ones run from 0
    /// to 1, as all but the first did in model format 1.
    pub timed_transforms: usize,
}

impl Preparation {
    pub fn new(channels: usize, transforms: &[Transform]) -> Self {
        Self {
            origin: vec![0.0; channels],
            transforms: transforms.to_vec(),
            timed_transforms: transforms.len(),
        }
    }

    /// The same, with an origin that suits these series.
    pub fn fit(series: &Series, transforms: &[Transform], origin: Origin) -> Self {
        let mut preparation = Self::new(series.channels().len(), transforms);
        let adds_origin = |transform: &Transform| {
            matches!(transform, Transform::BasePoint | Transform::Visibility)
        };
        if origin == Origin::Kept || !transforms.iter().any(adds_origin) {
            return preparation;
        }
        let filled = series.filled(Lead::FirstValue);
        let starts =
            filled.view().median_start().into_iter().zip(Moments::of_channels(filled.view()));
        for (point, (start, moments)) in preparation.origin.iter_mut().zip(starts) {
            if origin == Origin::Moved || start.abs() > FAR_DEVIATIONS * moments.deviation {
                *point = start;
            }
        }
        preparation
    }

    /// The number of channels that it takes.
    pub fn channels(&self) -> usize {
        self.origin.len()
    }

    /// The number of channels that it gives.
    pub fn output_channels(&self) -> Result<usize, Error> {
        Ok(Transform::channels_after(&self.transforms, self.channels())?)
    }

    pub fn time_use(&self) -> TimeUse {
        // Sums and quadratic variations grow with the number of points.
        let counts_points = |transform: &Transform| {
            matches!(transform, Transform::CumulativeSum | Transform::LeadLag)
        };
        TimeUse {
            reads_times: self.transforms.contains(&Transform::Time),
            counts_points: self.transforms.iter().any(counts_points),
        }
    }

    pub fn apply<'a>(&self, series: &'a Series) -> Result<Cow<'a, Batch>, Error> {
        let mut paths = series.filled(Lead::under(&self.transforms));
        if self.origin.iter().any(|&value| value != 0.0) {
            paths.to_mut().subtract(&self.origin)?;
        }
        if self.transforms.is_empty() {
            return Ok(paths);
        }
        let (timed, untimed) =
            self.transforms.split_at(self.timed_transforms.min(self.transforms.len()));
        let transforms = [&series.with_own_clock(timed)?, untimed].concat();
        Ok(Cow::Owned(paths.view().transform(&transforms)?))
    }
}
