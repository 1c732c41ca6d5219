//! Identities that give a word's coefficient from those of earlier words.

use crate::Shape;
use crate::brackets::merge;

/// Shuffles with more interleavings than this are not tried.
const MAX_INTERLEAVINGS: usize = 130;

/// `S(w) = sum of weight S(a) S(b) + sum of weight S(c)`, where each `c` is an anagram of `w`.
#[derive(Clone, Debug, Default)]
pub(super) struct Identity {
    pub products: Vec<(u32, u32, f64)>,
    pub anagrams: Vec<(u32, f64)>,
}

/// Offers every identity for `word` that needs only shorter or lexicographically smaller words.
pub(super) fn identities(
    shape: Shape,
    word: &[usize],
    identity: &mut Identity,
    mut offer: impl FnMut(&Identity),
) {
    if antipode(shape, word, identity) {
        offer(identity);
    }
    // A cut lies between Lyndon factors when its suffix is smaller than all longer suffixes.
    let mut smallest = word;
    for cut in 1..word.len() {
        if word[cut..] < *smallest {
            smallest = &word[cut..];
            if shuffle(shape, word, cut, identity) {
                offer(identity);
            }
        }
    }
}

/// A path followed by its reversal is trivial:
/// `sum over w = uv of (-1)^|u| S(reversed u) S(v) = 0`.
fn antipode(shape: Shape, word: &[usize], identity: &mut Identity) -> bool {
    let (n, d) = (word.len(), shape.channels());
    let reversed = |end: usize| word[..end].iter().rev().fold(0, |rank, c| rank * d + c + 1) - 1;
    let (own, mirror) = (shape.index_of(word), reversed(n));
    if mirror > own || (mirror == own && n % 2 == 1) {
        return false;
    }
    let factor = if mirror == own { 0.5 } else { 1.0 };
    let weight = |cut: usize| if cut % 2 == 1 { factor } else { -factor };
    let term = |cut| (reversed(cut) as u32, shape.index_of(&word[cut..]) as u32, weight(cut));
    identity.products.clear();
    identity.products.extend((1..n).map(term));
    identity.anagrams.clear();
    identity.anagrams.extend((mirror < own).then_some((mirror as u32, weight(n))));
    true
}

/// `S(u) S(v)` is the sum over the shuffles of `u` and `v`, of which `uv` is the largest.
fn shuffle(shape: Shape, word: &[usize], cut: usize, identity: &mut Identity) -> bool {
    fn interleave(u: &[usize], v: &[usize], rank: usize, d: usize, out: &mut Vec<(u32, f64)>) {
        if let ([a, u_rest @ ..], [b, v_rest @ ..]) = (u, v) {
            interleave(u_rest, v, rank * d + a + 1, d, out);
            interleave(u, v_rest, rank * d + b + 1, d, out);
        } else {
            let rank = u.iter().chain(v).fold(rank, |rank, letter| rank * d + letter + 1);
            out.push((rank as u32 - 1, 1.0));
        }
    }
    let (u, v) = word.split_at(cut);
    let interleavings = (1..=cut).fold(1.0, |count, k| count * (v.len() + k) as f64 / k as f64);
    if interleavings > MAX_INTERLEAVINGS as f64 {
        return false;
    }
    identity.anagrams.clear();
    interleave(u, v, 0, shape.channels(), &mut identity.anagrams);
    merge(&mut identity.anagrams);
    let own = shape.index_of(word) as u32;
    let Some((_, count)) = identity.anagrams.pop_if(|largest| largest.0 == own) else {
        return false;
    };
    identity.anagrams.iter_mut().for_each(|(_, weight)| *weight /= -count);
    identity.products.clear();
    identity.products.push((shape.index_of(u) as u32, shape.index_of(v) as u32, 1.0 / count));
    true
}
