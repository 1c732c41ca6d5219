//! The Euler-Maruyama scheme, `Y + a dt + b dW` (Maruyama, 1955).

use super::Extra;
use super::method::{ByNoise, DriftOrder, Method, Step};
use crate::coefficients::{Coefficients, Vector};

pub(super) const METHOD: Method = Method {
    strong_order: ByNoise { additive: 1.0, commutative: 0.5, general: 0.5 },
    weak_order: ByNoise::always(1.0),
    drift_order: DriftOrder::First,
    lowest_hurst: ByNoise { additive: 0.0, commutative: 0.5, general: 0.5 },
    needs_additive_brownian: false,
    is_stratonovich: false,
    extra: ByNoise::always(Extra::None),
    change,
};

fn change<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    c.at(&step.euler(c, &step.forward_drift(c)), step.t, &step.y)
}
