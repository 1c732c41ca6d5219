//! Linear functionals on signatures.

use std::collections::BTreeMap;

use crate::{Error, Real, Signature, Word};

/// A linear combination of words. The empty word stands for the constant 1.
///
/// Products of functionals are again linear: `<f, S> <g, S> = <f.shuffle(g), S>` for the
/// signature `S` of any path.
///
/// ```
/// use roughfit_signature::{Functional, PathView, signature};
///
/// let s = signature(PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?, 2)?;
/// let (x, y) = (Functional::word([0]), Functional::word([1]));
/// assert_eq!(x.shuffle(&y).pair(&s)?, x.pair(&s)? * y.pair(&s)?);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Functional(BTreeMap<Word, f64>);

impl Functional {
    /// The functional that reads one coefficient.
    pub fn word(word: impl Into<Word>) -> Self {
        Self::from_iter([(word.into(), 1.0)])
    }

    /// The words in order, with their weights.
    pub fn terms(&self) -> impl Iterator<Item = (&Word, f64)> {
        self.0.iter().map(|(word, &weight)| (word, weight))
    }

    /// `sum over w of weight(w) S(w)`. A word that the signature lacks is an error.
    pub fn pair<T: Real>(&self, signature: &Signature<T>) -> Result<f64, Error> {
        self.terms().map(|(word, weight)| Ok(weight * signature.get(word)?.to_f64())).sum()
    }

    /// The shuffle product: all interleavings of a word of each, with multiplicity.
    pub fn shuffle(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for (left, a) in self.terms() {
            for (right, b) in other.terms() {
                let words = shuffle_words(left.letters(), right.letters());
                product.extend(words.0.into_iter().map(|(word, count)| (word, a * b * count)));
            }
        }
        product
    }

    fn then(&self, letter: usize) -> impl Iterator<Item = (Word, f64)> {
        self.terms().map(move |(word, weight)| (word.then(letter), weight))
    }
}

/// `ua sh vb = (u sh vb)a + (ua sh v)b`, tabulated over prefixes so that equal words merge early.
fn shuffle_words(left: &[usize], right: &[usize]) -> Functional {
    let mut row: Vec<_> = (0..=right.len()).map(|end| Functional::word(&right[..end])).collect();
    for &a in left {
        row[0] = row[0].then(a).collect();
        for (end, &b) in right.iter().enumerate() {
            row[end + 1] = row[end + 1].then(a).chain(row[end].then(b)).collect();
        }
    }
    row.swap_remove(right.len())
}

/// Weights of the same word add up.
impl Extend<(Word, f64)> for Functional {
    fn extend<I: IntoIterator<Item = (Word, f64)>>(&mut self, terms: I) {
        for (word, weight) in terms {
            *self.0.entry(word).or_default() += weight;
        }
    }
}

impl FromIterator<(Word, f64)> for Functional {
    fn from_iter<I: IntoIterator<Item = (Word, f64)>>(terms: I) -> Self {
        let mut functional = Self::default();
        functional.extend(terms);
        functional
    }
}
