//! The formulas of a sampler: reading them, and compiling them with their derivatives.

use std::collections::HashMap;

use super::outputs::Outputs;
use super::survey::Survey;
use super::{Nudge, Smoothness};
use crate::coefficients::{Coefficients, Vector};
use crate::domain::Domains;
use crate::expression::{Expr, Graph, Id, Interval, Node};
use crate::inputs::{Prepared, Target};
use crate::jumps::Jumps;
use crate::observed::{
    Bridges, Extreme, Measure, Observation, Observed, Reader, SAME_DATE, condition_on_the_grid,
};
use crate::sensitivity::Tangents;
use crate::step::closed;
use crate::text::Parser;
use crate::{Error, Policy};

/// A matched state can always be differentiated. Below this dimension its derivatives are so noisy that
/// differences do better.
const ERRATIC_DIMENSION: f64 = 1.0;

/// Functions of the final states, the horizon and the slots.
pub(super) struct Formulas(Vec<Id>);

impl Formulas {
    /// Adds them to the equation's graph, with all that they observe.
    pub fn read(
        prepared: &mut Prepared,
        domains: &Domains,
        texts: &[impl AsRef<str>],
    ) -> Result<Self, Error> {
        let sde = &prepared.sde;
        let graph = Graph::restore(&sde.graph);
        let scope = sde.vocabulary.scope(&graph, domains.times.high);
        let mut reader = Reader::new(&graph, sde, domains);
        let mut values = Vec::new();
        for text in texts {
            let mut parser = Parser::new(text.as_ref(), &graph, &scope)?;
            parser.reader = Some(reader);
            let typed = parser.formula()?;
            reader = parser.reader.expect("the parser keeps it");
            values.push(condition_on_the_grid(
                typed,
                &mut reader,
                domains,
                prepared.parameters.len(),
            ));
            graph.check_size()?;
        }
        let mut read = graph.slots_of(&values);
        read.sort_unstable();
        let mut observations = reader.found;
        observations.retain(|observation| read.binary_search(&observation.slot).is_ok());
        let absorbing = absorbing_extremes(&graph, domains);
        let sampled = sampled_extremes(&absorbing, &observations);
        let bridges: Vec<Bridges> =
            values.iter().map(|&value| Bridges::of(value, &observations, &absorbing)).collect();
        // A time spent beyond a level is wrong by the root of the step, which only its mean escapes.
        let compared = graph.slots_of(&graph.comparisons(&values));
        let is_occupation = |own: &Observation| match own.measure {
            Measure::Mean(of) => {
                (0..sde.states().len()).any(|state| graph.may_jump(graph.get(of), state))
            }
            Measure::At { .. } | Measure::Extreme(_) | Measure::Survival(_) => false,
        };
        let compares_occupation =
            observations.iter().any(|own| compared.contains(&own.slot) && is_occupation(own));
        let follows_path = observations.iter().any(|own| own.measure.argument().is_some());
        let times_jumps =
            |jumps: &Jumps| follows_path || !jumps.commute_with(&Coefficients::new(sde, &graph));
        let mut observed = Observed {
            times_jumps: sde.jumps.as_ref().is_some_and(times_jumps),
            observations,
            sampled,
            look_of_coarse: Bridges::look_of_coarse(&bridges),
            converges_slowly: bridges.iter().any(|own| own.are_rough(&graph, domains))
                || compares_occupation,
            at_dates: Vec::new(),
        };
        let ids = values.iter().map(|value| value.id).collect();

        let mut snapshot = graph.snapshot();
        for observation in &mut observed.observations {
            observation.tangents = snapshot.add_slots(prepared.tangents.targets.len());
        }
        prepared.sde.graph = snapshot;
        prepared.sde.observed = observed;
        Ok(Self(ids))
    }

    fn values<'g>(&self, graph: &'g Graph) -> Vector<'g> {
        self.0.iter().map(|&id| graph.get(id)).collect()
    }

    /// For each target.
    pub fn smoothness(&self, prepared: &Prepared, domains: &Domains) -> Vec<Smoothness> {
        let Prepared { sde, tangents, .. } = prepared;
        if tangents.targets.is_empty() {
            return Vec::new();
        }
        let graph = Graph::restore(&sde.graph);
        let c = Coefficients::new(sde, &graph);
        let mut of_paths = graph.comparisons(&c.all_terms());
        of_paths.extend(sde.jumps.iter().flat_map(|jumps| jumps.rates(&graph)));
        for (state, domain) in domains.states.iter().enumerate() {
            if domain.boundary.policy == Policy::Absorb || is_erratic(&c, domains, state) {
                of_paths.push(graph.variable(state));
            }
        }
        // A root of a parameter has no slope at 0, though the mean may have one.
        let radicands =
            graph.factors(&graph.domain(&[c.all_terms(), self.values(&graph)].concat()));
        let is_zero = |own: &Expr<'_>| {
            graph.variables(&[*own]).is_empty()
                && graph.bounds(&[*own]).over(|_| Interval::ALL)[0].size() == 0.0
        };
        of_paths.extend(radicands.into_iter().filter(is_zero));
        let mut of_formulas = graph.comparisons(&self.values(&graph));
        let read = graph.slots_of(&of_formulas);
        for observation in sde.observed.observations.iter().filter(|own| read.contains(&own.slot)) {
            // The mean of a kinked function may rest on one value, which no straight line would leave.
            if let Measure::Mean(of) = observation.measure
                && (0..c.states()).any(|state| graph.may_have_cliff(graph.get(of), state))
            {
                of_paths.push(graph.get(of));
            }
            of_formulas.push(match observation.measure {
                Measure::At { state, .. } => graph.variable(state),
                Measure::Mean(of) | Measure::Extreme(Extreme { of, .. }) => graph.get(of),
                Measure::Survival(own) => graph.get(own.extreme.of) - graph.get(own.level),
            });
        }
        let of_target = |target: usize| {
            if tangents.moves(&graph, target, &of_paths) {
                Smoothness::PathsLeap
            } else if tangents.moves(&graph, target, &of_formulas) {
                Smoothness::FormulasLeap
            } else {
                Smoothness::Continuous
            }
        };
        (0..tangents.targets.len()).map(of_target).collect()
    }

    /// Into a program whose variables are the final states.
    pub fn compile(
        &self,
        c: &Coefficients<'_>,
        tangents: &Tangents,
        domains: &Domains,
        nudges: &[Nudge],
    ) -> Result<Outputs, Error> {
        let graph = c.graph;
        let observations = &c.sde.observed.observations;
        let by_slot: HashMap<usize, &Observation> =
            observations.iter().map(|observation| (observation.slot, observation)).collect();
        let seen = |state: usize| graph.variable(state).within(domains.states[state].seen());
        let ends: Vector<'_> =
            (0..c.states()).map(seen).chain([graph.constant(domains.times.high)]).collect();
        let at_the_end = |functions: &[_]| {
            let complete = graph.replace(functions, |own| match own.node() {
                Node::Slot(slot) => by_slot.get(&slot).map(|known| completed(c, domains, known)),
                _ => None,
            });
            graph.substitute(&complete, &ends)
        };
        let values = at_the_end(&self.values(graph));

        let tangent = |target: usize, leaf: Node| match leaf {
            Node::Variable(state) => Some(tangents.of_state(graph, target, state)),
            Node::Slot(slot) => Some(match by_slot.get(&slot) {
                Some(observation) => graph.slot(observation.tangents.start + target),
                None => {
                    graph.constant(f64::from(tangents.targets[target] == Target::Parameter(slot)))
                }
            }),
            _ => None,
        };
        let mut outputs = values.clone();
        for target in 0..tangents.targets.len() {
            let zero = graph.constant(0.0);
            outputs
                .extend(graph.derive_along(&values, |leaf| tangent(target, leaf).unwrap_or(zero)));
        }
        for &Nudge { sensitivity, by } in nudges {
            let nudged =
                graph.replace(&values, |own| Some(own + by * tangent(sensitivity, own.node())?));
            // A straight line may leave the formula's domain where the true path would not.
            outputs.extend(
                values.iter().zip(nudged).map(|(&own, nudged)| own + (nudged - own).finite()),
            );
        }
        let mut branches = Vec::new();
        for (formula, value) in self.values(graph).into_iter().enumerate() {
            let mut own = at_the_end(&branches_of(value, &by_slot));
            own.retain(|branch| branch.value().is_none());
            branches.extend(own.iter().map(|_| formula));
            outputs.extend(own);
        }
        graph.check_size()?;
        Ok(Outputs {
            program: graph.compile(c.states(), &outputs),
            is_constant: outputs.iter().map(|output| output.value().is_some()).collect(),
            formulas: values.len(),
            sensitivities: tangents.targets.len(),
            nudges: nudges.len(),
            branches,
        })
    }
}

/// For each comparison, kink and barrier of a formula, a number from 0 to 1 that says which way it went.
fn branches_of<'g>(formula: Expr<'g>, observations: &HashMap<usize, &Observation>) -> Vector<'g> {
    let graph = formula.graph;
    let is_survival = |slot| {
        observations.get(&slot).is_some_and(|own| matches!(own.measure, Measure::Survival(_)))
    };
    let survivals = graph.slots_of(&[formula]).into_iter().filter(|&slot| is_survival(slot));
    let branches =
        graph.sides(&[formula]).into_iter().chain(survivals.map(|slot| graph.slot(slot)));
    branches.map(Expr::finite).collect()
}

/// Whether a state meets a root so often that nearby paths of it part widely.
pub(super) fn is_erratic(c: &Coefficients<'_>, domains: &Domains, state: usize) -> bool {
    match domains.states[state].matched {
        Some(_) => domains.rebounds_below(c, state, ERRATIC_DIMENSION),
        None => domains.rebounds(c, state),
    }
}

/// An observation as the formulas see it: within the values that it can take, and after any last jump.
fn completed<'g>(c: &Coefficients<'g>, domains: &Domains, observation: &Observation) -> Expr<'g> {
    let graph = c.graph;
    let measure = observation.measure;
    let mut value = graph.slot(observation.slot);
    if let Some(argument) = measure.argument().filter(|_| c.sde.jumps.is_some()) {
        value = closed(measure, value, graph.get(argument));
    }
    match measure {
        Measure::At { state, .. } => value.within(domains.states[state].seen()),
        Measure::Extreme(Extreme { of, .. }) => {
            let bounds = graph.bounds(&[graph.get(of)]);
            value.within(bounds.over(|variable| domains.of_variable(variable))[0])
        }
        Measure::Mean(_) | Measure::Survival(_) => value,
    }
}

fn absorbing_extremes(graph: &Graph, domains: &Domains) -> Vec<Extreme> {
    let mut extremes = Vec::new();
    for (state, domain) in domains.states.iter().enumerate() {
        let of = graph.variable(state).id;
        extremes.extend(domain.absorbing_edges().map(|edge| Extreme { of, side: edge.side }));
    }
    extremes
}

fn sampled_extremes(absorbing: &[Extreme], observations: &[Observation]) -> Vec<Extreme> {
    let mut sampled = absorbing.to_vec();
    for observation in observations {
        if let Measure::Extreme(extreme) = observation.measure
            && !sampled.contains(&extreme)
        {
            sampled.push(extreme);
        }
    }
    sampled
}

/// Returns the dates that the grid must have, and notes what is observed at each.
pub(super) fn place_dates(observed: &mut Observed, survey: &Survey, horizon: f64) -> Vec<f64> {
    let mut wanted: Vec<(f64, Option<usize>)> =
        survey.switches.iter().map(|&date| (date, None)).collect();
    for (position, observation) in observed.observations.iter().enumerate() {
        if let Measure::At { date, .. } = observation.measure {
            wanted.push((date, Some(position)));
        }
    }
    wanted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut dates: Vec<f64> = Vec::new();
    for (date, position) in wanted {
        if dates.last().is_none_or(|last| date - last > 2.0 * SAME_DATE * horizon) {
            dates.push(date);
            observed.at_dates.push(Vec::new());
        }
        observed.at_dates[dates.len() - 1].extend(position);
    }
    dates
}
