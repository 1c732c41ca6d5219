//! Elementary functions of eight values at once, each within a few units in the last place.
//!
//! No crate serves here: `sleef` needs a nightly compiler, and `wide` and `simdeez` bring vector
//! types of their own, which do not follow [`Level`](crate::Level).
//!
//! Each function reduces its argument to a short interval, as in Cody and Waite (1980), and sums a
//! Taylor series there. None relies on a fused multiply-add. The rare values that a reduction does
//! not cover, such as a negative base, go to the standard library one at a time.

mod exponential;
mod logarithm;
mod normal;
mod trigonometric;

use fearless_simd::{f64x8, mask64x8, prelude::*};

pub use self::logarithm::log_of_normal;
pub use self::normal::normal_quantiles;
pub use self::trigonometric::sine_and_cosine_near_zero;
use crate::{LANES, Lanes, vectorized};

/// Adding this rounds a number of moderate size to a whole one, which the sum's last bits then hold.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// A function of one number.
///
/// ```
/// use roughfit_compute::{Function, Lanes, Number};
///
/// let mut values = [Lanes::from_fn(|lane| lane as f64)];
/// Function::Exp.apply(&mut values);
/// assert!((values[0].lane(2) / 2_f64.exp() - 1.0).abs() < 1e-15);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is the method of `f64` with its name")]
pub enum Function {
    Exp,
    Ln,
    Sin,
    Cos,
    Tan,
    Atan,
    Sinh,
    Cosh,
    Tanh,
}

/// A function's values, and the lanes in which its reduction does not hold. A NaN is never among
/// those: it passes through.
struct Attempt<S: Simd> {
    values: f64x8<S>,
    unusual: mask64x8<S>,
}

impl<S: Simd> Attempt<S> {
    #[inline(always)]
    fn complete(values: f64x8<S>) -> Self {
        Self { values, unusual: values.simd_lt(f64::NEG_INFINITY) }
    }

    /// The values, with those of unusual lanes from `of_lane`.
    #[inline(always)]
    fn or_else(self, of_lane: impl Fn(usize) -> f64) -> Lanes {
        let mut values = Lanes::from(self.values);
        if self.unusual.any_true() {
            mend(&mut values, self.unusual.to_bitmask(), &of_lane);
        }
        values
    }
}

#[cold]
fn mend(values: &mut Lanes, lanes: u64, of_lane: &dyn Fn(usize) -> f64) {
    for lane in (0..LANES).filter(|lane| lanes >> lane & 1 == 1) {
        values.0[lane] = of_lane(lane);
    }
}

impl Function {
    /// Its value at one number, from the standard library.
    pub fn at(self, x: f64) -> f64 {
        match self {
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Atan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
        }
    }

    /// Replaces each value by the function of it. No lane's result depends on another lane.
    pub fn apply(self, values: &mut [Lanes]) {
        macro_rules! each {
            ($function:path) => {
                vectorized!(|simd| {
                    for x in &mut *values {
                        *x = $function(x.vector(simd)).or_else(|lane| self.at(x.0[lane]));
                    }
                })
            };
        }
        match self {
            Self::Exp => each!(exponential::exp),
            Self::Ln => each!(logarithm::ln),
            Self::Sin => each!(trigonometric::sin),
            Self::Cos => each!(trigonometric::cos),
            Self::Tan => each!(trigonometric::tan),
            Self::Atan => each!(trigonometric::atan),
            Self::Sinh => each!(exponential::sinh),
            Self::Cosh => each!(exponential::cosh),
            Self::Tanh => each!(exponential::tanh),
        }
    }
}

/// Raises each base to its exponent, as `f64::powf` does, except that a NaN in either gives a NaN.
///
/// ```
/// use roughfit_compute::{Lanes, Number, raise};
///
/// let mut values = [Lanes::splat(8.0)];
/// raise(&mut values, &[Lanes::splat(1.0 / 3.0)]);
/// assert!((values[0].lane(0) - 2.0).abs() < 1e-15);
/// ```
pub fn raise(bases: &mut [Lanes], exponents: &[Lanes]) {
    vectorized!(|simd| {
        for (x, y) in bases.iter_mut().zip(exponents) {
            let attempt = logarithm::pow(x.vector(simd), y.vector(simd));
            *x = attempt.or_else(|lane| x.0[lane].powf(y.0[lane]));
        }
    });
}

/// `sum of coefficients[k] x^k`.
#[inline(always)]
fn polynomial<S: Simd, const TERMS: usize>(x: f64x8<S>, coefficients: &[f64; TERMS]) -> f64x8<S> {
    // Even and odd powers go in two chains, each half as long.
    let square = x * x;
    let mut sums = [f64x8::splat(x.simd, coefficients[TERMS - 1]); 2];
    sums[TERMS % 2] = f64x8::splat(x.simd, coefficients[TERMS - 2]);
    for k in (0..TERMS - 2).rev() {
        sums[k % 2] = sums[k % 2].mul_add(square, coefficients[k]);
    }
    sums[1].mul_add(x, sums[0])
}

/// The coefficients `scale ratio^k / (2k + first)`, as in the series of `atan` and `atanh`.
const fn odd_reciprocals<const TERMS: usize>(first: usize, scale: f64, ratio: f64) -> [f64; TERMS] {
    let mut coefficients = [0.0; TERMS];
    let mut numerator = scale;
    let mut k = 0;
    while k < TERMS {
        coefficients[k] = numerator / (2 * k + first) as f64;
        numerator *= ratio;
        k += 1;
    }
    coefficients
}

/// The coefficients `ratio^k / (step k + first)!`, as in the series of `exp`, `sin` and `cos`.
const fn factorial_series<const TERMS: usize>(
    first: usize,
    step: usize,
    ratio: f64,
) -> [f64; TERMS] {
    let mut coefficients = [0.0; TERMS];
    let mut numerator = 1.0;
    let mut k = 0;
    while k < TERMS {
        coefficients[k] = numerator * crate::inverse_factorial(step * k + first);
        numerator *= ratio;
        k += 1;
    }
    coefficients
}
