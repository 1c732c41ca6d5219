//! Derivatives from differences, where the paths' own derivatives would mislead.
//!
//! A rule of second order is taken with one shift and with twice that. A third of their gap is the
//! first one's error. Taking it off leaves much less, so it also serves as the bound.

use roughfit_compute::quantile;
use roughfit_sde::{Input, Output, Sampler, Sampling, Sde};

use super::problem::PILOT_PATHS;
use crate::Error;

/// The first shift to try is the larger of this share of the value, and this amount.
const FIRST_SHARE: f64 = 0.05;
const FIRST_AMOUNT: f64 = 0.01;
/// From one shift below to one above, samples should move by at most this share of their spread. For a
/// digital payoff the shift is then a tenth of a deviation, and the bound 0.2% of the derivative.
const MOVE: f64 = 0.16;
/// A new shift aims a little below that, so as not to need another. Far below it, a wider one may pay.
const AIM: f64 = 0.9 * MOVE;
const TOO_LITTLE: f64 = MOVE / 4.0;
/// A formula that varies on fewer of the pilot's paths is taken to have a spread of this share of its size.
const FEWEST_EVENTS: usize = 32;
const ASSUMED_SPREAD: f64 = 0.02;
/// A value is at an end of what the equation allows if a shift by this share of it is not allowed.
const AT_END: f64 = 1.0 / 64.0;
const MAX_TRIALS: usize = 24;
/// From one trial to the next, the shift changes by at most this factor.
const MOST_CHANGE: f64 = 16.0;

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
        // The size of a parameter says how far it is linear. That of a start, or of 0, says nothing.
        let may_grow = value == 0.0 || sde.states().iter().any(|state| state == name);
        let mut too_wide = None;
        let mut too_narrow = None;
        for _ in 0..MAX_TRIALS {
            let is_at_end = value == 0.0 || shift <= AT_END * value.abs();
            let rules = if is_at_end { &[CENTRAL, FORWARD, BACKWARD][..] } else { &[CENTRAL] };
            let tried = rules.iter().find_map(|&rule| {
                let stencil = Self { value, shift, rule };
                Some((stencil.pilots(sde, formulas, name, plain)?, stencil))
            });
            let Some((pilots, stencil)) = tried else {
                if too_narrow.is_some() {
                    break;
                }
                shift /= 2.0;
                continue;
            };
            let movement = pilots.iter().map(Pilot::movement).fold(0.0, f64::max);
            if movement > MOVE {
                too_wide = Some(stencil);
            } else if may_grow
                && too_wide.is_none()
                && movement < TOO_LITTLE
                && pilots.iter().all(Pilot::is_sparse)
            {
                too_narrow = Some(stencil);
            } else {
                return Ok(stencil);
            }
            shift *= (AIM / movement).clamp(1.0 / MOST_CHANGE, MOST_CHANGE);
        }
        let problem = "cannot be moved either way, so there is no derivative by it";
        too_narrow.or(too_wide).ok_or_else(|| Error::name(name, problem))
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

    /// One for each formula, unless the equation cannot be sampled at all the points.
    fn pilots(
        &self,
        sde: &Sde,
        formulas: &[String],
        name: &str,
        plain: &Sampling,
    ) -> Option<Vec<Pilot>> {
        let mut sampling = plain.clone();
        sampling.inputs = vec![self.input(name)];
        let points = self.points();
        let values = [self.value, points[0].value, points[points.len() - 1].value];
        for value in values {
            sde.with_values(&[(name, value)]).ok()?;
        }
        let level = Sampler::new(sde, formulas, &sampling).ok()?.level(0).ok()?;
        let mut pilots = vec![Pilot::default(); formulas.len()];
        let tally = level.sample(0..PILOT_PATHS, &values.map(|value| vec![value]), |sample| {
            for (formula, pilot) in pilots.iter_mut().enumerate() {
                let output = Output::Value { formula };
                pilot.samples.extend(sample.fine(0, output));
                for (low, high) in sample.fine(1, output).iter().zip(sample.fine(2, output)) {
                    pilot.moved += 0.5 * (high - low).abs();
                    pilot.movers += usize::from(high != low);
                    pilot.size = pilot.size.max(low.abs()).max(high.abs());
                }
            }
        });
        let is_sound =
            tally.ok()?.failures().is_none() && pilots.iter().all(|own| own.moved.is_finite());
        is_sound.then_some(pilots)
    }
}

/// One formula, on a few paths.
#[derive(Clone, Default)]
struct Pilot {
    /// At the parameter's own value.
    samples: Vec<f64>,
    /// The sum of half their changes from one end of the stencil to the other, and their largest size.
    moved: f64,
    size: f64,
    /// How many change at all.
    movers: usize,
}

impl Pilot {
    /// The sum of the samples' distances from their median, if enough of them vary.
    fn spread(&self) -> Option<f64> {
        let median = quantile(self.samples.iter().copied(), 0.5);
        let distances = self.samples.iter().map(|sample| (sample - median).abs());
        let events = distances.clone().filter(|&distance| distance > 0.0).count();
        (events >= FEWEST_EVENTS).then(|| distances.sum())
    }

    /// How far the samples move over half the stencil, as a share of their spread.
    fn movement(&self) -> f64 {
        let assumed = ASSUMED_SPREAD * self.size * self.samples.len() as f64;
        if self.moved == 0.0 { 0.0 } else { self.moved / self.spread().unwrap_or(assumed) }
    }

    /// Whether it varies, but changes on so few paths that a wider stencil would be less noisy.
    fn is_sparse(&self) -> bool {
        self.spread().is_some() && self.movers < FEWEST_EVENTS
    }
}
