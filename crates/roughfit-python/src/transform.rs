//! Transforms and windows.

use pyo3::prelude::*;

use crate::arrays::{Batch, Paths, with_paths};
use crate::error::Result;
use crate::threads::run_sized;

/// Roughly the operations that a transform spends on a value.
const COST: f64 = 8.0;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Transform(roughfit_path::Transform);

#[pymethods]
impl Transform {
    #[new]
    #[pyo3(signature = (name, numbers = Vec::new()))]
    fn new(name: &str, numbers: Vec<f64>) -> Result<Self> {
        Ok(Self(roughfit_path::Transform::named(name, numbers)?))
    }
}

/// Transforms to apply in turn.
#[pyclass(frozen, module = "roughfit._native")]
pub struct Transforms(pub Vec<roughfit_path::Transform>);

#[pymethods]
impl Transforms {
    #[new]
    fn new(steps: Vec<PyRef<'_, Transform>>) -> Self {
        Self(steps.iter().map(|step| step.0.clone()).collect())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    /// Whether they add the series' time as a channel.
    fn has_time(&self) -> bool {
        self.0.contains(&roughfit_path::Transform::Time)
    }

    fn names_after(&self, names: Vec<String>) -> Result<Vec<String>> {
        Ok(roughfit_path::Transform::names_after(&self.0, &names)?)
    }

    fn apply(&self, py: Python<'_>, paths: &Bound<'_, PyAny>) -> Result<Batch> {
        with_paths!(paths, paths: T => {
            let paths = paths.view()?;
            let size = COST * paths.values().len() as f64;
            Batch::new::<T>(py, run_sized(py, size, || Ok(paths.transform(&self.0)?))?)
        })
    }

    /// The gradient at the paths, given the one at the transformed paths.
    fn vjp(&self, py: Python<'_>, paths: Paths<'_>, cotangent: Paths<'_>) -> Result<Batch> {
        let paths = paths.view()?;
        let cotangent = cotangent.view()?;
        let size = COST * paths.values().len() as f64;
        Batch::new(py, run_sized(py, size, || Ok(paths.transform_vjp(&self.0, cotangent)?))?)
    }
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Windows(pub roughfit_path::Windows);

#[pymethods]
impl Windows {
    #[staticmethod]
    fn whole() -> Self {
        Self(roughfit_path::Windows::Whole)
    }

    #[staticmethod]
    fn prefixes() -> Self {
        Self(roughfit_path::Windows::Prefixes)
    }

    #[staticmethod]
    fn fading(decay: f64) -> Result<Self> {
        Ok(Self(roughfit_path::Windows::Fading(roughfit_path::Decay::new(decay)?)))
    }

    #[staticmethod]
    fn sliding(points: usize, step: usize) -> Self {
        Self(roughfit_path::Windows::Sliding { points, step })
    }

    #[staticmethod]
    fn dyadic(levels: usize) -> Self {
        Self(roughfit_path::Windows::Dyadic { levels })
    }

    fn check_causal(&self, paths: &Bound<'_, PyAny>, transforms: &Transforms) -> Result<()> {
        with_paths!(paths, paths: T => Ok(self.0.check_causal::<T>(paths.view()?, &transforms.0)?))
    }

    /// Each path's first window, and then the number of windows.
    fn offsets(&self, paths: &Bound<'_, PyAny>) -> Result<Vec<usize>> {
        with_paths!(paths, paths: T => Ok(self.0.offsets::<T>(paths.view()?)?))
    }
}

#[pyfunction]
pub fn between(
    py: Python<'_>,
    paths: Paths<'_>,
    stamps: Vec<f64>,
    start: f64,
    end: f64,
) -> Result<Batch> {
    let paths = paths.view()?;
    let size = COST * paths.values().len() as f64;
    Batch::new(py, run_sized(py, size, || Ok(paths.between(&stamps, start, end)?))?)
}

#[pyfunction]
pub fn needs_time(channels: usize) -> bool {
    roughfit_path::Transform::is_time_needed(channels)
}
