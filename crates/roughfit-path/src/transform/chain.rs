//! Taking each path through a list of transforms, forwards or back, while it is in cache.

use roughfit_compute::{first_non_finite, for_each};

use super::{Cell, Stage, Transform};
use crate::{Batch, BatchView, Error, Real};

const CYCLES_PER_CELL: f64 = 2.0;

/// Each transform with the shape of its input; then the points and the channels of the output.
fn stages<'a, T: Real>(
    batch: BatchView<'_, T>,
    transforms: &'a [Transform],
) -> Result<(Vec<Stage<'a>>, Vec<usize>, usize), Error> {
    Transform::check_list(transforms)?;
    let mut points: Vec<usize> = batch.iter().map(|path| path.points()).collect();
    let (mut stages, mut channels) = (Vec::new(), batch.channels());
    for transform in transforms {
        stages.push(Stage::new::<T>(transform, &points, channels)?);
        for points in &mut points {
            *points = transform.points_after(*points);
        }
        channels = transform.output_shape(1, channels).1;
    }
    Ok((stages, points, channels))
}

/// Fills each path of `output` from that of `input`, by a `step` for each stage. A step is told
/// the path, and gets a buffer of `size` values to overwrite.
fn pass<'a, T: Real>(
    (input, output): (BatchView<'_, T>, &mut Batch<T>),
    stages: impl ExactSizeIterator<Item = &'a Stage<'a>> + Clone + Sync,
    size: impl Fn(&Stage<'_>, usize) -> usize + Sync,
    step: impl Fn(&Stage<'_>, usize, &[T], &mut [T]) + Sync,
) -> Result<(), Error> {
    let cells = input.values().len() + output.view().values().len();
    let cycles = CYCLES_PER_CELL * (cells * stages.len().max(1)) as f64;
    let result = for_each(
        output.paths_mut().enumerate(),
        cycles,
        |buffers: &mut [Vec<T>; 2], (path, out)| {
            let ([current, next], first) = (buffers, input.path(path).values());
            if stages.len() == 0 {
                out.copy_from_slice(first);
            }
            for (index, stage) in stages.clone().enumerate() {
                let source = if index == 0 { first } else { &current[..] };
                if index + 1 == stages.len() {
                    step(stage, path, source, out);
                } else {
                    next.resize(size(stage, path), T::zeroed());
                    step(stage, path, source, next);
                    std::mem::swap(current, next);
                }
            }
            first_non_finite(first).or_else(|| first_non_finite(out)).map_or(Ok(()), |_| Err(()))
        },
    );
    result.or_else(|()| input.check_finite().and(output.view().check_finite()))
}

/// Replaces each point by the sum of those up to it.
fn accumulate<'a, T: Real>(points: impl Iterator<Item = &'a mut [T]>) {
    let mut sums = Vec::new();
    for point in points {
        sums.resize(point.len(), 0.0);
        for (value, sum) in point.iter_mut().zip(&mut sums) {
            *sum += value.to_f64();
            *value = T::from_f64(*sum);
        }
    }
}

impl<T: Real> BatchView<'_, T> {
    /// Applies up to 16 transforms to every path, first to last. [`Transform`] has an example.
    pub fn transform(&self, transforms: &[Transform]) -> Result<Batch<T>, Error> {
        let (stages, points, channels) = stages(*self, transforms)?;
        let mut output = Batch::zeros(points, channels)?;
        let size = |stage: &Stage<'_>, path| {
            let (points, channels) =
                stage.transform.output_shape(stage.points(path), stage.channels);
            points * channels
        };
        pass((*self, &mut output), stages.iter(), size, |stage, path, input, out| {
            stage.cells(path, |index, cell| {
                out[index] = T::from_f64(match cell {
                    Cell::Constant(value) => value,
                    Cell::Input(source, factor) => factor * input[source].to_f64(),
                });
            });
            if *stage.transform == Transform::CumulativeSum {
                accumulate(out.chunks_exact_mut(stage.channels));
            }
        })?;
        Ok(output)
    }

    /// The gradient of `<cotangent, self.transform(transforms)>` with respect to these points.
    ///
    /// `cotangent` has the shape of the transformed batch, and the result has this one's.
    ///
    /// ```
    /// use roughfit_path::{BatchView, Transform};
    ///
    /// let batch = BatchView::equal(&[7.0, 8.0, 9.0], 3, 1)?;
    /// let ones = BatchView::equal(&[1.0; 3], 3, 1)?;
    /// let gradient = batch.transform_vjp(&[Transform::CumulativeSum], ones)?;
    /// assert_eq!(gradient.into_values(), [3.0, 2.0, 1.0]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn transform_vjp(
        &self,
        transforms: &[Transform],
        cotangent: BatchView<'_, T>,
    ) -> Result<Batch<T>, Error> {
        let (stages, points, channels) = stages(*self, transforms)?;
        Error::check_count("paths in the cotangent", self.len(), cotangent.len())?;
        Error::check_count("channels in the cotangent", channels, cotangent.channels())?;
        for (points, path) in points.into_iter().zip(cotangent.iter()) {
            Error::check_count("points in a path of the cotangent", points, path.points())?;
        }
        let mut gradient = Batch::zeros(self.iter().map(|path| path.points()), self.channels())?;
        let size = |stage: &Stage<'_>, path| stage.points(path) * stage.channels;
        pass(
            (cotangent, &mut gradient),
            stages.iter().rev(),
            size,
            |stage, path, weights, out| {
                out.fill(T::zeroed());
                stage.cells(path, |index, cell| {
                    if let Cell::Input(source, factor) = cell {
                        let term = factor * weights[index].to_f64();
                        out[source] = T::from_f64(out[source].to_f64() + term);
                    }
                });
                if *stage.transform == Transform::CumulativeSum {
                    accumulate(out.chunks_exact_mut(stage.channels).rev());
                }
            },
        )?;
        Ok(gradient)
    }
}
