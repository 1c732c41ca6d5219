//! Signatures and transforms.

use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use roughfit_signature::{Basis, Brownian, Error, LogSignature, Shape, Signature, Windows, Word};

use crate::arrays::{Paths, TransformArgument, c_slice, transforms, with_paths};
use crate::error::{Result, invalid};
use crate::threads::{run, run_sized};

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Plan {
    plan: roughfit_signature::Plan,
    /// Roughly the multiply-adds for a point.
    cost: f64,
}

#[pymethods]
impl Plan {
    #[new]
    fn new(channels: usize, depth: usize, basis: Option<&str>) -> Result<Self> {
        let plan = match basis {
            Some(basis) => roughfit_signature::Plan::log_signature(channels, depth, basis.parse()?),
            None => roughfit_signature::Plan::signature(channels, depth),
        }?;
        Ok(Self {
            plan,
            cost: if channels == 1 {
                4.0
            } else {
                8.0 + Shape::new(channels, depth)?.size() as f64
            },
        })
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

    fn columns(&self) -> Result<Vec<Vec<usize>>> {
        roughfit_compute::zeroed::<u8>(&[self.plan.width(), 256])?;
        Ok(self.plan.columns().iter().map(|word| word.letters().to_vec()).collect())
    }

    /// The flat results and, unless there is one row for each path, each path's first row.
    fn along<'py>(
        &self,
        paths: &Object<'py>,
        kind: &str,
        size: usize,
        step: usize,
    ) -> Result<(Object<'py>, Vec<usize>)> {
        static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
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
            // NumPy neither clears this nor leaves large ones in small pages.
            let (empty, len) = (EMPTY.import(py, "numpy", "empty")?, rows.saturating_mul(self.width()));
            let out = empty.call1((len, numpy::dtype::<T>(py)))?;
            let mut borrowed = out.cast::<PyArray1<T>>().map_err(PyErr::from)?.readwrite();
            let values = borrowed.as_slice_mut().map_err(invalid)?;
            let size = self.cost * (paths.values().len() / paths.channels() + 4 * rows) as f64;
            run_sized(py, size, || Ok(self.plan.along_into(paths, windows, values)?))?;
            drop(borrowed);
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

    fn mean(&self, py: Python<'_>, paths: Paths<'_>) -> Result<(Vec<f64>, Vec<f64>)> {
        let paths = paths.view()?;
        run(py, || Ok(self.plan.mean(paths).map(|mean| (mean.values, mean.standard_errors))?))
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
    Ok(transforms(steps)?.iter().fold(names, |names, transform| transform.output_names(&names)))
}

#[pyfunction]
pub fn between(paths: Paths<'_>, stamps: Vec<f64>, start: f64, end: f64) -> Result<Vec<Vec<f64>>> {
    paths.view()?.check_finite()?;
    paths.view()?.iter().map(|path| Ok(path.between(&stamps, start, end)?)).collect()
}

/// Row by row: takes `first` from one form to another, after joining `second` to it or inverting
/// it. A form is a basis of log signatures, or none for signatures.
#[pyfunction]
pub fn algebra<'py>(
    shape: (usize, usize),
    forms: [Option<String>; 2],
    first: crate::arrays::Array<'py>,
    second: Option<crate::arrays::Array<'py>>,
    invert: bool,
) -> Result<Bound<'py, PyArray1<f64>>> {
    let (py, shape) = (first.py(), Shape::new(shape.0, shape.1)?);
    let [from, to] = forms.map(|basis| basis.map(|name| name.parse::<Basis>()).transpose());
    let (from, to) = (from?, to?);
    let (first, second) =
        (crate::arrays::matrix(&first)?, second.as_ref().map(crate::arrays::matrix).transpose()?);
    roughfit_path::Error::check_count(
        "rows",
        first.rows(),
        second.map_or(first.rows(), |second| second.rows()),
    )?;
    let read = |row: &[f64]| match from {
        Some(basis) => LogSignature::new(shape, basis, row.to_vec())?.exp(),
        None => Signature::new(shape, row.to_vec()),
    };
    let convert = |row: usize| -> std::result::Result<Vec<f64>, Error> {
        if let (Some(from), Some(to), None, false) = (from, to, second, invert) {
            return Ok(LogSignature::new(shape, from, first.row(row).to_vec())?
                .to_basis(to)?
                .values()
                .to_vec());
        }
        let signature = match second {
            Some(second) => read(first.row(row))?.product(&read(second.row(row))?)?,
            None if invert => read(first.row(row))?.inverse()?,
            None => read(first.row(row))?,
        };
        to.map_or(Ok(signature.values().to_vec()), |basis| {
            Ok(signature.log(basis)?.values().to_vec())
        })
    };
    let size = (first.rows() * shape.size() * shape.depth()) as f64;
    let mut rows = vec![Vec::new(); first.rows()];
    run_sized(py, size, || {
        Ok(roughfit_compute::for_each(
            rows.iter_mut().enumerate(),
            size,
            |(): &mut (), (row, out)| convert(row).map(|values| *out = values),
        )?)
    })?;
    Ok(rows.concat().into_pyarray(py))
}

#[pyfunction]
pub fn weighted_words(weights: Vec<f64>, limit: f64) -> Result<Vec<Vec<usize>>> {
    Ok(Word::weighted(&weights, limit)?.iter().map(|word| word.letters().to_vec()).collect())
}

#[pyfunction]
pub fn brownian_signature(
    drift: Vec<f64>,
    covariance: Vec<f64>,
    horizon: f64,
    depth: usize,
    time: bool,
) -> Result<Vec<f64>> {
    let motion = Brownian::new(drift, covariance)?;
    Ok(if time { motion.with_time() } else { motion }
        .expected_signature(horizon, depth)?
        .values()
        .to_vec())
}
