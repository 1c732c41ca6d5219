//! What a reader needs to be told when a file does not say.

use crate::Problem;

/// How a table holds its paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// A row for each point, and a column for each channel.
    Long,
    /// A row for each path of one channel, and a column for each point.
    Wide,
}

/// How to read a date such as `01/02/2024`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// The first of February.
    DayFirst,
    /// The second of January.
    MonthFirst,
    /// For dates such as `24-01-02`.
    YearFirst,
}

/// The mark before a number's decimals. The other one may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    /// `1,234.5`.
    Point,
    /// `1.234,5`.
    Comma,
}

/// Reads the names that users type.
macro_rules! from_names {
    ($($type:ident: $($name:literal => $variant:ident),*;)*) => {$(
        impl std::str::FromStr for $type {
            type Err = Problem;

            fn from_str(name: &str) -> Result<Self, Problem> {
                match name.to_lowercase().replace('_', "-").as_str() {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(Problem::Choice { name: name.to_owned(), options: &[$($name),*] }),
                }
            }
        }
    )*};
}

from_names! {
    Layout: "long" => Long, "wide" => Wide;
    DateOrder: "day-first" => DayFirst, "month-first" => MonthFirst, "year-first" => YearFirst;
    Decimal: "point" => Point, "comma" => Comma;
}

/// How to read a file. By default everything is found from the file. Names match in any case.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Options {
    /// The column that groups rows into paths. By default, `id`.
    pub id: Option<String>,
    /// The column that orders them. By default, `t`, `time`, `date`, `datetime` or `timestamp`.
    pub time: Option<String>,
    /// The column with each path's target.
    pub target: Option<String>,
    /// Names for the id, time and target columns that are used if the file has them, such as those
    /// that a model was fitted with.
    pub hints: [Option<String>; 3],
    /// Whether a column named `target`, `label` or `class` is the target even if it holds numbers.
    pub find_target: bool,
    /// The columns that are channels, in this order. By default, all that are left.
    pub channels: Option<Vec<String>>,
    /// How a table holds its paths.
    pub layout: Option<Layout>,
    /// Whether a first row of numbers names the columns.
    pub header: Option<bool>,
    /// The order of day and month.
    pub dates: Option<DateOrder>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The axes of a `.npy` array. By default, the last so many of `path,point,channel`, or
    /// `point` alone.
    pub axes: Option<String>,
}
