//! Fitting a model.

use roughfit_path::Transform;
use roughfit_regression::{LeastSquares, Linear, Matrix, Ridge, RidgeClassifier, Tuned};
use serde::{Deserialize, Serialize};

use super::features::{Features, Preparation, kernel};
use super::recipe::{Recipe, moments};
use super::{Model, Series, Targets};
use crate::Error;

/// A kernel model keeps every training path and factors their Gram matrix.
pub(crate) const MAX_KERNEL_PATHS: usize = 10_000;
const LEADING_FEATURES: usize = 12;

/// What kind of model to fit.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Method {
    /// Ridge on pooled sliding log signatures, dyadic signatures and a coarse profile of each
    /// series. Simpler models compete with it by their leave-one-out errors.
    #[default]
    Auto,
    /// The signature of each whole path.
    Signature {
        /// The depth.
        depth: usize,
        /// Whether to take the log signature.
        log: bool,
        /// Applied first. A time transform at their head takes irregular times as they are.
        transforms: Vec<Transform>,
        /// Whether to fit by plain least squares, as the paper does, instead of ridge.
        least_squares: bool,
    },
    /// Kernel ridge with the normalised signature kernel, on paths scaled to unit size. It takes
    /// at most 10,000 paths.
    Kernel {
        /// Applied first, as above.
        transforms: Vec<Transform>,
        /// That of an RBF static kernel on the scaled paths. Without it, the static kernel is linear.
        bandwidth: Option<f64>,
    },
}

/// What was chosen and found when a model was fitted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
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
    /// The features that move the prediction most, each with its coefficient's size times its
    /// standard deviation.
    pub leading: Vec<(String, f64)>,
}

/// The names and sizes of the features with the largest effects on a model's predictions.
pub(crate) fn leading_features(
    model: &Linear,
    names: Vec<String>,
    x: &[f64],
) -> Result<Vec<(String, f64)>, Error> {
    let columns = roughfit_path::BatchView::equal(x, 1, model.features())?;
    let size = |j: usize| {
        model.coefficients()[j..]
            .iter()
            .step_by(model.features())
            .fold(0.0_f64, |size, c| size.hypot(*c))
    };
    let mut effects: Vec<(String, f64)> = names
        .into_iter()
        .zip(moments(columns).iter().enumerate().map(|(j, [_, deviation])| size(j) * deviation))
        .collect();
    effects.retain(|(_, effect)| effect.is_finite());
    effects.sort_by(|a, b| b.1.total_cmp(&a.1));
    effects.truncate(LEADING_FEATURES);
    Ok(effects)
}

struct Candidate {
    description: String,
    features: Features,
    x: Vec<f64>,
    linear: Linear,
    penalty: Option<f64>,
    error: f64,
}

impl Candidate {
    fn tuned(description: String, features: Features, x: Vec<f64>, tuned: Tuned) -> Self {
        let error = tuned.errors.iter().map(|&(_, error)| error).fold(f64::INFINITY, f64::min);
        Self { description, features, x, linear: tuned.model, penalty: Some(tuned.penalty), error }
    }

    fn ridge(
        description: &str,
        features: Features,
        series: Series<'_>,
        y: Matrix<'_>,
    ) -> Result<Self, Error> {
        let x = features.rows(series)?;
        Self::ridge_on(description, features, x, y)
    }

    fn ridge_on(
        description: &str,
        features: Features,
        x: Vec<f64>,
        y: Matrix<'_>,
    ) -> Result<Self, Error> {
        let tuned = Ridge::default().fit(Matrix::new(&x, x.len() / y.rows())?, y)?;
        Ok(Self::tuned(description.to_owned(), features, x, tuned))
    }

    fn fit(method: &Method, series: Series<'_>, y: Matrix<'_>) -> Result<Self, Error> {
        match *method {
            Method::Auto => Self::automatic(series, y),
            Method::Signature { depth, log, ref transforms, least_squares } => {
                let features = Features::Signature {
                    preparation: Preparation::new(series, transforms),
                    depth,
                    log,
                };
                let description =
                    format!("{}signature of depth {depth}", if log { "log " } else { "" });
                if !least_squares {
                    return Self::ridge(&description, features, series, y);
                }
                let x = features.rows(series)?;
                let linear =
                    LeastSquares::default().fit(Matrix::new(&x, x.len() / y.rows())?, y)?.model;
                Ok(Self { description, features, x, linear, penalty: None, error: f64::INFINITY })
            }
            Method::Kernel { ref transforms, bandwidth } => {
                Error::require(
                    y.rows() <= MAX_KERNEL_PATHS,
                    "kernel",
                    "takes at most 10,000 training paths",
                )?;
                let preparation = Preparation::new(series, transforms);
                let prepared = preparation.apply(series)?;
                let kernel = kernel(&[], bandwidth).scaled_to(prepared.view())?;
                let gram = kernel.gram(prepared.view())?;
                let tuned = Ridge::default().fit_kernel(Matrix::new(&gram, y.rows())?, y)?;
                let paths = prepared.view().iter().map(|path| path.values().to_vec()).collect();
                let features =
                    Features::Kernel { preparation, scaling: kernel.transforms, bandwidth, paths };
                Ok(Self::tuned("signature kernel".to_owned(), features, gram, tuned))
            }
        }
    }

    fn automatic(series: Series<'_>, y: Matrix<'_>) -> Result<Self, Error> {
        // Ridge costs the cube of the lesser of rows and features.
        let budget =
            if y.rows() <= 2000 { 10_000 } else { (100_000_000 / y.rows()).clamp(500, 2000) };
        let recipe = Recipe::fit(series, budget)?;
        let description = "pooled sliding log signatures, dyadic signatures and a profile";
        let full = Self::ridge(description, Features::Recipe(recipe.clone()), series, y)?;

        let leading = [("dyadic signatures and a profile", true), ("a profile of means", false)]
            .into_iter()
            .map(|(description, dyadic)| {
                let simple = recipe.simplified(dyadic);
                let (rows, width) = (full.x.chunks(full.linear.features()), simple.width()?);
                let x = rows.flat_map(|row| &row[..width]).copied().collect();
                Self::ridge_on(description, Features::Recipe(simple), x, y)
            });
        let letters = (series.paths.channels() + 1) as f64;
        let depths =
            (2..=6).filter(|&depth| letters.powi(depth as i32) <= y.rows().min(500) as f64);
        let signatures = depths.flat_map(|depth| {
            [vec![Transform::Time], vec![Transform::Time, Transform::BasePoint]].map(|transforms| {
                Method::Signature { depth, log: false, transforms, least_squares: false }
            })
        });
        // A simpler model that overflows or does not fit in memory just drops out.
        let rivals =
            leading.chain(signatures.map(|method| Self::fit(&method, series, y))).flatten();
        // A class's squared error only stands in for accuracy, so a rival must show a clear gain.
        let to_beat = full.error * if y.columns() > 1 { 0.8 } else { 1.0 };
        let rival =
            rivals.filter(|rival| rival.error < to_beat).min_by(|a, b| a.error.total_cmp(&b.error));
        Ok(rival.unwrap_or(full))
    }
}

impl Model {
    /// Fits a model. Every choice in it is made on these series alone.
    pub fn fit(series: Series<'_>, targets: &Targets, method: &Method) -> Result<Self, Error> {
        series.check()?;
        let rows = series.paths.len();
        roughfit_path::Error::check_count("targets", rows, targets.count())?;
        Error::require(
            rows >= 2,
            "paths",
            "must be at least 2; to forecast from one series, give a horizon",
        )?;
        let (classes, y, baseline) = match targets {
            Targets::Numbers(y) => (Vec::new(), y.clone(), y.iter().sum::<f64>() / rows as f64),
            Targets::Classes(labels) => {
                let classes = super::validation::distinct(labels.iter());
                Error::require(classes.len() > 1, "target", "has only one class")?;
                let numbered: std::collections::HashMap<&String, usize> =
                    classes.iter().zip(0..).collect();
                let (codes, mut counts): (Vec<usize>, _) = (
                    labels.iter().map(|label| numbered[label]).collect(),
                    vec![0.0; classes.len()],
                );
                codes.iter().for_each(|&code| counts[code] += 1.0);
                (
                    classes.clone(),
                    RidgeClassifier::encode(&codes)?,
                    RidgeClassifier::winner(&counts) as f64,
                )
            }
        };
        let Candidate { description, features, x, linear, penalty, .. } =
            Candidate::fit(method, series, Matrix::new(&y, classes.len().max(1))?)?;
        let leading = leading_features(&linear, features.names(series.channels)?, &x)?;
        let training =
            Training { description, rows, features: linear.features(), penalty, baseline, leading };
        Ok(Self {
            columns: Default::default(),
            channels: series.channels.to_vec(),
            classes,
            training,
            features,
            linear,
        })
    }
}
