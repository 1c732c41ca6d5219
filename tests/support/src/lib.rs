//! Data and comparisons that the crates' tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use roughfit_path::{Batch, BatchView, PathView};

/// Seeded and quick.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Standard normal draws.
pub fn normals(seed: u64, count: usize) -> Vec<f64> {
    let mut random = Pcg64::seed_from_u64(seed);
    (0..count).map(|_| random.sample(StandardNormal)).collect()
}

/// Random walks of about unit size, with the given numbers of points.
pub fn walks(seed: u64, points: &[usize], channels: usize) -> Batch {
    let mut batch = Batch::new(channels).unwrap();
    for (&points, offset) in points.iter().zip(0..) {
        let mut values = normals(seed.wrapping_mul(1000).wrapping_add(offset), points * channels);
        for index in channels..values.len() {
            values[index] = values[index - channels] + values[index] / (points as f64).sqrt();
        }
        batch.push(&values).unwrap();
    }
    batch
}

/// One random path and a depth.
#[derive(Clone, Debug)]
pub struct Case {
    /// Holds the path alone.
    pub batch: Batch,
    /// From 1 to 5.
    pub depth: usize,
}

impl Case {
    /// The path.
    pub fn path(&self) -> PathView<'_> {
        self.batch.view().path(0)
    }
}

/// Short and long paths of up to four channels.
pub fn cases() -> impl Strategy<Value = Case> {
    let points = prop_oneof![1..8_usize, 8..600_usize];
    (1..=4_usize, 1..=5_usize, points, any::<u64>()).prop_map(|(channels, depth, points, seed)| {
        Case { batch: walks(seed, &[points], channels), depth }
    })
}

/// Each value is within `tolerance * (1 + |expected|)`.
#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!(
            (found - expected).abs() <= tolerance * (1.0 + expected.abs()),
            "{found} is not {expected} at {index}"
        );
    }
}

/// The result is an error whose message has these words.
#[track_caller]
pub fn assert_refused<T, E: std::fmt::Display>(result: Result<T, E>, words: &str) {
    let message = result.err().expect("this should have been refused").to_string();
    assert!(message.contains(words), "`{message}` does not mention `{words}`");
}

/// The variance is the unbiased one.
pub fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    (
        mean,
        values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (values.len() - 1) as f64,
    )
}

/// Within four standard errors, plus any known bias.
#[track_caller]
pub fn assert_mean(values: &[f64], expected: f64, bias: f64) {
    let (mean, variance) = mean_and_variance(values);
    let error = (variance / values.len() as f64).sqrt();
    assert!((mean - expected).abs() <= 4.0 * error + bias, "{mean} +- {error} is not {expected}");
}

/// What other libraries computed; see `tests/reference/make.py`.
pub fn reference(library: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(include_str!("../../reference/values.json")).unwrap()
        [library]
        .take()
}

/// A JSON list of numbers.
pub fn numbers(value: &serde_json::Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

/// The gradient agrees with central differences along a random direction.
#[track_caller]
pub fn assert_gradient(batch: &Batch, gradient: &[f64], function: impl Fn(BatchView<'_>) -> f64) {
    const STEP: f64 = 1e-6;
    let direction = normals(99, gradient.len());
    let at = |step: f64| {
        let mut moved = batch.clone();
        moved.paths_mut().flatten().zip(&direction).for_each(|(value, d)| *value += step * d);
        function(moved.view())
    };
    let slope: f64 = gradient.iter().zip(&direction).map(|(a, b)| a * b).sum();
    assert_close(&[slope], &[(at(STEP) - at(-STEP)) / (2.0 * STEP)], 1e-6);
}
