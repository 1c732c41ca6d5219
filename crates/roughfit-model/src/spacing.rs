//! How far apart a model's training points lay, and whether new points fit that.

use roughfit_path::{EVEN_GAPS, Series, TimeUnit};

use crate::error::Error;
use crate::features::map::TimeUse;
use crate::note::Note;

/// A gap within this share of another is like it. It covers months of 28 to 31 days.
pub(crate) const ALIKE: f64 = 0.15;
/// Points are regular if this share of their gaps are alike. Four in five are among working days.
const REGULAR_SHARE: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spacing {
    /// Model format 1 did not record it, unless it was irregular.
    Unknown,
    /// There were no times.
    Untimed,
    /// Every gap was this one, so the times told nothing else.
    Even {
        gap: f64,
        /// A new gap this close to it is the same, but for a file's rounding.
        rounding: f64,
    },
    /// Most gaps were about this one.
    Regular {
        gap: f64,
    },
    Irregular,
}

fn is_alike(gap: f64, usual: f64) -> bool {
    (gap - usual).abs() <= ALIKE * usual
}

/// Whether there are no times, or all gaps are alike.
fn is_steady(series: &Series) -> bool {
    series.usual_gap().is_none_or(|usual| series.gaps().all(|gap| is_alike(gap, usual)))
}

impl Spacing {
    pub fn of(series: &Series) -> Self {
        let Some(usual) = series.usual_gap() else { return Self::Untimed };
        if series.is_evenly_spaced() {
            return Self::Even { gap: usual, rounding: EVEN_GAPS * usual };
        }
        let alike = series.gaps().filter(|&gap| is_alike(gap, usual));
        let count = alike.clone().count() as f64;
        if count >= REGULAR_SHARE * series.gaps().count() as f64 {
            Self::Regular { gap: alike.sum::<f64>() / count }
        } else {
            Self::Irregular
        }
    }

    /// The usual gap, if most gaps were like it.
    pub fn gap(self) -> Option<f64> {
        match self {
            Self::Even { gap, .. } | Self::Regular { gap } => Some(gap),
            Self::Unknown | Self::Untimed | Self::Irregular => None,
        }
    }

    /// Refuses series whose times would mislead features that make this use of them. The training
    /// series counted theirs in this `unit`.
    pub fn check(
        self,
        unit: TimeUnit,
        series: &Series,
        usage: TimeUse,
        notes: &mut Vec<Note>,
    ) -> Result<(), Error> {
        let minds_times = usage.reads_times || usage.counts_points;
        match self {
            Self::Unknown if minds_times && !is_steady(series) => notes.push(Note::TimesIgnored),
            Self::Untimed if minds_times && !is_steady(series) => return Err(Error::UnevenTimes),
            Self::Regular { .. } | Self::Irregular
                if usage.reads_times && series.times().is_none() =>
            {
                return Err(Error::NeedsTimes);
            }
            Self::Unknown
            | Self::Untimed
            | Self::Even { .. }
            | Self::Regular { .. }
            | Self::Irregular => {}
        }
        // Another gap in another unit may be the same span of time, or not.
        let needs_same_gap = usage.counts_points || (usage.reads_times && series.unit() != unit);
        match (self.gap(), series.usual_gap()) {
            (Some(fitted), Some(found)) if needs_same_gap && !is_alike(found, fitted) => {
                Err(Error::OtherGap { fitted, found })
            }
            _ => Ok(()),
        }
    }

    /// The series with times as the training series had them: none, or an exact grid where they
    /// are on it or have no times, or else their own.
    pub fn conform(self, series: Series) -> Result<Series, Error> {
        let (gap, rounding) = match self {
            Self::Unknown | Self::Untimed => return Ok(series.without_times()),
            Self::Regular { .. } | Self::Irregular => return Ok(series),
            Self::Even { gap, rounding } => (gap, rounding),
        };
        let is_off_grid = |times: &&[f64]| {
            times.windows(2).any(|pair| (pair[1] - pair[0] - gap).abs() > rounding)
        };
        let mut times = Vec::new();
        for (index, path) in series.paths().iter().enumerate() {
            match series.times_of(index).filter(is_off_grid) {
                Some(path_times) => times.extend_from_slice(path_times),
                None => times.extend((0..path.points()).map(|point| point as f64 * gap)),
            }
        }
        let unit = series.unit();
        Ok(series.with_times(times, unit)?)
    }
}
