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
use crate::statistics::in_parallel;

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
            decisions.push(Decision::learn(&mut training, stage, &hermite)?);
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

impl Decision {
    /// Learns a stage, and moves the `training` paths back to its start.
    fn learn(training: &mut [Training], stage: usize, hermite: &Hermite) -> Result<Self, Error> {
        let basis = match stage {
            0 => Basis::default(),
            _ => Basis::suited_to(training.iter().map(|block| block.view(stage))),
        };
        let functions = |block: &Training| basis.of(block.view(stage));
        let polynomials = |block: &Training| hermite.of(&block.stages[stage].innovations);

        let products = in_parallel(&*training, |block| {
            let own = functions(block);
            Ok((inner_products(&own, &own), inner_products(&own, &[block.value])))
        })?;
        let (with_itself, with_value) = products.into_iter().unzip();
        let gram = Gram::new(total(with_itself));
        let mean_value = gram.fit(&total(with_value))?;

        // A product with a polynomial is as noisy as what it multiplies. So each pass fits what the hedge
        // so far has left, and the higher polynomials wait until the linear ones have taken the most.
        let mut hedge = Combinations::default();
        let linear = training[0].stages[stage].innovations.len();
        for count in [linear, usize::MAX] {
            let more = gram.fit(&total(in_parallel(&*training, |block| {
                let own = functions(block);
                let mean = mean_value.of(&own)[0];
                let mut targets = polynomials(block);
                targets.truncate(count);
                let gained = gain(&hedge, &own, &targets);
                let left: Column =
                    std::array::from_fn(|path| block.value[path] - mean[path] - gained[path]);
                for target in &mut targets {
                    *target = std::array::from_fn(|path| target[path] * left[path]);
                }
                Ok(inner_products(&own, &targets))
            })?))?;
            hedge.add(&more);
        }

        let continuation = gram.fit(&total(in_parallel(&mut *training, |block| {
            let own = functions(block);
            let gained = gain(&hedge, &own, &polynomials(block));
            block.earned = std::array::from_fn(|path| block.earned[path] - gained[path]);
            Ok(inner_products(&own, &[block.earned]))
        })?))?;

        let later_rewards = training.iter().flat_map(|block| block.stages[stage].view.reward);
        let floor = later_rewards.fold(f64::INFINITY, f64::min);
        let decision = Self { basis, continuation, floor, hedge };
        in_parallel(training, |block| {
            let going_on = decision.value_of_going_on(&decision.basis.of(block.view(stage)));
            let rewards = block.view(stage).reward;
            for path in 0..BLOCK {
                block.value[path] = rewards[path].max(going_on[path]);
                if rewards[path] > going_on[path] {
                    block.earned[path] = rewards[path];
                }
            }
            Ok(())
        })?;
        Ok(decision)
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
