//! Euler's scheme with the drift divided by `1 + dt |a| / (1 + |Y|)`. This is the taming of
//! Hutzenthaler, Jentzen and Kloeden (2012), made relative to the state's size.

use super::euler;
use super::method::{Method, Step};
use crate::coefficients::{Coefficients, Vector, times};
use crate::expression::Expr;

/// Its orders, and the noise that it takes, are those of Euler's scheme.
pub(super) const METHOD: Method = Method { change, ..euler::METHOD };

fn change<'g>(c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
    let norm = |vector: &[Expr<'g>]| c.graph.sum(vector.iter().map(|entry| entry.abs()));
    let drift = step.forward_drift(c);
    let tamed = times(&drift, 1.0 / (1.0 + step.dt * norm(&drift) / (1.0 + norm(&step.y))));
    c.at(&step.euler(c, &tamed), step.t, &step.y)
}
