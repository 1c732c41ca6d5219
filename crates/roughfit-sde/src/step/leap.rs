//! One jump, with the checks on it, compiled for the machine.

use super::{Carried, values_of};
use crate::coefficients::{Coefficients, Vector};
use crate::domain::{Domain, Domains};
use crate::expression::{Expr, Program};
use crate::jumps::Jumps;
use crate::noise::Clock;
use crate::scheme::DriftOrder;
use crate::sensitivity::Tangents;
use crate::{Error, Policy, Scheme};

/// The machine's first rows are the states, the [`Clock`] of the step that has ended, and the slots.
#[derive(Clone, Debug)]
pub(crate) struct Leap {
    pub program: Program,
    /// The rows in which the program leaves the new states.
    pub next: Vec<usize>,
    pub carried: Vec<Carried>,
    /// The rows that are negative if the path has left the domain.
    pub margins: Vec<usize>,
}

impl Leap {
    pub fn new(
        c: &Coefficients<'_>,
        jumps: &Jumps,
        domains: &Domains,
        tangents: &Tangents,
        scheme: Scheme,
    ) -> Result<Self, Error> {
        let graph = c.graph;
        let states = c.states();
        let t = graph.variable(states + Clock::END);
        // A state that was truncated jumps from where it is seen.
        let y: Vector<'_> = (domains.states.iter().enumerate())
            .map(|(state, domain)| graph.variable(state).within(domain.seen()))
            .collect();

        let mut next = Vec::new();
        let mut margins = jumps.spreads(c, &y);
        for (state, proposal) in jumps.proposals(c, &y).into_iter().enumerate() {
            let domain = &domains.states[state];
            if jumps.changes_of(graph, state).iter().all(|change| change.is_zero()) {
                next.push(graph.variable(state));
                continue;
            }
            next.push(domain.boundary.enforce(y[state], proposal));
            for edge in &domain.edges {
                let stops = edge.declared && domain.boundary.policy == Policy::Stop;
                if stops || (!edge.declared && edge.is_root) {
                    margins.push(edge.margin(next[state]));
                }
            }
        }
        margins.extend(c.at(&[c.conditions(), jumps.rates(graph)].concat(), t, &next));
        let landed = next.clone();
        if scheme.drift_order() != DriftOrder::First {
            next = aged(c, domains, &y, &landed, jumps.age(graph));
        }
        let mut updates = tangents.after(graph, &next);
        updates.extend(jumps.after_jump(c, &landed, &next));

        graph.check_size()?;
        let outputs = [next, values_of(&updates), margins].concat();
        let program = graph.compile(states + Clock::ROWS, &outputs);
        let (next, rest) = program.outputs.split_at(states);
        let (carried, margins) = rest.split_at(updates.len());
        Ok(Self {
            next: next.to_vec(),
            carried: Carried::all(&program, &updates, carried.to_vec()),
            margins: margins.to_vec(),
            program,
        })
    }
}

/// A jump from `y` to `landed` is made at the end of a step, though it fell an `age` earlier. This adds
/// what the drift `a` would have done with it meanwhile: `age` times `a(landed) - landed'(y) a(y)`, the
/// commutator of the two (Platen and Bruti-Liberati, 2010, chapter 6).
fn aged<'g>(
    c: &Coefficients<'g>,
    domains: &Domains,
    y: &[Expr<'g>],
    landed: &[Expr<'g>],
    age: Expr<'g>,
) -> Vector<'g> {
    let graph = c.graph;
    let t = graph.variable(c.states() + Clock::END);
    let drift = c.declared_drift();
    let drift_after = c.at(drift, t, landed);
    let carried_over = graph.derive(landed, &c.at(drift, t, y));
    let of_state = |(state, domain): (usize, &Domain)| {
        let commutator = drift_after[state] - carried_over[state];
        if commutator.is_zero() {
            return landed[state];
        }
        // Damped as by the implicit trapezoidal rule, since a jump may land where the drift is stiff.
        let slope = c.at(&graph.derive_by(&[drift[state]], state), t, landed)[0];
        let change = (commutator * age / (1.0 + 0.5 * slope.abs() * age)).finite();
        domain.boundary.enforce(landed[state], landed[state] + change).within(domain.interval())
    };
    domains.states.iter().enumerate().map(of_state).collect()
}
