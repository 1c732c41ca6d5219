//! Recovering parameters from exact prices.

use roughfit_montecarlo::{Accuracy, Free, Note, Quote, calibrate};
use roughfit_test_support::assert_refused;

use crate::assert_within;
use crate::exact::{CALL, Heston, MARKET, Market};

#[test]
fn hestons_five_parameters_from_its_smile_at_four_maturities() {
    let truth = Heston([0.04, 1.5, 0.06, 0.5, -0.7]);
    let mut quotes = Vec::new();
    for horizon in [0.25, 0.5, 1.0, 2.0] {
        for strike in [80.0, 90.0, 100.0, 110.0, 120.0] {
            quotes.push(Quote::new(
                &format!("max(S - {strike}, 0)"),
                horizon,
                truth.call(strike, horizon),
            ));
        }
    }
    let bounds = [0.001..=0.5, 0.1..=10.0, 0.001..=0.5, 0.05..=2.0, -0.99..=0.99];
    let free: Vec<Free> =
        Heston::NAMES.iter().zip(bounds).map(|(name, own)| Free::new(name, own)).collect();
    let start = Heston([0.09, 3.0, 0.03, 0.2, 0.0]).sde();
    let fit = calibrate(&start, &quotes, &free, &Accuracy::within(0.01)).unwrap();
    println!("{:?}", fit.parameters);
    for (own, truth) in fit.parameters.iter().zip(truth.0) {
        assert!((own.value / truth - 1.0).abs() < 0.05, "{own:?}");
        assert!((own.value - truth).abs() < own.error, "{own:?}");
        assert_eq!(fit.sde.value(&own.name), Ok(own.value));
    }
}

#[test]
fn a_bound_holds_and_is_noted() {
    let quotes = [Quote::new(CALL, 1.0, MARKET.call())];
    let fit =
        calibrate(&MARKET.sde(), &quotes, &[Free::new("v", 0.25..=1.0)], &Accuracy::default())
            .unwrap();
    assert_eq!(fit.notes, [Note::AtBound { name: "v".to_owned(), bound: 0.25 }]);
}

#[test]
fn parameters_that_the_prices_do_not_determine_are_refused() {
    let attempt = |formulas: &[&str], names: &[&str]| {
        let quotes: Vec<Quote> =
            formulas.iter().map(|formula| Quote::new(formula, 1.0, 90.0)).collect();
        let free: Vec<Free> = names.iter().map(|name| Free::new(name, -1.0..=1.0)).collect();
        calibrate(&MARKET.sde(), &quotes, &free, &Accuracy::default())
    };
    assert_refused(attempt(&["S"], &["r", "q"]), "the number of prices");
    assert_refused(attempt(&["S", "max(S, 80)"], &["r", "q"]), "do not determine");
    assert_refused(attempt(&["S(0)"], &["v"]), "`v` moves no price");
    assert_refused(attempt(&["S"], &["sigma"]), "in `free`: `sigma`");
}

#[test]
fn errors_hold_where_the_model_cannot_match_the_quotes() {
    let misfit = |volatility: f64| {
        let digital = |strike: f64| Market { spot: 1e4 / strike, volatility, ..MARKET }.digital();
        (digital(85.0) - 0.7).powi(2) + (digital(115.0) - 0.1).powi(2)
    };
    let candidates = (5_000..50_000).map(|step| f64::from(step) * 1e-5);
    let best = candidates.min_by(|&a, &b| misfit(a).total_cmp(&misfit(b))).unwrap();
    let quotes =
        [Quote::new("exp(-r*T)*(S > 85)", 1.0, 0.7), Quote::new("exp(-r*T)*(S > 115)", 1.0, 0.1)];
    let fit =
        calibrate(&MARKET.sde(), &quotes, &[Free::new("v", 0.05..=0.5)], &Accuracy::within(1e-4));
    let own = fit.unwrap().parameters.remove(0);
    assert_within(own.value, own.error, best);
    assert!(own.error < 0.01, "{own:?}");
}

#[test]
fn implied_volatilities_from_far_starts_and_for_rare_events() {
    for (strike, start) in [(110.0, 1.9), (130.0, 1.5), (150.0, 0.1), (220.0, 0.2)] {
        let price = strike / 100.0 * Market { spot: 1e4 / strike, ..MARKET }.call();
        let quotes = [Quote::new(&format!("exp(-r*T)*max(S - {strike}, 0)"), 1.0, price)];
        let sde = Market { volatility: start, ..MARKET }.sde();
        let fit = calibrate(&sde, &quotes, &[Free::new("v", 0.01..=2.0)], &Accuracy::default());
        let own = fit.unwrap().parameters.remove(0);
        assert_within(own.value, own.error, 0.2);
        assert!(own.error < 0.01, "{own:?}");
    }
}
