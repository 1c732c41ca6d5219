//! The model file.

use roughfit_model::{Batch, Model, ModelKind, Targets};
use roughfit_test_support::{assert_close, assert_refused, normals, walks};
use serde_json::Value;

use crate::support::{forecast, kinds, series};

fn classifier(kind: &ModelKind) -> Model {
    let labels = Targets::of_classes((0..12).map(|path| ["calm", "burst"][path % 2]));
    Model::fit(&series(&walks(0, &[12; 12], 2)), &labels, kind).unwrap()
}

#[test]
fn a_newer_or_damaged_model_is_refused() {
    let text = classifier(&ModelKind::Auto).to_json();
    assert_refused(Model::from_json(&text.replace("\"version\":2", "\"version\":3")), "upgrade");
    for damaged in [
        &text[..text.len() / 2],
        "{}",
        &text.replace("\"burst\",", ""),
        &text.replace("\"classes\"", "\"colours\""),
    ] {
        assert_refused(Model::from_json(damaged), "damaged");
    }
}

#[test]
fn saving_keeps_every_bit_of_the_predictions() {
    let train = series(&walks(0, &[15; 40], 3));
    let test = series(&walks(1, &[15, 9, 30], 3));
    let long = series(&walks(2, &[300], 3));
    let targets = Targets::of_numbers(normals(3, 40));
    let mut models: Vec<_> =
        kinds().iter().map(|kind| (Model::fit(&train, &targets, kind).unwrap(), &test)).collect();
    models.push((forecast(&long, "c1", 3).0, &long));
    for (model, series) in models {
        let loaded = Model::from_json(&model.to_json()).unwrap();
        assert_eq!(loaded.predict(series).unwrap(), model.predict(series).unwrap());
        assert_eq!(loaded.to_json(), model.to_json());
    }
}

/// The JSON pointers of a file's counts and lists. Of a list's items, only the first is entered.
fn places(value: &Value, here: String, found: &mut Vec<String>) {
    match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                places(field, format!("{here}/{name}"), found);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            places(&items[0], format!("{here}/0"), found);
            found.push(here);
        }
        Value::Number(number) if number.is_u64() => found.push(here),
        _ => {}
    }
}

#[test]
fn no_edit_of_a_count_or_a_list_causes_a_panic() {
    let short = series(&walks(1, &[12; 2], 2));
    let long = series(&walks(2, &[200], 2));
    let mut models: Vec<_> = kinds().iter().map(|kind| (classifier(kind), &short)).collect();
    models.push((forecast(&long, "c0", 1).0, &long));
    let mut refused = 0;
    for (model, series) in models {
        let file: Value = serde_json::from_str(&model.to_json()).unwrap();
        let mut found = Vec::new();
        places(&file, String::new(), &mut found);
        for place in found {
            let edits: Vec<Value> = match file.pointer(&place).unwrap() {
                Value::Array(items) => vec![items[1..].into(), items[..0].into()],
                _ => [0, 1, 7, 1 << 40, u64::MAX].map(Value::from).to_vec(),
            };
            for edit in edits {
                let mut edited = file.clone();
                *edited.pointer_mut(&place).unwrap() = edit;
                match Model::from_json(&edited.to_string()).and_then(|own| own.predict(series)) {
                    Ok(prediction) => assert!(prediction.outputs.iter().all(|x| x.is_finite())),
                    Err(_) => refused += 1,
                }
            }
        }
    }
    assert!(refused > 100, "{refused}");
}

/// This pins the format's names and meanings. The path is (3, 5) less the origin 1, doubled, with a
/// base point and a clock: from (0, 0) by (0, 4) to (1, 8).
#[test]
fn a_file_written_by_hand_predicts_what_its_numbers_say() {
    let text = r#"{"format": "roughfit-model", "version": 2, "model": {
        "columns": {"id": null, "time": null, "target": null},
        "channels": ["c0"], "named": true, "dated": false, "classes": [], "spacing": "untimed",
        "fallbacks": [0], "ignored_channels": [], "spikes": null, "ranges": [],
        "features": {"signature": {
            "preparation": {"origin": [1], "timed_transforms": 3, "transforms": [
                {"name": "scale", "numbers": [2]},
                {"name": "time", "numbers": []},
                {"name": "base-point", "numbers": []}]},
            "terms": {"log_signature": {"depth": 2}}}},
        "coefficients": [100, 10, 1], "intercepts": [0.5],
        "training": {"description": "", "rows": 0, "penalty": null, "baseline": 0, "leading": []}}}"#;
    let path = series(&Batch::equal(vec![3.0, 5.0], 2, 1).unwrap());
    // The log signature is 1 and 8, and the signed area -2.
    let outputs = Model::from_json(text).unwrap().predict(&path).unwrap().outputs;
    assert_close(&outputs, &[100.0 + 80.0 - 2.0 + 0.5], 1e-14);
}
