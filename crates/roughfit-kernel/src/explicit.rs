//! The truncated linear kernel from the signatures themselves, where those are small enough.

use roughfit_compute::{Operand, dot, first_non_finite, for_each, vectorized, zeroed};
use roughfit_path::BatchView;
use roughfit_signature::{Plan, Table};

use crate::{Error, Kernel, StaticKernel};

/// The most coefficients that are held for all paths together.
const MAX_VALUES: f64 = (1 << 26) as f64;
/// Rows of a Gram matrix in one task.
const ROWS: usize = 128;

/// The signatures of two batches.
pub(crate) struct Signatures {
    tables: [Table; 2],
}

impl Signatures {
    /// None if the recurrence over so many `pairs` costs less, or must explain an overflow.
    pub fn new(kernel: &Kernel, [x, y]: [BatchView<'_>; 2], pairs: usize) -> Option<Self> {
        let depth =
            kernel.depth.filter(|_| matches!(kernel.static_kernel, StaticKernel::Linear))?;
        let (d, plan) = (x.channels(), Plan::signature(x.channels(), depth).ok()?);
        let ([m, n], size) =
            ([x, y].map(|paths| (paths.values().len() / d) as f64), plan.width() as f64);
        let cells = m * n * pairs as f64 / (x.len() * y.len()).max(1) as f64;
        let pays = size * (m + n + pairs as f64) < cells * (d + depth.pow(3)) as f64;
        if !pays || (x.len() + y.len()) as f64 * size > MAX_VALUES {
            return None;
        }
        let tables = [plan.apply(x).ok()?, plan.apply(y).ok()?];
        let own = tables.each_ref().map(|table| Self::products(table, table));
        // By Cauchy and Schwarz, no inner product is then too large either.
        own.iter().all(|own| first_non_finite(own).is_none()).then_some(Self { tables })
    }

    fn products(a: &Table, b: &Table) -> Vec<f64> {
        let mut values = vec![1.0; a.rows().len()];
        vectorized!(|simd| for ((value, a), b) in values.iter_mut().zip(a.rows()).zip(b.rows()) {
            *value += dot(simd, a, b);
        });
        values
    }

    pub fn pairs(&self) -> Vec<f64> {
        Self::products(&self.tables[0], &self.tables[1])
    }

    pub fn cross(&self) -> Result<Vec<f64>, Error> {
        let ([x, y], size) = (&self.tables, self.tables[0].plan().width());
        let mut values = zeroed(&[x.rows().len(), y.rows().len()])?;
        let cycles = (values.len() * size) as f64 / 6.0;
        let tasks = values.chunks_mut(ROWS * y.rows().len()).zip(x.values().chunks(ROWS * size));
        for_each(tasks, cycles, |(): &mut (), (out, rows)| {
            Operand::rows(rows, size).multiply(Operand::rows(y.values(), size).transpose(), out);
            out.iter_mut().for_each(|value| *value += 1.0);
            Ok::<_, Error>(())
        })?;
        Ok(values)
    }
}
