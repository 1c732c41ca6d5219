//! What a simulation returns.

use roughfit_path::Batch;

/// How a path ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It reached the horizon.
    Completed,
    /// A state stopped being finite, or passed [`Settings::bound`](crate::Settings::bound).
    Exploded {
        /// The first point of the grid at which it had.
        time: f64,
    },
    /// A state crossed a stopping boundary, or made a root or a logarithm undefined.
    LeftDomain {
        /// The first point of the grid at which it had.
        time: f64,
    },
}

/// How many paths ended in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Tally {
    /// Paths that reached the horizon.
    pub completed: usize,
    /// Paths that exploded.
    pub exploded: usize,
    /// Paths that left the domain.
    pub left_domain: usize,
}

impl std::ops::AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.completed += other.completed;
        self.exploded += other.exploded;
        self.left_domain += other.left_domain;
    }
}

/// Each state over all points of the grid, the first included, as (path, state); those that were
/// not asked for are empty. With `bool`, whether each is asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Statistics<T = Vec<f64>> {
    /// The means.
    pub mean: T,
    /// The minima.
    pub min: T,
    /// The maxima.
    pub max: T,
}

/// Simulated paths. Once a path has failed, its states and statistics are NaN, so that they
/// cannot pass for results; its driver runs to the horizon.
#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    /// How each path ended.
    pub status: Vec<Status>,
    /// The final values, as (path, state).
    pub terminal: Vec<f64>,
    /// The kept points of the states, unless only final values were asked for.
    pub solution: Option<Batch>,
    /// The same points of the driver that was used: `(t, W1, W2, ...)`.
    pub driver: Option<Batch>,
    /// Those that were asked for.
    pub statistics: Statistics,
}

impl Run {
    /// How many paths ended in each way.
    pub fn tally(&self) -> Tally {
        let mut tally = Tally::default();
        for status in &self.status {
            *match status {
                Status::Completed => &mut tally.completed,
                Status::Exploded { .. } => &mut tally.exploded,
                Status::LeftDomain { .. } => &mut tally.left_domain,
            } += 1;
        }
        tally
    }
}
