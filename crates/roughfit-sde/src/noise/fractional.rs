//! Exact fractional Gaussian noise, by embedding its covariance in a circulant (Davies and Harte).

use std::sync::Arc;

use realfft::num_complex::Complex;
use realfft::{ComplexToReal, RealFftPlanner};
use roughfit_compute::{checkpoint, require_memory, zeroed};

use super::{Correlation, Normals};
use crate::Error;

/// The values for each step that planning a transform, or making one path, holds at most: several
/// buffers of twice the steps, or a quarter more.
pub(super) const WORKING_VALUES: usize = 16;

#[derive(Clone)]
pub(super) struct Fractional {
    /// The standard deviation of each Fourier coefficient's real and imaginary parts.
    amplitudes: Vec<f64>,
    transform: Arc<dyn ComplexToReal<f64>>,
}

impl std::fmt::Debug for Fractional {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fractional").finish_non_exhaustive()
    }
}

/// The covariance of fractional Brownian motion's increments over unit steps that are `lag` apart: half
/// the second difference of `|lag|^(2 H)`.
///
/// ```
/// assert!(roughfit_sde::fractional_covariance(0.5, 3).abs() < 1e-15);
/// ```
pub fn fractional_covariance(hurst: f64, lag: usize) -> f64 {
    if lag == 0 {
        return 1.0;
    }
    // In this form long lags do not cancel all their digits.
    let side = |sign: f64| (2.0 * hurst * (sign / lag as f64).ln_1p()).exp_m1();
    0.5 * (lag as f64).powf(2.0 * hurst) * (side(1.0) + side(-1.0))
}

impl Fractional {
    pub fn new(hurst: f64, horizon: f64, steps: usize) -> Result<Self, Error> {
        Error::require(
            steps <= 1 << 24,
            "the number of fractional steps",
            "at most 2^24",
            steps as f64,
        )?;
        // The least size that fits and has only small factors, for which the transform is quick.
        let fitting = [1, 3, 5, 9].map(|odd| odd * steps.div_ceil(odd).next_power_of_two());
        let size = 2 * fitting.into_iter().fold(usize::MAX, usize::min);
        require_memory::<f64>(&[WORKING_VALUES, steps])?;
        let mut circle: Vec<f64> = zeroed(&[size])?;
        for lag in 0..=size / 2 {
            checkpoint();
            circle[lag] = fractional_covariance(hurst, lag);
            circle[(size - lag) % size] = circle[lag];
        }
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(size);
        let mut eigenvalues = forward.make_output_vec();
        forward.process(&mut circle, &mut eigenvalues).expect("the buffers have the planned sizes");
        let scale = (horizon / steps as f64).powf(hurst);
        let amplitude = |(index, eigenvalue): (usize, &Complex<f64>)| {
            let parts = if index == 0 || index == size / 2 { 1.0 } else { 2.0 };
            // The eigenvalues are known to be non-negative, up to rounding.
            scale * (eigenvalue.re.max(0.0) / (parts * size as f64)).sqrt()
        };
        let amplitudes = eigenvalues.iter().enumerate().map(amplitude).collect();
        Ok(Self { amplitudes, transform: planner.plan_fft_inverse(size) })
    }

    /// Writes one path's increments, as (step, noise).
    pub fn fill(
        &self,
        mut normals: Normals,
        correlation: &Correlation,
        sign: f64,
        out: &mut [f64],
    ) {
        let (mut spectrum, mut samples) =
            (self.transform.make_input_vec(), self.transform.make_output_vec());
        let mut drawn = Vec::new();
        for noise in 0..correlation.size {
            checkpoint();
            normals.take(2 * spectrum.len(), &mut drawn);
            for ((out, amplitude), &[re, im]) in
                spectrum.iter_mut().zip(&self.amplitudes).zip(drawn.as_chunks().0)
            {
                *out = Complex::new(re, im) * (sign * amplitude);
            }
            (spectrum[0].im, spectrum[samples.len() / 2].im) = (0.0, 0.0);
            self.transform
                .process(&mut spectrum, &mut samples)
                .expect("the spectrum is that of real values");
            out[noise..]
                .iter_mut()
                .step_by(correlation.size)
                .zip(&samples)
                .for_each(|(out, x)| *out = *x);
        }
        correlation.mix(out);
    }
}
