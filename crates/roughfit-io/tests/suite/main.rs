//! The tests of `roughfit-io`.

mod columns;
mod dates;
mod dialects;
mod files;
mod formats;
mod headers;
mod outputs;
mod support;
mod targets;
