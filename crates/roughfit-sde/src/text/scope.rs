//! The names that a text may use.

use crate::expression::{Expr, Graph, Id, Lookup};

/// A table, as a function that text can call.
#[derive(Clone, Debug)]
pub(crate) struct NamedTable {
    pub name: String,
    pub lookup: Lookup,
    pub variables: usize,
}

/// What a term of an equation is multiplied by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Differential {
    Time,
    /// Counted from 1, as it is typed.
    Noise(usize),
    /// A position among the scope's jumps.
    Jump(usize),
}

impl Differential {
    /// `dt`, or `dW` and its number. A bare `dW` is `dW1`.
    pub fn built_in(name: &str) -> Option<Self> {
        if name == "dt" {
            Some(Self::Time)
        } else {
            noise_number(name.strip_prefix('d')?).map(Self::Noise)
        }
    }
}

/// 1 for `W` or `W1`, 2 for `W2`, and so on.
pub(crate) fn noise_number(name: &str) -> Option<usize> {
    match name.strip_prefix('W')? {
        "" => Some(1),
        number => number.trim_start_matches('_').parse().ok().filter(|&number| number > 0),
    }
}

/// Whether a state or a parameter may not have this name.
pub(crate) fn is_reserved(name: &str) -> bool {
    Differential::built_in(name).is_some() || ["t", "and", "or"].contains(&name)
}

#[derive(Clone, Default)]
pub(crate) struct Scope<'g> {
    pub values: Vec<(String, Expr<'g>)>,
    pub tables: Vec<NamedTable>,
    /// The counting processes, such as `N` for `dN`.
    pub jumps: Vec<String>,
}

/// The values and tables of a scope, to read more text in a restored graph.
#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    values: Vec<(String, Id)>,
    tables: Vec<NamedTable>,
}

impl Vocabulary {
    /// With `T` for the horizon, unless that name is taken.
    pub fn scope<'g>(&self, graph: &'g Graph, horizon: f64) -> Scope<'g> {
        let mut scope = Scope { tables: self.tables.clone(), ..Scope::default() };
        for (name, id) in &self.values {
            scope.define(name, graph.get(*id));
        }
        if scope.value("T").is_none() {
            scope.define("T", graph.constant(horizon));
        }
        scope
    }
}

impl<'g> Scope<'g> {
    /// The states, and the time as the variable after them.
    pub fn of_states(graph: &'g Graph, states: &[(&str, f64)]) -> Self {
        let mut scope = Self::default();
        for (index, name) in states.iter().map(|&(name, _)| name).chain(["t"]).enumerate() {
            scope.define(name, graph.variable(index));
        }
        scope
    }

    pub fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            values: self.values.iter().map(|(name, value)| (name.clone(), value.id)).collect(),
            tables: self.tables.clone(),
        }
    }

    pub fn define(&mut self, name: &str, value: Expr<'g>) {
        self.values.push((name.to_owned(), value));
    }

    pub fn value(&self, name: &str) -> Option<Expr<'g>> {
        self.values.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }

    pub fn differential(&self, name: &str) -> Option<Differential> {
        let jump = || self.jumps.iter().position(|jump| name.strip_prefix('d') == Some(jump));
        Differential::built_in(name).or_else(|| jump().map(Differential::Jump))
    }
}
