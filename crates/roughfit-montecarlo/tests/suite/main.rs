//! Expectations, calibration and stopping, against closed forms and published values.

mod calibration;
mod coverage;
mod exact;
mod gradients;
mod published;
mod refusals;
mod stopping;
mod values;

use roughfit_montecarlo::{Accuracy, Expectation, expect};
use roughfit_sde::{Calculus, Sde};

fn ito(equations: &[&str], starts: &[(&str, f64)], parameters: &[(&str, f64)]) -> Sde {
    Sde::parse(equations, Calculus::Ito, starts, parameters).unwrap()
}

fn brownian() -> Sde {
    ito(&["dX = dW"], &[("X", 0.0)], &[])
}

fn one(sde: &Sde, formula: &str, horizon: f64, wrt: &[&str], tolerance: f64) -> Expectation {
    expect(sde, &[formula], horizon, wrt, &Accuracy::within(tolerance)).unwrap().remove(0)
}

/// A 95% bound is missed now and then, so single cases are allowed twice it. `coverage` tests the rate.
#[track_caller]
fn assert_within(value: f64, error: f64, truth: f64) {
    assert!((value - truth).abs() <= 2.0 * error, "{value} +- {error} is far from {truth}");
}

#[track_caller]
fn check(sde: &Sde, formula: &str, horizon: f64, tolerance: f64, truth: f64) {
    let found = one(sde, formula, horizon, &[], tolerance);
    assert!(found.error <= tolerance);
    assert_within(found.value, found.error, truth);
}
