//! Static kernels, and the size of a path once they have lifted it.

use std::fmt;
use std::sync::Arc;

use roughfit_path::{BatchView, PathView};

use crate::Error;

/// A kernel on points.
///
/// ```
/// let laplace = roughfit_kernel::StaticKernel::custom(|a, b| (-(a[0] - b[0]).abs()).exp());
/// ```
#[derive(Clone)]
#[non_exhaustive]
pub enum StaticKernel {
    /// `<a, b>`, which leaves paths as they are.
    Linear,
    /// `exp(-|a - b|^2 / (2 bandwidth^2))`.
    Rbf {
        /// The distance over which points are alike.
        bandwidth: f64,
    },
    /// Any symmetric, positive semidefinite function.
    Custom(Arc<Function>),
}

type Function = dyn Fn(&[f64], &[f64]) -> f64 + Send + Sync;

impl fmt::Debug for StaticKernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Linear => f.write_str("Linear"),
            Self::Rbf { bandwidth } => write!(f, "Rbf {{ bandwidth: {bandwidth} }}"),
            Self::Custom(_) => f.write_str("Custom"),
        }
    }
}

impl StaticKernel {
    /// The RBF kernel of this bandwidth or, without one, the linear kernel.
    pub fn rbf_or_linear(bandwidth: Option<f64>) -> Self {
        bandwidth.map_or(Self::Linear, |bandwidth| Self::Rbf { bandwidth })
    }

    /// Wraps a function of two points.
    pub fn custom(function: impl Fn(&[f64], &[f64]) -> f64 + Send + Sync + 'static) -> Self {
        Self::Custom(Arc::new(function))
    }

    /// The distance between two points in feature space.
    pub(crate) fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let square = || a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        match self {
            Self::Linear => match square() {
                square if square.is_finite() => square.sqrt(),
                _ => a.iter().zip(b).fold(0.0, |sum, (a, b)| f64::hypot(sum, a - b)),
            },
            Self::Rbf { bandwidth } => {
                (-2.0 * (-square() / (2.0 * bandwidth * bandwidth)).exp_m1()).sqrt()
            }
            Self::Custom(kernel) => (kernel(a, a) + kernel(b, b) - 2.0 * kernel(a, b)).abs().sqrt(),
        }
    }
}

/// A path with its sizes in feature space.
pub(crate) struct Lifted<'a> {
    pub index: usize,
    pub path: PathView<'a>,
    /// The length of each segment, and of the longest.
    pub steps: Vec<f64>,
    pub longest: f64,
    /// The greatest distance from the first point.
    pub reach: f64,
}

impl<'a> Lifted<'a> {
    pub fn all(kernel: &StaticKernel, paths: BatchView<'a>) -> Vec<Self> {
        let lift = |(index, path): (usize, PathView<'a>)| {
            let distance =
                |from: usize, to: usize| kernel.distance(path.point(from), path.point(to));
            let steps: Vec<f64> =
                (1..path.points()).map(|point| distance(point - 1, point)).collect();
            let reach = (1..path.points()).map(|point| distance(0, point)).fold(0.0, f64::max);
            Self { index, path, longest: steps.iter().copied().fold(0.0, f64::max), steps, reach }
        };
        paths.iter().enumerate().map(lift).collect()
    }

    /// The refusal of this path's kernel with another, with a scaling that would bring them to size 1.
    pub fn out_of_reach(&self, other: &Self) -> Error {
        let size = |path: &Self| {
            path.steps.iter().fold(0.0_f64, |sum, step| sum.hypot(*step)).max(path.reach)
        };
        let scale = (1.0 / size(self).max(size(other))).min(0.5);
        Error::OutOfReach { first: self.index, second: other.index, scale }
    }
}
