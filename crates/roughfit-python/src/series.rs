//! Series and targets.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;
use roughfit_path::{Lead, Task, TimeUnit};

use crate::arrays::{Batch, Paths, c_slice};
use crate::error::Result;
use crate::transform::Transforms;

/// The columns that were named in reading a table, as a dict.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Columns {
    id: Option<String>,
    time: Option<String>,
    target: Option<String>,
}

/// The arrays of a series.
#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Arrays {
    paths: Py<Batch>,
    times: Option<Py<PyArray1<f64>>>,
}

#[pyclass(module = "roughfit._native")]
pub struct Series(pub roughfit_path::Series);

#[pymethods]
impl Series {
    #[new]
    #[pyo3(signature = (paths, *, ids, channels, times, is_dated, columns))]
    fn new(
        paths: Paths<'_>,
        ids: Option<Vec<String>>,
        channels: Option<Vec<String>>,
        times: Option<PyReadonlyArray1<'_, f64>>,
        is_dated: bool,
        columns: Option<Columns>,
    ) -> Result<Self> {
        let mut series = roughfit_path::Series::new(paths.view()?.to_batch());
        if let Some(ids) = ids {
            series = series.with_ids(ids)?;
        }
        if let Some(channels) = channels {
            series = series.with_channels(channels)?;
        }
        if let Some(times) = times {
            let unit = if is_dated { TimeUnit::Days } else { TimeUnit::Plain };
            series = series.with_times(c_slice!(times)?.to_vec(), unit)?;
        }
        if let Some(Columns { id, time, target }) = columns {
            let mut columns = roughfit_path::Columns::default();
            columns.id = id;
            columns.time = time;
            columns.target = target;
            series = series.with_columns(columns);
        }
        Ok(Self(series))
    }

    #[getter]
    fn ids(&self) -> Vec<String> {
        self.0.ids()
    }

    #[getter]
    fn channels(&self) -> &[String] {
        self.0.channels()
    }

    #[getter]
    fn is_named(&self) -> bool {
        self.0.is_named()
    }

    #[getter]
    fn is_timed(&self) -> bool {
        self.0.times().is_some()
    }

    #[getter]
    fn is_dated(&self) -> bool {
        self.0.unit() == TimeUnit::Days
    }

    #[getter]
    fn columns(&self) -> Columns {
        let roughfit_path::Columns { id, time, target, .. } = self.0.columns().clone();
        Columns { id, time, target }
    }

    /// The positions of the missing values among all values.
    fn missing<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<usize>> {
        let mut positions = Vec::new();
        if self.0.missing() > 0 {
            let values = self.0.paths().values();
            positions.extend((0..values.len()).filter(|&position| values[position].is_nan()));
        }
        positions.into_pyarray(py)
    }

    /// The paths, with NaN for each missing value.
    fn as_given(&self, py: Python<'_>) -> Result<Batch> {
        Batch::new::<f64>(py, self.0.paths().to_batch())
    }

    /// Hands over its arrays without a copy, which leaves it empty. Each missing value is carried
    /// forward, and those before a first value stay NaN.
    fn take_arrays(&mut self, py: Python<'_>) -> Result<Arrays> {
        let empty = self.0.pick([]);
        let mut series = std::mem::replace(&mut self.0, empty);
        series.fill(Lead::Missing, &vec![f64::NAN; series.channels().len()])?;
        let (paths, times) = series.into_parts();
        Ok(Arrays {
            paths: Py::new(py, Batch::new(py, paths)?)?,
            times: times.map(|times| times.into_pyarray(py).unbind()),
        })
    }

    /// The paths with no value missing, ready for these transforms.
    fn filled(&self, py: Python<'_>, transforms: &Transforms) -> Result<Batch> {
        Batch::new(py, self.0.filled(Lead::under(&transforms.0)).into_owned())
    }

    fn with_own_clock(&self, transforms: &Transforms) -> Result<Transforms> {
        Ok(Transforms(self.0.with_own_clock(&transforms.0)?))
    }

    fn without_times(&self) -> Self {
        Self(self.0.clone().without_times())
    }

    fn select(&self, channels: Vec<String>) -> Result<Self> {
        Ok(Self(self.0.select(&channels)?))
    }

    /// This series and another, with this one's channels and with one meaning of time.
    fn matched_with(&self, other: &Self) -> Result<[Self; 2]> {
        let both = roughfit_path::Series::concat([&self.0, &other.0])?;
        let first = self.0.len();
        Ok([0..first, first..both.len()].map(|paths| Self(both.pick(paths))))
    }
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Targets(pub roughfit_path::Targets);

#[pymethods]
impl Targets {
    /// NaN is missing.
    #[staticmethod]
    fn of_values(values: PyReadonlyArray1<'_, f64>) -> Result<Self> {
        Ok(Self(roughfit_path::Targets::of_values(c_slice!(values)?.to_vec())))
    }

    /// An empty text is missing.
    #[staticmethod]
    fn of_texts(texts: Vec<String>) -> Self {
        Self(roughfit_path::Targets::of_texts(texts, None))
    }

    fn declared(&self, task: &str) -> Result<Self> {
        Ok(Self(self.0.clone().declared(task.parse()?)))
    }

    #[getter]
    fn declared_task(&self) -> Option<&'static str> {
        self.0.declared_task().map(Task::name)
    }

    /// None unless they are numbers, and not declared to be classes.
    #[getter]
    fn values<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyArray1<f64>>> {
        if self.0.declared_task() == Some(Task::Classification) {
            return None;
        }
        self.0.values().map(|values| PyArray1::from_slice(py, values))
    }

    #[getter]
    fn texts(&self) -> Vec<String> {
        self.0.texts().into_owned()
    }
}

/// The usual name of a task, given any of its names.
#[pyfunction]
pub fn task_named(name: &str) -> Result<&'static str> {
    Ok(name.parse::<Task>()?.name())
}
