//! One signature and its algebra.

use roughfit_compute::{Number, zeroed};

use crate::algebra::Algebra;
use crate::engine::NOT_FINITE;
use crate::{Basis, Error, LogSignature, PathView, Plan, Real, Shape, Word};

/// The signature of one path, truncated at `depth`. For batches, see [`Plan`].
///
/// ```
/// use roughfit_signature::{PathView, signature};
///
/// assert_eq!(signature(PathView::new(&[0.0, 1.0, 3.0], 1)?, 2)?.values(), [3.0, 4.5]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
pub fn signature<T: Real>(path: PathView<'_, T>, depth: usize) -> Result<Signature<T>, Error> {
    let shape = Shape::new(path.channels(), depth)?;
    Ok(Signature { shape, values: Plan::signature(path.channels(), depth)?.apply(path)?.values })
}

/// A truncated tensor with constant term 1: a path's signature, or a mean of signatures.
///
/// ```
/// use roughfit_signature::{PathView, signature};
///
/// let path = PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?;
/// let (first, second) = (signature(path.part(0, 1), 2)?, signature(path.part(1, 2), 2)?);
/// let whole = first.join(&second)?; // Chen's identity
/// assert_eq!(whole, signature(path, 2)?);
/// assert_eq!(whole.join(&second.inverse()?)?, first);
/// assert_eq!(whole.dilate(2.0)?.get(&[0, 1].into())?, 8.0);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Signature<T = f64> {
    pub(crate) shape: Shape,
    pub(crate) values: Vec<T>,
}

/// A new buffer, as `fill` leaves it.
pub(crate) fn filled<T: Real>(
    len: usize,
    fill: impl FnOnce(&mut [T]) -> Result<(), Error>,
) -> Result<Vec<T>, Error> {
    let mut values = zeroed(&[len])?;
    fill(&mut values).map(|()| values)
}

/// Rounds to the stored type, refusing what overflows it.
fn narrow<T: Real>(values: &[f64]) -> Result<Vec<T>, Error> {
    filled(values.len(), |out| f64::write_rows(values, &mut [out]).then_some(()).ok_or(NOT_FINITE))
}

impl<T: Real> Signature<T> {
    /// Takes coefficients by level, then lexicographically, without the leading 1.
    pub fn new(shape: Shape, values: Vec<T>) -> Result<Self, Error> {
        Error::check_values("coefficients", shape.size(), &values)?;
        Ok(Self { shape, values })
    }

    /// The signature of a path that stands still.
    pub fn identity(shape: Shape) -> Result<Self, Error> {
        Ok(Self { shape, values: zeroed(&[shape.size()])? })
    }

    pub(crate) fn rounded(shape: Shape, values: &[f64]) -> Result<Self, Error> {
        Ok(Self { shape, values: narrow(values)? })
    }

    /// The channels and depth.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The coefficients, without the leading 1.
    pub fn values(&self) -> &[T] {
        &self.values
    }

    /// One word's coefficient. The empty word's is 1.
    pub fn get(&self, word: &Word) -> Result<T, Error> {
        if word.letters().is_empty() {
            return Ok(T::from_f64(1.0));
        }
        Ok(self.values[self.shape.index(word)?])
    }

    /// Chen's product, the signature of this path followed by the other:
    /// `(A B)(w) = sum over w = uv of A(u) B(v)`.
    pub fn join(&self, other: &Self) -> Result<Self, Error> {
        self.shape.check_same(other.shape)?;
        let join =
            |out: &mut [T]| self.shape.plan(None)?.join_into(&self.values, &other.values, out);
        Ok(Self { shape: self.shape, values: filled(self.values.len(), join)? })
    }

    /// The gradients of `<cotangent, self.join(other)>` with respect to `self` and `other`.
    pub fn join_vjp(&self, other: &Self, cotangent: &[T]) -> Result<[Vec<T>; 2], Error> {
        self.shape.check_same(other.shape)?;
        Error::check_values("values in the cotangent", self.values.len(), cotangent)?;
        let [left, right, cotangent] = [&self.values[..], &other.values, cotangent].map(T::widen);
        let [left, right] = Algebra::new(self.shape).multiply_vjp(&left, &right, &cotangent);
        Ok([narrow(&left)?, narrow(&right)?])
    }

    /// The signature of the path run backwards: `A A^-1 = 1`.
    pub fn inverse(&self) -> Result<Self, Error> {
        let invert = |out: &mut [T]| self.shape.plan(None)?.invert_into(&self.values, out);
        Ok(Self { shape: self.shape, values: filled(self.values.len(), invert)? })
    }

    /// The signature of the path times `factor`: level `n` is multiplied by `factor^n`.
    pub fn dilate(&self, factor: f64) -> Result<Self, Error> {
        if !factor.is_finite() {
            return Err(Error::setting("the dilation factor", "finite", factor));
        }
        let mut values = T::widen(&self.values).into_owned();
        for level in 1..=self.shape.depth() {
            let power = factor.powi(level as i32);
            values[self.shape.level(level)].iter_mut().for_each(|value| *value *= power);
        }
        Self::rounded(self.shape, &values)
    }

    /// `log(1 + x) = x - x^2/2 + x^3/3 - ...`. Only the expanded basis can hold the logarithm of
    /// a tensor that is no path's signature, such as a mean.
    pub fn log(&self, basis: Basis) -> Result<LogSignature<T>, Error> {
        let (own, target) = (self.shape.plan(None)?, self.shape.plan(Some(basis))?);
        let values = filled(target.width(), |out| own.convert_into(&self.values, &target, out))?;
        Ok(LogSignature { shape: self.shape, basis, values })
    }
}
