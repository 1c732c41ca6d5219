//! Ridge on columns of very different sizes.
//!
//! A decomposition is accurate beside the largest column, which can leave the others few digits.
//! So the coefficients are corrected until each column's normal equation holds at its own size.

use faer::{Mat, MatRef, Scale};

use super::spectrum::Spectrum;
use crate::centered::Centered;
use crate::{Error, dense};

/// Columns whose sizes are within this factor need no correction.
const BALANCED: f64 = 1e3;
const MAX_ROUNDS: usize = 8;
/// A few roundings of each term of a residual.
const RESIDUAL_ROUNDING: f64 = 8.0 * f64::EPSILON;
/// A normal equation holds if it is off by this share of its column's length times the targets'.
const TOLERANCE: f64 = 1e-8;

/// The coefficients of a `solution` from the spectrum, or a refusal if they cannot be made right.
pub(super) fn refined(
    spectrum: &Spectrum<'_>,
    problem: &Centered,
    mut solution: Mat<f64>,
    penalty: f64,
) -> Result<Mat<f64>, Error> {
    let x = problem.x.as_ref();
    let as_coefficients = |solution: MatRef<'_, f64>| match spectrum.wide {
        true => dense::product(x.transpose(), solution),
        false => Ok(solution.to_owned()),
    };
    let mut coefficients = as_coefficients(solution.as_ref())?;
    let sizes: Vec<f64> = x.col_iter().map(|column| column.norm_l2()).collect();
    let smallest = sizes.iter().copied().filter(|&size| size > 0.0).fold(f64::INFINITY, f64::min);
    let ratio = sizes.iter().copied().fold(0.0, f64::max) / smallest;
    if ratio <= BALANCED {
        return Ok(coefficients);
    }
    for _ in 0..MAX_ROUNDS {
        let residuals = &problem.y - dense::product(x, coefficients.as_ref())?;
        let slopes =
            dense::product(x.transpose(), residuals.as_ref())? - Scale(penalty) * &coefficients;
        let holds = |target: usize| {
            // Large terms that cancel leave their rounding in the residuals.
            let terms = coefficients.col(target).iter().zip(&sizes).map(|(b, size)| b.abs() * size);
            let rounding = RESIDUAL_ROUNDING * terms.sum::<f64>();
            let allowed = TOLERANCE * problem.y.col(target).norm_l2() + rounding;
            let mut equations = slopes.col(target).iter().zip(&sizes);
            equations.all(|(slope, size)| slope.abs() <= allowed * size.hypot(penalty.sqrt()))
        };
        if (0..problem.y.ncols()).all(holds) {
            return Ok(coefficients);
        }
        let defect = if spectrum.wide { residuals - Scale(penalty) * &solution } else { slopes };
        let step = spectrum.solve(defect.as_ref(), penalty)?;
        coefficients += as_coefficients(step.as_ref())?;
        solution += step;
    }
    Err(Error::Unbalanced { ratio })
}
