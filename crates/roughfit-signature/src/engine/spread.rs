//! One path with a large signature across lanes and threads: each lane takes the words that
//! start with one prefix.
//!
//! A lane sees the path with its prefix's letters copied to extra channels. Then all lanes carry
//! the same words: those extra letters in turn, followed by any word of the real channels.

use std::ops::Range;

use roughfit_compute::{LANES, Lanes, Number, for_each, lanes_to_rows, vectorized, zeroed};

use super::checkpoints::Reverser;
use super::increments::{Increments, blocks};
use super::trie::{Trie, dense_children};
use super::{Engine, Walker, schedule};
use crate::{Error, Real, Shape};

/// Each task of a gradient keeps a whole one, so there are few.
const MAX_GRADIENTS: usize = 8;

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
        let letters = prefixes(shape, prefix, group);
        walker.restart(trie)?;
        for steps in blocks(steps, trie.channels) {
            load(&mut walker.increments, (path, shape.channels()), &letters, steps);
            walker.advance(trie, true);
        }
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

/// Writes the gradient by step, given the cotangent of the whole tensor. Each group of prefixes
/// has a gradient problem of its own, and their gradients add up.
pub(super) fn vjp<T: Real>(
    engine: &Engine,
    path: &[T],
    prefix: usize,
    seed: &[f64],
    by_step: &mut [f64],
) -> Result<(), Error> {
    let (algebra, steps) = (engine.tensor(), engine.steps(path));
    let (shape, d, stems) = (algebra.shape, engine.channels, algebra.level(prefix));
    let trie = engine.spread_tries[prefix].get_or_init(|| trie(shape, prefix));
    let groups = stems.len().div_ceil(LANES);
    let tasks = groups.min(MAX_GRADIENTS);
    let mut sums: Vec<f64> = zeroed(&[tasks, by_step.len()])?;
    let cycles = 4.0 * schedule::spread_cycles(shape, prefix, steps);
    let parts = sums.chunks_mut(by_step.len().max(1)).enumerate();
    for_each(parts, cycles, |reverser: &mut Reverser, (task, sum)| {
        for group in task * groups / tasks..(task + 1) * groups / tasks {
            let (letters, lanes) =
                (prefixes(shape, prefix, group), LANES.min(stems.len() - group * LANES));
            let (stem, above) = reverser.seeds(trie)?.split_at_mut(prefix);
            for length in 1..=shape.depth() - prefix {
                let (level, own) = (algebra.level(prefix + length), algebra.level(length));
                let rows = seed[level].chunks(own.len()).skip(group * LANES).take(lanes);
                Lanes::read_rows(rows, &mut above[own]);
            }
            // A short word lies under many prefixes, and counts for the first of them.
            for (last, out) in stem.iter_mut().enumerate() {
                let is_first = |word: &[usize]| word[last + 1..].iter().all(|&letter| letter == 0);
                let own = |word: &[usize]| {
                    if is_first(word) { seed[shape.index_of(&word[..=last])] } else { 0.0 }
                };
                *out = Lanes::from_fn(|lane| own(&letters[lane]));
            }
            let load =
                |increments: &mut Increments, steps| load(increments, (path, d), &letters, steps);
            reverser.reverse(trie, steps, &load, &mut |steps, bars| {
                for (t, out) in sum[steps.start * d..steps.end * d].chunks_mut(d).enumerate() {
                    for (out, series) in out.iter_mut().zip(bars) {
                        *out += series[t].0[..lanes].iter().sum::<f64>();
                    }
                    for (word, lane) in letters.iter().zip(0..lanes) {
                        word.iter()
                            .zip(&bars[d..])
                            .for_each(|(&letter, series)| out[letter] += series[t].0[lane]);
                    }
                }
            })?;
        }
        Ok::<_, Error>(())
    })?;
    for sum in sums.chunks(by_step.len().max(1)) {
        by_step.iter_mut().zip(sum).for_each(|(out, term)| *out += term);
    }
    Ok(())
}

/// The prefix of each lane of a group. Spare lanes repeat the last one.
fn prefixes(shape: Shape, prefix: usize, group: usize) -> [Vec<usize>; LANES] {
    let (stems, mut letters): (_, [Vec<usize>; LANES]) = (shape.level(prefix), Default::default());
    for (word, index) in letters.iter_mut().zip(stems.start + group * LANES..) {
        shape.spell(index.min(stems.end - 1), word);
    }
    letters
}

fn load<T: Real>(
    increments: &mut Increments,
    (path, d): (&[T], usize),
    prefixes: &[Vec<usize>; LANES],
    steps: Range<usize>,
) {
    let (shared, own) = increments.resize(d + prefixes[0].len(), steps.len()).split_at_mut(d);
    vectorized!(|_| for (t, step) in steps.enumerate() {
        let (from, to) = (&path[step * d..][..d], &path[(step + 1) * d..][..d]);
        let increment = |channel: usize| to[channel].to_f64() - from[channel].to_f64();
        for (channel, out) in shared.iter_mut().enumerate() {
            out[t] = Lanes([increment(channel); LANES]);
        }
        for (position, out) in own.iter_mut().enumerate() {
            for (out, word) in out[t].0.iter_mut().zip(prefixes) {
                *out = increment(word[position]);
            }
        }
    });
}
