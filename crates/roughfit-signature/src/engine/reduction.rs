//! Carrying few words along the path, and recovering the rest once at its end.
//!
//! The Lyndon words determine the signature, but recovery magnifies rounding errors. Two guards
//! keep the accuracy bound. When planning, trial errors are pushed through each identity, and a
//! word whose best identity magnifies them too much is carried instead. When running, recovery is
//! abandoned if the paths make a coefficient far smaller than the terms that give it, as a large
//! jump in one channel does.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, Number, inverse_factorial, vectorized};

use super::rules::{Identity, identities};
use super::trie::Trie;
use crate::Shape;

/// The relative error of a carried coefficient after a few thousand steps.
const CARRIED_ERROR: f64 = 1e-15;
/// The promised relative error of `f64` results.
const F64_TOLERANCE: f64 = 1e-11;
/// Planning spends this share of the tolerance; the rest covers unlucky paths.
const PLANNED_SHARE: f64 = 0.03;
/// When running, the worst of the lanes may be this much worse than the estimate.
const RUNNING_MARGIN: f64 = 4.0;
/// A word gets this much less of the budget than one a letter longer, whose errors it feeds.
const LEVEL_MARGIN: f64 = 2.5;

/// What the lanes hold, which decides how they show a coefficient's typical size.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sample {
    Paths,
    Pieces,
}

#[derive(Debug)]
struct Rule {
    target: u32,
    products: u16,
    anagrams: u16,
    /// The result is accurate if it is at least this share of its terms' absolute sum.
    floor: f64,
}

#[derive(Debug)]
pub(super) struct Reduction {
    pub trie: Trie,
    rules: Vec<Rule>,
    /// The terms of all rules, in order.
    terms: Identity,
}

/// Errors relative to the coefficients of a straight line, `1 / n!`, in eight independent trials.
/// A straight line is the worst ordinary case: its products exceed its coefficients the most.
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

    /// Signs that look random, from a multiplicative hash of the word's index.
    fn fresh(index: usize) -> Lanes {
        let mixed = (index as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let bits = (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 40;
        Lanes::from_fn(|trial| if bits >> trial & 1 == 1 { 1.0 } else { -1.0 })
    }

    /// The errors of the next word by an identity, their size, and the terms' absolute sum.
    fn push_through(&self, identity: &Identity) -> (Lanes, f64, f64) {
        let line = |index: u32| inverse_factorial(self.lengths[index as usize].into());
        let own = line(self.errors.len() as u32);
        let (mut error, mut magnitude) = (Lanes::default(), 0.0);
        let mut add = |weight: f64, source: u32| {
            let source = &self.errors[source as usize];
            error = Lanes::from_fn(|trial| error.0[trial] + weight * source.0[trial]);
        };
        for &(a, b, weight) in &identity.products {
            let weight = weight * line(a) * line(b) / own;
            add(weight, a);
            add(weight, b);
            magnitude += weight.abs();
        }
        for &(anagram, weight) in &identity.anagrams {
            add(weight, anagram);
            magnitude += weight.abs();
        }
        let rounding = Self::fresh(self.errors.len() + self.shape.size());
        let error = Lanes::from_fn(|trial| error.0[trial] + 0.2 * magnitude * rounding.0[trial]);
        let size = (error.0.iter().map(|e| e * e).sum::<f64>() / LANES as f64).sqrt();
        (error, size, magnitude)
    }
}

impl Reduction {
    /// With `lyndon_top`, the other words of the top level are neither carried nor recovered.
    /// `epsilon` is that of the type in which results are stored.
    pub fn new(shape: Shape, lyndon_top: bool, epsilon: f64) -> Self {
        let tolerance = F64_TOLERANCE.max(epsilon / 4.0);
        let mut carried = vec![false; shape.size()];
        for index in shape.lyndon_indices() {
            carried[index as usize] = true;
        }
        close_under_prefixes(shape, &mut carried);
        let (lyndon, depth) = (carried.clone(), shape.depth() - usize::from(lyndon_top));
        let (mut trials, mut word) = (Trials::new(shape), Vec::new());
        let (mut rules, mut terms) = (Vec::new(), Identity::default());
        let (mut candidate, mut chosen) = (Identity::default(), Identity::default());
        for length in 1..=depth {
            let budget = PLANNED_SHARE * tolerance
                / CARRIED_ERROR
                / LEVEL_MARGIN.powi((shape.depth() - length) as i32);
            for index in shape.level(length) {
                let mut best: Option<(Lanes, f64, f64)> = None;
                if !carried[index] {
                    shape.spell(index, &mut word);
                    identities(shape, &word, &mut candidate, |identity| {
                        let trial = trials.push_through(identity);
                        if trial.1 < best.map_or(budget, |best| best.1) {
                            best = Some(trial);
                            chosen.products.clone_from(&identity.products);
                            chosen.anagrams.clone_from(&identity.anagrams);
                        }
                    });
                }
                trials.errors.push(best.map_or_else(|| Trials::fresh(index), |best| best.0));
                let Some((_, growth, magnitude)) = best else {
                    carried[index] = true;
                    continue;
                };
                rules.push(Rule {
                    target: index as u32,
                    products: chosen.products.len() as u16,
                    anagrams: chosen.anagrams.len() as u16,
                    floor: RUNNING_MARGIN * growth * CARRIED_ERROR / (magnitude * tolerance),
                });
                terms.products.extend(&chosen.products);
                terms.anagrams.extend(&chosen.anagrams);
            }
        }
        close_under_prefixes(shape, &mut carried);
        let mut trie = Trie::dense(shape, |slot| carried[slot as usize]);
        trie.unrolled = super::unrolled::kernel(shape).filter(|_| carried == lyndon);
        Self { trie, rules, terms }.without(&carried)
    }

    /// Drops the rules for words that ended up carried, as prefixes of others.
    fn without(mut self, carried: &[bool]) -> Self {
        let all = std::mem::take(&mut self.terms);
        let (mut products, mut anagrams) = (&all.products[..], &all.anagrams[..]);
        self.rules.retain(|rule| {
            let own = rule.take_terms(&mut products, &mut anagrams);
            if !carried[rule.target as usize] {
                self.terms.products.extend(own.0);
                self.terms.anagrams.extend(own.1);
            }
            !carried[rule.target as usize]
        });
        self
    }

    /// Fills in the words that were not carried. False if that lost too many digits.
    pub fn recover(&self, state: &mut [Lanes], lanes: usize, sample: Sample) -> bool {
        let (mut products, mut anagrams) = (&self.terms.products[..], &self.terms.anagrams[..]);
        vectorized!(|simd| {
            for rule in &self.rules {
                let (products, anagrams) = rule.take_terms(&mut products, &mut anagrams);
                let mut sum = f64x8::splat(simd, 0.0);
                let mut magnitude = sum;
                for &(a, b, weight) in products {
                    let term =
                        state[a as usize].vector(simd) * state[b as usize].vector(simd) * weight;
                    sum += term;
                    magnitude += term.abs();
                }
                for &(anagram, weight) in anagrams {
                    let term = state[anagram as usize].vector(simd) * weight;
                    sum += term;
                    magnitude += term.abs();
                }
                state[rule.target as usize] = sum.into();
                let floor = magnitude * rule.floor;
                let below = sum.abs().simd_lt(floor);
                // A coefficient may be near zero by chance, but not in most lanes at once.
                let lost = below.any_true()
                    && match sample {
                        Sample::Paths => {
                            2 * (below.to_bitmask() & ((1 << lanes) - 1)).count_ones() as usize
                                > lanes
                        }
                        Sample::Pieces => sum.abs().reduce_max() < floor.reduce_max(),
                    };
                if lost {
                    return false;
                }
            }
            true
        })
    }

    /// The transpose of [`Self::recover`]: moves the cotangents of recovered words to carried ones.
    pub fn pull_back(&self, state: &[Lanes], cotangent: &mut [Lanes]) {
        let (mut products, mut anagrams) =
            (self.terms.products.iter().rev(), self.terms.anagrams.iter().rev());
        vectorized!(|simd| for rule in self.rules.iter().rev() {
            let own = cotangent[rule.target as usize].vector(simd);
            for &(a, b, weight) in products.by_ref().take(rule.products.into()) {
                for (factor, other) in [(a as usize, b as usize), (b as usize, a as usize)] {
                    let gain = state[other].vector(simd) * weight;
                    cotangent[factor] = own.mul_add(gain, cotangent[factor].vector(simd)).into();
                }
            }
            for &(anagram, weight) in anagrams.by_ref().take(rule.anagrams.into()) {
                let target = &mut cotangent[anagram as usize];
                *target = own.mul_add(weight, target.vector(simd)).into();
            }
        });
    }
}

impl Rule {
    #[inline(always)]
    fn take_terms<'a, P, A>(
        &self,
        products: &mut &'a [P],
        anagrams: &mut &'a [A],
    ) -> (&'a [P], &'a [A]) {
        let own =
            (products.split_at(self.products.into()), anagrams.split_at(self.anagrams.into()));
        (*products, *anagrams) = (own.0.1, own.1.1);
        (own.0.0, own.1.0)
    }
}

fn close_under_prefixes(shape: Shape, carried: &mut [bool]) {
    for index in (shape.channels()..carried.len()).rev() {
        carried[index / shape.channels() - 1] |= carried[index];
    }
}
