//! The names of channels, and matching by them.

use std::collections::HashMap;

use super::Series;
use crate::{Batch, Error};

/// The position of a name among others. One in its own letter case wins over one in another.
///
/// ```
/// let names = ["t".to_owned(), "T".to_owned(), "Price".to_owned()];
/// assert_eq!(roughfit_path::find_name(&names, "T"), Some(1));
/// assert_eq!(roughfit_path::find_name(&names, "price"), Some(2));
/// ```
pub fn find_name(names: &[String], name: &str) -> Option<usize> {
    let folded = |name: &str| name.trim().to_lowercase();
    let exact = names.iter().position(|candidate| candidate == name);
    exact.or_else(|| names.iter().position(|candidate| folded(candidate) == folded(name)))
}

impl Series {
    /// Names the channels.
    pub fn with_channels(self, names: impl IntoIterator<Item: ToString>) -> Result<Self, Error> {
        let channels: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
        Error::check_count("channels", channels.len(), self.channels.len())?;
        Ok(Self { channels, is_named: true, ..self })
    }

    /// The channels' names.
    pub fn channels(&self) -> &[String] {
        &self.channels
    }

    /// Whether those names came with the data.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// The position of the channel with this name.
    pub fn channel(&self, name: &str) -> Result<usize, Error> {
        find_name(&self.channels, name)
            .ok_or_else(|| Error::NoChannel { name: name.to_owned(), found: self.channels.clone() })
    }

    /// A copy with these channels, in this order. Channels without names of their own are taken as
    /// they come.
    ///
    /// ```
    /// use roughfit_path::{Batch, Series};
    ///
    /// let series = Series::new(Batch::equal(vec![1.0, 2.0], 1, 2)?).with_channels(["a", "b"])?;
    /// assert_eq!(series.select(&["B".into(), "a".into()])?.paths().values(), [2.0, 1.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn select(&self, names: &[String]) -> Result<Self, Error> {
        // A frame without names of its own numbers its columns from 0.
        let is_numbered =
            self.channels.iter().zip(0..).all(|(name, number)| name.parse() == Ok(number));
        let is_positional = !self.is_named
            || (is_numbered && !names.iter().all(|name| self.channels.contains(name)));
        if is_positional || self.channels == names {
            return self.clone().with_channels(names);
        }
        let exact: HashMap<&String, usize> = self.channels.iter().zip(0..).collect();
        let mut sources = Vec::new();
        for name in names {
            sources
                .push(exact.get(name).map_or_else(|| self.channel(name), |&channel| Ok(channel))?);
        }
        let mut paths = Batch::zeros(self.paths().iter().map(|path| path.points()), names.len())?;
        let points = self.paths().values().chunks(self.channels.len());
        let selected = paths.paths_mut().flat_map(|path| path.chunks_mut(names.len()));
        for (out, point) in selected.zip(points) {
            for (out, &source) in out.iter_mut().zip(&sources) {
                *out = point[source];
            }
        }
        Ok(Self {
            paths,
            channels: names.to_vec(),
            is_named: true,
            ids: self.ids.clone(),
            times: self.times.clone(),
            unit: self.unit,
            columns: self.columns.clone(),
        })
    }
}
