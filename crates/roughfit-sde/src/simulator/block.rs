//! Simulating one row of paths.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, Number, lanes_to_rows, vectorized};

use super::Simulator;
use crate::expression::{Row, WIDTH};
use crate::noise::Stream;
use crate::{Error, Keep, Status};

/// Kept points are gathered in lanes this many at a time, and then written path by path.
const GATHERED: usize = 32;

/// One row's share of a run.
pub(super) struct Outputs<'a> {
    pub paths: &'a [usize],
    pub status: &'a mut [Status],
    pub finals: Vec<&'a mut [f64]>,
    pub solution: &'a mut [f64],
    pub driver: &'a mut [f64],
}

#[derive(Default)]
pub(super) struct Scratch {
    rows: Vec<Row>,
    stream: Stream,
    /// The time, then the running sum of each noise.
    driver: Vec<Row>,
    /// Points of the solution and of the driver that wait to be written, as (point, channel).
    gathered: [Vec<Row>; 2],
    part: Vec<Lanes>,
}

impl Simulator {
    pub(super) fn run_block(
        &self,
        mut out: Outputs<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        self.start(out.paths, scratch)?;
        let reached = if out.paths.len() <= LANES {
            vectorized!(|simd| self.take_steps::<_, 1>(simd, &mut out, scratch))
        } else {
            vectorized!(|simd| self.take_steps::<_, { WIDTH / LANES }>(simd, &mut out, scratch))
        };
        self.finish(&mut out, &scratch.rows, &reached);
        Ok(())
    }

    /// Runs the first `PARTS` of each row, and returns the first kept point that each path did not
    /// reach.
    #[inline(always)]
    fn take_steps<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        out: &mut Outputs<'_>,
        scratch: &mut Scratch,
    ) -> [usize; WIDTH] {
        let (stepper, states) = (&self.stepper, self.stepper.states);
        let gap = if let Keep::Every(gap) = self.keep { Some(gap) } else { None };

        let mut reached = [self.kept_points(); WIDTH];
        let (mut kept, mut until_kept) = (0, 0);
        for step in 0..=self.steps {
            if let Some(gap) = gap.filter(|_| until_kept == 0 || step == self.steps) {
                (kept, until_kept) = (kept + 1, gap);
                self.gather(step, kept, out, scratch);
            }
            if step == self.steps {
                break;
            }
            until_kept = until_kept.saturating_sub(1);
            let rows = &mut scratch.rows;
            let inputs = &mut rows[states..stepper.inputs.end];
            self.source.fill::<S, PARTS>(
                simd,
                &mut scratch.stream,
                step,
                stepper.reads_time,
                inputs,
            );
            stepper.program.run_with::<S, PARTS>(simd, rows, out.paths.len());
            let sums = if gap.is_some() { &mut scratch.driver[1..] } else { &mut [] };
            let failed = self.accept::<S, PARTS>(simd, rows, sums);
            if failed != 0 {
                for lane in (0..WIDTH).filter(|lane| failed >> lane & 1 == 1) {
                    if out.status.get(lane) == Some(&Status::Completed) {
                        out.status[lane] =
                            self.failure(rows, lane, self.source.time(out.paths[lane], step + 1));
                        reached[lane] = kept;
                    }
                    // A failed path restarts unseen, so that it does not fail at every step.
                    rows.iter_mut().zip(&self.initial).for_each(|(row, &y)| row[lane] = y);
                }
            }
        }
        reached
    }

    fn start(&self, paths: &[usize], scratch: &mut Scratch) -> Result<(), Error> {
        if scratch.rows.is_empty() {
            scratch.rows = self.stepper.program.memory();
        }
        // Spare lanes get no noise.
        scratch.rows[self.stepper.inputs.clone()].fill(Row::default());
        for (&(row, _), &y) in self.stepper.updates.iter().zip(self.initial.iter().cycle()) {
            scratch.rows[row] = Row::splat(y);
        }
        scratch.driver = vec![Row::default(); 1 + self.source.noises];
        self.source.open(paths, &mut scratch.stream)
    }

    /// Moves to the new values, and returns a bit for each path that has failed.
    #[inline(always)]
    fn accept<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        rows: &mut [Row],
        noise_sums: &mut [Row],
    ) -> u64 {
        let stepper = &self.stepper;
        let (bound, mut failed) = (f64x8::splat(simd, self.bound), 0);
        let mut sound = [bound.simd_le(bound); PARTS];
        for &row in &stepper.proposals {
            for (sound, part) in sound.iter_mut().zip(&rows[row].0) {
                *sound &= part.vector(simd).abs().simd_le(bound);
            }
        }
        for &row in &stepper.margins {
            for (sound, part) in sound.iter_mut().zip(&rows[row].0) {
                *sound &= part.vector(simd).simd_ge(0.0);
            }
        }
        for (part, sound) in sound.into_iter().enumerate() {
            failed |= (!sound).to_bitmask() << (part * LANES);
        }
        for (sum, increment) in noise_sums.iter_mut().zip(&rows[stepper.inputs.start..]) {
            for (sum, increment) in sum.0[..PARTS].iter_mut().zip(increment.0) {
                *sum = sum.add(simd, increment);
            }
        }
        for &(row, new) in &stepper.updates {
            for part in 0..PARTS {
                rows[row].0[part] = rows[new].0[part];
            }
        }
        failed
    }

    /// A NaN comes from outside the domain if there is one, and otherwise from an overflow.
    fn failure(&self, rows: &[Row], lane: usize, time: f64) -> Status {
        let is_large = self.stepper.proposals.iter().any(|&row| rows[row][lane].abs() > self.bound);
        if is_large || self.stepper.margins.is_empty() {
            Status::Exploded { time }
        } else {
            Status::LeftDomain { time }
        }
    }

    /// Keeps the current point, which is number `kept` counted from 1.
    #[inline(always)]
    fn gather(&self, step: usize, kept: usize, out: &mut Outputs<'_>, scratch: &mut Scratch) {
        let [solution, driver] = &mut scratch.gathered;
        solution.extend_from_slice(&scratch.rows[..self.stepper.states]);
        if self.source.given().is_some() {
            driver.extend_from_slice(&scratch.stream.point);
        } else {
            scratch.driver[0] = Row::splat(self.source.time(0, step));
            driver.extend_from_slice(&scratch.driver);
        }
        if kept.is_multiple_of(GATHERED) || step == self.steps {
            self.write_gathered(kept, out, scratch);
        }
    }

    #[inline(never)]
    fn write_gathered(&self, kept: usize, out: &mut Outputs<'_>, scratch: &mut Scratch) {
        let [solution, driver] = &mut scratch.gathered;
        for (gathered, values) in [(solution, &mut *out.solution), (driver, &mut *out.driver)] {
            let per_path = values.len() / out.paths.len();
            let start = kept * (per_path / self.kept_points()) - gathered.len();
            let mut targets: Vec<_> =
                values.chunks_mut(per_path).map(|path| &mut path[start..]).collect();
            for (part, targets) in targets.chunks_mut(LANES).enumerate() {
                scratch.part.clear();
                scratch.part.extend(gathered.iter().map(|row| row.0[part]));
                lanes_to_rows(&scratch.part, targets);
            }
            gathered.clear();
        }
    }

    fn finish(&self, out: &mut Outputs<'_>, rows: &[Row], reached: &[usize; WIDTH]) {
        let states = self.stepper.states;
        let inside = |state: usize, y: f64| {
            y.clamp(self.boundaries[state].lower, self.boundaries[state].upper)
        };
        for (index, &(row, _)) in self.stepper.updates.iter().enumerate() {
            let (summary, state) = (index / states, index % states);
            let count = if summary == 1 && self.stepper.tracked[0] == 0 {
                (self.steps + 1) as f64
            } else {
                1.0
            };
            for (lane, status) in out.status.iter().enumerate() {
                let value =
                    if *status == Status::Completed { rows[row][lane] / count } else { f64::NAN };
                out.finals[summary][lane * states + state] = inside(state, value);
            }
        }
        let bounded = self.boundaries.iter().any(|boundary| *boundary != crate::Boundary::NONE);
        for (path, &reached) in
            out.solution.chunks_mut((self.kept_points() * states).max(1)).zip(reached)
        {
            path[reached * states..].fill(f64::NAN);
            if bounded {
                path.iter_mut()
                    .zip((0..states).cycle())
                    .for_each(|(y, state)| *y = inside(state, *y));
            }
        }
    }
}
