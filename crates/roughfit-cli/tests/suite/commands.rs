//! The commands, as users type them.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::support::{command, json, run};

/// A folder with the manual's experiment, and series that rise or fall under awkward labels.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let experiment = include_str!("../../../../docs/experiments.md").split("```").nth(1).unwrap();
    fs::write(folder.path().join("heston.toml"), experiment.trim_start_matches("toml")).unwrap();
    let row = |i: i32| {
        let (path, t) = (i / 10, i % 10);
        let (label, slope) = if path % 2 == 0 { ("<script>", 1) } else { ("=1+1", -1) };
        format!("{path},{t},{},{label},{}\n", slope * t + i * 7 % 3, path % 2)
    };
    fs::write(
        folder.path().join("train.csv"),
        format!("id,t,<b>x,label,odd\n{}", (0..200).map(row).collect::<String>()),
    )
    .unwrap();
    folder
}

#[test]
fn an_experiment_gives_the_same_files_on_any_number_of_threads() {
    let folder = folder();
    for threads in ["1", "2"] {
        run(&folder, &format!("run heston.toml --paths 2000 --out {threads} --threads {threads}"))
            .unwrap();
    }
    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(read("1/scores.csv").starts_with("features,mse,r2\nincrements,"));
    assert!(
        read("1/scores.csv") == read("2/scores.csv")
            && read("1/report.html") == read("2/report.html")
    );
}

#[test]
fn simulated_paths_give_the_same_signatures_through_every_format() {
    let folder = folder();
    let signatures = ["csv", "parquet"].map(|format| {
        run(&folder, &format!("simulate heston.toml --paths 3 --noises --out paths.{format}"))
            .unwrap();
        run(
            &folder,
            &format!("signature paths.{format} --depth 2 --channels S,W1 --transforms time"),
        )
        .unwrap()
    });
    assert!(signatures[0].starts_with("id,t,S,W1,t.t,t.S,") && signatures[0] == signatures[1]);
    assert_eq!(
        json(&folder, "signature paths.csv --depth 2 --log --window 100")["data"]
            .as_array()
            .unwrap()
            .len(),
        6
    );
    run(&folder, "simulate heston.toml --paths 30 --every 10 --out a.npy").unwrap();
    run(&folder, "simulate heston.toml --paths 30 --every 10 --seed 1 --out b.npy").unwrap();
    assert!(json(&folder, "compare a.npy b.npy")["p_value"].as_f64().unwrap() > 0.001);
}

#[test]
fn a_model_is_fitted_saved_and_scored_and_labels_stay_text() {
    let folder = folder();
    for model in ["auto", "signature", "kernel"] {
        run(
            &folder,
            &format!(
                "fit train.csv --channels <b>x --model {model} --out model.json --report \
                 report.html"
            ),
        )
        .unwrap();
        assert_eq!(json(&folder, "score model.json train.csv")["accuracy"], 1.0);
    }
    assert!(
        run(&folder, "predict model.json train.csv")
            .unwrap()
            .starts_with("id,prediction\n0,<script>\n1,'=1+1\n")
    );
    let report = fs::read_to_string(folder.path().join("report.html")).unwrap();
    assert!(
        report.contains("&lt;script&gt;") && !report.contains("<script") && !report.contains("<b>")
    );
    assert!(
        run(&folder, "fit train.csv --channels <b>x --target odd").unwrap_err().contains("--task")
    );
}

#[test]
fn a_mistake_in_an_equation_is_located_and_writes_nothing() {
    let folder = folder();
    let file = folder.path().join("heston.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("k*(", "q*(")).unwrap();
    assert!(
        run(&folder, "run heston.toml --out results")
            .unwrap_err()
            .contains("heston.toml, line 3: unknown name `q`, at column 6")
    );
    assert!(!folder.path().join("results").exists());
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = folder();
    let mut child = command(folder.path(), "simulate heston.toml").spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 8]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_no_half_written_file() {
    let folder = folder();
    let files = || folder.path().read_dir().unwrap().count();
    let mut child = command(
        folder.path(),
        "simulate heston.toml --paths 100000000 --every 100 --out paths.csv",
    )
    .spawn()
    .unwrap();
    while files() == 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), files()), (Some(130), 2));
}

#[test]
fn no_spelling_of_an_output_replaces_an_input() {
    let folder = folder();
    let read = |name: &str| fs::read(folder.path().join(name)).unwrap();
    let before = [read("train.csv"), read("heston.toml")];
    fs::create_dir(folder.path().join("res")).unwrap();
    fs::copy(folder.path().join("heston.toml"), folder.path().join("res/scores.csv")).unwrap();
    for line in [
        "signature train.csv --channels <b>x --depth 2 --out new/../train.csv",
        "fit train.csv --channels <b>x --out new/model.json --report ./new/old/../model.json",
        "run res/scores.csv --out res",
        "run res/scores.csv --out new/../res/.",
    ] {
        assert!(run(&folder, line).unwrap_err().contains("also read or written"), "{line}");
    }
    assert_eq!([read("train.csv"), read("res/scores.csv")], before);
    assert!(!folder.path().join("new").exists());
}

#[cfg(unix)]
#[test]
fn a_hang_up_that_is_ignored_ends_nothing() {
    let folder = folder();
    let files = || folder.path().read_dir().unwrap().count();
    let mut child = Command::new("nohup")
        .arg(env!("CARGO_BIN_EXE_roughfit"))
        .args([
            "simulate",
            "heston.toml",
            "--paths",
            "300000",
            "--every",
            "100",
            "--out",
            "paths.csv",
        ])
        .current_dir(&folder)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    while files() == 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    Command::new("sh").args(["-c", &format!("kill -HUP {}", child.id())]).status().unwrap();
    assert!(child.wait().unwrap().success() && folder.path().join("paths.csv").exists());
}

/// No test can cut the power, so this one watches the calls that make a file outlast a cut.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn a_file_is_synced_before_it_takes_its_name_and_its_folder_after() {
    const WATCHER: &str = r#"
        #[no_mangle]
        pub extern "C" fn fsync(descriptor: i32) -> i32 {
            let file = std::fs::read_link(format!("/proc/self/fd/{descriptor}")).unwrap();
            let is_named = std::path::Path::new("out.csv").exists();
            println!("folder {}, named {is_named}", file.is_dir());
            0
        }"#;
    let folder = folder();
    fs::write(folder.path().join("watcher.rs"), WATCHER).unwrap();
    let mut compiler = Command::new("rustc");
    compiler.args(["--edition=2021", "--crate-type=cdylib", "--out-dir"]).arg(folder.path());
    assert!(compiler.arg(folder.path().join("watcher.rs")).status().unwrap().success());

    let mut simulate = command(folder.path(), "simulate heston.toml --paths 2 --out out.csv");
    let output = simulate.env("LD_PRELOAD", folder.path().join("libwatcher.so")).output().unwrap();
    let calls = String::from_utf8(output.stdout).unwrap();
    assert_eq!(calls, "folder false, named false\nfolder true, named true\n");
}

#[test]
fn paths_are_written_at_the_dates_that_are_asked_for() {
    let folder = folder();
    let text = run(&folder, "simulate heston.toml --paths 2 --at 0.123,0.5").unwrap();
    let times: Vec<_> = text.lines().filter_map(|line| line.split(',').nth(1)).collect();
    assert_eq!(times, ["t", "0.123", "0.5", "0.123", "0.5"]);
    assert!(run(&folder, "simulate heston.toml --at 99").unwrap_err().contains("horizon"));
}

#[test]
fn a_file_gives_paths_their_own_values_dates_and_sensitivities() {
    let folder = folder();
    let text = r#"
        [sde]
        equations = ["dY = k*dt + 0*dW"]
        calculus = "ito"
        initial = { Y = 0 }
        parameters = { k = 1 }

        [simulation]
        horizon = 2
        steps = 8
        paths = 2
        keep = [1.5]
        initial = { Y = [10, 20] }
        parameters = { k = [1, 3] }
        wrt = ["k"]

        [regression]
        target = "Y"
    "#;
    fs::write(folder.path().join("own.toml"), text).unwrap();
    let written = run(&folder, "simulate own.toml").unwrap();
    assert_eq!(written, "id,t,Y,dY/dk\n0,1.5,11.5,1.5\n1,1.5,24.5,1.5\n");
    assert!(run(&folder, "simulate own.toml --paths 3").unwrap_err().contains("`Y` has 2 values"));
    assert!(run(&folder, "run own.toml --paths 40").unwrap_err().contains("`initial` cannot"));
}
