//! Milstein's scheme: Euler's, plus `sum of L_j b_k I_jk` (Milstein, 1974).
//!
//! `I_jk = dW_j dW_k / 2 + A_jk`, less `rho_jk dt / 2` for Ito. The Levy areas `A_jk` cancel where the
//! noise commutes.

use super::Extra;
use super::method::{ByNoise, DriftOrder, Method, Step};
use crate::Calculus;
use crate::coefficients::{Coefficients, Vector, plus, times};

pub(super) const METHOD: Method = Method {
    strong_order: ByNoise::always(1.0),
    weak_order: ByNoise::always(1.0),
    drift_order: DriftOrder::First,
    lowest_hurst: ByNoise { additive: 0.0, commutative: 1.0 / 3.0, general: 1.0 / 3.0 },
    needs_additive_brownian: false,
    is_stratonovich: false,
    extra: ByNoise { additive: Extra::None, commutative: Extra::None, general: Extra::Areas },
    change,
};

fn change<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    let euler = step.euler(c, c.declared_drift());
    c.at(&plus(&euler, &second_order_terms(c, step)), step.t, &step.y)
}

fn second_order_terms<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    let zero = c.graph.constant(0.0);
    if c.sde.calculus == Calculus::Stratonovich && step.extra.is_empty() {
        // The sum is then half the derivative of `b dW` along itself.
        let noise = c.combine(&step.dw);
        return times(&c.graph.derive(&noise, &noise), c.graph.constant(0.5));
    }
    let area = |j: usize, k: usize| step.extra.get(k * (k - 1) / 2 + j).copied().unwrap_or(zero);
    let variation = if c.sde.calculus == Calculus::Ito { step.dt } else { zero };
    c.second_order(|j, k| {
        let symmetric = 0.5 * (step.dw[j] * step.dw[k] - c.sde.correlation.get(j, k) * variation);
        match j.cmp(&k) {
            std::cmp::Ordering::Less => symmetric + area(j, k),
            std::cmp::Ordering::Equal => symmetric,
            std::cmp::Ordering::Greater => symmetric - area(k, j),
        }
    })
}
