//! One cell of a table.

use std::borrow::Cow;

use crate::date;
use crate::error::{Problem, excerpt};
use crate::number::{self, Evidence};
use crate::options::{DateOrder, Decimal};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'a> {
    /// Without surrounding white space.
    Text(&'a [u8]),
    /// NaN for a null.
    Number(f64),
    /// Days since 1970.
    Date(f64),
}

/// What a cell holds, whatever the dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Nothing, or a word for that.
    Missing,
    Number,
    Date,
    /// A time of day.
    Clock,
    /// A length of time.
    Span,
    Text,
}

impl Kind {
    pub const VALUES: [Self; 4] = [Self::Number, Self::Date, Self::Clock, Self::Span];

    pub fn of_text(text: &str) -> Self {
        let is_date = |order| date::parse(text, Some(order)).is_some();
        if number::is_missing(text) {
            Self::Missing
        } else if fast_float2::parse::<f64, _>(text.trim_start_matches(['<', '>'])).is_ok() {
            // `inf` and `<0.5` are refused as values, and must not pass for a header.
            Self::Number
        } else if !text.contains(|c: char| c.is_ascii_digit()) {
            Self::Text
        } else if number::evidence(text) != Evidence::Nothing {
            Self::Number
        } else if [DateOrder::DayFirst, DateOrder::MonthFirst, DateOrder::YearFirst]
            .into_iter()
            .any(is_date)
        {
            Self::Date
        } else if date::parse_clock(text).is_some() {
            Self::Clock
        } else if date::parse_span(text).is_some() {
            Self::Span
        } else {
            Self::Text
        }
    }

    /// The commonest of some kinds, not counting what is missing. Text loses a tie.
    pub fn commonest(kinds: impl Iterator<Item = Self>) -> Self {
        let kinds: Vec<Self> = kinds.filter(|&kind| kind != Self::Missing).collect();
        let count = |kind: &&Self| kinds.iter().filter(|other| other == kind).count();
        // The last of equals wins.
        let ranked = [Self::Text, Self::Span, Self::Clock, Self::Number, Self::Date];
        ranked
            .iter()
            .filter(|kind| count(kind) > 0)
            .max_by_key(count)
            .map_or(Self::Missing, |&kind| kind)
    }
}

impl<'a> Cell<'a> {
    /// Whether it is empty, or a null.
    #[inline(always)]
    pub fn is_blank(self) -> bool {
        match self {
            Self::Text(text) => text.is_empty(),
            Self::Number(value) | Self::Date(value) => value.is_nan(),
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            _ if self.is_blank() => Kind::Missing,
            Self::Text(text) => {
                str::from_utf8(text).map_or(Kind::Text, |text| Kind::of_text(text.trim()))
            }
            Self::Number(_) => Kind::Number,
            Self::Date(_) => Kind::Date,
        }
    }

    /// The number, or NaN if it is missing. True and false are 1 and 0.
    #[inline(always)]
    pub fn number(self, decimal: Decimal) -> Result<f64, Problem> {
        match self.plain_number(decimal) {
            Some(value) => Ok(value),
            None => self.unusual_number(decimal),
        }
    }

    /// A finite number that is stored as one, or written as programs write them.
    #[inline(always)]
    pub fn plain_number(self, decimal: Decimal) -> Option<f64> {
        let value = match self {
            Self::Number(value) => value,
            Self::Text(text) if decimal == Decimal::Point => fast_float2::parse(text).ok()?,
            Self::Text(_) | Self::Date(_) => return None,
        };
        value.is_finite().then_some(value)
    }

    #[inline(never)]
    fn unusual_number(self, decimal: Decimal) -> Result<f64, Problem> {
        let text = self.text()?;
        if number::is_missing(&text) {
            return Ok(f64::NAN);
        }
        let value = number::parse(&text, decimal).or_else(|| number::truth(&text));
        value.ok_or_else(|| Problem::Number { text: excerpt(&text) })
    }

    /// As it would be written. A null is empty.
    pub fn text(self) -> Result<Cow<'a, str>, Problem> {
        match self {
            _ if self.is_blank() => Ok("".into()),
            Self::Text(text) => {
                Ok(str::from_utf8(text).map_err(|_| Problem::Encoding)?.trim().into())
            }
            Self::Number(value) => Ok(value.to_string().into()),
            Self::Date(days) => Ok(date::date_text(days).into()),
        }
    }
}

/// A cell that is kept, for sniffing.
#[derive(Clone, Debug)]
pub(crate) enum Kept {
    Text(String),
    Number(f64),
    Date(f64),
}

impl Kept {
    pub fn of(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Text(text) => Self::Text(String::from_utf8_lossy(text).into_owned()),
            Cell::Number(value) => Self::Number(value),
            Cell::Date(days) => Self::Date(days),
        }
    }

    pub fn cell(&self) -> Cell<'_> {
        match *self {
            Self::Text(ref text) => Cell::Text(text.as_bytes()),
            Self::Number(value) => Cell::Number(value),
            Self::Date(days) => Cell::Date(days),
        }
    }
}
