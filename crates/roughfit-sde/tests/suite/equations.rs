//! Equations as text.

use proptest::prelude::*;
use roughfit_path::Batch;
use roughfit_sde::{Calculus, Formula, NoiseKind, Scheme, Sde, Settings, Simulator, models};
use roughfit_test_support::{assert_close, assert_refused, config};

use crate::sde;

fn evaluate(text: &str, y: f64) -> f64 {
    Formula::parse(text, &["Y"], &[("c", 2.0)]).unwrap().evaluate(1, |_, _| y)[0]
}

fn parse(text: &str) -> Result<Sde, roughfit_sde::Error> {
    Sde::parse(&[text], Calculus::Ito, &[("Y", 1.0)], &[("sigma", 0.2)])
}

#[test]
fn operators_bind_as_on_paper() {
    let cases = [
        ("-Y^2", -9.0),
        ("2^3^2", 512.0),
        ("2**-1*Y", 1.5),
        ("12/Y/c", 2.0),
        ("1-Y-c", -4.0),
        ("Y^-2*9", 1.0),
        ("(Y+1)^1.5", 8.0),
        ("c^Y", 8.0),
        ("Y >= 3 and Y < 3 or c > 1", 1.0),
        ("Y <= 2.9", 0.0),
        ("1e1 − .5·Y", 8.5),
    ];
    cases
        .into_iter()
        .for_each(|(text, expected)| assert_close(&[evaluate(text, 3.0)], &[expected], 1e-15));
    assert!(
        evaluate("max(0, Y)", f64::NAN).is_nan() && evaluate("min(Y, 0) < 1", f64::NAN).is_nan()
    );
}

#[test]
fn every_function_is_differentiated_correctly() {
    let functions = [
        "abs(-Y)",
        "sqrt(Y)",
        "exp(Y)",
        "log(Y)",
        "sin(Y)",
        "cos(Y)",
        "tan(Y)",
        "atan(Y)",
        "sinh(Y)",
        "cosh(Y)",
        "tanh(Y)",
        "Y^0.3",
        "Y^Y",
        "c^Y",
        "1/(1 + Y)",
        "min(Y, Y^2)",
        "max(Y, Y^2)",
        "Y^3 - Y",
    ];
    for function in functions {
        // One Milstein step with `dW = 1/4` adds `b / 4 + b b' / 32`, and crosses no pole of `tan`.
        let sde = Sde::parse(
            &[format!("dY = ({function})*dW")],
            Calculus::Stratonovich,
            &[("Y", 0.7)],
            &[("c", 2.0)],
        )
        .unwrap();
        let along = Settings::along(Batch::equal(vec![0.0, 0.0, 1.0, 0.25], 2, 2).unwrap(), true);
        let run = Simulator::new(&sde, &Settings { scheme: Some(Scheme::Milstein), ..along })
            .unwrap()
            .run([0])
            .unwrap();
        let (b, slope) = (
            evaluate(function, 0.7),
            (evaluate(function, 0.700_001) - evaluate(function, 0.699_999)) / 2e-6,
        );
        assert_close(&run.terminal, &[0.7 + b / 4.0 + b * slope / 32.0], 5e-10);
    }
}

#[test]
fn text_and_rust_code_give_the_same_paths() {
    let text = sde(&["dY = (1 - Y) dt + 2*Y^2 dW"], Calculus::Stratonovich, 0.0);
    let [a, b] = [text, models::Petko.sde().unwrap()]
        .map(|sde| Simulator::new(&sde, &Settings::new(0.25, 50)).unwrap().run(0..9).unwrap());
    assert_close(&a.terminal, &b.terminal, 1e-15);
}

#[test]
fn the_noise_is_general_unless_proved_otherwise() {
    let noise = |equations: &[&str]| sde(equations, Calculus::Ito, 1.0).noise_kind();
    assert_eq!(noise(&["dX = X*dt + t*dW1 + dW2"]), NoiseKind::Additive);
    assert_eq!(noise(&["dX = Y*dW", "dY = X*dW"]), NoiseKind::Scalar);
    assert_eq!(noise(&["dX = Y*dt + X*dW1", "dY = sqrt(Y)*dW2"]), NoiseKind::Diagonal);
    assert_eq!(
        noise(&["dX = 0.1*X*dW1 + 0.3*X*dW2", "dY = Y*(dW1 - 0.7*dW2)"]),
        NoiseKind::Commutative
    );
    assert_eq!(noise(&["dX = sqrt(X)*dW1 + 3*sqrt(X)*dW2"]), NoiseKind::Commutative);
    assert_eq!(noise(&["dS = sqrt(V)*S*dW1", "dV = sqrt(V)*dW2"]), NoiseKind::General);
    assert_eq!(noise(&["dX = dW1", "dY = max(X - 100, 0)*dW2"]), NoiseKind::General);
}

#[test]
fn mistakes_are_shown_with_their_position_and_a_hint() {
    assert_refused(
        parse("dY = sigam*dW"),
        "unknown name `sigam`, at column 6\n  dY = sigam*dW\n       ^\nhint: did you mean `sigma`?",
    );
    assert_refused(parse("dY = 2Y*dW"), "write `*`");
    assert_refused(parse("dY = Y*dW*dW"), "a differential cannot stand here, at column 11");
    assert_refused(parse("dY = sqrt(dt)"), "a differential cannot stand here");
    assert_refused(parse("dY = (Y*dt"), "expected `)`");
    assert_refused(parse("dY = Y ∘ dW"), "stratonovich");
    assert_refused(parse("dY = dW + dW2"), "mixed");
    assert_refused(parse("dY = sqr(Y)*dW"), "did you mean `sqrt`?");
    assert_refused(parse("dY = dW99999999"), "number of noises");
    assert_refused(parse("dX = dW"), "`X` has no initial value");
    assert_refused(parse(&format!("dY = {}dW", "(".repeat(50_000))), "nested");
    assert_refused(parse(&format!("dY = {}dW", "-".repeat(50_000))), "nested");
    assert!(parse(&format!("dY = {}dW", "Y*dt + ".repeat(10_000))).is_ok());
}

fn expressions() -> impl Strategy<Value = (String, f64)> {
    let leaf = prop_oneof![
        Just(("Y".to_owned(), 0.75)),
        (0..8).prop_map(|k| (format!("{k}"), f64::from(k)))
    ];
    leaf.prop_recursive(6, 48, 2, |inner| {
        (inner.clone(), inner, 0..7).prop_map(|((a, x), (b, y), operator)| match operator {
            0 => (format!("({a} + {b})"), x + y),
            1 => (format!("({a} - {b})"), x - y),
            2 | 3 => (format!("({a} * {b})"), x * y),
            4 => (format!("({a} / (1 + {b}^2))"), x / (1.0 + y * y)),
            5 => (format!("max({a}, -{b})"), x.max(-y)),
            _ => (format!("(tanh({a}) * {a})"), x.tanh() * x),
        })
    })
}

proptest! {
    #![proptest_config(config(2000))]

    #[test]
    fn compiled_formulas_agree_with_plain_arithmetic((text, value) in expressions()) {
        assert_close(&[evaluate(&text, 0.75)], &[value], 1e-10);
    }

    #[test]
    fn no_text_causes_a_panic(
        text in "(dY = )?(Y|t|dt|dW|dW2|0|1e308|2.5|sqrt\\(|max\\(|log\\(|[-+*/^(),<=]| |and|\\PC){0,14}(\\*dW)?",
    ) {
        match parse(&text).and_then(|sde| Simulator::new(&sde, &Settings::new(1.0, 2))) {
            Ok(simulator) => assert_eq!(simulator.run(0..2)?.status.len(), 2),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
}
