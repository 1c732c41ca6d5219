//! Volterra processes, against their covariances and a published smile.

use roughfit_sde::{Calculus, Definition, Keep, Sde, Settings, Volterra};
use roughfit_test_support::{assert_mean, assert_refused};

use crate::{mapped, run};

/// `Y` and `X` gain the values that `Z` and `U` have at the time 1, over the step that follows it.
fn recorder(first: Volterra, second: Volterra) -> Sde {
    let equations = ["dY = Z*(t > 1)*dt", "dX = U*(t > 1)*dt", "dB = (t < 1)*dW1 + 0*dW2"];
    let mut definition = Definition::new(&equations, Calculus::Ito);
    for state in ["Y", "X", "B"] {
        definition = definition.start(state, 0.0);
    }
    let sde = definition.volterra("Z", first).volterra("U", second).build().unwrap();
    sde.with_correlation(&[[1.0, -0.6], [-0.6, 1.0]]).unwrap()
}

#[test]
fn the_covariances_are_those_of_the_integrals() {
    let even = Settings::new(1.05, 21);
    let uneven = Settings { keep: Keep::At(vec![0.013, 0.4, 1.0]), ..Settings::new(1.05, 19) };
    for (h, k) in [(0.07_f64, 0.07_f64), (0.07, 0.3), (0.8, 0.5)] {
        let sde = recorder(Volterra::new("W1", h), Volterra::new("W2", k));
        for settings in [&even, &uneven] {
            let ends = run(&sde, settings, 60_000).terminal;
            let moment =
                |product: fn(&[f64]) -> f64| ends.chunks(3).map(product).collect::<Vec<_>>();
            assert_mean(&moment(|end| 400.0 * end[0] * end[0]), 1.0, 2e-3);
            assert_mean(&moment(|end| 20.0 * end[0] * end[2]), (2.0 * h).sqrt() / (h + 0.5), 1e-3);
            let covariance = -0.6 * 2.0 * (h * k).sqrt() / (h + k);
            assert_mean(&moment(|end| 400.0 * end[0] * end[1]), covariance, 2e-3);
        }
    }
}

/// McCrickerd and Pakkanen (2018), Table 2, give implied volatilities of 29.61, 20.61 and 15.76%, to
/// about 0.15. These are the Black-Scholes values of those options that are out of the money.
#[test]
fn rough_bergomi_has_its_published_smile() {
    let sde = Definition::new(&["dS = 0.235*exp(0.95*Z - 0.9025*t^0.14)*S*dW1"], Calculus::Ito)
        .start("S", 1.0)
        .volterra("Z", Volterra::new("W2", 0.07));
    let sde = sde.build().unwrap().with_correlation(&[[1.0, -0.9], [-0.9, 1.0]]).unwrap();
    let ends = run(&sde, &Settings::new(0.25, 312), 100_000).terminal;
    assert_mean(&ends, 1.0, 0.0);
    for (log_strike, value, slack) in
        [(-0.1787, 0.00747, 1.3e-04), (0.0000, 0.04109, 3.0e-04), (0.1041, 0.00361, 1.3e-04)]
    {
        let strike = f64::exp(log_strike);
        let side = if log_strike < 0.0 { -1.0 } else { 1.0 };
        assert_mean(&mapped(&ends, |s| (side * (s - strike)).max(0.0)), value, slack);
    }
}

#[test]
fn bad_processes_are_refused_by_name() {
    let with = |calculus, process| {
        Definition::new(&["dY = Z*dW1"], calculus).start("Y", 0.0).volterra("Z", process).build()
    };
    assert_refused(with(Calculus::Ito, Volterra::new("W2", 1.0)), "`Z`: the Hurst index");
    assert_refused(with(Calculus::Ito, Volterra::new("B", 0.1)), "`B` is not a noise");
    assert_refused(
        with(Calculus::Stratonovich, Volterra::new("W2", 0.1)),
        "needs the ito calculus",
    );
}

#[test]
fn the_variance_holds_after_a_very_short_step() {
    let sde = recorder(Volterra::new("W1", 0.07), Volterra::new("W2", 0.3));
    let dates = vec![1e-310, 1.0 - 1e-5, 1.0];
    let settings = Settings { keep: Keep::At(dates), ..Settings::new(1.05, 19) };
    let ends = run(&sde, &settings, 40_000).terminal;
    assert_mean(&mapped(&crate::column(&ends, 0, 3), |y| (y / 0.05).powi(2)), 1.0, 0.002);
}
