//! The derivatives of a path by its parameters and starts, carried beside it.
//!
//! A step is a function `F(Y, theta)`. Its Jacobian is taken once, and each sensitivity `D` then moves
//! to `F_Y D + F_theta`: the forward mode of differentiation, applied to the scheme itself.

use std::ops::Range;

use crate::Error;
use crate::coefficients::Coefficients;
use crate::domain::Domains;
use crate::expression::{Expr, Graph};
use crate::inputs::Target;
use crate::jumps::Update;

#[derive(Clone, Debug, Default)]
pub(crate) struct Tangents {
    /// What each is a derivative by.
    pub targets: Vec<Target>,
    /// As (target, state).
    pub slots: Range<usize>,
}

impl Tangents {
    /// Their values at time 0, in the order of their slots.
    pub fn initial(&self, states: usize) -> impl Iterator<Item = f64> {
        self.targets.iter().flat_map(move |&target| {
            (0..states).map(move |state| f64::from(target == Target::Start(state)))
        })
    }

    /// Refuses to differentiate a state that rebounds from a root of its noise. The noise's slope is
    /// unbounded there, and each visit multiplies a sensitivity by a huge number of either sign.
    pub fn check(&self, c: &Coefficients<'_>, domains: &Domains) -> Result<(), Error> {
        if self.targets.is_empty() {
            return Ok(());
        }
        let is_moved = self.moved_states(c);
        match (0..c.states()).find(|&state| is_moved[state] && domains.rebounds(c, state)) {
            Some(state) => Err(Error::Rebounds { state: c.sde.states()[state].clone() }),
            None => Ok(()),
        }
    }

    /// Whether each state depends on some target.
    fn moved_states(&self, c: &Coefficients<'_>) -> Vec<bool> {
        let graph = c.graph;
        let mut is_moved = Vec::new();
        let mut movers = Vec::new();
        for state in 0..c.states() {
            let mut terms = c.row(state);
            terms.extend(c.sde.jumps.iter().flat_map(|jumps| jumps.changes_of(graph, state)));
            let parameters = graph.slots_of(&terms).into_iter().map(Target::Parameter);
            let mut own = parameters.chain([Target::Start(state)]);
            is_moved.push(own.any(|target| self.targets.contains(&target)));
            movers.push(graph.variables(&terms));
        }
        let follows = |is_moved: &[bool], state: usize| {
            !is_moved[state]
                && movers[state].iter().any(|&other| is_moved.get(other) == Some(&true))
        };
        while let Some(state) = (0..c.states()).find(|&state| follows(&is_moved, state)) {
            is_moved[state] = true;
        }
        is_moved
    }

    /// Their values once the states have become `next`, a function of the states before.
    pub fn after<'g>(&self, graph: &'g Graph, next: &[Expr<'g>]) -> Vec<Update<'g>> {
        if self.targets.is_empty() {
            return Vec::new();
        }
        let states = next.len();
        let by_state: Vec<_> = (0..states).map(|state| graph.derive_by(next, state)).collect();
        let mut updates = Vec::new();
        for (&target, first) in self.targets.iter().zip(self.slots.clone().step_by(states)) {
            let mut moved = match target {
                Target::Parameter(slot) => graph.derive_by_slot(next, slot),
                Target::Start(_) => vec![graph.constant(0.0); states],
            };
            for (mover, slopes) in by_state.iter().enumerate() {
                for (sum, &slope) in moved.iter_mut().zip(slopes) {
                    *sum = *sum + slope * graph.slot(first + mover);
                }
            }
            updates.extend((first..).zip(moved));
        }
        updates
    }
}
