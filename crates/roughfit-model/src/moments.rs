//! Means and standard deviations.

use roughfit_path::BatchView;

/// Sums are kept in at least this many slots, which is four vectors.
const LEAST_WIDTH: usize = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Moments {
    pub mean: f64,
    /// Exactly 0 for a constant.
    pub deviation: f64,
}

impl Moments {
    pub fn of_channels(paths: BatchView<'_>) -> Vec<Self> {
        Self::of_columns(paths.values(), paths.channels())
    }

    /// Those of each column of `values`, which are given row after row.
    pub fn of_columns(values: &[f64], columns: usize) -> Vec<Self> {
        let share = columns as f64 / values.len() as f64;
        // Few columns are taken several rows at a time, so that the loops vectorise.
        let rows = LEAST_WIDTH.div_ceil(columns);
        let width = rows * columns;
        let by_column = |slots: &[f64], join: fn(f64, f64) -> f64| -> Vec<f64> {
            let of =
                |column: usize| slots[column..].iter().step_by(columns).copied().fold(0.0, join);
            (0..columns).map(of).collect()
        };

        // Gaps from the first row keep their digits whatever the offset, and are 0 for a constant.
        let first = values[..columns.min(values.len())].repeat(rows);
        let mut gaps = vec![0.0; width];
        let mut largest = vec![f64::MIN_POSITIVE; width];
        for run in values.chunks(width) {
            let sums = gaps.iter_mut().zip(&mut largest);
            for ((sum, largest), (value, first)) in sums.zip(run.iter().zip(&first)) {
                let gap = value - first;
                *sum += share * gap;
                *largest = if gap.abs() > *largest { gap.abs() } else { *largest };
            }
        }
        let gaps = by_column(&gaps, |a, b| a + b);
        let means: Vec<f64> = gaps.iter().zip(&first).map(|(gap, first)| first + gap).collect();

        // In units of the largest gap, no square overflows or underflows.
        let units = by_column(&largest, f64::max);
        let factors = units.iter().map(|unit| unit.recip()).collect::<Vec<_>>().repeat(rows);
        let centres = means.repeat(rows);
        let mut squares = vec![0.0; width];
        for run in values.chunks(width) {
            let scalings = centres.iter().zip(&factors);
            for ((sum, value), (centre, factor)) in squares.iter_mut().zip(run).zip(scalings) {
                *sum += ((value - centre) * factor).powi(2);
            }
        }
        let squares = by_column(&squares, |a, b| a + b);
        let deviations = squares.iter().zip(units).map(|(sum, unit)| unit * (share * sum).sqrt());
        means
            .into_iter()
            .zip(deviations)
            .map(|(mean, deviation)| Self { mean, deviation })
            .collect()
    }
}
