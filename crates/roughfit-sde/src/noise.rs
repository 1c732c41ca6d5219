//! The driver's increments, addressed by seed and path index.

mod bridge;
mod correlation;
mod fractional;

use std::sync::Arc;

use rand::RngExt;
use rand_distr::StandardNormal;
use rand_pcg::Pcg64Mcg;
use roughfit_compute::zeroed;
use roughfit_path::Batch;

use self::bridge::Bridge;
pub(crate) use self::correlation::Correlation;
use self::fractional::Fractional;
use crate::expression::{Row, WIDTH};
use crate::scheme::{Extra, Roughness};
use crate::{Driver, Error, Sde, Settings};

/// Standard normals for one purpose of one path.
#[derive(Clone)]
struct Normals(Pcg64Mcg);

impl Normals {
    /// Nearby PCG states and streams correlate, so the address is hashed into the whole state.
    fn new(seed: u64, path: usize, purpose: u64) -> Self {
        // The finaliser of SplitMix64.
        let mix = |x: u64| {
            let x = x.wrapping_add(0x9E37_79B9_7F4A_7C15);
            let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
            let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
            x ^ (x >> 31)
        };
        let half = |side: u64| mix(mix(mix(2 * purpose + side) ^ seed) ^ path as u64);
        Self(Pcg64Mcg::new(u128::from(half(0)) << 64 | u128::from(half(1))))
    }

    #[inline(always)]
    fn next(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }
}

/// The purposes of a path's normals. Halving number `k` takes `HEIGHTS + k`.
const INCREMENTS: u64 = 0;
const HEIGHTS: u64 = 1;

#[derive(Clone, Debug)]
enum Kind {
    /// Brownian values drawn as the steps are taken. The others make a whole path first.
    Direct,
    Bridge(Bridge),
    Fractional(Fractional),
    Given(Arc<Batch>),
}

/// Supplies a step's inputs: the increments, then the scheme's extra values.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    kind: Kind,
    correlation: Correlation,
    seed: u64,
    antithetic: bool,
    horizon: f64,
    steps: usize,
    pub noises: usize,
    pub extras: usize,
}

/// The state of a [`Source`] for one row of paths.
#[derive(Default)]
pub(crate) struct Stream {
    paths: Vec<usize>,
    signs: Row,
    /// For the increments, and for the heights.
    normals: [Vec<Normals>; 2],
    /// As (path, step, input).
    made: Vec<f64>,
}

impl Source {
    pub fn new(sde: &Sde, settings: &Settings, extra: Extra) -> Result<Self, Error> {
        let (steps, noises) = (settings.fine_steps()?, sde.noises());
        let refuse = |option, driver| Err(Error::Driver { option, driver });
        let kind = match (&settings.driver, settings.driver.roughness()) {
            (Driver::Given { .. }, _) if settings.halvings > 0 => return refuse("halvings", "given paths"),
            (Driver::Given { .. }, _) if settings.antithetic => return refuse("antithetic pairs", "given paths"),
            (Driver::Given { paths, .. }, _) => Kind::Given(check_given(paths, steps, noises)?),
            (_, Roughness::Hurst(_)) if settings.halvings > 0 => return refuse("halvings", "fractional noise"),
            (_, Roughness::Hurst(hurst)) => Kind::Fractional(Fractional::new(hurst, settings.horizon, steps)?),
            _ if settings.halvings == 0 && extra != Extra::Areas => Kind::Direct,
            _ => Kind::Bridge(Bridge::new(settings, extra)?),
        };
        let extras = match (&kind, extra) {
            (Kind::Given(_), _) | (_, Extra::None) => 0,
            (_, Extra::Heights) => noises,
            (_, Extra::Areas) => noises * (noises - 1) / 2,
        };
        let Settings { seed, antithetic, horizon, .. } = *settings;
        Ok(Self { kind, correlation: sde.correlation.clone(), seed, antithetic, horizon, steps, noises, extras })
    }

    /// The user's paths, which have their own times and starting values.
    pub fn given(&self) -> Option<&Batch> {
        if let Kind::Given(paths) = &self.kind { Some(paths) } else { None }
    }

    /// The time of a point of a path.
    #[inline]
    pub fn time(&self, path: usize, point: usize) -> f64 {
        match self.given() {
            Some(paths) => paths.view().path(path).point(point)[0],
            None => self.horizon * (point as f64 / self.steps as f64),
        }
    }

    /// A rough cost for one step of one path.
    pub fn cycles(&self) -> f64 {
        let substeps = if let Kind::Bridge(bridge) = &self.kind { 3 * bridge.substeps() } else { 1 };
        (10 * (self.noises + self.extras) * substeps) as f64
    }

    /// Prepares the noise of up to a row of paths.
    pub fn open(&self, paths: &[usize], stream: &mut Stream) -> Result<(), Error> {
        let address = |path: usize| if self.antithetic { path / 2 } else { path };
        stream.paths = paths.to_vec();
        for (lane, &path) in paths.iter().enumerate() {
            stream.signs[lane] = if self.antithetic && path % 2 == 1 { -1.0 } else { 1.0 };
        }
        let normals = |path: usize, purpose: u64| Normals::new(self.seed, address(path), purpose);
        if let Kind::Direct = self.kind {
            stream.normals = [INCREMENTS, HEIGHTS].map(|purpose| paths.iter().map(|&path| normals(path, purpose)).collect());
            return Ok(());
        }
        let size = self.steps * (self.noises + self.extras);
        if stream.made.len() < paths.len() * size {
            stream.made = zeroed(&[paths.len(), size])?;
        }
        for ((lane, &path), out) in paths.iter().enumerate().zip(stream.made.chunks_mut(size.max(1))) {
            let sign = stream.signs[lane];
            match &self.kind {
                Kind::Direct => {}
                Kind::Bridge(bridge) => bridge.fill(|purpose| normals(path, purpose), &self.correlation, sign, out),
                Kind::Fractional(fractional) => fractional.fill(normals(path, INCREMENTS), &self.correlation, sign, out),
                Kind::Given(given) => {
                    let points = given.view().path(path);
                    for (step, out) in out.chunks_mut(self.noises).enumerate() {
                        let ends = points.point(step)[1..].iter().zip(&points.point(step + 1)[1..]);
                        out.iter_mut().zip(ends).for_each(|(out, (from, to))| *out = to - from);
                    }
                }
            }
        }
        Ok(())
    }

    /// Writes the inputs of the next step, which is number `step`.
    pub fn fill(&self, stream: &mut Stream, step: usize, rows: &mut [Row]) {
        if !matches!(self.kind, Kind::Direct) {
            for lane in 0..stream.paths.len() {
                let made = &stream.made[(lane * self.steps + step) * rows.len()..];
                rows.iter_mut().zip(made).for_each(|(row, &value)| row[lane] = value);
            }
            return;
        }
        let dt = self.horizon / self.steps as f64;
        let groups = rows.chunks_mut(self.noises.max(1)).zip(&mut stream.normals);
        for ((rows, normals), variance) in groups.zip([dt, dt / 12.0]) {
            let deviation = variance.sqrt();
            for row in rows.iter_mut() {
                for (lane, normals) in (0..WIDTH).zip(normals.iter_mut()) {
                    row[lane] = normals.next() * (deviation * stream.signs[lane]);
                }
            }
            self.correlation.mix_rows(rows);
        }
    }
}

fn check_given(paths: &Arc<Batch>, steps: usize, noises: usize) -> Result<Arc<Batch>, Error> {
    let check_count = roughfit_path::Error::check_count;
    check_count("channels in the driver (time, then the noises)", noises + 1, paths.view().channels())?;
    paths.view().check_finite()?;
    for path in paths.view().iter() {
        check_count("points in each driver", steps + 1, path.points())?;
        if let Some(index) = (1..=steps).find(|&i| path.point(i)[0] < path.point(i - 1)[0]) {
            return Err(roughfit_path::Error::Stamp { index, stamp: path.point(index)[0] }.into());
        }
    }
    Ok(Arc::clone(paths))
}
