//! How good predictions are.

use crate::matrix::Data;
use crate::{Error, Matrix};

/// Scores of predicted numbers. With several targets, each is the mean over the targets.
///
/// ```
/// use roughfit_regression::{Matrix, Scores};
///
/// let scores = Scores::new(Matrix::column(&[0.0, 4.0]), Matrix::column(&[1.0, 3.0]))?;
/// assert_eq!(scores, Scores { mse: 1.0, r2: 0.75 });
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Scores {
    /// The mean squared error.
    pub mse: f64,
    /// `1 - mse / variance of the actual values`. If those are constant, it is 1 for exact
    /// predictions and 0 for others.
    pub r2: f64,
}

impl Scores {
    /// Compares two matrices of shape (rows, targets).
    pub fn new(actual: Matrix<'_>, predicted: Matrix<'_>) -> Result<Self, Error> {
        Error::check_count("targets", predicted.columns(), actual.columns())?;
        predicted.check_finite("predictions")?;
        let data = Data::new(predicted, actual, None)?;
        Error::check_rows(1, data.rows())?;
        let means = data.means(0..data.rows()).split_off(actual.columns());
        let mut sums = Vec::new();
        for (j, mean) in means.iter().enumerate() {
            let deviations = actual.iter().map(|y| y[j] - mean);
            Error::check_spread(deviations.clone().fold(0.0, |most, gap| gap.abs().max(most)))?;
            let errors = actual.iter().zip(predicted.iter()).map(|(y, p)| (y[j] - p[j]).powi(2));
            sums.push((errors.sum(), deviations.map(|gap| gap * gap).sum()));
        }
        Self::from_sums(sums, data.rows() as f64)
    }

    /// From each target's sums of squared errors and of squared deviations.
    pub(crate) fn from_sums(sums: Vec<(f64, f64)>, weight: f64) -> Result<Self, Error> {
        let r2 = |&(error, total): &(f64, f64)| {
            if total > 0.0 { 1.0 - error / total } else { f64::from(error == 0.0) }
        };
        let scores = Self {
            mse: sums.iter().map(|sums| sums.0).sum::<f64>() / (weight * sums.len() as f64),
            r2: sums.iter().map(r2).sum::<f64>() / sums.len() as f64,
        };
        if scores.mse.is_finite() && scores.r2.is_finite() {
            Ok(scores)
        } else {
            Err(Error::Overflow)
        }
    }
}

/// The share of predicted labels that are right.
///
/// ```
/// assert_eq!(roughfit_regression::accuracy(&["a", "b"], &["a", "a"]), Ok(0.5));
/// ```
pub fn accuracy<Label: PartialEq>(actual: &[Label], predicted: &[Label]) -> Result<f64, Error> {
    Error::check_count("predictions", actual.len(), predicted.len())?;
    Error::check_rows(1, actual.len())?;
    Ok(actual.iter().zip(predicted).filter(|(a, b)| a == b).count() as f64 / actual.len() as f64)
}
