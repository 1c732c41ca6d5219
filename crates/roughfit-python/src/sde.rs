//! Simulation.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::depythonize;
use roughfit_experiment::{SdeSpec, SimulationSpec};
use roughfit_sde::{Keep, Settings, Simulator, Status};

use crate::arrays::Paths;
use crate::error::{Result, invalid};
use crate::threads::run_sized;

/// `tables` are an experiment file's `[sde]` and `[simulation]`. `counts` are the first
/// path, the gap between kept points (0 for final values) and the halvings.
#[pyfunction]
pub fn simulate<'py>(
    py: Python<'py>,
    tables: (Bound<'py, PyAny>, Bound<'py, PyAny>),
    counts: (usize, usize, u32),
    given: Option<(Paths<'py>, bool)>,
) -> Result<Bound<'py, PyDict>> {
    let sde: SdeSpec = depythonize(&tables.0)?;
    let simulation: SimulationSpec = depythonize(&tables.1)?;
    let (first, every, halvings) = counts;
    let end = first.checked_add(simulation.paths);
    let end = end.ok_or_else(|| invalid("first + paths must be at most 2**64 - 1"))?;
    let mut settings = Settings {
        keep: if every == 0 { Keep::Terminal } else { Keep::Every(every) },
        halvings,
        ..simulation.settings()
    };
    if let Some((paths, brownian)) = given {
        let Settings { driver, steps, .. } = Settings::along(paths.view()?.to_batch(), brownian);
        settings = Settings { driver, steps, ..settings };
    }
    let steps = settings.steps as f64 * 2_f64.powi(halvings as i32);
    // Levy areas make a step's cost grow with the steps, and a row has 32 paths.
    let row = (30.0 + steps / 16.0) * sde.equations.len() as f64;
    let size = steps * simulation.paths.max(32) as f64 * row;
    let (sde, simulator, result) = run_sized(py, size, || {
        let sde = sde.build()?;
        let simulator = Simulator::new(&sde, &settings)?;
        let result = simulator.run(first..end)?;
        Ok((sde, simulator, result))
    })?;
    let outcome = |status: &Status| match *status {
        Status::Completed => (0_u8, f64::NAN),
        Status::Exploded { time } => (1, time),
        Status::LeftDomain { time } => (2, time),
    };
    let (codes, times): (Vec<u8>, Vec<f64>) = result.status.iter().map(outcome).unzip();
    let found = PyDict::new(py);
    found.set_item("states", sde.states())?;
    found.set_item("scheme", simulator.scheme().to_string())?;
    found.set_item("shape", (simulator.kept_points(), sde.noises() + 1))?;
    found.set_item("failures", result.tally().failures())?;
    found.set_item("status", codes.into_pyarray(py))?;
    found.set_item("stopped_at", times.into_pyarray(py))?;
    found.set_item("terminal", result.terminal.into_pyarray(py))?;
    found
        .set_item("solution", result.solution.map(|paths| paths.into_values().into_pyarray(py)))?;
    found.set_item("driver", result.driver.map(|paths| paths.into_values().into_pyarray(py)))?;
    Ok(found)
}
