//! Simulating any set of paths.

mod block;

use roughfit_compute::{for_each, zeroed};
use roughfit_path::Batch;

use self::block::{Outputs, Scratch};
use crate::coefficients::Coefficients;
use crate::expression::{Graph, WIDTH};
use crate::noise::Source;
use crate::step::Stepper;
use crate::{Boundary, Error, Keep, Run, Scheme, Sde, Settings, Statistics, Status};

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
    scheme: Scheme,
    stepper: Stepper,
    source: Source,
    initial: Vec<f64>,
    boundaries: Vec<Boundary>,
    steps: usize,
    keep: Keep,
    bound: f64,
}

impl Simulator {
    /// Refuses a scheme or a driver under which the paths would not converge to the equation.
    pub fn new(sde: &Sde, settings: &Settings) -> Result<Self, Error> {
        let steps = settings.fine_steps()?;
        let graph = Graph::from_nodes(&sde.nodes);
        let coefficients = Coefficients::new(sde, &graph);
        let (noise, roughness) = (coefficients.noise_kind(), settings.driver.roughness());
        let scheme = settings.scheme.unwrap_or(Scheme::suited(sde.calculus, noise, roughness));
        scheme.check(sde.calculus, noise, roughness)?;
        let source = Source::new(sde, settings, scheme.extra(noise))?;
        let largest = sde.initial.iter().fold(1.0_f64, |largest, y| largest.max(y.abs()));
        Ok(Self {
            scheme,
            stepper: Stepper::new(&coefficients, settings, scheme, &source, steps),
            source,
            initial: sde.initial.clone(),
            boundaries: sde.boundaries.clone(),
            steps,
            keep: settings.keep,
            bound: settings.bound.unwrap_or(1e12 * largest).min(f64::MAX),
        })
    }

    /// The scheme in use.
    pub fn scheme(&self) -> Scheme {
        self.scheme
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
        let (count, states, points) = (paths.len(), self.initial.len(), self.kept_points());
        let channels = self.source.noises + 1;
        // Final values, then any means, minima and maxima.
        let summaries = 1 + self.stepper.tracked.len();
        let mut finals =
            (0..summaries).map(|_| zeroed(&[count, states])).collect::<Result<Vec<_>, _>>()?;
        let (mut solution, mut driver) =
            (zeroed(&[count, points, states])?, zeroed(&[count, points, channels])?);
        let mut indices: Vec<usize> = zeroed(&[count])?;
        indices.iter_mut().zip(paths).for_each(|(index, path)| *index = path);
        let given = self.source.given().map_or(usize::MAX, |given| given.view().len());
        if let Some(&path) = indices.iter().find(|&&path| path >= given) {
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
        let [mean, min, max] = [0, 1, 2].map(|kind| {
            if self.stepper.tracked.contains(&kind) { finals.remove(0) } else { Vec::new() }
        });
        let statistics = Statistics { mean, min, max };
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
