//! What a simulation returns.

use roughfit_path::Batch;

/// How a path ended. The list is closed, so that a match on it accounts for every path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    /// It reached the horizon.
    Completed,
    /// A state stopped being finite, or passed [`Settings::bound`](crate::Settings::bound).
    Exploded {
        /// The first point of the grid at which it had.
        time: f64,
    },
    /// A state crossed a stopping boundary or reached a pole, or made a root or a logarithm undefined.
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
#[non_exhaustive]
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

impl Tally {
    /// A sentence on the paths that failed, and why, if any did.
    ///
    /// ```
    /// let tally = roughfit_sde::Tally { completed: 7, exploded: 3, left_domain: 0 };
    /// assert!(tally.failures().unwrap().starts_with("3 of 10 paths failed: 3 exploded"));
    /// ```
    pub fn failures(&self) -> Option<String> {
        let causes = [
            (self.exploded, "exploded (a state overflowed or passed the bound)"),
            (
                self.left_domain,
                "left the domain (at a stopping boundary, a pole, or an undefined root or logarithm)",
            ),
        ];
        let listed: Vec<String> = (causes.iter().filter(|(count, _)| *count > 0))
            .map(|(count, cause)| format!("{count} {cause}"))
            .collect();
        let failed = self.exploded + self.left_domain;
        let all = self.completed + failed;
        (failed > 0).then(|| format!("{failed} of {all} paths failed: {}", listed.join(" and ")))
    }
}
