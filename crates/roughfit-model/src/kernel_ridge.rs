//! Ridge regression on the signature kernel.

use roughfit_compute::require_memory;
use roughfit_path::Series;
use roughfit_regression::{Matrix, Ridge, Tuned};

use crate::error::Error;
use crate::features::kernel::{KernelMap, KernelSettings};
use crate::features::map::FeatureMap;

/// A fit holds about this many matrices of the Gram matrix's size.
const MATRICES: usize = 8;

/// `y = intercept + sum of a_i k(x, x_i)` over the training paths `x_i`, with its penalty chosen by
/// leave-one-out.
///
/// ```
/// use roughfit_model::{Batch, KernelRidge, KernelSettings, Series};
/// use roughfit_regression::{Matrix, Ridge};
///
/// let lines = |ends: &[f64]| Batch::equal(ends.iter().flat_map(|&end| [0.0, end]).collect(), 2, 1);
/// let ends = [-2.0, -1.5, -1.0, 0.0, 1.0, 1.5, 2.0];
/// let squares = ends.map(|end| end * end);
/// let train = Series::new(lines(&ends)?);
/// let fit = KernelRidge::fit(&train, Matrix::column(&squares), &KernelSettings::default(), &Ridge::default())?;
/// assert!((fit.predict(&Series::new(lines(&[0.5])?))?[0] - 0.25).abs() < 0.01);
/// # Ok::<(), roughfit_model::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelRidge {
    /// Gives a path's kernels with the training paths.
    pub map: KernelMap,
    /// Those of the training paths, as (path, path).
    pub gram: Vec<f64>,
    /// The linear model of them.
    pub tuned: Tuned,
}

impl KernelRidge {
    /// `targets` has a row for each path.
    pub fn fit(
        series: &Series,
        targets: Matrix<'_>,
        settings: &KernelSettings,
        ridge: &Ridge,
    ) -> Result<Self, Error> {
        let map = KernelMap::fit(series, settings)?;
        require_memory::<f64>(&[MATRICES, series.len(), series.len()])?;
        let gram = map.gram()?;
        let tuned = ridge.fit_kernel(Matrix::new(&gram, series.len())?, targets)?;
        Ok(Self { map, gram, tuned })
    }

    /// As (path, target).
    pub fn predict(&self, series: &Series) -> Result<Vec<f64>, Error> {
        Ok(self.tuned.model.predict(Matrix::new(&self.map.rows(series)?, self.map.width())?)?)
    }
}
