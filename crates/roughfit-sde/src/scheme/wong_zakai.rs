//! One classical Runge-Kutta step along each segment of the piecewise-linear driver, whose
//! solutions converge to the Stratonovich one (Wong and Zakai, 1965).

use super::Extra;
use super::method::{ByNoise, DriftOrder, Method, Step};
use crate::Calculus;
use crate::coefficients::{Coefficients, Vector, plus, times};
use crate::expression::Expr;

pub(super) const METHOD: Method = Method {
    strong_order: ByNoise { additive: 1.0, commutative: 1.0, general: 0.5 },
    weak_order: ByNoise { additive: 2.0, commutative: 1.0, general: 1.0 },
    drift_order: DriftOrder::Fourth,
    lowest_hurst: ByNoise { additive: 0.0, commutative: 0.2, general: 0.25 },
    needs_additive_brownian: false,
    is_stratonovich: true,
    extra: ByNoise::always(Extra::None),
    change,
};

fn change<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    let Step { y, t, dt, end, .. } = step;
    let scaled = |vector: &[Expr<'g>], factor: f64| times(vector, c.graph.constant(factor));
    let euler = step.euler(c, &c.drift(Calculus::Stratonovich));
    let middle = *t + 0.5 * *dt;
    let k1 = c.at(&euler, *t, y);
    let k2 = c.at(&euler, middle, &plus(y, &scaled(&k1, 0.5)));
    let k3 = c.at(&euler, middle, &plus(y, &scaled(&k2, 0.5)));
    let k4 = c.at(&euler, *end, &plus(y, &k3));
    scaled(&plus(&plus(&k1, &k4), &scaled(&plus(&k2, &k3), 2.0)), 1.0 / 6.0)
}
