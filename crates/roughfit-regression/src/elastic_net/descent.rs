//! Minimising `|y - X b|^2 / 2 + l1 |b|_1 + l2 |b|^2 / 2`, from the previous answer.
//!
//! Coordinate descent finds which coefficients are not zero, but crawls when features are as
//! correlated as a signature's. So between sweeps, Newton steps solve for those coefficients.

use faer::MatRef;
use roughfit_compute::{Number, vectorized};

use super::cholesky::Cholesky;
use crate::centered::Centered;
use crate::{Error, dense};

const MAX_ROUNDS: usize = 5000;
/// Updates gather rounding errors, so the factor is made afresh after this many rounds.
const FACTOR_ROUNDS: usize = 16;
/// The optimality conditions hold to this share of the penalty.
const TOLERANCE: f64 = 1e-7;

pub(super) struct Descent<'a> {
    x: MatRef<'a, f64>,
    /// The columns of `X^T X`. For wide data, each is computed when first needed.
    gram: Vec<Vec<f64>>,
    squares: Vec<f64>,
    /// `X^T (y - X b)`.
    slopes: Vec<f64>,
    coefficients: Vec<f64>,
    target_length: f64,
    /// Of the Hessian of the non-zero coefficients, as of the last Newton step.
    factor: Cholesky,
}

impl<'a> Descent<'a> {
    pub fn new(problem: &'a Centered) -> Result<Self, Error> {
        let x = problem.x.as_ref();
        let squares: Vec<f64> = x.col_iter().map(|column| column.squared_norm_l2()).collect();
        let slopes = dense::product(x.transpose(), problem.y.as_ref())?.col_as_slice(0).to_vec();
        if !squares.iter().chain(&slopes).all(|value| value.is_finite()) {
            return Err(Error::Overflow);
        }
        let gram = match x.nrows() >= x.ncols() {
            true => {
                let lower = dense::gram(x)?;
                (0..x.ncols())
                    .map(|j| (0..x.ncols()).map(|i| lower[(i.max(j), i.min(j))]).collect())
                    .collect()
            }
            false => vec![Vec::new(); x.ncols()],
        };
        Ok(Self {
            x,
            gram,
            squares,
            slopes,
            coefficients: vec![0.0; x.ncols()],
            target_length: problem.y.norm_l2(),
            factor: Cholesky::default(),
        })
    }

    pub fn solve(&mut self, l1: f64, l2: f64) -> Result<&[f64], Error> {
        for round in 1..=MAX_ROUNDS {
            roughfit_compute::checkpoint();
            if (round == 1 && l2 > 0.0) || round % FACTOR_ROUNDS == 0 {
                self.factor = Cholesky::default();
            }
            self.sweep(l1, l2)?;
            self.newton(l1, l2)?;
            if self.is_optimal(l1, l2) {
                return Ok(&self.coefficients);
            }
        }
        Err(Error::NotConverged { method: "elastic net" })
    }

    fn set(&mut self, j: usize, value: f64) -> Result<(), Error> {
        let change = value - std::mem::replace(&mut self.coefficients[j], value);
        if change != 0.0 {
            if self.gram[j].is_empty() {
                self.gram[j] = dense::product(self.x.transpose(), self.x.subcols(j, 1))?
                    .col_as_slice(0)
                    .to_vec();
            }
            vectorized!(|simd| for (slope, entry) in self.slopes.iter_mut().zip(&self.gram[j]) {
                *slope = Number::mul_add(*entry, simd, -change, *slope);
            });
        }
        Ok(())
    }

    fn sweep(&mut self, l1: f64, l2: f64) -> Result<(), Error> {
        (0..self.coefficients.len()).try_for_each(|j| {
            let pull = self.slopes[j] + self.squares[j] * self.coefficients[j];
            self.set(
                j,
                if pull.abs() > l1 {
                    (pull - l1.copysign(pull)) / (self.squares[j] + l2)
                } else {
                    0.0
                },
            )
        })
    }

    /// How steeply the objective falls as a non-zero coefficient grows.
    fn excess(&self, j: usize, l1: f64, l2: f64) -> f64 {
        self.slopes[j] - l2 * self.coefficients[j] - l1.copysign(self.coefficients[j])
    }

    fn is_optimal(&self, l1: f64, l2: f64) -> bool {
        // Large terms that cancel leave their rounding in the slopes.
        let terms =
            self.coefficients.iter().zip(&self.squares).map(|(b, own)| b.abs() * own.sqrt());
        let rounding = 1e-13 * self.target_length + 4.0 * f64::EPSILON * terms.sum::<f64>();
        (0..self.coefficients.len()).all(|j| {
            let excess = if self.coefficients[j] == 0.0 {
                self.slopes[j].abs() - l1
            } else {
                self.excess(j, l1, l2).abs()
            };
            excess <= TOLERANCE * l1 + rounding * self.squares[j].sqrt()
        })
    }

    /// Moves to the best values with the present signs. A coefficient that reaches zero on the way
    /// stays there, and the others go on.
    fn newton(&mut self, l1: f64, l2: f64) -> Result<(), Error> {
        let mut is_new: Vec<bool> = self.coefficients.iter().map(|&value| value != 0.0).collect();
        for position in (0..self.factor.features.len()).rev() {
            if !std::mem::take(&mut is_new[self.factor.features[position]]) {
                self.factor.remove(position);
            }
        }
        for j in (0..is_new.len()).filter(|&j| is_new[j]) {
            self.factor.insert(j, &self.gram[j], self.squares[j] + l2);
        }
        let mut targets = self.coefficients.clone();
        let mut excess: Vec<f64> =
            self.factor.features.iter().map(|&j| self.excess(j, l1, l2)).collect();
        loop {
            let (mut step, active) = (excess.clone(), &self.factor.features);
            self.factor.solve(&mut step);
            if !step.iter().all(|step| step.is_finite()) {
                self.factor = Cholesky::default();
                break;
            }
            let crossings =
                active.iter().zip(&step).map(|(&j, step)| -targets[j] / step).enumerate();
            let first = crossings
                .filter(|(_, at)| *at > 0.0 && *at < 1.0)
                .min_by(|a, b| a.1.total_cmp(&b.1));
            let length = first.map_or(1.0, |(_, length)| length);
            active.iter().zip(&step).for_each(|(&j, step)| targets[j] += length * step);
            let Some((position, _)) = first else { break };
            targets[active[position]] = 0.0;
            excess.remove(position);
            excess.iter_mut().for_each(|excess| *excess *= 1.0 - length);
            self.factor.remove(position);
        }
        targets.into_iter().enumerate().try_for_each(|(j, value)| self.set(j, value))
    }
}
