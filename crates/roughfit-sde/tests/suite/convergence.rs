//! Each scheme converges to the declared equation, at the order that it states.

use roughfit_sde::models::{Cir, GeometricBrownian, Heston, OrnsteinUhlenbeck, Petko};
use roughfit_sde::{Calculus, Driver, Keep, NoiseKind, Scheme, Sde, Settings, Simulator};
use roughfit_test_support::{assert_mean, mean_and_variance};

use crate::sde;

const PATHS: usize = 512;

fn terminal(sde: &Sde, settings: &Settings, paths: usize) -> Vec<f64> {
    Simulator::new(sde, settings).unwrap().run(0..paths).unwrap().terminal
}

/// Fits the slope of the error against the step size, on a grid of 16 steps halved 0 to 4 times.
fn slope(sde: &Sde, scheme: Scheme, horizon: f64, truth: &[f64]) -> f64 {
    let log_error = |halvings| {
        let found = terminal(
            sde,
            &Settings { scheme: Some(scheme), halvings, ..Settings::new(horizon, 16) },
            PATHS,
        );
        found.iter().zip(truth).map(|(y, truth)| (y - truth).abs()).sum::<f64>().log2()
    };
    (0..5).map(|k| (2.0 - f64::from(k)) * log_error(k)).sum::<f64>() / 10.0
}

fn assert_order(sde: &Sde, scheme: Scheme, horizon: f64, truth: &[f64]) {
    let (slope, order) =
        (slope(sde, scheme, horizon, truth), scheme.strong_order(sde.noise_kind()));
    assert!(
        slope > order - 0.12 && slope < order + 0.55,
        "{scheme} has slope {slope}, not {order}"
    );
}

fn refined(sde: &Sde, scheme: Scheme, horizon: f64, halvings: u32) -> Vec<f64> {
    terminal(sde, &Settings { scheme: Some(scheme), halvings, ..Settings::new(horizon, 16) }, PATHS)
}

fn general_schemes() -> impl Iterator<Item = Scheme> {
    Scheme::ALL.iter().copied().filter(|&scheme| scheme != Scheme::Sra1)
}

#[test]
fn on_geometric_brownian_motion_against_its_solution() {
    let model = GeometricBrownian { start: 1.0, drift: 0.3, volatility: 0.8 };
    let w = terminal(&sde(&["dX = dW"], Calculus::Ito, 0.0), &Settings::new(1.0, 16), PATHS);
    let truth: Vec<f64> = w.iter().map(|&w| model.solution(1.0, w)).collect();
    for scheme in general_schemes().filter(|&scheme| scheme != Scheme::WongZakai) {
        assert_order(&model.sde().unwrap(), scheme, 1.0, &truth);
    }
    // Here the drift commutes with the noise, which leaves only Runge-Kutta's error in `dW^5`.
    assert!((slope(&model.sde().unwrap(), Scheme::WongZakai, 1.0, &truth) - 2.0).abs() < 0.15);
}

#[test]
fn milstein_and_wong_zakai_have_order_one_on_the_papers_equation() {
    let sde = Petko.sde().unwrap();
    let truth = refined(&sde, Scheme::Heun, 0.25, 9);
    assert_order(&sde, Scheme::Milstein, 0.25, &truth);
    assert_order(&sde, Scheme::WongZakai, 0.25, &truth);
}

#[test]
fn on_additive_noise_that_varies_in_time() {
    let sde = sde(&["dX = sin(2*X + Y)*dt + (1 + t)*dW1", "dY = -X*dt + dW2"], Calculus::Ito, 0.5);
    let truth = refined(&sde, Scheme::Sra1, 1.0, 8);
    Scheme::ALL.iter().for_each(|&scheme| assert_order(&sde, scheme, 1.0, &truth));
}

#[test]
fn on_correlated_noise_that_does_not_commute() {
    for calculus in [Calculus::Ito, Calculus::Stratonovich] {
        let sde = sde(&["dX = cos(Y)*dW1 + 0.3*dW2", "dY = -Y*dt + X*dW2"], calculus, 0.5);
        let sde = sde.with_correlation(&[[1.0, 0.5], [0.5, 1.0]]).unwrap();
        assert_eq!(sde.noise_kind(), NoiseKind::General);
        let truth = refined(&sde, Scheme::Heun, 1.0, 12);
        general_schemes().for_each(|scheme| assert_order(&sde, scheme, 1.0, &truth));
    }
}

#[test]
fn the_scheme_never_changes_the_model() {
    for (calculus, mean) in [(Calculus::Ito, 1.0), (Calculus::Stratonovich, 0.5_f64.exp())] {
        for scheme in general_schemes() {
            let settings = Settings { scheme: Some(scheme), ..Settings::new(1.0, 200) };
            assert_mean(
                &terminal(&sde(&["dY = Y*dW"], calculus, 1.0), &settings, 40_000),
                mean,
                0.005,
            );
        }
    }
}

#[test]
fn on_fractional_noise_above_each_schemes_hurst_index() {
    let sde = sde(&["dY = Y*dW"], Calculus::Stratonovich, 1.0);
    for (scheme, hurst) in [
        (Scheme::Euler, 0.8),
        (Scheme::Heun, 0.45),
        (Scheme::Milstein, 0.45),
        (Scheme::WongZakai, 0.3),
    ] {
        let driver = Driver::Fractional { hurst };
        let settings = Settings {
            scheme: Some(scheme),
            driver,
            keep: Keep::Every(4096),
            ..Settings::new(1.0, 4096)
        };
        let run = Simulator::new(&sde, &settings).unwrap().run(0..32).unwrap();
        for (y, driver) in run.terminal.iter().zip(run.driver.unwrap().view().iter()) {
            assert!((y.ln() - driver.point(1)[1]).abs() < 0.01, "{scheme}");
        }
    }
}

#[test]
fn ready_equations_have_their_known_moments() {
    let ou = OrnsteinUhlenbeck { start: 2.0, speed: 1.5, level: -1.0, volatility: 0.7 };
    let cir = Cir { start: 0.09, speed: 1.0, level: 0.04, volatility: 0.4 };
    for (sde, (mean, variance)) in [(ou.sde(), ou.moments(1.0)), (cir.sde(), cir.moments(1.0))] {
        let values = terminal(&sde.unwrap(), &Settings::new(1.0, 400), 40_000);
        assert_mean(&values, mean, 2e-4);
        assert!((mean_and_variance(&values).1 / variance - 1.0).abs() < 0.06);
    }
}

#[test]
fn hestons_call_agrees_with_its_characteristic_function() {
    // Fang and Oosterlee's test case, whose price is 5.785155450.
    let variance = Cir { start: 0.0175, speed: 1.5768, level: 0.0398, volatility: 0.5751 };
    let model = Heston { spot: 100.0, rate: 0.0, variance, correlation: -0.5711 };
    assert!((model.call_price(100.0, 1.0) - 5.785_155_45).abs() < 1e-6);
    let states = terminal(&model.sde().unwrap(), &Settings::new(1.0, 250), 100_000);
    let payoffs: Vec<f64> = states.chunks(2).map(|state| (state[0] - 100.0).max(0.0)).collect();
    assert_mean(&payoffs, model.call_price(100.0, 1.0), 0.02);
}
