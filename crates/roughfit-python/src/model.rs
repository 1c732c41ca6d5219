//! Models of series.

use std::path::PathBuf;

use pyo3::prelude::*;
use roughfit_model::{ForecastOptions, ModelOptions};

use crate::arrays::shaped;
use crate::error::Result;
use crate::series::{Series, Targets};
use crate::threads::run;
use crate::transform::Transforms;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Model(pub roughfit_model::Model);

/// A forecast, with how it did on the last fifth of its series.
#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct HeldOut {
    model: Py<Model>,
    mse: f64,
    naive_mse: f64,
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Prediction {
    /// As (path, class), or a number for each prediction.
    outputs: Py<PyAny>,
    /// None unless the model has classes.
    labels: Option<Vec<String>>,
    notes: Vec<String>,
}

/// The record of a fit, as a dict.
#[derive(IntoPyObject)]
struct Training {
    description: String,
    rows: usize,
    features: usize,
    penalty: Option<f64>,
    baseline: f64,
    /// Names of features, each with its effect.
    leading: Vec<(String, f64)>,
}

#[pymethods]
impl Model {
    /// Takes the text of a model file, which is what a pickle holds.
    #[new]
    fn new(text: &str) -> Result<Self> {
        Ok(Self(roughfit_model::Model::from_json(text)?))
    }

    fn __getnewargs__(&self) -> (String,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(file: PathBuf) -> Result<Self> {
        Self::new(&roughfit_io::read_text(&file)?)
    }

    fn save(&self, file: PathBuf) -> Result<()> {
        let text = self.0.to_json();
        Ok(roughfit_io::Output::write_all_or_none([(file.as_path(), text.as_bytes())])?)
    }

    #[staticmethod]
    #[pyo3(signature = (series, targets, *, model, depth, transforms, least_squares, bandwidth))]
    fn fit(
        series: PyRef<'_, Series>,
        targets: &Targets,
        model: Option<String>,
        depth: Option<usize>,
        transforms: Option<&Transforms>,
        least_squares: bool,
        bandwidth: Option<f64>,
    ) -> Result<Self> {
        let mut options = ModelOptions::default();
        options.model = model;
        options.depth = depth;
        options.transforms = transforms.map(|own| own.0.clone());
        options.least_squares = least_squares;
        options.bandwidth = bandwidth;
        let kind = options.kind()?;
        let py = series.py();
        let series = &series.0;
        run(py, || Ok(Self(roughfit_model::Model::fit(series, &targets.0, &kind)?)))
    }

    #[staticmethod]
    #[pyo3(signature = (series, *, horizon, channel, window))]
    fn fit_forecast(
        py: Python<'_>,
        series: &Series,
        horizon: usize,
        channel: Option<String>,
        window: Option<usize>,
    ) -> Result<HeldOut> {
        let mut options = ForecastOptions::new(horizon);
        options.channel = channel;
        options.window = window;
        let (model, evaluation) =
            run(py, || Ok(roughfit_model::Model::fit_forecast(&series.0, &options)?))?;
        let mse = evaluation.scores()?[0];
        Ok(HeldOut { model: Py::new(py, Self(model))?, mse: mse.model, naive_mse: mse.baseline })
    }

    fn predict(&self, py: Python<'_>, series: &Series) -> Result<Prediction> {
        let prediction = run(py, || Ok(self.0.predict(&series.0)?))?;
        let mut shape = vec![prediction.targets.len()];
        let mut labels = None;
        if !self.0.classes().is_empty() {
            shape.push(self.0.classes().len());
            labels = Some(prediction.targets.texts().into_owned());
        }
        Ok(Prediction {
            outputs: shaped(py, prediction.outputs, &shape)?,
            labels,
            notes: prediction.notes.iter().map(ToString::to_string).collect(),
        })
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
    fn notes(&self) -> Vec<String> {
        self.0.notes().iter().map(ToString::to_string).collect()
    }

    #[getter]
    fn training(&self) -> Training {
        let training = self.0.training();
        Training {
            description: training.description.clone(),
            rows: training.rows,
            features: training.features,
            penalty: training.penalty,
            baseline: training.baseline,
            leading: training.leading.iter().map(|own| (own.name.clone(), own.size)).collect(),
        }
    }
}
