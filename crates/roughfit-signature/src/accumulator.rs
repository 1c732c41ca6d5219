//! A signature that grows as points arrive.

use roughfit_compute::zeroed;

use crate::algebra::{Algebra, Side};
use crate::{BatchView, Error, PathView, Real, Shape, Signature};

/// This many points at once go faster through the engine.
const BLOCK_POINTS: usize = 64;

/// The signature of the points seen so far, in memory that does not grow with them.
///
/// ```
/// use roughfit_signature::{Accumulator, Shape};
///
/// let mut stream = Accumulator::new(Shape::new(1, 2)?)?;
/// for point in [0.0, 1.0, 3.0] {
///     stream.push(&[point])?;
/// }
/// assert_eq!(stream.signature::<f64>()?.values(), [3.0, 4.5]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Accumulator {
    algebra: Algebra,
    tensor: Vec<f64>,
    last: Vec<f64>,
    points: usize,
    scratch: Vec<f64>,
}

impl Accumulator {
    /// No points yet.
    pub fn new(shape: Shape) -> Result<Self, Error> {
        let (tensor, last) = (zeroed(&[shape.size()])?, zeroed(&[shape.channels()])?);
        Ok(Self { algebra: Algebra::new(shape), tensor, last, points: 0, scratch: Vec::new() })
    }

    /// Appends one or more points, as (point, channel). After an error, nothing has changed.
    pub fn push<T: Real>(&mut self, points: &[T]) -> Result<(), Error> {
        let channels = self.last.len();
        let path = PathView::new(points, channels)?;
        BatchView::from(path).check_finite().map_err(|mut error| {
            if let roughfit_path::Error::NonFinite { point, .. } = &mut error {
                *point += self.points;
            }
            error
        })?;
        let whole = (path.points() >= BLOCK_POINTS).then(|| {
            crate::signature(
                PathView::new(&T::widen(points), channels)?,
                self.algebra.shape.depth(),
            )
        });
        let Some(block) = whole.transpose()? else {
            points.chunks_exact(channels).for_each(|point| self.step_to(point));
            return Ok(());
        };
        self.step_to(path.point(0));
        self.algebra.multiply(&mut self.tensor, block.values());
        self.last.copy_from_slice(&T::widen(path.point(path.points() - 1)));
        self.points += path.points() - 1;
        Ok(())
    }

    fn step_to<T: Real>(&mut self, point: &[T]) {
        if self.points > 0 {
            self.last.iter_mut().zip(point).for_each(|(last, x)| *last = x.to_f64() - *last);
            self.algebra.extend(&mut self.tensor, &self.last, Side::After, &mut self.scratch);
        }
        self.last.iter_mut().zip(point).for_each(|(last, x)| *last = x.to_f64());
        self.points += 1;
    }

    /// The signature so far, in the precision asked for.
    pub fn signature<T: Real>(&self) -> Result<Signature<T>, Error> {
        if self.points == 0 {
            return Err(roughfit_path::Error::NoPoints { path: 0 }.into());
        }
        Signature::rounded(self.algebra.shape, &self.tensor)
    }
}
