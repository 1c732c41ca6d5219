//! Optimal stopping, by backward regression (Longstaff and Schwartz, 2001).
//!
//! The regression gives a rule, and a martingale `M` that hedges the reward `g`. On fresh paths, the
//! mean of `g - M` where the rule stops is a lower bound. That of the largest `g - M` over all dates is
//! an upper bound, whatever the martingale (Rogers, 2002). A poor fit only moves the two apart.

mod basis;
mod hermite;
mod innovations;
mod policy;
mod projection;
mod scenarios;
mod schedule;
mod steps;

use roughfit_sde::Sde;

use self::policy::Policy;
use self::scenarios::{BLOCK, Scenarios};
use crate::parallel::in_parallel;
use crate::statistics::{NORMAL_95, Running};
use crate::tails::{Sizes, unseen};
use crate::{Error, Note};

/// By default the paths that train have about so many dates in all, within these numbers of paths.
const TRAINING_DATES: usize = 4_000_000;
const FEWEST_PATHS: usize = 1 << 13;
const MOST_PATHS: usize = 1 << 17;
/// The bounds are measured on at most this many times as many fresh paths.
const FRESH_ROUNDS: usize = 3;
/// Fewer do, once the sampling error is this share of the reward's usual size.
const ENOUGH: f64 = 5e-4;

/// When stopping is allowed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Dates {
    /// So many equally spaced times, after 0 and up to the horizon.
    Even(usize),
    /// These times, which rise from 0 on. The last is when one must stop.
    At(Vec<f64>),
}

/// A stopping problem's dates and noise. Start from [`Stopping::new`] and change what you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stopping {
    /// The final time.
    pub horizon: f64,
    /// At most 2,000 of them.
    pub dates: Dates,
    /// Runs with different seeds are independent.
    pub seed: u64,
    /// Makes the noise fractional Brownian motion. The dates must then be even.
    pub hurst: Option<f64>,
    /// The paths on which the rule is learned, at least 1,024. By default 8,192 to 131,072, and fewer
    /// the more dates there are.
    pub paths: Option<usize>,
}

impl Stopping {
    /// With Brownian noise, from seed 0.
    pub fn new(horizon: f64, dates: Dates) -> Self {
        Self { horizon, dates, seed: 0, hurst: None, paths: None }
    }
}

/// The value of stopping at the best time lies from `lower - error` to `upper + error`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// What the learned rule earns on fresh paths.
    pub lower: f64,
    /// What no rule can beat.
    pub upper: f64,
    /// A 95% bound on the error of each, from sampling and discretisation together.
    pub error: f64,
    /// The number of fresh paths.
    pub paths: usize,
    /// The steps of each.
    pub steps: usize,
    /// What else its user should know.
    pub notes: Vec<Note>,
}

/// Bounds the largest mean `reward` that can be had by stopping at one of the dates, without seeing
/// the future. The reward is a formula of the time `t` and the states then.
///
/// The rule reads the states. Where the future depends on the past too, as with fractional noise or a
/// Volterra process, it also reads signatures of the noise whose memory fades at several rates.
///
/// ```
/// use roughfit_montecarlo::{Dates, Stopping, stop};
/// use roughfit_sde::{Calculus, Sde};
///
/// let sde = Sde::parse(&["dS = 0.06*S*dt + 0.2*S*dW"], Calculus::Ito, &[("S", 36.0)], &[])?;
/// let mut stopping = Stopping::new(1.0, Dates::Even(50));
/// stopping.paths = Some(16_384);
/// let put = stop(&sde, "exp(-0.06*t)*max(40 - S, 0)", &stopping)?;
/// assert!(put.lower > 4.46 && put.upper < 4.55);
/// # Ok::<(), roughfit_montecarlo::Error>(())
/// ```
pub fn stop(sde: &Sde, reward: &str, stopping: &Stopping) -> Result<Bounds, Error> {
    if let Some(paths) = stopping.paths {
        let allowed = "from 1024 to 10^8";
        Error::require(
            (1024..=100_000_000).contains(&paths),
            "the number of paths",
            allowed,
            paths as f64,
        )?;
    }
    let scenarios = steps::choose(sde, reward, stopping)?;
    let usual = (TRAINING_DATES / scenarios.dates()).clamp(FEWEST_PATHS, MOST_PATHS);
    let blocks = stopping.paths.unwrap_or(usual).div_ceil(BLOCK);
    let policy = Policy::learn(&scenarios, blocks)?;

    let mut fresh = Fresh::default();
    for round in 1..=FRESH_ROUNDS {
        let each = in_parallel(round * blocks..(round + 1) * blocks, |block| {
            Fresh::of(&scenarios, &policy, block)
        })?;
        for own in each {
            fresh.add(own);
        }
        if fresh.error() <= ENOUGH * fresh.sizes.total / fresh.lower.count() as f64 {
            break;
        }
    }
    let formula = reward.to_owned();
    let paths = fresh.lower.count();
    if fresh.sizes.are_heavy_tailed() {
        return Err(Error::HeavyTails { formula, paths });
    }
    let at_once = scenarios.reward_at_start()?.unwrap_or(f64::NEG_INFINITY);
    Ok(Bounds {
        lower: fresh.lower.mean().max(at_once),
        upper: fresh.upper.mean().max(at_once),
        error: fresh.error() + steps::bias(&scenarios, &policy, blocks)?,
        paths,
        steps: scenarios.steps(),
        notes: Vec::from_iter(
            (fresh.sizes.events == 0.0).then_some(Note::NeverVaried { formula, paths }),
        ),
    })
}

/// What fresh paths have shown.
#[derive(Clone, Copy, Default)]
struct Fresh {
    lower: Running,
    upper: Running,
    /// Of the reward where the rule stops.
    sizes: Sizes,
}

impl Fresh {
    fn of(scenarios: &Scenarios<'_>, policy: &Policy, block: usize) -> Result<Self, Error> {
        let mut fresh = Self::default();
        for outcome in policy.follow(&scenarios.block(block)?) {
            fresh.lower.push(outcome.hedged);
            fresh.upper.push(outcome.best_hedged);
            fresh.sizes.add(Sizes::of_one(outcome.reward));
        }
        Ok(fresh)
    }

    fn add(&mut self, other: Self) {
        self.lower.add(other.lower);
        self.upper.add(other.upper);
        self.sizes.add(other.sizes);
    }

    fn error(&self) -> f64 {
        let seen = self.lower.standard_error().max(self.upper.standard_error());
        let size = if self.sizes.events > 0.0 { self.sizes.largest } else { 1.0 };
        let missed = if self.sizes.are_thin() { unseen(size, self.lower.count()) } else { 0.0 };
        NORMAL_95 * seen.hypot(missed)
    }
}
