//! How evenly each path moves, which tells whether recovery keeps its digits.
//!
//! The terms of an identity are as large as a channel's whole movement. A coefficient can be far
//! smaller, if that movement comes in a burst before or after the other channels'. A channel's
//! *imbalance* is the squared ratio of the two sizes,
//!
//! ```text
//! (Q + w reach^2) / (Q + w trend^2)  x  (mean of q) / (geometric mean of q)
//! ```
//!
//! where `Q` is the sum of its squared steps, `q` is their mean over each block, `reach` is its
//! greatest distance from the start, and `trend` is the part of that which chance cannot explain.
//! It is 1 for a straight line. Each lane is judged by its own path alone.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, vectorized};

use crate::engine::increments::Block;

/// A path is surveyed in at least this many blocks.
pub(super) const LEAST_BLOCKS: usize = 4;
/// Fewer blocks with any movement than this say too little about its order.
const LEAST_MOVING_BLOCKS: f64 = 3.0;
/// A walk all but never reaches this many standard deviations by chance.
const CHANCE_REACH: f64 = 4.0;
/// A running product is held below this, so that later small factors still count.
const PRODUCT_CEILING: f64 = 1e200;

/// The `w` above. At length `n`, a line's coefficients are `reach^n / n!`, and a walk's are about
/// `(Q^n / n!)^(1/2)`; so `w` is near `n!^(-1/n)`.
pub(super) fn reach_weight(depth: usize) -> f64 {
    2.0 / depth as f64
}

/// Some of the eight lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct LaneSet(u64);

impl LaneSet {
    pub const ALL: Self = Self((1 << LANES) - 1);

    pub fn among_first(self, lanes: usize) -> Self {
        Self(self.0 & ((1 << lanes) - 1))
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, lane: usize) -> bool {
        self.0 >> lane & 1 == 1
    }
}

#[derive(Default)]
pub(crate) struct Survey {
    /// The mean of squared steps, as (block, channel).
    mean_squares: Vec<Lanes>,
    /// For each block, its number of steps; 0 in lanes that stand still, as a padded path does.
    moving_steps: Vec<Lanes>,
    channels: Vec<Channel>,
}

/// What the ends of the blocks so far show of one channel.
#[derive(Clone, Copy, Default)]
struct Channel {
    position: Lanes,
    /// The greatest distance from the start.
    reach: Lanes,
    /// The sum of squared steps.
    squares: Lanes,
    /// The sum of squared steps that it would have if it were straight within each block.
    straight_squares: Lanes,
}

impl Survey {
    pub(super) fn restart(&mut self, channels: usize) {
        self.mean_squares.clear();
        self.moving_steps.clear();
        self.channels.clear();
        self.channels.resize(channels, Channel::default());
    }

    /// Adds a block. `state` holds the coefficients after it, which start with the first level.
    pub(super) fn record(&mut self, block: Block<'_>, state: &[Lanes]) {
        let steps = block.steps().len() as f64;
        let per_step = 1.0 / steps;
        vectorized!(|simd| {
            let zero = f64x8::splat(simd, 0.0);
            let mut of_all = zero;
            for ((series, channel), position) in
                block.channels.iter().zip(&mut self.channels).zip(state)
            {
                let sum = sum_of_squares(simd, &series[block.steps()]);
                self.mean_squares.push((sum * per_step).into());
                of_all += sum;
                let position = position.vector(simd);
                let chord = position - channel.position.vector(simd);
                let straight = channel.straight_squares.vector(simd);
                *channel = Channel {
                    position: position.into(),
                    reach: channel.reach.vector(simd).max(position.abs()).into(),
                    squares: (channel.squares.vector(simd) + sum).into(),
                    straight_squares: chord.mul_add(chord * per_step, straight).into(),
                };
            }
            self.moving_steps.push(of_all.simd_eq(0.0).select(zero, zero + steps).into());
        });
    }

    /// The lanes in which some channel's imbalance is above `limit`, or is not known.
    pub(super) fn uneven(&self, depth: usize, limit: f64) -> LaneSet {
        let weight = reach_weight(depth);
        let blocks = || self.mean_squares.chunks_exact(self.channels.len()).zip(&self.moving_steps);
        vectorized!(|simd| {
            let zero = f64x8::splat(simd, 0.0);
            let one = f64x8::splat(simd, 1.0);
            let mut steps = zero;
            let mut moving_blocks = zero;
            for own in &self.moving_steps {
                steps += own.vector(simd);
                moving_blocks += own.vector(simd).min(one);
            }
            let mut even = moving_blocks.simd_ge(LEAST_MOVING_BLOCKS) | moving_blocks.simd_eq(0.0);
            for (index, channel) in self.channels.iter().enumerate() {
                let total = channel.squares.vector(simd);
                let reach_squared = channel.reach.vector(simd) * channel.reach.vector(simd);
                let noise = total - channel.straight_squares.vector(simd);
                let trend_squared = (reach_squared - noise * CHANCE_REACH.powi(2)).max(zero);
                let slack =
                    (total + trend_squared * weight) * limit / (total + reach_squared * weight);
                // The imbalance is within the limit if these factors have a geometric mean of 1.
                let scale = slack * steps / total;
                let mut product = one;
                for (means, own_steps) in blocks() {
                    let own_steps = own_steps.vector(simd);
                    let factor = scale * means[index].vector(simd);
                    product *= own_steps.simd_eq(0.0).select(one, factor);
                    product =
                        product.simd_gt(PRODUCT_CEILING).select(one * PRODUCT_CEILING, product);
                }
                even &= product.simd_ge(1.0) | total.simd_eq(0.0);
            }
            LaneSet((!even).to_bitmask())
        })
    }
}

#[inline(always)]
fn sum_of_squares<S: Simd>(simd: S, values: &[Lanes]) -> f64x8<S> {
    // Four sums hide each other's latency.
    let (fours, rest) = values.as_chunks::<4>();
    let mut sums = [f64x8::splat(simd, 0.0); 4];
    for four in fours {
        for (sum, value) in sums.iter_mut().zip(four) {
            *sum = value.vector(simd).mul_add(value.vector(simd), *sum);
        }
    }
    for value in rest {
        sums[0] = value.vector(simd).mul_add(value.vector(simd), sums[0]);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
