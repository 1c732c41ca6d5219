//! What every scheme states about itself.

use super::{Extra, Roughness};
use crate::coefficients::{Coefficients, Vector, plus, times};
use crate::expression::Expr;
use crate::{Calculus, NoiseKind};

/// The inputs of one step.
#[derive(Clone)]
pub(crate) struct Step<'g> {
    pub y: Vector<'g>,
    pub t: Expr<'g>,
    pub dt: Expr<'g>,
    /// The time at the step's end, which rounding must not carry past the horizon.
    pub end: Expr<'g>,
    pub dw: Vec<Expr<'g>>,
    /// What the scheme's [`Method::extra`] asks for, or nothing if the driver cannot give it.
    pub extra: Vec<Expr<'g>>,
    pub roughness: Roughness,
}

impl<'g> Step<'g> {
    /// `a dt + sum of b_j dW_j`, as a function of the time and the state.
    pub fn euler(&self, c: &Coefficients<'g>, drift: &[Expr<'g>]) -> Vector<'g> {
        let noise = c.combine(&self.dw);
        plus(&times(drift, self.dt), &noise)
    }

    /// The drift that goes with coefficients read at the step's start. A driver that is smoother
    /// than Brownian motion has no quadratic variation to correct for.
    pub fn forward_drift(&self, c: &Coefficients<'g>) -> Vector<'g> {
        let is_brownian = self.roughness == Roughness::Brownian;
        c.drift(if is_brownian { Calculus::Ito } else { Calculus::Stratonovich })
    }
}

/// Something that depends on the structure of the noise.
#[derive(Clone, Copy)]
pub(super) struct ByNoise<T> {
    pub additive: T,
    /// Scalar and diagonal noises commute too.
    pub commutative: T,
    pub general: T,
}

impl<T: Copy> ByNoise<T> {
    pub const fn always(value: T) -> Self {
        Self { additive: value, commutative: value, general: value }
    }

    pub fn of(self, noise: NoiseKind) -> T {
        match noise {
            NoiseKind::Additive => self.additive,
            NoiseKind::Scalar | NoiseKind::Diagonal | NoiseKind::Commutative => self.commutative,
            NoiseKind::General => self.general,
        }
    }
}

/// The order of a scheme on an equation without noise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DriftOrder {
    First,
    Second,
    Fourth,
}

pub(super) struct Method {
    /// See [`Scheme::strong_order`](super::Scheme::strong_order).
    pub strong_order: ByNoise<f64>,
    /// See [`Scheme::weak_order`](super::Scheme::weak_order).
    pub weak_order: ByNoise<f64>,
    pub drift_order: DriftOrder,
    /// See [`Scheme::lowest_hurst`](super::Scheme::lowest_hurst).
    pub lowest_hurst: ByNoise<f64>,
    /// Whether it takes nothing but additive Brownian noise.
    pub needs_additive_brownian: bool,
    /// Whether its stages take the Stratonovich drift.
    pub is_stratonovich: bool,
    pub extra: ByNoise<Extra>,
    /// The change of the state over a step.
    pub change: for<'g> fn(&Coefficients<'g>, &Step<'g>) -> Vector<'g>,
}
