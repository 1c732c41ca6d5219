//! Borrowed data.

use std::ops::Range;

use faer::{MatMut, MatRef};
use roughfit_compute::{first_non_finite, for_each, reserve, vectorized, zeroed};

use crate::Error;

/// A borrowed matrix, stored row after row.
///
/// ```
/// let matrix = roughfit_regression::Matrix::new(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3)?;
/// assert_eq!((matrix.rows(), matrix.row(1)), (2, &[4.0, 5.0, 6.0][..]));
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Matrix<'a> {
    values: &'a [f64],
    rows: usize,
    columns: usize,
    stride: usize,
}

impl<'a> Matrix<'a> {
    /// Reads `values` as rows of `columns` values.
    pub fn new(values: &'a [f64], columns: usize) -> Result<Self, Error> {
        if values.len().checked_rem(columns) != Some(0) {
            return Err(Error::Indivisible { values: values.len(), columns });
        }
        Ok(Self { values, rows: values.len() / columns, columns, stride: columns })
    }

    /// A single column.
    pub fn column(values: &'a [f64]) -> Self {
        Self { values, rows: values.len(), columns: 1, stride: 1 }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// One row. Panics if there is none at `index`.
    #[inline]
    pub fn row(&self, index: usize) -> &'a [f64] {
        assert!(index < self.rows, "there is no row {index}");
        &self.values[index * self.stride..][..self.columns]
    }

    /// Some consecutive rows. Panics if `rows` is out of bounds.
    pub fn slice(&self, rows: Range<usize>) -> Self {
        assert!(rows.start <= rows.end && rows.end <= self.rows, "there are no rows {rows:?}");
        Self { values: &self.values[rows.start * self.stride..], rows: rows.len(), ..*self }
    }

    /// The first `columns` columns.
    pub(crate) fn leading(&self, columns: usize) -> Self {
        Self { columns, ..*self }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &'a [f64]> + Clone + use<'a> {
        let matrix = *self;
        (0..self.rows).map(move |index| matrix.row(index))
    }

    /// A copy of some rows.
    pub(crate) fn pick(&self, rows: &[usize]) -> Vec<f64> {
        let mut values = Vec::new();
        reserve(&mut values, rows.len() * self.columns);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        values
    }

    pub(crate) fn faer(&self) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(
            &self.values[..self.rows * self.stride],
            self.rows,
            self.stride,
        )
        .subcols(0, self.columns)
    }

    pub(crate) fn check_finite(&self, what: &'static str) -> Result<(), Error> {
        const BLOCK: usize = 1024;
        let blocks = (0..self.rows).step_by(BLOCK);
        for_each(blocks, (self.rows * self.columns) as f64 / 2.0, |(): &mut (), first| {
            for row in first..self.rows.min(first + BLOCK) {
                let values = self.row(row);
                if let Some(column) = first_non_finite(values) {
                    return Err(Error::NonFinite { what, row, column, value: values[column] });
                }
            }
            Ok(())
        })
    }
}

/// A matrix that owns its values, for data that are not in row order to begin with.
///
/// ```
/// let matrix = roughfit_regression::OwnedMatrix::from_fn(2, 3, |row, column| (row + column) as f64)?;
/// assert_eq!(matrix.view().row(1), [1.0, 2.0, 3.0]);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct OwnedMatrix {
    values: Vec<f64>,
    columns: usize,
}

impl OwnedMatrix {
    /// Takes the value at each row and column. There must be a column.
    pub fn from_fn(
        rows: usize,
        columns: usize,
        value: impl Fn(usize, usize) -> f64,
    ) -> Result<Self, Error> {
        let mut values = zeroed(&[rows, columns])?;
        Matrix::new(&values, columns)?;
        for (row, cells) in values.chunks_mut(columns).enumerate() {
            for (column, cell) in cells.iter_mut().enumerate() {
                *cell = value(row, column);
            }
        }
        Ok(Self { values, columns })
    }

    /// Borrows it.
    pub fn view(&self) -> Matrix<'_> {
        Matrix::new(&self.values, self.columns).expect("the shape was checked")
    }
}

/// Features, targets and weights with equally many rows.
#[derive(Clone, Copy)]
pub(crate) struct Data<'a> {
    pub x: Matrix<'a>,
    pub y: Matrix<'a>,
    pub weights: Option<&'a [f64]>,
}

impl<'a> Data<'a> {
    pub fn new(x: Matrix<'a>, y: Matrix<'a>, weights: Option<&'a [f64]>) -> Result<Self, Error> {
        Error::check_count("rows of targets", x.rows(), y.rows())?;
        Error::check_count("weights", x.rows(), weights.map_or(x.rows(), <[f64]>::len))?;
        let mut numbered = weights.unwrap_or_default().iter().enumerate();
        if let Some((row, &weight)) = numbered.find(|(_, w)| !(w.is_finite() && **w >= 0.0)) {
            return Err(Error::Weight { row, weight });
        }
        x.check_finite("features")?;
        y.check_finite("targets")?;
        Ok(Self { x, y, weights })
    }

    pub fn rows(&self) -> usize {
        self.x.rows()
    }

    #[inline]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// The number of rows with positive weight.
    pub fn observations(&self) -> usize {
        self.weights.map_or(self.rows(), |weights| weights.iter().filter(|&&w| w > 0.0).count())
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let weights = self.weights.map(|weights| &weights[rows.clone()]);
        Self { x: self.x.slice(rows.clone()), y: self.y.slice(rows), weights }
    }

    /// The weighted mean of each feature and target over some rows, which is exact for a
    /// constant column.
    pub fn means(&self, rows: impl Iterator<Item = usize>) -> Vec<f64> {
        let mut means = vec![0.0; self.x.columns() + self.y.columns()];
        let mut total = 0.0;
        vectorized!(|_| for row in rows.filter(|&row| self.weight(row) > 0.0) {
            total += self.weight(row);
            let (share, (x, y)) = (self.weight(row) / total, means.split_at_mut(self.x.columns()));
            for (means, values) in [(x, self.x.row(row)), (y, self.y.row(row))] {
                for (mean, value) in means.iter_mut().zip(values) {
                    *mean += share * (value - *mean);
                }
            }
        });
        means
    }

    /// Writes `sqrt(weight) ([x y] - shift)`, column by column.
    pub fn write_shifted(&self, shift: &[f64], mut out: MatMut<'_, f64>) {
        use faer::reborrow::ReborrowMut;
        /// Rows that stay in cache while their columns are read in turn.
        const TILE: usize = 32;
        let (x_shift, y_shift) = shift.split_at(self.x.columns());
        for first in (0..self.rows()).step_by(TILE) {
            let count = TILE.min(self.rows() - first);
            let roots: [f64; TILE] =
                std::array::from_fn(
                    |i| if i < count { self.weight(first + i).sqrt() } else { 0.0 },
                );
            let mut columns = out.rb_mut().subrows_mut(first, count).col_iter_mut();
            for (source, shift) in [(self.x, x_shift), (self.y, y_shift)] {
                let rows = &source.values[first * source.stride..][..count * source.stride];
                for ((j, shift), column) in shift.iter().enumerate().zip(columns.by_ref()) {
                    let targets = crate::dense::contiguous_mut(column).iter_mut().zip(&roots);
                    for ((out, root), row) in targets.zip(rows.chunks_exact(source.stride)) {
                        *out = root * (row[j] - shift);
                    }
                }
            }
        }
    }
}
