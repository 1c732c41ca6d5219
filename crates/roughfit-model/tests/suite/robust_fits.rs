//! Fits under rounding, offsets, wild values and small changes of the data.

use std::f64::consts::{PI, TAU};

use proptest::prelude::*;
use roughfit_model::{Batch, Evaluation, Model, ModelKind, Note, Targets};
use roughfit_regression::{ElasticNet, Fold, Matrix, Ridge};
use roughfit_signature::Plan;
use roughfit_test_support::{assert_close, config, mean_and_variance, normals, walks};

use crate::support::{forecast, kinds, mse, series};

fn fit(batch: &Batch, targets: &Targets, kind: &ModelKind) -> Model {
    Model::fit(&series(batch), targets, kind).unwrap()
}

fn outputs(model: &Model, batch: &Batch) -> Vec<f64> {
    model.predict(&series(batch)).unwrap().outputs
}

/// The accuracy, or R^2.
fn score(model: &Model, batch: &Batch, targets: &Targets) -> f64 {
    model.evaluate(&series(batch), targets).unwrap().scores().unwrap().last().unwrap().model
}

/// Each value changed by a function of its index and itself.
fn mapped(batch: &Batch, change: impl Fn(usize, f64) -> f64) -> Batch {
    let mut batch = batch.clone();
    for (index, value) in batch.paths_mut().flatten().enumerate() {
        *value = change(index, *value);
    }
    batch
}

fn noisy(batch: &Batch, deviation: f64) -> Batch {
    let noise = normals(99, batch.view().values().len());
    mapped(batch, |index, value| value + deviation * noise[index])
}

fn in_turn(count: usize, classes: usize) -> Targets {
    Targets::of_classes((0..count).map(|path| path % classes))
}

/// Walks of 30 points, every other one with an arch in its first channel.
fn arches(seed: u64, count: usize, channels: usize) -> (Batch, Targets) {
    let arch = |index: usize| {
        let point = index / channels;
        let is_arched = point / 30 % 2 == 1 && index.is_multiple_of(channels);
        2.5 * f64::from(is_arched) * (PI * (point % 30) as f64 / 29.0).sin()
    };
    let batch =
        mapped(&walks(seed, &vec![30; count], channels), |index, value| value + arch(index));
    (batch, in_turn(count, 2))
}

/// Closed ellipses, and their areas as measured with some error.
fn ellipses(seed: u64) -> (Batch, Vec<f64>) {
    let mut batch = Batch::new(2).unwrap();
    let mut areas = Vec::new();
    for draws in normals(seed, 4 * 120).chunks(4) {
        let [a, b] = [0, 1].map(|axis| 1.25 + 0.75 * draws[axis].tanh());
        let angles = (0..40).map(|point| draws[2] + TAU * f64::from(point) / 39.0);
        batch
            .push(&angles.flat_map(|angle| [a * angle.cos(), b * angle.sin()]).collect::<Vec<_>>())
            .unwrap();
        areas.push(PI * a * b + 0.1 * draws[3]);
    }
    (batch, areas)
}

#[test]
fn features_that_are_zero_but_for_rounding_get_no_weight() {
    let (train, areas) = ellipses(0);
    let (clean, truth) = ellipses(1);
    let test = noisy(&clean, 1e-6);
    let in_single_precision = mapped(&train, |_, value| f64::from(value as f32));
    for kind in kinds() {
        for train in [&train, &in_single_precision] {
            let model = fit(train, &Targets::of_numbers(areas.clone()), &kind);
            let r2 = score(&model, &test, &Targets::of_numbers(truth.clone()));
            let clean_r2 = score(&model, &clean, &Targets::of_numbers(truth.clone()));
            assert!((r2 - clean_r2).abs() < 1e-5, "{r2} for {clean_r2} by {kind:?}");
            // The area is a word of the signature, which the kernel only approximates.
            let least = if matches!(kind, ModelKind::Kernel { .. }) { 0.99 } else { 0.997 };
            assert!(r2 > least, "{r2} by {kind:?}");
        }
    }
    let [x, new] =
        [&train, &test].map(|paths| Plan::signature(2, 3).unwrap().apply(paths.view()).unwrap());
    let [x, new] = [&x, &new].map(|table| Matrix::new(table.values(), 14).unwrap());
    let ridge = Ridge::default().fit(x, Matrix::column(&areas));
    let lasso = ElasticNet::default().fit(x, &areas, &Fold::k_fold(120, 5).unwrap());
    for tuned in [ridge, lasso] {
        assert!(tuned.unwrap().model.score(new, Matrix::column(&truth)).unwrap().r2 > 0.997);
    }
}

#[test]
fn a_channel_that_barely_varied_in_training_may_move_later() {
    let (train, labels) = arches(0, 60, 2);
    let (test, _) = arches(1, 60, 2);
    let held = |batch: &Batch, level: f64, flutter: f64| {
        mapped(batch, |index, value| if index % 2 == 1 { level + flutter * value } else { value })
    };
    for kind in kinds() {
        for flutter in [0.0, 1e-5] {
            let model = fit(&held(&train, 3.3, flutter), &labels, &kind);
            let later = held(&test, 3.31, flutter);
            assert_eq!(outputs(&model, &later), outputs(&model, &held(&test, 3.3, flutter)));
            assert!(score(&model, &later, &labels) > 0.9, "{kind:?}");
        }
    }
}

#[test]
fn a_number_is_extrapolated_far_beyond_its_training_range() {
    let train = Batch::equal(normals(0, 300 * 60), 60, 1).unwrap();
    let means = |batch: &Batch| -> Vec<f64> {
        batch.view().iter().map(|path| path.values().iter().sum::<f64>() / 60.0).collect()
    };
    let model = fit(&train, &Targets::of_numbers(means(&train)), &ModelKind::Auto);
    let raised = mapped(&train, |_, value| value + 50.0);
    assert_close(&outputs(&model, &raised), &means(&raised), 1e-3);
}

#[test]
fn an_offset_or_one_wild_value_blinds_no_model() {
    let (train, labels) = arches(0, 60, 2);
    let (test, _) = arches(1, 60, 2);
    // The offset is in the channel that tells the classes apart, which then barely varies.
    let offset = |batch: &Batch| mapped(batch, |index, x| if index % 2 == 0 { x + 1e4 } else { x });
    let wild = |batch: &Batch| mapped(batch, |index, x| if index == 334 { -9999.0 } else { x });
    for kind in kinds() {
        let plain = score(&fit(&train, &labels, &kind), &test, &labels);
        assert!(plain > 0.8, "{plain} by {kind:?}");
        assert_eq!(score(&fit(&offset(&train), &labels, &kind), &offset(&test), &labels), plain);
        let model = fit(&wild(&train), &labels, &kind);
        assert!((score(&model, &wild(&test), &labels) - plain).abs() < 0.04, "{kind:?}");
        assert_eq!(model.notes(), [Note::WildValues { count: 1 }]);
    }
}

#[test]
fn rare_spikes_that_are_the_signal_are_kept() {
    let spiked = |seed: u64| {
        let heights: Vec<f64> =
            (0..200).map(|path| f64::from(path % 10 == 0) * f64::from(100 + path)).collect();
        let spike = |index: usize| if index % 20 == 7 { heights[index / 20] } else { 0.0 };
        (
            mapped(&walks(seed, &[20; 200], 1), |index, x| x + spike(index)),
            Targets::of_numbers(heights),
        )
    };
    let (train, heights) = spiked(0);
    let model = fit(&train, &heights, &ModelKind::Auto);
    assert!(model.notes().is_empty() && score(&model, &spiked(1).0, &heights) > 0.99);
}

#[test]
fn a_forecast_bears_a_rounded_clock_and_a_wild_value() {
    let noise = normals(0, 500);
    let co2 =
        |k: usize| 315.0 + 0.1 * k as f64 + 3.0 * (k as f64 * PI / 6.0).sin() + 0.15 * noise[k];
    let points = (0..500).flat_map(|k| [1970.0 + k as f64 / 12.0, co2(k)]);
    let exact = Batch::equal(points.collect(), 500, 2).unwrap();
    let rounded = mapped(&exact, |_, value| (value * 1e4).round() / 1e4);
    let wild = mapped(&exact, |index, value| if index == 401 { -9999.0 } else { value });
    for train in [&exact, &wild] {
        let (model, _) = forecast(&series(train), "c1", 1);
        assert!(mse(&model.evaluate_forecast(&series(&rounded)).unwrap()) < 0.04);
    }
}

/// The default forecast of some values, one point ahead, with its held-out evaluation.
fn forecast_of(values: Vec<f64>, channels: usize) -> (Model, Evaluation) {
    let batch = Batch::equal(values.clone(), values.len() / channels, channels).unwrap();
    forecast(&series(&batch), "c0", 1)
}

#[test]
fn a_forecast_is_scored_on_the_values_as_given_by_a_model_of_the_past_alone() {
    let calm = normals(0, 500);
    let mut crashed = calm.clone();
    crashed[490..].iter_mut().for_each(|value| *value *= 1000.0);
    let [(_, of_calm), (_, of_crashed)] = [calm, crashed.clone()].map(|own| forecast_of(own, 1));
    let numbers = |targets: Targets| targets.numbers().unwrap().to_vec();
    assert!(numbers(of_crashed.actual).ends_with(&crashed[480..]));
    assert_eq!(numbers(of_crashed.predicted)[..70], numbers(of_calm.predicted)[..70]);
}

#[test]
fn a_growing_random_walk_is_forecast_about_as_well_as_by_its_last_value() {
    let ratio = |seed: u64| {
        let grow = |level: &mut f64, shock: f64| {
            *level *= (0.004 + 0.02 * shock).exp();
            Some(*level)
        };
        let prices = normals(seed, 1500).into_iter().scan(1.0, grow).collect();
        let score = forecast_of(prices, 1).1.scores().unwrap()[0];
        score.model / score.baseline
    };
    let mean = (0..20).map(ratio).sum::<f64>() / 20.0;
    assert!(mean < 1.01, "{mean}");
}

#[test]
fn a_break_in_the_history_does_not_spoil_a_forecast() {
    let error = |jump: usize| {
        let value = |(k, noise): (usize, f64)| {
            5.0 * (k as f64 / 4.0).sin() + 0.3 * noise + 1000.0 * f64::from(k >= jump)
        };
        let values = normals(0, 1500).into_iter().enumerate().map(value).collect();
        mse(&forecast_of(values, 1).1)
    };
    // The noise alone gives 0.09, and the naive forecast 0.96.
    assert!(error(700) < 0.13);
    // Here the first held-out windows hold the break.
    assert!(error(1150) < 0.13);
}

#[test]
fn rare_spikes_that_can_be_foreseen_are_forecast() {
    // The second channel announces each spike a point before it.
    let is_spike = |point: usize| f64::from(point % 170 == 60);
    let points = normals(0, 600).into_iter().enumerate();
    let values = points.flat_map(|(k, noise)| [noise + 500.0 * is_spike(k), is_spike(k + 1)]);
    let (_, held_out) = forecast_of(values.collect(), 2);
    // To miss the one spike among 108 points would give 2,300.
    assert!(mse(&held_out) < 20.0);
}

/// Smooth outlines of three kinds, each normalised to mean 0 and deviation 1 as archives do.
fn outlines(seed: u64) -> Batch {
    let mut batch = Batch::new(1).unwrap();
    for (path, draws) in normals(seed, 60 * 6).chunks(6).enumerate() {
        let weight =
            |k: usize| 0.03 * draws[k] + 0.15 * f64::from(k == 1 + path % 3) + f64::from(k == 0);
        let value =
            |t: f64| (0..6).map(|k| weight(k) * (TAU * (k + 2) as f64 * t).cos()).sum::<f64>();
        let values: Vec<f64> = (0..400).map(|point| value(f64::from(point) / 400.0)).collect();
        let deviation = (values.iter().map(|x| x * x).sum::<f64>() / 400.0).sqrt();
        batch.push(&values.iter().map(|x| x / deviation).collect::<Vec<_>>()).unwrap();
    }
    batch
}

#[test]
fn normalised_series_bear_a_change_of_gain_and_rounding() {
    let labels = in_turn(60, 3);
    let model = fit(&outlines(0), &labels, &ModelKind::Auto);
    let test = outlines(1);
    for changed in
        [mapped(&test, |_, x| 1.01 * x), mapped(&test, |_, x| (100.0 * x).round() / 100.0)]
    {
        assert!(score(&model, &changed, &labels) > 0.95);
    }
}

#[test]
fn a_simpler_model_needs_evidence_to_win() {
    // Texture tells the classes apart. So does the level, but only among these few series.
    let series = |seed: u64, count: usize, level: f64| {
        let noise = normals(seed, count * 200 + 1);
        let value = |index: usize| {
            let class = (index / 200 % 2) as f64;
            level * class + noise[index] + (class - 0.5) * noise[index + 1]
        };
        Batch::equal((0..count * 200).map(value).collect(), 200, 1).unwrap()
    };
    for seed in 0..5 {
        let model = fit(&series(seed, 16, 3.0), &in_turn(16, 2), &ModelKind::Auto);
        assert!(model.training().description.starts_with("pooled"));
    }
    let batch = walks(0, &[12; 100], 2);
    let areas =
        Plan::words(2, &[[0, 1].into()]).unwrap().apply(batch.view()).unwrap().into_values();
    let model = fit(&batch, &Targets::of_numbers(areas), &ModelKind::Auto);
    assert!(model.training().description.starts_with("signature of depth"));
}

/// A way in which training series are alike, so that some features vary little or not at all.
#[derive(Clone, Copy, Debug)]
enum Constraint {
    None,
    Closed,
    Normalised,
    StillChannel,
    SameChannels,
}

fn constrained(mut batch: Batch, constraint: Constraint) -> Batch {
    for path in batch.paths_mut() {
        let points = path.len() / 2;
        let first: Vec<f64> = path.iter().step_by(2).copied().collect();
        let (mean, variance) = mean_and_variance(&first);
        for (index, point) in path.chunks_mut(2).enumerate() {
            match constraint {
                Constraint::None => {}
                Constraint::Closed => {
                    point[0] -= (first[points - 1] - first[0]) * index as f64 / (points - 1) as f64;
                }
                Constraint::Normalised => point[0] = (point[0] - mean) / variance.sqrt(),
                Constraint::StillChannel => {
                    point[1] = 0.1 + 0.2 * (index + 1) as f64 / (index + 1) as f64
                }
                Constraint::SameChannels => point[1] = 0.3 * point[0],
            }
        }
    }
    batch
}

proptest! {
    #![proptest_config(config(50))]

    #[test]
    fn small_changes_of_the_data_make_small_changes_in_predictions(
        (seed, kind, count) in (0..1000_u64, 0..5_usize, 60..150_usize),
        constraint in prop::sample::select(vec![
            Constraint::None,
            Constraint::Closed,
            Constraint::Normalised,
            Constraint::StillChannel,
            Constraint::SameChannels,
        ]),
        unit in (-6..6).prop_map(|power| 10_f64.powi(power)),
    ) {
        let [train, test] = [0, 1].map(|part| constrained(arches(2 * seed + part, count, 2).0, constraint));
        let in_units = |batch: &Batch| mapped(batch, |_, value| unit * value);
        let noise = normals(seed, count);
        let targets = Targets::of_numbers((0..count).map(|path| (path % 2) as f64 + 0.1 * noise[path]).collect());
        let model = fit(&in_units(&train), &targets, &kinds()[kind]);
        let plain = outputs(&model, &in_units(&test));
        for changed in [
            mapped(&test, |_, value| 1.001 * value),
            mapped(&test, |_, value| (1e3 * value).round() / 1e3),
            noisy(&test, 3e-4),
        ] {
            let moved = outputs(&model, &in_units(&changed));
            let squares: f64 = moved.iter().zip(&plain).map(|(a, b)| (a - b).powi(2)).sum();
            // The targets' own deviation is a half.
            prop_assert!((squares / count as f64).sqrt() < 0.02, "{}", (squares / count as f64).sqrt());
        }
    }
}
