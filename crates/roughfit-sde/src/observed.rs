//! What is measured along a path for the formulas of it: values at dates, means and extremes.
//!
//! Each measure has a slot, which the step updates. `step::measures` has the mathematics.

mod barriers;
mod bridges;
mod reader;

use std::ops::Range;

pub(crate) use self::barriers::condition_on_the_grid;
pub(crate) use self::bridges::Bridges;
pub(crate) use self::reader::{Misuse, Reader};
use crate::domain::Side;
use crate::expression::{Id, Row};
use crate::sensitivity::Tangents;
use crate::step::Look;

/// Dates within this share of the horizon are one date.
pub(crate) const SAME_DATE: f64 = 1e-9;

/// The least or the greatest value of a function of the time and the state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extreme {
    pub of: Id,
    pub side: Side,
}

/// A level that an extreme may pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Barrier {
    pub extreme: Extreme,
    pub level: Id,
    /// Whether to reach the level is enough.
    pub touch_counts: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measure {
    At {
        state: usize,
        date: f64,
    },
    Mean(Id),
    Extreme(Extreme),
    /// The chance that the barrier has not been passed, given the path at the grid's points.
    Survival(Barrier),
}

impl Measure {
    /// The function of the time and the state that it follows between dates.
    pub fn argument(self) -> Option<Id> {
        match self {
            Self::At { .. } => None,
            Self::Mean(of) => Some(of),
            Self::Extreme(extreme) | Self::Survival(Barrier { extreme, .. }) => Some(extreme.of),
        }
    }

    fn initial(self) -> f64 {
        match self {
            Self::At { .. } | Self::Mean(_) => 0.0,
            Self::Extreme(Extreme { side, .. }) => side.inward() * f64::MAX,
            Self::Survival(_) => 1.0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Observation {
    pub measure: Measure,
    pub slot: usize,
    /// The slots of its sensitivities, one for each target.
    pub tangents: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Observed {
    pub observations: Vec<Observation>,
    /// The extremes that each step draws, for the formulas or for an absorbing boundary.
    pub sampled: Vec<Extreme>,
    pub look_of_coarse: Look,
    /// Whether a step is cut where a jump falls. Otherwise the jump waits for its end, and a formula that
    /// turns on its time could have the same wrong mean on several grids.
    pub times_jumps: bool,
    /// Whether some formula's error may fall only with the root of the step.
    pub converges_slowly: bool,
    /// For each kept date, the positions of the observations that are made there.
    pub at_dates: Vec<Vec<usize>>,
}

impl Observed {
    pub fn arguments(&self) -> impl Iterator<Item = Id> {
        self.observations.iter().filter_map(|observation| observation.measure.argument())
    }

    pub fn has_means(&self) -> bool {
        self.observations.iter().any(|each| matches!(each.measure, Measure::Mean(_)))
    }

    pub fn start(&self, slots: &mut [Row]) {
        for Observation { measure, slot, tangents } in &self.observations {
            slots[*slot] = Row::splat(measure.initial());
            slots[tangents.clone()].fill(Row::default());
        }
    }

    /// Takes the values at the date that comes after `kept` others.
    pub fn record(&self, kept: usize, states: &[Row], tangents: &Tangents, slots: &mut [Row]) {
        for &position in &self.at_dates[kept] {
            let observation = &self.observations[position];
            if let Measure::At { state, .. } = observation.measure {
                slots[observation.slot] = states[state];
                for (target, slot) in observation.tangents.clone().enumerate() {
                    slots[slot] = slots[tangents.slot(target, state)];
                }
            }
        }
    }
}
