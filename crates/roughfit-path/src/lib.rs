//! Batches of piecewise-linear paths, with transforms and windows.
//!
//! Values are ordered (path, point, channel) in one flat buffer, of `f64` or `f32`. A
//! [`BatchView`] borrows that buffer from the caller, and a [`Batch`] owns it. Paths may differ
//! in length, and each has at least one point. A [`Series`] adds what users' data come with: names,
//! times and gaps. [`Targets`] are what is to be learned of them.
//!
//! The feature `ndarray` adds conversions from and to its arrays, and `serde` serialises transforms.
//!
//! ```
//! use roughfit_path::{BatchView, Transform};
//!
//! let prices = [100.0, 101.0, 99.0, 50.0, 52.0, 53.0];
//! let batch = BatchView::equal(&prices, 3, 1)?; // two paths of three points
//! let timed = batch.transform(&[Transform::Time])?;
//! assert_eq!(timed.view().path(1).point(1), [0.5, 52.0]);
//! # Ok::<(), roughfit_path::Error>(())
//! ```

mod advice;
#[cfg(feature = "ndarray")]
mod arrays;
mod batch;
mod breaks;
mod error;
mod interval;
mod path;
mod series;
mod spikes;
mod targets;
mod transform;
mod window;

pub use advice::{Advice, Spelling};
pub use batch::{Batch, BatchView};
pub use breaks::{Breaks, Closed};
pub use error::Error;
pub use path::PathView;
pub use roughfit_compute::Real;
pub use series::{Columns, EVEN_GAPS, Lead, Series, TimeUnit, find_name};
pub use spikes::Spikes;
pub use targets::{Targets, Task};
pub use transform::Transform;
pub use window::{Decay, Windows};
