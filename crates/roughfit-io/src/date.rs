//! Dates in the spellings that people use, as days since 1970.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime;
use jiff::tz::Offset;

use crate::{DateOrder, Problem};

pub(crate) const DAY_SECONDS: f64 = 86_400.0;

/// Two-digit years come first, since `%Y` would take them as they are.
const NAMED: [&str; 10] = [
    "%d-%b-%y",
    "%d %b %y",
    "%d %b %Y",
    "%d %B %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%B %d, %Y",
    "%b %d %Y",
    "%B %d %Y",
    "%d%b%Y",
];
/// These name a month, which stands for its first day.
const MONTHS: [&str; 4] = ["%d %Y-%m", "%d %b %Y", "%d %B %Y", "%d %b-%y"];
const CLOCKS: [&str; 5] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p", "%I:%M%p"];

/// A reader of dates, and what it has learned of a file's habits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dates {
    pub order: Option<DateOrder>,
    pub saw_date: bool,
    pub saw_number: bool,
    /// A date that can only be day first, one that can only be month first, one that could be
    /// either, and one that could be year first too.
    examples: [Option<String>; 4],
}

/// Two-digit years run from 1969 to 2068, as in POSIX.
fn full_year(year: i16) -> i16 {
    match year {
        ..69 => year + 2000,
        69..100 => year + 1900,
        _ => year,
    }
}

impl Dates {
    pub fn new(order: Option<DateOrder>) -> Self {
        Self { order, ..Self::default() }
    }

    pub fn seen(&mut self, days: f64) -> f64 {
        self.saw_date = true;
        days
    }

    pub fn merge(&mut self, other: Self) {
        self.saw_date |= other.saw_date;
        self.saw_number |= other.saw_number;
        for (own, other) in self.examples.iter_mut().zip(other.examples) {
            *own = own.take().or(other);
        }
    }

    /// The order in which the doubtful dates must be read.
    pub fn order(&self) -> Result<DateOrder, Problem> {
        let ask = |question| {
            Err(Problem::Ambiguous {
                question,
                option: "--dates day-first, month-first or year-first",
            })
        };
        match &self.examples {
            [.., Some(any)] => {
                ask(format!("`{any}` could have its day, its month or its year first"))
            }
            [Some(day), Some(month), ..] => {
                ask(format!("`{day}` has its day first, but `{month}` its month"))
            }
            [None, None, Some(either), _] => {
                ask(format!("`{either}` could have its day or its month first"))
            }
            [None, Some(_), Some(_), _] => Ok(DateOrder::MonthFirst),
            _ => Ok(DateOrder::DayFirst),
        }
    }

    /// A time with no offset counts as UTC, and a time of day alone as one on the first day.
    pub fn parse(&mut self, text: &str) -> Option<f64> {
        let instant = match text.parse::<DateTime>() {
            Ok(civil) if text.len() <= "2024-01-31 12:00".len() => {
                Offset::UTC.to_timestamp(civil).ok()?
            }
            iso => match text.parse::<Timestamp>() {
                Ok(instant) => instant,
                Err(_) => {
                    Offset::UTC.to_timestamp(iso.ok().or_else(|| self.spelled(text))?).ok()?
                }
            },
        };
        Some(self.seen(instant.as_duration().as_secs_f64() / DAY_SECONDS))
    }

    fn spelled(&mut self, text: &str) -> Option<DateTime> {
        let Some(colon) = text.find(':') else { return Some(self.day(text)?.into()) };
        let start = text[..colon].rfind([' ', 'T']).map_or(0, |space| space + 1);
        let clock = CLOCKS.iter().find_map(|format| Time::strptime(format, &text[start..]).ok())?;
        let day = text[..start].trim_end_matches([' ', 'T', ',']);
        Some(
            if day.is_empty() { Date::constant(1970, 1, 1) } else { self.day(day)? }
                .to_datetime(clock),
        )
    }

    fn day(&mut self, text: &str) -> Option<Date> {
        let read = |format: &str, text: &str| strtime::parse(format, text).ok()?.to_date().ok();
        let parts: Vec<&str> = text.split(['/', '.', '-']).collect();
        let numbers: Option<Vec<i16>> = parts.iter().map(|part| part.parse().ok()).collect();
        let date = |year: i16, month: i16, day: i16| {
            Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()
        };
        match numbers.as_deref() {
            Some(&[year, month, day]) if parts[0].len() == 4 => date(year, month, day),
            // With two digits each, `24-01-13` is as likely to start with its year.
            Some(&[_, _, _])
                if self.order.is_none()
                    && text.len() == 8
                    && parts[2].len() == 2
                    && text.contains('-') =>
            {
                self.examples[3].get_or_insert_with(|| text.to_owned());
                Some(Date::constant(1970, 1, 1))
            }
            Some(&[year, month, day]) if self.order == Some(DateOrder::YearFirst) => {
                date(full_year(year), month, day)
            }
            Some(&[first, second, year]) => {
                let year = full_year(year);
                let (day_first, month_first) =
                    (date(year, second, first), date(year, first, second));
                // Dates written with points have their day first wherever they are used.
                let kind = match (self.order, day_first, month_first) {
                    (Some(DateOrder::MonthFirst), ..) => return month_first,
                    (Some(DateOrder::DayFirst), ..) => return day_first,
                    _ if day_first == month_first => return day_first,
                    (_, None, _) => 1,
                    (_, _, Some(_)) if !text.contains('.') => 2,
                    _ => 0,
                };
                self.examples[kind].get_or_insert_with(|| text.to_owned());
                day_first.or(month_first)
            }
            _ => {
                let month = || MONTHS.iter().find_map(|format| read(format, &format!("1 {text}")));
                // `Jan 2024` would otherwise read as the 20th of a year 24.
                month()
                    .filter(|date| date.year() > 999)
                    .or_else(|| NAMED.iter().find_map(|format| read(format, text)))
            }
        }
    }
}

/// A time in days since 1970, in ISO 8601 to the millisecond.
///
/// ```
/// assert_eq!(roughfit_io::date_text(1.5), "1970-01-02T12:00:00");
/// ```
pub fn date_text(days: f64) -> String {
    let instant = Timestamp::from_millisecond((days * DAY_SECONDS * 1e3).round() as i64);
    let text = |instant| {
        Offset::UTC.to_datetime(instant).to_string().trim_end_matches("T00:00:00").to_owned()
    };
    instant.map_or_else(|_| days.to_string(), text)
}
