//! Why a fit was refused.

use roughfit_compute::TooLarge;

/// Why a fit was refused. Rows and columns are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error("the array is not in row order; copy it into an `OwnedMatrix`")]
    NotContiguous,
    #[error("{values} values do not divide into rows of {columns} columns")]
    Indivisible { values: usize, columns: usize },
    #[error("expected {expected} {what}, found {found}")]
    Mismatch { what: &'static str, expected: usize, found: usize },
    #[error("the {what} hold {value} at row {row}, column {column}")]
    NonFinite { what: &'static str, row: usize, column: usize, value: f64 },
    #[error("weights must be finite and not negative, but row {row} has {weight}")]
    Weight { row: usize, weight: f64 },
    #[error("this needs at least {needed} rows of positive weight, but there are {rows}")]
    TooFewRows { needed: usize, rows: usize },
    #[error("{setting} must be {allowed}, not {value}")]
    Setting { setting: &'static str, allowed: &'static str, value: f64 },
    #[error("the result overflows; rescale the data")]
    Overflow,
    #[error("the targets vary by less than 1e-130, so their squares underflow; rescale them")]
    Underflow,
    #[error(
        "the columns' sizes differ by a factor of {ratio:.0e}, which is too much for a penalty on \
         the columns as they are; standardise or rescale them"
    )]
    Unbalanced { ratio: f64 },
    #[error("the {method} did not converge")]
    NotConverged { method: &'static str },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

impl Error {
    pub(crate) fn check_count(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Mismatch { what, expected, found }) }
    }

    pub(crate) fn check_rows(needed: usize, rows: usize) -> Result<(), Self> {
        if rows >= needed { Ok(()) } else { Err(Self::TooFewRows { needed, rows }) }
    }

    /// Refuses targets whose squared errors would all be zero, as if every fit were exact.
    pub(crate) fn check_spread(spread: f64) -> Result<(), Self> {
        /// The squares of errors far below this are still normal numbers.
        const SMALLEST: f64 = 1e-130;
        if spread > 0.0 && spread < SMALLEST { Err(Self::Underflow) } else { Ok(()) }
    }

    pub(crate) fn check_penalties(penalties: &[f64]) -> Result<(), Self> {
        match penalties.iter().find(|penalty| !(penalty.is_finite() && **penalty > 0.0)) {
            Some(&value) => {
                Err(Self::Setting { setting: "a penalty", allowed: "positive and finite", value })
            }
            None if penalties.is_empty() => Err(Self::Setting {
                setting: "the number of penalties",
                allowed: "at least 1",
                value: 0.0,
            }),
            None => Ok(()),
        }
    }
}
