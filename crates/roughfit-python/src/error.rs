//! The crates' errors as ordinary Python exceptions.

use pyo3::PyErr;
use pyo3::exceptions::{PyMemoryError, PyValueError};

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

/// A size that was refused is a `MemoryError`, however deep it lies. The rest are `ValueError`s.
macro_rules! failures {
    ($($source:ident: $($wrapper:ident)*;)*) => {$(
        impl From<$source::Error> for Failure {
            fn from(error: $source::Error) -> Self {
                match error {
                    $($source::Error::$wrapper(inner) => inner.into(),)*
                    other => invalid(other),
                }
            }
        }
    )*};
}

impl From<roughfit_compute::TooLarge> for Failure {
    fn from(error: roughfit_compute::TooLarge) -> Self {
        Self(PyMemoryError::new_err(error.to_string()))
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        // The position is in JSON that the user never saw.
        invalid(error.to_string().split(" at line ").next().unwrap_or_default())
    }
}

impl From<pythonize::PythonizeError> for Failure {
    fn from(error: pythonize::PythonizeError) -> Self {
        invalid(error)
    }
}

impl From<roughfit_report::Error> for Failure {
    fn from(error: roughfit_report::Error) -> Self {
        invalid(error)
    }
}

impl From<roughfit_io::Error> for Failure {
    fn from(error: roughfit_io::Error) -> Self {
        match &*error.problem {
            roughfit_io::Problem::Io(cause) => {
                Self(std::io::Error::new(cause.kind(), error.to_string()).into())
            }
            _ => invalid(error),
        }
    }
}

failures! {
    roughfit_path: TooLarge;
    roughfit_regression: TooLarge;
    roughfit_signature: TooLarge Path;
    roughfit_kernel: TooLarge Path;
    roughfit_sde: TooLarge Path;
    roughfit_experiment: TooLarge Path Sde Signature Regression Kernel;
}
