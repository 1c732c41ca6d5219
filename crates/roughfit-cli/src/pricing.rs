//! `roughfit expect`, `roughfit calibrate` and `roughfit stop`.

use anyhow::Result;
use roughfit_experiment::DatesSpec;
use roughfit_montecarlo::{Bounds, Error, Estimation, Expectation};
use roughfit_report::{Table, with_error};
use serde_json::{Map, Value, json};

use crate::output::{forecast, print, say, spinner};
use crate::source::Source;

/// Find the mean of a formula of the path, with a 95% bound on its error
///
/// A state's name is its final value, and S(0.5) its value at a date. mean(S), min(S) and max(S)
/// run over continuous time. Paths and steps are chosen to meet the tolerance. Options replace the
/// keys of the file's `expect` table.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  roughfit expect model.toml \"max(S - 100, 0)\" --tol 0.01\n  \
                        roughfit expect model.toml \"S > 100\" \"min(S) < 90\" --wrt S,sigma"
)]
pub struct Expect {
    #[command(flatten)]
    source: Source,
    /// Formulas of the path
    formulas: Vec<String>,
    /// The largest absolute error [default: a thousandth of the formula's spread, as the budget allows]
    #[arg(long)]
    tol: Option<f64>,
    /// Also differentiate by these parameters and starts
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    wrt: Vec<String>,
    /// Use this final time instead of the file's
    #[arg(long)]
    horizon: Option<f64>,
    /// The most work, in seconds of one core [default: 600, or 5 without a tolerance]
    #[arg(long, value_name = "SECONDS")]
    budget: Option<f64>,
}

impl Expect {
    pub fn run(self, json: bool) -> Result<()> {
        let mut experiment = self.source.read()?;
        experiment.simulation.horizon = self.horizon.unwrap_or(experiment.simulation.horizon);
        let spec = experiment.expect.get_or_insert_default();
        spec.tol = self.tol.or(spec.tol);
        spec.budget = self.budget.or(spec.budget);
        for (own, given) in [(&mut spec.formulas, self.formulas), (&mut spec.wrt, self.wrt)] {
            if !given.is_empty() {
                *own = given;
            }
        }
        let formulas = spec.formulas.clone();
        let estimation = experiment.estimation().map_err(|error| self.source.locate(error))?;
        let found = with_progress(estimation).map_err(|error| self.source.locate(error))?;

        let mut table = Table::new(["Formula", "Value", "Error"]);
        for (formula, own) in formulas.iter().zip(&found) {
            table.push(row(formula, own.value, own.error));
            for derivative in &own.gradient {
                table.push(row(
                    &format!("  d/d{}", derivative.name),
                    derivative.value,
                    derivative.error,
                ));
            }
            own.notes.iter().for_each(say);
        }
        say(format!("{} paths, of up to {} steps.", found[0].paths, found[0].steps));
        let mut each: Vec<Value> = formulas.iter().zip(&found).map(as_json).collect();
        print(json, if each.len() == 1 { each.remove(0) } else { each.into() }, table.text())
    }
}

fn with_progress(mut estimation: Estimation) -> Result<Vec<Expectation>, Error> {
    let bar = forecast();
    while estimation.advance()? {
        let progress = estimation.progress();
        bar.set_position((100.0 * progress.share) as u64);
        bar.set_message(format!("{} paths", progress.paths));
    }
    estimation.finish()
}

fn row(name: &str, value: f64, error: f64) -> [String; 3] {
    let [value, error] = with_error(value, error);
    [name.to_owned(), value, error]
}

fn as_json((formula, found): (&String, &Expectation)) -> Value {
    let mut gradient = Map::new();
    let mut gradient_error = Map::new();
    for derivative in &found.gradient {
        gradient.insert(derivative.name.clone(), derivative.value.into());
        gradient_error.insert(derivative.name.clone(), derivative.error.into());
    }
    let Expectation { value, error, paths, steps, .. } = found;
    json!({
        "formula": formula, "value": value, "error": error, "gradient": gradient,
        "gradient_error": gradient_error, "paths": paths, "steps": steps,
    })
}

/// Fit an equation's parameters to the prices in the file's `calibrate` table
#[derive(clap::Args)]
#[command(after_help = "Example:\n  roughfit calibrate model.toml --tol 0.005")]
pub struct Calibrate {
    #[command(flatten)]
    source: Source,
    /// The largest absolute error of each of the model's prices
    #[arg(long)]
    tol: Option<f64>,
}

impl Calibrate {
    pub fn run(self, json: bool) -> Result<()> {
        let mut experiment = self.source.read()?;
        if let Some(spec) = &mut experiment.calibrate {
            spec.tol = self.tol.or(spec.tol);
        }
        let spinner = spinner("Calibrating");
        let fit = experiment.calibrate().map_err(|error| self.source.locate(error))?;
        drop(spinner);

        let mut parameters = Table::new(["Parameter", "Value", "Error"]);
        for own in &fit.parameters {
            parameters.push(row(&own.name, own.value, own.error));
        }
        let mut prices = Table::new(["Formula", "Price", "Error", "Quoted"]);
        let mut each = Vec::new();
        for (quote, own) in
            experiment.calibrate.iter().flat_map(|spec| &spec.quotes).zip(&fit.prices)
        {
            prices.push(
                row(&quote.formula, own.value, own.error)
                    .into_iter()
                    .chain([quote.price.to_string()]),
            );
            each.push(json!({"formula": quote.formula, "value": own.value, "error": own.error}));
        }
        fit.notes.iter().for_each(say);
        let text = format!("{}\n{}", parameters.text(), prices.text());
        print(json, json!({"parameters": fit.parameters, "prices": each}), text)
    }
}

/// Bound the value of stopping at the best time, as for an American option
///
/// The value lies from lower - error to upper + error. Options replace the keys of the file's `stop`
/// table.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  roughfit stop model.toml \"exp(-r*t)*max(40 - S, 0)\" --dates 50"
)]
pub struct Stop {
    #[command(flatten)]
    source: Source,
    /// A formula of the time and the states
    reward: Option<String>,
    /// Allow stopping at this many equally spaced times, up to the horizon
    #[arg(long, value_name = "N")]
    dates: Option<usize>,
    /// Or at these times, such as 0,0.5,1
    #[arg(long, value_name = "TIMES", value_delimiter = ',', conflicts_with = "dates")]
    at: Vec<f64>,
    /// Use this final time instead of the file's
    #[arg(long)]
    horizon: Option<f64>,
    /// Learn the rule on this many paths
    #[arg(long)]
    paths: Option<usize>,
}

impl Stop {
    pub fn run(self, json: bool) -> Result<()> {
        let mut experiment = self.source.read()?;
        experiment.simulation.horizon = self.horizon.unwrap_or(experiment.simulation.horizon);
        let spec = experiment.stop.get_or_insert_default();
        let times = (!self.at.is_empty()).then_some(DatesSpec::At(self.at));
        spec.dates = self.dates.map(DatesSpec::Even).or(times).or(spec.dates.take());
        spec.reward = self.reward.or(spec.reward.take());
        spec.paths = self.paths.or(spec.paths);
        let spinner = spinner("Learning when to stop");
        let bounds = experiment.stop().map_err(|error| self.source.locate(error))?;
        drop(spinner);

        let mut table = Table::new(["Bound", "Value", "Error"]);
        table.push(row("lower", bounds.lower, bounds.error));
        table.push(row("upper", bounds.upper, bounds.error));
        say(format!("{} fresh paths, of {} steps.", bounds.paths, bounds.steps));
        bounds.notes.iter().for_each(say);
        let Bounds { lower, upper, error, paths, steps, .. } = bounds;
        print(
            json,
            json!({"lower": lower, "upper": upper, "error": error, "paths": paths, "steps": steps}),
            table.text(),
        )
    }
}
