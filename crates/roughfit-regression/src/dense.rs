//! faer's routines, with threads that split the work the same way whatever their number.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::{cholesky, evd, matmul, svd, triangular_solve};
use faer::prelude::*;
use faer::{Accum, ColMut, ColRef, Mat, MatMut, MatRef, Par};
use roughfit_compute::{for_each, require_memory};

use crate::Error;

/// Multiply-adds in a cycle, roughly.
const RATE: f64 = 6.0;
/// An eigendecomposition holds about this many square matrices, and a singular one twice as many.
const DECOMPOSITION_SQUARES: usize = 5;

pub(crate) fn cycles(a: usize, b: usize, c: usize) -> f64 {
    a as f64 * b as f64 * c as f64 / RATE
}

/// A matrix of zeros, or the size that was refused.
pub(crate) fn zeros(rows: usize, columns: usize) -> Result<Mat<f64>, Error> {
    require_memory::<f64>(&[rows, columns])?;
    let mut matrix = Mat::<f64>::with_capacity(rows, columns);
    roughfit_compute::prefer_huge_pages(matrix.as_ptr().addr(), 8 * rows * columns);
    matrix.resize_with(rows, columns, |_, _| 0.0);
    Ok(matrix)
}

pub(crate) fn contiguous(column: ColRef<'_, f64>) -> &[f64] {
    column.try_as_col_major().expect("owned matrices are stored by column").as_slice()
}

pub(crate) fn contiguous_mut(column: ColMut<'_, f64>) -> &mut [f64] {
    column.try_as_col_major_mut().expect("owned matrices are stored by column").as_slice_mut()
}

/// Splits `0..len` into a power of two of parts, at most `most`, of at least `least` items.
pub(crate) fn parts(len: usize, least: usize, most: usize) -> Vec<Range<usize>> {
    let count = 1 << (len / least.max(1)).clamp(1, most).ilog2();
    (0..count).map(|part| part * len / count..(part + 1) * len / count).collect()
}

/// Maps each item on all cores, keeping their order.
pub(crate) fn map<Item: Send, Out: Send>(
    items: Vec<Item>,
    cycles: f64,
    run: impl Fn(Item) -> Result<Out, Error> + Sync,
) -> Result<Vec<Out>, Error> {
    let mut results: Vec<Option<Out>> = items.iter().map(|_| None).collect();
    for_each(items.into_iter().zip(&mut results), cycles, |(): &mut (), (item, out)| {
        run(item).map(|result| *out = Some(result))
    })?;
    Ok(results.into_iter().flatten().collect())
}

/// Runs on each block of rows of `out`, on all cores.
pub(crate) fn by_rows(
    mut out: MatMut<'_, f64>,
    cycles: f64,
    run: impl Fn(Range<usize>, MatMut<'_, f64>) + Sync,
) {
    let mut blocks = Vec::new();
    for rows in parts(out.nrows(), 256, 64) {
        let block;
        (block, out) = out.split_at_row_mut(rows.len());
        blocks.push((rows, block));
    }
    let Ok(()) = for_each(blocks, cycles, |(): &mut (), (rows, block)| {
        run(rows, block);
        Ok::<_, std::convert::Infallible>(())
    });
}

/// `a b`.
pub(crate) fn product(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    let mut out = zeros(a.nrows(), b.ncols())?;
    by_rows(out.as_mut(), cycles(a.nrows(), a.ncols(), b.ncols().max(4)), |rows, block| {
        matmul::matmul(block, Accum::Replace, a.subrows(rows.start, rows.len()), b, 1.0, Par::Seq);
    });
    Ok(out)
}

/// Adds `a^T a` to the lower triangle of `sum`.
pub(crate) fn add_gram(sum: MatMut<'_, f64>, a: MatRef<'_, f64>) {
    roughfit_compute::checkpoint();
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sum, lower, Accum::Add, a.transpose(), full, a, full, 1.0, Par::Seq);
}

/// The sum of what `add` puts in the lower triangle for each part of `0..rows`.
pub(crate) fn sum_grams(
    rows: usize,
    size: usize,
    add: impl Fn(Range<usize>, MatMut<'_, f64>) + Sync,
) -> Result<Mat<f64>, Error> {
    let most = ((1 << 22) / (size * size).max(1)).clamp(2, 16);
    let mut grams = map(parts(rows, 256, most), cycles(rows, size, size) / 2.0, |part| {
        let mut gram = zeros(size, size)?;
        add(part, gram.as_mut());
        Ok(gram)
    })?;
    let mut sum = grams.remove(0);
    grams.iter().for_each(|gram| sum += gram);
    Ok(sum)
}

/// The lower triangle of `a^T a`, which is all that the decompositions below read.
pub(crate) fn gram(a: MatRef<'_, f64>) -> Result<Mat<f64>, Error> {
    sum_grams(a.nrows(), a.ncols(), |rows, sum| add_gram(sum, a.subrows(rows.start, rows.len())))
}

/// The lower triangular `L` with `L L^T = a`, if `a` is positive definite.
pub(crate) fn cholesky(mut a: Mat<f64>) -> Option<Mat<f64>> {
    use cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
    let mut buffer =
        MemBuffer::new(cholesky_in_place_scratch::<f64>(a.nrows(), Par::Seq, default()));
    cholesky_in_place(a.as_mut(), default(), Par::Seq, MemStack::new(&mut buffer), default())
        .ok()?;
    (1..a.ncols()).for_each(|j| a.col_mut(j).subrows_mut(0, j).fill(0.0));
    Some(a)
}

/// Replaces `b` by `r^-1 b`, for an upper triangular `r`.
pub(crate) fn solve_upper(r: MatRef<'_, f64>, b: MatMut<'_, f64>) {
    triangular_solve::solve_upper_triangular_in_place(r, b, Par::Seq);
}

/// Replaces `b` by `l^-1 b`, for a lower triangular `l`.
pub(crate) fn solve_lower(l: MatRef<'_, f64>, b: MatMut<'_, f64>) {
    triangular_solve::solve_lower_triangular_in_place(l, b, Par::Seq);
}

/// Replaces `b` by `(r^T r)^-1 b`, for an upper triangular `r`.
pub(crate) fn solve_normal(r: MatRef<'_, f64>, mut b: MatMut<'_, f64>) {
    solve_lower(r.transpose(), b.rb_mut());
    solve_upper(r, b);
}

/// The length of each row of `r^-1`, for an upper triangular `r`.
pub(crate) fn inverse_row_norms(r: MatRef<'_, f64>) -> Vec<f64> {
    const BLOCK: usize = 128;
    let size = r.nrows();
    let mut norms = vec![0.0; size];
    let Ok(()) = for_each(
        norms.chunks_mut(BLOCK).zip((0..).step_by(BLOCK)),
        cycles(size, size, size) / 6.0,
        |(): &mut (), (norms, first)| {
            let mut rows = Mat::identity(size - first, norms.len());
            solve_lower(r.get(first.., first..).transpose(), rows.as_mut());
            norms.iter_mut().zip(rows.col_iter()).for_each(|(norm, row)| *norm = row.norm_l2());
            Ok::<_, std::convert::Infallible>(())
        },
    );
    norms
}

/// The eigenvalues of a symmetric matrix, rising, and its eigenvectors.
pub(crate) fn eigen(a: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>), Error> {
    let n = a.nrows();
    require_memory::<f64>(&[DECOMPOSITION_SQUARES, n, n])?;
    let (mut values, mut vectors) = (faer::diag::Diag::zeros(n), zeros(n, n)?);
    let scratch =
        evd::self_adjoint_evd_scratch::<f64>(n, evd::ComputeEigenvectors::Yes, Par::Seq, default());
    let mut buffer = MemBuffer::new(scratch);
    evd::self_adjoint_evd(
        a,
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut buffer),
        default(),
    )
    .map_err(|_| Error::NotConverged { method: "eigendecomposition" })?;
    Ok((values.column_vector().iter().map(|value| value.max(0.0)).collect(), vectors))
}

/// As [`eigen`] for `r^T r`, without squaring the condition number of the square `r`.
pub(crate) fn eigen_of_factor(r: MatRef<'_, f64>) -> Result<(Vec<f64>, Mat<f64>), Error> {
    use svd::ComputeSvdVectors::{No, Thin};
    let n = r.nrows();
    require_memory::<f64>(&[2 * DECOMPOSITION_SQUARES, n, n])?;
    let (mut values, mut vectors) = (faer::diag::Diag::zeros(n), zeros(n, n)?);
    let mut buffer = MemBuffer::new(svd::svd_scratch::<f64>(n, n, No, Thin, Par::Seq, default()));
    svd::svd(
        r,
        values.as_mut(),
        None,
        Some(vectors.as_mut()),
        Par::Seq,
        MemStack::new(&mut buffer),
        default(),
    )
    .map_err(|_| Error::NotConverged { method: "singular value decomposition" })?;
    let squares = values.column_vector().iter().rev().map(|value| value * value).collect();
    Ok((squares, vectors.reverse_cols().to_owned()))
}
