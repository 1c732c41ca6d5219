//! How much of the paper's tables is luck, and what its printed scheme would give.

use std::ops::ControlFlow;

use anyhow::{Context, Result};
use roughfit_experiment::{Runner, quantile};
use roughfit_regression::{LeastSquares, Matrix};
use roughfit_report::{Table, number};

use super::mean;
use crate::Results;
use crate::paper::{PRINTED, experiments};

const SEEDS: usize = 100;

pub fn spread(seed: u64, results: &mut Results) -> Result<()> {
    let mut table = Table::new([
        "Table",
        "Features",
        "Least",
        "5%",
        "Median",
        "95%",
        "Greatest",
        "Paper",
        "Seeds below the paper",
    ]);
    for (index, mut experiment) in experiments(seed).into_iter().enumerate() {
        experiment.simulation.repeats = Some(SEEDS);
        let outcomes = experiment.run_repeats(|_| ControlFlow::Continue(()))?;
        for (row, (printed, _)) in PRINTED[index].into_iter().enumerate() {
            let errors = || outcomes.iter().map(|outcome| outcome.fits[row].scores.mse);
            let mut cells = vec![(index + 1).to_string(), outcomes[0].fits[row].name.clone()];
            cells
                .extend([0.0, 0.05, 0.5, 0.95, 1.0].map(|share| number(quantile(errors(), share))));
            cells.extend([
                number(printed),
                errors().filter(|&error| error < printed).count().to_string(),
            ]);
            table.push(cells);
        }
    }
    results.paragraph(format!(
        "## The spread over {SEEDS} seeds\n\n\
         Each MSE in the paper is one draw from a wide range. The deeper the signature, the wider it is, because\n\
         a few extreme test paths decide the error.\n\n{}",
        table.markdown()
    ));
    Ok(())
}

pub fn printed_scheme(seed: u64, results: &mut Results) -> Result<()> {
    let [experiment, _] = experiments(seed);
    let (runner, simulation) = (Runner::new(&experiment)?, &experiment.simulation);
    let rows = runner.rows(0..simulation.paths)?;
    let drivers =
        runner.simulator().run(rows.paths.iter().copied())?.driver.context("no paths were kept")?;
    let dt = simulation.horizon / simulation.steps as f64;
    // The paper prints `N dt` where the increment is `N sqrt(dt)`.
    let printed: Vec<f64> = (drivers.view().iter())
        .map(|path| {
            let noises =
                (1..path.points()).map(|i| (path.point(i)[1] - path.point(i - 1)[1]) * dt.sqrt());
            noises.fold(0.0, |y, w| y + (1.0 - y) * dt + 2.0 * y * y * (w + w * w))
        })
        .collect();

    let mut table =
        Table::new(["Scheme", "Var Y(0.25)", "Increments", "Depth 2", "Depth 4", "Depth 6"]);
    for (name, targets) in [("Milstein", &rows.targets), ("As printed", &printed)] {
        let centre = mean(targets.iter().copied());
        let mut cells =
            vec![name.to_owned(), number(mean(targets.iter().map(|y| (y - centre).powi(2))))];
        let (train, test) = (0..rows.counts.train, rows.counts.train..targets.len());
        for fit in 0..PRINTED[0].len() {
            let features = runner.features(&rows, fit)?;
            let (x, y) =
                (Matrix::new(&features, features.len() / targets.len())?, Matrix::column(targets));
            let model =
                LeastSquares::default().fit(x.slice(train.clone()), y.slice(train.clone()))?.model;
            cells.push(number(model.score(x.slice(test.clone()), y.slice(test.clone()))?.mse));
        }
        table.push(cells);
    }
    table.push(
        ["The paper's Table 1".to_owned(), String::new()]
            .into_iter()
            .chain(PRINTED[0].map(|row| number(row.0))),
    );
    results.paragraph(format!(
        "## The scheme as printed\n\n\
         On the same noise, the printed step leaves almost no randomness, and its MSEs are not the paper's.\n\n{}",
        table.markdown()
    ));
    Ok(())
}
