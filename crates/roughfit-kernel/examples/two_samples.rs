//! Tests whether sines and cosines with random frequencies come from one law.

use roughfit_kernel::{Batch, Comparison, Error};

fn waves(wave: fn(f64) -> f64) -> Result<Batch, Error> {
    let frequencies = (0..20).map(|path| 2.0 + f64::from(path * 7 % 20) / 5.0);
    let values =
        frequencies.flat_map(|rate| (0..50).map(move |step| wave(rate * f64::from(step) / 50.0)));
    Ok(Batch::equal(values.collect(), 50, 1)?)
}

fn main() -> Result<(), Error> {
    let test = Comparison::default().test(waves(f64::sin)?.view(), waves(f64::cos)?.view())?;
    println!("{test:?}");
    Ok(())
}
