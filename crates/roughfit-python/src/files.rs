//! Reading files.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use roughfit_io::{DateOrder, Decimal, Layout, Options};

use crate::error::{Result, invalid};
use crate::threads::run;

fn one_of<T: Copy, const N: usize>(
    name: Option<String>,
    names: [&str; N],
    values: [T; N],
) -> Result<Option<T>> {
    let find = |name: String| {
        let found = names.iter().position(|known| *known == name);
        found
            .map(|index| values[index])
            .ok_or_else(|| invalid(format!("expected one of {}, not `{name}`", names.join(", "))))
    };
    name.map(find).transpose()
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
    let layout = one_of(layout, ["long", "wide"], [Layout::Long, Layout::Wide])?;
    let dates = one_of(
        dates,
        ["day-first", "month-first", "year-first"],
        [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst],
    )?;
    let decimal = one_of(decimal, ["point", "comma"], [Decimal::Point, Decimal::Comma])?;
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
