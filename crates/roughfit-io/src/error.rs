//! What is wrong with a file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use roughfit_path::Advice;

/// Messages show at most so many characters of a cell, and so many columns' names.
const EXCERPT: usize = 60;
const LISTED_COLUMNS: usize = 20;

/// Two readings of a file, between which an option must decide.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Question {
    #[error("each line could be two cells, or one number with a decimal comma")]
    Separator,
    #[error("the first row could be data, or could name the columns")]
    Header,
    #[error("the mark in `{text}` could be for decimals or for thousands")]
    Decimal { text: String },
    #[error("`{text}` could have its day or its month first")]
    DayOrMonth { text: String },
    #[error("`{text}` could have its year first or last")]
    Year { text: String },
    #[error("`{text}` could be a year and a month, or a date with a two-digit year")]
    SixDigits { text: String },
    #[error("`{first}` and `{second}` have their days and months in different orders")]
    MixedDates { first: String, second: String },
    #[error("each row could be one point of a path, or a whole path")]
    Layout,
    #[error("`{first}` or `{second}` could be the id")]
    Id { first: String, second: String },
    #[error("every row has its own `{name}`, so each path would be a single point")]
    RowIds { name: String },
    #[error("the times rise from row to row whatever `{name}` is, so it may not tell paths apart")]
    IdOrChannel { name: String },
    #[error("`{first}` or `{second}` could be the time")]
    Time { first: String, second: String },
    #[error("`{name}` is named like a time, but does not keep rising, so it may be a measurement")]
    TimeOrChannel { name: String },
    #[error(
        "the times of path `{id}` go back over the same span, so it may be several series, or its \
         clock was changed"
    )]
    SeveralSeries { id: String },
    #[error("times repeat, and `{name}` tells the rows of each apart, so it may be an id")]
    Panel { name: String },
    #[error(
        "the columns go from `{from}` back to `{to}`, so their numbers may have wrapped around"
    )]
    ColumnOrder { from: String, to: String },
    #[error("column {number} held the targets in training, and might or might not here")]
    TargetColumn { number: String },
    #[error("`{first}` or `{second}` could be the target")]
    Target { first: String, second: String },
    #[error("the shape {shape:?} has more channels than points, so its axes may be swapped")]
    Axes { shape: Vec<usize> },
}

impl Question {
    fn advice(&self) -> Advice {
        Advice::new(match self {
            Self::Separator => "say which with {separator=comma} or {decimal=comma}",
            Self::Header => "say which with {header=yes} or {header=no}",
            Self::Decimal { .. } => "say which with {decimal=comma} or {decimal=point}",
            Self::DayOrMonth { .. } | Self::MixedDates { .. } => {
                "say which with {dates=day-first} or {dates=month-first}"
            }
            Self::Year { .. } => {
                "say which with {dates=year-first}, {dates=day-first} or {dates=month-first}"
            }
            Self::SixDigits { .. } => {
                "say which with {dates=year-month}, {dates=year-first} or {dates=day-first}"
            }
            Self::Layout => "say which with {layout=long} or {layout=wide}",
            Self::Id { .. } => "say which with {id}",
            Self::RowIds { .. } | Self::IdOrChannel { .. } => {
                "name the paths' column with {id}, or give {id=none}"
            }
            Self::Time { .. } | Self::TimeOrChannel { .. } => {
                "name the time's column with {time}, or give {time=none}"
            }
            Self::SeveralSeries { .. } => {
                "name the column that tells series apart with {id}, or name the time's with {time} \
                 to have the rows sorted"
            }
            Self::Panel { .. } => {
                "name the paths' column with {id}, or name the time's with {time} to have one series"
            }
            Self::ColumnOrder { .. } => "put them in order, or keep theirs with {time=none}",
            Self::TargetColumn { .. } => "give its position with {target}, or give {target=none}",
            Self::Target { .. } => "say which with {target}",
            Self::Axes { .. } => {
                "say which with {axes=path,channel,point} or {axes=path,point,channel}"
            }
        })
    }
}

/// What a cell tells, if it is no channel's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "their names say it")]
pub enum Role {
    Id,
    Time,
    Target,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Id => "id",
            Self::Time => "time",
            Self::Target => "target",
        })
    }
}

/// What is wrong with a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error(transparent)]
    Ambiguous(#[from] Question),
    #[error("this is not a readable {format} file: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("this is {format}, which is not read; save the data as CSV, Parquet, .npy or .ts")]
    Unsupported { format: &'static str },
    #[error("Parquet needs the feature `parquet` of roughfit-io")]
    NoParquet,
    #[error("the text is not UTF-8; save the file as UTF-8 (in Excel, as CSV UTF-8)")]
    Encoding,
    #[error("a quote is opened and never closed")]
    OpenQuote,
    #[error("this file is also read or written by this command; name another")]
    Overwrite,
    #[error("there are no data")]
    Empty,
    #[error("there is no header, and there are no data, in the first {lines} lines")]
    LongTitle { lines: usize },
    #[error("no column is left to be a channel")]
    NoChannels,
    #[error("there are no targets")]
    NoTargets,
    #[error("`{text}` is not a finite number")]
    Number { text: String },
    #[error("the time `{text}` is not {expected}")]
    Time { text: String, expected: &'static str },
    #[error(
        "two columns make a time only if the first holds plain dates and the second times of day \
         such as 15:30"
    )]
    TwoTimes,
    #[error("the {0} is missing")]
    Missing(Role),
    #[error("this column has no name and is empty at the top, but has a value here")]
    LateColumn,
    #[error("there is no column of targets")]
    NoTargetColumn,
    #[error("no target has the id of path `{id}`; their ids are such as `{example}`")]
    Unmatched { id: String, example: String },
    #[error(
        "the targets' unnamed row labels could be the paths' ids, or only row numbers; name them \
         `id` to match by them, or drop them to take the targets in order"
    )]
    Pairing,
    #[error(
        "expected {paths} targets, found {rows}; give one for each path, or name their row labels \
         `id` if those are the paths' ids"
    )]
    RowNumbers { paths: usize, rows: usize },
    #[error("expected {expected} {what}, found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error(
        "expected {expected} targets, found {found} under the header `{header}`; if that is a \
         target too, put a header above it"
    )]
    TargetCount { expected: usize, found: usize, header: String },
    #[error(
        "there is no column `{name}`; the columns, which may also be counted from 1, are: {}",
        columns[..columns.len().min(LISTED_COLUMNS)].join(", ")
    )]
    NoColumn { name: String, columns: Vec<String> },
    #[error("`{name}` is not one of: {}", options.join(", "))]
    Choice { name: String, options: &'static [&'static str] },
    #[error("`{name}` appears twice")]
    Repeated { name: String },
    #[error("path `{id}` has two targets, `{first}` and `{second}`")]
    TwoTargets { id: String, first: String, second: String },
    #[error("path `{id}` has no values")]
    NoValues { id: String },
    #[error("the row `{name}` sums up the others, and is not a path; remove it")]
    Summary { name: String },
    #[error("the times of day in path `{id}` go back, as they do past midnight; add their dates")]
    Midnight { id: String },
    #[error(
        "the local times of path `{id}` go back at {time}, as they do when clocks change; write them \
         in UTC, or with their offsets"
    )]
    ClockChange { id: String, time: String },
    #[error(
        "the two-digit years of path `{id}` leap from {from} to {to}; write them with four digits"
    )]
    Century { id: String, from: String, to: String },
    #[error(
        "this series' channels are stamped at different times; resample them to shared times, or \
         save them as a table with blanks, in which each value holds until the next"
    )]
    StampsDiffer,
    #[error(
        "the axes `{axes}` do not fit an array of {dimensions} dimensions; list path, point and \
         channel in its order"
    )]
    Axes { axes: String, dimensions: usize },
}

impl Problem {
    /// Which options would help, if any would.
    pub fn advice(&self) -> Option<Advice> {
        let text = match self {
            Self::Ambiguous(question) => return Some(question.advice()),
            Self::NoTargets => {
                "name their column with {target} or give them with {targets}, or forecast with \
                 {horizon}"
            }
            Self::Number { .. } => {
                "if this column is no channel, name it with {id}, {time} or {target}, or choose the \
                 others with {channels}"
            }
            Self::TwoTimes => "join them in one column, or keep the rows' order with {time=none}",
            Self::LateColumn => "list the columns that are channels, by position, with {channels}",
            Self::LongTitle { .. } => "say how many lines stand above the table with {skip}",
            Self::Time { .. } => "mend it, or name another column with {time}",
            Self::TwoTargets { .. } => {
                "if this column is a channel, list it in {channels}, or forecast it with {horizon}"
            }
            _ => return None,
        };
        Some(Advice::new(text))
    }
}

/// A column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Counted from 1.
    pub number: usize,
    /// Empty if it has none.
    pub name: String,
}

/// A problem and its place.
///
/// ```
/// use roughfit_io::{Problem, Question};
///
/// let folder = tempfile::tempdir()?;
/// let file = folder.path().join("a.csv");
/// std::fs::write(&file, "date,x\n01/02/2024,1\n")?;
/// let error = roughfit_io::read(&file, &Default::default()).unwrap_err();
/// assert!(matches!(*error.problem, Problem::Ambiguous(Question::DayOrMonth { .. })));
/// assert_eq!(error.advice().unwrap().options().next(), Some("dates"));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Error {
    /// The file, unless the data were in memory.
    pub file: Option<PathBuf>,
    /// The line or, in Parquet or a frame, the row, counted from 1.
    pub line: Option<usize>,
    /// The column.
    pub column: Option<Place>,
    /// What is wrong there.
    pub problem: Box<Problem>,
}

impl Error {
    /// The part of the message that names options, if any does.
    pub fn advice(&self) -> Option<Advice> {
        match &*self.problem {
            Problem::Path(cause) => cause.advice(),
            problem => problem.advice(),
        }
    }

    /// Names the file, unless one within it is named already.
    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: self.file.or_else(|| Some(file.to_owned())), ..self }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// For an error in a part of the file that has so many lines before it.
    pub(crate) fn after_lines(self, lines: usize) -> Self {
        Self { line: self.line.map(|line| lines + line), ..self }
    }

    pub(crate) fn in_column(self, index: usize, name: &str) -> Self {
        Self { column: Some(Place { number: index + 1, name: name.to_owned() }), ..self }
    }
}

impl<Cause: Into<Problem>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { file: None, line: None, column: None, problem: Box::new(cause.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut places: Vec<String> =
            self.file.iter().map(|file| file.display().to_string()).collect();
        if let Some(line) = self.line {
            places.push(format!("{} {line}", if self.file.is_some() { "line" } else { "row" }));
        }
        match &self.column {
            Some(Place { number, name }) if name.is_empty() => {
                places.push(format!("column {number}"))
            }
            Some(Place { number, name }) => places.push(format!("column {number} ({name})")),
            None => {}
        }
        if !places.is_empty() {
            write!(f, "{}: ", places.join(", "))?;
        }
        write!(f, "{}", self.problem)?;
        match self.problem.advice() {
            Some(advice) => write!(f, "; {advice}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Error {}

/// Turns a library's error into one that says which format failed.
pub(crate) fn damaged<Cause: fmt::Display>(format: &'static str) -> impl Fn(Cause) -> Error {
    move |cause| Problem::Damaged { format, cause: cause.to_string() }.into()
}

/// Enough of a cell to find it by.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(EXCERPT).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
