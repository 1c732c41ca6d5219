//! Regression.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use roughfit_regression::{
    ElasticNet, Fit, Fold, LeastSquares, Linear, Ridge, Scores, StreamingLeastSquares, Tuned,
};

use crate::arrays::{Array, c_slice, matrix};
use crate::error::Result;
use crate::threads::{run, run_sized};

type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;
/// The coefficients as (target, feature), and the intercepts.
type Parameters = (Vec<f64>, Vec<f64>);
/// With the rank and any standard errors.
type Solved = (Parameters, usize, Option<Parameters>);
/// With the chosen penalty, and each penalty's error.
type Chosen = (Parameters, f64, Vec<(f64, f64)>);

fn parameters(model: &Linear) -> Parameters {
    (model.coefficients().to_vec(), model.intercepts().to_vec())
}

fn solved(fit: Fit) -> Solved {
    (
        parameters(&fit.model),
        fit.rank,
        fit.standard_errors.map(|errors| (errors.coefficients, errors.intercepts)),
    )
}

fn chosen(tuned: Tuned) -> Chosen {
    (parameters(&tuned.model), tuned.penalty, tuned.errors)
}

#[pyfunction]
pub fn least_squares(
    py: Python<'_>,
    x: Array<'_>,
    y: Array<'_>,
    weights: Weights<'_>,
    intercept: bool,
) -> Result<Solved> {
    let (x, y, weights) =
        (matrix(&x)?, matrix(&y)?, weights.as_ref().map(|weights| c_slice!(weights)).transpose()?);
    let (solver, size) =
        (LeastSquares { intercept }, x.rows() as f64 * (x.columns() as f64 + 10.0).powi(2));
    run_sized(py, size, || {
        Ok(solved(
            weights
                .map_or_else(|| solver.fit(x, y), |weights| solver.fit_weighted(x, y, weights))?,
        ))
    })
}

#[pyfunction]
pub fn ridge(
    py: Python<'_>,
    x: Array<'_>,
    y: Array<'_>,
    penalties: Option<Vec<f64>>,
    standardize: bool,
) -> Result<Chosen> {
    let (x, y) = (matrix(&x)?, matrix(&y)?);
    run(py, || Ok(chosen(Ridge { penalties, standardize }.fit(x, y)?)))
}

#[pyfunction]
pub fn elastic_net(
    py: Python<'_>,
    x: Array<'_>,
    y: Array<'_>,
    penalties: (Option<Vec<f64>>, bool),
    l1_ratio: f64,
    folds: usize,
    count: Option<usize>,
) -> Result<Chosen> {
    let (penalties, standardize) = penalties;
    let (x, y) = (matrix(&x)?, c_slice!(y)?);
    run(py, || {
        let mut solver = ElasticNet { l1_ratio, penalties, standardize };
        if let Some(count) = count {
            solver.penalties = Some(solver.spaced_penalties(x, y, count)?);
        }
        Ok(chosen(solver.fit(x, y, &Fold::k_fold(x.rows(), folds)?)?))
    })
}

#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    x: Array<'_>,
    coefficients: Array<'_>,
    intercepts: Vec<f64>,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let (x, coefficients) = (matrix(&x)?, c_slice!(coefficients)?);
    let size = x.rows() as f64 * coefficients.len() as f64;
    Ok(run_sized(py, size, || Ok(Linear::new(coefficients.to_vec(), intercepts)?.predict(x)?))?
        .into_pyarray(py))
}

#[pyfunction]
pub fn scores(py: Python<'_>, actual: Array<'_>, predicted: Array<'_>) -> Result<(f64, f64)> {
    let (actual, predicted) = (matrix(&actual)?, matrix(&predicted)?);
    run_sized(py, actual.rows() as f64, || {
        Ok(Scores::new(actual, predicted).map(|scores| (scores.mse, scores.r2))?)
    })
}

/// Several Python threads may push to one state.
#[pyclass(frozen, module = "roughfit._native")]
pub struct Streaming(Mutex<StreamingLeastSquares>);

#[pymethods]
impl Streaming {
    #[new]
    fn new(features: usize, targets: usize, intercept: bool) -> Self {
        Self(Mutex::new(StreamingLeastSquares::new(LeastSquares { intercept }, features, targets)))
    }

    fn push(&self, py: Python<'_>, x: Array<'_>, y: Array<'_>, weights: Weights<'_>) -> Result<()> {
        let x = matrix(&x)?;
        let y = matrix(&y)?;
        let weights = weights.as_ref().map(|weights| c_slice!(weights)).transpose()?;
        // A push may factor the thousand or so rows that wait.
        let size = (x.rows() + 1024) as f64 * ((x.columns() + y.columns()) as f64).powi(2);
        run_sized(py, size, || {
            // Working on a copy lets an interrupt leave the state whole.
            let mut state = self.state();
            let mut changed = state.clone();
            changed.push(x, y, weights)?;
            *state = changed;
            Ok(())
        })
    }

    fn merged(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        run(py, || {
            let mut all = self.state().clone();
            let other = other.state().clone();
            all.merge(other)?;
            Ok(Self(Mutex::new(all)))
        })
    }

    fn solve(&self, py: Python<'_>) -> Result<Solved> {
        run(py, || Ok(solved(self.state().solve()?)))
    }

    fn __getnewargs__(&self) -> (usize, usize, bool) {
        (1, 1, true)
    }

    fn __getstate__(&self, py: Python<'_>) -> Result<String> {
        py.detach(|| Ok(serde_json::to_string(&*self.state())?))
    }

    fn __setstate__(&self, py: Python<'_>, text: &str) -> Result<()> {
        let state = serde_json::from_str(text)?;
        py.detach(|| *self.state() = state);
        Ok(())
    }
}

impl Streaming {
    /// Call it without the GIL, which whoever holds the state may need.
    fn state(&self) -> MutexGuard<'_, StreamingLeastSquares> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
