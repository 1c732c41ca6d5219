//! The operations of an expression, on single numbers.

use roughfit_compute::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unary {
    Abs,
    Sqrt,
    Function(Function),
    Floor,
    /// The number if it is finite, and otherwise 0.
    Finite,
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, x: f64) -> f64 {
        match self {
            Self::Abs => x.abs(),
            Self::Sqrt => x.sqrt(),
            Self::Function(function) => function.at(x),
            Self::Floor => x.floor(),
            Self::Finite if x.is_finite() => x,
            Self::Finite => 0.0,
        }
    }
}

/// All but a closed `Gate` pass a NaN on, so that none can hide a failed path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    /// A division in which `0 / 0` is 0: a root's derivative where its argument does not move.
    Ratio,
    Pow,
    Min,
    Max,
    Less,
    /// The second where the first is not 0, and otherwise 0 whatever the second is.
    Gate,
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, a: f64, b: f64) -> f64 {
        let either = |first: bool| if first | a.is_nan() { a } else { b };
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::Ratio => a / if (a == 0.0) & (b == 0.0) { 1.0 } else { b },
            Self::Pow => a.powf(b),
            Self::Min => either(a < b),
            Self::Max => either(a > b),
            Self::Less if a.is_nan() | b.is_nan() => f64::NAN,
            Self::Less => f64::from(a < b),
            Self::Gate if a == 0.0 => 0.0,
            Self::Gate => b,
        }
    }
}
