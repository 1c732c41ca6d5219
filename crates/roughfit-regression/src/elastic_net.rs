//! Lasso and elastic-net paths.

mod cholesky;
mod descent;

use faer::Mat;

use self::descent::Descent;
use crate::centered::Centered;
use crate::matrix::Data;
use crate::validation::{Penalised, Tuned, tune_folds, tune_streamed};
use crate::{Error, Fold, Linear, Matrix, StreamingLeastSquares, dense};

/// Default penalties fall by this many tenths of a decade: for more rows than features, and otherwise.
const DEFAULT_STEPS: [i32; 2] = [50, 25];

/// Minimises, for one target and `n` rows,
///
/// ```text
/// |y - intercept - X b|^2 / (2 n) + penalty (l1_ratio |b|_1 + (1 - l1_ratio) |b|^2 / 2)
/// ```
///
/// ```
/// use roughfit_regression::{ElasticNet, Matrix};
///
/// let x = Matrix::new(&[1.0, 1.0, 1.0, -1.0, -1.0, 1.0, -1.0, -1.0], 2)?;
/// let lasso = ElasticNet { penalties: Some(vec![1.0]), ..ElasticNet::default() };
/// let path = lasso.path(x, &[3.5, 2.5, -2.5, -3.5])?;
/// assert_eq!(path[0].1.coefficients(), [2.0, 0.0]);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ElasticNet {
    /// Above 0 and at most 1. The default, 1, is the lasso.
    pub l1_ratio: f64,
    /// By default, they fall from the least one that keeps every coefficient at zero.
    pub penalties: Option<Vec<f64>>,
    /// Whether the penalty acts on columns of unit variance, as by default.
    pub standardize: bool,
}

impl Default for ElasticNet {
    fn default() -> Self {
        Self { l1_ratio: 1.0, penalties: None, standardize: true }
    }
}

impl ElasticNet {
    /// Each penalty, largest first, with its model.
    pub fn path(&self, x: Matrix<'_>, y: &[f64]) -> Result<Vec<(f64, Linear)>, Error> {
        Error::check_rows(1, x.rows())?;
        let mut problem = Centered::new(Data::new(x, Matrix::column(y), None)?, true)?;
        let scales = problem.standardize(self.standardize)?;
        let penalties = self.path_penalties(&problem)?;
        let models = self.models(&problem, &scales, &penalties)?;
        Ok(penalties.into_iter().zip(models).collect())
    }

    /// The model whose penalty does best on the test rows of `folds`.
    pub fn fit(&self, x: Matrix<'_>, y: &[f64], folds: &[Fold]) -> Result<Tuned, Error> {
        tune_folds(self, x, Matrix::column(y), folds)
    }

    /// Fits the first `leading` features of streamed rows, validating on each fold in turn.
    pub fn fit_streamed(
        &self,
        folds: &[StreamingLeastSquares],
        leading: usize,
    ) -> Result<Tuned, Error> {
        tune_streamed(self, folds, leading)
    }
}

impl Penalised for ElasticNet {
    fn standardizes(&self) -> bool {
        self.standardize
    }

    fn path_penalties(&self, problem: &Centered) -> Result<Vec<f64>, Error> {
        if !(self.l1_ratio > 0.0 && self.l1_ratio <= 1.0) {
            let allowed = "above 0 and at most 1";
            return Err(Error::Setting { setting: "the l1 ratio", allowed, value: self.l1_ratio });
        }
        Error::check_count("targets", 1, problem.y.ncols())?;
        let mut penalties = self.penalties.clone().unwrap_or_default();
        if self.penalties.is_none() {
            let slope = dense::product(problem.x.transpose(), problem.y.as_ref())?.norm_max();
            let top = (slope / (problem.intercept_norm.powi(2) * self.l1_ratio))
                .max(f64::MIN_POSITIVE.sqrt());
            let steps = DEFAULT_STEPS[usize::from(problem.observations <= problem.x.ncols())];
            penalties.extend((0..=steps).map(|k| top * 10_f64.powf(-0.1 * f64::from(k))));
            if !top.is_finite() {
                return Err(Error::Overflow);
            }
        }
        Error::check_penalties(&penalties)?;
        penalties.sort_by(|a, b| b.total_cmp(a));
        Ok(penalties)
    }

    fn solve(&self, problem: &Centered, penalties: &[f64]) -> Result<Vec<Mat<f64>>, Error> {
        let (mut descent, weight) = (Descent::new(problem)?, problem.intercept_norm.powi(2));
        let solve = |penalty: &f64| {
            let found = descent.solve(
                weight * penalty * self.l1_ratio,
                weight * penalty * (1.0 - self.l1_ratio),
            )?;
            Ok(Mat::from_fn(found.len(), 1, |j, _| found[j]))
        };
        penalties.iter().map(solve).collect()
    }
}
