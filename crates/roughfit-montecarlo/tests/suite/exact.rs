//! Closed forms.

use std::f64::consts::{PI, SQRT_2};

use num_complex::Complex64;
use roughfit_sde::Sde;

use crate::ito;

pub fn normal_below(x: f64) -> f64 {
    0.5 * libm::erfc(-x / SQRT_2)
}

/// The market of Black, Scholes and Merton, for one year.
#[derive(Clone, Copy)]
pub struct Market {
    pub spot: f64,
    pub rate: f64,
    pub dividend: f64,
    pub volatility: f64,
}

pub type Price = fn(Market) -> f64;

pub const MARKET: Market = Market { spot: 100.0, rate: 0.05, dividend: 0.02, volatility: 0.2 };
pub const CALL: &str = "exp(-r*T)*max(S - 100, 0)";
pub const DIGITAL: &str = "exp(-r*T)*(S > 100)";
pub const DOWN_AND_IN: &str = "exp(-r*T)*max(S - 100, 0)*(min(S) < 90)";

impl Market {
    pub fn sde(self) -> Sde {
        let parameters = [("r", self.rate), ("q", self.dividend), ("v", self.volatility)];
        ito(&["dS = (r - q)*S*dt + v*S*dW"], &[("S", self.spot)], &parameters)
    }

    fn d2(self) -> f64 {
        ((self.spot / 100.0).ln() + self.rate - self.dividend) / self.volatility
            - 0.5 * self.volatility
    }

    pub fn digital(self) -> f64 {
        (-self.rate).exp() * normal_below(self.d2())
    }

    pub fn call(self) -> f64 {
        self.spot * (-self.dividend).exp() * normal_below(self.d2() + self.volatility)
            - 100.0 * self.digital()
    }

    /// By reflection in the barrier.
    pub fn down_and_in(self) -> f64 {
        let power = 2.0 * (self.rate - self.dividend) / self.volatility.powi(2) - 1.0;
        (90.0 / self.spot).powf(power) * Self { spot: 90.0 * 90.0 / self.spot, ..self }.call()
    }

    /// The derivatives of a price by `S`, `v` and `r`.
    pub fn gradient(self, price: Price) -> [f64; 3] {
        let moves: [fn(Self, f64) -> Self; 3] = [
            |own, by| Self { spot: own.spot + by, ..own },
            |own, by| Self { volatility: own.volatility + by, ..own },
            |own, by| Self { rate: own.rate + by, ..own },
        ];
        moves.map(|moved| (price(moved(self, 1e-5)) - price(moved(self, -1e-5))) / 2e-5)
    }
}

/// Heston's `V`, `k`, `m`, `s` and `rho`, with `S = 100` and no interest.
#[derive(Clone, Copy)]
pub struct Heston(pub [f64; 5]);

impl Heston {
    pub const NAMES: [&str; 5] = ["V", "k", "m", "s", "rho"];

    pub fn sde(self) -> Sde {
        let [v, k, m, s, rho] = self.0;
        ito(
            &[
                "dS = r*S*dt + sqrt(V)*S*(rho*dW2 + sqrt(1 - rho^2)*dW1)",
                "dV = k*(m - V)*dt + s*sqrt(V)*dW2",
            ],
            &[("S", 100.0), ("V", v)],
            &[("k", k), ("m", m), ("s", s), ("rho", rho), ("r", 0.0)],
        )
    }

    /// Lewis's integral of the characteristic function, by the midpoint rule.
    pub fn call(self, strike: f64, horizon: f64) -> f64 {
        const WIDTH: f64 = 0.02;
        let [v, k, m, s, rho] = self.0;
        let term = |index: u32| {
            let u = (f64::from(index) + 0.5) * WIDTH;
            let size = u * u + 0.25;
            let drift = k - rho * s * Complex64::new(0.5, u);
            let root = (drift * drift + s * s * size).sqrt();
            let ratio = (drift - root) / (drift + root);
            let decay = (-root * horizon).exp();
            let of_start = (drift - root) * (1.0 - decay) / (1.0 - ratio * decay);
            let of_mean =
                (drift - root) * horizon - 2.0 * ((1.0 - ratio * decay) / (1.0 - ratio)).ln();
            let phase = Complex64::new(0.0, u * (100.0 / strike).ln());
            ((v * of_start + k * m * of_mean) / (s * s) + phase).exp().re / size
        };
        100.0 - (100.0 * strike).sqrt() / PI * WIDTH * (0..30_000).map(term).sum::<f64>()
    }

    pub fn digital(self, strike: f64, horizon: f64) -> f64 {
        (self.call(strike - 1e-3, horizon) - self.call(strike + 1e-3, horizon)) / 2e-3
    }
}

#[test]
fn the_closed_forms_give_published_values() {
    assert!((MARKET.down_and_in() - 1.64005).abs() < 1e-5);
    assert!((Heston([0.04, 0.5, 0.04, 1.0, -0.9]).call(100.0, 10.0) - 13.084670).abs() < 1e-5);
}
