//! Substitution, differentiation and domains.

use std::collections::HashMap;

use roughfit_compute::Function;

use super::{Binary, Expr, Graph, Id, Lookup, Node, Unary};
use crate::table::Along;

/// The images of the nodes that have been mapped so far.
struct Images<'a, 'g> {
    needed: &'a [(Id, Node)],
    images: Vec<Expr<'g>>,
}

impl<'g> std::ops::Index<Id> for Images<'_, 'g> {
    type Output = Expr<'g>;

    fn index(&self, id: Id) -> &Expr<'g> {
        &self.images[self.needed.partition_point(|&(own, _)| own < id)]
    }
}

impl Graph {
    /// Maps each needed node, given the images of earlier ones, and returns those of `roots`.
    fn rewrite<'g>(
        &'g self,
        roots: &[Expr<'g>],
        image: impl Fn(Expr<'g>, Node, &Images<'_, 'g>) -> Expr<'g>,
    ) -> Vec<Expr<'g>> {
        let needed = self.needed(roots);
        let mut images = Images { needed: &needed, images: Vec::with_capacity(needed.len()) };
        for &(id, node) in &needed {
            let own = image(self.get(id), node, &images);
            images.images.push(own);
        }
        roots.iter().map(|root| images[root.id]).collect()
    }

    /// `roots` with variable `from` replaced by `to` in each comparison that reads no other.
    pub fn substitute_in_comparisons<'g>(
        &'g self,
        roots: &[Expr<'g>],
        from: usize,
        to: Expr<'g>,
    ) -> Vec<Expr<'g>> {
        let is_comparison = |(_, node): &(Id, Node)| matches!(node, Node::Binary(Binary::Less, ..));
        if !self.needed(roots).iter().any(is_comparison) {
            return roots.to_vec();
        }
        let mut values: Vec<_> = (0..from).map(|index| self.variable(index)).collect();
        values.push(to);
        self.replace(roots, |own| {
            let is_comparison = matches!(own.node(), Node::Binary(Binary::Less, ..));
            (is_comparison && self.variables(&[own]) == [from])
                .then(|| self.substitute(&[own], &values)[0])
        })
    }

    /// `roots` with variable `i` replaced by `values[i]`.
    pub fn substitute<'g>(&'g self, roots: &[Expr<'g>], values: &[Expr<'g>]) -> Vec<Expr<'g>> {
        self.replace(roots, |own| match own.node() {
            Node::Variable(index) => values.get(index).copied(),
            _ => None,
        })
    }

    /// `roots`, with each expression in them for which `image` has a value replaced by that.
    pub fn replace<'g>(
        &'g self,
        roots: &[Expr<'g>],
        image: impl Fn(Expr<'g>) -> Option<Expr<'g>>,
    ) -> Vec<Expr<'g>> {
        self.rewrite(roots, |own, node, images| {
            image(own).unwrap_or_else(|| match node {
                Node::Constant(_) | Node::Variable(_) | Node::Slot(_) => own,
                Node::Unary(operation, a) => images[a].unary(operation),
                Node::Binary(operation, a, b) => images[a].binary(operation, images[b]),
                Node::Lookup(lookup, a, b) => self.look_up(lookup, images[a], images[b]),
            })
        })
    }

    /// `root / factor` without a division, if each term of `root` shows that factor.
    pub fn cancel<'g>(&'g self, root: Expr<'g>, factor: Expr<'g>) -> Option<Expr<'g>> {
        let mut quotients: HashMap<Id, Expr<'g>> = HashMap::new();
        for (id, node) in self.needed(&[root]) {
            let of = |operand: Id| quotients.get(&operand).copied();
            let quotient = match node {
                _ if id == factor.id => Some(self.constant(1.0)),
                _ if self.get(id).is_zero() => Some(self.get(id)),
                Node::Binary(Binary::Mul, a, b) => {
                    of(a).map(|a| a * self.get(b)).or_else(|| of(b).map(|b| self.get(a) * b))
                }
                Node::Binary(Binary::Div, a, b) => of(a).map(|a| a / self.get(b)),
                Node::Binary(operation @ (Binary::Add | Binary::Sub), a, b) => {
                    of(a).zip(of(b)).map(|(a, b)| a.binary(operation, b))
                }
                _ => None,
            };
            quotients.extend(quotient.map(|quotient| (id, quotient)));
        }
        quotients.get(&root.id).copied()
    }

    /// The derivatives of `roots` when variable `i` moves at rate `direction[i]`.
    pub fn derive<'g>(&'g self, roots: &[Expr<'g>], direction: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let zero = self.constant(0.0);
        self.derive_along(roots, |leaf| match leaf {
            Node::Variable(index) => direction.get(index).copied().unwrap_or(zero),
            _ => zero,
        })
    }

    /// The partial derivatives of `roots` by one variable.
    pub fn derive_by<'g>(&'g self, roots: &[Expr<'g>], variable: usize) -> Vec<Expr<'g>> {
        self.derive_along(roots, |leaf| self.constant(f64::from(leaf == Node::Variable(variable))))
    }

    /// The partial derivatives of `roots` by one slot.
    pub fn derive_by_slot<'g>(&'g self, roots: &[Expr<'g>], slot: usize) -> Vec<Expr<'g>> {
        self.derive_along(roots, |leaf| self.constant(f64::from(leaf == Node::Slot(slot))))
    }

    /// A derivative that overflows counts as 0. That is its limit where a function such as
    /// `1 / (1 + exp(x))` has saturated, and a coefficient that truly explodes shows that itself.
    pub fn derive_along<'g>(
        &'g self,
        roots: &[Expr<'g>],
        direction: impl Fn(Node) -> Expr<'g>,
    ) -> Vec<Expr<'g>> {
        let zero = self.constant(0.0);
        self.rewrite(roots, |own, node, rates| match node {
            Node::Variable(_) | Node::Slot(_) => direction(node),
            _ if node.operands().all(|operand| rates[operand].is_zero()) => zero,
            Node::Constant(_) => zero,
            Node::Unary(operation, a) => unary_rate(operation, own, self.get(a), rates[a]),
            Node::Binary(operation, a, b) => {
                binary_rate(operation, own, (self.get(a), rates[a]), (self.get(b), rates[b]))
            }
            Node::Lookup(lookup, a, b) => {
                // Between its knots, a table has no second derivative along one axis.
                let Along { first, last } = lookup.along;
                let slope =
                    |along| self.look_up(Lookup { along, ..lookup }, self.get(a), self.get(b));
                let by_first = if first { zero } else { slope(Along { first: true, last }) };
                let by_last = if last { zero } else { slope(Along { first, last: true }) };
                by_first * rates[a] + by_last * rates[b]
            }
        })
    }
}

impl Expr<'_> {
    pub(crate) fn sign(self) -> Self {
        let zero = self.constant(0.0);
        zero.less(self) - self.less(zero)
    }
}

fn unary_rate<'g>(operation: Unary, own: Expr<'g>, x: Expr<'g>, dx: Expr<'g>) -> Expr<'g> {
    match operation {
        Unary::Abs => x.sign() * dx,
        Unary::Sqrt => 0.5 * dx.ratio(own).finite(),
        Unary::Function(Function::Exp) => (own * dx).finite(),
        Unary::Function(Function::Ln) => dx / x,
        Unary::Function(Function::Sin) => x.cos() * dx,
        Unary::Function(Function::Cos) => -x.sin() * dx,
        Unary::Function(Function::Tan) => (1.0 + own * own) * dx,
        Unary::Function(Function::Atan) => (dx / (1.0 + x * x)).finite(),
        Unary::Function(Function::Sinh) => x.cosh() * dx,
        Unary::Function(Function::Cosh) => x.sinh() * dx,
        Unary::Function(Function::Tanh) => ((1.0 - own * own) * dx).finite(),
        Unary::Floor => x.constant(0.0),
        Unary::Finite => dx.finite(),
    }
}

fn binary_rate<'g>(
    operation: Binary,
    own: Expr<'g>,
    (a, da): (Expr<'g>, Expr<'g>),
    (b, db): (Expr<'g>, Expr<'g>),
) -> Expr<'g> {
    let choose = |first: Expr<'g>| first.gate(da) + (1.0 - first).gate(db);
    match operation {
        Binary::Add => da + db,
        Binary::Sub => da - db,
        Binary::Mul if a.id == b.id => 2.0 * a * da,
        Binary::Mul => da * b + a * db,
        Binary::Div if b.value().is_some() => da / b,
        Binary::Div | Binary::Ratio => (da - own * db).binary(operation, b).finite(),
        Binary::Pow => (b * (own * da).ratio(a) + db * own * a.ln()).finite(),
        Binary::Min => choose(a.less(b)),
        Binary::Max => choose(b.less(a)),
        Binary::Less => own.constant(0.0),
        Binary::Gate => a.gate(db),
    }
}
