//! Jumps to a new level, such as a meter's reset.

use crate::PathView;
use crate::spikes::{Extremes, wild_step};

/// For each channel, how far a series must jump to break. By default, nothing is a break.
///
/// A series breaks at a point if, in some channel, it and the next point are both far from both
/// points before them. Far is 20 times the largest step of all but a fifth of the stretches.
///
/// ```
/// use roughfit_path::{Breaks, PathView};
///
/// let level = |point: i32| f64::from(point % 3) + if point < 60 { 0.0 } else { 500.0 };
/// let values: Vec<f64> = (0..100).map(level).collect();
/// let path = PathView::new(&values, 1)?;
/// let closed = Breaks::of(path).close(path);
/// assert_eq!(closed.points, [60]);
/// assert_eq!(closed.values[59..62], [2.0, 2.0, 3.0]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breaks {
    /// The least such jump. None for a channel that ordinarily stands still.
    pub limits: Vec<Option<f64>>,
}

impl Breaks {
    /// The limits that this path shows.
    pub fn of(path: PathView<'_>) -> Self {
        let limit = |channel: usize| wild_step(&Extremes::of_stretches(path.into(), channel));
        Self { limits: (0..path.channels()).map(limit).collect() }
    }

    /// The path with each break's step taken out, so that it goes on from its old level.
    pub fn close(&self, path: PathView<'_>) -> Closed {
        let channels = path.channels();
        let mut closed = Closed { values: path.values().to_vec(), points: Vec::new() };
        let mut offsets = vec![0.0; channels];
        for (point, values) in closed.values.chunks_mut(channels).enumerate().skip(2) {
            for (channel, limit) in self.limits.iter().enumerate().take(channels) {
                let value = |point: usize| path.point(point)[channel];
                let is_far = |a, b| limit.is_some_and(|limit| (value(a) - value(b)).abs() > limit);
                let stays_far = |before| is_far(before, point) && is_far(before, point + 1);
                if point + 1 < path.points() && (point - 2..point).all(stays_far) {
                    offsets[channel] += value(point) - value(point - 1);
                    closed.points.push(point);
                }
                values[channel] -= offsets[channel];
            }
        }
        closed.points.dedup();
        closed
    }
}

/// A path without its breaks.
#[derive(Clone, Debug, PartialEq)]
pub struct Closed {
    /// As (point, channel).
    pub values: Vec<f64>,
    /// The points at which it broke, in order.
    pub points: Vec<usize>,
}
