//! Steps that are too long for an equation, against known laws.

use proptest::prelude::*;
use roughfit_sde::Calculus::{Ito, Stratonovich};
use roughfit_sde::{
    Boundary, Driver, Error, Keep, Policy, Run, Scheme, Sde, Settings, Simulator, models,
};
use roughfit_test_support::{assert_close, assert_mean, config, mean_and_variance};

use crate::sde;

fn run(sde: &Sde, settings: &Settings, paths: usize) -> Run {
    Simulator::new(sde, settings).unwrap().run(0..paths).unwrap()
}

fn deviation(values: &[f64]) -> f64 {
    mean_and_variance(values).1.sqrt()
}

#[test]
fn a_stiff_equation_has_its_stationary_law() {
    let stiff = sde(&["dY = -205*Y*dt + dW"], Ito, 1.0);
    for scheme in [None, Some(Scheme::Euler), Some(Scheme::Heun)] {
        let ends = run(&stiff, &Settings { scheme, ..Settings::new(1.0, 100) }, 4000).terminal;
        assert_mean(&ends, 0.0, 0.0);
        assert!((deviation(&ends) * 410_f64.sqrt() - 1.0).abs() < 0.05, "{scheme:?}");
    }
}

#[test]
fn what_is_too_stiff_is_refused_with_steps_that_do() {
    let stiff = sde(&["dY = -1e6*Y*dt + dW"], Ito, 1.0);
    let refusal = Simulator::new(&stiff, &Settings::new(1.0, 100)).unwrap().run(0..40).unwrap_err();
    assert!(refusal.to_string().contains("it needs about"));
    let Error::TooStiff { steps, .. } = refusal else { panic!("{refusal}") };
    assert!((1e6..2e7).contains(&steps), "{steps}");
    assert!(run(&stiff, &Settings::new(1.0, steps as usize), 1).terminal[0].abs() < 0.005);
}

#[test]
fn a_pulse_shorter_than_a_step_delivers_its_dose() {
    for steps in [1, 10, 50, 75] {
        for (pulse, dose) in [("t < 0.01", 1.0), ("t > 0.503 and t < 0.508", 0.5)] {
            let equation = format!("dY = 100*({pulse})*dt + 1e-6*dW");
            let ends = run(&sde(&[&equation], Ito, 0.0), &Settings::new(1.0, steps), 1).terminal;
            assert!((ends[0] - dose).abs() < 0.01, "{} for {pulse} in {steps} steps", ends[0]);
        }
    }
}

#[test]
fn paths_cross_a_cusp_in_the_noise() {
    let equation = sde(&["dY = (-0.04 - Y)*dt + 0.5*sqrt(abs(Y))*dW"], Ito, 0.04);
    let ends = run(&equation, &Settings::new(3.0, 100), 10_000).terminal;
    assert_mean(&ends, -0.04 + 0.08 * (-3.0_f64).exp(), 1e-3);
}

#[test]
fn a_reflecting_boundary_adds_nothing_to_a_root_that_turns_paths_back() {
    let free = sde(&["dY = 0.5*(0.04 - Y)*dt + sqrt(Y)*dW"], Ito, 0.04);
    let mirrored = free.clone().with_boundary("Y", Boundary::above(0.0, Policy::Reflect)).unwrap();
    assert_mean(&run(&mirrored, &Settings::new(5.0, 250), 20_000).terminal, 0.04, 0.0);
}

#[test]
fn a_bessel_process_never_reaches_its_pole() {
    for (dimension, start) in [(2.0, 0.1), (3.0, 1e-8)] {
        let equation = format!("dY = {}/Y*dt + dW", (dimension - 1.0) / 2.0);
        let run = run(&sde(&[&equation], Ito, start), &Settings::new(1.0, 100), 5000);
        assert_eq!(run.tally().completed, 5000);
        let squares: Vec<f64> = run.terminal.iter().map(|y| y * y).collect();
        assert_mean(&squares, start * start + dimension, 0.02);
    }
}

#[test]
fn steep_noise_keeps_within_its_bounds() {
    // Switching between 1 and 3 at zero, the motion is oscillating Brownian, with variance 1 x 3.
    for steepness in ["1000", "1e6"] {
        let equation = format!("dY = (2 + tanh({steepness}*Y))*dW");
        let ends = run(&sde(&[&equation], Ito, 0.0), &Settings::new(1.0, 250), 10_000).terminal;
        assert_mean(&ends, 0.0, 0.0);
        assert!((deviation(&ends) - 3_f64.sqrt()).abs() < 0.07, "{}", deviation(&ends));
    }
}

#[test]
fn a_drift_is_not_thrown_across_a_cliff() {
    let settings = Settings::new(1.0, 100);
    let ends = run(&sde(&["dY = -1000*tanh(Y)*dt + dW"], Ito, 5.0), &settings, 500).terminal;
    assert!((deviation(&ends) * 2000_f64.sqrt() - 1.0).abs() < 0.15);
    let from_afar = run(&sde(&["dY = -Y^3*dt"], Ito, 1e3), &settings, 1).terminal;
    assert_close(&from_afar, &[0.5_f64.sqrt()], 0.01);
}

#[test]
fn an_oscillation_keeps_its_size_and_phase() {
    for noise in ["1e-9*dW", "1e-9*X*dW"] {
        let equations = ["dX = V*dt".to_owned(), format!("dV = -25*X*dt + {noise}")];
        let spring = Sde::parse(&equations, Ito, &[("X", 1.0), ("V", 0.0)], &[]).unwrap();
        let ends = run(&spring, &Settings::new(10.0, 100), 1).terminal;
        assert_close(&[ends[0], ends[1] / 5.0], &[50_f64.cos(), -50_f64.sin()], 0.05);
    }
}

#[test]
fn a_long_step_of_a_rough_driver_is_followed() {
    let driver = Driver::Fractional { hurst: 0.3 };
    let settings = Settings { driver, keep: Keep::Every(5), ..Settings::new(1.0, 5) };
    let run = run(&sde(&["dY = 3*Y*dW"], Stratonovich, 1.0), &settings, 100);
    for (y, driver) in run.terminal.iter().zip(run.driver.unwrap().view().iter()) {
        assert!((y.ln() - 3.0 * driver.point(1)[1]).abs() < 0.02);
    }
}

#[test]
fn subdividing_changes_neither_a_seeds_noise_nor_a_paths_independence() {
    let settings = Settings { seed: 3, keep: Keep::Every(1), ..Settings::new(1.0, 20) };
    let steep = sde(&["dY = -Y^3*dt + 3*cos(5*Y)*dW"], Ito, 2.0);
    let all = run(&steep, &settings, 70);
    assert_eq!(all.driver, run(&sde(&["dY = dW"], Ito, 0.0), &settings, 70).driver);
    let few = Simulator::new(&steep, &settings).unwrap().run([69, 5]).unwrap();
    assert_eq!(few.terminal, [all.terminal[69], all.terminal[5]]);
}

#[test]
fn subdivided_noises_keep_their_correlation() {
    let pair = sde(&["dX = -90*X*dt + dW1", "dY = -90*Y*dt + dW2"], Ito, 0.0);
    let pair = pair.with_correlation(&[[1.0, -0.6], [-0.6, 1.0]]).unwrap();
    for scheme in [None, Some(Scheme::Euler)] {
        let ends = run(&pair, &Settings { scheme, ..Settings::new(1.0, 4) }, 4000).terminal;
        let products: Vec<f64> = ends.chunks(2).map(|y| 180.0 * y[0] * y[1]).collect();
        assert_mean(&products, -0.6, 0.04);
    }
}

proptest! {
    #![proptest_config(config(40))]

    #[test]
    fn ornstein_uhlenbeck_has_its_moments_whatever_the_step(
        (speed, volatility, horizon) in (-1.0..2.3_f64, -6.0..6.0_f64, -1.0..0.5_f64),
        (level, steps) in (-10.0..10.0_f64, prop_oneof![Just(1), 2..200_usize]),
    ) {
        let [speed, volatility, horizon] = [speed, volatility, horizon].map(|x| 10_f64.powf(x));
        let model = models::OrnsteinUhlenbeck { start: 0.0, speed, level: level * volatility, volatility };
        let ends = run(&model.sde()?, &Settings::new(horizon, steps), 2000).terminal;
        let (mean, variance) = model.moments(horizon);
        assert_mean(&ends, mean, 0.02 * mean.abs());
        prop_assert!((deviation(&ends) / variance.sqrt() - 1.0).abs() < 0.08);
    }

    /// Milstein's step of length `h` misses the logarithm by `m h s dW + (s dW)^3 / 6` and terms in
    /// `h^2`, where `m = drift - s^2 / 2`. With `|drift| h` and `s^2 h` under 1/8, the first two sum
    /// to a deviation under `0.3 s`, and the others to a bias under `0.1 (|drift| + s^2)`.
    #[test]
    fn geometric_brownian_motion_follows_its_solution_whatever_the_step(
        (drift, volatility) in (-3.0..3.0_f64, 0.05..3.0_f64),
        steps in prop_oneof![Just(1), 2..200_usize],
    ) {
        let model = models::GeometricBrownian { start: 1.0, drift, volatility };
        let settings = Settings { keep: Keep::Every(steps), ..Settings::new(1.0, steps) };
        let run = run(&model.sde()?, &settings, 500);
        let driver = run.driver.unwrap();
        let exact = driver.view().iter().map(|path| model.solution(1.0, path.point(1)[1]));
        let squares: f64 = run.terminal.iter().zip(exact).map(|(y, exact)| (y / exact).ln().powi(2)).sum();
        let bound = 0.3 * volatility + 0.1 * (drift.abs() + volatility * volatility);
        prop_assert!((squares / 500.0).sqrt() < bound);
    }
}
