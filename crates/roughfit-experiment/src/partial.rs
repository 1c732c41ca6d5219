//! The state of an experiment on some of its paths.

use std::ops::Range;

use roughfit_regression::StreamingLeastSquares;
use serde::{Deserialize, Serialize};

use crate::{Counts, Error};

/// What some ranges of an experiment's paths contribute. It can be serialised, to run ranges on
/// other machines, and its size does not grow with the number of paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Partial {
    /// As the text of its file. JSON, for one, would turn an infinite setting into none.
    pub(crate) experiment: String,
    /// In order, and apart from each other.
    pub(crate) ranges: Vec<Range<usize>>,
    pub(crate) counts: Counts,
    /// These two give the baseline's scores.
    pub(crate) train_sum: f64,
    pub(crate) test_targets: StreamingLeastSquares,
    /// For each set of features, its training folds and then its test paths.
    pub(crate) states: Vec<Vec<StreamingLeastSquares>>,
}

impl Partial {
    /// Adds other paths of the same experiment. The order changes the result only by rounding.
    pub fn merge(mut self, other: Self) -> Result<Self, Error> {
        if self.experiment != other.experiment {
            return Err(Error::Partial { problem: "come from different experiments" });
        }
        self.ranges.extend(other.ranges);
        self.ranges.retain(|range| !range.is_empty());
        self.ranges.sort_by_key(|range| range.start);
        if self.ranges.windows(2).any(|pair| pair[0].end > pair[1].start) {
            return Err(Error::Partial { problem: "overlap, and would count paths twice" });
        }
        self.counts += other.counts;
        self.train_sum += other.train_sum;
        self.test_targets.merge(other.test_targets)?;
        for (own, other) in self.states.iter_mut().flatten().zip(other.states.into_iter().flatten())
        {
            own.merge(other)?;
        }
        Ok(self)
    }
}
