//! The kinds of features that a model can have.

use roughfit_kernel::{Kernel, StaticKernel, limit_sizes};
use roughfit_path::{Batch, Transform};
use roughfit_signature::{Basis, Plan, Shape};
use serde::{Deserialize, Serialize};

use super::Series;
use super::forecast::Recent;
use super::moments::Moments;
use super::recipe::Recipe;
use crate::Error;

/// The error that a kernel model allows in each kernel.
pub(crate) const KERNEL_TOLERANCE: f64 = 1e-7;
/// An origin is far from the paths at this many of their standard deviations.
const FAR_DEVIATIONS: f64 = 10.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(super) enum Features {
    Signature {
        preparation: Preparation,
        depth: usize,
        log: bool,
    },
    /// Normalised kernels with each training path, after `scaling` and any shrinking to the
    /// `largest` size.
    Kernel {
        preparation: Preparation,
        scaling: Vec<Transform>,
        largest: Option<f64>,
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
    /// Subtracted from every point first. Empty for none.
    #[serde(default)]
    origin: Vec<f64>,
}

/// What to do about the origin, where a transform starts each path from it. An origin far from all
/// paths would dwarf their shapes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// It goes to the paths' median start.
    Moved,
    /// So only in the channels where it is far, which leaves ordinary features as they are named.
    MovedIfFar,
}

impl Preparation {
    pub fn new(series: Series<'_>, transforms: &[Transform], origin: Origin) -> Self {
        let stamps =
            transforms.first() == Some(&Transform::Time) && series.irregular_gap().is_some();
        let adds_origin =
            |own: &Transform| matches!(own, Transform::BasePoint | Transform::Visibility);
        let mut point = Vec::new();
        if transforms.iter().any(adds_origin) {
            point = series.paths.median_start();
            for (start, own) in point.iter_mut().zip(Moments::of_channels(series.paths)) {
                if origin == Origin::MovedIfFar && start.abs() <= FAR_DEVIATIONS * own.deviation {
                    *start = 0.0;
                }
            }
        }
        Self { transforms: transforms.to_vec(), stamps, origin: point }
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
        if self.origin.is_empty() {
            return Ok(series.paths.transform(&transforms)?);
        }
        let mut moved: Batch = series.paths.to_batch();
        moved.subtract(&self.origin)?;
        Ok(moved.view().transform(&transforms)?)
    }
}

pub(super) fn kernel(bandwidth: Option<f64>) -> Kernel {
    let static_kernel = StaticKernel::rbf_or_linear(bandwidth);
    Kernel { tolerance: KERNEL_TOLERANCE, static_kernel, normalize: true, ..Kernel::default() }
}

/// Prepared paths as the kernel takes them.
pub(super) fn sized(
    paths: &Batch,
    scaling: &[Transform],
    largest: Option<f64>,
) -> Result<Batch, Error> {
    let mut scaled = paths.view().transform(scaling)?;
    limit_sizes(&mut scaled, largest.unwrap_or(f64::INFINITY));
    Ok(scaled)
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
            Self::Kernel { preparation, scaling, largest, bandwidth, paths } => {
                let new = preparation.apply(series)?;
                let mut known = Batch::new(new.view().channels())?;
                paths.iter().try_for_each(|path| known.push(path))?;
                let new = sized(&new, scaling, *largest)?;
                let known = sized(&known, scaling, *largest)?;
                Ok(kernel(*bandwidth).cross(new.view(), known.view())?)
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
                let plan = plan(names.len(), *depth, *log)?;
                plan.check_room_for_names()?;
                Ok(plan.columns().iter().map(|word| word.name(&names)).collect())
            }
            Self::Kernel { paths, .. } => Ok((0..paths.len())
                .map(|path| format!("kernel with training path {path}"))
                .collect()),
            Self::Recipe(recipe) => recipe.names(channels),
            Self::Recent(recent) => recent.names(channels),
        }
    }
}
