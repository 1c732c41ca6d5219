//! Conversions from and to `ndarray`'s arrays, with the feature `ndarray`.

use ndarray::{Array3, ArrayView2, ArrayView3};

use crate::{Batch, BatchView, Error, PathView, Real};

/// Borrows an array of shape (points, channels), which must be in row order.
impl<'a, T: Real> TryFrom<ArrayView2<'a, T>> for PathView<'a, T> {
    type Error = Error;

    fn try_from(array: ArrayView2<'a, T>) -> Result<Self, Error> {
        Self::new(array.to_slice().ok_or(Error::NotContiguous)?, array.ncols())
    }
}

/// Borrows an array of shape (paths, points, channels), which must be in row order.
///
/// ```
/// use roughfit_path::{Batch, BatchView};
///
/// let array = ndarray::Array3::from_shape_fn((4, 3, 2), |(_, point, _)| point as f64);
/// assert_eq!(BatchView::try_from(array.view())?.path(1).point(2), [2.0, 2.0]);
///
/// // Any other order takes a copy.
/// let swapped = array.view().permuted_axes([0, 2, 1]);
/// assert!(BatchView::try_from(swapped).is_err());
/// assert_eq!(ndarray::Array3::try_from(Batch::try_from(swapped)?)?, swapped);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
impl<'a, T: Real> TryFrom<ArrayView3<'a, T>> for BatchView<'a, T> {
    type Error = Error;

    fn try_from(array: ArrayView3<'a, T>) -> Result<Self, Error> {
        let (_, points, channels) = array.dim();
        Self::equal(array.to_slice().ok_or(Error::NotContiguous)?, points, channels)
    }
}

/// Copies an array of shape (paths, points, channels), in any memory order.
impl<T: Real> TryFrom<ArrayView3<'_, T>> for Batch<T> {
    type Error = Error;

    fn try_from(array: ArrayView3<'_, T>) -> Result<Self, Error> {
        let (_, points, channels) = array.dim();
        Self::equal(array.iter().copied().collect(), points, channels)
    }
}

/// Gives an array of shape (paths, points, channels). The paths must have equal lengths.
impl<T: Real> TryFrom<Batch<T>> for Array3<T> {
    type Error = Error;

    fn try_from(batch: Batch<T>) -> Result<Self, Error> {
        let paths = batch.view();
        let points = paths.iter().next().map_or(0, |path| path.points());
        for path in paths.iter() {
            Error::check_count("points in each path", points, path.points())?;
        }
        let shape = (paths.len(), points, paths.channels());
        Ok(Self::from_shape_vec(shape, batch.into_values()).expect("the lengths were checked"))
    }
}
