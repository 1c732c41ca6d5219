//! Parameters and starts that differ by path.

use roughfit_sde::{Boundary, Calculus, Error, Input, Policy, Sde, Settings, Simulator};
use roughfit_test_support::{assert_close, assert_refused};

fn parsed(equation: &str) -> Sde {
    Sde::parse(&[equation], Calculus::Ito, &[("Y", 1.0)], &[("k", 0.5)]).unwrap()
}

#[test]
fn each_path_is_that_of_the_equation_with_its_values() {
    let starts: Vec<f64> = (0..40).map(|path| 0.5 + f64::from(path) / 40.0).collect();
    let ks: Vec<f64> = (0..40).map(|path| 0.1 + f64::from(path * 7 % 40) / 100.0).collect();
    for equation in [
        "dY = k*Y*dt + k*Y*dW",
        "dY = 300*k*(1 - Y)*dt + dW",
        "dY = (1 - Y)*dt + k*sqrt(Y)*dW",
        "dY = 0.2*Y^k*dW",
        "dY = (t < k)*dt + sin(Y)/k*dt",
        // Here the edge moves with `k`.
        "dY = (1 - Y)*dt + 2*sqrt(Y - k)*dW",
    ] {
        let sde = parsed(equation);
        let settings = Settings::new(1.0, 64);
        let all = sde.simulate(&settings, 100..140, &[("Y", &starts), ("k", &ks)]).unwrap();
        for path in 0..40 {
            let own = sde.with_values(&[("Y", starts[path]), ("k", ks[path])]).unwrap();
            let alone = Simulator::new(&own, &settings).unwrap().run([100 + path]).unwrap();
            assert_close(&[all.terminal[path]], &alone.terminal, 1e-10);
        }
    }
}

#[test]
fn starts_may_lie_on_both_sides_of_an_edge() {
    let sde = parsed("dY = k*Y*dW");
    let settings = Settings::new(1.0, 20);
    let both = sde.simulate(&settings, 0..3, &[("Y", &[-2.0, 0.0, 1.0])]).unwrap().terminal;
    let unit = sde.simulate(&settings, 0..3, &[]).unwrap().terminal;
    assert_close(&both, &[-2.0 * unit[0], 0.0, unit[2]], 1e-13);
}

#[test]
fn bad_values_are_refused_by_name() {
    let sde = parsed("dY = sqrt(Y - k)*dW");
    let settings = Settings::new(1.0, 4);
    let with = |name: &str, values: &[f64]| sde.simulate(&settings, 0..3, &[(name, values)]);
    assert_refused(with("Y", &[1.0, 2.0]), "`Y` has 2 values, but there are 3 paths");
    assert_refused(with("K", &[1.0]), "`K` is not a state or a parameter; those are: Y, k");
    assert_refused(with("k", &[0.1, f64::NAN, 0.2]), "`k` must have finite values");
    let bounded = sde.clone().with_boundary("Y", Boundary::above(0.9, Policy::Stop)).unwrap();
    assert_refused(
        bounded.simulate(&settings, 0..2, &[("Y", &[1.0, 0.8])]),
        "outside its boundary",
    );

    let of = |input| Simulator::new(&sde, &Settings { inputs: vec![input], ..settings.clone() });
    assert!(matches!(of(Input::new("k", 0.1, 0.2)), Err(Error::EdgesVary { .. })));
    assert_refused(
        of(Input::new("Y", 1.0, 2.0)).unwrap().run_with([0], &[&[3.0]]),
        "outside its input's",
    );
}
