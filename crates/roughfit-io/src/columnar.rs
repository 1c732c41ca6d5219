//! Reading Parquet.

use std::fs::File;
use std::path::Path;

use parquet::basic::{LogicalType, TimeUnit};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use parquet::schema::types::TypePtr;

use crate::cell::Cell;
use crate::columns::Columns;
use crate::date::DAY_SECONDS;
use crate::error::damaged;
use crate::rows::Rows;
use crate::{Decimal, Error, Options};

const SAMPLE_ROWS: usize = 1000;

pub(crate) fn read(file: &Path, options: &Options) -> Result<Rows, Error> {
    let file = File::open(file)?;
    // The library asserts on some damaged files instead of returning an error.
    std::panic::catch_unwind(|| read_rows(file, options))
        .unwrap_or_else(|_| Err(damaged("Parquet")("its contents are inconsistent")))
}

fn read_rows(file: File, options: &Options) -> Result<Rows, Error> {
    let reader = SerializedFileReader::new(file).map_err(damaged("Parquet"))?;
    let fields = reader.metadata().file_metadata().schema().get_fields();
    let header: Vec<String> = fields.iter().map(|field| field.name().to_owned()).collect();
    // Rows give these as plain integers.
    let is_nanoseconds = |field: &TypePtr| match field.get_basic_info().logical_type_ref() {
        Some(LogicalType::Timestamp(stamp)) => stamp.unit == TimeUnit::NANOS,
        _ => false,
    };
    let nanoseconds: Vec<bool> = fields.iter().map(is_nanoseconds).collect();
    let records = || {
        Ok::<_, Error>(
            reader
                .get_row_iter(None)
                .map_err(damaged("Parquet"))?
                .map(|row| row.map(simplify).map_err(damaged("Parquet"))),
        )
    };

    let text = |row: Vec<Field>| {
        row.iter()
            .zip(&nanoseconds)
            .map(|(field, &nanos)| cell(field, nanos).name().unwrap_or_default().into_owned())
            .collect()
    };
    let sample =
        records()?.take(SAMPLE_ROWS).map(|row| row.map(text)).collect::<Result<Vec<_>, _>>()?;
    let columns = Columns::new(header, &sample, Some(Decimal::Point), options)?;
    let mut rows = columns.rows();
    for (record, line) in records()?.zip(1..) {
        let record = record?;
        columns
            .add(record.len(), |i| cell(&record[i], nanoseconds[i]), &mut rows)
            .map_err(|error| error.on_line(line))?;
    }
    Ok(rows)
}

/// Turns into text whatever [`cell`] cannot hold exactly.
fn simplify(row: Row) -> Vec<Field> {
    let simple = |(_, field): (String, Field)| match field {
        Field::Null
        | Field::Bool(_)
        | Field::Int(_)
        | Field::Float(_)
        | Field::Double(_)
        | Field::Str(_) => field,
        Field::Date(_) | Field::TimestampMillis(_) | Field::TimestampMicros(_) => field,
        Field::Long(value) if value.unsigned_abs() < 1 << 53 => field,
        Field::Float16(value) => Field::Double(value.to_f64()),
        other => Field::Str(other.to_string()),
    };
    row.into_columns().into_iter().map(simple).collect()
}

fn cell(field: &Field, nanoseconds: bool) -> Cell<'_> {
    let cell = match *field {
        Field::Bool(value) => Cell::Number(value.into()),
        Field::Int(value) => Cell::Number(value.into()),
        Field::Long(value) => Cell::Number(value as f64),
        Field::Float(value) => Cell::Number(value.into()),
        Field::Double(value) => Cell::Number(value),
        Field::Date(days) => Cell::Date(days.into()),
        Field::TimestampMillis(count) => Cell::Date(count as f64 / (1e3 * DAY_SECONDS)),
        Field::TimestampMicros(count) => Cell::Date(count as f64 / (1e6 * DAY_SECONDS)),
        Field::Str(ref text) => Cell::Text(text.trim().as_bytes()),
        _ => Cell::Text(b""),
    };
    match nanoseconds.then(|| cell.number(None)) {
        Some(Ok(count)) => Cell::Date(count / (1e9 * DAY_SECONDS)),
        _ => cell,
    }
}
