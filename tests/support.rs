//! Data and comparisons that the tests share.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_pcg::Pcg64;
use roughfit_sde::{Calculus, Sde};
use roughfit_signature::{Accumulator, Batch, PathView, Shape, Signature};

/// Seeded and quick.
pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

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
    pub batch: Batch,
    pub depth: usize,
}

impl Case {
    pub fn path(&self) -> PathView<'_> {
        self.batch.view().path(0)
    }
}

pub fn cases() -> impl Strategy<Value = Case> {
    let points = prop_oneof![1..8_usize, 8..600_usize];
    (1..=4_usize, 1..=5_usize, points, any::<u64>()).prop_map(|(channels, depth, points, seed)| {
        Case { batch: walks(seed, &[points], channels), depth }
    })
}

/// The signature by the plain recurrence, which shares no kernel with the engine.
pub fn stepwise(path: PathView<'_>, depth: usize) -> Signature {
    let mut stream = Accumulator::new(Shape::new(path.channels(), depth).unwrap()).unwrap();
    path.values().chunks(path.channels()).for_each(|point| stream.push(point).unwrap());
    stream.signature().unwrap()
}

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

#[track_caller]
pub fn assert_refused<T, E: std::fmt::Display>(result: Result<T, E>, words: &str) {
    let message = result.err().expect("this should have been refused").to_string();
    assert!(message.contains(words), "`{message}` does not mention `{words}`");
}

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

/// Equations whose states all start at one value.
pub fn sde(equations: &[&str], calculus: Calculus, start: f64) -> Sde {
    let initial: Vec<_> = equations
        .iter()
        .map(|text| (text.split(' ').next().unwrap().trim_start_matches('d'), start))
        .collect();
    Sde::parse(equations, calculus, &initial, &[]).unwrap()
}

/// What other libraries computed; see `reference/make.py`.
pub fn reference(library: &str) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(include_str!("reference/values.json")).unwrap()
        [library]
        .take()
}

pub fn numbers(value: &serde_json::Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}
