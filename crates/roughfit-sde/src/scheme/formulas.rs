//! The formula of each scheme's step.

use super::{Roughness, Scheme};
use crate::Calculus;
use crate::coefficients::{Coefficients, Vector, plus, times};
use crate::expression::Expr;

/// The inputs of one step.
pub(crate) struct Step<'g> {
    pub y: Vector<'g>,
    pub t: Expr<'g>,
    pub dt: Expr<'g>,
    /// The time at the step's end, which rounding must not carry past the horizon.
    pub end: Expr<'g>,
    pub dw: Vec<Expr<'g>>,
    /// What [`Scheme::extra`] asked for, or nothing if the driver cannot give it.
    pub extra: Vec<Expr<'g>>,
}

impl Scheme {
    /// The state after a step.
    pub(crate) fn advance<'g>(
        self,
        c: &Coefficients<'g>,
        step: &Step<'g>,
        roughness: Roughness,
    ) -> Vector<'g> {
        let Step { y, t, dt, end, dw, .. } = step;
        // On a smoother driver there is no quadratic variation to correct for.
        let corrected =
            matches!(self, Self::Euler | Self::TamedEuler) && roughness == Roughness::Brownian;
        let mut drift = c.drift(match self {
            Self::Milstein | Self::Sra1 => c.sde.calculus,
            _ if corrected => Calculus::Ito,
            _ => Calculus::Stratonovich,
        });
        if self == Self::TamedEuler {
            let norm = |vector: &[Expr<'g>]| c.graph.sum(vector.iter().map(|entry| entry.abs()));
            drift = times(&drift, 1.0 / (1.0 + *dt * norm(&drift) / (1.0 + norm(y))));
        }
        let noise = c.combine(dw);
        let euler = plus(&times(&drift, *dt), &noise);
        let scaled = |vector: &[Expr<'g>], factor: f64| times(vector, t.constant(factor));
        let change = match self {
            Self::Euler | Self::TamedEuler => c.at(&euler, *t, y),
            Self::Milstein => c.at(&plus(&euler, &milstein_terms(c, step, &noise)), *t, y),
            Self::Heun => {
                let first = c.at(&euler, *t, y);
                scaled(&plus(&first, &c.at(&euler, *end, &plus(y, &first))), 0.5)
            }
            Self::WongZakai => {
                let middle = *t + 0.5 * *dt;
                let k1 = c.at(&euler, *t, y);
                let k2 = c.at(&euler, middle, &plus(y, &scaled(&k1, 0.5)));
                let k3 = c.at(&euler, middle, &plus(y, &scaled(&k2, 0.5)));
                let k4 = c.at(&euler, *end, &plus(y, &k3));
                scaled(&plus(&plus(&k1, &k4), &scaled(&plus(&k2, &k3), 2.0)), 1.0 / 6.0)
            }
            Self::Sra1 => sra1(c, step, &times(&drift, *dt)),
        };
        plus(y, &change)
    }
}

/// `sum of L_j b_k I_jk`, where `I_jk = dW_j dW_k / 2 + A_jk`, less `rho_jk dt / 2` for Ito.
fn milstein_terms<'g>(c: &Coefficients<'g>, step: &Step<'g>, noise: &[Expr<'g>]) -> Vector<'g> {
    let zero = c.graph.constant(0.0);
    if c.sde.calculus == Calculus::Stratonovich && step.extra.is_empty() {
        // The sum is then half the derivative of `b dW` along itself.
        return times(&c.graph.derive(noise, noise), c.graph.constant(0.5));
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

fn sra1<'g>(c: &Coefficients<'g>, step: &Step<'g>, drift: &[Expr<'g>]) -> Vector<'g> {
    let Step { y, t, dt, end, dw, extra } = step;
    let height = |j: usize| extra.get(j).copied().unwrap_or(t.constant(0.0));
    // The mean of `W(s) - W(t)` over the step, and the rest of the increment.
    let mean: Vec<_> = (0..dw.len()).map(|j| 0.5 * dw[j] + height(j)).collect();
    let rest: Vec<_> = dw.iter().zip(&mean).map(|(&dw, &mean)| dw - mean).collect();
    let (first, kick) = (c.at(drift, *t, y), c.at(&c.combine(&mean), *t, y));
    let stage: Vector<'g> = (0..y.len()).map(|i| y[i] + 0.75 * first[i] + 1.5 * kick[i]).collect();
    let second = c.at(drift, *t + 0.75 * *dt, &stage);
    // By parts, `integral of b dW = b(end) dW - (b(end) - b(t)) mean`.
    let late = c.at(&c.combine(&rest), *end, y);
    let is_steady = c.graph.variables(&c.diffusion.concat()).is_empty();
    let noise = if is_steady { c.combine(dw) } else { plus(&kick, &late) };
    (0..y.len()).map(|i| (first[i] + 2.0 * second[i]) * (1.0 / 3.0) + noise[i]).collect()
}
