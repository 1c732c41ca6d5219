//! The paper's two tables and four figures.

use anyhow::{Context, Result};
use roughfit_experiment::{Experiment, Runner, median_scores};
use roughfit_report::{Curve, Figure, Table, number, r2, scores_csv};

use crate::Results;

/// The MSE and R^2 that the paper prints, by table and row.
pub const PRINTED: [[(f64, &str); 4]; 2] = [
    [(2.048e-5, "0.96"), (2.711e-5, "0.95"), (1.747e-7, "0.9997"), (1.803e-9, "0.999996")],
    [(2.112e-2, "-0.86"), (3.331e-3, "0.73"), (1.467e-4, "0.986"), (9.146e-5, "0.993")],
];

pub fn experiments(seed: u64) -> [Experiment; 2] {
    [Experiment::table1(), Experiment::table2()].map(|mut experiment| {
        experiment.simulation.seed = seed;
        experiment
    })
}

/// Adds the tables and figures, and returns the tables as text for the terminal.
pub fn reproduce(seed: u64, results: &mut Results) -> Result<String> {
    results.paragraph(format!(
        "# The paper, reproduced\n\n\
         Written by `cargo xtask reproduce` with seed {seed}. The paper is Benedikt Petko's *Rough Paths in\n\
         Machine Learning Assessed Coursework* (Imperial College London). It simulates\n\
         `dY = (1 - Y) dt + 2 Y² ∘ dW` from 0 by Milstein's scheme, and regresses `Y(T)` on features of `(t, W)`.\n\
         Scores are on the test paths. Each run is one random draw, as the paper's own is."
    ));
    let mut summary = String::new();
    for (index, experiment) in experiments(seed).iter().enumerate() {
        let (outcome, horizon, name) =
            (experiment.run()?, experiment.simulation.horizon, index + 1);
        let mut table = Table::new(["Features", "MSE", "Paper's MSE", "R²", "Paper's R²"]);
        for (fit, (mse, printed_r2)) in outcome.fits.iter().zip(PRINTED[index]) {
            table.push([
                &fit.name,
                &number(fit.scores.mse),
                &number(mse),
                &r2(fit.scores.r2),
                printed_r2,
            ]);
        }
        let title = format!("Table {name}: T = {horizon}, {} steps", experiment.simulation.steps);
        let counts =
            format!("{}.\n{}", outcome.counts, outcome.conditional.as_deref().unwrap_or_default());
        summary += &format!("{title}\n{}{}\n\n", table.text(), counts.trim_end());
        results.paragraph(format!(
            "## {title}\n\n{}\n{}",
            table.markdown(),
            counts.replace('<', "&lt;")
        ));
        results.files.add(&format!("table{name}.csv"), scores_csv(&median_scores(&[outcome])));
        figures(experiment, 2 * index + 1, results)?;
    }
    Ok(summary)
}

fn figures(experiment: &Experiment, first: usize, results: &mut Results) -> Result<()> {
    let (runner, simulation) = (Runner::new(experiment)?, &experiment.simulation);
    let kept = runner.rows(0..simulation.paths)?;
    let run = runner.simulator().run(kept.paths.iter().copied().take(5))?;
    let (solution, driver) = run.solution.zip(run.driver).context("no paths were kept")?;
    let mut paths = Figure::new("Time t", "Y(t)");
    for (y, driver) in solution.view().iter().zip(driver.view().iter()) {
        paths =
            paths.with(Curve::line((0..y.points()).map(|i| (driver.point(i)[0], y.point(i)[0]))));
    }
    let (end, second) = (format!("Y({})", simulation.horizon), first + 1);
    results.figure(
        &format!("figure{first}"),
        &paths,
        &format!("Figure {first}: the first five kept paths."),
    )?;
    let caption =
        format!("Figure {second}: the density of {end} over the {} kept paths.", kept.paths.len());
    let density = Figure::new(&end, "Density").with(Curve::density(&kept.targets));
    results.figure(&format!("figure{second}"), &density, &caption)
}
