//! Values from the literature.

use roughfit_sde::{Calculus, Definition, Jump, Volterra};

use crate::exact::{DOWN_AND_IN, Heston, MARKET, normal_below};
use crate::{check, ito, one};

#[test]
fn heston_as_in_lewis() {
    let sde = Heston([0.04, 4.0, 0.25, 1.0, -0.5]).sde().with_values(&[("r", -0.01)]).unwrap();
    for (strike, price) in [(80, 26.774759), (100, 16.070155), (120, 9.024913)] {
        check(&sde, &format!("exp(-0.01)*max(S - {strike}, 0)"), 1.0, 0.02, price);
    }
}

#[test]
fn heston_far_from_fellers_condition_as_in_andersen() {
    let sde = Heston([0.04, 0.5, 0.04, 1.0, -0.9]).sde();
    check(&sde, "max(S - 100, 0)", 10.0, 0.1, 13.084670);
    check(&sde, "max(S - 140, 0)", 10.0, 0.02, 0.295774);
}

#[test]
fn mertons_series() {
    let equation =
        "dS = (0.05 - 0.1*(exp(-0.9 + 0.45^2/2) - 1))*S*dt + 0.15*S*dW + S*(exp(J) - 1)*dN";
    let crash = Jump::new("0.1").size("J", "normal(-0.9, 0.45)");
    let sde = Definition::new(&[equation], Calculus::Ito).start("S", 100.0).jump("N", crash);
    check(&sde.build().unwrap(), "exp(-0.05*T)*max(S - 100, 0)", 0.25, 0.001, 4.391246);
}

#[test]
fn rough_bergomi_as_in_mccrickerd_and_pakkanen() {
    let sde = Definition::new(&["dS = 0.235*exp(0.95*Z - 0.9025*t^0.14)*S*dW1"], Calculus::Ito)
        .start("S", 1.0)
        .volterra("Z", Volterra::new("W2", 0.07));
    let sde = sde.build().unwrap().with_correlation(&[[1.0, -0.9], [-0.9, 1.0]]).unwrap();
    let found = one(&sde, "max(S - 1, 0)", 0.25, &[], 5e-4);
    // Their implied volatility is good to about 0.0015.
    let price = |volatility: f64| 2.0 * normal_below(0.25 * volatility) - 1.0;
    assert!(found.value + found.error > price(0.2046) && found.value - found.error < price(0.2076));
}

#[test]
fn a_continuous_asian_and_a_barrier() {
    let sde = ito(&["dS = 0.05*S*dt + 0.5*S*dW"], &[("S", 2.0)], &[]);
    check(&sde, "exp(-0.05*T)*max(mean(S) - 2, 0)", 1.0, 5e-5, 0.246416);
    check(&MARKET.sde(), DOWN_AND_IN, 1.0, 5e-4, 1.64005);
}
