//! The kernel's settings, and its values for pairs and Gram matrices.

use roughfit_compute::{LANES, for_each, zeroed};
use roughfit_path::{Batch, BatchView, Transform};

use crate::explicit::Signatures;
use crate::lift::Lifted;
use crate::solver::{STRIP_SEGMENTS, Solver};
use crate::{Error, StaticKernel};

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
        self.between(x, y, false)
    }

    /// The matrix of `k(x_i, y_j)`, row after row.
    pub fn cross(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<Vec<f64>, Error> {
        self.between(x, y, true)
    }

    /// The matrix of `k(x_i, x_j)`. Each pair is computed once, so it is exactly symmetric.
    pub fn gram(&self, paths: BatchView<'_>) -> Result<Vec<f64>, Error> {
        let (count, prepared) = (paths.len(), self.prepare(paths)?);
        let pairs = count * (count + 1) / 2;
        let mut gram;
        if let Some(signatures) = Signatures::new(self, [prepared.view(); 2], pairs) {
            gram = signatures.cross()?;
            for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
                gram[j * count + i] = gram[i * count + j];
            }
        } else {
            gram = zeroed(&[count, count])?;
            let (lifted, order) =
                (Lifted::all(&self.static_kernel, prepared.view()), by_length(paths));
            let pair = |index| triangle_pair(index, &order);
            for (index, value) in
                self.evaluate(&lifted, &lifted, &[pairs], pair)?.into_iter().enumerate()
            {
                let (i, j) = pair(index);
                (gram[i * count + j], gram[j * count + i]) = (value, value);
            }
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
        roughfit_path::Error::require(
            (1e-14..=0.1).contains(&self.tolerance),
            "the tolerance",
            "from 1e-14 to 0.1",
            self.tolerance,
        )?;
        let depth = self.depth.unwrap_or(1);
        roughfit_path::Error::require(
            (1..=32).contains(&depth),
            "the depth",
            "from 1 to 32",
            depth as f64,
        )?;
        if let StaticKernel::Rbf { bandwidth } = self.static_kernel {
            roughfit_path::Error::require(
                (1e-150..1e150).contains(&bandwidth),
                "the bandwidth",
                "positive and finite",
                bandwidth,
            )?;
        }
        Ok(paths.transform(&self.transforms)?)
    }

    /// The kernels of `all` pairs, or only of paths in the same place.
    fn between(&self, x: BatchView<'_>, y: BatchView<'_>, all: bool) -> Result<Vec<f64>, Error> {
        roughfit_path::Error::check_count("channels", x.channels(), y.channels())?;
        let (m, n, prepared) = (x.len(), y.len(), [self.prepare(x)?, self.prepare(y)?]);
        let both = prepared.each_ref().map(Batch::view);
        let (mut values, own);
        if let Some(signatures) =
            Signatures::new(self, both, if all { m.saturating_mul(n) } else { m })
        {
            values = if all { signatures.cross()? } else { signatures.pairs() };
            own = signatures.own;
        } else {
            let ([x, y], order) =
                (both.map(|paths| Lifted::all(&self.static_kernel, paths)), by_length(y));
            let same =
                |x: &[Lifted<'_>], y: &[Lifted<'_>]| self.evaluate(x, y, &[x.len()], |i| (i, i));
            values = match all {
                true => self.evaluate(&x, &y, &[m, n], |index| (index / n, order[index % n]))?,
                false => same(&x, &y)?,
            };
            for row in values.chunks_mut(n.max(1)).filter(|_| all) {
                let by_length = row.to_vec();
                by_length.into_iter().zip(&order).for_each(|(value, &j)| row[j] = value);
            }
            own = if self.normalize { [same(&x, &x)?, same(&y, &y)?] } else { Default::default() };
        }
        for (index, value) in values.iter_mut().enumerate().filter(|_| self.normalize) {
            let (i, j) = if all { (index / n, index % n) } else { (index, index) };
            *value /= own[0][i].sqrt() * own[1][j].sqrt();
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
        // A few long pairs go one to a task, and fill the lanes by themselves.
        let task = if values.len() < LANES
            && longest(x).min(longest(y)) > (values.len() * STRIP_SEGMENTS) as f64
        {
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
