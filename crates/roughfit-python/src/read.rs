//! Reading files, frames and arrays.

use std::path::PathBuf;
use std::str::FromStr;

use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use roughfit_io::{Array, Expected, Layout, Pick, Problem, Purpose};

use crate::arrays::c_slice;
use crate::error::{Result, invalid};
use crate::frame::{Column, frame};
use crate::model::Model;
use crate::series::{Series, Targets};
use crate::threads::{run, run_sized};

/// Roughly the operations that reading a frame spends on a cell.
const CELL_COST: f64 = 30.0;

type Read = std::result::Result<roughfit_io::Reading, roughfit_io::Error>;

/// What sniffing found, as a dict. None stands for an option that does not apply.
#[derive(IntoPyObject)]
pub struct Dialect {
    separator: Option<String>,
    skip: Option<usize>,
    header: Option<bool>,
    decimal: Option<String>,
    dates: Option<String>,
    layout: Option<String>,
    id: Option<String>,
    time: Option<String>,
    target: Option<String>,
    channels: Option<Vec<String>>,
    axes: Option<String>,
}

impl From<roughfit_io::Dialect> for Dialect {
    fn from(dialect: roughfit_io::Dialect) -> Self {
        Self {
            separator: dialect.separator.map(|own| own.to_string()),
            skip: dialect.skip,
            header: dialect.header,
            decimal: dialect.decimal.map(|own| own.to_string()),
            dates: dialect.dates.map(|own| own.to_string()),
            layout: dialect.layout.map(|own| own.to_string()),
            id: dialect.id.typed().map(str::to_owned),
            time: dialect.time.typed().map(str::to_owned),
            target: dialect.target.typed().map(str::to_owned),
            channels: dialect.channels,
            axes: dialect.axes,
        }
    }
}

fn parse<T: FromStr<Err = Problem>>(name: Option<&str>) -> Result<Option<T>> {
    name.map(|name| name.parse().map_err(invalid)).transpose()
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Options(roughfit_io::Options);

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (
        *, separator = None, skip = None, header = None, decimal = None, dates = None, layout = None,
        id = None, time = None, target = None, channels = None, axes = None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "Python gives them by keyword")]
    fn new(
        separator: Option<&str>,
        skip: Option<usize>,
        header: Option<bool>,
        decimal: Option<&str>,
        dates: Option<&str>,
        layout: Option<&str>,
        id: Option<&str>,
        time: Option<&str>,
        target: Option<&str>,
        channels: Option<Vec<String>>,
        axes: Option<String>,
    ) -> Result<Self> {
        let mut options = roughfit_io::Options::default();
        options.separator = parse(separator)?;
        options.skip = skip;
        options.header = header;
        options.decimal = parse(decimal)?;
        options.dates = parse(dates)?;
        options.layout = parse(layout)?;
        options.id = Pick::of(id);
        options.time = Pick::of(time);
        options.target = Pick::of(target);
        options.channels = channels;
        options.axes = axes;
        Ok(Self(options))
    }

    /// For a frame that is passed as paths, whose rows are points unless they plainly are not.
    fn usually_long(&self) -> Self {
        let mut options = self.0.clone();
        options.usual_layout = Some(Layout::Long);
        Self(options)
    }

    fn for_paths(&self) -> Self {
        self.with_purpose(Purpose::Paths)
    }

    #[pyo3(signature = (*, has_own_targets))]
    fn for_fit(&self, has_own_targets: bool) -> Self {
        let mut options = self.with_purpose(Purpose::Fit);
        options.0.has_own_targets = has_own_targets;
        options
    }

    fn for_forecast(&self) -> Self {
        self.with_purpose(Purpose::Forecast)
    }

    /// For data to predict on.
    fn for_model(&self, model: &Model) -> Self {
        let model = &model.0;
        let mut options =
            if model.forecast().is_some() { self.for_forecast() } else { self.for_paths() };
        options.0.expected =
            Some(Expected::new(model.channels(), model.is_named(), model.columns()));
        options
    }

    fn sniff(&self, py: Python<'_>, file: PathBuf) -> Result<Dialect> {
        Ok(run(py, || Ok(roughfit_io::sniff(&file, &self.0)?))?.into())
    }

    fn sniff_frame(&self, py: Python<'_>, columns: Vec<PyRef<'_, Column>>) -> Result<Dialect> {
        let frame = frame(&columns)?;
        Ok(run(py, || Ok(roughfit_io::sniff_frame(&frame, &self.0)?))?.into())
    }

    fn read_file(
        &self,
        py: Python<'_>,
        file: PathBuf,
        targets: Option<PathBuf>,
    ) -> Result<Reading> {
        self.read(py, f64::INFINITY, targets, |options| roughfit_io::read(&file, options))
    }

    fn read_frame(
        &self,
        py: Python<'_>,
        columns: Vec<PyRef<'_, Column>>,
        targets: Option<PathBuf>,
    ) -> Result<Reading> {
        let frame = frame(&columns)?;
        let size = CELL_COST * frame.cells() as f64;
        self.read(py, size, targets, |options| roughfit_io::read_frame(&frame, options))
    }

    fn read_frames(
        &self,
        py: Python<'_>,
        frames: Vec<Vec<PyRef<'_, Column>>>,
        targets: Option<PathBuf>,
    ) -> Result<Reading> {
        let frames = frames.iter().map(|columns| frame(columns)).collect::<Result<Vec<_>>>()?;
        self.read(py, f64::INFINITY, targets, |options| roughfit_io::read_frames(&frames, options))
    }

    fn read_arrays(
        &self,
        py: Python<'_>,
        arrays: Vec<PyReadonlyArrayDyn<'_, f64>>,
        targets: Option<PathBuf>,
    ) -> Result<Reading> {
        let mut borrowed = Vec::new();
        for array in &arrays {
            borrowed.push(Array::new(c_slice!(array)?, array.shape())?);
        }
        let size = arrays.iter().map(|array| array.len()).sum::<usize>() as f64;
        self.read(py, size, targets, |options| roughfit_io::read_list(borrowed, options))
    }
}

impl Options {
    fn with_purpose(&self, purpose: Purpose) -> Self {
        let mut options = self.0.clone();
        options.purpose = purpose;
        Self(options)
    }

    /// Reads some paths, and their `targets` from a file if one is given.
    fn read(
        &self,
        py: Python<'_>,
        size: f64,
        targets: Option<PathBuf>,
        paths: impl FnOnce(&roughfit_io::Options) -> Read + Send,
    ) -> Result<Reading> {
        let reading = run_sized(py, size, || {
            Ok(roughfit_io::with_targets(targets.as_deref(), &self.0, paths)?)
        })?;
        Ok(Reading {
            series: Py::new(py, Series(reading.series))?,
            targets: reading.targets.map(|own| Py::new(py, Targets(own))).transpose()?,
            dialect: Dialect::from(reading.dialect).into_pyobject(py)?.into_any().unbind(),
            notes: reading.notes.iter().map(ToString::to_string).collect(),
        })
    }
}

#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Reading {
    series: Py<Series>,
    targets: Option<Py<Targets>>,
    dialect: Py<PyAny>,
    notes: Vec<String>,
}
