//! The tensor logarithm in each basis, and its gradient.

use roughfit_compute::{Number, vectorized};

use crate::algebra::Algebra;
use crate::brackets::Brackets;
use crate::{Basis, Error};

/// The coefficient of `x^n` in `log(1 + x)`.
fn coefficient(n: usize) -> f64 {
    (if n % 2 == 1 { 1.0 } else { -1.0 }) / n as f64
}

#[derive(Debug)]
pub(crate) struct Logarithm {
    pub algebra: Algebra,
    pub basis: Basis,
    /// The tensor indices of the Lyndon words; empty in the expanded basis.
    pub lyndon: Vec<u32>,
    /// Every cut of every Lyndon word into a prefix and a suffix, word after word.
    cuts: Vec<(u32, u32)>,
    pub brackets: Option<Brackets>,
}

impl Logarithm {
    pub fn new(algebra: Algebra, basis: Basis) -> Result<Self, Error> {
        let shape = algebra.shape;
        let lyndon = if basis == Basis::Expanded { Vec::new() } else { shape.lyndon_indices() };
        let (mut cuts, mut word) = (Vec::new(), Vec::new());
        for &index in &lyndon {
            shape.spell(index as usize, &mut word);
            let index = |letters| shape.index_of(letters) as u32;
            cuts.extend((1..word.len()).map(|cut| (index(&word[..cut]), index(&word[cut..]))));
        }
        let brackets =
            (basis == Basis::Brackets).then(|| Brackets::new(shape, &lyndon)).transpose()?;
        Ok(Self { algebra, basis, lyndon, cuts, brackets })
    }

    pub fn width(&self) -> usize {
        if self.basis == Basis::Expanded { self.algebra.size() } else { self.lyndon.len() }
    }

    /// Outside the expanded basis, this reads the top level of `x` at Lyndon words only.
    pub fn apply<'a, N: Number>(&self, x: &[N], scratch: &'a mut Vec<N>) -> &'a [N] {
        let depth = self.algebra.shape.depth();
        let rounds = if self.basis == Basis::Expanded { depth } else { depth - 1 };
        let dense = if rounds == 0 { 0 } else { self.algebra.level(rounds).end };
        scratch.resize(dense + self.lyndon.len(), N::zeroed());
        let (y, out) = scratch.split_at_mut(dense);
        for top in 1..=rounds {
            self.algebra.series_round(y, coefficient(depth + 1 - top), x, top);
        }
        if self.basis == Basis::Expanded {
            return y;
        }
        vectorized!(|simd| {
            let (mut cuts, mut level) = (self.cuts.as_slice(), 1);
            for (out, &index) in out.iter_mut().zip(&self.lyndon) {
                level += usize::from(index as usize >= self.algebra.level(level).end);
                let mut sum = x[index as usize];
                for &(prefix, suffix) in &cuts[..level - 1] {
                    sum = x[prefix as usize].mul_add(simd, y[suffix as usize], sum);
                }
                (*out, cuts) = (sum, &cuts[level - 1..]);
            }
        });
        if let Some(brackets) = &self.brackets {
            brackets.solve(out);
        }
        out
    }

    /// The gradient of `<cotangent, log(1 + x)>` with respect to `x`.
    pub fn vjp(&self, x: &[f64], mut cotangent: Vec<f64>) -> Vec<f64> {
        let depth = self.algebra.shape.depth();
        if let Some(brackets) = &self.brackets {
            brackets.solve_transposed(&mut cotangent);
        }
        let mut y_bar = match self.basis {
            Basis::Expanded => cotangent,
            _ => crate::readout::scatter(&self.lyndon, &cotangent, x.len()),
        };
        // `rounds[top]` is the series after the round that reaches level `top`.
        let mut rounds = vec![Vec::new()];
        for top in 1..depth {
            let mut y = rounds[top - 1].clone();
            y.resize(self.algebra.level(top).end, 0.0);
            self.algebra.series_round(&mut y, coefficient(depth + 1 - top), x, top);
            rounds.push(y);
        }
        let mut x_bar = vec![0.0; x.len()];
        for top in (1..=depth).rev() {
            let (y, c) = (&rounds[top - 1], coefficient(depth + 1 - top));
            x_bar.iter_mut().zip(&y_bar).for_each(|(x_bar, y_bar)| *x_bar += c * y_bar);
            let mut earlier = vec![0.0; y.len()];
            self.algebra.add_cross_vjp(top, (x, y), &y_bar, (&mut x_bar, &mut earlier));
            y_bar = earlier;
        }
        x_bar
    }
}
