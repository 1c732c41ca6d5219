//! Kernels against closed forms, signatures and pysiglib.

mod kernels;
mod two_samples;
