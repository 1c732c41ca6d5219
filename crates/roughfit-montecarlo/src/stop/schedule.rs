//! The dates, and the steps between them.

use super::{Dates, Stopping};
use crate::Error;

const MAX_DATES: usize = 2000;
/// Less than this share of a step is rounding, and no reason for one more.
const ROUNDING: f64 = 1e-9;

/// The times of a path's points.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    /// From 0 to the last date.
    pub times: Vec<f64>,
    /// The point of time 0, and then that of each later date.
    pub points: Vec<usize>,
    /// Whether time 0 is a date too.
    pub may_stop_at_start: bool,
}

impl Schedule {
    /// With one step from each date to the next.
    pub fn of(stopping: &Stopping) -> Result<Self, Error> {
        let horizon = stopping.horizon;
        Error::require(
            horizon > 0.0 && horizon.is_finite(),
            "the horizon",
            "positive and finite",
            horizon,
        )?;
        let mut times = vec![0.0];
        let mut may_stop_at_start = false;
        match &stopping.dates {
            &Dates::Even(count) => {
                check_count(count)?;
                times.extend((1..=count).map(|date| horizon * (date as f64 / count as f64)));
            }
            Dates::At(_) if stopping.hurst.is_some_and(|hurst| hurst != 0.5) => {
                return Err(Error::name(
                    "dates",
                    "must be a number of equally spaced ones, with fractional noise",
                ));
            }
            Dates::At(dates) => {
                for (index, &date) in dates.iter().enumerate() {
                    let rises = index == 0 || date > dates[index - 1];
                    if !(rises && (0.0..=horizon * (1.0 + ROUNDING)).contains(&date)) {
                        return Err(Error::Date { index, date, horizon });
                    }
                }
                may_stop_at_start = dates.first() == Some(&0.0);
                times.extend(&dates[usize::from(may_stop_at_start)..]);
                check_count(times.len() - 1)?;
            }
        }
        Ok(Self { points: (0..times.len()).collect(), times, may_stop_at_start })
    }

    /// The same dates, with steps no longer than the whole time over `steps`.
    pub fn refined(&self, steps: usize) -> Self {
        let mut times = vec![0.0];
        let mut points = vec![0];
        for ends in self.points.windows(2) {
            let start = self.times[ends[0]];
            let end = self.times[ends[1]];
            let parts = ((end - start) / self.horizon() * steps as f64 - ROUNDING).ceil().max(1.0);
            times.extend(
                (1..parts as usize).map(|part| start + (end - start) * (part as f64 / parts)),
            );
            points.push(times.len());
            times.push(end);
        }
        Self { times, points, ..*self }
    }

    pub fn horizon(&self) -> f64 {
        self.times[self.steps()]
    }

    pub fn steps(&self) -> usize {
        self.times.len() - 1
    }

    /// The number of those after time 0.
    pub fn dates(&self) -> usize {
        self.points.len() - 1
    }

    /// The time of a date, with the start as number 0.
    pub fn date(&self, date: usize) -> f64 {
        self.times[self.points[date]]
    }
}

fn check_count(count: usize) -> Result<(), Error> {
    let setting = "the number of dates after time 0";
    Error::require((1..=MAX_DATES).contains(&count), setting, "from 1 to 2000", count as f64)
}
