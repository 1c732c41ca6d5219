//! The workspace's chores: `cargo xtask reproduce` and `cargo xtask bench`.

mod bench;
mod crates;
mod files;
mod paper;
mod stale;
mod studies;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use roughfit_report::Figure;

use crate::files::Files;

/// The workspace's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Regenerate the paper's tables and figures, and the further studies
    Reproduce {
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// The folder to write to [default: docs/results]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// Leave out the further studies
        #[arg(long)]
        paper_only: bool,
        /// Write nothing, and fail if the folder's results are stale
        #[arg(long)]
        check: bool,
    },
    /// Time roughfit beside its peers, and write docs/performance.md
    Bench {
        /// Run only these groups, and print their rows without writing the page
        groups: Vec<String>,
    },
    /// Print the multiply-adds a second that all cores reach together
    Peak,
    /// Print the least time that one of the benchmarks takes through the crates
    #[command(hide = true)]
    Time { work: String, paths: PathBuf, experiment: PathBuf },
}

/// A folder of results and the page that shows them.
#[derive(Default)]
struct Results {
    files: Files,
    page: String,
}

impl Results {
    fn paragraph(&mut self, text: impl AsRef<str>) {
        let gap = if self.page.is_empty() { "" } else { "\n" };
        self.page += &format!("{gap}{}\n", text.as_ref().trim_end());
    }

    fn figure(&mut self, name: &str, figure: &Figure, caption: &str) -> Result<()> {
        self.paragraph(format!("![{caption}]({name}.svg)\n\n{caption}"));
        self.files.add_figure(name, figure)
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn reproduce(seed: u64, folder: &Path, paper_only: bool, check: bool) -> Result<()> {
    let mut results = Results::default();
    let summary = paper::reproduce(seed, &mut results)?;
    results.files.add("README.md", results.page.as_str());
    if !paper_only {
        results.paragraph("# Further studies\n\nThese are on [their own page](studies.md).");
        results.files.add("README.md", std::mem::take(&mut results.page));
        studies::run(seed, &mut results)?;
        results.files.add("studies.md", results.page.as_str());
    }
    if check {
        stale::check(&results.files, folder, paper_only)?;
        println!("{} is up to date", folder.display());
    } else {
        results.files.write(folder)?;
        println!("{summary}Wrote {}", folder.display());
    }
    Ok(())
}

fn main() -> ExitCode {
    let outcome = match Task::parse() {
        Task::Reproduce { seed, out, paper_only, check } => {
            reproduce(seed, &out.unwrap_or_else(|| root().join("docs/results")), paper_only, check)
        }
        Task::Bench { groups } => bench::run(&groups),
        Task::Time { work, paths, experiment } => {
            crates::time(&work, &paths, &experiment).map(|seconds| println!("{seconds:e}"))
        }
        Task::Peak => {
            println!("{:e}", bench::peak());
            Ok(())
        }
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
