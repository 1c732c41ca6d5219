//! The channels and depth of a truncated signature, and the place of each word in it.

use std::fmt;
use std::ops::Range;

use roughfit_compute::TooLarge;

use crate::{Basis, Error, Plan, Word};

/// Coefficients are indexed by `u32` in plans, and this many already take 17 GB.
const MAX_LEN: f64 = i32::MAX as f64;

/// `d` channels and depth `N`, which give `d + d^2 + ... + d^N` coefficients.
///
/// ```
/// use roughfit_signature::{Shape, Word};
///
/// let shape = Shape::new(2, 3)?;
/// assert_eq!((shape.size(), shape.level(2)), (14, 2..6));
/// assert_eq!(shape.index(&Word::from([1, 0]))?, 4);
/// assert_eq!(shape.lyndon_words().len(), 5);
/// assert!(Shape::new(10, 30).is_err());
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    channels: usize,
    depth: usize,
}

impl Shape {
    /// The greatest depth, and the longest word.
    pub const MAX_DEPTH: usize = 64;

    /// Checks that a signature of this shape has fewer than 2^31 coefficients.
    pub fn new(channels: usize, depth: usize) -> Result<Self, Error> {
        if channels == 0 {
            return Err(roughfit_path::Error::NoChannels.into());
        }
        if !(1..=Self::MAX_DEPTH).contains(&depth) {
            return Err(Error::Depth { depth });
        }
        let values = (0..depth).fold(0.0, |size, _| (size + 1.0) * channels as f64);
        if values > MAX_LEN {
            return Err(TooLarge { values, bytes: 8.0 * values }.into());
        }
        Ok(Self { channels, depth })
    }

    /// The number of channels.
    pub fn channels(self) -> usize {
        self.channels
    }

    /// The length of the longest words.
    pub fn depth(self) -> usize {
        self.depth
    }

    /// The number of coefficients.
    pub fn size(self) -> usize {
        self.level(self.depth).end
    }

    /// The indices of the words of one length. Panics unless that is from 1 to the depth.
    pub fn level(self, length: usize) -> Range<usize> {
        assert!((1..=self.depth).contains(&length), "there is no level {length}");
        let start = (1..length).fold(0, |size, _| (size + 1) * self.channels);
        start..(start + 1) * self.channels
    }

    /// The index of a word's coefficient.
    pub fn index(self, word: &Word) -> Result<usize, Error> {
        word.check(self.channels, self.depth)?;
        Ok(self.index_of(word.letters()))
    }

    /// The index of letters known to form a word of this shape.
    pub(crate) fn index_of(self, letters: &[usize]) -> usize {
        letters.iter().fold(0, |rank, letter| rank * self.channels + letter + 1) - 1
    }

    /// The word at an index, if there is one.
    pub fn word(self, index: usize) -> Option<Word> {
        (index < self.size()).then(|| {
            let mut letters = Vec::new();
            self.spell(index, &mut letters);
            Word::from(letters)
        })
    }

    /// Replaces `letters` by those of the word at `index`.
    pub(crate) fn spell(self, index: usize, letters: &mut Vec<usize>) {
        letters.clear();
        let mut rank = index + 1;
        while rank > 0 {
            letters.push((rank - 1) % self.channels);
            rank = (rank - 1) / self.channels;
        }
        letters.reverse();
    }

    /// All words, by length and then lexicographically.
    pub fn words(self) -> impl Iterator<Item = Word> {
        (0..).map_while(move |index| self.word(index))
    }

    /// The words that are smaller than all their rotations, by length and then lexicographically.
    pub fn lyndon_words(self) -> Vec<Word> {
        self.lyndon_indices().into_iter().filter_map(|index| self.word(index as usize)).collect()
    }

    /// The indices of the Lyndon words, rising, by Duval's successor rule.
    pub(crate) fn lyndon_indices(self) -> Vec<u32> {
        let (mut indices, mut word) = (Vec::new(), vec![0]);
        while !word.is_empty() {
            indices.push(self.index_of(&word) as u32);
            for repeated in 0..self.depth - word.len() {
                word.push(word[repeated]);
            }
            while word.pop_if(|letter| *letter == self.channels - 1).is_some() {}
            if let Some(letter) = word.last_mut() {
                *letter += 1;
            }
        }
        indices.sort_unstable();
        indices
    }

    /// The plan for log signatures in a basis or, without one, for signatures.
    ///
    /// ```
    /// use roughfit_signature::{Basis, Shape};
    ///
    /// assert_eq!(Shape::new(2, 3)?.plan(Some(Basis::Words))?.width(), 5);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn plan(self, basis: Option<Basis>) -> Result<Plan, Error> {
        match basis {
            Some(basis) => Plan::log_signature(self.channels, self.depth, basis),
            None => Plan::signature(self.channels, self.depth),
        }
    }

    pub(crate) fn check_same(self, other: Self) -> Result<(), Error> {
        if self == other { Ok(()) } else { Err(Error::Shapes { left: self, right: other }) }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} channels and depth {}", self.channels, self.depth)
    }
}
