//! One step of everything that a path carries, compiled for the machine.

use std::ops::Range;

use crate::coefficients::Coefficients;
use crate::expression::{Expr, Program};
use crate::noise::{CLOCK, Source};
use crate::scheme::Step;
use crate::{Policy, Scheme, Settings, Statistics};

/// The machine's rows: the states; the clock; the noise's inputs; then the running sums, minima
/// and maxima, if any.
#[derive(Clone, Debug)]
pub(crate) struct Stepper {
    pub program: Program,
    pub states: usize,
    pub inputs: Range<usize>,
    /// Which statistics those are: 0 for the sum, 1 for the minimum, 2 for the maximum.
    pub tracked: Vec<usize>,
    pub reads_time: bool,
    /// Each row that a step updates, with the row in which the program leaves its new value.
    pub updates: Vec<(usize, usize)>,
    /// The rows of the new states before any boundary acts.
    pub proposals: Vec<usize>,
    /// The rows that must not be negative after a step.
    pub margins: Vec<usize>,
}

impl Stepper {
    pub fn new(
        c: &Coefficients<'_>,
        settings: &Settings,
        scheme: Scheme,
        source: &Source,
        steps: usize,
    ) -> Self {
        let (graph, boundaries, states) = (c.graph, &c.sde.boundaries, c.sde.initial.len());
        let inputs = states + CLOCK..states + CLOCK + source.noises + source.extras;
        let Statistics { mean, min, max } = settings.statistics;
        let tracked: Vec<usize> = (0..3).filter(|&kind| [mean, min, max][kind]).collect();
        let statistics = inputs.end..inputs.end + tracked.len() * states;
        let variables =
            |rows: Range<usize>| rows.map(|row| graph.variable(row)).collect::<Vec<_>>();
        let (t, end) = (graph.variable(states), graph.variable(states + 1));
        let step = Step {
            y: variables(0..states),
            t,
            end,
            // As `end - t` it would shrink when a stage's time is put in for `t`.
            dt: if source.given().is_some() {
                graph.variable(states + 2)
            } else {
                graph.constant(settings.horizon / steps as f64)
            },
            dw: variables(inputs.start..inputs.start + source.noises),
            extra: variables(inputs.start + source.noises..inputs.end),
        };

        let proposals = scheme.advance(c, &step, settings.driver.roughness());
        let next: Vec<_> =
            (0..states).map(|i| boundaries[i].enforce(step.y[i], proposals[i])).collect();
        let mut margins = c.at(&graph.domain(&c.all()), end, &next);
        for (boundary, &y) in
            boundaries.iter().zip(&next).filter(|(boundary, _)| boundary.policy == Policy::Stop)
        {
            margins.extend(boundary.margins(y));
        }
        let running =
            variables(statistics.clone()).into_iter().enumerate().map(|(index, so_far)| {
                let seen = boundaries[index % states].clamp(next[index % states]);
                [std::ops::Add::add, Expr::min, Expr::max][tracked[index / states]](so_far, seen)
            });
        let updated: Vec<_> = next.iter().copied().chain(running).collect();

        let outputs = [&updated[..], &proposals, &margins].concat();
        let program = graph.compile(statistics.end, &outputs);
        let (new_rows, checks) = program.outputs.split_at(updated.len());
        Self {
            states,
            reads_time: graph
                .variables(&outputs)
                .iter()
                .any(|row| (states..inputs.start).contains(row)),
            updates: (0..states).chain(statistics.clone()).zip(new_rows.iter().copied()).collect(),
            proposals: checks[..states].to_vec(),
            margins: checks[states..].to_vec(),
            inputs,
            tracked,
            program,
        }
    }
}
