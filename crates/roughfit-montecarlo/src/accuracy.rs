//! How accurate an expectation must be, and how much work it may take.

use crate::Error;

/// Without a tolerance, the aim is this share of the formula's mean distance from its median.
const SHARE_OF_SPREAD: f64 = 1e-3;
/// Or this share of its mean, if it has little spread.
const SHARE_OF_MEAN: f64 = 1e-6;
/// In seconds of one core.
const BUDGET: f64 = 600.0;
const BUDGET_WITHOUT_TOLERANCE: f64 = 5.0;

/// How accurate an expectation must be, and how much work it may take.
///
/// ```
/// let mut accuracy = roughfit_montecarlo::Accuracy::within(0.01);
/// accuracy.seed = 7;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The largest absolute error. If it is out of reach, there is no result.
    ///
    /// Without one, the aim is a thousandth of the formula's mean distance from its median, and the
    /// result has whatever error the budget allows.
    pub tolerance: Option<f64>,
    /// The most work, in seconds of one fast core. Operations are counted and no clock is read, so a
    /// result does not depend on the machine. By default it is 600, or 5 without a tolerance. The first
    /// few thousand paths are taken whatever it is.
    pub budget: Option<f64>,
    /// Runs with different seeds are independent.
    pub seed: u64,
}

impl Accuracy {
    /// With this tolerance.
    pub fn within(tolerance: f64) -> Self {
        Self { tolerance: Some(tolerance), ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        for (setting, value) in [("the tolerance", self.tolerance), ("the budget", self.budget)] {
            let value = value.unwrap_or(1.0);
            Error::require(
                value > 0.0 && value.is_finite(),
                setting,
                "positive and finite",
                value,
            )?;
        }
        Ok(())
    }

    pub(crate) fn tolerance_for(&self, mean: f64, spread: f64) -> f64 {
        self.tolerance.unwrap_or((SHARE_OF_SPREAD * spread).max(SHARE_OF_MEAN * mean.abs()))
    }

    pub(crate) fn most_work(&self) -> f64 {
        let usual = if self.tolerance.is_some() { BUDGET } else { BUDGET_WITHOUT_TOLERANCE };
        self.budget.unwrap_or(usual)
    }
}
