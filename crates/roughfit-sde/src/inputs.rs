//! Parameters and starts that change without a new equation, and may differ by path.

use std::sync::Arc;

use crate::definition::Free;
use crate::expression::Interval;
use crate::sensitivity::Tangents;
use crate::{Error, Sde, Settings};

/// A parameter, or a state's start, that is given anew for each path. See
/// [`Simulator::run_with`](crate::Simulator::run_with).
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub(crate) name: String,
    pub(crate) range: Interval,
}

impl Input {
    /// Its values will lie from `low` to `high`. The checks on a step are made for all of them.
    pub fn new(name: &str, low: f64, high: f64) -> Self {
        Self { name: name.to_owned(), range: Interval { low, high } }
    }
}

/// Where a named value lies in the compiled step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    /// A state's position.
    Start(usize),
    /// A slot.
    Parameter(usize),
}

/// An equation whose inputs and sensitivities have their slots.
#[derive(Clone, Debug)]
pub(crate) struct Prepared {
    pub sde: Sde,
    /// The value of each of the first slots, unless it is an input.
    pub parameters: Vec<f64>,
    pub inputs: Vec<(Input, Target)>,
    pub tangents: Tangents,
}

impl Sde {
    /// The names of its parameters, with their values.
    pub fn parameters(&self) -> &[(String, f64)] {
        self.definition.as_ref().map_or(&[], |definition| &definition.parameters)
    }

    /// A parameter's value, or a state's initial one.
    pub fn value(&self, name: &str) -> Result<f64, Error> {
        if let Some(state) = self.state(name) {
            return Ok(self.initial[state]);
        }
        match self.parameters().iter().find(|(known, _)| known == name) {
            Some(&(_, value)) => Ok(value),
            None => {
                let parameters = self.parameters().iter().map(|(known, _)| known);
                let known = self.states().iter().chain(parameters).cloned().collect();
                Err(Error::Unknown { name: name.to_owned(), known })
            }
        }
    }

    fn state(&self, name: &str) -> Option<usize> {
        self.states().iter().position(|state| state == name)
    }

    /// The same equation with other values of some parameters and starts.
    ///
    /// ```
    /// use roughfit_sde::{Calculus, Sde};
    ///
    /// let sde = Sde::parse(&["dS = v*S*dW"], Calculus::Ito, &[("S", 1.0)], &[("v", 0.2)])?;
    /// assert_eq!(sde.with_values(&[("v", 0.3), ("S", 2.0)])?.value("v")?, 0.3);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn with_values(&self, values: &[(&str, f64)]) -> Result<Self, Error> {
        self.rebuilt(values, &[])
    }

    fn rebuilt(&self, values: &[(&str, f64)], free: &[Free]) -> Result<Self, Error> {
        let mut sde = self.clone();
        for &(name, value) in values {
            self.value(name)?;
            if !value.is_finite() {
                return Err(Error::name(name, "must have a finite value"));
            }
            if let Some(state) = self.state(name) {
                sde.start_within(state, Interval::point(value))?;
            }
        }
        let Some(definition) = &self.definition else { return Ok(sde) };
        let mut definition = (**definition).clone();
        for (name, own) in definition.initial.iter_mut().chain(&mut definition.parameters) {
            if let Some(&(_, value)) = values.iter().find(|(given, _)| given == name) {
                *own = value;
            }
        }
        let mut read = Arc::new(definition).build_with(free)?;
        read.boundaries = sde.boundaries;
        read.correlation = sde.correlation;
        read.declared_commutative = sde.declared_commutative;
        Ok(read)
    }

    fn start_within(&mut self, state: usize, range: Interval) -> Result<(), Error> {
        let boundary = self.boundaries[state];
        if range.low < boundary.lower || range.high > boundary.upper {
            return Err(Error::name(&self.states()[state], "starts outside its boundary"));
        }
        self.initial[state] = range.middle();
        self.starts[state] = range;
        Ok(())
    }

    pub(crate) fn prepare(&self, settings: &Settings) -> Result<Prepared, Error> {
        let mut free: Vec<Free> = Vec::new();
        let mut parameters = Vec::new();
        let mut target_of = |name: &str, range: Option<Interval>| -> Result<Target, Error> {
            let value = self.value(name)?;
            if let Some(state) = self.state(name) {
                return Ok(Target::Start(state));
            }
            if let Some(slot) = free.iter().position(|known| known.name == name) {
                return Ok(Target::Parameter(slot));
            }
            free.push(Free {
                name: name.to_owned(),
                range: range.unwrap_or(Interval::point(value)),
            });
            parameters.push(value);
            Ok(Target::Parameter(free.len() - 1))
        };
        let mut inputs: Vec<(Input, Target)> = Vec::new();
        for input in &settings.inputs {
            let Interval { low, high } = input.range;
            if !(low.is_finite() && high.is_finite() && low <= high) {
                return Err(Error::name(&input.name, "must have finite values"));
            }
            if inputs.iter().any(|(known, _)| known.name == input.name) {
                return Err(Error::name(&input.name, "is given twice"));
            }
            inputs.push((input.clone(), target_of(&input.name, Some(input.range))?));
        }
        let targets = settings.sensitivities.iter().map(|name| target_of(name, None));
        let targets = targets.collect::<Result<Vec<_>, _>>()?;

        let mut sde = if free.is_empty() { self.clone() } else { self.rebuilt(&[], &free)? };
        for (input, target) in &inputs {
            if let Target::Start(state) = *target {
                sde.start_within(state, input.range)?;
            }
        }
        let tangents = Tangents::new(&mut sde, targets);
        Ok(Prepared { sde, parameters, inputs, tangents })
    }
}
