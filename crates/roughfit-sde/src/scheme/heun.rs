//! Heun's scheme: the mean of an Euler step and a second one from its end (Ruemelin, 1982).

use super::Extra;
use super::method::{ByNoise, DriftOrder, Method, Step};
use crate::Calculus;
use crate::coefficients::{Coefficients, Vector, plus, times};

pub(super) const METHOD: Method = Method {
    strong_order: ByNoise { additive: 1.0, commutative: 1.0, general: 0.5 },
    weak_order: ByNoise { additive: 2.0, commutative: 1.0, general: 1.0 },
    drift_order: DriftOrder::Second,
    lowest_hurst: ByNoise { additive: 0.0, commutative: 1.0 / 3.0, general: 1.0 / 3.0 },
    needs_additive_brownian: false,
    is_stratonovich: true,
    extra: ByNoise::always(Extra::None),
    change,
};

fn change<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    let euler = step.euler(c, &c.drift(Calculus::Stratonovich));
    let first = c.at(&euler, step.t, &step.y);
    let second = c.at(&euler, step.end, &plus(&step.y, &first));
    times(&plus(&first, &second), c.graph.constant(0.5))
}
