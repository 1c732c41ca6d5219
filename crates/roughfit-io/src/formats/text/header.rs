//! Which of a file's first lines name its columns, and where its data start.
//!
//! The later lines show which columns hold values, and of what kind. A line of names has text in
//! those columns, and a line of data has values. What stands above the names is a title, and other
//! lines of text between them and the data are units or further levels of names.

use super::lines::Line;
use crate::cell::Kind;
use crate::error::{Problem, Question};
use crate::options::Options;
use crate::sniff::names::is_key;
use crate::table::join_levels;

/// A header lies among so many first lines that are not comments.
pub(super) const TITLE_LINES: usize = 100;
/// A column's kind is that of most of so many lines.
const KIND_LINES: usize = 9;
/// Columns headed by consecutive numbers from here on are years.
const FIRST_YEAR: usize = 1800;
const UNITS: [&str; 32] = [
    "s", "ms", "us", "ns", "sec", "min", "h", "m", "mm", "cm", "km", "g", "kg", "N", "Pa", "hPa",
    "kPa", "bar", "K", "C", "degC", "V", "mV", "A", "mA", "W", "kW", "Hz", "rad", "deg", "ppm",
    "USD",
];

pub(super) struct Header {
    /// One for each column; empty where it has none.
    pub names: Vec<String>,
    /// How many leading columns are declared to label the rows.
    pub indices: usize,
    pub is_present: bool,
    /// The offsets of the header's first line or, without one, of the data; and of the data.
    pub start: usize,
    pub data_start: usize,
    /// The offsets of lines as wide as the table that are neither names nor data.
    pub passed_over: Vec<usize>,
}

/// What the lines that are surely data look like.
struct Body {
    width: usize,
    /// The columns that hold values, with their kinds.
    values: Vec<(usize, Kind)>,
    /// Whether its first cells are quoted, as R's row names are.
    has_row_names: bool,
}

impl Body {
    fn of(rows: &[&Line]) -> Self {
        let has_value =
            |line: &&&Line| (0..line.cells.len()).any(|own| Kind::VALUES.contains(&line.kind(own)));
        let mut last: Vec<&Line> =
            rows.iter().rev().filter(has_value).take(2 * KIND_LINES).copied().collect();
        if last.is_empty() {
            last = rows.iter().rev().take(2 * KIND_LINES).copied().collect();
        }
        last.truncate(last.len().div_ceil(2));
        let mut extents: Vec<usize> = last.iter().map(|line| line.extent()).collect();
        extents.sort_unstable();
        let kind = |column: usize| Kind::commonest(last.iter().map(|line| line.kind(column)));
        let kinds = (0..extents[extents.len() - 1]).map(|column| (column, kind(column)));
        Self {
            width: extents[extents.len() / 2],
            values: kinds.filter(|(_, kind)| Kind::VALUES.contains(kind)).collect(),
            has_row_names: last.iter().all(|line| line.is_first_cell_quoted),
        }
    }

    /// How many of a line's cells under the columns of values pass a test, given their own kind and
    /// the column's.
    fn count(&self, line: &Line, test: impl Fn(Kind, Kind) -> bool) -> usize {
        self.values.iter().filter(|&&(column, kind)| test(line.kind(column), kind)).count()
    }

    fn matches(&self, line: &Line) -> usize {
        self.count(line, |own, usual| own == usual)
    }

    fn misfits(&self, line: &Line) -> usize {
        self.count(line, |own, usual| own != usual && own != Kind::Missing)
    }

    /// Whether a line names the columns after the first, as R does above row names.
    fn lacks_first_name(&self, line: &Line) -> bool {
        self.has_row_names && line.is_first_cell_quoted && line.cells.len() + 1 == self.width
    }

    fn is_full(&self, line: &Line) -> bool {
        line.extent() >= self.width || self.lacks_first_name(line)
    }

    fn is_data(&self, line: &Line) -> bool {
        let is_filled = |&(column, _): &(usize, Kind)| !line.cell(column).is_empty();
        self.values.iter().any(is_filled) && self.misfits(line) == 0
    }

    fn is_names(&self, line: &Line) -> bool {
        let is_shifted = self.lacks_first_name(line) && line.kind(0) == Kind::Text;
        self.is_full(line)
            && self.matches(line) == 0
            && (self.misfits(line) > 0 || self.values.is_empty() || is_shifted)
    }

    /// Whether a line under the names is more of the header. One bad cell beside an id is not.
    fn continues_header(&self, line: &Line) -> bool {
        let texts = self.count(line, |own, _| own == Kind::Text);
        let filled =
            (0..line.cells.len()).filter(|&column| line.kind(column) != Kind::Missing).count();
        self.matches(line) == 0
            && texts == self.misfits(line)
            && texts > 0
            && (texts > 1 || texts == filled || is_units(line))
    }
}

fn is_units(line: &Line) -> bool {
    let is_unit = |cell: &String| {
        UNITS.contains(&cell.as_str())
            || cell.starts_with(['[', '('])
            || cell.contains(['/', '°', '%', '^', 'µ'])
    };
    line.cells.iter().all(|cell| is_unit(cell) || Kind::of_text(cell) == Kind::Missing)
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
    let header = match search.name_row(first_data)? {
        Some(row) => search.header_around(row),
        None => search
            .without_names(lines, if options.skip.is_some() { 0 } else { first_data.unwrap_or(0) }),
    };
    if header.names.iter().any(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Problem::Encoding);
    }
    Ok(header)
}

impl Search<'_> {
    fn has_key(&self, line: &Line) -> bool {
        let Options { id, time, target, expected, .. } = self.options;
        let remembered = expected
            .iter()
            .flat_map(|own| [&own.columns.id, &own.columns.time, &own.columns.target]);
        let given = [id, time, target].into_iter().filter_map(|pick| pick.typed());
        let keys: Vec<&str> = given.chain(remembered.flatten().map(String::as_str)).collect();
        let is_given = |cell: &str| keys.iter().any(|key| key.eq_ignore_ascii_case(cell));
        line.cells
            .iter()
            .any(|cell| (is_key(cell) || is_given(cell)) && Kind::of_text(cell) == Kind::Text)
    }

    /// The row that names the columns, if any does.
    fn name_row(&self, first_data: Option<usize>) -> Result<Option<usize>, Problem> {
        let Self { rows, body, options } = self;
        if options.header == Some(false) {
            return Ok(None);
        }
        let top = || rows.iter().take(TITLE_LINES).enumerate();
        let keyed = top().find(|(_, line)| body.is_names(line) && self.has_key(line));
        // Lines such as `Rate,100` may stand above a header that has a key. Where there are text
        // columns alone, every line looks like names, so the first is taken.
        if let Some((row, _)) = keyed.filter(|_| !body.values.is_empty()) {
            return Ok(Some(row));
        }
        let Some(first_data) = first_data else {
            return match top().find(|(_, line)| body.is_full(line)) {
                Some((row, _)) => Ok(Some(row)),
                None => Err(Problem::LongTitle { lines: TITLE_LINES }),
            };
        };
        let above = || rows[..first_data].iter().enumerate();
        if let Some((last, _)) = above().rfind(|(_, line)| body.is_names(line)) {
            let is_under_names = last > 0 && body.is_names(rows[last - 1]);
            return Ok(Some(if is_under_names && is_units(rows[last]) { last - 1 } else { last }));
        }
        // The names may be numbers, or be too few.
        if let Some((row, _)) = top()
            .take(first_data + 1)
            .filter(|(_, line)| line.extent() > 1 && self.has_key(line))
            .rfind(|(_, line)| {
                body.is_full(line)
                    || line.cells.iter().all(|cell| Kind::of_text(cell) == Kind::Text)
            })
        {
            return Ok(Some(row));
        }
        let mixed = above().rfind(|(_, line)| body.is_full(line)).map(|(row, _)| row);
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
            return Err(Question::Header.into());
        }
        Ok(None)
    }

    /// The header whose names stand in this row, with any other levels, units and index names.
    fn header_around(&self, row: usize) -> Header {
        let Self { rows, body, .. } = self;
        let is_more = |line: &&&Line| body.continues_header(line) && !self.recurs(line);
        let mut end = row + 1 + rows[row + 1..].iter().take_while(is_more).count();
        let first = row - rows[..row].iter().rev().take_while(|line| body.is_names(line)).count();
        // Under several levels, pandas gives the names of its index a line of their own.
        let names_index = |line: &Line| {
            line.extent() < body.width
                && (0..line.extent()).all(|column| line.kind(column) == Kind::Text)
                && !self.recurs(line)
        };
        if rows.get(end).is_some_and(|line| end - first > 1 && names_index(line)) {
            end += 1;
        }
        let index_names = Some(rows[end - 1])
            .filter(|line| end - first > 2 && names_index(line) && !is_units(line));
        let levels: Vec<&Line> = rows[first..end]
            .iter()
            .copied()
            .filter(|line| body.is_full(line) && !is_units(line))
            .collect();

        let mut header = Header {
            names: rows[row].cells.clone(),
            indices: 0,
            is_present: true,
            start: rows[row].start,
            data_start: rows[end - 1].end,
            passed_over: Vec::new(),
        };
        if levels.len() > 1
            && (index_names.is_some() || levels.iter().any(|line| has_repeats(line)))
        {
            header.start = rows[first].start;
            self.join(&levels, index_names, &rows[end..], &mut header);
        } else {
            header.passed_over =
                (first..end).filter(|&other| other != row).map(|other| rows[other].start).collect();
        }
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
