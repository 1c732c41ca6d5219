//! The native part of the `roughfit` Python package. The Python part hands it contiguous arrays.

mod arrays;
mod error;
mod experiment;
mod files;
mod kernel;
mod regression;
mod sde;
mod signature;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::experiment::{Experiment, Model};
    #[pymodule_export]
    use crate::files::read;
    #[pymodule_export]
    use crate::kernel::{Kernel, two_sample_test};
    #[pymodule_export]
    use crate::regression::{Streaming, elastic_net, least_squares, predict, ridge, scores};
    #[pymodule_export]
    use crate::sde::simulate;
    #[pymodule_export]
    use crate::signature::{
        Plan, between, brownian_signature, channel_names, needs_time, transform, weighted_words,
    };
    #[pymodule_export]
    use crate::threads::{get_threads, hold_to_avx2, set_threads};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
