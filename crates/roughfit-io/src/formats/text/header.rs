//! Which of a file's first lines name its columns, and where its data start.
//!
//! The later lines show which columns hold values, and of what kind. A line of names has text in
//! those columns, and a line of data has values. What stands above the names is a title, and other
//! lines of text between them and the data are units or further levels of names.

use std::ops::Range;

use super::body::{Body, is_units};
use super::lines::Line;
use crate::cell::Kind;
use crate::error::{Problem, Question};
use crate::options::Options;
use crate::sniff::names::{self, Hint};
use crate::table::join_levels;

/// A header lies among so many first lines that are not comments.
pub(super) const TITLE_LINES: usize = 100;
/// Columns headed by consecutive numbers from here on are years.
const FIRST_YEAR: usize = 1800;

pub(super) struct Header {
    /// One for each column; empty where it has none.
    pub names: Vec<String>,
    /// How many leading columns are declared to label the rows.
    pub indices: usize,
    pub is_present: bool,
    /// The offset of the header's first line or, without one, of the data.
    pub start: usize,
    /// The offset at which the lines that give the names end.
    pub names_end: usize,
    pub data_start: usize,
    /// The offsets of lines as wide as the table that are neither names nor data.
    pub passed_over: Vec<usize>,
}

fn has_repeats(line: &Line) -> bool {
    let mut seen = std::collections::HashSet::new();
    line.cells.iter().any(|cell| !cell.is_empty() && !seen.insert(cell))
}

/// Whether cells are consecutive whole numbers, from one that passes a test.
fn counts_up<'a>(
    mut cells: impl Iterator<Item = &'a str>,
    is_first: impl Fn(usize) -> bool,
) -> bool {
    let Some(first) =
        cells.next().and_then(|cell| cell.parse().ok()).filter(|&first| is_first(first))
    else {
        return false;
    };
    cells.zip(1..).all(|(cell, step)| cell.parse().ok() == first.checked_add(step))
}

struct Search<'a> {
    /// The lines that are not comments.
    rows: Vec<&'a Line>,
    body: Body,
    options: &'a Options,
}

pub(super) fn find(lines: &[Line], options: &Options) -> Result<Header, Problem> {
    let mut rows: Vec<&Line> = lines.iter().filter(|line| !line.is_comment).collect();
    // Below a header with nothing else under it, `#` starts ids and not comments.
    if let [only] = rows[..] {
        rows = lines.iter().filter(|line| line.start >= only.start).collect();
    }
    if rows.is_empty() {
        return Err(Problem::Empty);
    }
    let search = Search { body: Body::of(&rows), rows, options };
    let first_data =
        search.rows.iter().take(TITLE_LINES + 1).position(|line| search.body.is_data(line));
    if let Some(row) = search.name_row(first_data)? {
        return Ok(search.header_around(row));
    }
    let first_data = if options.skip.is_some() { 0 } else { first_data.unwrap_or(0) };
    Ok(search.without_names(lines, first_data))
}

impl Search<'_> {
    /// How strongly a line's cells suggest an id, a time or a target, and so a header.
    fn key_in(&self, line: &Line) -> Hint {
        let Options { id, time, target, expected, .. } = self.options;
        let mut given: Vec<&str> =
            [id, time, target].into_iter().filter_map(|pick| pick.typed()).collect();
        if let Some(columns) = expected.as_ref().map(|expected| &expected.columns) {
            let remembered = [&columns.id, &columns.time, &columns.target];
            given.extend(remembered.into_iter().flatten().map(String::as_str));
        }
        let hint = |cell: &String| {
            let is_given = given.iter().any(|key| key.eq_ignore_ascii_case(cell));
            if is_given { Hint::Strong } else { names::key(cell) }
        };
        let texts = (0..line.cells.len()).filter(|&column| line.kind(column) == Kind::Text);
        texts.map(|column| hint(&line.cells[column])).max().unwrap_or(Hint::None)
    }

    /// The row that names the columns, if any does. The rules are tried from the surest on.
    fn name_row(&self, first_data: Option<usize>) -> Result<Option<usize>, Problem> {
        if self.options.header == Some(false) {
            return Ok(None);
        }
        if let Some(row) = self.names_with_a_key() {
            return Ok(Some(row));
        }
        let Some(first_data) = first_data else {
            // Where there are text columns alone, every line looks like names.
            let row = self.rows.iter().take(TITLE_LINES).position(|line| self.body.is_full(line));
            return row.map(Some).ok_or(Problem::LongTitle { lines: TITLE_LINES });
        };
        if let Some(row) = self.names_above(first_data).or_else(|| self.odd_names(first_data)) {
            return Ok(Some(row));
        }
        Ok(self.numbered_names(first_data)?)
    }

    /// The first line of names with a key among them. Lines such as `Rate,100` may stand above it,
    /// but not a table.
    fn names_with_a_key(&self) -> Option<usize> {
        let Self { rows, body, .. } = self;
        if body.values.is_empty() {
            return None;
        }
        let mut data_above = 0;
        for (row, line) in rows.iter().take(TITLE_LINES).enumerate() {
            data_above += usize::from(body.is_surely_data(line));
            if data_above > 1 {
                return None;
            }
            if !body.is_names(line) {
                continue;
            }
            // Above another line of names, `Sample ID,A7` or `Date,2024-01-02` is part of the title.
            let is_last = !rows.get(row + 1).is_some_and(|next| body.is_names(next));
            let is_header = match self.key_in(line) {
                Hint::None => false,
                Hint::Weak => is_last,
                Hint::Strong => is_last || !line.has_value(),
            };
            if is_header {
                return Some(row);
            }
        }
        None
    }

    /// The last line of names above the data, unless that gives the units of the one before.
    fn names_above(&self, first_data: usize) -> Option<usize> {
        let last = self.rows[..first_data].iter().rposition(|line| self.body.is_names(line))?;
        let is_under_names = last > 0 && self.body.is_names(self.rows[last - 1]);
        Some(if is_under_names && is_units(self.rows[last]) { last - 1 } else { last })
    }

    /// A line with a key whose other names are numbers, or are too few.
    fn odd_names(&self, first_data: usize) -> Option<usize> {
        self.rows[..=first_data].iter().rposition(|line| {
            let is_text = line.cells.iter().all(|cell| Kind::of_text(cell) == Kind::Text);
            let has_key = self.key_in(line) != Hint::None;
            line.extent() > 1 && has_key && (self.body.is_full(line) || is_text)
        })
    }

    /// Whether what looks like the first row of data numbers the columns. Mostly that is a question.
    fn numbered_names(&self, first_data: usize) -> Result<Option<usize>, Question> {
        let Self { rows, body, options } = self;
        // A full line above the data that has both names and values.
        let mixed = rows[..first_data].iter().rposition(|line| body.is_full(line));
        if options.header == Some(true) {
            return Ok(Some(mixed.unwrap_or(first_data)));
        }
        let line = rows[first_data];
        let blanks = line.cells.iter().take_while(|cell| cell.is_empty()).count();
        let from =
            |column: usize| line.cells[..line.extent()].iter().skip(column).map(String::as_str);
        // pandas numbers unnamed columns from 0, after its index if it writes one.
        let is_numbered = counts_up(from(blanks), |first| first == 0);
        if is_numbered && blanks > 0 {
            return Ok(Some(first_data));
        }
        let has_years = line.kind(0) == Kind::Text
            && line.extent() > 2
            && counts_up(from(1), |first| first >= FIRST_YEAR);
        let has_labelled_rows = blanks == 1
            && line.extent() > 1
            && rows[first_data + 1..].iter().all(|other| !other.cell(0).is_empty());
        if is_numbered || has_years || has_labelled_rows || mixed.is_some() {
            return Err(Question::Header);
        }
        Ok(None)
    }

    /// The rows of names and of units next to this one, with itself.
    fn block_around(&self, row: usize) -> Range<usize> {
        let above = self.rows[..row].iter().rev().take_while(|line| self.body.is_names(line));
        let below = self.rows[row + 1..]
            .iter()
            .take_while(|line| self.body.continues_header(line) && !self.recurs(line));
        row - above.count()..row + 1 + below.count()
    }

    /// Whether a line could hold the names of an index alone. Under a header of several levels,
    /// pandas gives them a line of their own.
    fn names_an_index(&self, line: &Line) -> bool {
        line.extent() < self.body.width
            && (0..line.extent()).all(|column| line.kind(column) == Kind::Text)
            && !self.recurs(line)
    }

    /// The header whose names stand in this row, with any other levels, units and index names.
    fn header_around(&self, row: usize) -> Header {
        let Self { rows, body, .. } = self;
        let mut block = self.block_around(row);
        if block.len() > 1 && rows.get(block.end).is_some_and(|line| self.names_an_index(line)) {
            block.end += 1;
        }
        let lines = &rows[block.clone()];
        let last = lines[lines.len() - 1];
        let levels: Vec<&Line> =
            lines.iter().copied().filter(|line| body.is_full(line) && !is_units(line)).collect();
        let has_index_names = levels.len() > 1 && self.names_an_index(last) && !is_units(last);
        // Two lines of names are levels if one groups the columns. Otherwise one is a title.
        let has_levels = levels.len() > 1 && levels.iter().any(|line| has_repeats(line));

        let mut header = Header {
            names: rows[row].cells.clone(),
            indices: 0,
            is_present: true,
            start: rows[row].start,
            names_end: rows[row].end,
            data_start: last.end,
            passed_over: Vec::new(),
        };
        if has_index_names || has_levels {
            header.start = lines[0].start;
            header.names_end = last.end;
            let index_names = if has_index_names { Some(last) } else { None };
            self.join(&levels, index_names, &rows[block.end..], &mut header);
        }
        // A level that has one word throughout could as well be a row of faults, such as `OVLD`.
        let is_passed_over = |line: &Line| match (has_index_names, has_levels) {
            (true, _) => false,
            (false, true) => line.cells.iter().all(|cell| *cell == line.cells[0]),
            (false, false) => line.start != rows[row].start,
        };
        header.passed_over =
            lines.iter().filter(|line| is_passed_over(line)).map(|line| line.start).collect();
        if body.lacks_first_name(rows[row]) {
            header.names.insert(0, String::new());
        }
        header
    }

    /// Whether a line shares its first cell with a later one, as an id does.
    fn recurs(&self, line: &Line) -> bool {
        let is_label = !line.cell(0).is_empty()
            && self.body.values.first().is_some_and(|&(column, _)| column > 0);
        is_label
            && self
                .rows
                .iter()
                .any(|other| other.start > line.start && other.cell(0) == line.cell(0))
    }

    /// Names the columns from several levels. Above an index stand the levels' own names.
    fn join(
        &self,
        levels: &[&Line],
        index_names: Option<&Line>,
        data: &[&Line],
        header: &mut Header,
    ) {
        let is_dated = self.body.values.first() == Some(&(0, Kind::Date));
        let counts_rows = counts_up(data.iter().map(|line| line.cell(0)), |first| first == 0);
        let is_named_once = levels[1..].iter().all(|line| line.cell(0).is_empty());
        header.indices = match index_names {
            Some(line) => line.extent(),
            None => usize::from((is_dated || counts_rows) && !is_named_once),
        };
        let width = levels.iter().map(|line| line.cells.len()).max().unwrap_or(0);
        let names_of = |column: usize| match index_names {
            _ if column >= header.indices => {
                levels.iter().map(|line| line.cell(column).to_owned()).collect()
            }
            Some(line) => vec![line.cell(column).to_owned()],
            None => Vec::new(),
        };
        header.names = join_levels(&(0..width).map(names_of).collect::<Vec<_>>());
    }

    /// For data that start at this row. NumPy puts their names in the comment just above.
    fn without_names(&self, lines: &[Line], first_data: usize) -> Header {
        let start = self.rows[first_data].start;
        let width = self.rows[first_data..].iter().map(|line| line.cells.len()).max().unwrap_or(0);
        let mut header = Header {
            names: vec![String::new(); width],
            indices: 0,
            is_present: false,
            start,
            names_end: start,
            data_start: start,
            passed_over: Vec::new(),
        };
        let above = lines.iter().rfind(|line| line.start < start);
        if let Some(comment) =
            above.filter(|line| line.is_comment && self.options.header != Some(false))
        {
            let mut names = comment.cells.clone();
            names[0] = names[0].trim_start_matches('#').trim().to_owned();
            if names[0].is_empty() {
                names.remove(0);
            }
            // Its names need not be separated as the data are.
            if let [all] = &names[..] {
                names = all
                    .split([',', ' '])
                    .filter(|name| !name.is_empty())
                    .map(str::to_owned)
                    .collect();
            }
            if names.len() == width && names.iter().all(|name| Kind::of_text(name) == Kind::Text) {
                header = Header { names, is_present: true, start: comment.start, ..header };
            }
        }
        header
    }
}
