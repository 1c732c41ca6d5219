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

    /// The part from point `first` to point `last`, both included. Panics if that is no part.
    pub fn part(&self, first: usize, last: usize) -> Self {
        assert!(first <= last, "a part cannot end before it starts");
        Self { values: &self.values[first * self.channels..(last + 1) * self.channels], ..*self }
    }

    /// The points of the part between two times, where `stamps` gives each point's time.
    ///
    /// An end between two points is interpolated. Points that share a stamp are a jump, which
    /// belongs to the interval that ends there (or starts the path), so that adjacent intervals
    /// join to the whole.
    ///
    /// ```
    /// use roughfit_path::PathView;
    ///
    /// let path = PathView::new(&[0.0, 10.0, 30.0], 1)?;
    /// assert_eq!(path.between(&[0.0, 1.0, 2.0], 0.5, 1.25)?, [5.0, 10.0, 15.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn between(&self, stamps: &[f64], from: f64, to: f64) -> Result<Vec<f64>, Error> {
        Error::check_count("time stamps", self.points(), stamps.len())?;
        check_stamps(stamps, 0)?;
        let (start, end) = (stamps[0], stamps[stamps.len() - 1]);
        if !(start <= from && from <= to && to <= end) {
            return Err(Error::Interval { from, to, start, end });
        }
        let position = |time: f64| {
            let before = stamps.partition_point(|&stamp| stamp <= time) - 1;
            let gap = stamps.get(before + 1).map_or(1.0, |next| next - stamps[before]);
            (before, (time - stamps[before]) / gap)
        };
        let mut points = Vec::new();
        let first = if from == start { (0, 0.0) } else { position(from) };
        self.push_span(first, position(to), &mut points);
        Ok(points)
    }

    /// The points of part `index` out of `parts` that span equally many segments, fractions
    /// included. Panics unless `index < parts`.
    pub fn share(&self, index: usize, parts: usize) -> Vec<f64> {
        assert!(index < parts, "there is no part {index} of {parts}");
        let position = |cut: usize| {
            let scaled = cut * (self.points() - 1);
            (scaled / parts, (scaled % parts) as f64 / parts as f64)
        };
        let mut points = Vec::new();
        self.push_span(position(index), position(index + 1), &mut points);
        points
    }

    /// Appends the points between two positions, each a point and a fraction of the next segment.
    fn push_span(&self, from: (usize, f64), to: (usize, f64), out: &mut Vec<f64>) {
        let push = |(point, fraction): (usize, f64), out: &mut Vec<f64>| {
            let next = self.point(point + usize::from(fraction > 0.0));
            let ends = self.point(point).iter().zip(next).map(|(a, b)| (a.to_f64(), b.to_f64()));
            out.extend(ends.map(|(a, b)| a + fraction * (b - a)));
        };
        push(from, out);
        let inner = &self.values[(from.0 + 1) * self.channels..(to.0 + 1) * self.channels];
        out.extend(inner.iter().map(|value| value.to_f64()));
        if to.1 > 0.0 {
            push(to, out);
        }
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
