//! From the levels' sums to a value, and the two parts of its error.
//!
//! Write `Y` for the mean change at the last halving, and `X` for the one before it. If the error falls
//! with the step, adding `Y` once more removes its leading term (Talay and Tubaro, 1990). That result
//! moved by `D = 2 Y - X` at the last halving, and has `D r / (1 - r)` left to go if its own error
//! shrinks by `r` each time. So the truth lies from `D / 3` beyond it, at second order, to `D` at first.

use super::sums::{REPLICATES, Record};

/// The 97.5% point of Student's law, with a degree of freedom for each replicate but one.
pub(super) const STUDENT: f64 = 2.131;
/// The error is taken to shrink by at least this factor at a halving, however the changes look.
const SLOWEST_RATIO: f64 = 0.75;
/// Thin samples may lack so many more like their largest.
const UNSEEN: f64 = 2.0;
/// The relative error that rounding may leave.
const ROUNDING: f64 = 1e-13;

/// A level's estimate of its mean.
#[derive(Clone, Copy)]
struct Mean {
    value: f64,
    variance: f64,
}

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
    /// What each level adds to its variance.
    pub variances: Vec<f64>,
    /// A bound on what finer grids would change.
    pub bias: f64,
    /// The part of that which chance does not explain.
    pub sure_bias: f64,
}

impl Assessment {
    /// Needs four levels. The error is expected to fall with the step to the power `order`, or faster.
    pub fn of(records: &[Record], column: usize, centre: f64, order: f64) -> Self {
        let means = means_of(records, column);
        let last = means[means.len() - 1];
        let before = means[means.len() - 2];
        // The least ratio that the last two changes leave likely.
        let seen = (last.value.abs() - last.variance.sqrt())
            / (before.value.abs() + before.variance.sqrt());
        let ratio = seen.max(0.5_f64.powf(order)).min(SLOWEST_RATIO);
        let remainder = ratio / (1.0 - ratio);

        // One gauge may vanish by chance, so the one before it counts too, as it would have shrunk.
        let (added, gauges, factor): (&[f64], [&[f64]; 2], f64) = if order >= 1.0 {
            (&[5.0 / 3.0, -1.0 / 3.0], [&[2.0, -1.0], &[0.0, 0.5, -0.25]], remainder - 1.0 / 3.0)
        } else {
            // With no known order, the truth lies from `Y / 3` beyond the finest grid to `Y r / (1 - r)`.
            (&[1.0], [&[1.0], &[0.0, 0.5]], (remainder - 1.0).max(2.0 / 3.0))
        };
        let mut value = centre;
        let mut variances = Vec::new();
        for (level, mean) in means.iter().enumerate() {
            let weight = 1.0 + added.get(means.len() - 1 - level).unwrap_or(&0.0);
            value += weight * mean.value;
            variances.push(weight * weight * mean.variance);
        }
        let gauges = gauges.map(|weights| combine(&means, weights));
        let largest = |size: fn(&Mean) -> f64| factor * gauges.iter().map(size).fold(0.0, f64::max);
        Self {
            value,
            variances,
            bias: largest(|gauge| gauge.value.abs()) + ROUNDING * value.abs(),
            sure_bias: largest(|gauge| gauge.value.abs() - STUDENT * gauge.variance.sqrt())
                + ROUNDING * value.abs(),
        }
    }

    pub fn variance(&self) -> f64 {
        self.variances.iter().sum()
    }

    pub fn error(&self) -> f64 {
        STUDENT * self.variance().sqrt() + self.bias
    }
}

fn means_of(records: &[Record], column: usize) -> Vec<Mean> {
    let replicates = REPLICATES as f64;
    let mut means = Vec::new();
    let mut largest = 0.0;
    for record in records {
        let pooled = record.pooled(column);
        let paths = record.all_paths() as f64;
        let value = pooled.sum / paths;
        let gaps = record.moments[column].iter().map(|own| own.sum / record.paths as f64 - value);
        let mut variance =
            gaps.map(|gap| gap * gap).sum::<f64>() / (replicates * (replicates - 1.0));
        // A level that has seen nothing may yet hold what the one before it did.
        if pooled.events > 0.0 {
            largest = pooled.largest;
        }
        if pooled.are_thin() {
            variance += (UNSEEN * largest / paths).powi(2);
        }
        means.push(Mean { value, variance });
    }
    means
}
