//! Sampling on one grid, and with the same noise on the next coarser one.

use std::ops::Range;

use roughfit_compute::checkpoint;

use crate::expression::{Program, Row, WIDTH};
use crate::noise::{Nested, NestedScratch};
use crate::simulator::Scratch;
use crate::{Error, Simulator, Status, Tally};

/// One of a [`Sampler`](crate::Sampler)'s grids, compiled.
#[derive(Clone, Debug)]
pub struct Level {
    fine: Simulator,
    coarse: Option<Simulator>,
    noise: Nested,
    program: Program,
}

/// The outputs of one row of paths. They are the formulas, and then their derivatives by each name.
#[derive(Debug, Default)]
pub struct Sample {
    outputs: usize,
    /// Both as (variant, output).
    fine: Vec<Row>,
    coarse: Vec<Row>,
}

impl Sample {
    /// An output's value for each path, under one variant of the inputs.
    #[inline]
    pub fn fine(&self, variant: usize, output: usize) -> &[f64] {
        self.fine[variant * self.outputs + output].values()
    }

    /// The same on the grid with half as many steps, unless this is the coarsest.
    #[inline]
    pub fn coarse(&self, variant: usize, output: usize) -> Option<&[f64]> {
        self.coarse.get(variant * self.outputs + output).map(Row::values)
    }
}

impl Level {
    pub(super) fn new(fine: Simulator, coarse: Option<Simulator>, program: Program) -> Self {
        Self { noise: fine.nested(), fine, coarse, program }
    }

    /// The number of steps of its grid.
    pub fn steps(&self) -> usize {
        self.fine.steps()
    }

    /// Shows `visit` each row of some paths in turn, on the calling thread. The range must be of whole
    /// rows. Each of the `variants` has a value for each input, and all take the same noise.
    ///
    /// Returns how the paths ended. One that fails in any variant, on either grid, has failed.
    pub fn sample(
        &self,
        paths: Range<usize>,
        variants: &[Vec<f64>],
        mut visit: impl FnMut(&Sample),
    ) -> Result<Tally, Error> {
        for end in [paths.start, paths.end] {
            let allowed = "a multiple of 32";
            Error::require(
                end.is_multiple_of(WIDTH),
                "each end of the paths",
                allowed,
                end as f64,
            )?;
        }
        for variant in variants {
            self.fine.check_values(&variant.chunks(1).collect::<Vec<_>>(), 1)?;
        }
        let mut noise = NestedScratch::default();
        let mut fine = Scratch::default();
        let mut coarse = Scratch::default();
        let mut memory = self.program.memory();
        let mut sample = Sample { outputs: self.program.outputs.len(), ..Sample::default() };
        let mut tally = Tally::default();
        for first in paths.step_by(WIDTH) {
            checkpoint();
            let mut status = [Status::Completed; WIDTH];
            let mut run = |simulator: &Simulator, scratch: &mut Scratch, outputs: &mut Vec<Row>| {
                outputs.clear();
                for inputs in variants {
                    let ends = simulator.run_supplied(first, inputs, &mut status, scratch)?;
                    let (states, slots) = memory.split_at_mut(ends.states.len());
                    states.copy_from_slice(ends.states);
                    slots[..ends.slots.len()].copy_from_slice(ends.slots);
                    self.program.run(&mut memory);
                    outputs.extend(self.program.outputs.iter().map(|&row| memory[row]));
                }
                Ok::<(), Error>(())
            };
            self.noise.make(first, &mut noise, fine.supply());
            run(&self.fine, &mut fine, &mut sample.fine)?;
            if let Some(simulator) = &self.coarse {
                self.noise.coarsen(fine.supply(), coarse.supply());
                run(simulator, &mut coarse, &mut sample.coarse)?;
            }
            tally += Tally::of(&status);
            visit(&sample);
        }
        Ok(tally)
    }
}
