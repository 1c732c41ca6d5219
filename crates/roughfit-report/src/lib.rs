//! Tables, figures and pages from plain results, and a way to write them whole or not at all.
//!
//! ```
//! use roughfit_report::{Figure, Files, Series};
//!
//! let figure = Figure::new("t", "Y").with(Series::line([(0.0, 0.0), (1.0, 2.0)]));
//! let mut files = Files::default();
//! files.add_figure("line", &figure)?;
//! assert_eq!(files.iter().map(|(name, _)| name).collect::<Vec<_>>(), ["line.png", "line.svg"]);
//! # Ok::<(), roughfit_report::Error>(())
//! ```

mod figure;
mod files;
mod page;
mod reports;
mod table;

pub use figure::{Figure, Series, bar_chart};
pub use files::Files;
pub use reports::{evaluation_table, experiment_report, model_report, outcome_table};
pub use table::{Table, number, r2, scores_csv};

/// Why a report could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: std::path::PathBuf, cause: std::io::Error },
    #[error(transparent)]
    Experiment(#[from] roughfit_experiment::Error),
    #[error("cannot draw the figure: {cause}")]
    Draw { cause: String },
}
