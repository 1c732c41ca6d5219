//! Why a request was refused.

use roughfit_compute::TooLarge;

use crate::{Basis, Shape, Word};

/// Why a request was refused. Paths and indices are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error("this version takes no signatures of the windows {windows:?}")]
    UnknownWindows { windows: crate::Windows },
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    #[error("the depth must be from 1 to {}, not {depth}", Shape::MAX_DEPTH)]
    Depth { depth: usize },
    #[error("cannot combine a signature of {left} with one of {right}")]
    Shapes { left: Shape, right: Shape },
    #[error("cannot join a log signature in the {left} basis to one in the {right} basis")]
    Bases { left: Basis, right: Basis },
    #[error("`{name}` is not a basis; use `words`, `brackets` or `expanded`")]
    UnknownBasis { name: String },
    #[error("the letters {:?} are not a word of 1 to {depth} channels below {channels}", word.letters())]
    Word { word: Word, channels: usize, depth: usize },
    #[error("no words were chosen")]
    NoWords,
    #[error("{what} holds {value} at index {index}")]
    NonFinite { what: &'static str, index: usize, value: f64 },
    #[error("the result for path {path} overflows; scale the path down or lower the depth")]
    Overflow { path: usize },
    #[error("the rows of this table are not {wanted}")]
    Rows { wanted: &'static str },
    #[error("a standard error needs at least 2 paths, not {paths}")]
    TooFewPaths { paths: usize },
    #[error(
        "the covariance must be symmetric with a non-negative diagonal; see row {row}, column \
         {column}"
    )]
    Covariance { row: usize, column: usize },
}

impl Error {
    /// Checks that there are `expected` values, all finite.
    pub(crate) fn check_values<T: crate::Real>(
        what: &'static str,
        expected: usize,
        values: &[T],
    ) -> Result<(), Self> {
        roughfit_path::Error::check_count(what, expected, values.len())?;
        match roughfit_compute::first_non_finite(values) {
            Some(index) => Err(Self::NonFinite { what, index, value: values[index].to_f64() }),
            None => Ok(()),
        }
    }

    pub(crate) fn setting(setting: &'static str, allowed: &'static str, value: f64) -> Self {
        roughfit_path::Error::Setting { setting, allowed, value }.into()
    }
}
