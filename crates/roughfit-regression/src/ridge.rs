//! Ridge regression, with exact leave-one-out errors along a path of penalties.

mod refinement;
mod spectrum;
mod tridiagonal;

use faer::Mat;

use self::spectrum::Spectrum;
use crate::centered::Centered;
use crate::matrix::Data;
use crate::validation::{
    Penalised, Tuned, best, tune_folds, tune_streamed, with_faint_columns_on_evidence,
};
use crate::{Error, Fold, Matrix, StreamingLeastSquares, dense};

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
        let problem = Centered::new(data, true)?;
        with_faint_columns_on_evidence(problem, self.standardize, |problem, _| self.tune(problem))
    }

    /// Chooses the penalty by leave-one-out.
    fn tune(&self, mut problem: Centered) -> Result<Tuned, Error> {
        let scales = problem.standardize(self.standardize)?;
        let squares = problem.x.squared_norm_l2();
        let mut penalties = self.penalties(squares, HALF_DECADES[0])?;
        if let Some(path) = tridiagonal::leave_one_out(&problem, &penalties)? {
            let coefficients = dense::product(problem.x.transpose(), path.weights.as_ref())?;
            let model = problem.model(coefficients.as_ref(), &scales)?;
            return Ok(Tuned {
                left_out: path.left_out,
                ..Tuned::new(model, penalties, path.errors)
            });
        }
        let mut spectrum = Spectrum::new(&problem, &penalties)?;
        let mut errors = spectrum.leave_one_out(&penalties)?;
        if self.penalties.is_none() && best(&errors) == errors.len() - 1 && !spectrum.wide {
            penalties = self.penalties(squares, HALF_DECADES[1])?;
            if !spectrum.serves(&penalties) {
                spectrum = Spectrum::exact(&problem)?;
            }
            errors = spectrum.leave_one_out(&penalties)?;
        }
        let penalty = penalties[best(&errors)];
        let model = problem.model(spectrum.coefficients(penalty)?.as_ref(), &scales)?;
        Ok(Tuned { left_out: spectrum.left_out(penalty)?, ..Tuned::new(model, penalties, errors) })
    }

    /// As [`Self::fit`], but validates on `folds`. Rows that overlap in time need this, because
    /// their neighbours give away a row that is left out.
    pub fn fit_validated(
        &self,
        x: Matrix<'_>,
        y: Matrix<'_>,
        folds: &[Fold],
    ) -> Result<Tuned, Error> {
        tune_folds(self, x, y, folds)
    }

    /// Fits the first `leading` features of streamed rows, validating on each fold in turn.
    pub fn fit_streamed(
        &self,
        folds: &[StreamingLeastSquares],
        leading: usize,
    ) -> Result<Tuned, Error> {
        tune_streamed(self, folds, leading)
    }

    /// Kernel ridge, tuned by leave-one-out, from the symmetric `gram` of the training rows. The
    /// model's features are a new row's kernels with those rows. Nothing is standardised.
    ///
    /// ```
    /// use roughfit_regression::{Matrix, Ridge};
    ///
    /// let gram = Matrix::new(&[0.0, 0.0, 0.0, 0.0, 1.0, 2.0, 0.0, 2.0, 4.0], 3)?; // of 0, 1 and 2
    /// let model = Ridge::default().fit_kernel(gram, Matrix::column(&[1.0, 3.0, 5.0]))?.model;
    /// assert!((model.predict(Matrix::new(&[0.0, 3.0, 6.0], 3)?)?[0] - 7.0).abs() < 1e-5);
    /// # Ok::<(), roughfit_regression::Error>(())
    /// ```
    pub fn fit_kernel(&self, gram: Matrix<'_>, y: Matrix<'_>) -> Result<Tuned, Error> {
        Error::check_count("columns in the Gram matrix", gram.rows(), gram.columns())?;
        Error::check_rows(2, gram.rows())?;
        let problem = Centered::new(Data::new(gram, y, None)?, true)?;
        problem.check_targets()?;
        let spectrum = Spectrum::of_kernel(&problem)?;
        let penalties = self.penalties(spectrum.values.iter().sum(), HALF_DECADES[0] + 4)?;
        let errors = spectrum.leave_one_out(&penalties)?;
        let penalty = penalties[best(&errors)];
        let model = problem.model(spectrum.solution(penalty)?.as_ref(), &vec![1.0; gram.rows()])?;
        Ok(Tuned { left_out: spectrum.left_out(penalty)?, ..Tuned::new(model, penalties, errors) })
    }

    fn penalties(&self, squares: f64, half_decades: i32) -> Result<Vec<f64>, Error> {
        if let Some(penalties) = &self.penalties {
            return Error::check_penalties(penalties).map(|()| penalties.clone());
        }
        let top = if squares > 0.0 { squares } else { 1.0 };
        Ok((-4..half_decades).map(|k| top * 10_f64.powf(-0.5 * f64::from(k))).collect())
    }
}

impl Penalised for Ridge {
    fn standardizes(&self) -> bool {
        self.standardize
    }

    fn path_penalties(&self, problem: &Centered) -> Result<Vec<f64>, Error> {
        let is_tall = problem.observations > problem.x.ncols();
        self.penalties(problem.x.squared_norm_l2(), HALF_DECADES[usize::from(is_tall)])
    }

    /// Default penalties are shares of the features' size. The early folds of a growing series are
    /// small, and at the whole's penalties they would hide all overfitting.
    fn penalty_factor(&self, fold: &Centered, whole: &Centered) -> f64 {
        let mean_square = |own: &Centered| own.x.squared_norm_l2() / own.observations as f64;
        let factor = mean_square(fold) / mean_square(whole);
        if self.penalties.is_none() && factor.is_normal() { factor } else { 1.0 }
    }

    fn solve(&self, problem: &Centered, penalties: &[f64]) -> Result<Vec<Mat<f64>>, Error> {
        let spectrum = Spectrum::new(problem, penalties)?;
        penalties.iter().map(|&penalty| spectrum.coefficients(penalty)).collect()
    }
}
