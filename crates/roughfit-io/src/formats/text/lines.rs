//! The first lines of a text file, and the separator that splits them.

use std::cell::OnceCell;

use super::records::Records;
use crate::cell::{Cell, Kind};
use crate::error::{Error, Question};
use crate::number::is_missing;
use crate::options::{Decimal, Options, Separator};

/// In the order in which they are tried: a comma after the marks that are never part of a number.
const SEPARATORS: [Separator; 5] =
    [Separator::Tab, Separator::Semicolon, Separator::Bar, Separator::Comma, Separator::Space];
/// A separator is judged by the last of so many parts of the first lines, since a preamble may
/// fill the others.
const JUDGED_SHARE: usize = 3;

/// A line with something in it.
#[derive(Clone, Debug)]
pub(super) struct Line {
    pub cells: Vec<String>,
    /// Its offsets in the text.
    pub start: usize,
    pub end: usize,
    pub is_comment: bool,
    pub is_first_cell_quoted: bool,
    /// Of each cell, once they are asked for.
    kinds: OnceCell<Vec<Kind>>,
}

impl Line {
    /// The number of cells up to the last that is filled.
    pub fn extent(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty past its end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn kind(&self, column: usize) -> Kind {
        let of_cells = || self.cells.iter().map(|cell| Kind::of_text(cell)).collect();
        self.kinds.get_or_init(of_cells).get(column).copied().unwrap_or(Kind::Missing)
    }

    pub fn has_value(&self) -> bool {
        (0..self.cells.len()).any(|column| Kind::VALUES.contains(&self.kind(column)))
    }
}

/// The first lines from the offset `from` on, until `most` of them are not comments.
pub(super) fn first_lines(
    text: &[u8],
    from: usize,
    separator: Separator,
    most: usize,
) -> Result<Vec<Line>, Error> {
    let mut records = Records::new(&text[from..], separator);
    let mut lines = Vec::new();
    let mut rows = 0;
    while rows < most && records.advance()? {
        let owned = |cell: Cell<'_>| match cell {
            Cell::Text(text) => String::from_utf8_lossy(text).trim().to_owned(),
            Cell::Number(_) | Cell::Date(_) => unreachable!("text holds only text"),
        };
        let cells: Vec<String> = records.cells().map(owned).collect();
        if cells.iter().all(String::is_empty) {
            continue;
        }
        let first = &cells[0];
        // A lone `#` heads a column of row numbers, unless spaces are the separator.
        let is_heading = first == "#" && cells.len() > 1 && separator != Separator::Space;
        let is_comment = first.starts_with('#') && !is_heading && !is_missing(first);
        rows += usize::from(!is_comment);
        lines.push(Line {
            cells,
            start: from + records.start(),
            end: from + records.end(),
            is_comment,
            kinds: OnceCell::new(),
            is_first_cell_quoted: records.raw().trim_ascii_start().starts_with(b"\""),
        });
    }
    Ok(lines)
}

/// The separator, and the first lines as it splits them. It is the first that splits most of the
/// last third of those lines, which are data whatever stands above them.
pub(super) fn separate(
    text: &[u8],
    from: usize,
    most: usize,
    options: &Options,
) -> Result<(Separator, Vec<Line>), Error> {
    let with = |separator| Ok((separator, first_lines(text, from, separator, most)?));
    if let Some(separator) = options.separator {
        return with(separator);
    }
    for separator in SEPARATORS {
        if memchr::memchr(separator.byte(), &text[from..]).is_none() {
            continue;
        }
        let lines = first_lines(text, from, separator, most)?;
        let mut rows: Vec<&Line> = lines.iter().filter(|line| !line.is_comment).collect();
        // Ids may start with `#`.
        if rows.len() < 2 {
            rows = lines.iter().collect();
        }
        let last = &rows[rows.len() - rows.len().div_ceil(JUDGED_SHARE)..];
        // Spaces also stand between the words of a name.
        let is_split = |line: &Line| {
            line.cells.len() > 1 && (separator != Separator::Space || line.has_value())
        };
        if last.is_empty() || 2 * last.iter().filter(|line| is_split(line)).count() < last.len() {
            continue;
        }
        if separator == Separator::Comma && are_decimal_commas(&rows, options)? {
            break;
        }
        return Ok((separator, lines));
    }
    with(Separator::Absent)
}

/// Whether lines such as `1,50` under a single name are one column of decimals. R's row names look
/// the same, but are quoted; and where the first cells count the rows, it could be either.
fn are_decimal_commas(rows: &[&Line], options: &Options) -> Result<bool, Question> {
    let is_number = |line: &&&Line| {
        line.cells.len() <= 2
            && !line.is_first_cell_quoted
            && line.cells.iter().all(|cell| {
                cell.parse::<i64>().is_ok() || (line.cells.len() == 1 && is_missing(cell))
            })
    };
    let data = rows.iter().rev().take_while(is_number).count();
    let (above, data) = rows.split_at(rows.len() - data);
    let is_under_one_name =
        above.last().is_some_and(|name| name.cells.len() == 1 && name.kind(0) == Kind::Text);
    match options.decimal {
        Some(decimal) => Ok(decimal == Decimal::Comma && !data.is_empty()),
        None if !is_under_one_name || data.is_empty() => Ok(false),
        None => {
            let counts_from = |first: usize| {
                data.iter().zip(first..).all(|(line, number)| line.cell(0).parse() == Ok(number))
            };
            if data.len() > 1 && (counts_from(0) || counts_from(1)) {
                Err(Question::Separator)
            } else {
                Ok(true)
            }
        }
    }
}
