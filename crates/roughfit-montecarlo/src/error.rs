//! Why no number was given.

use roughfit_sde::Tally;

/// Why no number was given.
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

    #[error("in `{argument}`: {cause}")]
    Argument { argument: &'static str, cause: roughfit_sde::Error },
    #[error("`{name}` {problem}")]
    Name { name: String, problem: &'static str },
    #[error(
        "{}; a mean over the others would be biased, so give the state a boundary that absorbs or \
         reflects, or shorten the horizon",
        .tally.failures().unwrap_or_default()
    )]
    PathsFailed { tally: Tally },
    #[error("`{formula}` is not a finite number on some paths, or is beyond 1e140")]
    Undefined { formula: String },
    #[error(
        "the mean of `{formula}` rests on a few huge values among {paths} paths, so no error bound \
         holds, and it may be infinite"
    )]
    HeavyTails { formula: String, paths: usize },
    #[error(
        "a tolerance of {tolerance:e} for `{formula}` is out of reach with a budget of {budget} seconds of \
         one core (the forecast is {needed:.1e}); so far it is {value:.6e} +- {error:.1e}; raise the \
         tolerance or the budget"
    )]
    OverBudget { formula: String, tolerance: f64, needed: f64, budget: f64, value: f64, error: f64 },
    #[error(
        "a tolerance of {tolerance:e} for `{formula}` needs more than the {steps} steps that a path \
         may take; so far it is {value:.6e} +- {error:.1e}; raise the tolerance"
    )]
    TooFine { formula: String, tolerance: f64, steps: usize, value: f64, error: f64 },
    #[error("`dates` must rise from 0 to the horizon, {horizon}, but date {index} is {date}")]
    Date { index: usize, date: f64, horizon: f64 },
    #[error("these sums are not those of the tasks that were handed out")]
    WrongSums,
    #[error(
        "the prices do not determine `{name}`, since the other free parameters or the prices' errors \
         can make up for it; add prices, fix it, or lower the tolerance"
    )]
    Undetermined { name: String },
    #[error("the calibration did not settle; start nearer the answer, or narrow the bounds")]
    Unsettled,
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

    pub(crate) fn name(name: &str, problem: &'static str) -> Self {
        Self::Name { name: name.to_owned(), problem }
    }

    pub(crate) fn check_paths(tally: Tally) -> Result<(), Self> {
        if tally.failures().is_none() { Ok(()) } else { Err(Self::PathsFailed { tally }) }
    }

    /// Refuses names that are not distinct states and parameters of the equation.
    pub(crate) fn check_names(
        sde: &roughfit_sde::Sde,
        argument: &'static str,
        names: &[String],
    ) -> Result<(), Self> {
        for (position, name) in names.iter().enumerate() {
            sde.value(name).map_err(|cause| Self::Argument { argument, cause })?;
            if names[..position].contains(name) {
                let cause =
                    roughfit_sde::Error::Name { name: name.clone(), problem: "is given twice" };
                return Err(Self::Argument { argument, cause });
            }
        }
        Ok(())
    }
}
