//! An equation's coefficients, and what is derived from them.

use crate::domain::{Domain, Domains};
use crate::expression::{Expr, Graph, Id, Interval};
use crate::noise::Clock;
use crate::{Calculus, Sde};

/// The structure of an equation's noise, from the most special. Write `L_j` for the derivative
/// along `b_j`; all but the last have `L_j b_k = L_k b_j`, so no scheme needs Levy areas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum NoiseKind {
    /// No `b_j` depends on the state.
    Additive,
    /// There is one noise.
    Scalar,
    /// No `b_j` depends on a state that another noise moves.
    Diagonal,
    /// `L_j b_k = L_k b_j`.
    Commutative,
    /// None of these could be proved.
    General,
}

/// One expression for each state.
pub(crate) type Vector<'g> = Vec<Expr<'g>>;

pub(crate) struct Coefficients<'g> {
    pub sde: &'g Sde,
    pub graph: &'g Graph,
    drift: Vector<'g>,
    /// The coefficient of each noise.
    pub diffusion: Vec<Vector<'g>>,
    /// The values of each state that the coefficients see.
    seen: Vec<Interval>,
}

impl<'g> Coefficients<'g> {
    pub fn new(sde: &'g Sde, graph: &'g Graph) -> Self {
        let column = |ids: &Vec<Id>| as_coefficients(graph, sde.initial.len(), ids);
        Self {
            sde,
            graph,
            drift: column(&sde.columns[0]),
            diffusion: sde.columns[1..].iter().map(column).collect(),
            seen: vec![Interval::ALL; sde.initial.len()],
        }
    }

    /// Makes [`Self::at`] see each state from inside its domain.
    pub fn confine(&mut self, domains: &Domains) {
        let seen = |domain: &Domain| domain.seen_by_coefficients(self.sde.calculus);
        self.seen = domains.states.iter().map(seen).collect();
    }

    pub fn states(&self) -> usize {
        self.drift.len()
    }

    /// The drift as it was typed.
    pub fn declared_drift(&self) -> &[Expr<'g>] {
        &self.drift
    }

    /// One state's coefficients of `dt` and of each noise.
    pub fn row(&self, state: usize) -> Vector<'g> {
        [&self.drift].into_iter().chain(&self.diffusion).map(|column| column[state]).collect()
    }

    /// One state's coefficients of the noises, but for those that are zero.
    pub fn noises_of(&self, state: usize) -> Vector<'g> {
        self.diffusion.iter().map(|column| column[state]).filter(|b| !b.is_zero()).collect()
    }

    pub fn all(&self) -> Vector<'g> {
        [self.drift.clone(), self.diffusion.concat()].concat()
    }

    /// What must not be negative for the coefficients, and the rates of any jumps, to be defined.
    pub fn conditions(&self) -> Vector<'g> {
        let mut all = self.all();
        all.extend(self.sde.jumps.iter().flat_map(|jumps| jumps.rates(self.graph)));
        self.graph.domain(&all)
    }

    /// `sum over j of weights[j] b_j`.
    pub fn combine(&self, weights: &[Expr<'g>]) -> Vector<'g> {
        let row =
            |i: usize| self.graph.sum(self.diffusion.iter().zip(weights).map(|(b, &w)| b[i] * w));
        (0..self.drift.len()).map(row).collect()
    }

    /// The covariance in a unit of time of two sums of the noises, given their coefficients.
    pub fn covariance(&self, first: &[Expr<'g>], second: &[Expr<'g>]) -> Expr<'g> {
        let felt = |own: &[Expr<'g>]| -> Vec<usize> {
            (0..own.len()).filter(|&noise| !own[noise].is_zero()).collect()
        };
        let in_second = felt(second);
        let term = |j: usize| {
            let others = in_second.iter().map(|&k| self.sde.correlation.get(j, k) * second[k]);
            first[j] * self.graph.sum(others)
        };
        self.graph.sum(felt(first).into_iter().map(term))
    }

    pub fn variance(&self, loadings: &[Expr<'g>]) -> Expr<'g> {
        self.covariance(loadings, loadings)
    }

    /// One state's coefficient of each noise.
    pub fn loadings(&self, state: usize) -> Vector<'g> {
        self.diffusion.iter().map(|column| column[state]).collect()
    }

    /// The coefficients, the rates and changes of any jumps, and what is observed along the path.
    pub fn all_terms(&self) -> Vector<'g> {
        let mut terms = self.all();
        if let Some(jumps) = &self.sde.jumps {
            terms.extend(jumps.rates(self.graph));
            terms.extend((0..self.states()).flat_map(|state| jumps.changes_of(self.graph, state)));
        }
        terms.extend(self.sde.observed.arguments().map(|id| self.graph.get(id)));
        terms
    }

    /// `sum over j and k of weight(j, k) L_j b_k`.
    pub fn second_order(&self, weight: impl Fn(usize, usize) -> Expr<'g>) -> Vector<'g> {
        let mut sum = vec![self.graph.constant(0.0); self.drift.len()];
        for (k, column) in self.diffusion.iter().enumerate() {
            if self.graph.is_too_large() {
                break;
            }
            let weighted = self.diffusion.iter().enumerate().map(|(j, b)| (b, weight(j, k)));
            let weighted: Vec<_> = weighted.filter(|(_, weight)| !weight.is_zero()).collect();
            // Only the states that this column reads need a direction.
            let mut direction = vec![self.graph.constant(0.0); self.drift.len()];
            for i in self.graph.variables(column).into_iter().filter(|&i| i < self.drift.len()) {
                direction[i] = self.graph.sum(weighted.iter().map(|&(b, weight)| b[i] * weight));
            }
            sum = plus(&sum, &self.graph.derive(column, &direction));
        }
        sum
    }

    /// The drift of the same process in a calculus. They differ by `sum of rho_jk L_j b_k / 2`.
    pub fn drift(&self, calculus: Calculus) -> Vector<'g> {
        if calculus == self.sde.calculus {
            return self.drift.clone();
        }
        let half = if calculus == Calculus::Ito { 0.5 } else { -0.5 };
        let weight = |j, k| self.graph.constant(half * self.sde.correlation.get(j, k));
        plus(&self.drift, &self.second_order(weight))
    }

    /// Evaluates expressions of the state and time elsewhere, as seen from inside the boundaries.
    pub fn at(&self, expressions: &[Expr<'g>], t: Expr<'g>, y: &[Expr<'g>]) -> Vector<'g> {
        let inside = self.seen.iter().zip(y).map(|(&seen, y)| y.within(seen));
        self.graph.substitute(expressions, &inside.chain([t]).collect::<Vec<_>>())
    }

    pub fn noise_kind(&self) -> NoiseKind {
        let states = self.drift.len();
        let reads: Vec<Vec<usize>> = (self.diffusion.iter())
            .map(|column| {
                self.graph.variables(column).into_iter().filter(|&i| i < states).collect()
            })
            .collect();
        let feels = |k: usize, j: usize| reads[k].iter().any(|&i| !self.diffusion[j][i].is_zero());
        let pairs = || (0..reads.len()).flat_map(|k| (0..k).map(move |j| (j, k)));
        let mut coupled = pairs().filter(|&(j, k)| feels(j, k) || feels(k, j)).peekable();
        let commute = |(j, k): (usize, usize)| {
            let (a, b) = (&self.diffusion[j], &self.diffusion[k]);
            let sides = self.graph.derive(a, b).into_iter().zip(self.graph.derive(b, a));
            !self.graph.is_too_large()
                && sides.into_iter().all(|(left, right)| left.provably_equals(right))
        };
        if reads.iter().all(Vec::is_empty) {
            NoiseKind::Additive
        } else if reads.len() == 1 {
            NoiseKind::Scalar
        } else if coupled.peek().is_none() {
            NoiseKind::Diagonal
        } else if self.sde.declared_commutative || coupled.all(commute) {
            NoiseKind::Commutative
        } else {
            NoiseKind::General
        }
    }
}

/// Typed formulas of so many `states`, with their comparisons of the time moved to a step's middle.
/// One that switches at a point of the grid must not do so within the step before or after it,
/// whichever side owns the point.
pub(crate) fn as_coefficients<'g>(graph: &'g Graph, states: usize, formulas: &[Id]) -> Vector<'g> {
    let typed: Vector<'g> = formulas.iter().map(|&id| graph.get(id)).collect();
    let middle = graph.variable(states + Clock::MIDDLE);
    graph.substitute_in_comparisons(&typed, states + Clock::START, middle)
}

pub(crate) fn plus<'g>(a: &[Expr<'g>], b: &[Expr<'g>]) -> Vector<'g> {
    a.iter().zip(b).map(|(&a, &b)| a + b).collect()
}

pub(crate) fn times<'g>(a: &[Expr<'g>], factor: Expr<'g>) -> Vector<'g> {
    a.iter().map(|&a| a * factor).collect()
}
