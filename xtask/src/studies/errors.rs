//! Truncation, sampling and discretisation errors, apart.

use anyhow::Result;
use roughfit_experiment::FeatureKind;
use roughfit_report::{Curve, Figure, Table, number};
use roughfit_sde::{Scheme, Settings, Simulator};

use super::mean;
use crate::Results;
use crate::paper::experiments;

const RUNS: [(Scheme, usize); 4] = [
    (Scheme::Milstein, 60_000),
    (Scheme::WongZakai, 6000),
    (Scheme::WongZakai, 20_000),
    (Scheme::WongZakai, 60_000),
];
/// The stand-in for the true solution has each step halved this many times.
const HALVINGS: u32 = 5;
const REFINED_PATHS: usize = 4000;

pub fn study(seed: u64, results: &mut Results) -> Result<()> {
    let [mut experiment, _] = experiments(seed);
    (experiment.regression.features, experiment.regression.depths) =
        (vec![FeatureKind::Signature], (1..=10).collect());
    let mut table = Table::new([
        "Targets",
        "Paths",
        "Depth 2",
        "Depth 4",
        "Depth 6",
        "Depth 8",
        "Depth 10",
        "Discretisation",
    ]);
    let mut figure = Figure::new("Depth", "Test MSE").log_y();

    let (sde, settings) = (experiment.sde.build()?, experiment.simulation.settings());
    let solve = |scheme, halvings| -> Result<Vec<f64>> {
        let settings = Settings { scheme: Some(scheme), halvings, ..settings.clone() };
        Ok(Simulator::new(&sde, &settings)?.run(0..REFINED_PATHS)?.terminal)
    };
    let truth = solve(Scheme::WongZakai, HALVINGS)?;
    for (scheme, paths) in RUNS {
        (experiment.simulation.scheme, experiment.simulation.paths) = (Some(scheme), paths);
        let errors: Vec<f64> = experiment.run()?.fits.iter().map(|fit| fit.scores.mse).collect();
        let discretisation =
            mean(solve(scheme, 0)?.iter().zip(&truth).map(|(y, truth)| (y - truth).powi(2)));
        let figures = errors.iter().copied().skip(1).step_by(2).chain([discretisation]).map(number);
        table.push([scheme.to_string(), paths.to_string()].into_iter().chain(figures));
        figure = figure.with(
            Curve::line((1..).map(f64::from).zip(errors)).label(format!("{scheme}, {paths} paths")),
        );
    }
    results.paragraph(format!(
        "## Three errors at T = 0.25\n\n\
         *Truncation* falls along a row. *Sampling* is the gap between rows of one scheme: with few paths, deep\n\
         signatures overfit. Milstein's targets reach a floor, because that scheme's own error is no function of\n\
         a few signature terms. Wong-Zakai targets solve the equation along the very path whose signature is\n\
         taken, so they have no floor.\n\n\
         Those figures measure how well the signature learns a scheme. *Discretisation* is the separate mean\n\
         squared distance from the scheme to the solution, here Wong-Zakai on the same Brownian paths with steps\n\
         {} times shorter ({REFINED_PATHS} paths).\n\n{}",
        1 << HALVINGS,
        table.markdown()
    ));
    results.figure(
        "errors",
        &figure,
        "Test error against depth, by scheme and number of paths (half of them train).",
    )
}
