//! Simulating any set of paths.

mod block;
mod statistics;
mod subdivide;

use std::sync::OnceLock;

use roughfit_compute::{for_each, require_memory, threads, zeroed};
use roughfit_path::Batch;

use self::block::{Outputs, Scratch};
use self::statistics::Statistic;
use crate::coefficients::Coefficients;
use crate::domain::{Domain, Domains};
use crate::expression::{Graph, Interval, WIDTH};
use crate::noise::Source;
use crate::scheme::Roughness;
use crate::step::{Care, StepKind, Stepper};
use crate::{Calculus, Error, Keep, Run, Scheme, Sde, Settings, Statistics, Status};

/// By default a path has exploded at this many times the initial size.
const DEFAULT_BOUND: f64 = 1e12;
/// The words that a run holds for each path besides its results: its index, its status, and its
/// share of a task.
const WORDS_PER_PATH: usize = 4;

/// An equation and settings, checked and compiled. It can make any path by its index.
///
/// ```
/// use roughfit_sde::{Keep, Settings, Simulator, models};
///
/// let sde = models::Petko.sde()?;
/// let simulator = Simulator::new(&sde, &Settings { keep: Keep::Every(1), ..Settings::new(0.25, 250) })?;
/// let (many, one) = (simulator.run(0..100)?, simulator.run([42])?);
/// assert_eq!(one.terminal[0], many.terminal[42]);
/// assert_eq!(one.driver.unwrap().view().path(0).points(), 251);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulator {
    sde: Sde,
    domains: Domains,
    /// The values of each state that the outputs show.
    seen: Vec<Interval>,
    /// Whether the coefficients have a root or a logarithm.
    has_roots: bool,
    kind: StepKind,
    /// For the steps of the grid, and for their parts. Most runs never need the second.
    stepper: Stepper,
    short_stepper: OnceLock<Result<Stepper, Error>>,
    source: Source,
    steps: usize,
    keep: Keep,
    statistics: Vec<Statistic>,
    bound: f64,
}

impl Simulator {
    /// Refuses a scheme or a driver under which the paths would not converge to the equation.
    pub fn new(sde: &Sde, settings: &Settings) -> Result<Self, Error> {
        let steps = settings.fine_steps()?;
        let graph = Graph::from_nodes(&sde.nodes);
        let mut coefficients = Coefficients::new(sde, &graph);
        let noise = coefficients.noise_kind();
        let roughness = settings.driver.roughness();
        let care = if settings.scheme.is_some() { Care::Named } else { Care::Full };
        let domains = Domains::infer(&coefficients, roughness, settings.times(), care);
        coefficients.confine(&domains);

        let suited = |calculus| Scheme::suited(calculus, noise, roughness);
        let mut scheme = settings.scheme.unwrap_or(suited(sde.calculus));
        scheme.check(sde.calculus, noise, roughness)?;
        if scheme.is_stratonovich()
            && roughness == Roughness::Brownian
            && domains.needs_ito_scheme(&coefficients)
        {
            if settings.scheme.is_some() {
                let problem = "would hold a state on a boundary that the process leaves, because \
                               the noise is a root that vanishes there; use euler or milstein";
                return Err(Error::Scheme { scheme, problem });
            }
            scheme = suited(Calculus::Ito);
        }

        let source = Source::new(sde, settings, scheme.extra(noise))?;
        let kind = StepKind {
            scheme,
            care,
            roughness,
            dt: source.given().is_none().then(|| settings.horizon / steps as f64),
            extras: source.extras,
        };
        Ok(Self {
            sde: sde.clone(),
            seen: domains.states.iter().map(Domain::seen).collect(),
            has_roots: !graph.domain(&coefficients.all()).is_empty(),
            stepper: Stepper::new(&coefficients, &domains, kind)?,
            short_stepper: OnceLock::new(),
            domains,
            kind,
            source,
            steps,
            keep: settings.keep,
            statistics: Statistic::chosen(settings.statistics),
            bound: settings.bound.unwrap_or(DEFAULT_BOUND * sde.initial_size()).min(f64::MAX),
        })
    }

    fn short_stepper(&self) -> Result<&Stepper, Error> {
        let compile = || {
            let graph = Graph::from_nodes(&self.sde.nodes);
            let mut coefficients = Coefficients::new(&self.sde, &graph);
            coefficients.confine(&self.domains);
            let extras = self.source.fine_extras();
            let kind = StepKind { care: Care::Full, dt: None, extras, ..self.kind };
            Stepper::new(&coefficients, &self.domains, kind)
        };
        self.short_stepper.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// The scheme in use.
    pub fn scheme(&self) -> Scheme {
        self.kind.scheme
    }

    /// The number of steps that a path takes.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// The number of points that are kept of each path, besides its final value.
    pub fn kept_points(&self) -> usize {
        match self.keep {
            Keep::Terminal => 0,
            Keep::Every(gap) => self.steps.div_ceil(gap) + 1,
        }
    }

    /// Simulates the paths with these indices, on all cores. A path is the same, bit for bit,
    /// whichever others it is simulated with and on however many threads.
    pub fn run(
        &self,
        paths: impl IntoIterator<Item = usize, IntoIter: ExactSizeIterator>,
    ) -> Result<Run, Error> {
        let paths = paths.into_iter();
        let count = paths.len();
        let states = self.stepper.states;
        let points = self.kept_points();
        let channels = self.source.noises + 1;
        // Final values, and then the statistics.
        let summaries = 1 + self.statistics.len();
        let per_path = points * (states + channels) + summaries * states + WORDS_PER_PATH;
        let workers = threads().min(count.div_ceil(WIDTH));
        let working = self.source.working_values(count).saturating_mul(workers);
        require_memory::<f64>(&[count, per_path.saturating_add(working / count.max(1))])?;

        let mut finals =
            (0..summaries).map(|_| zeroed(&[count, states])).collect::<Result<Vec<_>, _>>()?;
        let mut solution = zeroed(&[count, points, states])?;
        let mut driver = zeroed(&[count, points, channels])?;
        let mut indices: Vec<usize> = zeroed(&[count])?;
        indices.iter_mut().zip(paths).for_each(|(index, path)| *index = path);
        if let Some(given) = self.source.given().map(|given| given.view().len())
            && let Some(&path) = indices.iter().find(|&&path| path >= given)
        {
            return Err(Error::NoDriver { path, paths: given });
        }

        let mut status = vec![Status::Completed; count];
        let mut rest: Vec<&mut [f64]> = finals.iter_mut().map(Vec::as_mut_slice).collect();
        let (mut solution_rest, mut driver_rest) = (&mut solution[..], &mut driver[..]);
        let tasks =
            indices.chunks(WIDTH).zip(status.chunks_mut(WIDTH)).map(|(paths, status)| Outputs {
                paths,
                status,
                finals: rest.iter_mut().map(|rest| take(rest, paths.len() * states)).collect(),
                solution: take(&mut solution_rest, paths.len() * points * states),
                driver: take(&mut driver_rest, paths.len() * points * channels),
            });
        let step_cycles = self.source.cycles() + self.stepper.program.cycles() / WIDTH as f64;
        let cycles = count as f64 * self.steps as f64 * step_cycles;
        for_each(tasks, cycles, |scratch: &mut Scratch, outputs| self.run_block(outputs, scratch))?;

        let kept = |values, channels| {
            (points > 0).then(|| Batch::equal(values, points, channels)).transpose()
        };
        let terminal = finals.remove(0);
        let mut statistics = Statistics::default();
        for (statistic, values) in self.statistics.iter().zip(finals) {
            *statistic.of(&mut statistics) = values;
        }
        Ok(Run {
            status,
            terminal,
            solution: kept(solution, states)?,
            driver: kept(driver, channels)?,
            statistics,
        })
    }

    /// Simulates paths `0..paths` in order, `size` at a time, so that memory does not grow with
    /// their number.
    ///
    /// ```
    /// use roughfit_sde::{Settings, Simulator, Tally, models};
    ///
    /// let simulator = Simulator::new(&models::Petko.sde()?, &Settings::new(1.0, 100))?;
    /// let mut tally = Tally::default();
    /// for run in simulator.batches(1000, 256) {
    ///     tally += run?.tally();
    /// }
    /// assert_eq!(tally.completed + tally.exploded, 1000);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn batches(&self, paths: usize, size: usize) -> impl Iterator<Item = Result<Run, Error>> {
        let size = size.max(1);
        (0..paths)
            .step_by(size)
            .map(move |first| self.run(first..paths.min(first.saturating_add(size))))
    }
}

fn take<'a>(rest: &mut &'a mut [f64], len: usize) -> &'a mut [f64] {
    rest.split_off_mut(..len).unwrap_or_default()
}
