//! Simulation against closed forms and known orders of convergence.

mod convergence;
mod domains;
mod equations;
mod simulation;
mod subdivision;

use roughfit_sde::{Calculus, Sde};

/// Equations whose states all start at one value.
fn sde(equations: &[&str], calculus: Calculus, start: f64) -> Sde {
    let initial: Vec<_> = equations
        .iter()
        .map(|text| (text.split(' ').next().unwrap().trim_start_matches('d'), start))
        .collect();
    Sde::parse(equations, calculus, &initial, &[]).unwrap()
}
