//! The native part of the `roughfit` Python package. `_native.pyi` has its types as Python sees them.

mod arrays;
mod error;
mod experiment;
mod frame;
mod kernel;
mod model;
mod pricing;
mod read;
mod regression;
mod sde;
mod series;
mod signature;
mod threads;
mod transform;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::arrays::{Batch, is_ready, may_be_padded};
    #[pymodule_export]
    use crate::error::OptionError;
    #[pymodule_export]
    use crate::experiment::{Experiment, FeatureFit, Outcome, Partial};
    #[pymodule_export]
    use crate::frame::{Column, Values, point_order};
    #[pymodule_export]
    use crate::kernel::{Kernel, MmdGradient, TwoSampleTest, two_sample_test};
    #[pymodule_export]
    use crate::model::{HeldOut, Model, Prediction};
    #[pymodule_export]
    use crate::pricing::{Bounds, Calibration, Estimation, Expectation, calibrate, stop};
    #[pymodule_export]
    use crate::read::{Options, Reading};
    #[pymodule_export]
    use crate::regression::{
        Fit, Linear, Streaming, Tuned, elastic_net, least_squares, predict, r2, ridge,
    };
    #[pymodule_export]
    use crate::sde::{Run, simulate};
    #[pymodule_export]
    use crate::series::{Arrays, Series, Targets, task_named};
    #[pymodule_export]
    use crate::signature::{Mean, Plan, brownian_signature, weighted_words};
    #[pymodule_export]
    use crate::threads::{get_threads, hold_to_avx2, set_threads};
    #[pymodule_export]
    use crate::transform::{Transform, Transforms, Windows, between, needs_time};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
