//! Running a single row of paths, whose results stay in the machine's rows.

use super::Simulator;
use super::block::{Block, Scratch};
use crate::expression::{Row, WIDTH};
use crate::noise::{Nested, Supply};
use crate::{Error, Status};

// Measured on a Zen 5 core.
const STEP_NANOSECONDS: f64 = 0.3;
const VOLTERRA_NANOSECONDS: f64 = 1.5;
const PATH_NANOSECONDS: f64 = 3.0;
const JUMP_NANOSECONDS: f64 = 10.0;
/// For each path of a row, when some of them jump or take a short step.
const DETOUR_NANOSECONDS: f64 = 15.0;

impl Scratch {
    /// The noise that the next row will take.
    pub fn supply(&mut self) -> &mut Supply {
        &mut self.stream.supplied
    }
}

/// The states and the slots at the end of a row of paths.
pub(crate) struct Ends<'a> {
    pub states: &'a [Row],
    pub slots: &'a [Row],
}

impl Simulator {
    /// What makes the noise for its grid.
    pub(crate) fn nested(&self) -> Nested {
        Nested::new(&self.sde, &self.source)
    }

    /// About the nanoseconds that one core takes for the steps of one path, given a `scratch` that has
    /// run one row.
    pub(crate) fn nanoseconds(&self, scratch: &Scratch) -> f64 {
        let of_memory = VOLTERRA_NANOSECONDS * self.sde.kernels.len() as f64;
        let step = self.stepper.program.nanoseconds() + of_memory + STEP_NANOSECONDS;
        let detours = (scratch.subdivision.runs + scratch.jumper.runs) as f64;
        let of_jumps = if self.sde.jumps.is_some() { JUMP_NANOSECONDS } else { 0.0 };
        step * self.steps() as f64
            + PATH_NANOSECONDS
            + of_jumps
            + detours * (DETOUR_NANOSECONDS + step)
    }

    /// Runs the row from `first_path` on the noise that has been supplied, with one value of each
    /// input. The `status` of a path changes only if it fails.
    pub(crate) fn run_supplied<'s>(
        &self,
        first_path: usize,
        inputs: &[f64],
        status: &mut [Status; WIDTH],
        scratch: &'s mut Scratch,
    ) -> Result<Ends<'s>, Error> {
        let paths: [usize; WIDTH] = std::array::from_fn(|lane| first_path + lane);
        let inputs: Vec<[f64; WIDTH]> = inputs.iter().map(|&value| [value; WIDTH]).collect();
        let inputs = inputs.iter().map(|values| values.as_slice()).collect();
        let mut block = Block { paths: &paths, inputs, status, ..Block::default() };
        self.start(&block, scratch)?;
        scratch.memory.supply(&scratch.stream.supplied.volterra);
        if let Some(allowance) = self.allowance(&self.stepper) {
            scratch.rows[allowance] = scratch.stream.supplied.allowance;
        }
        self.walk(&mut block, scratch)?;
        Ok(Ends {
            states: &scratch.rows[..self.stepper.states],
            slots: &scratch.rows[self.stepper.program.first_slot..][..self.slots],
        })
    }

    /// The median number of short steps into which the first row of paths cuts its steps. No points
    /// may be kept.
    pub(crate) fn usual_short_steps(&self) -> Result<usize, Error> {
        let paths: [usize; WIDTH] = std::array::from_fn(|lane| lane);
        let mut status = [Status::Completed; WIDTH];
        let mut block = Block { paths: &paths, status: &mut status, ..Block::default() };
        let mut scratch = Scratch::default();
        self.start(&block, &mut scratch)?;
        self.walk(&mut block, &mut scratch)?;
        let mut counts = scratch.subdivision.short_steps();
        counts.sort_unstable();
        Ok(counts[WIDTH / 2])
    }
}
