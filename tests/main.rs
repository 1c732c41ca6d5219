//! The algebraic laws, and what crosses crates. Start with `laws`.

mod laws;

mod accuracy;
mod convergence;
mod domains;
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
mod robust_fits;
mod signatures;
mod simulation;
mod subdivision;
mod support;
mod two_samples;
mod windows;
