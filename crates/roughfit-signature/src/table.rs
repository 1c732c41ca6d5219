//! The results for a batch.

use crate::plan::Columns;
use crate::{Error, LogSignature, Plan, Real, Signature};

/// The results of a [`Plan`]: a row for each window of each path, which know what they are.
///
/// ```
/// use roughfit_signature::{BatchView, Plan};
///
/// let table = Plan::signature(1, 2)?.apply(BatchView::equal(&[0.0, 1.0, 1.0, 3.0], 2, 1)?)?;
/// let joined = table.signature(0)?.join(&table.signature(1)?)?;
/// assert_eq!(joined.values(), [3.0, 4.5]);
/// assert!(table.log_signature(0).is_err());
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Table<T = f64> {
    pub(crate) plan: Plan,
    pub(crate) offsets: Vec<usize>,
    pub(crate) values: Vec<T>,
}

impl<T: Real> Table<T> {
    /// The plan that made these results, which names their columns.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// All values, as (row, column).
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// All values, as (row, column).
    pub fn into_values(self) -> Vec<T> {
        self.values
    }

    /// The rows in order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.values.chunks_exact(self.plan.width())
    }

    /// One row. Panics if there is none at `index`.
    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.plan.width()..][..self.plan.width()]
    }

    /// The rows of one path, as (window, column). Panics if there is none at `index`.
    pub fn path(&self, index: usize) -> &[T] {
        let width = self.plan.width();
        &self.values[self.offsets[index] * width..self.offsets[index + 1] * width]
    }

    /// One row as a signature, if the plan was for signatures.
    pub fn signature(&self, row: usize) -> Result<Signature<T>, Error> {
        match self.plan.columns {
            Columns::Signature(shape) => Ok(Signature { shape, values: self.row(row).to_vec() }),
            _ => Err(Error::Rows { wanted: "signatures" }),
        }
    }

    /// One row as a log signature, if the plan was for log signatures.
    pub fn log_signature(&self, row: usize) -> Result<LogSignature<T>, Error> {
        match self.plan.columns {
            Columns::Log(shape, basis) => {
                Ok(LogSignature { shape, basis, values: self.row(row).to_vec() })
            }
            _ => Err(Error::Rows { wanted: "log signatures" }),
        }
    }
}

/// Gives an array of shape (rows, columns), with the feature `ndarray`.
///
/// ```
/// use roughfit_signature::{BatchView, Plan};
///
/// let paths = ndarray::array![[[0.0], [2.0]]];
/// let table = Plan::signature(1, 2)?.apply(BatchView::try_from(paths.view())?)?;
/// assert_eq!(ndarray::Array2::from(table), ndarray::array![[2.0, 2.0]]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[cfg(feature = "ndarray")]
impl<T: Real> From<Table<T>> for ndarray::Array2<T> {
    fn from(table: Table<T>) -> Self {
        let shape = (table.rows().len(), table.plan.width());
        Self::from_shape_vec(shape, table.values).expect("a table has whole rows")
    }
}
