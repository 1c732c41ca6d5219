//! What each level's replicates say of one column.

use super::sums::{Moments, REPLICATES, Record};

/// Thin samples may lack so many more like their largest.
const UNSEEN: f64 = 2.0;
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

impl<'a> Levels<'a> {
    pub fn of(records: &'a [Record], column: usize, is_random: bool) -> Self {
        let mut changes = Vec::new();
        let mut largest = 0.0;
        for record in records {
            let pooled = record.pooled(column);
            let mut change = mean_of(record, column, |own| own.sum);
            // A level that has seen nothing may yet hold what the one before it did.
            if pooled.events > 0.0 {
                largest = pooled.largest;
            }
            if is_random && pooled.are_thin() {
                change.variance += (UNSEEN * largest / record.all_paths() as f64).powi(2);
            }
            if is_random {
                change.variance = change.variance.max(of_one_stratum(record, pooled));
            }
            changes.push(change);
        }
        let finest = &records[records.len() - 1];
        let spread = |record: &Record| record.pooled(column).mass / record.all_paths() as f64;
        let is_seen = !(finest.pooled(column).are_thin() || records[0].pooled(column).are_thin());
        Self {
            finest,
            column,
            changes,
            are_apart: is_seen && spread(finest) > APART * spread(&records[0]),
        }
    }

    /// Each level's part in the mean on the finest grid, with some multiples of the last changes
    /// `added`, the very last first.
    pub fn shares(&self, added: &[f64]) -> Vec<Mean> {
        let last = self.changes.len() - 1;
        let share = |(level, change): (usize, &Mean)| {
            let extra = added.get(last - level).copied().unwrap_or(0.0);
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

/// Where samples leap along one Sobol dimension, a single stratum holds all the error, and every
/// replicate may put it on the same side. Its variance is `p (1 - p)`, which averages a sixth.
fn of_one_stratum(record: &Record, pooled: Moments) -> f64 {
    let leap = pooled.mass / pooled.events.max(1.0) / record.paths as f64;
    leap * leap / (6.0 * REPLICATES as f64)
}
