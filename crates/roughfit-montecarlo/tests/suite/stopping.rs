//! Bounds on optimal stopping, against published values.

use roughfit_montecarlo::{Bounds, Dates, Note, Stopping, stop};
use roughfit_sde::{Boundary, Calculus, Policy, Sde};
use roughfit_test_support::assert_refused;

use crate::exact::{CALL, MARKET, Market, normal_below};
use crate::{brownian, ito};

/// `truth` is known to within the `rounding`, and the lower bound may fall `short` of it.
#[track_caller]
fn assert_bounds(bounds: Bounds, truth: f64, rounding: f64, short: f64) {
    assert!(bounds.lower >= truth - short, "{bounds:?}");
    assert!(bounds.lower - 2.0 * bounds.error <= truth + rounding, "{bounds:?}");
    assert!(bounds.upper + 2.0 * bounds.error >= truth - rounding, "{bounds:?}");
    assert!(bounds.upper <= truth + 8.0 * short, "{bounds:?}");
}

#[test]
fn puts_as_in_longstaff_and_schwartz() {
    for (spot, volatility, truth) in [(36.0, 0.2, 4.478), (44.0, 0.4, 3.948)] {
        let sde = Market { spot, rate: 0.06, dividend: 0.0, volatility }.sde();
        let bounds = stop(&sde, "exp(-r*t)*max(40 - S, 0)", &Stopping::new(1.0, Dates::Even(50)));
        assert_bounds(bounds.unwrap(), truth, 0.001, 0.01 * truth);
    }
}

#[test]
fn a_call_on_the_larger_of_two_as_in_becker_cheridito_and_jentzen() {
    let equations = ["dA = -0.05*A*dt + 0.2*A*dW1", "dB = -0.05*B*dt + 0.2*B*dW2"];
    let sde = ito(&equations, &[("A", 100.0), ("B", 100.0)], &[]);
    let bounds =
        stop(&sde, "exp(-0.05*t)*max(max(A, B) - 100, 0)", &Stopping::new(3.0, Dates::Even(9)));
    assert_bounds(bounds.unwrap(), 13.902, 0.001, 0.139);
}

#[test]
fn fractional_brownian_motion_as_in_the_same() {
    let sde = Sde::parse(&["dX = dW"], Calculus::Stratonovich, &[("X", 0.0)], &[]).unwrap();
    for (hurst, truth) in [(0.1, 1.0485), (0.3, 0.3695), (0.7, 0.2065)] {
        let mut stopping = Stopping::new(1.0, Dates::Even(100));
        stopping.hurst = Some(hurst);
        assert_bounds(stop(&sde, "X", &stopping).unwrap(), truth, 0.001, 0.005);
    }
}

#[test]
fn one_date_is_an_expectation_and_time_zero_counts_if_listed() {
    let on = |dates: &[f64], reward: &str| {
        stop(&MARKET.sde(), reward, &Stopping::new(1.0, Dates::At(dates.to_vec()))).unwrap()
    };
    assert_bounds(on(&[1.0], CALL), MARKET.call(), 0.0, 0.03);
    assert_eq!(on(&[0.0, 0.3, 1.0], "exp(-t)*S").lower, 100.0);
}

#[test]
fn nothing_is_gained_on_a_martingale_with_correlated_noises() {
    let sde = ito(&["dX = dW1 + dW2 + dW3"], &[("X", 1.0)], &[]);
    let sde =
        sde.with_correlation(&[[1.0, 1.0, -0.5], [1.0, 1.0, -0.5], [-0.5, -0.5, 1.0]]).unwrap();
    assert_bounds(
        stop(&sde, "X", &Stopping::new(1.0, Dates::At(vec![0.1, 0.25, 1.0]))).unwrap(),
        1.0,
        0.0,
        1e-3,
    );
}

#[test]
fn a_reward_that_no_path_earns_is_noted() {
    let bounds = stop(&brownian(), "X > 7", &Stopping::new(1.0, Dates::Even(2))).unwrap();
    assert!(bounds.error > 0.0 && matches!(bounds.notes[..], [Note::NeverVaried { .. }]));
}

#[test]
fn bad_arguments_are_named() {
    let attempt =
        |reward: &str, dates: Dates| stop(&brownian(), reward, &Stopping::new(1.0, dates));
    assert_refused(attempt("X", Dates::Even(0)), "the number of dates");
    assert_refused(attempt("X", Dates::At(vec![0.5, 2.0])), "date 1 is 2");
    assert_refused(attempt("X", Dates::At(vec![0.5, 0.5])), "`dates` must rise");
    assert_refused(attempt("log(X)", Dates::Even(2)), "not a finite number");
    assert_refused(attempt("1/abs(X)", Dates::Even(2)), "a few huge values");
    let exploding = ito(&["dY = Y^2*dt + dW"], &[("Y", 1.0)], &[]);
    assert_refused(stop(&exploding, "Y", &Stopping::new(1.0, Dates::Even(4))), "exploded");
}

#[test]
fn the_error_covers_the_slow_bias_of_a_boundary() {
    let sde = brownian().with_boundary("X", Boundary::above(-0.5, Policy::Absorb)).unwrap();
    let bounds = stop(&sde, "X <= -0.5", &Stopping::new(1.0, Dates::Even(1))).unwrap();
    assert!(bounds.upper + bounds.error >= 2.0 * normal_below(-0.5), "{bounds:?}");
}
