//! Correlation between noises.

use roughfit_compute::simd::Simd;
use roughfit_compute::{Lanes, Number};

use crate::Error;
use crate::expression::Row;

/// Entries this close count as equal, since matrices are typed and computed with rounding.
const TOLERANCE: f64 = 1e-10;

#[derive(Clone, Debug)]
pub(crate) struct Correlation {
    pub size: usize,
    /// Both are empty for independent noises.
    matrix: Vec<Vec<f64>>,
    /// The rows of the lower triangular `L` with `L L^T = matrix`.
    factor: Vec<Vec<f64>>,
}

impl Correlation {
    pub fn independent(size: usize) -> Self {
        Self { size, matrix: Vec::new(), factor: Vec::new() }
    }

    pub fn new(matrix: &[impl AsRef<[f64]>], size: usize) -> Result<Self, Error> {
        let check_count = roughfit_path::Error::check_count;
        let matrix: Vec<Vec<f64>> = matrix.iter().map(|row| row.as_ref().to_vec()).collect();
        check_count("rows of correlations, one for each noise", size, matrix.len())?;
        matrix
            .iter()
            .try_for_each(|row| check_count("correlations in each row", size, row.len()))?;
        let close = |a: f64, b: f64| (a - b).abs() <= TOLERANCE;
        let mut factor: Vec<Vec<f64>> = Vec::new();
        for (row, entries) in matrix.iter().enumerate() {
            let refuse = |problem| Err(Error::Correlation { row, problem });
            if !close(entries[row], 1.0) || !(0..row).all(|k| close(entries[k], matrix[k][row])) {
                return refuse("must be symmetric, with ones on its diagonal");
            }
            let mut own: Vec<f64> = Vec::new();
            for (k, earlier) in factor.iter().enumerate() {
                let rest = entries[k] - own.iter().zip(earlier).map(|(a, b)| a * b).sum::<f64>();
                if earlier[k] == 0.0 && rest.abs() > TOLERANCE.sqrt() {
                    return refuse("is not positive semidefinite");
                }
                own.push(if earlier[k] == 0.0 { 0.0 } else { rest / earlier[k] });
            }
            let rest = 1.0 - own.iter().map(|a| a * a).sum::<f64>();
            if rest < -TOLERANCE {
                return refuse("is not positive semidefinite");
            }
            own.push(if rest > TOLERANCE { rest.sqrt() } else { 0.0 });
            factor.push(own);
        }
        Ok(Self { size, matrix, factor })
    }

    pub fn factor(&self) -> Vec<Vec<f64>> {
        let own = |j: usize| (0..=j).map(|k| f64::from(j == k)).collect();
        (0..self.size).map(|j| self.factor.get(j).cloned().unwrap_or_else(|| own(j))).collect()
    }

    pub fn get(&self, j: usize, k: usize) -> f64 {
        self.matrix.get(j).map_or(f64::from(j == k), |row| row[k])
    }

    /// Turns independent values, as (step, noise), into correlated ones.
    pub fn mix(&self, values: &mut [f64]) {
        for (j, weights) in self.factor.iter().enumerate().rev() {
            for values in values.chunks_mut(self.size) {
                values[j] =
                    weights.iter().zip(&*values).map(|(weight, value)| weight * value).sum();
            }
        }
    }

    /// As [`Self::mix`] for the first `PARTS` of a row of paths, each times its scale.
    #[inline(always)]
    pub fn mix_rows<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        independent: &[Row],
        scales: &Row,
        out: &mut [Row],
    ) {
        for (j, out) in out.iter_mut().enumerate() {
            let mut mixed = [Lanes::default(); PARTS];
            if let Some(weights) = self.factor.get(j) {
                for (&weight, row) in weights.iter().zip(independent) {
                    for (sum, part) in mixed.iter_mut().zip(&row.0) {
                        *sum = part.mul_add(simd, Lanes::splat(weight), *sum);
                    }
                }
            } else {
                mixed.copy_from_slice(&independent[j].0[..PARTS]);
            }
            for ((out, value), scale) in out.0.iter_mut().zip(mixed).zip(&scales.0) {
                *out = value.mul(simd, *scale);
            }
        }
    }
}
