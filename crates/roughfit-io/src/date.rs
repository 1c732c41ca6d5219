//! Dates in the spellings that people use, as days since 1970.

use jiff::civil::{Date, Time};
use jiff::fmt::strtime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};
use roughfit_path::TimeUnit;

use crate::options::DateOrder;

pub(crate) const DAY_SECONDS: f64 = 86_400.0;
/// The years that a run of digits may start or end with. Others are likelier to be plain numbers.
const PACKED_YEARS: std::ops::Range<i16> = 1800..2200;
/// The first year of four digits.
const FIRST_FULL_YEAR: i16 = 1000;

/// These name a month, which stands for its first day. A day is put before the text to parse it.
/// They are tried before days, since `Jan 2024` would otherwise be the 20th of January 24.
const MONTHS: [&str; 12] = [
    "%d %Y-%m", "%d %Y/%m", "%d %YM%m", "%d %m/%Y", "%d %m-%Y", "%d %m.%Y", "%d %b %Y", "%d %B %Y",
    "%d %b-%Y", "%d %Y %b", "%d %Y-%b", "%d %b-%y",
];
const DAYS: [&str; 17] = [
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %Y",
    "%d %b %y",
    "%d %B %Y",
    "%d %B %y",
    "%b %d, %Y",
    "%b %d, %y",
    "%B %d, %Y",
    "%B %d, %y",
    "%b %d %Y",
    "%b %d %y",
    "%B %d %Y",
    "%d/%b/%Y",
    "%Y-%b-%d",
    "%a, %d %b %Y",
    "%A, %B %d, %Y",
];
const CLOCKS: [&str; 6] =
    ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f %z", "%H:%M:%S%.f %:z"];

/// A date, with any time of day.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stamp {
    /// Since 1970. A local time counts as UTC.
    pub days: f64,
    /// Whether it has a time of day but no offset.
    pub is_local: bool,
    pub has_short_year: bool,
}

/// So many ticks as days. Every format goes through here, so that all round alike.
pub(crate) fn days(ticks: i64, per_second: i64) -> f64 {
    let fraction = ticks.rem_euclid(per_second) as f64 / per_second as f64;
    (ticks.div_euclid(per_second) as f64 + fraction) / DAY_SECONDS
}

fn days_of(span: SignedDuration) -> f64 {
    const BILLION: i128 = 1_000_000_000;
    let fraction = span.as_nanos().rem_euclid(BILLION) as f64 / BILLION as f64;
    (span.as_nanos().div_euclid(BILLION) as f64 + fraction) / DAY_SECONDS
}

/// A day, and whether its year had two digits.
#[derive(Clone, Copy)]
struct Day {
    date: Date,
    has_short_year: bool,
}

impl Day {
    /// jiff's two-digit years run from 1969 to 2068, as in POSIX.
    fn of_fields(year: &str, month: &str, day: &str) -> Option<Self> {
        let format = match year.len() {
            2 => "%y %m %d",
            4 => "%Y %m %d",
            _ => return None,
        };
        let date = Date::strptime(format, format!("{year} {month} {day}")).ok()?;
        Some(Self { date, has_short_year: year.len() == 2 })
    }

    fn in_order([first, second, third]: [&str; 3], order: DateOrder) -> Option<Self> {
        match order {
            DateOrder::DayFirst => Self::of_fields(third, second, first),
            DateOrder::MonthFirst => Self::of_fields(third, first, second),
            DateOrder::YearFirst if third.len() <= 2 => Self::of_fields(first, second, third),
            DateOrder::YearFirst | DateOrder::YearMonth => None,
        }
    }

    /// Six or eight digits with nothing between them.
    fn packed(text: &str, order: Option<DateOrder>) -> Option<Self> {
        let is_likely = |day: &Self| PACKED_YEARS.contains(&day.date.year());
        let in_order = || Self::in_order([&text[..2], &text[2..4], &text[4..]], order?);
        let year_first = || Self::of_fields(&text[..4], &text[4..6], &text[6..]);
        let day = match (text.len(), order) {
            (8, _) => year_first().filter(is_likely).or_else(in_order),
            (6, Some(DateOrder::YearMonth)) => Self::of_fields(&text[..4], &text[4..], "1"),
            (6, _) => in_order(),
            _ => None,
        };
        day.filter(is_likely)
    }

    /// `1970 Q1`, `1970-Q1`, `1970Q1` or `Q1 1970`.
    fn quarter(text: &str) -> Option<Self> {
        let (before, after) = text.split_once(['Q', 'q'])?;
        let (quarter, rest) = after.split_at_checked(1)?;
        let year = format!("{before}{rest}");
        let month = ["1", "4", "7", "10"].get(quarter.parse::<usize>().ok()?.checked_sub(1)?)?;
        Self::of_fields(year.trim_matches([' ', '-', '/']), month, "1")
            .filter(|day| !day.has_short_year)
    }

    fn formatted(format: &str, text: &str) -> Option<Self> {
        let date = strtime::parse(format, text).ok()?.to_date().ok()?;
        // `%Y` takes two digits as they are, so those are left to a format with `%y`.
        if date.year() < FIRST_FULL_YEAR {
            return None;
        }
        Some(Self { date, has_short_year: format.contains("%y") })
    }

    fn parse(text: &str, order: Option<DateOrder>) -> Option<Self> {
        if is_digits(text) {
            return Self::packed(text, order);
        }
        let fields: Vec<&str> = text.split(['/', '.', '-']).map(str::trim).collect();
        if let [first, second, third] = fields[..]
            && fields.iter().all(|field| is_digits(field))
        {
            let order = if first.len() == 4 { DateOrder::YearFirst } else { order? };
            return Self::in_order([first, second, third], order);
        }
        // This spares each of a wide table's names, such as `t12`, a trial of every format.
        let starts_with_a_word = text.bytes().take(3).all(|byte| byte.is_ascii_alphabetic());
        if !starts_with_a_word && !text.starts_with(|c: char| c.is_ascii_digit()) {
            return Self::quarter(text);
        }
        let first_day = format!("1 {text}");
        Self::quarter(text)
            .or_else(|| MONTHS.iter().find_map(|format| Self::formatted(format, &first_day)))
            .or_else(|| DAYS.iter().find_map(|format| Self::formatted(format, text)))
            .or_else(|| Self::formatted("%u %G W%V", &first_day.replace('-', " ")))
            // An interval, as pandas writes a week, stands for its first day.
            .or_else(|| Self::formatted("%F", text.split_once('/')?.0))
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The day's part of a stamp, and its time of day if it has one.
pub(crate) fn split_clock(text: &str) -> (&str, Option<&str>) {
    let Some(colon) = text.find(':') else { return (text, None) };
    let start = text[..colon].rfind([' ', 'T']).map_or(0, |space| space + 1);
    (text[..start].trim_end_matches([' ', 'T', ',']), Some(&text[start..]))
}

fn time_and_offset(text: &str) -> Option<(Time, Option<Offset>)> {
    let parsed = CLOCKS.iter().find_map(|format| strtime::parse(format, text).ok())?;
    Some((parsed.to_time().ok()?, parsed.offset()))
}

/// A time of day alone, in days after midnight UTC.
pub(crate) fn parse_clock(text: &str) -> Option<f64> {
    let (time, offset) = time_and_offset(text)?;
    let ahead = offset.unwrap_or(Offset::UTC).duration_since(Offset::UTC);
    Some(days_of(time.duration_since(Time::midnight()) - ahead))
}

/// A span as pandas writes it, such as `1 days 12:00:00`, in days.
pub(crate) fn parse_span(text: &str) -> Option<f64> {
    let (whole, clock) = text.split_once(" days")?;
    let (time, _) = if clock.is_empty() {
        (Time::midnight(), None)
    } else {
        time_and_offset(clock.trim_start_matches([' ', '+']))?
    };
    let whole = SignedDuration::from_hours(24 * i64::from(whole.parse::<i32>().ok()?));
    Some(days_of(whole + time.duration_since(Time::midnight())))
}

/// A date that is all numbers, and does not start with a four-digit year, needs an `order`.
pub(crate) fn parse(text: &str, order: Option<DateOrder>) -> Option<Stamp> {
    let in_utc = ["UTC", "GMT"].iter().find_map(|zone| text.strip_suffix(zone)).map(str::trim_end);
    let text = in_utc.unwrap_or(text);
    let iso = if is_digits(text) { None } else { Pieces::parse(text).ok() };
    let (day, time, offset) = match iso {
        Some(iso) => {
            (Day { date: iso.date(), has_short_year: false }, iso.time(), iso.to_numeric_offset())
        }
        None => match split_clock(text) {
            (day, None) => (Day::parse(day, order)?, None, None),
            (day, Some(clock)) => {
                let (time, offset) = time_and_offset(clock)?;
                (Day::parse(day, order)?, Some(time), offset)
            }
        },
    };
    let civil = day.date.to_datetime(time.unwrap_or_default());
    let instant = offset.unwrap_or(Offset::UTC).to_timestamp(civil).ok()?;
    Some(Stamp {
        days: days_of(instant.as_duration()),
        is_local: time.is_some() && offset.is_none() && in_utc.is_none(),
        has_short_year: day.has_short_year,
    })
}

/// A time in days since 1970, in ISO 8601 to the millisecond.
pub(crate) fn date_text(days: f64) -> String {
    match Timestamp::from_millisecond((days * DAY_SECONDS * 1e3).round() as i64) {
        Ok(instant) => {
            Offset::UTC.to_datetime(instant).to_string().trim_end_matches("T00:00:00").to_owned()
        }
        Err(_) => days.to_string(),
    }
}

/// The month, from 1 to 12, of a time in days since 1970.
pub(crate) fn month_of(days: f64) -> Option<i8> {
    let instant = Timestamp::from_second((days * DAY_SECONDS) as i64).ok()?;
    Some(Offset::UTC.to_datetime(instant).month())
}

/// A time of a series, as a date if it is one.
///
/// ```
/// use roughfit_path::TimeUnit;
///
/// assert_eq!(roughfit_io::time_text(1.5, TimeUnit::Plain), "1.5");
/// assert_eq!(roughfit_io::time_text(1.5, TimeUnit::Days), "1970-01-02T12:00:00");
/// ```
pub fn time_text(time: f64, unit: TimeUnit) -> String {
    if unit == TimeUnit::Days { date_text(time) } else { time.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_date() {
        for (text, date) in [
            ("Jan-24", "2024-01-01"),
            ("01/2024", "2024-01-01"),
            ("1970 Q2", "1970-04-01"),
            ("Q4-1999", "1999-10-01"),
            ("1991 Jul", "1991-07-01"),
            ("2020M03", "2020-03-01"),
            ("Jan 2024", "2024-01-01"),
            ("2024-W05", "2024-01-29"),
            ("Dec 31, 99", "1999-12-31"),
            ("31DEC1999", "1999-12-31"),
            ("20240102", "2024-01-02"),
            ("20240102T1300+01", "2024-01-02T12:00:00"),
            ("2024-01-02 13:00:00 +0100", "2024-01-02T12:00:00"),
            ("2024-01-02 13:00:00.5 UTC", "2024-01-02T13:00:00.5"),
            ("2024/1/2 1:05 PM", "2024-01-02T13:05:00"),
            ("Tue, 02 Jan 2024 13:00:00 GMT", "2024-01-02T13:00:00"),
        ] {
            assert_eq!(parse(text, None).map(|stamp| date_text(stamp.days)).unwrap(), date);
        }
        for text in ["16:00", "01/02/2024", "2024", "2024-13", "Q5 2020", "2024-01-02 13:00 EST"] {
            assert_eq!(parse(text, None), None, "{text}");
        }
    }
}
