//! `roughfit fit`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use roughfit_io::{Output, Purpose};
use roughfit_model::{Evaluation, ForecastOptions, Model, ModelKind, ModelOptions};
use roughfit_path::{Series, Targets, Task, Transform};
use roughfit_report::model_report;
use serde_json::json;

use crate::input::{Input, place, read, say_notes};
use crate::output::{check_apart, print, say, spinner};
use crate::predict::{evaluate, scores_json, scores_text};

/// Fit a model of classes or numbers, or a forecast
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roughfit fit train.ts --out model.json --report report.html
  roughfit fit paths.csv --target y --model signature --depth 4 --least-squares --out model.json
  roughfit fit co2.csv --horizon 13 --out forecast.json")]
pub struct Fit {
    /// The file of training paths
    file: PathBuf,
    /// Where to save the model
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write an HTML report. Without --test, its scores come from five-fold validation
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Score the model on this file
    #[arg(long, value_name = "FILE", conflicts_with = "targets")]
    test: Option<PathBuf>,
    /// A second file with the targets, by id or in order
    #[arg(long, value_name = "FILE")]
    targets: Option<PathBuf>,
    /// Whether targets are classes or numbers, where the file leaves that open
    #[arg(long, value_name = "classification|regression")]
    task: Option<Task>,
    /// The kind of model [default: the first that takes the options given]
    #[arg(long, value_name = "auto|signature|log-signature|kernel")]
    model: Option<String>,
    /// The depth of a signature model [default: 4]
    #[arg(long)]
    depth: Option<usize>,
    /// For signature and kernel models, as in `roughfit signature`; give it no value for none
    /// [default: time, and base-point too for the kernel]
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 0..=1)]
    transforms: Option<Vec<Transform>>,
    /// Fit a signature model without a penalty, as the paper does
    #[arg(long)]
    least_squares: bool,
    /// Give the kernel an RBF static kernel of this width; paths are scaled to size 1
    #[arg(long)]
    bandwidth: Option<f64>,
    /// Forecast the --target channel of one long series, this many points ahead
    #[arg(long, value_name = "POINTS", conflicts_with_all = ["targets", "task", "model"])]
    #[arg(conflicts_with_all = ["depth", "transforms", "least_squares", "bandwidth"])]
    horizon: Option<usize>,
    /// How far a forecast looks back [default: a tenth of the series, up to 128]
    #[arg(long, value_name = "POINTS", requires = "horizon")]
    window: Option<usize>,
    #[command(flatten)]
    input: Input,
}

/// A model, with its training data.
struct Fitted {
    model: Model,
    series: Series,
    /// A forecast has none.
    targets: Option<Targets>,
    scored: Option<Scored>,
}

struct Scored {
    evaluation: Evaluation,
    /// A sentence on what was scored.
    source: String,
}

impl Fit {
    pub fn run(self, json: bool) -> Result<()> {
        check_apart(
            &[Some(&self.file), self.test.as_ref(), self.targets.as_ref()],
            &[self.out.as_ref(), self.report.as_ref()],
        )?;
        let spinner = spinner("Fitting");
        let mut fitted = match self.horizon {
            Some(horizon) => self.forecast(horizon)?,
            None => self.supervised()?,
        };
        if let Some(test) = &self.test {
            let evaluation = evaluate(&fitted.model, test, None, &self.input)?;
            fitted.scored = Some(Scored { evaluation, source: format!("On {}.", name(test)) });
        }
        drop(spinner);
        self.save(&fitted)?;
        self.summarise(&fitted, json)
    }

    fn forecast(&self, horizon: usize) -> Result<Fitted> {
        let series = read(&self.file, None, &self.input.options(Purpose::Forecast))?.series;
        let mut options = ForecastOptions::new(horizon);
        options.channel = series.columns().target.clone().or(self.input.target.clone());
        options.window = self.window;
        let (model, evaluation) =
            Model::fit_forecast(&series, &options).with_context(|| place(&self.file))?;
        let source = "On the last fifth of the series, by a model of what came before it.";
        let scored = Some(Scored { evaluation, source: source.to_owned() });
        Ok(Fitted { model, series, targets: None, scored })
    }

    fn supervised(&self) -> Result<Fitted> {
        let kind = self.kind()?;
        let options = self.input.options(Purpose::Fit);
        let reading = read(&self.file, self.targets.as_deref(), &options)?;
        let mut targets = reading.needed_targets().with_context(|| place(&self.file))?.clone();
        if let Some(task) = self.task {
            targets = targets.declared(task);
        }
        let series = reading.series;
        let model = Model::fit(&series, &targets, &kind).with_context(|| place(&self.file))?;

        // Validation costs five more fits, so it is left out if only the model is asked for.
        let mut scored = None;
        if self.test.is_none() && (self.report.is_some() || self.out.is_none()) {
            let evaluation = Model::cross_validate(&series, &targets, &kind)
                .context("in five-fold validation")?;
            let source = "By five-fold validation on the training file.";
            scored = Some(Scored { evaluation, source: source.to_owned() });
        }
        Ok(Fitted { model, series, targets: Some(targets), scored })
    }

    fn kind(&self) -> Result<ModelKind> {
        let mut options = ModelOptions::default();
        options.model = self.model.clone();
        options.depth = self.depth;
        options.transforms = self.transforms.clone();
        options.least_squares = self.least_squares;
        options.bandwidth = self.bandwidth;
        Ok(options.kind()?)
    }

    fn save(&self, Fitted { model, series, targets, scored }: &Fitted) -> Result<()> {
        let mut outputs = Vec::new();
        if let (Some(file), Some(scored)) = (&self.report, scored) {
            let digest = model.digest(&scored.evaluation, series, targets.as_ref())?;
            outputs.push((file, model_report(&name(&self.file), &scored.source, &digest)));
        }
        if let Some(file) = &self.out {
            outputs.push((file, model.to_json()));
        }
        let outputs = outputs.iter().map(|(file, text)| (file.as_path(), text.as_bytes()));
        Ok(Output::write_all_or_none(outputs)?)
    }

    fn summarise(&self, Fitted { model, scored, .. }: &Fitted, json: bool) -> Result<()> {
        let training = model.training();
        say(format!(
            "Fitted {} features on {} rows: {}.",
            training.features, training.rows, training.description
        ));
        say_notes(&self.file, model.notes());
        if self.out.is_none() {
            say("The model was not saved; give --out to keep it.");
        }
        let mut summary = json!({
            "description": training.description,
            "features": training.features,
            "rows": training.rows,
            "penalty": training.penalty,
        });
        let Some(Scored { evaluation, source }) = scored else { return print(json, summary, "") };
        say(source);
        summary["scores"] = scores_json(evaluation)?;
        print(json, summary, scores_text(evaluation)?)
    }
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
