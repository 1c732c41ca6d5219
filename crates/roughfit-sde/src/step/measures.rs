//! What a step adds to the means, extremes and barriers of a path.
//!
//! Between its ends `a` and `b`, a function of the state is taken as a Brownian bridge, with the
//! variance `v` that its noise has at the start. It passes a level `B` with the chance
//! `exp(-2 (a - B) (b - B) / v)`, and inverting that draws its extreme. Either way the error falls with
//! the step, where looking at the ends alone leaves its root (Gobet, 2000).

use crate::coefficients::{Coefficients, Vector, as_coefficients};
use crate::domain::{Domains, Side};
use crate::expression::{Binary, Expr, Id, Node};
use crate::jumps::Update;
use crate::observed::{Barrier, Extreme, Measure};
use crate::scheme::Step;
use crate::sensitivity::Tangents;

/// `exp(-x)` is lost beside 1 from here on, and slow to compute far beyond.
const CERTAIN: f64 = 40.0;
/// A path that rests on a level, where that does not count, is taken to be this far from it.
const HAIR: f64 = 1e-140;

/// How a step looks between its ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Look {
    #[default]
    Whole,
    /// As two bridges, which meet where the noise of the finer grid puts the middle. The law is the
    /// same, and the two grids' results are much closer (Giles, 2008).
    Halves,
}

struct Bridge<'g> {
    start: Expr<'g>,
    end: Expr<'g>,
    variance: Expr<'g>,
}

impl<'g> Bridge<'g> {
    fn extreme(&self, side: Side, exponential: Expr<'g>) -> Expr<'g> {
        let change = self.end - self.start;
        let reach = (change * change + 2.0 * self.variance * exponential).sqrt();
        // Rounding must not move the extreme of a path without noise off its end.
        let beyond = self.variance.gate(0.5 * (reach - change.abs()));
        further(side, self.start, self.end) - side.inward() * beyond
    }

    fn survival(&self, barrier: Barrier) -> Expr<'g> {
        let product = clearance(barrier, self.start) * clearance(barrier, self.end);
        let exponent = (2.0 * product).ratio(self.variance);
        1.0 - (-exponent.min(exponent.constant(CERTAIN))).exp()
    }
}

/// How far a value is from passing a barrier, or 0 if it has.
fn clearance(barrier: Barrier, value: Expr<'_>) -> Expr<'_> {
    let distance = barrier.extreme.side.inward() * (value - value.graph.get(barrier.level));
    let slack = if barrier.touch_counts { 0.0 } else { HAIR };
    (distance + slack).max(value.constant(0.0))
}

fn further<'g>(side: Side, a: Expr<'g>, b: Expr<'g>) -> Expr<'g> {
    match side {
        Side::Lower => a.min(b),
        Side::Upper => a.max(b),
    }
}

/// A measure's value once it has also seen its argument's `last` value, as after a jump at the horizon.
pub(crate) fn closed<'g>(measure: Measure, so_far: Expr<'g>, last: Expr<'g>) -> Expr<'g> {
    match measure {
        Measure::At { .. } | Measure::Mean(_) => so_far,
        Measure::Extreme(extreme) => further(extreme.side, so_far, last),
        Measure::Survival(barrier) => so_far * last.constant(0.0).less(clearance(barrier, last)),
    }
}

pub(super) struct Measures<'a, 'g> {
    pub c: &'a Coefficients<'g>,
    pub domains: &'a Domains,
    /// Its extra values are the midpoints and exponentials of a [`Supply`](crate::noise::Supply).
    pub step: &'a Step<'g>,
    pub look: Look,
}

impl<'g> Measures<'_, 'g> {
    /// The `proposals`, with each state that met an absorbing boundary within the step put on it.
    pub fn absorb(&self, proposals: &[Expr<'g>]) -> Vector<'g> {
        let graph = self.c.graph;
        let mut next = proposals.to_vec();
        for (state, domain) in self.domains.states.iter().enumerate() {
            for edge in domain.absorbing_edges() {
                let extreme = Extreme { of: graph.variable(state).id, side: edge.side };
                let reached = self.draw(extreme, proposals);
                let is_clear = graph.constant(0.0).less(edge.margin(reached));
                next[state] = is_clear.gate(next[state]) + (1.0 - is_clear) * edge.value;
            }
        }
        next
    }

    /// What a step to the states `next` does to the observations, and to their sensitivities.
    pub fn updates(&self, next: &[Expr<'g>], tangents: &Tangents) -> Vec<Update<'g>> {
        let graph = self.c.graph;
        let mut updates = Vec::new();
        for observation in &self.c.sde.observed.observations {
            let so_far = graph.slot(observation.slot);
            let value = match observation.measure {
                Measure::At { .. } => continue,
                Measure::Mean(of) => {
                    so_far
                        + self.mean_within(of, next)
                            * (self.step.dt * self.domains.times.high.recip())
                }
                Measure::Extreme(extreme) => {
                    further(extreme.side, so_far, self.draw(extreme, next))
                }
                Measure::Survival(barrier) => {
                    let bridges = self.bridges(barrier.extreme.of, next);
                    bridges.iter().fold(so_far, |chance, bridge| chance * bridge.survival(barrier))
                }
            };
            updates.push((observation.slot, value));

            if observation.tangents.is_empty() {
                continue;
            }
            let gradient = graph.gradient(value);
            let by_itself = gradient.get(&Node::Slot(observation.slot)).copied();
            for (slot, by_others) in observation.tangents.clone().zip(tangents.of(graph, &gradient))
            {
                updates.push((
                    slot,
                    by_itself.map_or(by_others, |own| by_others + own * graph.slot(slot)),
                ));
            }
        }
        updates
    }

    /// A function's mean over the step, by the trapezoid rule. A comparison of the states counts for the
    /// share of the step in which it holds along the chord, so that the mean is not confined to a lattice.
    fn mean_within(&self, of: Id, next: &[Expr<'g>]) -> Expr<'g> {
        let Self { c, step, .. } = self;
        let graph = c.graph;
        let zero = graph.constant(0.0);
        let argument = as_coefficients(graph, c.states(), &[of]);
        let ends = |function: Expr<'g>| {
            [c.at(&[function], step.t, &step.y)[0], c.at(&[function], step.end, next)[0]]
        };
        let mut comparisons = graph.comparisons(&argument);
        comparisons.retain(|&own| graph.comparisons(&[own]).len() == 1);
        // Each stands in as a variable past all others while the rest is moved to the ends.
        let stand_in = |position: usize| graph.variable(usize::MAX - position);
        let position_of = |own: Expr<'g>| comparisons.iter().position(|known| known.id == own.id);
        let is_nested = |own: Expr<'g>| matches!(own.node(), Node::Binary(Binary::Less, ..));
        let smooth = graph.replace(&argument, |own| {
            position_of(own).map(stand_in).or(is_nested(own).then_some(own))
        })[0];
        let [start, end] = ends(smooth);

        let share = |comparison: Expr<'g>| {
            let Node::Binary(_, lesser, greater) = comparison.node() else { return comparison };
            let [before, after] = ends(graph.get(greater) - graph.get(lesser));
            (before.max(zero) + after.max(zero)).ratio(before.abs() + after.abs())
        };
        let shares: Vector<'g> = comparisons.iter().map(|&own| share(own)).collect();
        graph.replace(&[0.5 * (start + end)], |own| match own.node() {
            Node::Variable(index) => shares.get(usize::MAX - index).copied(),
            _ => None,
        })[0]
    }

    /// The step's own extreme.
    fn draw(&self, extreme: Extreme, next: &[Expr<'g>]) -> Expr<'g> {
        let sampled = &self.c.sde.observed.sampled;
        let position = sampled.iter().position(|&known| known == extreme);
        let position = position.expect("each extreme that is read is sampled");
        let first = if self.look == Look::Halves { self.step.dw.len() } else { 0 };
        let exponentials = self.step.extra[first + position..].iter().step_by(sampled.len());
        let bridges = self.bridges(extreme.of, next);
        let of_bridge =
            |(bridge, &exponential): (&Bridge<'g>, _)| bridge.extreme(extreme.side, exponential);
        let each = bridges.iter().zip(exponentials).map(of_bridge);
        each.reduce(|a, b| further(extreme.side, a, b)).expect("a step has a bridge")
    }

    fn bridges(&self, of: Id, next: &[Expr<'g>]) -> Vec<Bridge<'g>> {
        let whole = self.whole_bridge(of, next);
        if self.look == Look::Whole {
            return vec![whole];
        }
        let heights = self.loadings(of).into_iter().zip(&self.step.extra);
        let height = self.c.graph.sum(heights.map(|(loading, &height)| loading * height));
        let middle = 0.5 * (whole.start + whole.end) + height;
        let variance = 0.5 * whole.variance;
        vec![
            Bridge { start: whole.start, end: middle, variance },
            Bridge { start: middle, end: whole.end, variance },
        ]
    }

    fn whole_bridge(&self, of: Id, next: &[Expr<'g>]) -> Bridge<'g> {
        let Self { c, step, .. } = self;
        let argument = as_coefficients(c.graph, c.states(), &[of]);
        Bridge {
            start: c.at(&argument, step.t, &step.y)[0],
            end: c.at(&argument, step.end, next)[0],
            variance: c.variance(&self.loadings(of)).abs() * step.dt,
        }
    }

    /// A function's coefficient of each noise, at the step's start.
    fn loadings(&self, of: Id) -> Vector<'g> {
        let Self { c, step, .. } = self;
        let argument = as_coefficients(c.graph, c.states(), &[of]);
        let along = |column: &Vector<'g>| c.graph.derive(&argument, column)[0];
        c.at(&c.diffusion.iter().map(along).collect::<Vec<_>>(), step.t, &step.y)
    }
}
