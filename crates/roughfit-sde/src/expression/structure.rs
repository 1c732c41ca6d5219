//! What expressions are made of: their variables, factors, divisors and domains.

use std::collections::BTreeSet;
use std::sync::Arc;

use roughfit_compute::Function;

use super::{Binary, Expr, Graph, Node, Unary};
use crate::table::{Table, Which};

impl Graph {
    /// The variables that `roots` mention.
    pub fn variables(&self, roots: &[Expr<'_>]) -> Vec<usize> {
        let variable =
            |(_, node)| if let Node::Variable(index) = node { Some(index) } else { None };
        self.needed(roots).into_iter().filter_map(variable).collect()
    }

    /// The slots that `roots` mention.
    pub fn slots_of(&self, roots: &[Expr<'_>]) -> Vec<usize> {
        let slot = |(_, node)| if let Node::Slot(index) = node { Some(index) } else { None };
        self.needed(roots).into_iter().filter_map(slot).collect()
    }

    /// What must not be negative for `roots` to be defined.
    pub fn domain<'g>(&'g self, roots: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let is_fraction = |id| {
            let usual = self.bounds(&[self.get(id)]).at(|_| f64::NAN)[0];
            usual.is_finite() && usual % 1.0 != 0.0
        };
        let guard = |(_, node)| match node {
            Node::Unary(Unary::Sqrt | Unary::Function(Function::Ln), a) => Some(self.get(a)),
            Node::Binary(Binary::Pow, a, b) if is_fraction(b) => Some(self.get(a)),
            _ => None,
        };
        self.needed(roots).into_iter().filter_map(guard).collect()
    }

    /// What must not be zero for `roots` to be finite.
    pub fn divisors<'g>(&'g self, roots: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let divisor = |(_, node)| match node {
            Node::Binary(Binary::Div | Binary::Ratio, _, b) => Some(self.get(b)),
            Node::Unary(Unary::Function(Function::Tan), a) => Some(self.get(a).cos()),
            _ => None,
        };
        let divisors = self.needed(roots).into_iter().filter_map(divisor);
        divisors.filter(|&divisor| !self.variables(&[divisor]).is_empty()).collect()
    }

    /// Whether `roots` may be infinite at a finite point.
    pub fn is_singular(&self, roots: &[Expr<'_>]) -> bool {
        !self.divisors(roots).is_empty()
    }

    /// The distinct factors of `products` that are not constant. A product is zero where one is.
    pub fn factors<'g>(&'g self, products: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let mut waiting: BTreeSet<_> = products.iter().map(|product| product.id).collect();
        let mut factors = Vec::new();
        while let Some(id) = waiting.pop_last() {
            match self.get(id).node() {
                Node::Constant(_) => {}
                Node::Binary(Binary::Mul, a, b) => waiting.extend([a, b]),
                Node::Binary(Binary::Div | Binary::Pow, a, _)
                | Node::Unary(Unary::Abs | Unary::Sqrt, a) => _ = waiting.insert(a),
                Node::Variable(_)
                | Node::Slot(_)
                | Node::Unary(..)
                | Node::Binary(..)
                | Node::Lookup(..) => factors.push(self.get(id)),
            }
        }
        factors
    }

    /// Whether `root` may be steep in `variable` near a point at which it is flat, as no
    /// polynomial is.
    pub fn may_have_cliff(&self, root: Expr<'_>, variable: usize) -> bool {
        self.applies(root, variable, |node| match node {
            Node::Binary(Binary::Add | Binary::Sub | Binary::Mul, ..) => false,
            Node::Binary(Binary::Div, _, b) => !self.variables(&[self.get(b)]).is_empty(),
            Node::Unary(..) | Node::Binary(..) | Node::Lookup(..) => true,
            Node::Constant(_) | Node::Variable(_) | Node::Slot(_) => false,
        })
    }

    /// Whether `root` may jump as `variable` moves.
    pub fn may_jump(&self, root: Expr<'_>, variable: usize) -> bool {
        self.applies(root, variable, |node| matches!(node, Node::Binary(Binary::Less, ..)))
    }

    /// The comparisons in `roots`, at which alone they may jump.
    pub fn comparisons<'g>(&'g self, roots: &[Expr<'_>]) -> Vec<Expr<'g>> {
        let is_comparison = |(_, node): &(_, Node)| matches!(node, Node::Binary(Binary::Less, ..));
        self.needed(roots).into_iter().filter(is_comparison).map(|(id, _)| self.get(id)).collect()
    }

    /// For each comparison `a < b` in `roots` that reads one variable alone, `b - a`.
    pub fn margins_of<'g>(&'g self, roots: &[Expr<'_>], variable: usize) -> Vec<Expr<'g>> {
        let margin = |(id, node)| match node {
            Node::Binary(Binary::Less, a, b) if self.variables(&[self.get(id)]) == [variable] => {
                Some(self.get(b) - self.get(a))
            }
            _ => None,
        };
        self.needed(roots).into_iter().filter_map(margin).collect()
    }

    /// For each leap and kink of `roots`, the comparison that says on which side of it they are.
    pub fn sides<'g>(&'g self, roots: &[Expr<'_>]) -> Vec<Expr<'g>> {
        let side = |(_, node)| match node {
            Node::Binary(Binary::Less | Binary::Min | Binary::Max, a, b) => {
                Some(self.get(a).less(self.get(b)))
            }
            Node::Unary(Unary::Abs, a) => Some(self.get(a).less(self.constant(0.0))),
            _ => None,
        };
        self.needed(roots).into_iter().filter_map(side).collect()
    }

    /// The arguments of tables in `roots` that are not constant, each with its table and axis.
    pub fn table_arguments<'g>(&'g self, roots: &[Expr<'_>]) -> Vec<(Arc<Table>, Which, Expr<'g>)> {
        let mut found = Vec::new();
        for (_, node) in self.needed(roots) {
            let Node::Lookup(lookup, first, last) = node else { continue };
            for (axis, argument) in [(Which::First, self.get(first)), (Which::Last, self.get(last))]
            {
                if argument.value().is_none() {
                    found.push((
                        self.tables.borrow()[lookup.table as usize].clone(),
                        axis,
                        argument,
                    ));
                }
            }
        }
        found
    }

    /// Whether some node of a `kind` in `root` reads `variable`.
    fn applies(&self, root: Expr<'_>, variable: usize, kind: impl Fn(Node) -> bool) -> bool {
        let mut readers = BTreeSet::new();
        self.needed(&[root]).into_iter().any(|(id, node)| {
            let reads = node == Node::Variable(variable)
                || node.operands().any(|operand| readers.contains(&operand));
            reads && readers.insert(id) && kind(node)
        })
    }
}
