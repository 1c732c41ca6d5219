//! Conversions from and to other crates' matrices.

#[cfg(feature = "ndarray")]
mod with_ndarray {
    use ndarray::ArrayView2;

    use crate::{Error, Matrix, OwnedMatrix};

    /// Borrows an array, which must be in row order.
    ///
    /// ```
    /// use roughfit_regression::{Matrix, OwnedMatrix};
    ///
    /// let array = ndarray::array![[1.0, 2.0], [3.0, 4.0]];
    /// assert_eq!(Matrix::try_from(array.view())?.row(1), [3.0, 4.0]);
    /// assert!(Matrix::try_from(array.t()).is_err());
    /// assert_eq!(OwnedMatrix::try_from(array.t())?.view().row(1), [2.0, 4.0]);
    /// # Ok::<(), roughfit_regression::Error>(())
    /// ```
    impl<'a> TryFrom<ArrayView2<'a, f64>> for Matrix<'a> {
        type Error = Error;

        fn try_from(array: ArrayView2<'a, f64>) -> Result<Self, Error> {
            Self::new(array.to_slice().ok_or(Error::NotContiguous)?, array.ncols())
        }
    }

    /// Copies an array in any memory order.
    impl TryFrom<ArrayView2<'_, f64>> for OwnedMatrix {
        type Error = Error;

        fn try_from(array: ArrayView2<'_, f64>) -> Result<Self, Error> {
            Self::from_fn(array.nrows(), array.ncols(), |row, column| array[[row, column]])
        }
    }
}

#[cfg(feature = "faer")]
mod with_faer {
    use faer::MatRef;

    use crate::{Error, Matrix, OwnedMatrix};

    /// Copies a matrix, since faer keeps its own in column order.
    ///
    /// ```
    /// let matrix = faer::mat![[1.0, 2.0], [3.0, 4.0]];
    /// let owned = roughfit_regression::OwnedMatrix::try_from(matrix.as_ref())?;
    /// assert_eq!(owned.view().row(1), [3.0, 4.0]);
    /// assert_eq!(faer::MatRef::from(owned.view()), matrix);
    /// # Ok::<(), roughfit_regression::Error>(())
    /// ```
    impl TryFrom<MatRef<'_, f64>> for OwnedMatrix {
        type Error = Error;

        fn try_from(matrix: MatRef<'_, f64>) -> Result<Self, Error> {
            Self::from_fn(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)])
        }
    }

    /// Borrows the same values.
    impl<'a> From<Matrix<'a>> for MatRef<'a, f64> {
        fn from(matrix: Matrix<'a>) -> Self {
            matrix.faer()
        }
    }
}
