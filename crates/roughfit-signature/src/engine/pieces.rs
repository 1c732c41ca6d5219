//! One long path across lanes and threads, joined by Chen's identity.

use roughfit_compute::{LANES, lanes_to_rows, worth_threads, zeroed};

use super::reduction::{Reduction, Sample};
use super::{Engine, Scratch, schedule};
use crate::{Error, Real};

/// Cuts a path into eight pieces for each group. Neighbours share a point.
pub(super) fn cut<'a, T>(engine: &Engine, path: &'a [T], groups: usize) -> Vec<&'a [T]> {
    let (steps, count) = (engine.steps(path), groups * LANES);
    let start = |piece: usize| piece * steps / count * engine.channels;
    (0..count).map(|piece| &path[start(piece)..start(piece + 1) + engine.channels]).collect()
}

pub(super) fn signature<T: Real>(
    engine: &Engine,
    path: &[T],
    groups: usize,
    reduction: Option<&Reduction>,
    scratch: &mut Scratch,
) -> Result<Vec<f64>, Error> {
    join(engine, &cut(engine, path, groups), reduction, scratch)
}

/// Joins by halves, in an order that the number of threads does not affect.
fn join<T: Real>(
    engine: &Engine,
    pieces: &[&[T]],
    reduction: Option<&Reduction>,
    scratch: &mut Scratch,
) -> Result<Vec<f64>, Error> {
    let algebra = engine.tensor();
    if pieces.len() > LANES {
        let (left, right) = pieces.split_at(pieces.len() / LANES / 2 * LANES);
        let steps = pieces.len() / LANES * engine.steps(pieces[0]);
        let mut first = || join(engine, left, reduction, scratch);
        let second = || join(engine, right, reduction, &mut Scratch::default());
        let threads = worth_threads(schedule::step_cycles(engine) * steps as f64);
        let (left, right) = if threads { rayon::join(first, second) } else { (first(), second()) };
        let mut product = left?;
        algebra.multiply(&mut product, &right?);
        return Ok(product);
    }
    engine.walk(pieces, reduction, Sample::Pieces, &mut scratch.walker)?;
    let size = algebra.size();
    let mut tensors = zeroed(&[LANES, size])?;
    lanes_to_rows(&scratch.walker.state, &mut tensors.chunks_mut(size).collect::<Vec<_>>());
    let (product, rest) = tensors.split_at_mut(size);
    rest.chunks(size).for_each(|tensor| algebra.multiply(product, tensor));
    Ok(product.to_vec())
}
