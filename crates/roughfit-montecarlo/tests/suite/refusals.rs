//! No bare number where none can be trusted.

use roughfit_montecarlo::{Accuracy, Error, Estimation, Expectation, expect};
use roughfit_sde::Sde;
use roughfit_test_support::assert_refused;

use crate::exact::Heston;
use crate::{brownian, ito};

fn attempt(sde: &Sde, formula: &str, tolerance: f64) -> Result<Vec<Expectation>, Error> {
    expect(sde, &[formula], 1.0, &[], &Accuracy::within(tolerance))
}

#[test]
fn paths_that_fail_are_counted() {
    let sde = ito(&["dY = Y^2*dt + dW"], &[("Y", 1.0)], &[]);
    assert_refused(attempt(&sde, "tanh(Y)", 0.01), "exploded");
    assert_refused(
        attempt(&ito(&["dY = sqrt(Y)*dt + dW"], &[("Y", 1.0)], &[]), "Y", 0.01),
        "left the domain",
    );
}

#[test]
fn an_undefined_or_infinite_mean() {
    assert_refused(attempt(&brownian(), "log(X)", 0.01), "`log(X)` is not a finite number");
    assert_refused(attempt(&brownian(), "1e170*X", 1e168), "beyond 1e140");
    assert_refused(attempt(&brownian(), "X > 7", 1e-14), "out of reach");
    assert_refused(attempt(&brownian(), "1/abs(X)", 5.0), "a few huge values");
    assert_refused(
        expect(&brownian(), &["1/X"], 1.0, &[], &Accuracy::default()),
        "a few huge values",
    );
}

#[test]
fn a_tolerance_out_of_reach_is_refused_long_before_the_budget_is_spent() {
    let sde = Heston([0.04, 1.5, 0.04, 0.5, -0.7]).sde();
    let mut estimation =
        Estimation::new(&sde, &["S > 100"], 1.0, &[], &Accuracy::within(1e-9)).unwrap();
    assert!(matches!(estimation.finish(), Err(Error::OverBudget { .. })));
    assert!(estimation.progress().paths < 50_000_000);
}

#[test]
fn bad_arguments_are_named() {
    let sde = brownian();
    let cases = [
        ("X(2)", "the date 2 is not from 0 to the horizon"),
        ("X(t)", "a date must be a fixed number"),
        ("Y", "unknown name `Y`"),
        ("mean(max(X))", "cannot hold another"),
        ("max(X > 1)", "compare the extreme"),
        ("dW", "a differential cannot stand here"),
    ];
    for (formula, words) in cases {
        assert_refused(attempt(&sde, formula, 0.1), words);
    }
    for tolerance in [0.0, -1.0, f64::NAN] {
        assert_refused(attempt(&sde, "X", tolerance), "the tolerance");
    }
    let accuracy = Accuracy::default();
    assert_refused(expect(&sde, &["X"], -1.0, &[], &accuracy), "the horizon");
    assert_refused(expect(&sde, &["X"], 1.0, &["k"], &accuracy), "in `wrt`: `k` is not a state");
    assert_refused(expect(&sde, &["X"], 1.0, &["X", "X"], &accuracy), "twice");
    assert_refused(expect(&sde, &[""; 0], 1.0, &[], &accuracy), "the number of formulas");
}

#[test]
fn sums_must_be_those_of_the_tasks() {
    let mut estimation =
        Estimation::new(&brownian(), &["X"], 1.0, &[], &Accuracy::default()).unwrap();
    let tasks = estimation.tasks(1.0).unwrap();
    let mut sums = estimation.run(&tasks).unwrap();
    sums.reverse();
    assert_eq!(estimation.absorb(&sums), Err(Error::WrongSums));
}
