//! The misfits near one point, and how their errors move the best parameters.

use roughfit_regression::{LeastSquares, Matrix};

use crate::Error;

/// The model misfits the quotes if it is this many times as far from them as its errors explain.
const MISFIT: f64 = 3.0;

/// All are weighted.
#[derive(Default)]
pub(super) struct Linearised {
    pub misfits: Vec<f64>,
    pub errors: Vec<f64>,
    /// Both as (quote, parameter). The second is empty if the first is the sketch's.
    pub jacobian: Vec<f64>,
    pub jacobian_errors: Vec<f64>,
}

/// How well the prices determine one parameter.
pub(super) struct Determination {
    /// The most by which the errors could move it.
    pub error: f64,
    /// The size of its effect on the prices.
    pub effect: f64,
    /// The size of the part of that which the others cannot mimic.
    pub own_effect: f64,
}

impl Linearised {
    pub fn is_misfit(&self) -> bool {
        norm(&self.misfits) > MISFIT * norm(&self.errors)
    }

    /// Whether some parameter moves no price.
    pub fn has_idle_parameter(&self) -> bool {
        let count = self.parameters();
        (0..count).any(|parameter| {
            self.jacobian.iter().skip(parameter).step_by(count).all(|&slope| slope == 0.0)
        })
    }

    fn parameters(&self) -> usize {
        self.jacobian.len() / self.misfits.len()
    }

    /// The misfits after a `step` in the parameters.
    pub fn after(&self, step: &[f64]) -> Vec<f64> {
        let rows = self.misfits.iter().zip(self.jacobian.chunks(step.len()));
        rows.map(|(misfit, slopes)| misfit + dot(slopes, step)).collect()
    }

    /// Whether two steps move the prices in opposite directions.
    pub fn are_opposed(&self, first: &[f64], second: &[f64]) -> bool {
        let rows = self.jacobian.chunks(first.len());
        rows.map(|slopes| dot(slopes, first) * dot(slopes, second)).sum::<f64>() < 0.0
    }

    /// Write the parameter's column of `J` as `J c + u`, where `c` leaves that column out and `u` is
    /// least. Its row of the pseudo-inverse is then `u / |u|^2` (Frisch and Waugh, 1933), which carries
    /// the prices' errors. Its row of `(J^T J)^-1` is `(e - c) / |u|^2`, which carries those of `J^T r`.
    pub fn determination(&self, parameter: usize) -> Result<Determination, Error> {
        let count = self.parameters();
        let column: Vec<f64> =
            self.jacobian.iter().copied().skip(parameter).step_by(count).collect();
        let mut others = self.jacobian.clone();
        for slope in others.iter_mut().skip(parameter).step_by(count) {
            *slope = 0.0;
        }
        let others = Matrix::new(&others, count)?;
        let mimic = LeastSquares { intercept: false }.fit(others, Matrix::column(&column))?.model;
        let own: Vec<f64> = column.iter().zip(mimic.predict(others)?).map(|(a, b)| a - b).collect();

        let of_prices: f64 =
            own.iter().zip(&self.errors).map(|(own, error)| own.abs() * error).sum();
        let mut direction: Vec<f64> = mimic.coefficients().iter().map(|c| c.abs()).collect();
        direction[parameter] = 1.0;
        let by_quote = self.jacobian_errors.chunks(count).zip(&self.misfits);
        let of_slopes: Vec<f64> =
            by_quote.map(|(errors, misfit)| misfit * dot(errors, &direction)).collect();
        Ok(Determination {
            error: (of_prices + norm(&of_slopes)) / dot(&own, &own),
            effect: norm(&column),
            own_effect: norm(&own),
        })
    }
}

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(a, b)| a * b).sum()
}

fn norm(values: &[f64]) -> f64 {
    dot(values, values).sqrt()
}
