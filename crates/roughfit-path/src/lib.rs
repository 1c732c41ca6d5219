//! Batches of piecewise-linear paths, with transforms and windows.
//!
//! Values are ordered (path, point, channel) in one flat buffer, of `f64` or `f32`. A
//! [`BatchView`] borrows that buffer from the caller, and a [`Batch`] owns it. Paths may differ
//! in length, and each has at least one point.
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

mod batch;
mod breaks;
mod error;
mod interval;
mod path;
mod spikes;
mod transform;
mod window;

pub use batch::{Batch, BatchView};
pub use breaks::{Breaks, Closed};
pub use error::Error;
pub use path::PathView;
pub use roughfit_compute::Real;
pub use spikes::Spikes;
pub use transform::Transform;
pub use window::Windows;
