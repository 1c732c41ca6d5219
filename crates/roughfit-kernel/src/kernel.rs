//! The kernel's settings, and its values for pairs and Gram matrices.

use roughfit_compute::{LANES, for_each, zeroed};
use roughfit_path::{Batch, BatchView, Transform};

use crate::lift::Lifted;
use crate::solver::Solver;
use crate::{Error, StaticKernel, require};

/// Pairs that one solver takes in turn, so that it can reuse the order that worked.
const TASK: usize = 16 * LANES;

/// A signature kernel.
///
/// ```
/// use roughfit_kernel::{BatchView, Kernel, StaticKernel, Transform};
///
/// let kernel = Kernel {
///     static_kernel: StaticKernel::Rbf { bandwidth: 1.0 },
///     transforms: vec![Transform::Time],
///     normalize: true,
///     ..Kernel::default()
/// };
/// let gram = kernel.gram(BatchView::equal(&[0.0, 1.0, 3.0, 0.0, -1.0, 2.0], 3, 1)?)?;
/// assert!(gram[0] == 1.0 && gram[1] == gram[2] && gram[1] < 1.0);
/// # Ok::<(), roughfit_kernel::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Each value `k`, before any normalisation, is within `tolerance * max(1, |k|)` of the exact
    /// kernel of the piecewise-linear paths. From 1e-14 to 0.1; by default 1e-6.
    ///
    /// This is checked, not proved: a value is accepted when solutions of two orders, with
    /// unrelated rounding, agree within it and the last terms of the series are as small.
    pub tolerance: f64,
    /// Lifts the points to a feature space, in which chords join them.
    pub static_kernel: StaticKernel,
    /// Applied to the paths first.
    pub transforms: Vec<Transform>,
    /// Whether to divide by `sqrt(k(x, x) k(y, y))`.
    pub normalize: bool,
    /// Truncates the signatures at this depth, from 1 to 32. That kernel is exact up to rounding.
    pub depth: Option<usize>,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            tolerance: 1e-6,
            static_kernel: StaticKernel::Linear,
            transforms: Vec::new(),
            normalize: false,
            depth: None,
        }
    }
}

impl Kernel {
    /// Appends a scaling that gives the channels of these paths equal sizes, and a typical path
    /// size 1. Much larger paths make the kernel all but diagonal, and much smaller ones linear.
    pub fn scaled_to(mut self, paths: BatchView<'_>) -> Result<Self, Error> {
        let transformed = paths.transform(&self.transforms)?;
        let (paths, channels) = (transformed.view(), transformed.view().channels());
        let factor = |channel: usize| {
            let squared_size = |path: roughfit_path::PathView<'_>| {
                let values = || path.values()[channel..].iter().step_by(channels);
                let reach = values()
                    .map(|value| (value - path.values()[channel]).powi(2))
                    .fold(0.0, f64::max);
                reach.max(values().zip(values().skip(1)).map(|(a, b)| (b - a).powi(2)).sum())
            };
            let size = (paths.iter().map(squared_size).sum::<f64>() * channels as f64
                / paths.len() as f64)
                .sqrt();
            if size > 0.0 { 1.0 / size } else { 1.0 }
        };
        self.transforms.push(Transform::Scale((0..channels).map(factor).collect()));
        Ok(self)
    }

    /// `k(x_i, y_i)` for each `i`.
    pub fn pairs(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<Vec<f64>, Error> {
        roughfit_path::Error::check_count("paths to pair with", x.len(), y.len())?;
        self.between(x, y, &[x.len()], |index| (index, index))
    }

    /// The matrix of `k(x_i, y_j)`, row after row.
    pub fn cross(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<Vec<f64>, Error> {
        let order = by_length(y);
        let mut values = self.between(x, y, &[x.len(), y.len()], |index| {
            (index / y.len(), order[index % y.len()])
        })?;
        for row in values.chunks_mut(y.len().max(1)) {
            let by_length = row.to_vec();
            by_length.into_iter().zip(&order).for_each(|(value, &j)| row[j] = value);
        }
        Ok(values)
    }

    /// The matrix of `k(x_i, x_j)`. Each pair is computed once, so it is exactly symmetric.
    pub fn gram(&self, paths: BatchView<'_>) -> Result<Vec<f64>, Error> {
        let (count, order, prepared) = (paths.len(), by_length(paths), self.prepare(paths)?);
        let mut gram = zeroed(&[count, count])?;
        let lifted = Lifted::all(&self.static_kernel, prepared.view());
        let pair = |index| triangle_pair(index, &order);
        let values = self.evaluate(&lifted, &lifted, &[count * (count + 1) / 2], pair)?;
        for (index, value) in values.into_iter().enumerate() {
            let (i, j) = pair(index);
            (gram[i * count + j], gram[j * count + i]) = (value, value);
        }
        if self.normalize {
            let norms: Vec<f64> = gram.iter().step_by(count + 1).map(|own| own.sqrt()).collect();
            for (index, value) in gram.iter_mut().enumerate() {
                let (i, j) = (index / count, index % count);
                *value = if i == j { 1.0 } else { *value / (norms[i] * norms[j]) };
            }
        }
        Ok(gram)
    }

    /// Checks the settings, and transforms the paths.
    pub(crate) fn prepare(&self, paths: BatchView<'_>) -> Result<Batch, Error> {
        require(
            (1e-14..=0.1).contains(&self.tolerance),
            "the tolerance",
            "from 1e-14 to 0.1",
            self.tolerance,
        )?;
        let depth = self.depth.unwrap_or(1);
        require((1..=32).contains(&depth), "the depth", "from 1 to 32", depth as f64)?;
        if let StaticKernel::Rbf { bandwidth } = self.static_kernel {
            require(
                (1e-150..1e150).contains(&bandwidth),
                "the bandwidth",
                "positive and finite",
                bandwidth,
            )?;
        }
        Ok(paths.transform(&self.transforms)?)
    }

    fn between(
        &self,
        x: BatchView<'_>,
        y: BatchView<'_>,
        extents: &[usize],
        pair: impl Fn(usize) -> (usize, usize) + Sync,
    ) -> Result<Vec<f64>, Error> {
        roughfit_path::Error::check_count("channels", x.channels(), y.channels())?;
        let (x, y) = (self.prepare(x)?, self.prepare(y)?);
        let [x, y] = [&x, &y].map(|paths| Lifted::all(&self.static_kernel, paths.view()));
        let mut values = self.evaluate(&x, &y, extents, &pair)?;
        if self.normalize {
            let own = |paths: &[Lifted<'_>]| {
                self.evaluate(paths, paths, &[paths.len()], |index| (index, index))
            };
            let (x, y) = (own(&x)?, own(&y)?);
            for (index, value) in values.iter_mut().enumerate() {
                let (i, j) = pair(index);
                *value /= x[i].sqrt() * y[j].sqrt();
            }
        }
        Ok(values)
    }

    fn evaluate(
        &self,
        x: &[Lifted<'_>],
        y: &[Lifted<'_>],
        extents: &[usize],
        pair: impl Fn(usize) -> (usize, usize) + Sync,
    ) -> Result<Vec<f64>, Error> {
        let mut values: Vec<f64> = zeroed(extents)?;
        let longest = |paths: &[Lifted<'_>]| {
            paths.iter().map(|lifted| lifted.path.points()).max().unwrap_or(0) as f64
        };
        let cycles = 20.0 * values.len() as f64 * longest(x) * longest(y);
        // A few pairs go one to a task, where long ones fill the lanes by themselves.
        let task = if values.len() < LANES {
            1
        } else {
            (values.len() / 16).next_multiple_of(LANES).clamp(LANES, TASK)
        };
        for_each(
            values.chunks_mut(task).enumerate(),
            cycles,
            |solver: &mut Solver, (number, values)| {
                solver.forget();
                for (values, first) in
                    values.chunks_mut(LANES).zip((number * task..).step_by(LANES))
                {
                    let pairs: Vec<_> = (first..first + values.len())
                        .map(&pair)
                        .map(|(i, j)| (&x[i], &y[j]))
                        .collect();
                    values.copy_from_slice(&solver.solve(self, &pairs, true)?.0[..pairs.len()]);
                }
                Ok::<_, Error>(())
            },
        )?;
        Ok(values)
    }
}

/// Paths of like lengths share lanes with the least padding.
pub(crate) fn by_length(paths: BatchView<'_>) -> Vec<usize> {
    let mut order: Vec<usize> = (0..paths.len()).collect();
    order.sort_by_key(|&index| paths.path(index).points());
    order
}

/// The pairs `(i, j)` with `j <= i`, row after row, through `order`.
pub(crate) fn triangle_pair(index: usize, order: &[usize]) -> (usize, usize) {
    let row = ((8 * index + 1).isqrt() - 1) / 2;
    (order[row], order[index - row * (row + 1) / 2])
}
