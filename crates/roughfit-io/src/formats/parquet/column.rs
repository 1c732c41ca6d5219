//! Decoding one column of a Parquet row group.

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

use super::pandas::Pandas;
use crate::column::{Column, Values};

const THOUSAND: i64 = 1000;
const MILLION: i64 = THOUSAND * THOUSAND;
const BILLION: i64 = THOUSAND * MILLION;
const SECONDS_PER_MINUTE: i64 = 60;
const SECONDS_PER_HOUR: i64 = 3600;
/// Bounds the zeros that a damaged file's scale could put before a decimal's digits.
const MAX_SCALE: i32 = 100;

pub(super) struct Decoder {
    name: String,
    /// What pandas calls its type.
    pandas_type: String,
    /// None for lists and structures, which are no use here but may stand beside the channels.
    source: Option<(ColumnReader, ColumnDescPtr)>,
}

impl Decoder {
    /// One for each field at the top of the schema.
    pub fn all(file: &Arc<File>, group: &RowGroupMetaData, pandas: &Pandas) -> Result<Vec<Self>> {
        let schema = group.schema_descr();
        let fields = schema.root_schema().get_fields();
        let unread = |name: &str| Self {
            name: name.to_owned(),
            pandas_type: pandas.type_of(name).to_owned(),
            source: None,
        };
        let mut all: Vec<Self> = fields.iter().map(|field| unread(field.name())).collect();
        for (leaf, chunk) in group.columns().iter().enumerate() {
            let field = schema.get_column_root_idx(leaf);
            let kind = chunk.column_descr_ptr();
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
    pub fn next(&mut self, rows: usize) -> Result<Column> {
        let Some((reader, kind)) = &mut self.source else {
            let texts = vec!["(nested values)".to_owned()];
            return Ok(Column::new(&self.name, Values::Texts { codes: vec![0; rows], texts }));
        };
        let mut batch = Batch { kind, pandas_type: &self.pandas_type, rows, levels: Vec::new() };
        let mut values = batch.decode(reader)?;
        match &mut values {
            Values::Numbers(values) | Values::Dates(values) => {
                spread(values, &batch.levels, f64::NAN)
            }
            Values::Texts { codes, texts } => spread(codes, &batch.levels, texts.len()),
        }
        let mut column = Column::new(&self.name, values);
        column.is_local = matches!(
            kind.logical_type_ref(),
            Some(LogicalType::Timestamp(stamp)) if !stamp.is_adjusted_to_u_t_c
        );
        Ok(column)
    }
}

/// Puts a `null` at each row whose level says that it has no value.
fn spread<T: Copy>(values: &mut Vec<T>, levels: &[i16], null: T) {
    if values.len() < levels.len() {
        let mut present = std::mem::take(values).into_iter();
        values.extend(
            levels
                .iter()
                .map(|&level| if level > 0 { present.next().unwrap_or(null) } else { null }),
        );
    }
}

/// Some rows of a column.
struct Batch<'a> {
    kind: &'a ColumnDescriptor,
    pandas_type: &'a str,
    rows: usize,
    /// Parquet's definition levels: 0 for a null.
    levels: Vec<i16>,
}

impl Batch<'_> {
    /// The values that are not null, converted.
    fn read<T: DataType, U>(
        &mut self,
        reader: &mut ColumnReaderImpl<T>,
        convert: impl Fn(T::T) -> U,
    ) -> Result<Vec<U>> {
        let mut values = Vec::with_capacity(self.rows);
        let (rows, _, _) =
            reader.read_records(self.rows, Some(&mut self.levels), None, &mut values)?;
        if rows != self.rows {
            return Err(ParquetError::General("a column is shorter than its row group".to_owned()));
        }
        Ok(values.into_iter().map(convert).collect())
    }

    fn decode(&mut self, reader: &mut ColumnReader) -> Result<Values> {
        let is_unsigned = self.kind.converted_type() == ConvertedType::UINT_32;
        match reader {
            ColumnReader::DoubleColumnReader(reader) => {
                Ok(Values::Numbers(self.read(reader, f64::from)?))
            }
            ColumnReader::FloatColumnReader(reader) => {
                Ok(Values::Numbers(self.read(reader, f64::from)?))
            }
            ColumnReader::BoolColumnReader(reader) => {
                let texts = vec!["False".to_owned(), "True".to_owned()];
                Ok(Values::Texts { codes: self.read(reader, usize::from)?, texts })
            }
            ColumnReader::Int32ColumnReader(reader) => {
                let widen = |value: i32| {
                    if is_unsigned { value.cast_unsigned().into() } else { value.into() }
                };
                let values = self.read(reader, widen)?;
                Ok(self.integers(&values))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                let values = self.read(reader, i64::from)?;
                Ok(self.integers(&values))
            }
            ColumnReader::Int96ColumnReader(reader) => {
                Ok(Values::of_instants(&self.read(reader, |stamp| stamp.to_micros())?, MILLION))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                let values = self.read(reader, ByteArray::from)?;
                self.bytes(&values)
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                let values = self.read(reader, ByteArray::from)?;
                self.bytes(&values)
            }
        }
    }

    fn integers(&self, values: &[i64]) -> Values {
        let per_second = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => THOUSAND,
            TimeUnit::MICROS => MILLION,
            TimeUnit::NANOS => BILLION,
        };
        let clocks = |per_second| {
            Values::of_texts(values.iter().map(|&ticks| clock_text(ticks, per_second)))
        };
        // pandas counts periods from the one that starts 1970.
        let periods = |months: i64| {
            let first_month = |&period: &i64| period.saturating_mul(months);
            let text = |month: i64| {
                format!("{}-{:02}-01", 1970 + month.div_euclid(12), 1 + month.rem_euclid(12))
            };
            Values::of_texts(values.iter().map(first_month).map(text))
        };
        let seconds = |length: i64| {
            let starts: Vec<i64> =
                values.iter().map(|period| period.saturating_mul(length)).collect();
            Values::of_instants(&starts, 1)
        };
        match (self.kind.logical_type_ref(), self.kind.converted_type(), self.pandas_type) {
            (Some(LogicalType::Timestamp(stamp)), ..) => {
                Values::of_instants(values, per_second(&stamp.unit))
            }
            (Some(LogicalType::Time(time)), ..) => clocks(per_second(&time.unit)),
            (_, ConvertedType::TIMESTAMP_MILLIS, _) => Values::of_instants(values, THOUSAND),
            (_, ConvertedType::TIMESTAMP_MICROS, _) => Values::of_instants(values, MILLION),
            (_, ConvertedType::TIME_MILLIS, _) => clocks(THOUSAND),
            (_, ConvertedType::TIME_MICROS, _) => clocks(MILLION),
            (_, ConvertedType::DATE, _) | (.., "period[D]") => {
                Values::Dates(values.iter().map(|&day| day as f64).collect())
            }
            (_, ConvertedType::DECIMAL, _) => {
                Values::of_texts(values.iter().map(|&value| self.decimal(value.into())))
            }
            (_, ConvertedType::UINT_64, _) => Values::of_integers(
                &values.iter().map(|value| value.cast_unsigned()).collect::<Vec<_>>(),
            ),
            (.., "timedelta64[s]") => Values::of_spans(values, 1),
            (.., "timedelta64[ms]") => Values::of_spans(values, THOUSAND),
            (.., "timedelta64[us]") => Values::of_spans(values, MILLION),
            (.., "timedelta64[ns]") => Values::of_spans(values, BILLION),
            (.., "period[M]") => periods(1),
            (.., "period[Q-DEC]") => periods(3),
            (.., "period[Y-DEC]" | "period[A-DEC]") => periods(12),
            (.., "period[h]" | "period[H]") => seconds(SECONDS_PER_HOUR),
            (.., "period[min]" | "period[T]") => seconds(SECONDS_PER_MINUTE),
            (.., "period[s]" | "period[S]") => seconds(1),
            // Their ordinals are no dates, so they are spelled in a way that is refused as a time.
            (.., other) if other.starts_with("period[") => {
                Values::of_texts(values.iter().map(|ordinal| format!("{other} {ordinal}")))
            }
            _ => Values::of_integers(values),
        }
    }

    fn bytes(&self, values: &[ByteArray]) -> Result<Values> {
        let all = values.iter().map(ByteArray::data);
        let half = |bytes: &[u8]| f16::from_le_bytes([bytes[0], bytes[1]]).into();
        let hexadecimal =
            |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        Ok(match (self.kind.logical_type_ref(), self.kind.converted_type()) {
            (Some(LogicalType::Float16), _) => Values::Numbers(all.map(half).collect()),
            (Some(LogicalType::Uuid), _) => Values::of_texts(all.map(hexadecimal)),
            (_, ConvertedType::DECIMAL) => {
                Values::of_texts(all.map(|bytes| match big_endian(bytes) {
                    Some(unscaled) => self.decimal(unscaled),
                    None => "(over 38 digits)".to_owned(),
                }))
            }
            (None, ConvertedType::NONE) => {
                Values::of_texts(all.map(|bytes| bytes.escape_ascii().to_string()))
            }
            _ => {
                Values::of_texts(values.iter().map(ByteArray::as_utf8).collect::<Result<Vec<_>>>()?)
            }
        })
    }

    /// As text, which keeps every digit of an id and is then rounded only once.
    fn decimal(&self, unscaled: i128) -> String {
        let scale = self.kind.type_scale().clamp(0, MAX_SCALE) as usize;
        let digits = format!("{:01$}", unscaled.unsigned_abs(), scale + 1);
        let (whole, decimals) = digits.split_at(digits.len() - scale);
        let sign = if unscaled < 0 { "-" } else { "" };
        if scale == 0 { format!("{sign}{whole}") } else { format!("{sign}{whole}.{decimals}") }
    }
}

/// A number in two's complement, if it fits.
fn big_endian(bytes: &[u8]) -> Option<i128> {
    let sign = -i128::from(bytes.first().is_some_and(|&byte| byte >= 0x80));
    bytes.iter().try_fold(sign, |sum, &byte| Some(sum.checked_mul(256)? + i128::from(byte)))
}

fn clock_text(ticks: i64, per_second: i64) -> String {
    let minutes = ticks / (SECONDS_PER_MINUTE * per_second);
    let seconds = (ticks % (SECONDS_PER_MINUTE * per_second)) as f64 / per_second as f64;
    format!("{:02}:{:02}:{seconds:012.9}", minutes / 60, minutes % 60)
}
