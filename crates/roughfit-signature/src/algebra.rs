//! The truncated tensor algebra on dense slices, for one tensor or eight side by side.
//!
//! A slice holds levels 1 and up. Its constant term is implied: 1 for signatures, 0 inside series.

use std::ops::Range;

use roughfit_compute::simd::Simd;
use roughfit_compute::{Number, dot, inverse_factorial, vectorized};

use crate::Shape;

/// The side on which a segment joins a path.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Before,
    After,
}

#[derive(Clone, Debug)]
pub(crate) struct Algebra {
    pub shape: Shape,
    /// `ends[k]` is the number of coefficients up to level `k`.
    ends: Vec<usize>,
}

/// `out += left (x) right`.
#[inline(always)]
fn add_outer<S: Simd, N: Number>(simd: S, out: &mut [N], left: &[N], right: &[N]) {
    with_short_lengths!(right => for (row, a) in out.chunks_exact_mut(right.len()).zip(left) {
        for (out, b) in row.iter_mut().zip(right) {
            *out = a.mul_add(simd, *b, *out);
        }
    });
}

/// `out = base + left (x) right`.
#[inline(always)]
fn set_outer<S: Simd, N: Number>(simd: S, out: &mut [N], base: &[N], left: &[N], right: &[N]) {
    with_short_lengths!(right => {
        let rows = out.chunks_exact_mut(right.len()).zip(base.chunks_exact(right.len()));
        for ((row, base), a) in rows.zip(left) {
            for ((out, base), b) in row.iter_mut().zip(base).zip(right) {
                *out = a.mul_add(simd, *b, *base);
            }
        }
    });
}

/// Adds the gradients of `<cotangent, left (x) right>`.
#[inline(always)]
fn add_outer_vjp<S: Simd>(
    simd: S,
    cotangent: &[f64],
    (left, left_bar): (&[f64], &mut [f64]),
    (right, right_bar): (&[f64], &mut [f64]),
) {
    with_short_lengths!(right => {
        let rows = cotangent.chunks_exact(right.len());
        let right_bar = &mut right_bar[..right.len()];
        for ((row, a), a_bar) in rows.zip(left).zip(left_bar) {
            *a_bar += dot(simd, row, right);
            for (b_bar, g) in right_bar.iter_mut().zip(row) {
                *b_bar = Number::mul_add(*a, simd, *g, *b_bar);
            }
        }
    });
}

/// Compiles the body again for the slice lengths that are too short for a loop to pay.
macro_rules! with_short_lengths {
    ($slice:ident => $body:expr) => {
        with_short_lengths!($slice => $body; 2 3 4 5)
    };
    ($slice:ident => $body:expr; $($len:literal)*) => {
        match $slice.len() {
            $($len => {
                let $slice: [_; $len] = std::array::from_fn(|i| $slice[i]);
                let $slice = &$slice;
                $body
            })*
            _ => $body,
        }
    };
}
use with_short_lengths;

impl Algebra {
    pub fn new(shape: Shape) -> Self {
        let ends = (1..=shape.depth()).map(|level| shape.level(level).end);
        Self { shape, ends: [0].into_iter().chain(ends).collect() }
    }

    #[inline(always)]
    pub fn level(&self, level: usize) -> Range<usize> {
        self.ends[level - 1]..self.ends[level]
    }

    pub fn size(&self) -> usize {
        self.ends[self.shape.depth()]
    }

    /// `out += sum over 0 < i < level of left_i (x) right_(level - i)`.
    fn add_cross<N: Number>(&self, level: usize, out: &mut [N], left: &[N], right: &[N]) {
        vectorized!(|simd| for i in 1..level {
            add_outer(simd, out, &left[self.level(i)], &right[self.level(level - i)]);
        });
    }

    /// Chen's product in place: `left = left (x) right`.
    pub fn multiply<N: Number>(&self, left: &mut [N], right: &[N]) {
        for level in (1..=self.shape.depth()).rev() {
            let range = self.level(level);
            let (lower, out) = left[..range.end].split_at_mut(range.start);
            vectorized!(|simd| for (out, b) in out.iter_mut().zip(&right[range.clone()]) {
                *out = out.add(simd, *b);
            });
            self.add_cross(level, out, lower, right);
        }
    }

    /// Multiplies by the signature of one straight segment, by Horner's rule.
    pub fn extend<N: Number>(
        &self,
        tensor: &mut [N],
        step: &[N],
        side: Side,
        scratch: &mut Vec<N>,
    ) {
        let (d, depth) = (self.shape.channels(), self.shape.depth());
        scratch.resize(depth * d + self.ends[depth - 1], N::zeroed());
        let (fractions, partial) = scratch.split_at_mut(depth * d);
        vectorized!(|simd| {
            for (fraction, divisor) in fractions.chunks_exact_mut(d).zip(1_u32..) {
                let factor = N::splat(1.0 / f64::from(divisor));
                for (out, x) in fraction.iter_mut().zip(step) {
                    *out = x.mul(simd, factor);
                }
            }
            for top in (1..=depth).rev() {
                let first = if top == 1 {
                    &mut tensor[..d]
                } else {
                    partial[..d].copy_from_slice(&tensor[..d]);
                    &mut partial[..d]
                };
                for (out, x) in first.iter_mut().zip(&fractions[(top - 1) * d..]) {
                    *out = out.add(simd, *x);
                }
                for level in 2..=top {
                    let (lower, upper) = partial.split_at_mut(self.ends[level - 1]);
                    let inner = &lower[self.ends[level - 2]..];
                    let fraction = &fractions[(top - level) * d..][..d];
                    let (a, b) =
                        if side == Side::After { (inner, fraction) } else { (fraction, inner) };
                    if level == top {
                        add_outer(simd, &mut tensor[self.level(level)], a, b);
                    } else {
                        set_outer(simd, upper, &tensor[self.level(level)], a, b);
                    }
                }
            }
        });
    }

    /// Sets the words of one repeated letter from the first level: `S(c^n) = S(c)^n / n!`.
    pub fn set_powers<N: Number>(&self, tensor: &mut [N]) {
        let channels = self.shape.channels();
        vectorized!(|simd| for channel in 0..channels {
            let mut index = channel;
            let mut power = tensor[channel];
            for length in 2..=self.shape.depth() {
                index = (index + 1) * channels + channel;
                power = power.mul(simd, tensor[channel].mul(simd, N::splat(1.0 / length as f64)));
                tensor[index] = power;
            }
        });
    }

    /// One round of Horner's rule for a power series: `y = c x + x (x) y` up to level `top`.
    pub fn series_round<N: Number>(&self, y: &mut [N], c: f64, x: &[N], top: usize) {
        for level in (1..=top).rev() {
            let range = self.level(level);
            let (lower, out) = y[..range.end].split_at_mut(range.start);
            vectorized!(|simd| for (out, x) in out.iter_mut().zip(&x[range.clone()]) {
                *out = x.mul(simd, N::splat(c));
            });
            self.add_cross(level, out, x, lower);
        }
    }

    /// `y = exp(x) - 1`.
    pub fn exp<N: Number>(&self, x: &[N], y: &mut Vec<N>) {
        y.resize(x.len(), N::zeroed());
        for top in 1..=self.shape.depth() {
            self.series_round(y, inverse_factorial(self.shape.depth() + 1 - top), x, top);
        }
    }

    /// Solves `(1 + x)(1 + y) = 1` level by level.
    ///
    /// For a path's signature the answer is the antipode, `y(w) = (-1)^|w| x(w reversed)`, which is
    /// exact where the solved sum may cancel. So a word takes its antipode if the two agree within
    /// `tolerance` times the sum's terms. A mean of signatures does not agree, and keeps the sum.
    pub fn inverse<N: Number>(&self, x: &[N], tolerance: f64, y: &mut Vec<N>) {
        let size_of = |value: &N| N::from_fn(|lane| value.lane(lane).abs());
        let x_sizes: Vec<N> = x.iter().map(size_of).collect();
        let mut y_sizes = x_sizes.clone();
        x.clone_into(y);
        // The place within its level of each word's reversal.
        let mut mirrors = vec![0];
        for level in 1..=self.shape.depth() {
            let range = self.level(level);
            let (lower, sums) = y[..range.end].split_at_mut(range.start);
            let (lower_sizes, sizes) = y_sizes[..range.end].split_at_mut(range.start);
            self.add_cross(level, sums, x, lower);
            self.add_cross(level, sizes, &x_sizes, lower_sizes);

            let shorter = std::mem::take(&mut mirrors);
            for mirror in &shorter {
                let letters = 0..self.shape.channels();
                mirrors.extend(letters.map(|letter| letter * shorter.len() + mirror));
            }
            let sign = if level % 2 == 1 { -1.0 } else { 1.0 };
            vectorized!(
                |_| for ((sum, size), mirror) in sums.iter_mut().zip(sizes).zip(&mirrors) {
                    let reversed = x[range.start + mirror];
                    *sum = N::from_fn(|lane| {
                        let solved = 0.0 - sum.lane(lane);
                        let antipode = 0.0 + sign * reversed.lane(lane);
                        let agrees = (solved - antipode).abs() <= tolerance * size.lane(lane);
                        if agrees { antipode } else { solved }
                    });
                    *size = size_of(sum);
                }
            );
        }
    }

    /// Adds the gradients of the cross terms of `left (x) right`, up to level `top`.
    pub fn add_cross_vjp(
        &self,
        top: usize,
        (left, right): (&[f64], &[f64]),
        cotangent: &[f64],
        (left_bar, right_bar): (&mut [f64], &mut [f64]),
    ) {
        vectorized!(|simd| for level in 2..=top {
            for i in 1..level {
                let (b, b_bar) =
                    (&right[self.level(level - i)], &mut right_bar[self.level(level - i)]);
                let (a, a_bar) = (&left[self.level(i)], &mut left_bar[self.level(i)]);
                add_outer_vjp(simd, &cotangent[self.level(level)], (a, a_bar), (b, b_bar));
            }
        });
    }

    /// The gradients of `<cotangent, left (x) right>` with respect to each factor.
    pub fn multiply_vjp(&self, left: &[f64], right: &[f64], cotangent: &[f64]) -> [Vec<f64>; 2] {
        let (mut a, mut b) = (cotangent.to_vec(), cotangent.to_vec());
        self.add_cross_vjp(self.shape.depth(), (left, right), cotangent, (&mut a, &mut b));
        [a, b]
    }
}
