//! Inner products and matrix products, for crates that need no more linear algebra than these.

use fearless_simd::{f64x4, f64x8, prelude::*};

/// `sum of a_i b_i`, over the shorter of the two.
///
/// ```
/// use roughfit_compute::{dot, vectorized};
///
/// assert_eq!(vectorized!(|simd| dot(simd, &[1.0, 2.0], &[3.0, 4.0])), 11.0);
/// ```
#[inline(always)]
pub fn dot<S: Simd>(simd: S, a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<16>(), b[..len].as_chunks::<16>());
    let mut sum = f64x4::splat(simd, 0.0);
    if !a.is_empty() {
        let mut sums = [f64x8::splat(simd, 0.0); 2];
        for (a, b) in a.iter().zip(b) {
            sums[0] =
                f64x8::from_slice(simd, &a[..8]).mul_add(f64x8::from_slice(simd, &b[..8]), sums[0]);
            sums[1] =
                f64x8::from_slice(simd, &a[8..]).mul_add(f64x8::from_slice(simd, &b[8..]), sums[1]);
        }
        let (low, high) = (sums[0] + sums[1]).split();
        sum = low + high;
    }
    let ((a, a_rest), (b, b_rest)) = (a_rest.as_chunks::<4>(), b_rest.as_chunks::<4>());
    for (a, b) in a.iter().zip(b) {
        sum = f64x4::from_slice(simd, a).mul_add(f64x4::from_slice(simd, b), sum);
    }
    a_rest.iter().zip(b_rest).fold(sum.reduce_sum(), |sum, (a, b)| sum + a * b)
}

/// A borrowed factor of a matrix product.
///
/// ```
/// use roughfit_compute::Operand;
///
/// let (a, mut gram) = (Operand::rows(&[1.0, 2.0, 3.0, 4.0], 2), [0.0; 4]);
/// a.transpose().multiply(a, &mut gram);
/// assert_eq!(gram, [10.0, 14.0, 14.0, 20.0]);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Operand<'a> {
    /// Holds every entry that `shape` and `strides` can reach.
    values: &'a [f64],
    shape: [usize; 2],
    strides: [usize; 2],
}

impl<'a> Operand<'a> {
    /// As many whole rows of `columns` values as there are. Panics if `columns` is 0.
    pub fn rows(values: &'a [f64], columns: usize) -> Self {
        Self { values, shape: [values.len() / columns, columns], strides: [columns, 1] }
    }

    /// The same values, with rows and columns swapped.
    pub fn transpose(mut self) -> Self {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    /// Sets `out`, row after row, to `self other`, on the calling thread. Panics unless the
    /// shapes agree.
    #[allow(unsafe_code, reason = "matrixmultiply takes only pointers")]
    pub fn multiply(self, other: Self, out: &mut [f64]) {
        let ([m, k], [inner, n]) = (self.shape, other.shape);
        assert!(k == inner && m.checked_mul(n) == Some(out.len()), "the shapes do not agree");
        let [a, b] = [self.strides, other.strides].map(|strides| strides.map(|s| s as isize));
        let (left, right) = (self.values.as_ptr(), other.values.as_ptr());
        crate::checkpoint();
        // SAFETY: each operand's slice holds all its entries, and `out` has `m` rows of `n`.
        unsafe {
            let out = out.as_mut_ptr();
            matrixmultiply::dgemm(
                m, k, n, 1.0, left, a[0], a[1], right, b[0], b[1], 0.0, out, n as isize, 1,
            );
        }
    }
}
