//! Fitting parameters to prices.
//!
//! Least squares runs on a sketch of the prices: few paths, on a coarse grid, with fixed noise. The
//! sketch is then shifted to agree with accurate prices at its answer, and fitted again, until the
//! answer stays put. This is output space mapping (Bandler and others, 2004), and it needs only a few
//! accurate runs.
//!
//! Where the model cannot match the quotes, the answer also depends on the prices' slopes, and the
//! sketch's are too rough. Steps of Gauss and Newton with accurate gradients then finish the fit.

mod book;
mod linearised;
mod search;

use std::ops::RangeInclusive;

use roughfit_sde::Sde;

use self::search::{STEP_TOLERANCE, Search};
use crate::{Accuracy, Error, Expectation, Note};

/// The answer has settled once a round moves it by this share of its error. Chance moves it about half that.
const SETTLED: f64 = 0.25;
/// The rounds in all, and the most for which a misfit may still be the sketch's own.
const MAX_ROUNDS: usize = 20;
const SKETCH_ROUNDS: usize = 4;
/// It is spent many times over, so it is less than that of one expectation.
const BUDGET_WITHOUT_TOLERANCE: f64 = 1.5;

/// A price to match.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quote {
    /// What [`expect`](crate::expect) should give the price for.
    pub formula: String,
    /// That formula's horizon.
    pub horizon: f64,
    /// The price.
    pub price: f64,
    /// What its squared misfit is multiplied by.
    pub weight: f64,
}

impl Quote {
    /// With a weight of 1.
    pub fn new(formula: &str, horizon: f64, price: f64) -> Self {
        Self { formula: formula.to_owned(), horizon, price, weight: 1.0 }
    }
}

/// A parameter or a start to fit. The search begins at its value in the equation, or at the nearer
/// bound.
#[derive(Clone, Debug, PartialEq)]
pub struct Free {
    name: String,
    bounds: RangeInclusive<f64>,
}

impl Free {
    /// A bound may be infinite.
    pub fn new(name: &str, bounds: RangeInclusive<f64>) -> Self {
        Self { name: name.to_owned(), bounds }
    }
}

/// A fitted parameter or start.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Fitted {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: f64,
    /// The most by which the errors of the model's prices could move it. The quotes count as exact.
    pub error: f64,
}

/// The result of [`calibrate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Calibration {
    /// The equation, with the fitted values.
    pub sde: Sde,
    /// In the order in which they were freed.
    pub parameters: Vec<Fitted>,
    /// That equation's price for each quote.
    pub prices: Vec<Expectation>,
    /// Each parameter that ended on a bound, and the notes of the prices.
    pub notes: Vec<Note>,
}

/// Minimises `sum of weight (model's price - quoted price)^2` over the `free` parameters, within their
/// bounds. It finds a local minimum. The `accuracy` is that of each price, and its budget is for each
/// horizon in each round. Without a tolerance, that is 1.5 seconds by default.
///
/// ```
/// use roughfit_montecarlo::{Accuracy, Free, Quote, calibrate};
/// use roughfit_sde::{Calculus, Sde};
///
/// let sde = Sde::parse(&["dS = v*S*dW"], Calculus::Ito, &[("S", 100.0)], &[("v", 0.5)])?;
/// let quotes = [Quote::new("max(S - 100, 0)", 1.0, 7.965567)];
/// let fit = calibrate(&sde, &quotes, &[Free::new("v", 0.01..=2.0)], &Accuracy::default())?;
/// assert!((fit.parameters[0].value - 0.2).abs() < 1e-3);
/// # Ok::<(), roughfit_montecarlo::Error>(())
/// ```
pub fn calibrate(
    sde: &Sde,
    quotes: &[Quote],
    free: &[Free],
    accuracy: &Accuracy,
) -> Result<Calibration, Error> {
    let names: Vec<String> = free.iter().map(|free| free.name.clone()).collect();
    Error::check_names(sde, "free", &names)?;
    check(quotes, free, accuracy)?;
    let mut accuracy = *accuracy;
    if accuracy.tolerance.is_none() {
        accuracy.budget = accuracy.budget.or(Some(BUDGET_WITHOUT_TOLERANCE));
    }
    let mut search = Search::new(sde, quotes, free, &accuracy)?;
    search.values = search.fit_sketch(None)?.parameters;

    let mut is_exact = false;
    for round in 0..MAX_ROUNDS {
        let here = search.at(&search.values)?;
        let wrt: Vec<&str> = if is_exact { search.names().collect() } else { Vec::new() };
        let prices = search.book.prices(&here, &wrt)?;
        let mut near = search.book.linearised(&prices);
        let next = if is_exact {
            search.gauss_newton(&near)?
        } else {
            let fit = search.fit_sketch(Some(&prices))?;
            near.jacobian = fit.jacobian;
            fit.parameters
        };
        if !is_exact && near.has_idle_parameter() {
            // The sketch has too few paths to see a rare event.
            is_exact = true;
            continue;
        }
        let parameters = search.fitted(&near)?;
        let has_stayed = |(own, new): (&Fitted, &f64)| {
            (new - own.value).abs() <= (SETTLED * own.error).max(STEP_TOLERANCE * new.abs())
        };
        let has_settled = parameters.iter().zip(&next).all(has_stayed);
        if has_settled && (is_exact || !near.is_misfit()) {
            check_determined(free, &parameters)?;
            let mut notes = at_bounds(free, &search.values);
            notes.extend(prices.iter().flat_map(|price| price.notes.clone()));
            // Only some fits take gradients, so none shows them.
            let prices =
                prices.into_iter().map(|own| Expectation { gradient: Vec::new(), ..own }).collect();
            return Ok(Calibration { sde: here, parameters, prices, notes });
        }
        is_exact |= near.is_misfit() && (has_settled || round >= SKETCH_ROUNDS);
        search.values = next;
    }
    Err(Error::Unsettled)
}

fn check(quotes: &[Quote], free: &[Free], accuracy: &Accuracy) -> Result<(), Error> {
    accuracy.check()?;
    Error::require(!free.is_empty(), "the number of free parameters", "at least 1", 0.0)?;
    let allowed = "at least that of the free parameters";
    Error::require(
        quotes.len() >= free.len(),
        "the number of prices",
        allowed,
        quotes.len() as f64,
    )?;
    for &Quote { price, weight, .. } in quotes {
        Error::require(price.is_finite(), "each price", "finite", price)?;
        Error::require(
            weight.is_finite() && weight >= 0.0,
            "each weight",
            "finite and not negative",
            weight,
        )?;
    }
    match free.iter().find(|own| own.bounds.is_empty() || own.bounds.start() == own.bounds.end()) {
        Some(own) => Err(Error::name(&own.name, "must have a lower bound below its upper one")),
        None => Ok(()),
    }
}

fn at_bounds(free: &[Free], values: &[f64]) -> Vec<Note> {
    let is_at_bound =
        |(own, value): &(&Free, &f64)| [own.bounds.start(), own.bounds.end()].contains(value);
    let note = |(own, &bound): (&Free, &f64)| Note::AtBound { name: own.name.clone(), bound };
    free.iter().zip(values).filter(is_at_bound).map(note).collect()
}

/// Refuses a fit that any value within some parameter's bounds would match as well.
fn check_determined(free: &[Free], fitted: &[Fitted]) -> Result<(), Error> {
    for (own, fitted) in free.iter().zip(fitted) {
        if fitted.error >= own.bounds.end() - own.bounds.start() {
            return Err(Error::Undetermined { name: own.name.clone() });
        }
    }
    Ok(())
}
