//! An equation as users type it.

use std::sync::Arc;

use crate::equation::{check_dimension, check_names};
use crate::expression::{Expr, Graph, Interval, Slot};
use crate::jumps::{Draws, Jump, Jumps};
use crate::text::{Differential, Form, NamedTable, Parser, Scope, is_function};
use crate::volterra::{Kernel, Volterra};
use crate::{Calculus, Error, Sde, Table};

/// Equations as text, with all that their names stand for.
///
/// ```
/// use roughfit_sde::{Calculus, Definition, Jump, Table};
///
/// let sde = Definition::new(&["dS = vol(t)*S*dW + S*(exp(J) - 1)*dN"], Calculus::Ito)
///     .start("S", 100.0)
///     .parameter("m", -0.1)
///     .table("vol", Table::new(&[[0.0, 1.0]], &[0.3, 0.2])?)
///     .jump("N", Jump::new("0.5").size("J", "normal(m, 0.2)"))
///     .build()?;
/// assert_eq!(sde.states(), ["S"]);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Definition {
    equations: Vec<String>,
    calculus: Calculus,
    pub(crate) initial: Vec<(String, f64)>,
    pub(crate) parameters: Vec<(String, f64)>,
    tables: Vec<(String, Arc<Table>)>,
    jumps: Vec<(String, Jump)>,
    volterra: Vec<(String, Volterra)>,
}

/// A parameter that is an input of the compiled step, and not a constant in it.
#[derive(Clone, Debug)]
pub(crate) struct Free {
    pub name: String,
    pub range: Interval,
}

impl Definition {
    /// One equation for each state; see [`Sde::parse`].
    pub fn new(equations: &[impl AsRef<str>], calculus: Calculus) -> Self {
        Self {
            equations: equations.iter().map(|text| text.as_ref().to_owned()).collect(),
            calculus,
            initial: Vec::new(),
            parameters: Vec::new(),
            tables: Vec::new(),
            jumps: Vec::new(),
            volterra: Vec::new(),
        }
    }

    /// Gives a state its value at time 0.
    pub fn start(mut self, state: &str, value: f64) -> Self {
        self.initial.push((state.to_owned(), value));
        self
    }

    /// Names a number.
    pub fn parameter(mut self, name: &str, value: f64) -> Self {
        self.parameters.push((name.to_owned(), value));
        self
    }

    /// Names a function, such as `vol` in `vol(t, S)`.
    pub fn table(mut self, name: &str, table: Table) -> Self {
        self.tables.push((name.to_owned(), Arc::new(table)));
        self
    }

    /// Names a counting process, such as `N` in `dN`.
    pub fn jump(mut self, name: &str, jump: Jump) -> Self {
        self.jumps.push((name.to_owned(), jump));
        self
    }

    /// Names a Gaussian Volterra process, which coefficients may read.
    pub fn volterra(mut self, name: &str, process: Volterra) -> Self {
        self.volterra.push((name.to_owned(), process));
        self
    }

    /// Reads the text, and checks it.
    pub fn build(self) -> Result<Sde, Error> {
        Arc::new(self).build_with(&[])
    }

    /// The `free` parameters take the first slots, in their order.
    pub(crate) fn build_with(self: Arc<Self>, free: &[Free]) -> Result<Sde, Error> {
        let graph = Graph::default();
        let states = self.states(&graph)?;
        self.check_names(&states)?;
        let mut scope = self.scope(&graph, &states, free);

        let mut kernels = Vec::new();
        for (name, process) in &self.volterra {
            let slot = graph.add_slot(Slot::ANY);
            scope.define(name, graph.slot(slot));
            kernels
                .push(Kernel::new(process, slot).map_err(Error::within("Volterra process", name))?);
        }
        if !kernels.is_empty() && self.calculus != Calculus::Ito {
            return Err(Error::name(
                &self.volterra[0].0,
                "is a Volterra process, which needs the ito calculus",
            ));
        }

        // Rates cannot read the sizes, which exist only at a jump.
        let mut rates = Vec::new();
        for (_, jump) in &self.jumps {
            rates.push(Parser::new(&jump.rate, &graph, &scope)?.formula()?);
        }
        let vocabulary = scope.vocabulary();
        let draws = self.define_sizes(&graph, &mut scope)?;
        let forms = self.forms(&graph, &scope)?;

        let noise_of = |differential: &Differential| match *differential {
            Differential::Noise(number) => number,
            Differential::Time | Differential::Jump(_) => 0,
        };
        let typed = forms.iter().flat_map(Form::keys).map(noise_of);
        let noises = typed.chain(kernels.iter().map(|kernel| kernel.noise + 1)).max().unwrap_or(0);
        check_dimension("the number of noises", noises.max(1))?;
        let term = |form: &Form<'_>, differential: Differential| {
            form.get(&differential).map_or(graph.constant(0.0), |term| graph.get(term.id))
        };
        let continuous =
            || [Differential::Time].into_iter().chain((1..=noises).map(Differential::Noise));
        let rows: Vec<Vec<_>> =
            forms.iter().map(|form| continuous().map(|each| term(form, each)).collect()).collect();
        self.check_sizes_are_unread(&graph, &scope, &rows.concat())?;

        for (index, (name, _)) in self.jumps.iter().enumerate() {
            if forms.iter().all(|form| !form.contains_key(&Differential::Jump(index))) {
                return Err(Error::name(name, "is a jump, but no equation has its differential"));
            }
        }
        let mut jumps = None;
        if !self.jumps.is_empty() {
            let changes = |jump: usize| {
                forms.iter().map(|form| term(form, Differential::Jump(jump))).collect()
            };
            let changes: Vec<Vec<_>> = (0..self.jumps.len()).map(changes).collect();
            let names = self.jumps.iter().map(|(name, _)| name.clone()).collect();
            jumps = Some(Jumps::new(names, &rates, &changes, draws));
        }
        let mut sde = Sde::assemble(self.calculus, &states, &graph, &rows)?;
        sde.vocabulary = vocabulary;
        sde.jumps = jumps;
        sde.kernels = kernels;
        sde.definition = Some(Arc::clone(&self));
        sde.check_rates()?;
        Ok(sde)
    }

    /// Each equation's state, with its initial value.
    fn states(&self, graph: &Graph) -> Result<Vec<(&str, f64)>, Error> {
        check_dimension("the number of states", self.equations.len())?;
        let mut states = Vec::new();
        let no_names = Scope::default();
        for text in &self.equations {
            let state = Parser::new(text, graph, &no_names)?.state()?;
            let start = self.initial.iter().find(|(name, _)| name == state);
            let (name, value) = start.ok_or_else(|| Error::name(state, "has no initial value"))?;
            states.push((name.as_str(), *value));
        }
        for (name, _) in &self.initial {
            if states.iter().all(|(state, _)| state != name) {
                return Err(Error::name(name, "has an initial value but no equation"));
            }
        }
        Ok(states)
    }

    fn size_names(&self) -> impl Iterator<Item = &String> {
        self.jumps.iter().flat_map(|(_, jump)| &jump.sizes).map(|(name, _)| name)
    }

    fn check_names(&self, states: &[(&str, f64)]) -> Result<(), Error> {
        let differentials: Vec<String> =
            self.jumps.iter().map(|(name, _)| format!("d{name}")).collect();
        let tables = self.tables.iter().map(|(name, _)| name);
        if let Some(name) = tables.clone().find(|name| is_function(name)) {
            return Err(Error::name(name, "is a function, and cannot name a table"));
        }
        let processes = self.volterra.iter().map(|(name, _)| name);
        let others = tables.chain(processes).chain(self.size_names()).chain(&differentials);
        let mut all = states.to_vec();
        all.extend(self.parameters.iter().map(|(name, value)| (name.as_str(), *value)));
        all.extend(others.map(|name| (name.as_str(), 0.0)));
        check_names(&all)
    }

    /// The states, the time, the parameters, the tables and the jumps' differentials.
    fn scope<'g>(&self, graph: &'g Graph, states: &[(&str, f64)], free: &[Free]) -> Scope<'g> {
        let mut scope = Scope::of_states(graph, states);
        for Free { name, range } in free {
            let slot = graph.add_slot(Slot { range: *range, usual: range.middle() });
            scope.define(name, graph.slot(slot));
        }
        for (name, value) in &self.parameters {
            if free.iter().all(|free| free.name != *name) {
                scope.define(name, graph.constant(*value));
            }
        }
        for (name, table) in &self.tables {
            let lookup = graph.add_table(Arc::clone(table));
            scope.tables.push(NamedTable {
                name: name.clone(),
                lookup,
                variables: table.variables(),
            });
        }
        scope.jumps = self.jumps.iter().map(|(name, _)| name.clone()).collect();
        scope
    }

    fn define_sizes<'g>(
        &self,
        graph: &'g Graph,
        scope: &mut Scope<'g>,
    ) -> Result<Draws<'g>, Error> {
        let before = scope.clone();
        let mut draws = Draws::new(graph);
        for (name, text) in self.jumps.iter().flat_map(|(_, jump)| &jump.sizes) {
            let mut parser = Parser::new(text, graph, &before)?;
            parser.draws = Some(draws);
            scope.define(name, parser.formula()?);
            draws = parser.draws.expect("the parser keeps them");
        }
        Ok(draws)
    }

    fn forms<'g>(&self, graph: &'g Graph, scope: &Scope<'g>) -> Result<Vec<Form<'g>>, Error> {
        let mut forms = Vec::new();
        let mut noise = None;
        for text in &self.equations {
            let mut parser = Parser::new(text, graph, scope)?;
            parser.noise = noise;
            parser.state()?;
            forms.push(parser.form()?);
            noise = parser.noise;
            roughfit_compute::checkpoint();
            graph.check_size()?;
        }
        Ok(forms)
    }

    /// Refuses a random size in the coefficient of `dt` or of a noise.
    fn check_sizes_are_unread(
        &self,
        graph: &Graph,
        scope: &Scope<'_>,
        coefficients: &[Expr<'_>],
    ) -> Result<(), Error> {
        if self.jumps.is_empty() {
            return Ok(());
        }
        let read = graph.slots_of(coefficients);
        let lasting: Vec<Expr<'_>> = (scope.values.iter())
            .filter(|(name, _)| self.size_names().all(|size| size != name))
            .map(|&(_, value)| value)
            .collect();
        let lasting = graph.slots_of(&lasting);
        for name in self.size_names() {
            let slots = graph.slots_of(scope.value(name).as_slice());
            if slots.iter().any(|slot| read.contains(slot) && !lasting.contains(slot)) {
                return Err(Error::name(
                    name,
                    "is the size of a jump, and cannot multiply dt or dW",
                ));
            }
        }
        Ok(())
    }
}
