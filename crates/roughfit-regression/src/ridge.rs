//! Ridge regression, with exact leave-one-out errors along a path of penalties.

use faer::linalg::matmul::matmul;
use faer::prelude::*;
use faer::{Accum, Mat, MatRef, Par};

use crate::centered::Centered;
use crate::matrix::Data;
use crate::validation::{Tuned, best, tune_streamed};
use crate::{Error, Matrix, StreamingFit, dense, householder};

/// A Gram matrix's eigenvalues serve while the least, plus the penalty, is this share of the largest.
const GRAM_FLOOR: f64 = 1e-9;
/// Default penalties fall from the features' sum of squares by half-decades: this many at first,
/// and further if the least of those wins.
const HALF_DECADES: [i32; 2] = [18, 44];

/// Minimises `|y - intercept - X b|^2 + penalty |b|^2`, for the penalty that validates best.
///
/// ```
/// use roughfit_regression::{Matrix, Ridge};
///
/// let x = Matrix::new(&[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0], 2)?;
/// let fit = Ridge::with_penalties(vec![1.0]).fit(x, Matrix::column(&[0.0, -1.0, 1.0, 3.0]))?;
/// assert!((fit.errors[0].1 - 3.875).abs() < 1e-12);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ridge {
    /// By default, a wide range that follows the features' sum of squares.
    pub penalties: Option<Vec<f64>>,
    /// Whether the penalty acts on columns of unit variance, as by default, so that units do not
    /// matter. The model is in the caller's units either way.
    pub standardize: bool,
}

impl Default for Ridge {
    fn default() -> Self {
        Self { penalties: None, standardize: true }
    }
}

impl Ridge {
    /// These penalties, on the columns as they are.
    pub fn with_penalties(penalties: Vec<f64>) -> Self {
        Self { penalties: Some(penalties), standardize: false }
    }

    /// Fits `y`, of shape (rows, targets), on `x`, of shape (rows, features). One penalty serves
    /// all targets, and its errors are those of refitting without each row in turn.
    pub fn fit(&self, x: Matrix<'_>, y: Matrix<'_>) -> Result<Tuned, Error> {
        let data = Data::new(x, y, None)?;
        Error::check_rows(2, data.rows())?;
        let mut problem = Centered::new(data, true)?;
        let scales = problem.standardize(self.standardize)?;
        let mut penalties = self.penalties(&problem, HALF_DECADES[0])?;
        let mut spectrum = Spectrum::new(&problem, &penalties)?;
        let mut errors = spectrum.leave_one_out(&penalties)?;
        if self.penalties.is_none() && best(&errors) == errors.len() - 1 && !spectrum.wide {
            penalties = self.penalties(&problem, HALF_DECADES[1])?;
            if !spectrum.serves(&penalties) {
                spectrum = Spectrum::exact(&problem)?;
            }
            errors = spectrum.leave_one_out(&penalties)?;
        }
        let penalty = penalties[best(&errors)];
        let model = problem.model(spectrum.coefficients(penalty)?.as_ref(), &scales)?;
        Ok(Tuned { model, penalty, errors: penalties.into_iter().zip(errors).collect() })
    }

    /// Fits the first `leading` features of streamed rows, validating on each fold in turn.
    pub fn fit_streamed(&self, folds: &[StreamingFit], leading: usize) -> Result<Tuned, Error> {
        tune_streamed(folds, leading, |mut problem, known| {
            let scales = problem.standardize(self.standardize)?;
            let penalties = known.map_or_else(
                || self.penalties(&problem, HALF_DECADES[1]),
                |known| Ok(known.to_vec()),
            )?;
            let spectrum = Spectrum::exact(&problem)?;
            let model =
                |&penalty: &f64| problem.model(spectrum.coefficients(penalty)?.as_ref(), &scales);
            let models = penalties.iter().map(model).collect::<Result<_, _>>()?;
            Ok((penalties, models))
        })
    }

    fn penalties(&self, problem: &Centered, half_decades: i32) -> Result<Vec<f64>, Error> {
        if let Some(penalties) = &self.penalties {
            return Error::check_penalties(penalties).map(|()| penalties.clone());
        }
        let squares = problem.x.squared_norm_l2();
        let top = if squares > 0.0 { squares } else { 1.0 };
        Ok((-4..half_decades).map(|k| top * 10_f64.powf(-0.5 * f64::from(k))).collect())
    }
}

/// The eigenvalues and eigenvectors of `X^T X` or, if that is the larger one, of `X X^T`.
struct Spectrum<'a> {
    problem: &'a Centered,
    wide: bool,
    /// Whether it came from a triangular factor, so that small eigenvalues are accurate.
    exact: bool,
    values: Vec<f64>,
    vectors: Mat<f64>,
    /// The eigenvectors' inner products with `X^T y` or, if wide, with `y`.
    projections: Mat<f64>,
}

impl<'a> Spectrum<'a> {
    fn new(problem: &'a Centered, penalties: &[f64]) -> Result<Self, Error> {
        let quick = Self::build(problem, false)?;
        if quick.serves(penalties) { Ok(quick) } else { Self::exact(problem) }
    }

    fn exact(problem: &'a Centered) -> Result<Self, Error> {
        Self::build(problem, true)
    }

    fn serves(&self, penalties: &[f64]) -> bool {
        let floor = GRAM_FLOOR * self.values[self.values.len() - 1];
        self.exact || penalties.iter().all(|penalty| self.values[0] + penalty >= floor)
    }

    fn build(problem: &'a Centered, exact: bool) -> Result<Self, Error> {
        let (x, rows) = (problem.x.as_ref(), problem.x.nrows());
        let wide = !problem.triangular && rows <= x.ncols() + 1;
        let squares = x.squared_norm_l2();
        if !squares.is_finite() {
            return Err(Error::Overflow);
        }
        // Centred rows have a null direction, which belongs to the intercept. Lifting it above
        // all others tells it from any further ones.
        let lift =
            if wide { (2.0 * squares).max(f64::MIN_POSITIVE.sqrt()) / rows as f64 } else { 0.0 };
        let tall = if wide { x.transpose() } else { x };
        let (mut values, mut vectors) = if exact {
            let mut r = householder::triangle_of(tall)?;
            householder::absorb(
                r.as_mut(),
                Mat::full(1, tall.ncols(), lift.sqrt()).as_mut(),
                false,
            );
            dense::eigen_of_factor(r.as_ref())?
        } else {
            let mut gram = dense::gram(tall)?;
            gram.col_iter_mut()
                .for_each(|column| column.iter_mut().for_each(|value| *value += lift));
            dense::eigen(gram.as_ref())?
        };
        if wide {
            values.pop();
            vectors.truncate(rows, rows - 1);
        }
        let side = if wide {
            problem.y.clone()
        } else {
            dense::product(x.transpose(), problem.y.as_ref())?
        };
        let projections = dense::product(vectors.transpose(), side.as_ref())?;
        Ok(Self { problem, wide, exact, values, vectors, projections })
    }

    /// `1 / (eigenvalue + penalty)`, or 0 for a direction that is only rounding.
    fn shrinkage(&self, k: usize, penalty: f64) -> f64 {
        let is_noise = self.exact && self.values[k] <= 1e-26 * self.values[self.values.len() - 1];
        if is_noise { 0.0 } else { 1.0 / (self.values[k] + penalty) }
    }

    fn coefficients(&self, penalty: f64) -> Result<Mat<f64>, Error> {
        let (count, targets) = self.projections.shape();
        let weights = Mat::from_fn(count, targets, |k, j| {
            self.projections[(k, j)] * self.shrinkage(k, penalty)
        });
        let solution = dense::product(self.vectors.as_ref(), weights.as_ref())?;
        if self.wide {
            dense::product(self.problem.x.transpose(), solution.as_ref())
        } else {
            Ok(solution)
        }
    }

    /// A row's error when left out is its residual over one minus its leverage.
    fn leave_one_out(&self, penalties: &[f64]) -> Result<Vec<f64>, Error> {
        let (x, y) = (self.problem.x.as_ref(), self.problem.y.as_ref());
        let ((rows, targets), count) = (y.shape(), self.values.len());
        // When wide, both are taken without their common factor, the penalty, and nothing cancels.
        let shrinkage = Mat::from_fn(count, penalties.len(), |k, a| match self.wide {
            true => 1.0 / (self.values[k] + penalties[a]),
            false => self.shrinkage(k, penalties[a]),
        });
        let weights = Mat::from_fn(count, penalties.len() * targets, |k, column| {
            shrinkage[(k, column / targets)] * self.projections[(k, column % targets)]
        });
        let times = |a: MatRef<'_, f64>, b: &Mat<f64>| {
            let mut out = Mat::zeros(a.nrows(), b.ncols());
            matmul(out.rb_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
            out
        };
        let cycles = dense::cycles(rows, count, count + weights.ncols());
        let blocks = dense::map(dense::parts(rows, 256, 1 << 20), cycles, |part| {
            let mut basis = match self.wide {
                true => self.vectors.get(part.clone(), ..).to_owned(),
                false => times(x.get(part.clone(), ..), &self.vectors),
            };
            let fitted = times(basis.as_ref(), &weights);
            basis
                .col_iter_mut()
                .for_each(|column| dense::contiguous_mut(column).iter_mut().for_each(|u| *u *= *u));
            let leverages = times(basis.as_ref(), &shrinkage);
            let error = |i: usize, a: usize, j: usize| match (
                fitted[(i, a * targets + j)],
                leverages[(i, a)],
            ) {
                (residual, complement) if self.wide => residual / complement,
                (fit, leverage) => {
                    (y[(part.start + i, j)] - fit)
                        / (1.0 - 1.0 / rows as f64 - leverage).max(f64::EPSILON)
                }
            };
            let squares = |a| {
                (0..targets)
                    .flat_map(|j| (0..part.len()).map(move |i| error(i, a, j).powi(2)))
                    .sum()
            };
            Ok((0..penalties.len()).map(squares).collect::<Vec<f64>>())
        })?;
        let mean =
            |a: usize| blocks.iter().map(|sums| sums[a]).sum::<f64>() / (rows * targets) as f64;
        let errors: Vec<f64> = (0..penalties.len()).map(mean).collect();
        if errors.iter().all(|error| error.is_finite()) { Ok(errors) } else { Err(Error::Overflow) }
    }
}
