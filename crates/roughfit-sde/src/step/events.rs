//! When a step would miss what the coefficients do with time: a pulse, or a spike in a table.

use std::sync::Arc;

use super::{Purpose, StepKind};
use crate::coefficients::{Coefficients, Vector};
use crate::expression::{Expr, Interval};
use crate::noise::Clock;
use crate::scheme::Step;

/// A switch within this share of a step from its end counts as lying on the end.
const SWITCH_MARGIN: f64 = 1e-3;
/// Any other event is closed in on, until the step is this share of the run.
const RESOLUTION: f64 = 1e-5;
/// The most that a table may rise and fall within a step, as a share of its largest value.
const VARIATION_LIMIT: f64 = 0.05;

/// Numbers that must stay below 1.
pub(super) fn strains<'g>(
    c: &Coefficients<'g>,
    times: Interval,
    step: &Step<'g>,
    kind: StepKind,
) -> Vector<'g> {
    let graph = c.graph;
    // In all of these, the time is one variable.
    let time = c.states() + Clock::MIDDLE;
    let terms = c.all_terms();
    let at = |terms: &[Expr<'g>], t: Expr<'g>| {
        let clock = std::iter::repeat_n(t, Clock::ROWS);
        graph.substitute(terms, &step.y.iter().copied().chain(clock).collect::<Vec<_>>())
    };
    let terms = at(&terms, graph.variable(time));

    let mut margins = graph.margins_of(&terms, time);
    // Where a margin turns, as in `abs(t - a) < b`, it may change sign twice within the step.
    let slopes = graph.derive_by(&margins, time);
    margins.extend(slopes.into_iter().filter(|slope| slope.value().is_none()));
    let switch = |margin| 2.0 * graph.constant(0.0).less(margin);
    // Each gauge changes by more than 1 over a step that is too long.
    let mut gauges: Vector<'g> = margins.into_iter().map(switch).collect();
    let mut tables = graph.table_arguments(&terms);
    // A grid for means has the knots among its points, and cutting its steps would hide their error.
    tables.retain(|&(.., argument)| {
        kind.purpose == Purpose::Paths && graph.variables(&[argument]) == [time]
    });
    for (table, axis, argument) in tables {
        let variation = graph.add_table(Arc::new(table.variation(axis)));
        let gauge =
            graph.look_up(variation, graph.constant(0.0), argument) * (1.0 / VARIATION_LIMIT);
        let steepest = graph.bounds(&graph.derive_by(&[gauge], time)).over(|_| times)[0].size();
        if !kind.dt.is_some_and(|dt| steepest * dt <= 1.0) {
            gauges.push(gauge);
        }
    }

    let early = at(&gauges, step.t + SWITCH_MARGIN * step.dt);
    let late = at(&gauges, step.end - SWITCH_MARGIN * step.dt);
    let is_long = graph.constant(RESOLUTION * (times.high - times.low)).less(step.dt);
    early.into_iter().zip(late).map(|(early, late)| is_long * (late - early).abs()).collect()
}
