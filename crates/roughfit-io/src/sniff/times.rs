//! How a column writes its times.
//!
//! Every order of day, month and year is tried on the dates, and drops out at the first that it
//! cannot read. If those that are left disagree, that is a question.

use std::ops::ControlFlow;

use super::names::suggests_dates;
use crate::cell::{Cell, Kind};
use crate::date;
use crate::error::{Error, Question, excerpt};
use crate::options::DateOrder::{self, DayFirst, MonthFirst, YearFirst, YearMonth};
use crate::table::{Heading, KIND_CELLS, Table};
use crate::time::TimeFormat;

const ORDERS: [DateOrder; 4] = [DayFirst, MonthFirst, YearFirst, YearMonth];

pub(crate) fn of_column(
    table: &dyn Table,
    column: usize,
    given: Option<DateOrder>,
) -> Result<TimeFormat, Error> {
    let heading = &table.head().columns[column];
    let sample: Vec<Cell<'_>> = heading.cells().collect();
    let mut format = format_of(&sample, given.is_some() || suggests_dates(&heading.name));
    format.is_local |= heading.is_local;
    if format.kind == Kind::Date && sample.iter().any(|&cell| needs_order(cell)) {
        let mut contest = Contest::new(given);
        table.scan(&mut |row| {
            row.get(column).map_or(ControlFlow::Continue(()), |&cell| contest.add(cell))
        })?;
        format.order = contest.winner()?;
    }
    Ok(TimeFormat { order: format.order.or(given), ..format })
}

/// Whether any of a column's first dates has a time of day.
pub(crate) fn has_clock(heading: &Heading) -> bool {
    heading.cells().take(KIND_CELLS).any(|cell| match cell {
        Cell::Date(days) => days.fract() != 0.0,
        _ => any_reading(cell).is_some_and(|stamp| stamp.days.fract() != 0.0),
    })
}

/// As [`of_column`], for times that are all at hand.
pub(crate) fn of_cells(cells: &[Cell<'_>], given: Option<DateOrder>) -> Result<TimeFormat, Error> {
    let mut format = format_of(cells, given.is_some());
    if format.kind == Kind::Date {
        let mut contest = Contest::new(given);
        for &cell in cells {
            // Where it stops early, it has its winner.
            if contest.add(cell).is_break() {
                break;
            }
        }
        format.order = contest.winner()?;
    }
    Ok(TimeFormat { order: format.order.or(given), ..format })
}

fn any_reading(cell: Cell<'_>) -> Option<date::Stamp> {
    let text = cell.text().ok()?;
    ORDERS.into_iter().find_map(|order| date::parse(&text, Some(order)))
}

fn needs_order(cell: Cell<'_>) -> bool {
    !matches!(cell, Cell::Date(_))
        && cell.text().is_ok_and(|text| date::parse(&text, None).is_none())
}

/// All but the order. Numbers are dates if they are all as `20240131`, or if they `are_dates` by
/// their name or an option and can be read as such.
fn format_of(sample: &[Cell<'_>], are_dates: bool) -> TimeFormat {
    let first =
        || sample.iter().copied().filter(|cell| cell.kind() != Kind::Missing).take(KIND_CELLS);
    let mut kind = Kind::commonest(first().map(Cell::kind));
    let is_packed_date = |cell: Cell<'_>| {
        let is_plain =
            cell.text().is_ok_and(|text| text.len() == "YYYYMMDD".len() && !text.contains('.'))
                && !needs_order(cell);
        is_plain || (are_dates && any_reading(cell).is_some())
    };
    if kind == Kind::Number && first().all(is_packed_date) {
        kind = Kind::Date;
    }
    let mut format = TimeFormat { kind, ..TimeFormat::NUMBERS };
    if kind == Kind::Date {
        for stamp in first().filter(|cell| !matches!(cell, Cell::Date(_))).filter_map(any_reading) {
            format.is_local |= stamp.is_local;
            format.has_short_years |= stamp.has_short_year;
        }
    }
    format
}

/// The dates of a column as one order reads them.
#[derive(Clone, Copy, PartialEq)]
struct Trail {
    first: f64,
    last: f64,
    /// The days from each date to the next, whichever way, summed.
    travel: f64,
    sum: f64,
}

impl Trail {
    fn and(earlier: Option<Self>, days: f64) -> Self {
        let trail = earlier.unwrap_or(Self { first: days, last: days, travel: 0.0, sum: 0.0 });
        Self {
            last: days,
            travel: trail.travel + (days - trail.last).abs(),
            sum: trail.sum + days,
            ..trail
        }
    }

    fn is_monotone(self) -> bool {
        self.travel == (self.last - self.first).abs()
    }
}

struct Contestant {
    order: DateOrder,
    trail: Option<Trail>,
}

struct Contest {
    /// The orders that have read every date so far.
    left: Vec<Contestant>,
    is_given: bool,
    previous: String,
    /// The latest date that put an order out, and the first that those left read differently.
    decisive: String,
    disputed: Option<String>,
    conflict: Option<Question>,
}

impl Contest {
    fn new(given: Option<DateOrder>) -> Self {
        let orders = match given {
            // `202401` has its year first too.
            Some(YearFirst) => vec![YearFirst, YearMonth],
            Some(order) => vec![order],
            None => ORDERS.to_vec(),
        };
        Self {
            left: orders.into_iter().map(|order| Contestant { order, trail: None }).collect(),
            is_given: given.is_some(),
            previous: String::new(),
            decisive: String::new(),
            disputed: None,
            conflict: None,
        }
    }

    fn add(&mut self, cell: Cell<'_>) -> ControlFlow<()> {
        let text = cell.text().unwrap_or_default();
        let (day, _) = date::split_clock(&text);
        if day == self.previous {
            return ControlFlow::Continue(());
        }
        day.clone_into(&mut self.previous);
        // A date that needs no order, or that none can read, tells nothing.
        if !needs_order(Cell::Text(day.as_bytes()))
            || any_reading(Cell::Text(day.as_bytes())).is_none()
        {
            return ControlFlow::Continue(());
        }
        let read = |contestant: &Contestant| {
            let stamp = date::parse(day, Some(contestant.order))?;
            Some(Contestant {
                order: contestant.order,
                trail: Some(Trail::and(contestant.trail, stamp.days)),
            })
        };
        let left: Vec<Contestant> = self.left.iter().filter_map(read).collect();
        if left.is_empty() {
            // With an order given, the strict reader refuses this date and names its place.
            if !self.is_given {
                self.conflict = Some(Question::MixedDates {
                    first: self.decisive.clone(),
                    second: excerpt(day),
                });
            }
            return ControlFlow::Break(());
        }
        if left.len() < self.left.len() {
            self.decisive = excerpt(day);
        }
        if self.disputed.is_none()
            && left.iter().any(|contestant| contestant.trail != left[0].trail)
        {
            self.disputed = Some(excerpt(day));
        }
        self.left = left;
        if self.left.len() > 1 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }

    fn trail(&self, order: DateOrder) -> Option<Trail> {
        self.left.iter().find(|contestant| contestant.order == order)?.trail
    }

    /// None if no date needed an order.
    fn winner(mut self) -> Result<Option<DateOrder>, Question> {
        if let Some(conflict) = self.conflict {
            return Err(conflict);
        }
        let text = self.disputed.take().unwrap_or_default();
        let has_points = text.contains('.');
        // Dates with points between their fields never have the month first.
        if has_points && self.trail(DayFirst).is_some() {
            self.left.retain(|contestant| contestant.order != MonthFirst);
        }
        // A two-digit year is last if the dates then lie closer together, and only that puts them in
        // order. With points, where it is nearly always last, the first is enough.
        if let Some(year_first) = self.trail(YearFirst) {
            let is_better = |trail: Trail| {
                let alone_is_in_order = trail.is_monotone() && !year_first.is_monotone();
                trail.travel <= year_first.travel && (has_points || alone_is_in_order)
            };
            if [DayFirst, MonthFirst]
                .into_iter()
                .filter_map(|order| self.trail(order))
                .any(is_better)
            {
                self.left.retain(|contestant| contestant.order != YearFirst);
            }
        }
        let first = &self.left[0];
        if self.is_given || self.left.iter().all(|contestant| contestant.trail == first.trail) {
            return Ok(first.trail.map(|_| first.order));
        }
        Err(match (self.trail(YearMonth), self.trail(YearFirst)) {
            (Some(_), _) => Question::SixDigits { text },
            (None, Some(_)) => Question::Year { text },
            (None, None) => Question::DayOrMonth { text },
        })
    }
}
