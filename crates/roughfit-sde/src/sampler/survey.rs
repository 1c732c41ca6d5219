//! What the coefficients do with time.
//!
//! Grids that all miss a season or a pulse would agree with each other, and all be wrong.

use crate::coefficients::Coefficients;
use crate::domain::Probe;
use crate::expression::{Expr, Graph, Interval, Node};
use crate::noise::Clock;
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

pub(super) struct Survey {
    /// The times at which a comparison changes. With those on the grid, its error falls regularly.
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
        let mut comparisons = graph.comparisons(&terms);
        comparisons.retain(|&own| graph.variables(&[own]).into_iter().all(is_time));
        let switches = at_usual_state(&comparisons).into_iter();
        let steps = at_usual_state(&terms).into_iter().map(|term| steps_to_follow(term, horizon));
        Self {
            switches: switches.flat_map(|comparison| changes(comparison, horizon)).collect(),
            steps: steps.max().unwrap_or(1),
        }
    }
}

fn time_of(sample: usize, horizon: f64) -> f64 {
    horizon * (sample as f64 + 0.5) / SAMPLES as f64
}

fn values_of(function: &Formula, horizon: f64) -> Vec<f64> {
    function.evaluate(SAMPLES, |sample, _| time_of(sample, horizon))
}

fn steps_to_follow(term: Expr<'_>, horizon: f64) -> usize {
    let values = values_of(&Formula::of(term, 1), horizon);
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

/// The times at which a comparison changes its value between two samples.
fn changes(comparison: Expr<'_>, horizon: f64) -> Vec<f64> {
    let values = values_of(&Formula::of(comparison, 1), horizon);
    let bounds = comparison.graph.bounds(&[comparison]);
    let has_changed = |&sample: &usize| (values[sample] - values[sample - 1]).abs() == 1.0;
    let bisect = |sample: usize| {
        let mut before = time_of(sample - 1, horizon);
        let mut after = time_of(sample, horizon);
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
    (1..SAMPLES).filter(has_changed).map(bisect).collect()
}
