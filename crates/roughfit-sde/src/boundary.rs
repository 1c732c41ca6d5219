//! What happens at the edge of a state's domain.

use crate::error::named;
use crate::expression::{Expr, Interval, Unary};

/// What a path does when a step takes a state past its boundary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// The path ends, with [`Status::LeftDomain`](crate::Status::LeftDomain).
    Stop,
    /// The state stays on the boundary from then on.
    Absorb,
    /// The overshoot is mirrored back, as often as it takes.
    Reflect,
    /// The state carries on outside, but the coefficients and the output see the boundary value.
    /// This is the full truncation that suits a CIR variance.
    Truncate,
}
named!(Policy, "boundary policy",
    Stop => "stop", Absorb => "absorb", Reflect => "reflect", Truncate => "truncate");

impl Policy {
    /// Whether a path can come back from the boundary.
    pub(crate) fn goes_on(self) -> bool {
        match self {
            Self::Reflect | Self::Truncate => true,
            Self::Stop | Self::Absorb => false,
        }
    }
}

/// The interval in which a state lives. It is checked at the grid's points.
///
/// ```
/// use roughfit_sde::{Boundary, Calculus, Policy, Sde};
///
/// let sde = Sde::parse(&["dV = sqrt(V)*dW"], Calculus::Ito, &[("V", 0.01)], &[])?
///     .with_boundary("V", Boundary::above(0.0, Policy::Absorb))?;
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Boundary {
    /// The lower end, or minus infinity.
    pub lower: f64,
    /// The upper end, or infinity.
    pub upper: f64,
    /// What happens past either.
    pub policy: Policy,
}

impl Boundary {
    pub(crate) const NONE: Self = Self::above(f64::NEG_INFINITY, Policy::Stop);

    /// A lower end alone.
    pub const fn above(lower: f64, policy: Policy) -> Self {
        Self { lower, upper: f64::INFINITY, policy }
    }

    fn clamp<'g>(&self, y: Expr<'g>) -> Expr<'g> {
        y.within(Interval { low: self.lower, high: self.upper })
    }

    /// How far inside each finite end a state is.
    fn margins<'g>(&self, y: Expr<'g>) -> impl Iterator<Item = Expr<'g>> + use<'g> {
        let lower = self.lower.is_finite().then(|| y - self.lower);
        lower.into_iter().chain(self.upper.is_finite().then(|| self.upper - y))
    }

    /// The state after a step from `old` that proposes `new`.
    pub(crate) fn enforce<'g>(&self, old: Expr<'g>, new: Expr<'g>) -> Expr<'g> {
        match self.policy {
            Policy::Stop | Policy::Truncate => new,
            Policy::Absorb => {
                let free =
                    self.margins(old).fold(old.constant(1.0), |free, margin| free * margin.sign());
                // The coefficients may be undefined on the boundary, so their step is not read there.
                self.clamp(free.gate(new) + (1.0 - free).gate(old))
            }
            Policy::Reflect => self.fold(new),
        }
    }

    /// Mirrors a value at the ends, as often as it takes to bring it inside.
    fn fold<'g>(&self, mut y: Expr<'g>) -> Expr<'g> {
        let width = self.upper - self.lower;
        if width.is_finite() && width > 0.0 {
            // Two reflections are a shift by twice the width. Whole shifts leave the value within
            // half a width of the interval.
            let middle = self.lower + width / 2.0;
            let shifts = ((y - middle) * (0.5 / width) + 0.5).unary(Unary::Floor);
            y = y - 2.0 * width * shifts;
        }
        // The outer clamp is for rounding.
        self.clamp(2.0 * self.clamp(y) - y)
    }
}
