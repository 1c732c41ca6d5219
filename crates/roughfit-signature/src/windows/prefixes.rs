//! The result after every step.
//!
//! To multiply all earlier steps by a `decay` is to multiply each level `k` so far by `decay^k`.

use roughfit_compute::{LANES, for_each, zeroed};

use super::{MAX_LANE_SIZE, load_step, write_row};
use crate::algebra::{Algebra, Side};
use crate::engine::{Engine, Scratch};
use crate::{BatchView, Error, Real};

/// A long path is cut into stretches of this many steps, which threads take separately.
const STRETCH: usize = 1024;

pub(super) fn run<T: Real>(
    engine: &Engine,
    paths: BatchView<'_, T>,
    decay: f64,
    outputs: Vec<&mut [T]>,
) -> Result<(), Error> {
    let cycles = 3.0 * (paths.values().len() / engine.channels * engine.slots()) as f64;
    let mut jobs: Vec<_> = paths.iter().map(|path| path.values()).zip(outputs).collect();
    jobs.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
    let fades = decay < 1.0;
    match &engine.algebra {
        Some(algebra) if algebra.size() > MAX_LANE_SIZE || jobs.len() < 2 * LANES => {
            for_each(jobs, cycles, |(): &mut (), (path, out)| {
                one_path(engine, algebra, path, decay, out)
            })
        }
        _ => for_each(jobs.chunks_mut(LANES), cycles, |scratch: &mut Scratch, jobs| {
            let (paths, mut outputs): (Vec<&[T]>, Vec<&mut [T]>) =
                jobs.iter_mut().map(|(path, out)| (*path, &mut **out)).unzip();
            scratch.walker.restart(engine.trie())?;
            let dilation = if fades { engine.trie().dilation(decay) } else { Vec::new() };
            (0..paths[0].len() / engine.channels - 1).try_for_each(|step| {
                for (coefficients, &power) in scratch.walker.state.iter_mut().zip(&dilation) {
                    fade(&mut coefficients.0, power);
                }
                scratch.walker.step(engine.trie(), &paths, step..step + 1);
                write_row(engine, &scratch.walker.state, &mut scratch.readout, &mut outputs, step)
            })
        }),
    }
}

fn one_path<T: Real>(
    engine: &Engine,
    algebra: &Algebra,
    path: &[T],
    decay: f64,
    out: &mut [T],
) -> Result<(), Error> {
    let (d, size) = (engine.channels, algebra.size());
    // The whole-path engine does not fade, so a fading path is one stretch.
    let length = if decay < 1.0 { path.len() / d } else { STRETCH };
    let outputs: Vec<_> = out.chunks_mut(length * engine.readout.width()).collect();
    let stretch =
        |index: usize| &path[index * length * d..path.len().min(((index + 1) * length + 1) * d)];

    // The signature up to the start of each stretch, from the much faster whole-path engine.
    let mut starts: Vec<f64> = zeroed(&[outputs.len().max(1), size])?;
    let earlier: Vec<_> = (1..outputs.len()).map(|index| stretch(index - 1)).collect();
    let whole = crate::Plan::signature(d, algebra.shape.depth())?;
    // An overflow here shows again below, at its own row.
    if let Err(error @ Error::TooLarge(_)) =
        whole.engine.run(&earlier, starts[size..].chunks_mut(size).collect())
    {
        return Err(error);
    }
    for index in 2..outputs.len() {
        let mut product = starts[(index - 1) * size..][..size].to_vec();
        algebra.multiply(&mut product, &starts[index * size..][..size]);
        starts[index * size..][..size].copy_from_slice(&product);
    }

    let tasks = outputs.into_iter().zip(starts.chunks_mut(size)).enumerate();
    for_each(tasks, 3.0 * (path.len() / d * size) as f64, |(): &mut (), (index, (out, tensor))| {
        let (mut step, mut partial, mut readout) = (vec![0.0; d], Vec::new(), Vec::new());
        let (paths, mut outputs) = ([stretch(index)], [out]);
        (0..paths[0].len() / d - 1).try_for_each(|row| {
            load_step(&mut step, &paths, row);
            if decay < 1.0 {
                for level in 1..=algebra.shape.depth() {
                    fade(&mut tensor[algebra.shape.level(level)], decay.powi(level as i32));
                }
            }
            algebra.extend(tensor, &step, Side::After, &mut partial);
            write_row(engine, tensor, &mut readout, &mut outputs, row)
        })
    })
}

/// A coefficient that has faded below the normal numbers becomes 0, since arithmetic there is slow.
#[inline]
fn fade(coefficients: &mut [f64], factor: f64) {
    for coefficient in coefficients {
        let faded = *coefficient * factor;
        *coefficient = if faded.abs() < f64::MIN_POSITIVE { 0.0 } else { faded };
    }
}
