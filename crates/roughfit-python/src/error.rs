//! The crates' errors as ordinary Python exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyValueError};
use roughfit_path::Advice;

pyo3::create_exception!(
    roughfit,
    OptionError,
    PyValueError,
    "An error that an option can settle. Its message names the option."
);

pub struct Failure(pub PyErr);
pub type Result<T> = std::result::Result<T, Failure>;

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

pub fn invalid(message: impl ToString) -> Failure {
    Failure(PyValueError::new_err(message.to_string()))
}

/// An option as a keyword argument.
fn keyword(option: &str, value: Option<&str>) -> String {
    match value {
        None => format!("{option}="),
        Some("yes") => format!("{option}=True"),
        Some("no") => format!("{option}=False"),
        Some(value) => format!("{option}=\"{value}\""),
    }
}

fn advised(advice: Option<Advice>, error: impl ToString) -> Failure {
    match advice {
        Some(advice) => Failure(OptionError::new_err(advice.respell(&error.to_string(), keyword))),
        None => invalid(error),
    }
}

/// Takes each crate with the variants that wrap another crate's error, and how to get its advice.
/// So a size that was refused is a `MemoryError`, however deep it lies.
macro_rules! failures {
    ($($source:ident wraps [$($wrapper:ident),*], advice $advice:expr;)*) => {$(
        impl From<$source::Error> for Failure {
            fn from(error: $source::Error) -> Self {
                match error {
                    $($source::Error::$wrapper(inner) => inner.into(),)*
                    other => advised($advice(&other), other),
                }
            }
        }
    )*};
}

fn none<E>(_: &E) -> Option<Advice> {
    None
}

impl From<roughfit_compute::TooLarge> for Failure {
    fn from(error: roughfit_compute::TooLarge) -> Self {
        Self(PyMemoryError::new_err(error.to_string()))
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        invalid(format!("the pickled state is damaged: {error}"))
    }
}

impl From<pythonize::PythonizeError> for Failure {
    fn from(error: pythonize::PythonizeError) -> Self {
        invalid(error)
    }
}

impl From<roughfit_io::Error> for Failure {
    fn from(error: roughfit_io::Error) -> Self {
        match &*error.problem {
            roughfit_io::Problem::Io(cause) => {
                Self(std::io::Error::new(cause.kind(), error.to_string()).into())
            }
            _ => advised(error.advice(), error),
        }
    }
}

failures! {
    roughfit_path wraps [TooLarge], advice roughfit_path::Error::advice;
    roughfit_regression wraps [TooLarge], advice none;
    roughfit_signature wraps [TooLarge, Path], advice none;
    roughfit_kernel wraps [TooLarge, Path], advice none;
    roughfit_sde wraps [TooLarge, Path], advice none;
    roughfit_model wraps [TooLarge, Path, Signature, Regression, Kernel],
        advice roughfit_model::Error::advice;
    roughfit_montecarlo wraps [TooLarge, Path, Sde, Signature, Regression], advice none;
    roughfit_experiment wraps [TooLarge, Path, Sde, Signature, Regression, Model, MonteCarlo], advice none;
}
