//! `exp`, and the hyperbolic functions.

use std::f64::consts::LOG2_E;

use fearless_simd::{f64x8, prelude::*};

use super::{Attempt, ROUNDER, factorial_series, polynomial};

/// Their sum is `log 2`. The first has 32 bits, so its products with exponents are exact.
pub(super) const LN_2_HIGH: f64 = 0.693_147_180_369_123_8;
pub(super) const LN_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
/// Up to this size of `x`, `exp x` and its power of two are normal numbers.
pub(super) const NORMAL_RANGE: f64 = 708.0;
/// Beyond this size, `exp x` is 0 or infinite.
const WHOLE_RANGE: f64 = 750.0;
/// Beyond this, `tanh x` rounds to 1.
const SATURATED: f64 = 20.0;

/// `exp x = 2^k (1 + excess)`.
pub(super) struct Reduced<S: Simd> {
    k: f64x8<S>,
    excess: f64x8<S>,
}

impl<S: Simd> Reduced<S> {
    /// For `x = high + low`. The remainder `r = x - k log 2` is at most 0.35, where the first term
    /// that is left out, `r^14 / 14!`, is 4e-18.
    #[inline(always)]
    pub fn of_sum(high: f64x8<S>, low: f64x8<S>) -> Self {
        let k = (high + low).mul_add(LOG2_E, ROUNDER) - ROUNDER;
        Self::new(k, k.mul_add(-LN_2_HIGH, high) + k.mul_add(-LN_2_LOW, low))
    }

    #[inline(always)]
    fn of(x: f64x8<S>) -> Self {
        let k = x.mul_add(LOG2_E, ROUNDER) - ROUNDER;
        Self::new(k, k.mul_add(-LN_2_LOW, k.mul_add(-LN_2_HIGH, x)))
    }

    #[inline(always)]
    fn new(k: f64x8<S>, r: f64x8<S>) -> Self {
        let tail = polynomial(r, &const { factorial_series::<12>(2, 1, 1.0) });
        Self { k, excess: (r * r).mul_add(tail, r) }
    }

    /// Within the normal range.
    #[inline(always)]
    pub fn exp(self) -> f64x8<S> {
        let scale = power_of_two(self.k);
        scale.mul_add(self.excess, scale)
    }

    /// `exp x - 1`, to full precision near 0.
    #[inline(always)]
    fn exp_less_one(self) -> f64x8<S> {
        let scale = power_of_two(self.k);
        scale.mul_add(self.excess, scale - 1.0)
    }
}

/// `2^k`, for a whole `k` from -1022 to 1023.
#[inline(always)]
fn power_of_two<S: Simd>(k: f64x8<S>) -> f64x8<S> {
    f64x8::from_bits(((k + ROUNDER).to_bits() << 52) + 1.0_f64.to_bits())
}

/// `x`, or the limit with its sign if it is larger than that. A NaN stays.
#[inline(always)]
fn limited<S: Simd>(x: f64x8<S>, limit: f64) -> f64x8<S> {
    x.abs().simd_gt(limit).select(f64x8::splat(x.simd, limit).copysign(x), x)
}

#[inline(always)]
pub(super) fn exp<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    let Reduced { k, excess } = Reduced::of(limited(x, WHOLE_RANGE));
    // Scaling in two steps reaches the subnormal numbers, 0 and infinity.
    let half = k.mul_add(0.5, ROUNDER) - ROUNDER;
    let first = power_of_two(half);
    Attempt::complete(first.mul_add(excess, first) * power_of_two(k - half))
}

/// With `e = exp |x| - 1`, this is `(e + e / (e + 1)) / 2`, in which nothing cancels.
#[inline(always)]
pub(super) fn sinh<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    let e = Reduced::of(x.abs()).exp_less_one();
    let values = ((e + e / (e + 1.0)) * 0.5).copysign(x);
    Attempt { values, unusual: x.abs().simd_gt(NORMAL_RANGE) }
}

#[inline(always)]
pub(super) fn cosh<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    let e = Reduced::of(x.abs()).exp();
    let values = e.mul_add(0.5, f64x8::splat(x.simd, 0.5) / e);
    Attempt { values, unusual: x.abs().simd_gt(NORMAL_RANGE) }
}

/// With `e = exp 2|x| - 1`, this is `e / (e + 2)`.
#[inline(always)]
pub(super) fn tanh<S: Simd>(x: f64x8<S>) -> Attempt<S> {
    let e = Reduced::of(limited(x, SATURATED).abs() * 2.0).exp_less_one();
    Attempt::complete((e / (e + 2.0)).copysign(x))
}
