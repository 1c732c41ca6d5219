//! What users stored with a release opens, and gives what it gave then.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use roughfit_experiment::Experiment;
use roughfit_io::Options;
use roughfit_model::Model;
use roughfit_test_support::assert_close;
use serde_json::Value;

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("released").join(name)
}

fn text(name: &str) -> String {
    fs::read_to_string(stored(name)).unwrap()
}

/// The numbers in nested lists, in order.
fn flattened(value: &Value) -> Vec<f64> {
    match value.as_array() {
        Some(items) => items.iter().flat_map(flattened).collect(),
        None => vec![value.as_f64().unwrap()],
    }
}

#[test]
fn stored_models_predict_the_same_and_survive_saving_again() {
    let outputs: BTreeMap<String, Value> = serde_json::from_str(&text("outputs.json")).unwrap();
    assert_eq!(outputs.len(), 7);
    for (name, expected) in outputs {
        let model = Model::from_json(&text(&format!("{name}.json"))).unwrap();
        let input = stored(&format!("{name}.input.csv"));
        let series = roughfit_io::read(&input, &Options::default()).unwrap().series;
        // A kernel is solved to a tolerance, and everything else to rounding.
        let tolerance = if name == "kernel" { 1e-6 } else { 1e-9 };
        let prediction = model.predict(&series).unwrap();
        assert_close(&prediction.outputs, &flattened(&expected), tolerance);
        let migrated = Model::from_json(&model.to_json()).unwrap();
        assert_eq!(migrated.predict(&series).unwrap(), prediction);
    }
}

#[test]
fn stored_experiments_give_the_same_scores() {
    let scores: BTreeMap<String, Vec<f64>> =
        serde_json::from_str(&text("experiments.json")).unwrap();
    assert_eq!(scores.len(), 2);
    for (name, expected) in scores {
        let outcome = Experiment::from_toml(&text(&name)).unwrap().run().unwrap();
        assert_eq!(outcome.fits.len(), expected.len());
        for (fit, expected) in outcome.fits.iter().zip(expected) {
            assert_close(&[fit.scores.mse / expected], &[1.0], 1e-6);
        }
    }
}
