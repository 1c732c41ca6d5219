//! Sharing out channels and lengths among features.

use std::ops::Range;

use roughfit_path::Transform;

/// `0..count` in nearly equal runs of at most `most`.
pub(crate) fn groups(count: usize, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let groups = count.div_ceil(most);
    (0..groups).map(move |group| group * count / groups..(group + 1) * count / groups)
}

/// Up to `count` distinct lengths from 2 to `longest`, geometrically spaced.
pub(crate) fn window_lengths(longest: f64, count: f64) -> Vec<usize> {
    let ratio = (longest.max(2.0) / 2.0).powf(1.0 / (count - 1.0).max(1.0));
    let length = |step: i32| (2.0 * ratio.powi(step)).round() as usize;
    let mut lengths: Vec<usize> = (0..count.max(1.0) as i32).map(length).collect();
    lengths.dedup();
    lengths
}

/// The names of some channels, after that of an added time.
pub(crate) fn with_time(names: &[String]) -> Vec<String> {
    Transform::names_after(&[Transform::Time], names).expect("one transform is not too many")
}
