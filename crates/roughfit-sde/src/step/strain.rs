//! When a step is too long for the coefficients where it starts.
//!
//! Each strain is a number without units that must stay below 1. On Brownian noise it does not look
//! at the step's increments: subdividing by them would bias an Ito scheme (Gaines and Lyons, 1997).

use std::collections::BTreeMap;

use super::{StepKind, events};
use crate::coefficients::{Coefficients, Vector};
use crate::domain::{Domain, Domains, Edge, Probe};
use crate::expression::Expr;
use crate::scheme::{DriftOrder, Roughness, Step};
use crate::{Policy, Scheme};

/// The most for `b'^2 dt`. A step of geometric Brownian motion is then seven deviations from
/// turning negative by Milstein's scheme, and three by Euler's.
const NOISE_LIMIT: f64 = 0.125;
/// Within this share of a state's size from a cusp, steps get no shorter.
const CUSP_SHARE: f64 = 0.25;
/// The most for the noise along a straight piece of a driver, `|b' dW|`.
const STRAIGHT_LIMIT: f64 = 0.5;
/// A step of `dY = -k Y dt` grows once `k dt` passes this, by Euler's scheme or Heun's.
const UNSTABLE: f64 = 2.0;
/// The most for a step's variance, as a share of the squared distance between two boundaries,
/// which are then four deviations apart.
const WIDTH_LIMIT: f64 = 1.0 / 16.0;
/// The most for the relative error that a scheme adds to an oscillation while it lasts.
const OSCILLATION_LIMIT: f64 = 0.05;
/// A step may depart from Euler's by this share of the sizes of its terms. Beyond it, the
/// correction is no longer the smaller part of the step.
const STAGE_LIMIT: f64 = 0.5;
/// A named Milstein step squares the noise, which throws a path outwards and never through infinity.
/// So it is taken as it is, until the path is far out with this rate, and has no chance to return.
const RUNAWAY_RATE: f64 = 16.0;
/// Far out, as a multiple of the largest initial value.
const RUNAWAY_SIZE: f64 = 10.0;
/// The multiples of a state's size at which a rate is seen to grow or not.
const FAR: [f64; 3] = [10.0, 100.0, 1e4];
/// A drift may change by this share over the move that it makes; by 1, the move overshoots.
const SECANT_LIMIT: f64 = 0.5;
/// But its change is harmless if it moves the state less than these shares of the noise's step or,
/// without noise, of the largest initial value.
const HARMLESS_OF_NOISE: f64 = 0.25;
const HARMLESS_OF_SIZE: f64 = 0.01;
/// The most for the chance, in one step, of a jump of a state that has a boundary.
const JUMP_LIMIT: f64 = 1.0 / 16.0;
/// The most for `|a'| dt`, in a state that a rate of jumps reads.
const RATE_DRIFT_LIMIT: f64 = 0.1;
/// Beyond this many pairs of states that act on each other, only each state's own slopes count.
const MAX_PAIRS: usize = 2048;

/// How readily steps are subdivided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Care {
    /// The user chose the scheme, and gets its steps unless one is unstable or crosses what no
    /// solution can.
    Named,
    /// The error is read from the differences between grids, which subdividing would hide. So it is
    /// done only where a step is unstable, or misses an event in time.
    Sparing,
    /// Each step is kept short enough to have only an ordinary error.
    Full,
}

/// The most for `|a'| dt`. The stationary variance of an Ornstein-Uhlenbeck process is then within
/// 7% by a scheme of order 1, and within 2% by the others.
fn drift_limit(scheme: Scheme) -> f64 {
    match scheme.drift_order() {
        DriftOrder::First => 0.125,
        DriftOrder::Second => 0.3,
        DriftOrder::Fourth => 0.5,
    }
}

/// The relative error that one step adds to an oscillation, given `(frequency dt)^2`: the first term
/// of the exponential series that the scheme lacks.
fn oscillation_error(scheme: Scheme, phase_squared: Expr<'_>) -> Expr<'_> {
    match scheme.drift_order() {
        DriftOrder::First => phase_squared / 2.0,
        DriftOrder::Second => phase_squared.powf(1.5) * (1.0 / 6.0),
        DriftOrder::Fourth => phase_squared.powf(2.5) * (1.0 / 120.0),
    }
}

/// How each state's coefficients of `dt` and of the noises change with a state.
struct Slopes<'g> {
    drift: Expr<'g>,
    noises: Vector<'g>,
}

struct Strains<'a, 'g> {
    c: &'a Coefficients<'g>,
    domains: &'a Domains,
    probe: Probe,
    step: &'a Step<'g>,
    kind: StepKind,
    /// By the state that is moved and the state that moves it.
    slopes: BTreeMap<(usize, usize), Slopes<'g>>,
}

/// What must not be negative after a step, in terms of the states before it.
#[derive(Default)]
pub(super) struct Checks<'g> {
    /// Otherwise the step is subdivided.
    pub strains: Vector<'g>,
    /// Otherwise the path has exploded.
    pub runaways: Vector<'g>,
}

pub(super) fn checks<'g>(
    c: &Coefficients<'g>,
    domains: &Domains,
    step: &Step<'g>,
    proposals: &[Expr<'g>],
    kind: StepKind,
) -> Checks<'g> {
    let probe = Probe::new(c, domains.times);
    let strains = Strains { c, domains, probe, step, kind, slopes: slopes(c) };
    let mut checks = Checks::default();
    for (state, domain) in domains.states.iter().enumerate() {
        let mut own = Vec::new();
        own.extend(strains.of_stages(state, proposals[state]));
        match kind.care {
            Care::Full => own.extend(strains.in_full(state, domain)),
            Care::Sparing => {
                own.extend(strains.of_instability(state));
                own.extend(strains.rate_if_superlinear(state));
            }
            Care::Named => {
                own.extend(strains.of_instability(state));
                match (strains.rate_if_superlinear(state), kind.scheme) {
                    (None, _) => {}
                    (Some(rate), Scheme::Milstein) => {
                        let far = step.dt.constant(RUNAWAY_SIZE * c.sde.initial_size());
                        let is_far = far.less(step.y[state].abs());
                        checks.runaways.push(RUNAWAY_RATE - is_far.gate(rate));
                    }
                    (Some(rate), _) => own.push(rate),
                }
            }
        }
        let moves = strains.moves(state, domain);
        checks.strains.extend(own.into_iter().map(|strain| 1.0 - moves.gate(strain)));
    }
    if kind.care != Care::Named {
        let events = events::strains(c, domains.times, step, kind);
        checks.strains.extend(events.into_iter().map(|strain| 1.0 - strain));
    }
    checks
}

/// Each state's slopes along itself, and along the states that it acts on in turn. The products of
/// those slopes bound the rates of the equation without regard to the states' units.
fn slopes<'g>(c: &Coefficients<'g>) -> BTreeMap<(usize, usize), Slopes<'g>> {
    let reads: Vec<Vec<usize>> =
        (0..c.states()).map(|state| c.graph.variables(&c.row(state))).collect();
    let is_mutual = |i: usize, j: usize| j != i && reads.get(j).is_some_and(|own| own.contains(&i));
    let mutual = (reads.iter().enumerate())
        .flat_map(|(i, own)| own.iter().filter(move |&&j| is_mutual(i, j)).map(move |&j| (i, j)));
    let mut pairs: Vec<(usize, usize)> = mutual.take(2 * MAX_PAIRS + 1).collect();
    if pairs.len() > 2 * MAX_PAIRS {
        pairs.clear();
    }
    pairs.extend((0..c.states()).map(|state| (state, state)));
    let of_pair = |(moved, mover): (usize, usize)| {
        let mut noises = c.graph.derive_by(&c.row(moved), mover);
        ((moved, mover), Slopes { drift: noises.remove(0), noises })
    };
    pairs.into_iter().map(of_pair).collect()
}

impl<'g> Strains<'_, 'g> {
    /// The slopes of a state along each state that it acts on in turn, and theirs along it.
    fn loops(&self, state: usize) -> impl Iterator<Item = (usize, &Slopes<'g>, &Slopes<'g>)> {
        let own = self.slopes.range((state, 0)..(state + 1, 0));
        own.map(move |(&(_, other), there)| (other, there, &self.slopes[&(other, state)]))
    }

    /// 0 where the state rests on an absorbing boundary, or lies beyond a root.
    fn moves(&self, state: usize, domain: &Domain) -> Expr<'g> {
        let y = self.step.y[state];
        let absorbs = domain.boundary.policy == Policy::Absorb;
        let has_singular_drift = self.c.graph.is_singular(&[self.slopes[&(state, state)].drift]);
        let mut moves = y.constant(1.0);
        for edge in &domain.edges {
            if (edge.declared && absorbs) || (edge.is_root && has_singular_drift) {
                let inside = Edge { value: edge.just_inside(), ..*edge };
                moves = moves * y.constant(0.0).less(inside.margin(y));
            }
        }
        moves
    }

    /// `-a' dt`, against the limit of stability.
    fn of_instability(&self, state: usize) -> Option<Expr<'g>> {
        let decay = -self.slopes[&(state, state)].drift * self.step.dt;
        (self.kind.scheme != Scheme::TamedEuler).then(|| decay * (1.0 / UNSTABLE))
    }

    /// Where coefficients grow faster than the state, a solution can reach infinity within a step
    /// whose `max(a', 0) dt + b'^2 dt` nears 1, and a scheme can be thrown past that point.
    fn rate_if_superlinear(&self, state: usize) -> Option<Expr<'g>> {
        let own = &self.slopes[&(state, state)];
        let noise = self.c.graph.sum(own.noises.iter().map(|&slope| slope * slope));
        let interval = self.domains.states[state].interval();
        let size = self.probe.size(state, 0.0);
        let grows_without_end = |rate: Expr<'g>| {
            let bound = self.c.graph.bounds(&[rate]).over(|i| self.domains.of_variable(i))[0];
            let at = |y: f64| self.probe.values(&[rate], state, y * size)[0];
            let grows_towards = |end: f64| {
                let far = |distance: f64| at(end.signum() * distance);
                end.is_infinite()
                    && FAR.windows(2).any(|pair| far(pair[1]) > 2.0 * far(pair[0]).abs())
            };
            bound.high.is_infinite()
                && (grows_towards(interval.low) || grows_towards(interval.high))
        };
        let rates = [own.drift.max(noise.constant(0.0)), noise];
        let growing: Vector<'g> =
            rates.into_iter().filter(|&rate| grows_without_end(rate)).collect();
        (!growing.is_empty()).then(|| self.c.graph.sum(growing) * self.step.dt)
    }

    /// A stage may land by a pole that the step's ends are far from. That shows in how far the step
    /// departs from Euler's. Schemes with stages converge however their steps are chosen.
    fn of_stages(&self, state: usize, proposal: Expr<'g>) -> Option<Expr<'g>> {
        let graph = self.c.graph;
        let Step { y, dt, dw, .. } = self.step;
        let drift = self.c.declared_drift()[state];
        let noises = self.c.noises_of(state);
        let divisors = graph.divisors(&self.c.row(state));
        let bounds = graph.bounds(&divisors).over(|i| self.domains.of_variable(i));
        let may_vanish = bounds.iter().any(|bound| bound.low <= 0.0 && bound.high >= 0.0);
        if !(self.kind.scheme.has_stages() && may_vanish) {
            return None;
        }
        let kick = graph.sum(self.c.diffusion.iter().zip(dw).map(|(b, &dw)| b[state] * dw));
        let deviation = (graph.sum(noises.iter().map(|&b| b * b)) * *dt).sqrt();
        let departure = (proposal - y[state] - drift * *dt - kick).abs();
        let harmless =
            HARMLESS_OF_SIZE * y[state].abs().max(dt.constant(self.probe.size(state, 0.0)));
        Some(departure / (STAGE_LIMIT * ((drift * *dt).abs() + kick.abs() + deviation) + harmless))
    }

    /// The strains of a default scheme. That of the drift is `(a' dt / limit)^2`, where `a'^2` sums
    /// the products of slopes around each loop.
    fn in_full(&self, state: usize, domain: &Domain) -> Vector<'g> {
        let dt = self.step.dt;
        let rates = self.loops(state).map(|(_, there, back)| (there.drift * back.drift).abs());
        let drift = self.c.graph.sum(rates) * dt * dt * self.drift_limit(state).powi(-2);
        let mut strains = vec![drift, self.of_noise(state, domain)];
        strains.extend(self.of_oscillations(state));
        strains.extend(self.of_width(state, domain));
        strains.extend(self.of_secant(state));
        strains.extend(self.of_jumps(state, domain));
        strains
    }

    /// `b'^2 dt`, or `(b' dW)^2` along a straight piece. At a root the slope is unbounded and no step
    /// is short enough, so there the noise is measured against the state's usual distance from it.
    fn of_noise(&self, state: usize, domain: &Domain) -> Expr<'g> {
        let graph = self.c.graph;
        let root = domain.edges.iter().find(|edge| edge.is_root);
        let loops = self.loops(state).filter(|&(other, ..)| other != state || root.is_none());
        let mut rate = graph.constant(0.0);
        if self.kind.roughness != Roughness::Brownian {
            let along = |slopes: &Slopes<'g>| {
                graph.sum(slopes.noises.iter().zip(&self.step.dw).map(|(&slope, &dw)| slope * dw))
            };
            for (_, there, back) in loops {
                rate = rate + (along(there) * along(back)).abs();
            }
            return rate * STRAIGHT_LIMIT.powi(-2);
        }
        for (other, there, back) in loops {
            let products = there.noises.iter().zip(&back.noises).map(|(&a, &b)| (a * b).abs());
            let own = graph.sum(products);
            rate = rate + if other == state { self.short_of_cusps(state, own) } else { own };
        }
        if let Some(edge) = root.filter(|_| domain.matched.is_none()) {
            rate = rate + self.rate_near_root(state, edge);
        }
        rate * self.step.dt * (1.0 / NOISE_LIMIT)
    }

    /// Paths cross a cusp such as that of `sqrt(abs(Y))`, where the `rate`, `b'^2`, is unbounded.
    /// There it is enough that Milstein's term, `b b' dt`, is small beside the state's size.
    fn short_of_cusps(&self, state: usize, rate: Expr<'g>) -> Expr<'g> {
        let graph = self.c.graph;
        let slopes = &self.slopes[&(state, state)].noises;
        if !graph.is_singular(slopes) {
            return rate;
        }
        let noises = self.c.noises_of(state);
        let term = graph.sum(noises.iter().zip(slopes).map(|(&b, &slope)| (b * slope).abs()));
        rate.min(term * (CUSP_SHARE * self.probe.size(state, 0.0)).recip())
    }

    /// `b^2 / distance^2`, at the state's initial distance from the edge or, if that is greater,
    /// the distance to which its drift would lift it from there.
    fn rate_near_root(&self, state: usize, edge: &Edge) -> Expr<'g> {
        let probe = &self.probe;
        let drift_at = |distance: f64| {
            let value = edge.value + edge.side.inward() * distance;
            edge.side.inward() * probe.values(&[self.c.declared_drift()[state]], state, value)[0]
        };
        let speed = drift_at(0.0);
        let mut lift = speed * (self.domains.times.high - self.domains.times.low);
        if lift > 0.0 && drift_at(lift) < 0.0 {
            // Where the line through the two drifts is zero.
            lift *= speed / (speed - drift_at(lift));
        }
        let mut distance = (self.c.sde.initial[state] - edge.value).abs().max(lift);
        let interval = self.domains.states[state].interval();
        distance = distance.min((interval.high - interval.low) / 2.0);
        if distance == 0.0 {
            return self.c.graph.constant(0.0);
        }
        let mut there = self.step.y.clone();
        there[state] = self.c.graph.constant(edge.value + edge.side.inward() * distance);
        let noises = self.c.graph.substitute(&self.c.noises_of(state), &there);
        self.c.graph.sum(noises.into_iter().map(|b| (b * distance.recip()).powf(2.0)))
    }

    /// An oscillation gathers error at every step, until damping or the horizon ends it: the error
    /// of a step times `1 / (dt (damping + 1 / horizon))` steps.
    fn of_oscillations(&self, state: usize) -> Vector<'g> {
        let dt = self.step.dt;
        let zero = dt.constant(0.0);
        let duration = self.domains.times.high - self.domains.times.low;
        let strain = |(other, there, back): (usize, &Slopes<'g>, &Slopes<'g>)| {
            let own = [state, other].map(|own| self.slopes[&(own, own)].drift);
            let half_gap = 0.5 * (own[0] - own[1]);
            let frequency_squared = (-(there.drift * back.drift) - half_gap * half_gap).max(zero);
            let damping = (-0.5 * (own[0] + own[1])).max(zero);
            let error = oscillation_error(self.kind.scheme, frequency_squared * dt * dt);
            (error / (OSCILLATION_LIMIT * dt * (damping + 1.0 / duration))).finite()
        };
        self.loops(state).filter(|&(other, ..)| other > state).map(strain).collect()
    }

    /// Between two boundaries, a step should not meet both: `(b^2 dt + (a dt)^2) / width^2`.
    /// Folding is exact for Brownian motion.
    fn of_width(&self, state: usize, domain: &Domain) -> Option<Expr<'g>> {
        let width = domain.boundary.upper - domain.boundary.lower;
        let drift = self.c.declared_drift()[state];
        let noises = self.c.noises_of(state);
        let is_folded_exactly = domain.boundary.policy == Policy::Reflect
            && drift.is_zero()
            && noises.iter().all(|b| b.value().is_some());
        let is_brownian = self.kind.roughness == Roughness::Brownian;
        if !(width.is_finite() && width > 0.0 && is_brownian) || is_folded_exactly {
            return None;
        }
        let variance = self.c.graph.sum(noises.into_iter().map(|b| b * b)) * self.step.dt;
        Some((variance + (drift * self.step.dt).powf(2.0)) * (width * width * WIDTH_LIMIT).recip())
    }

    /// Jumps fall at the ends of steps. So a step should seldom hold one that may take a state past a
    /// boundary, from which the rest of the step could have saved it.
    fn of_jumps(&self, state: usize, domain: &Domain) -> Option<Expr<'g>> {
        let graph = self.c.graph;
        let jumps = self.c.sde.jumps.as_ref()?;
        let is_confined = domain.edges.iter().any(|edge| edge.declared);
        let processes = jumps.rates_at(self.c, &self.step.y).into_iter();
        let own = processes.zip(jumps.changes_of(graph, state));
        let rate = graph.sum(own.filter(|(_, change)| !change.is_zero()).map(|(rate, _)| rate));
        is_confined.then(|| rate * self.step.dt * (1.0 / JUMP_LIMIT))
    }

    /// The most for `|a'| dt`. Jumps that feed their own rates magnify the error in the states that
    /// those read.
    fn drift_limit(&self, state: usize) -> f64 {
        let graph = self.c.graph;
        let rates = self.c.sde.jumps.as_ref().map_or(Vec::new(), |jumps| jumps.rates(graph));
        let sets_a_rate = graph.variables(&rates).contains(&state);
        if sets_a_rate { RATE_DRIFT_LIMIT } else { drift_limit(self.kind.scheme) }
    }

    /// A drift that is flat on both sides of a cliff shows no slope, yet throws a path to and fro.
    /// This is `|a(y + a dt) - a(y)| / |a(y)|`.
    fn of_secant(&self, state: usize) -> Option<Expr<'g>> {
        let graph = self.c.graph;
        let dt = self.step.dt;
        let drift = self.c.declared_drift()[state];
        let slope = self.slopes[&(state, state)].drift;
        let steepest = graph.bounds(&[slope]).over(|i| self.domains.of_variable(i))[0].size();
        let is_gentle = self.kind.dt.is_some_and(|dt| steepest * dt <= SECANT_LIMIT);
        if !graph.may_have_cliff(drift, state) || (is_gentle && !graph.may_jump(drift, state)) {
            return None;
        }
        let mut moved = self.step.y.clone();
        moved[state] = (moved[state] + drift * dt).within(self.domains.states[state].interval());
        let change = (graph.substitute(&[drift], &moved)[0] - drift).abs().finite() * dt;
        let noises = self.c.noises_of(state);
        let harmless = if noises.is_empty() {
            dt.constant(HARMLESS_OF_SIZE * self.c.sde.initial_size())
        } else {
            HARMLESS_OF_NOISE * (graph.sum(noises.into_iter().map(|b| b * b)) * dt).sqrt()
        };
        Some((change / (SECANT_LIMIT * (drift * dt).abs() + harmless)).finite())
    }
}
