//! `expect`, `calibrate` and `stop`.

use tempfile::TempDir;

use crate::support::{json, run};

const MODEL: &str = r#"
    [sde]
    equations = ["dS = v*S*dW"]
    calculus = "ito"
    initial = { S = 100 }
    parameters = { v = 0.2 }
    [simulation]
    horizon = 1
"#;
/// Black and Scholes's price of the call at the money.
const CALL: f64 = 7.965567;

fn model(rest: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("model.toml"), format!("{MODEL}{rest}")).unwrap();
    folder
}

#[track_caller]
fn assert_near(found: &serde_json::Value, expected: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() <= tolerance, "{found}");
}

#[test]
fn options_replace_the_files_keys() {
    let folder = model("[expect]\nformulas = ['S', 'S > 0.5*S(0)']\nwrt = ['v']\ntol = 0.1");
    assert_near(&json(&folder, "expect model.toml")[0]["value"], 100.0, 0.2);
    let found = json(&folder, "expect model.toml max(S-100,0) --tol 0.001 --wrt S");
    assert_near(&found["value"], CALL, 0.002);
    assert_near(&found["error"], 0.0, 0.001);
    assert_near(&found["gradient"]["S"], 0.539828, 0.001);
    assert!(run(&folder, "expect model.toml max(S-100,0) --tol 0.001").unwrap().contains("7.96"));
}

#[test]
fn calibrating_and_stopping() {
    let quotes = "[{ formula = 'max(S - 100, 0)', price = 11.923538 }]";
    let folder = model(&format!("[calibrate]\nfree = {{ v = [0, inf] }}\nquotes = {quotes}"));
    assert_near(&json(&folder, "calibrate model.toml")["parameters"][0]["value"], 0.3, 0.001);
    let bounds = json(&folder, "stop model.toml max(S-100,0) --dates 4 --paths 20000");
    assert_near(&bounds["lower"], CALL, 0.08);
    assert_near(&bounds["upper"], CALL, 0.2);
}

#[test]
fn what_would_be_passed_over_is_refused() {
    let cases = [
        ("hurst = 0.3", "expect model.toml S", "`hurst`"),
        ("initial = { S = [1, 2] }", "expect model.toml S", "`initial`"),
        ("", "expect model.toml", "`formulas`"),
        ("", "calibrate model.toml", "[calibrate]"),
        ("", "stop model.toml S", "`dates`"),
        ("", "simulate model.toml", "`steps`"),
        ("[expect]\nformulas = ['S(2)']", "expect model.toml", "line 10"),
    ];
    for (rest, line, words) in cases {
        let message = run(&model(rest), line).unwrap_err();
        assert!(message.contains(words), "{message}");
    }
}
