//! Expectations, calibration and stopping. Each takes the tables of an experiment file.

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use roughfit_experiment::Experiment;
use roughfit_montecarlo::{Sums, Task};

use crate::error::Result;
use crate::threads::{run, run_here};

type Object<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, get_all, module = "roughfit._native")]
#[derive(Clone)]
pub struct Expectation {
    value: f64,
    error: f64,
    /// These two are in the order of `wrt`.
    gradient: Vec<f64>,
    gradient_error: Vec<f64>,
    paths: usize,
    steps: usize,
    notes: Vec<String>,
}

impl From<roughfit_montecarlo::Expectation> for Expectation {
    fn from(own: roughfit_montecarlo::Expectation) -> Self {
        Self {
            value: own.value,
            error: own.error,
            gradient: own.gradient.iter().map(|derivative| derivative.value).collect(),
            gradient_error: own.gradient.iter().map(|derivative| derivative.error).collect(),
            paths: own.paths,
            steps: own.steps,
            notes: own.notes.iter().map(ToString::to_string).collect(),
        }
    }
}

#[pyclass(module = "roughfit._native")]
pub struct Estimation(roughfit_montecarlo::Estimation);

#[pymethods]
impl Estimation {
    #[new]
    fn new(tables: &Object<'_>) -> Result<Self> {
        let experiment: Experiment = depythonize(tables)?;
        run_here(tables.py(), || Ok(Self(experiment.estimation()?)))
    }

    fn advance(&mut self, py: Python<'_>) -> Result<bool> {
        run(py, || Ok(self.0.advance()?))
    }

    /// The tasks, like their sums, are plain lists and dicts.
    fn tasks<'py>(&mut self, py: Python<'py>, work: f64) -> Result<Object<'py>> {
        Ok(pythonize(py, &run_here(py, || Ok(self.0.tasks(work)?))?)?)
    }

    fn work(&self, tasks: &Object<'_>) -> Result<f64> {
        Ok(self.0.work(&depythonize::<Vec<Task>>(tasks)?)?)
    }

    fn run<'py>(&self, py: Python<'py>, tasks: &Object<'py>) -> Result<Object<'py>> {
        let tasks: Vec<Task> = depythonize(tasks)?;
        Ok(pythonize(py, &run(py, || Ok(self.0.run(&tasks)?))?)?)
    }

    fn absorb(&mut self, sums: &Object<'_>) -> Result<()> {
        Ok(self.0.absorb(&depythonize::<Vec<Sums>>(sums)?)?)
    }

    #[getter]
    fn share_done(&self) -> f64 {
        self.0.progress().share
    }

    fn finish(&mut self, py: Python<'_>) -> Result<Vec<Expectation>> {
        Ok(run_here(py, || Ok(self.0.finish()?))?.into_iter().map(Expectation::from).collect())
    }
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Calibration {
    names: Vec<String>,
    values: Vec<f64>,
    errors: Vec<f64>,
    prices: Vec<Expectation>,
    notes: Vec<String>,
}

#[pyfunction]
pub fn calibrate(tables: &Object<'_>) -> Result<Calibration> {
    let experiment: Experiment = depythonize(tables)?;
    let fit = run(tables.py(), || Ok(experiment.calibrate()?))?;
    Ok(Calibration {
        names: fit.parameters.iter().map(|own| own.name.clone()).collect(),
        values: fit.parameters.iter().map(|own| own.value).collect(),
        errors: fit.parameters.iter().map(|own| own.error).collect(),
        prices: fit.prices.into_iter().map(Expectation::from).collect(),
        notes: fit.notes.iter().map(ToString::to_string).collect(),
    })
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Bounds {
    lower: f64,
    upper: f64,
    error: f64,
    paths: usize,
    steps: usize,
    notes: Vec<String>,
}

#[pyfunction]
pub fn stop(tables: &Object<'_>) -> Result<Bounds> {
    let experiment: Experiment = depythonize(tables)?;
    let roughfit_montecarlo::Bounds { lower, upper, error, paths, steps, notes, .. } =
        run(tables.py(), || Ok(experiment.stop()?))?;
    Ok(Bounds {
        lower,
        upper,
        error,
        paths,
        steps,
        notes: notes.iter().map(ToString::to_string).collect(),
    })
}
