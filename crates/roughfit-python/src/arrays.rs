//! Borrowing NumPy's arrays.

use numpy::{
    Element, PyArray1, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2, PyReadonlyArrayDyn,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use roughfit_path::{BatchView, Real, Transform};
use roughfit_regression::Matrix;

use crate::error::{Result, invalid};

/// `as_slice` alone would also take Fortran order, and scramble the values.
macro_rules! c_slice {
    ($array:expr) => {
        $array
            .as_slice()
            .ok()
            .filter(|_| $array.is_c_contiguous())
            .ok_or_else(|| $crate::error::invalid("expected a C-contiguous array"))
    };
}
pub(crate) use c_slice;

/// Values as (..., point, channel), and the paths' offsets if their lengths differ.
#[derive(FromPyObject)]
pub struct Paths<'py, T: Element = f64>(
    PyReadonlyArrayDyn<'py, T>,
    Option<PyReadonlyArray1<'py, usize>>,
);

impl<T: Element + Real> Paths<'_, T> {
    pub fn view(&self) -> Result<BatchView<'_, T>> {
        let &[.., points, channels] = self.0.shape() else {
            return Err(invalid("paths need a point axis and a channel axis"));
        };
        Ok(match &self.1 {
            Some(offsets) => BatchView::ragged(c_slice!(self.0)?, c_slice!(offsets)?, channels),
            None => BatchView::equal(c_slice!(self.0)?, points, channels),
        }?)
    }
}

/// Evaluates the body with the paths in whichever precision they have.
macro_rules! with_paths {
    ($object:expr, $paths:ident: $type:ident => $body:expr) => {
        if let Ok($paths) = $object.extract::<$crate::arrays::Paths<'_, f64>>() {
            type $type = f64;
            $body
        } else {
            type $type = f32;
            let $paths = $object.extract::<$crate::arrays::Paths<'_, f32>>()?;
            $body
        }
    };
}
pub(crate) use with_paths;

/// A new flat array, as `fill` leaves it. Unlike ours, NumPy's memory need not be cleared first.
pub fn filled<'py, T: Element>(
    py: Python<'py>,
    len: usize,
    fill: impl FnOnce(&mut [T]) -> Result<()>,
) -> Result<Bound<'py, PyAny>> {
    static EMPTY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    roughfit_compute::require_memory::<T>(&[len])?;
    let array = EMPTY.import(py, "numpy", "empty")?.call1((len, numpy::dtype::<T>(py)))?;
    fill(
        array
            .cast::<PyArray1<T>>()
            .map_err(PyErr::from)?
            .readwrite()
            .as_slice_mut()
            .map_err(invalid)?,
    )?;
    Ok(array)
}

pub type Array<'py> = PyReadonlyArray2<'py, f64>;

pub fn matrix<'a>(array: &'a Array<'_>) -> Result<Matrix<'a>> {
    Ok(Matrix::new(c_slice!(array)?, array.shape()[1])?)
}

/// A transform's name, or `scale` or `stamps` with its numbers.
#[derive(FromPyObject)]
pub enum TransformArgument {
    Name(String),
    Numbers(String, Vec<f64>),
}

pub fn transforms(arguments: Vec<TransformArgument>) -> Result<Vec<Transform>> {
    let convert = |argument| match argument {
        TransformArgument::Name(name) => Ok(name.parse()?),
        TransformArgument::Numbers(name, factors) if name == "scale" => {
            Ok(Transform::Scale(factors))
        }
        TransformArgument::Numbers(name, stamps) if name == "stamps" => {
            Ok(Transform::Stamps(stamps))
        }
        TransformArgument::Numbers(name, _) => {
            Err(invalid(format!("only `scale` and `stamps` take numbers, not `{name}`")))
        }
    };
    arguments.into_iter().map(convert).collect()
}
