//! Running compiled expressions on many paths at once.
//!
//! Each instruction acts on a row of paths, so decoding it costs little for each. The latest
//! result stays in vector registers, and goes to memory only if it is needed again later.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{Lanes, vectorized};

use super::row::{PARTS, Row, WIDTH};
use super::{Binary, Unary};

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
    /// The rest go through memory, one path at a time unless the compiler does better.
    Unary(Unary),
    Binary(Binary),
}

impl Code {
    pub fn unary(operation: Unary) -> Self {
        match operation {
            Unary::Abs => Self::Abs,
            Unary::Sqrt => Self::Sqrt,
            Unary::Finite => Self::Finite,
            _ => Self::Unary(operation),
        }
    }

    pub fn binary(operation: Binary) -> Self {
        match operation {
            Binary::Add => Self::Add,
            Binary::Sub => Self::Sub,
            Binary::Mul => Self::Mul,
            Binary::Div => Self::Div,
            Binary::Min => Self::Min,
            Binary::Max => Self::Max,
            Binary::Less => Self::Less,
            Binary::Gate => Self::Gate,
            _ => Self::Binary(operation),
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
    pub(super) rows: usize,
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
                Code::Unary(_) | Code::Binary(_) => {
                    let mut values = [Lanes::default(); USED];
                    store(accumulator, &mut values);
                    by_path(
                        instruction.code,
                        &mut Lanes::flatten_mut(&mut values)[..paths],
                        &rows[instruction.b as usize],
                    );
                    load(simd, &values, &mut accumulator);
                }
            }
            if let Some(target) = instruction.store {
                store(accumulator, &mut rows[target as usize].0);
            }
        }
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

#[inline(never)]
fn by_path(code: Code, a: &mut [f64], b: &Row) {
    macro_rules! each {
        ($path:ident => $value:expr) => {
            for $path in 0..a.len().min(WIDTH) {
                a[$path] = $value;
            }
        };
    }
    vectorized!(|_| match code {
        Code::Binary(Binary::Ratio) => each!(path => Binary::Ratio.apply(a[path], b[path])),
        Code::Unary(Unary::Floor) => each!(path => Unary::Floor.apply(a[path])),
        Code::Binary(operation) => each!(path => operation.apply(a[path], b[path])),
        Code::Unary(operation) => each!(path => operation.apply(a[path])),
        _ => {}
    });
}
