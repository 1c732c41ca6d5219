//! What every feature map does.

use roughfit_compute::zeroed;
use roughfit_path::Series;

use crate::error::Error;

/// How a feature map depends on when its points were taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TimeUse {
    /// Whether it has a clock among its channels.
    pub reads_times: bool,
    /// Whether it would change if a path were sampled twice as often.
    pub counts_points: bool,
}

/// A map from series to rows of numbers.
///
/// ```
/// use roughfit_model::{Batch, FeatureMap, Series, SignatureMap, Terms, Transform};
///
/// let series = Series::new(Batch::equal(vec![0.0, 3.0], 2, 1)?).with_channels(["x"])?;
/// let map = SignatureMap::new(1, &[Transform::Time], Terms::Signature { depth: 1 })?;
/// assert_eq!(map.names(series.channels())?, ["t", "x"]);
/// assert_eq!(map.rows(&series)?, [1.0, 3.0]);
/// # Ok::<(), roughfit_model::Error>(())
/// ```
pub trait FeatureMap: std::fmt::Debug + Send + Sync {
    /// The number of features in a row.
    fn width(&self) -> usize;

    /// A name for each feature, given those of the channels.
    fn names(&self, channels: &[String]) -> Result<Vec<String>, Error>;

    /// How the features depend on when the points were taken.
    fn time_use(&self) -> TimeUse;

    /// The number of rows for these series: one for each path, unless the map says otherwise.
    fn count(&self, series: &Series) -> usize {
        series.len()
    }

    /// Writes the rows to `out`, as (row, feature).
    fn write(&self, series: &Series, out: &mut [f64]) -> Result<(), Error>;

    /// The rows, as (row, feature).
    fn rows(&self, series: &Series) -> Result<Vec<f64>, Error> {
        let mut rows = zeroed(&[self.count(series), self.width()])?;
        self.write(series, &mut rows)?;
        Ok(rows)
    }
}

/// Checks that the series have so many `channels`, and that `out` has room for just their rows.
pub(crate) fn check_shapes(
    map: &impl FeatureMap,
    channels: usize,
    series: &Series,
    out: &[f64],
) -> Result<(), Error> {
    let check = roughfit_path::Error::check_count;
    check("channels", channels, series.channels().len())?;
    Ok(check("values of features", map.count(series).saturating_mul(map.width()), out.len())?)
}
