//! From the levels' means to a value, and the two parts of its error.
//!
//! Write `P` for the mean on the finest grid, and `Y`, `X` and `W` for the mean changes at the last three
//! halvings, the very last first. If the error shrinks by `r` at each halving, `R = r / (1 - r)` times the
//! last change is left to go. Adding some of that removes bias and magnifies noise, so there are three
//! rules, and the one with the least error is used.
//!
//! | Rule | Estimate | Its last change | That before it, shrunk | The bias is the larger times |
//! | --- | --- | --- | --- | --- |
//! | Plain | `P` | `Y` | `X / 2` | `R` |
//! | Richardson | `P + Y` | `Y` | `X / 2` | `R - 1` |
//! | Romberg | `P + Y + D / 3` | `D = 2 Y - X` | `(2 X - W) / 4` | `R - 1/3` |
//!
//! `D` is the last change of `P + Y`. Two changes are looked at, since one may vanish by chance.

use super::levels::{Levels, Mean};
use super::sums::REPLICATES;

/// The 97.5% and 99.5% points of Student's law, with a degree of freedom for each replicate but one.
pub(super) const T_975: f64 = 2.131;
pub(super) const T_995: f64 = 2.947;
const _: () = assert!(REPLICATES == 16);

/// The error is taken to shrink by at least this factor at a halving, however the changes look.
const SLOWEST_RATIO: f64 = 0.75;
/// The least multiple of a change that is allowed for. It covers a rule that adds too much, as
/// Richardson's does if the error is of second order.
const LEAST_FACTOR: f64 = 2.0 / 3.0;
/// A change is not chance at so many deviations. It is looked at in every round, and for every formula.
const SURE: f64 = 3.5;
/// The relative error that rounding may leave.
const ROUNDING: f64 = 1e-13;

/// Of `Y`, `X` and `W`.
#[derive(Clone, Copy)]
struct Weights {
    last: f64,
    before: f64,
    earlier: f64,
}

impl Weights {
    const NONE: Self = Self { last: 0.0, before: 0.0, earlier: 0.0 };

    /// One for each of so many levels, from the coarsest.
    fn by_level(self, levels: usize) -> Vec<f64> {
        let mut weights = vec![0.0; levels - 3];
        weights.extend([self.earlier, self.before, self.last]);
        weights
    }
}

/// A row of the table above.
struct Rule {
    /// To `P`.
    added: Weights,
    last_change: Weights,
    change_before: Weights,
    /// The part of `R` that the estimate already has.
    taken: f64,
    /// The power of the step at which its changes fall, as a multiple of the scheme's.
    order: f64,
}

const PLAIN: Rule = Rule {
    added: Weights::NONE,
    last_change: Weights { last: 1.0, ..Weights::NONE },
    change_before: Weights { before: 0.5, ..Weights::NONE },
    taken: 0.0,
    order: 1.0,
};
/// For stochastic equations, this is due to Talay and Tubaro (1990).
const RICHARDSON: Rule = Rule { added: PLAIN.last_change, taken: 1.0, ..PLAIN };
const ROMBERG: Rule = Rule {
    added: Weights { last: 5.0 / 3.0, before: -1.0 / 3.0, earlier: 0.0 },
    last_change: Weights { last: 2.0, before: -1.0, earlier: 0.0 },
    change_before: Weights { last: 0.0, before: 0.5, earlier: -0.25 },
    taken: 1.0 / 3.0,
    order: 2.0,
};

/// What is known of one column's mean.
#[derive(Clone, Debug)]
pub(super) struct Assessment {
    pub value: f64,
    variance: f64,
    /// What each level adds to the variances of the value and of the bias, which its paths would lessen.
    pub variances: Vec<f64>,
    /// A bound on what finer grids would change.
    pub bias: f64,
    /// The part of that which chance does not explain.
    pub sure_bias: f64,
    /// The power of the step at which the bound falls.
    pub order: f64,
}

impl Assessment {
    /// By each rule that suits a scheme of some `order`. Needs four levels.
    pub fn all(levels: &Levels<'_>, centre: f64, order: f64) -> Vec<Self> {
        let rules =
            if order >= 1.0 { &[PLAIN, RICHARDSON, ROMBERG][..] } else { &[PLAIN, RICHARDSON] };
        rules.iter().map(|rule| Self::by(rule, levels, centre, order)).collect()
    }

    fn by(rule: &Rule, levels: &Levels<'_>, centre: f64, order: f64) -> Self {
        let changes = &levels.changes;
        let shares = levels.shares(&rule.added.by_level(changes.len()));
        let value = centre + shares.iter().map(|share| share.value).sum::<f64>();
        let ratio = least_likely_ratio(changes).max(0.5_f64.powf(order)).min(SLOWEST_RATIO);
        let factor = (ratio / (1.0 - ratio) - rule.taken).max(LEAST_FACTOR);

        let mut variances: Vec<f64> = shares.iter().map(|share| share.variance).collect();
        let variance = variances.iter().sum();
        let mut bias = 0.0_f64;
        let mut sure_bias = 0.0_f64;
        for weights in [rule.last_change, rule.change_before] {
            let mut own = Mean { value: 0.0, variance: 0.0 };
            for (level, weight) in weights.by_level(changes.len()).into_iter().enumerate() {
                let variance = (factor * weight).powi(2) * changes[level].variance;
                own.value += factor * weight * changes[level].value;
                own.variance += variance;
                // A deviation of the bias adds about itself to the error, and one of the value `T_975` times.
                variances[level] += variance / (T_975 * T_975);
            }
            bias = bias.max(own.value.abs());
            sure_bias = sure_bias.max(own.value.abs() - SURE * own.variance.sqrt());
        }
        let rounding = ROUNDING * value.abs();
        let order = rule.order * order;
        Self {
            value,
            variance,
            variances,
            bias: bias + rounding,
            sure_bias: sure_bias + rounding,
            order,
        }
    }

    /// Sampling stops once the spread looks small, which costs some points of coverage. Where no noise in
    /// the bias makes up for that, the higher quantile does.
    pub fn error(&self) -> f64 {
        let deviation = self.variance.sqrt();
        (T_975 * deviation + self.bias).max(T_995 * deviation)
    }
}

/// `Y / X`, with each moved by its deviation so as to make it small. Changes that are mostly noise then
/// leave the scheme's own order in force.
fn least_likely_ratio(changes: &[Mean]) -> f64 {
    let last = changes[changes.len() - 1];
    let before = changes[changes.len() - 2];
    (last.value.abs() - last.variance.sqrt()) / (before.value.abs() + before.variance.sqrt())
}
