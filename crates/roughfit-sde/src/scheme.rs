//! The schemes. Each has a file, which states its orders, the noise that it takes and its formula.

mod euler;
mod heun;
mod method;
mod milstein;
mod sra1;
mod tamed_euler;
mod wong_zakai;

use self::method::Method;
pub(crate) use self::method::{DriftOrder, Step};
use crate::coefficients::{Coefficients, Vector};
use crate::error::named;
use crate::{Calculus, Error, NoiseKind};

/// A way to take a step. On Brownian noise every scheme converges to the equation as declared:
/// the drift is converted to the calculus that the scheme works in.
///
/// ```
/// use roughfit_sde::{NoiseKind, Scheme};
///
/// assert_eq!("milstein".parse::<Scheme>()?.strong_order(NoiseKind::General), 1.0);
/// assert_eq!(Scheme::Euler.lowest_hurst(NoiseKind::Scalar), 0.5);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
    fn method(self) -> &'static Method {
        match self {
            Self::Euler => &euler::METHOD,
            Self::TamedEuler => &tamed_euler::METHOD,
            Self::Heun => &heun::METHOD,
            Self::Milstein => &milstein::METHOD,
            Self::Sra1 => &sra1::METHOD,
            Self::WongZakai => &wong_zakai::METHOD,
        }
    }

    /// The power of the step size at which a path's error falls, on Brownian noise with smooth
    /// coefficients.
    pub fn strong_order(self, noise: NoiseKind) -> f64 {
        self.method().strong_order.of(noise)
    }

    /// The same for the error in the mean of a smooth function of the final state.
    pub fn weak_order(self, noise: NoiseKind) -> f64 {
        self.method().weak_order.of(noise)
    }

    /// On fractional noise the scheme converges for Hurst indices above this one.
    pub fn lowest_hurst(self, noise: NoiseKind) -> f64 {
        self.method().lowest_hurst.of(noise)
    }

    pub(crate) fn drift_order(self) -> DriftOrder {
        self.method().drift_order
    }

    /// Whether it evaluates coefficients anywhere but at a step's start.
    pub(crate) fn has_stages(self) -> bool {
        self.drift_order() != DriftOrder::First
    }

    pub(crate) fn is_stratonovich(self) -> bool {
        self.method().is_stratonovich
    }

    /// What a step adds to the state.
    pub(crate) fn change<'g>(self, c: &Coefficients<'g>, step: &Step<'g>) -> Vector<'g> {
        (self.method().change)(c, step)
    }

    /// The highest order that needs no Levy areas, for an equation best stepped in this `calculus`.
    pub(crate) fn suited(calculus: Calculus, noise: NoiseKind, roughness: Roughness) -> Self {
        match (noise, calculus) {
            _ if roughness != Roughness::Brownian => Self::WongZakai,
            (NoiseKind::Additive, _) => Self::Sra1,
            (NoiseKind::General, Calculus::Ito) => Self::Euler,
            (NoiseKind::General, Calculus::Stratonovich) => Self::Heun,
            _ => Self::Milstein,
        }
    }

    pub(crate) fn check(
        self,
        calculus: Calculus,
        noise: NoiseKind,
        roughness: Roughness,
    ) -> Result<(), Error> {
        let refuse = |problem| Err(Error::Scheme { scheme: self, problem });
        let above = self.lowest_hurst(noise);
        let needs_additive_brownian = self.method().needs_additive_brownian;
        match roughness {
            _ if needs_additive_brownian && noise != NoiseKind::Additive => {
                refuse("needs additive noise")
            }
            Roughness::Brownian => Ok(()),
            _ if calculus == Calculus::Ito => Err(Error::ItoNeedsBrownian),
            _ if needs_additive_brownian => refuse("needs a Brownian driver"),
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

    pub(crate) fn extra(self, noise: NoiseKind) -> Extra {
        self.method().extra.of(noise)
    }
}
