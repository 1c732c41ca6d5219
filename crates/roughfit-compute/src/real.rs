//! The floating-point types that callers store.

use std::borrow::Cow;
use std::fmt::{Debug, Display};

use fearless_simd::{f64x4, prelude::*};

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// `f32` or `f64`. Arithmetic is done in `f64`, and results are rounded once to the stored type.
pub trait Real:
    sealed::Sealed + bytemuck::Pod + Into<f64> + PartialOrd + Debug + Display + Send + Sync
{
    /// The largest finite value.
    const MAX: f64;
    /// The gap between 1 and the next larger value.
    const EPSILON: f64;

    /// The nearest value of this type.
    fn from_f64(value: f64) -> Self;

    /// The same value as an `f64`.
    #[inline(always)]
    fn to_f64(self) -> f64 {
        self.into()
    }

    /// Whether it is neither NaN nor infinite.
    fn is_finite(self) -> bool;

    /// The same values as `f64`, copied only if need be.
    fn widen(values: &[Self]) -> Cow<'_, [f64]> {
        values.iter().map(|value| value.to_f64()).collect()
    }

    /// Four values as a vector.
    #[inline(always)]
    fn load<S: Simd>(simd: S, &[a, b, c, d]: &[Self; 4]) -> f64x4<S> {
        f64x4::load_array(simd, [a.into(), b.into(), c.into(), d.into()])
    }
}

impl Real for f64 {
    const MAX: f64 = f64::MAX;
    const EPSILON: f64 = f64::EPSILON;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.abs() <= Self::MAX
    }

    fn widen(values: &[Self]) -> Cow<'_, [f64]> {
        values.into()
    }
}

impl Real for f32 {
    const MAX: f64 = f32::MAX as f64;
    const EPSILON: f64 = f32::EPSILON as f64;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn is_finite(self) -> bool {
        self.abs() <= Self::MAX
    }
}

/// The index of the first NaN or infinity.
///
/// ```
/// assert_eq!(roughfit_compute::first_non_finite(&[1.0, f32::NAN, 2.0]), Some(1));
/// ```
pub fn first_non_finite<T: Real>(values: &[T]) -> Option<usize> {
    // A fold without an early exit vectorises.
    let finite = crate::vectorized!(|_| values.iter().fold(true, |all, x| all & x.is_finite()));
    if finite { None } else { values.iter().position(|value| !value.is_finite()) }
}

/// `1 / n!`, for `n` below 70.
///
/// ```
/// assert_eq!(roughfit_compute::inverse_factorial(4), 1.0 / 24.0);
/// ```
#[inline(always)]
pub const fn inverse_factorial(n: usize) -> f64 {
    const TABLE: [f64; 70] = {
        let (mut table, mut factorial, mut n) = ([1.0; 70], 1.0, 1);
        while n < table.len() {
            factorial *= n as f64;
            table[n] = 1.0 / factorial;
            n += 1;
        }
        table
    };
    TABLE[n]
}
