//! `roughfit run` and `roughfit simulate`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use roughfit_experiment::{median_scores, table_of_scores};
use roughfit_io::Output;
use roughfit_report::{experiment_report, outcome_table, scores_csv};
use roughfit_sde::{Keep, Tally};
use serde_json::json;

use crate::output::{Table, check_apart, print, progress, say};
use crate::source::Source;

/// `simulate` holds about this many values at a time.
const BLOCK_VALUES: usize = 1 << 19;

/// Simulate an equation and regress on features of its driver
#[derive(clap::Args)]
#[command(after_help = "Example:\n  roughfit run experiment.toml --out results")]
pub struct Run {
    #[command(flatten)]
    source: Source,
    /// Use this many paths instead of the file's
    #[arg(long)]
    paths: Option<usize>,
    /// A folder for scores.csv, results.json and report.html
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Run {
    pub fn run(self, json: bool) -> Result<()> {
        let mut experiment = self.source.read()?;
        experiment.simulation.paths = self.paths.unwrap_or(experiment.simulation.paths);
        // An unwritable folder should show before the work, not after it.
        roughfit_experiment::Runner::new(&experiment).map_err(|error| self.source.locate(error))?;
        let names = ["scores.csv", "results.json", "report.html"];
        let targets: Vec<PathBuf> =
            self.out.iter().flat_map(|folder| names.map(|name| folder.join(name))).collect();
        Output::check_apart([self.source.file.as_path()], targets.iter().map(PathBuf::as_path))?;
        let files = targets.iter().map(|target| Output::create(target));
        let mut files = files.collect::<Result<Vec<_>, _>>()?;

        let bar = progress(
            experiment.simulation.paths.saturating_mul(experiment.simulation.repeats.unwrap_or(1)),
        );
        let outcomes = experiment.run_repeats(|paths| {
            bar.inc(paths as u64);
            ControlFlow::Continue(())
        });
        drop(bar);
        let outcomes = outcomes.map_err(|error| self.source.locate(error))?;
        let scores = median_scores(&outcomes);
        if let Some(folder) = &self.out {
            let title = self.source.file.file_name().unwrap_or_default().to_string_lossy();
            let digest = experiment.digest(&outcomes)?;
            let contents = [
                scores_csv(&scores),
                format!("{}\n", json!(outcomes)),
                experiment_report(&title, &digest),
            ];
            for (file, text) in files.iter_mut().zip(contents) {
                std::io::Write::write_all(file, text.as_bytes())
                    .with_context(|| format!("cannot write to {}", folder.display()))?;
            }
            Output::commit_all(files)?;
        }
        let first = &outcomes[0];
        say(format!("{}, by the {} scheme with seed {}.", first.counts, first.scheme, first.seed));
        first.conditional.iter().for_each(say);
        if outcomes.len() > 1 {
            say(format!("Scores are medians over {} seeds.", outcomes.len()));
        }
        let rows: Vec<_> = scores
            .iter()
            .map(|(name, scores)| json!({"features": name, "mse": scores.mse, "r2": scores.r2}))
            .collect();
        print(
            json,
            json!({"scores": rows, "counts": first.counts, "conditional": first.conditional}),
            outcome_table(&table_of_scores(&outcomes)).text(),
        )
    }
}

/// Sets `rows` to each kept point's time, states, first `noises` and sensitivities.
fn long_rows(run: &roughfit_sde::Run, noises: usize, rows: &mut Vec<f64>) -> Result<()> {
    let solution = run.solution.as_ref().context("no points were kept")?.view();
    let driver = run.driver.as_ref().context("no points were kept")?.view();
    let mut columns = vec![(driver, 0)];
    columns.extend((0..solution.channels()).map(|state| (solution, state)));
    columns.extend((1..=noises).map(|noise| (driver, noise)));
    if let Some(sensitivities) = run.sensitivities.solution.as_ref().map(|batch| batch.view()) {
        columns.extend((0..sensitivities.channels()).map(|channel| (sensitivities, channel)));
    }
    let width = columns.len();
    rows.resize(run.status.len() * run.points * width, 0.0);
    for (column, (source, channel)) in columns.into_iter().enumerate() {
        let points = source.values().chunks_exact(source.channels());
        for (row, point) in rows.chunks_exact_mut(width).zip(points) {
            row[column] = point[channel];
        }
    }
    Ok(())
}

/// Write an experiment's paths: id, t, then the states
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  roughfit simulate experiment.toml --out paths.csv\n  \
                        roughfit simulate experiment.toml --noises --every 10 --out paths.parquet")]
pub struct Simulate {
    #[command(flatten)]
    source: Source,
    /// Use this many paths instead of the file's
    #[arg(long)]
    paths: Option<usize>,
    /// A .csv, .npy or .parquet file [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also write the noises
    #[arg(long)]
    noises: bool,
    /// Keep the first point, every Kth and the last [default: the file's `keep`, or all]
    #[arg(long, value_name = "K")]
    every: Option<usize>,
    /// Keep the points at these times alone, such as 0.25,0.5,1
    #[arg(long, value_name = "TIMES", value_delimiter = ',', conflicts_with = "every")]
    at: Vec<f64>,
}

impl Simulate {
    pub fn run(self, json: bool) -> Result<()> {
        check_apart(&[Some(&self.source.file)], &[self.out.as_ref()])?;
        let mut experiment = self.source.read()?;
        experiment.simulation.paths = self.paths.unwrap_or(experiment.simulation.paths);
        let sde = experiment.sde.build().map_err(|error| self.source.locate(error))?;
        let dates = (!self.at.is_empty()).then_some(Keep::At(self.at));
        let keep = self.every.map(Keep::Every).or(dates);
        let sweep = experiment.sweep(keep).map_err(|error| self.source.locate(error))?;
        let outline = sweep.run(0..0).map_err(|error| self.source.locate(error))?;
        let paths = experiment.simulation.paths;
        let points = outline.points;
        ensure!(paths > 0, "{}: `paths` must be at least 1", self.source.file.display());
        let noises = if self.noises { sde.noise_names() } else { Vec::new() };
        let mut columns = [&["t".to_owned()], sde.states(), &noises].concat();
        for name in &experiment.simulation.wrt {
            columns.extend(sde.states().iter().map(|state| format!("d{state}/d{name}")));
        }

        let per_path = points.saturating_mul(columns.len() + sde.noises());
        // Long paths take more room, to have enough of them for the lanes and the threads.
        let block = (BLOCK_VALUES / per_path).max((8 * BLOCK_VALUES / per_path).min(64)).max(1);
        let bar = progress(paths);
        let file = self.out.as_deref();
        let mut tally = Tally::default();
        let mut first = 0;
        let mut values = Vec::new();
        Table { file, json, texts: &["id"], numbers: &columns, rows: &[paths, points] }.write(
            |append| {
                while first < paths {
                    let run = sweep.run(first..paths.min(first.saturating_add(block)))?;
                    tally += run.tally();
                    long_rows(&run, noises.len(), &mut values)?;
                    let ids: Vec<String> =
                        (first..first + run.status.len()).map(|id| id.to_string()).collect();
                    append(
                        &[ids
                            .iter()
                            .flat_map(|id| std::iter::repeat_n(id.as_str(), points))
                            .collect()],
                        &values,
                    )?;
                    first += ids.len();
                    bar.inc(ids.len() as u64);
                }
                Ok(())
            },
        )?;
        drop(bar);
        let Tally { completed, exploded, left_domain } = tally;
        let failed =
            if completed < paths { "; a failed path's states are empty from then on" } else { "" };
        say(format!(
            "{completed} of {paths} paths completed, {exploded} exploded and {left_domain} left \
             the domain, by the {} scheme{failed}.",
            outline.scheme
        ));
        if file.is_some() {
            print(
                json,
                json!({"completed": completed, "exploded": exploded, "left_domain": left_domain}),
                "",
            )
        } else {
            Ok(())
        }
    }
}
