//! The trigonometric functions.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, SQRT_2};

use fearless_simd::{f64x8, prelude::*, u64x8};

use super::{Attempt, ROUNDER, factorial_series, odd_reciprocals, polynomial};

/// Their sum is `pi / 2`. The first three have 33 bits, so that their products with a count of 20
/// bits are exact.
const QUARTER_TURN: [f64; 4] = [
    1.570_796_326_734_125_6,
    6.077_100_506_303_966e-11,
    2.022_266_248_711_166_5e-21,
    8.478_427_660_368_9e-32,
];
/// An angle up to this has under 2^20 quarter turns.
const LARGEST_ANGLE: f64 = 1e6;
const TAN_OF_AN_EIGHTH_PI: f64 = SQRT_2 - 1.0;
const TAN_OF_THREE_EIGHTHS_PI: f64 = SQRT_2 + 1.0;

/// The sine and the cosine of angles from `-pi / 4` to `pi / 4`.
///
/// ```
/// use roughfit_compute::{Lanes, Number, sine_and_cosine_near_zero, vectorized};
///
/// let angles = Lanes::splat(0.5);
/// let sines: Lanes = vectorized!(|simd| sine_and_cosine_near_zero(angles.vector(simd)).0.into());
/// assert!((sines.lane(0) - 0.5_f64.sin()).abs() < 2e-16);
/// ```
#[inline(always)]
pub fn sine_and_cosine_near_zero<S: Simd>(angle: f64x8<S>) -> (f64x8<S>, f64x8<S>) {
    // The first terms that are left out are 5e-17 and 2e-18.
    let square = angle * angle;
    let of_sine = polynomial(square, &const { factorial_series::<7>(3, 2, -1.0) });
    let of_cosine = polynomial(square, &const { factorial_series::<8>(2, 2, -1.0) });
    ((-square * angle).mul_add(of_sine, angle), (-square).mul_add(of_cosine, 1.0))
}

/// An angle as so many quarter turns and a remainder.
struct Reduced<S: Simd> {
    /// Only the last two bits count.
    quarters: u64x8<S>,
    /// Of the remainder.
    sine: f64x8<S>,
    cosine: f64x8<S>,
}

impl<S: Simd> Reduced<S> {
    #[inline(always)]
    fn of(angle: f64x8<S>) -> Self {
        let rounded = angle.mul_add(FRAC_2_PI, ROUNDER);
        let count = rounded - ROUNDER;
        let mut remainder = angle;
        for part in QUARTER_TURN {
            remainder = count.mul_add(-part, remainder);
        }
        let (sine, cosine) = sine_and_cosine_near_zero(remainder);
        Self { quarters: rounded.to_bits(), sine, cosine }
    }

    /// The sine of the angle plus some more quarter turns.
    #[inline(always)]
    fn sine_after(&self, more: u64) -> f64x8<S> {
        let quarters = self.quarters + more;
        let size = (quarters & 1).simd_eq(0).select(self.sine, self.cosine);
        // A half turn changes the sign.
        f64x8::from_bits(size.to_bits() ^ ((quarters & 2) << 62))
    }
}

#[inline(always)]
fn of_angle<S: Simd>(angle: f64x8<S>, values: f64x8<S>) -> Attempt<S> {
    Attempt { values, unusual: angle.abs().simd_gt(LARGEST_ANGLE) }
}

#[inline(always)]
pub(super) fn sin<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    of_angle(x, Reduced::of(x).sine_after(0))
}

#[inline(always)]
pub(super) fn cos<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    of_angle(x, Reduced::of(x).sine_after(1))
}

#[inline(always)]
pub(super) fn tan<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    let reduced = Reduced::of(x);
    of_angle(x, reduced.sine_after(0) / reduced.sine_after(1))
}

/// `atan a` is `atan t` plus 0, `pi / 4` or `pi / 2`, where `t` is `a`, `(a - 1) / (a + 1)` or
/// `-1 / a`, whichever is at most `tan(pi / 8)`.
#[inline(always)]
pub(super) fn atan<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    let size = x.abs();
    let zero = f64x8::splat(x.simd, 0.0);
    let is_middle = size.simd_gt(TAN_OF_AN_EIGHTH_PI);
    let is_large = size.simd_gt(TAN_OF_THREE_EIGHTHS_PI);
    let numerator = is_large.select(zero - 1.0, is_middle.select(size - 1.0, size));
    let denominator = is_large.select(size, is_middle.select(size + 1.0, zero + 1.0));
    let offset = is_large.select(zero + FRAC_PI_2, is_middle.select(zero + FRAC_PI_4, zero));

    let t = numerator / denominator;
    let square = t * t;
    // `t^2` is at most 0.172, so the first term that is left out is 1e-17 of the sum.
    let tail = polynomial(square, &const { odd_reciprocals::<19>(3, -1.0, -1.0) });
    Attempt::complete((offset + (t * square).mul_add(tail, t)).copysign(x))
}
