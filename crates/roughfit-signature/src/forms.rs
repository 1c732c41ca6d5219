//! The algebra of rows that are already computed: joining, inverting and changing form.

use roughfit_compute::{Lanes, Number, for_each};

use crate::algebra::Algebra;
use crate::engine::NOT_FINITE;
use crate::logarithm::Logarithm;
use crate::plan::Columns;
use crate::readout::Readout;
use crate::{Basis, Error, Plan, Real, Shape};

/// Tensors with more coefficients than this go one at a time.
const MAX_LANE_SIZE: usize = 20_000;
/// A thread holds at most about this many tensors.
const WORKING_TENSORS: usize = 6;

/// A computed signature is a group element to about this share of an identity's terms.
const ANTIPODE_TOLERANCE: f64 = 1e-10;
/// An `f32` one is so to the roundings of as many factors as a word can have.
const STORED_ROUNDINGS: f64 = Shape::MAX_DEPTH as f64;

#[derive(Clone, Copy)]
enum Operation<'a, T> {
    Convert,
    Invert,
    Join(&'a [T]),
}

/// One operation from rows of one form to rows of another.
struct Job<'a, T> {
    operation: Operation<'a, T>,
    algebra: &'a Algebra,
    /// The bases of the rows and of the results; none for signatures.
    bases: [Option<Basis>; 2],
    /// Where Lyndon coordinates must be expanded or solved for.
    tables: Option<&'a Logarithm>,
    readout: &'a Readout,
    widths: [usize; 2],
}

impl Plan {
    /// Chen's identity, row by row: `out = first (x) second`, or for log signatures
    /// `log(exp(first) exp(second))`. All three have shape (rows, width).
    ///
    /// ```
    /// let (plan, mut joined) = (roughfit_signature::Plan::signature(1, 2)?, [0.0; 2]);
    /// plan.join_into(&[1.0, 0.5], &[2.0, 2.0], &mut joined)?;
    /// assert_eq!(joined, [3.0, 4.5]);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn join_into<T: Real>(
        &self,
        first: &[T],
        second: &[T],
        out: &mut [T],
    ) -> Result<(), Error> {
        roughfit_path::Error::check_count("values to join", first.len(), second.len())?;
        self.operate(Operation::Join(second), first, self, out)
    }

    /// The rows of the paths run backwards: `rows (x) out = 1`. Both have shape (rows, width).
    ///
    /// ```
    /// let mut inverse = [0.0; 2];
    /// roughfit_signature::Plan::signature(1, 2)?.invert_into(&[2.0, 2.0], &mut inverse)?;
    /// assert_eq!(inverse, [-2.0, 2.0]);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn invert_into<T: Real>(&self, rows: &[T], out: &mut [T]) -> Result<(), Error> {
        self.operate(Operation::Invert, rows, self, out)
    }

    /// Turns this plan's rows into those of a `target` of the same shape: a logarithm, an
    /// exponential or a change of basis.
    ///
    /// ```
    /// use roughfit_signature::{Basis, Plan};
    ///
    /// let (logs, mut signature) = (Plan::log_signature(2, 2, Basis::Words)?, [0.0; 6]);
    /// logs.convert_into(&[1.0, 2.0, 1.0], &Plan::signature(2, 2)?, &mut signature)?;
    /// assert_eq!(signature, [1.0, 2.0, 0.5, 2.0, 0.0, 2.0]);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn convert_into<T: Real>(
        &self,
        rows: &[T],
        target: &Self,
        out: &mut [T],
    ) -> Result<(), Error> {
        self.operate(Operation::Convert, rows, target, out)
    }

    fn form(&self) -> Result<(Shape, Option<Basis>), Error> {
        match self.columns {
            Columns::Signature(shape) => Ok((shape, None)),
            Columns::Log(shape, basis) => Ok((shape, Some(basis))),
            Columns::Words(_) => Err(Error::Rows { wanted: "signatures or log signatures" }),
        }
    }

    fn operate<T: Real>(
        &self,
        operation: Operation<'_, T>,
        rows: &[T],
        target: &Self,
        out: &mut [T],
    ) -> Result<(), Error> {
        let ((shape, from), (other, to)) = (self.form()?, target.form()?);
        shape.check_same(other)?;
        let (count, widths) = (rows.len().div_ceil(self.width()), [self.width(), target.width()]);
        roughfit_path::Error::check_count("coefficients", count * widths[0], rows.len())?;
        roughfit_path::Error::check_count("output values", count * widths[1], out.len())?;
        self.check_room(count, WORKING_TENSORS)?;
        let is_lyndon = |basis| matches!(basis, Some(Basis::Words | Basis::Brackets));
        let brackets = (is_lyndon(from) || (from.is_some() && is_lyndon(to)))
            .then(|| shape.plan(Some(Basis::Brackets)))
            .transpose()?;
        let job = Job {
            operation,
            algebra: self.engine.tensor(),
            bases: [from, to],
            tables: brackets.as_ref().and_then(|plan| plan.engine.readout.logarithm()),
            readout: &target.engine.readout,
            widths,
        };
        // Products of whole tensors fill the vectors by themselves, once rows are long enough.
        let is_dense = from.is_none() && to.is_none() && shape.channels() >= 4;
        let result = if is_dense || count < 4 || shape.size() > MAX_LANE_SIZE {
            job.run::<f64>(rows, out)
        } else {
            job.run::<Lanes>(rows, out)
        };
        result.or_else(|_| {
            Error::check_values("coefficients", rows.len(), rows)?;
            if let Operation::Join(second) = operation {
                Error::check_values("coefficients to join", rows.len(), second)?;
            }
            let row = roughfit_compute::first_non_finite(out).unwrap_or(0) / widths[1];
            Err(Error::Overflow { path: row })
        })
    }
}

impl<T: Real> Job<'_, T> {
    fn run<N: Number>(&self, rows: &[T], out: &mut [T]) -> Result<(), Error> {
        let ([width, out_width], shape) = (self.widths, self.algebra.shape);
        let cycles = (rows.len() / width * shape.size() * shape.depth()) as f64;
        let tasks = out.chunks_mut(N::WIDTH * out_width).enumerate();
        for_each(tasks, cycles, |[own, other, spare]: &mut [Vec<N>; 3], (task, out)| {
            let read = |rows: &[T], values: &mut Vec<N>| {
                let rows = rows[task * N::WIDTH * width..].chunks(width).take(N::WIDTH);
                values.resize(width, N::zeroed());
                N::read_rows(rows, values)
            };
            let mut finite = read(rows, own);
            let results = match (self.operation, self.bases) {
                (Operation::Convert, [Some(from), Some(to)]) => {
                    self.rebase(own, from, to, spare);
                    &own[..]
                }
                (Operation::Invert, [Some(_), _]) => {
                    for value in own.iter_mut() {
                        *value = N::from_fn(|lane| 0.0 - value.lane(lane));
                    }
                    &own[..]
                }
                (operation, _) => {
                    self.exponentiate(own, spare);
                    match operation {
                        Operation::Convert => {}
                        Operation::Invert => {
                            self.algebra.inverse(
                                own,
                                ANTIPODE_TOLERANCE.max(STORED_ROUNDINGS * T::EPSILON),
                                spare,
                            );
                            std::mem::swap(own, spare);
                        }
                        Operation::Join(second) => {
                            finite &= read(second, other);
                            self.exponentiate(other, spare);
                            self.algebra.multiply(own, other);
                        }
                    }
                    self.readout.apply(own, spare)
                }
            };
            let mut targets: [&mut [T]; roughfit_compute::LANES] = Default::default();
            targets.iter_mut().zip(out.chunks_mut(out_width)).for_each(|(slot, row)| *slot = row);
            finite &= N::write_rows(results, &mut targets[..N::WIDTH]);
            if finite { Ok(()) } else { Err(NOT_FINITE) }
        })
    }

    /// Turns a row into a signature, if it is not one.
    fn exponentiate<N: Number>(&self, values: &mut Vec<N>, spare: &mut Vec<N>) {
        if let Some(basis) = self.bases[0] {
            self.rebase(values, basis, Basis::Expanded, spare);
            self.algebra.exp(values, spare);
            std::mem::swap(values, spare);
        }
    }

    fn rebase<N: Number>(&self, values: &mut Vec<N>, from: Basis, to: Basis, spare: &mut Vec<N>) {
        let Some(Logarithm { lyndon, brackets: Some(brackets), .. }) = self.tables else { return };
        let mut basis = from;
        while basis != to {
            basis = match basis {
                Basis::Expanded => {
                    spare.clear();
                    spare.extend(lyndon.iter().map(|&index| values[index as usize]));
                    std::mem::swap(values, spare);
                    Basis::Words
                }
                Basis::Words => {
                    brackets.solve(values);
                    Basis::Brackets
                }
                Basis::Brackets => {
                    brackets.expand(values, self.algebra.size(), spare);
                    std::mem::swap(values, spare);
                    Basis::Expanded
                }
            };
        }
    }
}
