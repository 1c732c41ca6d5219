//! Regression.

use std::sync::{Mutex, MutexGuard, PoisonError};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use roughfit_regression::{ElasticNet, Fold, LeastSquares, Ridge, Scores, StreamingLeastSquares};

use crate::arrays::{Array, c_slice, matrix, shaped};
use crate::error::Result;
use crate::threads::{run, run_sized};

// These rough costs decide only whether a call is worth handing to the threads.
/// A fit costs as much as if it had so many more columns.
const EXTRA_COLUMNS: f64 = 10.0;
/// A push may have to factor so many rows that were waiting.
const WAITING_ROWS: usize = 1024;

type Weights<'py> = Option<PyReadonlyArray1<'py, f64>>;

/// The parameters of a linear model, or their standard errors.
#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Linear {
    /// As (target, feature).
    coefficients: Py<PyAny>,
    intercepts: Py<PyArray1<f64>>,
}

impl Linear {
    fn new(py: Python<'_>, coefficients: &[f64], intercepts: &[f64]) -> Result<Py<Self>> {
        let shape = [intercepts.len(), coefficients.len() / intercepts.len()];
        let linear = Self {
            coefficients: shaped(py, coefficients.to_vec(), &shape)?,
            intercepts: PyArray1::from_slice(py, intercepts).unbind(),
        };
        Ok(Py::new(py, linear)?)
    }
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Fit {
    model: Py<Linear>,
    rank: usize,
    standard_errors: Option<Py<Linear>>,
}

impl Fit {
    fn new(py: Python<'_>, fit: roughfit_regression::Fit) -> Result<Self> {
        let errors =
            fit.standard_errors.map(|own| Linear::new(py, &own.coefficients, &own.intercepts));
        Ok(Self {
            model: Linear::new(py, fit.model.coefficients(), fit.model.intercepts())?,
            rank: fit.rank,
            standard_errors: errors.transpose()?,
        })
    }
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Tuned {
    model: Py<Linear>,
    penalty: f64,
    /// All that were tried, and the validation error of each.
    penalties: Vec<f64>,
    errors: Vec<f64>,
}

impl Tuned {
    fn new(py: Python<'_>, tuned: roughfit_regression::Tuned) -> Result<Self> {
        let (penalties, errors) = tuned.errors.into_iter().unzip();
        let model = Linear::new(py, tuned.model.coefficients(), tuned.model.intercepts())?;
        Ok(Self { model, penalty: tuned.penalty, penalties, errors })
    }
}

#[pyfunction]
#[pyo3(signature = (x, y, *, weights, intercept))]
pub fn least_squares(
    py: Python<'_>,
    x: Array<'_>,
    y: Array<'_>,
    weights: Weights<'_>,
    intercept: bool,
) -> Result<Fit> {
    let x = matrix(&x)?;
    let y = matrix(&y)?;
    let weights = weights.as_ref().map(|weights| c_slice!(weights)).transpose()?;
    let solver = LeastSquares { intercept };
    let size = x.rows() as f64 * (x.columns() as f64 + EXTRA_COLUMNS).powi(2);
    let fit = run_sized(py, size, || match weights {
        Some(weights) => Ok(solver.fit_weighted(x, y, weights)?),
        None => Ok(solver.fit(x, y)?),
    })?;
    Fit::new(py, fit)
}

#[pyfunction]
#[pyo3(signature = (x, y, *, penalties, standardize))]
pub fn ridge(
    py: Python<'_>,
    x: Array<'_>,
    y: Array<'_>,
    penalties: Option<Vec<f64>>,
    standardize: bool,
) -> Result<Tuned> {
    let x = matrix(&x)?;
    let y = matrix(&y)?;
    Tuned::new(py, run(py, || Ok(Ridge { penalties, standardize }.fit(x, y)?))?)
}

/// With a `count`, so many penalties that follow the data are tried.
#[pyfunction]
#[pyo3(signature = (x, y, *, penalties, count, standardize, l1_ratio, folds))]
pub fn elastic_net(
    x: Array<'_>,
    y: Array<'_>,
    penalties: Option<Vec<f64>>,
    count: Option<usize>,
    standardize: bool,
    l1_ratio: f64,
    folds: usize,
) -> Result<Tuned> {
    let py = x.py();
    let x = matrix(&x)?;
    let y = c_slice!(y)?;
    let tuned = run(py, || {
        let mut solver = ElasticNet { l1_ratio, penalties, standardize };
        if let Some(count) = count {
            solver.penalties = Some(solver.spaced_penalties(x, y, count)?);
        }
        Ok(solver.fit(x, y, &Fold::k_fold(x.rows(), folds)?)?)
    })?;
    Tuned::new(py, tuned)
}

#[pyfunction]
#[pyo3(signature = (x, *, coefficients, intercepts))]
pub fn predict<'py>(
    py: Python<'py>,
    x: Array<'_>,
    coefficients: Array<'_>,
    intercepts: Vec<f64>,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let x = matrix(&x)?;
    let model = roughfit_regression::Linear::new(c_slice!(coefficients)?.to_vec(), intercepts)?;
    let size = x.rows() as f64 * model.coefficients().len() as f64;
    Ok(run_sized(py, size, || Ok(model.predict(x)?))?.into_pyarray(py))
}

#[pyfunction]
#[pyo3(signature = (*, actual, predicted))]
pub fn r2(py: Python<'_>, actual: Array<'_>, predicted: Array<'_>) -> Result<f64> {
    let actual = matrix(&actual)?;
    let predicted = matrix(&predicted)?;
    run_sized(py, actual.rows() as f64, || Ok(Scores::new(actual, predicted)?.r2))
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
        let size = (x.rows() + WAITING_ROWS) as f64 * ((x.columns() + y.columns()) as f64).powi(2);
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

    fn solve(&self, py: Python<'_>) -> Result<Fit> {
        Fit::new(py, run(py, || Ok(self.state().solve()?))?)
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
