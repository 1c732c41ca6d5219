//! Studies that go past the paper.

mod errors;
mod explosion;
mod seeds;
mod taylor;

use anyhow::Result;
use roughfit_experiment::{FeatureKind, Outcome};
use roughfit_report::{Table, number, r2};
use roughfit_sde::Scheme;

use crate::Results;

pub fn run(seed: u64, results: &mut Results) -> Result<()> {
    results.paragraph(format!(
        "# Further studies\n\nWritten by `cargo xtask reproduce` with seed {seed}."
    ));
    seeds::spread(seed, results)?;
    seeds::printed_scheme(seed, results)?;
    explosion::probability(seed, results)?;
    explosion::all_paths(seed, results)?;
    errors::study(seed, results)?;
    taylor::study(seed, results)?;
    kernel(seed, results)
}

fn kernel(seed: u64, results: &mut Results) -> Result<()> {
    let [mut experiment, _] = crate::paper::experiments(seed);
    (experiment.simulation.steps, experiment.simulation.scheme) = (25, Some(Scheme::WongZakai));
    experiment.regression.features.push(FeatureKind::Kernel);
    results.paragraph(format!(
        "## The untruncated kernel\n\n\
         Kernel ridge with the signature kernel needs no depth to be chosen. A pair of paths costs the square of\n\
         their steps, so this is Table 1 with 25 steps and Wong-Zakai targets. With only two channels, a\n\
         truncated signature is far cheaper.\n\n{}",
        scores_table(&experiment.run()?).markdown()
    ));
    Ok(())
}

fn scores_table(outcome: &Outcome) -> Table {
    let mut table = Table::new(["Features", "MSE", "R²"]);
    for fit in &outcome.fits {
        table.push([fit.name.clone(), number(fit.scores.mse), r2(fit.scores.r2)]);
    }
    table
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
