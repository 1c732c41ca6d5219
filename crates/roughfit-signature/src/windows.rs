//! Results for the windows of each path.

mod dyadic;
mod prefixes;
mod sliding;

use roughfit_compute::{LANES, Number};

use crate::engine::{Engine, NOT_FINITE};
use crate::{BatchView, Error, Real, Windows};

/// Tensors with more coefficients than this go one at a time: their own levels fill the vectors,
/// and eight of them would not fit in cache.
const MAX_LANE_SIZE: usize = 2000;

/// Writes a row to `out` for each window; path `i` has rows `offsets[i]..offsets[i + 1]`.
pub(crate) fn run<T: Real>(
    engine: &Engine,
    paths: BatchView<'_, T>,
    windows: Windows,
    offsets: &[usize],
    mut out: &mut [T],
) -> Result<(), Error> {
    let width = engine.readout.width();
    let rows =
        offsets.windows(2).filter_map(|ends| out.split_off_mut(..(ends[1] - ends[0]) * width));
    match windows {
        Windows::Whole => {
            engine.run(&paths.iter().map(|path| path.values()).collect::<Vec<_>>(), rows.collect())
        }
        Windows::Prefixes => prefixes::run(engine, paths, 1.0, rows.collect()),
        Windows::Fading(decay) => prefixes::run(engine, paths, decay.factor(), rows.collect()),
        Windows::Sliding { points, step } => {
            sliding::run(engine, paths, points - 1, step, rows.collect())
        }
        Windows::Dyadic { levels } => dyadic::run(engine, paths, levels, rows.collect()),
        // The path crate may gain kinds of window before this one does.
        _ => Err(Error::UnknownWindows { windows }),
    }
}

/// Loads each lane's increment at `step`, which is zero where the lane's path has none.
fn load_step<N: Number, T: Real>(out: &mut [N], paths: &[&[T]], step: usize) {
    let d = out.len();
    let ends: [&[T]; LANES] = std::array::from_fn(|lane| {
        let path = paths.get(lane).filter(|_| lane < N::WIDTH);
        path.and_then(|path| path.get(step * d..(step + 2) * d)).unwrap_or_default()
    });
    for (channel, out) in out.iter_mut().enumerate() {
        *out = N::from_fn(|lane| match ends[lane] {
            [] => 0.0,
            ends => ends[d + channel].to_f64() - ends[channel].to_f64(),
        });
    }
}

/// Writes each lane's result as row `row` of its output, where the output is that long.
fn write_row<N: Number, T: Real>(
    engine: &Engine,
    carried: &[N],
    scratch: &mut Vec<N>,
    outputs: &mut [&mut [T]],
    row: usize,
) -> Result<(), Error> {
    let width = engine.readout.width();
    let mut rows: [&mut [T]; LANES] = Default::default();
    for (slot, output) in rows.iter_mut().zip(outputs) {
        *slot = output.get_mut(row * width..(row + 1) * width).unwrap_or_default();
    }
    if engine.readout.write(carried, scratch, &mut rows[..N::WIDTH]) {
        Ok(())
    } else {
        Err(NOT_FINITE)
    }
}
