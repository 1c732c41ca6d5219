//! How each value and derivative is made from the sampler's outputs.

use roughfit_sde::{Nudge, Output, Sample, Sampler, Sampling};

use super::differences::Stencil;

type Samples = [f64; Sampler::ROW];

/// How a derivative is taken; see [`Smoothness`](roughfit_sde::Smoothness).
pub(super) enum Method {
    Pathwise,
    Nudged(Stencil),
    Rerun(Stencil),
}

/// Where a formula's value comes from, or that of its derivative.
#[derive(Clone, Copy, Debug)]
enum Source {
    Value { variant: usize },
    Derivative { sensitivity: usize },
    Nudged { nudge: usize },
}

/// A multiple of one output of the sampler, under one variant of the inputs.
#[derive(Clone, Copy, Debug)]
struct Term {
    variant: usize,
    output: Output,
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
pub(super) struct Layout {
    formulas: usize,
    /// For each name.
    pub slopes: Vec<Slope>,
    /// The formulas come first, and the branches last.
    pub columns: Vec<Column>,
    pub branches: std::ops::Range<usize>,
    /// Values of the inputs. The first is the equation's own.
    pub variants: Vec<Vec<f64>>,
}

impl Layout {
    /// Takes a method for each name, and adds what those need to the `sampling`.
    pub fn new(
        formulas: usize,
        names: &[String],
        methods: &[Method],
        sampling: &mut Sampling,
    ) -> Self {
        let own_value = |method: &Method| match method {
            Method::Rerun(stencil) => Some(stencil.value),
            Method::Pathwise | Method::Nudged(_) => None,
        };
        let variants = vec![methods.iter().filter_map(own_value).collect()];
        let mut layout =
            Self { formulas, slopes: Vec::new(), columns: Vec::new(), branches: 0..0, variants };
        layout.add_columns(&[(Source::Value { variant: 0 }, 1.0)]);
        for (name, method) in names.iter().zip(methods) {
            let slope = layout.add_slope(name, method, sampling);
            layout.slopes.push(slope);
        }
        layout
    }

    fn add_slope(&mut self, name: &str, method: &Method, sampling: &mut Sampling) -> Slope {
        let sensitivity = sampling.sensitivities.len();
        let input = sampling.inputs.len();
        let mut sources = Vec::new();
        match method {
            Method::Pathwise => {
                sampling.sensitivities.push(name.to_owned());
                Slope::Pathwise {
                    column: self.add_columns(&[(Source::Derivative { sensitivity }, 1.0)]),
                }
            }
            Method::Nudged(stencil) => {
                sampling.sensitivities.push(name.to_owned());
                for point in stencil.points() {
                    sources.push(Source::Nudged { nudge: sampling.nudges.len() });
                    sampling.nudges.push(Nudge { sensitivity, by: point.value - stencil.value });
                }
                self.add_differences(stencil, &sources)
            }
            Method::Rerun(stencil) => {
                sampling.inputs.push(stencil.input(name));
                for point in stencil.points() {
                    sources.push(Source::Value { variant: self.variant_with(input, point.value) });
                }
                self.add_differences(stencil, &sources)
            }
        }
    }

    /// The position of the variant that differs from the first in this alone.
    fn variant_with(&mut self, input: usize, value: f64) -> usize {
        let mut values = self.variants[0].clone();
        if values[input] == value {
            return 0;
        }
        values[input] = value;
        self.variants.push(values);
        self.variants.len() - 1
    }

    /// Takes a source for each of the stencil's points.
    fn add_differences(&mut self, stencil: &Stencil, sources: &[Source]) -> Slope {
        let mut estimate = Vec::new();
        let mut gauge = Vec::new();
        for (&source, point) in sources.iter().zip(stencil.points()) {
            estimate.push((source, point.in_estimate));
            gauge.push((source, point.in_gauge));
        }
        let column = self.add_columns(&estimate);
        Slope::Differenced { column, gauge: self.add_columns(&gauge), width: stencil.width() }
    }

    /// Adds a column for each formula, from some sources with their weights. Returns the first's position.
    fn add_columns(&mut self, sources: &[(Source, f64)]) -> usize {
        let first = self.columns.len();
        for formula in 0..self.formulas {
            let term = |&(source, weight): &(Source, f64)| match source {
                Source::Value { variant } => {
                    Term { variant, output: Output::Value { formula }, weight }
                }
                Source::Derivative { sensitivity } => {
                    Term { variant: 0, output: Output::Derivative { formula, sensitivity }, weight }
                }
                Source::Nudged { nudge } => {
                    Term { variant: 0, output: Output::Nudged { formula, nudge }, weight }
                }
            };
            self.columns.push(Column {
                terms: sources.iter().map(term).collect(),
                formula,
                centre: 0.0,
            });
        }
        first
    }

    pub fn add_branches(&mut self, sampler: &Sampler) {
        let first = self.columns.len();
        for (branch, &formula) in sampler.branches().iter().enumerate() {
            let terms = vec![Term { variant: 0, output: Output::Branch(branch), weight: 1.0 }];
            self.columns.push(Column { terms, formula, centre: 0.0 });
        }
        self.branches = first..self.columns.len();
    }
}

impl Column {
    pub fn is_constant(&self, sampler: &Sampler) -> bool {
        self.terms.iter().all(|term| sampler.is_constant(term.output))
    }

    #[inline(always)]
    pub fn on_fine_grid(&self, sample: &Sample<'_>) -> Samples {
        self.combine(|term| sample.fine(term.variant, term.output))
    }

    /// Below the coarsest grid, it is its centre.
    #[inline(always)]
    pub fn on_coarse_grid(&self, sample: &Sample<'_>) -> Samples {
        if sample.coarse(0, self.terms[0].output).is_none() {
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
