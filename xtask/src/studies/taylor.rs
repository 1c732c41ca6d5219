//! The coefficients that theory gives, beside the fitted ones.

use anyhow::{Context, Result};
use roughfit_experiment::{FeatureKind, Runner};
use roughfit_regression::{Linear, Matrix};
use roughfit_report::{Table, number};
use roughfit_sde::Scheme;
use roughfit_signature::{Functional, Shape, Word};

use crate::Results;
use crate::paper::experiments;

const DEPTH: usize = 6;

/// A word's coefficient in the stochastic Taylor expansion: its letters' vector fields,
/// `(1 - y) d/dy` and `2 y^2 d/dy`, applied to `y` from the last to the first, at `y = 0`.
fn coefficient(word: &Word) -> f64 {
    let mut polynomial = vec![0.0, 1.0];
    for &letter in word.letters().iter().rev() {
        let field: [f64; 3] = if letter == 0 { [1.0, -1.0, 0.0] } else { [0.0, 0.0, 2.0] };
        let mut next = vec![0.0; polynomial.len() + 1];
        for (power, weight) in polynomial.iter().enumerate().skip(1) {
            next[power - 1..]
                .iter_mut()
                .zip(field)
                .for_each(|(out, f)| *out += power as f64 * weight * f);
        }
        polynomial = next;
    }
    polynomial[0]
}

/// The same functional with no word that ends in time. As `S(t) = T`, the shuffle of `u` and `t`
/// is `T S(u)`, which gives `S(ut)` from words with fewer trailing `t`.
fn reduce(mut functional: Functional, horizon: f64) -> Functional {
    while functional.terms().any(|(word, _)| word.letters().last() == Some(&0)) {
        let mut next = Functional::default();
        for (word, weight) in functional.terms() {
            let [stem @ .., 0] = word.letters() else {
                next.extend([(word.clone(), weight)]);
                continue;
            };
            let share = weight
                / word.letters().iter().rev().take_while(|&&letter| letter == 0).count() as f64;
            let shuffle = Functional::word(stem).shuffle(&Functional::word([0]));
            let others = shuffle.terms().filter(|(other, _)| *other != word);
            next.extend(others.map(|(other, count)| (other.clone(), -share * count)));
            next.extend([(Word::from(stem), share * horizon)]);
        }
        functional = next;
    }
    functional
}

pub fn study(seed: u64, results: &mut Results) -> Result<()> {
    let [mut experiment, _] = experiments(seed);
    (experiment.simulation.scheme, experiment.simulation.paths) = (Some(Scheme::WongZakai), 60_000);
    (experiment.regression.features, experiment.regression.depths) =
        (vec![FeatureKind::Signature], vec![DEPTH]);
    let (fit, runner) = (experiment.run()?.fits.remove(0), Runner::new(&experiment)?);

    let shape = Shape::new(2, DEPTH)?;
    let expansion = shape.words().map(|word| (word.clone(), coefficient(&word))).collect();
    let (reduced, words) =
        (reduce(expansion, experiment.simulation.horizon), Word::non_redundant(shape));
    let weight =
        |word: &Word| reduced.terms().find(|(other, _)| *other == word).map_or(0.0, |term| term.1);
    let theory = Linear::new(words.iter().map(weight).collect(), vec![weight(&Word::default())])?;
    let test = runner.rows(runner.test_paths())?;
    let scores = theory.score(
        Matrix::new(&runner.features(&test, 0)?, words.len())?,
        Matrix::column(&test.targets),
    )?;

    let mut table = Table::new(["Word", "Taylor", "Taylor, reduced", "Fitted", "Standard error"]);
    let errors = fit.standard_errors.context("the features are not independent")?;
    table.push([
        "constant",
        "0",
        &format!("{:.4}", theory.intercepts()[0]),
        &format!("{:.4}", fit.model.intercepts()[0]),
        "",
    ]);
    for (j, word) in words
        .iter()
        .enumerate()
        .filter(|(_, word)| word.letters().len() <= 3 || coefficient(word) != 0.0)
        .take(12)
    {
        let figures = [coefficient(word), weight(word), fit.model.coefficients()[j], errors[j]];
        table.push(
            [fit.columns[j].clone()]
                .into_iter()
                .chain(figures.map(|figure| format!("{:.4}", figure + 0.0))),
        );
    }
    results.paragraph(format!(
        "## Stochastic Taylor coefficients\n\n\
         The Taylor expansion gives a coefficient for each word with no training. The fit uses only words that\n\
         end in `W`, so the expansion is first reduced to those by shuffle identities; `t.t.W` then falls from 4\n\
         to near `4 exp(-T)`. At depth {DEPTH} the expansion's test MSE is {}, against {} for the fit\n\
         (Wong-Zakai targets, 60000 paths). The fit does better by bending the longer words to stand in for\n\
         those beyond the depth, so it departs from the expansion by more than its standard errors.\n\n{}",
        number(scores.mse),
        number(fit.scores.mse),
        table.markdown()
    ));
    Ok(())
}
