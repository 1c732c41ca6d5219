//! The normal law's quantiles, by Wichura's algorithm AS 241 (1988). The crates that have it take one
//! value at a time.

use fearless_simd::{f64x8, prelude::*};

use super::{log_of_normal, polynomial};
use crate::{Lanes, vectorized};

/// Within this distance from a half, the quantile is a ratio of polynomials in the distance's square.
const CENTRE: f64 = 0.425;
const CENTRE_NUMERATOR: [f64; 8] = [
    3.387_132_872_796_366_5,
    133.141_667_891_784_38,
    1_971.590_950_306_551_3,
    13_731.693_765_509_46,
    45_921.953_931_549_87,
    67_265.770_927_008_7,
    33_430.575_583_588_13,
    2_509.080_928_730_122_7,
];
const CENTRE_DENOMINATOR: [f64; 8] = [
    1.0,
    42.313_330_701_600_91,
    687.187_007_492_057_9,
    5_394.196_021_424_751,
    21_213.794_301_586_597,
    39_307.895_800_092_71,
    28_729.085_735_721_943,
    5_226.495_278_852_854,
];

/// In the tails it is one in `sqrt(-log p)`, less this.
const TAIL_START: f64 = 1.6;
const TAIL_NUMERATOR: [f64; 8] = [
    1.423_437_110_749_683_5,
    4.630_337_846_156_546,
    5.769_497_221_460_691,
    3.647_848_324_763_204_5,
    1.270_458_252_452_368_4,
    0.241_780_725_177_450_6,
    0.022_723_844_989_269_184,
    7.745_450_142_783_414e-4,
];
const TAIL_DENOMINATOR: [f64; 8] = [
    1.0,
    2.053_191_626_637_759,
    1.676_384_830_183_803_8,
    0.689_767_334_985_1,
    0.148_103_976_427_480_08,
    0.015_198_666_563_616_457,
    5.475_938_084_995_345e-4,
    1.050_750_071_644_416_9e-9,
];

/// Two short loops over so many vectors overlap their chains of dependent operations better than one.
const TOGETHER: usize = 32;

/// Replaces each `p`, which is at least 2e-11 from 0 and from 1, by the `x` with `P(Z < x) = p`.
///
/// ```
/// use roughfit_compute::{Lanes, Number, normal_quantiles};
///
/// let mut values = [Lanes::splat(0.975)];
/// normal_quantiles(&mut values);
/// assert!((values[0].lane(0) - 1.959963984540054).abs() < 1e-14);
/// ```
pub fn normal_quantiles(values: &mut [Lanes]) {
    let mut logarithms = [Lanes::default(); TOGETHER];
    vectorized!(|simd| {
        for values in values.chunks_mut(TOGETHER) {
            for (logarithm, p) in logarithms.iter_mut().zip(&*values) {
                let p = p.vector(simd);
                *logarithm = log_of_normal(p.min(f64x8::splat(simd, 1.0) - p)).into();
            }
            for (p, logarithm) in values.iter_mut().zip(&logarithms) {
                *p = quantile(p.vector(simd), logarithm.vector(simd)).into();
            }
        }
    });
}

/// Takes the `logarithm` of the distance from `p` to the nearer end.
#[inline(always)]
fn quantile<S: Simd>(p: f64x8<S>, logarithm: f64x8<S>) -> f64x8<S> {
    let offset = p - 0.5;
    let central = f64x8::splat(p.simd, CENTRE * CENTRE) - offset * offset;
    let tail = (-logarithm).sqrt() - TAIL_START;

    let is_central = central.simd_ge(0.0);
    let numerator = is_central.select(
        offset * polynomial(central, &CENTRE_NUMERATOR),
        polynomial(tail, &TAIL_NUMERATOR).copysign(offset),
    );
    let denominator = is_central
        .select(polynomial(central, &CENTRE_DENOMINATOR), polynomial(tail, &TAIL_DENOMINATOR));
    numerator / denominator
}
