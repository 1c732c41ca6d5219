//! The places at which a coefficient is infinite, which no solution passes.

use super::{Domains, Probe, Side};
use crate::coefficients::Coefficients;
use crate::expression::Expr;

/// Coefficients are compared at these distances from a divisor's zero, as shares of its size.
const FAR: f64 = 1e-3;
const NEAR: f64 = 1e-7;
/// At a simple pole they grow 10,000 times between the two. At `sin(Y) / Y` they do not grow, and
/// at an integrable `abs(Y)^(-1/2)`, which a solution can pass, they grow 100 times.
const POLE_GROWTH: f64 = 3000.0;

impl Domains {
    /// The factors of divisors that change sign at a pole within the domains.
    pub fn poles<'g>(&self, c: &Coefficients<'g>) -> Vec<Expr<'g>> {
        let probe = Probe::new(c, self.times);
        let mut poles = Vec::new();
        for coefficient in c.all().into_iter().filter(|own| own.value().is_none()) {
            for factor in c.graph.factors(&c.graph.divisors(&[coefficient])) {
                let bound =
                    c.graph.bounds(&[factor]).over(|variable| self.of_variable(variable))[0];
                if bound.low < 0.0 && bound.high > 0.0 && is_pole(&probe, coefficient, factor) {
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
