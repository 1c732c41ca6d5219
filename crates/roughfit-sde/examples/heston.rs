//! Prices a call in Heston's model by simulation, beside its exact price.

use roughfit_sde::models::{Cir, Heston};
use roughfit_sde::{Error, Settings, Simulator};

fn main() -> Result<(), Error> {
    const PATHS: usize = 200_000;
    let variance = Cir { start: 0.04, speed: 1.5, level: 0.04, volatility: 0.5 };
    let model = Heston { spot: 100.0, rate: 0.0, variance, correlation: -0.7 };
    let run = Simulator::new(&model.sde()?, &Settings::new(1.0, 250))?.run(0..PATHS)?;
    let payoffs = run.terminal.chunks(2).map(|state| (state[0] - 100.0).max(0.0));
    println!("{:?}", run.tally());
    println!("simulated {:.3}", payoffs.sum::<f64>() / PATHS as f64);
    println!("exact     {:.3}", model.call_price(100.0, 1.0));
    Ok(())
}
