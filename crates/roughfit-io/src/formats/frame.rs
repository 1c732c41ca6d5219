//! Tables in memory, stored column by column.

use std::ops::ControlFlow;

use super::Readable;
use crate::cell::Kept;
use crate::column::{Column, Values};
use crate::error::{Error, Problem};
use crate::reader::Reader;
use crate::rows::Rows;
use crate::table::{Head, Heading, SAMPLE_ROWS, Table, Visit, join_levels};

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
