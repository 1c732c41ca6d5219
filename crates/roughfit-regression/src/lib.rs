//! Linear regression that can be trusted at any size.
//!
//! | To get | Use |
//! | --- | --- |
//! | Least squares, with the rank found whatever the columns' units | [`LeastSquares`] |
//! | The same from blocks of rows, in memory that does not grow with them | [`StreamingLeastSquares`] |
//! | Ridge, tuned by exact leave-one-out | [`Ridge`], [`RidgeClassifier`] |
//! | Lasso and elastic net | [`ElasticNet`] |
//! | Least squares of any residuals, within bounds | [`NonlinearLeastSquares`] |
//! | Validation and scores | [`Fold`], [`Scores`], [`accuracy`] |
//!
//! Matrices are slices in row order. Results are the same, bit for bit, on any number of threads.
//! The features `ndarray` and `faer` add conversions between those crates' matrices and [`Matrix`]
//! or [`OwnedMatrix`].
//!
//! ```
//! use roughfit_regression::{LeastSquares, Matrix};
//!
//! let x = Matrix::new(&[0.0, 0.0, 1.0, 0.0, 0.0, 1e-7, 1.0, 1e-7], 2)?;
//! let fit = LeastSquares::default().fit(x, Matrix::column(&[0.0, 1.0, 1.0, 2.0]))?;
//! assert_eq!(fit.rank, 2);
//! assert!((fit.model.coefficients()[1] / 1e7 - 1.0).abs() < 1e-12);
//! # Ok::<(), roughfit_regression::Error>(())
//! ```

mod centered;
mod classifier;
mod conversions;
mod dense;
mod elastic_net;
mod error;
mod factor;
mod folds;
mod householder;
mod least_squares;
mod linear;
mod matrix;
mod nonlinear;
mod rank;
mod refine;
mod ridge;
mod scores;
mod streaming;
mod validation;

pub use classifier::RidgeClassifier;
pub use elastic_net::ElasticNet;
pub use error::Error;
pub use folds::Fold;
pub use least_squares::{Fit, LeastSquares, StandardErrors};
pub use linear::Linear;
pub use matrix::{Matrix, OwnedMatrix};
pub use nonlinear::{NonlinearFit, NonlinearLeastSquares};
pub use ridge::Ridge;
pub use scores::{Scores, accuracy};
pub use streaming::StreamingLeastSquares;
pub use validation::Tuned;
