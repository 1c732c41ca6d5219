//! Standard normals, from PCG bits by the Box-Muller transform.
//!
//! A ziggurat needs fewer operations, but its table look-ups and rejections do not vectorise, and
//! it measured slower. Normals `2k` and `2k + 1` of a stream come from the same two draws.

use std::f64::consts::{FRAC_PI_2, TAU};

use rand::Rng;
use rand_pcg::Pcg64Mcg;
use roughfit_compute::simd::{f64x8, prelude::*, u64x8};
use roughfit_compute::{LANES, Lanes, log_of_normal, sine_and_cosine_near_zero, vectorized};

use crate::expression::{Row, WIDTH};
use crate::jumps::Variate;

/// One stream makes this many normals at a time, at most.
const RUN: usize = 64;

/// The random bits for one purpose of one path.
#[derive(Clone)]
pub(crate) struct Bits(Pcg64Mcg);

impl Bits {
    /// Nearby PCG states and streams correlate, so the address is hashed into the whole state.
    pub fn new(seed: u64, path: usize, purpose: u64) -> Self {
        // The finaliser of SplitMix64.
        let mix = |x: u64| {
            let x = x.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            x ^ (x >> 31)
        };
        let half = |side: u64| mix(mix(mix(2 * purpose + side) ^ seed) ^ path as u64);
        Self(Pcg64Mcg::new(u128::from(half(0)) << 64 | u128::from(half(1))))
    }

    #[inline(always)]
    fn next(&mut self) -> f64 {
        f64::from_bits(self.0.next_u64())
    }

    /// The next 32 bits.
    #[inline(always)]
    pub fn word(&mut self) -> u32 {
        self.0.next_u32()
    }

    /// One value, for what is too rare to draw in lanes.
    pub fn draw(&mut self, variate: Variate) -> f64 {
        let bits = self.0.next_u64() >> (u64::BITS - f64::MANTISSA_DIGITS);
        let uniform = bits as f64 * (f64::EPSILON / 2.0);
        let exponential = || -(1.0 - uniform).ln();
        match variate {
            Variate::Uniform => uniform,
            Variate::Exponential => exponential(),
            Variate::Normal => {
                (2.0 * exponential()).sqrt() * (TAU * self.draw(Variate::Uniform)).cos()
            }
        }
    }

    /// The next `count` normals, rounded up to a pair, at the start of a run.
    fn normals(&mut self, count: usize) -> [f64; RUN] {
        let (pairs, mut run) = (count.div_ceil(2), [0.0; RUN]);
        let [mut even, mut odd] = [[Lanes::default(); RUN / 2 / LANES]; 2];
        vectorized!(|simd| {
            let draws = Lanes::flatten_mut(&mut even).iter_mut().zip(Lanes::flatten_mut(&mut odd));
            for (even, odd) in draws.take(pairs) {
                (*even, *odd) = (self.next(), self.next());
            }
            for even in &mut even[..pairs.div_ceil(LANES)] {
                to_radius(simd, even);
            }
            for (even, odd) in even[..pairs.div_ceil(LANES)].iter_mut().zip(&mut odd) {
                to_normals(simd, even, odd);
            }
            let normals = Lanes::flatten_mut(&mut even).iter().zip(&*Lanes::flatten_mut(&mut odd));
            for (out, (&even, &odd)) in run.as_chunks_mut().0.iter_mut().zip(normals) {
                *out = [even, odd];
            }
        });
        run
    }
}

/// Fills an even number of rows, each lane with the next normals of its stream.
pub(super) fn fill_rows(streams: &mut [Bits], rows: &mut [Row]) {
    // Few streams would leave the vectors empty, so each fills them along time.
    if streams.len() <= WIDTH / 2 {
        for (lane, stream) in streams.iter_mut().enumerate() {
            for rows in rows.chunks_mut(RUN) {
                let run = stream.normals(rows.len());
                rows.iter_mut().zip(run).for_each(|(row, normal)| row[lane] = normal);
            }
        }
        return;
    }
    vectorized!(|simd| {
        // Two generators at a time hide each other's latency.
        for (streams, lane) in streams.chunks_mut(2).zip((0..WIDTH).step_by(2)) {
            let [mut first, mut second] = [streams[0].clone(), streams[streams.len() - 1].clone()];
            for row in rows.iter_mut() {
                (row[lane], row[lane + 1]) = (first.next(), second.next());
            }
            streams[streams.len() - 1] = second;
            streams[0] = first;
        }
        // Two short loops overlap their long chains of dependent operations better than one.
        for [even, _] in rows.as_chunks_mut().0 {
            for even in &mut even.0 {
                to_radius(simd, even);
            }
        }
        for [even, odd] in rows.as_chunks_mut().0 {
            for (even, odd) in even.0.iter_mut().zip(&mut odd.0) {
                to_normals(simd, even, odd);
            }
        }
    });
}

/// One stream's normals, in runs of any length.
pub(super) struct Normals {
    bits: Bits,
    /// The second of a pair whose first was used.
    spare: Option<f64>,
}

impl Normals {
    pub fn new(bits: Bits) -> Self {
        Self { bits, spare: None }
    }

    /// Replaces `out` by the next `count` normals.
    pub fn take(&mut self, count: usize, out: &mut Vec<f64>) {
        out.clear();
        out.extend(self.spare.take());
        while out.len() < count {
            let wanted = (count - out.len()).next_multiple_of(2).min(RUN);
            out.extend_from_slice(&self.bits.normals(wanted)[..wanted]);
        }
        if out.len() > count {
            self.spare = out.pop();
        }
    }
}

/// One stream's normals, one at a time.
pub(super) struct Buffered {
    bits: Bits,
    run: [f64; RUN],
    used: usize,
}

impl Buffered {
    pub fn new(bits: Bits) -> Self {
        Self { bits, run: [0.0; RUN], used: RUN }
    }

    pub fn next(&mut self) -> f64 {
        if self.used == RUN {
            self.run = self.bits.normals(RUN);
            self.used = 0;
        }
        self.used += 1;
        self.run[self.used - 1]
    }
}

/// Replaces random bits by `r = sqrt(-2 log u)`, with `u` uniform on (0, 1].
#[inline(always)]
fn to_radius<S: Simd>(simd: S, bits: &mut Lanes) {
    let uniform = f64x8::splat(simd, 2.0) - from_one_to_two(bits.vector(simd).to_bits());
    *bits = (log_of_normal(uniform) * -2.0).sqrt().into();
}

/// Replaces a radius and random bits by `r cos(angle)` and `r sin(angle)`.
#[inline(always)]
fn to_normals<S: Simd>(simd: S, first: &mut Lanes, second: &mut Lanes) {
    let (radius, angular) = (first.vector(simd), second.vector(simd).to_bits());
    // An angle within an eighth of a turn; two spare bits choose the quarter.
    let angle = (from_one_to_two(angular) - 1.5) * FRAC_PI_2;
    let (sine, cosine) = sine_and_cosine_near_zero(angle);
    let sine = radius * sine;
    let cosine = f64x8::from_bits((radius * cosine).to_bits() ^ (angular << 63));
    let swap = (angular & 2).simd_eq(0);
    (*first, *second) = (swap.select(sine, cosine).into(), swap.select(cosine, sine).into());
}

#[inline(always)]
fn from_one_to_two<S: Simd>(bits: u64x8<S>) -> f64x8<S> {
    f64x8::from_bits(bits >> 12 | 1.0_f64.to_bits())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_transform_agrees_with_the_standard_library() {
        let (mut bits, mut normals) = (Bits::new(1, 2, 3), Normals::new(Bits::new(1, 2, 3)));
        let (mut all, mut run) = (Vec::new(), Vec::new());
        for count in 0..200 {
            normals.take(count, &mut run);
            all.extend(&run);
        }
        for pair in all.chunks_exact(2) {
            let [u, v] = [(); 2].map(|()| (bits.0.next_u64() >> 12) as f64 / (1_u64 << 52) as f64);
            let (radius, angle) = ((-2.0 * (1.0 - u).ln()).sqrt(), (v - 0.5) * FRAC_PI_2);
            let (a, b) = (f64::abs(pair[0]), f64::abs(pair[1]));
            assert!((a.max(b) - radius * angle.cos()).abs() < 4e-15);
            assert!((a.min(b) - radius * angle.sin().abs()).abs() < 4e-15);
        }
    }
}
