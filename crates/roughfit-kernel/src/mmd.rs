//! The maximum mean discrepancy between two samples of paths.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use roughfit_compute::require_memory;
use roughfit_path::{Batch, BatchView};

use crate::{Error, Kernel};

const MAX_PERMUTATIONS: usize = 10_000_000;
/// Estimates this close, as a share of a typical kernel, are equal but for rounding.
const TIE: f64 = 1e-12;
/// Normalised kernels that vary less than this show only their own errors.
const LEAST_DEVIATION: f64 = 1e-7;

/// The result of a test of whether two samples of paths come from one law.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TwoSampleTest {
    /// The unbiased estimate of the squared MMD.
    pub mmd: f64,
    /// The share of relabellings, the true one included, whose estimate is at least as large.
    pub p_value: f64,
}

/// Both samples in one batch, the first one first.
pub(crate) fn pooled(x: BatchView<'_>, y: BatchView<'_>) -> Result<Batch, Error> {
    check_sizes(x.len(), y.len())?;
    roughfit_path::Error::check_count("channels", x.channels(), y.channels())?;
    x.check_finite()?;
    y.check_finite()?;
    let mut all = x.to_batch();
    y.iter().try_for_each(|path| all.push(path.values()))?;
    Ok(all)
}

/// The weight of a pair of different paths in the estimate, by whether each is in the first sample.
fn weight(first: [bool; 2], m: f64, n: f64) -> f64 {
    match first {
        [true, true] => 1.0 / (m * (m - 1.0)),
        [false, false] => 1.0 / (n * (n - 1.0)),
        _ => -1.0 / (m * n),
    }
}

/// A pooled Gram matrix, with the sums that no relabelling changes.
pub(crate) struct Pool {
    gram: Vec<f64>,
    /// Each row's sum without the diagonal.
    sums: Vec<f64>,
    total: f64,
}

impl Pool {
    pub fn new(mut gram: Vec<f64>, count: usize) -> Self {
        gram.iter_mut().step_by(count + 1).for_each(|own| *own = 0.0);
        let sums: Vec<f64> = gram.chunks(count).map(|row| row.iter().sum()).collect();
        Self { total: sums.iter().sum(), sums, gram }
    }

    /// The estimate when the first sample is these paths, in rising order.
    pub fn estimate(&self, first: &[usize]) -> f64 {
        let count = self.sums.len();
        let (m, n) = (first.len() as f64, (count - first.len()) as f64);
        let row = |(position, &i): (usize, &usize)| {
            first[..position].iter().map(|&j| self.gram[i * count + j]).sum::<f64>()
        };
        let within = 2.0 * first.iter().enumerate().map(row).sum::<f64>();
        let across = first.iter().map(|&i| self.sums[i]).sum::<f64>() - within;
        let others = self.total - within - 2.0 * across;
        within * weight([true; 2], m, n)
            + others * weight([false; 2], m, n)
            + 2.0 * across * weight([true, false], m, n)
    }

    /// Tests whether the `first` so many paths differ from the rest.
    pub fn test(&self, first: usize, permutations: usize, seed: u64) -> TwoSampleTest {
        let mmd = self.estimate(&(0..first).collect::<Vec<_>>());
        let typical =
            self.gram.iter().map(|value| value.abs()).sum::<f64>() / self.gram.len() as f64;
        let sizes = [first, self.sums.len() - first];
        let estimate = |first: &[usize]| self.estimate(first);
        TwoSampleTest { mmd, p_value: p_value(sizes, permutations, seed, TIE * typical, estimate) }
    }

    /// The estimate's standard deviation over relabellings, to first order, and never 0.
    pub fn null_deviation(&self, first: usize) -> f64 {
        let count = self.sums.len() as f64;
        let means: Vec<f64> = self.sums.iter().map(|sum| sum / (count - 1.0)).collect();
        let grand_mean = self.total / (count * (count - 1.0));
        let mut squares = 0.0;
        for (i, row) in self.gram.chunks(means.len()).enumerate() {
            for (value, mean) in row[..i].iter().zip(&means) {
                squares += 2.0 * (value - means[i] - mean + grand_mean).powi(2);
            }
        }
        let spread = (2.0 * squares / (count * (count - 1.0))).sqrt();
        (spread * (1.0 / first as f64 + 1.0 / (count - first as f64))).max(LEAST_DEVIATION)
    }
}

pub(crate) fn check_permutations(permutations: usize) -> Result<(), Error> {
    let fits = permutations <= MAX_PERMUTATIONS;
    let setting = "the number of permutations";
    Ok(roughfit_path::Error::require(fits, setting, "at most 10^7", permutations as f64)?)
}

/// The share of relabellings, the true one included, whose statistic is at least the true one's
/// less `slack`. The statistic takes the paths of the first sample, in rising order.
pub(crate) fn p_value(
    [first, second]: [usize; 2],
    permutations: usize,
    seed: u64,
    slack: f64,
    statistic: impl Fn(&[usize]) -> f64,
) -> f64 {
    let mut labels: Vec<usize> = (0..first + second).collect();
    let mut random = Pcg64::seed_from_u64(seed);
    let observed = statistic(&labels[..first]);
    let mut as_large = 1;
    for _ in 0..permutations {
        roughfit_compute::checkpoint();
        labels.shuffle(&mut random);
        labels[..first].sort_unstable();
        as_large += usize::from(statistic(&labels[..first]) >= observed - slack);
    }
    as_large as f64 / (permutations + 1) as f64
}

impl Kernel {
    /// The unbiased estimate of `E k(x, x') + E k(y, y') - 2 E k(x, y)`. It can be negative.
    ///
    /// ```
    /// use roughfit_kernel::{BatchView, Kernel};
    ///
    /// let up = BatchView::equal(&[0.0, 1.0, 0.0, 1.1], 2, 1)?;
    /// let down = BatchView::equal(&[0.0, -1.0, 0.0, -0.9], 2, 1)?;
    /// assert!(Kernel::default().mmd(up, down)? > 3.0);
    /// # Ok::<(), roughfit_kernel::Error>(())
    /// ```
    pub fn mmd(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<f64, Error> {
        Ok(self.two_sample_test(x, y, 0, 0)?.mmd)
    }

    /// [`Self::mmd`], with its gradients with respect to the points of `x` and of `y`.
    pub fn mmd_with_gradient(
        &self,
        x: BatchView<'_>,
        y: BatchView<'_>,
    ) -> Result<(f64, [Batch; 2]), Error> {
        let (all, m, count) = (pooled(x, y)?, x.len(), x.len() + y.len());
        // The Gram matrix, the weights and the list of pairs.
        require_memory::<f64>(&[3, count, count])?;
        let gram = self.gram(all.view())?;
        let pair = |(i, j): (usize, usize)| {
            if i == j { 0.0 } else { weight([i < m, j < m], m as f64, y.len() as f64) }
        };
        let weights = (0..gram.len()).map(|index| pair((index / count, index % count))).collect();
        let gradient = self.gram_vjp(all.view(), &gram, weights)?;
        let mmd = Pool::new(gram, count).estimate(&(0..m).collect::<Vec<_>>());
        Ok((mmd, [0..m, m..count].map(|paths| gradient.view().slice(paths).to_batch())))
    }

    /// Tests by relabelling the paths at random, so many times. If both samples come from one
    /// law, the p-value is at most `a` with probability at most `a`.
    ///
    /// This sees only what this kernel sees in the paths as they are. [`Comparison`] needs no
    /// choices.
    ///
    /// [`Comparison`]: crate::Comparison
    pub fn two_sample_test(
        &self,
        x: BatchView<'_>,
        y: BatchView<'_>,
        permutations: usize,
        seed: u64,
    ) -> Result<TwoSampleTest, Error> {
        check_permutations(permutations)?;
        let pool = Pool::new(self.gram(pooled(x, y)?.view())?, x.len() + y.len());
        Ok(pool.test(x.len(), permutations, seed))
    }
}

pub(crate) fn check_sizes(first: usize, second: usize) -> Result<(), Error> {
    let fewest = first.min(second);
    let setting = "the number of paths in each sample";
    Ok(roughfit_path::Error::require(fewest >= 2, setting, "at least 2", fewest as f64)?)
}
