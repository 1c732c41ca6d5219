//! Path signatures, log signatures and their gradients, on all cores with vector instructions.
//!
//! The signature of a path `X` with `d` channels has a coefficient for each word `w = w_1...w_n`
//! of channels:
//!
//! ```text
//! S(w) = integral over t_1 < ... < t_n of dX^(w_1)(t_1) ... dX^(w_n)(t_n)
//! ```
//!
//! Coefficients go by level, then lexicographically, without the leading 1.
//!
//! ```
//! use roughfit_signature::{PathView, signature};
//!
//! let path = PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?;
//! assert_eq!(signature(path, 2)?.values(), [1.0, 2.0, 0.5, 2.0, 0.0, 2.0]);
//! # Ok::<(), roughfit_signature::Error>(())
//! ```
//!
//! | To get | Use |
//! | --- | --- |
//! | One path's signature, and its algebra | [`signature`], [`Signature`] |
//! | One path's log signature | [`log_signature`], [`LogSignature`] |
//! | A batch, chosen words, windows, gradients | [`Plan`] |
//! | A signature that grows as points arrive | [`Accumulator`] |
//! | Linear functionals and shuffles | [`Functional`] |
//! | Expected signatures | [`Plan::mean`], [`Brownian`] |

mod accumulator;
mod algebra;
mod brackets;
mod engine;
mod error;
mod expected;
mod forms;
mod functional;
mod log_signature;
mod logarithm;
mod plan;
mod readout;
mod shape;
mod signature;
mod table;
mod windows;
mod word;

pub use accumulator::Accumulator;
pub use error::Error;
pub use expected::{Brownian, Mean};
pub use functional::Functional;
pub use log_signature::{Basis, LogSignature, log_signature};
pub use plan::Plan;
pub use roughfit_path::{Batch, BatchView, Decay, PathView, Real, Transform, Windows};
pub use shape::Shape;
pub use signature::{Signature, signature};
pub use table::Table;
pub use word::Word;
