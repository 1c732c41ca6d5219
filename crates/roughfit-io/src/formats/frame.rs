//! Tables in memory, stored column by column.

use std::ops::ControlFlow;

use super::Readable;
use crate::cell::{Cell, Kept};
use crate::date;
use crate::error::{Error, Problem};
use crate::reader::Reader;
use crate::rows::Rows;
use crate::table::{Head, Heading, SAMPLE_ROWS, Table, Visit, join_levels};

/// A float holds every whole number below this.
const EXACT_INTEGERS: u64 = 1 << 53;

/// The values of a column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Values {
    /// NaN is a null.
    Numbers(Vec<f64>),
    /// Days since 1970. NaN is a null.
    Dates(Vec<f64>),
    /// Text.
    Texts {
        /// For each row, the position of its text. One past the last is a null.
        codes: Vec<usize>,
        /// The texts.
        texts: Vec<String>,
    },
}

impl Values {
    /// NumPy's code for a date or a span that is missing.
    pub const NOT_A_TIME: i64 = i64::MIN;

    /// Whole numbers. If a float would round some, as it would long ids, they are kept as text.
    pub fn of_integers<T: Copy + Into<i128>>(integers: &[T]) -> Self {
        let wide = integers.iter().map(|&integer| integer.into());
        if wide.clone().all(|integer| integer.unsigned_abs() < EXACT_INTEGERS.into()) {
            Self::Numbers(wide.map(|integer| integer as i64 as f64).collect())
        } else {
            Self::of_texts(wide.map(|integer| integer.to_string()))
        }
    }

    /// Instants, as ticks since 1970, of which a second has so many.
    pub fn of_instants(ticks: &[i64], per_second: i64) -> Self {
        Self::Dates(in_days(ticks, per_second))
    }

    /// Lengths of time in ticks, which become days.
    pub fn of_spans(ticks: &[i64], per_second: i64) -> Self {
        Self::Numbers(in_days(ticks, per_second))
    }

    /// A text for each row. An empty one is a null.
    pub fn of_texts(rows: impl IntoIterator<Item: AsRef<str>>) -> Self {
        let mut codes = Vec::new();
        let mut texts: Vec<String> = Vec::new();
        for text in rows {
            // Ids and classes come in runs.
            if texts.last().is_none_or(|last| last != text.as_ref()) {
                texts.push(text.as_ref().to_owned());
            }
            codes.push(texts.len() - 1);
        }
        Self::Texts { codes, texts }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) | Self::Dates(values) => values.len(),
            Self::Texts { codes, .. } => codes.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Numbers(values) => Cell::Number(values[row]),
            Self::Dates(values) => Cell::Date(values[row]),
            Self::Texts { codes, texts } => {
                Cell::Text(texts.get(codes[row]).map_or(b"", |text| text.as_bytes().trim_ascii()))
            }
        }
    }

    /// The first row after `row` with another value, or else `end`.
    pub(crate) fn end_of_run(&self, row: usize, end: usize) -> usize {
        fn run<T: PartialEq>(values: &[T]) -> usize {
            1 + values[1..].iter().take_while(|&value| *value == values[0]).count()
        }
        row + match self {
            Self::Numbers(values) | Self::Dates(values) => run(&values[row..end]),
            Self::Texts { codes, .. } => run(&codes[row..end]),
        }
    }
}

fn in_days(ticks: &[i64], per_second: i64) -> Vec<f64> {
    let days = |&ticks: &i64| {
        if ticks == Values::NOT_A_TIME { f64::NAN } else { date::days(ticks, per_second.max(1)) }
    };
    ticks.iter().map(days).collect()
}

/// A column of a [`Frame`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Column {
    /// Its name at each level of the header. It may have none.
    pub names: Vec<String>,
    /// One for each row.
    pub values: Values,
    /// Whether it labels the rows, as a level of a pandas index does. Outer levels come first.
    pub is_index: bool,
    /// Whether it is declared to hold classes.
    pub is_categorical: bool,
    /// Whether its dates have no time zone.
    pub is_local: bool,
}

impl Column {
    /// An ordinary column.
    pub fn new(name: &str, values: Values) -> Self {
        Self {
            names: vec![name.to_owned()],
            values,
            is_index: false,
            is_categorical: false,
            is_local: false,
        }
    }
}

/// A table in memory. It is read by the same rules as a file.
///
/// ```
/// use roughfit_io::{Column, Frame, Values};
///
/// let frame = Frame::new(vec![
///     Column::new("patient_id", Values::of_texts(["a", "b", "a"])),
///     Column::new("pulse", Values::Numbers(vec![60.0, 72.0, 64.0])),
/// ])?;
/// let series = roughfit_io::read_frame(&frame, &Default::default())?.series;
/// assert_eq!(series.paths().path(0).values(), [60.0, 64.0]);
/// # Ok::<(), roughfit_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Frame {
    head: Head,
    values: Vec<Values>,
    rows: usize,
}

impl Frame {
    /// Takes columns of equal lengths.
    pub fn new(columns: Vec<Column>) -> Result<Self, Error> {
        let rows = columns.first().map_or(0, |column| column.values.len());
        if let Some(other) = columns.iter().find(|column| column.values.len() != rows) {
            return Err(Problem::Count {
                what: "rows in each column",
                expected: rows,
                found: other.values.len(),
            }
            .into());
        }
        let head = head_of(&columns);
        Ok(Self { head, values: columns.into_iter().map(|column| column.values).collect(), rows })
    }

    /// Its rows times its columns.
    pub fn cells(&self) -> usize {
        self.rows * self.values.len()
    }
}

/// The names and the first rows of some columns.
pub(crate) fn head_of(columns: &[Column]) -> Head {
    let levels: Vec<Vec<String>> = columns.iter().map(|column| column.names.clone()).collect();
    let heading = |(column, name): (&Column, String)| Heading {
        name: name.trim().to_owned(),
        is_index: column.is_index,
        is_categorical: column.is_categorical,
        is_local: column.is_local,
        sample: (0..column.values.len().min(SAMPLE_ROWS))
            .map(|row| Kept::of(column.values.cell(row)))
            .collect(),
    };
    Head {
        columns: columns.iter().zip(join_levels(&levels)).map(heading).collect(),
        ..Head::default()
    }
}

/// Visits so many rows of some columns.
pub(crate) fn scan_columns(
    columns: &[&Values],
    rows: usize,
    visit: &mut Visit<'_>,
) -> ControlFlow<()> {
    let mut cells = Vec::new();
    for row in 0..rows {
        cells.clear();
        cells.extend(columns.iter().map(|column| column.cell(row)));
        visit(&cells)?;
    }
    ControlFlow::Continue(())
}

impl Table for Frame {
    fn head(&self) -> &Head {
        &self.head
    }

    fn scan(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        let _ = scan_columns(&self.values.iter().collect::<Vec<_>>(), self.rows, visit);
        Ok(())
    }
}

impl Readable for Frame {
    fn read(&self, reader: &Reader) -> Result<Rows, Error> {
        let mut rows = reader.rows();
        reader.add_columns(&self.values.iter().collect::<Vec<_>>(), self.rows, &mut rows)?;
        Ok(rows)
    }
}
