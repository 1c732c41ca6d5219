//! Each state's mean, minimum and maximum over the grid.

use roughfit_compute::simd::prelude::*;

use crate::Statistics;
use crate::expression::{Interval, Row};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Statistic {
    Mean,
    Min,
    Max,
}

impl Statistic {
    /// Those that are asked for.
    pub fn chosen(wanted: Statistics<bool>) -> Vec<Self> {
        let all = [(Self::Mean, wanted.mean), (Self::Min, wanted.min), (Self::Max, wanted.max)];
        all.into_iter().filter(|&(_, is_wanted)| is_wanted).map(|(own, _)| own).collect()
    }

    pub fn of(self, all: &mut Statistics) -> &mut Vec<f64> {
        match self {
            Self::Mean => &mut all.mean,
            Self::Min => &mut all.min,
            Self::Max => &mut all.max,
        }
    }

    /// Adds a point of the first `PARTS` of a row of paths, as it is `seen` from its domain.
    #[inline(always)]
    pub fn update<S: Simd, const PARTS: usize>(
        self,
        simd: S,
        running: &mut Row,
        state: &Row,
        seen: Interval,
    ) {
        for (running, y) in running.0[..PARTS].iter_mut().zip(&state.0) {
            let so_far = running.vector(simd);
            let y = y.vector(simd).max(seen.low).min(seen.high);
            *running = match self {
                Self::Mean => so_far + y,
                Self::Min => so_far.min(y),
                Self::Max => so_far.max(y),
            }
            .into();
        }
    }

    /// The statistic of so many `points`, from its running value.
    pub fn finish(self, running: f64, points: usize) -> f64 {
        match self {
            Self::Mean => running / points as f64,
            Self::Min | Self::Max => running,
        }
    }
}
