//! From a stochastic differential equation to a number with an error bound.
//!
//! | To get | Use |
//! | --- | --- |
//! | The means of formulas of the path, to a tolerance, with their gradients | [`expect`] |
//! | The same in stages, to show progress, cancel or share out the work | [`Estimation`] |
//! | The parameters that give some prices | [`calibrate`] |
//! | Bounds on the value of stopping at the best time | [`stop`] |
//!
//! Every error is a 95% bound on sampling and discretisation together. Results are the same, bit for
//! bit, on any number of threads.
//!
//! ```
//! use roughfit_montecarlo::{Accuracy, expect};
//! use roughfit_sde::{Calculus, Sde};
//!
//! let sde = Sde::parse(&["dS = 0.05*S*dt + 0.5*S*dW"], Calculus::Ito, &[("S", 2.0)], &[])?;
//! let asian = "exp(-0.05*t)*max(mean(S) - 2, 0)";
//! let price = &expect(&sde, &[asian], 1.0, &["S"], &Accuracy::within(1e-4))?[0];
//! assert!((price.value - 0.246416).abs() < 2e-4 && price.error <= 1e-4);
//! assert!(price.gradient[0].value > 0.5);
//! # Ok::<(), roughfit_montecarlo::Error>(())
//! ```

mod accuracy;
mod calibrate;
mod error;
mod expect;
mod note;
mod parallel;
mod statistics;
mod stop;
mod tails;

pub use accuracy::Accuracy;
pub use calibrate::{Calibration, Fitted, Free, Quote, calibrate};
pub use error::Error;
pub use expect::{Derivative, Estimation, Expectation, Progress, Sums, Task, expect};
pub use note::Note;
pub use stop::{Bounds, Dates, Stopping, stop};
