//! Each kind of formula and of equation, against a closed form.

use std::f64::consts::{E, FRAC_2_PI, LN_2, PI};

use roughfit_montecarlo::{Accuracy, Note, expect};
use roughfit_sde::{Boundary, Calculus, Definition, Jump, Policy, Sde, Table, Volterra};

use crate::exact::{MARKET, Market, normal_below};
use crate::{assert_within, brownian, check, ito, one};

#[test]
fn dates_means_and_extremes_of_brownian_motion() {
    let cases = [
        ("X(0.3)*X(0.7) + X(0) + X(T)^2", 1.3),
        ("mean(X)^2", 1.0 / 3.0),
        ("mean(X^2*(t > 0.3))", 0.455),
        ("mean(X > 0)^2", 0.375),
        ("max(X) - min(X)", 2.0 * FRAC_2_PI.sqrt()),
        ("(max(X) - min(X))^2", 4.0 * LN_2),
        ("max(abs(X))", (PI / 2.0).sqrt()),
        ("max(X - 1e9*(t > 0.3))", (0.3 * FRAC_2_PI).sqrt()),
        ("max(X) > 1", 2.0 * normal_below(-1.0)),
        // Two levels of one extreme are not independent.
        ("max(X) > 1 and max(X) <= 1.1", 2.0 * (normal_below(-1.0) - normal_below(-1.1))),
        ("min(X) > -1 and max(X) < 1", 0.370_777_429_799_524),
    ];
    for (formula, truth) in cases {
        check(&brownian(), formula, 1.0, 2e-3, truth);
    }
}

#[test]
fn extremes_of_correlated_noises() {
    let sde = ito(&["dX = dW1", "dY = dW2"], &[("X", 0.0), ("Y", 0.0)], &[]);
    let sde = sde.with_correlation(&[[1.0, 0.75], [0.75, 1.0]]).unwrap();
    let apart = |correlation: f64| {
        sde.clone().with_correlation(&[[1.0, correlation], [correlation, 1.0]]).unwrap()
    };
    // The maxima of one noise and of its negative are its maximum and minus its minimum.
    check(&apart(-1.0), "max(X)*max(Y)", 1.0, 2e-3, 2.0 * LN_2 - 1.0);
    check(&apart(0.0), "max(X) > 1 and max(Y) > 1", 1.0, 1e-3, 4.0 * normal_below(-1.0).powi(2));
    check(&sde, "max(X - Y)", 1.0, 1e-3, (0.5 * FRAC_2_PI).sqrt());
}

#[test]
fn noises_that_do_not_commute() {
    let equations = ["dX = dW1", "dY = dW2", "dA = (X*dW2 - Y*dW1)/2"];
    let sde = ito(&equations, &[("X", 0.0), ("Y", 0.0), ("A", 0.0)], &[]);
    check(&sde, "cos(2*A)", 1.0, 2e-3, 1.0 / 1_f64.cosh());
}

#[test]
fn the_calculus_is_the_equations() {
    let sde = Sde::parse(&["dY = Y*dW"], Calculus::Stratonovich, &[("Y", -1.0)], &[]).unwrap();
    check(&sde, "Y", 1.0, 1e-3, -E.sqrt());
}

#[test]
fn stiff_equations_get_short_enough_steps() {
    check(&ito(&["dX = -200*X*dt + 20*dW"], &[("X", 0.0)], &[]), "X^2", 1.0, 0.02, 1.0);
}

#[test]
fn seasons_switches_and_pulses_that_coarse_grids_would_all_miss() {
    let with_drift = |drift: &str| ito(&[&format!("dX = ({drift})*dt + dW")], &[("X", 0.0)], &[]);
    check(&with_drift("cos(2*pi*t)"), "X", 64.0, 0.01, 0.0);
    check(&with_drift("t < 0.26"), "X", 1.0, 1e-3, 0.26);
    check(&with_drift("exp(-((t - 0.3)/0.002)^2)/0.002"), "X", 1.0, 1e-3, PI.sqrt());
    let curve = Table::new(&[[0.26, 0.26001]], &[1.0, 2.0]).unwrap();
    let sde = Definition::new(&["dX = f(t)*dW"], Calculus::Ito).start("X", 0.0).table("f", curve);
    check(&sde.build().unwrap(), "X^2", 1.0, 0.01, 0.26 + 4.0 * 0.74);
}

#[test]
fn boundaries_act_in_continuous_time() {
    let with = |policy| brownian().with_boundary("X", Boundary::above(-1.0, policy)).unwrap();
    let hit = 2.0 * normal_below(-1.0);
    check(&with(Policy::Absorb), "X <= -1", 1.0, 1e-3, hit);
    check(&with(Policy::Absorb), "min(X) <= -1", 1.0, 1e-3, hit);
    check(&with(Policy::Absorb), "X", 1.0, 1e-3, 0.0);
    check(&with(Policy::Reflect), "(X + 1)^2", 1.0, 1e-3, 2.0);
    assert_eq!(one(&with(Policy::Reflect), "min(X) < -1", 1.0, &[], 1e-3).value, 0.0);
}

#[test]
fn bonds_of_cox_ingersoll_and_ross_on_either_side_of_fellers_condition() {
    for noise in [0.1, 0.35, 1.0] {
        let sde = ito(&["dr = 0.5*(0.08 - r)*dt + s*sqrt(r)*dW"], &[("r", 0.03)], &[("s", noise)]);
        let root = (0.25 + 2.0 * noise * noise).sqrt();
        let growth = (3.0 * root).exp_m1();
        let divisor = (root + 0.5) * growth + 2.0 * root;
        let factor =
            (2.0 * root * (1.5 * (0.5 + root)).exp() / divisor).powf(0.08 / (noise * noise));
        check(&sde, "exp(-T*mean(r))", 3.0, 5e-4, factor * (-0.06 * growth / divisor).exp());
    }
}

#[test]
fn a_root_from_which_nothing_returns() {
    let sde = ito(&["dX = sqrt(X)*dW"], &[("X", 0.5)], &[]);
    check(&sde, "exp(-4*X)", 1.0, 2e-3, (-2.0_f64 / 3.0).exp());
}

#[test]
fn extremes_of_a_counting_process_keep_their_ties() {
    let sde =
        Definition::new(&["dX = dN"], Calculus::Ito).start("X", 0.0).jump("N", Jump::new("1"));
    let sde = sde.build().unwrap();
    check(&sde, "max(X) >= 2", 1.0, 2e-3, 1.0 - 2.0 / E);
    check(&sde, "max(X) > 2", 1.0, 2e-3, 1.0 - 2.5 / E);
    check(&sde, "max(X)", 1.0, 2e-3, 1.0);
}

#[test]
fn a_jump_to_default_passes_every_barrier() {
    for change in ["-S", "-S*(1 + 0*J)", "S*(J - 1)"] {
        let equation = format!("dS = 0.01*S*dW + {change}*dN");
        let default = Jump::new("0.5").size("J", "uniform(0, 1) > 2");
        let sde = Definition::new(&[equation], Calculus::Ito).start("S", 1.0).jump("N", default);
        let sde = sde.build().unwrap();
        check(&sde, "min(S) > 0.5", 1.0, 2e-3, (-0.5_f64).exp());
        check(&sde, "min(S)^0.0001", 1.0, 2e-3, (-0.5_f64).exp());
    }
}

#[test]
fn a_volterra_process_has_its_variance() {
    let sde = Definition::new(&["dX = Z*dW1"], Calculus::Ito).start("X", 0.0);
    let sde = sde.volterra("Z", Volterra::new("W2", 0.3)).build().unwrap();
    check(&sde, "Z^2", 1.0, 0.01, 1.0);
    check(&sde, "X^2", 1.0, 0.01, 1.0 / 1.6);
}

#[test]
fn an_equation_without_noise() {
    let sde = ito(&["dY = -Y^2*dt"], &[("Y", 1.0)], &[]);
    check(&sde, "Y + mean(Y) + max(Y)", 1.0, 1e-6, 1.5 + LN_2);
}

#[test]
fn a_rare_event_is_sought() {
    check(&brownian(), "1e5*(X > 4.2)", 1.0, 10.0, 1e5 * normal_below(-4.2));
    let found = one(&brownian(), "X > 6", 1.0, &[], 0.01);
    assert_within(found.value, found.error, normal_below(-6.0));
    assert!(matches!(found.notes[..], [Note::NeverVaried { .. }]));
}

#[test]
fn the_default_tolerance_follows_the_formulas_scale() {
    let formulas = ["1e9*max(S - 100, 0)", "1e-9*max(S - 100, 0)"];
    let found = expect(&MARKET.sde(), &formulas, 1.0, &[], &Accuracy::default()).unwrap();
    for (own, scale) in found.iter().zip([1e9, 1e-9]) {
        assert_within(own.value, own.error, scale * MARKET.call() * MARKET.rate.exp());
        assert!(own.error < 2e-3 * own.value);
    }
}

#[test]
fn extremes_that_bridges_follow_poorly() {
    check(&brownian(), "min((X + 1)^2) < 1e-6", 1.0, 0.02, 2.0 * normal_below(-0.999));
    check(&brownian(), "(max(X) > 1)*(max(2*X) < 2)", 1.0, 0.01, 0.0);
}

#[test]
fn a_pulse_between_the_times_that_are_surveyed() {
    let sde = ito(&["dX = 1e4*(abs(t - 0.3) < 0.00005)*dt + dW"], &[("X", 0.0)], &[]);
    check(&sde, "X", 1.0, 0.002, 1.0);
}

#[test]
fn sizes_whose_squares_would_underflow() {
    let found = one(&brownian(), "1e-170*exp(X)", 1.0, &[], 1.0);
    assert_within(found.value, found.error, 1e-170 * E.sqrt());
}

#[test]
fn a_rare_event_within_a_formula_that_varies() {
    check(&brownian(), "X + 1e3*(X < -4.2)", 1.0, 0.004, 1e3 * normal_below(-4.2));
}

#[test]
fn events_that_turn_on_the_time_of_a_jump() {
    let with = |equation: &str, start: f64, rate: &str| {
        Definition::new(&[equation], Calculus::Ito)
            .start("X", start)
            .jump("N", Jump::new(rate))
            .build()
            .unwrap()
    };
    check(
        &with("dX = 0.1*X*dt - 0.5*X*dN", 100.0, "0.2"),
        "max(X) > 105.5",
        1.0,
        1e-3,
        1.055_f64.powi(-2),
    );
    check(
        &with("dX = -1.5*dt + 2*dN", 0.0, "2"),
        "min(X) > -0.8",
        1.0,
        1e-3,
        -(-1.6_f64 / 1.5).exp_m1(),
    );
    check(
        &with("dX = (1 - X)*dN", 0.0, "0.1"),
        "T*mean(1 - X) > 2.7",
        5.0,
        1e-3,
        (-0.27_f64).exp(),
    );
    let clock =
        Definition::new(&["dD = (1 - D)*dN", "dA = (1 - D)*dt"], Calculus::Ito).start("D", 0.0);
    let clock = clock.start("A", 0.0).jump("N", Jump::new("0.1")).build().unwrap();
    check(&clock, "A > 2.7", 5.0, 1e-3, (-0.27_f64).exp());
}

#[test]
fn the_tail_of_the_arcsine_law() {
    let truth = 1.0 - FRAC_2_PI * 0.97_f64.sqrt().asin();
    check(&brownian(), "mean(X > 0) > 0.97", 1.0, 0.01, truth);
    check(&brownian(), "mean(X >= 0 and X < 50) > 0.97", 1.0, 0.01, truth);
}

#[test]
fn kinks_knots_and_peaks_in_time() {
    let spike = Table::new(&[[0.0, 0.3, 0.302, 0.304, 1.0]], &[0.0, 0.0, 500.0, 0.0, 0.0]).unwrap();
    let sde =
        Definition::new(&["dS = 0.2*S*dW"], Calculus::Ito).start("S", 100.0).table("w", spike);
    let sde = sde.build().unwrap();
    check(&sde, "mean(S*max(t - 0.52, 0))", 1.0, 2e-3, 11.52);
    check(&sde, "mean(w(t)*S)", 1.0, 0.02, 100.0);
    check(&sde, "max(sin(7*t))", 1.0, 1e-3, 1.0);
}

#[test]
fn a_deep_option_gets_a_useful_error_by_default() {
    let found =
        expect(&MARKET.sde(), &["exp(-r*T)*max(S - 220, 0)"], 1.0, &[], &Accuracy::default())
            .unwrap();
    let truth = 2.2 * Market { spot: 100.0 / 2.2, ..MARKET }.call();
    assert_within(found[0].value, found[0].error, truth);
    assert!(found[0].error < 0.5 * truth, "{found:?}");
}
