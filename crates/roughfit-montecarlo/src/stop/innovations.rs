//! What is new in the noise from one date to the next.
//!
//! Each innovation is a standard normal, independent of all that came before it. So its Hermite
//! polynomials, times anything known at the earlier date, are the steps of a martingale.

use roughfit_compute::{checkpoint, dot, vectorized};
use roughfit_sde::{Sde, fractional_covariance};

use super::schedule::Schedule;

pub(super) struct Innovations {
    /// For each date, the weights of one noise's latest increments, up to that date.
    weights: Vec<Vec<f64>>,
    /// The lower triangular factor of the noises' correlation.
    factor: Vec<Vec<f64>>,
}

impl Innovations {
    /// `kept` is each date's position among the driver's points.
    pub fn brownian(sde: &Sde, schedule: &Schedule, kept: &[usize]) -> Self {
        let of_date = |date: usize| {
            let length = schedule.date(date + 1) - schedule.date(date);
            vec![length.sqrt().recip(); kept[date + 1] - kept[date]]
        };
        Self {
            weights: (0..schedule.dates()).map(of_date).collect(),
            factor: sde.correlation_factor(),
        }
    }

    /// Of a driver that is kept at every step. The error in the best forecast of each increment comes
    /// from the recursion of Durbin and Levinson. A date's innovation sums those of its steps, each by
    /// about the weight that it has in the noise at that date.
    pub fn fractional(sde: &Sde, schedule: &Schedule, hurst: f64) -> Self {
        let steps = schedule.steps();
        let covariances: Vec<f64> =
            (0..=steps).map(|lag| fractional_covariance(hurst, lag)).collect();
        let scale = (schedule.horizon() / steps as f64).powf(hurst);
        // Of the earlier increments, the latest first.
        let mut forecast: Vec<f64> = Vec::new();
        let mut variance = 1.0;
        let mut weights = Vec::new();
        for ends in schedule.points.windows(2) {
            checkpoint();
            let kernel = |step: usize| ((ends[1] - step) as f64).powf(hurst - 0.5);
            let norm = (ends[0]..ends[1]).map(|step| kernel(step).powi(2)).sum::<f64>().sqrt();
            let mut own = vec![0.0; ends[1]];
            for step in ends[0]..ends[1] {
                let weight = kernel(step) / (norm * scale * f64::sqrt(variance));
                own[step] += weight;
                for (earlier, coefficient) in own[..step].iter_mut().rev().zip(&forecast) {
                    *earlier -= weight * coefficient;
                }
                let foreseen: f64 = forecast
                    .iter()
                    .zip(covariances[1..=step].iter().rev())
                    .map(|(a, b)| a * b)
                    .sum();
                let reflection = (covariances[step + 1] - foreseen) / variance;
                let mirrored = forecast.iter().zip(forecast.iter().rev());
                forecast = mirrored.map(|(own, mirror)| own - reflection * mirror).collect();
                forecast.push(reflection);
                variance *= 1.0 - reflection * reflection;
            }
            weights.push(own);
        }
        Self { weights, factor: sde.correlation_factor() }
    }

    /// The number at each date: the noises that are not combinations of earlier ones.
    pub fn count(&self) -> usize {
        self.factor.iter().filter(|row| row[row.len() - 1] > 0.0).count()
    }

    /// Sets `out` to those from a date to the next, given each noise's increments up to that one.
    pub fn write<'a>(
        &self,
        date: usize,
        increments: impl Iterator<Item = &'a [f64]>,
        out: &mut Vec<f64>,
    ) {
        let weights = &self.weights[date];
        out.clear();
        for (increments, row) in increments.zip(&self.factor) {
            let own = vectorized!(|simd| dot(
                simd,
                weights,
                &increments[increments.len() - weights.len()..]
            ));
            let explained: f64 = row.iter().zip(&*out).map(|(a, b)| a * b).sum();
            let diagonal = row[row.len() - 1];
            out.push(if diagonal > 0.0 { (own - explained) / diagonal } else { 0.0 });
        }
        let mut rows = self.factor.iter();
        out.retain(|_| rows.next().is_some_and(|row| row[row.len() - 1] > 0.0));
    }
}
