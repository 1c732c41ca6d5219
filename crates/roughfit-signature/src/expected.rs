//! Expected signatures, from samples and in closed form.

use roughfit_compute::zeroed;

use crate::{Batch, BatchView, Error, Plan, Real, Shape, Signature};

/// The mean is taken over about this many values at a time.
const BLOCK_VALUES: usize = 1 << 21;

/// The mean of each column over a batch.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mean {
    /// The sample means.
    pub values: Vec<f64>,
    /// Their standard errors: the sample standard deviation over the root of the number of paths.
    pub standard_errors: Vec<f64>,
}

impl Plan {
    /// The mean of this plan's rows over independent paths, without holding all the rows.
    ///
    /// ```
    /// use roughfit_signature::{BatchView, Plan};
    ///
    /// let mean = Plan::signature(1, 2)?.mean(BatchView::equal(&[0.0, 1.0, 0.0, 3.0], 2, 1)?)?;
    /// assert_eq!((mean.values[0], mean.standard_errors[0]), (2.0, 1.0));
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn mean<T: Real>(&self, paths: BatchView<'_, T>) -> Result<Mean, Error> {
        if paths.len() < 2 {
            return Err(Error::TooFewPaths { paths: paths.len() });
        }
        paths.check_finite()?;
        let mut values = zeroed::<f64>(&[self.width()])?;
        let mut squares = zeroed::<f64>(&[self.width()])?;
        let mut count = 0.0;
        let block = (BLOCK_VALUES / self.width()).max(16);
        for start in (0..paths.len()).step_by(block) {
            let part: Batch = paths.slice(start..paths.len().min(start + block)).to_batch();
            let table = self.apply(part.view()).map_err(|error| match error {
                Error::Overflow { path } => Error::Overflow { path: start + path },
                other => other,
            })?;
            for row in table.rows() {
                count += 1.0;
                let share = 1.0 / count;
                for ((mean, square), value) in values.iter_mut().zip(&mut squares).zip(row) {
                    let gap = value - *mean;
                    *mean += gap * share;
                    *square += gap * (value - *mean);
                }
            }
        }
        squares.iter_mut().for_each(|square| *square = (*square / (count * (count - 1.0))).sqrt());
        Error::check_values("standard errors", self.width(), &squares)?;
        Ok(Mean { values, standard_errors: squares })
    }
}

/// Brownian motion with drift `mu` and covariance `C` per unit of time.
///
/// ```
/// use roughfit_signature::Brownian;
///
/// let timed = Brownian::new(vec![0.0], vec![1.0])?.with_time();
/// assert_eq!(timed.expected_signature(2.0, 2)?.values(), [2.0, 0.0, 2.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Brownian {
    drift: Vec<f64>,
    covariance: Vec<f64>,
}

impl Brownian {
    /// Takes `d` drifts and the `d x d` covariance, row after row.
    pub fn new(drift: Vec<f64>, covariance: Vec<f64>) -> Result<Self, Error> {
        let d = drift.len();
        Error::check_values("drifts", d, &drift)?;
        Error::check_values("covariances", d * d, &covariance)?;
        for (row, column) in (0..d).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            let (entry, mirror) = (covariance[row * d + column], covariance[column * d + row]);
            if (entry - mirror).abs() > 1e-12 * entry.abs() || (row == column && entry < 0.0) {
                return Err(Error::Covariance { row, column });
            }
        }
        Ok(Self { drift, covariance })
    }

    /// The same motion with time as a first channel.
    pub fn with_time(&self) -> Self {
        let d = self.drift.len();
        let mut covariance = vec![0.0; d + 1];
        for row in self.covariance.chunks(d.max(1)) {
            covariance.extend([0.0].iter().chain(row));
        }
        Self { drift: [&[1.0], &self.drift[..]].concat(), covariance }
    }

    /// The expected Stratonovich signature over `[0, horizon]`: `exp(horizon (mu + C / 2))`.
    pub fn expected_signature(&self, horizon: f64, depth: usize) -> Result<Signature, Error> {
        if !(horizon.is_finite() && horizon >= 0.0) {
            return Err(Error::setting("the horizon", "finite and not negative", horizon));
        }
        let shape = Shape::new(self.drift.len(), depth)?;
        let mut generator = Signature::<f64>::identity(shape)?.values;
        let rates = self.drift.iter().copied().chain(self.covariance.iter().map(|c| c / 2.0));
        generator.iter_mut().zip(rates).for_each(|(out, rate)| *out = horizon * rate);
        crate::LogSignature { shape, basis: crate::Basis::Expanded, values: generator }.exp()
    }
}
