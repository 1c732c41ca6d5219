//! A fitted linear model.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use roughfit_compute::zeroed;

use crate::{Error, Matrix, Scores, dense};

/// `y = intercept + x . coefficients`, for each target, in the caller's units.
///
/// ```
/// use roughfit_regression::{Linear, Matrix};
///
/// let model = Linear::new(vec![2.0, -1.0], vec![10.0])?;
/// assert_eq!(model.predict(Matrix::new(&[1.0, 1.0, 0.0, 3.0], 2)?)?, [11.0, 7.0]);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(try_from = "Unchecked"))]
pub struct Linear {
    coefficients: Vec<f64>,
    intercepts: Vec<f64>,
}

#[cfg(feature = "serde")]
#[derive(serde::Deserialize)]
struct Unchecked {
    coefficients: Vec<f64>,
    intercepts: Vec<f64>,
}

#[cfg(feature = "serde")]
impl TryFrom<Unchecked> for Linear {
    type Error = Error;

    fn try_from(parts: Unchecked) -> Result<Self, Error> {
        Self::new(parts.coefficients, parts.intercepts)
    }
}

impl Linear {
    /// Takes coefficients as (target, feature), and an intercept for each target.
    pub fn new(coefficients: Vec<f64>, intercepts: Vec<f64>) -> Result<Self, Error> {
        let features = coefficients.len() / intercepts.len().max(1);
        let rows = Matrix::new(&coefficients, features)?;
        Error::check_count("rows of coefficients", intercepts.len(), rows.rows())?;
        rows.check_finite("coefficients")?;
        Matrix::column(&intercepts).check_finite("intercepts")?;
        Ok(Self { coefficients, intercepts })
    }

    /// As (target, feature).
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// One for each target.
    pub fn intercepts(&self) -> &[f64] {
        &self.intercepts
    }

    /// The number of features.
    pub fn features(&self) -> usize {
        self.coefficients.len() / self.targets()
    }

    /// The number of targets.
    pub fn targets(&self) -> usize {
        self.intercepts.len()
    }

    /// As (feature, target).
    pub(crate) fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.coefficients, self.features(), self.targets())
    }

    /// Maps (rows, features) to (rows, targets).
    pub fn predict(&self, x: Matrix<'_>) -> Result<Vec<f64>, Error> {
        Error::check_count("features", self.features(), x.columns())?;
        let mut y = zeroed(&[x.rows(), self.targets()])?;
        y.chunks_mut(self.targets()).for_each(|row| row.copy_from_slice(&self.intercepts));
        let out = MatMut::from_row_major_slice_mut(&mut y, x.rows(), self.targets());
        dense::by_rows(
            out,
            dense::cycles(x.rows(), x.columns(), self.targets().max(4)),
            |rows, block| {
                matmul(block, Accum::Add, x.slice(rows).faer(), self.matrix(), 1.0, Par::Seq);
            },
        );
        if y.iter().all(|value| value.is_finite()) {
            return Ok(y);
        }
        x.check_finite("features")?;
        Err(Error::Overflow)
    }

    /// The scores of the predictions for `x` against `y`.
    pub fn score(&self, x: Matrix<'_>, y: Matrix<'_>) -> Result<Scores, Error> {
        Scores::new(y, Matrix::new(&self.predict(x)?, self.targets())?)
    }
}
