//! `roughfit compare`.

use std::path::PathBuf;

use anyhow::Result;
use roughfit_io::{Expected, Purpose};
use roughfit_kernel::{Comparison, Transform, TwoSampleTest};
use roughfit_report::{Table, number};
use serde_json::json;

use crate::input::{Input, read};
use crate::output::{print, spinner};

/// Test whether two files of paths come from one law
///
/// A small p-value says that the laws differ: in level, volatility, roughness, shape or the
/// dependence of channels. The squared MMD is that of the normalised signature kernel, on paths
/// scaled to size 1. With --transforms or --bandwidth, that kernel alone decides. Channels are
/// matched by name, and the files' times count.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  roughfit compare real.csv generated.csv")]
pub struct Compare {
    /// The first file of paths
    first: PathBuf,
    /// The second, with the same channels
    second: PathBuf,
    /// The number of random relabellings
    #[arg(long, default_value_t = Comparison::default().permutations)]
    permutations: usize,
    /// Their seed
    #[arg(long, default_value_t = Comparison::default().seed)]
    seed: u64,
    /// As in `roughfit signature`; give it no value for none [default: time,base-point]
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 0..=1)]
    transforms: Option<Vec<Transform>>,
    /// Use an RBF static kernel of this width
    #[arg(long)]
    bandwidth: Option<f64>,
    /// The error allowed in each kernel
    #[arg(long, default_value_t = Comparison::default().tolerance)]
    tolerance: f64,
    #[command(flatten)]
    input: Input,
}

impl Compare {
    pub fn run(self, json: bool) -> Result<()> {
        let mut options = self.input.options(Purpose::Paths);
        let first = read(&self.first, None, &options)?.series;
        options.expected = Some(Expected::new(first.channels(), first.is_named(), first.columns()));
        let second = read(&self.second, None, &options)?.series;
        let mut comparison = Comparison::default();
        comparison.permutations = self.permutations;
        comparison.seed = self.seed;
        comparison.tolerance = self.tolerance;
        comparison.transforms = self.transforms;
        comparison.bandwidth = self.bandwidth;
        let spinner = spinner("Comparing");
        let TwoSampleTest { mmd, p_value, .. } = comparison.test_series(&first, &second)?;
        drop(spinner);
        let mut table = Table::new(["Squared MMD", "p-value"]);
        table.push([mmd, p_value].map(number));
        print(json, json!({"mmd": mmd, "p_value": p_value}), table.text())
    }
}
