//! The features of a driver.

use std::sync::Arc;

use roughfit_model::{FeatureMap, IncrementMap, SignatureMap, Terms};
use roughfit_path::Transform;
use roughfit_signature::{Shape, Word};

use crate::{Error, Experiment, Solver};

/// A fit on the first so many features of a set.
#[derive(Clone, Debug)]
pub(crate) struct Nested {
    pub name: String,
    pub width: usize,
}

/// One family of features, which is folded into a streaming fit.
#[derive(Clone, Debug)]
pub(crate) struct FeatureSet {
    pub map: Arc<dyn FeatureMap>,
    pub fits: Vec<Nested>,
    /// Whether redundant words were left out, which keeps the fit only if it is unique.
    pub is_pruned: bool,
}

impl FeatureSet {
    /// For a driver of so many channels, time first.
    pub fn increments(experiment: &Experiment, channels: usize) -> Self {
        // The time increments are constant, so the intercept covers them.
        let map = IncrementMap::new(1..channels, experiment.simulation.steps);
        let fits = vec![Nested { name: "increments".to_owned(), width: map.width() }];
        Self { map: Arc::new(map), fits, is_pruned: false }
    }

    /// For a driver of so many channels, and so many training paths.
    pub fn signatures(
        experiment: &Experiment,
        channels: usize,
        train: usize,
    ) -> Result<Self, Error> {
        let spec = &experiment.regression;
        let shape = deepest(experiment, channels, train)?;
        let is_pruned = spec.solver == Solver::LeastSquares
            && spec.transforms.is_empty()
            && train >= shape.level(shape.depth()).len();
        let terms = if is_pruned {
            Terms::Words(Word::non_redundant(shape))
        } else {
            Terms::Signature { depth: shape.depth() }
        };
        Ok(Self { is_pruned, ..Self::by_depth(experiment, channels, "signature", terms)? })
    }

    pub fn log_signatures(
        experiment: &Experiment,
        channels: usize,
        train: usize,
    ) -> Result<Self, Error> {
        let depth = deepest(experiment, channels, train)?.depth();
        Self::by_depth(experiment, channels, "log-signature", Terms::LogSignature { depth })
    }

    /// A fit for each of the experiment's depths.
    fn by_depth(
        experiment: &Experiment,
        channels: usize,
        label: &str,
        terms: Terms,
    ) -> Result<Self, Error> {
        let map = SignatureMap::new(channels, &experiment.regression.transforms, terms)?;
        let words = map.words();
        let fit = |&depth: &usize| Nested {
            name: format!("{label}-{depth}"),
            width: words.partition_point(|word| word.letters().len() <= depth),
        };
        let fits = experiment.regression.depths.iter().map(fit).collect();
        Ok(Self { map: Arc::new(map), fits, is_pruned: false })
    }

    pub fn width(&self) -> usize {
        self.map.width()
    }
}

/// The shape of the experiment's deepest signature, if a fit on it would fit in memory.
fn deepest(experiment: &Experiment, channels: usize, train: usize) -> Result<Shape, Error> {
    let letters = Transform::channels_after(&experiment.regression.transforms, channels)?;
    let shapes = experiment.regression.depths.iter().map(|&depth| Shape::new(letters, depth));
    let deepest =
        shapes.collect::<Result<Vec<_>, _>>()?.into_iter().max_by_key(|shape| shape.depth());
    let deepest =
        deepest.ok_or(Error::Key { key: "depths", problem: "needs at least one depth" })?;
    // Refuse before anything is spent on words: the fit keeps a row of each at least.
    roughfit_compute::require_memory::<f64>(&[deepest.size(), train.min(deepest.size())])?;
    Ok(deepest)
}
