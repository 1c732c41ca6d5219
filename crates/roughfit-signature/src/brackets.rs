//! The Lyndon brackets, expanded into words.

use roughfit_compute::simd::Simd;
use roughfit_compute::{Number, checkpoint, require_memory, vectorized};

use crate::{Error, Shape};

/// The expansions may hold this many terms, counted before they merge: enough for two channels
/// at depth 16.
const MAX_TERMS: f64 = 3e8;
/// Merging leaves about one in this many, where there are enough for memory to matter.
const MERGED: usize = 4;

/// A sparse vector: indices, rising, with their whole-number weights.
type Terms = Vec<(u32, f64)>;

/// The bracket of a Lyndon word is that word plus larger words, so reading a Lie element at the
/// Lyndon words is a unit triangular map of its bracket coordinates.
#[derive(Debug)]
pub(crate) struct Brackets {
    /// Each Lyndon word's bracket, by tensor index.
    expansions: Vec<Terms>,
    /// The off-diagonal entries (bracket, Lyndon word, weight), ordered by bracket.
    triangle: Vec<(u32, u32, f64)>,
}

impl Brackets {
    pub fn new(shape: Shape, lyndon: &[u32]) -> Result<Self, Error> {
        let values = lyndon.len() as f64 * 2_f64.powi(shape.depth() as i32 - 1);
        if shape.channels() > 1 && values > MAX_TERMS {
            let setting = "for the brackets basis, the Lyndon words times 2^(depth - 1)";
            return Err(Error::setting(setting, "at most 3e8", values));
        }
        if shape.channels() > 1 {
            require_memory::<(u32, f64)>(&[values as usize / MERGED])?;
        }
        let find = |index: usize| lyndon.binary_search(&(index as u32)).ok();
        let (mut expansions, mut triangle) = (Vec::<Terms>::new(), Vec::new());
        let mut word = Vec::new();
        for (bracket, &index) in lyndon.iter().enumerate() {
            checkpoint();
            shape.spell(index as usize, &mut word);
            // The standard factorisation takes the longest proper suffix that is a Lyndon word.
            let factors = (1..word.len()).find_map(|cut| {
                let right = find(shape.index_of(&word[cut..]))?;
                Some(((find(shape.index_of(&word[..cut]))?, cut), (right, word.len() - cut)))
            });
            let terms = factors.map_or(vec![(index, 1.0)], |((u, u_len), (v, v_len))| {
                commutator(shape, (&expansions[u], u_len), (&expansions[v], v_len))
            });
            triangle.extend(terms[1..].iter().filter_map(|&(index, weight)| {
                Some((bracket as u32, find(index as usize)? as u32, weight))
            }));
            expansions.push(terms);
        }
        Ok(Self { expansions, triangle })
    }

    /// Turns values at the Lyndon words into bracket coordinates.
    pub fn solve<N: Number>(&self, values: &mut [N]) {
        vectorized!(|simd| for &(bracket, word, weight) in &self.triangle {
            subtract(simd, values, word, weight, bracket);
        });
    }

    /// The transpose of [`Self::solve`].
    pub fn solve_transposed(&self, values: &mut [f64]) {
        vectorized!(|simd| for &(bracket, word, weight) in self.triangle.iter().rev() {
            subtract(simd, values, bracket, weight, word);
        });
    }

    /// Makes the `tensor`, of `size` coefficients, that has these bracket coordinates.
    pub fn expand<N: Number>(&self, coordinates: &[N], size: usize, tensor: &mut Vec<N>) {
        tensor.clear();
        tensor.resize(size, N::zeroed());
        vectorized!(|simd| for (terms, coordinate) in self.expansions.iter().zip(coordinates) {
            for &(index, weight) in terms {
                let out = &mut tensor[index as usize];
                *out = coordinate.mul_add(simd, N::splat(weight), *out);
            }
        });
    }
}

#[inline(always)]
fn subtract<S: Simd, N: Number>(simd: S, values: &mut [N], target: u32, weight: f64, source: u32) {
    let (target, source) = (target as usize, source as usize);
    values[target] = values[source].mul_add(simd, N::splat(-weight), values[target]);
}

/// `uv - vu`, where each factor comes with the length of its words.
fn commutator(shape: Shape, u: (&Terms, usize), v: (&Terms, usize)) -> Terms {
    let mut terms = Vec::new();
    for ((left, _), (right, length), sign) in [(u, v, 1.0), (v, u, -1.0)] {
        let shift = shape.level(length).len() as u32;
        for &(a, a_weight) in left {
            terms.extend(right.iter().map(|&(b, w)| ((a + 1) * shift + b, sign * a_weight * w)));
        }
    }
    merge(&mut terms);
    terms.shrink_to_fit();
    terms
}

/// Sorts terms by index, adds up those with the same one, and drops zeros.
pub(crate) fn merge(terms: &mut Terms) {
    terms.sort_by_key(|&(index, _)| index);
    terms.dedup_by(|next, kept| {
        let same = next.0 == kept.0;
        if same {
            kept.1 += next.1;
        }
        same
    });
    terms.retain(|&(_, weight)| weight != 0.0);
}
