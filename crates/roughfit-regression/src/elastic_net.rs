//! Lasso and elastic-net paths.

mod descent;

use faer::Mat;

use self::descent::Descent;
use crate::centered::Centered;
use crate::matrix::Data;
use crate::validation::{Path, Tuned, tune_folds, tune_streamed};
use crate::{Error, Fold, Linear, Matrix, StreamingFit};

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
        let (penalties, models) =
            self.solve(Centered::new(Data::new(x, Matrix::column(y), None)?, true)?, None)?;
        Ok(penalties.into_iter().zip(models).collect())
    }

    /// The model whose penalty does best on the test rows of `folds`.
    pub fn fit(&self, x: Matrix<'_>, y: &[f64], folds: &[Fold]) -> Result<Tuned, Error> {
        tune_folds(x, Matrix::column(y), folds, |problem, known| self.solve(problem, known))
    }

    /// Fits the first `leading` features of streamed rows, validating on each fold in turn.
    pub fn fit_streamed(&self, folds: &[StreamingFit], leading: usize) -> Result<Tuned, Error> {
        tune_streamed(folds, leading, |problem, known| self.solve(problem, known))
    }

    fn solve(&self, mut problem: Centered, known: Option<&[f64]>) -> Result<Path, Error> {
        if !(self.l1_ratio > 0.0 && self.l1_ratio <= 1.0) {
            let allowed = "above 0 and at most 1";
            return Err(Error::Setting { setting: "the l1 ratio", allowed, value: self.l1_ratio });
        }
        Error::check_count("targets", 1, problem.y.ncols())?;
        let scales = problem.standardize(self.standardize)?;
        let (mut descent, weight) = (Descent::new(&problem)?, problem.intercept_norm.powi(2));
        let mut penalties =
            known.or(self.penalties.as_deref()).map(<[f64]>::to_vec).unwrap_or_else(|| {
                let top = (descent.largest_slope() / (weight * self.l1_ratio))
                    .max(f64::MIN_POSITIVE.sqrt());
                let steps = DEFAULT_STEPS[usize::from(problem.observations <= scales.len())];
                (0..=steps).map(|k| top * 10_f64.powf(-0.1 * f64::from(k))).collect()
            });
        Error::check_penalties(&penalties)?;
        penalties.sort_by(|a, b| b.total_cmp(a));
        let models = penalties.iter().map(|penalty| {
            let solution = descent.solve(
                weight * penalty * self.l1_ratio,
                weight * penalty * (1.0 - self.l1_ratio),
            )?;
            problem.model(Mat::from_fn(solution.len(), 1, |j, _| solution[j]).as_ref(), &scales)
        });
        let models = models.collect::<Result<_, _>>()?;
        Ok((penalties, models))
    }
}
