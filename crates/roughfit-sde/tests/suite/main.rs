//! Simulation against closed forms and known orders of convergence.

mod convergence;
mod dates;
mod domains;
mod equations;
mod inputs;
mod jumps;
mod sensitivities;
mod simulation;
mod subdivision;
mod tables;
mod volterra;

use roughfit_sde::{Calculus, Run, Sde, Settings, Simulator};

/// Equations whose states all start at one value.
fn sde(equations: &[&str], calculus: Calculus, start: f64) -> Sde {
    let initial: Vec<_> = equations
        .iter()
        .map(|text| (text.split(' ').next().unwrap().trim_start_matches('d'), start))
        .collect();
    Sde::parse(equations, calculus, &initial, &[]).unwrap()
}

fn run(sde: &Sde, settings: &Settings, paths: usize) -> Run {
    Simulator::new(sde, settings).unwrap().run(0..paths).unwrap()
}

/// A function of each value.
fn mapped(values: &[f64], function: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().copied().map(function).collect()
}

/// Every `stride`th value, from the `first`.
fn column(values: &[f64], first: usize, stride: usize) -> Vec<f64> {
    values[first..].iter().step_by(stride).copied().collect()
}
