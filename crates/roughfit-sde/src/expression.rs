//! Symbolic expressions, shared in one graph.
//!
//! Text and Rust code both end up here. Equal subexpressions are one node, and operands come
//! before their users, so every traversal is a loop.

mod calculus;
mod compiler;
mod interval;
mod machine;
mod operation;
mod polynomial;
mod row;
mod structure;

use std::cell::{Cell, RefCell};
use std::collections::{BinaryHeap, HashMap};
use std::ops;
use std::sync::Arc;

use roughfit_compute::Function;

pub(crate) use self::interval::Interval;
pub(crate) use self::machine::Program;
pub(crate) use self::operation::{Binary, Unary};
pub(crate) use self::row::{PARTS, Paths, Row, WIDTH};
use crate::table::Along;
use crate::{Error, Table};

/// The most nodes in a graph, which then takes some 200 MB.
const MAX_NODES: usize = 1 << 21;
/// The most nodes that all traversals of a graph may visit, which takes some seconds.
const MAX_VISITS: usize = 1 << 26;

pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// The bits of an `f64`.
    Constant(u64),
    Variable(usize),
    /// A value that each path holds beside its states; see [`Slot`].
    Slot(usize),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// At its first variable and its last.
    Lookup(Lookup, Id, Id),
}

/// One of a graph's tables, or a derivative of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lookup {
    pub table: u32,
    pub along: Along,
}

/// What is known of a value that stays fixed through a step, but may differ between paths: a
/// parameter that is an input, the size of a jump, or a sensitivity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    pub range: Interval,
    /// A typical value, at which coefficients are probed.
    pub usual: f64,
}

impl Slot {
    pub const ANY: Self = Self { range: Interval::ALL, usual: 0.0 };
}

/// All that a graph holds, to make it again.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snapshot {
    nodes: Vec<Node>,
    tables: Vec<Arc<Table>>,
    slots: Vec<Slot>,
}

impl Snapshot {
    /// Adds some slots, and returns their numbers.
    pub fn add_slots(&mut self, count: usize) -> ops::Range<usize> {
        let first = self.slots.len();
        self.slots.resize(first + count, Slot::ANY);
        first..first + count
    }
}

impl Node {
    fn operands(self) -> impl Iterator<Item = Id> {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Slot(_) => [None, None],
            Self::Unary(_, a) => [Some(a), None],
            Self::Binary(_, a, b) | Self::Lookup(_, a, b) => [Some(a), Some(b)],
        }
        .into_iter()
        .flatten()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    nodes: RefCell<Vec<Node>>,
    ids: RefCell<HashMap<Node, Id>>,
    tables: RefCell<Vec<Arc<Table>>>,
    slots: RefCell<Vec<Slot>>,
    visits: Cell<usize>,
}

impl Graph {
    /// A graph in which the snapshot's ids hold.
    pub fn restore(snapshot: &Snapshot) -> Self {
        let Snapshot { nodes, tables, slots } = snapshot.clone();
        Self {
            ids: RefCell::new(nodes.iter().copied().zip(0..).collect()),
            nodes: RefCell::new(nodes),
            tables: RefCell::new(tables),
            slots: RefCell::new(slots),
            visits: Cell::new(0),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            nodes: self.nodes.borrow().clone(),
            tables: self.tables.borrow().clone(),
            slots: self.slots.borrow().clone(),
        }
    }

    /// Returns its number.
    pub fn add_slot(&self, slot: Slot) -> usize {
        self.slots.borrow_mut().push(slot);
        self.slot_count() - 1
    }

    pub fn slot_count(&self) -> usize {
        self.slots.borrow().len()
    }

    pub fn slot(&self, index: usize) -> Expr<'_> {
        self.insert(Node::Slot(index))
    }

    pub fn usual_value(&self, slot: usize) -> f64 {
        self.slots.borrow()[slot].usual
    }

    /// Returns what reads its values.
    pub fn add_table(&self, table: Arc<Table>) -> Lookup {
        let mut tables = self.tables.borrow_mut();
        tables.push(table);
        Lookup { table: tables.len() as u32 - 1, along: Along::default() }
    }

    /// A table of one variable takes any constant as its `first`.
    pub fn look_up<'g>(&'g self, lookup: Lookup, first: Expr<'g>, last: Expr<'g>) -> Expr<'g> {
        match first.value().zip(last.value()) {
            Some((first, last)) => {
                let table = self.tables.borrow()[lookup.table as usize].clone();
                self.constant(table.derivative(lookup.along, first, last))
            }
            None => self.insert(Node::Lookup(lookup, first.id, last.id)),
        }
    }

    pub fn get(&self, id: Id) -> Expr<'_> {
        Expr { graph: self, id }
    }

    /// Once a graph is too large, its expressions are meaningless, and all work on it is quick.
    pub fn is_too_large(&self) -> bool {
        self.nodes.borrow().len() >= MAX_NODES || self.visits.get() > MAX_VISITS
    }

    pub fn check_size(&self) -> Result<(), Error> {
        if self.is_too_large() { Err(Error::TooComplex) } else { Ok(()) }
    }

    fn insert(&self, node: Node) -> Expr<'_> {
        if self.is_too_large() {
            return self.get(0);
        }
        let mut nodes = self.nodes.borrow_mut();
        self.get(*self.ids.borrow_mut().entry(node).or_insert_with(|| {
            nodes.push(node);
            nodes.len() - 1
        }))
    }

    pub fn constant(&self, value: f64) -> Expr<'_> {
        // Adding zero turns -0 into 0, so that zero has one node.
        self.insert(Node::Constant((value + 0.0).to_bits()))
    }

    pub fn variable(&self, index: usize) -> Expr<'_> {
        self.insert(Node::Variable(index))
    }

    pub fn sum<'g>(&'g self, terms: impl IntoIterator<Item = Expr<'g>>) -> Expr<'g> {
        terms.into_iter().fold(self.constant(0.0), ops::Add::add)
    }

    /// The nodes that `roots` need, operands first.
    pub fn needed(&self, roots: &[Expr<'_>]) -> Vec<(Id, Node)> {
        roughfit_compute::checkpoint();
        if self.is_too_large() {
            let mut ids: Vec<Id> = roots.iter().map(|root| root.id).collect();
            ids.sort_unstable();
            return ids.into_iter().map(|id| (id, Node::Constant(0))).collect();
        }
        let nodes = self.nodes.borrow();
        // Users come out before their operands, so all requests for a node come out together.
        let mut requests: BinaryHeap<Id> = roots.iter().map(|root| root.id).collect();
        let mut needed: Vec<(Id, Node)> = Vec::new();
        while let Some(id) = requests.pop() {
            if needed.last().is_none_or(|&(latest, _)| latest != id) {
                needed.push((id, nodes[id]));
                requests.extend(nodes[id].operands());
            }
        }
        self.visits.set(self.visits.get() + needed.len() + roots.len());
        needed.reverse();
        needed
    }
}

/// A symbolic number. An [`Equation`](crate::Equation) computes with these as with `f64`, once,
/// and the simulator differentiates and vectorises what it did.
#[derive(Clone, Copy)]
pub struct Expr<'g> {
    pub(crate) graph: &'g Graph,
    pub(crate) id: Id,
}

impl std::fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.node().fmt(f)
    }
}

macro_rules! functions {
    ($($name:ident => $operation:ident, $doc:literal;)*) => {$(
        #[doc = $doc]
        pub fn $name(self) -> Self {
            self.unary(Unary::Function(Function::$operation))
        }
    )*};
}

impl<'g> Expr<'g> {
    /// A constant that can be combined with this expression.
    pub fn constant(self, value: f64) -> Self {
        self.graph.constant(value)
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        self.unary(Unary::Sqrt)
    }

    functions! {
        exp => Exp, "The exponential.";
        sin => Sin, "The sine.";
        cos => Cos, "The cosine.";
        tan => Tan, "The tangent.";
        atan => Atan, "The inverse tangent.";
        sinh => Sinh, "The hyperbolic sine.";
        cosh => Cosh, "The hyperbolic cosine.";
        tanh => Tanh, "The hyperbolic tangent.";
    }

    /// The natural logarithm.
    pub fn ln(self) -> Self {
        match self.as_constant_plus_exp() {
            // The softplus function, in a form that cannot overflow. Written with `abs`, it keeps
            // its slope of a half at 0.
            Some((constant, x)) => {
                let x = x - constant.ln();
                0.5 * (x + x.abs())
                    + (1.0 + (-x.abs()).exp()).unary(Unary::Function(Function::Ln))
                    + constant.ln()
            }
            None => self.unary(Unary::Function(Function::Ln)),
        }
    }

    /// The `c` and `x` of `c + exp(x)`, for a positive constant `c`.
    fn as_constant_plus_exp(self) -> Option<(f64, Self)> {
        let Node::Binary(Binary::Add, a, b) = self.node() else { return None };
        let constant = self.graph.get(a).value().filter(|&constant| constant > 0.0)?;
        let Node::Unary(Unary::Function(Function::Exp), x) = self.graph.get(b).node() else {
            return None;
        };
        Some((constant, self.graph.get(x)))
    }

    /// `k exp(x) / (c + exp(x))` as `k / (1 + c exp(-x))`, in which an overflow does no harm.
    fn as_logistic(self, divisor: Self) -> Option<Self> {
        let (constant, x) = divisor.as_constant_plus_exp()?;
        let (factor, rest) = self.factored().unwrap_or((1.0, self));
        (rest.node() == Node::Unary(Unary::Function(Function::Exp), x.id))
            .then(|| factor / (1.0 + constant * (-x).exp()))
    }

    /// A power.
    pub fn pow(self, exponent: Self) -> Self {
        match exponent.value() {
            _ if self.value().is_some() => self.binary(Binary::Pow, exponent),
            Some(0.0) => self.constant(1.0),
            Some(1.0) => self,
            Some(0.5) => self.sqrt(),
            Some(p) if p < 0.0 => 1.0 / self.powf(-p),
            Some(p) if p <= 64.0 && p % 2.0 == 0.0 => (self * self).powf(p / 2.0),
            Some(p) if p <= 64.0 && p % 0.5 == 0.0 => {
                let rest = if p % 1.0 == 0.0 { 1.0 } else { 0.5 };
                self.powf(p - rest) * self.powf(rest)
            }
            _ => self.binary(Binary::Pow, exponent),
        }
    }

    /// A constant power.
    pub fn powf(self, exponent: f64) -> Self {
        self.pow(self.constant(exponent))
    }

    /// The smaller of two.
    pub fn min(self, other: Self) -> Self {
        self.binary(Binary::Min, other)
    }

    /// The larger of two.
    pub fn max(self, other: Self) -> Self {
        self.binary(Binary::Max, other)
    }

    /// 1 where `self < other`, and 0 elsewhere.
    pub fn less(self, other: Self) -> Self {
        self.binary(Binary::Less, other)
    }

    /// `other` where this is not 0, and otherwise 0, even if `other` is undefined there.
    pub(crate) fn gate(self, other: Self) -> Self {
        self.binary(Binary::Gate, other)
    }

    /// A quotient in which `0 / 0` is 0.
    pub(crate) fn ratio(self, divisor: Self) -> Self {
        self.binary(Binary::Ratio, divisor)
    }

    /// This where it is finite, and otherwise 0.
    pub(crate) fn finite(self) -> Self {
        self.unary(Unary::Finite)
    }

    /// The nearest value in an interval.
    pub(crate) fn within(self, interval: Interval) -> Self {
        self.max(self.constant(interval.low)).min(self.constant(interval.high))
    }

    pub(crate) fn node(self) -> Node {
        self.graph.nodes.borrow()[self.id]
    }

    pub(crate) fn value(self) -> Option<f64> {
        if let Node::Constant(bits) = self.node() { Some(f64::from_bits(bits)) } else { None }
    }

    pub(crate) fn is_zero(self) -> bool {
        self.value() == Some(0.0)
    }

    pub(crate) fn unary(self, operation: Unary) -> Self {
        match self.value() {
            Some(value) => self.constant(operation.apply(value)),
            None if operation == Unary::Abs && self.is_square() => self,
            None if operation == Unary::Finite
                && matches!(self.node(), Node::Unary(Unary::Finite, _)) =>
            {
                self
            }
            None => self.graph.insert(Node::Unary(operation, self.id)),
        }
    }

    fn is_square(self) -> bool {
        match self.factored() {
            Some((factor, rest)) => factor > 0.0 && rest.is_square(),
            None => matches!(self.node(), Node::Binary(Binary::Mul, a, b) if a == b),
        }
    }

    /// A constant factor and what it multiplies.
    fn factored(self) -> Option<(f64, Self)> {
        let Node::Binary(Binary::Mul, a, b) = self.node() else { return None };
        Some((self.graph.get(a).value()?, self.graph.get(b)))
    }

    pub(crate) fn binary(self, operation: Binary, other: Self) -> Self {
        use Binary::{Add, Div, Gate, Max, Min, Mul, Ratio, Sub};
        let node = |a: Self, b: Self| self.graph.insert(Node::Binary(operation, a.id, b.id));
        match (operation, self.value(), other.value()) {
            (_, Some(a), Some(b)) => self.constant(operation.apply(a, b)),
            (Add | Mul, None, Some(_)) => other.binary(operation, self),
            (Add, Some(0.0), _) | (Mul, Some(1.0), _) => other,
            (Sub, _, Some(0.0)) | (Mul | Div | Ratio | Gate, Some(0.0), _) => self,
            (Gate, Some(_), _) | (Gate, _, Some(0.0)) => other,
            (Min, _, Some(f64::INFINITY)) | (Max, _, Some(f64::NEG_INFINITY)) => self,
            (Sub, Some(0.0), _) => -other,
            // Any other reciprocal is rounded, and then 49 / 49 would be less than 1.
            (Div, _, Some(divisor)) if is_power_of_two(divisor) => self * (1.0 / divisor),
            (Div, None, None) => self.as_logistic(other).unwrap_or_else(|| node(self, other)),
            // Constant factors move outwards, where they merge.
            (Mul, constant, _) => match (constant, self.factored(), other.factored()) {
                (Some(a), _, Some((b, rest))) => (a * b) * rest,
                (Some(_), _, None) => node(self, other),
                (None, Some((a, rest)), _) => a * (rest * other),
                (None, None, Some((b, rest))) => b * (self * rest),
                _ if self.id <= other.id => node(self, other),
                _ => node(other, self),
            },
            _ => node(self, other),
        }
    }
}

fn is_power_of_two(value: f64) -> bool {
    let fraction_bits = (1 << (f64::MANTISSA_DIGITS - 1)) - 1;
    value.is_normal() && value.to_bits() & fraction_bits == 0
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl ops::$trait for Expr<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Binary::$trait, other)
            }
        }

        impl ops::$trait<f64> for Expr<'_> {
            type Output = Self;

            fn $method(self, other: f64) -> Self {
                self.binary(Binary::$trait, self.constant(other))
            }
        }

        impl<'g> ops::$trait<Expr<'g>> for f64 {
            type Output = Expr<'g>;

            fn $method(self, other: Expr<'g>) -> Expr<'g> {
                other.constant(self).binary(Binary::$trait, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        -1.0 * self
    }
}
