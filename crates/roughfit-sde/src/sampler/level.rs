//! Sampling on one grid, and with the same noise on the next coarser one.

use std::ops::Range;

use roughfit_compute::{checkpoint, vectorized};

use super::outputs::{Output, Outputs};
use crate::expression::{Row, WIDTH};
use crate::noise::{Nested, NestedScratch};
use crate::simulator::Scratch;
use crate::{Error, Simulator, Status, Tally};

/// The time that one variate takes, as measured on a Zen 5 core.
const VARIATE_NANOSECONDS: f64 = 1.2;

/// One of a [`Sampler`](crate::Sampler)'s grids, compiled.
#[derive(Clone, Debug)]
pub struct Level {
    fine: Simulator,
    coarse: Option<Simulator>,
    noise: Nested,
    outputs: Outputs,
    /// Whether each fine path is averaged with a twin that takes its pairs of steps in the other order.
    /// That cancels the areas, Levy's and those under the path, by which it differs from the coarse one
    /// (Giles and Szpruch, 2014).
    has_twins: bool,
}

/// The outputs of one row of paths.
#[derive(Debug)]
pub struct Sample<'a> {
    outputs: &'a Outputs,
    /// Both as (variant, output).
    fine: Vec<Row>,
    coarse: Vec<Row>,
}

impl Sample<'_> {
    /// An output's value for each path, under one variant of the inputs. Panics if there is none such.
    #[inline]
    pub fn fine(&self, variant: usize, output: Output) -> &[f64] {
        self.fine[self.position(variant, output)].values()
    }

    /// The same on the grid with half as many steps, unless this is the coarsest.
    #[inline]
    pub fn coarse(&self, variant: usize, output: Output) -> Option<&[f64]> {
        self.coarse.get(self.position(variant, output)).map(Row::values)
    }

    #[inline]
    fn position(&self, variant: usize, output: Output) -> usize {
        variant * self.outputs.program.outputs.len() + self.outputs.position(output)
    }
}

impl Level {
    pub(super) fn new(
        fine: Simulator,
        coarse: Option<Simulator>,
        outputs: Outputs,
        has_twins: bool,
    ) -> Self {
        Self { noise: fine.nested(), fine, coarse, outputs, has_twins }
    }

    /// The number of steps of its grid.
    pub fn steps(&self) -> usize {
        self.fine.steps()
    }

    /// About the seconds that one core takes for one path, under these variants. It is a count of the
    /// operations on the first row, and the same on every machine.
    pub fn seconds(&self, variants: &[Vec<f64>]) -> Result<f64, Error> {
        let mut runs = 0.0;
        if let Some(inputs) = variants.first() {
            self.fine.check_values(&inputs.chunks(1).collect::<Vec<_>>(), 1)?;
            let mut scratch = Scratch::default();
            self.noise.make(0, &mut NestedScratch::default(), scratch.supply());
            self.fine.run_supplied(0, inputs, &mut [Status::Completed; WIDTH], &mut scratch)?;
            let run = |simulator: &Simulator| {
                simulator.nanoseconds(&scratch) + self.outputs.program.nanoseconds()
            };
            let twice_if = |is_twice: bool| if is_twice { 2.0 } else { 1.0 };
            runs = match &self.coarse {
                None => run(&self.fine),
                Some(coarse) => {
                    run(&self.fine) * twice_if(self.has_twins)
                        + run(coarse) * twice_if(self.has_twins && self.noise.has_midpoints())
                }
            };
        }
        Ok(1e-9
            * (VARIATE_NANOSECONDS * self.noise.variates() as f64 + runs * variants.len() as f64))
    }

    /// Shows `visit` each row of some paths in turn, on the calling thread. The range must be of whole
    /// rows. Each of the `variants` has a value for each input, and all take the same noise.
    ///
    /// Returns how the paths ended. One that fails in any variant, on either grid, has failed.
    pub fn sample(
        &self,
        paths: Range<usize>,
        variants: &[Vec<f64>],
        mut visit: impl FnMut(&Sample<'_>),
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
        let mut memory = self.outputs.program.memory();
        let mut sample = Sample { outputs: &self.outputs, fine: Vec::new(), coarse: Vec::new() };
        let mut tally = Tally::default();
        for first in paths.step_by(WIDTH) {
            checkpoint();
            let mut status = [Status::Completed; WIDTH];
            let mut row = RowRun { first, variants, status: &mut status, memory: &mut memory };
            sample.fine.clear();
            sample.coarse.clear();
            self.noise.make(first, &mut noise, fine.supply());
            self.run(&self.fine, &mut row, &mut fine, &mut sample.fine)?;
            if let Some(simulator) = &self.coarse {
                self.noise.coarsen(fine.supply(), coarse.supply());
                self.run(simulator, &mut row, &mut coarse, &mut sample.coarse)?;
                if self.has_twins {
                    self.noise.mirror(fine.supply());
                    self.run(&self.fine, &mut row, &mut fine, &mut sample.fine)?;
                    average_halves(&mut sample.fine);
                }
                if self.has_twins && self.noise.has_midpoints() {
                    self.noise.coarsen(fine.supply(), coarse.supply());
                    self.run(simulator, &mut row, &mut coarse, &mut sample.coarse)?;
                    average_halves(&mut sample.coarse);
                }
            }
            tally += Tally::of(&status);
            visit(&sample);
        }
        Ok(tally)
    }

    /// Appends the outputs of each variant, on the noise that the `scratch` holds.
    fn run(
        &self,
        simulator: &Simulator,
        row: &mut RowRun<'_>,
        scratch: &mut Scratch,
        outputs: &mut Vec<Row>,
    ) -> Result<(), Error> {
        for inputs in row.variants {
            let ends = simulator.run_supplied(row.first, inputs, row.status, scratch)?;
            let (states, slots) = row.memory.split_at_mut(ends.states.len());
            states.copy_from_slice(ends.states);
            slots[..ends.slots.len()].copy_from_slice(ends.slots);
            self.outputs.program.run(row.memory);
            outputs.extend(self.outputs.program.outputs.iter().map(|&output| row.memory[output]));
        }
        Ok(())
    }
}

/// What the runs of one row of paths share.
struct RowRun<'a> {
    first: usize,
    variants: &'a [Vec<f64>],
    status: &'a mut [Status; WIDTH],
    /// The rows of the formulas' program.
    memory: &'a mut [Row],
}

/// Replaces some rows by the mean of their first half and their second.
fn average_halves(rows: &mut Vec<Row>) {
    let half = rows.len() / 2;
    vectorized!(|simd| {
        for row in 0..half {
            rows[row] = rows[row].midway(simd, &rows[half + row]);
        }
    });
    rows.truncate(half);
}
