//! Features with their fitted read-out, for each kind of model.

use roughfit_path::{Series, Transform};
use roughfit_regression::{LeastSquares, Linear, Matrix, Ridge, Tuned};

use crate::contest::is_upset;
use crate::design::{Design, jittered, sensitivities};
use crate::error::Error;
use crate::features::kernel::KernelSettings;
use crate::features::map::FeatureMap;
use crate::features::pooled::PooledMap;
use crate::features::preparation::{Origin, Preparation};
use crate::features::signature::{SignatureMap, Terms};
use crate::kernel_ridge::KernelRidge;
use crate::kind::ModelKind;
use crate::model::Features;
use crate::moments::Moments;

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

/// A feature map, with its rows for the training series.
pub(crate) struct Table {
    pub description: String,
    pub features: Features,
    /// As (path, feature).
    pub rows: Vec<f64>,
}

pub(crate) struct Candidate {
    pub table: Table,
    pub tuned: Tuned,
}

impl Table {
    fn new(description: &str, features: Features, series: &Series) -> Result<Self, Error> {
        Ok(Self {
            description: description.to_owned(),
            rows: features.map().rows(series)?,
            features,
        })
    }

    pub fn of_signatures(
        series: &Series,
        depth: usize,
        log: bool,
        transforms: &[Transform],
    ) -> Result<Self, Error> {
        let preparation = Preparation::fit(series, transforms, Origin::MovedIfFar);
        let terms = if log { Terms::LogSignature { depth } } else { Terms::Signature { depth } };
        let description = format!("{}signature of depth {depth}", if log { "log " } else { "" });
        Self::new(
            &description,
            Features::Signature(SignatureMap::prepared(preparation, terms)?),
            series,
        )
    }

    /// The table of a map whose features are the first of this one's.
    fn leading(&self, description: &str, map: PooledMap) -> Self {
        let rows =
            self.rows.chunks(self.width()).flat_map(|row| &row[..map.width()]).copied().collect();
        Self { description: description.to_owned(), features: Features::Pooled(map), rows }
    }

    fn width(&self) -> usize {
        self.features.map().width()
    }

    fn design(&self, series: &Series) -> Result<Design, Error> {
        let width = self.width();
        let sampled = series.len().min(JITTERED_PATHS);
        let chosen = (0..sampled).map(|k| k * series.len() / sampled);
        let moved = jittered(&series.pick(chosen.clone()), &Moments::of_channels(series.paths()))?;
        let rows = chosen.map(|row| &self.rows[row * width..][..width]);
        Design::new(&self.rows, &sensitivities(rows, &self.features.map().rows(&moved)?, width))
    }

    /// Least squares on the features as they are, but for those that hold only rounding.
    pub fn least_squares(&self, series: &Series, targets: Matrix<'_>) -> Result<Linear, Error> {
        let design = self.design(series)?;
        let width = self.width();
        let kept =
            |(index, &value): (usize, &f64)| if design.keeps(index % width) { value } else { 0.0 };
        let rows: Vec<f64> = self.rows.iter().enumerate().map(kept).collect();
        Ok(LeastSquares::default().fit_rounded(Matrix::new(&rows, width)?, targets)?.model)
    }
}

impl Candidate {
    /// By ridge, even if the kind asks for least squares.
    pub fn fit(kind: &ModelKind, series: &Series, targets: Matrix<'_>) -> Result<Self, Error> {
        match *kind {
            ModelKind::Auto => Self::automatic(series, targets),
            ModelKind::Signature { depth, log, ref transforms, .. } => {
                let table = Table::of_signatures(series, depth, log, transforms)?;
                Self::ridge(&table.design(series)?, table, targets)
            }
            ModelKind::Kernel { ref transforms, bandwidth } => {
                let settings =
                    KernelSettings { transforms: transforms.clone(), bandwidth, is_robust: true };
                let KernelRidge { map, gram, tuned } =
                    KernelRidge::fit(series, targets, &settings, &Ridge::default())?;
                let description = "signature kernel".to_owned();
                Ok(Self {
                    table: Table { description, features: Features::Kernel(map), rows: gram },
                    tuned,
                })
            }
        }
    }

    fn ridge(design: &Design, table: Table, targets: Matrix<'_>) -> Result<Self, Error> {
        Ok(Self { table, tuned: design.tune(|ridge, rows| ridge.fit(rows, targets))? })
    }

    /// The pooled features, unless a simpler model shows itself better.
    fn automatic(series: &Series, targets: Matrix<'_>) -> Result<Self, Error> {
        let budget = match series.len() {
            ..=FEW_ROWS => FEATURES_OF_FEW_ROWS,
            rows => (FEATURE_VALUES / rows).clamp(LEAST_FEATURES, FEATURES_OF_MANY_ROWS),
        };
        let map = PooledMap::fit(series, budget)?;
        let simpler = [
            ("dyadic signatures and a profile", map.unpooled()),
            ("a profile of means", map.profile()),
        ];
        let description = "pooled sliding log signatures, dyadic signatures and a profile";
        let table = Table::new(description, Features::Pooled(map), series)?;
        let design = table.design(series)?;
        let full = Self::ridge(&design, table, targets)?;

        let leading = simpler.into_iter().map(|(description, map)| {
            Self::ridge(&design.leading(map.width()), full.table.leading(description, map), targets)
        });
        let signatures =
            rival_signatures(series).into_iter().map(|kind| Self::fit(&kind, series, targets));
        // A simpler model that overflows or does not fit in memory just drops out.
        let winner = leading
            .chain(signatures)
            .flatten()
            .filter(|rival| is_upset(&rival.tuned, &full.tuned, targets))
            .min_by(|a, b| a.tuned.error().total_cmp(&b.tuned.error()));
        Ok(winner.unwrap_or(full))
    }
}

/// The signatures with time that these series can afford, without a base point and with one.
fn rival_signatures(series: &Series) -> Vec<ModelKind> {
    let letters = (series.channels().len() + 1) as f64;
    let is_affordable =
        |&depth: &usize| letters.powi(depth as i32) <= series.len().min(RIVAL_WORDS) as f64;
    let mut kinds = Vec::new();
    for depth in RIVAL_DEPTHS.filter(is_affordable) {
        for transforms in [vec![Transform::Time], vec![Transform::Time, Transform::BasePoint]] {
            kinds.push(ModelKind::Signature {
                depth,
                log: false,
                transforms,
                least_squares: false,
            });
        }
    }
    kinds
}
