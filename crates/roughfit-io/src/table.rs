//! What the sniffer sees of a table, whether it is text, Parquet or a frame.

use std::ops::ControlFlow;

use crate::cell::{Cell, Kept, Kind};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::reading::Note;

/// The sniffer sees so many first rows, and scans on only where they leave a question open.
pub(crate) const SAMPLE_ROWS: usize = 300;
/// A column's kind is that of most of so many of its first values.
pub(crate) const KIND_CELLS: usize = 15;

/// A column, with its first cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Heading {
    /// Empty if it has none.
    pub name: String,
    /// Whether the table says that it labels the rows.
    pub is_index: bool,
    /// Whether the table says that it holds classes.
    pub is_categorical: bool,
    /// Whether the table says that its dates have no time zone.
    pub is_local: bool,
    pub sample: Vec<Kept>,
}

impl Heading {
    /// The sample, without its blanks.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> + Clone {
        self.sample.iter().map(Kept::cell).filter(|cell| !cell.is_blank())
    }

    /// Whether it has a name, or a value in the sample.
    pub fn is_filled(&self) -> bool {
        !self.name.is_empty() || self.cells().next().is_some()
    }

    pub fn kind(&self) -> Kind {
        let kinds = self.cells().map(Cell::kind).filter(|&kind| kind != Kind::Missing);
        Kind::commonest(kinds.take(KIND_CELLS))
    }

    /// Whether the sample holds whole numbers alone.
    pub fn is_whole(&self) -> bool {
        self.cells().all(|cell| match cell {
            Cell::Number(value) => value.fract() == 0.0,
            Cell::Text(text) => {
                fast_float2::parse::<f64, _>(text).is_ok_and(|value| value.fract() == 0.0)
            }
            Cell::Date(_) => false,
        })
    }

    /// The number of different values in the sample.
    pub fn distinct(&self) -> usize {
        let texts = self.cells().filter_map(|cell| cell.text().ok());
        texts.collect::<std::collections::HashSet<_>>().len()
    }

    pub fn has_repeats(&self) -> bool {
        self.distinct() < self.cells().count()
    }
}

/// The top of a table.
#[derive(Clone, Debug, Default)]
pub(crate) struct Head {
    pub columns: Vec<Heading>,
    /// What its format has found already.
    pub dialect: Dialect,
    pub notes: Vec<Note>,
}

impl Head {
    pub fn is_named(&self) -> bool {
        self.columns.iter().any(|column| !column.name.is_empty())
    }

    pub fn names(&self) -> Vec<String> {
        self.columns.iter().map(|column| column.name.clone()).collect()
    }
}

/// Takes a row's cells, and says whether to go on.
pub(crate) type Visit<'a> = dyn FnMut(&[Cell<'_>]) -> ControlFlow<()> + 'a;

pub(crate) trait Table {
    fn head(&self) -> &Head;

    /// Visits the rows of data from the first on.
    fn scan(&self, visit: &mut Visit<'_>) -> Result<(), Error>;

    /// Whether any cell may be text with a decimal mark. It must cost much less than a scan.
    fn may_hold_marks(&self) -> Result<bool, Error> {
        Ok(true)
    }
}

/// One name for each column of a header with several levels. Levels that tell no columns apart,
/// such as a single ticker under each price, are left out.
pub(crate) fn join_levels(columns: &[Vec<String>]) -> Vec<String> {
    let depth = columns.iter().map(Vec::len).max().unwrap_or(0);
    let is_whole =
        |names: &&Vec<String>| names.iter().filter(|name| !name.is_empty()).count() == depth;
    let varies = |level: &usize| {
        let mut names = columns.iter().filter(is_whole).map(|names| &names[*level]);
        let first = names.next();
        names.any(|name| Some(name) != first)
    };
    let kept: Vec<usize> = (0..depth).filter(varies).collect();
    let join = |names: &Vec<String>| {
        let parts: Vec<&str> =
            kept.iter().filter_map(|&level| names.get(level)).map(String::as_str).collect();
        if parts.is_empty() || !is_whole(&names) {
            names.iter().find(|name| !name.is_empty()).cloned().unwrap_or_default()
        } else {
            parts.join("_")
        }
    };
    columns.iter().map(join).collect()
}
