//! Features with their fitted read-out, for each kind of model.

use roughfit_compute::require_memory;
use roughfit_kernel::LARGEST_SCALED_SIZE;
use roughfit_path::{Batch, Transform};
use roughfit_regression::{LeastSquares, Linear, Matrix, Ridge, Tuned};

use super::contest::is_upset;
use super::design::{Design, Jittered, sensitivities};
use super::features::{Features, Origin, Preparation, kernel, sized};
use super::moments::Moments;
use super::recipe::Recipe;
use super::{ModelKind, Series};
use crate::Error;

/// A kernel model keeps every training path and factors their Gram matrix.
pub(crate) const MAX_KERNEL_PATHS: usize = 10_000;
/// That takes about this many square matrices.
const KERNEL_MATRICES: usize = 8;
/// This many training paths are jittered, to see how far that moves each feature.
const JITTERED_PATHS: usize = 16;
/// Ridge costs the cube of the lesser of rows and features. So with more rows than this, the
/// default model has fewer features than with few rows, and the two multiply to at most 10^8.
const FEW_ROWS: usize = 2000;
const FEATURES_OF_FEW_ROWS: usize = 10_000;
const FEATURES_OF_MANY_ROWS: usize = 2000;
const FEATURE_VALUES: usize = 100_000_000;
const LEAST_FEATURES: usize = 500;
/// A rival signature has at most this many words at its top level, and no more than the rows.
const RIVAL_WORDS: usize = 500;
/// The paper's depths, and those between.
const RIVAL_DEPTHS: std::ops::RangeInclusive<usize> = 2..=6;

/// Features of the training series, as (path, feature).
pub(super) struct Table {
    pub description: String,
    pub features: Features,
    pub x: Vec<f64>,
}

pub(super) struct Candidate {
    pub table: Table,
    pub tuned: Tuned,
}

impl Table {
    fn new(description: &str, features: Features, series: Series<'_>) -> Result<Self, Error> {
        Ok(Self { description: description.to_owned(), x: features.rows(series)?, features })
    }

    pub fn of_signatures(
        series: Series<'_>,
        depth: usize,
        log: bool,
        transforms: &[Transform],
    ) -> Result<Self, Error> {
        let preparation = Preparation::new(series, transforms, Origin::MovedIfFar);
        let description = format!("{}signature of depth {depth}", if log { "log " } else { "" });
        Self::new(&description, Features::Signature { preparation, depth, log }, series)
    }

    fn design(&self, series: Series<'_>) -> Result<Design, Error> {
        let count = series.paths.len();
        let width = self.x.len() / count;
        let sample = count.min(JITTERED_PATHS);
        let chosen: Vec<usize> = (0..sample).map(|k| k * count / sample).collect();
        let (paths, times) = series.pick(&chosen)?;
        let few = Series { paths: paths.view(), times: times.as_deref(), ..series };
        let jittered = Jittered::new(few, &Moments::of_channels(series.paths));
        let rows = chosen.iter().map(|&row| &self.x[row * width..][..width]);
        Design::new(
            &self.x,
            &sensitivities(rows, &self.features.rows(jittered.series(few))?, width),
        )
    }

    /// Least squares on the features as they are, but for those that hold only rounding.
    pub fn least_squares(&self, series: Series<'_>, y: Matrix<'_>) -> Result<Linear, Error> {
        let design = self.design(series)?;
        let width = self.x.len() / y.rows();
        let kept =
            |(index, &value): (usize, &f64)| if design.keeps(index % width) { value } else { 0.0 };
        let x: Vec<f64> = self.x.iter().enumerate().map(kept).collect();
        Ok(LeastSquares::default().fit_rounded(Matrix::new(&x, width)?, y)?.model)
    }
}

impl Candidate {
    /// By ridge, even if the kind asks for least squares.
    pub fn fit(kind: &ModelKind, series: Series<'_>, y: Matrix<'_>) -> Result<Self, Error> {
        match *kind {
            ModelKind::Auto => Self::automatic(series, y),
            ModelKind::Signature { depth, log, ref transforms, .. } => {
                let table = Table::of_signatures(series, depth, log, transforms)?;
                Self::ridge(&table.design(series)?, table, y)
            }
            ModelKind::Kernel { ref transforms, bandwidth } => {
                Self::kernel(series, transforms, bandwidth, y)
            }
        }
    }

    fn ridge(design: &Design, table: Table, y: Matrix<'_>) -> Result<Self, Error> {
        Ok(Self { table, tuned: design.tune(|ridge, x| ridge.fit(x, y))? })
    }

    fn kernel(
        series: Series<'_>,
        transforms: &[Transform],
        bandwidth: Option<f64>,
        y: Matrix<'_>,
    ) -> Result<Self, Error> {
        let rows = y.rows();
        Error::require(rows <= MAX_KERNEL_PATHS, "kernel", "takes at most 10,000 training paths")?;
        require_memory::<f64>(&[KERNEL_MATRICES, rows, rows])?;
        let preparation = Preparation::new(series, transforms, Origin::Moved);
        let prepared: Batch = preparation.apply(series)?;
        let scaling = kernel(bandwidth).scaled_to(prepared.view())?.transforms;
        let largest = Some(LARGEST_SCALED_SIZE);
        let x = kernel(bandwidth).gram(sized(&prepared, &scaling, largest)?.view())?;
        let tuned = Ridge::default().fit_kernel(Matrix::new(&x, rows)?, y)?;
        let paths = prepared.view().iter().map(|path| path.values().to_vec()).collect();
        let features = Features::Kernel { preparation, scaling, largest, bandwidth, paths };
        Ok(Self { table: Table { description: "signature kernel".to_owned(), features, x }, tuned })
    }

    fn automatic(series: Series<'_>, y: Matrix<'_>) -> Result<Self, Error> {
        let budget = match y.rows() {
            ..=FEW_ROWS => FEATURES_OF_FEW_ROWS,
            rows => (FEATURE_VALUES / rows).clamp(LEAST_FEATURES, FEATURES_OF_MANY_ROWS),
        };
        let recipe = Recipe::fit(series, budget)?;
        let description = "pooled sliding log signatures, dyadic signatures and a profile";
        let table = Table::new(description, Features::Recipe(recipe.clone()), series)?;
        let design = table.design(series)?;
        let full = Self::ridge(&design, table, y)?;

        let leading = [("dyadic signatures and a profile", true), ("a profile of means", false)]
            .into_iter()
            .map(|(description, dyadic)| {
                let simple = recipe.simplified(dyadic);
                let width = simple.width()?;
                let rows = full.table.x.chunks(full.tuned.model.features());
                let x = rows.flat_map(|row| &row[..width]).copied().collect();
                let features = Features::Recipe(simple);
                let table = Table { description: description.to_owned(), features, x };
                Self::ridge(&design.leading(width), table, y)
            });
        let letters = (series.paths.channels() + 1) as f64;
        let is_affordable =
            |&depth: &usize| letters.powi(depth as i32) <= y.rows().min(RIVAL_WORDS) as f64;
        let signatures = RIVAL_DEPTHS.filter(is_affordable).flat_map(|depth| {
            [vec![Transform::Time], vec![Transform::Time, Transform::BasePoint]].map(|transforms| {
                ModelKind::Signature { depth, log: false, transforms, least_squares: false }
            })
        });
        // A simpler model that overflows or does not fit in memory just drops out.
        let rivals = leading.chain(signatures.map(|kind| Self::fit(&kind, series, y))).flatten();
        let winner = rivals
            .filter(|rival| is_upset(&rival.tuned, &full.tuned, y))
            .min_by(|a, b| a.tuned.error().total_cmp(&b.tuned.error()));
        Ok(winner.unwrap_or(full))
    }
}
