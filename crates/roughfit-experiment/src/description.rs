//! An experiment as data.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use roughfit_path::Transform;
use roughfit_sde::{Driver, Keep, Scheme, Settings, Sweep, nearest};
use serde::{Deserialize, Serialize};

use crate::{CalibrateSpec, Error, ExpectSpec, Outcome, Runner, SdeSpec, StopSpec};

/// Each repeat keeps its outcome, with all of its coefficients.
const MAX_REPEATS: usize = 10_000;

/// Simulate an equation, then regress a target on features of the driver `(t, W1, W2, ...)`.
///
/// ```
/// use roughfit_experiment::Experiment;
///
/// let experiment = Experiment::from_toml(r#"
///     sde = { equations = ["dX = -X*dt + dW"], calculus = "ito", initial = { X = 0 } }
///     simulation = { horizon = 1, steps = 50, paths = 400 }
///     regression = { target = "max(X)", depths = [3] }
/// "#)?;
/// assert!(experiment.run()?.fits[1].scores.r2 > 0.7);
/// # Ok::<(), roughfit_experiment::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Experiment {
    /// The equation.
    pub sde: SdeSpec,
    /// How to simulate it.
    pub simulation: SimulationSpec,
    /// What to learn. It may be left out of a file that is only simulated.
    #[serde(default)]
    pub regression: RegressionSpec,
    /// For [`Experiment::estimation`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<ExpectSpec>,
    /// For [`Experiment::calibrate`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calibrate: Option<CalibrateSpec>,
    /// For [`Experiment::stop`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<StopSpec>,
}

/// The `[simulation]` table. [`Settings`] describes most of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SimulationSpec {
    /// The final time.
    pub horizon: f64,
    /// The number of steps. Expectations and stopping choose their own, and need none.
    #[serde(default)]
    pub steps: usize,
    /// The number of paths, training and test together. Nor do they need this.
    #[serde(default)]
    pub paths: usize,
    /// 0 by default.
    #[serde(default)]
    pub seed: u64,
    /// By default, the one that suits the equation.
    pub scheme: Option<Scheme>,
    /// Makes the driver fractional Brownian motion.
    pub hurst: Option<f64>,
    /// Whether paths come in antithetic pairs.
    #[serde(default)]
    pub antithetic: bool,
    /// The size at which a path has exploded.
    pub bound: Option<f64>,
    /// The number of runs, with consecutive seeds. 1 by default, and at most 10,000.
    pub repeats: Option<usize>,
    /// For [`Experiment::sweep`]: the times at which to keep the paths. By default, all of the grid's.
    pub keep: Option<Vec<f64>>,
    /// For the same: starts, with a value for each path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub initial: BTreeMap<String, Vec<f64>>,
    /// For the same: parameters, with a value for each path.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, Vec<f64>>,
    /// For the same: the parameters and starts by which to differentiate the paths.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub wrt: Vec<String>,
}

/// A family of features of the driver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FeatureKind {
    /// Each noise's increment over each step.
    Increments,
    /// The signature, at each depth.
    Signature,
    /// The log signature in the `words` basis, at each depth.
    LogSignature,
    /// The untruncated signature kernel with each training path, of which there may be 10,000. It
    /// is always fitted by ridge, and comes last. Its cost is the square of paths times steps.
    Kernel,
}

/// How to fit. A penalty is chosen by five-fold validation within the training paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Solver {
    /// No penalty; the shortest answer where it is not unique.
    LeastSquares,
    /// A squared penalty on standardised features.
    Ridge,
    /// An absolute penalty on standardised features.
    Lasso,
    /// A mix of both, by `l1_ratio`.
    ElasticNet,
}

/// The `[regression]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
#[non_exhaustive]
pub struct RegressionSpec {
    /// A formula of the final states, of `mean(Y)`, `min(Y)` and `max(Y)` over the grid, of the
    /// parameters and of the horizon `T`.
    pub target: String,
    /// A formula of the same. Paths on which it is 0, or false, are left out.
    pub filter: Option<String>,
    /// The target of paths that explode or leave the domain. Without it, they are left out.
    pub failed_target: Option<f64>,
    /// By default, increments and signatures.
    pub features: Vec<FeatureKind>,
    /// By default, 2 and 4.
    pub depths: Vec<usize>,
    /// Applied to the driver before its signature is taken.
    pub transforms: Vec<Transform>,
    /// By default, least squares.
    pub solver: Solver,
    /// The penalties to choose from, instead of a range that follows the data.
    pub penalties: Option<Vec<f64>>,
    /// For the elastic net. By default, a half.
    pub l1_ratio: f64,
    /// The share of paths, the first by index, that train. By default, a half.
    pub train: f64,
}

impl Default for RegressionSpec {
    fn default() -> Self {
        Self {
            target: String::new(),
            filter: None,
            failed_target: None,
            features: vec![FeatureKind::Increments, FeatureKind::Signature],
            depths: vec![2, 4],
            transforms: Vec::new(),
            solver: Solver::LeastSquares,
            penalties: None,
            l1_ratio: 0.5,
            train: 0.5,
        }
    }
}

impl Experiment {
    /// The experiment behind the paper's Table 1.
    pub fn table1() -> Self {
        Self::from_toml(include_str!("../experiments/table1.toml")).expect("the file is valid")
    }

    /// The experiment behind the paper's Table 2.
    pub fn table2() -> Self {
        Self::from_toml(include_str!("../experiments/table2.toml")).expect("the file is valid")
    }

    /// Reads an experiment file's text.
    pub fn from_toml(text: &str) -> Result<Self, Error> {
        toml::from_str(text).map_err(|error| {
            let mut problem = error.message().trim_end().to_owned();
            // serde quotes the unknown name, and then those that it expected.
            let quoted: Vec<&str> = error.message().split('`').skip(1).step_by(2).collect();
            if let (true, [typed, expected @ ..]) = (problem.starts_with("unknown"), &quoted[..])
                && let Some(close) = nearest(typed, expected.iter().copied())
            {
                problem = format!("unknown name `{typed}`; did you mean `{close}`?");
            }
            let before =
                &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
            let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
            Error::Toml { line: before.matches('\n').count() + 1, column, problem }
        })
    }

    /// The text of an experiment file with every setting spelled out.
    pub fn to_toml(&self) -> String {
        toml::to_string(self).expect("every field has a TOML form")
    }

    /// Its paths, to be simulated with no regression. `keep` overrides the file's.
    pub fn sweep(&self, keep: Option<Keep>) -> Result<Sweep<'_>, Error> {
        let simulation = &self.simulation;
        simulation.check_steps()?;
        let own = simulation.keep.clone().map_or(Keep::Every(1), Keep::At);
        let settings = Settings {
            keep: keep.unwrap_or(own),
            sensitivities: simulation.wrt.clone(),
            ..simulation.settings()
        };
        let by_path = simulation.initial.iter().chain(&simulation.parameters);
        let values: Vec<_> = by_path.map(|(name, own)| (name.as_str(), own.as_slice())).collect();
        Ok(Sweep::new(&self.sde.build()?, &settings, 0..simulation.paths, &values)?)
    }

    /// Runs once, with the experiment's own seed.
    pub fn run(&self) -> Result<Outcome, Error> {
        self.run_with(&mut |_| ControlFlow::Continue(()))
    }

    fn run_with(
        &self,
        progress: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Outcome, Error> {
        let runner = Runner::new(self)?;
        runner.finish(&runner.run_range(0..self.simulation.paths, progress)?)
    }

    /// Runs each repeat. `progress` hears how many more paths are done, and may cancel.
    pub fn run_repeats(
        &self,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Vec<Outcome>, Error> {
        let repeats = self.simulation.repeats.unwrap_or(1);
        self.simulation.check_repeats()?;
        let mut experiment = self.clone();
        let seeds = (0..repeats as u64).map(|repeat| self.simulation.seed.wrapping_add(repeat));
        let outcomes = seeds.map(|seed| {
            experiment.simulation.seed = seed;
            experiment.run_with(&mut progress)
        });
        outcomes.collect()
    }
}

impl SimulationSpec {
    pub(crate) fn check_steps(&self) -> Result<(), Error> {
        Error::require(
            self.steps > 0,
            "steps",
            "of [simulation] must give the number of steps, at least 1",
        )
    }

    pub(crate) fn check_repeats(&self) -> Result<(), Error> {
        let fits = self.repeats.is_none_or(|repeats| (1..=MAX_REPEATS).contains(&repeats));
        Error::require(fits, "repeats", "must be from 1 to 10,000")
    }

    /// The settings that this describes, keeping final values.
    pub fn settings(&self) -> Settings {
        let &Self { seed, scheme, antithetic, bound, .. } = self;
        let driver = self.hurst.map_or(Driver::Brownian, |hurst| Driver::Fractional { hurst });
        Settings {
            seed,
            scheme,
            antithetic,
            bound,
            driver,
            ..Settings::new(self.horizon, self.steps)
        }
    }
}
