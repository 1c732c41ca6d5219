//! Moving the Volterra processes of a row of paths. `volterra` has the mathematics.

use roughfit_compute::simd::{f64x8, prelude::*};

use super::normals::{Bits, fill_rows};
use super::{Correlation, DRAWN_AHEAD, Source, VOLTERRA};
use crate::expression::Row;
use crate::grid::Grid;
use crate::volterra::{Factor, Kernel, Recurrence, correlation_of_normals};
use crate::{Error, Sde};

#[derive(Clone, Debug)]
pub(crate) struct Processes {
    kernels: Vec<Kernel>,
    /// As (process, piece of the grid).
    recurrences: Vec<Vec<Recurrence>>,
    correlation: Correlation,
}

/// What the processes remember of a row of paths.
#[derive(Default)]
pub(crate) struct Memory {
    /// As (process, factor).
    factors: Vec<Vec<Row>>,
    bits: Vec<Bits>,
    signs: Row,
    /// The next independent normals, as (step, process), and how many rows of those are used up.
    drawn: Vec<Row>,
    used: usize,
    /// The correlated ones of this step.
    normals: Vec<Row>,
}

impl Memory {
    /// Takes the independent normals of all steps, as (step, process), in place of drawing them.
    pub fn supply(&mut self, normals: &[Row]) {
        self.drawn.clear();
        self.drawn.extend_from_slice(normals);
        self.used = 0;
    }
}

impl Processes {
    pub fn new(sde: &Sde, grid: &Grid) -> Result<Option<Self>, Error> {
        if sde.kernels.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            kernels: sde.kernels.clone(),
            recurrences: sde.kernels.iter().map(|kernel| kernel.recurrences(grid)).collect(),
            correlation: correlation_of_normals(&sde.kernels, &sde.correlation)?,
        }))
    }

    /// Starts each process at 0.
    pub fn open(&self, source: &Source, paths: &[usize], memory: &mut Memory, slots: &mut [Row]) {
        memory.factors = self
            .recurrences
            .iter()
            .map(|pieces| vec![Row::default(); pieces[0].factors.len()])
            .collect();
        memory.bits = paths.iter().map(|&path| source.bits(path, VOLTERRA)).collect();
        memory.signs = Row::default();
        for (lane, &path) in paths.iter().enumerate() {
            memory.signs[lane] = source.address(path).1;
        }
        memory.drawn.resize(DRAWN_AHEAD * self.kernels.len(), Row::default());
        memory.used = memory.drawn.len();
        memory.normals.resize(self.kernels.len(), Row::default());
        for kernel in &self.kernels {
            slots[kernel.slot] = Row::default();
        }
    }

    /// Moves the first `PARTS` of each process over a `step` of the `grid`, with these increments.
    #[inline(always)]
    pub fn advance<S: Simd, const PARTS: usize>(
        &self,
        simd: S,
        memory: &mut Memory,
        grid: &Grid,
        step: usize,
        increments: &[Row],
        slots: &mut [Row],
    ) {
        if memory.used == memory.drawn.len() {
            fill_rows(&mut memory.bits, &mut memory.drawn);
            memory.used = 0;
        }
        let drawn = &memory.drawn[memory.used..];
        self.correlation.mix_rows::<S, PARTS>(simd, drawn, &memory.signs, &mut memory.normals);
        memory.used += self.kernels.len();

        let piece = grid.piece_of(step);
        let within_piece = step - grid.pieces[piece].first;
        for (process, kernel) in self.kernels.iter().enumerate() {
            let Recurrence { factors, of_increment, of_normal } = &self.recurrences[process][piece];
            let of_normal = of_normal[within_piece.min(of_normal.len() - 1)];
            let mut dw = [f64x8::splat(simd, 0.0); PARTS];
            let mut values = dw;
            for part in 0..PARTS {
                dw[part] = increments[kernel.noise].0[part].vector(simd);
                let normal = memory.normals[process].0[part].vector(simd);
                values[part] = dw[part].mul_add(*of_increment, normal * of_normal);
            }
            for (row, &Factor { decay, gain }) in memory.factors[process].iter_mut().zip(factors) {
                for part in 0..PARTS {
                    let decayed = row.0[part].vector(simd) * decay;
                    values[part] += decayed;
                    row.0[part] = dw[part].mul_add(gain, decayed).into();
                }
            }
            for (out, value) in slots[kernel.slot].0.iter_mut().zip(values) {
                *out = value.into();
            }
        }
    }
}
