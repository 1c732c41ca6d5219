//! The record of a fit.

use roughfit_regression::Linear;

use crate::moments::Moments;

const LEADING_FEATURES: usize = 12;

/// What was chosen and found when a model was fitted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Training {
    /// The features, in words.
    pub description: String,
    /// The number of rows fitted.
    pub rows: usize,
    /// The number of features.
    pub features: usize,
    /// The ridge penalty, if there is one.
    pub penalty: Option<f64>,
    /// The mean target, or the position of the commonest class: what a baseline predicts.
    pub baseline: f64,
    /// The features that move the prediction most.
    pub leading: Vec<Effect>,
}

/// How far a feature moves a prediction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Effect {
    /// The feature.
    pub name: String,
    /// The size of its coefficients times its standard deviation.
    pub size: f64,
}

/// The twelve features with the largest effects on a model's predictions for some `rows`, which are
/// given as (row, feature).
///
/// ```
/// let model = roughfit_regression::Linear::new(vec![1.0, -3.0], vec![0.0])?;
/// let names = vec!["a".to_owned(), "b".to_owned()];
/// let leading = roughfit_model::leading_features(&model, names, &[0.0, 0.0, 2.0, 2.0]);
/// assert_eq!((leading[0].name.as_str(), leading[0].size), ("b", 3.0));
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
pub fn leading_features(model: &Linear, names: Vec<String>, rows: &[f64]) -> Vec<Effect> {
    let moments = Moments::of_columns(rows, model.features());
    let mut effects = Vec::new();
    for (feature, (name, column)) in names.into_iter().zip(moments).enumerate() {
        let coefficients = model.coefficients()[feature..].iter().step_by(model.features());
        let size = coefficients.fold(0.0_f64, |size, coefficient| size.hypot(*coefficient))
            * column.deviation;
        if size.is_finite() {
            effects.push(Effect { name, size });
        }
    }
    effects.sort_by(|a, b| b.size.total_cmp(&a.size));
    effects.truncate(LEADING_FEATURES);
    effects
}
