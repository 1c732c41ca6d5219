//! Simulating one row of paths.

use roughfit_compute::simd::prelude::*;
use roughfit_compute::{LANES, Lanes, Number, lanes_to_rows, vectorized};

use super::Simulator;
use super::subdivide::{Failures, Fate, Subdivision};
use crate::expression::{Interval, Paths, Row, WIDTH};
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
    /// The running value of each statistic, as (statistic, state).
    running: Vec<Row>,
    subdivision: Subdivision,
    /// The first kept point that each path did not reach.
    reached: [usize; WIDTH],
}

impl Simulator {
    pub(super) fn run_block(
        &self,
        mut out: Outputs<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        self.start(out.paths, scratch)?;
        if out.paths.len() <= LANES {
            vectorized!(|simd| self.take_steps::<_, 1>(simd, &mut out, scratch))?;
        } else {
            vectorized!(|simd| self.take_steps::<_, { WIDTH / LANES }>(simd, &mut out, scratch))?;
        }
        self.finish(&mut out, scratch);
        Ok(())
    }

    fn start(&self, paths: &[usize], scratch: &mut Scratch) -> Result<(), Error> {
        if scratch.rows.is_empty() {
            scratch.rows = self.stepper.program.memory();
        }
        // Spare lanes get no noise.
        scratch.rows[self.stepper.inputs.clone()].fill(Row::default());
        for (row, &y) in scratch.rows.iter_mut().zip(&self.sde.initial) {
            *row = Row::splat(y);
        }
        scratch.running = scratch.rows[..self.stepper.states].repeat(self.statistics.len());
        scratch.driver = vec![Row::default(); 1 + self.source.noises];
        scratch.reached = [self.kept_points(); WIDTH];
        scratch.subdivision.restart();
        self.source.open(paths, &mut scratch.stream)
    }

    /// Runs the first `PARTS` of each row. A path that has failed goes on unseen.
    #[inline(always)]
    fn take_steps<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        out: &mut Outputs<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let stepper = &self.stepper;
        let states = stepper.states;
        let gap = if let Keep::Every(gap) = self.keep { Some(gap) } else { None };
        let mut alive = Paths::first(out.paths.len());
        let mut kept = 0;
        let mut until_kept = 0;
        for step in 0..=self.steps {
            if let Some(gap) = gap
                && (until_kept == 0 || step == self.steps)
            {
                kept += 1;
                until_kept = gap;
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

            let unsound = stepper.unsound::<S, PARTS>(simd, rows, self.bound) & alive;
            if unsound.is_empty() {
                stepper.commit::<PARTS>(rows);
            } else {
                let failed = self.mend(step, unsound, out, scratch)?;
                failed.lanes().for_each(|lane| scratch.reached[lane] = kept);
                alive = alive.without(failed);
            }

            let rows = &scratch.rows;
            if gap.is_some() {
                for (sum, increment) in
                    scratch.driver[1..].iter_mut().zip(&rows[stepper.inputs.start..])
                {
                    for (sum, increment) in sum.0[..PARTS].iter_mut().zip(increment.0) {
                        *sum = sum.add(simd, increment);
                    }
                }
            }
            let mut running = scratch.running.iter_mut();
            for statistic in &self.statistics {
                for ((y, &seen), running) in rows.iter().zip(&self.seen).zip(&mut running) {
                    statistic.update::<S, PARTS>(simd, running, y, seen);
                }
            }
        }
        Ok(())
    }

    /// Ends a step that some paths found `unsound`: each takes it again in parts, or fails.
    /// Returns those that failed.
    #[inline(never)]
    fn mend(
        &self,
        step: usize,
        unsound: Paths,
        out: &mut Outputs<'_>,
        scratch: &mut Scratch,
    ) -> Result<Paths, Error> {
        let Scratch { rows, subdivision, .. } = scratch;
        let mut halved = Paths::default();
        let mut failures = Failures::default();
        for lane in unsound.lanes() {
            match self.fate(&self.stepper, rows, lane, self.kind.care, true) {
                Fate::Taken => {}
                Fate::Halved => halved.insert(lane),
                Fate::Exploded => failures.exploded.insert(lane),
                Fate::LeftDomain => failures.left_domain.insert(lane),
            }
        }
        if !halved.is_empty() {
            let within = self.subdivide(rows, out.paths, step, halved, subdivision)?;
            failures.exploded = failures.exploded | within.exploded;
            failures.left_domain = failures.left_domain | within.left_domain;
        }
        self.stepper.commit::<{ WIDTH / LANES }>(rows);
        for (state, row) in rows[..self.stepper.states].iter_mut().enumerate() {
            for lane in halved.lanes() {
                row[lane] = subdivision.rows[state][lane];
            }
            // Functions of huge arguments are slow, and nobody sees a failed path.
            for lane in failures.all().lanes() {
                row[lane] = f64::NAN;
            }
        }
        for lane in failures.all().lanes() {
            let time = self.source.time(out.paths[lane], step + 1);
            out.status[lane] = match failures.exploded.contains(lane) {
                true => Status::Exploded { time },
                false => Status::LeftDomain { time },
            };
        }
        Ok(failures.all())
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

    fn finish(&self, out: &mut Outputs<'_>, scratch: &Scratch) {
        let states = self.stepper.states;
        let shown = |state: usize, y: f64| y.clamp(self.seen[state].low, self.seen[state].high);
        for (lane, status) in out.status.iter().enumerate() {
            for state in 0..states {
                let running = scratch.running.iter().skip(state).step_by(states);
                let statistics = (self.statistics.iter().zip(running))
                    .map(|(statistic, running)| statistic.finish(running[lane], self.steps + 1));
                let values = [scratch.rows[state][lane]].into_iter().chain(statistics);
                for (finals, value) in out.finals.iter_mut().zip(values) {
                    let is_complete = *status == Status::Completed;
                    finals[lane * states + state] =
                        if is_complete { shown(state, value) } else { f64::NAN };
                }
            }
        }
        let is_confined = self.seen.iter().any(|&seen| seen != Interval::ALL);
        let paths = out.solution.chunks_mut((self.kept_points() * states).max(1));
        for (path, reached) in paths.zip(scratch.reached) {
            path[reached * states..].fill(f64::NAN);
            if is_confined {
                for (y, state) in path.iter_mut().zip((0..states).cycle()) {
                    *y = shown(state, *y);
                }
            }
        }
    }
}
