//! Equations and formulas as text.

mod parser;
mod scope;
mod token;

use std::fmt;

pub(crate) use self::parser::{Form, Parser, is_function};
pub(crate) use self::scope::{
    Differential, NamedTable, Scope, Vocabulary, is_reserved, noise_number,
};

/// A mistake in typed text, with its position and a hint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextError {
    /// The equation or formula.
    pub text: String,
    /// The position of the mistake, in characters from 1.
    pub column: usize,
    /// What is wrong.
    pub problem: String,
    /// What to do about it.
    pub hint: String,
}

impl TextError {
    fn at(
        text: &str,
        offset: usize,
        problem: impl Into<String>,
        hint: impl Into<String>,
    ) -> Box<Self> {
        let column = text[..offset].chars().count() + 1;
        Box::new(Self { text: text.to_owned(), column, problem: problem.into(), hint: hint.into() })
    }
}

impl fmt::Display for TextError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONTEXT: usize = 60;
        let skipped = self.column.saturating_sub(CONTEXT);
        let shown = self.text.chars().skip(skipped).take(2 * CONTEXT);
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let Self { problem, column, hint, .. } = self;
        write!(
            f,
            "{problem}, at column {column}\n  {shown}\n  {:>1$}\nhint: {hint}",
            "^",
            column - skipped
        )
    }
}

impl std::error::Error for TextError {}

/// The candidate that `typed` is most likely a misspelling of, if any is close.
///
/// ```
/// assert_eq!(roughfit_sde::nearest("sigam", ["mu", "sigma"]), Some("sigma"));
/// ```
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distances = candidates
        .into_iter()
        .map(|name| (strsim::osa_distance(&typed, &name.to_lowercase()), name));
    distances.min().filter(|&(distance, _)| distance <= (typed.len() + 1) / 3).map(|(_, name)| name)
}
