//! The columns of a data frame.

use numpy::{PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::arrays::c_slice;
use crate::error::Result;

#[pyclass(frozen, module = "roughfit._native")]
pub struct Values(roughfit_io::Values);

#[pymethods]
impl Values {
    #[staticmethod]
    fn of_numbers(numbers: PyReadonlyArray1<'_, f64>) -> Result<Self> {
        Ok(Self(roughfit_io::Values::Numbers(c_slice!(numbers)?.to_vec())))
    }

    #[staticmethod]
    fn of_integers(integers: PyReadonlyArray1<'_, i64>) -> Result<Self> {
        Ok(Self(roughfit_io::Values::of_integers(c_slice!(integers)?)))
    }

    #[staticmethod]
    fn of_instants(ticks: PyReadonlyArray1<'_, i64>, per_second: i64) -> Result<Self> {
        Ok(Self(roughfit_io::Values::of_instants(c_slice!(ticks)?, per_second)))
    }

    #[staticmethod]
    fn of_spans(ticks: PyReadonlyArray1<'_, i64>, per_second: i64) -> Result<Self> {
        Ok(Self(roughfit_io::Values::of_spans(c_slice!(ticks)?, per_second)))
    }

    /// Each code is the position of a row's text, or -1 for a null.
    #[staticmethod]
    fn of_texts(codes: PyReadonlyArray1<'_, i64>, texts: Vec<String>) -> Result<Self> {
        let position = |&code: &i64| usize::try_from(code).unwrap_or(texts.len());
        let codes = c_slice!(codes)?.iter().map(position).collect();
        Ok(Self(roughfit_io::Values::Texts { codes, texts }))
    }
}

#[pyclass(frozen, module = "roughfit._native")]
pub struct Column(roughfit_io::Column);

#[pymethods]
impl Column {
    #[new]
    #[pyo3(signature = (names, values, *, is_index, is_categorical, is_local))]
    fn new(
        names: Vec<String>,
        values: &Values,
        is_index: bool,
        is_categorical: bool,
        is_local: bool,
    ) -> Self {
        let mut column = roughfit_io::Column::new("", values.0.clone());
        column.names = names;
        column.is_index = is_index;
        column.is_categorical = is_categorical;
        column.is_local = is_local;
        Self(column)
    }

    /// For each id, the row that has it as its label.
    fn rows_of(&self, ids: Vec<String>) -> Result<Vec<usize>> {
        Ok(roughfit_io::pair_rows(&self.0, &ids)?)
    }
}

pub fn frame(columns: &[PyRef<'_, Column>]) -> Result<roughfit_io::Frame> {
    Ok(roughfit_io::Frame::new(columns.iter().map(|column| column.0.clone()).collect())?)
}

#[pyfunction]
pub fn point_order(names: Vec<String>) -> Vec<usize> {
    roughfit_io::point_order(&names.iter().map(String::as_str).collect::<Vec<_>>())
}
