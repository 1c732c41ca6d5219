//! Least squares on rows held in memory.

use faer::Mat;

use crate::centered::Centered;
use crate::factor::{Factor, MAX_GRAM_CONDITION};
use crate::matrix::Data;
use crate::rank::{Basis, DEPENDENT};
use crate::validation::is_clear_gain;
use crate::{Error, Linear, Matrix, dense, refine};

/// Coefficients are refined when their estimated relative error is above this.
const ACCURACY: f64 = 1e-10;
/// Problems with fewer values than this are always refined, since it costs so little.
const SMALL: usize = 10_000;
/// The share of a column that can be left by the rounding of `f32` data, with a margin.
const SINGLE_PRECISION: f64 = 1e-6;

/// Minimises `sum over rows of weight (y - intercept - x . coefficients)^2`.
///
/// The rank is found on rescaled columns, so it does not depend on their units: a column counts
/// as dependent if the others leave less than 1e-11 of it, and as constant if it varies by less
/// than 2e-14 of its size. Where the answer is not unique, it is the one with the shortest
/// coefficients in the caller's units.
///
/// ```
/// use roughfit_regression::{LeastSquares, Matrix};
///
/// let fit = LeastSquares { intercept: false }.fit(Matrix::new(&[1.0, 2.0], 2)?, Matrix::column(&[5.0]))?;
/// assert!((fit.model.coefficients()[1] - 2.0).abs() < 1e-15);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LeastSquares {
    /// Whether to fit an intercept, as by default. It is never part of the length minimised.
    pub intercept: bool,
}

impl Default for LeastSquares {
    fn default() -> Self {
        Self { intercept: true }
    }
}

/// A least-squares fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// The fitted model.
    pub model: Linear,
    /// The number of independent features, after centring if there is an intercept.
    pub rank: usize,
    /// None unless all features are independent and rows are left over to measure the noise.
    pub standard_errors: Option<StandardErrors>,
}

/// The roots of the diagonal of `s^2 (X^T W X)^-1`, where `s^2` is the weighted residual sum of
/// squares over its degrees of freedom. They assume errors of variance `s^2 / weight`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StandardErrors {
    /// As (target, feature).
    pub coefficients: Vec<f64>,
    /// One for each target; 0 without an intercept.
    pub intercepts: Vec<f64>,
}

impl LeastSquares {
    /// Fits `y`, of shape (rows, targets), on `x`, of shape (rows, features).
    pub fn fit(&self, x: Matrix<'_>, y: Matrix<'_>) -> Result<Fit, Error> {
        self.solve(Data::new(x, y, None)?, DEPENDENT)
    }

    /// As [`Self::fit`], with a weight for each row.
    pub fn fit_weighted(
        &self,
        x: Matrix<'_>,
        y: Matrix<'_>,
        weights: &[f64],
    ) -> Result<Fit, Error> {
        self.solve(Data::new(x, y, Some(weights))?, DEPENDENT)
    }

    /// As [`Self::fit`], for features that may have been computed from rounded data.
    ///
    /// A combination of columns that is zero but for that rounding would get huge coefficients. So
    /// where the others leave between 1e-11 and 1e-6 of a column, it counts as dependent unless
    /// generalised cross-validation shows that such columns clearly help.
    ///
    /// ```
    /// use roughfit_regression::{LeastSquares, Matrix};
    ///
    /// let x: Vec<f64> = (0..20).flat_map(|i| [0.1 * f64::from(i), f64::from(0.1 * i as f32)]).collect();
    /// let y: Vec<f64> = (0..20).map(|i| f64::from(i + i % 2)).collect();
    /// assert_eq!(LeastSquares::default().fit_rounded(Matrix::new(&x, 2)?, Matrix::column(&y))?.rank, 1);
    /// # Ok::<(), roughfit_regression::Error>(())
    /// ```
    pub fn fit_rounded(&self, x: Matrix<'_>, y: Matrix<'_>) -> Result<Fit, Error> {
        let data = Data::new(x, y, None)?;
        let exact = self.solve(data, DEPENDENT)?;
        let coarse = self.solve(data, SINGLE_PRECISION)?;
        if coarse.rank == exact.rank {
            return Ok(exact);
        }
        let error = |fit: &Fit| -> Result<f64, Error> {
            let spare = (x.rows() - fit.rank - usize::from(self.intercept)) as f64;
            Ok(fit.model.score(x, y)?.mse / (spare * spare))
        };
        Ok(if is_clear_gain(error(&exact)?, error(&coarse)?, x.rows()) { exact } else { coarse })
    }

    pub(crate) fn solve(&self, data: Data<'_>, dependent: f64) -> Result<Fit, Error> {
        Error::check_rows(1, data.observations())?;
        let (rows, features) = (data.rows(), data.x.columns());
        if rows <= features {
            let mut problem = Centered::new(data, self.intercept)?;
            return match interpolate(data, &mut problem)? {
                Some(fit) => Ok(fit),
                None => solve_centered(problem, dependent, |_| None),
            };
        }
        let quick =
            if self.gram_may_do(data)? { Factor::from_gram(data, self.intercept)? } else { None };
        let squared = quick.is_some();
        let factor = quick.map_or_else(|| Factor::new(data, self.intercept), Ok)?;
        solve_centered(factor.centered(features, features), dependent, |basis| {
            let condition = basis.sensitivities.iter().map(|s| s * s).sum::<f64>().sqrt();
            let inexact = basis.relative_residuals().any(|residual| {
                // From a Gram matrix, a small residual is itself inexact.
                let growth =
                    if squared { condition.max(1.0 / residual).powi(2) } else { condition };
                f64::EPSILON * (growth + condition * condition * residual.min(1.0)) > ACCURACY
            });
            // Dependent columns are known only to the rank's tolerance, which refining cannot mend.
            (rows * features < SMALL || (inexact && basis.rank() == features)).then_some(data)
        })
    }

    /// Tries a corner of the data first, so that ill-conditioned features waste no Gram matrix.
    fn gram_may_do(&self, data: Data<'_>) -> Result<bool, Error> {
        let corner =
            Data { x: data.x.leading(data.x.columns().min(32)), y: data.y.leading(1), ..data };
        let large = data.rows() * data.x.columns() >= SMALL;
        Ok(large
            && Factor::from_gram(corner.slice(0..data.rows().min(256)), self.intercept)?.is_some())
    }
}

/// Solves a problem, and refines the answer on the data that `refine_on` may offer.
pub(crate) fn solve_centered<'a>(
    mut problem: Centered,
    dependent: f64,
    refine_on: impl FnOnce(&Basis) -> Option<Data<'a>>,
) -> Result<Fit, Error> {
    let mut basis = Basis::find(&mut problem, dependent)?;
    let mut model = problem.model(basis.solve()?.as_ref(), &basis.scales)?;
    if let Some(data) = refine_on(&basis) {
        refine::refine(data, &problem, &mut basis, &mut model)?;
    }
    Ok(Fit { model, rank: basis.rank(), standard_errors: standard_errors(&problem, &basis) })
}

fn standard_errors(problem: &Centered, basis: &Basis) -> Option<StandardErrors> {
    let (features, intercept) = (basis.order.len(), problem.intercept_norm > 0.0);
    let spare = problem.observations.checked_sub(features + usize::from(intercept))?;
    if spare == 0 || basis.rank() < features {
        return None;
    }
    let mut unit = vec![0.0; features];
    basis.order.iter().zip(&basis.sensitivities).for_each(|(&j, s)| unit[j] = s / basis.scales[j]);
    let mut means = Mat::from_fn(features, 1, |i, _| {
        problem.x_means[basis.order[i]] / basis.scales[basis.order[i]]
    });
    dense::solve_lower(basis.triangle().transpose(), means.as_mut());
    let of_intercept =
        if intercept { means.norm_l2().hypot(1.0 / problem.intercept_norm) } else { 0.0 };
    let noises = basis.residuals.iter().map(|residual| residual / (spare as f64).sqrt());
    Some(StandardErrors {
        coefficients: noises
            .clone()
            .flat_map(|noise| unit.iter().map(move |unit| noise * unit))
            .collect(),
        intercepts: noises.map(|noise| noise * of_intercept).collect(),
    })
}

/// With independent, well-conditioned rows, the shortest exact fit is `X^T (X X^T)^-1 y`.
fn interpolate(data: Data<'_>, problem: &mut Centered) -> Result<Option<Fit>, Error> {
    problem.clear_constants()?;
    let (x, rows, intercept) = (problem.x.as_ref(), data.rows(), problem.intercept_norm > 0.0);
    let mut gram = dense::gram(x.transpose())?;
    let typical = (0..rows).map(|i| gram[(i, i)]).sum::<f64>() / rows as f64;
    if intercept {
        // Centring leaves one null direction, in which the targets have no part either.
        let null: Vec<f64> =
            (0..rows).map(|i| data.weight(i).sqrt() / problem.intercept_norm).collect();
        for (column, b) in gram.col_iter_mut().zip(&null) {
            dense::contiguous_mut(column)
                .iter_mut()
                .zip(&null)
                .for_each(|(out, a)| *out += typical * a * b);
        }
    }
    let Some(lower) = dense::cholesky(gram).filter(|_| (1e-200..1e200).contains(&typical)) else {
        return Ok(None);
    };
    let condition =
        dense::inverse_row_norms(lower.transpose()).iter().map(|s| s * s * typical).sum::<f64>();
    if condition.is_nan() || condition > MAX_GRAM_CONDITION {
        return Ok(None);
    }
    let mut coefficients = Mat::zeros(x.ncols(), problem.y.ncols());
    // The second round regains what squaring the condition number lost.
    for _ in 0..2 {
        let mut weights = &problem.y - dense::product(x, coefficients.as_ref())?;
        dense::solve_normal(lower.transpose(), weights.as_mut());
        coefficients += dense::product(x.transpose(), weights.as_ref())?;
    }
    let model = problem.model(coefficients.as_ref(), &vec![1.0; x.ncols()])?;
    Ok(Some(Fit { model, rank: rows - usize::from(intercept), standard_errors: None }))
}
