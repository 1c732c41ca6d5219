//! An expectation in the making: rounds of tasks, each planned from all that came before it.

mod planning;
mod results;

use std::collections::VecDeque;

use roughfit_sde::{Sampler, Sampling, Sde, Tally};

use super::Expectation;
use super::problem::Problem;
use super::sums::{Moments, REPLICATES, Record, Sums, Task};
use crate::parallel::in_parallel_if_worth;
use crate::{Accuracy, Error};

/// The paths with which each replicate starts, on the coarsest level and on the others.
const FIRST_PATHS: usize = 256;
const FIRST_FINE_PATHS: usize = 64;
/// The bias is judged from three halvings.
const FIRST_LEVELS: usize = 4;
/// A task's work, in seconds of one core.
const TASK_WORK: f64 = 4e-3;
/// That of one call of [`Estimation::advance`].
const STAGE_WORK: f64 = 0.5;
/// The cycles in a second.
const CYCLES: f64 = 4e9;

/// [`expect`](crate::expect) in stages. To cancel it, drop it.
///
/// ```
/// use roughfit_montecarlo::{Accuracy, Estimation};
/// use roughfit_sde::{Calculus, Sde};
///
/// let sde = Sde::parse(&["dX = -X*dt + dW"], Calculus::Ito, &[("X", 0.0)], &[])?;
/// let mut estimation = Estimation::new(&sde, &["X^2"], 1.0, &[], &Accuracy::within(1e-3))?;
/// while estimation.advance()? {
///     println!("{:.0}% done", 100.0 * estimation.progress().share);
/// }
/// assert!((estimation.finish()?[0].value - 0.4323).abs() < 2e-3);
/// # Ok::<(), roughfit_montecarlo::Error>(())
/// ```
#[derive(Debug)]
pub struct Estimation {
    problem: Problem,
    accuracy: Accuracy,
    records: Vec<Record>,
    /// The rest of this round. A task here may still be of any size.
    waiting: VecDeque<Task>,
    /// Those that were handed out, and whose sums are due.
    running: Vec<Task>,
    tally: Tally,
    work_done: f64,
    likely_work: f64,
    /// The work that the values took, once only derivatives are left to improve.
    work_of_values: Option<f64>,
}

/// How far an [`Estimation`] has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Progress {
    /// The paths that have been simulated.
    pub paths: usize,
    /// The share of the work that is done, by the present forecast. It may fall.
    pub share: f64,
}

impl Estimation {
    /// Checks and compiles the problem. The arguments are those of [`expect`](crate::expect).
    pub fn new(
        sde: &Sde,
        formulas: &[impl AsRef<str>],
        horizon: f64,
        wrt: &[&str],
        accuracy: &Accuracy,
    ) -> Result<Self, Error> {
        accuracy.check()?;
        Error::require(!formulas.is_empty(), "the number of formulas", "at least 1", 0.0)?;
        let names: Vec<String> = wrt.iter().map(|&name| name.to_owned()).collect();
        Error::check_names(sde, "wrt", &names)?;
        let formulas: Vec<String> = formulas.iter().map(|text| text.as_ref().to_owned()).collect();
        let mut sampling = Sampling::new(horizon);
        sampling.seed = accuracy.seed;
        let mut estimation = Self {
            problem: Problem::new(sde, &formulas, &names, &sampling)?,
            accuracy: *accuracy,
            records: Vec::new(),
            waiting: VecDeque::new(),
            running: Vec::new(),
            tally: Tally::default(),
            work_done: 0.0,
            likely_work: 0.0,
            work_of_values: None,
        };
        for _ in 0..FIRST_LEVELS {
            estimation.add_level()?;
        }
        Ok(estimation)
    }

    /// Does a fraction of a second's work, on all cores. Returns false once none is left.
    pub fn advance(&mut self) -> Result<bool, Error> {
        let end = self.work_done + STAGE_WORK;
        while self.work_done < end {
            let tasks = self.tasks(end - self.work_done)?;
            if tasks.is_empty() {
                return Ok(false);
            }
            self.absorb(&self.run(&tasks)?)?;
        }
        Ok(true)
    }

    /// Hands out the next tasks, up to about so much `work`, or none if the estimate is complete. Until
    /// their sums are absorbed, it hands out the same ones.
    ///
    /// Any estimation with the same arguments can [`run`](Self::run) them, on any machine. The result
    /// does not depend on how they are shared out.
    ///
    /// ```
    /// # use roughfit_montecarlo::{Accuracy, Estimation};
    /// # use roughfit_sde::{Calculus, Sde};
    /// # let sde = Sde::parse(&["dX = dW"], Calculus::Ito, &[("X", 0.0)], &[])?;
    /// let new = || Estimation::new(&sde, &["max(X)"], 1.0, &[], &Accuracy::default());
    /// let mut planner = new()?;
    /// let worker = new()?;
    /// while let tasks = planner.tasks(1.0)? && !tasks.is_empty() {
    ///     planner.absorb(&worker.run(&tasks)?)?;
    /// }
    /// assert_eq!(planner.finish()?, new()?.finish()?);
    /// # Ok::<(), roughfit_montecarlo::Error>(())
    /// ```
    pub fn tasks(&mut self, work: f64) -> Result<Vec<Task>, Error> {
        if !self.running.is_empty() {
            return Ok(self.running.clone());
        }
        if self.waiting.is_empty() {
            self.plan()?;
        }
        let mut taken = 0.0;
        while (taken == 0.0 || taken < work)
            && let Some(mut task) = self.waiting.pop_front()
        {
            let cost = self.records[task.level].cost;
            let most = ((TASK_WORK / cost) as usize).next_power_of_two().max(Sampler::ROW);
            if task.paths.len() > most {
                let middle = task.paths.start + most;
                self.waiting.push_front(Task { paths: middle..task.paths.end, ..task });
                task.paths.end = middle;
            }
            taken += task.paths.len() as f64 * cost;
            self.running.push(task);
        }
        Ok(self.running.clone())
    }

    /// The work of some tasks, in the units of [`Accuracy::budget`].
    pub fn work(&self, tasks: &[Task]) -> Result<f64, Error> {
        tasks.iter().map(|task| Ok(task.paths.len() as f64 * self.problem.cost(task.level)?)).sum()
    }

    /// Runs some tasks, on all cores.
    pub fn run(&self, tasks: &[Task]) -> Result<Vec<Sums>, Error> {
        in_parallel_if_worth(tasks, CYCLES * self.work(tasks)?, |task| self.problem.run(task))
    }

    /// Takes the sums of all the tasks that were handed out, in their order.
    pub fn absorb(&mut self, sums: &[Sums]) -> Result<(), Error> {
        let is_whole = |own: &Sums| own.columns.len() == self.problem.layout.columns.len();
        if !(sums.iter().map(|own| &own.task).eq(&self.running) && sums.iter().all(is_whole)) {
            return Err(Error::WrongSums);
        }
        let mut tally = self.tally;
        for own in sums {
            tally += own.tally;
        }
        Error::check_paths(tally)?;
        sums.iter().try_for_each(|own| self.problem.check_finite(own))?;

        for Sums { task, columns, .. } in sums {
            for (all, &own) in self.records[task.level].moments.iter_mut().zip(columns) {
                all[task.replicate].add(own);
            }
        }
        self.tally = tally;
        self.work_done += self.work(&self.running)?;
        self.running.clear();
        Ok(())
    }

    /// How far it has come.
    pub fn progress(&self) -> Progress {
        let share = self.work_done / self.likely_work.max(self.planned_work());
        Progress { paths: self.tally.completed, share }
    }

    /// Does any work that is left, and returns a result for each formula.
    pub fn finish(&mut self) -> Result<Vec<Expectation>, Error> {
        while self.advance()? {}
        (0..self.problem.formulas.len()).map(|formula| self.expectation(formula)).collect()
    }

    fn finest(&self) -> &Record {
        &self.records[self.records.len() - 1]
    }

    fn planned_work(&self) -> f64 {
        self.records.iter().map(Record::work).sum()
    }

    fn add_level(&mut self) -> Result<(), Error> {
        let level = self.records.len();
        self.records.push(Record {
            paths: 0,
            steps: self.problem.level(level)?.steps(),
            cost: self.problem.cost(level)?,
            moments: vec![[Moments::default(); REPLICATES]; self.problem.layout.columns.len()],
        });
        self.extend(level, if level == 0 { FIRST_PATHS } else { FIRST_FINE_PATHS });
        Ok(())
    }

    /// Orders the tasks that bring each replicate of a level to so many paths.
    fn extend(&mut self, level: usize, paths: usize) {
        let before = std::mem::replace(&mut self.records[level].paths, paths);
        if paths > before {
            let task = |replicate| Task { level, replicate, paths: before..paths };
            self.waiting.extend((0..REPLICATES).map(task));
        }
    }
}
