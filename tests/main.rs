//! The algebraic laws, and what crosses crates. Start with `laws`.

mod laws;

mod across;
mod files;
mod models;
mod released;
mod reproducibility;
mod robust_fits;
