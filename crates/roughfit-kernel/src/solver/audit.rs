//! A running error analysis of a pass, for the pairs in which errors may grow.
//!
//! To first order, a relative error in a term of an edge changes the kernel by that error times
//! the term times its adjoint (Wilkinson's running error analysis, in Linnainmaa's adjoint form).
//! Unlike the difference of two solutions, a sum of the sizes of these effects cannot be small by
//! chance.

use roughfit_compute::{Lanes, Number, vectorized};

use super::Solver;
use crate::cell::LADDER;
use crate::{Error, StaticKernel};

/// A term takes several roundings in each cell, and the estimate must cover several standard
/// deviations of their sum. The worst of 60,000 pairs needed 1.4 units.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// Estimates of the errors of eight kernels, as shares of their scales.
pub(super) struct Audit {
    pub rounding: Lanes,
    /// The effect of the last terms that were kept, which exceeds that of those dropped.
    pub truncation: Lanes,
}

impl Solver {
    /// Audits the latest pass. `scales` keep the squares from overflowing.
    pub(super) fn audit(&mut self, kernel: &StaticKernel, scales: Lanes) -> Result<Audit, Error> {
        let terms = LADDER[self.rung];
        let inverse = Lanes::from_fn(|lane| 1.0 / scales.0[lane]);
        let mut of_all = Lanes::default();
        let mut of_last = Lanes::default();
        self.reverse(kernel, &mut |_, row| {
            let cells = row.edges.chunks(terms).zip(row.edges_bar.chunks(terms));
            vectorized!(
                |simd| for ((edge, bar), side) in cells.zip(row.side_effects.chunks(terms)) {
                    let mut squares = Lanes::default();
                    for ((term, bar), side) in edge.iter().zip(bar).zip(side) {
                        let along = term.mul(simd, inverse).mul(simd, *bar);
                        let across = side.mul(simd, inverse);
                        squares = along.mul_add(simd, along, across.mul(simd, across));
                        of_all = of_all.add(simd, squares);
                    }
                    of_last = of_last.add(simd, squares);
                }
            );
        })?;
        Ok(Audit {
            rounding: Lanes::from_fn(|lane| ROUNDING * of_all.0[lane].sqrt()),
            truncation: Lanes::from_fn(|lane| of_last.0[lane].sqrt()),
        })
    }
}
