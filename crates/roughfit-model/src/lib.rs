//! Feature maps of series, and fitted models with their file format.
//!
//! | To get | Use |
//! | --- | --- |
//! | A model of classes or numbers, with all of its preprocessing | [`Model::fit`] |
//! | A forecast of one long series | [`Model::fit_forecast`] |
//! | A model as a file that every later version reads | [`Model::to_json`], [`Model::from_json`] |
//! | Rows of features, for a fit of your own | [`FeatureMap`] |
//! | Ridge on the signature kernel | [`KernelRidge`] |
//!
//! ```
//! use roughfit_model::{Batch, Model, ModelKind, Series, Targets};
//!
//! let values = vec![0.0, 1.0, 2.0, 1.0, 3.0, 4.0, 2.0, 1.0, 0.0, 5.0, 3.0, 2.0];
//! let series = Series::new(Batch::equal(values, 3, 1)?);
//! let classes = Targets::of_classes(["up", "up", "down", "down"]);
//! let model = Model::fit(&series, &classes, &ModelKind::Auto)?;
//! assert_eq!(Model::from_json(&model.to_json())?.predict(&series)?.targets, classes);
//! # Ok::<(), roughfit_model::Error>(())
//! ```

mod candidate;
mod cleaning;
mod contest;
mod design;
mod digest;
mod error;
mod evaluation;
mod features;
mod file;
mod fit;
mod forecast;
mod forecaster;
mod kernel_ridge;
mod kind;
mod model;
mod moments;
mod note;
mod ranges;
mod spacing;
mod training;
mod validation;

pub use digest::{Digest, Sample};
pub use error::{Error, ModelOption};
pub use evaluation::{Baseline, Confusion, Evaluation, Measure, Score};
pub use features::increments::IncrementMap;
pub use features::kernel::{KernelMap, KernelSettings, MAX_KERNEL_PATHS};
pub use features::map::{FeatureMap, TimeUse};
pub use features::pooled::PooledMap;
pub use features::recent::RecentMap;
pub use features::signature::{SignatureMap, Terms};
pub use forecast::ForecastOptions;
pub use forecaster::Forecast;
pub use kernel_ridge::KernelRidge;
pub use kind::{ModelKind, ModelOptions};
pub use model::{Model, Prediction};
pub use note::Note;
pub use roughfit_path::{Batch, Series, Targets, Task, Transform};
pub use training::{Effect, Training, leading_features};
