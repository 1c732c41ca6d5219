//! From paths to features to a fitted model to scores.
//!
//! An [`Experiment`] describes an equation, a simulation and a regression on features of the
//! driver. It runs in one pass, in memory that does not grow with the number of paths. A
//! [`Model`] learns from real series instead, and can be saved.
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
mod error;
mod features;
mod model;
mod outcome;
mod partial;
mod runner;

pub use description::{
    BoundarySpec, Experiment, FeatureKind, RegressionSpec, SdeSpec, SimulationSpec, Solver,
};
pub use error::Error;
pub use model::{Evaluation, Forecast, Model, ModelKind, ModelOptions, Series, Targets, Training};
pub use outcome::{Counts, FeatureFit, Outcome, median_scores};
pub use partial::Partial;
pub use roughfit_compute::quantile;
pub use roughfit_regression::Scores;
pub use runner::{Explanation, Rows, Runner};
