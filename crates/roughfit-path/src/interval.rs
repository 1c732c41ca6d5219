//! Parts of paths whose ends fall between points.

use roughfit_compute::for_each;

use crate::path::check_stamps;
use crate::{Batch, BatchView, Error, PathView, Real};

/// A point, and a fraction of the segment after it.
type Position = (usize, f64);

/// The points from one position to another.
fn points(from: Position, to: Position) -> usize {
    1 + to.0 - from.0 + usize::from(to.1 > 0.0)
}

impl<T: Real> PathView<'_, T> {
    /// The points of part `index` out of `parts` that span equally many segments, fractions
    /// included. Panics unless `index < parts`.
    ///
    /// ```
    /// let path = roughfit_path::PathView::new(&[0.0, 10.0, 30.0], 1)?;
    /// assert_eq!(path.share(1, 4), [5.0, 10.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn share(&self, index: usize, parts: usize) -> Vec<f64> {
        assert!(index < parts, "there is no part {index} of {parts}");
        let [from, to] = [index, index + 1].map(|cut| {
            let scaled = cut * (self.points() - 1);
            (scaled / parts, (scaled % parts) as f64 / parts as f64)
        });
        let mut part = vec![0.0; points(from, to) * self.channels];
        self.write_span(from, to, &mut part);
        part
    }

    fn write_span(&self, from: Position, to: Position, out: &mut [f64]) {
        let (d, last) = (self.channels, out.len() - self.channels);
        let values = out.iter_mut().zip(&self.values[from.0 * d..]);
        values.for_each(|(out, value)| *out = value.to_f64());
        for (start, (point, fraction)) in [(0, from), (last, to)] {
            if fraction > 0.0 {
                let ends = self.point(point).iter().zip(self.point(point + 1));
                for (out, (a, b)) in out[start..].iter_mut().zip(ends) {
                    *out = a.to_f64() + fraction * (b.to_f64() - a.to_f64());
                }
            }
        }
    }
}

impl<T: Real> BatchView<'_, T> {
    /// The part of each path between two times, where `stamps` gives the times of every path's
    /// points.
    ///
    /// An end between two points is interpolated. Points that share a stamp are a jump, which
    /// belongs to the interval that ends there (or starts the path), so that adjacent intervals
    /// join to the whole.
    ///
    /// ```
    /// use roughfit_path::BatchView;
    ///
    /// let path = BatchView::equal(&[0.0, 10.0, 30.0], 3, 1)?;
    /// assert_eq!(path.between(&[0.0, 1.0, 2.0], 0.5, 1.25)?.into_values(), [5.0, 10.0, 15.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn between(&self, stamps: &[f64], from: f64, to: f64) -> Result<Batch, Error> {
        let check = |points: usize| Error::check_count("time stamps", points, stamps.len());
        self.iter().try_for_each(|path| check(path.points()))?;
        check(stamps.len().max(1))?;
        check_stamps(stamps, 0)?;
        let (start, end) = (stamps[0], stamps[stamps.len() - 1]);
        if !(start <= from && from <= to && to <= end) {
            return Err(Error::Interval { from, to, start, end });
        }
        self.check_finite()?;
        let position = |time: f64| {
            let before = stamps.partition_point(|&stamp| stamp <= time) - 1;
            let gap = stamps.get(before + 1).map_or(1.0, |next| next - stamps[before]);
            (before, (time - stamps[before]) / gap)
        };
        let (from, to) = (if from == start { (0, 0.0) } else { position(from) }, position(to));
        let mut parts = Batch::zeros(self.iter().map(|_| points(from, to)), self.channels())?;
        let cycles = parts.view().values().len() as f64;
        for_each(self.iter().zip(parts.paths_mut()), cycles, |(): &mut (), (path, out)| {
            path.write_span(from, to, out);
            Ok::<_, Error>(())
        })?;
        Ok(parts)
    }
}
