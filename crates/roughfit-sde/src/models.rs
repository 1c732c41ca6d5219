//! Ready equations, with their known answers.

use realfft::num_complex::Complex;

use crate::{Boundary, Calculus, Equation, Error, Expr, Policy, Sde};

/// Implements [`Equation`] from the calculus, the states and the rows of terms.
macro_rules! equation {
    ($type:ty, $calculus:ident, |$this:ident, $t:ident, $y:ident| $states:expr, $([$($term:expr),*]),*) => {
        impl Equation for $type {
            fn calculus(&self) -> Calculus {
                Calculus::$calculus
            }

            fn states(&self) -> Vec<(&str, f64)> {
                let $this = self;
                $states.into()
            }

            fn terms<'g>(&self, $t: Expr<'g>, $y: &[Expr<'g>]) -> Vec<Vec<Expr<'g>>> {
                let $this = self;
                vec![$(vec![$($term),*]),*]
            }
        }
    };
}

/// `dY = (1 - Y) dt + 2 Y^2 o dW` from 0: the Stratonovich equation of Benedikt Petko's paper.
/// It explodes by time 1 with probability 0.176.
///
/// ```
/// assert_eq!(roughfit_sde::models::Petko.sde()?.noise_kind(), roughfit_sde::NoiseKind::Scalar);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Petko;
equation!(Petko, Stratonovich, |_this, _t, y| [("Y", 0.0)], [1.0 - y[0], 2.0 * y[0] * y[0]]);

impl Petko {
    /// The equation, ready to simulate.
    pub fn sde(&self) -> Result<Sde, Error> {
        Sde::new(self)
    }
}

/// Geometric Brownian motion: `dS = drift S dt + volatility S dW` (Ito).
///
/// ```
/// let model = roughfit_sde::models::GeometricBrownian { start: 1.0, drift: 0.0, volatility: 0.2 };
/// assert_eq!(model.solution(1.0, 0.1), 1.0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct GeometricBrownian {
    /// `S(0)`.
    pub start: f64,
    /// The growth rate of the mean.
    pub drift: f64,
    /// The standard deviation of `log S` after unit time.
    pub volatility: f64,
}
equation!(
    GeometricBrownian,
    Ito,
    |this, _t, y| [("S", this.start)],
    [this.drift * y[0], this.volatility * y[0]]
);

impl GeometricBrownian {
    /// The equation, ready to simulate.
    pub fn sde(&self) -> Result<Sde, Error> {
        Sde::new(self)
    }

    /// `S(t)` given `W(t)`: `start exp((drift - volatility^2 / 2) t + volatility W)`.
    pub fn solution(&self, t: f64, w: f64) -> f64 {
        self.start * ((self.drift - 0.5 * self.volatility.powi(2)) * t + self.volatility * w).exp()
    }
}

/// `(1 - exp(-rate t)) / rate`, also at a rate of zero.
fn decayed_time(rate: f64, t: f64) -> f64 {
    if rate == 0.0 { t } else { -(-rate * t).exp_m1() / rate }
}

/// The Ornstein-Uhlenbeck process: `dX = speed (level - X) dt + volatility dW`.
///
/// ```
/// use roughfit_sde::models::OrnsteinUhlenbeck;
///
/// let model = OrnsteinUhlenbeck { start: 0.0, speed: 1.0, level: 3.0, volatility: 2.0 };
/// assert_eq!(model.moments(1e3), (3.0, 2.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OrnsteinUhlenbeck {
    /// `X(0)`.
    pub start: f64,
    /// The rate of return to the level.
    pub speed: f64,
    /// The long-run mean.
    pub level: f64,
    /// The size of the noise.
    pub volatility: f64,
}
equation!(
    OrnsteinUhlenbeck,
    Ito,
    |this, t, y| [("X", this.start)],
    [this.speed * (this.level - y[0]), t.constant(this.volatility)]
);

impl OrnsteinUhlenbeck {
    /// The equation, ready to simulate.
    pub fn sde(&self) -> Result<Sde, Error> {
        Sde::new(self)
    }

    /// The mean and variance of `X(t)`.
    pub fn moments(&self, t: f64) -> (f64, f64) {
        let mean = self.level + (self.start - self.level) * (-self.speed * t).exp();
        (mean, self.volatility.powi(2) * decayed_time(2.0 * self.speed, t))
    }
}

/// The Cox-Ingersoll-Ross process: `dV = speed (level - V) dt + volatility sqrt(V) dW` (Ito).
///
/// ```
/// let model = roughfit_sde::models::Cir { start: 1.0, speed: 1.0, level: 2.0, volatility: 1.0 };
/// assert_eq!(model.moments(1e3), (2.0, 1.0));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Cir {
    /// `V(0)`.
    pub start: f64,
    /// The rate of return to the level.
    pub speed: f64,
    /// The long-run mean.
    pub level: f64,
    /// The size of the noise at `V = 1`.
    pub volatility: f64,
}
equation!(
    Cir,
    Ito,
    |this, _t, y| [("V", this.start)],
    [this.speed * (this.level - y[0]), this.volatility * y[0].sqrt()]
);

impl Cir {
    /// The equation, with `V` truncated at 0.
    pub fn sde(&self) -> Result<Sde, Error> {
        Sde::new(self)?.with_boundary("V", Boundary::above(0.0, Policy::Truncate))
    }

    /// The mean and variance of `V(t)`.
    pub fn moments(&self, t: f64) -> (f64, f64) {
        let decay = (-self.speed * t).exp();
        let weight = self.start * decay + 0.5 * self.level * (1.0 - decay);
        let variance = self.volatility.powi(2) * decayed_time(self.speed, t) * weight;
        (self.level + (self.start - self.level) * decay, variance)
    }
}

/// Heston's model: `dS = rate S dt + sqrt(V) S dW1` (Ito), with a [`Cir`] variance on `dW2`.
///
/// ```
/// use roughfit_sde::models::{Cir, Heston};
///
/// // With an almost constant variance, this is the Black-Scholes price.
/// let variance = Cir { start: 0.04, speed: 1.0, level: 0.04, volatility: 1e-3 };
/// let model = Heston { spot: 1.0, rate: 0.0, variance, correlation: 0.0 };
/// assert!((model.call_price(1.0, 1.0) - 0.07966).abs() < 1e-5);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Heston {
    /// `S(0)`.
    pub spot: f64,
    /// The interest rate.
    pub rate: f64,
    /// The variance process.
    pub variance: Cir,
    /// Between the two noises.
    pub correlation: f64,
}
equation!(
    Heston,
    Ito,
    |this, t, y| [("S", this.spot), ("V", this.variance.start)],
    [this.rate * y[0], y[1].sqrt() * y[0], t.constant(0.0)],
    [
        this.variance.speed * (this.variance.level - y[1]),
        t.constant(0.0),
        this.variance.volatility * y[1].sqrt()
    ]
);

impl Heston {
    /// The equation, with its correlation and with `V` truncated at 0.
    pub fn sde(&self) -> Result<Sde, Error> {
        Sde::new(self)?
            .with_correlation(&[[1.0, self.correlation], [self.correlation, 1.0]])?
            .with_boundary("V", Boundary::above(0.0, Policy::Truncate))
    }

    /// The price of a European call, by Lewis's integral of the characteristic function. The
    /// variance's volatility must be positive.
    pub fn call_price(&self, strike: f64, maturity: f64) -> f64 {
        const SPACING: f64 = 0.1;
        let Cir { start, speed, level, volatility } = self.variance;
        let discounted = strike * (-self.rate * maturity).exp();
        let (moneyness, square) = ((self.spot / discounted).ln(), volatility * volatility);
        let integrand = |u: f64| {
            let pole = u * u + 0.25;
            let b = speed - self.correlation * volatility * Complex::new(0.5, u);
            let d = (b * b + square * pole).sqrt();
            let (g, decay) = ((b - d) / (b + d), (-d * maturity).exp());
            let of_level = (b - d) * maturity - 2.0 * ((1.0 - g * decay) / (1.0 - g)).ln();
            let of_start = (b - d) * (1.0 - decay) / (1.0 - g * decay);
            let exponent = (speed * level * of_level + start * of_start) / square;
            (exponent + Complex::new(0.0, u * moneyness)).exp() / pole
        };
        // The trapezoid rule converges geometrically for this even, analytic integrand.
        let tail = (1..10_000_000).map(|k| integrand(SPACING * f64::from(k)));
        let tail: f64 = tail.take_while(|term| term.norm() > 1e-15).map(|term| term.re).sum();
        let integral = SPACING * (0.5 * integrand(0.0).re + tail);
        self.spot - (self.spot * discounted).sqrt() * integral / std::f64::consts::PI
    }
}
