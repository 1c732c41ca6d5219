//! The kernel's settings, and its values for pairs and Gram matrices.

use roughfit_compute::{LANES, for_each, require_memory, zeroed};
use roughfit_path::{Batch, BatchView, Transform};

use crate::explicit::Signatures;
use crate::lift::Lifted;
use crate::solver::{STRIP_SEGMENTS, Solver};
use crate::{Error, StaticKernel};

/// Pairs that one solver takes in turn, so that it can reuse the order that worked.
const TASK: usize = 16 * LANES;

/// Which paths of two batches go together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pairing {
    /// Each with each, row after row.
    All,
    /// Those with the same index.
    InPlace,
}

impl Pairing {
    /// The two paths of a value, where the second batch has so many.
    pub fn pair(self, index: usize, columns: usize) -> (usize, usize) {
        match self {
            Self::All => (index / columns, index % columns),
            Self::InPlace => (index, index),
        }
    }
}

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
    /// unrelated rounding, agree within it and the last terms of the series are as small. Where
    /// errors can grow, the effect of every rounding and truncation is summed as well.
    pub tolerance: f64,
    /// Lifts the points to a feature space, in which chords join them.
    pub static_kernel: StaticKernel,
    /// Applied to the paths first.
    pub transforms: Vec<Transform>,
    /// Whether to divide by `sqrt(k(x, x) k(y, y))`.
    pub normalize: bool,
    /// Truncates the signatures at this depth, from 1 to 32. That kernel has only rounding
    /// errors, and is refused if they pass the tolerance.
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
    /// `k(x_i, y_i)` for each `i`.
    pub fn pairs(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<Vec<f64>, Error> {
        roughfit_path::Error::check_count("paths to pair with", x.len(), y.len())?;
        self.between(x, y, Pairing::InPlace)
    }

    /// The matrix of `k(x_i, y_j)`, row after row.
    pub fn cross(&self, x: BatchView<'_>, y: BatchView<'_>) -> Result<Vec<f64>, Error> {
        self.between(x, y, Pairing::All)
    }

    /// The matrix of `k(x_i, x_j)`. Each pair is computed once, so it is exactly symmetric.
    pub fn gram(&self, paths: BatchView<'_>) -> Result<Vec<f64>, Error> {
        let count = paths.len();
        // The matrix, and one triangle of it as it is solved.
        require_memory::<f64>(&[count, count + count / 2])?;
        let prepared = self.prepare(paths)?;
        let both = [prepared.view(); 2];
        let mut gram = self.checked(both, Pairing::All, |[paths, _]| self.raw_gram(paths))?;
        if self.normalize {
            let norms: Vec<f64> = gram.iter().step_by(count + 1).map(|own| own.sqrt()).collect();
            for (index, value) in gram.iter_mut().enumerate() {
                let (i, j) = Pairing::All.pair(index, count);
                *value = if i == j { 1.0 } else { *value / (norms[i] * norms[j]) };
            }
        }
        Ok(gram)
    }

    fn raw_gram(&self, paths: BatchView<'_>) -> Result<Vec<f64>, Error> {
        let count = paths.len();
        let pairs = count * (count + 1) / 2;
        if let Some(signatures) = Signatures::new(self, [paths; 2], pairs) {
            let mut gram = signatures.cross()?;
            for (i, j) in (0..count).flat_map(|i| (0..i).map(move |j| (i, j))) {
                gram[j * count + i] = gram[i * count + j];
            }
            return Ok(gram);
        }
        let mut gram = zeroed(&[count, count])?;
        let lifted = Lifted::all(&self.static_kernel, paths);
        let order = by_length(paths);
        let pair = |index| triangle_pair(index, &order);
        for (index, value) in self.evaluate(&lifted, &lifted, &[pairs], pair)?.iter().enumerate() {
            let (i, j) = pair(index);
            gram[i * count + j] = *value;
            gram[j * count + i] = *value;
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

    fn between(
        &self,
        x: BatchView<'_>,
        y: BatchView<'_>,
        pairing: Pairing,
    ) -> Result<Vec<f64>, Error> {
        roughfit_path::Error::check_count("channels", x.channels(), y.channels())?;
        let prepared = [self.prepare(x)?, self.prepare(y)?];
        let [x, y] = prepared.each_ref().map(Batch::view);
        let solve = |both, pairing| self.checked(both, pairing, |both| self.raw(both, pairing));
        let mut values = solve([x, y], pairing)?;
        if self.normalize {
            let of_x = solve([x, x], Pairing::InPlace)?;
            let of_y = solve([y, y], Pairing::InPlace)?;
            for (index, value) in values.iter_mut().enumerate() {
                let (i, j) = pairing.pair(index, y.len());
                *value /= of_x[i].sqrt() * of_y[j].sqrt();
            }
        }
        Ok(values)
    }

    /// The kernels of transformed paths, before any normalisation.
    fn raw(&self, [x, y]: [BatchView<'_>; 2], pairing: Pairing) -> Result<Vec<f64>, Error> {
        let columns = y.len();
        let pairs = if pairing == Pairing::All { x.len().saturating_mul(columns) } else { columns };
        if let Some(signatures) = Signatures::new(self, [x, y], pairs) {
            return if pairing == Pairing::All {
                signatures.cross()
            } else {
                Ok(signatures.pairs())
            };
        }
        let [of_x, of_y] = [x, y].map(|paths| Lifted::all(&self.static_kernel, paths));
        if pairing == Pairing::InPlace {
            return self.evaluate(&of_x, &of_y, &[pairs], |index| (index, index));
        }
        let order = by_length(y);
        let pair = |index| (index / columns, order[index % columns]);
        let mut values = self.evaluate(&of_x, &of_y, &[x.len(), columns], pair)?;
        for row in values.chunks_mut(columns.max(1)) {
            let in_order_of_length = row.to_vec();
            for (value, &column) in in_order_of_length.into_iter().zip(&order) {
                row[column] = value;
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
