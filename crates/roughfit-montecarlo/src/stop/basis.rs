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
const TAIL: f64 = 0.01;
/// Products stop growing at so many deviations too. A few paths would otherwise decide their
/// coefficients, and the errors of the hedge would feed on each other from date to date.
const DEVIATIONS: f64 = 3.0;
/// A variable is dropped if it is this near to a multiple of an earlier one, in correlation.
const SAME: f64 = 1e-9;
/// It joins the products only if the earlier ones leave this share of its variance.
const NOVEL: f64 = 1e-5;
/// A variable is dropped too if it varies by less than this share of its size.
const CONSTANT: f64 = 1e-12;
/// The knots of all the splines together, and the most of one.
const ALL_KNOTS: usize = 24;
const MAX_KNOTS: usize = 10;
const SAMPLES_PER_KNOT: usize = 50;
/// Up to so many variables, all their products of each degree are taken.
const CUBIC_VARIABLES: usize = 4;
const QUADRATIC_VARIABLES: usize = 12;
/// Up to so many, each is multiplied by those that lead.
const LED_VARIABLES: usize = 20;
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
        let ranked = match states {
            1 => Vec::new(),
            // The greatest, the second greatest, the least and the second least.
            _ => [states - 1, states - 2, 0, 1].map(Self::Ranked).to_vec(),
        };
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

    /// Whether it has a spline, and is the last to lose its products.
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
    spline: Option<Spline>,
    /// None if the earlier variables explain it.
    novelty: Option<Novelty>,
}

/// Quadratic pieces, which are flat outside the range.
struct Spline {
    range: Range,
    knots: Vec<f64>,
}

/// What is left of a variable by the earlier ones' novelties, standardised. Products of variables that
/// are nearly dependent would get huge coefficients, so products are taken of these.
struct Novelty {
    /// Of the earlier novelties.
    weights: Vec<f64>,
    scale: f64,
    range: Range,
}

/// All but the tails of some samples.
#[derive(Clone, Copy)]
struct Range {
    low: f64,
    high: f64,
}

#[derive(Default)]
pub(super) struct Basis {
    variables: Vec<Variable>,
    /// Each is a list of positions among the novelties.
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
        let mut novelties: Vec<Vec<f64>> = Vec::new();
        for source in Source::all(views[0]) {
            let columns =
                views.iter().zip(&ranks).map(|(view, ranked)| source.column(view, ranked));
            let raw: Vec<f64> = columns.flatten().copied().collect();
            let moments = Running::of(&raw);
            let mean = moments.mean();
            let scale = moments.deviation().recip();
            let own: Vec<f64> = raw.iter().map(|value| (value - mean) * scale).collect();
            let varies = moments.deviation() > CONSTANT * mean.abs() && scale.is_finite();
            if varies && samples.iter().all(|earlier| correlation(earlier, &own).abs() < 1.0 - SAME)
            {
                let novelty = Novelty::of(&own, &mut novelties);
                variables.push(Variable { source, mean, scale, spline: None, novelty });
                samples.push(own);
            }
        }

        let leads = |variable: &Variable| variable.source.leads(states);
        let knots =
            (ALL_KNOTS / variables.iter().filter(|own| leads(own)).count().max(1)).min(MAX_KNOTS);
        for (variable, own) in variables.iter_mut().zip(samples) {
            variable.spline = leads(variable).then(|| Spline::of(own, knots));
        }
        let novel = variables.iter().filter(|variable| variable.novelty.is_some());
        Self { products: products(&novel.map(leads).collect::<Vec<_>>()), variables }
    }

    /// A column for each function. The last is the constant.
    pub fn of(&self, view: &View) -> Vec<Column> {
        let is_ranked = |own: &Variable| matches!(own.source, Source::Ranked(_));
        let ranked = if self.variables.iter().any(is_ranked) {
            ranked(&view.states)
        } else {
            Cow::default()
        };
        let mut columns =
            Vec::with_capacity(1 + self.variables.len() + self.products.len() + ALL_KNOTS);
        let mut clipped = Vec::new();
        let mut splines = Vec::new();
        for Variable { source, mean, scale, spline, novelty } in &self.variables {
            let standard = source.column(view, &ranked).map(|value| (value - mean) * scale);
            if let Some(novelty) = novelty {
                let mut own = standard;
                novelty.extract(&mut own, columns.iter().map(|earlier: &Column| &earlier[..]));
                clipped.push(novelty.range.clip(&own));
                columns.push(own);
            }
            splines.extend(spline.iter().map(|spline| (spline, spline.range.clip(&standard))));
        }
        for (spline, inside) in splines {
            let piece = |knot: &f64| inside.map(|value| (value - knot).max(0.0).powi(2));
            columns.extend(spline.knots.iter().map(piece));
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
        columns.push([1.0; BLOCK]);
        columns
    }
}

impl Range {
    fn of(samples: &[f64]) -> Self {
        let [low, high] = [TAIL, 1.0 - TAIL].map(|share| quantile(samples.iter().copied(), share));
        Self { low, high }
    }

    fn clip(self, column: &Column) -> Column {
        column.map(|value| value.max(self.low).min(self.high))
    }
}

impl Spline {
    /// With knots at evenly spaced quantiles of the samples that are not on an end, as a reward of 0 is.
    fn of(mut samples: Vec<f64>, count: usize) -> Self {
        let range = Range::of(&samples);
        samples.retain(|&sample| range.low < sample && sample < range.high);
        samples.sort_unstable_by(f64::total_cmp);
        let count = count.min(samples.len() / SAMPLES_PER_KNOT);
        let at = |knot: usize| samples[samples.len() * (2 * knot + 1) / (2 * count)];
        let mut knots: Vec<f64> = (0..count).map(at).collect();
        knots.dedup();
        Self { range, knots }
    }
}

impl Novelty {
    /// Of a standardised variable's samples, by Gram and Schmidt. Its own are added to the `earlier`.
    fn of(samples: &[f64], earlier: &mut Vec<Vec<f64>>) -> Option<Self> {
        let weights: Vec<f64> = earlier.iter().map(|known| correlation(known, samples)).collect();
        let left = 1.0 - weights.iter().map(|weight| weight * weight).sum::<f64>();
        if left < NOVEL {
            return None;
        }
        let mut novelty =
            Self { weights, scale: left.sqrt().recip(), range: Range { low: 0.0, high: 0.0 } };
        let mut own = samples.to_vec();
        novelty.extract(&mut own, earlier.iter().map(Vec::as_slice));
        let Range { low, high } = Range::of(&own);
        novelty.range = Range { low: low.max(-DEVIATIONS), high: high.min(DEVIATIONS) };
        earlier.push(own);
        Some(novelty)
    }

    fn extract<'e>(&self, values: &mut [f64], earlier: impl Iterator<Item = &'e [f64]>) {
        for (known, weight) in earlier.zip(&self.weights) {
            for (value, known) in values.iter_mut().zip(known) {
                *value -= weight * known;
            }
        }
        for value in values {
            *value *= self.scale;
        }
    }
}

/// Squares, and as many other products as the number of variables allows.
fn products(leads: &[bool]) -> Vec<Vec<usize>> {
    let count = leads.len();
    let is_taken = |first: usize, second: usize| {
        if count <= QUADRATIC_VARIABLES {
            true
        } else if count <= LED_VARIABLES {
            leads[first] || leads[second]
        } else {
            leads[first] && leads[second]
        }
    };
    let mut products = Vec::new();
    for first in 0..count {
        for second in first..count {
            if first == second || is_taken(first, second) {
                products.push(vec![first, second]);
            }
            if count <= CUBIC_VARIABLES {
                products.extend((second..count).map(|third| vec![first, second, third]));
            }
        }
    }
    products
}

/// Each path's states, with the two least first and the two greatest last, each in rising order.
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
