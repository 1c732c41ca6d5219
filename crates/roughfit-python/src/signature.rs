//! Signatures.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use roughfit_signature::{BatchView, Brownian, Error, Real, Shape, Word};

use crate::arrays::{Array, Paths, c_slice, filled, with_paths};
use crate::error::Result;
use crate::threads::{run_here, run_sized};
use crate::transform::Windows;

// These rough costs decide only whether a call is worth handing to the threads.
/// The multiply-adds that a point takes beside those of its coefficients.
const POINT_COST: f64 = 8.0;
/// A row of results, or a point's gradient, costs about as much as so many points.
const ROW_POINTS: f64 = 4.0;
/// And so does a product in the algebra.
const PRODUCT_POINTS: f64 = 8.0;

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Plan {
    plan: roughfit_signature::Plan,
    /// Roughly the multiply-adds for a point.
    cost: f64,
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Mean {
    values: Py<PyArray1<f64>>,
    standard_errors: Py<PyArray1<f64>>,
}

fn points<T: Real>(paths: BatchView<'_, T>) -> f64 {
    (paths.values().len() / paths.channels()) as f64
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python<'_>, channels: usize, depth: usize, basis: Option<&str>) -> Result<Self> {
        let shape = Shape::new(channels, depth)?;
        // One channel's signature needs only the path's ends.
        let cost = if channels == 1 { POINT_COST / 2.0 } else { POINT_COST + shape.size() as f64 };
        let basis = basis.map(str::parse).transpose()?;
        Ok(Self { plan: run_here(py, || Ok(shape.plan(basis)?))?, cost })
    }

    #[staticmethod]
    fn of_words(channels: usize, words: Vec<Vec<usize>>) -> Result<Self> {
        let cost = POINT_COST * words.iter().map(Vec::len).sum::<usize>() as f64;
        let words: Vec<Word> = words.into_iter().map(Word::from).collect();
        Ok(Self { plan: roughfit_signature::Plan::words(channels, &words)?, cost })
    }

    #[getter]
    fn width(&self) -> usize {
        self.plan.width()
    }

    fn columns<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyTuple>>> {
        self.plan.check_room_for_names()?;
        tuples(py, &self.plan.columns())
    }

    fn names(&self, channels: Vec<String>) -> Result<Vec<String>> {
        self.plan.check_room_for_names()?;
        Ok(self.plan.columns().iter().map(|word| word.name(&channels)).collect())
    }

    /// The rows of all windows of all paths, flat.
    fn along<'py>(&self, paths: &Object<'py>, windows: &Windows) -> Result<Object<'py>> {
        let py = paths.py();
        with_paths!(paths, paths: T => {
            let paths = paths.view()?;
            let rows = match windows.0 {
                roughfit_path::Windows::Whole => paths.len(),
                windows => windows.offsets(paths)?[paths.len()],
            };
            let size = self.cost * (points(paths) + ROW_POINTS * rows as f64);
            filled::<T>(py, rows.saturating_mul(self.width()), |out| {
                run_sized(py, size, || Ok(self.plan.along_into(paths, windows.0, out)?))
            })
        })
    }

    fn vjp<'py>(&self, paths: &Object<'py>, cotangent: &Object<'py>) -> Result<Object<'py>> {
        let py = paths.py();
        with_paths!(paths, paths: T => {
            let paths = paths.view()?;
            let cotangent = cotangent.extract::<PyReadonlyArrayDyn<'_, T>>()?;
            let cotangent = c_slice!(cotangent)?;
            let size = ROW_POINTS * self.cost * points(paths);
            let gradient = run_sized(py, size, || Ok(self.plan.vjp(paths, cotangent)?))?;
            Ok(gradient.into_values().into_pyarray(py).into_any())
        })
    }

    fn join<'py>(&self, first: Array<'py>, second: Array<'py>) -> Result<Object<'py>> {
        let second = c_slice!(second)?;
        self.map_rows(&first, self, |first, out| self.plan.join_into(first, second, out))
    }

    fn invert<'py>(&self, rows: Array<'py>) -> Result<Object<'py>> {
        self.map_rows(&rows, self, |rows, out| self.plan.invert_into(rows, out))
    }

    fn convert<'py>(&self, rows: Array<'py>, target: &Self) -> Result<Object<'py>> {
        self.map_rows(&rows, target, |rows, out| self.plan.convert_into(rows, &target.plan, out))
    }

    fn mean(&self, py: Python<'_>, paths: Paths<'_>) -> Result<Mean> {
        let paths = paths.view()?;
        let mean = run_sized(py, self.cost * points(paths), || Ok(self.plan.mean(paths)?))?;
        Ok(Mean {
            values: mean.values.into_pyarray(py).unbind(),
            standard_errors: mean.standard_errors.into_pyarray(py).unbind(),
        })
    }
}

impl Plan {
    /// A flat array with one of the `target`'s rows for each of these.
    fn map_rows<'py>(
        &self,
        rows: &Array<'py>,
        target: &Self,
        work: impl FnOnce(&[f64], &mut [f64]) -> std::result::Result<(), Error> + Send,
    ) -> Result<Object<'py>> {
        let py = rows.py();
        let count = rows.shape()[0];
        let rows = c_slice!(rows)?;
        filled(py, count.saturating_mul(target.width()), |out| {
            run_sized(py, PRODUCT_POINTS * self.cost * count as f64, || Ok(work(rows, out)?))
        })
    }
}

#[pyfunction]
pub fn weighted_words(
    py: Python<'_>,
    weights: Vec<f64>,
    limit: f64,
) -> Result<Vec<Bound<'_, PyTuple>>> {
    tuples(py, &Word::weighted(&weights, limit)?)
}

fn tuples<'py>(py: Python<'py>, words: &[Word]) -> Result<Vec<Bound<'py, PyTuple>>> {
    words.iter().map(|word| Ok(PyTuple::new(py, word.letters())?)).collect()
}

#[pyfunction]
#[pyo3(signature = (*, drift, covariance, horizon, depth, time))]
pub fn brownian_signature(
    py: Python<'_>,
    drift: Vec<f64>,
    covariance: Vec<f64>,
    horizon: f64,
    depth: usize,
    time: bool,
) -> Result<Bound<'_, PyArray1<f64>>> {
    let motion = Brownian::new(drift, covariance)?;
    let motion = if time { motion.with_time() } else { motion };
    let signature = run_here(py, || Ok(motion.expected_signature(horizon, depth)?))?;
    Ok(PyArray1::from_slice(py, signature.values()))
}
