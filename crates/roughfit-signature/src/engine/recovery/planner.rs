//! Choosing the words to carry, and an identity for each of the others.
//!
//! Trial errors are pushed through each identity. A word whose best identity magnifies them too
//! much is carried instead.

use roughfit_compute::{LANES, Lanes, Number, checkpoint, inverse_factorial};

use super::identities::{Identity, identities};
use super::{Limits, Recovery, Rule};
use crate::Shape;
use crate::engine::{Trie, unrolled};

/// The error allowed in an `f64` coefficient, against its scale: 1e-11, less a margin.
const F64_TOLERANCE: f64 = 7e-12;
/// A rule of the top level may magnify errors this much for `f64` results, and in proportion to
/// the tolerance for `f32`. It leaves the shapes of `unrolled` with just their Lyndon words.
const F64_GROWTH: f64 = 300.0;
/// A word gets this much less growth than one a letter longer, whose errors it feeds.
const LEVEL_MARGIN: f64 = 2.5;
/// The rounding of one term of an identity, against the error of a carried coefficient.
const TERM_ROUNDING: f64 = 0.2;

/// Errors relative to the coefficients of a straight line, `1 / n!`, in eight independent trials.
/// A carried word's error is 1 or -1.
struct Trials {
    shape: Shape,
    errors: Vec<Lanes>,
    /// The length of each word.
    lengths: Vec<u8>,
}

impl Trials {
    fn new(shape: Shape) -> Self {
        let lengths = (1..=shape.depth()).flat_map(|n| shape.level(n).map(move |_| n as u8));
        Self { shape, errors: Vec::with_capacity(shape.size()), lengths: lengths.collect() }
    }

    /// Signs that look random, from a hash of the word's index with SplitMix64's constants.
    fn signs(index: usize) -> Lanes {
        let mixed = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40;
        Lanes::from_fn(|trial| if bits >> trial & 1 == 1 { 1.0 } else { -1.0 })
    }

    /// The errors of the next word, if this identity gives it.
    fn push_through(&self, identity: &Identity) -> Lanes {
        let on_line = |index: u32| inverse_factorial(self.lengths[index as usize].into());
        let own = on_line(self.errors.len() as u32);
        let mut error = Lanes::default();
        let mut magnitude = 0.0;
        let mut add = |weight: f64, source: u32| {
            let source = &self.errors[source as usize];
            error = Lanes::from_fn(|trial| error.0[trial] + weight * source.0[trial]);
        };
        for &(a, b, weight) in &identity.products {
            let weight = weight * on_line(a) * on_line(b) / own;
            add(weight, a);
            add(weight, b);
            magnitude += weight.abs();
        }
        for &(anagram, weight) in &identity.anagrams {
            add(weight, anagram);
            magnitude += weight.abs();
        }
        let signs = Self::signs(self.errors.len() + self.shape.size());
        Lanes::from_fn(|trial| error.0[trial] + TERM_ROUNDING * magnitude * signs.0[trial])
    }
}

fn root_mean_square(errors: Lanes) -> f64 {
    (errors.0.iter().map(|error| error * error).sum::<f64>() / LANES as f64).sqrt()
}

impl Recovery {
    /// With `lyndon_top`, the other words of the top level are neither carried nor recovered.
    /// `epsilon` is that of the type in which results are stored.
    pub fn new(shape: Shape, lyndon_top: bool, epsilon: f64) -> Self {
        let tolerance = F64_TOLERANCE.max(epsilon / 4.0);
        let top_budget = F64_GROWTH * tolerance / F64_TOLERANCE;
        let depth = (shape.depth() - usize::from(lyndon_top)).max(1);
        let mut carried = vec![false; shape.size()];
        for index in shape.lyndon_indices() {
            carried[index as usize] = true;
        }
        close_under_prefixes(shape, &mut carried);
        let lyndon = carried.clone();

        let mut trials = Trials::new(shape);
        let mut rules = Vec::new();
        let mut terms = Identity::default();
        let mut growth = 1.0_f64;
        let mut word = Vec::new();
        let mut candidate = Identity::default();
        let mut chosen = Identity::default();
        for length in 1..=depth {
            let budget = top_budget / LEVEL_MARGIN.powi((shape.depth() - length) as i32);
            for index in shape.level(length) {
                checkpoint();
                let mut best: Option<Lanes> = None;
                let mut least = budget;
                if !carried[index] {
                    shape.spell(index, &mut word);
                    identities(shape, &word, &mut candidate, |identity| {
                        let errors = trials.push_through(identity);
                        if root_mean_square(errors) < least {
                            best = Some(errors);
                            least = root_mean_square(errors);
                            chosen.products.clone_from(&identity.products);
                            chosen.anagrams.clone_from(&identity.anagrams);
                        }
                    });
                }
                trials.errors.push(best.unwrap_or_else(|| Trials::signs(index)));
                if best.is_none() {
                    carried[index] = true;
                    continue;
                }
                growth = growth.max(least);
                rules.push(Rule {
                    target: index as u32,
                    products: chosen.products.len() as u16,
                    anagrams: chosen.anagrams.len() as u16,
                });
                terms.products.extend(&chosen.products);
                terms.anagrams.extend(&chosen.anagrams);
            }
        }
        close_under_prefixes(shape, &mut carried);
        let mut trie = Trie::dense(shape, |slot| carried[slot as usize]);
        if carried == lyndon {
            trie.unrolled = unrolled::kernel(shape);
        }
        let limits = Limits::new(depth, growth, tolerance);
        let mut recovery = Self { trie, rules, terms, depth, limits };
        recovery.drop_rules_of(&carried);
        recovery
    }

    /// Some words end up carried after all, as prefixes of others.
    fn drop_rules_of(&mut self, carried: &[bool]) {
        let all = std::mem::take(&mut self.terms);
        let mut products = all.products.as_slice();
        let mut anagrams = all.anagrams.as_slice();
        self.rules.retain(|rule| {
            let own_products = products.split_off(..rule.products.into()).unwrap_or_default();
            let own_anagrams = anagrams.split_off(..rule.anagrams.into()).unwrap_or_default();
            let is_needed = !carried[rule.target as usize];
            if is_needed {
                self.terms.products.extend(own_products);
                self.terms.anagrams.extend(own_anagrams);
            }
            is_needed
        });
    }
}

fn close_under_prefixes(shape: Shape, carried: &mut [bool]) {
    for index in (shape.channels()..carried.len()).rev() {
        carried[index / shape.channels() - 1] |= carried[index];
    }
}
