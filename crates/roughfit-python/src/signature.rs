//! Signatures and transforms.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use roughfit_signature::{Brownian, Shape, Transform, Windows, Word};

use crate::arrays::{Array, Paths, TransformArgument, c_slice, filled, transforms, with_paths};
use crate::error::Result;
use crate::threads::{run_here, run_sized};

type Object<'py> = Bound<'py, PyAny>;
type Vector<'py> = Bound<'py, PyArray1<f64>>;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Plan {
    plan: roughfit_signature::Plan,
    /// Roughly the multiply-adds for a point.
    cost: f64,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(py: Python<'_>, channels: usize, depth: usize, basis: Option<&str>) -> Result<Self> {
        let shape = Shape::new(channels, depth)?;
        let cost = if channels == 1 { 4.0 } else { 8.0 + shape.size() as f64 };
        let basis = basis.map(str::parse).transpose()?;
        Ok(Self { plan: run_here(py, || Ok(shape.plan(basis)?))?, cost })
    }

    #[staticmethod]
    fn of_words(channels: usize, words: Vec<Vec<usize>>) -> Result<Self> {
        let cost = 8.0 * words.iter().map(Vec::len).sum::<usize>() as f64;
        Ok(Self {
            plan: roughfit_signature::Plan::words(
                channels,
                &words.into_iter().map(Word::from).collect::<Vec<_>>(),
            )?,
            cost,
        })
    }

    #[getter]
    fn width(&self) -> usize {
        self.plan.width()
    }

    fn columns<'py>(&self, py: Python<'py>) -> Result<Vec<Bound<'py, PyTuple>>> {
        self.plan.check_room_for_names()?;
        tuples(py, &self.plan.columns())
    }

    /// The flat results and, unless there is one row for each path, each path's first row.
    fn along<'py>(
        &self,
        paths: &Object<'py>,
        kind: &str,
        size: usize,
        step: usize,
    ) -> Result<(Object<'py>, Vec<usize>)> {
        let (py, windows) = (
            paths.py(),
            match kind {
                "whole" => Windows::Whole,
                "prefixes" => Windows::Prefixes,
                "sliding" => Windows::Sliding { points: size, step },
                _ => Windows::Dyadic { levels: size },
            },
        );
        with_paths!(paths, paths: T => {
            let paths = paths.view()?;
            let offsets = if windows == Windows::Whole { Vec::new() } else { windows.offsets(paths)? };
            let rows = offsets.last().copied().unwrap_or(paths.len());
            let size = self.cost * (paths.values().len() / paths.channels() + 4 * rows) as f64;
            let out = filled::<T>(py, rows.saturating_mul(self.width()), |out| {
                run_sized(py, size, || Ok(self.plan.along_into(paths, windows, out)?))
            })?;
            Ok((out, offsets))
        })
    }

    fn vjp<'py>(&self, paths: &Object<'py>, cotangent: &Object<'py>) -> Result<Object<'py>> {
        let py = paths.py();
        with_paths!(paths, paths: T => {
            let cotangent = cotangent.extract::<PyReadonlyArrayDyn<'_, T>>()?;
            let (paths, cotangent) = (paths.view()?, c_slice!(cotangent)?);
            let size = 4.0 * self.cost * (paths.values().len() / paths.channels()) as f64;
            let gradient = run_sized(py, size, || Ok(self.plan.vjp(paths, cotangent)?))?;
            Ok(gradient.into_values().into_pyarray(py).into_any())
        })
    }

    /// Joins `second` to `first`, or converts `first` to the `target`'s rows, or else inverts it.
    fn algebra<'py>(
        &self,
        first: Array<'py>,
        second: Option<Array<'py>>,
        target: Option<&Self>,
    ) -> Result<Object<'py>> {
        let (py, rows, result) = (first.py(), first.shape()[0], target.unwrap_or(self));
        let (first, second) =
            (c_slice!(first)?, second.as_ref().map(|second| c_slice!(second)).transpose()?);
        filled::<f64>(py, rows.saturating_mul(result.width()), |out| {
            run_sized(py, 8.0 * self.cost * rows as f64, || {
                Ok(match (second, target) {
                    (Some(second), _) => self.plan.join_into(first, second, out),
                    (_, Some(target)) => self.plan.convert_into(first, &target.plan, out),
                    _ => self.plan.invert_into(first, out),
                }?)
            })
        })
    }

    /// The means, and their standard errors.
    fn mean<'py>(&self, py: Python<'py>, paths: Paths<'_>) -> Result<[Vector<'py>; 2]> {
        let paths = paths.view()?;
        let size = self.cost * (paths.values().len() / paths.channels()) as f64;
        let mean = run_sized(py, size, || Ok(self.plan.mean(paths)?))?;
        Ok([mean.values.into_pyarray(py), mean.standard_errors.into_pyarray(py)])
    }
}

/// The transformed values, each path's points, and the channels. With a cotangent of that shape,
/// the same for the gradient.
#[pyfunction]
pub fn transform<'py>(
    paths: &Object<'py>,
    steps: Vec<TransformArgument>,
    cotangent: Option<Object<'py>>,
) -> Result<(Object<'py>, Vec<usize>, usize)> {
    let (py, steps) = (paths.py(), transforms(steps)?);
    with_paths!(paths, paths: T => {
        let cotangent = cotangent.map(|cotangent| cotangent.extract::<Paths<'_, T>>()).transpose()?;
        let (paths, cotangent) = (paths.view()?, cotangent.as_ref().map(Paths::view).transpose()?);
        let result = run_sized(py, 8.0 * paths.values().len() as f64, || match cotangent {
            Some(cotangent) => Ok(paths.transform_vjp(&steps, cotangent)?),
            None => Ok(paths.transform(&steps)?),
        })?;
        let points = result.view().iter().map(|path| path.points()).collect();
        let channels = result.view().channels();
        Ok((result.into_values().into_pyarray(py).into_any(), points, channels))
    })
}

#[pyfunction]
pub fn channel_names(names: Vec<String>, steps: Vec<TransformArgument>) -> Result<Vec<String>> {
    Ok(Transform::names_after(&transforms(steps)?, &names)?)
}

#[pyfunction]
pub fn between<'py>(
    py: Python<'py>,
    paths: Paths<'_>,
    stamps: Vec<f64>,
    start: f64,
    end: f64,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let paths = paths.view()?;
    let parts = run_sized(py, 4.0 * paths.values().len() as f64, || {
        Ok(paths.between(&stamps, start, end)?)
    })?;
    Ok(parts.into_values().into_pyarray(py))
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
pub fn brownian_signature(
    py: Python<'_>,
    drift: Vec<f64>,
    covariance: Vec<f64>,
    horizon: f64,
    depth: usize,
    time: bool,
) -> Result<Vector<'_>> {
    let motion = Brownian::new(drift, covariance)?;
    let motion = if time { motion.with_time() } else { motion };
    let signature = run_here(py, || Ok(motion.expected_signature(horizon, depth)?))?;
    Ok(PyArray1::from_slice(py, signature.values()))
}

#[pyfunction]
pub fn needs_time(channels: usize) -> bool {
    Transform::is_time_needed(channels)
}
