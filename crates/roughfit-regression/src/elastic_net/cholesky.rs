//! A Cholesky factor that follows the coefficients as they enter and leave.
//!
//! Either change costs the square of the size, where factoring afresh would cost its cube.

use roughfit_compute::{dot, vectorized};

/// Dependent columns keep this share of their squared length, so that they factor.
const DAMPING: f64 = 1e-12;

#[derive(Default)]
pub(super) struct Cholesky {
    /// The feature of each row.
    pub features: Vec<usize>,
    /// The rows of the lower triangle.
    rows: Vec<Vec<f64>>,
}

impl Cholesky {
    /// Adds a feature, given its inner products with all features and its own `diagonal` entry.
    pub fn insert(&mut self, feature: usize, products: &[f64], diagonal: f64) {
        let mut row: Vec<f64> = self.features.iter().map(|&other| products[other]).collect();
        self.solve_lower(&mut row);
        let left = diagonal - vectorized!(|simd| dot(simd, &row, &row));
        row.push((left.max(0.0) + DAMPING * diagonal).sqrt());
        self.rows.push(row);
        self.features.push(feature);
    }

    /// Each later row is then one entry too long, which a rotation mends.
    pub fn remove(&mut self, position: usize) {
        self.features.remove(position);
        self.rows.remove(position);
        for k in position..self.rows.len() {
            let (own, later) = self.rows[k..].split_first_mut().expect("there is such a row");
            let length = own[k].hypot(own[k + 1]);
            let (cosine, sine) = (own[k] / length, own[k + 1] / length);
            own.pop();
            own[k] = length;
            for row in later {
                let (a, b) = (row[k], row[k + 1]);
                (row[k], row[k + 1]) = (cosine * a + sine * b, cosine * b - sine * a);
            }
        }
    }

    fn solve_lower(&self, values: &mut [f64]) {
        vectorized!(|simd| for (k, row) in self.rows.iter().enumerate() {
            values[k] = (values[k] - dot(simd, &row[..k], values)) / row[k];
        });
    }

    /// Replaces `values` by `(L L^T)^-1 values`.
    pub fn solve(&self, values: &mut [f64]) {
        self.solve_lower(values);
        vectorized!(|_| for (k, row) in self.rows.iter().enumerate().rev() {
            values[k] /= row[k];
            let own = values[k];
            values[..k].iter_mut().zip(row).for_each(|(value, entry)| *value -= own * entry);
        });
    }
}
