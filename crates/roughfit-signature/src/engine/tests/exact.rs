//! Signatures in whole numbers, with no rounding.

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive, Zero};

use crate::Shape;

/// Points are taken in units of `2^-GRID_BITS`, which is fine enough to hold them exactly.
const GRID_BITS: i32 = 90;

/// Level `n`, from 0, is kept times `n!` and in the grid's units, which makes it whole.
#[derive(Clone)]
pub struct Exact(Vec<Vec<BigInt>>);

fn on_grid(path: &[f64]) -> Vec<BigInt> {
    path.iter().map(|x| BigInt::from_f64(x * 2_f64.powi(GRID_BITS)).unwrap()).collect()
}

fn binomial(n: usize, k: usize) -> usize {
    (0..k).fold(1, |product, i| product * (n - i) / (i + 1))
}

/// A whole number of level `n` as a coefficient.
fn unscaled(value: &BigInt, n: usize) -> f64 {
    let shift = value.bits().saturating_sub(100);
    let power = 2_f64.powi(shift as i32 - GRID_BITS * n as i32);
    (value >> shift).to_f64().unwrap() * power / (1..=n).product::<usize>() as f64
}

impl Exact {
    pub fn signature(path: &[f64], shape: Shape) -> Self {
        Self::of_points(&on_grid(path), shape)
    }

    /// By Horner's rule, a step at a time.
    fn of_points(points: &[BigInt], shape: Shape) -> Self {
        let d = shape.channels();
        let mut levels = vec![vec![BigInt::from(1)]];
        levels.extend((1..=shape.depth()).map(|n| vec![BigInt::zero(); shape.level(n).len()]));
        for ends in points.windows(2 * d).step_by(d) {
            let step: Vec<BigInt> = (0..d).map(|c| &ends[d + c] - &ends[c]).collect();
            for top in (1..=shape.depth()).rev() {
                let mut sum = levels[0].clone();
                for (n, level) in levels.iter().enumerate().take(top + 1).skip(1) {
                    let term = |(i, own): (usize, &BigInt)| {
                        &sum[i / d] * &step[i % d] + own * binomial(top, n)
                    };
                    sum = level.iter().enumerate().map(term).collect();
                }
                levels[top] = sum;
            }
        }
        Self(levels)
    }

    pub fn values(&self) -> Vec<f64> {
        let levels = self.0.iter().enumerate().skip(1);
        levels.flat_map(|(n, level)| level.iter().map(move |value| unscaled(value, n))).collect()
    }

    /// The derivative of one word's coefficient as all points from `first` on move in `channel`.
    pub fn slope(path: &[f64], shape: Shape, (channel, first): (usize, usize), word: usize) -> f64 {
        let d = shape.channels();
        let points = on_grid(path);
        let mut moved = points.clone();
        for value in moved[first * d + channel..].iter_mut().step_by(d) {
            *value += 1;
        }
        let n = shape.word(word).unwrap().letters().len();
        let read =
            |points| Self::of_points(points, shape).0[n][word - shape.level(n).start].clone();
        unscaled(&(read(&moved) - read(&points)), n) * 2_f64.powi(GRID_BITS)
    }

    /// The whole tensor `x - x^2 / 2 + x^3 / 3 - ...`, where `x` is this one less 1.
    pub fn log(&self) -> Vec<f64> {
        let depth = self.0.len() - 1;
        let denominator: usize = (1..=depth).product();
        let mut x = self.clone();
        x.0[0][0] = BigInt::zero();
        let mut power = x.clone();
        let mut sum = x.clone();
        sum.0.iter_mut().flatten().for_each(|value| *value *= denominator);
        for n in 2..=depth {
            power = power.times(&x);
            let weight = (denominator / n) as i64 * if n % 2 == 1 { 1 } else { -1 };
            for (sum, term) in sum.0.iter_mut().flatten().zip(power.0.iter().flatten()) {
                *sum += term * weight;
            }
        }
        sum.values().iter().map(|value| value / denominator as f64).collect()
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = self.clone();
        for (n, level) in product.0.iter_mut().enumerate() {
            for (word, out) in level.iter_mut().enumerate() {
                let term = |cut: usize| {
                    let right = &other.0[n - cut];
                    &self.0[cut][word / right.len()] * &right[word % right.len()] * binomial(n, cut)
                };
                *out = (0..=n).map(term).sum();
            }
        }
        product
    }
}
