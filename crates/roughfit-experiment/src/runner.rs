//! Running an experiment: simulate a block of paths, take its features, fold them in, drop them.

mod finish;
mod kernel;
mod rows;

use std::ops::{ControlFlow, Range};

use roughfit_model::MAX_KERNEL_PATHS;
use roughfit_regression::{LeastSquares, Matrix, StreamingLeastSquares};
use roughfit_sde::{Formula, Keep, Settings, Simulator, Statistics};

pub use self::rows::{Explanation, Rows};
use crate::features::FeatureSet;
use crate::{Counts, Error, Experiment, FeatureKind, Partial, Solver};

/// Training folds, where there is a penalty to choose.
const FOLDS: usize = 5;
/// A block holds about this many features, and takes at most about this many steps.
const BLOCK_VALUES: usize = 1 << 22;
const BLOCK_STEPS: usize = 1 << 25;

/// An experiment, checked and ready to run any range of its paths.
///
/// ```
/// use std::ops::ControlFlow;
/// use roughfit_experiment::{Experiment, Runner};
///
/// let runner = Runner::new(&Experiment::table1())?;
/// let first = runner.run_range(0..1000, |_| ControlFlow::Continue(()))?;
/// let second = runner.run_range(1000..1600, |_| ControlFlow::Continue(()))?;
/// assert_eq!(runner.finish(&first.merge(second)?)?.counts.test, 800);
/// # Ok::<(), roughfit_experiment::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Runner {
    experiment: Experiment,
    states: usize,
    /// The names of the driver's channels: time, and then the noises.
    channels: Vec<String>,
    /// One keeps whole paths. The other keeps what the formulas read, to filter cheaply.
    whole: Simulator,
    brief: Simulator,
    target: Formula,
    filter: Option<Formula>,
    sets: Vec<FeatureSet>,
    /// Paths below this index train.
    train: usize,
}

impl Runner {
    /// Checks the whole description, and simulates nothing yet.
    pub fn new(experiment: &Experiment) -> Result<Self, Error> {
        let Experiment { simulation, regression: spec, .. } = experiment;
        let sde = experiment.sde.build()?;
        simulation.check_steps()?;
        let settings = simulation.settings();
        Error::require(!spec.target.trim().is_empty(), "target", "is missing from [regression]")?;
        Error::require(!spec.features.is_empty(), "features", "needs at least one kind")?;
        Error::require(spec.train > 0.0 && spec.train < 1.0, "train", "must be between 0 and 1")?;
        Error::require(
            spec.failed_target.is_none_or(f64::is_finite),
            "failed_target",
            "must be finite",
        )?;
        Error::require(
            spec.penalties.is_none() || spec.solver != Solver::LeastSquares,
            "penalties",
            "needs a solver with a penalty",
        )?;
        Error::require(sde.noises() > 0, "equations", "have no noise to regress on")?;
        Error::require(
            (4..=1 << 50).contains(&simulation.paths),
            "paths",
            "must be from 4 to 2^50",
        )?;

        simulation.check_repeats()?;
        let unseen = "cannot differ by path in a regression, whose features do not see it";
        Error::require(simulation.initial.is_empty(), "initial", unseen)?;
        Error::require(simulation.parameters.is_empty(), "parameters", unseen)?;

        let mut variables = sde.states().to_vec();
        for statistic in ["mean", "min", "max"] {
            variables.extend(sde.states().iter().map(|state| format!("{statistic}({state})")));
        }
        let mut parameters: Vec<(&str, f64)> =
            sde.parameters().iter().map(|(name, value)| (name.as_str(), *value)).collect();
        parameters.extend([("T", simulation.horizon), ("t", simulation.horizon)]);
        let formula = |text: &str| Formula::parse(text, &variables, &parameters);
        let target = formula(&spec.target)?;
        let filter = spec.filter.as_deref().map(formula).transpose()?;
        let states = sde.states().len();
        let read = || filter.iter().chain([&target]).flat_map(Formula::variables);
        let [mean, min, max] = [1, 2, 3].map(|kind| read().any(|index| index / states == kind));
        let statistics = Statistics { mean, min, max };
        let simulator =
            |keep| Simulator::new(&sde, &Settings { keep, statistics, ..settings.clone() });
        let whole = simulator(Keep::Every(1))?;
        let brief = simulator(Keep::Terminal)?;

        // A pair stays on one side: its paths are mirror images.
        let unit = 1 + usize::from(simulation.antithetic);
        let train = (spec.train * simulation.paths as f64).round() as usize / unit * unit;
        let channels = [vec!["t".to_owned()], sde.noise_names()].concat();
        let mut sets = Vec::new();
        for kind in &spec.features {
            match kind {
                FeatureKind::Increments => {
                    sets.push(FeatureSet::increments(experiment, channels.len()))
                }
                FeatureKind::Signature => {
                    sets.push(FeatureSet::signatures(experiment, channels.len(), train)?)
                }
                FeatureKind::LogSignature => {
                    sets.push(FeatureSet::log_signatures(experiment, channels.len(), train)?)
                }
                FeatureKind::Kernel if train > MAX_KERNEL_PATHS => {
                    return Err(roughfit_model::Error::TooManyKernelPaths { paths: train }.into());
                }
                FeatureKind::Kernel => {}
            }
        }
        Ok(Self {
            experiment: experiment.clone(),
            states,
            channels,
            whole,
            brief,
            target,
            filter,
            sets,
            train,
        })
    }

    /// Makes the experiment's paths, keeping every point.
    pub fn simulator(&self) -> &Simulator {
        &self.whole
    }

    /// The indices of the test paths. Those before them train.
    pub fn test_paths(&self) -> Range<usize> {
        self.train..self.experiment.simulation.paths
    }

    /// Runs some of the paths. `progress` hears how many more are done, and may cancel.
    pub fn run_range(
        &self,
        range: Range<usize>,
        mut progress: impl FnMut(usize) -> ControlFlow<()>,
    ) -> Result<Partial, Error> {
        if range.end > self.experiment.simulation.paths {
            return Err(Error::Partial { problem: "would go past the experiment's paths" });
        }
        let folds =
            if self.experiment.regression.solver == Solver::LeastSquares { 1 } else { FOLDS };
        let state = |set: &FeatureSet| {
            vec![StreamingLeastSquares::new(LeastSquares::default(), set.width(), 1); folds + 1]
        };
        let mut partial = Partial {
            experiment: self.experiment.to_toml(),
            ranges: vec![range.clone()],
            counts: Counts::default(),
            train_sum: 0.0,
            test_targets: StreamingLeastSquares::new(LeastSquares::default(), 1, 1),
            states: self.sets.iter().map(state).collect(),
        };
        let width = self.sets.iter().fold(1_usize, |width, set| width.saturating_add(set.width()));
        // Folding in is efficient only with several rows for each column.
        let rows_wanted = (BLOCK_VALUES / width).max((6 * width).min(4 * BLOCK_VALUES / width));
        let block = rows_wanted.min(BLOCK_STEPS / self.whole.steps()).clamp(64, 1 << 16);
        let mut rows = Rows::default();
        let mut first = range.start;
        while first < range.end {
            let end = range.end.min(first + block).min(if first < self.train {
                self.train
            } else {
                usize::MAX
            });
            self.fill_rows(first..end, &mut rows)?;
            self.fold_in(&rows, first < self.train, &mut partial)?;
            if progress(end - first).is_break() {
                return Err(Error::Cancelled);
            }
            first = end;
        }
        Ok(partial)
    }

    fn fold_in(&self, rows: &Rows, trains: bool, partial: &mut Partial) -> Result<(), Error> {
        partial.counts += rows.counts;
        if trains {
            partial.train_sum += rows.targets.iter().sum::<f64>();
        } else {
            partial.test_targets.push(
                Matrix::column(&rows.targets),
                Matrix::column(&rows.targets),
                None,
            )?;
        }
        for ((set, x), states) in self.sets.iter().zip(&rows.features).zip(&mut partial.states) {
            let x = Matrix::new(x, set.width())?;
            let y = Matrix::column(&rows.targets);
            match states.as_mut_slice() {
                [.., test] if !trains => test.push(x, y, None)?,
                [only, _] => only.push(x, y, None)?,
                folds => {
                    for (row, path) in rows.paths.iter().enumerate() {
                        folds[path / 2 % FOLDS].push(
                            x.slice(row..row + 1),
                            y.slice(row..row + 1),
                            None,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }
}
