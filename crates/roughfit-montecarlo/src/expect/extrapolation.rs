//! From the levels' sums to a value, and the two parts of its error.
//!
//! Write `Y` for the mean change at the last halving, and `X` for the one before it. If the error
//! shrinks by `r` at each halving, `Y r / (1 - r)` is left to go. Adding some of that removes bias and
//! magnifies noise, so there are three rules, and the one with the least error is used.

use roughfit_sde::Sampler;

use super::levels::{Levels, Mean};
use super::sums::Record;

/// The 97.5% point of Student's law, with a degree of freedom for each replicate but one.
pub(super) const STUDENT: f64 = 2.131;
/// Its 99.5% point. Sampling stops once the spread looks small, which costs some points of coverage; where
/// no noise in the bias makes up for that, this does.
pub(super) const STUDENT_ALONE: f64 = 2.947;
/// The error is taken to shrink by at least this factor at a halving, however the changes look.
const SLOWEST_RATIO: f64 = 0.75;
/// The relative error that rounding may leave.
const ROUNDING: f64 = 1e-13;

/// A way to extrapolate. Weights are those of `Y`, `X` and the change before that.
struct Rule {
    /// What is added to the mean on the finest grid.
    added: &'static [f64],
    /// Each of these measures the bias that is left. The first may vanish by chance, so the second is the
    /// same a halving earlier, shrunk as it would have been.
    gauges: [&'static [f64]; 2],
    /// The bias is the larger gauge times `r / (1 - r)` less this, or times the least factor.
    covered: f64,
    /// The power of the step at which the gauges fall, as a multiple of the scheme's.
    order: f64,
}

/// This covers an error that falls at second order.
const LEAST_FACTOR: f64 = 2.0 / 3.0;

const PLAIN: Rule = Rule { added: &[], gauges: [&[1.0], &[0.0, 0.5]], covered: 0.0, order: 1.0 };
/// Richardson's, which removes an error of first order (Talay and Tubaro, 1990).
const RICHARDSON: Rule = Rule { added: &[1.0], covered: 1.0, ..PLAIN };
/// Romberg's. Richardson's result moved by `D = 2 Y - X` at the last halving. It has `D / 3` left to go
/// if its own error is of second order, which this adds, and `D` if that is of first order.
const ROMBERG: Rule = Rule {
    added: &[5.0 / 3.0, -1.0 / 3.0],
    gauges: [&[2.0, -1.0], &[0.0, 0.5, -0.25]],
    covered: 1.0 / 3.0,
    order: 2.0,
};

/// A sum of multiples of the last levels' means, the very last first.
fn combine(means: &[Mean], weights: &[f64]) -> Mean {
    let terms = || means.iter().rev().zip(weights);
    Mean {
        value: terms().map(|(mean, weight)| weight * mean.value).sum(),
        variance: terms().map(|(mean, weight)| weight * weight * mean.variance).sum(),
    }
}

/// What is known of one column's mean.
#[derive(Clone, Debug)]
pub(super) struct Assessment {
    pub value: f64,
    variance: f64,
    /// What each level adds to the variances of the value and of the bias, which its paths would lessen.
    pub noises: Vec<f64>,
    /// A bound on what finer grids would change.
    pub bias: f64,
    /// The part of that which chance does not explain.
    pub sure_bias: f64,
    /// The power of the step at which the bound falls.
    pub order: f64,
}

impl Assessment {
    /// By each rule that suits the sampler. Needs four levels.
    pub fn all(records: &[Record], column: usize, centre: f64, sampler: &Sampler) -> Vec<Self> {
        let levels = Levels::of(records, column, sampler.is_random());
        let order = sampler.order();
        let rules =
            if order >= 1.0 { &[PLAIN, RICHARDSON, ROMBERG][..] } else { &[PLAIN, RICHARDSON] };
        rules.iter().map(|rule| Self::by(rule, &levels, centre, order)).collect()
    }

    fn by(rule: &Rule, levels: &Levels<'_>, centre: f64, order: f64) -> Self {
        let shares = levels.shares(rule.added);
        let value = centre + shares.iter().map(|share| share.value).sum::<f64>();
        let changes = &levels.changes;
        let ratio = least_likely_ratio(changes).max(0.5_f64.powf(order)).min(SLOWEST_RATIO);
        let factor = (ratio / (1.0 - ratio) - rule.covered).max(LEAST_FACTOR);
        let gauges = rule.gauges.map(|weights| combine(changes, weights));
        let bound = |size: fn(&Mean) -> f64| {
            factor * gauges.iter().map(size).fold(0.0, f64::max) + ROUNDING * value.abs()
        };

        let mut noises: Vec<f64> = shares.iter().map(|share| share.variance).collect();
        for weights in rule.gauges {
            for ((noise, change), weight) in noises.iter_mut().zip(changes).rev().zip(weights) {
                *noise += (factor * weight / STUDENT).powi(2) * change.variance;
            }
        }
        Self {
            value,
            variance: shares.iter().map(|share| share.variance).sum(),
            noises,
            bias: bound(|gauge| gauge.value.abs()),
            sure_bias: bound(|gauge| gauge.value.abs() - STUDENT * gauge.variance.sqrt()),
            order: rule.order * order,
        }
    }

    pub fn error(&self) -> f64 {
        let deviation = self.variance.sqrt();
        (STUDENT * deviation + self.bias).max(STUDENT_ALONE * deviation)
    }
}

/// `Y / X`, with each moved by its deviation so as to make it small.
fn least_likely_ratio(changes: &[Mean]) -> f64 {
    let last = changes[changes.len() - 1];
    let before = changes[changes.len() - 2];
    (last.value.abs() - last.variance.sqrt()) / (before.value.abs() + before.variance.sqrt())
}
