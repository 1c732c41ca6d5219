//! What the bridges that one formula reads mean for its errors.
//!
//! Within a step, bridges are drawn as if they were independent.

use super::{Extreme, Measure, Observation};
use crate::domain::{Domains, Side};
use crate::expression::{Expr, Graph};
use crate::step::Look;

/// The extremes that one formula depends on, with those of any absorbing boundary.
pub(crate) struct Bridges(Vec<Extreme>);

impl Bridges {
    pub fn of(formula: Expr<'_>, observations: &[Observation], absorbing: &[Extreme]) -> Self {
        let read = formula.graph.slots_of(&[formula]);
        let mut extremes = absorbing.to_vec();
        for observation in observations.iter().filter(|own| read.contains(&own.slot)) {
            match observation.measure {
                Measure::At { .. } | Measure::Mean(_) => {}
                // It shares the boundary's draw.
                Measure::Extreme(extreme) if absorbing.contains(&extreme) => {}
                Measure::Extreme(extreme) => extremes.push(extreme),
                Measure::Survival(barrier) => extremes.push(barrier.extreme),
            }
        }
        Self(extremes)
    }

    /// How the coarse one of two grids may look within its steps. The joint law of two bridges depends
    /// on whether they are cut in halves, and a grid must have one law in both of its roles.
    pub fn look_of_coarse(all: &[Self]) -> Look {
        let most = all.iter().map(|own| own.0.len()).max();
        if most == Some(1) { Look::Halves } else { Look::Whole }
    }

    /// Whether the error may fall only with the root of the step. It does where two extremes of the same
    /// states can fall in one step, and where an extreme lies at a turn of its function, as 0 is for
    /// `min(abs(X))`.
    pub fn are_rough(&self, graph: &Graph, domains: &Domains) -> bool {
        let states_of = |extreme: &Extreme| {
            let mut read = graph.variables(&[graph.get(extreme.of)]);
            read.retain(|&variable| variable < domains.states.len());
            read.sort_unstable();
            read
        };
        let bound =
            |function: Expr<'_>| graph.bounds(&[function]).over(|i| domains.of_variable(i))[0];
        let may_turn = |extreme: &Extreme| {
            let function = graph.get(extreme.of);
            let end = match extreme.side {
                Side::Lower => bound(function).low,
                Side::Upper => bound(function).high,
            };
            let changes_sign = |state: usize| {
                let slope = bound(graph.derive_by(&[function], state)[0]);
                slope.low < 0.0 && slope.high > 0.0
            };
            end.is_finite() && states_of(extreme).into_iter().any(changes_sign)
        };
        let may_coincide = |a: &Extreme, b: &Extreme| {
            let are_opposite = a.of == b.of && a.side != b.side;
            !are_opposite && states_of(a) == states_of(b)
        };
        let is_rough = |(position, own): (usize, &Extreme)| {
            may_turn(own) || self.0[..position].iter().any(|other| may_coincide(own, other))
        };
        self.0.iter().enumerate().any(is_rough)
    }
}
