//! A block of steps of up to eight paths, in lanes.

use std::ops::Range;

use roughfit_compute::{LANES, Lanes, rows_to_lanes, vectorized};

use crate::Real;

/// The most steps in a block.
pub(super) const BLOCK: usize = 32;

/// Blocks are shorter for many channels, so that their increments stay in the first-level cache.
pub(super) fn block_steps(channels: usize) -> usize {
    (384 / channels).clamp(16, BLOCK)
}

/// Steps `0..steps` in blocks of nearly equal length.
pub(super) fn blocks(steps: usize, channels: usize) -> impl Iterator<Item = Range<usize>> {
    let count = steps.div_ceil(block_steps(channels));
    (0..count).map(move |block| block * steps / count..(block + 1) * steps / count)
}

#[derive(Default)]
pub(super) struct Increments {
    /// As (step, channel).
    pub lanes: Vec<Lanes>,
    rows: Vec<f64>,
}

impl Increments {
    /// Loads some steps of each path. Past its end, a path stands still.
    pub fn load<T: Real>(&mut self, paths: &[&[T]], channels: usize, steps: Range<usize>) {
        let len = steps.len() * channels;
        self.rows.resize(LANES * len, 0.0);
        vectorized!(_ => for (lane, row) in self.rows.chunks_exact_mut(len).enumerate() {
            let rest = paths.get(lane).and_then(|path| path.get(steps.start * channels..));
            let from = rest.unwrap_or_default();
            let to = from.get(channels..).unwrap_or_default();
            for ((out, to), from) in row.iter_mut().zip(to).zip(from) {
                *out = to.to_f64() - from.to_f64();
            }
            if to.len() < len {
                row[to.len()..].fill(0.0);
            }
        });
        self.lanes.resize(len, Lanes::default());
        rows_to_lanes(&self.rows, len, &mut self.lanes);
    }
}
