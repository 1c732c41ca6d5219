//! Files and frames to [`Series`](roughfit_path::Series), and tables to files.
//!
//! Reading has two stages. [`sniff`] finds a file's [`Dialect`]: its separator, header, decimal mark
//! and dates, and what each column is for. A strict reader then holds every row to that dialect.
//! Whatever was sniffed can be overridden in the [`Options`]. Where a file could mean two things,
//! the error says so and names the option that decides.
//!
//! CSV, `.ts` and `.npy` are always there. Parquet needs the feature `parquet`.
//!
//! ```
//! use roughfit_io::{Decimal, Options, read};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("prices.csv");
//! std::fs::write(&file, "Closing prices\n\nDate;Price\n02.01.2024;1,5\n01.01.2024;2\n")?;
//! let reading = read(&file, &Options::default())?;
//! assert_eq!(reading.series.paths().values(), [2.0, 1.5]);
//! assert_eq!(reading.dialect.decimal, Some(Decimal::Comma));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod cell;
mod column;
mod date;
mod dialect;
mod error;
mod formats;
mod number;
mod options;
mod order;
mod output;
mod pairing;
mod panel;
mod read;
mod reader;
mod reading;
mod rows;
mod sniff;
mod source;
mod table;
mod targets;
mod time;
mod writer;

pub use column::{Column, Values};
pub use date::time_text;
pub use dialect::Dialect;
pub use error::{Error, Place, Problem, Question, Role};
pub use formats::array::Array;
pub use formats::frame::Frame;
pub use options::{DateOrder, Decimal, Expected, Layout, Options, Pick, Purpose, Separator};
pub use output::Output;
pub use pairing::pair_rows;
pub use read::{
    read, read_array, read_frame, read_frames, read_list, sniff, sniff_frame, with_targets,
};
pub use reading::{Note, Reading};
pub use sniff::layout::point_order;
pub use source::read_text;
pub use writer::{Format, TableWriter};
