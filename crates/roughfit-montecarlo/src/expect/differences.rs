//! Derivatives from differences, where the paths' own derivatives would mislead.
//!
//! A rule of second order is taken with one shift and with twice that. A third of their gap is the
//! first one's error. Taking it off leaves much less, so it also serves as the bound.

use roughfit_compute::quantile;
use roughfit_sde::{Input, Sampler, Sampling, Sde};

use super::problem::PILOT_PATHS;
use crate::Error;

/// The first shift to try is the larger of this share of the value, and this amount.
const FIRST_SHARE: f64 = 0.05;
const FIRST_AMOUNT: f64 = 0.01;
/// From one shift below to one above, samples should move by at most this share of their spread. For a
/// digital payoff the shift is then a tenth of a deviation, and the bound 0.2% of the derivative.
const MOVE: f64 = 0.16;
/// A formula with less spread than this share of its size is treated as having this much.
const LEAST_SPREAD: f64 = 0.1;
/// A formula that varies on fewer of the pilot's paths says nothing about the shift.
const FEWEST_EVENTS: usize = 32;
/// A value is at an end of what the equation allows if a shift by this share of it is not allowed.
const AT_END: f64 = 1.0 / 64.0;
const MAX_TRIALS: usize = 24;

/// Offsets in shifts, each with its weight.
type Rule = &'static [(i32, f64)];
const CENTRAL: Rule = &[(-1, -0.5), (1, 0.5)];
const FORWARD: Rule = &[(0, -1.5), (1, 2.0), (2, -0.5)];
const BACKWARD: Rule = &[(0, 1.5), (-1, -2.0), (-2, 0.5)];

#[derive(Clone, Debug)]
pub(super) struct Stencil {
    pub value: f64,
    shift: f64,
    rule: Rule,
}

/// A value of the parameter, and the weights of the formula there.
pub(super) struct Point {
    pub value: f64,
    pub in_estimate: f64,
    pub in_gauge: f64,
}

impl Stencil {
    /// The widest that the equation allows, and over which the formulas are nearly linear.
    pub fn choose(
        sde: &Sde,
        formulas: &[String],
        name: &str,
        plain: &Sampling,
    ) -> Result<Self, Error> {
        let value = sde.value(name)?;
        let mut shift = (FIRST_SHARE * value.abs()).max(FIRST_AMOUNT);
        let mut allowed = None;
        for _ in 0..MAX_TRIALS {
            let is_at_end = value == 0.0 || shift <= AT_END * value.abs();
            let rules = if is_at_end { &[CENTRAL, FORWARD, BACKWARD][..] } else { &[CENTRAL] };
            let tried = rules.iter().find_map(|&rule| {
                let stencil = Self { value, shift, rule };
                Some((stencil.movement(sde, formulas, name, plain)?, stencil))
            });
            match tried {
                Some((movement, stencil)) if movement <= MOVE => return Ok(stencil),
                Some((movement, stencil)) => {
                    shift *= (0.9 * MOVE / movement).max(1.0 / 16.0);
                    allowed = Some(stencil);
                }
                None => shift /= 2.0,
            }
        }
        let problem = "cannot be moved either way, so there is no derivative by it";
        allowed.ok_or_else(|| Error::name(name, problem))
    }

    pub fn points(&self) -> Vec<Point> {
        let weight = |offset: i32, stride: i32| {
            let found = self.rule.iter().find(|&&(own, _)| own * stride == offset);
            found.map_or(0.0, |(_, weight)| weight / (f64::from(stride) * self.shift))
        };
        let point = |offset: i32| {
            let in_gauge = (weight(offset, 1) - weight(offset, 2)) / 3.0;
            let value = self.value + f64::from(offset) * self.shift;
            Point { value, in_estimate: weight(offset, 1) + in_gauge, in_gauge }
        };
        (-4..=4).map(point).filter(|point| point.in_gauge != 0.0).collect()
    }

    pub fn width(&self) -> f64 {
        4.0 * self.shift
    }

    pub fn input(&self, name: &str) -> Input {
        let points = self.points();
        Input::new(name, points[0].value, points[points.len() - 1].value)
    }

    /// The most that a formula moves over half the width, as a share of its spread. None if the
    /// equation cannot be sampled at all the points.
    fn movement(
        &self,
        sde: &Sde,
        formulas: &[String],
        name: &str,
        plain: &Sampling,
    ) -> Option<f64> {
        let mut sampling = plain.clone();
        sampling.inputs = vec![self.input(name)];
        let points = self.points();
        let values = [self.value, points[0].value, points[points.len() - 1].value];
        for value in values {
            sde.with_values(&[(name, value)]).ok()?;
        }
        let level = Sampler::new(sde, formulas, &sampling).ok()?.level(0).ok()?;
        let mut own = vec![Vec::new(); formulas.len()];
        let mut moves = vec![0.0; formulas.len()];
        let tally = level.sample(0..PILOT_PATHS, &values.map(|value| vec![value]), |sample| {
            for formula in 0..formulas.len() {
                own[formula].extend(sample.fine(0, formula));
                let ends = sample.fine(1, formula).iter().zip(sample.fine(2, formula));
                moves[formula] += ends.map(|(low, high)| 0.5 * (high - low).abs()).sum::<f64>();
            }
        });
        let is_sound = tally.ok()?.failures().is_none() && moves.iter().all(|sum| sum.is_finite());
        let shares = own.iter().zip(moves).map(|(own, moved)| self.share_of_spread(own, moved));
        is_sound.then(|| shares.fold(0.0, f64::max))
    }

    fn share_of_spread(&self, samples: &[f64], moved: f64) -> f64 {
        let median = quantile(samples.iter().copied(), 0.5);
        if samples.iter().filter(|&&sample| sample != median).count() >= FEWEST_EVENTS {
            return moved / samples.iter().map(|sample| (sample - median).abs()).sum::<f64>();
        }
        if moved == 0.0 {
            return 0.0;
        }
        // The formula is all but constant here. The shift must then not be what makes it vary.
        let size = samples.iter().fold(0.0_f64, |size, sample| size.max(sample.abs()));
        let spread = LEAST_SPREAD * size * samples.len() as f64;
        let is_modest = self.shift <= FIRST_SHARE * self.value.abs();
        if size == 0.0 && is_modest { 0.0 } else { moved / spread }
    }
}
