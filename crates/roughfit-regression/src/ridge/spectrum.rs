//! One decomposition that answers every penalty.

use faer::linalg::matmul::matmul;
use faer::prelude::*;
use faer::{Accum, Mat, MatRef, Par};

use crate::centered::Centered;
use crate::{Error, dense, householder};

/// A Gram matrix's eigenvalues serve while the least, plus the penalty, is this share of the largest.
pub(super) const GRAM_FLOOR: f64 = 1e-9;

/// Centred rows have a null direction, which belongs to the intercept. Adding this to each entry
/// of their Gram matrix lifts it above all others, and so tells it from any further ones.
pub(super) fn lift(trace: f64, rows: usize) -> f64 {
    (2.0 * trace).max(f64::MIN_POSITIVE.sqrt()) / rows as f64
}

pub(super) fn lifted_gram(tall: MatRef<'_, f64>, lift: f64) -> Result<Mat<f64>, Error> {
    let mut gram = dense::gram(tall)?;
    gram.col_iter_mut().for_each(|column| column.iter_mut().for_each(|value| *value += lift));
    Ok(gram)
}

/// The eigenvalues and eigenvectors of `X^T X` or, if that is the larger one, of `X X^T`.
pub(super) struct Spectrum<'a> {
    problem: &'a Centered,
    pub wide: bool,
    /// Whether it came from a triangular factor, so that small eigenvalues are accurate.
    exact: bool,
    pub values: Vec<f64>,
    vectors: Mat<f64>,
    /// The eigenvectors' inner products with `X^T y` or, if wide, with `y`.
    projections: Mat<f64>,
}

impl<'a> Spectrum<'a> {
    pub fn new(problem: &'a Centered, penalties: &[f64]) -> Result<Self, Error> {
        let quick = Self::build(problem, false)?;
        if quick.serves(penalties) { Ok(quick) } else { Self::exact(problem) }
    }

    pub fn exact(problem: &'a Centered) -> Result<Self, Error> {
        Self::build(problem, true)
    }

    pub fn serves(&self, penalties: &[f64]) -> bool {
        let floor = GRAM_FLOOR * self.values[self.values.len() - 1];
        self.exact || penalties.iter().all(|penalty| self.values[0] + penalty >= floor)
    }

    fn build(problem: &'a Centered, exact: bool) -> Result<Self, Error> {
        let (x, rows) = (problem.x.as_ref(), problem.x.nrows());
        let wide = !problem.triangular && rows <= x.ncols() + 1;
        let squares = x.squared_norm_l2();
        if !squares.is_finite() {
            return Err(Error::Overflow);
        }
        let lift = if wide { lift(squares, rows) } else { 0.0 };
        let tall = if wide { x.transpose() } else { x };
        let decomposition = if exact {
            let mut r = householder::triangle_of(tall)?;
            householder::absorb(
                r.as_mut(),
                Mat::full(1, tall.ncols(), lift.sqrt()).as_mut(),
                false,
            );
            dense::eigen_of_factor(r.as_ref())?
        } else {
            dense::eigen(lifted_gram(tall, lift)?.as_ref())?
        };
        Self::project(problem, wide, exact, decomposition)
    }

    /// `problem` holds a Gram matrix whose columns are centred; its rows are centred here.
    pub fn of_kernel(problem: &'a Centered) -> Result<Self, Error> {
        let (x, rows) = (&problem.x, problem.x.nrows());
        let means: Vec<f64> = x.row_iter().map(|row| row.sum() / rows as f64).collect();
        let lift = lift((0..rows).map(|i| x[(i, i)] - means[i]).sum(), rows);
        let gram = Mat::from_fn(rows, rows, |i, j| x[(i, j)] - means[i] + lift);
        Self::project(problem, true, false, dense::eigen(gram.as_ref())?)
    }

    fn project(
        problem: &'a Centered,
        wide: bool,
        exact: bool,
        (mut values, mut vectors): (Vec<f64>, Mat<f64>),
    ) -> Result<Self, Error> {
        let (x, rows) = (problem.x.as_ref(), problem.x.nrows());
        if wide {
            values.pop();
            vectors.truncate(rows, rows - 1);
        }
        let side = if wide {
            problem.y.clone()
        } else {
            dense::product(x.transpose(), problem.y.as_ref())?
        };
        let projections = dense::product(vectors.transpose(), side.as_ref())?;
        Ok(Self { problem, wide, exact, values, vectors, projections })
    }

    /// `1 / (eigenvalue + penalty)`, or 0 for a direction that is only rounding.
    fn shrinkage(&self, k: usize, penalty: f64) -> f64 {
        let is_noise = self.exact && self.values[k] <= 1e-26 * self.values[self.values.len() - 1];
        if is_noise { 0.0 } else { 1.0 / (self.values[k] + penalty) }
    }

    /// The coefficients or, if wide, the weights of the rows that make them up.
    pub fn solution(&self, penalty: f64) -> Result<Mat<f64>, Error> {
        self.shrunk(self.projections.as_ref(), penalty)
    }

    /// `(Gram + penalty)^-1 side`.
    pub fn solve(&self, side: MatRef<'_, f64>, penalty: f64) -> Result<Mat<f64>, Error> {
        self.shrunk(dense::product(self.vectors.transpose(), side)?.as_ref(), penalty)
    }

    fn shrunk(&self, projections: MatRef<'_, f64>, penalty: f64) -> Result<Mat<f64>, Error> {
        let (count, targets) = projections.shape();
        let weights =
            Mat::from_fn(count, targets, |k, j| projections[(k, j)] * self.shrinkage(k, penalty));
        dense::product(self.vectors.as_ref(), weights.as_ref())
    }

    pub fn coefficients(&self, penalty: f64) -> Result<Mat<f64>, Error> {
        let solution = self.solution(penalty)?;
        if self.exact {
            super::refinement::refined(self, self.problem, solution, penalty)
        } else if self.wide {
            dense::product(self.problem.x.transpose(), solution.as_ref())
        } else {
            Ok(solution)
        }
    }

    /// The leave-one-out MSE of each penalty.
    pub fn leave_one_out(&self, penalties: &[f64]) -> Result<Vec<f64>, Error> {
        let (rows, targets) = self.problem.y.shape();
        let blocks = self.map_left_out(penalties, |errors| {
            let squares = |a: usize| errors.subcols(a * targets, targets).squared_norm_l2();
            (0..penalties.len()).map(squares).collect()
        })?;
        let mean =
            |a: usize| blocks.iter().map(|sums| sums[a]).sum::<f64>() / (rows * targets) as f64;
        let errors: Vec<f64> = (0..penalties.len()).map(mean).collect();
        if errors.iter().all(|error| error.is_finite()) { Ok(errors) } else { Err(Error::Overflow) }
    }

    /// Each row's errors when it is left out, as (row, target).
    pub fn left_out(&self, penalty: f64) -> Result<Vec<f64>, Error> {
        let by_row = |errors: MatRef<'_, f64>| {
            errors.row_iter().flat_map(|row| row.iter().copied()).collect()
        };
        Ok(self.map_left_out(&[penalty], by_row)?.concat())
    }

    /// Maps the errors of each block of rows, as (row, penalty and target). A row's error when left
    /// out is its residual over one minus its leverage.
    fn map_left_out(
        &self,
        penalties: &[f64],
        map: impl Fn(MatRef<'_, f64>) -> Vec<f64> + Sync,
    ) -> Result<Vec<Vec<f64>>, Error> {
        let x = self.problem.x.as_ref();
        let y = self.problem.y.as_ref();
        let (rows, targets) = y.shape();
        let count = self.values.len();
        // When wide, both are taken without their common factor, the penalty, and nothing cancels.
        let shrinkage = Mat::from_fn(count, penalties.len(), |k, a| match self.wide {
            true => 1.0 / (self.values[k] + penalties[a]),
            false => self.shrinkage(k, penalties[a]),
        });
        let weights = Mat::from_fn(count, penalties.len() * targets, |k, column| {
            shrinkage[(k, column / targets)] * self.projections[(k, column % targets)]
        });
        let times = |a: MatRef<'_, f64>, b: &Mat<f64>| {
            let mut out = Mat::zeros(a.nrows(), b.ncols());
            matmul(out.rb_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
            out
        };
        let cycles = dense::cycles(rows, count, count + weights.ncols());
        dense::map(dense::parts(rows, 256, 1 << 20), cycles, |part| {
            let mut basis = match self.wide {
                true => self.vectors.get(part.clone(), ..).to_owned(),
                false => times(x.get(part.clone(), ..), &self.vectors),
            };
            let mut errors = times(basis.as_ref(), &weights);
            for column in basis.col_iter_mut() {
                dense::contiguous_mut(column).iter_mut().for_each(|u| *u *= *u);
            }
            let leverages = times(basis.as_ref(), &shrinkage);
            for (index, column) in errors.col_iter_mut().enumerate() {
                let leverages = leverages.col_as_slice(index / targets);
                let actual = &dense::contiguous(y.col(index % targets))[part.clone()];
                let rows_of_column = dense::contiguous_mut(column).iter_mut().zip(leverages);
                for ((error, leverage), actual) in rows_of_column.zip(actual) {
                    *error = match self.wide {
                        true => *error / leverage,
                        false => {
                            (actual - *error)
                                / (1.0 - 1.0 / rows as f64 - leverage).max(f64::EPSILON)
                        }
                    };
                }
            }
            Ok(map(errors.as_ref()))
        })
    }
}
