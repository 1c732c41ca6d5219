//! What a sampler is asked for.

use crate::Input;

/// What a [`Sampler`](super::Sampler) is asked for. Start from [`Sampling::new`] and change what you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sampling {
    /// The final time.
    pub horizon: f64,
    /// With a path's index, this fixes its noise.
    pub seed: u64,
    /// The steps of the coarsest grid. By default, the fewest that still show how errors fall.
    pub steps: Option<usize>,
    /// The parameters and starts that [`Level::sample`](super::Level::sample) is given.
    pub inputs: Vec<Input>,
    /// The parameters and starts by which to differentiate; see [`Smoothness`] for when that helps.
    pub sensitivities: Vec<String>,
    /// Each gives one more output for each formula.
    pub nudges: Vec<Nudge>,
}

impl Sampling {
    /// From seed 0, with no inputs or sensitivities.
    pub fn new(horizon: f64) -> Self {
        Self {
            horizon,
            seed: 0,
            steps: None,
            inputs: Vec::new(),
            sensitivities: Vec::new(),
            nudges: Vec::new(),
        }
    }
}

/// The formulas on paths that are moved in a straight line, along one of their sensitivities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Nudge {
    /// A position among [`Sampling::sensitivities`].
    pub sensitivity: usize,
    /// The change in that parameter or start.
    pub by: f64,
}

/// How samples depend on a parameter or a start, and so how their mean can be differentiated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Smoothness {
    /// The mean of their derivatives is the derivative of their mean.
    Continuous,
    /// It moves a comparison in a formula, as in a digital payoff. Differences of [`Nudge`]s serve.
    FormulasLeap,
    /// It moves a rate of jumps, a comparison along the path, or a state that is absorbed or often
    /// meets a root. The paths must be run again with other [`Sampling::inputs`].
    PathsLeap,
}
