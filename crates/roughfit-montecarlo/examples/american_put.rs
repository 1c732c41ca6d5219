//! Prices a European put with its delta, and then bounds the price of the American one.

use roughfit_montecarlo::{Accuracy, Dates, Error, Stopping, expect, stop};
use roughfit_sde::{Calculus, Sde};

fn main() -> Result<(), Error> {
    let sde = Sde::parse(&["dS = 0.06*S*dt + 0.2*S*dW"], Calculus::Ito, &[("S", 36.0)], &[])?;
    let put = "exp(-0.06*t)*max(40 - S, 0)";

    let european = &expect(&sde, &[put], 1.0, &["S"], &Accuracy::within(1e-4))?[0];
    println!("European {:.4} +- {:.4}", european.value, european.error);
    println!("its delta {:.4}", european.gradient[0].value);

    let american = stop(&sde, put, &Stopping::new(1.0, Dates::Even(50)))?;
    println!("American {:.3} to {:.3} +- {:.3}", american.lower, american.upper, american.error);
    Ok(())
}
