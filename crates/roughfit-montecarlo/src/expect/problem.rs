//! What is sampled, and running a task.

use std::sync::OnceLock;

use roughfit_compute::{quantile, vectorized};
use roughfit_sde::{Level, Sampler, Sampling, Sde, Smoothness};

use super::differences::Stencil;
use super::layout::{Layout, Method, Slope};
use super::sums::{Gatherer, Moments, Sums, Task};
use crate::Error;
use crate::tails::Sizes;

/// More than the sampler's limit on steps allows.
const MAX_LEVELS: usize = 20;
/// The time to add one sample to its sums.
const COLUMN_SECONDS: f64 = 3e-10;
/// Beyond this size, the squares in a variance could overflow.
const LARGEST: f64 = 1e140;
/// A derivative is steep if it rests on less than this share of the paths that its value rests on.
const STEEP: f64 = 1.0 / 16.0;
/// The paths that show whether the equation can be sampled, and where the samples lie.
pub(super) const PILOT_PATHS: usize = 1024;

#[derive(Debug)]
pub(super) struct Problem {
    pub sampler: Sampler,
    pub formulas: Vec<String>,
    pub names: Vec<String>,
    pub layout: Layout,
    /// Of each column, on a few paths.
    pilot: Vec<Sizes>,
    levels: [OnceLock<Result<Compiled, Error>>; MAX_LEVELS],
}

#[derive(Debug)]
struct Compiled {
    level: Level,
    cost: f64,
}

impl Problem {
    pub fn new(
        sde: &Sde,
        formulas: &[String],
        names: &[String],
        plain: &Sampling,
    ) -> Result<Self, Error> {
        let mut sampling = plain.clone();
        sampling.sensitivities = names.to_vec();
        let smoothness = Sampler::smoothness(sde, formulas, &sampling)?;
        if smoothness.iter().any(|&own| own != Smoothness::Continuous) {
            // What is wrong with the equation itself must not be blamed on a shift.
            Self::with(sde, formulas, &[], &[], plain)?;
        }
        let stencil = |name: &str| Stencil::choose(sde, formulas, name, plain);
        let mut methods = Vec::new();
        for (name, smoothness) in names.iter().zip(smoothness) {
            methods.push(match smoothness {
                Smoothness::Continuous => Method::Pathwise,
                Smoothness::FormulasLeap => Method::Nudged(stencil(name)?),
                Smoothness::PathsLeap => Method::Rerun(stencil(name)?),
            });
        }
        let problem = Self::with(sde, formulas, names, &methods, plain)?;

        let steep: Vec<usize> = (0..names.len()).filter(|&name| problem.is_steep(name)).collect();
        if steep.is_empty() {
            return Ok(problem);
        }
        for name in steep {
            methods[name] = Method::Rerun(stencil(&names[name])?);
        }
        Self::with(sde, formulas, names, &methods, plain)
    }

    fn with(
        sde: &Sde,
        formulas: &[String],
        names: &[String],
        methods: &[Method],
        plain: &Sampling,
    ) -> Result<Self, Error> {
        let mut sampling = plain.clone();
        let mut layout = Layout::new(formulas.len(), names, methods, &mut sampling);
        let sampler = Sampler::new(sde, formulas, &sampling)?;
        layout.add_branches(&sampler);
        let mut problem = Self {
            sampler,
            formulas: formulas.to_vec(),
            names: names.to_vec(),
            layout,
            pilot: Vec::new(),
            levels: Default::default(),
        };
        problem.find_centres()?;
        let pilot = problem.run(&Task { level: 0, replicate: 0, paths: 0..PILOT_PATHS })?;
        Error::check_paths(pilot.tally)?;
        problem.check_finite(&pilot)?;
        problem.pilot = pilot.columns.iter().map(|moments| moments.sizes).collect();
        Ok(problem)
    }

    /// Whether a formula's pathwise derivative by a name rests on far fewer paths than its value does,
    /// as that of a narrow spread does. Differences then see what those paths may miss.
    fn is_steep(&self, name: usize) -> bool {
        let Slope::Pathwise { column } = self.layout.slopes[name] else { return false };
        // As many samples as it would take, all like the largest, to make up their total.
        let weight = |column: usize| {
            let Sizes { total, largest, .. } = self.pilot[column];
            if largest > 0.0 { total / largest } else { 0.0 }
        };
        let is_steep = |formula: usize| {
            let may_vary = !self.layout.columns[column + formula].is_constant(&self.sampler);
            may_vary && weight(column + formula) < STEEP * weight(formula)
        };
        (0..self.formulas.len()).any(is_steep)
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
        Ok(())
    }

    pub fn check_finite(&self, sums: &Sums) -> Result<(), Error> {
        let is_sound = |own: &Moments| own.sum.is_finite() && own.sizes.largest < LARGEST;
        let Some(column) = sums.columns.iter().position(|moments| !is_sound(moments)) else {
            return Ok(());
        };
        let formula = &self.formulas[self.layout.columns[column].formula];
        let is_value = column < self.formulas.len();
        let formula = if is_value { formula.clone() } else { format!("the gradient of {formula}") };
        Err(Error::Undefined { formula })
    }

    /// It is compiled when first needed.
    fn compiled(&self, level: usize) -> Result<&Compiled, Error> {
        let compile = || {
            let level = self.sampler.level(level as u32)?;
            let of_columns = COLUMN_SECONDS * self.layout.columns.len() as f64;
            Ok(Compiled { cost: level.seconds(&self.layout.variants)? + of_columns, level })
        };
        let compiled = self.levels.get(level).ok_or(Error::WrongSums)?.get_or_init(compile);
        compiled.as_ref().map_err(Error::clone)
    }

    pub fn level(&self, level: usize) -> Result<&Level, Error> {
        Ok(&self.compiled(level)?.level)
    }

    /// The work of one path of a level, in the seconds of [`Level::seconds`].
    pub fn cost(&self, level: usize) -> Result<f64, Error> {
        Ok(self.compiled(level)?.cost)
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
