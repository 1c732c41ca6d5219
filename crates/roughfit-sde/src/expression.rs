//! Symbolic expressions, shared in one graph.
//!
//! Text and Rust code both end up here. Equal subexpressions are one node, and operands come
//! before their users, so every traversal is a loop.

mod calculus;
mod compiler;
mod machine;
mod operation;
mod polynomial;

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops;

pub(crate) use self::machine::{Program, Row, WIDTH};
pub(crate) use self::operation::{Binary, Unary};

pub(crate) type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Node {
    /// The bits of an `f64`.
    Constant(u64),
    Variable(usize),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
}

impl Node {
    fn operands(self) -> impl Iterator<Item = Id> {
        match self {
            Self::Constant(_) | Self::Variable(_) => [None, None],
            Self::Unary(_, a) => [Some(a), None],
            Self::Binary(_, a, b) => [Some(a), Some(b)],
        }
        .into_iter()
        .flatten()
    }
}

#[derive(Debug, Default)]
pub(crate) struct Graph {
    nodes: RefCell<Vec<Node>>,
    ids: RefCell<HashMap<Node, Id>>,
}

impl Graph {
    /// A graph in which the ids of `nodes` hold.
    pub fn from_nodes(nodes: &[Node]) -> Self {
        let ids = nodes.iter().copied().zip(0..).collect();
        Self { nodes: RefCell::new(nodes.to_vec()), ids: RefCell::new(ids) }
    }

    pub fn nodes(&self) -> Vec<Node> {
        self.nodes.borrow().clone()
    }

    pub fn get(&self, id: Id) -> Expr<'_> {
        Expr { graph: self, id }
    }

    fn insert(&self, node: Node) -> Expr<'_> {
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
        let nodes = self.nodes.borrow();
        let mut needed = vec![false; nodes.len()];
        roots.iter().for_each(|root| needed[root.id] = true);
        for id in (0..nodes.len()).rev() {
            if needed[id] {
                nodes[id].operands().for_each(|operand| needed[operand] = true);
            }
        }
        nodes.iter().copied().enumerate().filter(|&(id, _)| needed[id]).collect()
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
            self.unary(Unary::$operation)
        }
    )*};
}

impl<'g> Expr<'g> {
    /// A constant that can be combined with this expression.
    pub fn constant(self, value: f64) -> Self {
        self.graph.constant(value)
    }

    functions! {
        abs => Abs, "The absolute value.";
        sqrt => Sqrt, "The square root.";
        exp => Exp, "The exponential.";
        ln => Log, "The natural logarithm.";
        sin => Sin, "The sine.";
        cos => Cos, "The cosine.";
        tan => Tan, "The tangent.";
        atan => Atan, "The inverse tangent.";
        sinh => Sinh, "The hyperbolic sine.";
        cosh => Cosh, "The hyperbolic cosine.";
        tanh => Tanh, "The hyperbolic tangent.";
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
            None => self.graph.insert(Node::Unary(operation, self.id)),
        }
    }

    /// A constant factor and what it multiplies.
    fn factored(self) -> Option<(f64, Self)> {
        let Node::Binary(Binary::Mul, a, b) = self.node() else { return None };
        Some((self.graph.get(a).value()?, self.graph.get(b)))
    }

    pub(crate) fn binary(self, operation: Binary, other: Self) -> Self {
        use Binary::{Add, Div, Max, Min, Mul, Ratio, Sub};
        let node = |a: Self, b: Self| self.graph.insert(Node::Binary(operation, a.id, b.id));
        match (operation, self.value(), other.value()) {
            (_, Some(a), Some(b)) => self.constant(operation.apply(a, b)),
            (Add | Mul, None, Some(_)) => other.binary(operation, self),
            (Add, Some(0.0), _) | (Mul, Some(1.0), _) => other,
            (Sub, _, Some(0.0)) | (Mul | Div | Ratio, Some(0.0), _) => self,
            (Min, _, Some(f64::INFINITY)) | (Max, _, Some(f64::NEG_INFINITY)) => self,
            (Sub, Some(0.0), _) => -other,
            (Div, _, Some(divisor)) => self * (1.0 / divisor),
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
