//! `roughfit predict` and `roughfit score`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use roughfit_io::{Expected, Options, Purpose, read_text, time_text};
use roughfit_model::{Evaluation, Model};
use roughfit_path::Series;
use roughfit_report::evaluation_table;
use serde_json::Value;

use crate::input::{Input, place, read, say_notes};
use crate::output::{Table, check_apart, print};

fn load(file: &Path) -> Result<Model> {
    Model::from_json(&read_text(file)?).with_context(|| place(file))
}

/// Reads the columns that the model was fitted on, unless others are named.
fn options_for(model: &Model, input: &Input, purpose: Purpose) -> Options {
    let purpose = if model.forecast().is_some() { Purpose::Forecast } else { purpose };
    let mut options = input.options(purpose);
    options.expected = Some(Expected::new(model.channels(), model.is_named(), model.columns()));
    options
}

/// Scores a model on a file, whose targets may stand in a `second` one.
pub fn evaluate(
    model: &Model,
    file: &Path,
    second: Option<&Path>,
    input: &Input,
) -> Result<Evaluation> {
    let reading = read(file, second, &options_for(model, input, Purpose::General))?;
    let evaluation = if model.forecast().is_some() && second.is_none() {
        model.evaluate_forecast(&reading.series)
    } else {
        model.evaluate(&reading.series, reading.needed_targets().with_context(|| place(file))?)
    };
    let evaluation = evaluation.with_context(|| place(file))?;
    say_notes(file, &evaluation.notes);
    Ok(evaluation)
}

/// The model's scores by name, and the baseline's under `baseline`.
pub fn scores_json(evaluation: &Evaluation) -> Result<Value> {
    let scores = evaluation.scores()?;
    let mut all: Value = scores.iter().map(|score| (score.measure.name(), score.model)).collect();
    all["baseline"] = scores.iter().map(|score| (score.measure.name(), score.baseline)).collect();
    Ok(all)
}

pub fn scores_text(evaluation: &Evaluation) -> Result<String> {
    Ok(evaluation_table(&evaluation.scores()?, evaluation.baseline_kind).text())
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
        let options = options_for(&model, &self.input, Purpose::Paths);
        let series = read(&self.file, None, &options)?.series;
        let prediction = model.predict(&series).with_context(|| place(&self.file))?;
        say_notes(&self.file, &prediction.notes);

        let (heading, keys) = match &prediction.origins {
            Some(origins) => ("from", origins.iter().map(|&own| moment(&series, own)).collect()),
            None => ("id", series.ids()),
        };
        let file = self.out.as_deref();
        let rows = &[keys.len()];
        if model.classes().is_empty() {
            let numbers = &["prediction".to_owned()];
            Table { file, json, texts: &[heading], numbers, rows }
                .write(|append| Ok(append(&[column(&keys)], &prediction.outputs)?))
        } else {
            let labels = prediction.targets.texts();
            Table { file, json, texts: &[heading, "prediction"], numbers: &[], rows }
                .write(|append| Ok(append(&[column(&keys), column(&labels)], &[])?))
        }
    }
}

/// The time of a point as it would be written or, without times, its number.
fn moment(series: &Series, point: usize) -> String {
    match series.times() {
        Some(times) => time_text(times[point], series.unit()),
        None => point.to_string(),
    }
}

fn column(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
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
        let evaluation = evaluate(&model, &self.file, self.targets.as_deref(), &self.input)?;
        print(json, scores_json(&evaluation)?, scores_text(&evaluation)?)
    }
}
