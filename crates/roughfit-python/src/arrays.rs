//! Borrowing NumPy's arrays, and handing ours over.

use numpy::{
    Element, IntoPyArray, PyArray1, PyArrayDyn, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyReadonlyArrayDyn, PyUntypedArrayMethods,
};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use roughfit_path::{BatchView, Real};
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

/// Python's `Paths`.
#[derive(FromPyObject)]
pub struct Paths<'py, T: Element = f64> {
    /// As (..., point, channel).
    values: PyReadonlyArrayDyn<'py, T>,
    /// Each path's first point, if their lengths may differ.
    offsets: Option<PyReadonlyArray1<'py, usize>>,
}

impl<T: Element + Real> Paths<'_, T> {
    pub fn view(&self) -> Result<BatchView<'_, T>> {
        let &[.., points, channels] = self.values.shape() else {
            return Err(invalid("paths need a point axis and a channel axis"));
        };
        let values = c_slice!(self.values)?;
        Ok(match &self.offsets {
            Some(offsets) => BatchView::ragged(values, c_slice!(offsets)?, channels)?,
            None => BatchView::equal(values, points, channels)?,
        })
    }
}

/// Paths on their way to Python.
#[pyclass(frozen, get_all, module = "roughfit._native")]
pub struct Batch {
    /// As (point, channel), path after path.
    values: Py<PyAny>,
    /// Each path's first point, and then the number of points.
    offsets: Py<PyArray1<usize>>,
}

impl Batch {
    pub fn new<T: Element + Real>(py: Python<'_>, batch: roughfit_path::Batch<T>) -> Result<Self> {
        let view = batch.view();
        let mut offsets = vec![0];
        for (index, path) in view.iter().enumerate() {
            offsets.push(offsets[index] + path.points());
        }
        let shape = [offsets[view.len()], view.channels()];
        Ok(Self {
            values: shaped(py, batch.into_values(), &shape)?,
            offsets: offsets.into_pyarray(py).unbind(),
        })
    }
}

/// An array that takes over these values.
pub fn shaped<T: Element>(py: Python<'_>, values: Vec<T>, shape: &[usize]) -> Result<Py<PyAny>> {
    Ok(values.into_pyarray(py).reshape(shape)?.into_any().unbind())
}

/// Whether an array can be taken as paths just as it is. A microsecond counts in this.
#[pyfunction]
pub fn is_ready(array: &Bound<'_, PyAny>) -> bool {
    fn holds<T: Element + Real>(array: &Bound<'_, PyAny>) -> bool {
        array.cast::<PyArrayDyn<T>>().is_ok_and(|array| {
            array.ndim() > 1 && array.is_c_contiguous() && array.is_aligned() && !ends_in_nan(array)
        })
    }
    holds::<f64>(array) || holds::<f32>(array)
}

/// Whether some path of a (path, point, channel) array ends in NaN.
#[pyfunction]
pub fn may_be_padded(array: &Bound<'_, PyAny>) -> bool {
    array.cast::<PyArrayDyn<f64>>().is_ok_and(ends_in_nan)
        || array.cast::<PyArrayDyn<f32>>().is_ok_and(ends_in_nan)
}

fn ends_in_nan<T: Element + Real>(array: &Bound<'_, PyArrayDyn<T>>) -> bool {
    let &[_, points, channels] = array.shape() else { return false };
    let Ok(array) = array.try_readonly() else { return false };
    let paths = array.as_slice().unwrap_or_default().chunks((points * channels).max(1));
    paths.filter_map(<[T]>::last).any(|last| last.to_f64().is_nan())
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
