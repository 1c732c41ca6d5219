//! The values that each feature took in training, beyond which it is not extrapolated far.

use serde::{Deserialize, Serialize};

/// A feature may pass its training range by this many times the range's width.
const MARGIN: f64 = 1.0;

/// For each feature, the least and the greatest value that a classifier reads. Empty if any will do.
///
/// Among thousands of features, each with a small coefficient that fits noise, one that is a
/// thousand deviations out would otherwise decide the prediction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Ranges(Vec<Span>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Span {
    least: f64,
    greatest: f64,
}

impl Ranges {
    /// Those of the columns of `x`, which is given row after row.
    pub fn of(x: &[f64], columns: usize) -> Self {
        let mut spans = vec![Span { least: f64::INFINITY, greatest: f64::NEG_INFINITY }; columns];
        for row in x.chunks(columns) {
            for (span, &value) in spans.iter_mut().zip(row) {
                span.least = span.least.min(value);
                span.greatest = span.greatest.max(value);
            }
        }
        let widened = |Span { least, greatest }| {
            let margin = MARGIN * (greatest - least);
            Span {
                least: (least - margin).max(f64::MIN),
                greatest: (greatest + margin).min(f64::MAX),
            }
        };
        Self(spans.into_iter().map(widened).collect())
    }

    /// Checks what a saved model could have wrong.
    pub fn is_sound(&self, features: usize) -> bool {
        self.0.is_empty() || self.0.len() == features
    }

    /// A value that is not finite stays so, and the prediction refuses it.
    pub fn confine(&self, x: &mut [f64]) {
        for (value, span) in x.iter_mut().zip(self.0.iter().cycle()) {
            if value.is_finite() {
                *value = value.max(span.least).min(span.greatest);
            }
        }
    }
}
