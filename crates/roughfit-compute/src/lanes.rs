//! Eight independent problems side by side.

use bytemuck::{Pod, Zeroable};
use fearless_simd::{f64x8, prelude::*};

use crate::{Real, lanes_to_rows};

/// Problems in a [`Lanes`]. It is the same on every CPU, so work is grouped alike on all.
pub const LANES: usize = 8;

/// One value from each of [`LANES`] problems, filling a cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f64; LANES]);

impl Lanes {
    /// All lanes as one vector.
    #[inline(always)]
    pub fn vector<S: Simd>(&self, simd: S) -> f64x8<S> {
        self.load(simd, 0)
    }

    /// The values of some `Lanes`, one after another.
    #[inline(always)]
    pub fn flatten(all: &[Self]) -> &[f64] {
        bytemuck::cast_slice(all)
    }

    /// The same, to write to.
    #[inline(always)]
    pub fn flatten_mut(all: &mut [Self]) -> &mut [f64] {
        bytemuck::cast_slice_mut(all)
    }

    /// As many lanes as `V` holds, starting at lane `first`.
    #[inline(always)]
    pub fn load<S: Simd, V: SimdFloat<S, Element = f64>>(&self, simd: S, first: usize) -> V {
        V::from_slice(simd, &self.0[first..first + V::LEN])
    }

    /// Overwrites as many lanes as `V` holds, starting at lane `first`.
    #[inline(always)]
    pub fn store<S: Simd, V: SimdFloat<S, Element = f64>>(&mut self, first: usize, value: V) {
        value.store_slice(&mut self.0[first..first + V::LEN]);
    }
}

impl<S: Simd> From<f64x8<S>> for Lanes {
    #[inline(always)]
    fn from(vector: f64x8<S>) -> Self {
        Self(vector.to_array())
    }
}

/// `f64` or [`Lanes`], so that one body of code serves one problem or eight.
pub trait Number: Pod + Send + Sync {
    /// How many problems a value spans.
    const WIDTH: usize;

    /// A value built lane by lane.
    fn from_fn(lane: impl FnMut(usize) -> f64) -> Self;

    /// One lane's value.
    fn lane(&self, lane: usize) -> f64;

    /// `self + other`.
    fn add<S: Simd>(self, simd: S, other: Self) -> Self;

    /// `self * factor`.
    fn mul<S: Simd>(self, simd: S, factor: Self) -> Self;

    /// `self * factor + term`, fused where the CPU can.
    fn mul_add<S: Simd>(self, simd: S, factor: Self, term: Self) -> Self;

    /// Sets lane `i` of `values` to row `i`, or to the first row if there are fewer, and tells
    /// whether all is finite. Panics if there is no row, or one is shorter than `values`.
    fn read_rows<'a, T: Real>(rows: impl Iterator<Item = &'a [T]>, values: &mut [Self]) -> bool;

    /// Writes lane `i` of `values` to `rows[i]`, and tells whether all that it wrote is finite.
    fn write_rows<T: Real>(values: &[Self], rows: &mut [&mut [T]]) -> bool;

    /// The same value in every lane.
    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::from_fn(|_| value)
    }
}

impl Number for f64 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn from_fn(mut lane: impl FnMut(usize) -> f64) -> Self {
        lane(0)
    }

    #[inline(always)]
    fn lane(&self, _: usize) -> f64 {
        *self
    }

    #[inline(always)]
    fn add<S: Simd>(self, _: S, other: Self) -> Self {
        self + other
    }

    #[inline(always)]
    fn mul<S: Simd>(self, _: S, factor: Self) -> Self {
        self * factor
    }

    #[inline(always)]
    fn mul_add<S: Simd>(self, simd: S, factor: Self, term: Self) -> Self {
        // Without the instruction, `f64::mul_add` is a slow library call.
        if simd.level().is_fallback() { self * factor + term } else { self.mul_add(factor, term) }
    }

    fn read_rows<'a, T: Real>(
        mut rows: impl Iterator<Item = &'a [T]>,
        values: &mut [Self],
    ) -> bool {
        let row = &rows.next().expect("there is a row")[..values.len()];
        crate::vectorized!(|_| {
            values.iter_mut().zip(row).fold(true, |finite, (out, value)| {
                *out = value.to_f64();
                finite & value.is_finite()
            })
        })
    }

    fn write_rows<T: Real>(values: &[Self], rows: &mut [&mut [T]]) -> bool {
        crate::vectorized!(|_| {
            let mut finite = true;
            for row in rows {
                for (out, &value) in row.iter_mut().zip(values) {
                    *out = T::from_f64(value);
                    finite &= value.abs() <= T::MAX;
                }
            }
            finite
        })
    }
}

impl Number for Lanes {
    const WIDTH: usize = LANES;

    #[inline(always)]
    fn from_fn(lane: impl FnMut(usize) -> f64) -> Self {
        Self(std::array::from_fn(lane))
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.0[lane]
    }

    #[inline(always)]
    fn add<S: Simd>(self, simd: S, other: Self) -> Self {
        (self.vector(simd) + other.vector(simd)).into()
    }

    #[inline(always)]
    fn mul<S: Simd>(self, simd: S, factor: Self) -> Self {
        (self.vector(simd) * factor.vector(simd)).into()
    }

    #[inline(always)]
    fn mul_add<S: Simd>(self, simd: S, factor: Self, term: Self) -> Self {
        self.vector(simd).mul_add(factor.vector(simd), term.vector(simd)).into()
    }

    fn read_rows<'a, T: Real>(rows: impl Iterator<Item = &'a [T]>, values: &mut [Self]) -> bool {
        crate::transpose::rows_to_lanes(rows, values)
    }

    fn write_rows<T: Real>(values: &[Self], rows: &mut [&mut [T]]) -> bool {
        lanes_to_rows(values, rows)
    }
}
