//! Writing Parquet, with a row group for each block of rows.

use std::io::Write;
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::Type;

pub(super) use parquet::file::writer::SerializedFileWriter as Writer;

/// Texts that are handed to the library at a time.
const TEXT_BLOCK: usize = 1 << 14;

/// Takes the names of the text columns and of the number columns.
pub(super) fn start<'a, W: Write + Send>(
    out: W,
    texts: &[&str],
    numbers: impl Iterator<Item = &'a str>,
) -> Result<Writer<W>, ParquetError> {
    let field = |name: &str, physical, logical| {
        let builder =
            Type::primitive_type_builder(name, physical).with_repetition(Repetition::REQUIRED);
        builder.with_logical_type(logical).build().map(Arc::new)
    };
    // Floats seldom repeat or compress, so looking for that would be most of the work.
    let mut properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_statistics_enabled(EnabledStatistics::None);
    let mut fields = Vec::new();
    for &name in texts {
        fields.push(field(name, Physical::BYTE_ARRAY, Some(LogicalType::String))?);
        properties = properties
            .set_column_dictionary_enabled(name.into(), true)
            .set_column_compression(name.into(), Compression::SNAPPY);
    }
    for name in numbers {
        fields.push(field(name, Physical::DOUBLE, None)?);
    }
    let schema = Type::group_type_builder("table").with_fields(fields).build()?;
    Writer::new(out, Arc::new(schema), Arc::new(properties.build()))
}

pub(super) fn write_group<W: Write + Send>(
    writer: &mut Writer<W>,
    texts: &[Vec<&str>],
    numbers: &[f64],
    width: usize,
) -> Result<(), ParquetError> {
    let mut group = writer.next_row_group()?;
    let mut index = 0;
    while let Some(mut column) = group.next_column()? {
        if let Some(texts) = texts.get(index) {
            let mut values: Vec<ByteArray> = Vec::new();
            for texts in texts.chunks(TEXT_BLOCK) {
                values.clear();
                for run in texts.chunk_by(|a, b| a == b) {
                    values.extend(std::iter::repeat_n(ByteArray::from(run[0]), run.len()));
                }
                column.typed::<ByteArrayType>().write_batch(&values, None, None)?;
            }
        } else {
            let values: Vec<f64> =
                numbers.iter().copied().skip(index - texts.len()).step_by(width).collect();
            column.typed::<DoubleType>().write_batch(&values, None, None)?;
        }
        column.close()?;
        index += 1;
    }
    group.close().map(drop)
}
