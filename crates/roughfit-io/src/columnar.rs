//! Reading Parquet, with a thread for each row group.

mod column;

use std::fs::File;
use std::panic::AssertUnwindSafe;
use std::path::Path;
use std::sync::Arc;

use parquet::file::metadata::{ParquetMetaDataReader, RowGroupMetaData};
use rayon::prelude::*;

use self::column::Column;
use crate::columns::Columns;
use crate::dialect::SAMPLE_ROWS;
use crate::error::damaged;
use crate::rows::Rows;
use crate::{Decimal, Error, Options};

/// Rows that are decoded at a time, so that they stay in cache.
const BATCH: usize = 4096;

pub(crate) fn read(file: &Path, options: &Options) -> Result<Rows, Error> {
    // The library asserts on some damaged files instead of returning an error.
    std::panic::catch_unwind(AssertUnwindSafe(|| read_rows(file, options)))
        .unwrap_or_else(|_| Err(damaged("Parquet")("its contents are inconsistent")))
}

fn read_rows(file: &Path, options: &Options) -> Result<Rows, Error> {
    let metadata = ParquetMetaDataReader::new().parse_and_finish(&File::open(file)?);
    let metadata = metadata.map_err(damaged("Parquet"))?;
    let fields = metadata.file_metadata().schema().get_fields();
    let header: Vec<String> = fields.iter().map(|field| field.name().to_owned()).collect();
    let mut sample: Vec<Vec<String>> = Vec::new();
    for group in metadata.row_groups() {
        each_batch(file, group, SAMPLE_ROWS - sample.len(), |batch, rows| {
            let text =
                |column: &Column, row| column.cell(row).name().unwrap_or_default().into_owned();
            sample.extend((0..rows).map(|row| batch.iter().map(|own| text(own, row)).collect()));
            Ok(())
        })?;
    }
    let columns = Columns::new(header, &sample, Some(Decimal::Point), options)?;
    let parse = |group: &RowGroupMetaData| {
        let (mut rows, mut line) = (columns.rows(), 0);
        each_batch(file, group, usize::MAX, |batch, count| {
            rows.reserve(count);
            let (cell, before) = (|column: usize, row| batch[column].cell(row), line);
            line += count;
            let whole = columns.add_block(count, cell, |column| batch[column].numbers(), &mut rows);
            if whole.map_err(|error| error.after_lines(before))? {
                return Ok(());
            }
            (0..count).try_for_each(|row| {
                let added = columns.add(batch.len(), |column| cell(column, row), &mut rows);
                added.map_err(|error| error.on_line(before + row + 1))
            })
        })?;
        Ok((rows, line))
    };
    let (mut rows, mut lines) = (columns.rows(), 0);
    for groups in metadata.row_groups().chunks(rayon::current_num_threads()) {
        for part in groups.par_iter().map(parse).collect::<Vec<Result<_, Error>>>() {
            let (part, count) = part.map_err(|error| error.after_lines(lines))?;
            rows.append(part)?;
            lines += count;
        }
    }
    Ok(rows)
}

/// Visits the columns of each batch of a row group's first `most` rows, with their number.
fn each_batch(
    file: &Path,
    group: &RowGroupMetaData,
    most: usize,
    mut visit: impl FnMut(&[Column], usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut left = usize::try_from(group.num_rows()).map_err(damaged("Parquet"))?.min(most);
    if left == 0 {
        return Ok(());
    }
    // A handle has one position, so threads cannot share it.
    let mut batch = Column::all(&Arc::new(File::open(file)?), group).map_err(damaged("Parquet"))?;
    while left > 0 && !batch.is_empty() {
        let rows = left.min(BATCH);
        batch.iter_mut().try_for_each(|column| column.next(rows)).map_err(damaged("Parquet"))?;
        visit(&batch, rows)?;
        left -= rows;
    }
    Ok(())
}
