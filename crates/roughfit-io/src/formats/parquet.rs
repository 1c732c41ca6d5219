//! Parquet files and folders, read with a thread for each row group.

mod column;
mod folder;
mod pandas;

use std::fs::File;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use rayon::prelude::*;

use self::column::Decoder;
use self::folder::Key;
use self::pandas::Pandas;
use super::Readable;
use super::frame::{head_of, scan_columns};
use crate::column::{Column, Values};
use crate::error::{Error, Problem, damaged};
use crate::reader::Reader;
use crate::rows::Rows;
use crate::table::{Head, SAMPLE_ROWS, Table, Visit};

/// Rows that are decoded at a time, so that they stay in cache.
const BATCH: usize = 4096;

/// The library asserts on some damaged files instead of returning an error.
fn guarded<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(damaged("Parquet")("its contents are inconsistent")))
}

/// One file.
struct Part {
    file: PathBuf,
    metadata: ParquetMetaData,
    pandas: Pandas,
    /// The columns that the names of its folders give.
    keys: Vec<Key>,
}

/// One row group.
struct Group<'a> {
    part: &'a Part,
    index: usize,
    /// The rows before it in its file.
    first_row: usize,
    rows: usize,
}

pub(crate) struct Parquet {
    parts: Vec<Part>,
    head: Head,
}

impl Part {
    fn open(file: PathBuf, keys: Vec<Key>) -> Result<Self, Error> {
        let parse = || {
            ParquetMetaDataReader::new()
                .parse_and_finish(&File::open(&file)?)
                .map_err(damaged("Parquet"))
        };
        let metadata = guarded(parse).map_err(|error| error.in_file(&file))?;
        Ok(Self { pandas: Pandas::of(metadata.file_metadata()), file, metadata, keys })
    }

    fn names(&self) -> Vec<&str> {
        let stored =
            self.metadata.file_metadata().schema().get_fields().iter().map(|field| field.name());
        stored.chain(self.keys.iter().map(|key| key.name.as_str())).collect()
    }

    fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        let mut first_row = 0;
        self.metadata.row_groups().iter().enumerate().map(move |(index, group)| {
            let rows = usize::try_from(group.num_rows()).unwrap_or(0);
            let group = Group { part: self, index, first_row, rows };
            first_row = first_row.saturating_add(rows);
            group
        })
    }
}

impl Group<'_> {
    /// Visits its columns, up to so many rows at a time. An error's line is counted within the batch.
    fn each_batch(
        &self,
        size: usize,
        mut visit: impl FnMut(Vec<Column>, usize) -> Result<ControlFlow<()>, Error>,
    ) -> Result<ControlFlow<()>, Error> {
        let Part { file, metadata, pandas, keys } = self.part;
        let work = || {
            // A handle has one position, so threads cannot share it.
            let handle = Arc::new(File::open(file)?);
            let mut decoders = Decoder::all(&handle, metadata.row_group(self.index), pandas)
                .map_err(damaged("Parquet"))?;
            for first in (0..self.rows).step_by(size).take_while(|_| !self.part.names().is_empty())
            {
                let rows = size.min(self.rows - first);
                let before = self.first_row + first;
                let stored: Result<Vec<Column>, _> =
                    decoders.iter_mut().map(|decoder| decoder.next(rows)).collect();
                let mut columns =
                    pandas.as_frame(stored.map_err(damaged("Parquet"))?, before..before + rows);
                columns.extend(keys.iter().map(|key| key.column(rows)));
                if visit(columns, rows).map_err(|error| error.after_lines(before))?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        };
        guarded(work).map_err(|error| error.in_file(file))
    }
}

fn values_of(columns: &[Column]) -> Vec<&Values> {
    columns.iter().map(|column| &column.values).collect()
}

impl Parquet {
    /// Opens a file, or all the files in a folder.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut parts = Vec::new();
        for (file, keys) in folder::files(path)? {
            let part = Part::open(file, keys)?;
            if parts.first().is_some_and(|first: &Part| first.names() != part.names()) {
                return Err(damaged("Parquet")(
                    "its columns are not those of the folder's first file",
                )
                .in_file(&part.file));
            }
            parts.push(part);
        }
        let mut table = Self { parts, head: Head::default() };
        let mut head: Option<Head> = None;
        for group in table.groups() {
            let _ = group.each_batch(SAMPLE_ROWS, |columns, _| {
                let more = head_of(&columns);
                let Some(head) = &mut head else {
                    head = Some(more);
                    return Ok(ControlFlow::Break(()));
                };
                for (column, more) in head.columns.iter_mut().zip(more.columns) {
                    column.sample.extend(more.sample);
                }
                Ok(ControlFlow::Break(()))
            })?;
            if head.as_ref().is_some_and(|head| head.columns[0].sample.len() >= SAMPLE_ROWS) {
                break;
            }
        }
        table.head = head.ok_or(Problem::Empty)?;
        Ok(table)
    }

    fn groups(&self) -> impl Iterator<Item = Group<'_>> {
        self.parts.iter().flat_map(Part::groups)
    }
}

impl Table for Parquet {
    fn head(&self) -> &Head {
        &self.head
    }

    fn scan(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        for group in self.groups() {
            if group
                .each_batch(BATCH, |columns, rows| {
                    Ok(scan_columns(&values_of(&columns), rows, visit))
                })?
                .is_break()
            {
                break;
            }
        }
        Ok(())
    }
}

impl Readable for Parquet {
    fn read(&self, reader: &Reader) -> Result<Rows, Error> {
        let parse = |group: &Group<'_>| {
            let mut rows = reader.rows();
            let _ = group.each_batch(BATCH, |columns, count| {
                if columns.len() != reader.names.len() {
                    return Err(Problem::Count {
                        what: "columns",
                        expected: reader.names.len(),
                        found: columns.len(),
                    }
                    .into());
                }
                reader.add_columns(&values_of(&columns), count, &mut rows)?;
                Ok(ControlFlow::Continue(()))
            })?;
            Ok(rows)
        };
        let groups: Vec<Group<'_>> = self.groups().collect();
        let mut rows = reader.rows();
        for some in groups.chunks(rayon::current_num_threads()) {
            for part in some.par_iter().map(parse).collect::<Vec<Result<_, Error>>>() {
                rows.append(part?)?;
            }
        }
        Ok(rows)
    }
}
