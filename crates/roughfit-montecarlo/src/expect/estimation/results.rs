//! What an estimation's sums say so far.

use super::Estimation;
use crate::expect::extrapolation::Assessment;
use crate::expect::layout::Slope;
use crate::expect::levels::{Hidden, Levels};
use crate::{Derivative, Error, Expectation, Note};

/// Differences magnify the errors that no finer grid removes, such as that in the time of a switch. So
/// their own error is taken to be at least this share.
const LEAST_OF_DIFFERENCES: f64 = 1e-3;
/// Below this size, the squares in a variance underflow. Such samples are their own error.
const SMALLEST: f64 = 1e-140;

impl Estimation {
    pub(super) fn expectation(&self, position: usize) -> Result<Expectation, Error> {
        let formula = self.problem.formulas[position].clone();
        let paths = self.records[0].all_paths();
        if self.records[0].sizes(position).are_heavy_tailed() {
            return Err(Error::HeavyTails { formula, paths });
        }
        let mut gradient = Vec::new();
        for (name, slope) in self.problem.names.iter().zip(&self.problem.layout.slopes) {
            let (Slope::Pathwise { column } | Slope::Differenced { column, .. }) = *slope;
            let value = self.assess(column + position).value;
            let mut error = self.error(column + position);
            if let Slope::Differenced { gauge, .. } = *slope {
                error += self
                    .assess(gauge + position)
                    .value
                    .abs()
                    .max(LEAST_OF_DIFFERENCES * value.abs());
            }
            gradient.push(Derivative { name: name.clone(), value, error });
        }
        Ok(Expectation {
            value: self.assess(position).value,
            error: self.error(position),
            gradient,
            paths: self.tally.completed,
            steps: self.finest().steps,
            notes: Vec::from_iter(
                self.never_varied(position).then_some(Note::NeverVaried { formula, paths }),
            ),
        })
    }

    fn error(&self, column: usize) -> f64 {
        let largest = self.records[0].sizes(column).largest;
        self.assess(column).error().max(if largest < SMALLEST { largest } else { 0.0 })
    }

    /// The one with the least error.
    pub(super) fn assess(&self, column: usize) -> Assessment {
        let all = self.assessments(column).into_iter();
        all.min_by(|a, b| a.error().total_cmp(&b.error())).expect("some rule applies")
    }

    pub(super) fn assessments(&self, column: usize) -> Vec<Assessment> {
        let own = &self.problem.layout.columns[column];
        let sampler = &self.problem.sampler;
        let hidden = || Hidden {
            rarest: self.rarest_branch(own.formula),
            is_all: self.never_varied(own.formula),
        };
        let hidden = self.may_vary(column).then(hidden);
        Assessment::all(&Levels::of(&self.records, column, hidden), own.centre, sampler.order())
    }

    pub(super) fn may_vary(&self, column: usize) -> bool {
        let sampler = &self.problem.sampler;
        sampler.is_random() && !self.problem.layout.columns[column].is_constant(sampler)
    }

    fn never_varied(&self, formula: usize) -> bool {
        self.may_vary(formula)
            && self.records.iter().all(|record| record.sizes(formula).events == 0.0)
    }

    /// The least chance of any branch that a formula has been seen to take, or 1.
    fn rarest_branch(&self, formula: usize) -> f64 {
        let layout = &self.problem.layout;
        let own =
            layout.branches.clone().filter(|&branch| layout.columns[branch].formula == formula);
        let chances = own.map(|branch| self.records[0].spread(branch));
        chances.filter(|&chance| chance > 0.0).fold(1.0, f64::min)
    }
}
