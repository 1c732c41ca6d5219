//! Substitution, differentiation and domains.

use std::collections::{HashMap, HashSet};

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

    /// The partial derivatives of `root` by all its variables and slots, from one pass backwards.
    pub fn gradient<'g>(&'g self, root: Expr<'g>) -> HashMap<Node, Expr<'g>> {
        let zero = self.constant(0.0);
        let mut adjoints = HashMap::from([(root.id, self.constant(1.0))]);
        // These may be undefined where nothing reads them, and must then add nothing.
        let mut hidden = HashSet::new();
        let mut partials = HashMap::new();
        for (id, node) in self.needed(&[root]).into_iter().rev() {
            let Some(&adjoint) = adjoints.get(&id) else { continue };
            let own = self.get(id);
            // Each rule is linear in its rates, so it also carries an adjoint back.
            let shares = match node {
                Node::Constant(_) => continue,
                Node::Variable(_) | Node::Slot(_) => {
                    partials.insert(node, adjoint);
                    continue;
                }
                Node::Unary(Unary::Finite, a) => vec![(a, adjoint)],
                Node::Unary(operation, a) => {
                    vec![(a, unary_rate(operation, own, self.get(a), adjoint))]
                }
                Node::Binary(Binary::Mul, a, b) if a == b => vec![(a, 2.0 * self.get(a) * adjoint)],
                Node::Binary(operation, a, b) => {
                    let rate =
                        |da, db| binary_rate(operation, own, (self.get(a), da), (self.get(b), db));
                    vec![(a, rate(adjoint, zero)), (b, rate(zero, adjoint))]
                }
                Node::Lookup(lookup, a, b) => {
                    let [by_first, by_last] = self.slopes_of_table(lookup, a, b);
                    vec![(a, by_first * adjoint), (b, by_last * adjoint)]
                }
            };
            let is_hidden = hidden.contains(&id);
            let is_linear = matches!(node, Node::Binary(Binary::Add | Binary::Sub, ..));
            let hides =
                matches!(node, Node::Binary(Binary::Gate, ..) | Node::Unary(Unary::Finite, _));
            for (operand, share) in shares.into_iter().filter(|(_, share)| !share.is_zero()) {
                let share = if is_hidden && !is_linear { share.finite() } else { share };
                let sum = adjoints.entry(operand).or_insert(zero);
                *sum = *sum + share;
                if is_hidden || hides {
                    hidden.insert(operand);
                }
            }
        }
        partials
    }

    /// By its first variable and by its last. Between knots, it has no second derivative along one axis.
    fn slopes_of_table(&self, lookup: Lookup, a: Id, b: Id) -> [Expr<'_>; 2] {
        let zero = self.constant(0.0);
        let Along { first, last } = lookup.along;
        let slope = |along| self.look_up(Lookup { along, ..lookup }, self.get(a), self.get(b));
        let by_first = if first { zero } else { slope(Along { first: true, last }) };
        let by_last = if last { zero } else { slope(Along { first, last: true }) };
        [by_first, by_last]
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
                let [by_first, by_last] = self.slopes_of_table(lookup, a, b);
                by_first * rates[a] + by_last * rates[b]
            }
        })
    }
}

impl Expr<'_> {
    /// 1 where this is not 0. A comparison, or two that are joined, is left as it is.
    pub(crate) fn truth(self) -> Self {
        let mut waiting = vec![self];
        while let Some(own) = waiting.pop() {
            let operand = |id| self.graph.get(id);
            match own.node() {
                Node::Binary(Binary::Less, ..) => {}
                Node::Binary(Binary::Sub, one, rest) if operand(one).value() == Some(1.0) => {
                    waiting.push(operand(rest))
                }
                Node::Binary(Binary::Min | Binary::Max, a, b) => {
                    waiting.extend([operand(a), operand(b)]);
                }
                _ => return self.sign().abs(),
            }
        }
        self
    }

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
        Unary::Function(Function::Ln) => dx.ratio(x),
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
