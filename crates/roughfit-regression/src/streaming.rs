//! Least squares from blocks of rows.

use faer::Mat;
use roughfit_compute::require_memory;

use crate::centered::Centered;
use crate::factor::Factor;
use crate::least_squares::solve_centered;
use crate::matrix::Data;
use crate::rank::DEPENDENT;
use crate::{Error, Fit, LeastSquares, Linear, Matrix, Scores, dense};

/// The state of a least-squares fit that takes its rows in blocks.
///
/// Its memory is quadratic in the columns and independent of the rows. States of different rows
/// merge, in any order up to rounding. With the `serde` feature a state can be stored or sent.
///
/// ```
/// use roughfit_regression::{LeastSquares, Matrix, StreamingLeastSquares};
///
/// let mut first = StreamingLeastSquares::new(LeastSquares::default(), 1, 1);
/// let mut second = first.clone();
/// first.push(Matrix::column(&[0.0, 1.0]), Matrix::column(&[1.0, 3.0]), None)?;
/// second.push(Matrix::column(&[2.0]), Matrix::column(&[5.0]), None)?;
/// first.merge(second)?;
/// assert!((first.solve()?.model.coefficients()[0] - 2.0).abs() < 1e-14);
/// # Ok::<(), roughfit_regression::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StreamingLeastSquares {
    intercept: bool,
    features: usize,
    targets: usize,
    factor: Option<Factor>,
    /// Rows that wait until there are enough to be worth factoring.
    x: Vec<f64>,
    y: Vec<f64>,
    weights: Vec<f64>,
}

impl StreamingLeastSquares {
    /// No rows yet.
    pub fn new(options: LeastSquares, features: usize, targets: usize) -> Self {
        let (x, y, weights) = Default::default();
        Self { intercept: options.intercept, features, targets, factor: None, x, y, weights }
    }

    /// The number of rows with positive weight.
    pub fn rows(&self) -> usize {
        self.factor.as_ref().map_or(0, |factor| factor.observations) + self.weights.len()
    }

    /// Adds a block of rows, with their weights if they have any. After an error, nothing has changed.
    pub fn push(
        &mut self,
        x: Matrix<'_>,
        y: Matrix<'_>,
        weights: Option<&[f64]>,
    ) -> Result<(), Error> {
        Error::check_count("features", self.features, x.columns())?;
        Error::check_count("targets", self.targets, y.columns())?;
        let (data, enough) = (Data::new(x, y, weights)?, Self::worth_factoring(self.features));
        self.waiting()?;
        if data.observations() >= enough {
            self.absorb(Factor::new(data, self.intercept)?);
            return Ok(());
        }
        if self.weights.len() + data.observations() > enough {
            self.absorb(Factor::new(self.waiting()?, self.intercept)?);
            (self.x, self.y, self.weights) = Default::default();
        }
        // A growing vector may double, and be copied as it does.
        if self.x.capacity() < self.x.len() + data.rows() * self.features {
            require_memory::<f64>(&[2, self.weights.len() + data.rows(), self.features])?;
        }
        for row in (0..data.rows()).filter(|&row| data.weight(row) > 0.0) {
            self.x.extend(x.row(row));
            self.y.extend(y.row(row));
            self.weights.push(data.weight(row));
        }
        Ok(())
    }

    /// Adds the rows of another state.
    pub fn merge(&mut self, other: Self) -> Result<(), Error> {
        Error::check_count("intercepts", self.intercept.into(), other.intercept.into())?;
        let waiting = other.waiting()?;
        self.push(waiting.x, waiting.y, waiting.weights)?;
        other.factor.into_iter().for_each(|factor| self.absorb(factor));
        Ok(())
    }

    /// Fewer rows than this wait for others.
    pub(crate) fn worth_factoring(features: usize) -> usize {
        (6 * features).max(1024)
    }

    fn absorb(&mut self, factor: Factor) {
        match &mut self.factor {
            Some(own) => own.merge(factor),
            None => self.factor = Some(factor),
        }
    }

    /// The rows that wait. This also checks a state that was read from outside.
    fn waiting(&self) -> Result<Data<'_>, Error> {
        if let Some(factor) = &self.factor {
            Error::check_count(
                "columns in the state",
                self.features.saturating_add(self.targets),
                factor.shift.len(),
            )?;
            Error::check_count(
                "values in the state",
                (factor.shift.len() + 1).pow(2),
                factor.r.len(),
            )?;
            Error::check_rows(1, factor.observations)?;
        }
        let (x, y) = (Matrix::new(&self.x, self.features)?, Matrix::new(&self.y, self.targets)?);
        Error::check_count(
            "rows in the state",
            2 * self.weights.len(),
            x.rows().min(y.rows()) * 2,
        )?;
        let rows = 0..self.weights.len();
        Ok(Data { x: x.slice(rows.clone()), y: y.slice(rows), weights: Some(&self.weights) })
    }

    fn whole_factor(&self) -> Result<Factor, Error> {
        let waiting = self.waiting()?;
        Error::check_rows(1, self.rows())?;
        let mut all = self.factor.clone();
        if waiting.rows() > 0 {
            let rest = Factor::new(waiting, self.intercept)?;
            match &mut all {
                Some(factor) => factor.merge(rest),
                None => all = Some(rest),
            }
        }
        all.ok_or(Error::TooFewRows { needed: 1, rows: 0 })
    }

    fn check_leading(&self, leading: usize) -> Result<(), Error> {
        if (1..=self.features).contains(&leading) {
            return Ok(());
        }
        let allowed = "from 1 to the number of features";
        Err(Error::Setting {
            setting: "the number of leading features",
            allowed,
            value: leading as f64,
        })
    }

    pub(crate) fn centered(&self, leading: usize) -> Result<Centered, Error> {
        self.check_leading(leading)?;
        Ok(self.whole_factor()?.centered(self.features, leading))
    }

    /// The fit of all rows so far, as from [`LeastSquares`] but without refinement.
    pub fn solve(&self) -> Result<Fit, Error> {
        Ok(self.solve_nested(&[self.features])?.remove(0))
    }

    /// A fit on the first so many features, for each count, all from one factorisation.
    pub fn solve_nested(&self, counts: &[usize]) -> Result<Vec<Fit>, Error> {
        counts.iter().try_for_each(|&leading| self.check_leading(leading))?;
        let is_wide = |leading: usize| self.factor.is_none() && self.rows() <= leading;
        let factor = counts
            .iter()
            .any(|&leading| !is_wide(leading))
            .then(|| self.whole_factor())
            .transpose()?;
        let solve = |&leading: &usize| match factor.as_ref().filter(|_| !is_wide(leading)) {
            Some(factor) => {
                solve_centered(factor.centered(self.features, leading), DEPENDENT, |_| None)
            }
            None => {
                let data = self.waiting()?;
                LeastSquares { intercept: self.intercept }
                    .solve(Data { x: data.x.leading(leading), ..data }, DEPENDENT)
            }
        };
        counts.iter().map(solve).collect()
    }

    /// The weighted scores, on these rows, of a model of the leading features. So test rows can
    /// be streamed before the model is known. The state must have an intercept.
    pub fn score(&self, model: &Linear) -> Result<Scores, Error> {
        Error::check_count("intercepts", 1, self.intercept.into())?;
        Error::check_count("targets", self.targets, model.targets())?;
        self.check_leading(model.features())?;
        Error::check_rows(1, self.rows())?;
        let (waiting, leading) = (self.waiting()?, model.features());
        let predicted = model.predict(waiting.x.leading(leading))?;
        let mut weight: f64 = self.weights.iter().sum();
        let mut errors = vec![0.0; self.targets];
        let mut means = Data { x: waiting.x.leading(0), ..waiting }.means(0..waiting.rows());
        let mut totals = errors.clone();
        let mut spread = 0.0_f64;
        for (row, predicted) in predicted.chunks(self.targets).enumerate() {
            for (j, y) in waiting.y.row(row).iter().enumerate() {
                errors[j] += self.weights[row] * (y - predicted[j]).powi(2);
                totals[j] += self.weights[row] * (y - means[j]).powi(2);
                spread = spread.max((y - means[j]).abs());
            }
        }
        if let Some(factor) = &self.factor {
            let r = factor.matrix();
            let (targets, own) = (r.get(.., self.features + 1..), r[(0, 0)].powi(2));
            let at_shift = model.predict(Matrix::new(&factor.shift[..leading], leading)?)?;
            let mut residuals: Mat<f64> =
                targets - dense::product(r.get(.., 1..leading + 1), model.matrix())?;
            for (j, mean) in means.iter_mut().enumerate() {
                let shift = factor.shift[self.features + j];
                residuals[(0, j)] += r[(0, 0)] * (shift - at_shift[j]);
                errors[j] += residuals.col(j).squared_norm_l2();
                let gap = shift + targets[(0, j)] / r[(0, 0)] - *mean;
                totals[j] += targets.get(1.., j).squared_norm_l2()
                    + gap * gap * own * weight / (own + weight);
            }
            weight += own;
            spread = spread.max(targets.get(1.., ..).norm_max());
        }
        Error::check_spread(spread)?;
        Scores::from_sums(errors.into_iter().zip(totals).collect(), weight)
    }
}
