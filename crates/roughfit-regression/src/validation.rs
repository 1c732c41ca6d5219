//! Choosing a penalty on rows that the fit did not see.

use faer::Mat;

use crate::centered::Centered;
use crate::folds::{check_folds, groups};
use crate::matrix::Data;
use crate::{Error, Fold, LeastSquares, Linear, Matrix, StreamingLeastSquares, dense};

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

impl Tuned {
    /// `model` is that of the [`best`] penalty.
    pub(crate) fn new(model: Linear, penalties: Vec<f64>, errors: Vec<f64>) -> Self {
        Self {
            model,
            penalty: penalties[best(&errors)],
            errors: penalties.into_iter().zip(errors).collect(),
        }
    }
}

/// The position of the first least error.
pub(crate) fn best(errors: &[f64]) -> usize {
    (0..errors.len()).fold(0, |best, index| if errors[index] < errors[best] { index } else { best })
}

/// A regression that is solved along a path of penalties.
pub(crate) trait Penalised: Sync {
    fn standardizes(&self) -> bool;

    /// The penalties to try on a problem whose columns are already scaled.
    fn path_penalties(&self, problem: &Centered) -> Result<Vec<f64>, Error>;

    /// For each penalty, the coefficients as (feature, target).
    fn solve(&self, problem: &Centered, penalties: &[f64]) -> Result<Vec<Mat<f64>>, Error>;

    fn models(
        &self,
        problem: &Centered,
        scales: &[f64],
        penalties: &[f64],
    ) -> Result<Vec<Linear>, Error> {
        let solutions = self.solve(problem, penalties)?;
        solutions.iter().map(|found| problem.model(found.as_ref(), scales)).collect()
    }
}

/// Picks from the `whole` problem's path. For each fold, `train` gives the problem, and `test`
/// the number of test rows and each model's MSE on them.
fn tune(
    solver: &impl Penalised,
    (mut whole, folds): (Centered, &[Fold]),
    train: impl Fn(&[usize]) -> Result<Centered, Error> + Sync,
    test: impl Fn(&[usize], &[Linear]) -> Result<Vec<(usize, Vec<f64>)>, Error> + Sync,
) -> Result<Tuned, Error> {
    let scales = whole.standardize(solver.standardizes())?;
    let penalties = solver.path_penalties(&whole)?;
    let tasks = [None].into_iter().chain(folds.iter().map(Some)).collect();
    let mut results = dense::map(tasks, f64::INFINITY, |fold| {
        let Some(fold) = fold else {
            return Ok((solver.models(&whole, &scales, &penalties)?, Vec::new()));
        };
        let mut problem = train(&fold.train)?;
        Error::check_rows(2, problem.observations)?;
        let scales = problem.standardize(solver.standardizes())?;
        Ok((Vec::new(), test(&fold.test, &solver.models(&problem, &scales, &penalties)?)?))
    })?;
    let parts = || results.iter().flat_map(|(_, parts)| parts);
    let rows = parts().map(|(rows, _)| rows).sum::<usize>();
    Error::check_rows(1, rows)?;
    let error = |k: usize| {
        parts().map(|(rows, errors)| *rows as f64 * errors[k]).sum::<f64>() / rows as f64
    };
    let errors: Vec<f64> = (0..penalties.len()).map(error).collect();
    Ok(Tuned::new(results[0].0.swap_remove(best(&errors)), penalties, errors))
}

/// Cross-validates over rows in memory.
pub(crate) fn tune_folds(
    solver: &impl Penalised,
    x: Matrix<'_>,
    y: Matrix<'_>,
    folds: &[Fold],
) -> Result<Tuned, Error> {
    check_folds(folds.len(), 1)?;
    folds.iter().try_for_each(|fold| fold.check(x, y))?;
    let data = Data::new(x, y, None)?;
    Error::check_rows(2, data.rows())?;
    let (features, targets) = (x.columns(), y.columns());
    // Folds share most of their rows, so tall data are factored once, in groups.
    let most = x.rows() / StreamingLeastSquares::worth_factoring(features);
    if let Some((groups, folds)) = groups(x.rows(), folds, most) {
        let states = dense::map(groups, f64::INFINITY, |rows| {
            let mut state = StreamingLeastSquares::new(LeastSquares::default(), features, targets);
            let (x, y) = (x.pick(&rows), y.pick(&rows));
            state.push(Matrix::new(&x, features)?, Matrix::new(&y, targets)?, None)?;
            Ok(state)
        })?;
        return tune_states(solver, &states.iter().collect::<Vec<_>>(), &folds, features);
    }
    let train = |rows: &[usize]| {
        let (x, y) = (x.pick(rows), y.pick(rows));
        Centered::new(Data::new(Matrix::new(&x, features)?, Matrix::new(&y, targets)?, None)?, true)
    };
    let test = |rows: &[usize], models: &[Linear]| {
        Error::check_rows(1, rows.len())?;
        let all = |part: fn(&Linear) -> &[f64]| models.iter().flat_map(part).copied().collect();
        let stacked = Linear::new(all(Linear::coefficients), all(Linear::intercepts))?;
        let predicted = stacked.predict(Matrix::new(&x.pick(rows), features)?)?;
        let mut errors = vec![0.0; models.len()];
        for (predicted, &row) in predicted.chunks(stacked.targets()).zip(rows) {
            for (error, predicted) in errors.iter_mut().zip(predicted.chunks(targets)) {
                let squares = predicted.iter().zip(y.row(row)).map(|(a, b)| (a - b).powi(2));
                *error += squares.sum::<f64>() / (rows.len() * targets) as f64;
            }
        }
        let finite = errors.iter().all(|error| error.is_finite());
        if finite { Ok(vec![(rows.len(), errors)]) } else { Err(Error::Overflow) }
    };
    tune(solver, (Centered::new(data, true)?, folds), train, test)
}

/// Validates on each streamed fold in turn.
pub(crate) fn tune_streamed(
    solver: &impl Penalised,
    folds: &[StreamingLeastSquares],
    leading: usize,
) -> Result<Tuned, Error> {
    let states: Vec<&StreamingLeastSquares> = folds.iter().filter(|fold| fold.rows() > 0).collect();
    check_folds(states.len(), 2)?;
    tune_states(solver, &states, &Fold::k_fold(states.len(), states.len())?, leading)
}

/// Here `folds` split the `states`, not the rows.
fn tune_states(
    solver: &impl Penalised,
    states: &[&StreamingLeastSquares],
    folds: &[Fold],
    leading: usize,
) -> Result<Tuned, Error> {
    let train = |taken: &[usize]| {
        let mut states = taken.iter().map(|&k| states[k].clone());
        let mut all = states.next().ok_or(Error::TooFewRows { needed: 2, rows: 0 })?;
        states.try_for_each(|state| all.merge(state))?;
        all.centered(leading)
    };
    let test = |taken: &[usize], models: &[Linear]| {
        let errors = |state: &StreamingLeastSquares| {
            let errors = models.iter().map(|model| Ok(state.score(model)?.mse));
            Ok((state.rows(), errors.collect::<Result<_, Error>>()?))
        };
        taken.iter().map(|&k| errors(states[k])).collect()
    };
    tune(solver, (train(&(0..states.len()).collect::<Vec<_>>())?, folds), train, test)
}
