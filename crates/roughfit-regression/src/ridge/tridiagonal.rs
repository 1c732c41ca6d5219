//! Ridge on wide data, from the tridiagonal form `X X^T = Q T Q^T`.
//!
//! Each penalty then needs only the factors `L D L^T` of `T + penalty`, which spares the slower
//! half of an eigendecomposition.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::tridiag::{tridiag_in_place, tridiag_in_place_scratch};
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as apply_scratch,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
};
use faer::prelude::*;
use faer::{Conj, Mat, Par};
use roughfit_compute::vectorized;

use super::spectrum::{GRAM_FLOOR, lift, lifted_gram};
use crate::centered::Centered;
use crate::validation::best;
use crate::{Error, dense};

/// Reflectors that are applied together, and rows or columns of `Q` in one task.
const PANEL: usize = 32;
const BLOCK: usize = 2 * PANEL;

pub(super) struct Path {
    /// The leave-one-out MSE of each penalty.
    pub errors: Vec<f64>,
    /// For the best penalty, as (row, target): the rows' weights, and their errors when left out.
    pub weights: Mat<f64>,
    pub left_out: Vec<f64>,
}

/// None if the data are not wide, or the penalties are too small for a Gram matrix to resolve.
pub(super) fn leave_one_out(problem: &Centered, penalties: &[f64]) -> Result<Option<Path>, Error> {
    let (x, (rows, targets)) = (problem.x.as_ref(), problem.y.shape());
    if rows > x.ncols() + 1 {
        return Ok(None);
    }
    let squares = x.squared_norm_l2();
    let lift = lift(squares, rows);
    let (t, reflectors) = reduce(lifted_gram(x.transpose(), lift)?);
    let least = penalties.iter().copied().fold(f64::INFINITY, f64::min);
    if !pivots(&t, least - GRAM_FLOOR * squares).iter().all(|pivot| (1e-200..1e200).contains(pivot))
    {
        return Ok(None);
    }
    let (q, factors): (_, Vec<_>) =
        (basis(&t, &reflectors)?, penalties.iter().map(|&penalty| pivots(&t, penalty)).collect());
    let below = |pivots: &[f64], k: usize| t[(k + 1, k)] / pivots[k];

    let projections = dense::product(q.transpose(), problem.y.as_ref())?;
    let mut solved = dense::zeros(rows, penalties.len() * targets)?;
    for (index, column) in solved.col_iter_mut().enumerate() {
        let (pivots, u) = (&factors[index / targets], dense::contiguous_mut(column));
        u.copy_from_slice(projections.col_as_slice(index % targets));
        (1..rows).for_each(|k| u[k] -= below(pivots, k - 1) * u[k - 1]);
        u.iter_mut().zip(pivots).for_each(|(u, pivot)| *u /= pivot);
        (1..rows).rev().for_each(|k| u[k - 1] -= below(pivots, k - 1) * u[k]);
    }
    let weights = dense::product(q.as_ref(), solved.as_ref())?;

    // A row's error is its weight over its diagonal entry of the inverse.
    let cycles = (rows * rows * penalties.len()) as f64;
    let mut left_out = dense::map(
        factors.iter().zip(penalties).enumerate().collect(),
        cycles,
        |(index, (pivots, penalty))| {
            let of_intercept = 1.0 / (rows as f64 * (lift * rows as f64 + penalty));
            let (mut z, mut diagonal) = (vec![0.0; rows], vec![-of_intercept; rows]);
            vectorized!(|_| for k in 0..rows {
                let (carried, share) =
                    (if k > 0 { below(pivots, k - 1) } else { 0.0 }, 1.0 / pivots[k]);
                for ((z, sum), q) in z.iter_mut().zip(&mut diagonal).zip(q.col_as_slice(k)) {
                    *z = q - carried * *z;
                    *sum += share * *z * *z;
                }
            });
            let own = weights.subcols(index * targets, targets).row_iter().zip(&diagonal);
            let errors = own.flat_map(|(weights, entry)| weights.iter().map(move |w| w / entry));
            Ok(errors.collect::<Vec<f64>>())
        },
    )?;
    let mean_square = |own: &Vec<f64>| own.iter().map(|e| e * e).sum::<f64>() / own.len() as f64;
    let errors: Vec<f64> = left_out.iter().map(mean_square).collect();
    if !errors.iter().all(|error| error.is_finite()) {
        return Ok(None);
    }
    let chosen = best(&errors);
    let weights = weights.subcols(chosen * targets, targets).to_owned();
    Ok(Some(Path { errors, weights, left_out: left_out.swap_remove(chosen) }))
}

/// `T` with the reflectors below it, and their triangular factors.
fn reduce(mut gram: Mat<f64>) -> (Mat<f64>, Mat<f64>) {
    let size = gram.nrows();
    let mut factors = Mat::zeros(PANEL.min(size - 1), size - 1);
    let mut buffer = MemBuffer::new(tridiag_in_place_scratch::<f64>(size, Par::Seq, default()));
    tridiag_in_place(
        gram.as_mut(),
        factors.as_mut(),
        Par::Seq,
        MemStack::new(&mut buffer),
        default(),
    );
    (gram, factors)
}

/// The diagonal `D` of `T + shift`.
fn pivots(t: &Mat<f64>, shift: f64) -> Vec<f64> {
    let mut pivots = vec![t[(0, 0)] + shift];
    for k in 1..t.nrows() {
        pivots.push(t[(k, k)] + shift - t[(k, k - 1)] / pivots[k - 1] * t[(k, k - 1)]);
    }
    pivots
}

/// `Q`. Later reflectors leave earlier columns of the identity as they are.
fn basis(t: &Mat<f64>, factors: &Mat<f64>) -> Result<Mat<f64>, Error> {
    let size = t.nrows() - 1;
    let mut q = dense::zeros(size + 1, size + 1)?;
    q.diagonal_mut().fill(1.0);
    let (mut rest, mut blocks) = (q.get_mut(1.., 1..), Vec::new());
    while rest.ncols() > 0 {
        let (count, block);
        count = rest.ncols();
        (rest, block) = rest.split_at_col_mut((count - 1) / BLOCK * BLOCK);
        blocks.push((count, block));
    }
    dense::map(blocks, dense::cycles(size, size, size), |(count, block)| {
        let mut buffer = MemBuffer::new(apply_scratch::<f64>(size, factors.nrows(), block.ncols()));
        let stack = MemStack::new(&mut buffer);
        apply(t.get(1.., ..count), factors.get(.., ..count), Conj::No, block, Par::Seq, stack);
        Ok(())
    })?;
    Ok(q)
}
