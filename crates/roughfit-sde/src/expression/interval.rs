//! Bounds on expressions, by interval arithmetic (Moore, 1966).
//!
//! Rounding is ignored, so a single point gives just the value that a run would compute.

use std::sync::Arc;

use roughfit_compute::Function;

use super::{Binary, Expr, Graph, Id, Lookup, Node, Slot, Unary};
use crate::Table;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ALL: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    pub fn point(value: f64) -> Self {
        Self::spanning(&[value])
    }

    /// Nothing is known if some value is NaN.
    pub fn spanning(values: &[f64]) -> Self {
        if values.iter().any(|value| value.is_nan()) {
            return Self::ALL;
        }
        let low = values.iter().copied().fold(f64::INFINITY, f64::min);
        let high = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Self { low, high }
    }

    /// Its one value, if it is a point.
    pub fn value(self) -> Option<f64> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub fn contains(self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
    }

    /// The greatest size of its values.
    pub fn size(self) -> f64 {
        self.high.max(-self.low)
    }

    fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0.0), high: self.size() }
    }

    /// Its part in which a root or a logarithm is defined.
    fn not_negative(self) -> Self {
        Self { low: self.low.max(0.0), high: self.high.max(0.0) }
    }

    /// For a function that is monotone in each argument.
    fn corners(self, other: Self, function: impl Fn(f64, f64) -> f64) -> Self {
        Self::spanning(&[
            function(self.low, other.low),
            function(self.low, other.high),
            function(self.high, other.low),
            function(self.high, other.high),
        ])
    }

    /// An infinite end only stands for large values, so zero times it is zero.
    fn times(self, other: Self) -> Self {
        self.corners(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
    }

    fn reciprocal(self) -> Self {
        if self.low >= 0.0 {
            Self::spanning(&[1.0 / self.low.abs(), 1.0 / self.high.abs()])
        } else if self.high <= 0.0 {
            Self::spanning(&[-1.0 / self.low.abs(), -1.0 / self.high.abs()])
        } else {
            Self::ALL
        }
    }

    fn unary(self, operation: Unary) -> Self {
        let monotone =
            |on: Self| Self::spanning(&[operation.apply(on.low), operation.apply(on.high)]);
        match operation {
            _ if self.value().is_some() => monotone(self),
            Unary::Abs | Unary::Function(Function::Cosh) => monotone(self.abs()),
            Unary::Sqrt | Unary::Function(Function::Ln) => monotone(self.not_negative()),
            Unary::Function(Function::Exp | Function::Atan | Function::Sinh | Function::Tanh)
            | Unary::Floor => monotone(self),
            Unary::Function(Function::Sin | Function::Cos) => Self { low: -1.0, high: 1.0 },
            Unary::Function(Function::Tan) => Self::ALL,
            Unary::Finite => Self::spanning(&[self.low, self.high, 0.0]),
        }
    }

    fn binary(self, operation: Binary, other: Self) -> Self {
        let apply = |a, b| operation.apply(a, b);
        match operation {
            Binary::Mul => self.times(other),
            _ if self.value().is_some() && other.value().is_some() => self.corners(other, apply),
            Binary::Add => Self::spanning(&[self.low + other.low, self.high + other.high]),
            Binary::Sub => Self::spanning(&[self.low - other.high, self.high - other.low]),
            Binary::Min | Binary::Max | Binary::Less => self.corners(other, apply),
            Binary::Div | Binary::Ratio => self.times(other.reciprocal()),
            Binary::Pow if self.low >= 0.0 => self.corners(other, apply),
            Binary::Pow => Self::ALL,
            Binary::Gate => Self::spanning(&[other.low, other.high, 0.0]),
        }
    }
}

/// Some expressions, ready to be bounded over many boxes of their variables.
pub(crate) struct Bounds {
    needed: Vec<(Id, Node)>,
    roots: Vec<Id>,
    tables: Vec<Arc<Table>>,
    slots: Vec<Slot>,
}

impl Graph {
    pub fn bounds(&self, roots: &[Expr<'_>]) -> Bounds {
        Bounds {
            needed: self.needed(roots),
            roots: roots.iter().map(|root| root.id).collect(),
            tables: self.tables.borrow().clone(),
            slots: self.slots.borrow().clone(),
        }
    }
}

impl Bounds {
    /// An interval that holds each expression, where `variable(i)` holds variable `i`.
    pub fn over(&self, variable: impl Fn(usize) -> Interval) -> Vec<Interval> {
        self.evaluate(variable, |slot| slot.range)
    }

    /// Each expression at one point, with the slots at their usual values. NaN where it is undefined.
    pub fn at(&self, variable: impl Fn(usize) -> f64) -> Vec<f64> {
        let found = self
            .evaluate(|index| Interval::point(variable(index)), |slot| Interval::point(slot.usual));
        found.into_iter().map(|bound| bound.value().unwrap_or(f64::NAN)).collect()
    }

    fn look_up(&self, lookup: Lookup, first: Interval, last: Interval) -> Interval {
        let table = &self.tables[lookup.table as usize];
        match first.value().zip(last.value()) {
            Some((first, last)) => Interval::point(table.derivative(lookup.along, first, last)),
            None => table.range(lookup.along),
        }
    }

    fn evaluate(
        &self,
        variable: impl Fn(usize) -> Interval,
        slot: impl Fn(Slot) -> Interval,
    ) -> Vec<Interval> {
        let place = |id: Id| self.needed.partition_point(|&(own, _)| own < id);
        let mut found: Vec<Interval> = Vec::with_capacity(self.needed.len());
        for &(_, node) in &self.needed {
            found.push(match node {
                Node::Constant(bits) => Interval::point(f64::from_bits(bits)),
                Node::Variable(index) => variable(index),
                Node::Slot(index) => slot(self.slots[index]),
                Node::Lookup(lookup, a, b) => {
                    self.look_up(lookup, found[place(a)], found[place(b)])
                }
                Node::Unary(operation, a) => found[place(a)].unary(operation),
                Node::Binary(Binary::Mul, a, b) if a == b => {
                    let size = found[place(a)].abs();
                    size.times(size)
                }
                Node::Binary(operation, a, b) => found[place(a)].binary(operation, found[place(b)]),
            });
        }
        self.roots.iter().map(|&root| found[place(root)]).collect()
    }
}
