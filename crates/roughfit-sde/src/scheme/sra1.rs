//! The two-stage Runge-Kutta scheme SRA1, for additive noise (Roessler, 2010).

use super::Extra;
use super::method::{ByNoise, DriftOrder, Method, Step};
use crate::coefficients::{Coefficients, Vector, plus, times};

pub(super) const METHOD: Method = Method {
    strong_order: ByNoise::always(1.5),
    weak_order: ByNoise::always(2.0),
    drift_order: DriftOrder::Second,
    lowest_hurst: ByNoise::always(1.0),
    needs_additive_brownian: true,
    is_stratonovich: false,
    extra: ByNoise::always(Extra::Heights),
    change,
};

fn change<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    let Step { y, t, dt, end, dw, extra, .. } = step;
    let drift = times(c.declared_drift(), *dt);
    let height = |j: usize| extra.get(j).copied().unwrap_or(t.constant(0.0));
    // The mean of `W(s) - W(t)` over the step, and the rest of the increment.
    let mean: Vec<_> = (0..dw.len()).map(|j| 0.5 * dw[j] + height(j)).collect();
    let rest: Vec<_> = dw.iter().zip(&mean).map(|(&dw, &mean)| dw - mean).collect();
    let first = c.at(&drift, *t, y);
    let kick = c.at(&c.combine(&mean), *t, y);
    let stage: Vector<'g> = (0..y.len()).map(|i| y[i] + 0.75 * first[i] + 1.5 * kick[i]).collect();
    let second = c.at(&drift, *t + 0.75 * *dt, &stage);
    // By parts, `integral of b dW = b(end) dW - (b(end) - b(t)) mean`.
    let late = c.at(&c.combine(&rest), *end, y);
    let is_steady = c.graph.variables(&c.diffusion.concat()).is_empty();
    let noise = if is_steady { c.combine(dw) } else { plus(&kick, &late) };
    (0..y.len()).map(|i| (first[i] + 2.0 * second[i]) * (1.0 / 3.0) + noise[i]).collect()
}
