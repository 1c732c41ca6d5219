//! Finding a CSV file's separator, header and decimal mark from its first rows.

use crate::cell::{Cell, decimal_mark, is_doubtful};
use crate::columns::{ID_NAMES, TARGET_NAMES, TIME_NAMES, same_name};
use crate::date::Dates;
use crate::{Decimal, Error, Options, Problem};

pub(crate) const SAMPLE_ROWS: usize = 1000;
/// A header lies among this many first rows.
const TITLE_ROWS: usize = 30;
/// A comma comes after the marks that are never part of a number.
const SEPARATORS: [u8; 5] = [b'\t', b';', b'|', b',', b' '];

pub(crate) struct Dialect {
    pub separator: u8,
    pub decimal: Option<Decimal>,
    /// Empty names if the file has no header.
    pub header: Vec<String>,
    /// The offset of the first row of data.
    pub start: usize,
    pub sample: Vec<Vec<String>>,
}

pub(crate) fn reader(text: &[u8], separator: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

/// Runs of spaces count as one separator.
pub(crate) fn tidy(record: &mut csv::ByteRecord, separator: u8) {
    if separator == b' ' {
        *record = record.iter().filter(|cell| !cell.is_empty()).collect();
    }
}

/// The first rows that are not blank, each with the offset of its end.
pub(crate) fn first_rows(text: &[u8], separator: u8, most: usize) -> Vec<(Vec<String>, usize)> {
    let (mut reader, mut record, mut rows) =
        (reader(text, separator), csv::ByteRecord::new(), Vec::new());
    while rows.len() < most && reader.read_byte_record(&mut record).unwrap_or(false) {
        tidy(&mut record, separator);
        let cells: Vec<String> = record
            .iter()
            .map(|cell| String::from_utf8_lossy(cell).trim().trim_matches('"').to_owned())
            .collect();
        if cells.iter().any(|cell| !cell.is_empty()) {
            rows.push((cells, reader.position().byte() as usize));
        }
    }
    rows
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn is_value(text: &str) -> bool {
    text.contains(|c: char| c.is_ascii_digit())
        && (Cell::Text(text.as_bytes()).number(None).is_ok()
            || is_doubtful(text)
            || Dates::default().parse(text).is_some())
}

impl Dialect {
    pub fn find(text: &[u8], options: &Options) -> Result<Self, Error> {
        if text.starts_with(&[0x1f, 0x8b]) || text.starts_with(b"PK\x03\x04") {
            let cause = "it is compressed or a workbook; unpack it, or save it as CSV".to_owned();
            return Err(Problem::Damaged { format: "CSV", cause }.into());
        }
        // The last rows of the sample are data, whatever stands above them.
        let splits = |&separator: &u8| {
            let rows = first_rows(text, separator, 2 * TITLE_ROWS);
            let last = &rows[rows.len() / 2..];
            let is_split = |row: &[String]| {
                row.len() > 1 && (separator != b' ' || row.iter().any(|cell| is_value(cell)))
            };
            2 * last.iter().filter(|(row, _)| is_split(row)).count() > last.len()
        };
        let mut separator = SEPARATORS.into_iter().find(splits).unwrap_or(b';');
        let mut rows = first_rows(text, separator, SAMPLE_ROWS);
        // One named column of decimal commas looks like two columns under a title.
        if let [(name, _), data @ ..] = &rows[..]
            && separator == b','
            && name.len() == 1
            && data.iter().all(|(row, _)| {
                row.len() <= 2 && row.iter().all(|cell| cell.parse::<i64>().is_ok())
            })
        {
            separator = b';';
            rows = first_rows(text, separator, SAMPLE_ROWS);
        }

        let (header, first) = match header_row(&rows, options)? {
            Ok(index) => (rows[index].0.clone(), index + 1),
            Err(first) => (
                vec![String::new(); rows.iter().map(|(row, _)| row.len()).max().unwrap_or(0)],
                first,
            ),
        };
        let start = first.checked_sub(1).map_or(0, |last| rows[last].1);
        if header.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Problem::Encoding.into());
        }
        let sample: Vec<Vec<String>> = rows.drain(first..).map(|(row, _)| row).collect();
        Ok(Self {
            separator,
            decimal: decimal(&header, &sample, separator, options)?,
            header,
            start,
            sample,
        })
    }
}

/// The index of the header or, if there is none, that of the first row of data.
fn header_row(
    rows: &[(Vec<String>, usize)],
    options: &Options,
) -> Result<Result<usize, usize>, Problem> {
    let mut widths: Vec<usize> = rows.iter().map(|(row, _)| filled(row)).collect();
    widths.sort_unstable();
    let width = *widths.get(widths.len() / 2).ok_or(Problem::Empty)?;
    let is_comment = |row: &[String]| row[0].starts_with('#') && row[0].len() > 1;
    let top = || {
        rows.iter()
            .map(|(row, _)| row)
            .enumerate()
            .take(TITLE_ROWS)
            .filter(|(_, row)| !is_comment(row))
    };
    let is_full = |row: &[String]| filled(row) + usize::from(row[0].is_empty()) >= width;
    let values = |row: &[String]| row.iter().filter(|cell| is_value(cell)).count();

    // A row that names the id or the time is the header, and more surely if it holds no value.
    let given =
        [&options.id, &options.time, &options.target].into_iter().chain(&options.hints).flatten();
    let keys: Vec<&str> =
        given.map(String::as_str).chain(ID_NAMES).chain(TIME_NAMES).chain(TARGET_NAMES).collect();
    let has_key =
        |row: &[String]| row.iter().any(|cell| keys.iter().any(|key| same_name(cell, key)));
    let keyed = top()
        .filter(|(_, row)| is_full(row) && has_key(row))
        .min_by_key(|(_, row)| values(row).min(1));

    // Otherwise it is the last full row before the values begin.
    let is_numeric = |row: &[String]| {
        row.iter().all(|cell| is_value(cell) || Cell::Text(cell.as_bytes()).number(None).is_ok())
    };
    let is_data = |row: &[String]| {
        (filled(row) > 1 && is_numeric(row))
            || (2 * filled(row) > width && 2 * values(row) >= filled(row))
    };
    let Some((first, row)) = top().find(|(_, row)| is_data(row)) else {
        return Ok(Ok(keyed.map_or(0, |(index, _)| index)));
    };
    let above = top().rfind(|&(index, row)| index < first && is_full(row));
    if let Some((index, _)) = keyed.or(above) {
        return Ok(Ok(index));
    }
    let first = top().find(|(_, row)| is_numeric(row)).map_or(first, |(index, _)| index.min(first));
    let counts_from = |cells: &[String], from: usize| {
        cells.len() > 1 && cells.iter().zip(from..).all(|(cell, k)| cell.parse() == Ok(k))
    };
    match options.header {
        Some(true) => Ok(Ok(first)),
        // pandas numbers unnamed columns from 0, after its index if it writes one.
        None if row[0].is_empty() && counts_from(&row[1..], 0) => Ok(Ok(first)),
        None if counts_from(row, 0) || (row[0].is_empty() && filled(row) + 1 == row.len()) => {
            Err(Problem::Ambiguous {
                question: "the first row could be data, or could name the columns".to_owned(),
                option: "--header yes or --header no",
            })
        }
        _ => Ok(Err(first)),
    }
}

fn decimal(
    header: &[String],
    sample: &[Vec<String>],
    separator: u8,
    options: &Options,
) -> Result<Option<Decimal>, Problem> {
    let column = |column: usize| sample.iter().filter_map(move |row| row.get(column));
    let columns =
        || (0..header.len()).filter(|&index| !header[index].to_lowercase().contains("date"));
    let cells = || columns().flat_map(column);
    let votes = |mark| cells().filter(|cell| decimal_mark(cell) == Some(mark)).count();
    let (points, commas) = (votes(Decimal::Point), votes(Decimal::Comma));
    let ask = |cell: &String| {
        let question = format!("the mark in `{cell}` could be for decimals or for thousands");
        Err(Problem::Ambiguous { question, option: "--decimal comma or --decimal point" })
    };
    // Beside whole numbers, as `990` beside `1.250`, a point may well group thousands.
    let has_wholes =
        |&index: &usize| separator == b';' && column(index).any(|cell| cell.parse::<i64>().is_ok());
    let pointed = columns()
        .filter(has_wholes)
        .flat_map(column)
        .find(|cell| is_doubtful(&cell.replace('.', ",")));
    match cells().find(|cell| is_doubtful(cell)) {
        _ if options.decimal.is_some() => Ok(options.decimal),
        _ if points + commas > 0 => {
            Ok(Some(if commas > points { Decimal::Comma } else { Decimal::Point }))
        }
        // Semicolons are used because the comma is taken.
        Some(_) if separator == b';' && header.len() > 1 => Ok(Some(Decimal::Comma)),
        doubtful => doubtful.or(pointed).map_or(Ok(None), ask),
    }
}
