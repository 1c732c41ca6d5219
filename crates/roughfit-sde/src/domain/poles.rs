//! The places at which a coefficient is infinite, which no solution passes.

use super::{Domains, Edge, POLE_DISTANCE, Probe, Side};
use crate::Calculus;
use crate::coefficients::Coefficients;
use crate::expression::Expr;

/// Coefficients are compared at these distances from a divisor's zero, as shares of its size.
const FAR: f64 = 1e-3;
const NEAR: f64 = 1e-7;
/// At a simple pole they grow 10,000 times between the two. At `sin(Y) / Y` they do not grow, and
/// at an integrable `abs(Y)^(-1/2)`, which a solution can pass, they grow 100 times.
const POLE_GROWTH: f64 = 3000.0;

/// The shortest step moves a path about this share of what the noise does over the whole run.
const SHORTEST_MOVE: f64 = 1e-8;
/// Feller's test is met with equality by a Bessel process of dimension 2, but for this rounding.
const ROUNDING: f64 = 1e-6;

impl Domains {
    /// If the drift has a pole at an edge that keeps the process off it, the nearest value that
    /// coefficients should see. By Feller's test, that takes `2 distance a >= b^2` near the edge.
    pub(super) fn short_of_repelling_pole(
        &self,
        c: &Coefficients<'_>,
        probe: &Probe,
        state: usize,
        edge: &Edge,
    ) -> Option<f64> {
        if !probe.values(&[c.declared_drift()[state]], state, edge.value)[0].is_infinite() {
            return None;
        }
        let inward = edge.side.inward();
        let distance = POLE_DISTANCE * probe.size(state, edge.value);
        let near = edge.value + inward * distance;
        let variance = c.graph.sum(c.noises_of(state).into_iter().map(|b| b * b));
        let push = 2.0 * distance * inward * c.drift(Calculus::Ito)[state];
        let margin = self.bounds_at(&[push - (1.0 - ROUNDING) * variance], state, near)[0];
        let duration = self.times.high - self.times.low;
        let reach = (probe.values(&[variance], state, near)[0] * duration).sqrt();
        (margin.low > 0.0).then(|| edge.value + inward * distance.max(SHORTEST_MOVE * reach))
    }

    /// The factors of divisors that change sign at a pole within the domains.
    pub fn poles<'g>(&self, c: &Coefficients<'g>) -> Vec<Expr<'g>> {
        let probe = Probe::new(c, self.times);
        let mut poles = Vec::new();
        for coefficient in c.all().into_iter().filter(|own| own.value().is_none()) {
            for factor in c.graph.factors(&c.graph.divisors(&[coefficient])) {
                let bound =
                    c.graph.bounds(&[factor]).over(|variable| self.of_variable(variable))[0];
                // A factor that reads only slots keeps its sign through a step.
                let moves = !c.graph.variables(&[factor]).is_empty();
                if moves
                    && bound.low < 0.0
                    && bound.high > 0.0
                    && is_pole(&probe, coefficient, factor)
                {
                    poles.push(factor);
                }
            }
        }
        poles.sort_by_key(|pole| pole.id);
        poles.dedup_by_key(|pole| pole.id);
        poles
    }
}

/// True unless the coefficient is seen to stay moderate at the factor's nearest zeros.
fn is_pole(probe: &Probe, coefficient: Expr<'_>, factor: Expr<'_>) -> bool {
    let variable = factor.graph.variables(&[factor])[0].min(probe.time());
    let grows = |side: Side| {
        let zero = probe.zero(factor, variable, side)?;
        let size = |share: f64| {
            let distance = side.inward() * share * probe.size(variable, zero);
            probe.sizes(&[coefficient], variable, zero + distance)[0]
        };
        Some(size(NEAR) > POLE_GROWTH * size(FAR))
    };
    Side::BOTH.into_iter().filter_map(grows).reduce(|a, b| a || b).unwrap_or(true)
}
