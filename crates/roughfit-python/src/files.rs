//! Reading files.

use std::path::PathBuf;
use std::str::FromStr;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use roughfit_io::{Options, Problem};

use crate::error::{Result, invalid};
use crate::threads::run;

fn parse<T: FromStr<Err = Problem>>(name: Option<String>) -> Result<Option<T>> {
    name.map(|name| name.parse().map_err(invalid)).transpose()
}

#[pyfunction]
pub fn read(
    py: Python<'_>,
    file: PathBuf,
    targets: Option<PathBuf>,
    channels: Option<Vec<String>>,
    header: Option<bool>,
    names: [Option<String>; 7],
) -> Result<Bound<'_, PyDict>> {
    let [id, time, target, layout, dates, decimal, axes] = names;
    let (layout, dates, decimal) = (parse(layout)?, parse(dates)?, parse(decimal)?);
    let options = Options {
        id,
        time,
        target,
        channels,
        header,
        layout,
        dates,
        decimal,
        axes,
        ..Options::default()
    };
    let dataset =
        run(py, || Ok(roughfit_io::read_with_targets(&file, targets.as_deref(), &options)?))?;
    let found = PyDict::new(py);
    found.set_item(
        "points",
        dataset.paths.view().iter().map(|path| path.points()).collect::<Vec<_>>(),
    )?;
    found.set_item("values", dataset.paths.into_values().into_pyarray(py))?;
    found.set_item("times", dataset.times.map(|times| times.into_pyarray(py)))?;
    found.set_item("text", (dataset.ids, dataset.channels, dataset.notes))?;
    found.set_item(
        "targets",
        dataset.targets.map(|targets| {
            (targets.labels, targets.numbers.filter(|_| targets.classes != Some(true)))
        }),
    )?;
    Ok(found)
}
