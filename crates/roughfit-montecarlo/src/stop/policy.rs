//! A stopping rule with its hedge: learning them backwards, and following them forwards.
//!
//! The hedge over a stage is `sum over j of Z_j H_j`, where each `H_j` is a Hermite polynomial of the
//! innovations. `Z_j` is the regression of `H_j` times the change in the value (Belomestny, Bender and
//! Schoenmakers, 2009). Taking the hedge off what a path earns also leaves the rule far less noise.

use roughfit_compute::require_memory;

use super::basis::Basis;
use super::hermite::Hermite;
use super::projection::{Combinations, Gram, inner_products, total};
use super::scenarios::{BLOCK, Column, Scenarios, Stage, View};
use crate::Error;
use crate::parallel::in_parallel;

/// What is done at the start of a stage.
struct Decision {
    basis: Basis,
    /// The value of going on.
    continuation: Combinations,
    /// The least reward that any training path had at the stage's end. Going on is worth that much.
    floor: f64,
    /// A target for each Hermite polynomial.
    hedge: Combinations,
}

pub(super) struct Policy {
    /// For each stage. The first starts at time 0, where there is only the hedge to choose.
    decisions: Vec<Decision>,
    hermite: Hermite,
}

/// How one path fared.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    has_stopped: bool,
    /// The reward where the rule stopped.
    pub reward: f64,
    /// That less the hedge's gains so far.
    pub hedged: f64,
    /// The most that this was at any date.
    pub best_hedged: f64,
}

/// A block of training paths, at the end of the stage that is being learned.
struct Training {
    stages: Vec<Stage>,
    /// The fitted value.
    value: Column,
    /// What the rule earns from here on, less the hedge's gains.
    earned: Column,
}

impl Policy {
    /// Learns from the first so many blocks.
    pub fn learn(scenarios: &Scenarios<'_>, blocks: usize) -> Result<Self, Error> {
        require_memory::<f64>(&[blocks, scenarios.block_size()])?;
        let mut training = in_parallel(0..blocks, |block| {
            let stages = scenarios.block(block)?;
            let last = stages[stages.len() - 1].view.reward;
            Ok(Training { stages, value: last, earned: last })
        })?;
        let hermite = Hermite::new(scenarios.innovations());
        let mut decisions = Vec::new();
        for stage in (0..scenarios.dates()).rev() {
            let decision = Decision::learn(&mut training, stage, &hermite)?;
            in_parallel(&mut training, |block| {
                decision.step_back(block, stage);
                Ok(())
            })?;
            decisions.push(decision);
        }
        decisions.reverse();
        Ok(Self { decisions, hermite })
    }

    /// Each path's outcome.
    pub fn follow(&self, stages: &[Stage]) -> Vec<Outcome> {
        let unstopped = Outcome {
            has_stopped: false,
            reward: 0.0,
            hedged: 0.0,
            best_hedged: f64::NEG_INFINITY,
        };
        let mut outcomes = vec![unstopped; BLOCK];
        let mut gains = [0.0; BLOCK];
        let mut basis = vec![[1.0; BLOCK]];
        for (index, stage) in stages.iter().enumerate() {
            let gained =
                gain(&self.decisions[index].hedge, &basis, &self.hermite.of(&stage.innovations));
            let mut continuation = [f64::NEG_INFINITY; BLOCK];
            if let Some(next) = self.decisions.get(index + 1) {
                basis = next.basis.of(&stage.view);
                continuation = next.value_of_going_on(&basis);
            }
            for (path, outcome) in outcomes.iter_mut().enumerate() {
                gains[path] += gained[path];
                let reward = stage.view.reward[path];
                let hedged = reward - gains[path];
                outcome.best_hedged = outcome.best_hedged.max(hedged);
                if !outcome.has_stopped && reward > continuation[path] {
                    *outcome = Outcome { has_stopped: true, reward, hedged, ..*outcome };
                }
            }
        }
        outcomes
    }
}

impl Training {
    /// At the start of a stage. The first has none, and its basis reads none.
    fn view(&self, stage: usize) -> &View {
        &self.stages[stage.saturating_sub(1)].view
    }
}

/// The regressions of one stage.
struct Lesson<'a> {
    stage: usize,
    basis: &'a Basis,
    hermite: &'a Hermite,
    gram: Gram,
}

impl Lesson<'_> {
    fn functions(&self, block: &Training) -> Vec<Column> {
        self.basis.of(block.view(self.stage))
    }

    fn polynomials(&self, block: &Training) -> Vec<Column> {
        self.hermite.of(&block.stages[self.stage].innovations)
    }

    /// Regresses some targets, which are made from a block and its basis functions.
    fn fit(
        &self,
        training: &mut [Training],
        targets: impl Fn(&mut Training, &[Column]) -> Vec<Column> + Sync,
    ) -> Result<Combinations, Error> {
        self.gram.fit(&total(training, |block| {
            let functions = self.functions(block);
            inner_products(&functions, &targets(block, &functions))
        })?)
    }

    /// A product with a polynomial is as noisy as what it multiplies. So the linear polynomials go first,
    /// and then all of them fit what those have left.
    fn fit_hedge(&self, training: &mut [Training]) -> Result<Combinations, Error> {
        let mean_value = self.fit(training, |block, _| vec![block.value])?;
        let mut hedge = Combinations::default();
        for count in [self.hermite.linear(), self.hermite.count()] {
            let more = self.fit(training, |block, functions| {
                let mean = mean_value.of(functions)[0];
                let mut polynomials = self.polynomials(block);
                polynomials.truncate(count);
                let gained = gain(&hedge, functions, &polynomials);
                let left = |path: usize| block.value[path] - mean[path] - gained[path];
                polynomials
                    .iter()
                    .map(|own| std::array::from_fn(|path| own[path] * left(path)))
                    .collect()
            })?;
            hedge.add(&more);
        }
        Ok(hedge)
    }

    /// Also takes the hedge's gains over the stage off what the paths earn.
    fn fit_continuation(
        &self,
        training: &mut [Training],
        hedge: &Combinations,
    ) -> Result<Combinations, Error> {
        self.fit(training, |block, functions| {
            let gained = gain(hedge, functions, &self.polynomials(block));
            block.earned = std::array::from_fn(|path| block.earned[path] - gained[path]);
            vec![block.earned]
        })
    }
}

impl Decision {
    fn learn(training: &mut [Training], stage: usize, hermite: &Hermite) -> Result<Self, Error> {
        let basis = match stage {
            0 => Basis::default(),
            _ => Basis::suited_to(training.iter().map(|block| block.view(stage))),
        };
        let gram = Gram::new(total(training, |block| {
            let functions = basis.of(block.view(stage));
            inner_products(&functions, &functions)
        })?);
        let lesson = Lesson { stage, basis: &basis, hermite, gram };
        let hedge = lesson.fit_hedge(training)?;
        let continuation = lesson.fit_continuation(training, &hedge)?;
        let later_rewards = training.iter().flat_map(|block| block.stages[stage].view.reward);
        Ok(Self { basis, continuation, floor: later_rewards.fold(f64::INFINITY, f64::min), hedge })
    }

    /// Moves a block of training paths back to the start of this decision's stage.
    fn step_back(&self, block: &mut Training, stage: usize) {
        let going_on = self.value_of_going_on(&self.basis.of(block.view(stage)));
        let rewards = block.view(stage).reward;
        for path in 0..BLOCK {
            block.value[path] = rewards[path].max(going_on[path]);
            if rewards[path] > going_on[path] {
                block.earned[path] = rewards[path];
            }
        }
    }

    fn value_of_going_on(&self, basis: &[Column]) -> Column {
        self.continuation.of(basis)[0].map(|value| value.max(self.floor))
    }
}

/// What a `hedge` gains over a stage.
fn gain(hedge: &Combinations, basis: &[Column], polynomials: &[Column]) -> Column {
    let mut gains = [0.0; BLOCK];
    for (holding, polynomial) in hedge.of(basis).iter().zip(polynomials) {
        for (gain, (holding, polynomial)) in gains.iter_mut().zip(holding.iter().zip(polynomial)) {
            *gain += holding * polynomial;
        }
    }
    gains
}
