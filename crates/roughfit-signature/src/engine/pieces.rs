//! One long path across lanes and threads, joined by Chen's identity.

use roughfit_compute::{LANES, lanes_to_rows, worth_threads, zeroed};

use super::recovery::Recovery;
use super::{Engine, Scratch, Walker, schedule};
use crate::{Error, Real};

/// One of `count` pieces of a path. Neighbours share a point.
pub(super) fn piece<'a, T>(engine: &Engine, path: &'a [T], index: usize, count: usize) -> &'a [T] {
    let start = |index: usize| index * engine.steps(path) / count * engine.channels;
    &path[start(index)..start(index + 1) + engine.channels]
}

/// Cuts a path into eight pieces for each group.
pub(super) fn cut<'a, T>(engine: &Engine, path: &'a [T], groups: usize) -> Vec<&'a [T]> {
    let count = groups * LANES;
    (0..count).map(|index| piece(engine, path, index, count)).collect()
}

/// Leaves the coefficients of eight pieces in the walker's state. Returns the recovery if it was
/// used, which it is unless it leaves some piece in doubt.
pub(super) fn walk<'a, T: Real>(
    engine: &Engine,
    pieces: &[&[T]],
    recovery: Option<&'a Recovery>,
    walker: &mut Walker,
) -> Result<Option<&'a Recovery>, Error> {
    if let Some(recovery) = recovery
        && recovery.walk(pieces, LANES, walker)?.is_empty()
    {
        return Ok(Some(recovery));
    }
    walker.walk(engine.trie(), pieces)?;
    Ok(None)
}

pub(super) fn signature<T: Real>(
    engine: &Engine,
    path: &[T],
    groups: usize,
    recovery: Option<&Recovery>,
    scratch: &mut Scratch,
) -> Result<Vec<f64>, Error> {
    join(engine, &cut(engine, path, groups), recovery, scratch)
}

/// Joins by halves, in an order that the number of threads does not affect.
fn join<T: Real>(
    engine: &Engine,
    pieces: &[&[T]],
    recovery: Option<&Recovery>,
    scratch: &mut Scratch,
) -> Result<Vec<f64>, Error> {
    let algebra = engine.tensor();
    if pieces.len() > LANES {
        let (left, right) = pieces.split_at(pieces.len() / LANES / 2 * LANES);
        let steps = pieces.len() / LANES * engine.steps(pieces[0]);
        let mut first = || join(engine, left, recovery, scratch);
        let second = || join(engine, right, recovery, &mut Scratch::default());
        let threads = worth_threads(schedule::step_cycles(engine) * steps as f64);
        let (left, right) = if threads { rayon::join(first, second) } else { (first(), second()) };
        let mut product = left?;
        algebra.multiply(&mut product, &right?);
        return Ok(product);
    }
    walk(engine, pieces, recovery, &mut scratch.walker)?;
    let size = algebra.size();
    let mut tensors = zeroed(&[LANES, size])?;
    lanes_to_rows(&scratch.walker.state, &mut tensors.chunks_mut(size).collect::<Vec<_>>());
    let (product, rest) = tensors.split_at_mut(size);
    rest.chunks(size).for_each(|tensor| algebra.multiply(product, tensor));
    Ok(product.to_vec())
}
