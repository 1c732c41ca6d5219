//! The algebraic laws, and what crosses crates. Start with `laws`.

mod laws;

mod accuracy;
mod convergence;
mod equations;
mod experiments;
mod files;
mod gradients;
mod kernels;
mod models;
mod penalties;
mod regression;
mod released;
mod reproducibility;
mod signatures;
mod simulation;
mod support;
mod windows;
