//! The two-sample test that needs no choices.
//!
//! No one kernel sees every way in which laws of paths differ: the signature kernel of unit-size
//! paths is all but blind to roughness. So the kernel's MMD is joined with rank statistics of many
//! summaries of the paths, by a soft maximum as in MMD-FUSE (Biggs, Schrab and Gretton, 2023).
//! Nothing here knows which sample a path came from, so a permutation test of it is exact.

mod ranks;
mod summaries;

use roughfit_path::{Batch, BatchView, Lead, Series, Spikes, Transform};

use self::ranks::Ranks;
use crate::mmd::{Pool, check_permutations, check_sizes, p_value, pooled};
use crate::{Error, Kernel, LARGEST_SCALED_SIZE, StaticKernel, TwoSampleTest, limit_sizes};

/// Before any evidence, the kernel counts as much as this share of all rank statistics together.
const KERNEL_WEIGHT: f64 = 0.5;
/// Statistics this close are equal but for rounding.
const TIE: f64 = 1e-9;

/// A permutation test of whether two samples of paths come from one law.
///
/// By default it sees differences in level, volatility, roughness, shape and the dependence of
/// channels, whatever the paths' units and offsets.
///
/// The statistic is `log(sum of exp(z^2 / 2) + w exp(m / 2))`. Each `z` is the normal score of a
/// rank statistic of one summary of the paths, `m` is the kernel's squared MMD on the scale of a
/// `z^2`, and `w` is half the number of scores.
///
/// ```
/// use roughfit_kernel::{Batch, Comparison};
///
/// // Both go from 0 to about 1, but only one sample zigzags on the way.
/// let sample = |zigzag: f64| {
///     let point = |i: i32| f64::from(i % 9) / 8.0 + f64::from(i / 9) / 50.0 + zigzag * f64::from(i % 9 % 2);
///     Batch::equal((0..90).map(point).collect(), 9, 1)
/// };
/// let test = Comparison::default().test(sample(0.0)?.view(), sample(0.1)?.view())?;
/// assert!(test.p_value < 0.01);
/// # Ok::<(), roughfit_kernel::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of random relabellings, at most 10^7. By default, 999.
    pub permutations: usize,
    /// Their seed.
    pub seed: u64,
    /// The kernel's; see [`Kernel::tolerance`]. By default, 1e-5.
    pub tolerance: f64,
    /// Whether to centre the paths, mend single wild values and scale them to size 1, as by
    /// default. Without it, the test is [`Kernel::two_sample_test`] on the paths as they are.
    pub scale: bool,
    /// With `scale`, time and a base point by default; otherwise none.
    pub transforms: Option<Vec<Transform>>,
    /// That of an RBF static kernel. Without it, the static kernel is linear.
    pub bandwidth: Option<f64>,
    /// By default, as `scale`.
    pub normalize: Option<bool>,
    /// Truncates the signatures.
    pub depth: Option<usize>,
}

impl Default for Comparison {
    fn default() -> Self {
        Self {
            permutations: 999,
            seed: 0,
            tolerance: 1e-5,
            scale: true,
            transforms: None,
            bandwidth: None,
            normalize: None,
            depth: None,
        }
    }
}

impl Comparison {
    /// The kernel's squared MMD, and the p-value. If `scale`, `transforms`, `bandwidth` or `depth`
    /// chooses a kernel, the p-value is that of its MMD alone.
    pub fn test(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<TwoSampleTest, Error> {
        self.test_pooled(&Series::new(pooled(x, y)?), x.len())
    }

    /// The same for series. Their channels are matched by name, and their times count. A channel that
    /// a path lacks takes its mean over both samples.
    pub fn test_series(&self, x: &Series, y: &Series) -> Result<TwoSampleTest, Error> {
        check_sizes(x.len(), y.len())?;
        let mut all = Series::concat([x, y])?;
        all.check_bounded()?;
        all.fill(Lead::FirstValue, &all.means())?;
        self.test_pooled(&all, x.len())
    }

    /// The first so many paths are one sample, and the rest are the other.
    fn test_pooled(&self, all: &Series, first: usize) -> Result<TwoSampleTest, Error> {
        check_permutations(self.permutations)?;
        let usual = if self.scale { vec![Transform::Time, Transform::BasePoint] } else { vec![] };
        let kernel = Kernel {
            tolerance: self.tolerance,
            static_kernel: StaticKernel::rbf_or_linear(self.bandwidth),
            transforms: all.with_own_clock(&self.transforms.clone().unwrap_or(usual))?,
            normalize: self.normalize.unwrap_or(self.scale),
            depth: self.depth,
        };
        if !self.scale {
            let pool = Pool::new(kernel.gram(all.paths())?, all.len());
            return Ok(pool.test(first, self.permutations, self.seed));
        }
        let pool = Pool::new(scaled_gram(kernel, all.paths().to_batch())?, all.len());
        if self.transforms.is_some() || self.bandwidth.is_some() || self.depth.is_some() {
            return Ok(pool.test(first, self.permutations, self.seed));
        }
        let ranks = Ranks::new(&summaries::of(all)?, first)?;
        let deviation = pool.null_deviation(first);
        let statistic = |sample: &[usize]| {
            // On the scale of a squared normal score, which has mean 1 and variance 2.
            let of_kernel = 1.0 + std::f64::consts::SQRT_2 * pool.estimate(sample) / deviation;
            let weight = KERNEL_WEIGHT * ranks.len().max(1) as f64;
            let mut logs = ranks.scores(sample);
            logs.iter_mut().for_each(|score| *score *= *score / 2.0);
            logs.push(of_kernel / 2.0 + weight.ln());
            log_sum_exp(&logs)
        };
        let sizes = [first, all.len() - first];
        let p_value = p_value(sizes, self.permutations, self.seed, TIE, statistic);
        Ok(TwoSampleTest { p_value, ..pool.test(first, 0, self.seed) })
    }
}

/// The Gram matrix of paths whose offsets, units and wild values have been taken out.
fn scaled_gram(kernel: Kernel, mut paths: Batch) -> Result<Vec<f64>, Error> {
    Spikes::of(paths.view()).remove(&mut paths)?;
    // A base point far from all paths would dwarf their shapes.
    paths.subtract(&paths.view().median_start())?;
    let kernel = kernel.scaled_to(paths.view())?;
    let mut scaled = paths.view().transform(&kernel.transforms)?;
    limit_sizes(&mut scaled, LARGEST_SCALED_SIZE);
    Kernel { transforms: Vec::new(), ..kernel }.gram(scaled.view())
}

fn log_sum_exp(logs: &[f64]) -> f64 {
    let largest = logs.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    largest + logs.iter().map(|log| (log - largest).exp()).sum::<f64>().ln()
}
