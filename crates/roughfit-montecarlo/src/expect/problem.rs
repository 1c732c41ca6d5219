//! What is sampled, and running a task.

use std::sync::OnceLock;

use roughfit_compute::{quantile, vectorized};
use roughfit_sde::{Level, Sampler, Sampling, Sde, Smoothness};

use super::differences::Stencil;
use super::layout::{Layout, Method};
use super::sums::{Gatherer, Sums, Task};
use crate::Error;

/// More than the sampler's limit on steps allows.
const MAX_LEVELS: usize = 20;
/// The time to add one sample to its sums.
const COLUMN_SECONDS: f64 = 3e-10;
/// The paths that show whether the equation can be sampled, and where the samples lie.
pub(super) const PILOT_PATHS: usize = 1024;

#[derive(Debug)]
pub(super) struct Problem {
    pub sampler: Sampler,
    pub formulas: Vec<String>,
    pub names: Vec<String>,
    pub layout: Layout,
    levels: [OnceLock<Result<Level, roughfit_sde::Error>>; MAX_LEVELS],
}

impl Problem {
    pub fn new(
        sde: &Sde,
        formulas: Vec<String>,
        names: Vec<String>,
        plain: &Sampling,
    ) -> Result<Self, Error> {
        let methods = methods(sde, &formulas, &names, plain)?;
        let mut sampling = plain.clone();
        let layout = Layout::new(formulas.len(), &methods, &mut sampling);
        let sampler = Sampler::new(sde, &formulas, &sampling)?;
        let mut problem = Self { sampler, formulas, names, layout, levels: Default::default() };
        problem.find_centres()?;
        Ok(problem)
    }

    fn find_centres(&mut self) -> Result<(), Error> {
        let mut first_row = Vec::new();
        self.level(0)?.sample(0..Sampler::ROW, &self.layout.variants, |sample| {
            first_row =
                self.layout.columns.iter().map(|column| column.on_fine_grid(sample)).collect();
        })?;
        for (column, samples) in self.layout.columns.iter_mut().zip(first_row) {
            let finite = samples.into_iter().filter(|sample| sample.is_finite());
            // An odd number of them have one of their own as the median.
            column.centre = quantile(finite.take(Sampler::ROW - 1), 0.5);
        }
        let pilot = self.run(&Task { level: 0, replicate: 0, paths: 0..PILOT_PATHS })?;
        Error::check_paths(pilot.tally)?;
        self.check_finite(&pilot)
    }

    pub fn check_finite(&self, sums: &Sums) -> Result<(), Error> {
        let Some(column) = sums.columns.iter().position(|moments| !moments.mass.is_finite()) else {
            return Ok(());
        };
        let formula = &self.formulas[self.layout.columns[column].formula];
        let is_value = column < self.formulas.len();
        let formula = if is_value { formula.clone() } else { format!("the gradient of {formula}") };
        Err(Error::Undefined { formula })
    }

    /// It is compiled when first needed.
    pub fn level(&self, level: usize) -> Result<&Level, Error> {
        let compiled = self.levels.get(level).ok_or(Error::WrongSums)?;
        let compiled = compiled.get_or_init(|| self.sampler.level(level as u32));
        Ok(compiled.as_ref().map_err(Clone::clone)?)
    }

    /// The work of one path of a level, in the seconds of [`Level::seconds`].
    pub fn cost(&self, level: usize) -> Result<f64, Error> {
        Ok(self.level(level)?.seconds(self.layout.variants.len())
            + COLUMN_SECONDS * self.layout.columns.len() as f64)
    }

    pub fn run(&self, task: &Task) -> Result<Sums, Error> {
        let indices = task.indices().ok_or(Error::WrongSums)?;
        let mut gatherers = vec![Gatherer::default(); self.layout.columns.len()];
        let tally = self.level(task.level)?.sample(indices, &self.layout.variants, |sample| {
            vectorized!(|simd| {
                for (column, gatherer) in self.layout.columns.iter().zip(&mut gatherers) {
                    let fine = column.on_fine_grid(sample);
                    gatherer.add(simd, &fine, &column.on_coarse_grid(sample), column.centre);
                }
            });
        })?;
        Ok(Sums {
            task: task.clone(),
            tally,
            columns: gatherers.iter().map(Gatherer::moments).collect(),
        })
    }
}

/// How to take the derivative by each name.
fn methods(
    sde: &Sde,
    formulas: &[String],
    names: &[String],
    plain: &Sampling,
) -> Result<Vec<Method>, Error> {
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let mut sampling = plain.clone();
    sampling.sensitivities = names.to_vec();
    let smoothness = Sampler::smoothness(sde, formulas, &sampling)?;
    if smoothness.iter().any(|&own| own != Smoothness::Continuous) {
        // What is wrong with the equation itself must not be blamed on a shift.
        Problem::new(sde, formulas.to_vec(), Vec::new(), plain)?;
    }
    let method = |(name, smoothness): (&String, Smoothness)| {
        let stencil = match smoothness {
            Smoothness::Continuous => None,
            Smoothness::FormulasLeap | Smoothness::PathsLeap => {
                Some(Stencil::choose(sde, formulas, name, plain)?)
            }
        };
        Ok(Method { name: name.clone(), smoothness, stencil })
    };
    names.iter().zip(smoothness).map(method).collect()
}
