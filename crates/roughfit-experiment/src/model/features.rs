//! The kinds of features that a model can have.

use roughfit_kernel::{Kernel, StaticKernel};
use roughfit_path::{Batch, Transform};
use roughfit_signature::{Basis, Plan, Shape};
use serde::{Deserialize, Serialize};

use super::Series;
use super::forecast::Recent;
use super::recipe::Recipe;
use crate::Error;

/// The error that a kernel model allows in each kernel.
pub(crate) const KERNEL_TOLERANCE: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Features {
    Signature {
        preparation: Preparation,
        depth: usize,
        log: bool,
    },
    /// Normalised kernels with each training path, after `scaling`.
    Kernel {
        preparation: Preparation,
        scaling: Vec<Transform>,
        bandwidth: Option<f64>,
        paths: Vec<Vec<f64>>,
    },
    Recipe(Recipe),
    Recent(Recent),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Preparation {
    pub transforms: Vec<Transform>,
    /// Whether a time transform that comes first takes the series' own times, from their start.
    pub stamps: bool,
}

impl Preparation {
    pub fn new(series: Series<'_>, transforms: &[Transform]) -> Self {
        let stamps =
            transforms.first() == Some(&Transform::Time) && series.irregular_gap().is_some();
        Self { transforms: transforms.to_vec(), stamps }
    }

    pub fn apply(&self, series: Series<'_>) -> Result<Batch, Error> {
        let mut transforms = self.transforms.clone();
        if let Some(first) = transforms.first_mut().filter(|_| self.stamps) {
            series.needed_times()?;
            let elapsed = series
                .blocks(1)
                .filter_map(|one| one.times)
                .flat_map(|times| times.iter().map(|time| time - times[0]));
            *first = Transform::Stamps(elapsed.collect());
        }
        Ok(series.paths.transform(&transforms)?)
    }
}

pub(super) fn kernel(scaling: &[Transform], bandwidth: Option<f64>) -> Kernel {
    let static_kernel = StaticKernel::rbf_or_linear(bandwidth);
    Kernel {
        tolerance: KERNEL_TOLERANCE,
        static_kernel,
        transforms: scaling.to_vec(),
        normalize: true,
        depth: None,
    }
}

fn plan(channels: usize, depth: usize, log: bool) -> Result<Plan, Error> {
    Ok(Shape::new(channels, depth)?.plan(log.then_some(Basis::Words))?)
}

impl Features {
    /// As (path, feature).
    pub fn rows(&self, series: Series<'_>) -> Result<Vec<f64>, Error> {
        match self {
            Self::Signature { preparation, depth, log } => {
                let paths = preparation.apply(series)?;
                Ok(plan(paths.view().channels(), *depth, *log)?.apply(paths.view())?.into_values())
            }
            Self::Kernel { preparation, scaling, bandwidth, paths } => {
                let new = preparation.apply(series)?;
                let mut known = Batch::new(new.view().channels())?;
                paths.iter().try_for_each(|path| known.push(path))?;
                Ok(kernel(scaling, *bandwidth).cross(new.view(), known.view())?)
            }
            Self::Recipe(recipe) => recipe.rows(series),
            Self::Recent(_) => Err(Error::Key {
                key: "model",
                problem: "is a forecast, which has no row for a path",
            }),
        }
    }

    pub fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        match self {
            Self::Signature { preparation, depth, log } => {
                let names = Transform::names_after(&preparation.transforms, channels)?;
                Ok(plan(names.len(), *depth, *log)?
                    .columns()
                    .iter()
                    .map(|word| word.name(&names))
                    .collect())
            }
            Self::Kernel { paths, .. } => Ok((0..paths.len())
                .map(|path| format!("kernel with training path {path}"))
                .collect()),
            Self::Recipe(recipe) => recipe.names(channels),
            Self::Recent(recent) => recent.names(channels),
        }
    }
}
