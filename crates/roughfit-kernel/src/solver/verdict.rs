//! Whether a solution meets the tolerance, by what two passes show.
//!
//! An error made at a point of the grid reaches the result times the kernel of the rest of the two
//! paths. Where that can be large, two passes may agree by chance, and only an audit can tell.

use super::Pair;
use super::pass::Solution;

/// The gap between two orders counts twice, in case the higher is only half as wrong.
const GAP_WEIGHT: f64 = 2.0;
/// The first term that a series drops is rarely more than this share of the last that it keeps.
const TAIL_WEIGHT: f64 = 0.25;
/// Growth up to this much, as for paths of size 1.4, is within the weights above.
const COVERED_GROWTH: f64 = 4.0;
/// Up to this much growth, a higher order costs less than an audit.
const AFFORDABLE_GROWTH: f64 = 100.0;
/// Without an audit, the worst likely rounding must be within this share of the tolerance.
const ROUNDING_SHARE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    /// A lower order may do for the next pairs.
    Ample,
    Met,
    NeedsAudit,
    Missed,
}

/// `I0(2 sqrt(size))` to within a factor of 1.3: the kernel of two lines with that inner product.
fn kernel_of_lines(size: f64) -> f64 {
    let argument = 2.0 * size.sqrt();
    argument.cosh() / (1.0 + argument * argument).sqrt().sqrt()
}

/// Judges one lane of a solution on so many `cells`, given its value at the order below.
pub(super) fn judge(
    (x, y): Pair<'_>,
    solution: &Solution,
    lane: usize,
    lower_value: f64,
    cells: f64,
    tolerance: f64,
) -> Verdict {
    /// With errors this far below the tolerance, the order below would have met it too.
    const AMPLE: f64 = 0.01;
    let value = solution.values.0[lane];
    let scale = value.abs().max(1.0);
    let gap = GAP_WEIGHT * (value - lower_value).abs() / scale;
    let tail = TAIL_WEIGHT * solution.tails.0[lane] / scale;

    // The rest of a path may undo all that the kernel grew to, or be as large as the path's reach.
    let peak = solution.peaks.0[lane].max(scale) / scale;
    let growth = kernel_of_lines(x.reach * y.reach).max(peak);
    let grown_tail = tail * (growth / COVERED_GROWTH).max(1.0);
    // At worst each path crosses its whole range, which is twice its reach, and that squares it.
    let rounding = f64::EPSILON * cells.sqrt() * peak * growth * growth;
    let is_rounded_safely = rounding <= ROUNDING_SHARE * tolerance;

    if gap.max(tail) > tolerance {
        Verdict::Missed
    } else if !is_rounded_safely || (grown_tail > tolerance && growth > AFFORDABLE_GROWTH) {
        Verdict::NeedsAudit
    } else if grown_tail > tolerance {
        Verdict::Missed
    } else if gap.max(grown_tail) < AMPLE * tolerance {
        Verdict::Ample
    } else {
        Verdict::Met
    }
}
