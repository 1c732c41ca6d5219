//! The values that each feature took in training, beyond which it is not extrapolated far.

use serde::{Deserialize, Serialize};

/// A feature may pass its training range by this many times the range's width.
const MARGIN: f64 = 1.0;

/// For each feature, the least and the greatest value that a model reads. Empty if any will do.
///
/// Among thousands of features, each with a small coefficient that fits noise, one that is a
/// thousand deviations out would otherwise decide the prediction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranges(Vec<[f64; 2]>);

impl Ranges {
    /// Those of the columns of `x`, which is given row after row.
    pub fn of(x: &[f64], columns: usize) -> Self {
        let mut ranges = vec![[f64::INFINITY, f64::NEG_INFINITY]; columns];
        for row in x.chunks(columns) {
            for ([least, greatest], &value) in ranges.iter_mut().zip(row) {
                *least = least.min(value);
                *greatest = greatest.max(value);
            }
        }
        let widened = |[least, greatest]: [f64; 2]| {
            let margin = MARGIN * (greatest - least);
            [(least - margin).max(f64::MIN), (greatest + margin).min(f64::MAX)]
        };
        Self(ranges.into_iter().map(widened).collect())
    }

    /// Checks what a saved model could have wrong.
    pub fn is_sound(&self, features: usize) -> bool {
        self.0.is_empty() || self.0.len() == features
    }

    pub fn confine(&self, x: &mut [f64]) {
        for (value, [least, greatest]) in x.iter_mut().zip(self.0.iter().cycle()) {
            *value = value.max(*least).min(*greatest);
        }
    }
}
