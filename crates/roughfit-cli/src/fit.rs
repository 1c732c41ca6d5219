//! `roughfit fit`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use roughfit_experiment::{Evaluation, Model, ModelKind, ModelOptions, Targets};
use roughfit_io::{Dataset, Options, Output};
use roughfit_report::{evaluation_table, model_report};
use roughfit_signature::Transform;
use serde_json::json;

use crate::input::{Input, read, read_with_targets, series};
use crate::output::{check_apart, print, say, spinner};
use crate::predict::{evaluate, scores_json};

/// With no more distinct whole numbers than this, targets could be classes.
const FEW: usize = 20;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Task {
    #[value(aliases = ["class", "classes", "classify"])]
    Classification,
    #[value(aliases = ["number", "numbers", "regress"])]
    Regression,
}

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
    #[arg(long)]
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

/// A model, its training data with a label for each path, and any evaluation with its source.
struct Fitted {
    model: Model,
    dataset: Dataset,
    labels: Vec<String>,
    evaluation: Option<(Evaluation, String)>,
}

impl Fit {
    pub fn run(self, json: bool) -> Result<()> {
        check_apart(
            &[Some(&self.file), self.test.as_ref(), self.targets.as_ref()],
            &[self.out.as_ref(), self.report.as_ref()],
        )?;
        let options = self.input.options();
        let spinner = spinner("Fitting");
        let Fitted { mut model, dataset, labels, mut evaluation } = match self.horizon {
            Some(horizon) => self.forecast(horizon, &options),
            None => self.supervised(&options),
        }?;
        model.columns = [
            options.id.clone(),
            options.time.clone(),
            options.target.clone().filter(|_| self.horizon.is_none()),
        ];
        if let Some(test) = &self.test {
            evaluation =
                Some((evaluate(&model, test, None, options)?, format!("On {}.", name(test))));
        }
        drop(spinner);

        let mut outputs = Vec::new();
        if let (Some(file), Some((evaluation, source))) = (&self.report, &evaluation) {
            outputs.push((
                file,
                model_report(
                    &name(&self.file),
                    &model,
                    (evaluation, source),
                    (series(&dataset), &labels),
                )?,
            ));
        }
        outputs.extend(self.out.iter().map(|file| (file, model.to_json())));
        Output::write_all_or_none(
            outputs.iter().map(|(file, text)| (file.as_path(), text.as_bytes())),
        )?;

        let training = model.training();
        say(format!(
            "Fitted {} features on {} rows: {}.",
            training.features, training.rows, training.description
        ));
        for note in &training.notes {
            say(format!("{}: {note}", self.file.display()));
        }
        if self.out.is_none() {
            say("The model was not saved; give --out to keep it.");
        }
        let mut summary = json!({
            "description": training.description,
            "features": training.features,
            "rows": training.rows,
            "penalty": training.penalty,
        });
        let Some((evaluation, source)) = evaluation else { return print(json, summary, "") };
        say(source);
        summary["scores"] = scores_json(&evaluation)?;
        print(json, summary, evaluation_table(&model, &evaluation)?.text())
    }

    fn forecast(&self, horizon: usize, options: &Options) -> Result<Fitted> {
        let dataset = read(&self.file, &Options { target: None, ..options.clone() })?;
        let channel = match (&options.target, &dataset.channels[..]) {
            (Some(channel), _) | (_, [channel]) => channel,
            (_, channels) => {
                bail!("name the channel to forecast with --target: one of {}", channels.join(", "))
            }
        };
        let (model, evaluation) =
            Model::fit_forecast(series(&dataset), channel, horizon, self.window)
                .context(name(&self.file))?;
        let source =
            "On the last fifth of the series, by a model of what came before it.".to_owned();
        Ok(Fitted { model, dataset, labels: Vec::new(), evaluation: Some((evaluation, source)) })
    }

    fn supervised(&self, options: &Options) -> Result<Fitted> {
        let (kind, (dataset, read)) =
            (self.kind()?, read_with_targets(&self.file, self.targets.as_deref(), options)?);
        let (labels, targets) =
            (read.labels.clone(), self.interpret(read).context(name(&self.file))?);
        let model = Model::fit(series(&dataset), &targets, &kind).context(name(&self.file))?;
        let validate = self.test.is_none() && (self.report.is_some() || self.out.is_none());
        let evaluation = validate
            .then(|| Model::cross_validate(series(&dataset), &targets, &kind))
            .transpose()
            .context("in five-fold validation")?;
        let source = "By five-fold validation on the training file.";
        Ok(Fitted {
            model,
            dataset,
            labels,
            evaluation: evaluation.map(|evaluation| (evaluation, source.to_owned())),
        })
    }

    fn kind(&self) -> Result<ModelKind> {
        let (model, transforms) = (self.model.clone(), self.transforms.clone());
        let Self { depth, least_squares, bandwidth, .. } = *self;
        Ok(ModelOptions { model, depth, transforms, least_squares, bandwidth }.kind()?)
    }

    fn interpret(
        &self,
        roughfit_io::Targets { labels, numbers, classes }: roughfit_io::Targets,
    ) -> Result<Targets> {
        let distinct = labels.iter().collect::<HashSet<_>>().len();
        let first_name = || {
            labels.iter().find(|label| label.parse::<f64>().is_err()).cloned().unwrap_or_default()
        };
        match (self.task.map(|task| task == Task::Classification).or(classes), numbers) {
            (Some(true), _) => Ok(Targets::Classes(labels)),
            (Some(false), None) => bail!("the target `{}` is not a number", first_name()),
            (None, None) if distinct > FEW && 2 * distinct > labels.len() => {
                bail!(
                    "most targets occur once, yet `{}` is not a number; mend it, or give --task \
                     classification",
                    first_name()
                )
            }
            (None, None) => Ok(Targets::Classes(labels)),
            (None, Some(numbers))
                if distinct <= FEW && numbers.iter().all(|number| number.fract() == 0.0) =>
            {
                bail!(
                    "the targets are {distinct} whole numbers; say what they are with --task \
                     classification or --task regression"
                )
            }
            (_, Some(numbers)) => Ok(Targets::Numbers(numbers)),
        }
    }
}

fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
