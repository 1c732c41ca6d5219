//! The values that each feature took in training, beyond which it is not extrapolated far.

/// A feature may pass its training range by this many times the range's width.
const MARGIN: f64 = 1.0;

/// For each feature, the least and the greatest value that a classifier reads. Empty if any will do.
///
/// Among thousands of features, each with a small coefficient that fits noise, one that is a
/// thousand deviations out would otherwise decide the prediction.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ranges(pub Vec<Bounds>);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub least: f64,
    pub greatest: f64,
}

impl Ranges {
    /// Those of the columns of `x`, which is given row after row.
    pub fn of(x: &[f64], columns: usize) -> Self {
        let mut all = vec![Bounds { least: f64::INFINITY, greatest: f64::NEG_INFINITY }; columns];
        for row in x.chunks(columns) {
            for (bounds, &value) in all.iter_mut().zip(row) {
                bounds.least = bounds.least.min(value);
                bounds.greatest = bounds.greatest.max(value);
            }
        }
        let widened = |Bounds { least, greatest }| {
            let margin = MARGIN * (greatest - least);
            Bounds {
                least: (least - margin).max(f64::MIN),
                greatest: (greatest + margin).min(f64::MAX),
            }
        };
        Self(all.into_iter().map(widened).collect())
    }

    /// A value that is not finite stays so, and the prediction refuses it.
    pub fn confine(&self, x: &mut [f64]) {
        for (value, bounds) in x.iter_mut().zip(self.0.iter().cycle()) {
            if value.is_finite() {
                *value = value.max(bounds.least).min(bounds.greatest);
            }
        }
    }
}
