//! Classification by ridge regression.

use crate::{Error, Linear, Matrix, Ridge};

/// Regresses +1 for each row's class and -1 for the others, and predicts the highest score.
///
/// ```
/// use roughfit_regression::{Matrix, Ridge, RidgeClassifier};
///
/// let x = Matrix::column(&[-2.0, -1.0, 1.0, 2.0]);
/// let classifier = RidgeClassifier::fit(&Ridge::default(), x, &[0, 0, 1, 1])?;
/// assert_eq!(classifier.predict(Matrix::column(&[-3.0, 0.5]))?, [0, 1]);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct RidgeClassifier {
    /// Its targets are the classes' scores.
    pub model: Linear,
    /// The penalty with the least leave-one-out error of those scores.
    pub penalty: f64,
}

impl RidgeClassifier {
    /// `classes` numbers each row's class, from 0 and below the number of rows.
    pub fn fit(ridge: &Ridge, x: Matrix<'_>, classes: &[usize]) -> Result<Self, Error> {
        let y = Self::encode(classes)?;
        let tuned = ridge.fit(x, Matrix::new(&y, y.len() / classes.len())?)?;
        Ok(Self { model: tuned.model, penalty: tuned.penalty })
    }

    /// Each row's class.
    pub fn predict(&self, x: Matrix<'_>) -> Result<Vec<usize>, Error> {
        Ok(self.model.predict(x)?.chunks(self.model.targets()).map(Self::winner).collect())
    }

    /// The targets that are regressed, as (row, class).
    pub fn encode(classes: &[usize]) -> Result<Vec<f64>, Error> {
        let count = classes.iter().max().map_or(1, |last| last.saturating_add(1));
        Error::check_rows(count, classes.len())?;
        let mut y = roughfit_compute::zeroed(&[classes.len(), count])?;
        for (row, &class) in y.chunks_mut(count).zip(classes) {
            row.fill(-1.0);
            row[class] = 1.0;
        }
        Ok(y)
    }

    /// The first class with the highest of one row's scores.
    pub fn winner(scores: &[f64]) -> usize {
        (0..scores.len())
            .fold(0, |best, class| if scores[class] > scores[best] { class } else { best })
    }
}
