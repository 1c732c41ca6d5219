//! Taking one step of the grid in shorter ones, for the paths that need it.
//!
//! A step is halved, and each half is taken or halved again. The paths of a row that need the same
//! half take it together, and each path's result depends on its own noise alone.

use roughfit_compute::{LANES, checkpoint, vectorized};

use super::Simulator;
use super::jump::Jumper;
use crate::Error;
use crate::expression::{Paths, Row, WIDTH};
use crate::noise::{Clock, Splitter};
use crate::step::{Care, Carried, Stepper};

/// A step is halved at most this often, which is about when its length is lost in the time.
const MAX_HALVINGS: usize = 40;
/// A path may take this many short steps, and so many more for each step of the grid.
const SHORT_STEPS: usize = 1 << 16;
const SHORT_STEPS_PER_STEP: usize = 64;
/// A state this many times the initial size, for which the shortest step is too long, is exploding.
const EXPLODING_SIZE: f64 = 1e3;

/// What a step does to one path, if it does not pass every check.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    Halved,
    /// It is as short as a step can be, and must do.
    Taken,
    Exploded,
    LeftDomain,
}

/// The paths that failed within a step of the grid.
#[derive(Clone, Copy, Default)]
pub(super) struct Failures {
    pub exploded: Paths,
    pub left_domain: Paths,
}

impl Failures {
    pub fn all(self) -> Paths {
        self.exploded | self.left_domain
    }

    pub fn add(&mut self, other: Self) {
        self.exploded = self.exploded | other.exploded;
        self.left_domain = self.left_domain | other.left_domain;
    }
}

#[derive(Default)]
pub(super) struct Subdivision {
    /// The machine's rows for short steps. The states come first.
    rows: Vec<Row>,
    /// The clock and inputs of the second halves that wait, innermost last.
    waiting: Vec<Row>,
    splitter: Splitter,
    /// The short steps that each path has taken.
    taken: [usize; WIDTH],
    /// How often a row has tried a short step.
    pub runs: usize,
}

impl Subdivision {
    pub fn restart(&mut self) {
        self.splitter.restart();
        self.taken = [0; WIDTH];
    }

    pub fn short_steps(&self) -> [usize; WIDTH] {
        self.taken
    }
}

/// One step of the grid, while it is being subdivided.
struct Descent<'a> {
    simulator: &'a Simulator,
    stepper: &'a Stepper,
    scratch: &'a mut Subdivision,
    jumper: &'a mut Jumper,
    /// The index of each lane's path.
    indices: &'a [usize],
    failures: Failures,
}

impl Simulator {
    /// The fate of a path whose step, left in `rows`, has not passed every check.
    pub(super) fn fate(
        &self,
        stepper: &Stepper,
        rows: &[Row],
        lane: usize,
        care: Care,
        may_halve: bool,
    ) -> Fate {
        // A check is NaN where a state is, which is seen below; or on a root's edge, as 0 times an
        // infinite slope, where no shorter step would do better.
        let fails = |checks: &[usize]| checks.iter().any(|&row| rows[row][lane] < 0.0);
        let next = || stepper.next.iter().map(|&row| rows[row][lane]);
        if fails(&stepper.runaways) {
            return Fate::Exploded;
        }
        let is_strained = fails(&stepper.strains);
        let is_undefined = next().any(f64::is_nan);
        let has_crossed = fails(&stepper.edges) || fails(&stepper.poles);
        if may_halve && (is_strained || has_crossed || (is_undefined && care != Care::Named)) {
            return Fate::Halved;
        }
        let largest = next().fold(0.0_f64, |largest, y| largest.max(y.abs()));
        let runs_away = is_strained && largest > EXPLODING_SIZE * self.sde.initial_size();
        if largest > self.bound || runs_away {
            Fate::Exploded
        } else if fails(&stepper.margins) || fails(&stepper.poles) {
            Fate::LeftDomain
        } else if !is_undefined {
            Fate::Taken
        } else if self.has_roots {
            // A NaN comes from outside the domain if there is one, and otherwise from an overflow.
            Fate::LeftDomain
        } else {
            Fate::Exploded
        }
    }

    /// Takes step number `step` again in halves, for some `paths`. `rows` holds their states, clock
    /// and inputs before it. The step is then committed, for these paths and for the others.
    pub(super) fn subdivide(
        &self,
        rows: &mut [Row],
        indices: &[usize],
        step: usize,
        paths: Paths,
        scratch: &mut Subdivision,
        jumper: &mut Jumper,
    ) -> Result<Failures, Error> {
        let stepper = self.short_stepper()?;
        if scratch.rows.is_empty() {
            scratch.rows = stepper.program.memory();
        }
        scratch.rows[..stepper.inputs.end].copy_from_slice(&rows[..stepper.inputs.end]);
        let slots = self.stepper.program.first_slot;
        let own_slots = stepper.program.first_slot;
        scratch.rows[own_slots..][..self.slots].copy_from_slice(&rows[slots..][..self.slots]);
        self.source.set_clock(step, &mut scratch.rows[stepper.states..]);
        scratch.waiting.clear();
        let failures = Failures::default();
        let mut descent = Descent { simulator: self, stepper, scratch, jumper, indices, failures };
        descent.halve(paths, &self.stepper.cuts(rows), 1)?;
        let failures = descent.failures;

        self.stepper.commit::<{ WIDTH / LANES }>(rows);
        for lane in paths.lanes() {
            for (row, own) in rows.iter_mut().zip(&scratch.rows).take(stepper.states) {
                row[lane] = own[lane];
            }
            for (carried, own) in self.stepper.carried.iter().zip(&stepper.carried) {
                rows[carried.row][lane] = scratch.rows[own.row][lane];
            }
        }
        Ok(failures)
    }
}

impl Descent<'_> {
    /// Takes both parts of the step whose inputs are in the rows, which is cut at some shares of it.
    fn halve(&mut self, paths: Paths, cuts: &Row, halvings: usize) -> Result<(), Error> {
        let inputs = self.stepper.states..self.stepper.inputs.end;
        let Subdivision { rows, waiting, splitter, .. } = self.scratch;
        let start = waiting.len();
        waiting.extend_from_slice(&rows[inputs.clone()]);
        let source = &self.simulator.source;
        source.split(
            splitter,
            self.indices,
            paths,
            cuts,
            &mut rows[inputs.clone()],
            &mut waiting[start..],
        );
        self.attempt(paths, halvings)?;

        self.scratch.rows[inputs].copy_from_slice(&self.scratch.waiting[start..]);
        self.scratch.waiting.truncate(start);
        self.attempt(paths.without(self.failures.all()), halvings)
    }

    /// Takes the step whose inputs are in the rows, whole for the paths that allow it.
    fn attempt(&mut self, paths: Paths, halvings: usize) -> Result<(), Error> {
        if paths.is_empty() {
            return Ok(());
        }
        checkpoint();
        let Self { simulator, stepper, .. } = *self;
        let rows = &mut self.scratch.rows;
        let unsound = vectorized!(|simd| {
            stepper.program.run_with::<_, { WIDTH / LANES }>(simd, rows, paths.end());
            stepper.unsound::<_, { WIDTH / LANES }>(simd, rows, simulator.bound)
        });
        let cuts = stepper.cuts(rows);
        self.scratch.runs += 1;
        let mut halved = Paths::default();
        let mut due = Paths::default();
        for lane in paths.lanes() {
            let fate = match unsound.contains(lane) {
                true => simulator.fate(stepper, rows, lane, Care::Full, halvings < MAX_HALVINGS),
                false => Fate::Taken,
            };
            match fate {
                Fate::Halved => halved.insert(lane),
                Fate::Exploded => self.failures.exploded.insert(lane),
                Fate::LeftDomain => self.failures.left_domain.insert(lane),
                Fate::Taken => {
                    simulator.commit_path(stepper, rows, lane, unsound.contains(lane));
                    if simulator.allowance(stepper).is_some_and(|row| rows[row][lane] < 0.0) {
                        due.insert(lane);
                    }
                    self.scratch.taken[lane] += 1;
                    let budget = SHORT_STEPS + SHORT_STEPS_PER_STEP * simulator.steps();
                    if self.scratch.taken[lane] > budget {
                        let time = rows[stepper.states + Clock::END][lane];
                        return Err(simulator.too_stiff(self.indices[lane], time, halvings));
                    }
                }
            }
        }
        if !due.is_empty() {
            self.failures.add(simulator.jump(stepper, rows, self.indices, due, self.jumper)?);
        }
        if halved.is_empty() { Ok(()) } else { self.halve(halved, &cuts, halvings + 1) }
    }
}

impl Simulator {
    /// Moves one path to its new states. If the step `was_forced`, it may be past an edge.
    fn commit_path(&self, stepper: &Stepper, rows: &mut [Row], lane: usize, was_forced: bool) {
        for &Carried { row, next } in &stepper.carried {
            rows[row][lane] = rows[next][lane];
        }
        for (state, &next) in stepper.next.iter().enumerate() {
            let mut y = rows[next][lane];
            if was_forced {
                let interval = self.domains.states[state].interval();
                y = y.clamp(interval.low, interval.high);
            }
            rows[state][lane] = y;
        }
    }

    /// The refusal of a path that has used up its short steps, at steps of so many `halvings`. It
    /// ends the run: the true path has not failed, and leaving it out would bias the others.
    fn too_stiff(&self, path: usize, time: f64, halvings: usize) -> Error {
        Error::TooStiff { path, time, steps: self.steps() as f64 * 2_f64.powi(halvings as i32) }
    }
}
