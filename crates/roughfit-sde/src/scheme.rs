//! The schemes: what each needs, and the formula of its step.

use crate::coefficients::{Coefficients, Vector, plus, times};
use crate::error::named;
use crate::expression::Expr;
use crate::{Calculus, Error, Noise};

/// A way to take a step. On Brownian noise every scheme converges to the equation as declared:
/// the drift is converted to the calculus that the scheme works in.
///
/// ```
/// use roughfit_sde::{Noise, Scheme};
///
/// assert_eq!("milstein".parse::<Scheme>()?.strong_order(Noise::General), 1.0);
/// assert_eq!(Scheme::Euler.lowest_hurst(Noise::Scalar), 0.5);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// Euler-Maruyama: `Y + a dt + b dW`.
    Euler,
    /// Euler with the drift divided by `1 + dt |a| / (1 + |Y|)`, so that a steep inward drift
    /// cannot throw a path outwards.
    TamedEuler,
    /// The mean of an Euler step and a second one from its end.
    Heun,
    /// Euler plus `sum of L_j b_k I_jk`, with Levy areas where the noise does not commute. Those
    /// cost time in proportion to the square of the number of steps.
    Milstein,
    /// Roessler's two-stage Runge-Kutta scheme SRA1, for additive noise.
    Sra1,
    /// One classical Runge-Kutta step along each segment of the piecewise-linear driver.
    WongZakai,
}
named!(Scheme, "scheme", Euler => "euler", TamedEuler => "tamed-euler", Heun => "heun",
    Milstein => "milstein", Sra1 => "sra1", WongZakai => "wong-zakai");

/// What is known of the driver.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Roughness {
    Brownian,
    Hurst(f64),
    /// A path from the user, meant as the piecewise-linear path that it is.
    Unknown,
}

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

/// What a scheme needs of the Brownian path within a step, beyond its increment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Extra {
    None,
    /// For each noise, the mean height of the path above its chord.
    Heights,
    /// `(I_jk - I_kj) / 2` for each `j < k`, ordered by `k` and then `j`.
    Areas,
}

impl Scheme {
    /// The power of the step size at which a path's error falls, on Brownian noise with smooth
    /// coefficients.
    pub fn strong_order(self, noise: Noise) -> f64 {
        match (self, noise) {
            (Self::Sra1, _) => 1.5,
            (Self::Milstein, _) | (_, Noise::Additive) => 1.0,
            (Self::Euler | Self::TamedEuler, _) | (_, Noise::General) => 0.5,
            (Self::Heun | Self::WongZakai, _) => 1.0,
        }
    }

    /// On fractional noise the scheme converges for Hurst indices above this one.
    pub fn lowest_hurst(self, noise: Noise) -> f64 {
        match (self, noise) {
            (Self::Sra1, _) => 1.0,
            (_, Noise::Additive) => 0.0,
            (Self::Euler | Self::TamedEuler, _) => 0.5,
            (Self::Heun | Self::Milstein, _) => 1.0 / 3.0,
            (Self::WongZakai, Noise::General) => 0.25,
            (Self::WongZakai, _) => 0.2,
        }
    }

    /// The highest order that needs no Levy areas.
    pub(crate) fn suited(calculus: Calculus, noise: Noise, roughness: Roughness) -> Self {
        match (noise, calculus) {
            _ if roughness != Roughness::Brownian => Self::WongZakai,
            (Noise::Additive, _) => Self::Sra1,
            (Noise::General, Calculus::Ito) => Self::Euler,
            (Noise::General, Calculus::Stratonovich) => Self::Heun,
            _ => Self::Milstein,
        }
    }

    pub(crate) fn check(
        self,
        calculus: Calculus,
        noise: Noise,
        roughness: Roughness,
    ) -> Result<(), Error> {
        let refuse = |problem| Err(Error::Scheme { scheme: self, problem });
        let above = self.lowest_hurst(noise);
        match roughness {
            _ if self == Self::Sra1 && noise != Noise::Additive => refuse("needs additive noise"),
            Roughness::Brownian => Ok(()),
            _ if calculus == Calculus::Ito => Err(Error::ItoNeedsBrownian),
            _ if self == Self::Sra1 => refuse("needs a Brownian driver"),
            Roughness::Hurst(hurst) if hurst <= above => {
                Err(Error::Hurst { scheme: self, above, hurst })
            }
            Roughness::Unknown if above >= 0.5 => refuse(
                "would solve another equation along a rough path; use wong-zakai, or declare the \
                 path Brownian",
            ),
            _ => Ok(()),
        }
    }

    pub(crate) fn extra(self, noise: Noise) -> Extra {
        match (self, noise) {
            (Self::Sra1, _) => Extra::Heights,
            (Self::Milstein, Noise::General) => Extra::Areas,
            _ => Extra::None,
        }
    }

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
    (0..y.len()).map(|i| (first[i] + 2.0 * second[i]) / 3.0 + noise[i]).collect()
}
