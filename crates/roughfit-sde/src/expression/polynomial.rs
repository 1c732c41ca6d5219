//! Proving that two expressions are equal, by multiplying them out.

use std::collections::{BTreeMap, HashMap};

use super::{Binary, Expr, Id, Node, Unary};

/// A product with more terms than this is left as it is, which may lose a proof but not fake one.
const MAX_TERMS: usize = 256;

/// Nodes that are not multiplied out, each with twice its power.
type Monomial = BTreeMap<Id, i32>;
type Polynomial = BTreeMap<Monomial, f64>;

fn add(sum: &mut Polynomial, monomial: Monomial, weight: f64) {
    let total = sum.remove(&monomial).unwrap_or(0.0) + weight;
    // Constants multiplied in another order differ by rounding.
    if total.abs() > 8.0 * f64::EPSILON * weight.abs() || !total.is_finite() {
        sum.insert(monomial, total);
    }
}

fn multiply(a: &Polynomial, b: &Polynomial) -> Polynomial {
    let mut product = Polynomial::new();
    for (left, a) in a {
        for (right, b) in b {
            let mut monomial = left.clone();
            for (&atom, power) in right {
                let total = monomial.entry(atom).or_default();
                *total = total.saturating_add(*power);
            }
            monomial.retain(|_, power| *power != 0);
            add(&mut product, monomial, a * b);
        }
    }
    product
}

impl Expr<'_> {
    /// True only if the two are the same function wherever both are defined.
    pub(crate) fn provably_equals(self, other: Self) -> bool {
        if self.id == other.id {
            return true;
        }
        let (difference, mut forms) = (self - other, HashMap::<Id, Polynomial>::new());
        let power = |id: Id, halves: i32| Polynomial::from([(Monomial::from([(id, halves)]), 1.0)]);
        for (id, node) in self.graph.needed(&[difference]) {
            let form = match node {
                Node::Constant(0) => Polynomial::new(),
                Node::Constant(bits) => Polynomial::from([(Monomial::new(), f64::from_bits(bits))]),
                Node::Unary(Unary::Finite, a) => forms[&a].clone(),
                Node::Binary(Binary::Gate, a, b) => multiply(&forms[&a], &forms[&b]),
                Node::Unary(Unary::Sqrt, a) => power(a, 1),
                Node::Binary(operation @ (Binary::Add | Binary::Sub), a, b) => {
                    let (mut sum, sign) =
                        (forms[&a].clone(), if operation == Binary::Add { 1.0 } else { -1.0 });
                    forms[&b]
                        .iter()
                        .for_each(|(term, weight)| add(&mut sum, term.clone(), sign * weight));
                    sum
                }
                Node::Binary(Binary::Mul, a, b) => multiply(&forms[&a], &forms[&b]),
                Node::Binary(Binary::Div | Binary::Ratio, a, b) if forms[&b].len() == 1 => {
                    let invert = |(term, weight): (&Monomial, &f64)| {
                        (
                            term.iter()
                                .map(|(&atom, power)| (atom, power.saturating_neg()))
                                .collect(),
                            1.0 / weight,
                        )
                    };
                    multiply(&forms[&a], &forms[&b].iter().map(invert).collect())
                }
                Node::Binary(Binary::Div | Binary::Ratio, a, b) => {
                    multiply(&forms[&a], &power(b, -2))
                }
                _ => power(id, 2),
            };
            forms.insert(id, if form.len() > MAX_TERMS { power(id, 2) } else { form });
        }
        forms[&difference.id].is_empty()
    }
}
