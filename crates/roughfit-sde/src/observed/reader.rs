//! Reading `mean(..)`, `min(..)`, `max(..)` and `S(date)` in a formula.

use super::{Extreme, Measure, Observation, SAME_DATE};
use crate::Sde;
use crate::domain::{Domains, Side};
use crate::expression::{Expr, Graph, Id, Node, Slot};

/// A jump may land on zero itself. This is finite, and its exponential is 0.
const LOG_OF_ZERO: f64 = -1e4;

/// What is wrong with a call, and what to do about it.
pub(crate) struct Misuse {
    pub problem: String,
    pub hint: &'static str,
}

fn misuse<T>(problem: impl Into<String>, hint: &'static str) -> Result<T, Misuse> {
    Err(Misuse { problem: problem.into(), hint })
}

/// The observations that some formulas have asked for.
pub(crate) struct Reader<'g> {
    graph: &'g Graph,
    sde: &'g Sde,
    domains: &'g Domains,
    /// The slots from here on are observations.
    first_slot: usize,
    pub found: Vec<Observation>,
}

impl<'g> Reader<'g> {
    pub fn new(graph: &'g Graph, sde: &'g Sde, domains: &'g Domains) -> Self {
        Self { graph, sde, domains, first_slot: graph.slot_count(), found: Vec::new() }
    }

    /// The value of `name(argument)`, if that is an observation.
    pub fn call(&mut self, name: &str, argument: Expr<'g>) -> Option<Result<Expr<'g>, Misuse>> {
        let measure = match name {
            "mean" => self.along_path(argument).map(|()| Measure::Mean(argument.id)),
            "min" => return Some(self.extreme(argument, Side::Lower)),
            "max" => return Some(self.extreme(argument, Side::Upper)),
            _ => self.at_date(self.sde.states().iter().position(|state| state == name)?, argument),
        };
        Some(measure.map(|measure| self.observe(measure)))
    }

    pub fn observe(&mut self, measure: Measure) -> Expr<'g> {
        if let Some(known) = self.found.iter().find(|known| known.measure == measure) {
            return self.graph.slot(known.slot);
        }
        let slot = self.graph.add_slot(Slot::ANY);
        self.found.push(Observation { measure, slot, tangents: 0..0 });
        self.graph.slot(slot)
    }

    fn at_date(&self, state: usize, argument: Expr<'g>) -> Result<Measure, Misuse> {
        let Some(date) = argument.value() else {
            return misuse(
                "a date must be a fixed number",
                "write `S(0.5)` for the value at a date, `S` for the final one, `*` between factors",
            );
        };
        let horizon = self.domains.times.high;
        if !(0.0..=horizon * (1.0 + SAME_DATE)).contains(&date) {
            let problem = format!("the date {date} is not from 0 to the horizon, {horizon}");
            return misuse(problem, "change the date or the horizon");
        }
        Ok(Measure::At { state, date: date.min(horizon) })
    }

    fn along_path(&self, argument: Expr<'g>) -> Result<(), Misuse> {
        if self.graph.slots_of(&[argument]).iter().any(|&slot| slot >= self.first_slot) {
            return misuse(
                "a mean or an extreme cannot hold another, or a value at a date",
                "move the inner one outside, as in `max(S)/S(0.5)`, or make it a state",
            );
        }
        Ok(())
    }

    fn extreme(&mut self, argument: Expr<'g>, side: Side) -> Result<Expr<'g>, Misuse> {
        self.along_path(argument)?;
        let slots = self.graph.slots_of(&[argument]);
        if self.sde.kernels.iter().any(|kernel| slots.contains(&kernel.slot)) {
            return misuse(
                "the extremes of a Volterra process converge too slowly to be bounded",
                "take the extreme of a state",
            );
        }
        if (0..self.sde.states().len()).any(|state| self.graph.may_jump(argument, state)) {
            return misuse(
                "an extreme cannot hold a comparison of a state",
                "compare the extreme, as in `max(S) > 120`",
            );
        }
        if self.is_like_a_price(argument) {
            let mut logarithm = argument.ln();
            if self.sde.jumps.is_some() {
                logarithm = logarithm.max(self.graph.constant(LOG_OF_ZERO));
            }
            return Ok(self.observe(Measure::Extreme(Extreme { of: logarithm.id, side })).exp());
        }
        Ok(self.observe(Measure::Extreme(Extreme { of: argument.id, side })))
    }

    /// Whether a function reads a state that some noise moves directly.
    pub fn has_noise(&self, function: Id) -> bool {
        let is_moved = |&state: &usize| {
            self.sde.columns[1..]
                .iter()
                .any(|b| b.get(state).is_some_and(|&id| !self.graph.get(id).is_zero()))
        };
        self.graph.variables(&[self.graph.get(function)]).iter().any(is_moved)
    }

    /// Whether it is a positive state with noise in proportion to it. Its logarithm is then much more
    /// like a Brownian bridge than it is.
    fn is_like_a_price(&self, argument: Expr<'g>) -> bool {
        let Node::Variable(state) = argument.node() else { return false };
        let Some(domain) = self.domains.states.get(state) else { return false };
        let has_noise = self.has_noise(argument.id);
        let is_positive = domain.interval().low == 0.0 && self.sde.starts[state].low > 0.0;
        let is_unconfined = domain.edges.iter().all(|edge| !edge.declared);
        has_noise && is_positive && is_unconfined && self.domains.shuns_zero(state)
    }
}
