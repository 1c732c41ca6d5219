//! The error is a 95% bound.

use roughfit_montecarlo::{Accuracy, expect};
use roughfit_sde::Sde;

use crate::exact::{CALL, DIGITAL, DOWN_AND_IN, Heston, MARKET, Market, Price, normal_below};
use crate::ito;

const SEEDS: u64 = 200;
/// 93% of them.
const LEAST: usize = 186;

/// `truths` are the value, and then its derivative by each name.
#[track_caller]
fn assert_covered(sde: &Sde, formula: &str, tolerance: f64, wrt: &[&str], truths: &[f64]) {
    let mut covered = vec![0; truths.len()];
    for seed in 0..SEEDS {
        let mut accuracy = Accuracy::within(tolerance);
        accuracy.seed = seed;
        let found = expect(sde, &[formula], 1.0, wrt, &accuracy).unwrap().remove(0);
        let derivatives = found.gradient.iter().map(|own| (own.value, own.error));
        let estimates = [(found.value, found.error)].into_iter().chain(derivatives);
        for ((count, (value, error)), truth) in covered.iter_mut().zip(estimates).zip(truths) {
            *count += usize::from((value - truth).abs() <= error);
        }
    }
    println!("{formula}: {covered:?} of {SEEDS}");
    assert!(covered.iter().all(|&count| count >= LEAST), "{formula}: {covered:?} of {SEEDS}");
}

#[test]
fn on_geometric_brownian_motion() {
    let cases: [(&str, f64, Price); 3] = [
        (CALL, 0.005, Market::call),
        (DIGITAL, 0.002, Market::digital),
        (DOWN_AND_IN, 0.003, Market::down_and_in),
    ];
    for (formula, tolerance, price) in cases {
        let truths = [price(MARKET), MARKET.gradient(price)[0]];
        assert_covered(&MARKET.sde(), formula, tolerance, &["S"], &truths);
    }
}

#[test]
fn on_hestons_model() {
    let heston = Heston([0.04, 1.5, 0.04, 0.5, -0.7]);
    assert_covered(&heston.sde(), "max(S - 100, 0)", 0.1, &[], &[heston.call(100.0, 1.0)]);
    assert_covered(&heston.sde(), "S > 100", 0.01, &[], &[heston.digital(100.0, 1.0)]);
}

/// `X` is `sinh(W)`, which no scheme here steps exactly.
#[test]
fn where_steps_leave_a_bias() {
    let sde = ito(&["dX = X/2*dt + sqrt(1 + X^2)*dW"], &[("X", 0.0)], &[]);
    let above = normal_below(-1.0_f64.asinh());
    assert_covered(&sde, "abs(X)", 0.01, &[], &[0.5_f64.exp() * (2.0 * normal_below(1.0) - 1.0)]);
    assert_covered(&sde, "X > 1", 0.005, &[], &[above]);
    assert_covered(&sde, "max(X) > 1", 0.004, &[], &[2.0 * above]);
}

#[test]
fn where_few_paths_have_a_derivative() {
    let spread = "exp(-r*T)*(max(S - 99.995, 0) - max(S - 100.005, 0))/0.01";
    let truths = [MARKET.digital(), MARKET.gradient(Market::digital)[0]];
    assert_covered(&MARKET.sde(), spread, 0.002, &["S"], &truths);
}
