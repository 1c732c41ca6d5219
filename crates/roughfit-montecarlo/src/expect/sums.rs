//! Pieces of work, and what is kept of their samples.

use std::ops::Range;

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes};
use roughfit_sde::Tally;

use crate::tails::Sizes;

/// Independent estimates of each level.
pub(super) const REPLICATES: usize = 16;
/// The most paths of one replicate.
pub(super) const MAX_PATHS: u64 = 1 << 40;

/// Some paths of one replicate of one level. It can be run anywhere; see
/// [`Estimation::tasks`](crate::Estimation::tasks).
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Task {
    pub(super) level: usize,
    pub(super) replicate: usize,
    pub(super) paths: Range<usize>,
}

impl Task {
    /// Its paths' indices, which no other level or replicate shares.
    pub(super) fn indices(&self) -> Option<Range<usize>> {
        let stream = self.level.checked_mul(REPLICATES)?.checked_add(self.replicate)?;
        let first = stream.checked_mul(MAX_PATHS.try_into().ok()?)?;
        Some(first.checked_add(self.paths.start)?..first.checked_add(self.paths.end)?)
    }
}

/// What a [`Task`] found.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sums {
    pub(super) task: Task,
    pub(super) tally: Tally,
    pub(super) columns: Vec<Moments>,
}

/// Of some samples of a level: the changes from its coarse grid to its fine one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Moments {
    pub sum: f64,
    pub sizes: Sizes,
    /// The sum of the values on the fine grid, each less the column's centre.
    pub fine: f64,
}

impl Moments {
    pub fn add(&mut self, other: Self) {
        self.sum += other.sum;
        self.sizes.add(other.sizes);
        self.fine += other.fine;
    }
}

/// [`Moments`] while they are gathered, lane by lane.
#[derive(Clone, Copy, Default)]
pub(super) struct Gatherer {
    sum: Lanes,
    mass: Lanes,
    largest: Lanes,
    events: Lanes,
    fine: Lanes,
}

impl Gatherer {
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, fine: &[f64], coarse: &[f64], centre: f64) {
        let zero = f64x8::splat(simd, 0.0);
        for (fine, coarse) in fine.chunks_exact(LANES).zip(coarse.chunks_exact(LANES)) {
            let fine = f64x8::from_slice(simd, fine);
            let samples = fine - f64x8::from_slice(simd, coarse);
            self.fine = (self.fine.vector(simd) + (fine - centre)).into();
            let is_event = samples.simd_eq(zero).select(zero, zero + 1.0);
            self.sum = (self.sum.vector(simd) + samples).into();
            self.mass = (self.mass.vector(simd) + samples.abs()).into();
            self.largest = self.largest.vector(simd).max(samples.abs()).into();
            self.events = (self.events.vector(simd) + is_event).into();
        }
    }

    pub fn moments(&self) -> Moments {
        Moments {
            sum: self.sum.0.iter().sum(),
            sizes: Sizes {
                total: self.mass.0.iter().sum(),
                largest: self.largest.0.into_iter().fold(0.0, f64::max),
                events: self.events.0.iter().sum(),
            },
            fine: self.fine.0.iter().sum(),
        }
    }
}

/// All that is known of one level.
#[derive(Clone, Debug)]
pub(super) struct Record {
    /// The paths of each replicate, with those that are still to be run.
    pub paths: usize,
    pub steps: usize,
    /// The work of one path.
    pub cost: f64,
    /// As (column, replicate).
    pub moments: Vec<[Moments; REPLICATES]>,
}

impl Record {
    pub fn all_paths(&self) -> usize {
        self.paths * REPLICATES
    }

    pub fn work(&self) -> f64 {
        self.all_paths() as f64 * self.cost
    }

    /// Of all the replicates' samples.
    pub fn sizes(&self, column: usize) -> Sizes {
        let mut sizes = Sizes::default();
        for own in &self.moments[column] {
            sizes.add(own.sizes);
        }
        sizes
    }

    /// The mean size of those.
    pub fn spread(&self, column: usize) -> f64 {
        self.sizes(column).total / self.all_paths() as f64
    }
}
