//! Writing tables as CSV, `.npy` or Parquet, a block of rows at a time.

#[cfg(feature = "parquet")]
mod parquet;

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;

use npyz::WriterBuilder;
use rayon::prelude::*;

/// Values that one thread turns into text at a time.
const TEXT_BLOCK: usize = 1 << 14;
/// The most that an `f64` takes as text.
const NUMBER_BYTES: usize = 24;
/// So many blocks of text are made on the threads before they are written.
const BLOCKS_AT_ONCE: usize = 16;
/// The most columns that a table may have.
const MAX_COLUMNS: usize = 1 << 24;
/// About the memory that the Parquet library holds for each column, with its metadata.
const PARQUET_COLUMN_BYTES: usize = 4096;

/// A format that tables are written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Numbers are exact, and NaN is an empty cell. A name that a spreadsheet would take for a
    /// formula gets an apostrophe in front.
    Csv,
    /// The numbers alone, as `f64` in C order.
    Npy,
    /// Text and `f64` columns. It needs the feature `parquet`.
    Parquet,
}

impl Format {
    /// The format that a file's extension names, or else CSV.
    pub fn of(file: &Path) -> Self {
        match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "npy" => Self::Npy,
            "parquet" | "parq" | "pq" => Self::Parquet,
            _ => Self::Csv,
        }
    }

    /// Refuses a table of so many columns, if that is over 2^24 or would not fit in memory.
    ///
    /// ```
    /// assert!(roughfit_io::Format::Parquet.check_room(1 << 50).is_err());
    /// ```
    pub fn check_room(self, columns: usize) -> io::Result<()> {
        if columns > MAX_COLUMNS {
            return Err(io::Error::other(format!(
                "{columns} columns are more than the 16 million that a table may have"
            )));
        }
        let bytes = if self == Self::Parquet { PARQUET_COLUMN_BYTES } else { 0 };
        roughfit_compute::require_memory::<u8>(&[columns, bytes]).map_err(io::Error::other)
    }
}

enum Sink<W: Write + Send> {
    Csv(W),
    /// With the number of values that are still to come.
    Npy(W, usize),
    #[cfg(feature = "parquet")]
    Parquet(parquet::Writer<W>),
}

/// Writes a table whose first columns are text and whose others are numbers.
///
/// ```
/// use roughfit_io::{Format, TableWriter};
///
/// let mut bytes = Vec::new();
/// let mut writer = TableWriter::new(&mut bytes, Format::Csv, &["id"], &["x"], &[2])?;
/// writer.write(&[vec!["=1+1", "-2"]], &[0.5, f64::NAN])?;
/// writer.finish()?;
/// assert_eq!(bytes, b"id,x\n'=1+1,0.5\n-2,\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct TableWriter<W: Write + Send> {
    sink: Sink<W>,
    numbers: usize,
}

impl<W: Write + Send> TableWriter<W> {
    /// Takes the names of the text columns and of the number columns. `rows` is the shape that
    /// all rows will have in a `.npy` array, before its last axis.
    pub fn new(
        mut out: W,
        format: Format,
        texts: &[&str],
        numbers: &[impl AsRef<str>],
        rows: &[usize],
    ) -> io::Result<Self> {
        let names = texts.iter().copied().chain(numbers.iter().map(AsRef::as_ref));
        let sink = match format {
            Format::Csv => {
                out.write_all(&csv_text(
                    &names.map(|name| vec![name]).collect::<Vec<_>>(),
                    0..1,
                    &[],
                )?)?;
                Sink::Csv(out)
            }
            Format::Npy if numbers.is_empty() => {
                return Err(io::Error::other(".npy holds only numbers; write CSV or Parquet"));
            }
            Format::Npy => {
                let shape: Vec<u64> =
                    rows.iter().chain([&numbers.len()]).map(|&length| length as u64).collect();
                // The library's writer takes one value at a time, so it writes only the header.
                let options = npyz::WriteOptions::<f64>::new().default_dtype();
                let mut header = Vec::new();
                drop(options.shape(&shape).writer(&mut header).begin_nd()?);
                out.write_all(&header)?;
                Sink::Npy(
                    out,
                    rows.iter().fold(numbers.len(), |all, &length| all.saturating_mul(length)),
                )
            }
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                format.check_room(numbers.len())?;
                Sink::Parquet(parquet::start(out, texts, numbers.iter().map(AsRef::as_ref))?)
            }
            #[cfg(not(feature = "parquet"))]
            Format::Parquet => return Err(io::Error::other(crate::error::Problem::NoParquet)),
        };
        Ok(Self { sink, numbers: numbers.len() })
    }

    /// Appends rows, given each text column and the numbers as (row, column).
    pub fn write(&mut self, texts: &[Vec<&str>], numbers: &[f64]) -> io::Result<()> {
        let width = self.numbers;
        let rows = texts.first().map_or(numbers.len() / width.max(1), Vec::len);
        if numbers.len() != rows * width || texts.iter().any(|column| column.len() != rows) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "the columns differ in length",
            ));
        }
        match &mut self.sink {
            Sink::Csv(out) => {
                let block = (TEXT_BLOCK / width.max(1)).max(1);
                for firsts in (0..rows).step_by(block).collect::<Vec<_>>().chunks(BLOCKS_AT_ONCE) {
                    let text = |&first: &usize| {
                        let rows = first..rows.min(first + block);
                        csv_text(
                            texts,
                            rows.clone(),
                            &numbers[rows.start * width..rows.end * width],
                        )
                    };
                    let blocks: Vec<_> = firsts.par_iter().map(text).collect();
                    for text in blocks {
                        out.write_all(&text?)?;
                    }
                }
                Ok(())
            }
            Sink::Npy(out, left) => {
                *left = left.checked_sub(numbers.len()).ok_or_else(wrong_shape)?;
                out.write_all(bytemuck::cast_slice(numbers))
            }
            #[cfg(feature = "parquet")]
            Sink::Parquet(writer) => Ok(parquet::write_group(writer, texts, numbers, width)?),
        }
    }

    /// Completes the table.
    pub fn finish(self) -> io::Result<()> {
        match self.sink {
            Sink::Csv(mut out) | Sink::Npy(mut out, 0) => out.flush(),
            Sink::Npy(..) => Err(wrong_shape()),
            #[cfg(feature = "parquet")]
            Sink::Parquet(writer) => writer.into_inner()?.flush(),
        }
    }
}

fn wrong_shape() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "the rows do not fill the array's shape")
}

fn csv_text(
    texts: &[Vec<&str>],
    rows: std::ops::Range<usize>,
    numbers: &[f64],
) -> io::Result<Vec<u8>> {
    let mut out = Vec::with_capacity(NUMBER_BYTES * numbers.len());
    let mut digits = zmij::Buffer::new();
    let width = numbers.len() / rows.len();
    let mut quoter = csv::Writer::from_writer(Vec::new());
    let mut start = 0;
    for (position, row) in rows.enumerate() {
        // Numbers need no quotes, and a path's id repeats on all its rows.
        if !texts.is_empty()
            && (position == 0 || texts.iter().any(|column| column[row] != column[row - 1]))
        {
            start = quoter.get_ref().len();
            quoter.write_record(texts.iter().map(|column| inert(column[row]).into_owned()))?;
            quoter.flush()?;
        }
        if let [cells @ .., b'\n'] = &quoter.get_ref()[start..] {
            out.extend_from_slice(cells);
            out.push(b',');
        }
        for &number in &numbers[position * width..][..width] {
            out.extend_from_slice(
                if number.is_nan() { "" } else { digits.format(number) }.as_bytes(),
            );
            out.push(b',');
        }
        out.pop();
        out.push(b'\n');
    }
    Ok(out)
}

/// Text that a spreadsheet will not run as a formula.
fn inert(text: &str) -> Cow<'_, str> {
    let is_formula = text.starts_with(['=', '+', '-', '@', '\t', '\r'])
        && !text.parse().is_ok_and(f64::is_finite);
    if is_formula { format!("'{text}").into() } else { text.into() }
}
