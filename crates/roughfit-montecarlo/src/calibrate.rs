//! Fitting parameters to prices.
//!
//! Least squares runs on a sketch of the prices: few paths, on a coarse grid, with fixed noise. The
//! sketch is then shifted to agree with accurate prices at its answer, and fitted again, until the
//! answer stays put. This is output space mapping (Bandler and others, 2004), and it needs only a few
//! accurate runs.

mod book;

use std::ops::RangeInclusive;

use roughfit_regression::{LeastSquares, Matrix, NonlinearFit, NonlinearLeastSquares};
use roughfit_sde::Sde;

use self::book::Book;
use crate::{Accuracy, Error, Expectation, Note};

/// The sketch's differences span this share of a parameter, to be well above its small leaps.
const DIFFERENCE: f64 = 0.01;
/// A fit of the sketch ends at steps below this share of each parameter.
const STEP_TOLERANCE: f64 = 1e-5;
/// Those differences are wrong by about their square, so they cannot tell closer effects apart.
const DISTINCT: f64 = DIFFERENCE * DIFFERENCE;
const MAX_ITERATIONS: usize = 40;
/// The answer has settled once a round moves it by this share of its error. Chance moves it about half that.
const SETTLED: f64 = 0.25;
const MAX_ROUNDS: usize = 12;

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
    /// Each parameter that ended on a bound.
    pub notes: Vec<Note>,
}

/// Minimises `sum of weight (model's price - quoted price)^2` over the `free` parameters, within their
/// bounds. It finds a local minimum. The `accuracy` is that of each price.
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
    let mut solver =
        NonlinearLeastSquares::within(free.iter().map(|own| own.bounds.clone()).collect());
    solver.difference = DIFFERENCE;
    solver.tolerance = STEP_TOLERANCE;
    solver.max_iterations = MAX_ITERATIONS;
    let at = |values: &[f64]| {
        let named: Vec<(&str, f64)> =
            names.iter().map(String::as_str).zip(values.iter().copied()).collect();
        sde.with_values(&named)
    };
    let start =
        |own: &Free| Ok(sde.value(&own.name)?.clamp(*own.bounds.start(), *own.bounds.end()));
    let mut values = free.iter().map(start).collect::<Result<Vec<f64>, Error>>()?;

    let mut book = Book::new(quotes, accuracy);
    let mut prices: Option<Vec<Expectation>> = None;
    for _ in 0..MAX_ROUNDS {
        let here = at(&values)?;
        book.fit_sketch_to(&here, prices.as_deref())?;
        let fit = solver.fit(&values, |values| {
            let misfits = at(values).map_err(Error::from).and_then(|sde| book.misfits(&sde));
            // An equation that cannot be sampled there is a place to avoid.
            Ok::<_, Error>(misfits.unwrap_or_else(|_| vec![f64::NAN; quotes.len()]))
        })?;
        if let Some(prices) = prices {
            let parameters = fitted(free, &values, &fit, &book.weighted_errors(&prices))?;
            let has_stayed = |(own, new): (&Fitted, &f64)| {
                (new - own.value).abs() <= (SETTLED * own.error).max(STEP_TOLERANCE * new.abs())
            };
            if parameters.iter().zip(&fit.parameters).all(has_stayed) {
                check_determined(free, &fit, &parameters)?;
                return Ok(Calibration {
                    sde: here,
                    parameters,
                    prices,
                    notes: at_bounds(free, &values),
                });
            }
        }
        values = fit.parameters;
        prices = Some(book.prices(&at(&values)?)?);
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

/// The parameters at `values`, given a `fit` from there. Each price's error moves them by its column of
/// the Jacobian's pseudo-inverse.
fn fitted(
    free: &[Free],
    values: &[f64],
    fit: &NonlinearFit,
    errors: &[f64],
) -> Result<Vec<Fitted>, Error> {
    let mut diagonal = vec![0.0; errors.len() * errors.len()];
    for (quote, &error) in errors.iter().enumerate() {
        diagonal[quote * errors.len() + quote] = error;
    }
    let jacobian = Matrix::new(&fit.jacobian, free.len())?;
    let moves =
        LeastSquares { intercept: false }.fit(jacobian, Matrix::new(&diagonal, errors.len())?)?;
    let of_parameter = |(position, own): (usize, &Free)| {
        let by_quote = moves.model.coefficients().iter().skip(position).step_by(free.len());
        let value = values[position];
        Fitted { name: own.name.clone(), value, error: by_quote.map(|own| own.abs()).sum() }
    };
    Ok(free.iter().enumerate().map(of_parameter).collect())
}

fn at_bounds(free: &[Free], values: &[f64]) -> Vec<Note> {
    let is_at_bound =
        |(own, value): &(&Free, &f64)| [own.bounds.start(), own.bounds.end()].contains(value);
    let note = |(own, &bound): (&Free, &f64)| Note::AtBound { name: own.name.clone(), bound };
    free.iter().zip(values).filter(is_at_bound).map(note).collect()
}

/// Refuses a fit that other values would match as well.
fn check_determined(free: &[Free], fit: &NonlinearFit, fitted: &[Fitted]) -> Result<(), Error> {
    for (position, own) in free.iter().enumerate() {
        if fit.slopes(position).all(|slope| slope == 0.0) {
            let problem =
                "moves no price near where the search ended; fix it, or start it elsewhere";
            return Err(Error::name(&own.name, problem));
        }
    }
    for (position, (own, fitted)) in free.iter().zip(fitted).enumerate() {
        let is_loose = fitted.error > own.bounds.end() - own.bounds.start();
        if is_loose || unexplained_share(fit, position)? < DISTINCT {
            return Err(Error::Undetermined { name: own.name.clone() });
        }
    }
    Ok(())
}

/// The share of one parameter's effect on the prices that the others cannot mimic.
fn unexplained_share(fit: &NonlinearFit, parameter: usize) -> Result<f64, Error> {
    let count = fit.parameters.len();
    let own: Vec<f64> = fit.slopes(parameter).collect();
    let mut others = fit.jacobian.clone();
    others.iter_mut().skip(parameter).step_by(count).for_each(|slope| *slope = 0.0);
    let others = Matrix::new(&others, count)?;
    let mimicked = LeastSquares { intercept: false }
        .fit(others, Matrix::column(&own))?
        .model
        .predict(others)?;
    let left: f64 = own.iter().zip(mimicked).map(|(own, mimicked)| (own - mimicked).powi(2)).sum();
    Ok((left / own.iter().map(|own| own * own).sum::<f64>()).sqrt())
}
