//! Experiments.

use std::ops::ControlFlow;
use std::path::PathBuf;

use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use roughfit_experiment::Runner;

use crate::error::Result;
use crate::threads::run;

type Tables<'py> = Bound<'py, PyAny>;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Experiment(roughfit_experiment::Experiment);

#[pymethods]
impl Experiment {
    #[new]
    fn new(tables: &Tables<'_>) -> Result<Self> {
        Ok(Self(depythonize(tables)?))
    }

    #[staticmethod]
    fn from_toml(text: &str) -> Result<Self> {
        Ok(Self(roughfit_experiment::Experiment::from_toml(text)?))
    }

    #[staticmethod]
    fn table1() -> Self {
        Self(roughfit_experiment::Experiment::table1())
    }

    #[staticmethod]
    fn table2() -> Self {
        Self(roughfit_experiment::Experiment::table2())
    }

    fn tables<'py>(&self, py: Python<'py>) -> Result<Tables<'py>> {
        Ok(pythonize(py, &self.0)?)
    }

    fn note_on_failures(&self, outcomes: Vec<PyRef<'_, Outcome>>) -> Option<String> {
        let counts: Vec<_> = outcomes.iter().map(|outcome| outcome.0.counts).collect();
        self.0.note_on_failures(&counts)
    }

    fn run(&self, py: Python<'_>, report: Option<PathBuf>) -> Result<Vec<Outcome>> {
        run(py, || {
            let outcomes = self.0.run_repeats(|_| ControlFlow::Continue(()))?;
            if let Some(file) = report {
                let digest = self.0.digest(&outcomes)?;
                let page = roughfit_report::experiment_report("Experiment", &digest);
                roughfit_io::Output::write_all_or_none([(file.as_path(), page.as_bytes())])?;
            }
            Ok(outcomes.into_iter().map(Outcome).collect())
        })
    }

    fn run_range(&self, py: Python<'_>, first: usize, end: usize) -> Result<Partial> {
        run(py, || {
            let runner = Runner::new(&self.0)?;
            Ok(Partial(runner.run_range(first..end, |_| ControlFlow::Continue(()))?))
        })
    }

    fn finish(&self, py: Python<'_>, partial: &Partial) -> Result<Outcome> {
        run(py, || Ok(Outcome(Runner::new(&self.0)?.finish(&partial.0)?)))
    }
}

/// What some paths of an experiment contribute. It pickles, to cross a cluster.
#[pyclass(frozen, module = "roughfit._native")]
pub struct Partial(roughfit_experiment::Partial);

#[pymethods]
impl Partial {
    #[new]
    fn new(pickled: &[u8]) -> Result<Self> {
        Ok(Self(serde_json::from_slice(pickled)?))
    }

    fn __getnewargs__(&self) -> Result<(Vec<u8>,)> {
        Ok((serde_json::to_vec(&self.0)?,))
    }

    fn merge(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        run(py, || Ok(Self(self.0.clone().merge(other.0.clone())?)))
    }
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Outcome(roughfit_experiment::Outcome);

/// Of paths, as a dict.
#[derive(IntoPyObject)]
struct Counts {
    paths: usize,
    exploded: usize,
    left_domain: usize,
    filtered: usize,
    train: usize,
    test: usize,
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct FeatureFit {
    name: String,
    mse: f64,
    r2: f64,
    intercept: f64,
    columns: Vec<String>,
    coefficients: Vec<f64>,
    rank: Option<usize>,
    penalty: Option<f64>,
}

#[pymethods]
impl Outcome {
    #[getter]
    fn fits(&self) -> Vec<FeatureFit> {
        let converted = |fit: &roughfit_experiment::FeatureFit| FeatureFit {
            name: fit.name.clone(),
            mse: fit.scores.mse,
            r2: fit.scores.r2,
            intercept: fit.model.intercepts()[0],
            columns: fit.columns.clone(),
            coefficients: fit.model.coefficients().to_vec(),
            rank: fit.rank,
            penalty: fit.penalty,
        };
        self.0.fits.iter().map(converted).collect()
    }

    #[getter]
    fn counts(&self) -> Counts {
        let roughfit_experiment::Counts { paths, exploded, left_domain, filtered, train, test } =
            self.0.counts;
        Counts { paths, exploded, left_domain, filtered, train, test }
    }

    #[getter]
    fn conditional(&self) -> Option<&str> {
        self.0.conditional.as_deref()
    }

    #[getter]
    fn seed(&self) -> u64 {
        self.0.seed
    }

    #[getter]
    fn scheme(&self) -> String {
        self.0.scheme.to_string()
    }
}
