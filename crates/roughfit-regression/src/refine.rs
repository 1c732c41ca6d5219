//! Iterative refinement with residuals in twice the working precision.

use faer::Mat;
use roughfit_compute::simd::{f64x4, prelude::*};
use roughfit_compute::vectorized;

use crate::centered::Centered;
use crate::matrix::Data;
use crate::rank::Basis;
use crate::{Error, Linear, dense};

const MAX_ROUNDS: usize = 6;

/// Four sums, each with the rounding errors that it has dropped.
#[derive(Clone, Copy)]
struct Compensated<S: Simd>(f64x4<S>, f64x4<S>);

impl<S: Simd> Compensated<S> {
    #[inline(always)]
    fn new(simd: S, value: [f64; 4]) -> Self {
        Self(f64x4::load_array(simd, value), f64x4::splat(simd, 0.0))
    }

    /// Knuth's error-free sum.
    #[inline(always)]
    fn add(self, term: f64x4<S>, low: f64x4<S>) -> Self {
        let sum = self.0 + term;
        let taken = sum - self.0;
        Self(sum, self.1 + (((self.0 - (sum - taken)) + (term - taken)) + low))
    }

    #[inline(always)]
    fn add_product(self, a: f64x4<S>, b: Self) -> Self {
        let product = a * b.0;
        self.add(product, a.mul_add(b.1, a.mul_sub_precise(b.0, product)))
    }

    /// The total of the four sums, in every place, with the dropped part as small as can be.
    #[inline(always)]
    fn total(self) -> Self {
        let pairs =
            self.add(self.0.rotate_elements_left::<2>(), self.1.rotate_elements_left::<2>());
        let all =
            pairs.add(pairs.0.rotate_elements_left::<1>(), pairs.1.rotate_elements_left::<1>());
        let simd = self.0.simd;
        Self::new(simd, [all.0[0]; 4]).add(f64x4::splat(simd, all.1[0]), f64x4::splat(simd, 0.0))
    }
}

/// A target's coefficients and then its intercept, each with the part that `f64` cannot hold.
/// Without that part, rounding the large terms would hide errors in the small ones.
struct Parameters {
    high: Vec<f64>,
    low: Vec<f64>,
}

impl Parameters {
    fn add(&mut self, index: usize, step: f64) {
        let (high, term) = (self.high[index], self.low[index] + step);
        self.high[index] += term;
        self.low[index] = term - (self.high[index] - high);
    }
}

/// For one target with residuals `r`: `sum w (x - mean) r`, then `sum w r`, then `sum w r^2`.
#[inline(always)]
fn gradient<S: Simd>(
    simd: S,
    data: Data<'_>,
    Parameters { high, low }: &Parameters,
    target: usize,
    means: &[f64],
) -> Vec<f64> {
    let features = means.len();
    let padded = |values: &[f64], sign: f64| {
        let mut padded = vec![[0.0; 4]; features.div_ceil(4)];
        padded
            .as_flattened_mut()
            .iter_mut()
            .zip(values)
            .for_each(|(out, value)| *out = sign * value);
        padded
    };
    let (negated, mut x) =
        ([high, low].map(|part| padded(&part[..features], -1.0)), padded(&[], 1.0));
    let zero = Compensated::new(simd, [0.0; 4]);
    let (mut sums, mut total, mut squares) = (vec![zero; x.len()], zero, 0.0);
    for row in 0..data.rows() {
        x.as_flattened_mut()[..features].copy_from_slice(data.x.row(row));
        let mut residual =
            Compensated::new(simd, [data.y.row(row)[target], -high[features], -low[features], 0.0]);
        for ((&x, &high), &low) in x.iter().zip(&negated[0]).zip(&negated[1]) {
            let coefficient =
                Compensated(f64x4::load_array(simd, high), f64x4::load_array(simd, low));
            residual = residual.add_product(f64x4::load_array(simd, x), coefficient);
        }
        let residual = residual.total();
        let weighted = zero.add_product(f64x4::splat(simd, data.weight(row)), residual);
        for (sum, &x) in sums.iter_mut().zip(&x) {
            *sum = sum.add_product(f64x4::load_array(simd, x), weighted);
        }
        total = total.add(weighted.0, weighted.1);
        squares += weighted.0[0] * residual.0[0];
    }
    let mut gradient = Vec::new();
    for (sum, mean) in sums.into_iter().zip(padded(means, -1.0)) {
        let centered = sum.add_product(f64x4::load_array(simd, mean), total);
        gradient.extend((centered.0 + centered.1).to_array());
    }
    gradient.truncate(features);
    gradient.extend([total.0[0] + total.1[0], squares]);
    gradient
}

/// Corrects the independent columns' coefficients until they settle, and measures the residuals.
pub(crate) fn refine(
    data: Data<'_>,
    problem: &Centered,
    basis: &mut Basis,
    model: &mut Linear,
) -> Result<(), Error> {
    let (features, columns) = (model.features(), &basis.order[..basis.rank()]);
    let cycles = 20.0 * (data.rows() * features * model.targets()) as f64;
    let refined = dense::map((0..model.targets()).collect(), cycles, |target| {
        let high =
            [&model.coefficients()[target * features..][..features], &[model.intercepts()[target]]]
                .concat();
        let mut parameters = Parameters { high, low: vec![0.0; features + 1] };
        let (mut residual, mut previous) = (basis.residuals[target], f64::INFINITY);
        for _ in 0..MAX_ROUNDS {
            let sums =
                vectorized!(|simd| gradient(simd, data, &parameters, target, &problem.x_means));
            let mut step =
                Mat::from_fn(columns.len(), 1, |i, _| sums[columns[i]] / basis.scales[columns[i]]);
            dense::solve_normal(basis.triangle(), step.as_mut());
            let size = step.norm_l2();
            if !(size < previous / 2.0 && sums.iter().all(|sum| sum.is_finite())) {
                break;
            }
            previous = size;
            // Squares that underflow say nothing, and the decomposition's own figure stands.
            if sums[features + 1] > 0.0 || residual > f64::MIN_POSITIVE.sqrt() {
                residual = sums[features + 1].sqrt();
            }
            let mut shift = if problem.intercept_norm > 0.0 {
                sums[features] / problem.intercept_norm.powi(2)
            } else {
                0.0
            };
            let mut settled = true;
            for (&j, step) in columns.iter().zip(step.col(0).iter()) {
                parameters.add(j, step / basis.scales[j]);
                shift -= step / basis.scales[j] * problem.x_means[j];
                settled &= (step / basis.scales[j]).abs() <= 1e-12 * parameters.high[j].abs();
            }
            parameters.add(features, shift);
            if settled {
                break;
            }
        }
        Ok((parameters.high, residual))
    })?;
    basis.residuals = refined.iter().map(|&(_, residual)| residual).collect();
    let coefficients =
        refined.iter().flat_map(|(values, _)| &values[..features]).copied().collect();
    *model =
        Linear::new(coefficients, refined.iter().map(|(values, _)| values[features]).collect())?;
    Ok(())
}
