//! The signature of each whole path.

use roughfit_path::{Series, Transform, Windows};
use roughfit_signature::{Basis, Plan, Word};

use super::map::{FeatureMap, TimeUse, check_shapes};
use super::preparation::Preparation;
use crate::error::Error;

/// Which terms of a signature are features.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Terms {
    /// All of them.
    Signature {
        /// The length of the longest words.
        depth: usize,
    },
    /// Those of its logarithm at the Lyndon words.
    LogSignature {
        /// The length of the longest words.
        depth: usize,
    },
    /// Those of some words.
    Words(Vec<Word>),
}

/// Terms of the signature of each path, after some transforms. [`FeatureMap`] has an example.
#[derive(Clone, Debug)]
pub struct SignatureMap {
    pub(crate) preparation: Preparation,
    pub(crate) terms: Terms,
    plan: Plan,
}

impl SignatureMap {
    /// For series of so many channels.
    pub fn new(channels: usize, transforms: &[Transform], terms: Terms) -> Result<Self, Error> {
        Self::prepared(Preparation::new(channels, transforms), terms)
    }

    pub(crate) fn prepared(preparation: Preparation, terms: Terms) -> Result<Self, Error> {
        let channels = preparation.output_channels()?;
        let plan = match &terms {
            Terms::Signature { depth } => Plan::signature(channels, *depth)?,
            Terms::LogSignature { depth } => Plan::log_signature(channels, *depth, Basis::Words)?,
            Terms::Words(words) => Plan::words(channels, words)?,
        };
        Ok(Self { preparation, terms, plan })
    }

    /// The word of each feature.
    pub fn words(&self) -> Vec<Word> {
        self.plan.columns()
    }
}

impl FeatureMap for SignatureMap {
    fn width(&self) -> usize {
        self.plan.width()
    }

    fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        roughfit_path::Error::check_count("channels", self.preparation.channels(), channels.len())?;
        let letters = Transform::names_after(&self.preparation.transforms, channels)?;
        self.plan.check_room_for_names()?;
        Ok(self.words().iter().map(|word| word.name(&letters)).collect())
    }

    fn time_use(&self) -> TimeUse {
        self.preparation.time_use()
    }

    fn write(&self, series: &Series, out: &mut [f64]) -> Result<(), Error> {
        check_shapes(self, self.preparation.channels(), series, out)?;
        Ok(self.plan.along_into(self.preparation.apply(series)?.view(), Windows::Whole, out)?)
    }
}
