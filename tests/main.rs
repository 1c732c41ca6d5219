//! The algebraic laws, and what crosses crates. Start with `laws`.

mod laws;

mod across;
mod causality;
mod released;
mod reproducibility;
