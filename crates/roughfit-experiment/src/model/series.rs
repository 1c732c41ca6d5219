//! What a model takes and gives.

use roughfit_path::{Batch, BatchView};

use crate::Error;

/// Paths with named channels and, optionally, a time for each point.
#[derive(Clone, Copy, Debug)]
pub struct Series<'a> {
    /// The paths.
    pub paths: BatchView<'a>,
    /// A name for each channel.
    pub channels: &'a [String],
    /// Path after path. Without them, points are equally spaced.
    pub times: Option<&'a [f64]>,
}

/// One target, or one prediction, for each path.
#[derive(Clone, Debug, PartialEq)]
pub enum Targets {
    /// Numbers.
    Numbers(Vec<f64>),
    /// The names of classes.
    Classes(Vec<String>),
}

impl Targets {
    pub(super) fn count(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Classes(labels) => labels.len(),
        }
    }

    pub(super) fn pick(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(rows.iter().map(|&row| numbers[row]).collect()),
            Self::Classes(labels) => {
                Self::Classes(rows.iter().map(|&row| labels[row].clone()).collect())
            }
        }
    }
}

impl<'a> Series<'a> {
    /// Equally spaced points.
    pub fn new(paths: BatchView<'a>, channels: &'a [String]) -> Self {
        Self { paths, channels, times: None }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let (check_count, d) = (roughfit_path::Error::check_count, self.paths.channels());
        check_count("channels", self.channels.len(), d)?;
        let points = self.paths.values().len() / d;
        check_count("time stamps", points, self.times.map_or(points, <[f64]>::len))?;
        Ok(self.paths.check_finite()?)
    }

    /// The channels with these names, in this order. A name in its own case is preferred.
    pub(super) fn select(&self, names: &[String]) -> Result<Batch, Error> {
        self.check()?;
        let places = names.iter().enumerate().map(|(place, name)| match self.channels.get(place) {
            Some(own) if own == name => Ok(place),
            _ => self.channel(name),
        });
        let places = places.collect::<Result<Vec<_>, _>>()?;
        let mut selected = Batch::zeros(self.paths.iter().map(|path| path.points()), names.len())?;
        let values = self
            .paths
            .values()
            .chunks(self.paths.channels())
            .flat_map(|point| places.iter().map(|&place| point[place]));
        selected.paths_mut().flatten().zip(values).for_each(|(out, value)| *out = value);
        Ok(selected)
    }

    pub(super) fn channel(&self, name: &str) -> Result<usize, Error> {
        let exact = self.channels.iter().position(|own| own == name);
        let found = exact.or_else(|| {
            self.channels.iter().position(|own| own.to_lowercase() == name.to_lowercase())
        });
        found.ok_or_else(|| Error::Channel {
            name: name.to_owned(),
            found: self.channels.join(", "),
        })
    }

    /// Consecutive parts of `size` paths.
    pub(super) fn blocks(self, size: usize) -> impl Iterator<Item = Self> {
        let mut times = self.times;
        (0..self.paths.len()).step_by(size).map(move |first| {
            let paths = self.paths.slice(first..self.paths.len().min(first + size));
            let own = times
                .as_mut()
                .and_then(|rest| rest.split_off(..paths.values().len() / paths.channels()));
            Self { paths, times: own, ..self }
        })
    }

    /// Copies of some paths, and of their times.
    pub(super) fn pick(self, rows: &[usize]) -> Result<(Batch, Option<Vec<f64>>), Error> {
        let (singles, mut paths): (Vec<Self>, _) =
            (self.blocks(1).collect(), Batch::new(self.paths.channels())?);
        rows.iter().try_for_each(|&row| paths.push(self.paths.path(row).values()))?;
        let times = rows.iter().flat_map(|&row| singles[row].times.unwrap_or_default()).copied();
        Ok((paths, self.times.map(|_| times.collect())))
    }

    /// The usual gap between points, if the gaps differ enough for the times to matter.
    pub(super) fn irregular_gap(self) -> Option<f64> {
        let gaps: Vec<f64> = self
            .blocks(1)
            .filter_map(|one| one.times)
            .flat_map(|times| times.windows(2).map(|pair| pair[1] - pair[0]))
            .collect();
        let usual = crate::quantile(
            gaps.iter().copied().filter(|&gap| gap > 0.0).step_by(gaps.len() / 10_000 + 1),
            0.5,
        );
        gaps.iter().any(|gap| (gap - usual).abs() > 0.01 * usual).then_some(usual)
    }

    /// The times, which a model of irregular series cannot do without.
    pub(super) fn needed_times(&self) -> Result<&'a [f64], Error> {
        self.times.ok_or(Error::Key {
            key: "time",
            problem: "is missing, but the model was fitted on irregular times",
        })
    }
}
