//! What a simulation returns.

use roughfit_path::Batch;

use crate::{Error, Scheme};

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
    /// A state crossed a stopping boundary or reached a pole, made a root or a logarithm undefined,
    /// or made the rate or the spread of a jump negative.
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

/// The derivatives of the states by what [`Settings::sensitivities`](crate::Settings::sensitivities)
/// names. They are exact for the simulated path, whose noise and jump times stay as they are.
///
/// ```
/// use roughfit_sde::{Calculus, Sde, Settings, Simulator};
///
/// let sde = Sde::parse(&["dS = v*S*dW"], Calculus::Ito, &[("S", 2.0)], &[("v", 0.2)])?;
/// let settings = Settings { sensitivities: vec!["S".into(), "v".into()], ..Settings::new(1.0, 50) };
/// let run = Simulator::new(&sde, &settings)?.run([0])?;
/// assert!((run.sensitivities.terminal[0] - run.terminal[0] / 2.0).abs() < 1e-14);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sensitivities {
    /// Of the final values, as (path, name, state).
    pub terminal: Vec<f64>,
    /// Of the kept points, if there are any. The channels are as (name, state).
    pub solution: Option<Batch>,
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
    /// The number of points that are kept of each path.
    pub points: usize,
    /// The kept points of the states, unless only final values were asked for.
    pub solution: Option<Batch>,
    /// The same points of the driver that was used: `(t, W1, W2, ...)`.
    pub driver: Option<Batch>,
    /// Those that were asked for.
    pub statistics: Statistics,
    /// Those that were asked for.
    pub sensitivities: Sensitivities,
    /// The scheme that was used.
    pub scheme: Scheme,
}

impl Run {
    /// Adds more paths, which were simulated with the same settings.
    pub(crate) fn append(&mut self, other: Self) -> Result<(), Error> {
        self.status.extend(other.status);
        self.terminal.extend(other.terminal);
        self.statistics.mean.extend(other.statistics.mean);
        self.statistics.min.extend(other.statistics.min);
        self.statistics.max.extend(other.statistics.max);
        self.sensitivities.terminal.extend(other.sensitivities.terminal);
        for (kept, more) in [
            (&mut self.solution, other.solution),
            (&mut self.driver, other.driver),
            (&mut self.sensitivities.solution, other.sensitivities.solution),
        ] {
            if let (Some(kept), Some(more)) = (kept, more) {
                for path in more.view().iter() {
                    kept.push(path.values())?;
                }
            }
        }
        Ok(())
    }

    /// How many paths ended in each way.
    pub fn tally(&self) -> Tally {
        Tally::of(&self.status)
    }
}

impl Tally {
    pub(crate) fn of(statuses: &[Status]) -> Self {
        let mut tally = Self::default();
        for status in statuses {
            *match status {
                Status::Completed => &mut tally.completed,
                Status::Exploded { .. } => &mut tally.exploded,
                Status::LeftDomain { .. } => &mut tally.left_domain,
            } += 1;
        }
        tally
    }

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
                "left the domain (at a stopping boundary, a pole, a negative rate, or an undefined root or logarithm)",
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
