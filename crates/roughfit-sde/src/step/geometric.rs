//! Stepping the logarithm of a state whose coefficients are multiples of it, such as a price.
//!
//! It then keeps its sign, and geometric Brownian motion is exact on any grid. By Ito's formula the
//! logarithm moves by the relative change, less half of that one's quadratic variation.

use crate::coefficients::{Coefficients, Vector};
use crate::expression::Expr;

/// What a scheme takes for the quadratic variation of a step.
#[derive(Clone, Copy)]
pub(super) enum Variation<'a, 'g> {
    /// Its mean over a step of this length, as Euler's scheme does.
    Expected(Expr<'g>),
    /// The square of the noise with these increments, as Milstein's does.
    Realised(&'a [Expr<'g>]),
}

/// The state `y` after a step that would have added `change` to it, if that and the state's
/// coefficient of each noise are plainly multiples of it.
pub(super) fn advance<'g>(
    c: &Coefficients<'g>,
    y: Expr<'g>,
    change: Expr<'g>,
    loadings: &[Expr<'g>],
    variation: Variation<'_, 'g>,
) -> Option<Expr<'g>> {
    let graph = c.graph;
    let relative: Vector<'g> =
        loadings.iter().map(|&b| graph.cancel(b, y)).collect::<Option<_>>()?;
    let variation = match variation {
        Variation::Expected(dt) => c.variance(&relative) * dt,
        Variation::Realised(dw) => {
            graph.sum(relative.iter().zip(dw).map(|(&b, &dw)| b * dw)).powf(2.0)
        }
    };
    Some(y * (graph.cancel(change, y)? - 0.5 * variation).exp())
}
