//! A number computed from named values, typed as text.

use crate::expression::{Expr, Graph, Program, WIDTH};
use crate::text::{Parser, Scope};
use crate::{Boundary, Error, Sde};

/// An expression of named variables, in the syntax of equations.
///
/// A comparison, `and` and `or` give 1 or 0. A NaN in a variable that is used gives a NaN.
///
/// ```
/// use roughfit_sde::Formula;
///
/// let payoff = Formula::parse("max(S - K, 0) * (max(S) < 3)", &["S", "max(S)"], &[("K", 1.0)])?;
/// let rows = [[1.5, 2.0], [1.5, 4.0]];
/// assert_eq!(payoff.evaluate(2, |row, variable| rows[row][variable]), [0.5, 0.0]);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Formula {
    program: Program,
    used: Vec<usize>,
}

impl Formula {
    /// A variable's name may also have the form `mean(Y)`.
    pub fn parse(
        text: &str,
        variables: &[impl AsRef<str>],
        parameters: &[(impl AsRef<str>, f64)],
    ) -> Result<Self, Error> {
        let graph = Graph::default();
        let mut scope = Scope::default();
        for (index, name) in variables.iter().enumerate() {
            scope.define(name.as_ref(), graph.variable(index));
        }
        for (name, value) in parameters {
            scope.define(name.as_ref(), graph.constant(*value));
        }
        Ok(Self::of(Parser::new(text, &graph, &scope)?.formula()?, variables.len()))
    }

    pub(crate) fn of(value: Expr<'_>, variables: usize) -> Self {
        Self {
            program: value.graph.compile(variables, &[value]),
            used: value.graph.variables(&[value]),
        }
    }

    /// The indices of the variables that the formula reads.
    pub fn variables(&self) -> &[usize] {
        &self.used
    }

    /// One result for each row, where `value(row, variable)` supplies the variables.
    pub fn evaluate(&self, rows: usize, value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let (mut memory, mut results) = (self.program.memory(), Vec::with_capacity(rows));
        for first in (0..rows).step_by(WIDTH) {
            let lanes = 0..WIDTH.min(rows - first);
            for &variable in &self.used {
                lanes
                    .clone()
                    .for_each(|lane| memory[variable][lane] = value(first + lane, variable));
            }
            self.program.run(&mut memory);
            results.extend(lanes.map(|lane| memory[self.program.outputs[0]][lane]));
        }
        results
    }
}

impl Sde {
    /// Reads a formula that may use its parameters and tables, and `T` for the `horizon` unless that
    /// names something else. The variables are the states, and then `t`.
    ///
    /// ```
    /// use roughfit_sde::{Calculus, Sde};
    ///
    /// let sde = Sde::parse(&["dS = S*dW"], Calculus::Ito, &[("S", 1.0)], &[("K", 5.0)])?;
    /// assert_eq!(sde.formula("K - S*t/T", 1.0)?.evaluate(1, |_, variable| [2.0, 0.5][variable]), [4.0]);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn formula(&self, text: &str, horizon: f64) -> Result<Formula, Error> {
        let graph = Graph::restore(&self.graph);
        let scope = self.vocabulary.scope(&graph, horizon);
        let value = Parser::new(text, &graph, &scope)?.formula()?;
        if !graph.slots_of(&[value]).is_empty() {
            return Err(Error::name(text, "reads a Volterra process, which a run does not keep"));
        }
        Ok(Formula::of(value, self.states().len() + 1))
    }

    /// Whether its states are all that its future depends on, when its noise is Brownian. They are
    /// unless it has a Volterra process.
    pub fn is_markov(&self) -> bool {
        self.kernels.is_empty()
    }

    /// Whether a boundary has been declared for some state.
    pub fn has_boundaries(&self) -> bool {
        self.boundaries.iter().any(|&boundary| boundary != Boundary::NONE)
    }

    /// The rows of the lower triangular `L` that makes its noises from independent ones. A noise that
    /// is a combination of earlier ones has 0 on the diagonal.
    pub fn correlation_factor(&self) -> Vec<Vec<f64>> {
        self.correlation.factor()
    }
}
