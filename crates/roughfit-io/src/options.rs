//! What a reader can be told, where sniffing would ask or go wrong.

use roughfit_path::Columns;

use crate::error::Problem;

/// Defines an enum with the names that users type for it.
macro_rules! choices {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* $variant,)*
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }

        impl std::str::FromStr for $type {
            type Err = Problem;

            fn from_str(name: &str) -> Result<Self, Problem> {
                match name.to_lowercase().replace('_', "-").as_str() {
                    $($name => Ok(Self::$variant),)*
                    _ => Err(Problem::Choice { name: name.to_owned(), options: &[$($name),*] }),
                }
            }
        }
    };
}

choices! {
    /// How a table holds its paths.
    Layout {
        /// A row for each point, and a column for each channel.
        Long = "long",
        /// A row for each path of one channel, and a column for each point.
        Wide = "wide",
    }
}

choices! {
    /// How to read a date that is all numbers.
    DateOrder {
        /// `01/02/2024` is the first of February.
        DayFirst = "day-first",
        /// `01/02/2024` is the second of January.
        MonthFirst = "month-first",
        /// `20-01-10` and `200110` are the tenth of January 2020.
        YearFirst = "year-first",
        /// `200110` is October 2001.
        YearMonth = "year-month",
    }
}

choices! {
    /// The mark before a number's decimals. The other one may group thousands.
    Decimal {
        /// `1,234.5`.
        Point = "point",
        /// `1.234,5`.
        Comma = "comma",
    }
}

choices! {
    /// What stands between the cells of a text file.
    Separator {
        /// A tab.
        Tab = "tab",
        /// `;`.
        Semicolon = "semicolon",
        /// `|`.
        Bar = "bar",
        /// `,`.
        Comma = "comma",
        /// One or more spaces.
        Space = "space",
        /// Nothing: there is one column.
        Absent = "none",
    }
}

impl Separator {
    pub(crate) fn byte(self) -> u8 {
        match self {
            Self::Tab => b'\t',
            Self::Semicolon => b';',
            Self::Bar => b'|',
            Self::Comma => b',',
            Self::Space => b' ',
            // ASCII's unit separator, which tables do not use.
            Self::Absent => 0x1f,
        }
    }
}

/// Which column has some role.
///
/// ```
/// use roughfit_io::Pick;
///
/// assert_eq!(Pick::of(Some("patient")), Pick::Named("patient".to_owned()));
/// assert_eq!(Pick::of(Some("none")), Pick::Absent);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// The one that sniffing finds, if any.
    #[default]
    Sniffed,
    /// No column. One that plainly holds ids or times is then left out.
    Absent,
    /// The one with this name, in any letter case, or else at this position, counted from 1.
    Named(String),
}

impl Pick {
    const ABSENT: &str = "none";

    /// Reads what a user typed, if anything: a name, a position or `none`.
    pub fn of(typed: Option<&str>) -> Self {
        match typed {
            None => Self::Sniffed,
            Some(Self::ABSENT) => Self::Absent,
            Some(name) => Self::Named(name.to_owned()),
        }
    }

    /// What a user would type for it.
    pub fn typed(&self) -> Option<&str> {
        match self {
            Self::Sniffed => None,
            Self::Absent => Some(Self::ABSENT),
            Self::Named(name) => Some(name),
        }
    }
}

/// What the data are read for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// For their paths, and for any targets.
    #[default]
    General,
    /// For their paths alone. A column of targets is left out unread.
    Paths,
    /// To fit a model. A model cannot show that an array's axes were swapped, so one with more
    /// channels than points needs them named.
    Fit,
    /// To fit a forecast. As [`Self::Fit`], but a column of numbers is a channel even if it is
    /// the target.
    Forecast,
}

/// What a model, or a first file, leads a reader to expect.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Expected {
    /// The channels that are needed. Other columns are left out.
    pub channels: Vec<String>,
    /// Whether those names came with the data. If not, channels may match by position.
    pub are_named: bool,
    /// Each of these has its role, if the table has it and no other is named.
    pub columns: Columns,
}

impl Expected {
    /// Takes a model's or a series' channels and columns.
    pub fn new(channels: &[String], are_named: bool, columns: &Columns) -> Self {
        Self { channels: channels.to_vec(), are_named, columns: columns.clone() }
    }
}

/// How to read data. By default everything is sniffed.
///
/// ```
/// let mut options = roughfit_io::Options::default();
/// options.dates = Some(roughfit_io::DateOrder::DayFirst);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The column that groups rows into paths.
    pub id: Pick,
    /// The column that orders them; or a date's and a time of day's, with a comma between. With
    /// none, rows keep their order and count as evenly spaced.
    pub time: Pick,
    /// The column with each path's target.
    pub target: Pick,
    /// The columns that are channels, in this order. By default, all that are left. Channels
    /// without names take these.
    pub channels: Option<Vec<String>>,
    /// How a table holds its paths.
    pub layout: Option<Layout>,
    /// The layout to take where sniffing would ask.
    pub usual_layout: Option<Layout>,
    /// What stands between cells.
    pub separator: Option<Separator>,
    /// The number of lines above the header or, without one, above the data.
    pub skip: Option<usize>,
    /// Whether a row names the columns.
    pub header: Option<bool>,
    /// The order of day, month and year.
    pub dates: Option<DateOrder>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// The axes of an array, with commas between. By default, the last so many of
    /// `path,point,channel`, or `point` alone.
    pub axes: Option<String>,
    /// What the data are read for.
    pub purpose: Purpose,
    /// What a model expects of them.
    pub expected: Option<Expected>,
    /// Whether the targets come from elsewhere, so that a column of them is left out unread.
    pub has_own_targets: bool,
}

impl Options {
    pub(crate) fn wants_targets(&self) -> bool {
        match self.purpose {
            Purpose::General | Purpose::Fit => !self.has_own_targets,
            Purpose::Paths | Purpose::Forecast => false,
        }
    }
}
