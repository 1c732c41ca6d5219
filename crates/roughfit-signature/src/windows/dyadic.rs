//! Dyadic windows: the finest from the path, and the others by Chen's identity.

use roughfit_compute::{for_each, zeroed};

use super::write_row;
use crate::engine::Engine;
use crate::{BatchView, Error, Plan, Real};

/// Paths are taken in blocks whose windows hold about this many values.
const BLOCK_VALUES: usize = 1 << 18;

pub(super) fn run<T: Real>(
    engine: &Engine,
    paths: BatchView<'_, T>,
    levels: usize,
    mut outputs: Vec<&mut [T]>,
) -> Result<(), Error> {
    let (finest, size) = (1 << (levels - 1), engine.slots());
    let block = (BLOCK_VALUES / (finest * size + paths.values().len() / paths.len().max(1))).max(1);
    let cycles = (paths.values().len() * size + paths.len() * finest * size) as f64;
    let tasks = outputs.chunks_mut(block).zip((0..).step_by(block));
    for_each(tasks, cycles, |readout: &mut Vec<f64>, (outputs, first)| {
        let paths = paths.slice(first..first + outputs.len());
        let Some(algebra) = &engine.algebra else {
            let parts = shares(paths, (0..levels).map(|level| 1 << level));
            let rows = outputs.iter_mut().flat_map(|out| out.chunks_mut(engine.readout.width()));
            return engine
                .run(&parts.iter().map(Vec::as_slice).collect::<Vec<_>>(), rows.collect());
        };
        let parts = shares(paths, [finest].into_iter());
        let mut tensors: Vec<f64> = zeroed(&[parts.len(), size])?;
        let whole = Plan::signature(engine.channels, algebra.shape.depth())?;
        let parts: Vec<_> = parts.iter().map(Vec::as_slice).collect();
        // An overflow here shows again below, at its own row.
        if let Err(error @ Error::TooLarge(_)) =
            whole.engine.run(&parts, tensors.chunks_mut(size).collect())
        {
            return Err(error);
        }
        for (tensors, out) in tensors.chunks_mut(finest * size).zip(outputs) {
            for level in (0..levels).rev() {
                // Each window is built in the place of its first half.
                let windows = tensors.chunks_mut((finest >> level) * size);
                for (window, row) in windows.zip((1 << level) - 1..) {
                    if window.len() > size {
                        let (left, right) = window.split_at_mut(window.len() / 2);
                        algebra.multiply(&mut left[..size], &right[..size]);
                    }
                    write_row(engine, &window[..size], readout, &mut [&mut **out], row)?;
                }
            }
        }
        Ok(())
    })
}

/// Each path cut into each number of parts.
fn shares<T: Real>(
    paths: BatchView<'_, T>,
    counts: impl Iterator<Item = usize> + Clone,
) -> Vec<Vec<f64>> {
    let mut parts = Vec::new();
    for path in paths.iter() {
        for count in counts.clone() {
            parts.extend((0..count).map(|index| path.share(index, count)));
        }
    }
    parts
}
