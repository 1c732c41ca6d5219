//! Choosing a penalty on rows that the fit did not see.

use faer::Mat;

use crate::centered::Centered;
use crate::folds::{check_folds, groups};
use crate::matrix::Data;
use crate::{Error, Fold, LeastSquares, Linear, Matrix, StreamingLeastSquares, dense};

/// A validation error must fall by this many times `1 / sqrt(rows)`, in its logarithm, to count as
/// evidence. Chance moves the errors of two related fits apart by less.
const EVIDENCE: f64 = 1.5;
/// Errors below this share of the targets' variance are those of rounding.
const EXACT: f64 = 1e-20;

/// A model whose penalty was chosen by validation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuned {
    /// The model, fitted on all rows with the chosen penalty.
    pub model: Linear,
    /// The penalty with the least validation error.
    pub penalty: f64,
    /// Each penalty that was tried, with its validation MSE.
    pub errors: Vec<(f64, f64)>,
    /// After leave-one-out, each target less its prediction without its row, as (row, target).
    /// Empty after validation on folds.
    pub left_out: Vec<f64>,
}

impl Tuned {
    /// `model` is that of the [`best`] penalty.
    pub(crate) fn new(model: Linear, penalties: Vec<f64>, errors: Vec<f64>) -> Self {
        Self {
            model,
            penalty: penalties[best(&errors)],
            errors: penalties.into_iter().zip(errors).collect(),
            left_out: Vec::new(),
        }
    }

    /// The validation MSE of the chosen penalty.
    pub fn error(&self) -> f64 {
        self.errors.iter().map(|&(_, error)| error).fold(f64::INFINITY, f64::min)
    }

    /// Whether this validates better than `other`, on the same `rows`, by more than chance or
    /// rounding would make it: by a factor of `exp(-1.5 / sqrt(rows))`.
    ///
    /// ```
    /// use roughfit_regression::{Matrix, Ridge};
    ///
    /// let y = Matrix::column(&[0.0, 1.0, 2.0, 3.0, 4.0]);
    /// let unrelated = Ridge::default().fit(Matrix::column(&[0.0, 1.0, 0.0, 1.0, 0.0]), y)?;
    /// assert!(Ridge::default().fit(y, y)?.clearly_beats(&unrelated, 5));
    /// # Ok::<(), roughfit_regression::Error>(())
    /// ```
    pub fn clearly_beats(&self, other: &Self, rows: usize) -> bool {
        // The heaviest penalty comes first, and leaves about the targets' variance.
        let rounding = EXACT * other.errors.first().map_or(0.0, |&(_, error)| error);
        is_clear_gain(self.error() + rounding, other.error(), rows)
    }
}

/// Whether a validation `error` on so many `rows` is below the `other` by more than chance.
pub(crate) fn is_clear_gain(error: f64, other: f64, rows: usize) -> bool {
    error < other * (-EVIDENCE / (rows as f64).sqrt()).exp()
}

/// Standardising would blow up a column of rounding errors, so faint columns are fitted only where
/// they clearly help. `fit` takes the problem, and the columns that have been cleared from it.
pub(crate) fn with_faint_columns_on_evidence(
    mut problem: Centered,
    standardizes: bool,
    fit: impl Fn(Centered, &[usize]) -> Result<Tuned, Error>,
) -> Result<Tuned, Error> {
    let faint = if standardizes { problem.faint_columns() } else { Vec::new() };
    if faint.is_empty() {
        return fit(problem, &[]);
    }
    let rows = problem.observations;
    let with = fit(problem.clone(), &[])?;
    problem.clear(&faint);
    let without = fit(problem, &faint)?;
    Ok(if with.clearly_beats(&without, rows) { with } else { without })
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

    /// More to try, given the validation `errors` of those `tried`, and the least penalty that any
    /// fold would try for itself.
    fn further_penalties(
        &self,
        _: &Centered,
        _tried: &[f64],
        _errors: &[f64],
        _least: f64,
    ) -> Vec<f64> {
        Vec::new()
    }

    /// What a fold multiplies the whole problem's penalties by.
    fn penalty_factor(&self, _fold: &Centered, _whole: &Centered) -> f64 {
        1.0
    }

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

/// One part of a fold's test.
struct Tested {
    rows: usize,
    /// Each model's MSE.
    errors: Vec<f64>,
}

/// A path of penalties on the whole problem, which gives the models, or on one fold.
struct Trial {
    models: Vec<Linear>,
    tested: Vec<Tested>,
    /// The end of the path that the fold would take for itself.
    least_penalty: f64,
}

/// Picks from the `whole` problem's path. For each fold, `train` gives the problem, and `test`
/// scores some models.
fn tune(
    solver: &impl Penalised,
    (whole, folds): (Centered, &[Fold]),
    train: impl Fn(&[usize]) -> Result<Centered, Error> + Sync,
    test: impl Fn(&[usize], &[Linear]) -> Result<Vec<Tested>, Error> + Sync,
) -> Result<Tuned, Error> {
    with_faint_columns_on_evidence(whole, solver.standardizes(), |mut whole, cleared| {
        // Every fold takes the whole problem's scales. With its own, one large row would make a
        // penalty mean something else in the fold that leaves it out.
        let scales = whole.standardize(solver.standardizes())?;
        let validate = |fold: Option<&Fold>, penalties: &[f64]| {
            let Some(fold) = fold else {
                let models = solver.models(&whole, &scales, penalties)?;
                return Ok(Trial { models, tested: Vec::new(), least_penalty: f64::INFINITY });
            };
            let mut problem = train(&fold.train)?;
            Error::check_rows(2, problem.observations)?;
            problem.clear_constants()?;
            problem.clear(cleared);
            problem.divide(&scales);
            let factor = solver.penalty_factor(&problem, &whole);
            let own: Vec<f64> = penalties.iter().map(|penalty| factor * penalty).collect();
            let tested = test(&fold.test, &solver.models(&problem, &scales, &own)?)?;
            let least_penalty =
                solver.path_penalties(&problem)?.into_iter().fold(f64::INFINITY, f64::min);
            Ok(Trial { models: Vec::new(), tested, least_penalty })
        };
        let mut penalties = solver.path_penalties(&whole)?;
        loop {
            let tasks = [None].into_iter().chain(folds.iter().map(Some)).collect();
            let mut trials = dense::map(tasks, f64::INFINITY, |fold| validate(fold, &penalties))?;
            let errors =
                pooled_errors(trials.iter().flat_map(|trial| &trial.tested), penalties.len())?;
            let least =
                trials.iter().map(|trial| trial.least_penalty).fold(f64::INFINITY, f64::min);
            let further = solver.further_penalties(&whole, &penalties, &errors, least);
            if further.is_empty() {
                return Ok(Tuned::new(
                    trials[0].models.swap_remove(best(&errors)),
                    penalties,
                    errors,
                ));
            }
            penalties.extend(further);
        }
    })
}

/// The MSE of each of so many `models` over all parts.
fn pooled_errors<'a>(
    parts: impl Iterator<Item = &'a Tested> + Clone,
    models: usize,
) -> Result<Vec<f64>, Error> {
    let rows = parts.clone().map(|part| part.rows).sum::<usize>();
    Error::check_rows(1, rows)?;
    let total = |k: usize| parts.clone().map(|part| part.rows as f64 * part.errors[k]).sum::<f64>();
    Ok((0..models).map(|k| total(k) / rows as f64).collect())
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
        if finite { Ok(vec![Tested { rows: rows.len(), errors }]) } else { Err(Error::Overflow) }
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
            Ok(Tested { rows: state.rows(), errors: errors.collect::<Result<_, Error>>()? })
        };
        taken.iter().map(|&k| errors(states[k])).collect()
    };
    tune(solver, (train(&(0..states.len()).collect::<Vec<_>>())?, folds), train, test)
}
