//! Kernel ridge in an experiment. It cannot stream, so it makes the paths again at the end.

use roughfit_model::{FeatureMap, KernelMap, KernelRidge, KernelSettings, Series};
use roughfit_regression::{Matrix, Ridge, Scores};

use super::{Rows, Runner};
use crate::{Error, FeatureFit};

/// Test paths are predicted this many at a time.
const BLOCK: usize = 1024;

impl Runner {
    fn drivers(&self, rows: &Rows) -> Result<Series, Error> {
        let run = self.whole.run(rows.paths.iter().copied())?;
        Ok(Series::new(run.driver.expect("whole paths are kept")))
    }

    fn kernel_settings(&self) -> KernelSettings {
        let mut settings = KernelSettings::default();
        settings.transforms = self.experiment.regression.transforms.clone();
        settings
    }

    /// The kernels of some paths with the training paths.
    pub(super) fn kernel_features(&self, rows: &Rows) -> Result<Vec<f64>, Error> {
        let map =
            KernelMap::fit(&self.drivers(&self.rows(0..self.train)?)?, &self.kernel_settings())?;
        Ok(map.rows(&self.drivers(rows)?)?)
    }

    pub(super) fn fit_kernel(&self) -> Result<FeatureFit, Error> {
        let train = self.rows(0..self.train)?;
        let ridge =
            Ridge { penalties: self.experiment.regression.penalties.clone(), standardize: false };
        let targets = Matrix::column(&train.targets);
        let fit =
            KernelRidge::fit(&self.drivers(&train)?, targets, &self.kernel_settings(), &ridge)?;
        let mut actual = Vec::new();
        let mut predicted = Vec::new();
        for first in self.test_paths().step_by(BLOCK) {
            let rows = self.rows(first..self.test_paths().end.min(first + BLOCK))?;
            predicted.extend(fit.predict(&self.drivers(&rows)?)?);
            actual.extend(rows.targets);
        }
        Ok(FeatureFit {
            name: "kernel".to_owned(),
            scores: Scores::new(Matrix::column(&actual), Matrix::column(&predicted))?,
            columns: train.paths.iter().map(|path| format!("kernel with path {path}")).collect(),
            model: fit.tuned.model,
            rank: None,
            standard_errors: None,
            penalty: Some(fit.tuned.penalty),
        })
    }
}
