//! Why an equation or a simulation was refused.

use roughfit_compute::TooLarge;

use crate::{Scheme, TextError};

/// Why an equation or a simulation was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error(transparent)]
    Text(#[from] Box<TextError>),
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error(transparent)]
    TooLarge(#[from] TooLarge),

    #[error("`{name}` {problem}")]
    Name { name: String, problem: &'static str },
    #[error("in the {kind} `{name}`: {cause}")]
    Within { kind: &'static str, name: String, cause: Box<Self> },
    #[error("`{name}` is not a state or a parameter; those are: {}", known.join(", "))]
    Unknown { name: String, known: Vec<String> },
    #[error("`{name}` has {found} values, but there are {paths} paths; give one, or one for each")]
    Values { name: String, found: usize, paths: usize },
    #[error(
        "the edges that the states keep to depend on `{name}`, so no one step serves all of its \
         values; simulate each on its own"
    )]
    EdgesVary { name: String },
    #[error(
        "`{state}` rebounds from a zero of its noise, since Feller's condition fails, so the \
         sensitivities of its paths mean nothing; take differences of runs with one seed"
    )]
    Rebounds { state: String },
    #[error("knot {knot} of axis {axis}, counted from 0, {problem}")]
    Knot { axis: usize, knot: usize, problem: &'static str },
    #[error(
        "the kept dates must rise from 0 to the horizon, {horizon}, but date {index} is {date}"
    )]
    Date { index: usize, date: f64, horizon: f64 },
    #[error(
        "path {path} jumps over {most} times in the step that ends at {time:.6}; lower the rate, or \
         take more steps"
    )]
    TooManyJumps { path: usize, time: f64, most: usize },
    #[error("`{name}` is not a {kind}; use one of: {options}")]
    Choice { kind: &'static str, name: String, options: String },
    #[error("the correlation matrix {problem}; see row {row}, counted from 0")]
    Correlation { row: usize, problem: &'static str },
    #[error(
        "an Ito equation needs a Brownian driver; for any other, state the Stratonovich equation"
    )]
    ItoNeedsBrownian,
    #[error("the {scheme} scheme {problem}")]
    Scheme { scheme: Scheme, problem: &'static str },
    #[error(
        "with this noise the {scheme} scheme converges only for Hurst indices above {above:.3}, \
         not {hurst}"
    )]
    Hurst { scheme: Scheme, above: f64, hurst: f64 },
    #[error("{option} cannot be used with {driver}")]
    Driver { option: &'static str, driver: &'static str },
    #[error(
        "path {path} is too stiff or steep near time {time:.6} for steps of this length, even \
         subdivided; it needs about {steps:.1e} steps"
    )]
    TooStiff { path: usize, time: f64, steps: f64 },
    #[error(
        "the equation and its scheme take more than 2 million operations, or too long to \
         differentiate; use fewer terms, the euler scheme, or a correlation matrix in place of \
         dense noise coefficients"
    )]
    TooComplex,
    #[error("a grid of {steps} steps is needed, but paths with this noise may take {most}")]
    TooFine { steps: usize, most: usize },
    #[error("there is no driver for path {path}: {paths} were given")]
    NoDriver { path: usize, paths: usize },
}

impl Error {
    pub(crate) fn require(
        ok: bool,
        setting: &'static str,
        allowed: &'static str,
        value: f64,
    ) -> Result<(), Self> {
        Ok(roughfit_path::Error::require(ok, setting, allowed, value)?)
    }

    /// Says in which named part of an equation an error lies, such as the `table` `vol`.
    pub fn within(kind: &'static str, name: &str) -> impl Fn(Self) -> Self {
        move |cause| Self::Within { kind, name: name.to_owned(), cause: Box::new(cause) }
    }

    pub(crate) fn name(name: &str, problem: &'static str) -> Self {
        Self::Name { name: name.to_owned(), problem }
    }
}

/// Gives an enum the names that users type: `ALL`, `Display`, `FromStr` and, if enabled, serde.
macro_rules! named {
    ($type:ident, $kind:literal, $($variant:ident => $name:literal),*) => {
        impl $type {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $(Self::$variant => $name),* })
            }
        }

        impl std::str::FromStr for $type {
            type Err = crate::Error;

            fn from_str(name: &str) -> Result<Self, crate::Error> {
                let typed = name.to_lowercase().replace(['_', ' '], "-").replace(['ô', 'ō'], "o");
                Self::ALL.iter().copied().find(|choice| choice.to_string() == typed).ok_or_else(|| {
                    let options = [$($name),*].join(", ");
                    crate::Error::Choice { kind: $kind, name: name.to_owned(), options }
                })
            }
        }

        #[cfg(feature = "serde")]
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use named;
