//! Roots, boundaries and poles, against known laws.

use proptest::prelude::*;
use roughfit_sde::Calculus::{Ito, Stratonovich};
use roughfit_sde::{
    Boundary, Formula, Keep, Policy, Run, Scheme, Sde, Settings, Simulator, Status, models,
};
use roughfit_test_support::{assert_mean, assert_refused, config, mean_and_variance};

use crate::sde;

const CIR: &str = "dV = 1.5*(0.04 - V)*dt + 0.5*sqrt(V)*dW";

fn run(sde: &Sde, steps: usize, scheme: Option<Scheme>, paths: usize) -> Run {
    let settings = Settings { scheme, ..Settings::new(1.0, steps) };
    Simulator::new(sde, &settings).unwrap().run(0..paths).unwrap()
}

fn completed(run: &Run) -> Vec<f64> {
    let ends = run.terminal.iter().zip(&run.status);
    ends.filter(|(_, status)| **status == Status::Completed).map(|(y, _)| *y).collect()
}

#[test]
fn heston_without_fellers_condition_needs_no_boundary() {
    let equations = ["dS = sqrt(V)*S*dW1", "dV = 1.5*(0.04 - V)*dt + 0.5*sqrt(V)*dW2"];
    let heston = Sde::parse(&equations, Ito, &[("S", 100.0), ("V", 0.04)], &[]).unwrap();
    let heston = heston.with_correlation(&[[1.0, -0.7], [-0.7, 1.0]]).unwrap();
    for steps in [4, 100] {
        let run = run(&heston, steps, None, 100_000);
        assert_eq!(run.tally().completed, 100_000);
        assert!(run.terminal.iter().all(|&y| y >= 0.0));
        let payoffs: Vec<f64> = run.terminal.chunks(2).map(|y| (y[0] - 100.0).max(0.0)).collect();
        assert_mean(&payoffs, 7.024, 0.05);
    }
}

#[test]
fn a_state_stays_in_the_domain_that_its_equation_keeps() {
    for (equation, calculus, start, [lower, upper], mean) in [
        (CIR, Ito, 0.04, [0.0, 9.0], 0.04),
        (CIR, Ito, 0.0, [0.0, 9.0], 0.04 * (1.0 - (-1.5_f64).exp())),
        ("dV = (-0.0025 - 1.5*V)*dt + 0.5*sqrt(V)*dW", Stratonovich, 0.04, [0.0, 9.0], 0.04),
        ("dV = 1.5*(0.04 - V)*dt + 0.5*sqrt(abs(V))*dW", Ito, 0.04, [0.0, 9.0], 0.04),
        ("dr = 1.5*(0.02 - r)*dt + 0.5*sqrt(r + 0.02)*dW", Ito, 0.02, [-0.02, 9.0], 0.02),
        ("dY = 0.2*(0.3 - Y)*dt + sqrt(Y*(1 - Y))*dW", Ito, 0.3, [0.0, 1.0], 0.3),
        ("dY = 9*Y*(1 - Y)*dW", Ito, 0.3, [0.0, 1.0], 0.3),
        ("dY = -Y*dt + sqrt(2 - Y^2)*dW", Ito, 0.0, [-1.5, 1.5], 0.0),
        ("dS = S^0.7*dW", Ito, 1.0, [0.0, 1e3], 1.0),
        ("dY = -sqrt(Y)*dt", Ito, 0.1, [0.0, 0.0], 0.0),
    ] {
        let run = run(&sde(&[equation], calculus, start), 100, None, 20_000);
        assert!(run.terminal.iter().all(|y| (lower..=upper).contains(y)), "{equation}");
        assert_mean(&run.terminal, mean, 0.01 * mean);
    }
}

#[test]
fn a_root_that_the_process_does_leave_still_ends_the_path() {
    let tally = run(&sde(&["dV = -0.1*dt + 0.5*sqrt(V)*dW"], Ito, 0.04), 100, None, 1000).tally();
    assert!(tally.left_domain > 900 && tally.exploded == 0, "{tally:?}");
}

#[test]
fn a_scheme_that_would_stick_at_a_root_is_refused() {
    let free = sde(&[CIR], Ito, 0.04);
    let truncated =
        free.clone().with_boundary("V", Boundary::above(0.0, Policy::Truncate)).unwrap();
    let with_feller = sde(&["dV = 1.5*(0.04 - V)*dt + 0.3*sqrt(V)*dW"], Ito, 0.04);
    for scheme in [Scheme::Heun, Scheme::WongZakai] {
        for sde in [&free, &truncated] {
            let settings = Settings { scheme: Some(scheme), ..Settings::new(1.0, 100) };
            assert_refused(Simulator::new(sde, &settings), "use euler or milstein");
        }
        assert_mean(&run(&with_feller, 100, Some(scheme), 20_000).terminal, 0.04, 4e-4);
    }
}

#[test]
fn an_absorbing_boundary_may_be_a_pole() {
    let sde = sde(&["dY = -0.1/Y*dt + dW"], Ito, 1.0);
    let sde = sde.with_boundary("Y", Boundary::above(0.0, Policy::Absorb)).unwrap();
    for scheme in [None, Some(Scheme::Euler)] {
        let run = run(&sde, 250, scheme, 20_000);
        assert_eq!(run.tally().completed, 20_000);
        assert_mean(&run.terminal, 0.91, 0.01);
    }
}

#[test]
fn no_path_passes_a_pole() {
    // A Bessel process of dimension `d` has `E Y^2 = Y(0)^2 + d t`, if it is reflected or never hits 0.
    let squares = |run: Run| run.terminal.iter().map(|y| y * y).collect::<Vec<_>>();
    let repelled = sde(&["dY = 1/Y*dt + dW"], Ito, 0.3);
    for scheme in [None, Some(Scheme::Euler)] {
        let run = run(&repelled, 100, scheme, 10_000);
        assert!(run.terminal.iter().all(|&y| y > 0.0));
        assert_mean(&squares(run), 3.09, 0.1);
    }
    let touching = sde(&["dY = 0.2/Y*dt + dW"], Ito, 0.0);
    let reflected = touching.with_boundary("Y", Boundary::above(0.0, Policy::Reflect)).unwrap();
    assert_mean(&squares(run(&reflected, 100, None, 2000)), 1.4, 0.02);

    let attracted = run(&sde(&["dY = -0.1/Y*dt + dW"], Ito, 1.0), 100, None, 10_000);
    assert!(completed(&attracted).iter().all(|y| (0.0..7.0).contains(y)));
    assert!((3400..4000).contains(&attracted.tally().left_domain), "{:?}", attracted.tally());

    let between = run(&sde(&["dY = -tan(Y)*dt + dW"], Ito, 1.0), 100, None, 5000);
    assert!(between.terminal.iter().all(|y| y.abs() < std::f64::consts::FRAC_PI_2));
}

#[test]
fn a_zero_divisor_that_is_no_pole_is_passed() {
    for equation in ["dY = -sin(Y)/Y*dt + dW", "dY = -Y/abs(Y)*dt + dW"] {
        let run = run(&sde(&[equation], Ito, 0.5), 100, None, 1000);
        assert_eq!(run.tally().completed, 1000);
        assert!(run.terminal.iter().filter(|&&y| y < 0.0).count() > 300, "{equation}");
    }
}

#[test]
fn the_papers_solution_is_positive_until_it_explodes() {
    let schemes = Scheme::ALL.iter().copied().filter(|&scheme| scheme != Scheme::Sra1);
    for scheme in schemes.map(Some).chain([None]) {
        let run = run(&models::Petko.sde().unwrap(), 1000, scheme, 6000);
        assert!(completed(&run).iter().all(|y| (0.0..1e4).contains(y)), "{scheme:?}");
        // Named, Milstein's scheme overflows on a fifth of the paths.
        let share = if scheme == Some(Scheme::Milstein) { 0.2 } else { 0.176 };
        assert!((run.tally().exploded as f64 / 6000.0 - share).abs() < 0.02, "{scheme:?}");
    }
}

#[test]
fn reflection_in_a_narrow_interval_leaves_no_mass_on_a_wall() {
    let walls = Boundary { lower: 0.0, upper: 0.1, policy: Policy::Reflect };
    // With drift `m`, the stationary density is proportional to `exp(2 m y)`.
    let tilted = 0.1 / (1.0 - (-2.0_f64).exp()) - 0.05;
    for (equation, mean, paths) in [("dY = dW", 0.05, 20_000), ("dY = 10*dt + dW", tilted, 3000)] {
        let confined = sde(&[equation], Ito, 0.05).with_boundary("Y", walls).unwrap();
        let ends = run(&confined, 100, None, paths).terminal;
        assert!(ends.iter().all(|&y| 0.0 < y && y < 0.1));
        assert_mean(&ends, mean, 0.002 * f64::from(mean != 0.05));
    }
}

#[test]
fn a_coefficient_that_switches_on_the_grid_does_so_between_steps() {
    for (before, after) in [("<", ">="), ("<=", ">")] {
        let equation = format!("dX = (0.1*(t {before} 0.5) + 0.4*(t {after} 0.5))*dW");
        for scheme in Scheme::ALL.iter().copied().map(Some).chain([None]) {
            let settings = Settings { scheme, keep: Keep::Every(6), ..Settings::new(1.0, 12) };
            let run =
                Simulator::new(&sde(&[&equation], Ito, 0.0), &settings).unwrap().run(0..8).unwrap();
            for (x, driver) in
                run.solution.unwrap().view().iter().zip(run.driver.unwrap().view().iter())
            {
                let [middle, end] = [1, 2].map(|point| driver.point(point)[1]);
                assert!((x.values()[1] - 0.1 * middle).abs() < 1e-15, "{equation} by {scheme:?}");
                assert!((x.values()[2] - 0.1 * middle - 0.4 * (end - middle)).abs() < 1e-15);
            }
        }
    }
}

#[test]
fn a_saturated_function_does_not_overflow_a_step() {
    for (noise, start) in [
        ("1/(1 + exp(-100*Y))", -8.0),
        ("exp(100*Y)/(1 + exp(100*Y))", 8.0),
        ("log(1 + exp(100*Y))/1000", 8.0),
        ("1/cosh(100*Y)", -8.0),
    ] {
        let run = run(&sde(&[&format!("dY = -Y*dt + {noise}*dW")], Ito, start), 100, None, 2000);
        assert_eq!(run.tally().completed, 2000, "{noise}");
        assert_mean(&run.terminal, start / std::f64::consts::E, 0.02);
    }
}

#[test]
fn a_quotient_is_rounded_once() {
    for divisor in 1..200 {
        let formula = Formula::parse(&format!("Y/{divisor} >= 1"), &["Y"], &[] as &[(&str, f64)]);
        assert_eq!(formula.unwrap().evaluate(1, |_, _| f64::from(divisor)), [1.0], "{divisor}");
    }
}

proptest! {
    #![proptest_config(config(40))]

    /// From a twentieth of Feller's condition to twenty times it, on grids down to a single step.
    #[test]
    fn cir_has_its_moments_whatever_the_parameters(
        (speed, level, start) in (-1.0..2.0_f64, -3.0..1.0_f64, -1.0..1.0_f64),
        (feller, steps) in (-1.3..1.3_f64, prop_oneof![Just(1), 2..200_usize]),
    ) {
        let [speed, level, ratio, feller] = [speed, level, start, feller].map(|x| 10_f64.powf(x));
        let volatility = (2.0 * speed * level / feller).sqrt();
        let model = models::Cir { start: ratio * level, speed, level, volatility };
        let run = run(&Sde::new(&model)?, steps, None, 2000);
        prop_assert!(run.terminal.iter().all(|&v| v >= 0.0));
        let (mean, variance) = model.moments(1.0);
        let (found, _) = mean_and_variance(&run.terminal);
        prop_assert!((found - mean).abs() < 4.0 * (variance / 2000.0).sqrt() + 0.1 * mean, "{found} is not {mean}");
    }
}
