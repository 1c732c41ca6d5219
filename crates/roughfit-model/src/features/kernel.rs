//! The signature kernel with each training path.

use roughfit_kernel::{Kernel, LARGEST_SCALED_SIZE, StaticKernel, limit_sizes};
use roughfit_path::{Batch, Series, Transform};

use super::map::{FeatureMap, TimeUse, check_shapes};
use super::preparation::{Origin, Preparation};
use crate::error::Error;

/// A kernel keeps every training path, and ridge factors their Gram matrix.
pub const MAX_KERNEL_PATHS: usize = 10_000;
/// The error allowed in each kernel. Ridge's least default penalties are of about this size.
const TOLERANCE: f64 = 1e-7;

/// Which signature kernel to take. Each channel is scaled so that a typical path has size 1.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct KernelSettings {
    /// Applied first.
    pub transforms: Vec<Transform>,
    /// That of an RBF static kernel on the scaled paths. Without it, the static kernel is linear.
    pub bandwidth: Option<f64>,
    /// Whether to guard against what measured data hold: the paths are centred, a few huge ones are
    /// shrunk, and the kernel is normalised.
    pub is_robust: bool,
}

/// A path's kernel with each of some training paths. [`KernelRidge`](crate::KernelRidge) has an example.
#[derive(Clone, Debug)]
pub struct KernelMap {
    pub(crate) preparation: Preparation,
    /// One for each prepared channel.
    pub(crate) factors: Vec<f64>,
    /// Scaled paths that are larger are shrunk to this size.
    pub(crate) largest: Option<f64>,
    pub(crate) bandwidth: Option<f64>,
    pub(crate) is_normalized: bool,
    pub(crate) tolerance: f64,
    /// The training paths, as the kernel takes them.
    pub(crate) paths: Batch,
}

impl KernelMap {
    /// Takes its scales from the training series, and keeps them.
    pub fn fit(series: &Series, settings: &KernelSettings) -> Result<Self, Error> {
        if series.len() > MAX_KERNEL_PATHS {
            return Err(Error::TooManyKernelPaths { paths: series.len() });
        }
        let origin = if settings.is_robust { Origin::Moved } else { Origin::Kept };
        let preparation = Preparation::fit(series, &settings.transforms, origin);
        let prepared = preparation.apply(series)?;
        let scaling = Kernel::default().scaled_to(prepared.view())?.transforms;
        let factors = scaling.iter().flat_map(Transform::numbers).copied().collect();
        let mut map = Self {
            factors,
            preparation,
            largest: if settings.is_robust { Some(LARGEST_SCALED_SIZE) } else { None },
            bandwidth: settings.bandwidth,
            is_normalized: settings.is_robust,
            tolerance: TOLERANCE,
            paths: Batch::new(prepared.view().channels())?,
        };
        map.paths = map.sized(&prepared)?;
        Ok(map)
    }

    /// The rows of the training paths themselves, at half the cost.
    pub fn gram(&self) -> Result<Vec<f64>, Error> {
        Ok(self.kernel().gram(self.paths.view())?)
    }

    fn kernel(&self) -> Kernel {
        Kernel {
            tolerance: self.tolerance,
            static_kernel: StaticKernel::rbf_or_linear(self.bandwidth),
            normalize: self.is_normalized,
            transforms: Vec::new(),
            depth: None,
        }
    }

    fn sized(&self, prepared: &Batch) -> Result<Batch, Error> {
        let mut scaled = prepared.view().transform(&[Transform::Scale(self.factors.clone())])?;
        if let Some(largest) = self.largest {
            limit_sizes(&mut scaled, largest);
        }
        Ok(scaled)
    }
}

impl FeatureMap for KernelMap {
    fn width(&self) -> usize {
        self.paths.view().len()
    }

    fn names(&self, _: &[String]) -> Result<Vec<String>, Error> {
        Ok((0..self.width()).map(|path| format!("kernel with training path {path}")).collect())
    }

    fn time_use(&self) -> TimeUse {
        self.preparation.time_use()
    }

    fn write(&self, series: &Series, out: &mut [f64]) -> Result<(), Error> {
        check_shapes(self, self.preparation.channels(), series, out)?;
        let prepared = self.preparation.apply(series)?;
        out.copy_from_slice(
            &self.kernel().cross(self.sized(&prepared)?.view(), self.paths.view())?,
        );
        Ok(())
    }
}
