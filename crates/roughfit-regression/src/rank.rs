//! Finding the rank whatever the columns' units, and the shortest solution in those units.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::qr::col_pivoting::factor::{qr_in_place, qr_in_place_scratch};
use faer::prelude::*;
use faer::{Conj, Mat, MatRef, Par};

use crate::centered::{CONSTANT, Centered};
use crate::{Error, dense, householder};

/// A column depends on others if they leave less than this share of it. Exactly redundant
/// signature features leave about 1e-13, and a degree-10 polynomial design about 1e-9.
pub(crate) const DEPENDENT: f64 = 1e-11;

/// A largest independent set of columns, each divided by its scale, in triangular form.
pub(crate) struct Basis {
    /// All columns, the independent ones first.
    pub order: Vec<usize>,
    pub scales: Vec<f64>,
    /// The rows of the factor that count, in the columns' `order`.
    r: Mat<f64>,
    /// The targets' components along those rows, and the length of the rest.
    y: Mat<f64>,
    pub residuals: Vec<f64>,
    /// The length of each row of the triangle's inverse.
    pub sensitivities: Vec<f64>,
    /// What the independent columns leave of each other one.
    leftovers: Vec<f64>,
}

impl Basis {
    /// Takes the matrices out of `problem`. A column depends on others if they leave less than the
    /// share `dependent` of it.
    pub fn find(problem: &mut Centered, dependent: f64) -> Result<Self, Error> {
        let lengths = problem.clear_constants()?;
        // A column with a large offset carries rounding errors of that offset's size.
        let scale = |(length, mean): (&f64, &f64)| {
            let scale = length.max(CONSTANT / DEPENDENT * mean.abs() * problem.intercept_norm);
            if scale > 0.0 { scale } else { 1.0 }
        };
        let scales: Vec<f64> = lengths.iter().zip(&problem.x_means).map(scale).collect();
        problem.divide(&scales);
        let (mut r, mut y) = (
            std::mem::replace(&mut problem.x, Mat::new()),
            std::mem::replace(&mut problem.y, Mat::new()),
        );
        let (mut order, mut residuals): (Vec<usize>, _) =
            ((0..r.ncols()).collect(), problem.unexplained.clone());

        if problem.triangular && (0..r.ncols()).all(|j| r[(j, j)].abs() > dependent) {
            let sensitivities = dense::inverse_row_norms(r.as_ref());
            if sensitivities.iter().all(|&sensitivity| sensitivity * dependent < 1.0) {
                return Ok(Self {
                    order,
                    scales,
                    r,
                    y,
                    residuals,
                    sensitivities,
                    leftovers: Vec::new(),
                });
            }
        }

        pivot(&mut r, &mut y, &mut order);
        let most = problem.observations - usize::from(problem.intercept_norm > 0.0);
        let diagonal = 0..r.nrows().min(r.ncols()).min(most);
        let rank = diagonal.take_while(|&j| r[(j, j)].abs() > dependent).count();
        let leftovers = r.get(rank.., rank..).col_iter().map(|column| column.norm_l2()).collect();
        for (residual, rest) in residuals.iter_mut().zip(y.get(rank.., ..).col_iter()) {
            *residual = residual.hypot(rest.norm_l2());
        }
        r.truncate(rank, order.len());
        y.truncate(rank, residuals.len());
        let sensitivities = dense::inverse_row_norms(r.get(.., ..rank));
        Ok(Self { order, scales, r, y, residuals, sensitivities, leftovers })
    }

    pub fn rank(&self) -> usize {
        self.r.nrows()
    }

    pub fn triangle(&self) -> MatRef<'_, f64> {
        self.r.get(.., ..self.rank())
    }

    /// For each target, the size of the residual against that of the fit.
    pub fn relative_residuals(&self) -> impl Iterator<Item = f64> {
        self.residuals.iter().zip(self.y.col_iter()).map(|(residual, fit)| residual / fit.norm_l2())
    }

    /// The least-squares coefficients of the scaled columns, as (feature, target), that are
    /// shortest once unscaled.
    pub fn solve(&self) -> Result<Mat<f64>, Error> {
        let rank = self.rank();
        let (mut basic, mut relations) = (self.y.clone(), self.r.get(.., rank..).to_owned());
        dense::solve_upper(self.triangle(), basic.as_mut());
        dense::solve_upper(self.triangle(), relations.as_mut());
        let free = self.shortest(basic.as_ref(), relations.as_ref())?;
        // Whatever the free coefficients are, this keeps the fit.
        basic -= dense::product(relations.as_ref(), free.as_ref())?;
        let mut coefficients = Mat::zeros(self.order.len(), basic.ncols());
        for (&feature, row) in self.order.iter().zip(basic.row_iter().chain(free.row_iter())) {
            coefficients.row_mut(feature).copy_from(row);
        }
        Ok(coefficients)
    }

    /// The dependent columns' coefficients `z` that minimise `|basic - relations z|^2 + |z|^2`
    /// in the caller's units.
    fn shortest(
        &self,
        basic: MatRef<'_, f64>,
        relations: MatRef<'_, f64>,
    ) -> Result<Mat<f64>, Error> {
        let ((rank, free), targets) = (relations.shape(), basic.ncols());
        if rank == 0 || free == 0 {
            return Ok(Mat::zeros(free, targets));
        }
        let scale = |position: usize| self.scales[self.order[position]];
        // Rounding noise in a relation, times a ratio of units, would look like a way to shorten
        // the answer.
        let mut system = Mat::from_fn(rank, free + targets, |i, j| match j.checked_sub(free) {
            Some(target) => basic[(i, target)] / scale(i),
            None if relations[(i, j)].abs()
                <= 4.0 * self.sensitivities[i] * self.leftovers[j].max(1e-14) =>
            {
                0.0
            }
            None => relations[(i, j)] * scale(rank + j) / scale(i),
        });
        let mut z = if free <= (2 * rank).max(500) {
            let mut r =
                Mat::from_fn(free + targets, free + targets, |i, j| f64::from(i == j && i < free));
            householder::absorb(r.as_mut(), system.as_mut(), false);
            let mut z = r.get(..free, free..).to_owned();
            dense::solve_upper(r.get(..free, ..free), z.as_mut());
            z
        } else {
            // With `C` the relations, `z = C^T (I + C C^T)^-1 basic` needs only a small system.
            let (relations, mut weights) =
                (system.get(.., ..free), system.get(.., free..).to_owned());
            let mut r = householder::triangle_of(relations.transpose())?;
            householder::absorb(r.as_mut(), Mat::<f64>::identity(rank, rank).as_mut(), true);
            dense::solve_normal(r.as_ref(), weights.as_mut());
            dense::product(relations.transpose(), weights.as_ref())?
        };
        z.row_iter_mut()
            .enumerate()
            .for_each(|(j, row)| row.iter_mut().for_each(|z| *z *= scale(rank + j)));
        Ok(z)
    }
}

/// Replaces `a` by the factor of its QR decomposition with column pivoting, and `y` by `Q^T y`.
fn pivot(a: &mut Mat<f64>, y: &mut Mat<f64>, order: &mut [usize]) {
    use faer::linalg::householder::{
        apply_block_householder_sequence_transpose_on_the_left_in_place_scratch as apply_scratch,
        apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as apply,
    };
    // faer divides by the largest column's length.
    if a.norm_max() == 0.0 {
        return;
    }
    let ((rows, columns), size) = (a.shape(), a.nrows().min(a.ncols()));
    let (mut reflectors, mut inverse_order) = (Mat::zeros(1, size), vec![0; columns]);
    let scratch = qr_in_place_scratch::<usize, f64>(rows, columns, 1, Par::Seq, default());
    let mut buffer = MemBuffer::new(scratch.or(apply_scratch::<f64>(rows, 1, y.ncols())));
    let stack = MemStack::new(&mut buffer);
    qr_in_place(
        a.as_mut(),
        reflectors.as_mut(),
        order,
        &mut inverse_order,
        Par::Seq,
        stack,
        default(),
    );
    apply(a.get(.., ..size), reflectors.as_ref(), Conj::No, y.as_mut(), Par::Seq, stack);
    (0..size).for_each(|j| a.col_mut(j).get_mut(j + 1..).fill(0.0));
}
