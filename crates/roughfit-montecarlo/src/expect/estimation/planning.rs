//! Deciding on the next round: more paths, a finer grid, the end, or a refusal.

use super::{Estimation, FIRST_FINE_PATHS};
use crate::Error;
use crate::expect::allocation::{Goal, allocate, grown};
use crate::expect::layout::Slope;
use crate::expect::sums::{MAX_PATHS, REPLICATES};

/// While the samples of a formula or of a branch of it are thin, the coarsest level grows until it has the most paths or, given
/// the fewest, has taken this much work.
const MOST_SEARCHED: usize = 1 << 22;
const FEWEST_SEARCHED: usize = 1 << 17;
const SEARCH_WORK: f64 = 0.1;
/// Without a tolerance, the aim for a rare event is so many deviations of what that search found.
const RARE_DEVIATIONS: f64 = 6.0;
/// A forecast is trusted to refuse a tolerance only after this much work.
const FORECAST_WORK: f64 = 0.5;
/// Derivatives from differences may take this many times the work of the values, and this much more.
const DIFFERENCES_FACTOR: f64 = 1.5;
const DIFFERENCES_WORK: f64 = 0.5;
/// The relative error at which they aim.
const DIFFERENCES_SHARE: f64 = 0.02;

/// Why no further round could be planned.
enum Obstacle {
    Budget,
    Steps,
}

impl Estimation {
    /// Orders the next round's tasks, unless the estimate is complete.
    pub(super) fn plan(&mut self) -> Result<(), Error> {
        let budget = self.accuracy.most_work();
        if self.search_for_events(budget) {
            return Ok(());
        }
        let goals = self.unmet_values();
        if !goals.is_empty() {
            let obstacle = match self.is_surely_over(&goals, budget) {
                true => Some(Obstacle::Budget),
                false => self.pursue(&goals, budget)?,
            };
            return match obstacle {
                Some(obstacle) if self.accuracy.tolerance.is_some() => {
                    Err(self.refusal(&goals, obstacle))
                }
                _ => Ok(()),
            };
        }
        let of_values = *self.work_of_values.get_or_insert(self.work_done);
        let goals = self.unmet_differences();
        if !goals.is_empty() {
            // Their errors are reported, and need meet no tolerance.
            self.pursue(&goals, budget.min(DIFFERENCES_FACTOR * of_values + DIFFERENCES_WORK))?;
        }
        Ok(())
    }

    /// Grows the coarsest level if it may have missed a rare event, and tells whether it did.
    fn search_for_events(&mut self, budget: f64) -> bool {
        let coarsest = &self.records[0];
        let mut watched =
            (0..self.problem.formulas.len()).chain(self.problem.layout.branches.clone());
        let is_thin =
            watched.any(|column| self.may_vary(column) && coarsest.sizes(column).are_thin());
        let paths = coarsest.all_paths();
        let is_enough =
            paths >= MOST_SEARCHED || (paths >= FEWEST_SEARCHED && coarsest.work() > SEARCH_WORK);
        let is_affordable = self.work_done + coarsest.work() <= budget;
        let should_grow = is_thin && !is_enough && is_affordable;
        if should_grow {
            self.extend(0, grown(coarsest.paths));
        }
        should_grow
    }

    fn tolerance(&self, formula: usize) -> f64 {
        let assessment = self.assess(formula);
        let usual = self.accuracy.tolerance_for(assessment.value, self.records[0].spread(formula));
        let is_rare = self.may_vary(formula) && self.records[0].sizes(formula).are_thin();
        match self.accuracy.tolerance {
            None if is_rare => usual.max(RARE_DEVIATIONS * assessment.variances[0].sqrt()),
            _ => usual,
        }
    }

    fn goal_if_unmet(&self, column: usize, tolerance: f64) -> Option<Goal> {
        if self.assess(column).error() <= tolerance {
            return None;
        }
        let goal = |assessment| {
            let mut goal = Goal { column, tolerance, assessment };
            if self.accuracy.tolerance.is_none() {
                goal.fit_within(&self.records, self.accuracy.most_work());
            }
            goal
        };
        let goals = self.assessments(column).into_iter().map(goal);
        // Their tolerances may now differ, so their work is compared at one.
        let work = |goal: &Goal| goal.likely_work(&self.records) * goal.tolerance.powi(2);
        goals.min_by(|a, b| work(a).total_cmp(&work(b)))
    }

    fn unmet_values(&self) -> Vec<Goal> {
        let formulas = 0..self.problem.formulas.len();
        formulas
            .filter_map(|formula| self.goal_if_unmet(formula, self.tolerance(formula)))
            .collect()
    }

    /// Such a derivative should foretell the change over its differences to within the tolerance, and
    /// have a small relative error too unless it is near 0.
    fn unmet_differences(&self) -> Vec<Goal> {
        let mut goals = Vec::new();
        for slope in &self.problem.layout.slopes {
            let Slope::Differenced { column, width, .. } = *slope else { continue };
            for formula in 0..self.problem.formulas.len() {
                let loosest = self.tolerance(formula) / width;
                let relative = DIFFERENCES_SHARE * self.assess(column + formula).value.abs();
                let tolerance = relative.max(DIFFERENCES_SHARE * loosest).min(loosest);
                goals.extend(self.goal_if_unmet(column + formula, tolerance));
            }
        }
        goals
    }

    fn is_surely_over(&self, goals: &[Goal], budget: f64) -> bool {
        let is_over = |goal: &Goal| goal.least_work(&self.records) > budget;
        self.accuracy.tolerance.is_some()
            && self.work_done > FORECAST_WORK
            && goals.iter().any(is_over)
    }

    /// Orders a round towards some goals, which leaves all the work within the `budget`.
    fn pursue(&mut self, goals: &[Goal], budget: f64) -> Result<Option<Obstacle>, Error> {
        let room = budget - self.work_done;
        let forecasts = goals.iter().map(|goal| goal.likely_work(&self.records));
        self.likely_work = forecasts.fold(0.0, f64::max).min(budget);
        // A finer grid with far fewer paths than the finest has would only add noise.
        let can_match = self.accuracy.tolerance.is_some() || room > 2.0 * self.finest().work();
        if can_match && goals.iter().any(Goal::needs_finer_grid) {
            let cost = match self.problem.cost(self.records.len()) {
                Err(Error::Sde(roughfit_sde::Error::TooFine { .. })) => {
                    return Ok(Some(Obstacle::Steps));
                }
                cost => cost?,
            };
            if (FIRST_FINE_PATHS * REPLICATES) as f64 * cost > room {
                return Ok(Some(Obstacle::Budget));
            }
            self.add_level()?;
            return Ok(None);
        }
        for (level, paths) in allocate(&self.records, goals, room).into_iter().enumerate() {
            if paths as u64 <= MAX_PATHS {
                self.extend(level, paths);
            }
        }
        Ok(self.waiting.is_empty().then_some(Obstacle::Budget))
    }

    fn refusal(&self, goals: &[Goal], obstacle: Obstacle) -> Error {
        let by_error = |a: &&Goal, b: &&Goal| a.assessment.error().total_cmp(&b.assessment.error());
        let worst = goals.iter().max_by(by_error).expect("some goal is unmet");
        let formula = self.problem.formulas[worst.column].clone();
        if self.records[0].sizes(worst.column).are_heavy_tailed() {
            return Error::HeavyTails { formula, paths: self.records[0].all_paths() };
        }
        let tolerance = worst.tolerance;
        let best = self.assess(worst.column);
        let value = best.value;
        let error = best.error();
        match obstacle {
            Obstacle::Steps => {
                Error::TooFine { formula, tolerance, steps: self.finest().steps, value, error }
            }
            Obstacle::Budget => {
                let budget = self.accuracy.most_work();
                let needed = worst.likely_work(&self.records);
                Error::OverBudget { formula, tolerance, needed, budget, value, error }
            }
        }
    }
}
