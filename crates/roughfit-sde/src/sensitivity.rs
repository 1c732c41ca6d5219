//! The derivatives of a path by its parameters and starts, carried beside it.
//!
//! A step is a function `F(Y, theta)`. Its Jacobian is taken once, and each sensitivity `D` then moves
//! to `F_Y D + F_theta`: the forward mode of differentiation, applied to the scheme itself.

use std::ops::Range;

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
