//! Logarithms and powers.
//!
//! With `x = 2^e m` and `s = (m - 1) / (m + 1)`, `log x = e log 2 + 2 (s + s^3 / 3 + ...)`.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use fearless_simd::{f64x8, mask64x8, prelude::*};

use super::exponential::{LN_2_HIGH, LN_2_LOW, NORMAL_RANGE, Reduced};
use super::{Attempt, ROUNDER, odd_reciprocals, polynomial};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const EXPONENT_BIAS: f64 = 1023.0;
/// The product of two numbers of so many bits is exact.
const HALF_BITS: u32 = 26;
/// The logarithm in a power is good to about 1e-18, and its error is multiplied by the exponent.
const LARGEST_EXPONENT: f64 = 64.0;

/// `x = 2^exponent mantissa`, with the mantissa between the roots of a half and of two.
struct Parts<S: Simd> {
    exponent: f64x8<S>,
    mantissa: f64x8<S>,
}

impl<S: Simd> Parts<S> {
    #[inline(always)]
    fn of(x: f64x8<S>) -> Self {
        const SHIFT: f64 = (1_u64 << FRACTION_BITS) as f64;
        let bits = x.to_bits() + (1.0_f64.to_bits() - FRAC_1_SQRT_2.to_bits());
        let fraction = bits & ((1 << FRACTION_BITS) - 1);
        Self {
            exponent: f64x8::from_bits(bits >> FRACTION_BITS | SHIFT.to_bits())
                - (SHIFT + EXPONENT_BIAS),
            mantissa: f64x8::from_bits(fraction + FRAC_1_SQRT_2.to_bits()),
        }
    }
}

/// The logarithm of positive normal numbers. Of any other, the result means nothing.
///
/// ```
/// use roughfit_compute::{Lanes, Number, log_of_normal, vectorized};
///
/// let logs: Lanes = vectorized!(|simd| log_of_normal(Lanes::splat(2.0).vector(simd)).into());
/// assert_eq!(logs.lane(0), std::f64::consts::LN_2);
/// ```
#[inline(always)]
pub fn log_of_normal<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    let Parts { exponent, mantissa } = Parts::of(x);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    // `s^2` is at most 0.03, so the first term that is left out is 2e-17 of the sum.
    exponent.mul_add(LN_2, s * polynomial(s * s, &const { odd_reciprocals::<10>(1, 2.0, 1.0) }))
}

/// The lanes that are negative, zero, subnormal or infinite.
#[inline(always)]
fn abnormal<S: Simd>(x: f64x8<S>) -> mask64x8<S> {
    x.simd_lt(f64::MIN_POSITIVE) | x.simd_gt(f64::MAX)
}

#[inline(always)]
pub(super) fn ln<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    Attempt { values: x.is_nan().select(x, log_of_normal(x)), unusual: abnormal(x) }
}

/// The first [`HALF_BITS`] of a number.
#[inline(always)]
fn head<S: Simd>(x: f64x8<S>) -> f64x8<S> {
    f64x8::from_bits(x.to_bits() & (u64::MAX << (f64::MANTISSA_DIGITS - HALF_BITS)))
}

/// `exp(y log x)`. Both the logarithm and the product are held as a high and a low part, with the
/// high ones short enough to multiply exactly (Dekker, 1971).
#[inline(always)]
pub(super) fn pow<S: Simd>(x: f64x8<S>, y: f64x8<S>) -> Attempt<S> {
    const GRID: f64 = ROUNDER / (1 << HALF_BITS) as f64;
    let Parts { exponent, mantissa } = Parts::of(x);
    let numerator = mantissa - 1.0;
    let denominator = mantissa + 1.0;
    let reciprocal = f64x8::splat(x.simd, 1.0) / denominator;
    let s = numerator * reciprocal;

    // A multiple of 2^-26 adds to `e log 2` without rounding.
    let s_high = (s + GRID) - GRID;
    let denominator_high = head(denominator);
    let denominator_low = mantissa - (denominator_high - 1.0);
    let s_low = (numerator - s_high * denominator_high - s_high * denominator_low) * reciprocal;

    let s = s_high + s_low;
    let square = s * s;
    let tail = s * square * polynomial(square, &const { odd_reciprocals::<11>(3, 2.0, 1.0) });
    let exact = exponent.mul_add(LN_2_HIGH, s_high * 2.0);
    let rest = exponent.mul_add(LN_2_LOW, s_low.mul_add(2.0, tail));
    let log_high = head(exact + rest);
    let log_low = (exact - log_high) + rest;

    let y_high = head(y);
    let high = y_high * log_high;
    let low = (y - y_high).mul_add(log_high, y * log_low);
    let values = x.is_nan().select(x, Reduced::of_sum(high, low).exp());
    let is_extreme = y.abs().simd_gt(LARGEST_EXPONENT) | high.abs().simd_gt(NORMAL_RANGE);
    Attempt { values, unusual: (abnormal(x) | is_extreme) & !x.is_nan() }
}
