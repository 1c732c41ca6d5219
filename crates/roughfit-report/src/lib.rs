//! Tables, figures and pages from plain results. Users' text stays text in all of them.
//!
//! Nothing is computed here. The features `experiment` and `model` add the pages of those crates'
//! results, and `png` adds figures as PNG.
//!
//! ```
//! use roughfit_report::{Curve, Figure};
//!
//! let figure = Figure::new("t", "Y < 3").with(Curve::line([(0.0, 0.0), (1.0, 2.0)]));
//! assert!(figure.svg().contains("Y &lt; 3"));
//! ```

#[cfg(feature = "experiment")]
mod experiment;
mod figure;
#[cfg(feature = "model")]
mod model;
mod page;
#[cfg(any(feature = "experiment", feature = "model"))]
mod sections;
mod table;

#[cfg(feature = "experiment")]
pub use experiment::{experiment_report, outcome_table, scores_csv};
#[cfg(feature = "png")]
pub use figure::DrawError;
pub use figure::{Curve, Figure, bar_chart};
#[cfg(feature = "model")]
pub use model::{evaluation_table, model_report};
pub use page::Page;
pub use table::{Table, number, r2, with_error};
