//! Sliding windows by two stacks.
//!
//! Take the windows that start within one window's length of each other. All of them contain
//! the point where the last one starts. So each is a signature grown backwards from that point
//! times one grown forwards, and no step is ever undone.

use roughfit_compute::{LANES, Lanes, Number, for_each, zeroed};

use super::{MAX_LANE_SIZE, load_step, write_row};
use crate::algebra::{Algebra, Side};
use crate::engine::Engine;
use crate::{BatchView, Error, Real};

/// Windows computed afresh go to the engine this many at a time.
const DIRECT_WINDOWS: usize = 1 << 16;

#[derive(Clone, Copy)]
struct Geometry {
    /// Steps in a window, and from one window to the next.
    span: usize,
    stride: usize,
    /// Windows in a run.
    run: usize,
}

pub(super) fn run<T: Real>(
    engine: &Engine,
    paths: BatchView<'_, T>,
    span: usize,
    stride: usize,
    outputs: Vec<&mut [T]>,
) -> Result<(), Error> {
    let (d, width) = (engine.channels, engine.readout.width());
    let most = outputs.iter().map(|out| out.len() / width).max().unwrap_or(1);
    let geometry = Geometry { span, stride, run: (span / stride + 1).min(most) };
    // A step of the engine is about a quarter of a step here, and each window adds a product.
    let stacks_pay = |algebra: &&Algebra| {
        let steps = span + (geometry.run - 1) * stride + geometry.run * algebra.shape.depth() / 2;
        4 * steps < geometry.run * span
    };
    let algebra = engine.algebra.as_ref().filter(stacks_pay);
    let run = if algebra.is_some() { geometry.run } else { 1 };
    let mut runs = paths.iter().zip(outputs).flat_map(|(path, out)| {
        out.chunks_mut(run * width)
            .enumerate()
            .map(move |(index, out)| (&path.values()[index * run * stride * d..], out))
    });
    let Some(algebra) = algebra else {
        loop {
            let windows = runs
                .by_ref()
                .take(DIRECT_WINDOWS)
                .map(|(rest, out)| (&rest[..(span + 1) * d], out));
            let (windows, rows): (Vec<_>, Vec<_>) = windows.unzip();
            if windows.is_empty() {
                return Ok(());
            }
            engine.run(&windows, rows)?;
        }
    };
    let (runs, mut outputs): (Vec<_>, Vec<_>) = runs.unzip();
    if runs.len() >= LANES && algebra.size() <= MAX_LANE_SIZE {
        all_runs::<Lanes, T>(engine, algebra, geometry, &runs, &mut outputs)
    } else {
        all_runs::<f64, T>(engine, algebra, geometry, &runs, &mut outputs)
    }
}

/// Each of `runs` holds a path from the run's first window on.
fn all_runs<N: Number, T: Real>(
    engine: &Engine,
    algebra: &Algebra,
    Geometry { span, stride, run }: Geometry,
    runs: &[&[T]],
    outputs: &mut [&mut [T]],
) -> Result<(), Error> {
    let (size, pivot) = (algebra.size(), (run - 1) * stride);
    let cycles = 3.0 * (runs.len() * span * size) as f64;
    let tasks = runs.chunks(N::WIDTH).zip(outputs.chunks_mut(N::WIDTH));
    for_each(tasks, cycles, |stack: &mut Vec<N>, (paths, outputs)| {
        if stack.is_empty() {
            *stack = zeroed(&[run + 1, size])?;
        }
        let (mut step, mut scratch) = (vec![N::zeroed(); engine.channels], Vec::new());
        let mut grow = |tensor: &mut [N], index: usize, side: Side| {
            load_step(&mut step, paths, index);
            algebra.extend(tensor, &step, side, &mut scratch);
        };
        stack[(run - 1) * size..].fill(N::zeroed());
        let (backwards, forwards) = stack.split_at_mut(run * size);
        for window in (0..run - 1).rev() {
            backwards.copy_within((window + 1) * size..(window + 2) * size, window * size);
            for index in (window * stride..(window + 1) * stride).rev() {
                grow(&mut backwards[window * size..][..size], index, Side::Before);
            }
        }
        let (mut reached, mut readout) = (pivot, Vec::new());
        for (window, tensor) in backwards.chunks_exact_mut(size).enumerate() {
            let end = window * stride + span;
            (reached..end).for_each(|index| grow(forwards, index, Side::After));
            reached = end;
            algebra.multiply(tensor, forwards);
            write_row(engine, tensor, &mut readout, outputs, window)?;
        }
        Ok(())
    })
}
