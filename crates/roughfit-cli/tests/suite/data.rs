//! What the command makes of users' data.

use proptest::prelude::*;
use proptest::sample::subsequence;
use roughfit_kernel::Comparison;
use roughfit_model::{Model, ModelKind};
use roughfit_path::{Batch, Series, Targets, TimeUnit, Transform};
use roughfit_signature::Plan;
use roughfit_test_support::{assert_close, assert_refused, config, normals, walks};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{json, run};

fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
fn time_is_the_days_elapsed() {
    let folder = folder_with(&[("a.csv", "date,x\n2024-01-01,1\n2024-01-02,2\n2024-01-03,4\n")]);
    let rows = json(&folder, "signature a.csv --depth 1 --transforms time,base-point");
    assert_eq!(rows["data"], json!([["0", 2.0, 4.0]]));
}

#[test]
fn sniff_prints_options_and_errors_spell_them_as_flags() {
    let folder = folder_with(&[("a.csv", "Title\ndate;x\n01/02/2024;1,5\n01/03/2024;2,5\n")]);
    assert_refused(run(&folder, "sniff a.csv"), "--dates day-first or --dates month-first");
    let dialect = run(&folder, "sniff a.csv --dates day-first").unwrap();
    assert!(dialect.starts_with("separator: semicolon\nskip: 1\nheader: yes\ndecimal: comma\n"));
    let flags: String =
        dialect.lines().map(|line| format!(" --{}", line.replace(':', ""))).collect();
    let rows = json(&folder, &format!("signature a.csv --depth 1 --transforms time{flags}"));
    assert_eq!(rows["data"], json!([["0", 29.0, 1.0]]));
    assert_refused(run(&folder, "fit a.csv --dates day-first"), "with --target or give them with");
}

/// Irregular series with gaps in their values, and a number for each.
fn sample(seed: u64, lengths: &[usize]) -> (Series, Vec<f64>) {
    let mut paths: Batch = walks(seed, lengths, 2);
    let points: usize = lengths.iter().sum();
    for (value, draw) in paths.paths_mut().flatten().zip(normals(seed + 1, 2 * points)) {
        if draw > 1.3 {
            *value = f64::NAN;
        }
    }
    let mut times = normals(seed + 2, points);
    let mut now = 50.0;
    for time in &mut times {
        now += time.exp();
        *time = now;
    }
    let series = Series::new(paths).with_channels(["a", "b"]).unwrap();
    (series.with_times(times, TimeUnit::Plain).unwrap(), normals(seed + 3, lengths.len()))
}

fn table(series: &Series, targets: &[f64]) -> String {
    let mut text = "id,t,a,b,label\n".to_owned();
    for (index, path) in series.paths().iter().enumerate() {
        for (point, time) in series.times_of(index).unwrap().iter().enumerate() {
            let values = path.point(point);
            text += &format!("{index},{time},{},{},{}\n", values[0], values[1], targets[index]);
        }
    }
    text
}

/// All numbers of a table that the command printed.
fn numbers(table: &Value) -> Vec<f64> {
    let rows = table["data"].as_array().unwrap();
    rows.iter().flat_map(|row| row.as_array().unwrap()).filter_map(Value::as_f64).collect()
}

#[test]
fn a_numeric_label_tells_no_samples_apart() {
    let [first, second] =
        [(0, 0.0), (10, 100.0)].map(|(seed, label)| table(&sample(seed, &[8; 20]).0, &[label; 20]));
    let folder = folder_with(&[("a.csv", &first), ("b.csv", &second)]);
    assert_eq!(
        json(&folder, "compare a.csv b.csv"),
        json(&folder, "compare a.csv b.csv --channels a,b")
    );
    assert_eq!(json(&folder, "signature a.csv --depth 1")["columns"], json!(["id", "a", "b"]));
}

proptest! {
    #![proptest_config(config(20))]

    #[test]
    fn the_command_gives_the_numbers_that_the_crates_do(
        seed in 0..1000_u64,
        lengths in prop::collection::vec(4..12_usize, 6..12),
        names in subsequence(vec!["time", "base-point", "lead-lag", "visibility"], 1..4).prop_shuffle(),
    ) {
        let (train, targets) = sample(seed, &lengths);
        let (test, _) = sample(seed + 5000, &lengths);
        let folder =
            folder_with(&[("train.csv", &table(&train, &targets)), ("test.csv", &table(&test, &targets))]);

        let transforms: Vec<Transform> = names.iter().map(|name| name.parse().unwrap()).collect();
        let paths = train.transform(&transforms).unwrap();
        let signatures = Plan::signature(paths.view().channels(), 2).unwrap().apply(paths.view()).unwrap();
        let line = format!("signature train.csv --depth 2 --transforms {}", names.join(","));
        assert_close(&numbers(&json(&folder, &line)), signatures.values(), 1e-12);

        let compared = Comparison::default().test_series(&train, &test).unwrap();
        let expected = json!({"mmd": compared.mmd, "p_value": compared.p_value});
        prop_assert_eq!(json(&folder, "compare train.csv test.csv"), expected);

        let model = Model::fit(&train, &Targets::of_numbers(targets), &ModelKind::Auto).unwrap();
        run(&folder, "fit train.csv --out model.json").unwrap();
        let predicted = numbers(&json(&folder, "predict model.json test.csv"));
        prop_assert_eq!(predicted, model.predict(&test).unwrap().outputs);
    }
}
