//! Folding rows into a triangular factor.
//!
//! faer's QR would redo the triangle's zeros at every block, and it drops small columns by a rule
//! of its own. This one uses faer for the products, where the time goes.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::prelude::*;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use roughfit_compute::simd::Simd;
use roughfit_compute::{dot, vectorized};

use crate::Error;
use crate::dense::{self, contiguous, contiguous_mut};

/// Panels this narrow are reflected one column at a time.
const NARROW: usize = 8;

/// How many rows to fold in at once, so that they stay in cache.
pub(crate) fn block_rows(columns: usize) -> usize {
    if columns <= 200 { 256 } else { 512 }
}

/// Updates the upper triangular `r` so that `r^T r` grows by `rows^T rows`, and destroys `rows`.
/// If they are upper `triangular` too, their zeros are skipped.
pub(crate) fn absorb(mut r: MatMut<'_, f64>, mut rows: MatMut<'_, f64>, triangular: bool) {
    let size = r.ncols();
    let width = if size <= 200 { 16 } else { 48 };
    let (mut inverse, mut work) = (Mat::zeros(width, width), Mat::zeros(width, size));
    for first in (0..size).step_by(width) {
        roughfit_compute::checkpoint();
        let count = width.min(size - first);
        let height = if triangular { rows.nrows().min(first + count) } else { rows.nrows() };
        let (mut own, right) =
            r.rb_mut().get_mut(first..first + count, first..).split_at_col_mut(count);
        let (mut panel, rest) = rows.rb_mut().get_mut(..height, first..).split_at_col_mut(count);
        let mut inverse = inverse.get_mut(..count, ..count);
        factor(own.rb_mut(), panel.rb_mut(), inverse.rb_mut(), work.as_mut());
        reflect(panel.rb(), inverse.rb(), right, rest, work.as_mut());
    }
}

/// Leaves the reflectors `[I; panel]`, whose product is `I - V U^-1 V^T` for `U = inverse`.
fn factor(
    r: MatMut<'_, f64>,
    panel: MatMut<'_, f64>,
    inverse: MatMut<'_, f64>,
    mut work: MatMut<'_, f64>,
) {
    if r.ncols() <= NARROW {
        return vectorized!(|simd| factor_narrow(simd, r, panel, inverse));
    }
    let half = (r.ncols() / 2).next_multiple_of(NARROW);
    let (r_first, r_cross, _, r_second) = r.split_at_mut(half, half);
    let (mut u_first, u_cross, _, u_second) = inverse.split_at_mut(half, half);
    let (mut left, mut right) = panel.split_at_col_mut(half);
    factor(r_first, left.rb_mut(), u_first.rb_mut(), work.rb_mut());
    reflect(left.rb(), u_first.rb(), r_cross, right.rb_mut(), work.rb_mut());
    factor(r_second, right.rb_mut(), u_second, work);
    matmul(u_cross, Accum::Replace, left.rb().transpose(), right.rb(), 1.0, Par::Seq);
}

/// Applies a panel's reflectors to the columns `[top; bottom]`.
fn reflect(
    panel: MatRef<'_, f64>,
    inverse: MatRef<'_, f64>,
    mut top: MatMut<'_, f64>,
    bottom: MatMut<'_, f64>,
    work: MatMut<'_, f64>,
) {
    let mut work = work.get_mut(..top.nrows(), ..top.ncols());
    work.copy_from(top.rb());
    matmul(work.rb_mut(), Accum::Add, panel.transpose(), bottom.rb(), 1.0, Par::Seq);
    dense::solve_lower(inverse.transpose(), work.rb_mut());
    top -= work.rb();
    matmul(bottom, Accum::Add, panel, work.rb(), -1.0, Par::Seq);
}

#[inline(always)]
fn factor_narrow<S: Simd>(
    simd: S,
    mut r: MatMut<'_, f64>,
    mut panel: MatMut<'_, f64>,
    mut inverse: MatMut<'_, f64>,
) {
    for j in 0..r.ncols() {
        let (earlier, rest) = panel.rb_mut().split_at_col_mut(j);
        let (own, mut later) = rest.split_at_col_mut(1);
        let v = contiguous_mut(own.col_mut(0));
        let squares = dot(simd, v, v);
        let length = if (1e-280..1e280).contains(&squares) {
            squares.sqrt()
        } else {
            ColRef::from_slice(v).norm_l2()
        };
        if length < 1e-300 {
            // Nothing to remove: an infinite entry makes this reflector the identity.
            v.fill(0.0);
            inverse.rb_mut().col_mut(j).fill(0.0);
            inverse[(j, j)] = f64::INFINITY;
            continue;
        }
        let head = r[(j, j)];
        let diagonal = -head.hypot(length).copysign(head);
        let (tau, scale) = ((diagonal - head) / diagonal, 1.0 / (head - diagonal));
        v.iter_mut().for_each(|value| *value *= scale);
        (r[(j, j)], inverse[(j, j)]) = (diagonal, 1.0 / tau);
        for k in 0..j {
            inverse[(k, j)] = dot(simd, contiguous(earlier.rb().col(k)), v);
        }
        for k in 0..later.ncols() {
            let column = contiguous_mut(later.rb_mut().col_mut(k));
            let weight = tau * (r[(j, j + 1 + k)] + dot(simd, v, column));
            r[(j, j + 1 + k)] -= weight;
            for (value, v) in column.iter_mut().zip(&*v) {
                *value -= weight * v;
            }
        }
    }
}

/// The triangular factor of a matrix whose blocks of rows `write` supplies, on all cores.
pub(crate) fn triangle(
    rows: usize,
    columns: usize,
    write: impl Fn(Range<usize>, MatMut<'_, f64>) + Sync,
) -> Result<Mat<f64>, Error> {
    let parts = dense::parts(rows, (3 * columns).max(rows / 4).min(12 * columns).max(256), 16);
    let mut factors = dense::map(parts, dense::cycles(rows, columns, columns), |part| {
        let height = part.len().div_ceil(part.len().div_ceil(block_rows(columns)).max(1)).max(1);
        let (mut r, mut block) = (dense::zeros(columns, columns)?, dense::zeros(height, columns)?);
        for first in part.clone().step_by(height) {
            let mut block = block.as_mut().subrows_mut(0, height.min(part.end - first));
            write(first..first + block.nrows(), block.rb_mut());
            absorb(r.as_mut(), block, false);
        }
        Ok(r)
    })?;
    while factors.len() > 1 {
        let seconds = factors.split_off(factors.len() / 2);
        let cycles = dense::cycles(columns, columns, columns);
        factors = dense::map(
            factors.into_iter().zip(seconds).collect(),
            cycles,
            |(mut r, mut other)| {
                absorb(r.as_mut(), other.as_mut(), true);
                Ok(r)
            },
        )?;
    }
    Ok(factors.remove(0))
}

/// The triangular factor of `a`.
pub(crate) fn triangle_of(a: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    triangle(a.nrows(), a.ncols(), |rows, mut block| {
        block.copy_from(a.subrows(rows.start, rows.len()))
    })
}
