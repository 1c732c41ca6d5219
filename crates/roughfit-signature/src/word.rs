//! Words of channels.

use std::cmp::Ordering;
use std::fmt;

use roughfit_compute::TooLarge;

use crate::{Error, Shape};

/// A weighted truncation may select this many words.
const MAX_WORDS: usize = 1 << 22;

/// A sequence of channels, counted from 0. Words are ordered by length, then lexicographically.
///
/// ```
/// use roughfit_signature::Word;
///
/// let word = Word::from([0, 0, 1]);
/// assert_eq!(word.name(&["t", "W"]), "t.t.W");
/// assert_eq!(word.to_string(), "(1,1,2)"); // as in papers, from 1
/// assert!(word.is_lyndon());
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(Vec<usize>);

impl Word {
    /// The channels, first to last.
    pub fn letters(&self) -> &[usize] {
        &self.0
    }

    /// The channels' names joined by dots. A channel with no name shows its number, from 1.
    pub fn name(&self, channels: &[impl AsRef<str>]) -> String {
        let name = |&letter: &usize| match channels.get(letter) {
            Some(name) => name.as_ref().to_owned(),
            None => letter.saturating_add(1).to_string(),
        };
        self.0.iter().map(name).collect::<Vec<_>>().join(".")
    }

    /// Whether the word is lexicographically smaller than each of its proper suffixes.
    pub fn is_lyndon(&self) -> bool {
        !self.0.is_empty() && (1..self.0.len()).all(|cut| self.0[..] < self.0[cut..])
    }

    /// The words whose letters' weights sum to at most `limit`, in order: an anisotropic
    /// truncation. There may be 4 million.
    ///
    /// ```
    /// use roughfit_signature::Word;
    ///
    /// // Time counts twice as much as Brownian motion.
    /// let words = Word::weighted(&[2.0, 1.0], 2.0)?;
    /// assert_eq!(words, [Word::from([0]), Word::from([1]), Word::from([1, 1])]);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn weighted(weights: &[f64], limit: f64) -> Result<Vec<Self>, Error> {
        if let Some(&bad) = weights.iter().chain([&limit]).find(|w| !(w.is_finite() && **w > 0.0)) {
            return Err(Error::setting(
                "each weight, and their limit,",
                "positive and finite",
                bad,
            ));
        }
        // Sums such as 0.1 + 0.2 must count as 0.3.
        let limit = limit * (1.0 + 1e-12);
        let mut lightest: Vec<usize> = (0..weights.len()).collect();
        lightest.sort_by(|&a, &b| weights[a].total_cmp(&weights[b]));
        let mut found = vec![(Self::default(), 0.0)];
        let mut next = 0;
        while let Some((word, weight)) = found.get(next).cloned() {
            let fitting = lightest.iter().take_while(|&&letter| weight + weights[letter] <= limit);
            found.extend(fitting.map(|&letter| (word.then(letter), weight + weights[letter])));
            if word.0.len() > Shape::MAX_DEPTH {
                return Err(Error::Depth { depth: word.0.len() });
            }
            if found.len() > MAX_WORDS {
                let values = found.len() as f64;
                return Err(TooLarge { values, bytes: 128.0 * values }.into());
            }
            next += 1;
        }
        let mut words: Vec<Self> = found.into_iter().skip(1).map(|(word, _)| word).collect();
        words.sort_unstable();
        Ok(words)
    }

    /// The words that do not end in channel 0: `d^N - 1` of them.
    ///
    /// When that channel is time and all paths last equally long, these and a constant span the
    /// same functions as the whole signature, with no redundancy.
    ///
    /// ```
    /// use roughfit_signature::{Shape, Word};
    ///
    /// assert_eq!(Word::non_redundant(Shape::new(2, 6)?).len(), 63);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn non_redundant(shape: Shape) -> Vec<Self> {
        shape.words().filter(|word| word.0.last() != Some(&0)).collect()
    }

    /// This word with one more letter.
    pub fn then(&self, letter: usize) -> Self {
        Self([&self.0[..], &[letter]].concat())
    }

    pub(crate) fn check(&self, channels: usize, depth: usize) -> Result<(), Error> {
        if (1..=depth).contains(&self.0.len()) && self.0.iter().all(|&letter| letter < channels) {
            return Ok(());
        }
        Err(Error::Word { word: self.clone(), channels, depth })
    }
}

impl<Letters: Into<Vec<usize>>> From<Letters> for Word {
    fn from(letters: Letters) -> Self {
        Self(letters.into())
    }
}

impl Ord for Word {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.len(), &self.0).cmp(&(other.0.len(), &other.0))
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({})", self.name(&[] as &[&str]).replace('.', ","))
    }
}
