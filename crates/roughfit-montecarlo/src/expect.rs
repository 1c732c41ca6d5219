//! Expectations to a tolerance, by multilevel quasi-Monte Carlo (Giles and Waterhouse, 2009).
//!
//! The mean on the finest grid is that on the coarsest, plus the mean change at each halving. Each of
//! those levels is sampled on its own, in independent replicates whose spread gives its error. The last
//! changes are extrapolated, and show what bias is left.

mod allocation;
mod differences;
mod estimation;
mod extrapolation;
mod layout;
mod levels;
mod problem;
mod sums;

use roughfit_sde::Sde;

pub use self::estimation::{Estimation, Progress};
pub use self::sums::{Sums, Task};
use crate::{Accuracy, Error, Note};

/// The mean of a formula of the path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Expectation {
    /// The estimate.
    pub value: f64,
    /// A 95% bound on its distance from the truth, from sampling and discretisation together.
    pub error: f64,
    /// One for each name that was asked for.
    pub gradient: Vec<Derivative>,
    /// The paths that were simulated, on all grids.
    pub paths: usize,
    /// The steps of the finest grid.
    pub steps: usize,
    /// What else its user should know.
    pub notes: Vec<Note>,
}

/// The derivative of an expectation by a parameter or a start.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Derivative {
    /// The parameter or the state.
    pub name: String,
    /// The estimate.
    pub value: f64,
    /// A 95% bound on its distance from the truth.
    pub error: f64,
}

/// The mean of each formula, over paths up to the `horizon`, with its derivatives by the parameters
/// and starts in `wrt`. [`Sampler`](roughfit_sde::Sampler) says what a formula may hold.
///
/// A derivative is the mean of the paths' own derivatives where that is right. Elsewhere, as for a
/// digital payoff, it comes from differences on shared noise; see [`Smoothness`](roughfit_sde::Smoothness).
///
/// ```
/// use roughfit_montecarlo::{Accuracy, expect};
/// use roughfit_sde::{Calculus, Sde};
///
/// let sde = Sde::parse(&["dX = dW"], Calculus::Ito, &[("X", 0.0)], &[])?;
/// let found = expect(&sde, &["X > 0", "X(0.5)*X"], 1.0, &["X"], &Accuracy::within(1e-3))?;
/// assert!((found[0].gradient[0].value - 0.3989).abs() < 0.005);
/// assert!((found[1].value - 0.5).abs() < 2e-3);
/// # Ok::<(), roughfit_montecarlo::Error>(())
/// ```
pub fn expect(
    sde: &Sde,
    formulas: &[impl AsRef<str>],
    horizon: f64,
    wrt: &[&str],
    accuracy: &Accuracy,
) -> Result<Vec<Expectation>, Error> {
    Estimation::new(sde, formulas, horizon, wrt, accuracy)?.finish()
}
