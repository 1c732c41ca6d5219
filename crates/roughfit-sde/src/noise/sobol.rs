//! Variates from scrambled Sobol points, for a row of paths.
//!
//! The direction numbers are Joe and Kuo's (2008), and Owen's scrambling is done by a hash (Burley,
//! 2020). A random digital shift follows it, which makes each point exactly uniform.

use std::sync::LazyLock;

use roughfit_compute::simd::f64x8;
use roughfit_compute::{log_of_normal, normal_quantiles, vectorized};
use sobol_burley::parts::{owen_scramble_rev, sobol_rev};

use super::normals::{Bits, fill_rows};
use super::{INCREMENTS, SCRAMBLES};
use crate::expression::{Row, WIDTH};

/// The points of one scramble, which are all that `sobol_burley` has.
pub(crate) const POINTS: usize = 1 << 16;
/// A path's later variates are pseudo-random. More dimensions measured no smaller errors.
const DIMENSIONS: usize = 128;
/// The width of the cells that 32 bits make of the unit interval.
const CELL: f64 = 1.0 / (1_u64 << u32::BITS) as f64;

/// The first row of points in each dimension, with their bits reversed. A point is linear in the bits
/// of its index, so any other row is this one plus its own first point.
static FIRST_ROW: LazyLock<Vec<[u32; WIDTH]>> = LazyLock::new(|| {
    let row = |dimension| std::array::from_fn(|index| reversed_point(index, dimension));
    (0..DIMENSIONS).map(row).collect()
});

fn reversed_point(index: usize, dimension: usize) -> u32 {
    sobol_rev((index as u32).reverse_bits(), dimension as u32)
}

#[derive(Clone, Copy)]
struct Scramble {
    owen: u32,
    shift: u32,
}

/// Hands out a row's variates, one dimension after another.
#[derive(Default)]
pub(crate) struct Points {
    seed: u64,
    first_path: usize,
    /// The next one to use.
    dimension: usize,
    /// One for each dimension.
    scrambles: Vec<Scramble>,
    /// Made when the dimensions run out.
    bits: Vec<Bits>,
}

impl Points {
    /// Turns to the row that starts at a multiple of its width. Each run of [`POINTS`] paths has a
    /// scramble of its own.
    pub fn open(&mut self, seed: u64, first_path: usize) {
        let run = first_path / POINTS;
        if self.scrambles.is_empty() || seed != self.seed || run != self.first_path / POINTS {
            let mut bits = Bits::new(seed, run, SCRAMBLES);
            let scramble = |_| Scramble { owen: bits.word(), shift: bits.word() };
            self.scrambles = (0..DIMENSIONS).map(scramble).collect();
        }
        self.seed = seed;
        self.first_path = first_path;
        self.dimension = 0;
        self.bits.clear();
    }

    /// Fills the rows with standard normals.
    pub fn normals(&mut self, rows: &mut [Row]) {
        let (early, late) = self.uniforms(rows);
        normal_quantiles(bytemuck::cast_slice_mut(early));
        if late.is_empty() {
            return;
        }
        let (pairs, last) = late.split_at_mut(late.len() / 2 * 2);
        fill_rows(self.bits(), pairs);
        if let [last] = last {
            let mut pair = [Row::default(); 2];
            fill_rows(self.bits(), &mut pair);
            *last = pair[0];
        }
    }

    /// Fills the rows with exponential variates of mean 1.
    pub fn exponentials(&mut self, rows: &mut [Row]) {
        let (_, late) = self.uniforms(rows);
        for row in late {
            for (value, bits) in row.values_mut().iter_mut().zip(self.bits()) {
                *value = middle_of_cell(bits.word());
            }
        }
        vectorized!(|simd| {
            for part in rows.iter_mut().flat_map(|row| &mut row.0) {
                let uniform: f64x8<_> = part.vector(simd);
                *part = (-log_of_normal(uniform)).into();
            }
        });
    }

    /// Fills as many rows as there are dimensions left. Returns those, and the others.
    fn uniforms<'r>(&mut self, rows: &'r mut [Row]) -> (&'r mut [Row], &'r mut [Row]) {
        let (early, late) = rows.split_at_mut(rows.len().min(DIMENSIONS - self.dimension));
        let first_row = &*FIRST_ROW;
        vectorized!(|_| {
            for (row, dimension) in early.iter_mut().zip(self.dimension..) {
                let first = reversed_point(self.first_path % POINTS, dimension);
                let Scramble { owen, shift } = self.scrambles[dimension];
                for (value, offset) in row.values_mut().iter_mut().zip(first_row[dimension]) {
                    let point = owen_scramble_rev(first ^ offset, owen).reverse_bits();
                    *value = middle_of_cell(point ^ shift);
                }
            }
        });
        self.dimension += early.len();
        (early, late)
    }

    fn bits(&mut self) -> &mut [Bits] {
        if self.bits.is_empty() {
            let paths = self.first_path..self.first_path + WIDTH;
            self.bits.extend(paths.map(|path| Bits::new(self.seed, path, INCREMENTS)));
        }
        &mut self.bits
    }
}

#[inline(always)]
fn middle_of_cell(cell: u32) -> f64 {
    (f64::from(cell) + 0.5) * CELL
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_dimension_has_one_normal_in_every_stratum() {
        const PATHS: usize = 1024;
        let mut points = Points::default();
        let mut rows = vec![Row::default(); DIMENSIONS];
        let mut counts = vec![[0; PATHS]; DIMENSIONS];
        for first in (3 * PATHS..4 * PATHS).step_by(WIDTH) {
            points.open(7, first);
            points.normals(&mut rows);
            for (row, counts) in rows.iter().zip(&mut counts) {
                for normal in row.values() {
                    let below = 0.5 * libm::erfc(-normal / std::f64::consts::SQRT_2);
                    counts[(below * PATHS as f64) as usize] += 1;
                    // The quantile is exact enough to give back the middle of its cell.
                    assert!(((below / CELL).fract() - 0.5).abs() < 1e-4);
                }
            }
        }
        assert!(counts.iter().flatten().all(|&count| count == 1));
    }
}
