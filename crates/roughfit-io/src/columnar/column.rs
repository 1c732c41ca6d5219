//! One column of a Parquet row group, as cells.

use std::fs::File;
use std::sync::Arc;

use npyz::half::f16;
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl, get_column_reader};
use parquet::data_type::{ByteArray, DataType};
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::serialized_reader::SerializedPageReader;
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use crate::cell::Cell;
use crate::date::DAY_SECONDS;

/// A batch of values. A null is NaN or empty.
enum Values {
    Numbers(Vec<f64>),
    /// In days since 1970.
    Dates(Vec<f64>),
    Texts(Vec<ByteArray>),
    /// Lists and structures, which are no use here but may stand beside the channels.
    Nested,
}

pub(super) struct Column {
    source: Option<(ColumnReader, ColumnDescPtr)>,
    values: Values,
}

impl Column {
    /// One for each field at the top of the schema.
    pub fn all(file: &Arc<File>, group: &RowGroupMetaData) -> Result<Vec<Self>> {
        let schema = group.schema_descr();
        let fields = schema.root_schema().get_fields();
        let mut all: Vec<_> =
            fields.iter().map(|_| Self { source: None, values: Values::Nested }).collect();
        for (leaf, chunk) in group.columns().iter().enumerate() {
            let (field, kind) = (schema.get_column_root_idx(leaf), chunk.column_descr_ptr());
            if fields[field].is_primitive() && kind.max_rep_level() == 0 {
                let pages = SerializedPageReader::new(
                    file.clone(),
                    chunk,
                    group.num_rows() as usize,
                    None,
                )?;
                all[field].source = Some((get_column_reader(kind.clone(), Box::new(pages)), kind));
            }
        }
        Ok(all)
    }

    /// Decodes the next so many rows.
    pub fn next(&mut self, rows: usize) -> Result<()> {
        let Some((reader, kind)) = &mut self.source else { return Ok(()) };
        let mut levels = Vec::new();
        let mut values = decode(reader, kind, rows, &mut levels)?;
        match &mut values {
            Values::Numbers(values) | Values::Dates(values) => spread(values, &levels, f64::NAN),
            Values::Texts(texts) => spread(texts, &levels, "".into()),
            Values::Nested => {}
        }
        self.values = values;
        Ok(())
    }

    /// The batch, if it holds numbers or dates.
    pub fn numbers(&self) -> Option<&[f64]> {
        if let Values::Numbers(values) | Values::Dates(values) = &self.values {
            Some(values)
        } else {
            None
        }
    }

    #[inline(always)]
    pub fn cell(&self, row: usize) -> Cell<'_> {
        match &self.values {
            Values::Dates(values) if !values[row].is_nan() => Cell::Date(values[row]),
            Values::Numbers(values) | Values::Dates(values) => Cell::Number(values[row]),
            Values::Texts(texts) => Cell::Text(texts[row].data().trim_ascii()),
            Values::Nested => Cell::Text(b"(nested values)"),
        }
    }
}

/// Puts a `null` at each row whose level says that it has no value.
fn spread<T: Clone>(values: &mut Vec<T>, levels: &[i16], null: T) {
    if values.len() < levels.len() {
        let mut present = std::mem::take(values).into_iter();
        let value = |&level: &i16| if level > 0 { present.next() } else { None };
        values.extend(levels.iter().map(value).map(|value| value.unwrap_or_else(|| null.clone())));
    }
}

/// The values that are not null.
fn stored<T: DataType>(
    reader: &mut ColumnReaderImpl<T>,
    rows: usize,
    levels: &mut Vec<i16>,
) -> Result<Vec<T::T>> {
    let mut values = Vec::with_capacity(rows);
    match reader.read_records(rows, Some(levels), None, &mut values)? {
        (read, ..) if read == rows => Ok(values),
        _ => Err(ParquetError::General("a column is shorter than its row group".to_owned())),
    }
}

fn decode(
    reader: &mut ColumnReader,
    kind: &ColumnDescriptor,
    rows: usize,
    levels: &mut Vec<i16>,
) -> Result<Values> {
    macro_rules! each {
        ($reader:ident, $convert:expr) => {
            stored($reader, rows, levels)?.into_iter().map($convert).collect()
        };
    }
    let converted = kind.converted_type();
    Ok(match reader {
        ColumnReader::DoubleColumnReader(own) => Values::Numbers(stored(own, rows, levels)?),
        ColumnReader::FloatColumnReader(own) => Values::Numbers(each!(own, f64::from)),
        ColumnReader::BoolColumnReader(own) => Values::Numbers(each!(own, f64::from)),
        ColumnReader::Int32ColumnReader(own) if converted == ConvertedType::UINT_32 => {
            Values::Numbers(each!(own, |value| f64::from(value.cast_unsigned())))
        }
        ColumnReader::Int32ColumnReader(own) => integers(each!(own, i64::from), kind),
        ColumnReader::Int64ColumnReader(own) => integers(stored(own, rows, levels)?, kind),
        ColumnReader::Int96ColumnReader(own) => {
            Values::Dates(each!(own, |stamp| stamp.to_micros() as f64 / (1e6 * DAY_SECONDS)))
        }
        ColumnReader::ByteArrayColumnReader(own) => bytes(stored(own, rows, levels)?, kind),
        ColumnReader::FixedLenByteArrayColumnReader(own) => {
            bytes(each!(own, ByteArray::from), kind)
        }
    })
}

fn texts(values: impl Iterator<Item = String>) -> Values {
    Values::Texts(values.map(|text| text.into_bytes().into()).collect())
}

/// As text, which keeps every digit of an id and is then rounded only once.
fn decimal(unscaled: i128, kind: &ColumnDescriptor) -> String {
    let scale = kind.type_scale().clamp(0, 100) as usize;
    let digits = format!("{:01$}", unscaled.unsigned_abs(), scale + 1);
    let (whole, decimals) = digits.split_at(digits.len() - scale);
    format!("{}{whole}{}{decimals}", &"-"[..usize::from(unscaled < 0)], &"."[..scale.min(1)])
}

fn integers(values: Vec<i64>, kind: &ColumnDescriptor) -> Values {
    let per_second = |unit: &TimeUnit| match unit {
        TimeUnit::MILLIS => 1e3,
        TimeUnit::MICROS => 1e6,
        TimeUnit::NANOS => 1e9,
    };
    let days =
        |per_day: f64| Values::Dates(values.iter().map(|&count| count as f64 / per_day).collect());
    let clock = |per_second: f64| {
        texts(values.iter().map(|&count| {
            let minutes = count / (60 * per_second as i64);
            let seconds = count % (60 * per_second as i64);
            format!("{:02}:{:02}:{:012.9}", minutes / 60, minutes % 60, seconds as f64 / per_second)
        }))
    };
    match (kind.logical_type_ref(), kind.converted_type()) {
        (Some(LogicalType::Timestamp(stamp)), _) => days(per_second(&stamp.unit) * DAY_SECONDS),
        (Some(LogicalType::Time(time)), _) => clock(per_second(&time.unit)),
        (_, ConvertedType::TIMESTAMP_MILLIS) => days(1e3 * DAY_SECONDS),
        (_, ConvertedType::TIMESTAMP_MICROS) => days(1e6 * DAY_SECONDS),
        (_, ConvertedType::TIME_MILLIS) => clock(1e3),
        (_, ConvertedType::TIME_MICROS) => clock(1e6),
        (_, ConvertedType::DATE) => days(1.0),
        (_, ConvertedType::DECIMAL) => {
            texts(values.iter().map(|&value| decimal(value.into(), kind)))
        }
        (_, ConvertedType::UINT_64)
            if values.iter().any(|&value| !(0..1 << 53).contains(&value)) =>
        {
            texts(values.iter().map(|value| value.cast_unsigned().to_string()))
        }
        // An id this large would lose digits as a float.
        _ if values.iter().any(|value| value.unsigned_abs() >= 1 << 53) => {
            texts(values.iter().map(i64::to_string))
        }
        _ => Values::Numbers(values.into_iter().map(|value| value as f64).collect()),
    }
}

fn bytes(values: Vec<ByteArray>, kind: &ColumnDescriptor) -> Values {
    let all = values.iter().map(ByteArray::data);
    match (kind.logical_type_ref(), kind.converted_type()) {
        (Some(LogicalType::Float16), _) => Values::Numbers(
            all.map(|bytes| f16::from_le_bytes([bytes[0], bytes[1]]).into()).collect(),
        ),
        (Some(LogicalType::Uuid), _) => {
            texts(all.map(|bytes| bytes.iter().map(|byte| format!("{byte:02x}")).collect()))
        }
        // Big-endian two's complement.
        (_, ConvertedType::DECIMAL) => texts(all.map(|bytes| {
            let sign = -i128::from(bytes.first().is_some_and(|&byte| byte >= 0x80));
            let push = |sum: i128, &byte: &u8| Some(sum.checked_mul(256)? + i128::from(byte));
            let unscaled = bytes.iter().try_fold(sign, push);
            unscaled.map_or("(over 38 digits)".to_owned(), |unscaled| decimal(unscaled, kind))
        })),
        _ => Values::Texts(values),
    }
}
