//! From an equation to features to a fit to scores.
//!
//! An [`Experiment`] describes an equation, a simulation and a regression on features of the
//! driver. It runs in one pass, in memory that does not grow with the number of paths.
//!
//! ```
//! use roughfit_experiment::Experiment;
//!
//! let outcome = Experiment::table1().run()?;
//! let deepest = &outcome.fits[3];
//! assert_eq!(deepest.name, "signature-6");
//! assert!(deepest.scores.r2 > 0.999);
//! # Ok::<(), roughfit_experiment::Error>(())
//! ```

mod description;
mod digest;
mod equation;
mod error;
mod features;
mod outcome;
mod partial;
mod pricing;
mod runner;

pub use description::{Experiment, FeatureKind, RegressionSpec, SimulationSpec, Solver};
pub use digest::Digest;
pub use equation::{BoundarySpec, JumpSpec, Numbers, SdeSpec, TableSpec, Term, VolterraSpec};
pub use error::Error;
pub use outcome::{Counts, FeatureFit, Outcome, median_scores, table_of_scores};
pub use partial::Partial;
pub use pricing::{CalibrateSpec, DatesSpec, ExpectSpec, QuoteSpec, StopSpec};
pub use roughfit_compute::quantile;
pub use roughfit_model::Effect;
pub use roughfit_regression::Scores;
pub use runner::{Explanation, Rows, Runner};
