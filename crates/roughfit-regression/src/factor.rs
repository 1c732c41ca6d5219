//! All that a linear fit needs of any number of rows: the triangular factor of `[1 x y]`.

use std::ops::Range;

use faer::prelude::*;
use faer::{Mat, MatMut, MatRef};

use crate::centered::Centered;
use crate::matrix::Data;
use crate::{Error, dense, householder};

/// The Gram matrix is used while its condition number, with unit columns, is provably below this.
pub(crate) const MAX_GRAM_CONDITION: f64 = 1e9;

#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Factor {
    /// Subtracted from the features and targets first, so that their offsets cost no digits.
    pub shift: Vec<f64>,
    /// The square factor of `sqrt(weight) [1, x - shift, y - shift]`, by column. Without an
    /// intercept, the first column and the shift are zero.
    pub r: Vec<f64>,
    pub observations: usize,
}

/// Blocks of rows of the matrix that is factored.
struct Blocks<'a> {
    data: Data<'a>,
    shift: Vec<f64>,
    intercept: bool,
}

impl<'a> Blocks<'a> {
    fn new(data: Data<'a>, intercept: bool) -> Self {
        // Any value amid a column will do, so a sample of rows is enough.
        let stride = if data.weights.is_some() { 1 } else { data.rows().div_ceil(256) };
        let sample = (0..if intercept { data.rows() } else { 0 }).step_by(stride.max(1));
        Self { data, shift: data.means(sample), intercept }
    }

    fn write(&self, rows: Range<usize>, block: MatMut<'_, f64>) {
        let (data, (mut ones, rest)) = (self.data.slice(rows), block.split_at_col_mut(1));
        for row in 0..data.rows() {
            ones[(row, 0)] = if self.intercept { data.weight(row).sqrt() } else { 0.0 };
        }
        data.write_shifted(&self.shift, rest);
    }

    fn finish(self, r: MatRef<'_, f64>) -> Result<Factor, Error> {
        let r: Vec<f64> = r.col_iter().flat_map(|column| column.iter().copied()).collect();
        if !r.iter().all(|value| value.is_finite()) {
            return Err(Error::Overflow);
        }
        Ok(Factor { shift: self.shift, r, observations: self.data.observations() })
    }
}

impl Factor {
    /// By Householder reflections, which lose nothing to the conditioning.
    pub fn new(data: Data<'_>, intercept: bool) -> Result<Self, Error> {
        let blocks = Blocks::new(data, intercept);
        let r = householder::triangle(data.rows(), blocks.shift.len() + 1, |rows, out| {
            blocks.write(rows, out)
        })?;
        blocks.finish(r.as_ref())
    }

    /// From the Gram matrix, in half the time, if the features are well conditioned. The rows of
    /// the targets then hold only their residual norms.
    pub fn from_gram(data: Data<'_>, intercept: bool) -> Result<Option<Self>, Error> {
        let blocks = Blocks::new(data, intercept);
        let (size, known) = (blocks.shift.len() + 1, data.x.columns() + 1);
        let mut gram = dense::sum_grams(data.rows(), size, |part, mut sum| {
            let mut block = Mat::zeros(householder::block_rows(size).min(part.len()), size);
            for first in part.clone().step_by(block.nrows()) {
                let rows = first..part.end.min(first + block.nrows());
                blocks.write(rows.clone(), block.as_mut().subrows_mut(0, rows.len()));
                dense::add_gram(sum.rb_mut(), block.as_ref().subrows(0, rows.len()));
            }
        })?;
        if !intercept {
            gram[(0, 0)] = 1.0;
        }
        let in_range = (0..size).all(|j| (1e-200..1e200).contains(&gram[(j, j)]));
        let Some(lower) =
            dense::cholesky(gram.get(..known, ..known).to_owned()).filter(|_| in_range)
        else {
            return Ok(None);
        };
        let sensitivities = dense::inverse_row_norms(lower.transpose());
        let condition: f64 =
            sensitivities.iter().enumerate().map(|(j, s)| s * s * gram[(j, j)]).sum();
        if condition.is_nan() || condition > MAX_GRAM_CONDITION {
            return Ok(None);
        }
        let mut r = dense::zeros(size, size)?;
        r.get_mut(..known, ..known).copy_from(lower.transpose());
        r.get_mut(..known, known..).copy_from(gram.get(known.., ..known).transpose());
        dense::solve_lower(lower.as_ref(), r.get_mut(..known, known..));
        for j in known..size {
            r[(j, j)] = (gram[(j, j)] - r.col(j).squared_norm_l2()).max(0.0).sqrt();
        }
        r[(0, 0)] *= f64::from(intercept);
        blocks.finish(r.as_ref()).map(Some)
    }

    pub fn matrix(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.r, self.shift.len() + 1, self.shift.len() + 1)
    }

    pub fn merge(&mut self, mut other: Self) {
        let size = self.shift.len() + 1;
        // A change of shift adds multiples of the first column, which has one entry.
        for (j, (own, theirs)) in self.shift.iter().zip(&other.shift).enumerate() {
            other.r[(j + 1) * size] += other.r[0] * (theirs - own);
        }
        let square = |values| MatMut::from_column_major_slice_mut(values, size, size);
        householder::absorb(square(&mut self.r), square(&mut other.r), true);
        self.observations += other.observations;
    }

    /// The problem for the first `leading` of the `features`. Its rows are not observations, but
    /// they have the same inner products.
    pub fn centered(&self, features: usize, leading: usize) -> Centered {
        let r = self.matrix();
        let mean = |j: usize| {
            if r[(0, 0)] == 0.0 { 0.0 } else { self.shift[j] + r[(0, j + 1)] / r[(0, 0)] }
        };
        let targets = r.get(1.., features + 1..);
        Centered {
            x: r.get(1..leading + 1, 1..leading + 1).to_owned(),
            y: targets.get(..leading, ..).to_owned(),
            unexplained: targets
                .get(leading.., ..)
                .col_iter()
                .map(|column| column.norm_l2())
                .collect(),
            x_means: (0..leading).map(mean).collect(),
            y_means: (features..self.shift.len()).map(mean).collect(),
            intercept_norm: r[(0, 0)].abs(),
            observations: self.observations,
            triangular: true,
        }
    }
}
