//! Splitting rows for validation.

use std::ops::Range;

use roughfit_compute::require_memory;

use crate::{Error, Linear, Matrix, Scores};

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
        require_memory::<usize>(&[count, rows, 2])?;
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
        require_memory::<usize>(&[count, rows])?;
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
        self.check(x, y)?;
        let [train, test] = [&self.train, &self.test].map(|rows| (x.pick(rows), y.pick(rows)));
        let model = fit(Matrix::new(&train.0, x.columns())?, Matrix::new(&train.1, y.columns())?)?;
        model.score(Matrix::new(&test.0, x.columns())?, Matrix::new(&test.1, y.columns())?)
    }

    pub(crate) fn check(&self, x: Matrix<'_>, y: Matrix<'_>) -> Result<(), Error> {
        Error::check_count("rows of targets", x.rows(), y.rows())?;
        let last = self.train.iter().chain(&self.test).max();
        Error::check_rows(last.map_or(0, |row| row.saturating_add(1)), x.rows())
    }
}

/// Rows that every fold treats alike, and the folds as splits of those groups. None if there are
/// more than `most` groups, or a fold takes some row twice.
pub(crate) fn groups(
    rows: usize,
    folds: &[Fold],
    most: usize,
) -> Option<(Vec<Vec<usize>>, Vec<Fold>)> {
    let (mut group_of, mut count) = (vec![0; rows], 1);
    for taken in folds.iter().flat_map(|fold| [&fold.train, &fold.test]) {
        group_of.iter_mut().for_each(|group| *group *= 2);
        for &row in taken {
            group_of[row] = (group_of[row] % 2 == 0).then_some(group_of[row] + 1)?;
        }
        let mut numbers = vec![None; 2 * std::mem::take(&mut count)];
        for group in &mut group_of {
            *group = *numbers[*group].get_or_insert(count);
            count = count.max(*group + 1);
        }
        (count <= most).then_some(())?;
    }
    let mut groups = vec![Vec::new(); count];
    (0..rows).for_each(|row| groups[group_of[row]].push(row));
    let of = |taken: &[usize]| {
        let firsts = taken.iter().filter(|&&row| groups[group_of[row]][0] == row);
        firsts.map(|&row| group_of[row]).collect()
    };
    let folds =
        folds.iter().map(|fold| Fold { train: of(&fold.train), test: of(&fold.test) }).collect();
    Some((groups, folds))
}

pub(crate) fn check_folds(count: usize, least: usize) -> Result<(), Error> {
    if count >= least {
        return Ok(());
    }
    let allowed = if least == 1 { "at least 1" } else { "at least 2" };
    Err(Error::Setting { setting: "the number of folds", allowed, value: count as f64 })
}
