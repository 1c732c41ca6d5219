//! Kernel ridge in an experiment. It cannot stream, so it makes the paths again at the end.

use roughfit_kernel::Kernel;
use roughfit_path::Batch;
use roughfit_regression::{Matrix, Ridge, Scores};

use super::{Rows, Runner};
use crate::model::KERNEL_TOLERANCE;
use crate::{Error, FeatureFit};

/// Test paths are predicted this many at a time.
const BLOCK: usize = 1024;

/// The kernel, scaled to the training drivers, with those drivers and their rows.
pub(super) struct Trained {
    kernel: Kernel,
    drivers: Batch,
    rows: Rows,
}

impl Runner {
    fn drivers(&self, rows: &Rows) -> Result<Batch, Error> {
        Ok(self.whole.run(rows.paths.iter().copied())?.driver.expect("whole paths are kept"))
    }

    pub(super) fn train_kernel(&self) -> Result<Trained, Error> {
        let rows = self.rows(0..self.train)?;
        let drivers = self.drivers(&rows)?;
        let transforms = self.experiment.regression.transforms.clone();
        let kernel = Kernel { tolerance: KERNEL_TOLERANCE, transforms, ..Kernel::default() }
            .scaled_to(drivers.view())?;
        Ok(Trained { kernel, drivers, rows })
    }

    pub(super) fn kernel_features(
        &self,
        trained: &Trained,
        rows: &Rows,
    ) -> Result<Vec<f64>, Error> {
        Ok(trained.kernel.cross(self.drivers(rows)?.view(), trained.drivers.view())?)
    }

    pub(super) fn fit_kernel(&self) -> Result<FeatureFit, Error> {
        let trained = self.train_kernel()?;
        let (gram, count) =
            (trained.kernel.gram(trained.drivers.view())?, trained.rows.paths.len());
        let ridge =
            Ridge { penalties: self.experiment.regression.penalties.clone(), standardize: false };
        let tuned =
            ridge.fit_kernel(Matrix::new(&gram, count)?, Matrix::column(&trained.rows.targets))?;
        let (mut actual, mut predicted) = (Vec::new(), Vec::new());
        for first in self.test_paths().step_by(BLOCK) {
            let rows = self.rows(first..self.test_paths().end.min(first + BLOCK))?;
            predicted.extend(
                tuned
                    .model
                    .predict(Matrix::new(&self.kernel_features(&trained, &rows)?, count)?)?,
            );
            actual.extend(rows.targets);
        }
        Ok(FeatureFit {
            name: "kernel".to_owned(),
            scores: Scores::new(Matrix::column(&actual), Matrix::column(&predicted))?,
            columns: trained
                .rows
                .paths
                .iter()
                .map(|path| format!("kernel with path {path}"))
                .collect(),
            model: tuned.model,
            rank: None,
            standard_errors: None,
            penalty: Some(tuned.penalty),
        })
    }
}
