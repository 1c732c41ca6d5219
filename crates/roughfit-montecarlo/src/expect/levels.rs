//! What each level's replicates say of one column.

use super::sums::{Moments, REPLICATES, Record};
use crate::tails::{SIZE_OF_NOTHING, unseen};

/// Where samples have no bound, the outermost stratum holds most of the error, and replicates that are all
/// low there also agree. For a call its deviation over all the replicates is about 0.4 of the largest sample.
const LAST_STRATUM: f64 = 0.3;
/// A level has seen a branch of a formula once it would have taken it so many times.
const SEEN: f64 = 10.0;
/// If a path's last halving changes it by this share of the column's spread, the changes are about as
/// noisy as the values. The finest grid then gives the mean alone, for less than the levels below would.
const APART: f64 = 0.25;

/// An estimate of a mean.
#[derive(Clone, Copy)]
pub(super) struct Mean {
    pub value: f64,
    pub variance: f64,
}

pub(super) struct Levels<'a> {
    finest: &'a Record,
    column: usize,
    /// Each level's mean change. The coarsest one's is from the column's centre.
    pub changes: Vec<Mean>,
    are_apart: bool,
}

/// What may be hidden from a column's samples.
#[derive(Clone, Copy)]
pub(super) struct Hidden {
    /// The chance of the rarest branch that its formula has been seen to take, or 1.
    pub rarest: f64,
    /// Whether it has never varied, though it could.
    pub is_all: bool,
}

impl<'a> Levels<'a> {
    /// Nothing is `hidden` where nothing is random.
    pub fn of(records: &'a [Record], column: usize, hidden: Option<Hidden>) -> Self {
        let mut changes: Vec<Mean> =
            records.iter().map(|record| mean_of(record, column, |own| own.sum)).collect();
        if let Some(hidden) = hidden {
            allow_for(hidden, records, column, &mut changes);
        }
        let finest = &records[records.len() - 1];
        let is_seen = !(finest.sizes(column).are_thin() || records[0].sizes(column).are_thin());
        let are_apart = is_seen && finest.spread(column) > APART * records[0].spread(column);
        Self { finest, column, changes, are_apart }
    }

    /// Each level's part in the mean on the finest grid, with a multiple of each change `added`.
    pub fn shares(&self, added: &[f64]) -> Vec<Mean> {
        let last = self.changes.len() - 1;
        let share = |(level, change): (usize, &Mean)| {
            let extra = added[level];
            if self.are_apart && level == last {
                return mean_of(self.finest, self.column, |own| own.fine + extra * own.sum);
            }
            let weight = if self.are_apart { extra } else { 1.0 + extra };
            Mean { value: weight * change.value, variance: weight * weight * change.variance }
        };
        self.changes.iter().enumerate().map(share).collect()
    }
}

fn mean_of(record: &Record, column: usize, sum: impl Fn(Moments) -> f64) -> Mean {
    let count = REPLICATES as f64;
    let replicates = record.moments[column].map(|own| sum(own) / record.paths as f64);
    let value = replicates.iter().sum::<f64>() / count;
    let squares: f64 = replicates.iter().map(|own| (own - value).powi(2)).sum();
    Mean { value, variance: squares / (count * (count - 1.0)) }
}

/// Raises each level's variance for what its replicates could all have missed.
fn allow_for(hidden: Hidden, records: &[Record], column: usize, changes: &mut [Mean]) {
    let largest_value = records[0].sizes(column).largest;
    let mut largest = 0.0;
    for (record, change) in records.iter().zip(&mut *changes) {
        let sizes = record.sizes(column);
        let paths = record.all_paths();
        // A level that has seen nothing may yet hold what the one before it did.
        if sizes.events > 0.0 {
            largest = sizes.largest;
        }
        if sizes.are_thin() {
            change.variance += unseen(largest, paths).powi(2);
        }
        if hidden.rarest * (paths as f64) < SEEN {
            change.variance +=
                unseen(largest_value, paths).min(hidden.rarest * largest_value).powi(2);
        }
        // Where samples leap along one Sobol dimension, a single stratum holds all the error, and every
        // replicate may put it on the same side. Its variance is `p (1 - p)`, which averages a sixth.
        let leap = sizes.total / sizes.events.max(1.0) / record.paths as f64;
        change.variance = change.variance.max(leap * leap / (6.0 * REPLICATES as f64));
        change.variance =
            change.variance.max((LAST_STRATUM * sizes.largest / paths as f64).powi(2));
    }
    if hidden.is_all {
        changes[0].variance += unseen(SIZE_OF_NOTHING, records[0].all_paths()).powi(2);
    }
}
