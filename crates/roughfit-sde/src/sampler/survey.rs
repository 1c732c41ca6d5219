//! What the coefficients do with time.
//!
//! Grids that all miss a season or a pulse would agree with each other, and all be wrong.

use crate::coefficients::Coefficients;
use crate::domain::Probe;
use crate::expression::{Expr, Graph, Interval, Node};
use crate::noise::Clock;
use crate::observed::SAME_DATE;
use crate::{Formula, Sde};

/// The times at which coefficients are looked at.
const SAMPLES: usize = 1 << 12;
/// A grid follows a coefficient if holding it through each step misses at most this share of its
/// mean deviation.
const MISSED: f64 = 0.5;
/// Or at most this share of its mean size.
const NEGLIGIBLE: f64 = 1e-3;
/// Each halves the gap between two samples, which ends in the rounding.
const BISECTIONS: usize = 45;
/// The knots of a longer table are not put on the grid.
const MAX_KNOTS: usize = 1024;

pub(super) struct Survey {
    /// The times of leaps, kinks and peaks. With those on the grid, its error falls regularly.
    pub switches: Vec<f64>,
    /// The fewest equal steps that follow every coefficient.
    pub steps: usize,
}

impl Survey {
    pub fn of(sde: &Sde, horizon: f64) -> Self {
        let graph = Graph::restore(&sde.graph);
        let c = Coefficients::new(sde, &graph);
        let time = graph.variable(0);
        let probe = Probe::new(&c, Interval { low: 0.0, high: horizon });
        let mut terms = c.all_terms();
        let is_time = |index: usize| (c.states()..c.states() + Clock::ROWS).contains(&index);
        terms.retain(|&term| graph.variables(&[term]).into_iter().any(is_time));

        let at_usual_state = |terms: &[_]| {
            graph.replace(terms, |own| match own.node() {
                Node::Variable(index) if is_time(index) => Some(time),
                Node::Variable(state) => Some(graph.constant(probe.nudged(state))),
                Node::Slot(slot) => Some(graph.constant(graph.usual_value(slot))),
                _ => None,
            })
        };
        let mut events = events_of(&graph, &terms);
        events.retain(|&own| graph.variables(&[own]).into_iter().all(is_time));
        let mut switches = at_usual_state(&events);
        // An extreme may lie where its function peaks in time.
        let extremes = sde.observed.sampled.iter().map(|extreme| graph.get(extreme.of));
        let slopes = graph.derive_by(&at_usual_state(&extremes.collect::<Vec<_>>()), 0);
        switches.extend(slopes.into_iter().map(|slope| graph.constant(0.0).less(slope)));
        let switches = switches.into_iter();
        let steps = at_usual_state(&terms).into_iter().map(|term| steps_to_follow(term, horizon));
        Self {
            switches: switches.flat_map(|comparison| switches_of(comparison, horizon)).collect(),
            steps: steps.max().unwrap_or(1),
        }
    }
}

/// A comparison for each leap and kink of some terms, and for each knot of their tables.
fn events_of<'g>(graph: &'g Graph, terms: &[Expr<'g>]) -> Vec<Expr<'g>> {
    let mut events = graph.sides(terms);
    for (table, axis, argument) in graph.table_arguments(terms) {
        let knots = table.knots(axis);
        if knots.len() <= MAX_KNOTS {
            events.extend(knots.iter().map(|&knot| graph.constant(knot).less(argument)));
        }
    }
    events
}

fn sample_times(horizon: f64) -> Vec<f64> {
    (0..SAMPLES).map(|sample| horizon * (sample as f64 + 0.5) / SAMPLES as f64).collect()
}

fn values_at(function: Expr<'_>, times: &[f64]) -> Vec<f64> {
    Formula::of(function, 1).evaluate(times.len(), |sample, _| times[sample])
}

fn steps_to_follow(term: Expr<'_>, horizon: f64) -> usize {
    let values = values_at(term, &sample_times(horizon));
    let distance = |values: &[f64], from: f64| values.iter().map(|x| (x - from).abs()).sum::<f64>();
    let mean = values.iter().sum::<f64>() / SAMPLES as f64;
    let allowed = (MISSED * distance(&values, mean)).max(NEGLIGIBLE * distance(&values, 0.0));
    let missed = |steps: usize| {
        values.chunks(SAMPLES / steps).map(|step| distance(step, step[0])).sum::<f64>()
    };
    let mut steps = 1;
    while steps < SAMPLES && missed(steps) > allowed {
        steps *= 2;
    }
    steps
}

/// The times at which a comparison changes. A pulse may lie between two samples, as in
/// `abs(t - a) < b`, so it is also looked at wherever the gap between its sides turns.
fn switches_of(comparison: Expr<'_>, horizon: f64) -> Vec<f64> {
    let graph = comparison.graph;
    let Node::Binary(_, lesser, greater) = comparison.node() else { return Vec::new() };
    let slope = graph.derive_by(&[graph.get(greater) - graph.get(lesser)], 0)[0];
    let mut times = sample_times(horizon);
    times.extend([SAME_DATE * horizon, (1.0 - SAME_DATE) * horizon]);
    times.sort_by(f64::total_cmp);
    times.extend(changes(graph.constant(0.0).less(slope), &times));
    times.sort_by(f64::total_cmp);
    changes(comparison, &times)
}

/// Where a comparison changes between neighbours among some `times`.
fn changes(comparison: Expr<'_>, times: &[f64]) -> Vec<f64> {
    let values = values_at(comparison, times);
    let bounds = comparison.graph.bounds(&[comparison]);
    let has_changed = |&sample: &usize| (values[sample] - values[sample - 1]).abs() == 1.0;
    let bisect = |sample: usize| {
        let mut before = times[sample - 1];
        let mut after = times[sample];
        for _ in 0..BISECTIONS {
            let middle = before.midpoint(after);
            if bounds.at(|_| middle)[0] == values[sample] {
                after = middle;
            } else {
                before = middle;
            }
        }
        after
    };
    (1..times.len()).filter(has_changed).map(bisect).collect()
}
