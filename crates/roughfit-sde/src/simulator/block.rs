//! Simulating one row of paths.

use roughfit_compute::simd::prelude::*;
use roughfit_compute::{LANES, Lanes, Number, lanes_to_rows, vectorized};

use super::Simulator;
use super::jump::Jumper;
use super::subdivide::{Failures, Fate, Subdivision};
use crate::expression::{Interval, Paths, Row, WIDTH};
use crate::inputs::Target;
use crate::noise::{Memory, Stream};
use crate::step::Purpose;
use crate::{Error, Status};

/// Kept points are gathered in lanes this many at a time, and then written path by path.
const GATHERED: usize = 32;

/// One of each thing that is kept at a point.
#[derive(Default)]
pub(super) struct Kept<T> {
    pub solution: T,
    pub driver: T,
    pub sensitivities: T,
}

/// One row's share of a run.
#[derive(Default)]
pub(super) struct Block<'a> {
    pub paths: &'a [usize],
    /// For each input, these paths' values.
    pub inputs: Vec<&'a [f64]>,
    pub status: &'a mut [Status],
    /// The final values, and then each statistic.
    pub finals: Vec<&'a mut [f64]>,
    pub final_sensitivities: &'a mut [f64],
    pub kept: Kept<&'a mut [f64]>,
}

impl<'a> Block<'a> {
    /// Takes the first row of paths out of a larger block.
    pub fn split_off_row(&mut self) -> Self {
        let all = self.paths.len();
        let count = all.min(WIDTH);
        let share = |rest: &mut &'a mut [f64]| {
            let length = rest.len() / all * count;
            rest.split_off_mut(..length).unwrap_or_default()
        };
        Self {
            paths: self.paths.split_off(..count).unwrap_or_default(),
            inputs: self.inputs.iter_mut().filter_map(|rest| rest.split_off(..count)).collect(),
            status: self.status.split_off_mut(..count).unwrap_or_default(),
            finals: self.finals.iter_mut().map(share).collect(),
            final_sensitivities: share(&mut self.final_sensitivities),
            kept: Kept {
                solution: share(&mut self.kept.solution),
                driver: share(&mut self.kept.driver),
                sensitivities: share(&mut self.kept.sensitivities),
            },
        }
    }
}

#[derive(Default)]
pub(crate) struct Scratch {
    pub(super) rows: Vec<Row>,
    pub(super) stream: Stream,
    /// The time, then the running sum of each noise.
    driver: Vec<Row>,
    /// Points that wait to be written, as (point, channel).
    gathered: Kept<Vec<Row>>,
    part: Vec<Lanes>,
    /// The running value of each statistic, as (statistic, state).
    running: Vec<Row>,
    pub(super) subdivision: Subdivision,
    pub(super) jumper: Jumper,
    pub(super) memory: Memory,
    /// The first kept point that each path did not reach.
    reached: [usize; WIDTH],
}

impl Simulator {
    pub(super) fn run_block(
        &self,
        mut block: Block<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        self.start(&block, scratch)?;
        self.walk(&mut block, scratch)?;
        self.finish(&mut block, scratch);
        Ok(())
    }

    pub(super) fn walk(&self, block: &mut Block<'_>, scratch: &mut Scratch) -> Result<(), Error> {
        if block.paths.len() <= LANES {
            vectorized!(|simd| self.take_steps::<_, 1>(simd, block, scratch))
        } else {
            vectorized!(|simd| self.take_steps::<_, { WIDTH / LANES }>(simd, block, scratch))
        }
    }

    pub(super) fn start(&self, block: &Block<'_>, scratch: &mut Scratch) -> Result<(), Error> {
        if scratch.rows.is_empty() {
            scratch.rows = self.stepper.program.memory();
        }
        // Spare lanes get no noise.
        scratch.rows[self.stepper.inputs.clone()].fill(Row::default());
        let (states, slots) = scratch.rows.split_at_mut(self.stepper.program.first_slot);
        for (row, &y) in states.iter_mut().zip(&self.sde.initial) {
            *row = Row::splat(y);
        }
        for (row, &value) in slots.iter_mut().zip(&self.parameters) {
            *row = Row::splat(value);
        }
        for (&(_, target), values) in self.inputs.iter().zip(&block.inputs) {
            let row = match target {
                Target::Start(state) => &mut states[state],
                Target::Parameter(slot) => &mut slots[slot],
            };
            row.values_mut()[..values.len()].copy_from_slice(values);
        }
        for (slot, value) in
            self.tangents.slots.clone().zip(self.tangents.initial(self.stepper.states))
        {
            slots[slot] = Row::splat(value);
        }
        self.sde.observed.start(slots);
        self.open_jumps(block.paths, &mut scratch.jumper, slots);
        if let Some(processes) = &self.volterra {
            processes.open(&self.source, block.paths, &mut scratch.memory, slots);
        }
        scratch.running = scratch.rows[..self.stepper.states].repeat(self.statistics.len());
        scratch.driver.clear();
        scratch.driver.resize(1 + self.source.noises, Row::default());
        scratch.reached = [self.kept_points(); WIDTH];
        scratch.subdivision.restart();
        self.source.open(block.paths, &mut scratch.stream)
    }

    /// Runs the first `PARTS` of each row. A path that has failed goes on unseen.
    #[inline(always)]
    fn take_steps<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        block: &mut Block<'_>,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let stepper = &self.stepper;
        let grid = &self.source.grid;
        let allowance = self.allowance(stepper);
        let mut alive = Paths::first(block.paths.len());
        let mut kept = 0;
        let mut next_kept = grid.kept_point(0);
        for step in 0..=grid.steps {
            if next_kept == Some(step) {
                match self.kind.purpose {
                    Purpose::Paths => self.gather(step, kept, block, scratch),
                    Purpose::Means(_) => {
                        let (states, slots) = scratch.rows.split_at_mut(stepper.program.first_slot);
                        self.sde.observed.record(kept, states, &self.tangents, slots);
                    }
                }
                kept += 1;
                next_kept = grid.kept_point(kept);
            }
            if step == grid.steps {
                break;
            }
            let rows = &mut scratch.rows;
            let inputs = &mut rows[stepper.states..stepper.inputs.end];
            self.source.fill::<S, PARTS>(
                simd,
                &mut scratch.stream,
                step,
                stepper.reads_time,
                inputs,
            );
            stepper.program.run_with::<S, PARTS>(simd, rows, block.paths.len());

            let unsound = stepper.unsound::<S, PARTS>(simd, rows, self.bound) & alive;
            let mut failures = Failures::default();
            if unsound.is_empty() {
                stepper.commit::<PARTS>(rows);
            } else {
                failures = self.mend(step, unsound, block, scratch)?;
            }
            if let Some(allowance) = allowance {
                let due = scratch.rows[allowance].negative(simd) & alive.without(failures.all());
                if !due.is_empty() {
                    let Scratch { rows, jumper, .. } = scratch;
                    self.source.set_clock(step, &mut rows[stepper.states..]);
                    failures.add(self.jump(stepper, rows, block.paths, due, jumper)?);
                }
            }
            if !failures.all().is_empty() {
                self.retire(failures, step, kept, block, scratch);
                alive = alive.without(failures.all());
            }
            let keeps_driver = next_kept.is_some() && self.kind.purpose == Purpose::Paths;
            self.accumulate::<S, PARTS>(simd, step, keeps_driver, scratch);
        }
        Ok(())
    }

    /// Adds a step to what sums the past: the Volterra processes, the driver and the statistics.
    #[inline(always)]
    fn accumulate<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        step: usize,
        keeps_driver: bool,
        scratch: &mut Scratch,
    ) {
        let (rows, slots) = scratch.rows.split_at_mut(self.stepper.program.first_slot);
        let increments = &rows[self.stepper.inputs.start..];
        if let Some(processes) = &self.volterra {
            let grid = &self.source.grid;
            processes.advance::<S, PARTS>(simd, &mut scratch.memory, grid, step, increments, slots);
        }
        if keeps_driver {
            for (sum, increment) in scratch.driver[1..].iter_mut().zip(increments) {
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

    /// Ends a step that some paths found `unsound`: each takes it again in parts, or fails.
    #[inline(never)]
    fn mend(
        &self,
        step: usize,
        unsound: Paths,
        block: &Block<'_>,
        scratch: &mut Scratch,
    ) -> Result<Failures, Error> {
        let Scratch { rows, subdivision, jumper, .. } = scratch;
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
        if halved.is_empty() {
            self.stepper.commit::<{ WIDTH / LANES }>(rows);
        } else {
            failures.add(self.subdivide(rows, block.paths, step, halved, subdivision, jumper)?);
        }
        Ok(failures)
    }

    /// Records the paths that failed in a step, after so many points were `kept`.
    #[inline(never)]
    fn retire(
        &self,
        failures: Failures,
        step: usize,
        kept: usize,
        block: &mut Block<'_>,
        scratch: &mut Scratch,
    ) {
        for lane in failures.all().lanes() {
            // Functions of huge arguments are slow, and nobody sees a failed path.
            for row in &mut scratch.rows[..self.stepper.states] {
                row[lane] = f64::NAN;
            }
            scratch.reached[lane] = kept;
            let time = self.source.time(block.paths[lane], step + 1);
            block.status[lane] = match failures.exploded.contains(lane) {
                true => Status::Exploded { time },
                false => Status::LeftDomain { time },
            };
        }
    }

    /// The sensitivities as they are shown, as (name, state). A state that is held on an edge of what
    /// is seen of it has none.
    fn sensitivities(&self, rows: &[Row]) -> impl Iterator<Item = Row> {
        let states = (0..self.stepper.states).cycle();
        self.tangents.slots.clone().zip(states).map(|(slot, state)| {
            let mut shown = rows[self.stepper.program.first_slot + slot];
            for (value, &y) in shown.values_mut().iter_mut().zip(rows[state].values()) {
                if y.is_nan() {
                    *value = f64::NAN;
                } else if !self.seen[state].contains(y) {
                    *value = 0.0;
                }
            }
            shown
        })
    }

    /// Keeps the current point, which comes after `kept` others.
    #[inline(always)]
    fn gather(&self, step: usize, kept: usize, block: &mut Block<'_>, scratch: &mut Scratch) {
        let Kept { solution, driver, sensitivities } = &mut scratch.gathered;
        solution.extend_from_slice(&scratch.rows[..self.stepper.states]);
        if !self.tangents.slots.is_empty() {
            sensitivities.extend(self.sensitivities(&scratch.rows));
        }
        if self.source.given().is_some() {
            driver.extend_from_slice(&scratch.stream.point);
        } else {
            scratch.driver[0] = Row::splat(self.source.grid.kept_time(kept, step));
            driver.extend_from_slice(&scratch.driver);
        }
        if (kept + 1).is_multiple_of(GATHERED) || kept + 1 == self.kept_points {
            self.write_gathered(kept + 1, block, scratch);
        }
    }

    /// Writes the points that wait, which end with number `kept`, counted from 1.
    #[inline(never)]
    fn write_gathered(&self, kept: usize, block: &mut Block<'_>, scratch: &mut Scratch) {
        let Kept { solution, driver, sensitivities } = &mut scratch.gathered;
        for (gathered, values) in [
            (solution, &mut *block.kept.solution),
            (driver, &mut *block.kept.driver),
            (sensitivities, &mut *block.kept.sensitivities),
        ] {
            if gathered.is_empty() {
                continue;
            }
            let per_path = values.len() / block.paths.len();
            let start = kept * (per_path / self.kept_points) - gathered.len();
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

    fn finish(&self, block: &mut Block<'_>, scratch: &Scratch) {
        let states = self.stepper.states;
        let shown = |state: usize, y: f64| y.clamp(self.seen[state].low, self.seen[state].high);
        for (lane, status) in block.status.iter().enumerate() {
            for state in 0..states {
                let running = scratch.running.iter().skip(state).step_by(states);
                let statistics = (self.statistics.iter().zip(running))
                    .map(|(statistic, running)| statistic.finish(running[lane], self.steps() + 1));
                let values = [scratch.rows[state][lane]].into_iter().chain(statistics);
                for (finals, value) in block.finals.iter_mut().zip(values) {
                    let is_complete = *status == Status::Completed;
                    finals[lane * states + state] =
                        if is_complete { shown(state, value) } else { f64::NAN };
                }
            }
        }
        let count = self.tangents.slots.len();
        for (index, row) in self.sensitivities(&scratch.rows).enumerate() {
            for (path, &value) in block.final_sensitivities.chunks_mut(count).zip(row.values()) {
                path[index] = value;
            }
        }
        let is_confined = self.seen.iter().any(|&seen| seen != Interval::ALL);
        let paths = block.kept.solution.chunks_mut((self.kept_points * states).max(1));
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
