//! The gradient of a weighted sum of a Gram matrix.

use roughfit_compute::{LANES, Lanes, Number, for_each, vectorized};
use roughfit_path::{Batch, BatchView};

use crate::kernel::{by_length, triangle_pair};
use crate::lift::Lifted;
use crate::solver::{Row, Solver};
use crate::tile::Tile;
use crate::{Error, Kernel, StaticKernel};

/// Each task keeps a whole gradient, so there are few.
const TASKS: usize = 16;

impl Kernel {
    /// The gradient of `sum of weights[i][j] * gram[i][j]` with respect to the points, given this
    /// kernel's `gram` of `paths`. `weights` is symmetric.
    pub(crate) fn gram_vjp(
        &self,
        paths: BatchView<'_>,
        gram: &[f64],
        mut weights: Vec<f64>,
    ) -> Result<Batch, Error> {
        if self.depth.is_some() || matches!(self.static_kernel, StaticKernel::Custom(_)) {
            return Err(Error::NoGradient);
        }
        let (count, order, prepared) = (paths.len(), by_length(paths), self.prepare(paths)?);
        if self.normalize {
            let own = Self { normalize: false, ..self.clone() }.pairs(paths, paths)?;
            for (i, row) in weights.chunks_mut(count).enumerate() {
                let through_norm: f64 =
                    row.iter().zip(&gram[i * count..]).map(|(w, k)| w * k).sum();
                row.iter_mut().zip(&own).for_each(|(w, other)| *w /= own[i].sqrt() * other.sqrt());
                row[i] -= through_norm / own[i];
            }
        }
        let lifted = Lifted::all(&self.static_kernel, prepared.view());
        let pairs: Vec<_> =
            (0..count * (count + 1) / 2).map(|index| triangle_pair(index, &order)).collect();
        let zero = Batch::zeros(
            prepared.view().iter().map(|path| path.points()),
            prepared.view().channels(),
        )?;
        let tasks = pairs.chunks(pairs.len().div_ceil(TASKS).next_multiple_of(LANES).max(LANES));
        let mut sums = vec![zero.clone(); tasks.len()];
        for_each(tasks.zip(&mut sums), f64::INFINITY, |solver: &mut Solver, (pairs, sum)| {
            let mut rows: Vec<&mut [f64]> = sum.paths_mut().collect();
            solver.forget();
            for pairs in pairs.chunks(LANES) {
                solver.solve(
                    self,
                    &pairs.iter().map(|&(i, j)| (&lifted[i], &lifted[j])).collect::<Vec<_>>(),
                    false,
                )?;
                let gradients = Gradients::of(solver, &self.static_kernel)?;
                for (lane, &(i, j)) in pairs.iter().enumerate() {
                    let weight = weights[i * count + j] * if i == j { 1.0 } else { 2.0 };
                    for (path, gradient) in [i, j].into_iter().zip(&gradients) {
                        // Points past a path's end are copies of its last one.
                        let (row, d) = (&mut rows[path], solver.tile.channels);
                        for (point, values) in gradient.chunks(d).enumerate() {
                            let start = (point * d).min(row.len() - d);
                            row[start..]
                                .iter_mut()
                                .zip(values)
                                .for_each(|(out, value)| *out += weight * value.0[lane]);
                        }
                    }
                }
            }
            Ok::<_, Error>(())
        })?;
        let mut total = zero;
        for sum in &sums {
            total
                .paths_mut()
                .flatten()
                .zip(sum.view().values())
                .for_each(|(total, value)| *total += value);
        }
        Ok(paths.transform_vjp(&self.transforms, total.view())?)
    }
}

/// The gradients of eight kernels with respect to their paths' points.
struct Gradients {
    /// For `x` and for `y`, as (point, channel).
    points_bar: [Vec<Lanes>; 2],
    /// Of the products in the segment in hand, and in the one after it.
    products_bar: [Vec<Lanes>; 2],
}

impl Gradients {
    /// Those of the pass that the solver accepted.
    fn of(solver: &mut Solver, kernel: &StaticKernel) -> Result<[Vec<Lanes>; 2], Error> {
        let zeros = |len: usize| vec![Lanes::default(); len];
        let mut gradients = Self {
            points_bar: [zeros(solver.tile.x.len()), zeros(solver.tile.y.len())],
            products_bar: [zeros(solver.tile.columns), zeros(solver.tile.columns)],
        };
        solver.reverse(kernel, &mut |solver, row| gradients.add_row(solver, kernel, &row))?;
        gradients.finish_point(&mut solver.tile, kernel, 0);
        Ok(gradients.points_bar)
    }

    fn add_row(&mut self, solver: &mut Solver, kernel: &StaticKernel, row: &Row<'_>) {
        let mut cells = solver.rhos.iter();
        let [row_cuts, column_cuts] = &solver.cuts;
        vectorized!(|simd| for (sum, &parts) in self.products_bar[0].iter_mut().zip(column_cuts) {
            let share = Lanes::splat(1.0 / (parts * row_cuts[row.segment]) as f64);
            for cell in cells.by_ref().take(parts) {
                *sum = cell.mul_add(simd, share, *sum);
            }
        });
        if row.starts_segment {
            self.finish_point(&mut solver.tile, kernel, row.segment + 1);
        }
    }

    /// A product is a second difference of the static kernel. So once the segments on both sides
    /// of a point of `x` are done, its static kernel with each point of `y` has its adjoint.
    fn finish_point(&mut self, tile: &mut Tile, kernel: &StaticKernel, point: usize) {
        let [before, after] = &mut self.products_bar;
        let (d, columns) = (tile.channels, tile.columns);
        let (line, curvature) = match kernel {
            StaticKernel::Rbf { bandwidth } => {
                (tile.line(kernel, point).to_vec(), bandwidth.powi(-2))
            }
            _ => (Vec::new(), 0.0),
        };
        let [x_bar, y_bar] = &mut self.points_bar;
        vectorized!(|simd| {
            let (zero, minus) = (Lanes::default(), Lanes::splat(-1.0));
            let mut previous = zero;
            for j in 0..=columns {
                let own = if j < columns { after[j].mul_add(simd, minus, before[j]) } else { zero };
                let weight = own.mul_add(simd, minus, previous);
                previous = own;
                for c in 0..d {
                    let (at_x, at_y) = (point * d + c, j * d + c);
                    if let Some(value) = line.get(j) {
                        let gap = tile.x[at_x].mul_add(simd, minus, tile.y[at_y]);
                        let pull = weight
                            .mul(simd, *value)
                            .mul(simd, Lanes::splat(curvature))
                            .mul(simd, gap);
                        (x_bar[at_x], y_bar[at_y]) =
                            (x_bar[at_x].add(simd, pull), pull.mul_add(simd, minus, y_bar[at_y]));
                    } else {
                        // The tile holds increments, so each side sums by parts along the other.
                        x_bar[at_x] = own.mul_add(simd, tile.y[at_y], x_bar[at_x]);
                        if point > 0 {
                            let left = if j > 0 { before[j - 1] } else { zero };
                            let change = if j < columns {
                                before[j].mul_add(simd, minus, left)
                            } else {
                                left
                            };
                            y_bar[at_y] = change.mul_add(simd, tile.x[at_x - d], y_bar[at_y]);
                        }
                    }
                }
            }
        });
        self.products_bar.swap(0, 1);
        self.products_bar[0].fill(Lanes::default());
    }
}
