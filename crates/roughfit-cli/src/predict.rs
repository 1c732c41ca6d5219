//! `roughfit predict` and `roughfit score`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use roughfit_experiment::{Evaluation, Model, Targets};
use roughfit_io::{Dataset, Options, read_text};
use roughfit_report::evaluation_table;
use serde_json::Value;

use crate::input::{Input, read, read_with_targets, series, time_text};
use crate::output::{Table, check_apart, print, say};

fn load(file: &Path) -> Result<Model> {
    Model::from_json(&read_text(file)?).with_context(|| file.display().to_string())
}

/// Reads the columns that the model was fitted on, unless others are named.
fn options_for(model: &Model, options: Options) -> Options {
    Options { channels: Some(model.channels().to_vec()), hints: model.columns.clone(), ..options }
}

fn say_notes(model: &Model, file: &Path, dataset: &Dataset) -> Result<()> {
    for note in model.notes_on(series(dataset)).with_context(|| file.display().to_string())? {
        say(format!("{}: {note}", file.display()));
    }
    Ok(())
}

pub fn evaluate(
    model: &Model,
    file: &Path,
    second: Option<&Path>,
    options: Options,
) -> Result<Evaluation> {
    let (options, place) = (options_for(model, options), || file.display().to_string());
    if model.forecast().is_some() {
        let dataset = read(file, &Options { target: None, ..options })?;
        say_notes(model, file, &dataset)?;
        return model.evaluate_forecast(series(&dataset)).with_context(place);
    }
    let (dataset, targets) = read_with_targets(file, second, &options)?;
    say_notes(model, file, &dataset)?;
    let targets = match targets.numbers {
        _ if !model.classes().is_empty() => Targets::Classes(targets.labels),
        Some(numbers) => Targets::Numbers(numbers),
        None => {
            let path = targets
                .labels
                .iter()
                .position(|label| !label.parse().is_ok_and(f64::is_finite))
                .unwrap_or(0);
            bail!(
                "{}: the target of path `{}` is `{}`, not a number",
                second.unwrap_or(file).display(),
                dataset.ids[path],
                targets.labels[path]
            );
        }
    };
    let evaluation = model.evaluate(series(&dataset), &targets).with_context(place)?;
    if let Targets::Classes(labels) = &evaluation.actual {
        let unseen: Vec<_> =
            labels.iter().filter(|label| !model.classes().contains(label)).collect();
        if let Some(first) = unseen.first() {
            say(format!(
                "{}: paths of a class that the model never saw, such as `{first}`: {}",
                place(),
                unseen.len()
            ));
        }
    }
    Ok(evaluation)
}

/// The model's scores by name, and the baseline's under `baseline`.
pub fn scores_json(evaluation: &Evaluation) -> Result<Value> {
    let scores = evaluation.scores()?;
    let mut all: Value = scores.iter().map(|&(name, own, _)| (name, own)).collect();
    all["baseline"] = scores.iter().map(|&(name, _, baseline)| (name, baseline)).collect();
    Ok(all)
}

/// Write a prediction for each path or, for a forecast, from each point
#[derive(clap::Args)]
#[command(after_help = "Example:\n  roughfit predict model.json new.ts")]
pub struct Predict {
    /// The saved model
    model: PathBuf,
    /// The file of paths
    file: PathBuf,
    /// A .csv, .npy or .parquet file [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Predict {
    pub fn run(self, json: bool) -> Result<()> {
        check_apart(&[Some(&self.model), Some(&self.file)], &[self.out.as_ref()])?;
        let model = load(&self.model)?;
        let dataset = read(&self.file, &options_for(&model, self.input.options()))?;
        say_notes(&model, &self.file, &dataset)?;
        let predictions =
            model.predict(series(&dataset)).with_context(|| self.file.display().to_string())?;
        let (key, keys) = match model.forecast() {
            Some(forecast) => {
                let points = forecast.window - 1..dataset.paths.view().path(0).points();
                ("from", points.map(|point| time_text(&dataset, point, point)).collect())
            }
            None => ("id", dataset.ids),
        };
        let column = |texts| <[String]>::iter(texts).map(String::as_str).collect::<Vec<_>>();
        let table = Table {
            file: self.out.as_deref(),
            json,
            texts: &[key, "prediction"],
            numbers: &[],
            rows: &[keys.len()],
        };
        match &predictions {
            Targets::Classes(labels) => {
                table.write(|append| Ok(append(&[column(&keys), column(labels)], &[])?))
            }
            Targets::Numbers(values) => {
                Table { texts: &[key], numbers: &["prediction".to_owned()], ..table }
                    .write(|append| Ok(append(&[column(&keys)], values)?))
            }
        }
    }
}

/// Score a model on paths whose targets are known
#[derive(clap::Args)]
#[command(after_help = "Example:\n  roughfit score model.json test.ts --json")]
pub struct Score {
    /// The saved model
    model: PathBuf,
    /// The file of paths
    file: PathBuf,
    /// A second file with the targets, by id or in order
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Score {
    pub fn run(self, json: bool) -> Result<()> {
        let model = load(&self.model)?;
        let evaluation =
            evaluate(&model, &self.file, self.targets.as_deref(), self.input.options())?;
        print(json, scores_json(&evaluation)?, evaluation_table(&model, &evaluation)?.text())
    }
}
