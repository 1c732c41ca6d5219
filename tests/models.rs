//! Models of series that the tests generate.

use roughfit_experiment::{Model, ModelKind, Series, Targets};
use roughfit_path::{Batch, Transform};
use roughfit_test_support::{assert_close, assert_refused, normals, walks};

fn names(count: usize) -> Vec<String> {
    (0..count).map(|channel| format!("c{channel}")).collect()
}

/// Noise of unequal lengths, in which one class hides a burst of waves anywhere.
fn bursts(seed: u64) -> (Batch, Targets) {
    let mut batch = Batch::new(1).unwrap();
    for path in 0..80 {
        let mut values = normals(seed * 100 + path as u64, 150 + path);
        let burst = values[path * 37 % 120..][..30].iter_mut().zip(0..);
        burst.for_each(|(value, i)| *value += (path % 2) as f64 * 2.5 * (0.6 * f64::from(i)).sin());
        batch.push(&values).unwrap();
    }
    (batch, Targets::Classes((0..80).map(|path| ["calm", "burst"][path % 2].to_owned()).collect()))
}

fn areas(batch: &Batch) -> Targets {
    let plan = roughfit_signature::Plan::words(2, &[[0, 1].into()]).unwrap();
    Targets::Numbers(plan.apply(batch.view()).unwrap().into_values())
}

#[test]
fn the_default_model_finds_a_pattern_anywhere_in_a_series() {
    let (channels, (train, labels), (test, _)) = (names(1), bursts(1), bursts(2));
    let model =
        Model::fit(Series::new(train.view(), &channels), &labels, &ModelKind::Auto).unwrap();
    let (_, accuracy, baseline) =
        model.evaluate(Series::new(test.view(), &channels), &labels).unwrap().scores().unwrap()[0];
    assert!(accuracy > 0.95 && baseline == 0.5, "{accuracy}");
}

#[test]
fn every_kind_of_model_learns_an_area_and_predicts_the_same_after_loading() {
    let (channels, train, test) = (names(2), walks(1, &[12; 300], 2), walks(2, &[12; 50], 2));
    let signature = |log, least_squares| ModelKind::Signature {
        depth: 2,
        log,
        transforms: vec![Transform::Time],
        least_squares,
    };
    let kernel = ModelKind::Kernel { transforms: Vec::new(), bandwidth: None };
    for (kind, least) in [
        (ModelKind::Auto, 0.999),
        (signature(false, true), 0.999),
        (signature(true, false), 0.2),
        (kernel, 0.8),
    ] {
        let model =
            Model::fit(Series::new(train.view(), &channels), &areas(&train), &kind).unwrap();
        let evaluation =
            model.evaluate(Series::new(test.view(), &channels), &areas(&test)).unwrap();
        assert!(evaluation.scores().unwrap()[1].1 > least, "{kind:?}: {:?}", evaluation.scores());

        let swapped = Batch::equal(
            test.view().values().chunks(2).flat_map(|point| [point[1], point[0]]).collect(),
            12,
            2,
        )
        .unwrap();
        let loaded = Model::from_json(&model.to_json()).unwrap();
        assert_eq!(
            loaded.predict(Series::new(swapped.view(), &["C1".into(), "c0".into()])).unwrap(),
            evaluation.predicted
        );
        assert_refused(
            loaded.predict(Series::new(test.view(), &["c0".into(), "z".into()])),
            "needs a channel `c1`",
        );
    }
}

#[test]
fn the_feature_count_is_bounded_for_wide_and_long_series() {
    for (points, channels) in [(1, 1), (30, 13), (20, 500), (30_000, 1)] {
        let (batch, names) = (walks(0, &[points; 4], channels), names(channels));
        let labels = Targets::Classes(["a", "b", "a", "b"].map(String::from).to_vec());
        assert!(
            Model::fit(Series::new(batch.view(), &names), &labels, &ModelKind::Auto)
                .unwrap()
                .training()
                .features
                <= 10_000
        );
    }
}

#[test]
fn irregular_times_are_used() {
    let (batch, channels) = (walks(0, &[3; 60], 1), names(1));
    let durations: Vec<f64> = normals(1, 60).iter().map(|z| 2.0 + z.abs()).collect();
    let times: Vec<f64> =
        durations.iter().flat_map(|duration| [5.0, 6.0, 5.0 + duration]).collect();
    let series = Series { times: Some(&times), ..Series::new(batch.view(), &channels) };
    let model = Model::fit(series, &Targets::Numbers(durations.clone()), &ModelKind::Auto).unwrap();
    assert_close(&model.outputs(series).unwrap(), &durations, 1e-4);
    assert_refused(model.predict(Series { times: None, ..series }), "irregular times");
}

#[test]
fn a_forecast_beats_the_naive_one_only_where_it_can() {
    let (noise, channels) = (normals(0, 1500), names(1));
    let seasonal = noise
        .iter()
        .zip(0..)
        .map(|(z, i)| 0.1 * z + (0.3 * f64::from(i)).sin() + 0.01 * f64::from(i))
        .collect();
    for (batch, range) in
        [(Batch::equal(seasonal, 1500, 1).unwrap(), 0.0..0.05), (walks(0, &[1500], 1), 0.9..1.1)]
    {
        let (model, evaluation) =
            Model::fit_forecast(Series::new(batch.view(), &channels), "c0", 5, None).unwrap();
        let (_, mse, naive) = evaluation.scores().unwrap()[0];
        assert!(range.contains(&(mse / naive)), "{mse} against {naive}");
        // A forecast is the same whether or not the series goes on.
        let forecasts = |last| {
            model
                .outputs(Series::new(batch.view().path(0).part(0, last).into(), &channels))
                .unwrap()
        };
        assert_close(&forecasts(999), &forecasts(1499)[..873], 1e-10);
    }
}

#[test]
fn a_newer_or_damaged_model_is_refused() {
    let (channels, (train, labels)) = (names(1), bursts(1));
    let text = Model::fit(Series::new(train.view(), &channels), &labels, &ModelKind::Auto)
        .unwrap()
        .to_json();
    assert_refused(Model::from_json(&text.replace("\"version\":2", "\"version\":3")), "upgrade");
    for damaged in [
        &text[..text.len() / 2],
        "{}",
        &text.replace("\"points\":2,", "\"points\":0,"),
        &text.replace("\"burst\",", ""),
    ] {
        assert_refused(Model::from_json(damaged), "damaged");
    }
}
