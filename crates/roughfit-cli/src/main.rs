//! The `roughfit` command. Data go to standard output, and messages to standard error.

mod compare;
mod experiment;
mod fit;
mod input;
mod output;
mod predict;
mod pricing;
mod signals;
mod signature;
mod sniff;
mod source;
mod spelling;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "Examples:
  roughfit run experiment.toml --out results
  roughfit simulate experiment.toml --out paths.csv
  roughfit expect model.toml \"max(S - 100, 0)\" --tol 0.01
  roughfit sniff paths.csv
  roughfit signature paths.csv --depth 3
  roughfit fit train.ts --out model.json --report report.html
  roughfit predict model.json new.ts
  roughfit score model.json test.ts --json";

/// Learn from paths: simulate an SDE or load series, take signatures, and regress on them
#[derive(Parser)]
#[command(name = "roughfit", version, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON
    #[arg(long, global = true)]
    json: bool,
    /// The number of threads [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Run(experiment::Run),
    Simulate(experiment::Simulate),
    Expect(pricing::Expect),
    Calibrate(pricing::Calibrate),
    Stop(pricing::Stop),
    Signature(signature::Signature),
    Fit(fit::Fit),
    Predict(predict::Predict),
    Score(predict::Score),
    Compare(compare::Compare),
    Sniff(sniff::Sniff),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(roughfit completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

fn run(Arguments { command, json, threads }: Arguments) -> Result<()> {
    signals::clean_up_when_stopped()?;
    if let Some(threads) = threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    match command {
        Command::Run(command) => command.run(json),
        Command::Simulate(command) => command.run(json),
        Command::Expect(command) => command.run(json),
        Command::Calibrate(command) => command.run(json),
        Command::Stop(command) => command.run(json),
        Command::Signature(command) => command.run(json),
        Command::Fit(command) => command.run(json),
        Command::Predict(command) => command.run(json),
        Command::Score(command) => command.run(json),
        Command::Compare(command) => command.run(json),
        Command::Sniff(command) => command.run(json),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "roughfit", &mut script);
            Ok(std::io::stdout().write_all(&script)?)
        }
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read our output has all that they wanted.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            output::say(format!("error: {}", spelling::message(&error)));
            ExitCode::FAILURE
        }
    }
}
