//! Where each state lives: within its declared boundary, and within the edges that the equation
//! itself never crosses.
//!
//! A process cannot cross a value at which its noise vanishes and its drift points inwards, whatever
//! the other states are (Nagumo's condition, and Milian's for diffusions). That is checked here by
//! interval arithmetic, for zero and for the zeros of the noises' factors and of roots' arguments.
//! A zero is known only to rounding, so the noise need only be all but zero there.

mod matching;
mod poles;
mod probe;

pub(crate) use self::matching::Root;
pub(crate) use self::probe::Probe;
use crate::coefficients::Coefficients;
use crate::expression::{Expr, Interval};
use crate::scheme::Roughness;
use crate::step::Care;
use crate::{Boundary, Calculus, Policy};

/// At an edge that is known only to rounding, a root leaves about this share of its usual size.
const VANISHING: f64 = 1e-6;
/// The slope of a root grows more than this from the far probe to the near one; that of a
/// power above 0.86 does not.
const ROOT_GROWTH: f64 = 10.0;
/// The distances of those probes from an edge, as shares of the state's size.
const FAR_PROBE: f64 = 1e-5;
const NEAR_PROBE: f64 = 1e-12;
/// Feller's condition with equality holds, whatever the rounding.
const FELLER_SLACK: f64 = 1e-3;
/// Coefficients stay this share of the state's size from a pole: less than the shortest step moves.
const POLE_DISTANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Lower,
    Upper,
}

impl Side {
    const BOTH: [Self; 2] = [Self::Lower, Self::Upper];

    /// The direction from an edge on this side into the domain.
    pub fn inward(self) -> f64 {
        match self {
            Self::Lower => 1.0,
            Self::Upper => -1.0,
        }
    }
}

/// A finite end of a state's domain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub side: Side,
    pub value: f64,
    /// Whether it is an end of the declared boundary, whose policy then acts.
    pub declared: bool,
    /// Whether some coefficient behaves like a root there. The process can then reach the edge,
    /// and steps of every size cross it.
    pub is_root: bool,
    /// If paths go on from an edge at which some coefficient is infinite, the nearest value
    /// that the coefficients see.
    pub short_of_pole: Option<f64>,
}

impl Edge {
    /// How far inside a state is.
    pub fn margin<'g>(&self, y: Expr<'g>) -> Expr<'g> {
        match self.side {
            Side::Lower => y - self.value,
            Side::Upper => self.value - y,
        }
    }

    /// A value so near the edge that coefficients take their limits there.
    pub fn just_inside(&self) -> f64 {
        /// Its square is still far above the subnormal numbers.
        const TINY: f64 = 1e-100;
        self.value + self.side.inward() * (f64::EPSILON * self.value.abs()).max(TINY)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Domain {
    pub boundary: Boundary,
    pub edges: Vec<Edge>,
    /// The root from which the state is kept by matching its moments, if it is.
    pub matched: Option<Root>,
}

impl Domain {
    pub fn interval(&self) -> Interval {
        self.between(|edge| Some(edge.value))
    }

    /// What outputs show of the state. An edge that is a root truncates it.
    pub fn seen(&self) -> Interval {
        self.between(|edge| (edge.declared || edge.is_root).then_some(edge.value))
    }

    /// What the coefficients of an equation see of the state. A Stratonovich correction such as
    /// `sqrt(V) / sqrt(V)` has a limit at a root that its value on the edge would miss.
    pub fn seen_by_coefficients(&self, calculus: Calculus) -> Interval {
        self.between(|edge| match (edge.short_of_pole, calculus) {
            (Some(value), _) => Some(value),
            (None, Calculus::Stratonovich) if edge.is_root => Some(edge.just_inside()),
            (None, _) => (edge.declared || edge.is_root).then_some(edge.value),
        })
    }

    /// The edges that absorb, and at which the noise is still felt.
    pub fn absorbing_edges(&self) -> impl Iterator<Item = &Edge> {
        let absorbs = self.boundary.policy == Policy::Absorb;
        self.edges.iter().filter(move |edge| absorbs && edge.declared && !edge.is_root)
    }

    /// The edges that are roots, and from which a path may go on.
    fn open_roots(&self) -> impl Iterator<Item = &Edge> {
        let roots = self.edges.iter().filter(|edge| edge.is_root);
        roots.filter(|edge| self.boundary.policy.goes_on() || !edge.declared)
    }

    fn between(&self, end: impl Fn(&Edge) -> Option<f64>) -> Interval {
        let mut interval = Interval::ALL;
        for edge in &self.edges {
            match (edge.side, end(edge)) {
                (Side::Lower, Some(value)) => interval.low = value,
                (Side::Upper, Some(value)) => interval.high = value,
                (_, None) => {}
            }
        }
        interval
    }
}

/// The domains of all states.
#[derive(Clone, Debug)]
pub(crate) struct Domains {
    pub states: Vec<Domain>,
    /// The times that a run covers.
    pub times: Interval,
}

/// The values at which one side of a state's domain may end, the nearest last.
struct Candidates {
    state: usize,
    side: Side,
    values: Vec<f64>,
}

impl Domains {
    pub fn infer(c: &Coefficients<'_>, roughness: Roughness, times: Interval, care: Care) -> Self {
        let probe = Probe::new(c, times);
        let mut all: Vec<Candidates> =
            (0..c.states()).flat_map(|state| candidates(c, &probe, state)).collect();
        let mut domains = Self { states: Vec::new(), times };
        let inward_drift = (c.sde.calculus == Calculus::Stratonovich
            && roughness == Roughness::Brownian)
            .then(|| c.drift(Calculus::Ito));
        // Each edge is proved on the assumption that the others hold, until none is refuted.
        loop {
            domains.states = c.sde.boundaries.iter().map(declared).collect();
            for Candidates { state, side, values } in &all {
                if let Some(&value) = values.last() {
                    let edges = &mut domains.states[*state].edges;
                    edges.retain(|edge| edge.side != *side);
                    edges.push(Edge {
                        side: *side,
                        value,
                        declared: false,
                        is_root: false,
                        short_of_pole: None,
                    });
                }
            }
            let mut is_settled = true;
            for Candidates { state, side, values } in &mut all {
                let mut edges = domains.states[*state].edges.iter();
                let edge = edges.find(|edge| edge.side == *side && !edge.declared);
                let holds = |edge: &Edge| {
                    let is_kept = domains.holds(c, &probe, *state, edge, &inward_drift)
                        || domains.short_of_repelling_pole(c, &probe, *state, edge).is_some();
                    // A path that jumps past a root has left the domain, so that edge stands.
                    is_kept
                        && (domains.outlasts_jumps(c, *state, edge)
                            || is_root(c, &probe, *state, edge))
                };
                if edge.is_some_and(|edge| !holds(edge)) {
                    values.pop();
                    is_settled = false;
                }
            }
            if is_settled {
                break;
            }
        }
        let examined = |(state, domain): (usize, &Domain)| {
            let mut domain = domain.clone();
            for edge in &mut domain.edges {
                edge.is_root = is_root(c, &probe, state, edge);
                if !edge.declared {
                    edge.short_of_pole = domains.short_of_repelling_pole(c, &probe, state, edge);
                } else if domain.boundary.policy.goes_on() {
                    edge.short_of_pole = short_of_pole(c, &probe, state, edge);
                }
                // The process turns back by itself there. Mirroring each overshoot too would lift it.
                let mirrors = edge.declared && domain.boundary.policy == Policy::Reflect;
                if care != Care::Named
                    && mirrors
                    && edge.is_root
                    && domains.holds(c, &probe, state, edge, &inward_drift)
                {
                    edge.declared = false;
                    match edge.side {
                        Side::Lower => domain.boundary.lower = f64::NEG_INFINITY,
                        Side::Upper => domain.boundary.upper = f64::INFINITY,
                    }
                }
            }
            domain
        };
        Self { states: domains.states.iter().enumerate().map(examined).collect(), times }
    }

    /// What holds a variable of the coefficients. Those after the states are times.
    pub fn of_variable(&self, variable: usize) -> Interval {
        self.states.get(variable).map_or(self.times, Domain::interval)
    }

    /// Bounds some expressions with one state at a `value`, and all else anywhere.
    pub fn bounds_at(&self, expressions: &[Expr<'_>], state: usize, value: f64) -> Vec<Interval> {
        let Some(first) = expressions.first() else { return Vec::new() };
        first.graph.bounds(expressions).over(|variable| {
            if variable == state { Interval::point(value) } else { self.of_variable(variable) }
        })
    }

    /// The least speed at which a `drift` points inwards from an edge, at the given `value`.
    pub fn least_inward(&self, drift: Expr<'_>, state: usize, side: Side, value: f64) -> f64 {
        self.bounds_at(&[drift * side.inward()], state, value)[0].low
    }

    /// Whether the noise vanishes at an edge, and a drift points inwards. The declared drift decides
    /// where the noise is smooth. At a root, the Ito correction of a Stratonovich equation does not
    /// vanish, and may lift the state alone.
    fn holds(
        &self,
        c: &Coefficients<'_>,
        probe: &Probe,
        state: usize,
        edge: &Edge,
        ito_drift: &Option<Vec<Expr<'_>>>,
    ) -> bool {
        let noises = c.noises_of(state);
        let inside = edge.value + edge.side.inward() * probe.size(state, edge.value) / 2.0;
        let usual = probe.sizes(&noises, state, inside);
        let at_edge = self.bounds_at(&noises, state, edge.value);
        let vanishes = |(bound, usual): (&Interval, f64)| {
            bound.size() == 0.0 || bound.size() <= VANISHING * usual
        };
        let points_inwards =
            |drift, value| self.least_inward(drift, state, edge.side, value) >= 0.0;
        at_edge.iter().zip(usual).all(vanishes)
            && (points_inwards(c.declared_drift()[state], edge.value)
                || ito_drift
                    .as_ref()
                    .is_some_and(|own| points_inwards(own[state], edge.just_inside())))
    }

    fn outlasts_jumps(&self, c: &Coefficients<'_>, state: usize, edge: &Edge) -> bool {
        let Some(jumps) = &c.sde.jumps else { return true };
        jumps.keep_inside(
            c.graph,
            state,
            edge.side.inward(),
            |value| c.graph.bounds(&[value]).over(|variable| self.of_variable(variable))[0],
            |value| self.bounds_at(&[value], state, edge.value)[0],
        )
    }

    /// Each edge that changes what the coefficients see of a state.
    pub fn confining(&self) -> Vec<Interval> {
        self.states
            .iter()
            .map(|domain| {
                domain.between(|edge| {
                    (edge.is_root || edge.short_of_pole.is_some()).then_some(edge.value)
                })
            })
            .collect()
    }

    /// Whether a state never reaches zero, because its coefficients vanish there as fast as it does.
    pub fn shuns_zero(&self, state: usize) -> bool {
        let is_plain =
            |edge: &Edge| !edge.declared && !edge.is_root && edge.short_of_pole.is_none();
        self.states[state].edges.iter().any(|edge| edge.value == 0.0 && is_plain(edge))
    }

    /// Whether a state reaches a root of its noise, and is lifted off it again. That is where Feller's
    /// condition fails: `2 a d < b^2`, at a small distance `d`.
    pub fn rebounds(&self, c: &Coefficients<'_>, state: usize) -> bool {
        self.rebounds_below(c, state, 2.0)
    }

    /// The same, if `4 a d / b^2` is below a limit. That is the dimension of the Bessel process that the
    /// state is like there; the lower it is, the more time the state spends near the root.
    pub fn rebounds_below(&self, c: &Coefficients<'_>, state: usize, dimension: f64) -> bool {
        let domain = &self.states[state];
        let probe = Probe::new(c, self.times);
        domain.open_roots().any(|edge| {
            let inward_drift = c.drift(Calculus::Ito)[state] * edge.side.inward();
            let variance = c.graph.sum(c.noises_of(state).into_iter().map(|b| b * b));
            let distance = FAR_PROBE * probe.size(state, edge.value);
            let near = edge.value + edge.side.inward() * distance;
            let lift = probe.range(inward_drift, state, edge.just_inside());
            let most_variance = probe.range(variance, state, near).high;
            // A drift that vanishes at the edge, but for rounding, leaves the state there.
            let is_lifted = lift.high * distance > VANISHING * most_variance;
            let is_reached =
                4.0 * lift.low * distance < (1.0 - FELLER_SLACK) * dimension * most_variance;
            is_lifted && is_reached
        })
    }

    /// Whether a scheme that works with the Stratonovich drift would miss how some state leaves an
    /// edge. There the Ito drift lifts the state, while the Stratonovich one pushes it down and the
    /// noise that should make up for that is zero.
    pub fn needs_ito_scheme(&self, c: &Coefficients<'_>) -> bool {
        let mut edges = self
            .states
            .iter()
            .enumerate()
            .flat_map(|(state, domain)| domain.open_roots().map(move |edge| (state, edge)));
        let mut drifts = None;
        edges.any(|(state, edge)| {
            let (ito, stratonovich) = drifts
                .get_or_insert_with(|| (c.drift(Calculus::Ito), c.drift(Calculus::Stratonovich)));
            let least = |drift| self.least_inward(drift, state, edge.side, edge.just_inside());
            let most_inward = -least(-ito[state]);
            let most_outward = -least(stratonovich[state]);
            // The outward drift is unbounded at a steep root, and would then hide any lift.
            most_outward > 0.0 && most_inward > VANISHING * most_outward.min(1.0)
        })
    }
}

fn declared(boundary: &Boundary) -> Domain {
    let ends = Side::BOTH.into_iter().zip([boundary.lower, boundary.upper]);
    let edges = (ends.filter(|(_, value)| value.is_finite())).map(|(side, value)| Edge {
        side,
        value,
        declared: true,
        is_root: false,
        short_of_pole: None,
    });
    Domain { boundary: *boundary, edges: edges.collect(), matched: None }
}

/// Zero, and the nearest zeros of what stands under a root or multiplies a noise, if those lie
/// within the declared boundary.
fn candidates(c: &Coefficients<'_>, probe: &Probe, state: usize) -> [Candidates; 2] {
    let mut products = c.graph.domain(&c.row(state));
    products.extend(c.noises_of(state));
    let mut zeros = vec![0.0];
    for factor in c.graph.factors(&products) {
        if c.graph.variables(&[factor]) == [state] {
            zeros.extend(Side::BOTH.into_iter().filter_map(|side| probe.zero(factor, state, side)));
        }
    }
    let Boundary { lower, upper, .. } = c.sde.boundaries[state];
    zeros.retain(|&zero| lower < zero && zero < upper);
    Side::BOTH.map(|side| {
        let nearest = match side {
            Side::Lower => c.sde.starts[state].low,
            Side::Upper => c.sde.starts[state].high,
        };
        let distance = |zero: f64| (nearest - zero) * side.inward();
        let mut values: Vec<f64> =
            zeros.iter().copied().filter(|&zero| distance(zero) >= 0.0).collect();
        values.sort_by(|&a, &b| distance(b).total_cmp(&distance(a)));
        values.dedup();
        Candidates { state, side, values }
    })
}

/// Whether one of the state's own coefficients is finite at the edge, with an unbounded slope.
fn is_root(c: &Coefficients<'_>, probe: &Probe, state: usize, edge: &Edge) -> bool {
    let own = c.row(state);
    let size = probe.size(state, edge.value);
    let at = |share: f64| probe.values(&own, state, edge.value + edge.side.inward() * share * size);
    let mut probes = at(0.0).into_iter().zip(at(NEAR_PROBE)).zip(at(FAR_PROBE));
    probes.any(|((on_edge, near), far)| {
        let rounding = 4.0 * f64::EPSILON * on_edge.abs();
        let near_slope = ((near - on_edge).abs() - rounding) / NEAR_PROBE;
        on_edge.is_finite() && near_slope > ROOT_GROWTH * (far - on_edge).abs() / FAR_PROBE
    })
}

fn short_of_pole(c: &Coefficients<'_>, probe: &Probe, state: usize, edge: &Edge) -> Option<f64> {
    let is_finite =
        probe.values(&c.row(state), state, edge.value).iter().all(|own| own.is_finite());
    let distance = POLE_DISTANCE * probe.size(state, edge.value);
    (!is_finite).then(|| edge.value + edge.side.inward() * distance)
}
