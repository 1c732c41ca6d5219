//! Choosing a penalty on rows that the fit did not see.

use std::ops::Range;

use crate::centered::Centered;
use crate::matrix::Data;
use crate::{Error, Linear, Matrix, Scores, StreamingFit, dense};

/// A model whose penalty was chosen by validation.
#[derive(Clone, Debug, PartialEq)]
pub struct Tuned {
    /// The model, fitted on all rows with the chosen penalty.
    pub model: Linear,
    /// The penalty with the least validation error.
    pub penalty: f64,
    /// Each penalty that was tried, with its validation MSE.
    pub errors: Vec<(f64, f64)>,
}

/// The position of the first least error.
pub(crate) fn best(errors: &[f64]) -> usize {
    (0..errors.len()).fold(0, |best, index| if errors[index] < errors[best] { index } else { best })
}

/// A split of rows into those that train and those that test.
///
/// ```
/// use roughfit_regression::{Fold, LeastSquares, Matrix};
///
/// let values: Vec<f64> = (0..12).map(f64::from).collect();
/// let (x, y) = (Matrix::column(&values), Matrix::column(&values));
/// for fold in Fold::time_ordered(12, 3, 1)? {
///     let scores = fold.score(x, y, |x, y| Ok(LeastSquares::default().fit(x, y)?.model))?;
///     assert!(scores.mse < 1e-20);
/// }
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    /// The rows to fit on.
    pub train: Vec<usize>,
    /// The rows to score on.
    pub test: Vec<usize>,
}

impl Fold {
    /// `count` folds for independent rows. Fold `k` tests rows `k, k + count, ...`, so that rows
    /// sorted by their target do no harm.
    pub fn k_fold(rows: usize, count: usize) -> Result<Vec<Self>, Error> {
        check_folds(count, 2)?;
        Error::check_rows(count, rows)?;
        let fold = |k| {
            let (test, train) = (0..rows).partition(|row| row % count == k);
            Self { train, test }
        };
        Ok((0..count).map(fold).collect())
    }

    /// `count` folds that test consecutive blocks, each trained on what came at least `gap` rows
    /// before it. For forecasts, make the gap as long as the horizon.
    pub fn time_ordered(rows: usize, count: usize, gap: usize) -> Result<Vec<Self>, Error> {
        check_folds(count, 1)?;
        Error::check_rows(count.saturating_add(gap).saturating_add(1), rows)?;
        let cut = |k: usize| gap + k * (rows - gap) / (count + 1);
        let all = |range: Range<usize>| range.collect();
        Ok((1..=count)
            .map(|k| Self { train: all(0..cut(k) - gap), test: all(cut(k)..cut(k + 1)) })
            .collect())
    }

    /// Scores on the test rows what `fit` makes of the training rows.
    pub fn score(
        &self,
        x: Matrix<'_>,
        y: Matrix<'_>,
        fit: impl FnOnce(Matrix<'_>, Matrix<'_>) -> Result<Linear, Error>,
    ) -> Result<Scores, Error> {
        Ok(self.score_all(x, y, |x, y| Ok(vec![fit(x, y)?]))?[0])
    }

    fn score_all(
        &self,
        x: Matrix<'_>,
        y: Matrix<'_>,
        fit: impl FnOnce(Matrix<'_>, Matrix<'_>) -> Result<Vec<Linear>, Error>,
    ) -> Result<Vec<Scores>, Error> {
        Error::check_count("rows of targets", x.rows(), y.rows())?;
        Error::check_rows(
            self.train.iter().chain(&self.test).max().map_or(0, |row| row + 1),
            x.rows(),
        )?;
        let pick = |matrix: Matrix<'_>, rows: &[usize]| {
            rows.iter().map(|&row| matrix.row(row)).collect::<Vec<_>>().concat()
        };
        let [train, test] = [&self.train, &self.test].map(|rows| (pick(x, rows), pick(y, rows)));
        let models = fit(Matrix::new(&train.0, x.columns())?, Matrix::new(&train.1, y.columns())?)?;
        let (x, y) = (Matrix::new(&test.0, x.columns())?, Matrix::new(&test.1, y.columns())?);
        models.iter().map(|model| model.score(x, y)).collect()
    }
}

fn check_folds(count: usize, least: usize) -> Result<(), Error> {
    if count >= least {
        return Ok(());
    }
    let allowed = if least == 1 { "at least 1" } else { "at least 2" };
    Err(Error::Setting { setting: "the number of folds", allowed, value: count as f64 })
}

/// The penalties of a path, with a model for each.
pub(crate) type Path = (Vec<f64>, Vec<Linear>);

/// Picks from the whole data's path by each fold's number of test rows and scores along it.
fn tune((penalties, mut models): Path, folds: Vec<(usize, Vec<Scores>)>) -> Tuned {
    let rows = folds.iter().map(|fold| fold.0).sum::<usize>() as f64;
    let error = |k: usize| {
        folds.iter().map(|(count, scores)| *count as f64 * scores[k].mse).sum::<f64>() / rows
    };
    let errors: Vec<f64> = (0..penalties.len()).map(error).collect();
    let best = best(&errors);
    Tuned {
        model: models.swap_remove(best),
        penalty: penalties[best],
        errors: penalties.into_iter().zip(errors).collect(),
    }
}

/// Cross-validates over rows in memory. `path` takes the penalties to use, once they are known.
pub(crate) fn tune_folds(
    x: Matrix<'_>,
    y: Matrix<'_>,
    folds: &[Fold],
    path: impl Fn(Centered, Option<&[f64]>) -> Result<Path, Error> + Sync,
) -> Result<Tuned, Error> {
    check_folds(folds.len(), 1)?;
    let solve = |x: Matrix<'_>, y: Matrix<'_>, known: Option<&[f64]>| {
        Error::check_rows(2, x.rows())?;
        path(Centered::new(Data::new(x, y, None)?, true)?, known)
    };
    let whole = solve(x, y, None)?;
    let scored = dense::map(folds.iter().collect(), f64::INFINITY, |fold| {
        Ok((fold.test.len(), fold.score_all(x, y, |x, y| Ok(solve(x, y, Some(&whole.0))?.1))?))
    })?;
    Ok(tune(whole, scored))
}

/// As [`tune_folds`], over streamed folds.
pub(crate) fn tune_streamed(
    folds: &[StreamingFit],
    leading: usize,
    path: impl Fn(Centered, Option<&[f64]>) -> Result<Path, Error>,
) -> Result<Tuned, Error> {
    let folds: Vec<&StreamingFit> = folds.iter().filter(|fold| fold.rows() > 0).collect();
    check_folds(folds.len(), 2)?;
    let without = |left_out: Option<usize>| {
        let mut others =
            (0..folds.len()).filter(|&k| Some(k) != left_out).map(|k| folds[k].clone());
        let mut all = others.next().expect("there are at least two folds");
        others.try_for_each(|fold| all.merge(fold))?;
        all.centered(leading)
    };
    let whole = path(without(None)?, None)?;
    let scored = folds.iter().enumerate().map(|(k, fold)| {
        let (_, models) = path(without(Some(k))?, Some(&whole.0))?;
        Ok((
            fold.rows(),
            models.iter().map(|model| fold.score(model)).collect::<Result<_, Error>>()?,
        ))
    });
    let scored = scored.collect::<Result<_, Error>>()?;
    Ok(tune(whole, scored))
}
