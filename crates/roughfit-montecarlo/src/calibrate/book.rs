//! The model's prices for a set of quotes: accurate ones, and a quick sketch.

use roughfit_sde::{Output, Sampler, Sampling, Sde, Tally};

use super::Quote;
use super::linearised::Linearised;
use crate::parallel::in_parallel;
use crate::{Accuracy, Error, Expectation, expect};

/// The sketch takes so many paths, in so many parts for the threads.
const SKETCH_PATHS: usize = 8192;
const SKETCH_PARTS: usize = 8;
/// It extrapolates from this halving of the coarsest grid, and the one before.
const SKETCH_LEVEL: u32 = 2;

/// The quotes with one horizon, which share their paths.
struct Maturity<'a> {
    sampling: Sampling,
    positions: Vec<usize>,
    formulas: Vec<&'a str>,
}

pub(super) struct Book<'a> {
    quotes: &'a [Quote],
    accuracy: Accuracy,
    maturities: Vec<Maturity<'a>>,
    /// What is added to the sketch of each price.
    shifts: Vec<f64>,
}

impl<'a> Book<'a> {
    pub fn new(quotes: &'a [Quote], accuracy: &Accuracy) -> Self {
        let mut maturities: Vec<Maturity<'a>> = Vec::new();
        for (position, quote) in quotes.iter().enumerate() {
            let known = maturities.iter().position(|own| own.sampling.horizon == quote.horizon);
            let place = known.unwrap_or(maturities.len());
            if known.is_none() {
                let mut sampling = Sampling::new(quote.horizon);
                sampling.seed = accuracy.seed;
                maturities.push(Maturity { sampling, positions: Vec::new(), formulas: Vec::new() });
            }
            maturities[place].positions.push(position);
            maturities[place].formulas.push(&quote.formula);
        }
        Self { quotes, accuracy: *accuracy, maturities, shifts: vec![0.0; quotes.len()] }
    }

    /// The accurate prices.
    pub fn prices(&self, sde: &Sde, wrt: &[&str]) -> Result<Vec<Expectation>, Error> {
        self.by_maturity(|own| {
            expect(sde, &own.formulas, own.sampling.horizon, wrt, &self.accuracy)
        })
    }

    /// Fixes the sketch's grids at those that suit an equation, and shifts it to its `prices`.
    pub fn fit_sketch_to(
        &mut self,
        sde: &Sde,
        prices: Option<&[Expectation]>,
    ) -> Result<(), Error> {
        for Maturity { sampling, formulas, .. } in &mut self.maturities {
            sampling.steps = None;
            sampling.steps = Some(Sampler::new(sde, formulas, sampling)?.steps());
        }
        let sketch = self.by_maturity(|own| own.sketch(sde))?;
        if let Some(prices) = prices {
            self.shifts = prices.iter().zip(sketch).map(|(price, own)| price.value - own).collect();
        }
        Ok(())
    }

    /// The weighted distance of the sketch from each quote.
    pub fn misfits(&self, sde: &Sde) -> Result<Vec<f64>, Error> {
        let sketch = self.by_maturity(|own| own.sketch(sde))?;
        let shifted = sketch.into_iter().zip(&self.shifts).map(|(own, shift)| own + shift);
        Ok(shifted
            .zip(self.quotes)
            .map(|(own, quote)| quote.weight.sqrt() * (own - quote.price))
            .collect())
    }

    /// What some accurate `prices` say of the misfits nearby. Their gradients may be missing.
    pub fn linearised(&self, prices: &[Expectation]) -> Linearised {
        let mut all = Linearised::default();
        for (price, quote) in prices.iter().zip(self.quotes) {
            let root = quote.weight.sqrt();
            all.misfits.push(root * (price.value - quote.price));
            all.errors.push(root * price.error);
            all.jacobian.extend(price.gradient.iter().map(|own| root * own.value));
            all.jacobian_errors.extend(price.gradient.iter().map(|own| root * own.error));
        }
        all
    }

    /// Each maturity's results, in the order of the quotes.
    fn by_maturity<T>(
        &self,
        results: impl Fn(&Maturity<'a>) -> Result<Vec<T>, Error>,
    ) -> Result<Vec<T>, Error> {
        let mut placed = Vec::new();
        for maturity in &self.maturities {
            placed.extend(maturity.positions.iter().zip(results(maturity)?));
        }
        placed.sort_by_key(|&(position, _)| position);
        Ok(placed.into_iter().map(|(_, result)| result).collect())
    }
}

impl Maturity<'_> {
    fn sketch(&self, sde: &Sde) -> Result<Vec<f64>, Error> {
        let level = Sampler::new(sde, &self.formulas, &self.sampling)?.level(SKETCH_LEVEL)?;
        let size = SKETCH_PATHS / SKETCH_PARTS;
        let parts = in_parallel(0..SKETCH_PARTS, |part| {
            let mut sums = vec![0.0; self.formulas.len()];
            let tally = level.sample(part * size..(part + 1) * size, &[Vec::new()], |sample| {
                for (formula, sum) in sums.iter_mut().enumerate() {
                    let output = Output::Value { formula };
                    let coarse = sample.coarse(0, output).unwrap_or_default();
                    *sum += 2.0 * sample.fine(0, output).iter().sum::<f64>()
                        - coarse.iter().sum::<f64>();
                }
            })?;
            Ok((tally, sums))
        })?;

        let mut all = Tally::default();
        let mut means = vec![0.0; self.formulas.len()];
        for (tally, sums) in parts {
            all += tally;
            for (mean, sum) in means.iter_mut().zip(sums) {
                *mean += sum / SKETCH_PATHS as f64;
            }
        }
        Error::check_paths(all)?;
        match means.iter().position(|mean| !mean.is_finite()) {
            Some(formula) => Err(Error::Undefined { formula: self.formulas[formula].to_owned() }),
            None => Ok(means),
        }
    }
}
