//! Rank statistics of the paths' summaries, which no outlier can sway.

use roughfit_compute::{checkpoint, vectorized, zeroed};

use crate::Error;

/// Summaries of unit-size paths that are this close differ only by the rounding of a file.
const TIE: f64 = 1e-5;

/// For each summary that varies, scores for its location (Wilcoxon, 1945) and for its spread
/// (Mood, 1954).
pub(super) struct Ranks {
    /// As (path, statistic). Over relabellings, a sample's sum has mean 0 and variance 1.
    scores: Vec<f64>,
    statistics: usize,
}

impl Ranks {
    /// `summaries` has a row for each path, of which the first sample has `first`.
    pub fn new(summaries: &[Vec<f64>], first: usize) -> Result<Self, Error> {
        let count = summaries.len();
        let mut columns = Vec::new();
        for summary in 0..summaries[0].len() {
            checkpoint();
            let values: Vec<f64> = summaries.iter().map(|row| row[summary]).collect();
            let location = centred_ranks(&values);
            let spread = location.iter().map(|rank| rank * rank).collect();
            columns
                .extend([location, spread].into_iter().filter_map(|own| standardized(own, first)));
        }
        let mut scores = zeroed(&[count, columns.len()])?;
        for (statistic, column) in columns.iter().enumerate() {
            for (path, &score) in column.iter().enumerate() {
                scores[path * columns.len() + statistic] = score;
            }
        }
        Ok(Self { scores, statistics: columns.len() })
    }

    pub fn len(&self) -> usize {
        self.statistics
    }

    /// Each statistic's standard score when the first sample is these paths.
    pub fn scores(&self, first: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; self.statistics];
        vectorized!(|_| for &path in first {
            for (sum, score) in sums.iter_mut().zip(&self.scores[path * self.statistics..]) {
                *sum += score;
            }
        });
        sums
    }
}

/// Ranks less their mean. Ties share the mean of theirs.
fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut rest = order.as_slice();
    while let Some(&lowest) = rest.first() {
        let tied = rest.partition_point(|&path| values[path] <= values[lowest] + TIE).max(1);
        let below = values.len() - rest.len();
        for &path in &rest[..tied] {
            ranks[path] = below as f64 + (tied as f64 - values.len() as f64) / 2.0;
        }
        rest = &rest[tied..];
    }
    ranks
}

/// None if the scores are all alike.
fn standardized(mut scores: Vec<f64>, first: usize) -> Option<Vec<f64>> {
    if scores.iter().all(|&score| score == scores[0]) {
        return None;
    }
    let count = scores.len() as f64;
    let mean = scores.iter().sum::<f64>() / count;
    let squares: f64 = scores.iter().map(|score| (score - mean).powi(2)).sum();
    // The variance of a sum drawn without replacement.
    let variance = squares * first as f64 * (count - first as f64) / (count * (count - 1.0));
    scores.iter_mut().for_each(|score| *score = (*score - mean) / variance.sqrt());
    Some(scores)
}
