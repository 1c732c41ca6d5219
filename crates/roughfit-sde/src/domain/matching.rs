//! Which states can be stepped by matching their moments; see `step::matched`.

use super::{Domains, Edge, FAR_PROBE, Probe};
use crate::coefficients::Coefficients;
use crate::expression::Expr;
use crate::{Calculus, Policy};

/// A square of a normal has a variance of at most twice its squared mean. From a root, a step's is
/// `2 / dimension` times it, so the dimension must be above 1, here with a margin.
const SQUARE_DIMENSION: f64 = 1.1;

/// As a share of the state's size.
const LEGIBLE: f64 = 1e-6;

/// The root of a matched state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Root {
    pub edge: Edge,
    /// Whether the drift lifts the state so hard that each step can be the square of a normal.
    pub takes_squares: bool,
    /// The nearest value at which to read a converted drift. Its terms such as `sqrt(V) / sqrt(V)` lose the
    /// digits of their slopes any nearer.
    pub legible: f64,
}

impl Domains {
    /// Marks each state that has a root as its only edge, and whose noise no other state feels there.
    pub fn match_roots(&mut self, c: &Coefficients<'_>) {
        let mut matched: Vec<usize> = Vec::new();
        for state in 0..c.states() {
            let Some(edge) = self.lone_root(c, state) else { continue };
            let own = c.loadings(state);
            let is_unfelt = |other: usize| {
                let theirs = c.loadings(other);
                c.covariance(&theirs, &own).is_zero()
                    || (!matched.contains(&other)
                        && self.vanish(&correlated(c, &theirs, &own), state, edge))
            };
            if (0..c.states()).filter(|&other| other != state).all(is_unfelt) {
                let size = Probe::new(c, self.times).size(state, edge.value);
                let legible = edge.value + edge.side.inward() * LEGIBLE * size;
                let takes_squares = self.least_dimension(c, state, edge) >= SQUARE_DIMENSION;
                self.states[state].matched = Some(Root { edge, takes_squares, legible });
                matched.push(state);
            }
        }
    }

    pub fn has_matched_states(&self) -> bool {
        self.states.iter().any(|domain| domain.matched.is_some())
    }

    /// A state's only edge, if its noise is a root there and the equation itself keeps it inside.
    fn lone_root(&self, c: &Coefficients<'_>, state: usize) -> Option<Edge> {
        let domain = &self.states[state];
        let [edge] = domain.edges[..] else { return None };
        let noises = c.noises_of(state);
        let is_free = !edge.declared || domain.boundary.policy == Policy::Truncate;
        let is_kept = || {
            let drift = c.drift(Calculus::Ito)[state];
            self.vanish(&noises, state, edge)
                && (!edge.declared || self.least_inward(drift, state, edge.side, edge.value) >= 0.0)
        };
        let is_root = edge.is_root && edge.short_of_pole.is_none() && !noises.is_empty();
        (is_root && is_free && is_kept()).then_some(edge)
    }

    /// `4 a d / b^2`, at a small distance `d` from the edge, whatever the time and the other states are.
    fn least_dimension(&self, c: &Coefficients<'_>, state: usize, edge: Edge) -> f64 {
        let distance = FAR_PROBE * Probe::new(c, self.times).size(state, edge.value);
        let near = edge.value + edge.side.inward() * distance;
        let lift = self.least_inward(c.drift(Calculus::Ito)[state], state, edge.side, edge.value);
        4.0 * lift * distance
            / self.bounds_at(&[c.variance(&c.loadings(state))], state, near)[0].high
    }

    fn vanish(&self, coefficients: &[Expr<'_>], state: usize, edge: Edge) -> bool {
        self.bounds_at(coefficients, state, edge.value).iter().all(|bound| bound.size() == 0.0)
    }
}

/// Among some `loadings`, those of noises that are correlated with one that the `others` load.
fn correlated<'g>(
    c: &Coefficients<'g>,
    loadings: &[Expr<'g>],
    others: &[Expr<'g>],
) -> Vec<Expr<'g>> {
    let is_correlated = |&j: &usize| {
        (0..others.len()).any(|k| !others[k].is_zero() && c.sde.correlation.get(j, k) != 0.0)
    };
    (0..loadings.len()).filter(is_correlated).map(|j| loadings[j]).collect()
}
