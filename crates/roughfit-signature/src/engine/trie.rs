//! A prefix-closed set of words, laid out as the jobs of one block of steps.

use crate::{Shape, Word};

/// The most leaves whose sums fit in registers beside their parent's values.
pub(super) const MAX_LEAVES: usize = 12;

/// One word's work. Jobs come in depth-first order, so a word's parent is the latest job one
/// level up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Job {
    pub slot: u32,
    pub letter: u32,
    /// The word's length.
    pub depth: u8,
    /// How many letters the longest word above this one adds.
    pub height: u8,
    /// A word of height 1 takes a run of its children along: these have consecutive letters and
    /// slots. It has one job for each run.
    pub leaves: u8,
    pub leaf_letter: u32,
    pub leaf_slot: u32,
    /// False if the next job is for the same word, and so needs its coefficient unchanged.
    pub last: bool,
}

#[derive(Debug)]
pub(crate) struct Trie {
    pub(super) jobs: Vec<Job>,
    pub channels: usize,
    pub slots: usize,
    /// The length of the longest word.
    pub(super) depth: usize,
    /// Only slots below this have jobs; no other coefficient feeds another.
    pub(super) inner_slots: usize,
    /// Straight-line code that does the same as the jobs.
    pub(super) unrolled: Option<super::unrolled::Kernel>,
}

/// A word's last letter and its slot.
type Child = (u32, u32);

impl Trie {
    /// `children` lists the words one letter longer than a slot's (or the empty word), by letter.
    pub(super) fn new(
        channels: usize,
        slots: usize,
        children: impl Fn(Option<u32>) -> Vec<Child>,
    ) -> Self {
        let mut jobs = Vec::new();
        let heights = children(None).into_iter().map(|child| push(&mut jobs, child, 1, &children));
        let depth = heights.max().map_or(0, |height| usize::from(height) + 1);
        let inner_slots = jobs.iter().map(|job| job.slot as usize + 1).max().unwrap_or(0);
        Self { jobs, channels, slots, depth, inner_slots, unrolled: None }
    }

    /// The `carried` words of a tensor, each in the slot of its index.
    pub(super) fn dense(shape: Shape, carried: impl Fn(u32) -> bool) -> Self {
        let size = shape.size();
        Self::new(shape.channels(), size, |parent| {
            dense_children(shape.channels(), size, parent).filter(|c| carried(c.1)).collect()
        })
    }

    /// For each slot, `factor` to the power of its word's length.
    pub fn dilation(&self, factor: f64) -> Vec<f64> {
        let mut powers = vec![0.0; self.slots];
        for job in &self.jobs {
            let power = factor.powi(job.depth.into());
            powers[job.slot as usize] = power;
            powers[job.leaf_slot as usize..][..job.leaves.into()].fill(power * factor);
        }
        powers
    }

    /// The steps of the longest of some paths, given as (point, channel).
    pub(super) fn most_steps<T>(&self, paths: &[&[T]]) -> usize {
        paths.iter().map(|path| path.len() / self.channels - 1).max().unwrap_or(0)
    }

    /// Words in order that include all their prefixes, each in the slot of its position.
    pub fn of_words(channels: usize, words: &[Word]) -> Self {
        Self::new(channels, words.len(), |parent| {
            let stem = parent.map_or(Word::default(), |slot| words[slot as usize].clone());
            let bound = |letter| {
                let child = stem.then(letter);
                words.partition_point(|word| *word < child)
            };
            let child =
                |slot: usize| (words[slot].letters()[stem.letters().len()] as u32, slot as u32);
            (bound(0)..bound(channels)).map(child).collect()
        })
    }
}

/// The children of a word of a tensor with `size` coefficients.
pub(super) fn dense_children(
    channels: usize,
    size: usize,
    parent: Option<u32>,
) -> impl Iterator<Item = Child> {
    let first = parent.map_or(0, |slot| (slot as usize + 1) * channels);
    (0..).zip(first..size.min(first + channels)).map(|(letter, slot)| (letter, slot as u32))
}

/// Appends the jobs of a word and those above it, and returns its height.
fn push(
    jobs: &mut Vec<Job>,
    (letter, slot): Child,
    depth: u8,
    children: &impl Fn(Option<u32>) -> Vec<Child>,
) -> u8 {
    let (position, above) = (jobs.len(), children(Some(slot)));
    let mut job = Job { slot, letter, depth, last: true, ..Job::default() };
    jobs.push(job);
    let heights = above.iter().map(|&child| push(jobs, child, depth + 1, children) + 1);
    job.height = heights.max().unwrap_or(0);
    jobs[position] = job;
    if job.height == 1 {
        jobs.truncate(position);
        for run in above.chunk_by(|a, b| (a.0 + 1, a.1 + 1) == *b) {
            for part in run.chunks(run.len().div_ceil(run.len().div_ceil(MAX_LEAVES))) {
                let (leaves, (leaf_letter, leaf_slot)) = (part.len() as u8, part[0]);
                let last = part.last() == above.last();
                jobs.push(Job { leaves, leaf_letter, leaf_slot, last, ..job });
            }
        }
    }
    job.height
}
