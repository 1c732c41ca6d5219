//! Runs the commands that the README and the manual show.

use std::fs;
use std::path::Path;
use std::process::Command;

const EXPERIMENTS: &str = "crates/roughfit-experiment/experiments";

#[test]
fn every_command_in_a_shell_block_succeeds() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for page in ["README.md", "docs/command-line.md"] {
        let (text, folder) =
            (fs::read_to_string(root.join(page)).unwrap(), tempfile::tempdir().unwrap());
        let blocks = text.split("```sh").skip(1).filter_map(|rest| rest.split("```").next());
        let lines: Vec<_> =
            blocks.flat_map(str::lines).filter_map(|line| line.strip_prefix("roughfit ")).collect();
        assert!(!lines.is_empty(), "{page} shows no command");
        for line in lines {
            let words = line.split_whitespace().take_while(|&word| word != "#");
            let located = words.map(|word| word.trim_matches('"')).map(|word| {
                if word.starts_with(EXPERIMENTS) { root.join(word) } else { word.into() }
            });
            let output = Command::new(env!("CARGO_BIN_EXE_roughfit"))
                .current_dir(&folder)
                .args(located)
                .output()
                .unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}
