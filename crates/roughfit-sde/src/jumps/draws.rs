//! The random sizes of jumps. Each is a formula of standard variates, so it can be differentiated.

use crate::expression::{Expr, Graph, Interval, Slot};

/// A law that text can draw from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Law {
    Normal,
    Uniform,
    Exponential,
}

impl Law {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "normal" => Some(Self::Normal),
            "uniform" => Some(Self::Uniform),
            "exponential" => Some(Self::Exponential),
            _ => None,
        }
    }

    pub fn usage(self) -> &'static str {
        match self {
            Self::Normal => "normal(mean, deviation)",
            Self::Uniform => "uniform(low, high)",
            Self::Exponential => "exponential(mean)",
        }
    }
}

/// A law without parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variate {
    Normal,
    /// From 0 to 1.
    Uniform,
    /// With mean 1.
    Exponential,
}

impl Variate {
    fn slot(self) -> Slot {
        match self {
            Self::Normal => Slot::ANY,
            Self::Uniform => Slot { range: Interval { low: 0.0, high: 1.0 }, usual: 0.5 },
            Self::Exponential => {
                Slot { range: Interval { low: 0.0, high: f64::INFINITY }, usual: 1.0 }
            }
        }
    }
}

/// The draws that some texts have asked for.
pub(crate) struct Draws<'g> {
    pub graph: &'g Graph,
    /// Each with its slot.
    pub variates: Vec<(usize, Variate)>,
    /// The deviations, widths and means that must not be negative, each with its variate's slot.
    pub spreads: Vec<(usize, Expr<'g>)>,
}

impl<'g> Draws<'g> {
    pub fn new(graph: &'g Graph) -> Self {
        Self { graph, variates: Vec::new(), spreads: Vec::new() }
    }

    /// Returns its slot.
    pub fn add_variate(&mut self, variate: Variate) -> usize {
        let slot = self.graph.add_slot(variate.slot());
        self.variates.push((slot, variate));
        slot
    }

    /// A new draw from a law, or what is wrong with its arguments.
    pub fn add(&mut self, law: Law, arguments: &[Expr<'g>]) -> Result<Expr<'g>, &'static str> {
        let (variate, shift, spread) = match (law, arguments) {
            (Law::Normal, &[mean, deviation]) => (Variate::Normal, mean, deviation),
            (Law::Uniform, &[low, high]) => (Variate::Uniform, low, high - low),
            (Law::Exponential, &[mean]) => (Variate::Exponential, self.graph.constant(0.0), mean),
            _ => return Err("this law takes another number of arguments"),
        };
        if spread.value().is_some_and(|spread| spread < 0.0) {
            return Err("this law's spread is negative");
        }
        let slot = self.add_variate(variate);
        self.spreads.push((slot, spread));
        Ok(shift + spread * self.graph.slot(slot))
    }
}
