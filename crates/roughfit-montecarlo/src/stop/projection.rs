//! Least squares on one date's basis, for several targets in turn.
//!
//! The blocks' normal equations are summed, so no matrix of all the paths is ever held.

use roughfit_compute::Operand;
use roughfit_regression::{LeastSquares, Matrix};

use super::scenarios::{BLOCK, Column};
use crate::Error;
use crate::parallel::in_parallel;

/// Splines of related variables are nearly dependent. The functions are of size 1, so this penalty
/// weighs as much as one path.
const RIDGE: f64 = 1.0;
/// The matrices of so many blocks are held at a time.
const GROUP: usize = 128;

/// The inner product of each of the `first` columns with each of the `second`.
pub(super) fn inner_products(first: &[Column], second: &[Column]) -> Vec<f64> {
    let mut products = vec![0.0; first.len() * second.len()];
    let second = Operand::rows(second.as_flattened(), BLOCK);
    Operand::rows(first.as_flattened(), BLOCK).multiply(second.transpose(), &mut products);
    products
}

/// The sum of a matrix for each block, in their order.
pub(super) fn total<Block: Send>(
    blocks: &mut [Block],
    matrix: impl Fn(&mut Block) -> Vec<f64> + Sync,
) -> Result<Vec<f64>, Error> {
    let mut sum = Vec::new();
    for group in blocks.chunks_mut(GROUP) {
        for own in in_parallel(group, |block| Ok(matrix(block)))? {
            sum.resize(own.len(), 0.0);
            for (sum, own) in sum.iter_mut().zip(own) {
                *sum += own;
            }
        }
    }
    Ok(sum)
}

/// The inner products of a basis with itself.
pub(super) struct Gram {
    values: Vec<f64>,
    size: usize,
}

impl Gram {
    pub fn new(mut values: Vec<f64>) -> Self {
        let size = values.len().isqrt();
        // The last function is the constant, which is not penalised.
        for diagonal in values.iter_mut().step_by(size + 1).take(size - 1) {
            *diagonal += RIDGE;
        }
        Self { values, size }
    }

    /// Takes the inner products of the basis with some targets.
    pub fn fit(&self, with_targets: &[f64]) -> Result<Combinations, Error> {
        let mut coefficients = Vec::new();
        if !with_targets.is_empty() {
            let targets = Matrix::new(with_targets, with_targets.len() / self.size)?;
            let fit = LeastSquares { intercept: false }
                .fit(Matrix::new(&self.values, self.size)?, targets)?;
            coefficients = fit.model.coefficients().to_vec();
        }
        Ok(Combinations { coefficients })
    }
}

/// Some linear combinations of a basis.
#[derive(Default)]
pub(super) struct Combinations {
    /// As (target, function).
    coefficients: Vec<f64>,
}

impl Combinations {
    /// Adds some others to its first targets, and takes on any targets that it lacks.
    pub fn add(&mut self, other: &Self) {
        let length = self.coefficients.len().max(other.coefficients.len());
        self.coefficients.resize(length, 0.0);
        for (own, other) in self.coefficients.iter_mut().zip(&other.coefficients) {
            *own += other;
        }
    }

    pub fn of(&self, basis: &[Column]) -> Vec<Column> {
        let mut columns = vec![[0.0; BLOCK]; self.coefficients.len() / basis.len()];
        let coefficients = Operand::rows(&self.coefficients, basis.len());
        coefficients
            .multiply(Operand::rows(basis.as_flattened(), BLOCK), columns.as_flattened_mut());
        columns
    }
}
