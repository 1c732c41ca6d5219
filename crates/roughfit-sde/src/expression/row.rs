//! A value for each of the paths that are simulated together.

use bytemuck::{Pod, Zeroable};
use roughfit_compute::simd::prelude::*;
use roughfit_compute::{LANES, Lanes, Number};

/// Paths in a row: as many as half of AVX2's registers hold.
pub(crate) const WIDTH: usize = PARTS * LANES;
pub(crate) const PARTS: usize = 4;

/// One value for each path.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Row(pub [Lanes; PARTS]);

impl Row {
    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        Lanes::flatten(&self.0)
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f64] {
        Lanes::flatten_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([Lanes::splat(value); PARTS])
    }

    /// The paths whose values are negative.
    #[inline(always)]
    pub fn negative<S: Simd>(&self, simd: S) -> Paths {
        let mut bits = 0;
        for (part, values) in self.0.iter().enumerate() {
            bits |= values.vector(simd).simd_lt(0.0).to_bitmask() << (part * LANES);
        }
        Paths(bits)
    }

    #[inline(always)]
    pub fn plus<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let mut sum = *self;
        for (own, other) in sum.0.iter_mut().zip(&other.0) {
            *own = own.add(simd, *other);
        }
        sum
    }

    #[inline(always)]
    pub fn minus<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let mut difference = *self;
        for (own, other) in difference.0.iter_mut().zip(&other.0) {
            *own = (own.vector(simd) - other.vector(simd)).into();
        }
        difference
    }

    #[inline(always)]
    pub fn midway<S: Simd>(&self, simd: S, other: &Self) -> Self {
        let mut mean = *self;
        for (own, other) in mean.0.iter_mut().zip(&other.0) {
            *own = ((own.vector(simd) + other.vector(simd)) * 0.5).into();
        }
        mean
    }
}

impl std::ops::Index<usize> for Row {
    type Output = f64;

    #[inline(always)]
    fn index(&self, path: usize) -> &f64 {
        &self.0[path / LANES].0[path % LANES]
    }
}

impl std::ops::IndexMut<usize> for Row {
    #[inline(always)]
    fn index_mut(&mut self, path: usize) -> &mut f64 {
        &mut self.0[path / LANES].0[path % LANES]
    }
}

/// Some of the paths of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Paths(u64);

impl Paths {
    #[inline(always)]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub fn first(count: usize) -> Self {
        Self((1 << count) - 1)
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }

    pub fn insert(&mut self, lane: usize) {
        self.0 |= 1 << lane;
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// One past the last lane.
    pub fn end(self) -> usize {
        (u64::BITS - self.0.leading_zeros()) as usize
    }

    pub fn lanes(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let lane = (!self.is_empty()).then_some(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(lane)
        })
    }
}

impl std::ops::BitAnd for Paths {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl std::ops::BitOr for Paths {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
