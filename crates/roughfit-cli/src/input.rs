//! The options that say how to read a file of paths.

use std::fmt::Display;
use std::path::Path;

use anyhow::Result;
use clap::builder::BoolishValueParser;
use roughfit_io::{DateOrder, Decimal, Layout, Options, Pick, Purpose, Reading, Separator};

use crate::output::say;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Reading files (CSV, .ts, .npy, Parquet); see `roughfit sniff`")]
pub struct Input {
    /// The column that groups rows into paths: a name, a position from 1, or none
    #[arg(long, value_name = "COLUMN")]
    id: Option<String>,
    /// The column that orders rows; with none, they count as evenly spaced
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column of targets [default: target, label or class]
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,
    /// The columns that are channels [default: all others]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    channels: Option<Vec<String>>,
    /// A row for each point (long) or for each path (wide)
    #[arg(long, value_name = "long|wide")]
    layout: Option<Layout>,
    /// What stands between cells
    #[arg(long, value_name = "comma|semicolon|tab|bar|space|none")]
    separator: Option<Separator>,
    /// The number of lines above the header
    #[arg(long, value_name = "LINES")]
    skip: Option<usize>,
    /// Whether the first row names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    header: Option<bool>,
    /// How to read 01/02/2024, or 200110
    #[arg(long, value_name = "day-first|month-first|year-first|year-month")]
    dates: Option<DateOrder>,
    /// The decimal mark
    #[arg(long, value_name = "point|comma")]
    decimal: Option<Decimal>,
    /// The axes of a .npy array [default: the last of path,point,channel]
    #[arg(long)]
    axes: Option<String>,
}

impl Input {
    pub fn options(&self, purpose: Purpose) -> Options {
        let mut options = Options::default();
        options.purpose = purpose;
        options.id = Pick::of(self.id.as_deref());
        options.time = Pick::of(self.time.as_deref());
        options.target = Pick::of(self.target.as_deref());
        options.channels = self.channels.clone();
        options.layout = self.layout;
        options.separator = self.separator;
        options.skip = self.skip;
        options.header = self.header;
        options.dates = self.dates;
        options.decimal = self.decimal;
        options.axes = self.axes.clone();
        options
    }
}

/// Reads a file, with its targets from a `second` one if that is given, and prints its notes.
pub fn read(file: &Path, second: Option<&Path>, options: &Options) -> Result<Reading> {
    let reading =
        roughfit_io::with_targets(second, options, |options| roughfit_io::read(file, options))?;
    say_notes(file, &reading.notes);
    Ok(reading)
}

pub fn say_notes(file: &Path, notes: &[impl Display]) {
    for note in notes {
        say(format!("{}: {note}", file.display()));
    }
}

/// What to put before an error in this file's data.
pub fn place(file: &Path) -> String {
    file.display().to_string()
}
