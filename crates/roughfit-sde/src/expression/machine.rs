//! Running compiled expressions on many paths at once.
//!
//! Each instruction acts on a row of paths, so decoding it costs little for each. The latest
//! result stays in vector registers, and goes to memory only if it is needed again later.

use std::sync::Arc;

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{Function, LANES, Lanes, raise, vectorized};

use super::row::{PARTS, Row, WIDTH};
use super::{Binary, Lookup, Unary};
use crate::Table;

/// What happens to the accumulator `a`, given rows `b` and `c`.
#[derive(Clone, Copy, Debug)]
pub(super) enum Code {
    Add,
    Sub,
    Mul,
    Div,
    /// `a b + c`.
    MulAdd,
    /// `a + b c`.
    AddProduct,
    Abs,
    Sqrt,
    Min,
    Max,
    Less,
    Gate,
    Finite,
    Floor,
    Ratio,
    /// These are long, so they are called and not inlined, and go through memory.
    Function(Function),
    Pow,
    /// `a` is the table's last variable, and `b` its first.
    Lookup(Lookup),
}

impl Code {
    pub fn unary(operation: Unary) -> Self {
        match operation {
            Unary::Abs => Self::Abs,
            Unary::Sqrt => Self::Sqrt,
            Unary::Finite => Self::Finite,
            Unary::Floor => Self::Floor,
            Unary::Function(function) => Self::Function(function),
        }
    }

    pub fn binary(operation: Binary) -> Self {
        match operation {
            Binary::Add => Self::Add,
            Binary::Sub => Self::Sub,
            Binary::Mul => Self::Mul,
            Binary::Div => Self::Div,
            Binary::Ratio => Self::Ratio,
            Binary::Pow => Self::Pow,
            Binary::Min => Self::Min,
            Binary::Max => Self::Max,
            Binary::Less => Self::Less,
            Binary::Gate => Self::Gate,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Instruction {
    pub code: Code,
    pub load: Option<u32>,
    pub b: u32,
    pub c: u32,
    pub store: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub(super) instructions: Vec<Instruction>,
    pub(super) constants: Vec<(usize, f64)>,
    pub(super) tables: Vec<Arc<Table>>,
    pub(super) rows: usize,
    /// The row of slot 0.
    pub first_slot: usize,
    /// The row in which each output is left.
    pub outputs: Vec<usize>,
}

impl Program {
    pub(super) fn new_row(&mut self) -> usize {
        self.rows += 1;
        self.rows - 1
    }

    /// The rows to run on, with the constants in place.
    pub fn memory(&self) -> Vec<Row> {
        let mut rows = vec![Row::default(); self.rows];
        self.constants.iter().for_each(|&(row, value)| rows[row] = Row::splat(value));
        rows
    }

    /// A rough cost for one row of paths.
    pub fn cycles(&self) -> f64 {
        10.0 * self.instructions.len() as f64
    }

    /// About the time that it takes for each path of a row, as measured on a Zen 5 core.
    pub fn nanoseconds(&self) -> f64 {
        let of_instruction = |instruction: &Instruction| match instruction.code {
            Code::Function(_) | Code::Pow => 0.7,
            Code::Lookup(_) => 2.0,
            Code::Div | Code::Sqrt | Code::Ratio => 0.2,
            _ => 0.07,
        };
        self.instructions.iter().map(of_instruction).sum()
    }

    pub fn run(&self, rows: &mut [Row]) {
        vectorized!(|simd| self.run_with::<_, PARTS>(simd, rows, WIDTH));
    }

    /// Runs on the first `USED` parts of each row, in which only the first `paths` matter.
    #[inline(always)]
    #[allow(clippy::needless_range_loop, reason = "indexing keeps the accumulator in registers")]
    pub fn run_with<S: Simd, const USED: usize>(&self, simd: S, rows: &mut [Row], paths: usize) {
        let zero = f64x8::splat(simd, 0.0);
        let mut accumulator = [zero; USED];
        for instruction in &self.instructions {
            macro_rules! each {
                (|$a:pat_param $(, $operand:ident)*| $value:expr) => {{
                    $(let $operand = &rows[instruction.$operand as usize];)*
                    for part in 0..USED {
                        let $a = accumulator[part];
                        $(let $operand = $operand.0[part].vector(simd);)*
                        accumulator[part] = $value;
                    }
                }};
            }
            if let Some(row) = instruction.load {
                load(simd, &rows[row as usize].0, &mut accumulator);
            }
            match instruction.code {
                Code::Add => each!(|a, b| a + b),
                Code::Sub => each!(|a, b| a - b),
                Code::Mul => each!(|a, b| a * b),
                Code::Div => each!(|a, b| a / b),
                Code::MulAdd => each!(|a, b, c| a.mul_add(b, c)),
                Code::AddProduct => each!(|a, b, c| b.mul_add(c, a)),
                Code::Abs => each!(|a| a.abs()),
                Code::Sqrt => each!(|a| a.sqrt()),
                Code::Min => each!(|a, b| (a.simd_lt(b) | a.is_nan()).select(a, b)),
                Code::Max => each!(|a, b| (a.simd_gt(b) | a.is_nan()).select(a, b)),
                Code::Less => each!(|a, b| {
                    let less = a.simd_lt(b).select(zero + 1.0, zero);
                    (a.is_nan() | b.is_nan()).select(zero + f64::NAN, less)
                }),
                Code::Gate => each!(|a, b| a.simd_eq(zero).select(zero, b)),
                Code::Finite => each!(|a| a.abs().simd_le(f64::MAX).select(a, zero)),
                Code::Floor => each!(|a| a.floor()),
                Code::Ratio => each!(|a, b| {
                    let are_zero = a.simd_eq(zero) & b.simd_eq(zero);
                    a / are_zero.select(zero + 1.0, b)
                }),
                Code::Function(_) | Code::Pow | Code::Lookup(_) => {
                    let mut parts = [Lanes::default(); USED];
                    store(accumulator, &mut parts);
                    let used = &mut parts[..paths.div_ceil(LANES)];
                    self.call(instruction.code, used, &rows[instruction.b as usize]);
                    load(simd, &parts, &mut accumulator);
                }
            }
            if let Some(target) = instruction.store {
                store(accumulator, &mut rows[target as usize].0);
            }
        }
    }

    /// Carries out one of the long instructions on some parts of the accumulator.
    #[inline(never)]
    fn call(&self, code: Code, a: &mut [Lanes], b: &Row) {
        // A function of the time or of the parameters is the same in every part.
        let repeats = |parts: &[Lanes]| parts[1..].iter().all(|part| *part == parts[0]);
        let is_shared = repeats(a) && (matches!(code, Code::Function(_)) || repeats(&b.0));
        let (distinct, copies) = a.split_at_mut(if is_shared { 1 } else { a.len() });
        match code {
            Code::Function(function) => function.apply(distinct),
            Code::Pow => raise(distinct, &b.0),
            Code::Lookup(Lookup { table, along }) => {
                self.tables[table as usize].apply(along, &b.0, distinct);
            }
            _ => unreachable!("the other instructions are inlined"),
        }
        copies.fill(distinct[0]);
    }
}

#[inline(always)]
fn load<S: Simd, const USED: usize>(simd: S, parts: &[Lanes], accumulator: &mut [f64x8<S>; USED]) {
    for (out, part) in accumulator.iter_mut().zip(parts) {
        *out = part.vector(simd);
    }
}

#[inline(always)]
fn store<S: Simd, const USED: usize>(accumulator: [f64x8<S>; USED], parts: &mut [Lanes]) {
    for (out, part) in parts.iter_mut().zip(accumulator) {
        *out = part.into();
    }
}
