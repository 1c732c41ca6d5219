//! Features on a common scale, on which rounding stays small.
//!
//! Dividing each feature by its deviation would blow up those that hardly vary: the chord of a
//! closed curve, or the mean square of series that were normalised. So the training series are also
//! jittered a little, and each feature is measured against how far that moves it.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use roughfit_path::Series;
use roughfit_regression::{Linear, Matrix, Ridge, Tuned};

use crate::error::Error;
use crate::moments::Moments;

/// The jitter's change of gain, and of offset as a share of a channel's deviation: a sensor's usual
/// tolerance.
const GAIN: f64 = 0.01;
/// Its noise, as a share of the deviation within a series: that of rounding a normalised series to
/// two places.
const NOISE: f64 = 0.003;
/// A feature's scale is its deviation, joined with this many times what the jitter moves it. From 1
/// to 3, the mean accuracy on 38 UCR sets changes by 0.001; below 1, rounding the series costs more.
const MARGIN: f64 = 2.0;
/// A feature that varies less than this share of what the jitter moves it holds only rounding, even
/// that of `f32`. Where all features vary little, the share shrinks with them.
const ROUNDING: f64 = 1e-4;
/// So does one that varies less than this share of its mean.
const CONSTANT: f64 = 1e-12;

/// A copy of the series with their gain, offset and noise slightly changed, and their clock too if
/// it tells anything. `channels` are the moments of all training series, of which these may be a few.
pub(crate) fn jittered(series: &Series, channels: &[Moments]) -> Result<Series, Error> {
    let mut random = Pcg64::seed_from_u64(0);
    let mut jittered = series.clone();
    for path in jittered.paths_mut() {
        let within = Moments::of_columns(path, channels.len());
        for (channel, (all, this_path)) in channels.iter().zip(within).enumerate() {
            // A gain that all channels shared would leave some features as they were.
            let mut signed = |size: f64| if random.random() { size } else { -size };
            let gain = signed(GAIN);
            let offset = signed(GAIN * all.deviation);
            // Uniform draws up to this size have the noise's variance.
            let amplitude = 3_f64.sqrt() * NOISE * this_path.deviation;
            for value in path[channel..].iter_mut().step_by(channels.len()) {
                let draw: f64 = random.random_range(-1.0..1.0);
                *value += gain * (*value - all.mean) + offset + amplitude * draw;
            }
        }
    }
    if let Some(times) = series.times()
        && !series.is_evenly_spaced()
    {
        let stretched = times.iter().map(|time| time * (1.0 + GAIN)).collect();
        return Ok(jittered.with_times(stretched, series.unit())?);
    }
    Ok(jittered)
}

/// The root mean square by which each of so many `columns` differs between two sets of rows.
pub(crate) fn sensitivities<'a>(
    rows: impl Iterator<Item = &'a [f64]>,
    jittered: &[f64],
    columns: usize,
) -> Vec<f64> {
    let mut lengths = vec![0.0_f64; columns];
    for (row, other) in rows.zip(jittered.chunks(columns)) {
        for (length, (a, b)) in lengths.iter_mut().zip(row.iter().zip(other)) {
            let gap = (a - b).abs();
            let larger = length.max(gap).max(f64::MIN_POSITIVE);
            *length = larger * ((*length / larger).powi(2) + (gap / larger).powi(2)).sqrt();
        }
    }
    let root = ((jittered.len() / columns) as f64).sqrt();
    lengths.into_iter().map(|length| length / root).collect()
}

/// Rows of features, each times its weight.
pub(crate) struct Design {
    values: Vec<f64>,
    /// 0 for a feature that holds only rounding.
    weights: Vec<f64>,
}

impl Design {
    /// `x` is given row after row, with a sensitivity for each column.
    pub fn new(x: &[f64], sensitivities: &[f64]) -> Result<Self, Error> {
        let columns = sensitivities.len();
        let moments = Moments::of_columns(x, columns);
        let ratios = moments.iter().zip(sensitivities).filter(|&(_, &moved)| moved > 0.0);
        let best = ratios.map(|(feature, moved)| feature.deviation / moved).fold(0.0, f64::max);
        // `best * GAIN` is about the best feature's deviation as a share of its size. Below 1, the
        // series are all much alike, and small deviations are all that there is to learn from.
        let rounding = ROUNDING * (best * GAIN).min(1.0);
        let weight = |(feature, &moved): (&Moments, &f64)| {
            let is_rounding =
                feature.deviation <= (rounding * moved).max(CONSTANT * feature.mean.abs());
            if is_rounding { 0.0 } else { feature.deviation.hypot(MARGIN * moved).recip() }
        };
        let weights: Vec<f64> = moments.iter().zip(sensitivities).map(weight).collect();
        let mut values = roughfit_compute::zeroed(&[x.len()])?;
        for (out, row) in values.chunks_mut(columns).zip(x.chunks(columns)) {
            for (out, (value, weight)) in out.iter_mut().zip(row.iter().zip(&weights)) {
                *out = value * weight;
            }
        }
        Ok(Self { values, weights })
    }

    /// Whether a feature holds more than rounding.
    pub fn keeps(&self, feature: usize) -> bool {
        self.weights[feature] > 0.0
    }

    /// The first so many features alone.
    pub fn leading(&self, columns: usize) -> Self {
        let rows = self.values.chunks(self.weights.len());
        let values = rows.flat_map(|row| &row[..columns]).copied().collect();
        Self { values, weights: self.weights[..columns].to_vec() }
    }

    /// Lets `fit` tune a ridge on the weighted features, and returns its model of the plain ones.
    pub fn tune(
        &self,
        fit: impl FnOnce(Ridge, Matrix<'_>) -> Result<Tuned, roughfit_regression::Error>,
    ) -> Result<Tuned, Error> {
        let ridge = Ridge { standardize: false, ..Ridge::default() };
        let mut tuned = fit(ridge, Matrix::new(&self.values, self.weights.len())?)?;
        let weighted = tuned.model.coefficients().iter().zip(self.weights.iter().cycle());
        let coefficients = weighted.map(|(coefficient, weight)| coefficient * weight).collect();
        tuned.model = Linear::new(coefficients, tuned.model.intercepts().to_vec())?;
        Ok(tuned)
    }
}
