//! Lasso and elastic-net paths.

mod cholesky;
mod descent;

use faer::Mat;

use self::descent::Descent;
use crate::centered::Centered;
use crate::matrix::Data;
use crate::validation::{Penalised, Tuned, tune_folds, tune_streamed};
use crate::{Error, Fold, Linear, Matrix, StreamingLeastSquares, dense};

/// Default penalties fall by tenths of a decade: this many times with more rows than features,
/// and otherwise half as many.
const STEPS_IN_DECADE: usize = 10;
const DEFAULT_STEPS: usize = 50;
/// With more rows than features they go on, this many at a time and until they pass so many, for as
/// long as the last decade cuts the validation error by this share.
const FURTHER_STEPS: usize = 40;
const MAX_STEPS: usize = 130;
const WORTHWHILE_GAIN: f64 = 0.01;
/// The least of a counted list of penalties, as a share of the greatest: scikit-learn's `eps`.
const COUNTED_RANGE: f64 = 1e-3;
const MAX_COUNT: usize = 10_000;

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

    /// `count` penalties for these data, as scikit-learn chooses them: evenly spaced in their
    /// logarithms, from the least that keeps every coefficient at zero to a thousandth of it.
    ///
    /// ```
    /// use roughfit_regression::{ElasticNet, Matrix};
    ///
    /// let y = [1.0, -1.0];
    /// let penalties = ElasticNet::default().spaced_penalties(Matrix::column(&y), &y, 4)?;
    /// assert!((penalties[0] - 1.0).abs() < 1e-15 && (penalties[1] - 0.1).abs() < 1e-15);
    /// # Ok::<(), roughfit_regression::Error>(())
    /// ```
    pub fn spaced_penalties(
        &self,
        x: Matrix<'_>,
        y: &[f64],
        count: usize,
    ) -> Result<Vec<f64>, Error> {
        if !(1..=MAX_COUNT).contains(&count) {
            let setting = "the number of penalties";
            return Err(Error::Setting {
                setting,
                allowed: "from 1 to 10,000",
                value: count as f64,
            });
        }
        Error::check_rows(1, x.rows())?;
        let mut problem = Centered::new(Data::new(x, Matrix::column(y), None)?, true)?;
        problem.standardize(self.standardize)?;
        let top = self.top_penalty(&problem)?;
        let share = |k: usize| COUNTED_RANGE.powf(k as f64 / (count - 1).max(1) as f64);
        Ok((0..count).map(|k| top * share(k)).collect())
    }

    /// The least penalty that keeps every coefficient at zero.
    fn top_penalty(&self, problem: &Centered) -> Result<f64, Error> {
        if !(self.l1_ratio > 0.0 && self.l1_ratio <= 1.0) {
            let allowed = "above 0 and at most 1";
            return Err(Error::Setting { setting: "the l1 ratio", allowed, value: self.l1_ratio });
        }
        Error::check_count("targets", 1, problem.y.ncols())?;
        let slope = dense::product(problem.x.transpose(), problem.y.as_ref())?.norm_max();
        let top = slope / (problem.intercept_norm.powi(2) * self.l1_ratio);
        match top {
            // Any penalty then gives zeros.
            0.0 => Ok(1.0),
            _ if top.is_finite() => Ok(top),
            _ => Err(Error::Overflow),
        }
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
        let top = self.top_penalty(problem)?;
        let steps = if is_tall(problem) { DEFAULT_STEPS } else { DEFAULT_STEPS / 2 };
        let mut penalties = self.penalties.clone().unwrap_or_else(|| falling(top, 0..steps + 1));
        Error::check_penalties(&penalties)?;
        penalties.sort_by(|a, b| b.total_cmp(a));
        Ok(penalties)
    }

    fn further_penalties(
        &self,
        problem: &Centered,
        tried: &[f64],
        errors: &[f64],
        least: f64,
    ) -> Vec<f64> {
        if self.penalties.is_some() || tried.len() > MAX_STEPS {
            return Vec::new();
        }
        let decade_before = errors.len() - 1 - STEPS_IN_DECADE;
        let is_gaining = errors[errors.len() - 1] < (1.0 - WORTHWHILE_GAIN) * errors[decade_before];
        // One large row raises the whole path above what the fold without it needs.
        let steps_short = STEPS_IN_DECADE as f64 * (tried[tried.len() - 1] / least).log10();
        let more = if steps_short > STEPS_IN_DECADE as f64 {
            (steps_short as usize).min(MAX_STEPS)
        } else if is_gaining && is_tall(problem) {
            FURTHER_STEPS
        } else {
            0
        };
        falling(tried[0], tried.len()..tried.len() + more)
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

fn is_tall(problem: &Centered) -> bool {
    problem.observations > problem.x.ncols()
}

/// The default penalties with these numbers, counted from the `top`.
fn falling(top: f64, steps: std::ops::Range<usize>) -> Vec<f64> {
    steps.map(|k| top * 10_f64.powf(-(k as f64) / STEPS_IN_DECADE as f64)).collect()
}
