//! Signature kernels that meet a stated tolerance.
//!
//! The kernel of two paths is the inner product of their whole signatures. It solves
//!
//! ```text
//! d^2 k / ds dt = <x'(s), y'(t)> k,    k = 1 where s = 0 or t = 0
//! ```
//!
//! so its cost grows with the channels only linearly. You state a tolerance, and the solver finds
//! the order and the subdivision that meet it.
//!
//! ```
//! use roughfit_kernel::{BatchView, Kernel};
//!
//! let lines = BatchView::equal(&[0.0, 5.0, 0.0, -5.0], 2, 1)?;
//! let gram = Kernel::default().gram(lines)?;
//! assert!((gram[1] + 0.245_935_764_451_348).abs() < 1e-6); // the Bessel function J0(10)
//! # Ok::<(), roughfit_kernel::Error>(())
//! ```

mod cancellation;
mod cell;
mod explicit;
mod gradient;
mod kernel;
mod lift;
mod mmd;
mod scaling;
mod solver;
mod tile;
mod truncated;
mod two_sample;

pub use kernel::Kernel;
pub use lift::StaticKernel;
pub use mmd::TwoSampleTest;
pub use roughfit_path::{Batch, BatchView, Series, Transform};
pub use scaling::{LARGEST_SCALED_SIZE, limit_sizes};
pub use two_sample::Comparison;

/// Why a kernel could not be computed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error(transparent)]
    TooLarge(#[from] roughfit_compute::TooLarge),
    #[error(
        "overflow or cancellation puts the tolerance out of reach for paths {first} and {second}; \
         scale the paths by about {scale:.1e}, or loosen it"
    )]
    OutOfReach { first: usize, second: usize, scale: f64 },
    #[error("the static kernel is not finite on paths {first} and {second}")]
    StaticKernel { first: usize, second: usize },
    #[error("gradients need the untruncated kernel with a linear or RBF static kernel")]
    NoGradient,
}

impl Error {
    /// The part of the message that names options, if any does.
    pub fn advice(&self) -> Option<roughfit_path::Advice> {
        if let Self::Path(cause) = self { cause.advice() } else { None }
    }
}
