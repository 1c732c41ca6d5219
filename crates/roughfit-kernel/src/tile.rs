//! Eight pairs of paths in lanes, and the inner products of their segments.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, Number, vectorized};
use roughfit_path::PathView;

use crate::StaticKernel;

/// The rows of a grid are the segments of `x`, and its columns those of `y`. A lane whose path
/// has ended stands still, which leaves its kernel as it is.
#[derive(Default)]
pub(crate) struct Tile {
    pub channels: usize,
    /// As (point, channel): increments for the linear kernel, and otherwise points.
    pub x: Vec<Lanes>,
    pub y: Vec<Lanes>,
    pub rows: usize,
    pub columns: usize,
    /// The static kernel between one point of `x`, and the next, and each point of `y`.
    lines: [Vec<Lanes>; 2],
    /// The point whose line comes second.
    latest: Option<usize>,
}

/// A path in a lane: the lane's point `i` is the path's point `i + shift`, or the nearest to that.
pub(crate) type Placed<'a> = (PathView<'a>, isize);

impl Tile {
    pub fn load(
        &mut self,
        kernel: &StaticKernel,
        (x, rows): (&[Placed<'_>], usize),
        (y, columns): (&[Placed<'_>], usize),
    ) {
        let d = x[0].0.channels();
        (self.channels, self.rows, self.columns, self.latest) = (d, rows, columns, None);
        for (out, paths, segments) in [(&mut self.x, x, rows), (&mut self.y, y, columns)] {
            out.clear();
            for point in 0..=segments as isize {
                let points: [&[f64]; LANES] = std::array::from_fn(|lane| {
                    let (path, shift) = paths[lane % paths.len()];
                    let start = ((point + shift).max(0) as usize * d).min(path.values().len() - d);
                    &path.values()[start..][..d]
                });
                out.extend((0..d).map(|channel| Lanes::from_fn(|lane| points[lane][channel])));
            }
            if let StaticKernel::Linear = kernel {
                for index in 0..segments * d {
                    out[index] = Lanes::from_fn(|lane| out[index + d].0[lane] - out[index].0[lane]);
                }
            }
        }
    }

    /// The inner product of one segment of `x` with each segment of `y`.
    pub fn products(&mut self, kernel: &StaticKernel, row: usize, out: &mut Vec<Lanes>) {
        roughfit_compute::checkpoint();
        let d = self.channels;
        out.resize(self.columns, Lanes::default());
        if let StaticKernel::Linear = kernel {
            let x = &self.x[row * d..][..d];
            // Four columns at a time share the loads of `x`, and their sums overlap.
            out.resize(self.columns.next_multiple_of(4), Lanes::default());
            self.y.resize((self.columns + 4) * d, Lanes::default());
            vectorized!(|simd| for (out, y) in
                out.as_chunks_mut::<4>().0.iter_mut().zip(self.y.chunks_exact(4 * d))
            {
                let mut sums = [f64x8::splat(simd, 0.0); 4];
                let columns = y[..d].iter().zip(&y[d..]).zip(&y[2 * d..]).zip(&y[3 * d..]);
                for (x, (((a, b), c), e)) in x.iter().zip(columns) {
                    for (sum, y) in sums.iter_mut().zip([a, b, c, e]) {
                        *sum = x.vector(simd).mul_add(y.vector(simd), *sum);
                    }
                }
                *out = [sums[0].into(), sums[1].into(), sums[2].into(), sums[3].into()];
            });
            return out.truncate(self.columns);
        }
        if self.latest != Some(row) {
            self.line(kernel, row);
        }
        self.line(kernel, row + 1);
        let [below, above] = &self.lines;
        vectorized!(|simd| for ((out, below), above) in
            out.iter_mut().zip(below.windows(2)).zip(above.windows(2))
        {
            *out = ((above[1].vector(simd) - below[1].vector(simd))
                - (above[0].vector(simd) - below[0].vector(simd)))
            .into();
        });
    }

    /// The static kernel between one point of `x` and each point of `y`.
    pub fn line(&mut self, kernel: &StaticKernel, point: usize) -> &[Lanes] {
        self.lines.swap(0, 1);
        self.latest = Some(point);
        let (d, out) = (self.channels, &mut self.lines[1]);
        out.resize(self.columns + 1, Lanes::default());
        let (x, targets) = (&self.x[point * d..][..d], out.iter_mut().zip(self.y.chunks_exact(d)));
        match kernel {
            StaticKernel::Linear => {}
            StaticKernel::Rbf { bandwidth } => vectorized!(|simd| for (out, y) in targets {
                let mut square = f64x8::splat(simd, 0.0);
                for (x, y) in x.iter().zip(y) {
                    let gap = x.vector(simd) - y.vector(simd);
                    square = gap.mul_add(gap, square);
                }
                *out = exp_of_negative(square * (-0.5 / (bandwidth * bandwidth))).into();
            }),
            StaticKernel::Custom(function) => {
                let mut both = vec![0.0; 2 * d];
                for (out, y) in targets {
                    *out = Lanes::from_fn(|lane| {
                        both.iter_mut()
                            .zip(x.iter().chain(y))
                            .for_each(|(out, value)| *out = value.0[lane]);
                        function(&both[..d], &both[d..])
                    });
                }
            }
        }
        out
    }
}

/// `exp(x)` for `x <= 0`, as a power of two times a Taylor series.
#[inline(always)]
fn exp_of_negative<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    // Adding this leaves a whole number, with the exponent's bias, in the lowest bits.
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64 + 1023.0;
    const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
    let x = x.max(-700.0);
    let shifted = x.mul_add(std::f64::consts::LOG2_E, ROUNDER);
    let power = shifted - ROUNDER;
    let rest = power.mul_add(-LN_2_PARTS[1], power.mul_add(-LN_2_PARTS[0], x));
    let mut sum = f64x8::splat(x.simd, crate::cell::ratio(0, 13));
    for k in (0..13).rev() {
        sum = sum.mul_add(rest, crate::cell::ratio(0, k));
    }
    sum * f64x8::from_bits(shifted.to_bits() << 52)
}
