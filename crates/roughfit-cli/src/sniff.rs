//! `roughfit sniff`.

use std::path::PathBuf;

use anyhow::Result;
use roughfit_io::Purpose;

use crate::input::Input;
use crate::output::print;

/// Show how a file is read. Each line is an option that can be given to override it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roughfit sniff prices.csv
  roughfit sniff prices.csv --time none")]
pub struct Sniff {
    /// The file of paths
    file: PathBuf,
    #[command(flatten)]
    input: Input,
}

impl Sniff {
    pub fn run(self, json: bool) -> Result<()> {
        let dialect = roughfit_io::sniff(&self.file, &self.input.options(Purpose::General))?;
        print(json, dialect.settings().into_iter().collect(), dialect)
    }
}
