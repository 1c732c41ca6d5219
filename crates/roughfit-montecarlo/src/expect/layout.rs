//! How each value and derivative is made from the sampler's outputs.

use roughfit_sde::{Nudge, Sample, Sampler, Sampling, Smoothness};

use super::differences::Stencil;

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

/// How a derivative is taken.
pub(super) struct Method {
    pub name: String,
    pub smoothness: Smoothness,
    /// Unless the samples are continuous.
    pub stencil: Option<Stencil>,
}

#[derive(Debug)]
pub(super) struct Layout {
    formulas: usize,
    /// For each name.
    pub slopes: Vec<Slope>,
    /// The formulas come first.
    pub columns: Vec<Column>,
    /// Values of the inputs. The first is the equation's own.
    pub variants: Vec<Vec<f64>>,
}

impl Layout {
    /// Also adds what the `methods` need to the `sampling`.
    pub fn new(formulas: usize, methods: &[Method], sampling: &mut Sampling) -> Self {
        let mut own_values = Vec::new();
        for Method { name, smoothness, stencil } in methods {
            if let (Smoothness::PathsLeap, Some(stencil)) = (smoothness, stencil) {
                sampling.inputs.push(stencil.input(name));
                own_values.push(stencil.value);
            } else {
                sampling.sensitivities.push(name.clone());
            }
        }
        let mut layout =
            Self { formulas, slopes: Vec::new(), columns: Vec::new(), variants: vec![own_values] };
        layout.add_columns(vec![Term::of_output(0)]);

        let mut sensitivity = 0;
        let mut input = 0;
        for Method { smoothness, stencil, .. } in methods {
            let Some(stencil) = stencil else {
                sensitivity += 1;
                let column = layout.add_columns(vec![Term::of_output(sensitivity * formulas)]);
                layout.slopes.push(Slope::Pathwise { column });
                continue;
            };
            let mut terms = Vec::new();
            for point in stencil.points() {
                terms.push(if point.value == stencil.value {
                    Term::of_output(0)
                } else if *smoothness == Smoothness::PathsLeap {
                    layout.add_variant(input, point.value)
                } else {
                    sampling.nudges.push(Nudge { sensitivity, by: point.value - stencil.value });
                    Term::of_output(
                        (sampling.sensitivities.len() + sampling.nudges.len()) * formulas,
                    )
                });
            }
            layout.add_differences(stencil, &terms);
            if *smoothness == Smoothness::PathsLeap {
                input += 1;
            } else {
                sensitivity += 1;
            }
        }
        layout
    }

    /// Returns the first formula under it.
    fn add_variant(&mut self, input: usize, value: f64) -> Term {
        let mut values = self.variants[0].clone();
        values[input] = value;
        self.variants.push(values);
        Term { variant: self.variants.len() - 1, ..Term::of_output(0) }
    }

    /// Takes the first formula at each of the stencil's points.
    fn add_differences(&mut self, stencil: &Stencil, terms: &[Term]) {
        let mut estimate = Vec::new();
        let mut gauge = Vec::new();
        for (&term, point) in terms.iter().zip(stencil.points()) {
            estimate.push(Term { weight: point.in_estimate, ..term });
            gauge.push(Term { weight: point.in_gauge, ..term });
        }
        let column = self.add_columns(estimate);
        let gauge = self.add_columns(gauge);
        self.slopes.push(Slope::Differenced { column, gauge, width: stencil.width() });
    }

    /// Adds a column for each formula, given the `terms` for the first, and returns the first's position.
    fn add_columns(&mut self, terms: Vec<Term>) -> usize {
        let first = self.columns.len();
        for formula in 0..self.formulas {
            let shifted = |term: &Term| Term { output: term.output + formula, ..*term };
            self.columns.push(Column {
                terms: terms.iter().map(shifted).collect(),
                formula,
                centre: 0.0,
            });
        }
        first
    }
}

impl Term {
    fn of_output(output: usize) -> Self {
        Self { variant: 0, output, weight: 1.0 }
    }
}

impl Column {
    #[inline(always)]
    pub fn on_fine_grid(&self, sample: &Sample) -> Samples {
        self.combine(|term| sample.fine(term.variant, term.output))
    }

    /// Below the coarsest grid, it is its centre.
    #[inline(always)]
    pub fn on_coarse_grid(&self, sample: &Sample) -> Samples {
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
