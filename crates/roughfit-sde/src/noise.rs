//! The driver's increments, addressed by seed and path index.

mod bridge;
mod correlation;
mod fractional;
mod memory;
mod nested;
mod normals;
mod sobol;
mod split;

use std::sync::Arc;

use roughfit_compute::simd::Simd;
use roughfit_compute::zeroed;
use roughfit_path::Batch;

use self::bridge::Bridge;
pub(crate) use self::correlation::Correlation;
use self::fractional::Fractional;
pub use self::fractional::fractional_covariance;
pub(crate) use self::memory::{Memory, Processes};
pub(crate) use self::nested::{Nested, NestedScratch, Supply};
pub(crate) use self::normals::Bits;
use self::normals::Normals;
pub(crate) use self::sobol::POINTS;
pub(crate) use self::split::Splitter;
use crate::expression::{Row, WIDTH};
use crate::grid::Grid;
use crate::scheme::{Extra, Roughness};
use crate::step::Look;
use crate::{Driver, Error, Sde, Settings};

/// The rows that come before a step's inputs.
pub(crate) struct Clock;

impl Clock {
    /// This is the `t` of the equation.
    pub const START: usize = 0;
    pub const END: usize = 1;
    pub const LENGTH: usize = 2;
    pub const MIDDLE: usize = 3;
    pub const ROWS: usize = 4;
}

/// Normals that each path draws in one go, at least.
const DRAWN_AHEAD: usize = 64;

/// The purposes of a path's normals. Halving number `k` takes `HEIGHTS + k`.
const INCREMENTS: u64 = 0;
const HEIGHTS: u64 = 1;
/// Beyond any halving's.
const SUBDIVISION: u64 = 64;
const VOLTERRA: u64 = 65;
const JUMPS: u64 = 66;
const SCRAMBLES: u64 = 67;

#[derive(Clone, Debug)]
enum Kind {
    /// Brownian values drawn as the steps are taken.
    Direct,
    /// This and the next make a whole path first.
    Bridge(Bridge),
    Fractional(Fractional),
    Given(Arc<Batch>),
    /// Each row brings its own, in [`Stream::supplied`].
    Supplied,
}

/// Supplies a step's inputs: the increments, then the scheme's extra values.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    kind: Kind,
    correlation: Correlation,
    seed: u64,
    antithetic: bool,
    pub grid: Grid,
    pub noises: usize,
    pub extras: usize,
    has_heights: bool,
    /// The exponential variates that a step takes, to sample extremes between its ends.
    exponentials: usize,
    is_brownian: bool,
}

/// The state of a [`Source`] for one row of paths.
#[derive(Default)]
pub(crate) struct Stream {
    paths: Vec<usize>,
    /// Each of these pairs is for the increments and for the heights. A scale is a signed deviation.
    scales: [Row; 2],
    bits: [Vec<Bits>; 2],
    /// The next normals, as (step, noise), and how many rows of those are used up.
    drawn: [Vec<Row>; 2],
    used: usize,
    /// As (path, step, input).
    made: Vec<f64>,
    /// The point that given paths have reached, channel by channel.
    pub point: Vec<Row>,
    pub supplied: Supply,
}

impl Source {
    pub fn new(sde: &Sde, settings: &Settings, extra: Extra) -> Result<Self, Error> {
        let grid = Grid::new(settings)?;
        let steps = grid.steps;
        let noises = sde.noises();
        let refuse = |option, driver| Err(Error::Driver { option, driver });
        let kind = match (&settings.driver, settings.driver.roughness()) {
            (Driver::Given { .. }, _) if settings.halvings > 0 => {
                return refuse("halvings", "given paths");
            }
            (Driver::Given { .. }, _) if settings.antithetic => {
                return refuse("antithetic pairs", "given paths");
            }
            (Driver::Given { .. }, _) if !sde.kernels.is_empty() => {
                return refuse("Volterra processes", "given paths");
            }
            (Driver::Given { .. }, _) if sde.jumps.is_some() => {
                return refuse("jumps", "given paths");
            }
            (Driver::Given { paths, .. }, _) => Kind::Given(check_given(paths, steps, noises)?),
            (_, Roughness::Hurst(_)) if settings.halvings > 0 => {
                return refuse("halvings", "fractional noise");
            }
            (_, Roughness::Hurst(hurst)) => {
                Kind::Fractional(Fractional::new(hurst, settings.horizon, steps)?)
            }
            _ if settings.halvings == 0 && extra != Extra::Areas => Kind::Direct,
            _ => Kind::Bridge(Bridge::new(&grid, settings.halvings, extra)?),
        };
        let extras = match (&kind, extra) {
            (Kind::Given(_), _) | (_, Extra::None) => 0,
            (_, Extra::Heights) => noises,
            (_, Extra::Areas) => noises * (noises - 1) / 2,
        };
        let Settings { seed, antithetic, .. } = *settings;
        Ok(Self {
            kind,
            correlation: sde.correlation.clone(),
            seed,
            antithetic,
            grid,
            noises,
            extras,
            has_heights: extra == Extra::Heights && extras > 0,
            exponentials: 0,
            is_brownian: settings.driver.roughness() == Roughness::Brownian,
        })
    }

    /// Brownian noise that [`Nested`] makes, for the fine grid or for the coarse one.
    pub fn supplied(sde: &Sde, settings: &Settings, look: Look) -> Result<Self, Error> {
        let noises = sde.noises();
        let exponentials = sde.observed.sampled.len();
        Ok(Self {
            kind: Kind::Supplied,
            correlation: sde.correlation.clone(),
            seed: settings.seed,
            antithetic: false,
            grid: Grid::new(settings)?,
            noises,
            extras: match look {
                Look::Whole => exponentials,
                Look::Halves => noises + 2 * exponentials,
            },
            has_heights: false,
            exponentials,
            is_brownian: true,
        })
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
            None => self.grid.time(point),
        }
    }

    /// The values that one thread holds to make the noise of some of so many `paths`.
    pub fn working_values(&self, paths: usize) -> usize {
        let made = (paths.min(WIDTH) * (self.noises + self.extras)).saturating_mul(self.grid.steps);
        match &self.kind {
            Kind::Direct | Kind::Given(_) | Kind::Supplied => 0,
            Kind::Bridge(bridge) => made.saturating_add(bridge.working_values(self.noises)),
            Kind::Fractional(_) => {
                made.saturating_add(fractional::WORKING_VALUES * self.grid.steps)
            }
        }
    }

    /// Where a path's normals come from, and their sign.
    fn address(&self, path: usize) -> (usize, f64) {
        match self.antithetic {
            true => (path / 2, if path % 2 == 1 { -1.0 } else { 1.0 }),
            false => (path, 1.0),
        }
    }

    fn bits(&self, path: usize, purpose: u64) -> Bits {
        Bits::new(self.seed, self.address(path).0, purpose)
    }

    /// The bits for a path's jumps. An antithetic pair shares them.
    pub fn jump_bits(&self, path: usize) -> Bits {
        self.bits(path, JUMPS)
    }

    /// Noise is made for steps of this length, and then scaled to each step's own.
    fn mean_dt(&self) -> f64 {
        self.grid.horizon / self.grid.steps as f64
    }

    /// Scales the inputs of a step of an uneven grid. Increments and heights grow with the root of its
    /// length, and areas with the length.
    #[inline(always)]
    fn stretch(&self, step: usize, inputs: &mut [Row]) {
        let ratio = self.grid.dt(step) / self.mean_dt();
        for (input, row) in inputs.iter_mut().enumerate() {
            let is_area = input >= self.noises && !self.has_heights;
            let factor = if is_area { ratio } else { ratio.sqrt() };
            for value in row.values_mut() {
                *value *= factor;
            }
        }
    }

    /// Writes the clock of step number `step` of the grid. Given paths have written their own.
    #[inline(always)]
    pub fn set_clock(&self, step: usize, clock: &mut [Row]) {
        if self.given().is_none() {
            let start = self.time(0, step);
            let end = self.time(0, step + 1);
            clock[Clock::START] = Row::splat(start);
            clock[Clock::END] = Row::splat(end);
            clock[Clock::LENGTH] = Row::splat(self.grid.dt(step));
            clock[Clock::MIDDLE] = Row::splat(0.5 * (start + end));
        }
    }

    /// A rough cost for one step of one path.
    pub fn cycles(&self) -> f64 {
        let substeps =
            if let Kind::Bridge(bridge) = &self.kind { 3 * bridge.substeps() } else { 1 };
        (10 * (self.noises + self.extras) * substeps) as f64
    }

    /// Prepares the noise of up to a row of paths.
    pub fn open(&self, paths: &[usize], stream: &mut Stream) -> Result<(), Error> {
        if let Kind::Supplied = self.kind {
            return Ok(());
        }
        stream.paths = paths.to_vec();
        let sign = |path: usize| self.address(path).1;
        let normals = |path: usize, purpose: u64| Normals::new(self.bits(path, purpose));
        if let Kind::Direct = self.kind {
            stream.bits = [INCREMENTS, HEIGHTS]
                .map(|purpose| paths.iter().map(|&path| self.bits(path, purpose)).collect());
            let dt = self.mean_dt();
            stream.scales = [dt.sqrt(), (dt / 12.0).sqrt()].map(|deviation| {
                let mut scales = Row::default();
                paths
                    .iter()
                    .enumerate()
                    .for_each(|(lane, &path)| scales[lane] = sign(path) * deviation);
                scales
            });
            stream.drawn.iter_mut().for_each(Vec::clear);
            stream.used = 0;
            return Ok(());
        }
        if let Some(given) = self.given() {
            stream.point = vec![Row::default(); 1 + self.noises];
            self.load_point(given, stream, 0);
            return Ok(());
        }
        let size = self.grid.steps * (self.noises + self.extras);
        if stream.made.len() < paths.len() * size {
            stream.made = zeroed(&[paths.len(), size])?;
        }
        for (&path, out) in paths.iter().zip(stream.made.chunks_mut(size.max(1))) {
            let sign = sign(path);
            match &self.kind {
                Kind::Direct | Kind::Given(_) | Kind::Supplied => {}
                Kind::Bridge(bridge) => {
                    bridge.fill(|purpose| normals(path, purpose), &self.correlation, sign, out)
                }
                Kind::Fractional(fractional) => {
                    fractional.fill(normals(path, INCREMENTS), &self.correlation, sign, out)
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn load_point(&self, given: &Batch, stream: &mut Stream, point: usize) {
        let (values, channels) = (given.view().values(), 1 + self.noises);
        for (channel, row) in stream.point.iter_mut().enumerate() {
            for (out, path) in row.values_mut().iter_mut().zip(&stream.paths) {
                *out = values[(path * (self.grid.steps + 1) + point) * channels + channel];
            }
        }
    }

    /// Writes the inputs of the next step, which is number `step`, after the [`Clock`]'s rows. Those
    /// are written if the paths are given or the step is `timed`.
    #[inline(always)]
    pub fn fill<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        stream: &mut Stream,
        step: usize,
        timed: bool,
        rows: &mut [Row],
    ) {
        if step.is_multiple_of(32) {
            roughfit_compute::checkpoint();
        }
        let (clock, rows) = rows.split_at_mut(Clock::ROWS);
        if timed {
            self.set_clock(step, clock);
        }
        match &self.kind {
            Kind::Direct => {
                if stream.used == stream.drawn[0].len() {
                    self.draw(stream, step);
                }
                let (increments, heights) = rows.split_at_mut(self.noises);
                for (purpose, rows) in [increments, heights].into_iter().enumerate() {
                    if !rows.is_empty() {
                        let drawn = &stream.drawn[purpose][stream.used..];
                        self.correlation.mix_rows::<S, PARTS>(
                            simd,
                            drawn,
                            &stream.scales[purpose],
                            rows,
                        );
                    }
                }
                stream.used += self.noises;
            }
            Kind::Given(given) => {
                clock[Clock::START] = stream.point[0];
                rows.copy_from_slice(&stream.point[1..]);
                self.load_point(given, stream, step + 1);
                clock[Clock::END] = stream.point[0];
                clock[Clock::LENGTH] = stream.point[0].minus(simd, &clock[Clock::START]);
                clock[Clock::MIDDLE] = stream.point[0].midway(simd, &clock[Clock::START]);
                for (row, after) in rows.iter_mut().zip(&stream.point[1..]) {
                    *row = after.minus(simd, row);
                }
            }
            Kind::Supplied => {
                rows.copy_from_slice(&stream.supplied.inputs[step * rows.len()..][..rows.len()]);
                // They are made for each step's own length.
                return;
            }
            Kind::Bridge(_) | Kind::Fractional(_) => {
                let inputs = rows.len();
                for (input, row) in rows.iter_mut().enumerate() {
                    for (lane, out) in row.values_mut()[..stream.paths.len()].iter_mut().enumerate()
                    {
                        *out = stream.made[(lane * self.grid.steps + step) * inputs + input];
                    }
                }
            }
        }
        if self.grid.pieces.len() > 1 {
            self.stretch(step, rows);
        }
    }

    /// Draws the normals of some steps, from `step` on.
    #[inline(never)]
    fn draw(&self, stream: &mut Stream, step: usize) {
        let steps = DRAWN_AHEAD
            .div_ceil(self.noises.max(1))
            .min(self.grid.steps - step)
            .next_multiple_of(2);
        let purposes = stream.drawn.iter_mut().zip(&mut stream.bits);
        for (drawn, bits) in purposes.take(1 + usize::from(self.extras > 0)) {
            drawn.resize(steps * self.noises, Row::default());
            normals::fill_rows(bits, drawn);
        }
        stream.used = 0;
    }
}

fn check_given(paths: &Arc<Batch>, steps: usize, noises: usize) -> Result<Arc<Batch>, Error> {
    let check_count = roughfit_path::Error::check_count;
    check_count(
        "channels in the driver (time, then the noises)",
        noises + 1,
        paths.view().channels(),
    )?;
    paths.view().check_finite()?;
    for path in paths.view().iter() {
        check_count("points in each driver", steps + 1, path.points())?;
        let times = path.values().iter().step_by(noises + 1);
        if let Some(step) = times.clone().zip(times.skip(1)).position(|(from, to)| to < from) {
            let index = step + 1;
            return Err(roughfit_path::Error::Stamp { index, stamp: path.point(index)[0] }.into());
        }
    }
    Ok(Arc::clone(paths))
}
