//! One path with a large signature across lanes and threads: each lane takes the words that
//! start with one prefix.
//!
//! A lane sees the path with its prefix's letters copied to extra channels. Then all lanes carry
//! the same words: those extra letters in turn, followed by any word of the real channels.

use roughfit_compute::{LANES, Lanes, Number, for_each, lanes_to_rows, zeroed};

use super::increments::blocks;
use super::trie::{Trie, dense_children};
use super::{Engine, Walker, schedule};
use crate::{Error, Real, Shape};

/// The prefix takes the first slots, and the tensor of what follows it takes the rest.
fn trie(shape: Shape, prefix: usize) -> Trie {
    let (d, size) = (shape.channels(), shape.level(shape.depth() - prefix).end);
    let stem = prefix as u32;
    Trie::new(d + prefix, prefix + size, |parent| match parent.map_or(0, |slot| slot + 1) {
        next if next < stem => vec![(d as u32 + next, next)],
        next => dense_children(d, size, next.checked_sub(stem + 1))
            .map(|(letter, slot)| (letter, slot + stem))
            .collect(),
    })
}

pub(super) fn signature<T: Real>(
    engine: &Engine,
    path: &[T],
    prefix: usize,
) -> Result<Vec<f64>, Error> {
    let algebra = engine.tensor();
    let (shape, steps) = (algebra.shape, engine.steps(path));
    let trie = engine.spread_tries[prefix].get_or_init(|| trie(shape, prefix));
    let stems = algebra.level(prefix);
    let mut tensor = zeroed(&[algebra.size()])?;
    let (low, mut high) = tensor.split_at_mut(stems.end);

    // Each group of eight prefixes owns a run of every higher level.
    let mut runs: Vec<Vec<&mut [f64]>> = (0..stems.len().div_ceil(LANES)).map(|_| vec![]).collect();
    for length in 1..=shape.depth() - prefix {
        let level = high.split_off_mut(..algebra.level(prefix + length).len()).unwrap_or_default();
        let parts = level.chunks_mut(LANES * algebra.level(length).len());
        runs.iter_mut().zip(parts).for_each(|(runs, part)| runs.push(part));
    }
    let mut stem_values = vec![Lanes::default(); runs.len() * prefix];
    let tasks = runs.into_iter().zip(stem_values.chunks_mut(prefix)).enumerate();
    let cycles = schedule::spread_cycles(shape, prefix, steps);
    for_each(tasks, cycles, |walker: &mut Walker, (group, (runs, stem_values))| {
        let mut letters: [Vec<usize>; LANES] = Default::default();
        for (word, index) in letters.iter_mut().zip(stems.start + group * LANES..) {
            shape.spell(index.min(stems.end - 1), word);
        }
        walk(walker, trie, path, &letters)?;
        let (stem, above) = walker.state.split_at(prefix);
        stem_values.copy_from_slice(stem);
        for (run, level) in runs.into_iter().zip((1..).map(|length| algebra.level(length))) {
            let mut rows: Vec<_> = run.chunks_mut(level.len()).collect();
            lanes_to_rows(&above[level], &mut rows);
        }
        Ok::<_, Error>(())
    })?;

    let mut word = Vec::new();
    for (rank, index) in stems.enumerate() {
        shape.spell(index, &mut word);
        for (last, value) in stem_values[rank / LANES * prefix..][..prefix].iter().enumerate() {
            low[shape.index_of(&word[..=last])] = value.lane(rank % LANES);
        }
    }
    Ok(tensor)
}

fn walk<T: Real>(
    walker: &mut Walker,
    trie: &Trie,
    path: &[T],
    prefixes: &[Vec<usize>; LANES],
) -> Result<(), Error> {
    let d = trie.channels - prefixes[0].len();
    walker.restart(trie)?;
    for steps in blocks(path.len() / d - 1, trie.channels) {
        let (shared, own) = walker.increments.resize(trie.channels, steps.len()).split_at_mut(d);
        for (t, step) in steps.enumerate() {
            for ((out, from), to) in
                shared.iter_mut().zip(&path[step * d..]).zip(&path[(step + 1) * d..])
            {
                out[t] = Lanes::splat(to.to_f64() - from.to_f64());
            }
            for (position, out) in own.iter_mut().enumerate() {
                out[t] = Lanes::from_fn(|lane| shared[prefixes[lane][position]][t].lane(0));
            }
        }
        walker.advance(trie, true);
    }
    Ok(())
}
