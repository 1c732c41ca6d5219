//! Many paths in one buffer.

use std::ops::Range;

use roughfit_compute::{first_non_finite, for_each, quantile, reserve, zeroed};

use crate::path::count_points;
use crate::{Error, PathView, Real};

/// Borrowed paths with the same channels, of equal or unequal lengths.
///
/// Making a view reads no values, so it is free. Whatever reads them reports a NaN or an
/// infinity with its place.
///
/// ```
/// use roughfit_path::BatchView;
///
/// let batch = BatchView::ragged(&[0.0, 1.0, 3.0, 5.0, 4.0], &[0, 3, 5], 1)?;
/// assert_eq!(batch.iter().map(|path| path.points()).collect::<Vec<_>>(), [3, 2]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct BatchView<'a, T = f64> {
    values: &'a [T],
    channels: usize,
    lengths: Lengths<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Lengths<'a> {
    Equal { paths: usize, points: usize },
    Offsets(&'a [usize]),
}

impl<'a, T: Real> BatchView<'a, T> {
    /// Reads `values` as an array of shape (paths, `points`, `channels`).
    pub fn equal(values: &'a [T], points: usize, channels: usize) -> Result<Self, Error> {
        let total = count_points(values.len(), channels)?;
        match total.checked_rem(points) {
            None => Err(Error::NoPoints { path: 0 }),
            Some(0) => {
                let lengths = Lengths::Equal { paths: total / points, points };
                Ok(Self { values, channels, lengths })
            }
            Some(_) => {
                let size = points.saturating_mul(channels);
                Err(Error::Indivisible { values: values.len(), unit: "paths", size })
            }
        }
    }

    /// Reads `values` as (point, channel), where path `i` has points `offsets[i]..offsets[i + 1]`.
    pub fn ragged(values: &'a [T], offsets: &'a [usize], channels: usize) -> Result<Self, Error> {
        let points = count_points(values.len(), channels)?;
        if offsets.first() != Some(&0) || offsets.last() != Some(&points) || !offsets.is_sorted() {
            return Err(Error::Offsets { points });
        }
        match offsets.windows(2).position(|ends| ends[0] == ends[1]) {
            Some(path) => Err(Error::NoPoints { path }),
            None => Ok(Self { values, channels, lengths: Lengths::Offsets(offsets) }),
        }
    }

    /// The number of paths.
    pub fn len(&self) -> usize {
        match self.lengths {
            Lengths::Equal { paths, .. } => paths,
            Lengths::Offsets(offsets) => offsets.len() - 1,
        }
    }

    /// Whether there are no paths.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// All values, path after path.
    pub fn values(&self) -> &'a [T] {
        self.values
    }

    /// How many points of this view come before path `index`.
    pub(crate) fn start(&self, index: usize) -> usize {
        match self.lengths {
            Lengths::Equal { points, .. } => index * points,
            Lengths::Offsets(offsets) => offsets[index] - offsets[0],
        }
    }

    /// One path. Panics if there is none at `index`.
    pub fn path(&self, index: usize) -> PathView<'a, T> {
        let channels = self.channels;
        let values = &self.values[self.start(index) * channels..self.start(index + 1) * channels];
        PathView { values, channels }
    }

    /// Some consecutive paths. Panics if `range` is out of bounds.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let (from, to) = (self.start(range.start), self.start(range.end));
        let lengths = match self.lengths {
            Lengths::Equal { points, .. } => Lengths::Equal { paths: range.len(), points },
            Lengths::Offsets(offsets) => Lengths::Offsets(&offsets[range.start..=range.end]),
        };
        Self { values: &self.values[from * self.channels..to * self.channels], lengths, ..*self }
    }

    /// The paths in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = PathView<'a, T>> + Clone + use<'a, T> {
        let batch = *self;
        (0..self.len()).map(move |index| batch.path(index))
    }

    /// Finds the first NaN or infinity.
    pub fn check_finite(&self) -> Result<(), Error> {
        const BLOCK: usize = 1 << 14;
        let blocks = self.values.chunks(BLOCK).zip((0..).step_by(BLOCK));
        for_each(blocks, self.values.len() as f64 / 2.0, |(): &mut (), (values, first)| {
            let Some(index) = first_non_finite(values).map(|index| first + index) else {
                return Ok(());
            };
            let (point, channel) = (index / self.channels, index % self.channels);
            let path = (1..self.len()).take_while(|&path| self.start(path) <= point).count();
            let (point, value) = (point - self.start(path), self.values[index].to_f64());
            Err(Error::NonFinite { path, point, channel, value })
        })
    }

    /// An owned copy, in the same or the other precision.
    pub fn to_batch<U: Real>(&self) -> Batch<U> {
        let mut values = Vec::new();
        reserve(&mut values, self.values.len());
        values.extend(self.values.iter().map(|value| U::from_f64(value.to_f64())));
        Batch {
            values,
            offsets: (0..=self.len()).map(|index| self.start(index)).collect(),
            channels: self.channels,
        }
    }
}

impl<'a, T: Real> From<PathView<'a, T>> for BatchView<'a, T> {
    fn from(path: PathView<'a, T>) -> Self {
        let lengths = Lengths::Equal { paths: 1, points: path.points() };
        Self { values: path.values, channels: path.channels, lengths }
    }
}

/// Owned paths with the same channels. [`Batch::view`] gives access to them.
///
/// ```
/// use roughfit_path::Batch;
///
/// let mut batch = Batch::new(2)?;
/// batch.push(&[0.0, 0.0, 1.0, 2.0])?;
/// batch.push(&[5.0, 5.0])?;
/// assert_eq!(batch.view().len(), 2);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Batch<T = f64> {
    values: Vec<T>,
    offsets: Vec<usize>,
    channels: usize,
}

impl<T: Real> Batch<T> {
    /// No paths yet.
    pub fn new(channels: usize) -> Result<Self, Error> {
        Self::ragged(Vec::new(), vec![0], channels)
    }

    /// Takes an array of shape (paths, `points`, `channels`).
    pub fn equal(values: Vec<T>, points: usize, channels: usize) -> Result<Self, Error> {
        let paths = BatchView::equal(&values, points, channels)?.len();
        Ok(Self { values, offsets: (0..=paths).map(|path| path * points).collect(), channels })
    }

    /// Takes values and offsets as in [`BatchView::ragged`].
    pub fn ragged(values: Vec<T>, offsets: Vec<usize>, channels: usize) -> Result<Self, Error> {
        BatchView::ragged(&values, &offsets, channels)?;
        Ok(Self { values, offsets, channels })
    }

    /// Paths of zeros, with the given numbers of points.
    pub fn zeros(points: impl IntoIterator<Item = usize>, channels: usize) -> Result<Self, Error> {
        let mut offsets = vec![0_usize];
        for points in points {
            offsets.push(offsets[offsets.len() - 1].saturating_add(points));
        }
        Self::ragged(zeroed(&[offsets[offsets.len() - 1], channels])?, offsets, channels)
    }

    /// Appends a path given as (point, channel).
    pub fn push(&mut self, values: &[T]) -> Result<(), Error> {
        if count_points(values.len(), self.channels)? == 0 {
            return Err(Error::NoPoints { path: self.offsets.len() - 1 });
        }
        self.values.extend_from_slice(values);
        self.offsets.push(self.values.len() / self.channels);
        Ok(())
    }

    /// Borrows the paths.
    pub fn view(&self) -> BatchView<'_, T> {
        let lengths = Lengths::Offsets(&self.offsets);
        BatchView { values: &self.values, channels: self.channels, lengths }
    }

    /// Each path's values, to write to.
    pub fn paths_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        let (mut rest, channels) = (self.values.as_mut_slice(), self.channels);
        self.offsets.windows(2).map(move |ends| {
            rest.split_off_mut(..(ends[1] - ends[0]) * channels).expect("offsets were checked")
        })
    }

    /// All values, path after path.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

impl BatchView<'_> {
    /// The median of the paths' first points, channel by channel. NaN if there are no paths.
    ///
    /// ```
    /// let mut paths = roughfit_path::Batch::equal(vec![100.0, 101.0, 102.0, 99.0], 2, 1)?;
    /// paths.subtract(&paths.view().median_start())?;
    /// assert_eq!(paths.into_values(), [-1.0, 0.0, 1.0, -2.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn median_start(&self) -> Vec<f64> {
        let median = |channel| quantile(self.iter().map(|path| path.point(0)[channel]), 0.5);
        (0..self.channels).map(median).collect()
    }
}

impl Batch {
    /// Subtracts one point from every point.
    pub fn subtract(&mut self, origin: &[f64]) -> Result<(), Error> {
        Error::check_count("channels", origin.len(), self.channels)?;
        for (value, origin) in self.values.iter_mut().zip(origin.iter().cycle()) {
            *value -= origin;
        }
        Ok(())
    }
}
