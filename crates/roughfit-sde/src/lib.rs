//! Monte Carlo simulation of stochastic differential equations,
//!
//! ```text
//! dY = a(t, Y) dt + sum over j of b_j(t, Y) dW_j + sum over k of c_k(t, Y, J) dN_k
//! ```
//!
//! typed as text or written in Rust, on all cores with vector instructions.
//!
//! The equation declares its [`Calculus`], so changing the [`Scheme`] never changes the model.
//! A path's noise depends on the seed and its index alone. Every path has a [`Status`].
//!
//! ```
//! use roughfit_sde::{Calculus, Sde, Settings, Simulator};
//!
//! let sde = Sde::parse(&["dS = sigma*S*dW"], Calculus::Ito, &[("S", 1.0)], &[("sigma", 0.2)])?;
//! let run = Simulator::new(&sde, &Settings::new(1.0, 100))?.run(0..10_000)?;
//! assert_eq!(run.tally().completed, 10_000);
//! assert!((run.terminal.iter().sum::<f64>() / 10_000.0 - 1.0).abs() < 0.01);
//! # Ok::<(), roughfit_sde::Error>(())
//! ```

mod boundary;
mod coefficients;
mod definition;
mod domain;
mod equation;
mod error;
mod expression;
mod formula;
mod grid;
mod inputs;
mod jumps;
pub mod models;
mod noise;
mod observed;
mod run;
mod sampler;
mod scheme;
mod sensitivity;
mod settings;
mod simulator;
mod step;
mod sweep;
mod table;
mod text;
mod volterra;

pub use boundary::{Boundary, Policy};
pub use coefficients::NoiseKind;
pub use definition::Definition;
pub use equation::{Calculus, Equation, Sde};
pub use error::Error;
pub use expression::Expr;
pub use formula::Formula;
pub use inputs::Input;
pub use jumps::Jump;
pub use noise::fractional_covariance;
pub use run::{Run, Sensitivities, Statistics, Status, Tally};
pub use sampler::{Level, Nudge, Output, Sample, Sampler, Sampling, Smoothness};
pub use scheme::Scheme;
pub use settings::{Driver, Keep, Settings};
pub use simulator::Simulator;
pub use sweep::Sweep;
pub use table::Table;
pub use text::{TextError, nearest};
pub use volterra::Volterra;
