//! Standard output, messages, progress and tables.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use roughfit_io::{Format, Output, TableWriter};
use serde_json::Value;

/// Prints a message. If nobody listens, the work still goes on.
pub fn say(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

/// Prints a result, as JSON or as text.
pub fn print(json: bool, value: Value, text: impl Display) -> Result<()> {
    Ok(if json { writeln!(io::stdout(), "{value}") } else { write!(io::stdout(), "{text}") }?)
}

/// Refuses an output that would replace an input or another output.
pub fn check_apart(inputs: &[Option<&PathBuf>], outputs: &[Option<&PathBuf>]) -> Result<()> {
    let [inputs, outputs] =
        [inputs, outputs].map(|files| files.iter().flatten().map(|file| file.as_path()));
    Ok(Output::check_apart(inputs, outputs)?)
}

/// A bar that shows only on a terminal.
pub fn progress(paths: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{bar:40} {human_pos} of {human_len} paths, {eta} left");
    ProgressBar::new(paths as u64)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

/// The same for work whose end is only forecast. Its position is in percent.
pub fn forecast() -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} about {pos}% done, {msg}");
    ProgressBar::new(100)
        .with_style(style.expect("the template is valid"))
        .with_finish(ProgressFinish::AndClear)
}

/// A sign of life on a terminal, for work of unknown length.
pub fn spinner(message: &'static str) -> ProgressBar {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(std::time::Duration::from_millis(120));
    spinner
}

/// Takes each text column, and the numbers as (row, column).
pub type Append<'a> = dyn FnMut(&[Vec<&str>], &[f64]) -> io::Result<()> + 'a;

/// A table on its way to a file or, without one, to standard output.
pub struct Table<'a> {
    pub file: Option<&'a Path>,
    /// On standard output, write `{"columns": [...], "data": [[...], ...]}` instead of CSV.
    pub json: bool,
    pub texts: &'a [&'a str],
    pub numbers: &'a [String],
    /// The shape of the rows in a `.npy` file.
    pub rows: &'a [usize],
}

impl Table<'_> {
    pub fn write(&self, fill: impl FnOnce(&mut Append<'_>) -> Result<()>) -> Result<()> {
        match self.file {
            Some(file) => {
                let extension =
                    file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
                let is_other =
                    ["json", "xlsx", "xls", "npz", "tsv", "ts", "gz"].contains(&extension.as_str());
                ensure!(!is_other, "cannot write .{extension}; name a .csv, .npy or .parquet file");
                let mut output = Output::create(file)?;
                self.write_to(&mut output, Format::of(file), fill)
                    .with_context(|| format!("{} was not written", file.display()))?;
                Ok(output.commit()?)
            }
            None if self.json => self.write_json(fill),
            None => self.write_to(io::stdout(), Format::Csv, fill),
        }
    }

    fn write_to(
        &self,
        out: impl Write + Send,
        format: Format,
        fill: impl FnOnce(&mut Append<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut writer = TableWriter::new(out, format, self.texts, self.numbers, self.rows)?;
        fill(&mut |texts, numbers| writer.write(texts, numbers))?;
        Ok(writer.finish()?)
    }

    fn write_json(&self, fill: impl FnOnce(&mut Append<'_>) -> Result<()>) -> Result<()> {
        let mut out = io::BufWriter::new(io::stdout());
        let mut separator = "";
        let columns: Value =
            self.texts.iter().copied().chain(self.numbers.iter().map(String::as_str)).collect();
        write!(out, "{{\"columns\":{columns},\"data\":[")?;
        fill(&mut |texts, numbers| {
            (0..texts[0].len()).try_for_each(|row| {
                let numbers = numbers[row * self.numbers.len()..][..self.numbers.len()]
                    .iter()
                    .map(|&number| Value::from(number));
                let cells: Value =
                    texts.iter().map(|column| Value::from(column[row])).chain(numbers).collect();
                write!(out, "{}{cells}", std::mem::replace(&mut separator, ","))
            })
        })?;
        writeln!(out, "]}}")?;
        Ok(out.flush()?)
    }
}
