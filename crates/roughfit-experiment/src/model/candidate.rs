//! Features with their fitted read-out, and the contest that the default model holds among them.

use roughfit_path::Transform;
use roughfit_regression::{LeastSquares, Linear, Matrix, Ridge, Tuned};

use super::features::{Features, Preparation, kernel};
use super::recipe::Recipe;
use super::{ModelKind, Series};
use crate::Error;

/// A kernel model keeps every training path and factors their Gram matrix.
pub(crate) const MAX_KERNEL_PATHS: usize = 10_000;

pub(super) struct Candidate {
    pub description: String,
    pub features: Features,
    pub x: Vec<f64>,
    pub linear: Linear,
    pub penalty: Option<f64>,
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

    pub fn fit(kind: &ModelKind, series: Series<'_>, y: Matrix<'_>) -> Result<Self, Error> {
        match *kind {
            ModelKind::Auto => Self::automatic(series, y),
            ModelKind::Signature { depth, log, ref transforms, least_squares } => {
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
            ModelKind::Kernel { ref transforms, bandwidth } => {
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
                ModelKind::Signature { depth, log: false, transforms, least_squares: false }
            })
        });
        // A simpler model that overflows or does not fit in memory just drops out.
        let rivals = leading.chain(signatures.map(|kind| Self::fit(&kind, series, y))).flatten();
        // A class's squared error only stands in for accuracy, so a rival must show a clear gain.
        let to_beat = full.error * if y.columns() > 1 { 0.8 } else { 1.0 };
        let rival =
            rivals.filter(|rival| rival.error < to_beat).min_by(|a, b| a.error.total_cmp(&b.error));
        Ok(rival.unwrap_or(full))
    }
}
