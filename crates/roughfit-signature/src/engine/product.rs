//! Depth 2 with many channels, as matrix products.
//!
//! With a row for each step, let `X` hold the increments, and `M` the steps' midpoints less the
//! first point. The second level is `M^T X`.

use roughfit_compute::{Number, Operand, for_each};

use super::{Engine, NOT_FINITE};
use crate::{Error, Real};

/// Steps in one product, and rows of the second level in one task.
const STEPS: usize = 256;
const ROWS: usize = 128;

/// Sets `out` to `value(first, from, to)` for some channels of each step, as (step, channel).
fn by_step<T: Real>(
    (path, d): (&[T], usize),
    steps: std::ops::Range<usize>,
    channels: std::ops::Range<usize>,
    value: impl Fn(f64, f64, f64) -> f64,
    out: &mut Vec<f64>,
) {
    out.clear();
    let point = |index: usize| path[index * d..][channels.clone()].iter().map(|x| x.to_f64());
    for step in steps {
        let ends = point(0).zip(point(step)).zip(point(step + 1));
        out.extend(ends.map(|((first, from), to)| value(first, from, to)));
    }
}

fn increment(_: f64, from: f64, to: f64) -> f64 {
    to - from
}

fn midpoint(first: f64, from: f64, to: f64) -> f64 {
    0.5 * ((from - first) + (to - first))
}

/// Writes the whole tensor.
pub(super) fn signature<T: Real, U: Real>(
    engine: &Engine,
    path: &[T],
    out: &mut [U],
) -> Result<(), Error> {
    let (d, steps) = (engine.channels, engine.steps(path));
    let (first, second) = out.split_at_mut(d);
    let chord = path[steps * d..].iter().zip(path).map(|(to, from)| to.to_f64() - from.to_f64());
    let finite = f64::write_rows(&chord.collect::<Vec<_>>(), &mut [first]);
    let tasks = second.chunks_mut(ROWS * d).zip((0..).step_by(ROWS));
    let cycles = super::schedule::product_cycles(d, steps);
    for_each(tasks, cycles, |[m, x, sum, term]: &mut [Vec<f64>; 4], (out, row)| {
        sum.resize(out.len(), 0.0);
        for start in (0..steps).step_by(STEPS) {
            let (block, rows) = (start..steps.min(start + STEPS), out.len() / d);
            by_step((path, d), block.clone(), row..row + rows, midpoint, m);
            by_step((path, d), block, 0..d, increment, x);
            let (m, x) = (Operand::rows(m, rows).transpose(), Operand::rows(x, d));
            if start == 0 {
                m.multiply(x, sum);
            } else {
                term.resize(out.len(), 0.0);
                m.multiply(x, term);
                sum.iter_mut().zip(&*term).for_each(|(sum, term)| *sum += term);
            }
        }
        if f64::write_rows(sum, &mut [out]) && finite { Ok(()) } else { Err(NOT_FINITE) }
    })
}

/// The gradient by step is `c + M C + N C^T`, for cotangents `c` and `C` of the two levels, where
/// `N` holds the last point less each midpoint.
pub(super) fn vjp<T: Real>(
    engine: &Engine,
    path: &[T],
    seed: &[f64],
    out: &mut [f64],
) -> Result<(), Error> {
    let (d, steps) = (engine.channels, engine.steps(path));
    let (first, second) = (&seed[..d], Operand::rows(&seed[d..], d));
    let tasks = out.chunks_mut(STEPS * d).zip((0..).step_by(STEPS));
    let cycles = 2.0 * super::schedule::product_cycles(d, steps);
    for_each(tasks, cycles, |[m, term]: &mut [Vec<f64>; 2], (out, start)| {
        let block = start..start + out.len() / d;
        by_step((path, d), block.clone(), 0..d, midpoint, m);
        Operand::rows(m, d).multiply(second, out);
        for (row, step) in m.chunks_mut(d).zip(block) {
            let ends = path[step * d..].iter().zip(&path[(step + 1) * d..]).zip(&path[steps * d..]);
            for (out, ((from, to), last)) in row.iter_mut().zip(ends) {
                *out = -midpoint(last.to_f64(), from.to_f64(), to.to_f64());
            }
        }
        term.resize(out.len(), 0.0);
        Operand::rows(m, d).multiply(second.transpose(), term);
        for (out, term) in out.chunks_mut(d).zip(term.chunks(d)) {
            out.iter_mut().zip(term).zip(first).for_each(|((out, term), c)| *out += term + c);
        }
        Ok(())
    })
}
