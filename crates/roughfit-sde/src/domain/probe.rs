//! Looking at coefficients along one variable, with the others near their initial values.

use super::Side;
use crate::coefficients::Coefficients;
use crate::expression::{Expr, Interval};

/// The other variables are moved by this share of their size, so that one that starts at zero does
/// not hide a term. Any number that equations are unlikely to single out would do.
const NUDGE: f64 = 0.0371;
/// A zero is sought from this share of a variable's size, outwards by doubling so many times.
const FIRST_DISTANCE: f64 = 1e-6;
const DOUBLINGS: usize = 60;

pub(crate) struct Probe {
    /// Each state, and then the time.
    start: Vec<f64>,
    nudged: Vec<f64>,
}

impl Probe {
    pub fn new(c: &Coefficients<'_>, times: Interval) -> Self {
        let mut start = c.sde.initial.clone();
        let nudge = |&y: &f64| if y == 0.0 { NUDGE } else { y * (1.0 - NUDGE) };
        let mut nudged: Vec<f64> = start.iter().map(nudge).collect();
        start.push(times.low);
        nudged.push(times.low + NUDGE * (times.high - times.low));
        Self { start, nudged }
    }

    /// A value of a state near its start, at which no coefficient vanishes by chance.
    pub fn nudged(&self, state: usize) -> f64 {
        self.nudged[state]
    }

    /// The variable that is the time.
    pub fn time(&self) -> usize {
        self.start.len() - 1
    }

    /// A size for a variable that starts where it does and may go to `other`.
    pub fn size(&self, variable: usize, other: f64) -> f64 {
        let size = (self.start[variable] - other).abs().max(other.abs());
        if size > 0.0 { size } else { 1.0 }
    }

    /// Some expressions with one variable at `value`. NaN where they are undefined.
    pub fn values(&self, expressions: &[Expr<'_>], variable: usize, value: f64) -> Vec<f64> {
        expressions.first().map_or(Vec::new(), |_| self.along(expressions, variable)(value))
    }

    /// An interval that holds an expression there, whatever the paths' own parameters.
    pub fn range(&self, expression: Expr<'_>, variable: usize, value: f64) -> Interval {
        let bounds = expression.graph.bounds(&[expression]);
        bounds.over(|index| Interval::point(self.with(variable, value, index)))[0]
    }

    /// Variable `index`, when one `variable` is at `value`.
    fn with(&self, variable: usize, value: f64, index: usize) -> f64 {
        if index == variable { value } else { self.nudged[index.min(self.time())] }
    }

    pub fn sizes(&self, expressions: &[Expr<'_>], variable: usize, value: f64) -> Vec<f64> {
        self.values(expressions, variable, value).into_iter().map(f64::abs).collect()
    }

    fn along(&self, expressions: &[Expr<'_>], variable: usize) -> impl Fn(f64) -> Vec<f64> {
        let bounds = expressions[0].graph.bounds(expressions);
        move |value| bounds.at(|index| self.with(variable, value, index))
    }

    /// The nearest value on one side of the start at which `factor` is zero or, failing that, the
    /// last before it changes sign.
    pub fn zero(&self, factor: Expr<'_>, variable: usize, side: Side) -> Option<f64> {
        let factors = [factor];
        let along = self.along(&factors, variable);
        let start = self.start[variable];
        let at_start = along(start)[0];
        if at_start == 0.0 {
            return Some(start);
        }
        let is_past = |value: f64| along(value)[0] * at_start.signum() <= 0.0;
        let step = -side.inward() * FIRST_DISTANCE * self.size(variable, 0.0);
        let outwards = (0..DOUBLINGS as i32).map(|power| start + step * 2_f64.powi(power));
        let mut past = outwards.into_iter().find(|&value| is_past(value))?;
        // Bisection would take a thousand steps to reach zero itself.
        if start * past <= 0.0 && along(0.0)[0] == 0.0 {
            past = 0.0;
            if !is_past(f64::MIN_POSITIVE.sqrt().copysign(start)) {
                return Some(past);
            }
        }
        let mut before = start;
        loop {
            let middle = before + (past - before) / 2.0;
            if middle == before || middle == past {
                return Some(if along(past)[0] == 0.0 { past } else { before });
            }
            if is_past(middle) {
                past = middle;
            } else {
                before = middle;
            }
        }
    }
}
