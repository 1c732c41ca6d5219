//! The derivatives of a path by its parameters and starts, carried beside it.
//!
//! A step is a function `F(Y, theta)`. Its Jacobian is taken once, backwards, and each sensitivity `D` then moves
//! to `F_Y D + F_theta`: the forward mode of differentiation, applied to the scheme itself.

use std::collections::HashMap;
use std::ops::Range;

use crate::coefficients::{Coefficients, Vector};
use crate::domain::Domains;
use crate::expression::{Expr, Graph, Node};
use crate::inputs::Target;
use crate::jumps::Update;
use crate::{Error, Sde};

#[derive(Clone, Debug, Default)]
pub(crate) struct Tangents {
    /// What each is a derivative by.
    pub targets: Vec<Target>,
    /// As (target, state).
    pub slots: Range<usize>,
    /// For each target, whether each state depends on it. The others' sensitivities stay 0.
    pub is_moved: Vec<Vec<bool>>,
}

impl Tangents {
    /// Gives them slots in the equation.
    pub fn new(sde: &mut Sde, targets: Vec<Target>) -> Self {
        let slots = sde.graph.add_slots(targets.len() * sde.states().len());
        let is_moved = if targets.is_empty() { Vec::new() } else { moved_states(sde, &targets) };
        Self { targets, slots, is_moved }
    }

    /// The slot of a state's sensitivity to a target, each given by its position.
    pub fn slot(&self, target: usize, state: usize) -> usize {
        self.slots.start + target * self.is_moved[target].len() + state
    }

    /// That sensitivity.
    pub fn of_state<'g>(&self, graph: &'g Graph, target: usize, state: usize) -> Expr<'g> {
        match self.is_moved[target][state] {
            true => graph.slot(self.slot(target, state)),
            false => graph.constant(0.0),
        }
    }

    /// Whether a target moves any of some functions of the states and the parameters.
    pub fn moves(&self, graph: &Graph, target: usize, functions: &[Expr<'_>]) -> bool {
        let is_read = |slot| graph.slots_of(functions).contains(&slot);
        let is_moved = |state: usize| self.is_moved[target].get(state) == Some(&true);
        matches!(self.targets[target], Target::Parameter(slot) if is_read(slot))
            || graph.variables(functions).into_iter().any(is_moved)
    }

    /// Their values at time 0, in the order of their slots.
    pub fn initial(&self, states: usize) -> impl Iterator<Item = f64> {
        self.targets.iter().flat_map(move |&target| {
            (0..states).map(move |state| f64::from(target == Target::Start(state)))
        })
    }

    /// Refuses to differentiate a state that rebounds from a root of its noise. The noise's slope is
    /// unbounded there, and each visit multiplies a sensitivity by a huge number of either sign.
    pub fn check(&self, c: &Coefficients<'_>, domains: &Domains) -> Result<(), Error> {
        let is_moved = |state: usize| self.is_moved.iter().any(|own| own[state]);
        match (0..c.states()).find(|&state| is_moved(state) && domains.rebounds(c, state)) {
            Some(state) => Err(Error::Rebounds { state: c.sde.states()[state].clone() }),
            None => Ok(()),
        }
    }

    /// A function's sensitivity to each target, through the states and the parameters, given its
    /// [`Graph::gradient`].
    pub fn of<'g>(&self, graph: &'g Graph, gradient: &HashMap<Node, Expr<'g>>) -> Vector<'g> {
        let of_target = |(position, &target): (usize, &Target)| {
            let direct = match target {
                Target::Parameter(slot) => gradient.get(&Node::Slot(slot)).copied(),
                Target::Start(_) => None,
            };
            let through = |state: usize| {
                Some(*gradient.get(&Node::Variable(state))? * self.of_state(graph, position, state))
            };
            let states = 0..self.is_moved[position].len();
            graph.sum(direct.into_iter().chain(states.filter_map(through)))
        };
        self.targets.iter().enumerate().map(of_target).collect()
    }

    /// Their values once the states have become `next`, a function of the states before.
    pub fn after<'g>(&self, graph: &'g Graph, next: &[Expr<'g>]) -> Vec<Update<'g>> {
        let mut updates = Vec::new();
        for (state, &value) in next.iter().enumerate().filter(|_| !self.targets.is_empty()) {
            for (target, own) in self.of(graph, &graph.gradient(value)).into_iter().enumerate() {
                if self.is_moved[target][state] {
                    updates.push((self.slot(target, state), own));
                }
            }
        }
        updates
    }
}

/// For each target, whether each state depends on it.
fn moved_states(sde: &Sde, targets: &[Target]) -> Vec<Vec<bool>> {
    let graph = Graph::restore(&sde.graph);
    let c = Coefficients::new(sde, &graph);
    let mut parameters = Vec::new();
    let mut followers = vec![Vec::new(); c.states()];
    for state in 0..c.states() {
        let mut terms = c.row(state);
        if let Some(jumps) = &sde.jumps {
            let changes = jumps.changes_of(&graph, state);
            // A rate sets how long ago a jump fell, and so what the drift has done since.
            terms.extend(changes.into_iter().chain(jumps.rates(&graph)));
        }
        parameters.push(graph.slots_of(&terms));
        for mover in graph.variables(&terms).into_iter().filter(|&mover| mover < c.states()) {
            followers[mover].push(state);
        }
    }
    let of_target = |&target: &Target| {
        let mut waiting: Vec<usize> = match target {
            Target::Start(state) => vec![state],
            Target::Parameter(slot) => {
                (0..c.states()).filter(|&state| parameters[state].contains(&slot)).collect()
            }
        };
        let mut is_moved = vec![false; c.states()];
        while let Some(state) = waiting.pop() {
            if !std::mem::replace(&mut is_moved[state], true) {
                waiting.extend(&followers[state]);
            }
        }
        is_moved
    };
    targets.iter().map(of_target).collect()
}
