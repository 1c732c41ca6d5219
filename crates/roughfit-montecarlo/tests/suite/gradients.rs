//! Derivatives, also where a path's own is zero.

use std::f64::consts::TAU;

use roughfit_sde::{Calculus, Definition, Jump, Sde};

use crate::exact::{CALL, DIGITAL, DOWN_AND_IN, Heston, MARKET, Market, Price};
use crate::{assert_within, ito, one};

#[test]
fn greeks_of_a_call_a_digital_and_a_barrier() {
    let cases: [(&str, f64, Price); 3] = [
        (CALL, 0.002, Market::call),
        (DIGITAL, 2e-4, Market::digital),
        (DOWN_AND_IN, 0.002, Market::down_and_in),
    ];
    for (formula, tolerance, price) in cases {
        let found = one(&MARKET.sde(), formula, 1.0, &["S", "v", "r"], tolerance);
        for (own, truth) in found.gradient.iter().zip(MARKET.gradient(price)) {
            assert_within(own.value, own.error, truth);
            assert!(own.error < 0.02 * truth.abs(), "{formula}: {own:?}");
        }
    }
}

#[test]
fn hestons_parameters_whether_or_not_the_variance_reaches_zero() {
    for noise in [0.3, 0.45, 0.8] {
        let heston = Heston([0.04, 1.5, 0.04, noise, -0.7]);
        let found = one(&heston.sde(), "max(S - 110, 0)", 1.0, &Heston::NAMES, 0.03);
        for (position, own) in found.gradient.iter().enumerate() {
            let price = |by: f64| {
                let mut moved = heston;
                moved.0[position] += by;
                moved.call(110.0, 1.0)
            };
            assert_within(own.value, own.error, (price(1e-5) - price(-1e-5)) / 2e-5);
        }
        assert!(found.gradient[0].error < 0.1 * found.gradient[0].value);
    }
}

#[test]
fn differences_follow_the_scale_of_the_problem() {
    for noise in [1e-4, 1e3] {
        let sde = ito(&["dX = s*dW"], &[("X", 100.0)], &[("s", noise)]);
        let own = one(&sde, "X > 100", 1.0, &["X"], 1e-3).gradient.remove(0);
        assert_within(own.value, own.error, 1.0 / (noise * TAU.sqrt()));
        assert!(own.error < 0.1 * own.value, "{own:?}");
    }
}

#[test]
fn a_rate_of_jumps_even_at_zero() {
    for rate in [2.0, 0.0] {
        let sde =
            Definition::new(&["dX = J*dN"], Calculus::Ito).start("X", 0.0).parameter("a", rate);
        let sde = sde.parameter("m", 3.0).jump("N", Jump::new("a").size("J", "normal(m, 1)"));
        let found = one(&sde.build().unwrap(), "X", 1.0, &["a", "m"], 0.01);
        assert_within(found.gradient[0].value, found.gradient[0].error, 3.0);
        assert_within(found.gradient[1].value, found.gradient[1].error, rate);
        assert!(found.gradient[0].error < 0.2, "{found:?}");
    }
}

#[test]
fn values_at_dates_means_and_the_time_of_a_switch() {
    let sde =
        ito(&["dX = a*(t < u)*dt + s*dW"], &[("X", 1.0)], &[("a", 2.0), ("s", 0.5), ("u", 0.7)]);
    let found = one(&sde, "X(0.5)^2 + mean(X)", 1.0, &["X", "a", "s", "u"], 1e-3);
    for (own, truth) in found.gradient.iter().zip([5.0, 2.455, 0.5, 0.6]) {
        assert_within(own.value, own.error, truth);
    }
}

#[test]
fn a_comparison_with_a_value_that_has_mass() {
    let own =
        one(&crate::brownian(), "mean(max(X - 1, 0)) > 0", 1.0, &["X"], 0.02).gradient.remove(0);
    assert_within(own.value, own.error, 2.0 * (-0.5_f64).exp() / TAU.sqrt());
}

#[test]
fn a_correlation_of_one_under_a_root() {
    let equations = ["dA = 0.2*A*dW1", "dB = 0.3*B*(rho*dW1 + sqrt(1 - rho^2)*dW2)"];
    let sde = ito(&equations, &[("A", 100.0), ("B", 100.0)], &[("rho", 1.0)]);
    let own = one(&sde, "max(A - B, 0)", 1.0, &["rho"], 0.005).gradient.remove(0);
    // From Margrabe's formula.
    assert_within(own.value, own.error, -60.0 * (-0.00125_f64).exp() / TAU.sqrt());
    assert!(own.error < 2.0, "{own:?}");
}

#[test]
fn a_barrier_on_a_state_without_noise() {
    let sde =
        Definition::new(&["dX = -c*dt + dN"], Calculus::Ito).start("X", 0.0).parameter("c", 1.5);
    let sde = sde.jump("N", Jump::new("2")).build().unwrap();
    let own = one(&sde, "min(X) > -0.9", 1.0, &["c"], 0.003).gradient.remove(0);
    assert_within(own.value, own.error, -0.8 * (-1.2_f64).exp());
}

#[test]
fn a_root_in_stratonovichs_calculus() {
    let equation = "dr = (0.2*(0.04 - r) - s^2/4)*dt + s*sqrt(r)*dW";
    let sde =
        Sde::parse(&[equation], Calculus::Stratonovich, &[("r", 0.03)], &[("s", 0.15)]).unwrap();
    let own = one(&sde, "exp(-T*mean(r))", 10.0, &["s"], 5e-4).gradient.remove(0);
    // From the bond price of Cox, Ingersoll and Ross.
    assert_within(own.value, own.error, 0.2579);
    assert!(own.error < 0.03, "{own:?}");
}
