//! Bringing paths to the size at which the kernel tells them apart.

use roughfit_compute::quantile;
use roughfit_path::{Batch, BatchView, PathView, Transform};

use crate::{Error, Kernel};

/// In finding the scale, a path counts as at most this many times the size of the median one.
const SIZE_CAP: f64 = 10.0;

/// The larger of a channel's reach and the root of its quadratic variation.
fn size(path: PathView<'_>, channel: usize) -> f64 {
    let values = path.channel(channel);
    let start = path.values()[channel];
    let reach = values.clone().map(|value| (value - start).abs()).fold(0.0, f64::max);
    // In units of the reach no square overflows. A channel that stands still gives NaN, which
    // `max` passes over.
    let steps = values.clone().zip(values.skip(1)).map(|(from, to)| (to - from) / reach);
    reach * steps.map(|step| step * step).sum::<f64>().sqrt().max(1.0)
}

impl Kernel {
    /// Appends a scaling that gives the channels of these paths equal sizes, and a typical path
    /// size 1. Much larger paths make the kernel all but diagonal, and much smaller ones linear.
    /// A few huge paths do not set the scale.
    pub fn scaled_to(mut self, paths: BatchView<'_>) -> Result<Self, Error> {
        let transformed = paths.transform(&self.transforms)?;
        let paths = transformed.view();
        let factor = |channel: usize| {
            let sizes: Vec<f64> = paths.iter().map(|path| size(path, channel)).collect();
            let median = quantile(sizes.iter().copied().filter(|&size| size > 0.0), 0.5);
            let squares: f64 = sizes.iter().map(|size| (size / median).min(SIZE_CAP).powi(2)).sum();
            let typical = median * (squares * paths.channels() as f64 / paths.len() as f64).sqrt();
            if typical > 0.0 { 1.0 / typical } else { 1.0 }
        };
        self.transforms.push(Transform::Scale((0..paths.channels()).map(factor).collect()));
        Ok(self)
    }
}

/// A size, after [`Kernel::scaled_to`], that few ordinary paths pass and that any tolerance down
/// to 1e-7 can reach.
pub const LARGEST_SCALED_SIZE: f64 = 3.0;

/// Shrinks each path that is larger than `largest` to that size, about its first point. A size is
/// as in [`Kernel::scaled_to`]: the root of the sum over channels of the larger of the squared
/// reach and the quadratic variation.
///
/// ```
/// let mut paths = roughfit_kernel::Batch::equal(vec![0.0, 1.0, 5.0, 1005.0], 2, 1)?;
/// roughfit_kernel::limit_sizes(&mut paths, 4.0);
/// assert_eq!(paths.into_values(), [0.0, 1.0, 5.0, 9.0]);
/// # Ok::<(), roughfit_kernel::Error>(())
/// ```
pub fn limit_sizes(paths: &mut Batch, largest: f64) {
    let channels = paths.view().channels();
    let whole_size = |path| (0..channels).map(|channel| size(path, channel)).fold(0.0, f64::hypot);
    let sizes: Vec<f64> = paths.view().iter().map(whole_size).collect();
    for (path, size) in paths.paths_mut().zip(sizes).filter(|&(_, size)| size > largest) {
        let (start, rest) = path.split_at_mut(channels);
        for (value, start) in rest.iter_mut().zip(start.iter().cycle()) {
            *value = start + (*value - start) * (largest / size);
        }
    }
}
