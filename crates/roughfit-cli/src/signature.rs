//! `roughfit signature`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use roughfit_signature::{Basis, Error, Shape, Transform, Windows};

use crate::input::{Input, read};
use crate::output::{Table, check_apart, progress};

/// Paths are taken in blocks of about this many values, in and out.
const BLOCK_VALUES: usize = 1 << 19;

/// Write each path's signature: id, then a column for each word
#[derive(clap::Args)]
#[command(after_help = "Examples:
  roughfit signature paths.csv --depth 3
  roughfit signature prices.csv --depth 2 --log --transforms time,lead-lag --window 20 --out \
                        features.parquet")]
pub struct Signature {
    /// The file of paths
    file: PathBuf,
    /// The length of the longest words
    #[arg(long)]
    depth: usize,
    /// Take the log signature
    #[arg(long)]
    log: bool,
    /// Its basis: words, brackets or expanded [default: words]
    #[arg(long)]
    basis: Option<Basis>,
    /// Applied in turn: time, base-point, lead-lag, visibility, cumulative-sum, rectilinear or
    /// scale=FACTOR. Time comes first among the channels. Listed first, it is the file's own (dates
    /// in days); otherwise it runs from 0 to 1
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    transforms: Vec<Transform>,
    /// A row for each sliding window of this many points, counted after the transforms
    #[arg(long, value_name = "POINTS", group = "windows")]
    window: Option<usize>,
    /// Points from one sliding window to the next
    #[arg(long, default_value_t = 1, requires = "window")]
    step: usize,
    /// A row for each prefix
    #[arg(long, group = "windows")]
    prefixes: bool,
    /// A row for the whole path, its halves and so on, to this many levels
    #[arg(long, value_name = "LEVELS", group = "windows")]
    dyadic: Option<usize>,
    /// A .csv, .npy or .parquet file [default: CSV on standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Signature {
    pub fn run(self, json: bool) -> Result<()> {
        check_apart(&[Some(&self.file)], &[self.out.as_ref()])?;
        let mut dataset = read(&self.file, &self.input.options())?;
        let mut transforms = self.transforms;
        if let (Some(first @ Transform::Time), Some(times)) =
            (transforms.first_mut(), dataset.times.take())
        {
            *first = Transform::Stamps(times);
        }
        let names = Transform::names_after(&transforms, &dataset.channels)?;
        let paths = if transforms.is_empty() {
            dataset.paths
        } else {
            dataset.paths.view().transform(&transforms)?
        };
        let (paths, ids) = (paths.view(), &dataset.ids);
        let plan = Shape::new(names.len(), self.depth)?
            .plan(self.basis.or(self.log.then_some(Basis::Words)))?;
        let windows = match (self.window, self.dyadic) {
            (Some(points), _) => Windows::Sliding { points, step: self.step },
            (_, Some(levels)) => Windows::Dyadic { levels },
            _ if self.prefixes => Windows::Prefixes,
            _ => Windows::Whole,
        };
        let offsets =
            windows.offsets(paths).map_err(|error| anyhow!("{}: {error}", self.file.display()))?;
        anyhow::ensure!(
            plan.width() <= 1 << 24,
            "{} columns are more than the 16 million that a table may have",
            plan.width()
        );
        plan.check_room_for_names()?;
        if let Some(file) = &self.out {
            roughfit_io::Format::of(file).check_room(plan.width())?;
        }
        let words: Vec<String> = plan.columns().iter().map(|word| word.name(&names)).collect();

        let (rows, bar) = (offsets[paths.len()], progress(paths.len()));
        let block = (BLOCK_VALUES * paths.len() / (rows * plan.width()).max(1)).max(16);
        let texts: &[&str] = if windows == Windows::Whole { &["id"] } else { &["id", "window"] };
        Table { file: self.out.as_deref(), json, texts, numbers: &words, rows: &[rows] }.write(
            |append| {
                for first in (0..paths.len()).step_by(block) {
                    let part = first..paths.len().min(first + block);
                    let table = plan.along(paths.slice(part.clone()), windows).map_err(
                        |error| match error {
                            Error::Overflow { path } => anyhow!(
                                "the result for path `{}` overflows; scale it down or lower the \
                                 depth",
                                ids[first + path]
                            ),
                            other => other.into(),
                        },
                    )?;
                    let numbered = part.clone().flat_map(|path| {
                        (0..offsets[path + 1] - offsets[path]).map(move |window| (path, window))
                    });
                    let (own_ids, numbers): (Vec<&str>, Vec<String>) = numbered
                        .map(|(path, window)| (ids[path].as_str(), window.to_string()))
                        .unzip();
                    append(
                        &[own_ids, numbers.iter().map(String::as_str).collect()][..texts.len()],
                        table.values(),
                    )?;
                    bar.inc(part.len() as u64);
                }
                Ok(())
            },
        )
    }
}
