//! What is sampled, and running a task.

use std::sync::OnceLock;

use roughfit_compute::{quantile, vectorized};
use roughfit_sde::{Level, Sample, Sampler, Sampling, Sde};

use super::differences::Stencil;
use super::sums::{Gatherer, Sums, Task};
use crate::Error;

/// More than the sampler's limit on steps allows.
const MAX_LEVELS: usize = 20;
/// The time to add one sample to its sums.
const COLUMN_SECONDS: f64 = 3e-10;
/// The paths that show whether the equation can be sampled, and where the samples lie.
pub(super) const PILOT_PATHS: usize = 1024;

type Samples = [f64; Sampler::ROW];

/// A multiple of one output of the sampler, under one variant of the inputs.
#[derive(Clone, Copy, Debug)]
struct Term {
    variant: usize,
    output: usize,
    weight: f64,
}

/// Something whose mean is estimated.
#[derive(Clone, Debug)]
pub(super) struct Column {
    terms: Vec<Term>,
    /// The position of the formula that it is made from.
    pub formula: usize,
    /// Its median on a few paths, which is taken off the samples of the coarsest level.
    pub centre: f64,
}

/// Where a derivative is among the columns. Each position is that for the first formula, and the other
/// formulas follow it.
#[derive(Clone, Debug)]
pub(super) enum Slope {
    Pathwise {
        column: usize,
    },
    /// The `gauge` measures the error of the differences, which span the `width`.
    Differenced {
        column: usize,
        gauge: usize,
        width: f64,
    },
}

#[derive(Debug)]
pub(super) struct Problem {
    pub sampler: Sampler,
    pub formulas: Vec<String>,
    pub names: Vec<String>,
    /// For each name.
    pub slopes: Vec<Slope>,
    /// The formulas come first.
    pub columns: Vec<Column>,
    /// Values of the inputs. The first is the equation's own.
    variants: Vec<Vec<f64>>,
    levels: [OnceLock<Result<Level, roughfit_sde::Error>>; MAX_LEVELS],
}

impl Problem {
    pub fn new(
        sde: &Sde,
        formulas: Vec<String>,
        names: Vec<String>,
        plain: &Sampling,
    ) -> Result<Self, Error> {
        let mut sampling = plain.clone();
        sampling.sensitivities = names.clone();
        let mut stencils: Vec<Option<Stencil>> = Vec::new();
        if !names.is_empty() {
            let is_pathwise = Sampler::is_pathwise(sde, &formulas, &sampling)?;
            if is_pathwise.contains(&false) {
                // What is wrong with the equation itself must not be blamed on a shift.
                Self::new(sde, formulas.clone(), Vec::new(), plain)?;
            }
            sampling.sensitivities.clear();
            for (name, is_pathwise) in names.iter().zip(is_pathwise) {
                if is_pathwise {
                    sampling.sensitivities.push(name.clone());
                    stencils.push(None);
                } else {
                    let stencil = Stencil::choose(sde, &formulas, name, plain)?;
                    sampling.inputs.push(stencil.input(name));
                    stencils.push(Some(stencil));
                }
            }
        }
        let mut problem = Self {
            sampler: Sampler::new(sde, &formulas, &sampling)?,
            formulas,
            names,
            slopes: Vec::new(),
            columns: Vec::new(),
            variants: vec![stencils.iter().flatten().map(|stencil| stencil.value).collect()],
            levels: Default::default(),
        };
        problem.lay_out(&stencils);
        problem.find_centres()?;
        Ok(problem)
    }

    fn lay_out(&mut self, stencils: &[Option<Stencil>]) {
        let mut output = 0;
        let mut input = 0;
        self.add_columns(&[Term { variant: 0, output, weight: 1.0 }]);
        for stencil in stencils {
            let slope = if let Some(stencil) = stencil {
                input += 1;
                self.add_differences(stencil, input - 1)
            } else {
                output += self.formulas.len();
                Slope::Pathwise {
                    column: self.add_columns(&[Term { variant: 0, output, weight: 1.0 }]),
                }
            };
            self.slopes.push(slope);
        }
    }

    fn add_differences(&mut self, stencil: &Stencil, input: usize) -> Slope {
        let mut estimate = Vec::new();
        let mut gauge = Vec::new();
        for point in stencil.points() {
            let mut variant = 0;
            if point.value != stencil.value {
                variant = self.variants.len();
                self.variants.push(self.variants[0].clone());
                self.variants[variant][input] = point.value;
            }
            estimate.push(Term { variant, output: 0, weight: point.in_estimate });
            gauge.push(Term { variant, output: 0, weight: point.in_gauge });
        }
        let column = self.add_columns(&estimate);
        Slope::Differenced { column, gauge: self.add_columns(&gauge), width: stencil.width() }
    }

    /// Adds a column for each formula, given the `terms` for the first, and returns the first's position.
    fn add_columns(&mut self, terms: &[Term]) -> usize {
        let first = self.columns.len();
        for formula in 0..self.formulas.len() {
            let shifted = |term: &Term| Term { output: term.output + formula, ..*term };
            self.columns.push(Column {
                terms: terms.iter().map(shifted).collect(),
                formula,
                centre: 0.0,
            });
        }
        first
    }

    fn find_centres(&mut self) -> Result<(), Error> {
        let mut first_row = Vec::new();
        self.level(0)?.sample(0..Sampler::ROW, &self.variants, |sample| {
            first_row = self.columns.iter().map(|column| column.on_fine_grid(sample)).collect();
        })?;
        for (column, samples) in self.columns.iter_mut().zip(first_row) {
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
        let formula = &self.formulas[self.columns[column].formula];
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
        Ok(self.level(level)?.seconds(self.variants.len())
            + COLUMN_SECONDS * self.columns.len() as f64)
    }

    pub fn run(&self, task: &Task) -> Result<Sums, Error> {
        let indices = task.indices().ok_or(Error::WrongSums)?;
        let mut gatherers = vec![Gatherer::default(); self.columns.len()];
        let tally = self.level(task.level)?.sample(indices, &self.variants, |sample| {
            vectorized!(|simd| {
                for (column, gatherer) in self.columns.iter().zip(&mut gatherers) {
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

impl Column {
    #[inline(always)]
    fn on_fine_grid(&self, sample: &Sample) -> Samples {
        self.combine(|term| sample.fine(term.variant, term.output))
    }

    /// Below the coarsest grid, it is its centre.
    #[inline(always)]
    fn on_coarse_grid(&self, sample: &Sample) -> Samples {
        if sample.coarse(0, 0).is_none() {
            return [self.centre; Sampler::ROW];
        }
        self.combine(|term| sample.coarse(term.variant, term.output).unwrap_or_default())
    }

    #[inline(always)]
    fn combine<'s>(&self, output: impl Fn(Term) -> &'s [f64]) -> Samples {
        let first: Samples = output(self.terms[0]).try_into().expect("an output is a row");
        if self.terms.len() == 1 {
            return first;
        }
        // The weights of differences sum to 0. Measuring from the first term keeps that exact.
        let mut values = [0.0; Sampler::ROW];
        for &term in &self.terms[1..] {
            for ((value, own), first) in values.iter_mut().zip(output(term)).zip(first) {
                *value += term.weight * (own - first);
            }
        }
        values
    }
}
