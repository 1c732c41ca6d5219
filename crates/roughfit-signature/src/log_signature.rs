//! One log signature, and its bases.

use std::fmt;
use std::str::FromStr;

use crate::signature::filled;
use crate::{Error, PathView, Plan, Real, Shape, Signature};

/// The coordinates of a log signature. The first two agree for two channels up to depth 4, and
/// differ in general.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Basis {
    /// The tensor logarithm read at the Lyndon words. The fastest.
    #[default]
    Words,
    /// The coefficients of the Lyndon words' standard brackets.
    Brackets,
    /// The whole tensor logarithm.
    Expanded,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Words => "words",
            Self::Brackets => "brackets",
            Self::Expanded => "expanded",
        })
    }
}

impl FromStr for Basis {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        [Self::Words, Self::Brackets, Self::Expanded]
            .into_iter()
            .find(|basis| basis.to_string().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownBasis { name: name.to_owned() })
    }
}

/// The logarithm of one path's signature. For batches, see [`Plan`].
///
/// ```
/// use roughfit_signature::{Basis, PathView, log_signature};
///
/// let path = PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?;
/// // The two increments, and the area between the path and its chord.
/// assert_eq!(log_signature(path, 2, Basis::Words)?.values(), [1.0, 2.0, 1.0]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
pub fn log_signature<T: Real>(
    path: PathView<'_, T>,
    depth: usize,
    basis: Basis,
) -> Result<LogSignature<T>, Error> {
    Plan::log_signature(path.channels(), depth, basis)?.apply(path)?.log_signature(0)
}

/// A log signature that knows its shape and basis.
///
/// ```
/// use roughfit_signature::{Basis, LogSignature, Shape};
///
/// let shape = Shape::new(2, 2)?;
/// let right = LogSignature::new(shape, Basis::Brackets, vec![1.0, 0.0, 0.0])?;
/// let up = LogSignature::new(shape, Basis::Brackets, vec![0.0, 2.0, 0.0])?;
/// let corner = right.join(&up)?;
/// assert_eq!(corner.to_basis(Basis::Expanded)?.values(), [1.0, 2.0, 0.0, 1.0, -1.0, 0.0]);
/// assert_eq!(corner.exp()?.values(), [1.0, 2.0, 0.5, 2.0, 0.0, 2.0]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct LogSignature<T = f64> {
    pub(crate) shape: Shape,
    pub(crate) basis: Basis,
    pub(crate) values: Vec<T>,
}

impl<T: Real> LogSignature<T> {
    /// Takes one value for each Lyndon word or, in the expanded basis, for each word.
    pub fn new(shape: Shape, basis: Basis, values: Vec<T>) -> Result<Self, Error> {
        let width = shape.plan(Some(basis))?.width();
        Error::check_values("coefficients", width, &values)?;
        Ok(Self { shape, basis, values })
    }

    /// The channels and depth.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The basis of the values.
    pub fn basis(&self) -> Basis {
        self.basis
    }

    /// The coordinates, by length of word and then lexicographically.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// The same log signature in another basis.
    pub fn to_basis(&self, basis: Basis) -> Result<Self, Error> {
        let target = self.shape.plan(Some(basis))?;
        let values =
            filled(target.width(), |out| self.plan()?.convert_into(&self.values, &target, out))?;
        Ok(Self { shape: self.shape, basis, values })
    }

    /// The signature: `exp(x) = 1 + x + x^2/2 + ...`.
    pub fn exp(&self) -> Result<Signature<T>, Error> {
        let target = self.shape.plan(None)?;
        let values =
            filled(target.width(), |out| self.plan()?.convert_into(&self.values, &target, out))?;
        Ok(Signature { shape: self.shape, values })
    }

    /// The log signature of this path followed by the other: `log(exp(a) exp(b))`.
    pub fn join(&self, other: &Self) -> Result<Self, Error> {
        if self.basis != other.basis {
            return Err(Error::Bases { left: self.basis, right: other.basis });
        }
        self.shape.check_same(other.shape)?;
        let join = |out: &mut [T]| self.plan()?.join_into(&self.values, &other.values, out);
        Ok(Self { values: filled(self.values.len(), join)?, ..*self })
    }

    fn plan(&self) -> Result<Plan, Error> {
        self.shape.plan(Some(self.basis))
    }
}
