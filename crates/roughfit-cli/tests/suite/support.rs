//! Running the command.

use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub fn command(folder: &Path, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_roughfit"));
    command.current_dir(folder).args(line.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Standard output on success, and standard error otherwise.
pub fn run(folder: &TempDir, line: &str) -> Result<String, String> {
    let output = command(folder.path(), line).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

pub fn json(folder: &TempDir, line: &str) -> serde_json::Value {
    serde_json::from_str(&run(folder, &format!("{line} --json")).unwrap()).unwrap()
}
