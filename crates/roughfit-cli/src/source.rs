//! An experiment file, as the commands name it.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use roughfit_experiment::{Error, Experiment};
use roughfit_io::read_text;
use roughfit_sde::Error::Text;

#[derive(clap::Args)]
pub struct Source {
    /// The experiment file (TOML)
    pub file: PathBuf,
    /// Use this seed instead of the file's
    #[arg(long)]
    seed: Option<u64>,
}

impl Source {
    pub fn read(&self) -> Result<Experiment> {
        let mut experiment = Experiment::from_toml(&read_text(&self.file)?)
            .map_err(|error| anyhow!("{}, {error}", self.file.display()))?;
        experiment.simulation.seed = self.seed.unwrap_or(experiment.simulation.seed);
        Ok(experiment)
    }

    /// Names the file and, for a mistake in an equation or a formula, its line.
    pub fn locate(&self, error: impl Into<Error>) -> anyhow::Error {
        let error = error.into();
        let line = match &error {
            Error::Sde(Text(mistake))
            | Error::MonteCarlo(roughfit_montecarlo::Error::Sde(Text(mistake))) => {
                read_text(&self.file).ok().and_then(|text| {
                    let quoted = ['"', '\''].map(|quote| format!("{quote}{}{quote}", mistake.text));
                    text.lines().position(|line| quoted.iter().any(|quoted| line.contains(quoted)))
                })
            }
            _ => None,
        };
        anyhow!(
            "{}{}: {error}",
            self.file.display(),
            line.map_or(String::new(), |line| format!(", line {}", line + 1))
        )
    }
}
