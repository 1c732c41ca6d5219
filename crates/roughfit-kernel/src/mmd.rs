//! The maximum mean discrepancy between two samples of paths.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64;
use roughfit_path::{Batch, BatchView};

use crate::{Error, Kernel};

/// The result of a test of whether two samples of paths come from one law.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TwoSampleTest {
    /// The unbiased estimate of the squared MMD.
    pub mmd: f64,
    /// The share of relabellings, the true one included, whose estimate is at least as large.
    pub p_value: f64,
}

/// Both samples in one batch, the first one first.
fn pooled(x: BatchView<'_>, y: BatchView<'_>) -> Result<Batch, Error> {
    let fewest = x.len().min(y.len());
    roughfit_path::Error::require(
        fewest >= 2,
        "the number of paths in each sample",
        "at least 2",
        fewest as f64,
    )?;
    roughfit_path::Error::check_count("channels", x.channels(), y.channels())?;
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
struct Pool {
    gram: Vec<f64>,
    /// Each row's sum without the diagonal.
    sums: Vec<f64>,
}

impl Pool {
    fn new(mut gram: Vec<f64>, count: usize) -> Self {
        gram.iter_mut().step_by(count + 1).for_each(|own| *own = 0.0);
        Self { sums: gram.chunks(count).map(|row| row.iter().sum()).collect(), gram }
    }

    /// The estimate when the first sample is these paths, in rising order.
    fn estimate(&self, first: &[usize]) -> f64 {
        let count = self.sums.len();
        let (m, n) = (first.len() as f64, (count - first.len()) as f64);
        let row = |(position, &i): (usize, &usize)| {
            first[..position].iter().map(|&j| self.gram[i * count + j]).sum::<f64>()
        };
        let within = 2.0 * first.iter().enumerate().map(row).sum::<f64>();
        let across = first.iter().map(|&i| self.sums[i]).sum::<f64>() - within;
        let others = self.sums.iter().sum::<f64>() - within - 2.0 * across;
        within * weight([true; 2], m, n)
            + others * weight([false; 2], m, n)
            + 2.0 * across * weight([true, false], m, n)
    }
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
    pub fn two_sample_test(
        &self,
        x: BatchView<'_>,
        y: BatchView<'_>,
        permutations: usize,
        seed: u64,
    ) -> Result<TwoSampleTest, Error> {
        roughfit_path::Error::require(
            permutations <= 10_000_000,
            "the number of permutations",
            "at most 10^7",
            permutations as f64,
        )?;
        let count = x.len() + y.len();
        let pool = Pool::new(self.gram(pooled(x, y)?.view())?, count);
        let (mut labels, mut random): (Vec<usize>, _) =
            ((0..count).collect(), Pcg64::seed_from_u64(seed));
        let mmd = pool.estimate(&labels[..x.len()]);
        // Equal estimates must count as equal, though their sums are rounded differently.
        let slack =
            1e-12 * pool.gram.iter().map(|value| value.abs()).sum::<f64>() / pool.gram.len() as f64;
        let as_large = |_: &usize| {
            labels.shuffle(&mut random);
            labels[..x.len()].sort_unstable();
            pool.estimate(&labels[..x.len()]) >= mmd - slack
        };
        Ok(TwoSampleTest {
            mmd,
            p_value: ((0..permutations).filter(as_large).count() + 1) as f64
                / (permutations + 1) as f64,
        })
    }
}
