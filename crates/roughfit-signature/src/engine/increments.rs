//! A block of steps of up to eight paths, in lanes.

use std::ops::Range;

use roughfit_compute::simd::{f64x4, prelude::*};
use roughfit_compute::{LANES, Lanes, transpose, vectorized};

use crate::Real;

/// The most steps in a block.
pub(super) const BLOCK: usize = 32;
/// Values are loaded in squares of this side, so blocks have a multiple of it.
const SQUARE: usize = 4;
/// This many [`Lanes`] take 20 kB, which leaves room in a first-level cache.
const CACHED_VALUES: usize = 320;

/// A value at each step of a block. The spare entry keeps series out of each other's cache sets.
pub(super) type Series = [Lanes; BLOCK + 1];

/// Steps `0..steps` in blocks, short enough for so many series to stay in the first-level cache.
pub(super) fn blocks(steps: usize, series: usize) -> impl Iterator<Item = Range<usize>> {
    blocks_of(steps, cached_steps(series))
}

/// As [`blocks`], but of nearly equal lengths, and about `least` of them or more.
pub(super) fn equal_blocks(
    steps: usize,
    series: usize,
    least: usize,
) -> impl Iterator<Item = Range<usize>> {
    let count = steps.div_ceil(cached_steps(series)).max(least);
    blocks_of(steps, steps.div_ceil(count).next_multiple_of(SQUARE).max(SQUARE))
}

fn cached_steps(series: usize) -> usize {
    (CACHED_VALUES / series).clamp(2 * SQUARE, BLOCK) / SQUARE * SQUARE
}

fn blocks_of(steps: usize, len: usize) -> impl Iterator<Item = Range<usize>> {
    (0..steps).step_by(len).map(move |start| start..steps.min(start + len))
}

#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    /// The increments of each channel.
    pub channels: &'a [Series],
    /// Lanes from this one on hold no path, and may be skipped.
    pub lanes: usize,
    steps: usize,
}

impl Block<'_> {
    /// The bound that this restates spares the kernels their index checks.
    #[inline(always)]
    pub fn steps(self) -> Range<usize> {
        0..self.steps.min(BLOCK)
    }
}

#[derive(Default)]
pub(super) struct Increments {
    channels: Vec<Series>,
    lanes: usize,
    steps: usize,
    /// Where each value of a block, counted by (step, channel), lies in the flattened series.
    cells: Vec<u32>,
}

impl Increments {
    pub fn block(&self) -> Block<'_> {
        Block { channels: &self.channels, lanes: self.lanes, steps: self.steps }
    }

    /// Makes room for a block that the caller fills.
    pub fn resize(&mut self, channels: usize, steps: usize) -> &mut [Series] {
        if self.channels.len() != channels {
            self.channels = vec![[Lanes::default(); BLOCK + 1]; channels];
            self.cells.clear();
            for step in 0..BLOCK {
                self.cells
                    .extend((0..channels).map(|channel| (channel * (BLOCK + 1) + step) as u32));
            }
        }
        (self.steps, self.lanes) = (steps, LANES);
        &mut self.channels
    }

    /// Loads some steps of each path. Past its end, a path stands still.
    pub fn load<T: Real>(&mut self, paths: &[&[T]], d: usize, steps: Range<usize>) {
        self.resize(d, steps.len());
        self.lanes = paths.len();
        let (out, cells) = (self.channels.as_flattened_mut(), &self.cells[..steps.len() * d]);
        let rest = |lane: usize| {
            let path = paths.get(lane).and_then(|path| path.get(steps.start * d..));
            path.unwrap_or_default()
        };
        vectorized!(|simd| for first in (0..LANES).step_by(4) {
            // A spare lane beside a path repeats it, which keeps the fast route open.
            let beside = |lane: usize| rest(if lane < paths.len() { lane } else { first });
            let rows = [rest(first), beside(first + 1), beside(first + 2), beside(first + 3)];
            let shortest = rows.iter().fold(usize::MAX, |len, row| len.min(row.len()));
            let squares = cells.len().min(shortest.saturating_sub(d)) / 4;
            if squares > 0 {
                load_squares(simd, rows, d, &cells.as_chunks().0[..squares], out, first);
            }
            if 4 * squares < cells.len() {
                for &cell in &cells[4 * squares..] {
                    out[cell as usize].store(first, f64x4::splat(simd, 0.0));
                }
                for (row, lane) in rows.into_iter().zip(first..) {
                    let ends = row.iter().zip(row.get(d..).unwrap_or_default());
                    for (&cell, (from, to)) in cells.iter().zip(ends).skip(4 * squares) {
                        out[cell as usize].0[lane] = to.to_f64() - from.to_f64();
                    }
                }
            }
        });
    }
}

/// Fills four lanes, from `first` on, four values at a time.
#[inline(always)]
fn load_squares<S: Simd, T: Real>(
    simd: S,
    [a, b, c, e]: [&[T]; 4],
    d: usize,
    cells: &[[u32; 4]],
    out: &mut [Lanes],
    first: usize,
) {
    type Ends<'a, T> = (&'a [[T; 4]], &'a [[T; 4]]);
    #[inline(always)]
    fn ends<T>(row: &[T], d: usize, len: usize) -> Ends<'_, T> {
        (&row.as_chunks().0[..len], &row[d..].as_chunks().0[..len])
    }
    #[inline(always)]
    fn step<S: Simd, T: Real>(simd: S, (from, to): Ends<'_, T>, index: usize) -> f64x4<S> {
        T::load(simd, &to[index]) - T::load(simd, &from[index])
    }
    let len = cells.len();
    let (a, b, c, e) = (ends(a, d, len), ends(b, d, len), ends(c, d, len), ends(e, d, len));
    for (i, cells) in cells.iter().enumerate() {
        let square = [step(simd, a, i), step(simd, b, i), step(simd, c, i), step(simd, e, i)];
        for (&cell, column) in cells.iter().zip(transpose(square)) {
            out[cell as usize].store(first, column);
        }
    }
}
