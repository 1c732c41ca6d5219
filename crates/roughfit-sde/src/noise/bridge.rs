//! Refining a Brownian path by halving its steps.
//!
//! A step is described by its increment `W` and the mean height `H` of the path above its chord.
//! Given both, the same pair for each half is Gaussian. So every run sees one underlying path,
//! whatever its step size, and so do the heights and areas that schemes of higher order need.

use super::{Correlation, HEIGHTS, INCREMENTS, Normals};
use crate::Error;
use crate::grid::Grid;
use crate::scheme::Extra;

/// The most halvings of a step of the coarsest grid, those for areas included.
const MAX_LEVELS: u32 = 24;
/// Coarse steps are refined together until they hold this many increments.
const CACHED: usize = 1024;

#[derive(Clone, Debug)]
pub(super) struct Bridge {
    coarse_dt: f64,
    coarse_steps: usize,
    halvings: u32,
    /// Further halvings from which a step's areas are summed.
    area_halvings: u32,
    extra: Extra,
}

impl Bridge {
    pub fn new(grid: &Grid, halvings: u32, extra: Extra) -> Result<Self, Error> {
        // With `K` substeps an area is off by `dt / sqrt(12 K)`, so order 1 needs `K ~ 1 / dt`.
        let substeps = if extra == Extra::Areas { grid.steps.div_ceil(16) } else { 1 };
        let area_halvings = substeps.next_power_of_two().ilog2();
        let levels = halvings + area_halvings;
        Error::require(
            levels <= MAX_LEVELS,
            "the number of halvings, with those for Levy areas,",
            "at most 24",
            levels.into(),
        )?;
        let coarse_steps = grid.steps >> halvings;
        Ok(Self {
            coarse_dt: grid.horizon / coarse_steps as f64,
            coarse_steps,
            halvings,
            area_halvings,
            extra,
        })
    }

    pub fn substeps(&self) -> usize {
        1 << self.area_halvings
    }

    /// About the most values that [`Self::fill`] holds besides its output, for so many noises.
    pub fn working_values(&self, noises: usize) -> usize {
        // The substeps, their halves and the normals, with two values for each noise.
        (4 * noises) << (self.halvings + self.area_halvings)
    }

    /// Writes one path's inputs, as (step, input).
    pub fn fill(
        &self,
        normals: impl Fn(u64) -> Normals,
        correlation: &Correlation,
        sign: f64,
        out: &mut [f64],
    ) {
        let (m, levels) = (correlation.size, self.halvings + self.area_halvings);
        let mut streams: Vec<Normals> =
            (INCREMENTS..=HEIGHTS + u64::from(levels)).map(normals).collect();
        // Each substep holds its increments and then its heights.
        let (mut parts, mut halves, mut drawn) = (Vec::new(), Vec::new(), Vec::new());
        let (coarse, together) = (out.len() / self.coarse_steps, ((CACHED / m) >> levels).max(1));
        for out in out.chunks_mut(together * coarse) {
            roughfit_compute::checkpoint();
            let (mut dt, count) = (self.coarse_dt, out.len() / coarse * m);
            parts.resize(2 * count, 0.0);
            for (side, (stream, variance)) in streams.iter_mut().zip([dt, dt / 12.0]).enumerate() {
                stream.take(count, &mut drawn);
                for (part, drawn) in parts.chunks_mut(2 * m).zip(drawn.chunks(m)) {
                    let values = part[side * m..].iter_mut().zip(drawn);
                    values.for_each(|(out, normal)| *out = sign * variance.sqrt() * normal);
                }
            }
            for stream in &mut streams[2..] {
                stream.take(parts.len(), &mut drawn);
                halves.resize(2 * parts.len(), 0.0);
                let sizes = Part::deviations(dt).map(|deviation| sign * deviation);
                match m {
                    1 => halve(1, &parts, &drawn, sizes, &mut halves),
                    _ => halve(m, &parts, &drawn, sizes, &mut halves),
                }
                std::mem::swap(&mut parts, &mut halves);
                dt /= 2.0;
            }
            correlation.mix(&mut parts);
            let steps = out.chunks_mut(coarse >> self.halvings);
            for (out, parts) in steps.zip(parts.chunks(2 * m * self.substeps())) {
                match self.extra {
                    Extra::Areas => sum_areas(parts, m, out),
                    _ => out.iter_mut().zip(parts).for_each(|(out, value)| *out = *value),
                }
            }
        }
    }
}

/// One noise over one step.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub increment: f64,
    pub height: f64,
}

impl Part {
    /// The standard deviations of the two numbers that, with a step's part, fix its halves'.
    pub fn deviations(dt: f64) -> [f64; 2] {
        [(dt / 16.0).sqrt(), (dt / 12.0).sqrt()]
    }
}

/// The parts of a step's halves, given two standard normals.
#[inline(always)]
pub(super) fn halves_of(whole: Part, deviations: [f64; 2], normals: [f64; 2]) -> [Part; 2] {
    let Part { increment: w, height: h } = whole;
    let z = deviations[0] * normals[0];
    let n = deviations[1] * normals[1];
    [
        Part { increment: 0.5 * w + 1.5 * h + z, height: 0.25 * h + 0.5 * (n - z) },
        Part { increment: 0.5 * w - 1.5 * h - z, height: 0.25 * h - 0.5 * (n + z) },
    ]
}

/// Cuts each substep of `m` noises in two, with two normals for each noise.
#[inline(always)]
fn halve(m: usize, parts: &[f64], normals: &[f64], deviations: [f64; 2], halves: &mut [f64]) {
    let inputs = parts.chunks_exact(2 * m).zip(normals.chunks_exact(2 * m));
    for ((whole, normals), pair) in inputs.zip(halves.chunks_exact_mut(4 * m)) {
        for j in 0..m {
            let whole = Part { increment: whole[j], height: whole[m + j] };
            let [first, second] =
                halves_of(whole, deviations, [normals[2 * j], normals[2 * j + 1]]);
            pair[j] = first.increment;
            pair[m + j] = first.height;
            pair[2 * m + j] = second.increment;
            pair[3 * m + j] = second.height;
        }
    }
}

/// A step's increments and areas from its substeps. A substep's own area is taken as its mean
/// given the increments and heights, `H_j W_k - W_j H_k`.
fn sum_areas(parts: &[f64], m: usize, out: &mut [f64]) {
    out.fill(0.0);
    let (total, areas) = out.split_at_mut(m);
    for part in parts.chunks(2 * m) {
        let (w, h) = part.split_at(m);
        let pairs = (0..m).flat_map(|k| (0..k).map(move |j| (j, k)));
        for (area, (j, k)) in areas.iter_mut().zip(pairs) {
            *area += (0.5 * total[j] + h[j]) * w[k] - (0.5 * total[k] + h[k]) * w[j];
        }
        total.iter_mut().zip(w).for_each(|(total, w)| *total += w);
    }
}
