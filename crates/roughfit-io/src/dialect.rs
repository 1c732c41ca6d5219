//! Finding a CSV file's separator, header and decimal mark from its first rows.

use crate::cell::{Cell, decimal_mark, is_doubtful};
use crate::columns::{ID_NAMES, TIME_NAMES, same_name};
use crate::date::Dates;
use crate::{Decimal, Error, Options, Problem};

const SAMPLE_ROWS: usize = 1000;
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

        let mut widths: Vec<usize> = rows.iter().map(|(row, _)| filled(row)).collect();
        widths.sort_unstable();
        let width = *widths.get(widths.len() / 2).ok_or(Problem::Empty)?;
        let given = [&options.id, &options.time, &options.target]
            .into_iter()
            .chain(&options.hints)
            .flatten()
            .map(String::as_str);
        let keys: Vec<&str> = given.chain(ID_NAMES).chain(TIME_NAMES).collect();
        let is_key = |cell: &String| keys.iter().any(|key| same_name(cell, key));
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
        let keyed = top()
            .filter(|(_, row)| is_full(row) && row.iter().any(is_key))
            .min_by_key(|(_, row)| values(row).min(1));
        // Otherwise the header is the last row before the values begin, unless they number the columns.
        let first_data = top()
            .find(|(_, row)| 2 * filled(row) > width && 2 * values(row) >= filled(row))
            .map_or(rows.len().min(1), |(index, _)| index);
        let counts_up = |row: &[String]| {
            row.len() > 2
                && row[1..].iter().zip(0..).all(|(cell, k)| {
                    cell.parse() == Ok(k) || (row[0] == "0" && cell.parse() == Ok(k + 1))
                })
        };
        let numbered = top().find(|&(index, row)| {
            index == first_data
                && (counts_up(row)
                    || row[0].is_empty()
                    || !is_value(&row[0])
                        && values(row) + 1 == filled(row)
                        && index == 0
                        && is_target(&row[0]))
        });
        let above = top().filter(|&(index, row)| index < first_data && is_full(row)).last();

        let (header, first) = match keyed.or(above).or(numbered) {
            Some((index, row)) => (row.clone(), index + 1),
            None => (
                vec![String::new(); rows.iter().map(|(row, _)| row.len()).max().unwrap_or(0)],
                first_data,
            ),
        };
        let start = first.checked_sub(1).map_or(0, |last| rows[last].1);
        if header.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
            return Err(Problem::Encoding.into());
        }
        let sample: Vec<Vec<String>> = rows.drain(first..).map(|(row, _)| row).collect();
        Ok(Self {
            separator,
            decimal: decimal(&sample, separator, options)?,
            header,
            start,
            sample,
        })
    }
}

fn is_target(name: &str) -> bool {
    crate::columns::TARGET_NAMES.iter().any(|known| same_name(name, known))
}

fn decimal(
    sample: &[Vec<String>],
    separator: u8,
    options: &Options,
) -> Result<Option<Decimal>, Problem> {
    let cells = || sample.iter().flatten();
    let votes = |mark| cells().filter(|cell| decimal_mark(cell) == Some(mark)).count();
    let (points, commas) = (votes(Decimal::Point), votes(Decimal::Comma));
    match cells().find(|cell| is_doubtful(cell)) {
        _ if options.decimal.is_some() => Ok(options.decimal),
        _ if points + commas > 0 => {
            Ok(Some(if commas > points { Decimal::Comma } else { Decimal::Point }))
        }
        // Semicolons are used because the comma is taken.
        Some(_) if separator == b';' && sample[0].len() > 1 => Ok(Some(Decimal::Comma)),
        Some(cell) => Err(Problem::Ambiguous {
            question: format!("the comma in `{cell}` could mark decimals or thousands"),
            option: "--decimal comma or --decimal point",
        }),
        None => Ok(None),
    }
}
