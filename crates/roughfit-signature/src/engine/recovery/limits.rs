//! How uneven a path may be, by a model of recovery's error.
//!
//! Against a coefficient's scale, the error of a run of `n` steps at depth `k` is taken to be
//!
//! ```text
//! UNIT_ERROR x growth x sqrt(n) x imbalance^(k / 2) / pieces^3
//! ```
//!
//! The last factor was measured on walks at depths 6 to 11: two, three and four pieces made the
//! error about 10, 30 and 50 times smaller.

use super::MIN_STEPS;
use super::survey::reach_weight;

/// The worst of 30,000 walks of 1,000 steps at depth 6 showed 1.1e-17.
const UNIT_ERROR: f64 = 1.6e-17;
/// The reach, in standard deviations, that a channel of a random walk passes once in 400 times.
const ORDINARY_REACH: f64 = 3.1;
/// Pieces beyond this many gain little more.
const MAX_PIECES: usize = 4;

/// The model, solved for the imbalance. It is tabulated because a power costs as much as a short
/// path does.
#[derive(Debug)]
pub(crate) struct Limits {
    /// For one step in one piece.
    base: f64,
    /// The factor for `2^i` steps, and for `i + 1` pieces.
    by_steps: Vec<f64>,
    by_pieces: [f64; MAX_PIECES],
    /// The imbalance of a walk with the ordinary reach.
    ordinary: f64,
}

impl Limits {
    /// `growth` is the most that a rule magnifies errors along a straight line.
    pub(super) fn new(depth: usize, growth: f64, tolerance: f64) -> Self {
        let root = |error_ratio: f64| error_ratio.powf(2.0 / depth as f64);
        let of_doubling = root(std::f64::consts::FRAC_1_SQRT_2);
        Self {
            base: root(tolerance / (UNIT_ERROR * growth)),
            by_steps: (0..usize::BITS as i32).map(|power| of_doubling.powi(power)).collect(),
            by_pieces: std::array::from_fn(|index| root(((index + 1) as f64).powi(3))),
            ordinary: 1.0 + reach_weight(depth) * ORDINARY_REACH.powi(2),
        }
    }

    /// The greatest imbalance of a run of `steps` that is one of so many `pieces` of a path.
    pub(super) fn imbalance(&self, steps: usize, pieces: usize) -> f64 {
        let by_steps = self.by_steps[steps.next_power_of_two().ilog2() as usize];
        self.base * by_steps * self.by_pieces[pieces.min(MAX_PIECES) - 1]
    }

    /// The fewest pieces in which ordinary walks of so many steps keep within the limit.
    pub fn pieces(&self, steps: usize) -> usize {
        let most = (steps / MIN_STEPS).clamp(1, MAX_PIECES);
        let is_enough = |&pieces: &usize| self.imbalance(steps / pieces, pieces) >= self.ordinary;
        (1..most).find(is_enough).unwrap_or(most)
    }
}
