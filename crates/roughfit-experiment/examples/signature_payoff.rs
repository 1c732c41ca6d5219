//! Prices a call from a signature payoff and the expected signature.
//!
//! The payoff is regressed on the signature of the driver. Its price is then the same linear
//! functional applied to the expected signature, which Brownian motion has in closed form.

use roughfit_experiment::{Error, Experiment};
use roughfit_signature::{Brownian, Functional, Shape, Word};

const DEPTH: usize = 6;

fn main() -> Result<(), Error> {
    let experiment = Experiment::from_toml(&format!(
        r#"
        sde = {{ equations = ["dS = 0.2*S*dW"], calculus = "ito", initial = {{ S = 1 }} }}
        simulation = {{ horizon = 1, steps = 500, paths = 100_000 }}
        regression = {{ target = "max(S - 1, 0)", features = ["signature"], depths = [{DEPTH}] }}
        "#
    ))?;
    let fit = experiment.run()?.fits.remove(0);
    let words = Word::non_redundant(Shape::new(2, DEPTH)?);
    let mut payoff: Functional =
        words.into_iter().zip(fit.model.coefficients().iter().copied()).collect();
    payoff.extend([(Word::default(), fit.model.intercepts()[0])]);

    let expected =
        Brownian::new(vec![0.0], vec![1.0])?.with_time().expected_signature(1.0, DEPTH)?;
    println!("payoff R^2      {:.4}", fit.scores.r2);
    println!("signature price {:.5}", payoff.pair(&expected)?);
    println!("Black-Scholes   0.07966");
    Ok(())
}
