//! Gaussian Volterra processes, in constant memory.
//!
//! The latest step's part of the integral is drawn exactly, with that step's increment, as in the
//! hybrid scheme of Bennedsen, Lunde and Pakkanen (2017). For earlier steps the kernel is a sum of
//! exponentials (Carmona, Coutin and Montseny, 2000), each of which is a factor that decays.

use std::collections::VecDeque;

use crate::Error;
use crate::grid::{Grid, Piece};
use crate::noise::Correlation;
use crate::text::noise_number;

/// Rates of decay are this far apart in their logarithms. The trapezoid rule is then good to 3e-4.
const SPACING: f64 = 1.0;
/// The fastest factor falls by `exp(-FASTEST)` over the shortest step.
const FASTEST: f64 = 12.0;
/// Those that fall by less than this over the horizon are merged into one.
const SLOWEST: f64 = 0.03;
/// The variance that averaging the kernel over a step loses is summed over so many steps.
const AVERAGED_STEPS: usize = 32;

/// The Riemann-Liouville process `Z(t) = sqrt(2H) integral of (t - s)^(H - 1/2) dW(s)`, from 0 to `t`.
/// Its variance is `t^(2H)`. Coefficients read it at the start of each step.
///
/// ```
/// use roughfit_sde::{Calculus, Definition, Volterra};
///
/// let rough_bergomi = Definition::new(&["dS = 0.2*exp(0.95*Z - 0.9025*t^0.14)*S*dW1"], Calculus::Ito)
///     .start("S", 1.0)
///     .volterra("Z", Volterra::new("W2", 0.07))
///     .build()?
///     .with_correlation(&[[1.0, -0.9], [-0.9, 1.0]])?;
/// assert_eq!(rough_bergomi.noises(), 2);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Volterra {
    noise: String,
    hurst: f64,
}

impl Volterra {
    /// Takes the name of its noise, such as `W2`, and `H`, between 0 and 1.
    pub fn new(noise: &str, hurst: f64) -> Self {
        Self { noise: noise.to_owned(), hurst }
    }
}

/// A Volterra process within an equation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Kernel {
    pub slot: usize,
    /// Counted from 0.
    pub noise: usize,
    pub hurst: f64,
}

/// A term `weight exp(-rate t)` of the kernel.
#[derive(Clone, Copy, Debug)]
struct Exponential {
    rate: f64,
    weight: f64,
}

/// Over one step, a factor `U` becomes `decay U + gain dW`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    pub decay: f64,
    pub gain: f64,
}

/// After a step, `Z = sum of decay U + of_increment dW + of_normal xi`, with a new normal `xi`.
#[derive(Clone, Debug)]
pub(crate) struct Recurrence {
    pub factors: Vec<Factor>,
    pub of_increment: f64,
    /// For the first steps of a piece, which feel the steps before it. The last serves all the rest.
    pub of_normal: Vec<f64>,
}

impl Kernel {
    pub fn new(process: &Volterra, slot: usize) -> Result<Self, Error> {
        let Volterra { noise, hurst } = process;
        Error::require(0.0 < *hurst && *hurst < 1.0, "the Hurst index", "between 0 and 1", *hurst)?;
        let number = noise_number(noise)
            .ok_or_else(|| Error::name(noise, "is not a noise; write W, W1, W2, ..."))?;
        Ok(Self { slot, noise: number - 1, hurst: *hurst })
    }

    /// The kernel from the `shortest` step to the `horizon`.
    ///
    /// With `b = 1/2 - H`, `t^-b` is the integral of `x^b exp(-x t) / Gamma(b)` over `log x`. For a
    /// negative `b` that holds with `exp(-x t) - 1`, whose constants are gathered in one more term.
    fn exponentials(self, shortest: f64, horizon: f64) -> Vec<Exponential> {
        let power = 0.5 - self.hurst;
        let size = (2.0 * self.hurst).sqrt();
        if power == 0.0 {
            return vec![Exponential { rate: 0.0, weight: size }];
        }
        let weight = |rate: f64| size * SPACING * rate.powf(power) / libm::tgamma(power);
        let slowest = SLOWEST / horizon;
        // A shorter step is lost in the rounding of later times.
        let shortest = shortest.max(f64::EPSILON * horizon);
        let count = ((FASTEST / shortest / slowest).ln() / SPACING).ceil() as usize;
        let rates = (0..count).map(|index| slowest * (SPACING * index as f64).exp());
        let mut terms: Vec<_> =
            rates.map(|rate| Exponential { rate, weight: weight(rate) }).collect();

        // The slower terms form geometric series. One term has their first two derivatives at 0, and a
        // constant has the rest of their sum.
        let moment = |order: f64| {
            weight(slowest) * slowest.powf(order) / (SPACING * (power + order)).exp_m1()
        };
        let merged = Exponential {
            rate: moment(2.0) / moment(1.0),
            weight: moment(1.0).powi(2) / moment(2.0),
        };
        terms.push(merged);
        terms.push(Exponential { rate: 0.0, weight: moment(0.0) - merged.weight });
        terms
    }

    /// One for each piece of the grid.
    pub fn recurrences(self, grid: &Grid) -> Vec<Recurrence> {
        let lengths = || grid.pieces.iter().map(|piece| piece.dt());
        let terms = self.exponentials(lengths().fold(f64::INFINITY, f64::min), grid.horizon);
        // The lengths of the latest steps, the newest first.
        let mut latest = VecDeque::new();
        let recurrence = |piece: &Piece| {
            let dt = piece.dt();
            let mut of_normal = Vec::new();
            for _ in 0..piece.steps.min(AVERAGED_STEPS) {
                latest.push_front(dt);
                latest.truncate(AVERAGED_STEPS);
                of_normal.push(self.unexplained(self, latest.iter().copied()).max(0.0).sqrt());
            }
            let factor = |&Exponential { rate, weight }: &Exponential| {
                let mean = if rate == 0.0 { 1.0 } else { -(-rate * dt).exp_m1() / (rate * dt) };
                Factor { decay: (-rate * dt).exp(), gain: weight * mean }
            };
            Recurrence {
                factors: terms.iter().map(factor).collect(),
                of_increment: self.integral(0.0, dt) / dt,
                of_normal,
            }
        };
        grid.pieces.iter().map(recurrence).collect()
    }

    /// The kernel's integral over a step of length `dt` that ended a `lag` ago.
    fn integral(self, lag: f64, dt: f64) -> f64 {
        (2.0 * self.hurst).sqrt() * integral_of_power(self.hurst + 0.5, lag, dt)
    }

    /// The covariance with another process of the same noise that the increments do not explain, over
    /// steps of some `lengths`, the newest first. All of it is drawn in the newest.
    fn unexplained(self, other: Self, lengths: impl Iterator<Item = f64>) -> f64 {
        let size = 2.0 * (self.hurst * other.hurst).sqrt();
        let mut lag = 0.0;
        let mut sum = 0.0;
        for dt in lengths {
            sum += size * integral_of_power(self.hurst + other.hurst, lag, dt);
            sum -= self.integral(lag, dt) / dt * other.integral(lag, dt);
            lag += dt;
        }
        sum
    }

    /// The same, over equal steps of length 1.
    fn unexplained_on_unit_steps(self, other: Self) -> f64 {
        self.unexplained(other, std::iter::repeat_n(1.0, AVERAGED_STEPS))
    }
}

/// The integral of `s^(power - 1)` from `start` to `start + length`.
fn integral_of_power(power: f64, start: f64, length: f64) -> f64 {
    ((start + length).powf(power) - start.powf(power)) / power
}

/// The correlation of the processes' new normals, given that of the noises.
pub(crate) fn correlation_of_normals(
    kernels: &[Kernel],
    noises: &Correlation,
) -> Result<Correlation, Error> {
    /// With less unexplained variance than this, a process is its noise but for rounding.
    const NEGLIGIBLE: f64 = 1e-5;
    let entry = |j: usize, k: usize| {
        let [a, b] = [kernels[j], kernels[k]];
        let variances = [a.unexplained_on_unit_steps(a), b.unexplained_on_unit_steps(b)];
        if j == k || variances.iter().any(|&variance| variance < NEGLIGIBLE) {
            return f64::from(j == k);
        }
        noises.get(a.noise, b.noise) * a.unexplained_on_unit_steps(b)
            / (variances[0] * variances[1]).sqrt()
    };
    let count = kernels.len();
    let matrix: Vec<Vec<f64>> =
        (0..count).map(|j| (0..count).map(|k| entry(j, k)).collect()).collect();
    Correlation::new(&matrix, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponentials_sum_to_the_kernel() {
        for hurst in [0.001, 0.07, 0.3, 0.499, 0.5, 0.501, 0.7, 0.999] {
            let terms = Kernel { slot: 0, noise: 0, hurst }.exponentials(1e-3, 5.0);
            for t in (0..=100).map(|k| 1e-3 * 5000_f64.powf(f64::from(k) / 100.0)) {
                let sum: f64 = terms.iter().map(|term| term.weight * (-term.rate * t).exp()).sum();
                let error = sum / ((2.0 * hurst).sqrt() * t.powf(hurst - 0.5)) - 1.0;
                assert!(error.abs() < 3e-4, "{error} at {t} for {hurst}");
            }
        }
    }
}
