//! Jumps, at rates and of sizes that may depend on the state.
//!
//! Each path holds an allowance, drawn from the unit exponential law, from which every step takes
//! its total rate times its length. When that runs out, the path jumps at the end of the step and
//! draws a new one. This is the random time change of a unit Poisson process (Papangelou, 1972), so
//! a step may hold several jumps, and with constant rates their number has its exact law.

mod draws;

pub(crate) use self::draws::{Draws, Law, Variate};
use crate::coefficients::{Coefficients, Vector, as_coefficients};
use crate::expression::{Expr, Graph, Id, Interval, Slot};
use crate::noise::Clock;
use crate::scheme::{DriftOrder, Step};
use crate::{Error, Sde};

/// A counting process, with the random sizes that each of its jumps draws.
///
/// The rate and the sizes are formulas, which may read all that a drift may. A size may also call
/// `normal(mean, deviation)`, `uniform(low, high)` and `exponential(mean)`. Each call is independent.
/// [`Definition`](crate::Definition) has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Jump {
    pub(crate) rate: String,
    pub(crate) sizes: Vec<(String, String)>,
}

impl Jump {
    /// It jumps so often in a unit of time, on average.
    pub fn new(rate: &str) -> Self {
        Self { rate: rate.to_owned(), sizes: Vec::new() }
    }

    /// Names a size, which the coefficients of its differential may read.
    pub fn size(mut self, name: &str, formula: &str) -> Self {
        self.sizes.push((name.to_owned(), formula.to_owned()));
        self
    }
}

#[derive(Clone, Debug)]
struct Process {
    name: String,
    rate: Id,
    /// The slot of the rate that the latest step took.
    taken_rate: usize,
    /// What a jump adds to each state.
    changes: Vec<Id>,
    /// What must not be negative for the laws of its sizes to exist.
    spreads: Vec<Id>,
}

/// All of an equation's counting processes.
#[derive(Clone, Debug)]
pub(crate) struct Jumps {
    processes: Vec<Process>,
    /// The slot of the allowance.
    pub allowance: usize,
    /// The slots that are drawn afresh for each jump.
    pub variates: Vec<(usize, Variate)>,
    /// Among those, the next allowance, and the number that chooses the process.
    fresh: usize,
    choice: usize,
}

/// A slot, and its value after a step or a jump.
pub(crate) type Update<'g> = (usize, Expr<'g>);

impl Jumps {
    /// `changes` is as (process, state).
    pub fn new(
        names: Vec<String>,
        rates: &[Expr<'_>],
        changes: &[Vec<Expr<'_>>],
        mut draws: Draws<'_>,
    ) -> Self {
        let graph = draws.graph;
        let mut processes = Vec::new();
        for ((name, rate), changes) in names.into_iter().zip(rates).zip(changes) {
            let read = graph.slots_of(changes);
            let spreads = draws.spreads.iter().filter(|(slot, _)| read.contains(slot));
            processes.push(Process {
                spreads: spreads.map(|(_, spread)| spread.id).collect(),
                name,
                rate: rate.id,
                taken_rate: graph.add_slot(Slot::ANY),
                changes: changes.iter().map(|change| change.id).collect(),
            });
        }
        Self {
            processes,
            allowance: graph.add_slot(Slot::ANY),
            fresh: draws.add_variate(Variate::Exponential),
            choice: draws.add_variate(Variate::Uniform),
            variates: draws.variates,
        }
    }

    /// Each process's rate, as a function of the state and the time.
    pub fn rates<'g>(&self, graph: &'g Graph) -> Vector<'g> {
        self.processes.iter().map(|process| graph.get(process.rate)).collect()
    }

    /// What each process's jump adds to one state.
    pub fn changes_of<'g>(&self, graph: &'g Graph, state: usize) -> Vector<'g> {
        self.processes.iter().map(|process| graph.get(process.changes[state])).collect()
    }

    /// The rates at some states, in the middle of the step.
    pub fn rates_at<'g>(&self, c: &Coefficients<'g>, y: &[Expr<'g>]) -> Vector<'g> {
        c.at(&self.rates(c.graph), c.graph.variable(c.states() + Clock::MIDDLE), y)
    }

    /// The mean of the rates at the states `from` and `to`.
    fn mean_rates<'g>(
        &self,
        c: &Coefficients<'g>,
        from: &[Expr<'g>],
        to: &[Expr<'g>],
    ) -> Vector<'g> {
        // A negative early rate ends the path. The late one is checked only by the next step.
        let mean = |(early, late): (Expr<'g>, Expr<'g>)| match early.id == late.id {
            true => early,
            false => 0.5 * (early + late.max(c.graph.constant(0.0))),
        };
        self.rates_at(c, from).into_iter().zip(self.rates_at(c, to)).map(mean).collect()
    }

    fn taken_rates<'g>(&self, rates: Vector<'g>) -> impl Iterator<Item = Update<'g>> {
        self.processes.iter().map(|process| process.taken_rate).zip(rates)
    }

    /// What a step to the states `next` does to the slots. Its rates have the order of its drift: those
    /// at its start, or their mean over both ends.
    pub fn after_step<'g>(
        &self,
        c: &Coefficients<'g>,
        step: &Step<'g>,
        next: &[Expr<'g>],
        order: DriftOrder,
    ) -> Vec<Update<'g>> {
        let rates = match order {
            DriftOrder::First => self.rates_at(c, &step.y),
            DriftOrder::Second | DriftOrder::Fourth => self.mean_rates(c, &step.y, next),
        };
        let left = c.graph.slot(self.allowance) - c.graph.sum(rates.clone()) * step.dt;
        [(self.allowance, left)].into_iter().chain(self.taken_rates(rates)).collect()
    }

    /// The share of a step after which the allowance ran out, given what is `left` of it; or else 1.
    pub fn share_before_jump<'g>(&self, left: Expr<'g>) -> Expr<'g> {
        let allowance = left.graph.slot(self.allowance);
        let is_due = left.less(left.constant(0.0));
        is_due.gate(allowance / (allowance - left)) + (1.0 - is_due)
    }

    /// Whether a jump plainly has the same effect wherever it falls in a step, as a price's does.
    pub fn commute_with(&self, c: &Coefficients<'_>) -> bool {
        let graph = c.graph;
        let commutes = |process: &Process, field: &[Expr<'_>]| {
            let field: Vector<'_> = field.iter().map(|term| graph.get(term.id)).collect();
            let changes: Vector<'_> = process.changes.iter().map(|&id| graph.get(id)).collect();
            let sides =
                graph.derive(&changes, &field).into_iter().zip(graph.derive(&field, &changes));
            let terms = [field, changes].concat();
            graph.comparisons(&terms).is_empty()
                && sides.into_iter().all(|(left, right)| left.provably_equals(right))
        };
        let fields = || c.diffusion.iter().map(Vec::as_slice).chain([c.declared_drift()]);
        self.processes.iter().all(|process| fields().all(|field| commutes(process, field)))
    }

    /// For each process, 1 if it is the one that jumps and otherwise 0. It is chosen in proportion to
    /// the rates that used up the allowance.
    fn choices<'g>(&self, graph: &'g Graph) -> Vector<'g> {
        let mark = graph.slot(self.choice) * self.total_taken_rate(graph);
        let mut below = graph.constant(0.0);
        let mut is_earlier = graph.constant(0.0);
        let mut choices = Vec::new();
        for (index, process) in self.processes.iter().enumerate() {
            below = below + graph.slot(process.taken_rate);
            let is_last = index + 1 == self.processes.len();
            let is_reached = if is_last { graph.constant(1.0) } else { mark.less(below) };
            choices.push(is_reached - is_earlier);
            is_earlier = is_reached;
        }
        choices
    }

    /// The states after one jump from `y`.
    pub fn proposals<'g>(&self, c: &Coefficients<'g>, y: &[Expr<'g>]) -> Vector<'g> {
        let mut proposals = y.to_vec();
        for (process, is_chosen) in self.processes.iter().zip(self.choices(c.graph)) {
            for (proposal, change) in proposals.iter_mut().zip(at_jump(c, &process.changes, y)) {
                *proposal = *proposal + is_chosen.gate(change);
            }
        }
        proposals
    }

    /// What must not be negative for the sizes of one jump from `y` to exist.
    pub fn spreads<'g>(&self, c: &Coefficients<'g>, y: &[Expr<'g>]) -> Vector<'g> {
        let mut spreads = Vec::new();
        for (process, is_chosen) in self.processes.iter().zip(self.choices(c.graph)) {
            let own = at_jump(c, &process.spreads, y);
            spreads.extend(own.into_iter().map(|spread| is_chosen.gate(spread)));
        }
        spreads
    }

    fn total_taken_rate<'g>(&self, graph: &'g Graph) -> Expr<'g> {
        graph.sum(self.processes.iter().map(|process| graph.slot(process.taken_rate)))
    }

    /// How long before the end of the step the allowance ran out.
    pub fn age<'g>(&self, graph: &'g Graph) -> Expr<'g> {
        -graph.slot(self.allowance).ratio(self.total_taken_rate(graph))
    }

    /// What a jump does to the slots. The part of the step that lay after it is taken again, at the
    /// rates from where it `landed` to the states `next` at the end of the step.
    pub fn after_jump<'g>(
        &self,
        c: &Coefficients<'g>,
        landed: &[Expr<'g>],
        next: &[Expr<'g>],
    ) -> Vec<Update<'g>> {
        let graph = c.graph;
        let rates = self.mean_rates(c, landed, next);
        let left = graph.slot(self.fresh) - graph.sum(rates.clone()) * self.age(graph);
        [(self.allowance, left)].into_iter().chain(self.taken_rates(rates)).collect()
    }

    /// Whether no jump can take a state across a `value`, from the side on which `inward` points.
    /// `bound` encloses an expression over the domains, and `bound_there` with the state at the value.
    pub fn keep_inside(
        &self,
        graph: &Graph,
        state: usize,
        inward: f64,
        bound: impl Fn(Expr<'_>) -> Interval,
        bound_there: impl Fn(Expr<'_>) -> Interval,
    ) -> bool {
        self.changes_of(graph, state).into_iter().all(|change| {
            let keeps_order = || {
                !graph.may_jump(change, state)
                    && bound(graph.derive_by(&[change], state)[0]).low >= -1.0
            };
            bound(change * inward).low >= 0.0
                || (bound_there(change * inward).low >= 0.0 && keeps_order())
        })
    }
}

/// Some formulas at the states `y` and the end of the step.
fn at_jump<'g>(c: &Coefficients<'g>, formulas: &[Id], y: &[Expr<'g>]) -> Vector<'g> {
    let end = c.graph.variable(c.states() + Clock::END);
    c.at(&as_coefficients(c.graph, c.states(), formulas), end, y)
}

impl Sde {
    /// Refuses a rate that is negative where the paths start.
    pub(crate) fn check_rates(&self) -> Result<(), Error> {
        let Some(jumps) = &self.jumps else { return Ok(()) };
        let graph = Graph::restore(&self.graph);
        let start = |variable: usize| self.initial.get(variable).copied().unwrap_or(0.0);
        let rates = graph.bounds(&jumps.rates(&graph)).at(start);
        for (process, rate) in jumps.processes.iter().zip(rates) {
            Error::require(rate >= 0.0, "the rate", "at least 0", rate)
                .map_err(Error::within("jump", &process.name))?;
        }
        Ok(())
    }
}
