//! Reading a column of times, all of one kind.

use roughfit_path::TimeUnit;

use crate::cell::{Cell, Kind};
use crate::error::{Problem, Role, excerpt};
use crate::options::{DateOrder, Decimal};
use crate::{date, number};

/// How a column writes its times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TimeFormat {
    pub kind: Kind,
    pub order: Option<DateOrder>,
    /// Whether they are times of day without offsets, which go back when clocks change.
    pub is_local: bool,
    pub has_short_years: bool,
}

impl TimeFormat {
    pub const NUMBERS: Self =
        Self { kind: Kind::Number, order: None, is_local: false, has_short_years: false };

    pub fn unit(self) -> TimeUnit {
        match self.kind {
            Kind::Date | Kind::Clock => TimeUnit::Days,
            Kind::Number | Kind::Span | Kind::Missing | Kind::Text => TimeUnit::Plain,
        }
    }

    /// A number as it is, and anything else in days.
    #[inline(always)]
    pub fn read(self, cell: Cell<'_>, decimal: Decimal) -> Result<f64, Problem> {
        if self.kind == Kind::Number
            && let Some(time) = cell.plain_number(decimal)
        {
            return Ok(time);
        }
        self.read_unusual(cell, decimal)
    }

    #[inline(never)]
    fn read_unusual(self, cell: Cell<'_>, decimal: Decimal) -> Result<f64, Problem> {
        if self.kind == Kind::Date
            && let Cell::Date(days) = cell
            && !cell.is_blank()
        {
            return Ok(days);
        }
        let text = cell.text()?;
        if number::is_missing(&text) {
            return Err(Problem::Missing(Role::Time));
        }
        let (time, expected) = match self.kind {
            Kind::Date => {
                (date::parse(&text, self.order).map(|stamp| stamp.days), "a date like the others")
            }
            Kind::Clock => (date::parse_clock(&text), "a time of day like the others"),
            Kind::Span => (date::parse_span(&text), "a length of time like the others"),
            Kind::Number => (number::parse(&text, decimal), "a number like the others"),
            Kind::Missing | Kind::Text => (None, "a number or a known spelling of a date"),
        };
        time.ok_or_else(|| Problem::Time { text: excerpt(&text), expected })
    }
}
