//! Substitution, differentiation and domains.

use super::{Binary, Expr, Graph, Node, Unary};

impl Graph {
    /// Maps each needed node, given the images of earlier ones, and returns those of `roots`.
    fn rewrite<'g>(
        &'g self,
        roots: &[Expr<'g>],
        image: impl Fn(Expr<'g>, Node, &[Expr<'g>]) -> Expr<'g>,
    ) -> Vec<Expr<'g>> {
        let needed = self.needed(roots);
        let mut images = vec![self.constant(0.0); needed.last().map_or(0, |&(id, _)| id + 1)];
        for (id, node) in needed {
            images[id] = image(self.get(id), node, &images);
        }
        roots.iter().map(|root| images[root.id]).collect()
    }

    /// `roots` with variable `i` replaced by `values[i]`.
    pub fn substitute<'g>(&'g self, roots: &[Expr<'g>], values: &[Expr<'g>]) -> Vec<Expr<'g>> {
        self.rewrite(roots, |own, node, images| match node {
            Node::Constant(_) => own,
            Node::Variable(index) => values.get(index).copied().unwrap_or(own),
            Node::Unary(operation, a) => images[a].unary(operation),
            Node::Binary(operation, a, b) => images[a].binary(operation, images[b]),
        })
    }

    /// The derivatives of `roots` when variable `i` moves at rate `direction[i]`.
    pub fn derive<'g>(&'g self, roots: &[Expr<'g>], direction: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let zero = self.constant(0.0);
        self.rewrite(roots, |own, node, rates| match node {
            Node::Variable(index) => direction.get(index).copied().unwrap_or(zero),
            _ if node.operands().all(|operand| rates[operand].is_zero()) => zero,
            Node::Constant(_) => zero,
            Node::Unary(operation, a) => unary_rate(operation, own, self.get(a), rates[a]),
            Node::Binary(operation, a, b) => {
                binary_rate(operation, own, (self.get(a), rates[a]), (self.get(b), rates[b]))
            }
        })
    }

    /// What must not be negative for `roots` to be defined.
    pub fn domain<'g>(&'g self, roots: &[Expr<'g>]) -> Vec<Expr<'g>> {
        let guard = |(_, node)| match node {
            Node::Unary(Unary::Sqrt | Unary::Log, a) => Some(self.get(a)),
            Node::Binary(Binary::Pow, a, b)
                if self.get(b).value().is_some_and(|p| p % 1.0 != 0.0) =>
            {
                Some(self.get(a))
            }
            _ => None,
        };
        self.needed(roots).into_iter().filter_map(guard).collect()
    }

    /// The variables that `roots` mention.
    pub fn variables(&self, roots: &[Expr<'_>]) -> Vec<usize> {
        let variable =
            |(_, node)| if let Node::Variable(index) = node { Some(index) } else { None };
        self.needed(roots).into_iter().filter_map(variable).collect()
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
        Unary::Sqrt => 0.5 * dx.binary(Binary::Ratio, own),
        Unary::Exp => own * dx,
        Unary::Log => dx / x,
        Unary::Sin => x.cos() * dx,
        Unary::Cos => -x.sin() * dx,
        Unary::Tan => (1.0 + own * own) * dx,
        Unary::Atan => dx / (1.0 + x * x),
        Unary::Sinh => x.cosh() * dx,
        Unary::Cosh => x.sinh() * dx,
        Unary::Tanh => (1.0 - own * own) * dx,
    }
}

fn binary_rate<'g>(
    operation: Binary,
    own: Expr<'g>,
    (a, da): (Expr<'g>, Expr<'g>),
    (b, db): (Expr<'g>, Expr<'g>),
) -> Expr<'g> {
    let choose = |first: Expr<'g>| first * da + (1.0 - first) * db;
    match operation {
        Binary::Add => da + db,
        Binary::Sub => da - db,
        Binary::Mul if a.id == b.id => 2.0 * a * da,
        Binary::Mul => da * b + a * db,
        Binary::Div | Binary::Ratio => (da - own * db).binary(operation, b),
        Binary::Pow => b * (own * da).binary(Binary::Ratio, a) + db * own * a.ln(),
        Binary::Min => choose(a.less(b)),
        Binary::Max => choose(b.less(a)),
        Binary::Less => own.constant(0.0),
    }
}
