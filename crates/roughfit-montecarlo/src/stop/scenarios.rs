//! Blocks of paths, as a stopping rule sees them.

use roughfit_path::{Batch, BatchView, Decay, Windows};
use roughfit_sde::{Driver, Formula, Keep, Run, Sde, Settings, Simulator};
use roughfit_signature::{Plan, Word};

use super::Stopping;
use super::innovations::Innovations;
use super::schedule::Schedule;
use crate::Error;

/// The paths of a block.
pub(super) const BLOCK: usize = 256;
/// A value for each of them.
pub(super) type Column = [f64; BLOCK];

/// The number of rates at which memory fades, from one step to this share of all the steps.
const MEMORIES: usize = 4;
const LONGEST_MEMORY: f64 = 0.5;

/// What is known at one date.
#[derive(Clone)]
pub(super) struct View {
    pub reward: Column,
    pub states: Vec<Column>,
    /// Fading signatures of the noise, as (rate, word).
    pub memory: Vec<Column>,
}

/// From one date to the next.
#[derive(Clone)]
pub(super) struct Stage {
    pub innovations: Vec<Column>,
    /// At its end.
    pub view: View,
}

/// Makes any block of paths.
pub(super) struct Scenarios<'a> {
    pub sde: &'a Sde,
    pub settings: Settings,
    reward: Formula,
    text: &'a str,
    schedule: Schedule,
    simulator: Simulator,
    /// The position among the kept points of time 0, and of each later date.
    kept: Vec<usize>,
    innovations: Innovations,
    /// The words to remember, if the states are not enough.
    memory: Option<Plan>,
}

impl<'a> Scenarios<'a> {
    /// Takes the `dates` with no steps between them, and the least number of `steps` in all.
    pub fn new(
        sde: &'a Sde,
        text: &'a str,
        stopping: &Stopping,
        dates: &Schedule,
        steps: usize,
    ) -> Result<Self, Error> {
        let is_even = matches!(stopping.dates, super::Dates::Even(_));
        let steps = if is_even { steps.next_multiple_of(dates.dates()) } else { steps };
        let schedule = dates.refined(steps);
        let hurst = stopping.hurst.filter(|&hurst| hurst != 0.5);
        let remembers = (hurst.is_some() || !sde.is_markov()) && sde.noises() > 0;
        let seen = if remembers { &schedule } else { dates };
        let settings = Settings {
            seed: stopping.seed,
            driver: hurst.map_or(Driver::Brownian, |hurst| Driver::Fractional { hurst }),
            keep: Keep::At(seen.times.clone()),
            ..Settings::new(schedule.horizon(), steps)
        };
        let simulator = Simulator::new(sde, &settings)?;
        let kept = seen.points.clone();
        // Each noise, and that weighted by its age.
        let words =
            (1..=sde.noises()).flat_map(|noise| [Word::from([noise]), Word::from([noise, 0])]);
        let words: Vec<Word> = words.collect();
        Ok(Self {
            sde,
            settings,
            reward: sde.formula(text, stopping.horizon)?,
            text,
            simulator,
            innovations: match hurst {
                Some(hurst) => Innovations::fractional(sde, &schedule, hurst),
                None => Innovations::brownian(sde, &schedule, &kept),
            },
            memory: remembers.then(|| Plan::words(1 + sde.noises(), &words)).transpose()?,
            kept,
            schedule,
        })
    }

    pub fn dates(&self) -> usize {
        self.schedule.dates()
    }

    pub fn steps(&self) -> usize {
        self.simulator.steps()
    }

    pub fn innovations(&self) -> usize {
        self.innovations.count()
    }

    /// The numbers that a block holds.
    pub fn block_size(&self) -> usize {
        let memory = self.memory.as_ref().map_or(0, |plan| MEMORIES * plan.width());
        BLOCK * self.dates() * (1 + self.sde.states().len() + memory + self.innovations())
    }

    /// The reward for stopping at time 0, if that is allowed.
    pub fn reward_at_start(&self) -> Result<Option<f64>, Error> {
        if !self.schedule.may_stop_at_start {
            return Ok(None);
        }
        let starts = self.sde.states().iter().map(|state| self.sde.value(state));
        let starts = starts.collect::<Result<Vec<f64>, _>>()?;
        let reward =
            self.reward.evaluate(1, |_, variable| starts.get(variable).copied().unwrap_or(0.0));
        self.check_finite(&reward)?;
        Ok(Some(reward[0]))
    }

    pub fn run(&self, block: usize) -> Result<Run, Error> {
        completed(self.simulator.run(block * BLOCK..(block + 1) * BLOCK)?)
    }

    /// The paths of a block, stage by stage.
    pub fn block(&self, block: usize) -> Result<Vec<Stage>, Error> {
        self.stages(&self.run(block)?)
    }

    pub fn stages(&self, run: &Run) -> Result<Vec<Stage>, Error> {
        let driver = kept(&run.driver);
        let mut stages = Vec::new();
        for date in 1..=self.dates() {
            let states = columns_at(kept(&run.solution), self.kept[date]);
            let view = View { reward: self.reward(date, &states)?, states, memory: Vec::new() };
            stages.push(Stage { innovations: vec![[0.0; BLOCK]; self.innovations()], view });
        }
        self.write_innovations(driver, &mut stages);
        if let Some(plan) = &self.memory {
            self.write_memory(plan, driver, &mut stages)?;
        }
        Ok(stages)
    }

    /// The reward at each date, of paths that are kept at the same times as these.
    pub fn rewards(&self, run: &Run) -> Result<Vec<Column>, Error> {
        let at = |date: usize| columns_at(kept(&run.solution), self.kept[date]);
        (1..=self.dates()).map(|date| self.reward(date, &at(date))).collect()
    }

    fn reward(&self, date: usize, states: &[Column]) -> Result<Column, Error> {
        let time = self.schedule.date(date);
        let value =
            |path: usize, variable: usize| states.get(variable).map_or(time, |own| own[path]);
        let rewards = self.reward.evaluate(BLOCK, value);
        self.check_finite(&rewards)?;
        Ok(std::array::from_fn(|path| rewards[path]))
    }

    fn check_finite(&self, rewards: &[f64]) -> Result<(), Error> {
        match rewards.iter().all(|reward| reward.is_finite()) {
            true => Ok(()),
            false => Err(Error::Undefined { formula: self.text.to_owned() }),
        }
    }

    fn write_innovations(&self, driver: BatchView<'_>, stages: &mut [Stage]) {
        let steps = self.kept[self.dates()];
        // As (noise, step).
        let mut increments = Vec::new();
        let mut normals = Vec::new();
        for (index, path) in driver.iter().enumerate() {
            increments.clear();
            for channel in 1..path.channels() {
                increments.extend(
                    (0..steps)
                        .map(|step| path.point(step + 1)[channel] - path.point(step)[channel]),
                );
            }
            for (date, stage) in stages.iter_mut().enumerate() {
                let so_far = increments.chunks(steps).map(|own| &own[..self.kept[date + 1]]);
                self.innovations.write(date, so_far, &mut normals);
                for (column, &normal) in stage.innovations.iter_mut().zip(&normals) {
                    column[index] = normal;
                }
            }
        }
    }

    fn write_memory(
        &self,
        plan: &Plan,
        driver: BatchView<'_>,
        stages: &mut [Stage],
    ) -> Result<(), Error> {
        let steps = self.kept[self.dates()];
        let longest = (LONGEST_MEMORY * steps as f64).max(MEMORIES as f64);
        for rate in 0..MEMORIES {
            let span = longest.powf(rate as f64 / (MEMORIES - 1) as f64);
            let table = plan.along(driver, Windows::Fading(Decay::new((-1.0 / span).exp())?))?;
            for (stage, point) in stages.iter_mut().zip(&self.kept[1..]) {
                for word in 0..plan.width() {
                    let value = |path: usize| {
                        table.values()[(path * steps + point - 1) * plan.width() + word]
                    };
                    stage.view.memory.push(std::array::from_fn(value));
                }
            }
        }
        Ok(())
    }
}

/// Refuses a run in which some path failed.
pub(super) fn completed(run: Run) -> Result<Run, Error> {
    Error::check_paths(run.tally())?;
    Ok(run)
}

pub(super) fn kept(points: &Option<Batch>) -> BatchView<'_> {
    points.as_ref().expect("the dates are kept").view()
}

/// Each channel at one point.
fn columns_at(paths: BatchView<'_>, point: usize) -> Vec<Column> {
    let channels = paths.channels();
    let per_path = paths.values().len() / BLOCK;
    let column = |channel: usize| {
        std::array::from_fn(|path| paths.values()[path * per_path + point * channels + channel])
    };
    (0..channels).map(column).collect()
}
