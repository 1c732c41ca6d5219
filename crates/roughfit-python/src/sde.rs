//! Simulation.

use std::collections::BTreeMap;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pythonize::depythonize;
use roughfit_experiment::{SdeSpec, SimulationSpec};
use roughfit_path::Batch;
use roughfit_sde::{Keep, Settings, Status};

use crate::arrays::{Paths, c_slice, shaped};
use crate::error::{Result, invalid};
use crate::threads::run_sized;

// These rough costs decide only whether a call is worth handing to the threads.
/// The operations for one equation in one step.
const STEP_COST: f64 = 30.0;
/// Levy areas add an operation to each step for every so many steps.
const STEPS_PER_AREA_OPERATION: f64 = 16.0;
/// Paths are simulated so many at a time, however few are asked for.
const ROW_PATHS: usize = 32;

type Columns<'py> = BTreeMap<String, PyReadonlyArray1<'py, f64>>;

/// What an experiment file's `[simulation]` cannot say, as a dict.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request<'py> {
    /// The index of the first path.
    #[pyo3(default)]
    first: usize,
    /// The gap between kept points. Without it, only final values are kept.
    every: Option<usize>,
    /// The times of the kept points, in place of a gap.
    #[pyo3(default)]
    dates: Option<Vec<f64>>,
    /// Other starts, with one value or one for each path.
    #[pyo3(default)]
    initial: Columns<'py>,
    /// Other parameters, likewise.
    #[pyo3(default)]
    parameters: Columns<'py>,
    /// The starts and parameters by which to differentiate.
    #[pyo3(default)]
    wrt: Vec<String>,
    #[pyo3(default)]
    halvings: u32,
    /// Paths to solve along, in place of noise.
    #[pyo3(default)]
    driver: Option<Paths<'py>>,
    /// Whether those are Brownian.
    #[pyo3(default)]
    brownian: bool,
}

/// The fields of Python's `Run`.
#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Run {
    terminal: Py<PyAny>,
    exploded: Py<PyArray1<bool>>,
    left_domain: Py<PyArray1<bool>>,
    stopped_at: Py<PyArray1<f64>>,
    solution: Option<Py<PyAny>>,
    driver: Option<Py<PyAny>>,
    /// As (path, (name, state)).
    sensitivities: Py<PyAny>,
    /// As (path, point, (name, state)).
    solution_sensitivities: Option<Py<PyAny>>,
    states: Vec<String>,
    scheme: String,
    /// A count of the failed paths in words, if there are any.
    failures: Option<String>,
}

/// `sde` and `simulation` are the tables of an experiment file.
#[pyfunction]
#[pyo3(signature = (*, sde, simulation, request))]
pub fn simulate(
    py: Python<'_>,
    sde: &Bound<'_, PyAny>,
    simulation: &Bound<'_, PyAny>,
    request: Request<'_>,
) -> Result<Run> {
    let sde: SdeSpec = depythonize(sde)?;
    let simulation: SimulationSpec = depythonize(simulation)?;
    let paths = simulation.paths;
    let end = request.first.checked_add(paths);
    let range =
        request.first..end.ok_or_else(|| invalid("first + paths must be at most 2**64 - 1"))?;
    let keep = match request.dates {
        Some(dates) => Keep::At(dates),
        None => request.every.map_or(Keep::Terminal, Keep::Every),
    };
    let mut settings = Settings {
        keep,
        sensitivities: request.wrt,
        halvings: request.halvings,
        ..simulation.settings()
    };
    if let Some(given) = request.driver {
        let along = Settings::along(given.view()?.to_batch(), request.brownian);
        settings = Settings { driver: along.driver, steps: along.steps, ..settings };
    }

    let steps = settings.steps as f64 * 2_f64.powi(request.halvings as i32);
    let step_cost = (STEP_COST + steps / STEPS_PER_AREA_OPERATION) * sde.equations.len() as f64;
    let size = steps * step_cost * paths.max(ROW_PATHS) as f64;
    let mut values = Vec::new();
    for (name, column) in request.initial.iter().chain(&request.parameters) {
        values.push((name.as_str(), c_slice!(column)?));
    }
    let (sde, run) = run_sized(py, size, || {
        let sde = sde.build()?;
        let run = sde.simulate(&settings, range, &values)?;
        Ok((sde, run))
    })?;

    let flags =
        |test: fn(&Status) -> bool| PyArray1::from_iter(py, run.status.iter().map(test)).unbind();
    let stopped_at = |status: &Status| match *status {
        Status::Completed => f64::NAN,
        Status::Exploded { time } | Status::LeftDomain { time } => time,
    };
    let states = sde.states().len();
    let names = settings.sensitivities.len();
    let kept = |batch: Batch| {
        let shape = [paths, run.points, batch.view().channels()];
        shaped(py, batch.into_values(), &shape)
    };
    Ok(Run {
        exploded: flags(|status| matches!(status, Status::Exploded { .. })),
        left_domain: flags(|status| matches!(status, Status::LeftDomain { .. })),
        stopped_at: run.status.iter().map(stopped_at).collect::<Vec<_>>().into_pyarray(py).unbind(),
        failures: run.tally().failures(),
        terminal: shaped(py, run.terminal, &[paths, states])?,
        sensitivities: shaped(py, run.sensitivities.terminal, &[paths, names * states])?,
        solution_sensitivities: run.sensitivities.solution.map(kept).transpose()?,
        solution: run.solution.map(kept).transpose()?,
        driver: run.driver.map(kept).transpose()?,
        states: sde.states().to_vec(),
        scheme: run.scheme.to_string(),
    })
}
