//! The steps of each path, one by one.

use std::ops::Range;

use roughfit_path::{Lead, Series};

use super::map::{FeatureMap, TimeUse};
use crate::error::Error;

/// The change of some channels over each step, as (step, channel). All paths must be equally long.
///
/// ```
/// use roughfit_model::{Batch, FeatureMap, IncrementMap, Series};
///
/// let series = Series::new(Batch::equal(vec![0.0, 1.0, 4.0], 3, 1)?);
/// let map = IncrementMap::new(0..1, 2);
/// assert_eq!(map.names(series.channels())?, ["dx1[1]", "dx1[2]"]);
/// assert_eq!(map.rows(&series)?, [1.0, 3.0]);
/// # Ok::<(), roughfit_model::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct IncrementMap {
    channels: Range<usize>,
    steps: usize,
}

impl IncrementMap {
    /// For these channels of paths with so many steps.
    pub fn new(channels: Range<usize>, steps: usize) -> Self {
        Self { channels, steps }
    }

    fn check_channels(&self, found: usize) -> Result<(), Error> {
        Ok(roughfit_path::Error::check_count("channels", found.max(self.channels.end), found)?)
    }
}

impl FeatureMap for IncrementMap {
    fn width(&self) -> usize {
        self.steps.saturating_mul(self.channels.len())
    }

    fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        self.check_channels(channels.len())?;
        let of_step = |step| {
            self.channels.clone().map(move |channel| format!("d{}[{step}]", channels[channel]))
        };
        Ok((1..=self.steps).flat_map(of_step).collect())
    }

    fn time_use(&self) -> TimeUse {
        TimeUse { reads_times: false, counts_points: true }
    }

    fn write(&self, series: &Series, out: &mut [f64]) -> Result<(), Error> {
        let check = roughfit_path::Error::check_count;
        self.check_channels(series.channels().len())?;
        check("values of features", series.len().saturating_mul(self.width()), out.len())?;
        let paths = series.filled(Lead::FirstValue);
        for (path, row) in paths.view().iter().zip(out.chunks_mut(self.width().max(1))) {
            check("steps in each path", self.steps, path.points() - 1)?;
            for (position, channel) in self.channels.clone().enumerate() {
                let values = path.values();
                for step in 0..self.steps {
                    let from = step * path.channels() + channel;
                    row[step * self.channels.len() + position] =
                        values[from + path.channels()] - values[from];
                }
            }
        }
        Ok(())
    }
}
