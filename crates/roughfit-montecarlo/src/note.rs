//! What the user of a result should know.

use std::fmt;

/// What the user of a result should know.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants describe their fields")]
pub enum Note {
    /// The equation is random, but the formula had one value on all these paths.
    NeverVaried { formula: String, paths: usize },
    /// A calibrated parameter ended on one of its bounds.
    AtBound { name: String, bound: f64 },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NeverVaried { formula, paths } => {
                write!(
                    f,
                    "`{formula}` had one value on all {paths} paths; rarer events are not counted"
                )
            }
            Self::AtBound { name, bound } => {
                write!(
                    f,
                    "`{name}` ended on its bound, {bound}; the prices may call for a value beyond it"
                )
            }
        }
    }
}
