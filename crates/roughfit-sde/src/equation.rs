//! Equations, from Rust code or from text.

use std::sync::Arc;

use crate::coefficients::Coefficients;
use crate::error::named;
use crate::expression::{Expr, Graph, Id, Interval, Node, Snapshot};
use crate::jumps::Jumps;
use crate::noise::Correlation;
use crate::observed::Observed;
use crate::text::{Scope, Vocabulary, is_reserved};
use crate::volterra::Kernel;
use crate::{Boundary, Definition, Error, NoiseKind};

/// The most states, and the most noises.
const MAX_DIMENSION: usize = 1024;

/// The integral in which an equation is meant. The two give different processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Calculus {
    /// `dY = Y dW` has constant mean.
    Ito,
    /// `dY = Y dW` is solved by `exp(W)`. The only choice for drivers that are not Brownian.
    Stratonovich,
}
named!(Calculus, "calculus", Ito => "ito", Stratonovich => "stratonovich");

/// An equation written in Rust. It needs no derivatives: they are found from its [`Expr`]s.
///
/// ```
/// use roughfit_sde::{Calculus, Equation, Expr, NoiseKind, Sde};
///
/// struct Pendulum;
///
/// impl Equation for Pendulum {
///     fn calculus(&self) -> Calculus {
///         Calculus::Ito
///     }
///     fn states(&self) -> Vec<(&str, f64)> {
///         vec![("angle", 1.0), ("speed", 0.0)]
///     }
///     fn terms<'g>(&self, t: Expr<'g>, y: &[Expr<'g>]) -> Vec<Vec<Expr<'g>>> {
///         vec![vec![y[1], t.constant(0.0)], vec![-y[0].sin(), t.constant(0.1)]]
///     }
/// }
///
/// assert_eq!(Sde::new(&Pendulum)?.noise_kind(), NoiseKind::Additive);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
pub trait Equation {
    /// The integral in which the terms are meant.
    fn calculus(&self) -> Calculus;

    /// Each state's name and initial value.
    fn states(&self) -> Vec<(&str, f64)>;

    /// A row for each state: its coefficients of `dt, dW1, dW2, ...`.
    fn terms<'g>(&self, t: Expr<'g>, y: &[Expr<'g>]) -> Vec<Vec<Expr<'g>>>;
}

/// An equation ready to simulate, with its initial value, boundaries and noise correlation.
#[derive(Clone, Debug)]
pub struct Sde {
    pub(crate) calculus: Calculus,
    names: Vec<String>,
    pub(crate) initial: Vec<f64>,
    /// Where each state may start. It is the initial value, unless that is an input.
    pub(crate) starts: Vec<Interval>,
    pub(crate) boundaries: Vec<Boundary>,
    pub(crate) correlation: Correlation,
    /// Variables are the states and then time.
    pub(crate) graph: Snapshot,
    /// The drift, then the coefficient of each noise; each has an entry for each state.
    pub(crate) columns: Vec<Vec<Id>>,
    pub(crate) jumps: Option<Jumps>,
    /// Of the Volterra processes.
    pub(crate) kernels: Vec<Kernel>,
    /// The names that a formula of its paths may use.
    pub(crate) vocabulary: Vocabulary,
    /// What is measured along each path for such formulas.
    pub(crate) observed: Observed,
    pub(crate) declared_commutative: bool,
    /// Its text, to read again with other parameters. An equation written in Rust has none.
    pub(crate) definition: Option<Arc<Definition>>,
}

impl Sde {
    /// Traces an equation written in Rust.
    pub fn new(equation: &impl Equation) -> Result<Self, Error> {
        let (graph, states) = (Graph::default(), equation.states());
        let y: Vec<_> = (0..states.len()).map(|index| graph.variable(index)).collect();
        let rows = equation.terms(graph.variable(states.len()), &y);
        Self::assemble(equation.calculus(), &states, &graph, &rows)
    }

    /// Reads one equation for each state, such as `dS = mu*S*dt + sqrt(V)*S*dW1`.
    ///
    /// The text may use numbers, states, parameters, `t`, `pi`, `+ - * / ^`, comparisons, and
    /// `abs sign sqrt exp log ln sin cos tan atan sinh cosh tanh min max pow`. It may be 100,000
    /// bytes long and nested 64 deep. A [`Definition`] adds tables, jumps and Volterra processes.
    ///
    /// ```
    /// use roughfit_sde::{Calculus, Sde};
    ///
    /// let error = Sde::parse(&["dY = 1 - Y*dt"], Calculus::Ito, &[("Y", 0.0)], &[]).unwrap_err();
    /// assert!(error.to_string().starts_with("this term has no differential, at column 6"));
    /// ```
    pub fn parse(
        equations: &[impl AsRef<str>],
        calculus: Calculus,
        initial: &[(&str, f64)],
        parameters: &[(&str, f64)],
    ) -> Result<Self, Error> {
        let mut definition = Definition::new(equations, calculus);
        for &(state, value) in initial {
            definition = definition.start(state, value);
        }
        for &(name, value) in parameters {
            definition = definition.parameter(name, value);
        }
        definition.build()
    }

    pub(crate) fn assemble(
        calculus: Calculus,
        states: &[(&str, f64)],
        graph: &Graph,
        rows: &[Vec<Expr<'_>>],
    ) -> Result<Self, Error> {
        check_dimension("the number of states", states.len())?;
        graph.check_size()?;
        check_names(states)?;
        roughfit_path::Error::check_count("rows of terms", states.len(), rows.len())?;
        let width = rows[0].len().max(1);
        check_dimension("the number of noises", (width - 1).max(1))?;
        for row in rows {
            roughfit_path::Error::check_count("terms in each row", width, row.len())?;
        }
        for (_, node) in graph.needed(&rows.concat()) {
            if let Node::Constant(bits) = node {
                let value = f64::from_bits(bits);
                Error::require(value.is_finite(), "each constant in an equation", "finite", value)?;
            }
        }
        Ok(Self {
            calculus,
            names: states.iter().map(|state| state.0.to_owned()).collect(),
            initial: states.iter().map(|state| state.1).collect(),
            boundaries: vec![Boundary::NONE; states.len()],
            correlation: Correlation::independent(width - 1),
            starts: states.iter().map(|state| Interval::point(state.1)).collect(),
            vocabulary: Scope::of_states(graph, states).vocabulary(),
            observed: Observed::default(),
            graph: graph.snapshot(),
            columns: (0..width).map(|j| rows.iter().map(|row| row[j].id).collect()).collect(),
            jumps: None,
            kernels: Vec::new(),
            declared_commutative: false,
            definition: None,
        })
    }

    /// Correlates the noises: `d<W_j, W_k> = matrix[j][k] dt`. The matrix may be singular.
    pub fn with_correlation(mut self, matrix: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        self.correlation = Correlation::new(matrix, self.noises())?;
        Ok(self)
    }

    /// Confines a state. A value that the equation itself never crosses, such as zero for a CIR
    /// variance, needs no boundary. Elsewhere a path stops where a root or a logarithm is undefined.
    pub fn with_boundary(mut self, state: &str, boundary: Boundary) -> Result<Self, Error> {
        let index = self.names.iter().position(|name| name == state);
        let index = index.ok_or_else(|| Error::name(state, "has a boundary but is not a state"))?;
        if !(boundary.lower..=boundary.upper).contains(&self.initial[index]) {
            return Err(Error::name(state, "starts outside its boundary"));
        }
        self.boundaries[index] = boundary;
        Ok(self)
    }

    /// Declares that the noise commutes, where that is true but [`Sde::noise_kind`] cannot prove it.
    pub fn with_commutative_noise(mut self) -> Self {
        self.declared_commutative = true;
        self
    }

    /// The integral in which the equation is meant.
    pub fn calculus(&self) -> Calculus {
        self.calculus
    }

    /// The states' names, in the order of their equations.
    pub fn states(&self) -> &[String] {
        &self.names
    }

    /// The number of noises.
    pub fn noises(&self) -> usize {
        self.columns.len() - 1
    }

    /// The noises' names: `W`, or `W1`, `W2`, ...
    pub fn noise_names(&self) -> Vec<String> {
        match self.noises() {
            1 => vec!["W".to_owned()],
            count => (1..=count).map(|number| format!("W{number}")).collect(),
        }
    }

    /// The largest size of an initial value, and at least 1.
    pub(crate) fn initial_size(&self) -> f64 {
        self.starts.iter().fold(1.0, |largest, start| largest.max(start.size()))
    }

    /// The most special structure that the noise can be proved, or was declared, to have.
    pub fn noise_kind(&self) -> NoiseKind {
        Coefficients::new(self, &Graph::restore(&self.graph)).noise_kind()
    }
}

pub(crate) fn check_dimension(setting: &'static str, count: usize) -> Result<(), Error> {
    Error::require((1..=MAX_DIMENSION).contains(&count), setting, "from 1 to 1024", count as f64)
}

pub(crate) fn check_names(values: &[(&str, f64)]) -> Result<(), Error> {
    let mut seen = std::collections::HashSet::new();
    for &(name, value) in values {
        if is_reserved(name) {
            return Err(Error::name(name, "is reserved, and cannot name a state or a parameter"));
        } else if !seen.insert(name) {
            return Err(Error::name(name, "is defined twice"));
        } else if !value.is_finite() {
            return Err(Error::name(name, "must have a finite value"));
        }
    }
    Ok(())
}
