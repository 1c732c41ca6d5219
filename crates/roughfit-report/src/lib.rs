//! Tables, figures and pages from plain results. Users' text stays text in all of them.
//!
//! ```
//! use roughfit_report::{Curve, Figure};
//!
//! let figure = Figure::new("t", "Y < 3").with(Curve::line([(0.0, 0.0), (1.0, 2.0)]));
//! assert!(figure.svg().contains("Y &lt; 3"));
//! ```

mod figure;
mod page;
mod reports;
mod table;

pub use figure::{Curve, Figure, bar_chart};

pub use reports::{evaluation_table, experiment_report, model_report, outcome_table};
pub use table::{Table, number, r2, scores_csv};

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error(transparent)]
    Experiment(#[from] roughfit_experiment::Error),
    #[error("cannot draw the figure: {cause}")]
    Draw { cause: String },
}
