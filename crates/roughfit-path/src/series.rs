//! Users' data: paths with names, times and gaps.

mod channels;
mod clock;
mod missing;

use std::borrow::Cow;
use std::ops::Range;

pub use self::channels::find_name;
pub use self::clock::EVEN_GAPS;
pub use self::missing::Lead;
use crate::path::check_stamps;
use crate::{Batch, BatchView, Error, Transform, Windows};

/// What the times of a series count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TimeUnit {
    /// A unit of the user's own.
    #[default]
    Plain,
    /// Days since the start of 1970.
    Days,
}

/// The columns that a user named in reading a table. A model keeps them, to read the next table
/// alike.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Columns {
    /// The one that groups rows into paths.
    pub id: Option<String>,
    /// The one that orders them.
    pub time: Option<String>,
    /// The one with the targets.
    pub target: Option<String>,
}

/// Paths with named channels, ids and, if the data give them, times. NaN marks a missing value.
///
/// Files, frames and arrays all become a `Series`, and these rules hold wherever one is used:
///
/// - [`Transform::Time`] is the time elapsed since each path's first point. Without times, it runs
///   from 0 to 1.
/// - A missing value takes the one before it, and never a later one.
/// - Channels are matched by name or, if they have none, by position.
///
/// ```
/// use roughfit_path::{Batch, Series, TimeUnit, Transform};
///
/// let series = Series::new(Batch::equal(vec![5.0, f64::NAN, 7.0], 3, 1)?)
///     .with_channels(["price"])?
///     .with_times(vec![19_723.0, 19_724.0, 19_727.0], TimeUnit::Days)?;
/// let timed = series.transform(&[Transform::Time])?;
/// assert_eq!(timed.view().values(), [0.0, 5.0, 1.0, 5.0, 4.0, 7.0]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    paths: Batch,
    channels: Vec<String>,
    /// Whether the channels' names came with the data.
    is_named: bool,
    /// None if the paths go by their numbers.
    ids: Option<Vec<String>>,
    /// One for each point, path after path.
    times: Option<Vec<f64>>,
    unit: TimeUnit,
    columns: Columns,
}

impl Series {
    /// Paths without times, numbered from 0, whose channels are called `x1`, `x2` and so on.
    pub fn new(paths: Batch) -> Self {
        let channels = (1..=paths.view().channels()).map(|number| format!("x{number}")).collect();
        Self {
            paths,
            channels,
            is_named: false,
            ids: None,
            times: None,
            unit: TimeUnit::Plain,
            columns: Columns::default(),
        }
    }

    /// Gives each path an id.
    pub fn with_ids(self, ids: Vec<String>) -> Result<Self, Error> {
        Error::check_count("ids", self.len(), ids.len())?;
        Ok(Self { ids: Some(ids), ..self })
    }

    /// Gives each point a time, path after path. Within a path, times must not fall.
    pub fn with_times(self, times: Vec<f64>, unit: TimeUnit) -> Result<Self, Error> {
        Error::check_count("times", self.paths().start(self.len()), times.len())?;
        for path in 0..self.len() {
            let points = self.points_of(path);
            check_stamps(&times[points.clone()], points.start)?;
        }
        Ok(Self { times: Some(times), unit, ..self })
    }

    /// Drops the times, so that the points count as evenly spaced.
    pub fn without_times(self) -> Self {
        Self { times: None, unit: TimeUnit::Plain, ..self }
    }

    /// Records the columns that were named in reading it.
    pub fn with_columns(self, columns: Columns) -> Self {
        Self { columns, ..self }
    }

    /// The number of paths.
    pub fn len(&self) -> usize {
        self.paths().len()
    }

    /// Whether there are no paths.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The values, with NaN for those that are missing.
    pub fn paths(&self) -> BatchView<'_> {
        self.paths.view()
    }

    /// Each path's values, as (point, channel), to write to.
    pub fn paths_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [f64]> {
        self.paths.paths_mut()
    }

    pub(crate) fn batch_mut(&mut self) -> &mut Batch {
        &mut self.paths
    }

    /// Gives up the values, and any times.
    pub fn into_parts(self) -> (Batch, Option<Vec<f64>>) {
        (self.paths, self.times)
    }

    /// One path's id, or else its number. Panics if there is none at `path`.
    pub fn id(&self, path: usize) -> Cow<'_, str> {
        match &self.ids {
            Some(ids) => ids[path].as_str().into(),
            None => path.to_string().into(),
        }
    }

    /// All paths' ids.
    pub fn ids(&self) -> Vec<String> {
        (0..self.len()).map(|path| self.id(path).into_owned()).collect()
    }

    /// The time of each point, path after path.
    pub fn times(&self) -> Option<&[f64]> {
        self.times.as_deref()
    }

    /// The times of one path. Panics if there is none at `path`.
    pub fn times_of(&self, path: usize) -> Option<&[f64]> {
        Some(&self.times()?[self.points_of(path)])
    }

    /// What the times count.
    pub fn unit(&self) -> TimeUnit {
        self.unit
    }

    /// The columns that were named in reading it.
    pub fn columns(&self) -> &Columns {
        &self.columns
    }

    /// The paths as a signature takes them: filled, and transformed with this series' own clock.
    pub fn transform(&self, transforms: &[Transform]) -> Result<Cow<'_, Batch>, Error> {
        self.transform_for(Windows::Whole, transforms)
    }

    /// The same, for signatures over some windows. It refuses what [`Windows::check_causal`] does.
    pub fn transform_for(
        &self,
        windows: Windows,
        transforms: &[Transform],
    ) -> Result<Cow<'_, Batch>, Error> {
        let filled = self.filled(Lead::under(transforms));
        if transforms.is_empty() {
            return Ok(filled);
        }
        let transforms = self.with_own_clock(transforms)?;
        windows.check_causal(self.paths(), &transforms)?;
        Ok(Cow::Owned(filled.view().transform(&transforms)?))
    }

    /// A copy of some paths, in the given order. Panics if one is out of bounds.
    ///
    /// ```
    /// let series = roughfit_path::Series::new(roughfit_path::Batch::equal(vec![7.0, 8.0], 1, 1)?);
    /// assert_eq!(series.pick([1]).ids(), ["1"]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn pick(&self, paths: impl IntoIterator<Item = usize>) -> Self {
        self.gather(paths.into_iter().map(|path| (path, 0..self.points_of(path).len())))
    }

    /// A copy of some consecutive points of one path. Panics if there are none, or not so many.
    pub fn stretch(&self, path: usize, points: Range<usize>) -> Self {
        self.gather([(path, points)])
    }

    /// Each part is a path, and some of its points.
    fn gather(&self, parts: impl IntoIterator<Item = (usize, Range<usize>)>) -> Self {
        let mut paths = Batch::new(self.channels.len()).expect("a series has a channel");
        let mut ids = Vec::new();
        let mut times = Vec::new();
        for (path, points) in parts {
            let part = self.paths().path(path).part(points.start, points.end - 1);
            paths.push(part.values()).expect("a part has whole points");
            ids.push(self.id(path).into_owned());
            if let Some(path_times) = self.times_of(path) {
                times.extend_from_slice(&path_times[points]);
            }
        }
        Self {
            paths,
            channels: self.channels.clone(),
            is_named: self.is_named,
            ids: Some(ids),
            times: if self.times.is_some() { Some(times) } else { None },
            unit: self.unit,
            columns: self.columns.clone(),
        }
    }

    /// The paths of several series, one after another, with the channels of the first.
    ///
    /// All must have times, or none. But evenly spaced times say nothing that a series without them
    /// lacks, and are then dropped.
    ///
    /// ```
    /// use roughfit_path::{Batch, Series};
    ///
    /// let first = Series::new(Batch::equal(vec![1.0, 2.0], 1, 2)?).with_channels(["a", "b"])?;
    /// let second = first.clone().with_channels(["b", "a"])?;
    /// assert_eq!(Series::concat([&first, &second])?.paths().values(), [1.0, 2.0, 2.0, 1.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn concat<'a>(all: impl IntoIterator<Item = &'a Self>) -> Result<Self, Error> {
        let all: Vec<&Self> = all.into_iter().collect();
        let first = all.first().ok_or(Error::NoPoints { path: 0 })?;
        let are_all_timed = all.iter().all(|series| series.times.is_some());
        if !are_all_timed && !all.iter().all(|series| series.is_evenly_spaced()) {
            return Err(Error::TimesOnOneSide);
        }
        if !all.iter().all(|series| first.shares_unit_with(series)) {
            return Err(Error::TimeUnits);
        }
        let mut paths = Batch::new(first.channels.len())?;
        let mut ids = Vec::new();
        let mut times = Vec::new();
        for series in &all {
            // Without names on one side, only positions can match.
            let matched =
                if first.is_named { series.select(&first.channels)? } else { (*series).clone() };
            Error::check_count("channels", first.channels.len(), matched.channels.len())?;
            for path in matched.paths().iter() {
                paths.push(path.values())?;
            }
            ids.extend(series.ids());
            times.extend(series.times().unwrap_or_default());
        }
        Ok(Self {
            paths,
            channels: first.channels.clone(),
            is_named: first.is_named,
            ids: Some(ids),
            times: if are_all_timed { Some(times) } else { None },
            unit: first.unit,
            columns: first.columns.clone(),
        })
    }

    /// Where a path's points lie among all points.
    fn points_of(&self, path: usize) -> Range<usize> {
        self.paths().start(path)..self.paths().start(path + 1)
    }
}
