//! A regression problem with its intercept taken out.

use faer::{Mat, MatRef};

use crate::matrix::Data;
use crate::{Error, Linear, dense};

/// A column whose variation is below this share of its size is constant up to rounding.
pub(crate) const CONSTANT: f64 = 2e-14;
/// Differences of large numbers, and long sums that cancel, leave rounding up to about these.
const FAINT_BESIDE_MEAN: f64 = 1e-9;
const FAINT_BESIDE_LARGEST: f64 = 1e-13;

#[derive(Clone)]
pub(crate) struct Centered {
    pub x: Mat<f64>,
    pub y: Mat<f64>,
    /// For each target, the length of the part that `y` leaves out because no feature reaches it.
    pub unexplained: Vec<f64>,
    pub x_means: Vec<f64>,
    pub y_means: Vec<f64>,
    /// The root of the total weight, or 0 without an intercept.
    pub intercept_norm: f64,
    pub observations: usize,
    /// Whether `x` is a triangular factor. Otherwise its rows are the observations.
    pub triangular: bool,
}

impl Centered {
    pub fn new(data: Data<'_>, intercept: bool) -> Result<Self, Error> {
        let (rows, features) = (data.rows(), data.x.columns());
        let mut means = data.means(0..if intercept { rows } else { 0 });
        let mut x = dense::zeros(rows, means.len())?;
        dense::by_rows(x.as_mut(), 3.0 * (rows * features) as f64, |rows, block| {
            data.slice(rows).write_shifted(&means, block);
        });
        let y = x.get(.., features..).to_owned();
        x.truncate(rows, features);
        let weight: f64 = (0..rows).map(|row| data.weight(row)).sum();
        Ok(Self {
            x,
            unexplained: vec![0.0; y.ncols()],
            y,
            y_means: means.split_off(features),
            x_means: means,
            intercept_norm: if intercept { weight.sqrt() } else { 0.0 },
            observations: data.observations(),
            triangular: false,
        })
    }

    /// Clears the columns that are constant up to rounding, and returns each column's length.
    pub fn clear_constants(&mut self) -> Result<Vec<f64>, Error> {
        let columns = self.x.col_iter_mut().zip(&self.x_means);
        let lengths = columns.map(|(mut column, mean)| match column.norm_l2() {
            length if !length.is_finite() => Err(Error::Overflow),
            length if length > CONSTANT * mean.abs() * self.intercept_norm => Ok(length),
            _ => {
                column.fill(0.0);
                Ok(0.0)
            }
        });
        lengths.collect()
    }

    /// Divides each column by its scale.
    pub fn divide(&mut self, scales: &[f64]) {
        for (column, scale) in self.x.col_iter_mut().zip(scales).filter(|(_, scale)| **scale != 1.0)
        {
            dense::contiguous_mut(column).iter_mut().for_each(|value| *value /= scale);
        }
    }

    pub fn check_targets(&self) -> Result<(), Error> {
        Error::check_spread(self.unexplained.iter().copied().fold(self.y.norm_max(), f64::max))
    }

    /// Prepares for a penalty, giving each column unit variance if asked, and returns the scales.
    pub fn standardize(&mut self, standardize: bool) -> Result<Vec<f64>, Error> {
        self.check_targets()?;
        let root = (self.observations as f64).sqrt();
        let scale = |length: f64| if standardize && length > 0.0 { length / root } else { 1.0 };
        let scales: Vec<f64> = self.clear_constants()?.into_iter().map(scale).collect();
        self.divide(&scales);
        Ok(scales)
    }

    /// The columns that may hold nothing but rounding: those that vary very little beside their
    /// own mean, or beside the largest column. They may also just have an offset or small units.
    pub fn faint_columns(&self) -> Vec<usize> {
        let lengths: Vec<f64> = self.x.col_iter().map(|column| column.norm_l2()).collect();
        let offset = |j: usize| self.x_means[j].abs() * self.intercept_norm;
        let largest = (0..lengths.len()).map(|j| lengths[j].hypot(offset(j))).fold(0.0, f64::max);
        let varies = |j: &usize| lengths[*j] > CONSTANT * offset(*j);
        let is_faint = |j: &usize| {
            lengths[*j] < FAINT_BESIDE_MEAN * offset(*j)
                || lengths[*j] < FAINT_BESIDE_LARGEST * largest
        };
        (0..lengths.len()).filter(varies).filter(is_faint).collect()
    }

    /// Leaves some columns out of the fit.
    pub fn clear(&mut self, columns: &[usize]) {
        for &column in columns {
            self.x.col_mut(column).fill(0.0);
        }
    }

    /// The model with these coefficients, as (feature, target), for columns divided by `scales`.
    pub fn model(&self, coefficients: MatRef<'_, f64>, scales: &[f64]) -> Result<Linear, Error> {
        let rows = coefficients
            .col_iter()
            .flat_map(|column| column.iter().zip(scales).map(|(c, s)| c / s));
        let rows: Vec<f64> = rows.collect();
        let offset =
            |row: &[f64]| row.iter().zip(&self.x_means).map(|(c, mean)| c * mean).sum::<f64>();
        let intercepts =
            rows.chunks(scales.len()).zip(&self.y_means).map(|(row, mean)| mean - offset(row));
        let intercepts = intercepts.collect();
        Linear::new(rows, intercepts).map_err(|_| Error::Overflow)
    }
}
