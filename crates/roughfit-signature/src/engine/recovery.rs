//! Carrying few words along a path, and recovering the others once at its end.
//!
//! The Lyndon words determine the signature (Radford's theorem), but recovery magnifies rounding
//! errors. Three things keep them small. The `planner` carries any word whose identity would
//! magnify them too much. A path is cut into pieces where an ordinary walk would still lose too
//! many digits. And a path that the `survey` finds too uneven is computed again with every word.
//! `docs/recovery.md` has the error analysis.

mod identities;
mod limits;
mod planner;
mod survey;

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{Lanes, vectorized};

use self::identities::Identity;
use self::limits::Limits;
pub(super) use self::survey::{LaneSet, Survey};
use super::increments::equal_blocks;
use super::{Trie, Walker};
use crate::{Error, Real};

/// A survey needs several blocks of several steps.
pub(super) const MIN_STEPS: usize = 12;

/// One word, with how many of the recovery's terms are its own.
#[derive(Debug)]
struct Rule {
    target: u32,
    products: u16,
    anagrams: u16,
}

/// The words to carry, and the rules that give the others.
#[derive(Debug)]
pub(super) struct Recovery {
    pub trie: Trie,
    rules: Vec<Rule>,
    /// The terms of all rules, in order.
    terms: Identity,
    /// The length of the longest recovered word.
    depth: usize,
    pub limits: Limits,
}

impl Recovery {
    /// Leaves the coefficients of up to eight paths in the walker's state. Returns the lanes that
    /// are in doubt, where each path is one of so many `pieces` of a longer one.
    pub fn walk<T: Real>(
        &self,
        paths: &[&[T]],
        pieces: usize,
        walker: &mut Walker,
    ) -> Result<LaneSet, Error> {
        let steps = self.trie.most_steps(paths);
        walker.restart(&self.trie)?;
        walker.survey.restart(self.trie.channels);
        for block in equal_blocks(steps, self.trie.channels, survey::LEAST_BLOCKS) {
            walker.step(&self.trie, paths, block);
            walker.survey.record(walker.increments.block(), &walker.state);
        }
        self.recover(&mut walker.state);
        let uneven = walker.survey.uneven(self.depth, self.limits.imbalance(steps, pieces));
        Ok(uneven.among_first(paths.len()))
    }

    /// Fills in the words that were not carried.
    fn recover(&self, state: &mut [Lanes]) {
        let mut products = self.terms.products.iter();
        let mut anagrams = self.terms.anagrams.iter();
        vectorized!(|simd| for rule in &self.rules {
            let mut sum = f64x8::splat(simd, 0.0);
            for &(a, b, weight) in products.by_ref().take(rule.products.into()) {
                let weighted = state[a as usize].vector(simd) * weight;
                sum = weighted.mul_add(state[b as usize].vector(simd), sum);
            }
            for &(anagram, weight) in anagrams.by_ref().take(rule.anagrams.into()) {
                sum = state[anagram as usize].vector(simd).mul_add(weight, sum);
            }
            state[rule.target as usize] = sum.into();
        });
    }

    /// The transpose of [`Self::recover`]: moves the cotangents of recovered words to carried ones.
    pub fn pull_back(&self, state: &[Lanes], cotangent: &mut [Lanes]) {
        let mut products = self.terms.products.iter().rev();
        let mut anagrams = self.terms.anagrams.iter().rev();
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
