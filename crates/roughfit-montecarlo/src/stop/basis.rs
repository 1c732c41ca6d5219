//! The functions of what is known at a date, on which values are regressed.
//!
//! They are low polynomials of all the variables, and splines of the few that matter most.

use std::borrow::Cow;

use roughfit_compute::quantile;

use super::scenarios::{BLOCK, Column, View};
use crate::statistics::Running;

/// The blocks from which scales and knots are taken.
const SURVEYED_BLOCKS: usize = 16;
/// Beyond this share of the paths at each end, only the linear terms go on growing.
const TAIL: f64 = 1e-3;
/// A variable is dropped if it is this near to a multiple of an earlier one, in correlation.
const SAME: f64 = 1e-9;
/// Or if it varies by less than this share of its size.
const CONSTANT: f64 = 1e-12;
/// The knots of all the splines together, and the most of one.
const ALL_KNOTS: usize = 24;
const MAX_KNOTS: usize = 10;
/// Up to so many variables, all their products of each degree are taken.
const CUBIC_VARIABLES: usize = 4;
const QUADRATIC_VARIABLES: usize = 12;
/// Up to so many states, each has a spline.
const SPLINED_STATES: usize = 3;

/// Where a variable comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Reward,
    State(usize),
    /// The states in order, from the least. A reward on the best or worst of several turns on these.
    Ranked(usize),
    Memory(usize),
}

impl Source {
    fn all(view: &View) -> Vec<Self> {
        let states = view.states.len();
        let mut ranks = vec![states - 1, states.saturating_sub(2), 0, 1.min(states - 1)];
        ranks.retain(|_| states > 1);
        let ranked = ranks.into_iter().map(Self::Ranked);
        let memory = (0..view.memory.len()).map(Self::Memory);
        (0..states).map(Self::State).chain([Self::Reward]).chain(ranked).chain(memory).collect()
    }

    fn column<'v>(self, view: &'v View, ranked: &'v [Column]) -> &'v Column {
        match self {
            Self::Reward => &view.reward,
            Self::State(state) => &view.states[state],
            Self::Ranked(rank) => &ranked[rank],
            Self::Memory(position) => &view.memory[position],
        }
    }

    /// Whether it has a spline, and is multiplied by every other variable.
    fn leads(self, states: usize) -> bool {
        match self {
            Self::Reward | Self::Ranked(_) => true,
            Self::State(_) => states <= SPLINED_STATES,
            Self::Memory(_) => false,
        }
    }
}

/// A source, standardised.
struct Variable {
    source: Source,
    mean: f64,
    scale: f64,
    /// After standardising.
    low: f64,
    high: f64,
    knots: Vec<f64>,
}

#[derive(Default)]
pub(super) struct Basis {
    variables: Vec<Variable>,
    /// Each is a list of positions among the variables.
    products: Vec<Vec<usize>>,
}

impl Basis {
    /// For one date, given some blocks' views of it. The default is the constant alone.
    pub fn suited_to<'v>(views: impl Iterator<Item = &'v View>) -> Self {
        let views: Vec<&View> = views.take(SURVEYED_BLOCKS).collect();
        let states = views[0].states.len();
        let ranks: Vec<_> = views.iter().map(|view| ranked(&view.states)).collect();
        let mut variables = Vec::new();
        let mut samples: Vec<Vec<f64>> = Vec::new();
        for source in Source::all(views[0]) {
            let columns =
                views.iter().zip(&ranks).map(|(view, ranked)| source.column(view, ranked));
            let mut own: Vec<f64> = columns.flatten().copied().collect();
            let moments = Running::of(&own);
            let mean = moments.mean();
            let scale = moments.deviation().recip();
            for value in &mut own {
                *value = (*value - mean) * scale;
            }
            let varies = moments.deviation() > CONSTANT * mean.abs() && scale.is_finite();
            if varies && samples.iter().all(|earlier| correlation(earlier, &own).abs() < 1.0 - SAME)
            {
                let [low, high] =
                    [TAIL, 1.0 - TAIL].map(|share| quantile(own.iter().copied(), share));
                variables.push(Variable { source, mean, scale, low, high, knots: Vec::new() });
                samples.push(own);
            }
        }

        let leads: Vec<bool> = variables.iter().map(|own| own.source.leads(states)).collect();
        let knots =
            (ALL_KNOTS / leads.iter().filter(|&&leads| leads).count().max(1)).min(MAX_KNOTS);
        for ((variable, own), _) in
            variables.iter_mut().zip(samples).zip(&leads).filter(|(_, leads)| **leads)
        {
            variable.place_knots(own, knots);
        }
        Self { products: products(&leads), variables }
    }

    /// A column for each function.
    pub fn of(&self, view: &View) -> Vec<Column> {
        let is_ranked = |own: &Variable| matches!(own.source, Source::Ranked(_));
        let ranked = if self.variables.iter().any(is_ranked) {
            ranked(&view.states)
        } else {
            Cow::default()
        };
        let mut columns =
            Vec::with_capacity(1 + self.variables.len() + self.products.len() + ALL_KNOTS);
        columns.push([1.0; BLOCK]);
        let mut clipped = Vec::new();
        for Variable { source, mean, scale, low, high, knots } in &self.variables {
            let standard = source.column(view, &ranked).map(|value| (value - mean) * scale);
            let inside = standard.map(|value| value.max(*low).min(*high));
            columns.push(standard);
            columns.extend(
                knots.iter().map(|knot| inside.map(|value| (value - knot).max(0.0).powi(2))),
            );
            clipped.push(inside);
        }
        for product in &self.products {
            let mut column = clipped[product[0]];
            for &factor in &product[1..] {
                for (value, own) in column.iter_mut().zip(&clipped[factor]) {
                    *value *= own;
                }
            }
            columns.push(column);
        }
        columns
    }
}

impl Variable {
    /// At evenly spaced quantiles of the samples that are not on an end, as a reward of 0 may be.
    fn place_knots(&mut self, mut samples: Vec<f64>, count: usize) {
        samples.retain(|&sample| self.low < sample && sample < self.high);
        samples.sort_unstable_by(f64::total_cmp);
        let at = |knot: usize| samples.get(samples.len() * (2 * knot + 1) / (2 * count)).copied();
        self.knots = (0..count).filter_map(at).collect();
        self.knots.dedup();
    }
}

/// Squares, and as many other products as the number of variables allows.
fn products(leads: &[bool]) -> Vec<Vec<usize>> {
    let count = leads.len();
    let mut products = Vec::new();
    for first in 0..count {
        for second in first..count {
            if count <= QUADRATIC_VARIABLES || first == second || leads[first] || leads[second] {
                products.push(vec![first, second]);
            }
            if count <= CUBIC_VARIABLES {
                products.extend((second..count).map(|third| vec![first, second, third]));
            }
        }
    }
    products
}

/// Each path's states in rising order.
fn ranked(states: &[Column]) -> Cow<'_, [Column]> {
    if states.len() < 2 {
        return Cow::Borrowed(states);
    }
    let mut ranked = states.to_vec();
    // Two passes of a bubble sort each way settle the two least and the two greatest.
    let rising = 1..states.len();
    for upper in
        rising.clone().chain(rising.clone()).chain(rising.clone().rev()).chain(rising.rev())
    {
        let [low, high] = ranked.get_disjoint_mut([upper - 1, upper]).expect("they differ");
        for (low, high) in low.iter_mut().zip(high) {
            (*low, *high) = (low.min(*high), low.max(*high));
        }
    }
    Cow::Owned(ranked)
}

/// Of two standardised samples.
fn correlation(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum::<f64>() / (first.len() - 1) as f64
}
