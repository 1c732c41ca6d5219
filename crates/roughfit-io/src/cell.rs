//! One cell of a table, as a number, a time or a name.

use std::borrow::Cow;

use crate::date::Dates;
use crate::error::excerpt;
use crate::{Decimal, Problem};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'a> {
    /// Without surrounding white space.
    Text(&'a [u8]),
    Number(f64),
    /// Days since 1970.
    Date(f64),
}

const MISSING: [&str; 9] = ["", "na", "n/a", "nan", "null", "none", "?", "#n/a", "-"];

impl<'a> Cell<'a> {
    pub fn is_blank(self) -> bool {
        matches!(self, Self::Text([]))
    }

    /// Whether it is a null in a column of numbers.
    pub fn is_null(self) -> bool {
        matches!(self, Self::Number(value) if value.is_nan())
    }

    /// The number, or NaN if it is missing. With no known decimal mark, either will do.
    #[inline(always)]
    pub fn number(self, decimal: Option<Decimal>) -> Result<f64, Problem> {
        self.plain(decimal).map_or_else(|| self.unusual_number(decimal), Ok)
    }

    /// A finite number that is stored as one, or written as programs write them.
    #[inline(always)]
    fn plain(self, decimal: Option<Decimal>) -> Option<f64> {
        let value = match self {
            Self::Number(value) => value,
            Self::Text(text) if decimal != Some(Decimal::Comma) => fast_float2::parse(text).ok()?,
            _ => return None,
        };
        value.is_finite().then_some(value)
    }

    #[inline(never)]
    fn unusual_number(self, decimal: Option<Decimal>) -> Result<f64, Problem> {
        let refuse =
            || Problem::Number { text: excerpt(self.name().unwrap_or_default().as_bytes()) };
        let value = match self {
            Self::Number(value) => value,
            Self::Date(_) => return Err(refuse()),
            Self::Text(text) => {
                let text = str::from_utf8(text).map_err(|_| Problem::Encoding)?;
                typed_number(text, decimal).ok_or_else(refuse)?
            }
        };
        if value.is_infinite() { Err(refuse()) } else { Ok(value) }
    }

    /// A number as it is, or a date in days. Where `dated`, a number may spell a date.
    #[inline(always)]
    pub fn time(
        self,
        decimal: Option<Decimal>,
        dated: bool,
        dates: &mut Dates,
    ) -> Result<f64, Problem> {
        match if dated { None } else { self.plain(decimal) } {
            Some(number) => {
                dates.saw_number = true;
                Ok(number)
            }
            None => self.unusual_time(decimal, dated, dates),
        }
    }

    #[inline(never)]
    fn unusual_time(
        self,
        decimal: Option<Decimal>,
        dated: bool,
        dates: &mut Dates,
    ) -> Result<f64, Problem> {
        if let Self::Date(days) = self {
            return Ok(dates.seen(days));
        }
        let time = match self.number(decimal) {
            _ if dated && let Some(text) = spelled_date(&self.name()?) => {
                dates.parse(&text).ok_or_else(|| Problem::Time {
                    text: self.name().unwrap_or_default().into_owned(),
                })?
            }
            Ok(number) => {
                dates.saw_number = true;
                number
            }
            _ => {
                let text = self.name()?;
                dates
                    .parse(&text)
                    .ok_or_else(|| Problem::Time { text: excerpt(text.as_bytes()) })?
            }
        };
        if time.is_nan() { Err(Problem::Missing { what: "time" }) } else { Ok(time) }
    }

    pub fn name(self) -> Result<Cow<'a, str>, Problem> {
        match self {
            Self::Text(text) => {
                Ok(str::from_utf8(text).map_err(|_| Problem::Encoding)?.trim().into())
            }
            Self::Number(value) if value.is_nan() => Ok("".into()),
            Self::Number(value) => Ok(value.to_string().into()),
            Self::Date(days) => Ok(crate::date_text(days).into()),
        }
    }
}

/// The usual spelling of `yyyymmdd`, `yyyymm` or `mm.yyyy`.
fn spelled_date(text: &str) -> Option<String> {
    let is_year = |text: &str| text.parse().is_ok_and(|year: u16| (1800..2200).contains(&year));
    match (text.len(), text.split_once('.')) {
        (_, Some((month, year))) if month.len() <= 2 && is_year(year) => {
            Some(format!("{year}-{month:0>2}"))
        }
        _ if !text.bytes().all(|byte| byte.is_ascii_digit()) => None,
        (6, _) if is_year(&text[..4]) => Some(format!("{}-{}", &text[..4], &text[4..])),
        (8, _) if is_year(&text[..4]) => Some(text.to_owned()),
        (8, _) => Some(format!("{}/{}/{}", &text[..2], &text[2..4], &text[4..])),
        _ => None,
    }
}

/// Whether `whole` is digits in groups of three, parted by `mark`.
fn is_grouped(whole: &str, mark: char) -> bool {
    let mut groups = whole.trim_start_matches(['-', '+']).split(mark);
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| {
        (1..=3).contains(&first.len()) && !first.starts_with('0') && digits(first)
    }) && groups.all(|group| group.len() == 3 && digits(group))
}

fn typed_number(text: &str, decimal: Option<Decimal>) -> Option<f64> {
    let text = text.trim();
    if MISSING.iter().any(|word| text.eq_ignore_ascii_case(word)) {
        return Some(f64::NAN);
    }
    let (point, group) = match decimal.or(decimal_mark(text)) {
        Some(Decimal::Comma) => (',', '.'),
        _ => ('.', ','),
    };
    let text = text.replace('−', "-");
    let (whole, decimals) = text.split_once(point).unwrap_or((&text, ""));
    let marks = [group, ' ', '\u{a0}', '\u{202f}', '\'', '’'];
    match marks.into_iter().find(|&mark| whole.contains(mark)) {
        // With no known mark, `1,234` could be either.
        Some(mark) if !is_grouped(whole, mark) || (decimal.is_none() && is_doubtful(&text)) => None,
        _ if text.contains(point) => {
            fast_float2::parse(format!("{}.{decimals}", whole.replace(marks, ""))).ok()
        }
        _ => fast_float2::parse(whole.replace(marks, "")).ok(),
    }
}

/// Whether a number's one comma could be a decimal mark or group thousands.
pub(crate) fn is_doubtful(text: &str) -> bool {
    text.matches(',').count() == 1 && is_grouped(text, ',')
}

/// The decimal mark, if this text is a number that shows it beyond doubt.
pub(crate) fn decimal_mark(text: &str) -> Option<Decimal> {
    let is_numeric =
        text.chars().all(|c| c.is_ascii_digit() || ".,+-−eE'’".contains(c) || c.is_whitespace());
    let (position, mark) =
        text.char_indices().rfind(|(_, c)| ".,".contains(*c)).filter(|_| is_numeric)?;
    match (text[..position].contains(mark), is_grouped(text, mark), mark) {
        (false, false, ',') | (true, true, '.') => Some(Decimal::Comma),
        (false, false, _) | (true, true, _) => Some(Decimal::Point),
        _ => None,
    }
}
