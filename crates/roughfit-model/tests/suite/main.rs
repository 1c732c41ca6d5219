//! The tests of `roughfit-model`.

mod causality;
mod files;
mod meaning;
mod models;
mod robust_fits;
mod support;
