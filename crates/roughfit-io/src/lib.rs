//! Reading and writing paths as CSV, `.ts`, `.npy` and Parquet.
//!
//! [`read`] takes files as people save or type them. Where a file could mean two things, the error
//! says so and names the option that decides. A missing value takes the one before it in its
//! path and channel, or the first one after it if there is none; they are counted in a note.
//!
//! ```
//! use roughfit_io::{Options, read};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("prices.csv");
//! std::fs::write(&file, "Closing prices\n\nDate;Price\n02.01.2024;1,5\n01.01.2024;2\n")?;
//! let dataset = read(&file, &Options::default())?;
//! assert_eq!(dataset.paths.view().values(), [2.0, 1.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell;
mod columnar;
mod columns;
mod dataset;
mod date;
mod delimited;
mod dialect;
mod error;
mod npy;
mod options;
mod output;
mod rows;
mod targets;
mod ts;
mod writer;

use std::path::Path;

pub use dataset::{Dataset, Targets};
pub use date::date_text;
pub use delimited::read_text;
pub use error::{Error, Problem};
pub use options::{DateOrder, Decimal, Layout, Options};
pub use output::Output;
pub use targets::read_with_targets;
pub use writer::{Format, TableWriter};

/// Reads paths from a file, in the format that its extension names. Any other is read as CSV.
pub fn read(file: &Path, options: &Options) -> Result<Dataset, Error> {
    let is_ts = file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ts"));
    let read_with = |options: &Options| match Format::of(file) {
        _ if is_ts => ts::read(file, options),
        Format::Csv => delimited::read(file, options),
        Format::Npy => npy::read(file, options),
        Format::Parquet => columnar::read(file, options),
    };
    let dataset = || {
        let mut rows = read_with(options)?;
        // Day and month are read in that order until the whole file has had its say.
        if options.dates.is_none() && rows.dates.order()? == DateOrder::MonthFirst {
            rows = read_with(&Options { dates: Some(DateOrder::MonthFirst), ..options.clone() })?;
        }
        Dataset::assemble(rows, options)
    };
    dataset().map_err(|error: Error| error.in_file(file))
}
