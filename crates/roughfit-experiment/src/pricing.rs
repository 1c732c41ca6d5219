//! The tables of an experiment file that ask for expectations, a calibration or a stopping problem.

use std::collections::BTreeMap;

use roughfit_montecarlo::{
    Accuracy, Bounds, Calibration, Dates, Estimation, Free, Quote, Stopping, calibrate, stop,
};
use roughfit_sde::Sde;
use serde::{Deserialize, Serialize};

use crate::{Error, Experiment};

/// The `[expect]` table; see [`roughfit_montecarlo::expect`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct ExpectSpec {
    /// Formulas of the path.
    pub formulas: Vec<String>,
    /// The parameters and starts by which to differentiate.
    pub wrt: Vec<String>,
    /// See [`Accuracy::tolerance`].
    pub tol: Option<f64>,
    /// See [`Accuracy::budget`].
    pub budget: Option<f64>,
}

/// The `[calibrate]` table; see [`calibrate`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CalibrateSpec {
    /// Each parameter or start to fit, with its lower and upper bounds.
    pub free: BTreeMap<String, [f64; 2]>,
    /// The prices to match.
    pub quotes: Vec<QuoteSpec>,
    /// For each price; see [`Accuracy::tolerance`].
    pub tol: Option<f64>,
    /// For each horizon, each time that it is priced; see [`Accuracy::budget`].
    pub budget: Option<f64>,
}

/// One of the quotes of `[calibrate]`; see [`Quote`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct QuoteSpec {
    /// A formula of the path.
    pub formula: String,
    /// Its price.
    pub price: f64,
    /// By default, the simulation's.
    pub horizon: Option<f64>,
    /// By default, 1.
    pub weight: Option<f64>,
}

/// The `[stop]` table; see [`stop`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct StopSpec {
    /// A formula of the time and the states.
    pub reward: Option<String>,
    /// When stopping is allowed.
    pub dates: Option<DatesSpec>,
    /// See [`Stopping::paths`].
    pub paths: Option<usize>,
}

/// See [`Dates`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "`dates` must be a whole number of them, or a list of times")]
pub enum DatesSpec {
    /// Their number.
    Even(usize),
    /// Their times.
    At(Vec<f64>),
}

impl Experiment {
    /// The expectations of its `[expect]` table, ready to be run.
    ///
    /// ```
    /// use roughfit_experiment::Experiment;
    ///
    /// let experiment = Experiment::from_toml(r#"
    ///     sde = { equations = ["dX = dW"], calculus = "ito", initial = { X = 0 } }
    ///     simulation = { horizon = 2 }
    ///     expect = { formulas = ["X^2"], tol = 0.001 }
    /// "#)?;
    /// assert!((experiment.estimation()?.finish()?[0].value - 2.0).abs() < 0.002);
    /// # Ok::<(), roughfit_experiment::Error>(())
    /// ```
    pub fn estimation(&self) -> Result<Estimation, Error> {
        let spec = self.expect.clone().unwrap_or_default();
        Error::require(
            !spec.formulas.is_empty(),
            "formulas",
            "must list at least one, in [expect]",
        )?;
        let wrt: Vec<&str> = spec.wrt.iter().map(String::as_str).collect();
        let accuracy = self.accuracy(spec.tol, spec.budget)?;
        Ok(Estimation::new(
            &self.one_equation()?,
            &spec.formulas,
            self.simulation.horizon,
            &wrt,
            &accuracy,
        )?)
    }

    /// Fits its `[calibrate]` table. The parameters come in the order of their names.
    pub fn calibrate(&self) -> Result<Calibration, Error> {
        let missing = Error::Key { key: "[calibrate]", problem: "is missing" };
        let spec = self.calibrate.as_ref().ok_or(missing)?;
        let quote = |own: &QuoteSpec| {
            let horizon = own.horizon.unwrap_or(self.simulation.horizon);
            let mut quote = Quote::new(&own.formula, horizon, own.price);
            quote.weight = own.weight.unwrap_or(quote.weight);
            quote
        };
        let quotes: Vec<Quote> = spec.quotes.iter().map(quote).collect();
        let free: Vec<Free> = spec
            .free
            .iter()
            .map(|(name, &[lower, upper])| Free::new(name, lower..=upper))
            .collect();
        Ok(calibrate(
            &self.one_equation()?,
            &quotes,
            &free,
            &self.accuracy(spec.tol, spec.budget)?,
        )?)
    }

    /// Solves the problem of its `[stop]` table.
    pub fn stop(&self) -> Result<Bounds, Error> {
        let spec = self.stop.clone().unwrap_or_default();
        let missing = |key| Error::Key { key, problem: "is missing from [stop]" };
        let reward = spec.reward.ok_or(missing("reward"))?;
        let dates = match spec.dates.ok_or(missing("dates"))? {
            DatesSpec::Even(count) => Dates::Even(count),
            DatesSpec::At(times) => Dates::At(times),
        };
        let mut stopping = Stopping::new(self.simulation.horizon, dates);
        stopping.seed = self.simulation.seed;
        stopping.hurst = self.simulation.hurst;
        stopping.paths = spec.paths;
        Ok(stop(&self.one_equation()?, &reward, &stopping)?)
    }

    /// Refuses values that differ by path, which would otherwise be passed over.
    fn one_equation(&self) -> Result<Sde, Error> {
        let problem = "of [simulation] differ by path, but a price takes the values of [sde]";
        Error::require(self.simulation.initial.is_empty(), "initial", problem)?;
        Error::require(self.simulation.parameters.is_empty(), "parameters", problem)?;
        self.sde.build()
    }

    fn accuracy(&self, tolerance: Option<f64>, budget: Option<f64>) -> Result<Accuracy, Error> {
        let is_brownian = self.simulation.hurst.is_none_or(|hurst| hurst == 0.5);
        let problem = "must be left out of an expectation; for rough noise, use a Volterra process";
        Error::require(is_brownian, "hurst", problem)?;
        let mut accuracy = Accuracy::default();
        accuracy.tolerance = tolerance;
        accuracy.budget = budget;
        accuracy.seed = self.simulation.seed;
        Ok(accuracy)
    }
}
