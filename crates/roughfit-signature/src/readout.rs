//! From the coefficients that the engine carries to those that the caller asked for.

use roughfit_compute::Number;

use crate::logarithm::Logarithm;

#[derive(Debug)]
pub(crate) enum Readout {
    /// The first so many coefficients.
    All(usize),
    Select(Vec<u32>),
    Log(Logarithm),
}

impl Readout {
    pub fn width(&self) -> usize {
        match self {
            Self::All(size) => *size,
            Self::Select(slots) => slots.len(),
            Self::Log(logarithm) => logarithm.width(),
        }
    }

    pub fn apply<'a, N: Number>(&self, carried: &'a [N], scratch: &'a mut Vec<N>) -> &'a [N] {
        match self {
            Self::All(size) => &carried[..*size],
            Self::Select(slots) => {
                scratch.clear();
                scratch.extend(slots.iter().map(|&slot| carried[slot as usize]));
                scratch
            }
            Self::Log(logarithm) => logarithm.apply(carried, scratch),
        }
    }

    /// Writes each lane's result to its row, and tells whether all are finite.
    pub fn write<N: Number, T: crate::Real>(
        &self,
        carried: &[N],
        scratch: &mut Vec<N>,
        rows: &mut [&mut [T]],
    ) -> bool {
        N::write_rows(self.apply(carried, scratch), rows)
    }

    pub fn logarithm(&self) -> Option<&Logarithm> {
        if let Self::Log(logarithm) = self { Some(logarithm) } else { None }
    }

    /// The Lyndon words, if no other word of the top level is read.
    pub fn lyndon_top(&self) -> Option<&[u32]> {
        self.logarithm().map(|logarithm| &logarithm.lyndon[..]).filter(|words| !words.is_empty())
    }
}

/// The transpose of selecting `slots` from `size` values.
pub(crate) fn scatter(slots: &[u32], values: &[f64], size: usize) -> Vec<f64> {
    let mut all = vec![0.0; size];
    slots.iter().zip(values).for_each(|(&slot, value)| all[slot as usize] += value);
    all
}
