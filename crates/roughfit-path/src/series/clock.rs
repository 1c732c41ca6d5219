//! What `time` means for a series.

use roughfit_compute::{quantile, require_memory};

use super::Series;
use crate::{Error, Transform};

/// Gaps within this share of each other are even. It covers times that a file has rounded.
pub const EVEN_GAPS: f64 = 0.01;

impl Series {
    /// The transforms, with each [`Transform::Time`] reading this series' times, if it has them.
    ///
    /// ```
    /// use roughfit_path::{Batch, Series, TimeUnit, Transform};
    ///
    /// let paths = Batch::equal(vec![1.0, 2.0], 2, 1)?;
    /// let series = Series::new(paths).with_times(vec![10.0, 13.0], TimeUnit::Plain)?;
    /// let clocked = series.with_own_clock(&[Transform::BasePoint, Transform::Time])?;
    /// assert_eq!(clocked[1], Transform::Stamps(vec![0.0, 0.0, 3.0]));
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn with_own_clock(&self, transforms: &[Transform]) -> Result<Vec<Transform>, Error> {
        Transform::check_list(transforms)?;
        let mut clocked = transforms.to_vec();
        for (position, transform) in clocked.iter_mut().enumerate() {
            if *transform == Transform::Time
                && let Some(elapsed) = self.elapsed_after(&transforms[..position])?
            {
                *transform = Transform::Stamps(elapsed);
            }
        }
        Ok(clocked)
    }

    /// For each point of the paths after some transforms, the time since its path began. A point
    /// that a transform adds has the time of the latest point that it draws on.
    fn elapsed_after(&self, transforms: &[Transform]) -> Result<Option<Vec<f64>>, Error> {
        let Some(times) = self.times() else { return Ok(None) };
        let points_after = |points: usize, transform: &Transform| transform.points_after(points);
        require_memory::<f64>(&[transforms.iter().fold(times.len(), points_after)])?;
        let mut elapsed = Vec::with_capacity(times.len());
        for path in 0..self.len() {
            let path_times = &times[self.points_of(path)];
            for point in 0..transforms.iter().fold(path_times.len(), points_after) {
                let source = transforms.iter().rfold(point, |point, step| step.source_of(point));
                elapsed.push(path_times[source] - path_times[0]);
            }
        }
        Ok(Some(elapsed))
    }

    /// The time from each point to the next, path after path. There are none without times.
    pub fn gaps(&self) -> impl Iterator<Item = f64> + Clone {
        let times = (0..self.len()).filter_map(|path| self.times_of(path));
        times.flat_map(|times| times.windows(2).map(|pair| pair[1] - pair[0]))
    }

    /// The median of the gaps that are not zero, if there are any.
    pub fn usual_gap(&self) -> Option<f64> {
        let median = quantile(self.gaps().filter(|&gap| gap > 0.0), 0.5);
        median.is_finite().then_some(median)
    }

    /// Whether both count their times alike: in one unit, or with one usual gap whatever it is called.
    pub(super) fn shares_unit_with(&self, other: &Self) -> bool {
        if self.unit == other.unit {
            return true;
        }
        let gaps = self.usual_gap().zip(other.usual_gap());
        gaps.is_none_or(|(first, second)| (first - second).abs() <= EVEN_GAPS * first)
    }

    /// Whether there are no times, or all gaps are within 1% of the usual one.
    pub fn is_evenly_spaced(&self) -> bool {
        let Some(usual) = self.usual_gap() else { return true };
        self.gaps().all(|gap| (gap - usual).abs() <= EVEN_GAPS * usual)
    }
}
