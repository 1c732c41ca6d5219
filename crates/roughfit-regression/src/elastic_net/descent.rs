//! Minimising `|y - X b|^2 / 2 + l1 |b|_1 + l2 |b|^2 / 2`, from the previous answer.
//!
//! Coordinate descent finds which coefficients are not zero, but crawls when features are as
//! correlated as a signature's. So between sweeps, Newton steps solve for those coefficients.

use faer::{Mat, MatRef};
use roughfit_compute::{Number, vectorized};

use crate::centered::Centered;
use crate::{Error, dense};

const MAX_ROUNDS: usize = 2000;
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
        })
    }

    pub fn solve(&mut self, l1: f64, l2: f64) -> Result<&[f64], Error> {
        for _ in 0..MAX_ROUNDS {
            roughfit_compute::checkpoint();
            // Sweep for about as long as a Newton step takes.
            for _ in 0..3 + self.active().len() / 20 {
                self.sweep(l1, l2)?;
                if self.is_optimal(l1, l2) {
                    return Ok(&self.coefficients);
                }
            }
            while self.newton(l1, l2)? {}
        }
        Err(Error::NotConverged { method: "elastic net" })
    }

    fn active(&self) -> Vec<usize> {
        (0..self.coefficients.len()).filter(|&j| self.coefficients[j] != 0.0).collect()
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
        (0..self.coefficients.len()).all(|j| {
            let excess = if self.coefficients[j] == 0.0 {
                self.slopes[j].abs() - l1
            } else {
                self.excess(j, l1, l2).abs()
            };
            excess <= TOLERANCE * l1 + 1e-13 * self.squares[j].sqrt() * self.target_length
        })
    }

    /// Moves towards the best values with today's signs, and tells whether a coefficient reached
    /// zero on the way.
    fn newton(&mut self, l1: f64, l2: f64) -> Result<bool, Error> {
        let active = self.active();
        // The slight damping lets dependent columns factor; the step then runs until one drops out.
        let hessian = Mat::from_fn(active.len(), active.len(), |a, b| {
            let entry = self.gram[active[b]][active[a]];
            if a == b { entry * (1.0 + 1e-12) + l2 } else { entry }
        });
        let Some(lower) = dense::cholesky(hessian) else { return Ok(false) };
        let mut step = Mat::from_fn(active.len(), 1, |a, _| self.excess(active[a], l1, l2));
        dense::solve_normal(lower.transpose(), step.as_mut());
        let crossings: Vec<f64> = active
            .iter()
            .zip(step.col(0).iter())
            .map(|(&j, step)| -self.coefficients[j] / step)
            .collect();
        let length =
            crossings.iter().copied().filter(|&crossing| crossing > 0.0).fold(1.0, f64::min);
        for (a, &j) in active.iter().enumerate() {
            self.set(
                j,
                if crossings[a] == length {
                    0.0
                } else {
                    self.coefficients[j] + length * step[(a, 0)]
                },
            )?;
        }
        Ok(length < 1.0)
    }
}
