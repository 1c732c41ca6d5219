//! What a text table's rows of data look like, and so what each of its first lines may be.

use super::lines::Line;
use crate::cell::Kind;

/// A column's kind is that of most of so many lines.
const KIND_LINES: usize = 9;
const UNITS: [&str; 32] = [
    "s", "ms", "us", "ns", "sec", "min", "h", "m", "mm", "cm", "km", "g", "kg", "N", "Pa", "hPa",
    "kPa", "bar", "K", "C", "degC", "V", "mV", "A", "mA", "W", "kW", "Hz", "rad", "deg", "ppm",
    "USD",
];

/// What the lines that are surely data look like.
pub(super) struct Body {
    pub width: usize,
    /// The columns that hold values, with their kinds.
    pub values: Vec<(usize, Kind)>,
    /// Whether its first cells are quoted, as R's row names are.
    has_row_names: bool,
}

impl Body {
    pub fn of(rows: &[&Line]) -> Self {
        let from_last = || rows.iter().rev().copied();
        let mut last: Vec<&Line> =
            from_last().filter(|line| line.has_value()).take(2 * KIND_LINES).collect();
        // A lone line of numbers above text is the header that pandas gives an unnamed column.
        let is_header = |line: &Line| {
            line.start == rows[0].start
                && rows.get(1).is_some_and(|next| next.kind(0) == Kind::Text)
        };
        if last.iter().all(|line| is_header(line)) {
            last = from_last().take(2 * KIND_LINES).collect();
        }
        // In a short file, the earlier half may be a title and a header.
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
        self.count(line, |kind, usual| kind == usual)
    }

    fn misfits(&self, line: &Line) -> usize {
        self.count(line, |kind, usual| kind != usual && kind != Kind::Missing)
    }

    /// Whether a line names the columns after the first, as R does above row names.
    pub fn lacks_first_name(&self, line: &Line) -> bool {
        self.has_row_names && line.is_first_cell_quoted && line.cells.len() + 1 == self.width
    }

    pub fn is_full(&self, line: &Line) -> bool {
        line.extent() >= self.width || self.lacks_first_name(line)
    }

    pub fn is_data(&self, line: &Line) -> bool {
        let is_filled = |&(column, _): &(usize, Kind)| !line.cell(column).is_empty();
        self.values.iter().any(is_filled) && self.misfits(line) == 0
    }

    /// Whether it is data, and could not be a line such as `Rate,100` in a title.
    pub fn is_surely_data(&self, line: &Line) -> bool {
        self.is_data(line) && self.is_full(line) && (self.width > 2 || line.kind(0) != Kind::Text)
    }

    pub fn is_names(&self, line: &Line) -> bool {
        let is_shifted = self.lacks_first_name(line) && line.kind(0) == Kind::Text;
        self.is_full(line)
            && self.matches(line) == 0
            && (self.misfits(line) > 0 || self.values.is_empty() || is_shifted)
    }

    /// Whether a line under the names is more of the header. One bad cell beside an id is not.
    pub fn continues_header(&self, line: &Line) -> bool {
        let texts = self.count(line, |kind, _| kind == Kind::Text);
        let filled =
            (0..line.cells.len()).filter(|&column| line.kind(column) != Kind::Missing).count();
        self.matches(line) == 0
            && texts == self.misfits(line)
            && texts > 0
            && (texts > 1 || texts == filled || is_units(line))
    }
}

pub(super) fn is_units(line: &Line) -> bool {
    let is_unit = |cell: &String| {
        UNITS.contains(&cell.as_str())
            || cell.starts_with(['[', '('])
            || cell.contains(['/', '°', '%', '^', 'µ'])
    };
    line.cells.iter().all(|cell| is_unit(cell) || Kind::of_text(cell) == Kind::Missing)
}
