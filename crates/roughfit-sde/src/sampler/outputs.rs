//! What a sampler gives for each path.

use crate::expression::Program;

/// One number for each path. Its fields are positions among the formulas, and among the sensitivities
/// and nudges of the [`Sampling`](super::Sampling).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum Output {
    /// A formula.
    Value { formula: usize },
    /// Its derivative.
    Derivative { formula: usize, sensitivity: usize },
    /// Its value after a nudge.
    Nudged { formula: usize, nudge: usize },
    /// Which way one of [`Sampler::branches`](super::Sampler::branches) went, from 0 to 1.
    Branch(usize),
}

/// A program whose outputs are of each kind in turn, with the formulas innermost.
#[derive(Clone, Debug)]
pub(super) struct Outputs {
    pub program: Program,
    /// For each of those.
    pub is_constant: Vec<bool>,
    pub formulas: usize,
    pub sensitivities: usize,
    pub nudges: usize,
    /// The formula of each.
    pub branches: Vec<usize>,
}

impl Outputs {
    #[inline]
    pub fn position(&self, output: Output) -> usize {
        let (group, within) = match output {
            Output::Value { formula } => (0, formula),
            Output::Derivative { formula, sensitivity } => (1 + sensitivity, formula),
            Output::Nudged { formula, nudge } => (1 + self.sensitivities + nudge, formula),
            Output::Branch(branch) => (1 + self.sensitivities + self.nudges, branch),
        };
        group * self.formulas + within
    }
}
