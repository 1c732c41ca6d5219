//! Holding the truncated kernel to the tolerance. It has no series to cut short, but it can cancel.
//!
//! Level `n` of a signature has norm at most `length^n / n!`, which bounds the rounding. Where that
//! bound is not enough, the kernel is computed again from the reversed paths, which have the same
//! kernel and unrelated rounding. A path may be its own reverse, so its last bits are changed too.

use roughfit_path::{Batch, BatchView, PathView};

use crate::kernel::Pairing;
use crate::lift::Lifted;
use crate::{Error, Kernel, StaticKernel};

/// The two results must agree within this share of the tolerance, which chance rarely gives.
const AGREEMENT: f64 = 1.0 / 256.0;
/// But a gap this small is the plain rounding of a sum that does not cancel.
const PLAIN_ROUNDING: f64 = 1e-13;
/// The twin of a path is larger by this share, which changes each rounding and no digit that counts.
const STRETCH: f64 = 3.0 * f64::EPSILON;

impl Kernel {
    /// What `solve` gives for two batches, unless some truncated kernel may miss the tolerance.
    pub(crate) fn checked(
        &self,
        both: [BatchView<'_>; 2],
        pairing: Pairing,
        solve: impl Fn([BatchView<'_>; 2]) -> Result<Vec<f64>, Error>,
    ) -> Result<Vec<f64>, Error> {
        let values = solve(both)?;
        if self.depth.is_none_or(|depth| self.rounding_bound(both, depth) <= self.tolerance) {
            return Ok(values);
        }
        let twins = both.map(|paths| self.twins(paths));
        let again = solve(twins.each_ref().map(Batch::view))?;
        let allowed = (AGREEMENT * self.tolerance).max(PLAIN_ROUNDING.min(self.tolerance / 2.0));
        let disagrees = |(a, b): (&f64, &f64)| (a - b).abs() > allowed * a.abs().max(1.0);
        let Some(index) = values.iter().zip(&again).position(disagrees) else { return Ok(values) };
        let (i, j) = pairing.pair(index, both[1].len());
        let [x, y] = both.map(|paths| Lifted::all(&self.static_kernel, paths));
        Err(x[i].out_of_reach(&y[j]))
    }

    /// The paths reversed, and stretched from their starts.
    fn twins(&self, paths: BatchView<'_>) -> Batch {
        let channels = paths.channels();
        // An offset would swallow the stretch, and the linear kernel does not see it.
        let drops_offset = matches!(self.static_kernel, StaticKernel::Linear);
        let mut twins: Batch = paths.to_batch();
        for path in twins.paths_mut() {
            let start: Vec<f64> = path.iter().take(channels).copied().collect();
            for (value, start) in path.iter_mut().zip(start.iter().cycle()) {
                let reach = *value - start;
                *value = STRETCH * reach + if drops_offset { reach } else { *value };
            }
            path.reverse();
            path.chunks_mut(channels).for_each(<[f64]>::reverse);
        }
        twins
    }

    /// For the longest path of each batch.
    fn rounding_bound(&self, both: [BatchView<'_>; 2], depth: usize) -> f64 {
        let length = |path: PathView<'_>| -> f64 {
            if let StaticKernel::Linear = self.static_kernel {
                return length_bound(path);
            }
            let step =
                |end: usize| self.static_kernel.distance(path.point(end - 1), path.point(end));
            (1..path.points()).map(step).sum()
        };
        let [x, y] = both.map(|paths| paths.iter().map(length).fold(0.0, f64::max));
        let points = both.iter().flat_map(|paths| paths.iter()).map(|path| path.points()).max();
        let mut level = 1.0;
        let mut sum = 1.0;
        for n in 1..=depth {
            level *= x * y / (n * n) as f64;
            sum += level;
        }
        f64::EPSILON * (points.unwrap_or(0) + depth) as f64 * sum
    }
}

/// The root of the number of steps times the quadratic variation, which is quicker than the length.
fn length_bound(path: PathView<'_>) -> f64 {
    let ends = path.values().iter().zip(&path.values()[path.channels()..]);
    let variation: f64 = ends.map(|(from, to)| (to - from).powi(2)).sum();
    (variation * path.points() as f64).sqrt()
}
