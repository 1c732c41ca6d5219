//! `roughfit compare`.

use std::path::PathBuf;

use anyhow::Result;
use roughfit_io::Options;
use roughfit_kernel::{Kernel, StaticKernel, Transform, TwoSampleTest};
use roughfit_report::{Table, number};
use serde_json::json;

use crate::input::{Input, read};
use crate::output::{print, spinner};

/// Test whether two files of paths come from one law
///
/// The statistic is the unbiased squared MMD under the normalised signature kernel, on paths scaled
/// to size 1. A small p-value says that the laws differ. Points count as equally spaced.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  roughfit compare real.csv generated.csv")]
pub struct Compare {
    /// The first file of paths
    first: PathBuf,
    /// The second, with the same channels
    second: PathBuf,
    /// The number of random relabellings
    #[arg(long, default_value_t = 999)]
    permutations: usize,
    /// Their seed
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// As in `roughfit signature`; give it no value for none
    #[arg(long, value_name = "A,B", value_delimiter = ',', num_args = 0..=1)]
    #[arg(default_value = "time,base-point")]
    transforms: Vec<Transform>,
    /// Use an RBF static kernel of this width
    #[arg(long)]
    bandwidth: Option<f64>,
    /// The error allowed in each kernel
    #[arg(long, default_value_t = 1e-5)]
    tolerance: f64,
    #[command(flatten)]
    input: Input,
}

impl Compare {
    pub fn run(self, json: bool) -> Result<()> {
        let options = self.input.options();
        let first = read(&self.first, &options)?;
        let second = read(&self.second, &Options { channels: Some(first.channels), ..options })?;
        let (count, mut pooled) = (first.ids.len(), first.paths);
        second.paths.view().iter().try_for_each(|path| pooled.push(path.values()))?;
        // A base point far from all paths would dwarf their shapes. Neither the centring nor the
        // scaling knows which file a path came from, so the test stays exact.
        let (d, paths) = (pooled.view().channels(), pooled.view().len());
        let start = |channel: usize| {
            pooled.view().iter().map(|path| path.point(0)[channel]).sum::<f64>() / paths as f64
        };
        let centre: Vec<f64> = (0..d).map(start).collect();
        pooled
            .paths_mut()
            .flatten()
            .zip(centre.iter().cycle())
            .for_each(|(value, centre)| *value -= centre);

        let static_kernel = StaticKernel::rbf_or_linear(self.bandwidth);
        let kernel = Kernel {
            tolerance: self.tolerance,
            static_kernel,
            transforms: self.transforms,
            normalize: true,
            depth: None,
        };
        let (spinner, all) = (spinner("Comparing"), pooled.view());
        let TwoSampleTest { mmd, p_value } = kernel.scaled_to(all)?.two_sample_test(
            all.slice(0..count),
            all.slice(count..paths),
            self.permutations,
            self.seed,
        )?;
        drop(spinner);
        let mut table = Table::new(["Squared MMD", "p-value"]);
        table.push([mmd, p_value].map(number));
        print(json, json!({"mmd": mmd, "p_value": p_value}), table.text())
    }
}
