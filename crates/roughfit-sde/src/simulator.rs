//! Simulating any set of paths.

mod block;
mod jump;
mod row;
mod statistics;
mod subdivide;

use std::sync::OnceLock;

use roughfit_compute::{for_each, require_memory, threads, zeroed};
use roughfit_path::Batch;

pub(crate) use self::block::Scratch;
use self::block::{Block, Kept};
use self::statistics::Statistic;
use crate::coefficients::Coefficients;
use crate::domain::{Domain, Domains};
use crate::expression::{Graph, Interval, WIDTH};
use crate::inputs::{Prepared, Target};
use crate::noise::{Processes, Source};
use crate::scheme::Roughness;
use crate::sensitivity::Tangents;
use crate::step::{Care, Leap, Look, Purpose, StepKind, Stepper};
use crate::{
    Calculus, Error, Input, NoiseKind, Run, Scheme, Sde, Sensitivities, Settings, Statistics,
    Status,
};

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
    leap: Option<Leap>,
    source: Source,
    volterra: Option<Processes>,
    /// The number of slots, and the values of the first ones, which are parameters.
    slots: usize,
    parameters: Vec<f64>,
    inputs: Vec<(Input, Target)>,
    tangents: Tangents,
    kept_points: usize,
    statistics: Vec<Statistic>,
    bound: f64,
}

impl Simulator {
    /// Refuses a scheme or a driver under which the paths would not converge to the equation.
    pub fn new(sde: &Sde, settings: &Settings) -> Result<Self, Error> {
        settings.fine_steps()?;
        let prepared = sde.prepare(settings)?;
        let graph = Graph::restore(&prepared.sde.graph);
        let mut coefficients = Coefficients::new(&prepared.sde, &graph);
        let noise = coefficients.noise_kind();
        let roughness = settings.driver.roughness();
        let care = if settings.scheme.is_some() { Care::Named } else { Care::Full };
        let domains = Domains::infer(&coefficients, roughness, settings.times(), care);
        check_edges(sde, settings, &domains, care)?;
        prepared.tangents.check(&coefficients, &domains)?;
        coefficients.confine(&domains);

        let scheme = choose_scheme(&coefficients, &domains, noise, settings)?;
        let source = Source::new(&prepared.sde, settings, scheme.extra(noise))?;
        let kind = StepKind {
            scheme,
            care,
            roughness,
            dt: if source.given().is_some() { None } else { source.grid.even_dt() },
            extras: source.extras,
            purpose: Purpose::Paths,
        };
        Self::compile(&prepared, &coefficients, domains, source, kind, settings)
    }

    /// The `coefficients` are those of the `prepared` equation, confined to the `domains`.
    pub(crate) fn compile(
        prepared: &Prepared,
        coefficients: &Coefficients<'_>,
        domains: Domains,
        source: Source,
        kind: StepKind,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let Prepared { sde, parameters, inputs, tangents } = prepared;
        let leap = |jumps| Leap::new(coefficients, jumps, &domains, tangents, kind.scheme);
        Ok(Self {
            sde: sde.clone(),
            seen: domains.states.iter().map(Domain::seen).collect(),
            has_roots: !coefficients.conditions().is_empty(),
            stepper: Stepper::new(coefficients, &domains, tangents, kind)?,
            short_stepper: OnceLock::new(),
            leap: sde.jumps.as_ref().map(leap).transpose()?,
            volterra: Processes::new(sde, &source.grid)?,
            kept_points: source.grid.kept_points(),
            slots: coefficients.graph.slot_count(),
            domains,
            kind,
            source,
            parameters: parameters.clone(),
            inputs: inputs.clone(),
            tangents: tangents.clone(),
            statistics: Statistic::chosen(settings.statistics),
            bound: settings.bound.unwrap_or(DEFAULT_BOUND * sde.initial_size()).min(f64::MAX),
        })
    }

    fn short_stepper(&self) -> Result<&Stepper, Error> {
        let compile = || {
            let graph = Graph::restore(&self.sde.graph);
            let mut coefficients = Coefficients::new(&self.sde, &graph);
            coefficients.confine(&self.domains);
            let extras = self.source.fine_extras();
            let purpose = match self.kind.purpose {
                Purpose::Paths => Purpose::Paths,
                Purpose::Means(_) => Purpose::Means(Look::Whole),
            };
            let kind = StepKind { care: Care::Full, dt: None, extras, purpose, ..self.kind };
            Stepper::new(&coefficients, &self.domains, &self.tangents, kind)
        };
        self.short_stepper.get_or_init(compile).as_ref().map_err(Error::clone)
    }

    /// Among a stepper's rows, that of the allowance of the jumps, if there are any.
    fn allowance(&self, stepper: &Stepper) -> Option<usize> {
        Some(stepper.program.first_slot + self.sde.jumps.as_ref()?.allowance)
    }

    /// The scheme in use.
    pub fn scheme(&self) -> Scheme {
        self.kind.scheme
    }

    /// The number of steps that a path takes.
    pub fn steps(&self) -> usize {
        self.source.grid.steps
    }

    /// The number of points that are kept of each path, besides its final value.
    pub fn kept_points(&self) -> usize {
        self.kept_points
    }

    /// Simulates the paths with these indices, on all cores. A path is the same, bit for bit,
    /// whichever others it is simulated with and on however many threads.
    pub fn run(
        &self,
        paths: impl IntoIterator<Item = usize, IntoIter: ExactSizeIterator>,
    ) -> Result<Run, Error> {
        self.run_with(paths, &[])
    }

    /// The same, given the `values` of each of [`Settings::inputs`], one for each path.
    ///
    /// ```
    /// use roughfit_sde::{Calculus, Input, Sde, Settings, Simulator};
    ///
    /// let sde = Sde::parse(&["dY = k*dt"], Calculus::Ito, &[("Y", 0.0)], &[("k", 1.0)])?;
    /// let settings = Settings { inputs: vec![Input::new("k", 0.0, 5.0)], ..Settings::new(1.0, 4) };
    /// let simulator = Simulator::new(&sde, &settings)?;
    /// assert_eq!(simulator.run_with(0..2, &[&[2.0, 3.0]])?.terminal, [2.0, 3.0]);
    /// assert_eq!(simulator.run_with(0..1, &[&[5.0]])?.terminal, [5.0]);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn run_with(
        &self,
        paths: impl IntoIterator<Item = usize, IntoIter: ExactSizeIterator>,
        values: &[&[f64]],
    ) -> Result<Run, Error> {
        let paths = paths.into_iter();
        let count = paths.len();
        self.check_values(values, count)?;
        let states = self.stepper.states;
        let points = self.kept_points;
        let channels = self.source.noises + 1;
        let tangents = self.tangents.slots.len();
        // Final values, and then the statistics.
        let summaries = 1 + self.statistics.len();
        let per_point = states + channels + tangents;
        let per_path = points * per_point + summaries * states + tangents + WORDS_PER_PATH;
        let workers = threads().min(count.div_ceil(WIDTH));
        let working = self.source.working_values(count).saturating_mul(workers);
        require_memory::<f64>(&[count, per_path.saturating_add(working / count.max(1))])?;

        let mut indices: Vec<usize> = zeroed(&[count])?;
        indices.iter_mut().zip(paths).for_each(|(index, path)| *index = path);
        if let Some(given) = self.source.given().map(|given| given.view().len())
            && let Some(&path) = indices.iter().find(|&&path| path >= given)
        {
            return Err(Error::NoDriver { path, paths: given });
        }
        let mut status = vec![Status::Completed; count];
        let mut finals =
            (0..summaries).map(|_| zeroed(&[count, states])).collect::<Result<Vec<_>, _>>()?;
        let mut final_sensitivities = zeroed(&[count, tangents])?;
        let mut solution = zeroed(&[count, points, states])?;
        let mut driver = zeroed(&[count, points, channels])?;
        let mut sensitivities = zeroed(&[count, points, tangents])?;

        let mut rest = Block {
            paths: &indices,
            inputs: values.to_vec(),
            status: &mut status,
            finals: finals.iter_mut().map(Vec::as_mut_slice).collect(),
            final_sensitivities: &mut final_sensitivities,
            kept: Kept {
                solution: &mut solution,
                driver: &mut driver,
                sensitivities: &mut sensitivities,
            },
        };
        let tasks = (0..count).step_by(WIDTH).map(|_| rest.split_off_row());
        let step_cycles = self.source.cycles() + self.stepper.program.cycles() / WIDTH as f64;
        let cycles = count as f64 * self.steps() as f64 * step_cycles;
        for_each(tasks, cycles, |scratch: &mut Scratch, block| self.run_block(block, scratch))?;

        let kept = |values, channels| {
            (points * channels > 0).then(|| Batch::equal(values, points, channels)).transpose()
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
            points,
            sensitivities: Sensitivities {
                terminal: final_sensitivities,
                solution: kept(sensitivities, tangents)?,
            },
            scheme: self.scheme(),
        })
    }

    pub(crate) fn check_values(&self, values: &[&[f64]], paths: usize) -> Result<(), Error> {
        roughfit_path::Error::check_count(
            "lists of inputs' values",
            self.inputs.len(),
            values.len(),
        )?;
        for ((input, _), values) in self.inputs.iter().zip(values) {
            if values.len() != paths {
                return Err(Error::Values { name: input.name.clone(), found: values.len(), paths });
            }
            if !values.iter().all(|&value| input.range.contains(value)) {
                return Err(Error::name(&input.name, "has a value outside its input's range"));
            }
        }
        Ok(())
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

/// The scheme that the settings name, if it converges to the equation, or else the one that suits it.
pub(crate) fn choose_scheme(
    c: &Coefficients<'_>,
    domains: &Domains,
    noise: NoiseKind,
    settings: &Settings,
) -> Result<Scheme, Error> {
    let roughness = settings.driver.roughness();
    // A Volterra process is held through a step, which would put the stages of SRA1 out of step.
    let felt = if c.sde.kernels.is_empty() { noise } else { noise.max(NoiseKind::Scalar) };
    let suited = |calculus| Scheme::suited(calculus, felt, roughness);
    let scheme = settings.scheme.unwrap_or(suited(c.sde.calculus));
    scheme.check(c.sde.calculus, noise, roughness)?;
    if scheme.is_stratonovich() && roughness == Roughness::Brownian && domains.needs_ito_scheme(c) {
        if settings.scheme.is_some() {
            let problem = "would hold a state on a boundary that the process leaves, because \
                           the noise is a root that vanishes there; use euler or milstein";
            return Err(Error::Scheme { scheme, problem });
        }
        return Ok(suited(Calculus::Ito));
    }
    Ok(scheme)
}

/// Refuses inputs under which the states would not all keep to the `domains` found for their ranges.
/// Each input is tried at both of its ends.
pub(crate) fn check_edges(
    sde: &Sde,
    settings: &Settings,
    domains: &Domains,
    care: Care,
) -> Result<(), Error> {
    let middle = |input: &Input| input.range.middle();
    for input in &settings.inputs {
        for end in [input.range.low, input.range.high] {
            let values: Vec<(&str, f64)> = (settings.inputs.iter())
                .map(|other| {
                    (other.name.as_str(), if other == input { end } else { middle(other) })
                })
                .collect();
            let varies = || Error::EdgesVary { name: input.name.clone() };
            let sde = sde.with_values(&values).map_err(|_| varies())?;
            let graph = Graph::restore(&sde.graph);
            let coefficients = Coefficients::new(&sde, &graph);
            let own =
                Domains::infer(&coefficients, settings.driver.roughness(), settings.times(), care);
            if own.confining() != domains.confining() {
                return Err(varies());
            }
        }
    }
    Ok(())
}
