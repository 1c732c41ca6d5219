//! The strict reader, which holds every row of a table to what was sniffed.

use roughfit_compute::first_non_finite;

use crate::cell::{Cell, Kind};
use crate::column::Values;
use crate::error::{Error, Problem};
use crate::options::{Decimal, Layout};
use crate::rows::{Ids, Rows};
use crate::time::TimeFormat;

pub(crate) struct TimeColumn {
    pub column: usize,
    pub format: TimeFormat,
}

pub(crate) struct Reader {
    /// One for each column, for messages.
    pub names: Vec<String>,
    pub layout: Layout,
    pub id: Option<usize>,
    /// Their times are added up.
    pub time: Vec<TimeColumn>,
    pub target: Option<usize>,
    /// The channels of a long table, or the points of a wide one.
    pub values: Vec<usize>,
    /// The columns that seemed to be empty, and must stay so.
    pub empty: Vec<usize>,
    /// The times of a wide table's points, if it has any.
    pub stamps: Vec<f64>,
    pub decimal: Decimal,
}

impl Reader {
    /// Room for this table's rows.
    pub fn rows(&self) -> Rows {
        match (self.layout, self.id) {
            (Layout::Long, _) => Rows::new(self.values.len(), Ids::Repeated),
            (Layout::Wide, Some(_)) => Rows::new(1, Ids::Unique),
            (Layout::Wide, None) => Rows::new(1, Ids::Numbered),
        }
    }

    /// Whether anything but its position tells which point a row is.
    fn is_keyed(&self) -> bool {
        self.layout == Layout::Wide || self.id.is_some() || !self.time.is_empty()
    }

    /// Whether a row of so many cells that starts with `#` has an id there, and is no comment.
    pub fn takes_as_id(&self, cells: usize) -> bool {
        self.id == Some(0) && cells == self.names.len()
    }

    fn at(&self, column: usize) -> impl Fn(Problem) -> Error {
        move |problem| Error::from(problem).in_column(column, &self.names[column])
    }

    /// Adds a row of `count` cells.
    #[inline(always)]
    pub fn add<'a>(
        &self,
        count: usize,
        cell: impl Fn(usize) -> Cell<'a>,
        rows: &mut Rows,
    ) -> Result<(), Error> {
        if (0..count).all(|column| cell(column).is_blank()) {
            if !self.is_keyed() {
                rows.add_blank();
            }
            return Ok(());
        }
        if count != self.names.len() {
            self.check_width(count, &cell)?;
        }
        let cell = |column: usize| if column < count { cell(column) } else { Cell::Text(b"") };
        let path = match (self.id, self.layout) {
            (Some(column), _) => rows.path_of(cell(column)).map_err(self.at(column))?,
            (None, Layout::Long) => rows.only_path(),
            (None, Layout::Wide) => rows.new_path(String::new()),
        };
        if let Some(column) = self.target {
            rows.set_target(path, cell(column)).map_err(self.at(column))?;
        }
        if !self.time.is_empty() {
            let mut time = 0.0;
            for &TimeColumn { column, format } in &self.time {
                time += format.read(cell(column), self.decimal).map_err(self.at(column))?;
            }
            rows.times.push(time);
        }
        for &column in &self.values {
            rows.values.push(cell(column).number(self.decimal).map_err(self.at(column))?);
        }
        if let Some(&column) = self.empty.iter().find(|&&column| !cell(column).is_blank()) {
            return Err(self.at(column)(Problem::LateColumn));
        }
        match self.layout {
            Layout::Long => rows.assign(path, 1),
            Layout::Wide => {
                rows.times.extend(&self.stamps);
                rows.assign_unpadded(path);
            }
        }
        Ok(())
    }

    /// A row may have blanks past the last column. A long one may stop short only of columns that
    /// are not channels, and a wide one anywhere.
    fn check_width<'a>(
        &self,
        count: usize,
        cell: &impl Fn(usize) -> Cell<'a>,
    ) -> Result<(), Problem> {
        let is_too_long = (self.names.len()..count).any(|column| !cell(column).is_blank());
        let is_too_short =
            self.layout == Layout::Long && self.values.iter().any(|&column| column >= count);
        if is_too_long || is_too_short {
            return Err(Problem::Count { what: "cells", expected: self.names.len(), found: count });
        }
        Ok(())
    }

    /// Adds `count` rows that are stored column by column. Lines are counted from the first.
    pub fn add_columns(
        &self,
        columns: &[&Values],
        count: usize,
        rows: &mut Rows,
    ) -> Result<(), Error> {
        rows.reserve(count);
        let plain = self.plain_columns(columns);
        let mut row = 0;
        while row < count {
            let before = rows.points();
            let added = self.add(columns.len(), |column| columns[column].cell(row), rows);
            added.map_err(|error| error.on_line(row + 1))?;
            // The rows after it with the same id and target need no more checks, and are copied.
            let mut end = row + 1;
            if let Some(plain) = &plain
                && rows.points() > before
            {
                end = count;
                for column in self.id.into_iter().chain(self.target) {
                    end = columns[column].end_of_run(row, end);
                }
                rows.extend_run(plain.times, &plain.channels, row + 1..end);
            }
            row = end;
        }
        Ok(())
    }

    /// The times and channels, if they can be copied as they are stored.
    fn plain_columns<'a>(&self, columns: &[&'a Values]) -> Option<Plain<'a>> {
        if !self.empty.is_empty() {
            return None;
        }
        let is_finite = |values: &[f64]| first_non_finite(values).is_none();
        let times = match (self.layout, &self.time[..]) {
            (Layout::Long, []) => None,
            (Layout::Long, [time]) => match (time.format.kind, columns[time.column]) {
                (Kind::Number, Values::Numbers(times)) | (Kind::Date, Values::Dates(times))
                    if is_finite(times) =>
                {
                    Some(&times[..])
                }
                _ => return None,
            },
            _ => return None,
        };
        // Only a row with a time is surely a point, however many of its values are missing.
        let is_allowed = |values: &[f64]| {
            is_finite(values)
                || (times.is_some() && !values.iter().any(|value| value.is_infinite()))
        };
        let channel = |&column: &usize| match columns[column] {
            Values::Numbers(values) if is_allowed(values) => Some(&values[..]),
            _ => None,
        };
        Some(Plain { times, channels: self.values.iter().map(channel).collect::<Option<_>>()? })
    }
}

struct Plain<'a> {
    times: Option<&'a [f64]>,
    channels: Vec<&'a [f64]>,
}
