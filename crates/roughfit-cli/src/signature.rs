//! `roughfit signature`.

use std::ops::Range;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use roughfit_io::Purpose;
use roughfit_path::Series;
use roughfit_signature::{Basis, Error, Shape, Transform, Windows};

use crate::input::{Input, place, read};
use crate::output::{Table, check_apart, progress};

/// Paths are taken in blocks of about this many values, in and out.
const BLOCK_VALUES: usize = 1 << 19;
/// A block has enough paths for the vector lanes.
const LEAST_BLOCK_PATHS: usize = 16;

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
    /// scale=FACTOR. Time comes first among the channels. It is the time since each path's first
    /// point (dates in days) or, in a file without times, runs from 0 to 1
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
    /// With --prefixes, multiply each earlier step by this to the power of its age
    #[arg(long, value_name = "FACTOR", requires = "prefixes")]
    decay: Option<f64>,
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
        let series = read(&self.file, None, &self.input.options(Purpose::Paths))?.series;
        let names = Transform::names_after(&self.transforms, series.channels())?;
        let basis = self.basis.or(self.log.then_some(Basis::Words));
        let plan = Shape::new(names.len(), self.depth)?.plan(basis)?;

        let windows = self.windows()?;
        let transformed =
            series.transform_for(windows, &self.transforms).with_context(|| place(&self.file))?;
        let paths = transformed.view();
        let offsets = windows.offsets(paths).with_context(|| place(&self.file))?;
        let rows = offsets[paths.len()];

        let format = self.out.as_deref().map_or(roughfit_io::Format::Csv, roughfit_io::Format::of);
        format.check_room(plan.width())?;
        plan.check_room_for_names()?;
        let words: Vec<String> = plan.columns().iter().map(|word| word.name(&names)).collect();
        let texts: &[&str] = if windows == Windows::Whole { &["id"] } else { &["id", "window"] };
        let table =
            Table { file: self.out.as_deref(), json, texts, numbers: &words, rows: &[rows] };

        let values_per_path = (rows * plan.width() / paths.len()).max(1);
        let block = (BLOCK_VALUES / values_per_path).max(LEAST_BLOCK_PATHS);
        let bar = progress(paths.len());
        table.write(|append| {
            for first in (0..paths.len()).step_by(block) {
                let part = first..paths.len().min(first + block);
                let signatures = plan.along(paths.slice(part.clone()), windows);
                let signatures = signatures.map_err(|error| named(error, &series, first))?;
                let keys = Keys::new(&series, &offsets, part.clone());
                append(&keys.columns()[..texts.len()], signatures.values())?;
                bar.inc(part.len() as u64);
            }
            Ok(())
        })
    }

    fn windows(&self) -> Result<Windows> {
        Ok(if let Some(points) = self.window {
            Windows::Sliding { points, step: self.step }
        } else if let Some(levels) = self.dyadic {
            Windows::Dyadic { levels }
        } else if let Some(factor) = self.decay {
            Windows::Fading(roughfit_signature::Decay::new(factor)?)
        } else if self.prefixes {
            Windows::Prefixes
        } else {
            Windows::Whole
        })
    }
}

/// An error in a block that starts at the path `first`, with its path named by id.
fn named(error: Error, series: &Series, first: usize) -> anyhow::Error {
    match error {
        Error::Overflow { path } => anyhow!(
            "the result for path `{}` overflows; scale it down or lower the depth",
            series.id(first + path)
        ),
        other => other.into(),
    }
}

/// What tells a block's rows apart.
struct Keys {
    /// Each path's id, and how many windows it has.
    paths: Vec<(String, usize)>,
    /// The windows' numbers as text, as far as the longest path needs.
    numbers: Vec<String>,
}

impl Keys {
    fn new(series: &Series, offsets: &[usize], part: Range<usize>) -> Self {
        let paths: Vec<(String, usize)> = part
            .map(|path| (series.id(path).into_owned(), offsets[path + 1] - offsets[path]))
            .collect();
        let most = paths.iter().map(|&(_, windows)| windows).max().unwrap_or(0);
        Self { paths, numbers: (0..most).map(|number| number.to_string()).collect() }
    }

    /// The columns `id` and `window`.
    fn columns(&self) -> [Vec<&str>; 2] {
        let mut ids = Vec::new();
        let mut numbers = Vec::new();
        for (id, windows) in &self.paths {
            ids.extend(std::iter::repeat_n(id.as_str(), *windows));
            numbers.extend(self.numbers[..*windows].iter().map(String::as_str));
        }
        [ids, numbers]
    }
}
