//! Models of series that the tests generate.

use roughfit_model::{Batch, Model, ModelKind, Targets};
use roughfit_path::TimeUnit;
use roughfit_test_support::{assert_close, assert_refused, normals, walks};

use crate::support::{forecast, kind, series};

/// Noise of unequal lengths, in which one class hides a burst of waves anywhere.
fn bursts(seed: u64) -> (Batch, Targets) {
    let mut batch = Batch::new(1).unwrap();
    for path in 0..80 {
        let mut values = normals(seed * 100 + path as u64, 150 + path);
        let burst = values[path * 37 % 120..][..30].iter_mut().zip(0..);
        burst.for_each(|(value, i)| *value += (path % 2) as f64 * 2.5 * (0.6 * f64::from(i)).sin());
        batch.push(&values).unwrap();
    }
    (batch, Targets::of_classes((0..80).map(|path| ["calm", "burst"][path % 2])))
}

fn areas(batch: &Batch) -> Targets {
    let plan = roughfit_signature::Plan::words(2, &[[0, 1].into()]).unwrap();
    Targets::of_numbers(plan.apply(batch.view()).unwrap().into_values())
}

#[test]
fn the_default_model_finds_a_pattern_anywhere_in_a_series() {
    let (train, labels) = bursts(1);
    let (test, _) = bursts(2);
    let model = Model::fit(&series(&train), &labels, &ModelKind::Auto).unwrap();
    let accuracy = model.evaluate(&series(&test), &labels).unwrap().scores().unwrap()[0];
    assert!(accuracy.model > 0.95 && accuracy.baseline == 0.5, "{accuracy:?}");
}

#[test]
fn every_kind_of_model_learns_an_area_and_predicts_the_same_after_loading() {
    let train = walks(1, &[12; 300], 2);
    let test = walks(2, &[12; 50], 2);
    let of_the_paper = kind(|options| {
        options.depth = Some(2);
        options.least_squares = true;
    });
    let of_logs = kind(|options| {
        options.model = Some("log-signature".to_owned());
        options.depth = Some(2);
    });
    let kernel = kind(|options| {
        options.model = Some("kernel".to_owned());
        options.transforms = Some(Vec::new());
    });
    for (kind, least) in
        [(ModelKind::Auto, 0.999), (of_the_paper, 0.999), (of_logs, 0.2), (kernel, 0.8)]
    {
        let model = Model::fit(&series(&train), &areas(&train), &kind).unwrap();
        let evaluation = model.evaluate(&series(&test), &areas(&test)).unwrap();
        let r2 = evaluation.scores().unwrap()[1].model;
        assert!(r2 > least, "{kind:?}: {r2}");

        let loaded = Model::from_json(&model.to_json()).unwrap();
        let swapped = series(&test).select(&["C1".into(), "c0".into()]).unwrap();
        assert_eq!(loaded.predict(&swapped).unwrap().targets, evaluation.predicted);
        let renamed = series(&test).with_channels(["c0", "z"]).unwrap();
        assert_refused(loaded.predict(&renamed), "a channel `c1` is needed");
    }
}

#[test]
fn the_feature_count_is_bounded_for_wide_and_long_series() {
    for (points, channels) in [(1, 1), (30, 13), (20, 500), (30_000, 1)] {
        let series = series(&walks(0, &[points; 4], channels));
        let labels = Targets::of_classes(["a", "b", "a", "b"]);
        let model = Model::fit(&series, &labels, &ModelKind::Auto).unwrap();
        assert!(model.training().features <= 10_000);
    }
}

#[test]
fn irregular_times_are_used() {
    let untimed = series(&walks(0, &[3; 60], 1));
    let durations: Vec<f64> = normals(1, 60).iter().map(|z| 2.0 + z.abs()).collect();
    let times = durations.iter().flat_map(|duration| [5.0, 6.0, 5.0 + duration]).collect();
    let timed = untimed.clone().with_times(times, TimeUnit::Plain).unwrap();
    let targets = Targets::of_numbers(durations.clone());
    let model = Model::fit(&timed, &targets, &ModelKind::Auto).unwrap();
    assert_close(&model.predict(&timed).unwrap().outputs, &durations, 1e-4);
    assert_refused(model.predict(&untimed), "irregular times");
}

#[test]
fn a_forecast_beats_the_naive_one_only_where_it_can() {
    let season = |(z, i): (f64, i32)| 0.1 * z + (0.3 * f64::from(i)).sin() + 0.01 * f64::from(i);
    let seasonal = normals(0, 1500).into_iter().zip(0..).map(season).collect();
    let seasonal = Batch::equal(seasonal, 1500, 1).unwrap();
    for (batch, range) in [(seasonal, 0.0..0.05), (walks(0, &[1500], 1), 0.9..1.1)] {
        let (_, evaluation) = forecast(&series(&batch), "c0", 5);
        let mse = evaluation.scores().unwrap()[0];
        assert!(range.contains(&(mse.model / mse.baseline)), "{mse:?}");
    }
}
