//! What is wrong with a file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// What is wrong with a file. Messages name options as the command line spells them.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Problem {
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error("this is not a readable {format} file: {cause}")]
    Damaged { format: &'static str, cause: String },
    #[error("the text is not UTF-8; save the file as UTF-8 (in Excel, as CSV UTF-8)")]
    Encoding,
    #[error("this file is also read or written by this command; name another")]
    Overwrite,
    #[error("there are no data")]
    Empty,
    #[error(
        "`{text}` is not a finite number; if this column is no channel, name it with --id, --time \
         or --target, or choose with --channels"
    )]
    Number { text: String },
    #[error("`{text}` is neither a number nor a date")]
    Time { text: String },
    #[error("the {what} is missing")]
    Missing { what: &'static str },
    #[error("expected {expected} {what}, found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("there is no column `{name}`; the columns are: {columns}")]
    NoColumn { name: String, columns: String },
    #[error("`{name}` is not one of: {}", options.join(", "))]
    Choice { name: String, options: &'static [&'static str] },
    #[error("`{name}` appears twice")]
    Repeated { name: String },
    #[error("{question}; say which with {option}")]
    Ambiguous { question: String, option: &'static str },
    #[error(
        "path `{id}` has two targets, `{first}` and `{second}`; to forecast a column, use \
         --horizon"
    )]
    TwoTargets { id: String, first: String, second: String },
    #[error("path `{id}` has no {what}")]
    Incomplete { id: String, what: String },
    #[error(
        "the axes `{axes}` do not fit an array of {dimensions} dimensions; list path, point and \
         channel in its order"
    )]
    Axes { axes: String, dimensions: usize },
}

/// A problem and its place.
#[derive(Debug)]
pub struct Error {
    /// The file.
    pub file: PathBuf,
    /// The line or, in Parquet, the row, counted from 1.
    pub line: Option<usize>,
    /// The column's number, counted from 1, and its name if it has one.
    pub column: Option<(usize, String)>,
    /// What is wrong there.
    pub problem: Box<Problem>,
}

impl Error {
    pub(crate) fn in_file(self, file: &Path) -> Self {
        Self { file: file.to_owned(), ..self }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// For an error in a part of the file that has so many lines before it.
    pub(crate) fn after_lines(self, lines: usize) -> Self {
        Self { line: self.line.map(|line| lines + line), ..self }
    }

    pub(crate) fn in_column(self, index: usize, name: &str) -> Self {
        Self { column: Some((index + 1, name.to_owned())), ..self }
    }
}

impl<Cause: Into<Problem>> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { file: PathBuf::new(), line: None, column: None, problem: Box::new(cause.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        match &self.column {
            Some((number, name)) if name.is_empty() => write!(f, ", column {number}")?,
            Some((number, name)) => write!(f, ", column {number} ({name})")?,
            None => {}
        }
        write!(f, ": {}", self.problem)
    }
}

impl std::error::Error for Error {}

/// Turns a library's error into one that says which format failed.
pub(crate) fn damaged<Cause: fmt::Display>(format: &'static str) -> impl Fn(Cause) -> Error {
    move |cause| Problem::Damaged { format, cause: cause.to_string() }.into()
}

/// Enough of a cell to find it by.
pub(crate) fn excerpt(text: &[u8]) -> String {
    String::from_utf8_lossy(text)
        .chars()
        .take(60)
        .map(|c| if c.is_control() { ' ' } else { c })
        .collect()
}
