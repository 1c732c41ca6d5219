//! Choosing the steps between dates, and measuring the bias that they leave.
//!
//! Both compare the same paths on a grid and on that grid halved.

use roughfit_path::Batch;
use roughfit_sde::{Driver, Keep, Run, Sampler, Sampling, Sde, Settings, Simulator};

use super::Stopping;
use super::policy::{Outcome, Policy};
use super::scenarios::{BLOCK, Column, Scenarios, completed, kept};
use super::schedule::Schedule;
use crate::Error;
use crate::parallel::in_parallel;
use crate::statistics::{NORMAL_95, Running};

/// Steps are added until the bias at every date is below this share of the reward's usual size, or
/// there are so many.
const SMALL_BIAS: f64 = 1e-3;
const MOST_STEPS: usize = 1024;
/// A sampler's coarsest grid has steps this many times too long.
const COARSENESS: usize = 4;
/// The blocks of paths that choose the steps, and the most that measure the bias.
const PILOT_BLOCKS: usize = 32;
const BIAS_BLOCKS: usize = 128;
/// The bias is at most this many times the change at a halving: 2 at first order, and more at order 1/2, as
/// where the noise is rough or a boundary is checked at the steps alone.
const BIAS_PER_CHANGE: f64 = 2.0;
const ROUGH_BIAS_PER_CHANGE: f64 = 3.5;

/// The problem on the coarsest grid that serves.
pub(super) fn choose<'a>(
    sde: &'a Sde,
    reward: &'a str,
    stopping: &Stopping,
) -> Result<Scenarios<'a>, Error> {
    let dates = Schedule::of(stopping)?;
    sde.formula(reward, stopping.horizon)?;
    // On longer steps than these, both grids would be subdivided alike, and seem to agree.
    let mut steps = match stopping.hurst {
        Some(hurst) if hurst != 0.5 => dates.dates(),
        _ => COARSENESS * Sampler::new(sde, &["0"], &Sampling::new(dates.horizon()))?.steps(),
    };
    loop {
        let scenarios = Scenarios::new(sde, reward, stopping, &dates, steps)?;
        if 2 * scenarios.steps() > MOST_STEPS {
            return Ok(scenarios);
        }
        let excess = excess_of_bias(&scenarios)?;
        if excess <= 1.0 {
            return Ok(scenarios);
        }
        let factor = (excess.ceil() as usize).min(MOST_STEPS / scenarios.steps());
        steps = factor * scenarios.steps();
    }
}

/// The largest bias at any date that chance does not explain, as a multiple of a small one.
fn excess_of_bias(scenarios: &Scenarios<'_>) -> Result<f64, Error> {
    let halver = Halver::new(scenarios)?;
    let mut changes = vec![Running::default(); scenarios.dates()];
    let mut sizes = changes.clone();
    let of_block = |block: usize| {
        let pair = halver.pair(scenarios, block)?;
        let of_date = |(coarse, fine): (&Column, &Column)| {
            let change: Column = std::array::from_fn(|path| fine[path] - coarse[path]);
            (Running::of(&change), Running::of(&fine.map(f64::abs)))
        };
        Ok(scenarios
            .rewards(&pair.coarse)?
            .iter()
            .zip(&scenarios.rewards(&pair.fine)?)
            .map(of_date)
            .collect::<Vec<_>>())
    };
    for block in in_parallel(0..PILOT_BLOCKS, of_block)? {
        for (date, (change, size)) in block.into_iter().enumerate() {
            changes[date].add(change);
            sizes[date].add(size);
        }
    }
    let sure = |change: &Running| change.mean().abs() - NORMAL_95 * change.standard_error();
    let largest = changes.iter().map(sure).fold(0.0, f64::max);
    let size = sizes.iter().map(|size| size.mean()).fold(f64::MIN_POSITIVE, f64::max);
    Ok(halver.bias_per_change * largest / size / SMALL_BIAS)
}

/// A bound on what finer grids would change in either bound of a `policy`, learned on so many `blocks`.
pub(super) fn bias(
    scenarios: &Scenarios<'_>,
    policy: &Policy,
    blocks: usize,
) -> Result<f64, Error> {
    let halver = Halver::new(scenarios)?;
    let of_block = |block: usize| {
        let pair = halver.pair(scenarios, block)?;
        let coarse = policy.follow(&scenarios.stages(&pair.coarse)?);
        let fine = policy.follow(&scenarios.stages(&pair.fine)?);
        let change = |of: fn(&Outcome) -> f64| {
            Running::of(
                &fine
                    .iter()
                    .zip(&coarse)
                    .map(|(fine, coarse)| of(fine) - of(coarse))
                    .collect::<Vec<_>>(),
            )
        };
        Ok((change(|own| own.hedged), change(|own| own.best_hedged)))
    };
    let mut of_lower = Running::default();
    let mut of_upper = Running::default();
    for (lower, upper) in in_parallel(blocks..blocks + blocks.min(BIAS_BLOCKS), of_block)? {
        of_lower.add(lower);
        of_upper.add(upper);
    }
    let bound = |change: Running| change.mean().abs() + change.standard_error();
    Ok(halver.bias_per_change * bound(of_lower).max(bound(of_upper)))
}

/// Runs paths on a problem's grid and on that grid halved.
struct Halver {
    fine: Simulator,
    is_fractional: bool,
    bias_per_change: f64,
}

struct Pair {
    coarse: Run,
    fine: Run,
}

impl Halver {
    fn new(scenarios: &Scenarios<'_>) -> Result<Self, Error> {
        let mut settings = scenarios.settings.clone();
        let is_fractional = settings.driver != Driver::Brownian;
        if is_fractional {
            settings = Settings { steps: 2 * settings.steps, keep: Keep::Every(2), ..settings };
        } else {
            settings.halvings = 1;
        }
        let is_rough =
            is_fractional || !scenarios.sde.is_markov() || scenarios.sde.has_boundaries();
        let bias_per_change = if is_rough { ROUGH_BIAS_PER_CHANGE } else { BIAS_PER_CHANGE };
        Ok(Self { fine: Simulator::new(scenarios.sde, &settings)?, is_fractional, bias_per_change })
    }

    /// Fractional noise cannot be halved, so the coarse paths follow every second point of the fine.
    fn pair(&self, scenarios: &Scenarios<'_>, block: usize) -> Result<Pair, Error> {
        let fine = completed(self.fine.run(block * BLOCK..(block + 1) * BLOCK)?)?;
        let coarse = match self.is_fractional {
            true => solve_along(scenarios.sde, kept(&fine.driver).to_batch())?,
            false => scenarios.run(block)?,
        };
        Ok(Pair { coarse, fine })
    }
}

fn solve_along(sde: &Sde, driver: Batch) -> Result<Run, Error> {
    let settings = Settings { keep: Keep::Every(1), ..Settings::along(driver, false) };
    let simulator = Simulator::new(sde, &settings).map_err(|error| match error {
        roughfit_sde::Error::Driver { option, .. } => {
            roughfit_sde::Error::Driver { option, driver: "fractional noise in a stopping problem" }
        }
        other => other,
    })?;
    completed(simulator.run(0..BLOCK)?)
}
