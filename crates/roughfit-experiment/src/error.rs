//! Why an experiment was refused.

/// Why an experiment was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error(transparent)]
    Sde(#[from] roughfit_sde::Error),
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error(transparent)]
    Signature(#[from] roughfit_signature::Error),
    #[error(transparent)]
    Regression(#[from] roughfit_regression::Error),
    #[error(transparent)]
    TooLarge(#[from] roughfit_compute::TooLarge),
    #[error(transparent)]
    Model(#[from] roughfit_model::Error),
    #[error(transparent)]
    MonteCarlo(#[from] roughfit_montecarlo::Error),
    #[error("line {line}, column {column}: {problem}")]
    Toml { line: usize, column: usize, problem: String },
    #[error("`{key}` {problem}")]
    Key { key: &'static str, problem: &'static str },
    #[error("the {what} is {value} on path {path}, which completed")]
    Undefined { what: &'static str, path: usize, value: f64 },
    #[error(
        "too few paths are left: {counts}, but {purpose} needs at least {needed}; simulate more \
         or loosen the filter"
    )]
    TooFewPaths { counts: crate::Counts, purpose: String, needed: usize },
    #[error("these partial results {problem}")]
    Partial { problem: &'static str },
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn require(ok: bool, key: &'static str, problem: &'static str) -> Result<(), Self> {
        if ok { Ok(()) } else { Err(Self::Key { key, problem }) }
    }
}
