//! The options that say how to read a file of paths.

use std::path::Path;

use anyhow::{Context, Result};
use clap::builder::BoolishValueParser;
use roughfit_experiment::Series;
use roughfit_io::{Dataset, DateOrder, Decimal, Layout, Options};

use crate::output::say;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading files (CSV, .ts, .npy, Parquet)")]
pub struct Input {
    /// The column that groups rows into paths [default: id]
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The column that orders rows [default: t, time or date]
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column of targets [default: target, label or class]
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,
    /// The columns that are channels [default: all others]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    channels: Option<Vec<String>>,
    /// A row for each point (long) or for each path (wide)
    #[arg(long, value_name = "long|wide")]
    layout: Option<Layout>,
    /// Whether a first row of numbers names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// How to read 01/02/2024
    #[arg(long, value_name = "day-first|month-first|year-first")]
    dates: Option<DateOrder>,
    /// The decimal mark
    #[arg(long, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// The axes of a .npy array [default: the last of path,point,channel]
    #[arg(long)]
    axes: Option<String>,
}

impl Input {
    pub fn options(&self) -> Options {
        let Self { id, time, target, channels, header, layout, dates, decimal, axes } =
            self.clone();
        Options {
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
        }
    }
}

pub fn read(file: &Path, options: &Options) -> Result<Dataset> {
    Ok(noted(file, roughfit_io::read(file, options)?))
}

fn noted(file: &Path, dataset: Dataset) -> Dataset {
    dataset.notes.iter().for_each(|note| say(format!("{}: {note}", file.display())));
    dataset
}

/// Reads a file and its targets, which may stand in a second file.
pub fn read_with_targets(
    file: &Path,
    second: Option<&Path>,
    options: &Options,
) -> Result<(Dataset, roughfit_io::Targets)> {
    let mut dataset = noted(file, roughfit_io::read_with_targets(file, second, options)?);
    let advice =
        "name their column with --target or their file with --targets, or forecast with --horizon";
    let targets = dataset
        .targets
        .take()
        .with_context(|| format!("{}: there are no targets; {advice}", file.display()))?;
    Ok((dataset, targets))
}

pub fn series(dataset: &Dataset) -> Series<'_> {
    Series {
        paths: dataset.paths.view(),
        channels: &dataset.channels,
        times: dataset.times.as_deref(),
    }
}

/// The time of a point of the whole dataset, as it would be written, or else `position`.
pub fn time_text(dataset: &Dataset, point: usize, position: usize) -> String {
    match &dataset.times {
        Some(times) if dataset.dated => roughfit_io::date_text(times[point]),
        Some(times) => times[point].to_string(),
        None => position.to_string(),
    }
}
