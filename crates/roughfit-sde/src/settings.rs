//! How to simulate.

use std::sync::Arc;

use roughfit_path::Batch;

use crate::expression::Interval;
use crate::scheme::Roughness;
use crate::{Error, Input, Scheme, Statistics};

const MAX_STEPS: f64 = 1e9;

/// What drives the equation.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Driver {
    /// Brownian motion.
    #[default]
    Brownian,
    /// Fractional Brownian motion with `Var W(t) = t^(2 hurst)`, exact on the grid.
    Fractional {
        /// Between 0 and 1. One half gives [`Driver::Brownian`].
        hurst: f64,
    },
    /// The user's paths; see [`Settings::along`].
    Given {
        /// Channels `(t, W1, W2, ...)`, with equally many points in each path.
        paths: Arc<Batch>,
        /// Whether they are samples of Brownian motion with the equation's correlation, which
        /// permits Ito equations. Within a step they count as straight, but a step of Brownian
        /// motion that has to be subdivided follows a Brownian bridge.
        brownian: bool,
    },
}

impl Driver {
    pub(crate) fn roughness(&self) -> Roughness {
        match *self {
            Self::Brownian
            | Self::Fractional { hurst: 0.5 }
            | Self::Given { brownian: true, .. } => Roughness::Brownian,
            Self::Fractional { hurst } => Roughness::Hurst(hurst),
            Self::Given { .. } => Roughness::Unknown,
        }
    }
}

/// Which points of a path to keep.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Keep {
    /// None but the final values.
    #[default]
    Terminal,
    /// The first, every so many after it, and the last. `Every(1)` keeps whole paths.
    Every(usize),
    /// Those at these times, which rise. If one is not on the grid, the stretch from each to the next
    /// is cut into equal steps that are no longer than the grid's.
    At(Vec<f64>),
}

/// How to simulate. Start from [`Settings::new`] and change what you need.
///
/// ```
/// use roughfit_sde::{Keep, Scheme, Settings};
///
/// let settings =
///     Settings { seed: 7, scheme: Some(Scheme::Heun), keep: Keep::Every(10), ..Settings::new(1.0, 1000) };
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The final time. Paths start at 0.
    pub horizon: f64,
    /// The number of equal steps, before any `halvings`. At most 10^9.
    pub steps: usize,
    /// With a path's index, this fixes its noise.
    pub seed: u64,
    /// By default, the one that suits the equation; [`crate::Simulator::scheme`] tells which. Its
    /// steps are then subdivided wherever they are too long for the coefficients. A scheme that is
    /// named has them subdivided only where they are unstable, or cross what no solution can.
    pub scheme: Option<Scheme>,
    /// What drives the equation.
    pub driver: Driver,
    /// Whether path `2i + 1` takes the noise of path `2i` with its sign changed.
    pub antithetic: bool,
    /// Halves every step this many times, at most 20. Runs that differ only here share their
    /// Brownian paths.
    pub halvings: u32,
    /// Which points of the solution and the driver to keep.
    pub keep: Keep,
    /// Whether to track each state's mean over the grid, its minimum, and its maximum.
    pub statistics: Statistics<bool>,
    /// A path has exploded once a state's size passes this. By default it is 10^12 times the
    /// largest initial size, or 10^12 if that is under 1.
    pub bound: Option<f64>,
    /// The parameters and starts that [`Simulator::run_with`](crate::Simulator::run_with) is given
    /// for each path.
    pub inputs: Vec<Input>,
    /// The parameters and starts by which to differentiate the paths. A state's name means its start.
    pub sensitivities: Vec<String>,
}

impl Settings {
    /// Brownian motion from seed 0, keeping final values.
    pub fn new(horizon: f64, steps: usize) -> Self {
        Self {
            horizon,
            steps,
            seed: 0,
            scheme: None,
            driver: Driver::Brownian,
            antithetic: false,
            halvings: 0,
            keep: Keep::Terminal,
            statistics: Statistics::default(),
            bound: None,
            inputs: Vec::new(),
            sensitivities: Vec::new(),
        }
    }

    /// Solves along the user's paths, on their own time grids; see [`Driver::Given`].
    ///
    /// ```
    /// use roughfit_path::Batch;
    /// use roughfit_sde::{Calculus, Sde, Settings, Simulator};
    ///
    /// let sde = Sde::parse(&["dY = Y*dW"], Calculus::Ito, &[("Y", 1.0)], &[])?;
    /// let driver = Batch::equal(vec![0.0, 0.0, 0.01, 0.1], 2, 2)?;
    /// let run = Simulator::new(&sde, &Settings::along(driver, true))?.run(0..1)?;
    /// assert!((run.terminal[0] - 1.1).abs() < 1e-15);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn along(paths: Batch, brownian: bool) -> Self {
        let first = paths.view().iter().next();
        let steps = first.map_or(0, |path| path.points() - 1);
        let horizon = first.map_or(0.0, |path| path.point(steps)[0] - path.point(0)[0]);
        Self {
            driver: Driver::Given { paths: Arc::new(paths), brownian },
            ..Self::new(horizon, steps)
        }
    }

    /// The times that the paths cover.
    pub(crate) fn times(&self) -> Interval {
        let Driver::Given { paths, .. } = &self.driver else {
            return Interval { low: 0.0, high: self.horizon };
        };
        let ends =
            paths.view().iter().map(|path| [0, path.points() - 1].map(|end| path.point(end)[0]));
        let low = ends.clone().map(|[first, _]| first).fold(f64::INFINITY, f64::min);
        let high = ends.map(|[_, last]| last).fold(f64::NEG_INFINITY, f64::max);
        Interval { low, high }
    }

    /// Checks the numbers, and returns the number of steps after the halvings.
    pub(crate) fn fine_steps(&self) -> Result<usize, Error> {
        let (horizon, steps) = (self.horizon, self.steps as f64 * 2_f64.powf(self.halvings.into()));
        Error::require(
            self.halvings <= 20,
            "the number of halvings",
            "at most 20",
            self.halvings.into(),
        )?;
        Error::require(
            (1.0..=MAX_STEPS).contains(&steps),
            "the number of steps",
            "from 1 to 10^9",
            steps,
        )?;
        if !matches!(self.driver, Driver::Given { .. }) {
            Error::require(
                horizon.is_finite() && horizon > 0.0,
                "the horizon",
                "positive and finite",
                horizon,
            )?;
        }
        Error::require(
            self.keep != Keep::Every(0),
            "the gap between kept points",
            "at least 1",
            0.0,
        )?;
        let bound = self.bound.unwrap_or(1.0);
        Error::require(bound > 0.0, "the explosion bound", "positive", bound)?;
        if let Driver::Fractional { hurst } = self.driver {
            Error::require(
                0.0 < hurst && hurst < 1.0,
                "the Hurst index",
                "between 0 and 1",
                hurst,
            )?;
        }
        Ok(steps as usize)
    }
}
