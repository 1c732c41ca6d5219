//! What a reader returns.

use std::fmt;

use roughfit_path::{Series, Targets};

use crate::dialect::Dialect;

/// Data, with how they were read.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// The paths in the order in which their ids first appear, each in time order.
    pub series: Series,
    /// One for each path, if the data have them.
    pub targets: Option<Targets>,
    /// What was sniffed or given.
    pub dialect: Dialect,
    /// What the user should hear of.
    pub notes: Vec<Note>,
}

/// Something in the data that a user may not expect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Note {
    Missing { values: usize },
    Padded { paths: usize },
    EmptyLastRows { rows: usize },
    Reordered { paths: usize },
    Ties { points: usize },
    ColumnsReordered,
    HeaderLine { line: usize },
    IdColumn { name: String },
    TimeColumn { name: String },
    ClassColumn,
    TargetLeftOut { name: String },
    Axes { shape: Vec<usize>, axes: String },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { values } => {
                write!(f, "missing values: {values}; each takes the one before it")
            }
            Self::Padded { paths } => {
                write!(f, "paths that end in NaN, and so are shorter: {paths}")
            }
            Self::EmptyLastRows { rows } => {
                write!(f, "empty rows at the end, which are no points: {rows}")
            }
            Self::Reordered { paths } => {
                write!(f, "paths whose rows were put in time order: {paths}")
            }
            Self::Ties { points } => {
                write!(f, "points that repeat a time in their path: {points}; they follow the file")
            }
            Self::ColumnsReordered => f.write_str("the columns were put in their numbers' order"),
            Self::HeaderLine { line } => {
                write!(f, "line {line} is read as a title or as units, and not as data")
            }
            Self::IdColumn { name } => write!(f, "the column `{name}` is read as the paths' id"),
            Self::TimeColumn { name } => write!(f, "the column `{name}` is read as the time"),
            Self::ClassColumn => f.write_str("the first column is read as the target"),
            Self::TargetLeftOut { name } => {
                write!(f, "the column `{name}` is a target, and so is not a channel")
            }
            Self::Axes { shape, axes } => {
                write!(f, "the array's shape {shape:?} is read as {axes}")
            }
        }
    }
}
