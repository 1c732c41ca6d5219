//! The floating-point types that callers store.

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
}

impl Real for f32 {
    const MAX: f64 = f32::MAX as f64;
    const EPSILON: f64 = f32::EPSILON as f64;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}
