//! The steps of a calibration.

use roughfit_regression::{NonlinearFit, NonlinearLeastSquares};
use roughfit_sde::Sde;

use super::book::Book;
use super::linearised::Linearised;
use super::{Fitted, Free, Quote};
use crate::{Accuracy, Error, Expectation};

/// The sketch's differences span this share of a parameter, to be well above its small leaps.
const DIFFERENCE: f64 = 0.01;
/// Those are wrong by about its square, so they cannot tell closer effects apart.
const DISTINCT: f64 = DIFFERENCE * DIFFERENCE;
/// A fit ends at steps below this share of each parameter.
pub(super) const STEP_TOLERANCE: f64 = 1e-5;
const MAX_ITERATIONS: usize = 40;
/// A shorter share of a step would look like a settled answer.
const LEAST_STRIDE: f64 = 0.25;

pub(super) struct Search<'a> {
    sde: &'a Sde,
    free: &'a [Free],
    quotes: usize,
    solver: NonlinearLeastSquares,
    pub book: Book<'a>,
    /// Of the free parameters.
    pub values: Vec<f64>,
    /// The latest step of Gauss and Newton, and the share of the next that will be taken.
    latest_step: Vec<f64>,
    stride: f64,
}

impl<'a> Search<'a> {
    pub fn new(
        sde: &'a Sde,
        quotes: &'a [Quote],
        free: &'a [Free],
        accuracy: &Accuracy,
    ) -> Result<Self, Error> {
        let mut solver =
            NonlinearLeastSquares::within(free.iter().map(|own| own.bounds.clone()).collect());
        solver.difference = DIFFERENCE;
        solver.tolerance = STEP_TOLERANCE;
        solver.max_iterations = MAX_ITERATIONS;
        let start =
            |own: &Free| Ok(sde.value(&own.name)?.clamp(*own.bounds.start(), *own.bounds.end()));
        Ok(Self {
            sde,
            free,
            quotes: quotes.len(),
            solver,
            book: Book::new(quotes, accuracy),
            values: free.iter().map(start).collect::<Result<_, Error>>()?,
            latest_step: vec![0.0; free.len()],
            stride: 1.0,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.free.iter().map(|own| own.name.as_str())
    }

    pub fn at(&self, values: &[f64]) -> Result<Sde, Error> {
        Ok(self.sde.with_values(&self.names().zip(values.iter().copied()).collect::<Vec<_>>())?)
    }

    /// Fits the sketch, once it has been shifted to any accurate `prices` at the present values.
    pub fn fit_sketch(&mut self, prices: Option<&[Expectation]>) -> Result<NonlinearFit, Error> {
        self.book.fit_sketch_to(&self.at(&self.values)?, prices)?;
        self.solver.fit(&self.values, |values| {
            let misfits = self.at(values).and_then(|sde| self.book.misfits(&sde));
            // An equation that cannot be sampled there is a place to avoid.
            Ok(misfits.unwrap_or_else(|_| vec![f64::NAN; self.quotes]))
        })
    }

    /// The next values. With large misfits such steps may overshoot, so they are halved from each one
    /// that turns back.
    pub fn gauss_newton(&mut self, near: &Linearised) -> Result<Vec<f64>, Error> {
        let step_to = |values: &[f64]| -> Vec<f64> {
            values.iter().zip(&self.values).map(|(a, b)| a - b).collect()
        };
        let best =
            self.solver.fit(&self.values, |values| Ok::<_, Error>(near.after(&step_to(values))))?;
        let step = step_to(&best.parameters);
        if near.are_opposed(&step, &self.latest_step) {
            self.stride = LEAST_STRIDE.max(self.stride / 2.0);
        }
        self.latest_step = step;
        if self.stride == 1.0 {
            return Ok(best.parameters);
        }
        Ok(self
            .values
            .iter()
            .zip(&self.latest_step)
            .map(|(value, step)| value + self.stride * step)
            .collect())
    }

    /// The parameters at their present values. Refuses one whose effect is nothing, or the others'.
    pub fn fitted(&self, near: &Linearised) -> Result<Vec<Fitted>, Error> {
        let mut fitted = Vec::new();
        for (position, name) in self.names().enumerate() {
            let found = near.determination(position)?;
            if found.effect == 0.0 {
                let problem =
                    "moves no price near where the search ended; fix it, or start it elsewhere";
                return Err(Error::name(name, problem));
            }
            if found.own_effect < DISTINCT * found.effect {
                return Err(Error::Undetermined { name: name.to_owned() });
            }
            fitted.push(Fitted {
                name: name.to_owned(),
                value: self.values[position],
                error: found.error,
            });
        }
        Ok(fitted)
    }
}
