//! Holding the truncated kernel to the tolerance. It has no series to cut short, but it can cancel.
//!
//! Level `n` of a signature has norm at most `length^n / n!`, which bounds the rounding. Where that
//! bound is not enough, the kernel is computed again from the reversed paths, which have the same
//! kernel and unrelated rounding.

use roughfit_path::{Batch, BatchView, PathView};

use crate::kernel::Pairing;
use crate::lift::Lifted;
use crate::{Error, Kernel, StaticKernel};

/// The two results must agree within this share of the tolerance, which chance rarely gives.
const AGREEMENT: f64 = 1.0 / 256.0;
/// But a gap this small is the plain rounding of a sum that does not cancel.
const PLAIN_ROUNDING: f64 = 1e-13;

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
        let reversed = both.map(reversed);
        let again = solve(reversed.each_ref().map(Batch::view))?;
        let allowed = (AGREEMENT * self.tolerance).max(PLAIN_ROUNDING.min(self.tolerance / 2.0));
        let disagrees = |(a, b): (&f64, &f64)| (a - b).abs() > allowed * a.abs().max(1.0);
        let Some(index) = values.iter().zip(&again).position(disagrees) else { return Ok(values) };
        let (i, j) = pairing.pair(index, both[1].len());
        let [x, y] = both.map(|paths| Lifted::all(&self.static_kernel, paths));
        Err(x[i].out_of_reach(&y[j]))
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

fn reversed(paths: BatchView<'_>) -> Batch {
    let mut reversed: Batch = paths.to_batch();
    for path in reversed.paths_mut() {
        path.reverse();
        path.chunks_mut(paths.channels()).for_each(<[f64]>::reverse);
    }
    reversed
}
