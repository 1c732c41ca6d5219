//! Families of windows along a path.

use crate::{BatchView, Error, Real, Transform};

/// Dyadic windows go no deeper than this: a million windows a path.
const MAX_DYADIC_LEVELS: usize = 20;

/// Which parts of each path to look at.
///
/// ```
/// use roughfit_path::{BatchView, Windows};
///
/// let batch = BatchView::equal(&[0.0; 10], 10, 1)?;
/// assert_eq!(Windows::Sliding { points: 4, step: 2 }.offsets(batch)?, [0, 4]);
/// assert_eq!(Windows::Dyadic { levels: 3 }.offsets(batch)?, [0, 7]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Windows {
    /// The whole path.
    Whole,
    /// From the first point to each later one: one window fewer than there are points.
    Prefixes,
    /// The prefixes, with each earlier step multiplied by `decay^age`. The latest step has age 0.
    Fading(Decay),
    /// Runs of consecutive points, as many as fit, from the first point on.
    Sliding {
        /// Points in a window.
        points: usize,
        /// Points from one window's start to the next one's.
        step: usize,
    },
    /// The whole path, its halves, its quarters and so on: `2^levels - 1` windows in that order.
    /// Cuts are equally spaced in the point index, and may fall between points.
    Dyadic {
        /// From 1, the whole path alone, to 20.
        levels: usize,
    },
}

/// The factor, from 0 to 1, by which the past shrinks at each step.
///
/// ```
/// assert_eq!(roughfit_path::Decay::new(0.9)?.factor(), 0.9);
/// assert!(roughfit_path::Decay::new(1.1).is_err());
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decay(f64);

// It is never NaN.
impl Eq for Decay {}

impl Decay {
    /// A factor of 1 forgets nothing, and one of 0 keeps the latest step alone.
    pub fn new(factor: f64) -> Result<Self, Error> {
        Error::require((0.0..=1.0).contains(&factor), "the decay", "from 0 to 1", factor)?;
        Ok(Self(factor))
    }

    /// The factor.
    pub fn factor(self) -> f64 {
        self.0
    }
}

impl Windows {
    /// Refuses transforms that would tell these windows of later points. A clock from 0 to 1 does
    /// so among paths of unequal lengths, since its pace gives away the length.
    ///
    /// ```
    /// use roughfit_path::{BatchView, Transform, Windows};
    ///
    /// let unequal = BatchView::ragged(&[0.0; 5], &[0, 2, 5], 1)?;
    /// assert!(Windows::Prefixes.check_causal(unequal, &[Transform::Time]).is_err());
    /// assert!(Windows::Whole.check_causal(unequal, &[Transform::Time]).is_ok());
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn check_causal<T: Real>(
        self,
        batch: BatchView<'_, T>,
        transforms: &[Transform],
    ) -> Result<(), Error> {
        let is_of_a_moment = match self {
            Self::Prefixes | Self::Fading(_) | Self::Sliding { .. } => true,
            Self::Whole | Self::Dyadic { .. } => false,
        };
        let is_ragged = || batch.iter().any(|path| path.points() != batch.path(0).points());
        if is_of_a_moment && transforms.contains(&Transform::Time) && is_ragged() {
            return Err(Error::ClockTellsLength);
        }
        Ok(())
    }

    /// Numbers the windows of a batch: path `i` has windows `offsets[i]..offsets[i + 1]`.
    pub fn offsets<T: Real>(self, batch: BatchView<'_, T>) -> Result<Vec<usize>, Error> {
        match self {
            Self::Sliding { points, step } => {
                Error::require(points > 0, "a window", "at least 1 point", 0.0)?;
                Error::require(step > 0, "the window step", "at least 1", 0.0)?;
            }
            Self::Dyadic { levels } => {
                let fits = (1..=MAX_DYADIC_LEVELS).contains(&levels);
                Error::require(fits, "the number of dyadic levels", "from 1 to 20", levels as f64)?;
            }
            Self::Whole => return Ok((0..=batch.len()).collect()),
            Self::Prefixes | Self::Fading(_) => {}
        }
        let mut offsets = vec![0];
        for (path, points) in batch.iter().map(|path| path.points()).enumerate() {
            let count = match self {
                Self::Whole => 1,
                Self::Prefixes | Self::Fading(_) => points - 1,
                Self::Sliding { points: window, step } => match points.checked_sub(window) {
                    Some(spare) => spare / step + 1,
                    None => return Err(Error::WindowTooLong { window, path, points }),
                },
                Self::Dyadic { levels } => (1 << levels) - 1,
            };
            offsets.push(offsets[path] + count);
        }
        Ok(offsets)
    }
}
