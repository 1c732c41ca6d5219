//! Stepping the logarithm of a state whose coefficients are multiples of it, such as a price.
//!
//! It then keeps its sign, and geometric Brownian motion is exact on any grid.

use crate::Scheme;
use crate::coefficients::{Coefficients, Vector};
use crate::expression::Expr;
use crate::scheme::Step;

/// The state after a step that would have added `change` to it, if it and the scheme are of this kind.
/// By Ito's formula the logarithm moves by the relative change, less half of its quadratic variation.
pub(super) fn advance<'g>(
    c: &Coefficients<'g>,
    step: &Step<'g>,
    scheme: Scheme,
    state: usize,
    change: Expr<'g>,
) -> Option<Expr<'g>> {
    let graph = c.graph;
    let y = step.y[state];
    let noises = c.at(&c.row(state)[1..], step.t, &step.y);
    let loadings: Vector<'g> =
        noises.into_iter().map(|b| graph.cancel(b, y)).collect::<Option<_>>()?;
    let variation = match scheme {
        Scheme::Euler => c.variance(&loadings) * step.dt,
        Scheme::Milstein => {
            graph.sum(loadings.iter().zip(&step.dw).map(|(&b, &dw)| b * dw)).powf(2.0)
        }
        Scheme::TamedEuler | Scheme::Heun | Scheme::Sra1 | Scheme::WongZakai => return None,
    };
    Some(y * (graph.cancel(change, y)? - 0.5 * variation).exp())
}
