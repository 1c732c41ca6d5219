//! Experiments and models. Their results and states cross as JSON.

use std::ops::ControlFlow;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pythonize::{depythonize, pythonize};
use roughfit_experiment::{Counts, ModelOptions, Outcome, Partial, Runner, Series, Targets};

use crate::arrays::{Paths, TransformArgument, c_slice, transforms};
use crate::error::{Result, invalid};
use crate::threads::run;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Experiment(roughfit_experiment::Experiment);

fn merged(parts: &[String]) -> Result<Partial> {
    let mut parts = parts.iter().map(|part| serde_json::from_str::<Partial>(part));
    parts
        .next()
        .ok_or_else(|| invalid("there are no parts"))?
        .map_err(Into::into)
        .and_then(|first| parts.try_fold(first, |all, part| Ok(all.merge(part?)?)))
}

#[pymethods]
impl Experiment {
    #[new]
    fn new(tables: &Bound<'_, PyAny>) -> Result<Self> {
        Ok(Self(depythonize(tables)?))
    }

    /// An experiment file's tables.
    #[staticmethod]
    fn describe<'py>(py: Python<'py>, toml: &str) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &roughfit_experiment::Experiment::from_toml(toml)?)?)
    }

    /// The same for the paper's first or second table.
    #[staticmethod]
    fn of_paper(py: Python<'_>, table: usize) -> Result<Bound<'_, PyAny>> {
        use roughfit_experiment::Experiment;
        Ok(pythonize(py, &if table == 1 { Experiment::table1() } else { Experiment::table2() })?)
    }

    /// Takes a list of the outcomes' counts.
    fn note_on_failures(&self, counts: &Bound<'_, PyAny>) -> Result<Option<String>> {
        Ok(self.0.note_on_failures(&depythonize::<Vec<Counts>>(counts)?))
    }

    fn run(&self, py: Python<'_>, report: Option<std::path::PathBuf>) -> Result<String> {
        run(py, || {
            let outcomes: Vec<Outcome> = self.0.run_repeats(|_| ControlFlow::Continue(()))?;
            if let Some(file) = report {
                let page = roughfit_report::experiment_report("Experiment", &self.0, &outcomes)?;
                roughfit_io::Output::write_all_or_none([(file.as_path(), page.as_bytes())])?;
            }
            Ok(serde_json::to_string(&outcomes)?)
        })
    }

    fn run_range(&self, py: Python<'_>, first: usize, end: usize) -> Result<String> {
        run(py, || {
            Ok(serde_json::to_string(
                &Runner::new(&self.0)?.run_range(first..end, |_| ControlFlow::Continue(()))?,
            )?)
        })
    }

    #[staticmethod]
    fn merge(py: Python<'_>, parts: Vec<String>) -> Result<String> {
        run(py, || Ok(serde_json::to_string(&merged(&parts)?)?))
    }

    fn finish(&self, py: Python<'_>, parts: Vec<String>) -> Result<String> {
        run(py, || Ok(serde_json::to_string(&Runner::new(&self.0)?.finish(&merged(&parts)?)?)?))
    }
}

/// Paths, their channels' names and any times.
#[derive(FromPyObject)]
struct SeriesArgument<'py>(Paths<'py>, Vec<String>, Option<PyReadonlyArray1<'py, f64>>);

impl SeriesArgument<'_> {
    fn series(&self) -> Result<Series<'_>> {
        Ok(Series {
            paths: self.0.view()?,
            channels: &self.1,
            times: self.2.as_ref().map(|times| c_slice!(times)).transpose()?,
        })
    }
}

#[derive(FromPyObject)]
enum TargetsArgument {
    Classes(Vec<String>),
    Numbers(Vec<f64>),
}

/// The fields of [`ModelOptions`].
type OptionsArgument =
    (Option<String>, Option<usize>, Option<Vec<TransformArgument>>, bool, Option<f64>);

#[pyclass(frozen, module = "roughfit._native")]
pub struct Model(roughfit_experiment::Model);

#[pymethods]
impl Model {
    #[new]
    fn new(json: &str) -> Result<Self> {
        Ok(Self(roughfit_experiment::Model::from_json(json)?))
    }

    #[staticmethod]
    fn load(file: std::path::PathBuf) -> Result<Self> {
        Self::new(&roughfit_io::read_text(&file)?)
    }

    fn save(&self, file: std::path::PathBuf) -> Result<()> {
        Ok(roughfit_io::Output::write_all_or_none([(file.as_path(), self.0.to_json().as_bytes())])?)
    }

    #[staticmethod]
    fn fit(
        py: Python<'_>,
        series: SeriesArgument<'_>,
        targets: TargetsArgument,
        options: OptionsArgument,
    ) -> Result<Self> {
        let (model, depth, steps, least_squares, bandwidth) = options;
        let (series, transforms) = (series.series()?, steps.map(transforms).transpose()?);
        let kind = ModelOptions { model, depth, transforms, least_squares, bandwidth }.kind()?;
        let targets = match targets {
            TargetsArgument::Classes(labels) => Targets::Classes(labels),
            TargetsArgument::Numbers(numbers) => Targets::Numbers(numbers),
        };
        run(py, || Ok(Self(roughfit_experiment::Model::fit(series, &targets, &kind)?)))
    }

    #[staticmethod]
    fn fit_forecast(
        py: Python<'_>,
        series: SeriesArgument<'_>,
        channel: &str,
        horizon: usize,
        window: Option<usize>,
    ) -> Result<(Self, f64, f64)> {
        let series = series.series()?;
        run(py, || {
            let (model, evaluation) =
                roughfit_experiment::Model::fit_forecast(series, channel, horizon, window)?;
            let (_, mse, naive) = evaluation.scores()?[0];
            Ok((Self(model), mse, naive))
        })
    }

    /// The outputs, and the notes on the series.
    fn outputs<'py>(
        &self,
        py: Python<'py>,
        series: SeriesArgument<'_>,
    ) -> Result<(Bound<'py, PyArray1<f64>>, Vec<String>)> {
        let series = series.series()?;
        let (outputs, notes) = run(py, || Ok((self.0.outputs(series)?, self.0.notes_on(series)?)))?;
        Ok((outputs.into_pyarray(py), notes))
    }

    #[getter]
    fn channels(&self) -> &[String] {
        self.0.channels()
    }

    #[getter]
    fn classes(&self) -> &[String] {
        self.0.classes()
    }

    #[getter]
    fn training(&self) -> Result<String> {
        Ok(serde_json::to_string(self.0.training())?)
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }
}
