//! Least squares of residuals that are not linear in their parameters, within bounds.
//!
//! This is the method of Levenberg and Marquardt with Moré's scaling (1978). A parameter that presses
//! on a bound is held there for the step. The `levenberg-marquardt` crate has no bounds.

use std::ops::RangeInclusive;

use crate::{Error, LeastSquares, Matrix};

/// The damping starts here, falls by this factor after a step that helps, and rises after any other.
const FIRST_DAMPING: f64 = 1e-2;
const DAMPING_FACTOR: f64 = 4.0;
/// Beyond this damping, a step is too short to matter.
const MAX_DAMPING: f64 = 1e10;
/// Residuals are often flat by a bound, and a step that leapt there could not return. So a step goes at
/// most this share of the way, until the bound is within this share of the parameter's size.
const TOWARDS_BOUND: f64 = 0.7;
const NEAR_BOUND: f64 = 0.1;
/// A parameter's size counts as at least this share of its start's.
const LEAST_SIZE: f64 = 0.1;

/// Minimises `sum over i of r_i(x)^2` over a box, from a start. It finds a local minimum.
///
/// ```
/// use roughfit_regression::{Error, NonlinearLeastSquares};
///
/// let solver = NonlinearLeastSquares::within(vec![-2.0..=0.5, -2.0..=2.0]);
/// let rosenbrock = |x: &[f64]| Ok::<_, Error>(vec![10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]);
/// let fit = solver.fit(&[-1.2, 1.0], rosenbrock)?;
/// assert!(fit.parameters[0] == 0.5 && (fit.parameters[1] - 0.25).abs() < 1e-6);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NonlinearLeastSquares {
    /// For each parameter. An end may be infinite.
    pub bounds: Vec<RangeInclusive<f64>>,
    /// Derivatives are central differences over this share of a parameter's size. By default, 1e-6.
    pub difference: f64,
    /// It ends once a step moves no parameter by more than this share of its size. By default, 1e-10.
    pub tolerance: f64,
    /// By default, 200.
    pub max_iterations: usize,
}

/// Where [`NonlinearLeastSquares`] ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NonlinearFit {
    /// The best that were found.
    pub parameters: Vec<f64>,
    /// The residuals there.
    pub residuals: Vec<f64>,
    /// Their derivatives before the last step, as (residual, parameter).
    pub jacobian: Vec<f64>,
    /// False if the iterations ran out first.
    pub has_converged: bool,
}

impl NonlinearLeastSquares {
    /// With the default settings.
    pub fn within(bounds: Vec<RangeInclusive<f64>>) -> Self {
        Self { bounds, difference: 1e-6, tolerance: 1e-10, max_iterations: 200 }
    }

    /// Starts from the point of the box that is nearest to `start`. Where `residuals` are not defined,
    /// they should be NaN: such points are avoided. An error from them ends the fit.
    pub fn fit<E: From<Error>>(
        &self,
        start: &[f64],
        mut residuals: impl FnMut(&[f64]) -> Result<Vec<f64>, E>,
    ) -> Result<NonlinearFit, E> {
        self.check(start)?;
        let parameters = self.clamped(start.iter().copied());
        let least_sizes = self.least_sizes(&parameters);
        let first = residuals(&parameters)?;
        Error::check_rows(1, first.len())?;
        Matrix::column(&first).check_finite("residuals at the start")?;
        let rows = first.len();
        let mut residuals = |parameters: &[f64]| -> Result<Vec<f64>, E> {
            let values = residuals(parameters)?;
            Error::check_count("residuals", rows, values.len())?;
            Ok(values)
        };

        let mut fit = NonlinearFit {
            parameters,
            residuals: first,
            jacobian: Vec::new(),
            has_converged: false,
        };
        let mut damping = FIRST_DAMPING;
        let mut norms = vec![0.0_f64; start.len()];
        for _ in 0..self.max_iterations {
            let sizes: Vec<f64> = fit
                .parameters
                .iter()
                .zip(&least_sizes)
                .map(|(x, least)| x.abs().max(*least))
                .collect();
            fit.jacobian = self.jacobian(&fit, &sizes, &mut residuals)?;
            for (parameter, norm) in norms.iter_mut().enumerate() {
                *norm = norm.max(sum_of_squares(fit.slopes(parameter)).sqrt());
            }
            loop {
                let trial = self.step(&fit, &norms, &sizes, damping)?;
                let mut moves = trial.iter().zip(&fit.parameters).zip(&sizes);
                let is_short =
                    moves.all(|((new, old), size)| (new - old).abs() <= self.tolerance * size);
                if is_short || damping > MAX_DAMPING {
                    fit.has_converged = true;
                    return Ok(fit);
                }
                let there = residuals(&trial)?;
                if sum_of_squares(there.iter().copied())
                    < sum_of_squares(fit.residuals.iter().copied())
                {
                    fit.parameters = trial;
                    fit.residuals = there;
                    damping /= DAMPING_FACTOR;
                    break;
                }
                damping *= DAMPING_FACTOR;
            }
        }
        Ok(fit)
    }

    fn check(&self, start: &[f64]) -> Result<(), Error> {
        Error::check_count("bounds, one for each parameter", start.len(), self.bounds.len())?;
        Matrix::column(start).check_finite("starting parameters")?;
        let refuse = |setting, allowed, value| Err(Error::Setting { setting, allowed, value });
        if start.is_empty() {
            return refuse("the number of parameters", "at least 1", 0.0);
        }
        for bound in &self.bounds {
            if bound.is_empty() || bound.start() == bound.end() {
                return refuse("each upper bound", "above its lower one", *bound.end());
            }
        }
        if !(self.difference > 0.0 && self.difference.is_finite()) {
            return refuse("the difference", "positive and finite", self.difference);
        }
        Ok(())
    }

    fn clamped(&self, point: impl Iterator<Item = f64>) -> Vec<f64> {
        point.zip(&self.bounds).map(|(x, bound)| x.clamp(*bound.start(), *bound.end())).collect()
    }

    /// A start of 0 says nothing of its parameter's size, but the bounds may.
    fn least_sizes(&self, start: &[f64]) -> Vec<f64> {
        let least = |(&x, bound): (&f64, &RangeInclusive<f64>)| {
            let width = bound.end() - bound.start();
            LEAST_SIZE * if x == 0.0 { width.min(1.0) } else { x.abs() }
        };
        start.iter().zip(&self.bounds).map(least).collect()
    }

    /// A difference is one-sided at a bound, and beside a point where the residuals are not defined.
    fn jacobian<E>(
        &self,
        fit: &NonlinearFit,
        sizes: &[f64],
        residuals: &mut impl FnMut(&[f64]) -> Result<Vec<f64>, E>,
    ) -> Result<Vec<f64>, E> {
        let count = sizes.len();
        let mut jacobian = vec![0.0; fit.residuals.len() * count];
        for (parameter, bound) in self.bounds.iter().enumerate() {
            let here = fit.parameters[parameter];
            let mut probe = |direction: f64| -> Result<(f64, Vec<f64>), E> {
                let mut point = fit.parameters.clone();
                let shifted = here + direction * self.difference * sizes[parameter];
                point[parameter] = shifted.clamp(*bound.start(), *bound.end());
                if point[parameter] != here {
                    let there = residuals(&point)?;
                    if there.iter().all(|residual| residual.is_finite()) {
                        return Ok((point[parameter], there));
                    }
                }
                Ok((here, fit.residuals.clone()))
            };
            let (low, below) = probe(-1.0)?;
            let (high, above) = probe(1.0)?;
            if high > low {
                for (row, (above, below)) in above.iter().zip(below).enumerate() {
                    jacobian[row * count + parameter] = (above - below) / (high - low);
                }
            }
        }
        Ok(jacobian)
    }

    /// The point that minimises `|r + J step|^2 + damping |norms * step|^2`, moved into the box.
    fn step(
        &self,
        fit: &NonlinearFit,
        norms: &[f64],
        sizes: &[f64],
        damping: f64,
    ) -> Result<Vec<f64>, Error> {
        let count = norms.len();
        let rows = fit.residuals.len();
        let mut system = vec![0.0; (rows + count) * count];
        for (parameter, bound) in self.bounds.iter().enumerate() {
            let ascent: f64 = fit.slopes(parameter).zip(&fit.residuals).map(|(a, b)| a * b).sum();
            let blocking = if ascent > 0.0 { bound.start() } else { bound.end() };
            if fit.parameters[parameter] != *blocking {
                for (row, slope) in fit.slopes(parameter).enumerate() {
                    system[row * count + parameter] = slope;
                }
                system[(rows + parameter) * count + parameter] = damping.sqrt() * norms[parameter];
            }
        }
        let mut targets = fit.residuals.clone();
        targets.resize(rows + count, 0.0);
        let solver = LeastSquares { intercept: false };
        let back = solver.fit(Matrix::new(&system, count)?, Matrix::column(&targets))?.model;
        let moved = |parameter: usize| {
            let here = fit.parameters[parameter];
            let reach = |bound: f64| {
                let is_near = (bound - here).abs() <= NEAR_BOUND * sizes[parameter];
                if is_near { bound } else { here + TOWARDS_BOUND * (bound - here) }
            };
            let bounds = &self.bounds[parameter];
            (here - back.coefficients()[parameter])
                .clamp(reach(*bounds.start()), reach(*bounds.end()))
        };
        Ok((0..count).map(moved).collect())
    }
}

impl NonlinearFit {
    /// Each residual's derivative by one parameter.
    pub fn slopes(&self, parameter: usize) -> impl Iterator<Item = f64> {
        self.jacobian.iter().copied().skip(parameter).step_by(self.parameters.len())
    }
}

fn sum_of_squares(values: impl Iterator<Item = f64>) -> f64 {
    values.map(|value| value * value).sum()
}
