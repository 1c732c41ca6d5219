//! Making the jumps that a step has brought due.

use roughfit_compute::checkpoint;

use super::Simulator;
use super::subdivide::Failures;
use crate::Error;
use crate::expression::{Paths, Row};
use crate::jumps::Variate;
use crate::noise::{Bits, Clock};
use crate::step::{Carried, Purpose, Stepper};

/// The most jumps of one path in one step.
const MAX_JUMPS: usize = 1 << 20;

/// The state of the jumps of one row of paths.
#[derive(Default)]
pub(super) struct Jumper {
    /// The machine's rows for a jump.
    rows: Vec<Row>,
    bits: Vec<Bits>,
    /// How often a row has jumped.
    pub runs: usize,
}

impl Simulator {
    /// Draws each path's first allowance.
    pub(super) fn open_jumps(&self, paths: &[usize], jumper: &mut Jumper, slots: &mut [Row]) {
        let Some(jumps) = &self.sde.jumps else { return };
        jumper.bits = paths.iter().map(|&path| self.source.jump_bits(path)).collect();
        if self.kind.purpose != Purpose::Paths {
            // It comes with the noise.
            return;
        }
        for (allowance, bits) in
            slots[jumps.allowance].values_mut().iter_mut().zip(&mut jumper.bits)
        {
            *allowance = bits.draw(Variate::Exponential);
        }
    }

    /// Takes the jumps of some paths whose allowances have run out. `rows` are the `stepper`'s, with
    /// the clock of the step that has just ended.
    #[inline(never)]
    pub(super) fn jump(
        &self,
        stepper: &Stepper,
        rows: &mut [Row],
        indices: &[usize],
        mut due: Paths,
        jumper: &mut Jumper,
    ) -> Result<Failures, Error> {
        let mut failures = Failures::default();
        let Some(jumps) = &self.sde.jumps else { return Ok(failures) };
        let Some(leap) = &self.leap else { return Ok(failures) };
        if jumper.rows.is_empty() {
            jumper.rows = leap.program.memory();
        }
        let machine = &mut jumper.rows;
        let first_slot = leap.program.first_slot;
        let slots = stepper.program.first_slot..stepper.program.first_slot + self.slots;
        machine[..first_slot].copy_from_slice(&rows[..first_slot]);
        machine[first_slot..][..self.slots].copy_from_slice(&rows[slots.clone()]);

        for _ in 0..MAX_JUMPS {
            for lane in due.lanes() {
                for &(slot, variate) in &jumps.variates {
                    machine[first_slot + slot][lane] = jumper.bits[lane].draw(variate);
                }
            }
            leap.program.run(machine);
            jumper.runs += 1;
            let mut again = Paths::default();
            for lane in due.lanes() {
                let next = || leap.next.iter().map(|&row| machine[row][lane]);
                if leap.margins.iter().any(|&row| machine[row][lane] < 0.0)
                    || next().any(f64::is_nan)
                {
                    failures.left_domain.insert(lane);
                    continue;
                }
                if next().any(|y| y.abs() > self.bound) {
                    failures.exploded.insert(lane);
                    continue;
                }
                for &Carried { row, next } in &leap.carried {
                    machine[row][lane] = machine[next][lane];
                }
                for (state, &next) in leap.next.iter().enumerate() {
                    machine[state][lane] = machine[next][lane];
                }
                if machine[first_slot + jumps.allowance][lane] < 0.0 {
                    again.insert(lane);
                }
            }
            due = again;
            if due.is_empty() {
                rows[..stepper.states].copy_from_slice(&machine[..stepper.states]);
                rows[slots].copy_from_slice(&machine[first_slot..][..self.slots]);
                return Ok(failures);
            }
            checkpoint();
        }
        let lane = due.end() - 1;
        let time = machine[stepper.states + Clock::END][lane];
        Err(Error::TooManyJumps { path: indices[lane], time, most: MAX_JUMPS })
    }
}
