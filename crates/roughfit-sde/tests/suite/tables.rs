//! Tables of one and two variables.

use proptest::prelude::*;
use roughfit_sde::{Calculus, Definition, Scheme, Settings, Table};
use roughfit_test_support::{assert_close, assert_mean, assert_refused, config};

use crate::{mapped, run, sde};

#[test]
fn a_curve_is_integrated_as_trapezoids_and_is_flat_outside() {
    let curve = Table::new(&[[0.25, 0.5, 1.0]], &[2.0, 4.0, 1.0]).unwrap();
    let sde = Definition::new(&["dY = r(t)*dt"], Calculus::Ito).start("Y", 0.0).table("r", curve);
    let found = run(&sde.build().unwrap(), &Settings::new(2.0, 8), 1).terminal;
    assert_close(&found, &[0.5 + 0.75 + 1.25 + 1.0], 1e-14);
}

#[test]
fn a_surface_of_a_bilinear_function_gives_that_function_s_paths() {
    let times = [0.0, 0.1, 0.7, 1.0];
    let states = [-50.0, -1.0, 0.9, 1.0, 1.3, 50.0];
    let values: Vec<f64> =
        times.iter().flat_map(|t| states.map(|y| 0.1 + 0.2 * y + 0.1 * t - 0.05 * t * y)).collect();
    let table = Table::new(&[&times[..], &states], &values).unwrap();
    for calculus in [Calculus::Ito, Calculus::Stratonovich] {
        let tabled = Definition::new(&["dY = -b(t, Y)*dt + b(t, Y)*dW"], calculus);
        let tabled = tabled.start("Y", 1.0).table("b", table.clone()).build().unwrap();
        let text = "dY = (0.1 + 0.2*Y + 0.1*t - 0.05*t*Y)*(dW - dt)";
        for scheme in [Scheme::Milstein, Scheme::Euler] {
            let settings = Settings { scheme: Some(scheme), ..Settings::new(1.0, 50) };
            let expected = run(&sde(&[text], calculus, 1.0), &settings, 40).terminal;
            assert_close(&run(&tabled, &settings, 40).terminal, &expected, 1e-12);
        }
    }
}

#[test]
fn a_curve_of_volatility_gives_its_total_variance() {
    let curve = Table::new(&[[0.0, 1.0]], &[0.1, 0.4]).unwrap();
    let sde = Definition::new(&["dS = v(t)*S*dW"], Calculus::Ito).start("S", 1.0).table("v", curve);
    let ends = run(&sde.build().unwrap(), &Settings::new(1.0, 200), 40_000).terminal;
    assert_mean(&mapped(&ends, f64::ln), -0.07 / 2.0, 3e-4);
}

#[test]
fn a_bad_table_is_refused_with_its_place() {
    assert_refused(Table::new(&[[0.0, 1.0], [2.0, 1.0]], &[0.0; 4]), "knot 1 of axis 1");
    assert_refused(Table::new(&[[0.0, f64::NAN]], &[0.0; 2]), "not finite");
    assert_refused(Table::new(&[[0.0, 1.0]], &[0.0; 3]), "expected 2 values");
    assert_refused(Table::new(&[[0.0, 1.0]], &[0.0, f64::NAN]), "values must be finite");
    let with = |text: &str, name: &str| {
        let table = Table::new(&[[0.0, 1.0]], &[0.0, 1.0]).unwrap();
        Definition::new(&[text], Calculus::Ito).start("Y", 0.0).table(name, table).build()
    };
    assert_refused(with("dY = r(t, Y)*dt", "r"), "give an argument for each");
    assert_refused(with("dY = r*dt", "r"), "as in `r(t)`");
    assert_refused(with("dY = dt", "exp"), "`exp` is a function");
}

proptest! {
    #![proptest_config(config(300))]

    /// Widths of very different sizes take the search, and others the buckets.
    #[test]
    fn a_table_agrees_with_a_plain_search(
        cells in prop::collection::vec((0.5..2.0_f64, -9.0..9.0_f64), 2..30),
        power in 0..20,
        start in -100.0..100.0_f64,
    ) {
        let mut knots = vec![start];
        for (index, (width, _)) in cells[1..].iter().enumerate() {
            knots.push(knots[index] + width.powi(power));
        }
        let values: Vec<f64> = cells.iter().map(|&(_, value)| value).collect();
        let table = Table::new(&[&knots], &values).unwrap();
        for (cell, ends) in knots.windows(2).enumerate() {
            for x in [ends[0], ends[0].next_up(), ends[0].midpoint(ends[1]), ends[1].next_down(), ends[1]] {
                let share = (x - ends[0]) / (ends[1] - ends[0]);
                let expected = (1.0 - share) * values[cell] + share * values[cell + 1];
                assert_close(&[table.at(&[x])], &[expected], 1e-13);
            }
        }
        prop_assert_eq!(table.at(&[-1e300]), values[0]);
        prop_assert!(table.at(&[f64::NAN]).is_nan());
    }
}

#[test]
fn a_pulse_of_one_comparison_has_its_area() {
    for pulse in ["abs(t - 0.503) < 0.001", "(t - 0.503)^2 < 1e-6"] {
        let equation = format!("dY = 500*({pulse})*dt");
        let sde = Definition::new(&[equation], Calculus::Ito).start("Y", 0.0).build().unwrap();
        let area = run(&sde, &Settings::new(1.0, 100), 1).terminal[0];
        assert!((area - 1.0).abs() < 0.01, "{pulse}: {area}");
    }
}

#[test]
fn a_spike_within_a_step_has_its_area() {
    for first in [0.499, 0.502] {
        let knots = [first, first + 0.001, first + 0.002];
        let curve = Table::new(&[knots], &[0.0, 1000.0, 0.0]).unwrap();
        let rows = [[0.0, 0.0], [1000.0, 1000.0], [0.0, 0.0]];
        let surface = Table::of_rows(&[&knots[..], &[0.0, 1.0]], &rows).unwrap();
        for equation in ["dY = f(t)*dt", "dY = f(t - k)*dt", "dY = g(t, Y)*dt"] {
            let sde =
                Definition::new(&[equation], Calculus::Ito).start("Y", 0.0).parameter("k", 0.1);
            let sde = sde.table("f", curve.clone()).table("g", surface.clone()).build().unwrap();
            let area = run(&sde, &Settings::new(1.0, 100), 1).terminal[0];
            assert!((area - 1.0).abs() < 0.005, "{equation}: {area}");
        }
    }
}
