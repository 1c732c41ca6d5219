//! One path.

use crate::{Error, Real};

/// A borrowed path: points joined by straight lines, stored as (point, channel).
///
/// ```
/// use roughfit_path::PathView;
///
/// let path = PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?;
/// assert_eq!((path.points(), path.point(2)), (3, &[1.0, 2.0][..]));
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathView<'a, T = f64> {
    pub(crate) values: &'a [T],
    pub(crate) channels: usize,
}

impl<'a, T: Real> PathView<'a, T> {
    /// Reads `values` as one or more points of `channels` values.
    pub fn new(values: &'a [T], channels: usize) -> Result<Self, Error> {
        if count_points(values.len(), channels)? == 0 {
            return Err(Error::NoPoints { path: 0 });
        }
        Ok(Self { values, channels })
    }

    /// The values, as (point, channel).
    pub fn values(&self) -> &'a [T] {
        self.values
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.values.len() / self.channels
    }

    /// One point. Panics if there is none at `index`.
    pub fn point(&self, index: usize) -> &'a [T] {
        &self.values[index * self.channels..][..self.channels]
    }

    /// One channel's values, point after point. Panics if there is none at `index`.
    pub fn channel(&self, index: usize) -> impl ExactSizeIterator<Item = T> + Clone + use<'a, T> {
        assert!(index < self.channels, "there is no channel {index}");
        self.values[index..].iter().step_by(self.channels).copied()
    }

    /// The part from point `first` to point `last`, both included. Panics if that is no part.
    pub fn part(&self, first: usize, last: usize) -> Self {
        assert!(first <= last, "a part cannot end before it starts");
        Self { values: &self.values[first * self.channels..(last + 1) * self.channels], ..*self }
    }
}

pub(crate) fn count_points(values: usize, channels: usize) -> Result<usize, Error> {
    match values.checked_rem(channels) {
        None => Err(Error::NoChannels),
        Some(0) => Ok(values / channels),
        Some(_) => Err(Error::Indivisible { values, unit: "points", size: channels }),
    }
}

/// Checks one path's stamps, of which the first is number `first_index` in the caller's list.
pub(crate) fn check_stamps(stamps: &[f64], first_index: usize) -> Result<(), Error> {
    let mut previous = f64::NEG_INFINITY;
    for (&stamp, index) in stamps.iter().zip(first_index..) {
        if !stamp.is_finite() || stamp < previous {
            return Err(Error::Stamp { index, stamp });
        }
        previous = stamp;
    }
    Ok(())
}
