//! Maps from paths to paths, and their gradients.

use roughfit_compute::for_each;

use crate::path::check_stamps;
use crate::{Batch, BatchView, Error, Real};

/// A map that exposes to the signature something it would not see. Below, a path has points
/// `x_0, ..., x_n` of `d` channels.
///
/// ```
/// use roughfit_path::{BatchView, Transform};
///
/// let series = BatchView::equal(&[1.0, 2.0], 2, 1)?;
/// let path = series.transform(&[Transform::LeadLag, Transform::BasePoint])?;
/// assert_eq!(path.into_values(), [0.0, 0.0, 1.0, 1.0, 2.0, 1.0, 2.0, 2.0]);
/// # Ok::<(), roughfit_path::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
pub enum Transform {
    /// `(i / n, x_i)`: a first channel that runs from 0 to 1.
    Time,
    /// `(t_i, x_i)`. The stamps are one for each point of the batch, or one list for all paths.
    Stamps(Vec<f64>),
    /// `0, x_0, ..., x_n`, so that the starting value counts.
    BasePoint,
    /// `(x_0, x_0), (x_1, x_0), (x_1, x_1), ...`: `2n + 1` points, the `d` leading channels first.
    /// The area between a channel and its lag is half its quadratic variation.
    LeadLag,
    /// `(0, 0), (x_0, 0), (x_0, 1), ..., (x_n, 1)`: a last channel tells the approach from the path.
    Visibility,
    /// `x_0, x_0 + x_1, ...`
    CumulativeSum,
    /// Each channel times its factor. A single factor applies to all.
    Scale(Vec<f64>),
    /// `2n + 1` points: the first channel (time) moves while the others wait, then they jump.
    Rectilinear,
}

/// Reads a name such as `lead-lag`, or `scale=2` for one factor.
impl std::str::FromStr for Transform {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let factor = name.strip_prefix("scale=").and_then(|factor| factor.parse().ok());
        Ok(match name.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "time" => Self::Time,
            "basepoint" => Self::BasePoint,
            "leadlag" => Self::LeadLag,
            "visibility" => Self::Visibility,
            "cumulativesum" => Self::CumulativeSum,
            "rectilinear" => Self::Rectilinear,
            _ => Self::Scale(vec![
                factor.ok_or_else(|| Error::UnknownTransform { name: name.to_owned() })?,
            ]),
        })
    }
}

/// What a cell of the output holds. Every transform is affine, so this also gives its gradient.
enum Cell {
    Constant(f64),
    /// The input at this index, times a factor.
    Input(usize, f64),
}

impl Transform {
    /// The points and channels of the output, given those of the input.
    pub fn output_shape(&self, points: usize, channels: usize) -> (usize, usize) {
        match self {
            Self::Time | Self::Stamps(_) => (points, channels + 1),
            Self::BasePoint => (points + 1, channels),
            Self::LeadLag => (2 * points - 1, 2 * channels),
            Self::Visibility => (points + 2, channels + 1),
            Self::CumulativeSum | Self::Scale(_) => (points, channels),
            Self::Rectilinear => (2 * points - 1, channels),
        }
    }

    /// Names for the output's channels, given those of the input's.
    pub fn output_names(&self, names: &[String]) -> Vec<String> {
        let plain = names.iter().cloned();
        let marked = |mark: &'static str| names.iter().map(move |name| format!("{name}.{mark}"));
        match self {
            Self::Time | Self::Stamps(_) => {
                let taken = names.iter().any(|name| name == "t");
                [if taken { "clock" } else { "t" }.to_owned()].into_iter().chain(plain).collect()
            }
            Self::LeadLag => marked("lead").chain(marked("lag")).collect(),
            Self::Visibility => plain.chain(["visible".to_owned()]).collect(),
            _ => plain.collect(),
        }
    }

    fn check<T: Real>(&self, batch: BatchView<'_, T>) -> Result<(), Error> {
        match self {
            Self::Stamps(stamps) if batch.iter().all(|path| path.points() == stamps.len()) => {
                check_stamps(stamps, 0)
            }
            Self::Stamps(stamps) => {
                Error::check_count("time stamps", batch.start(batch.len()), stamps.len())?;
                (0..batch.len()).try_for_each(|path| {
                    let start = batch.start(path);
                    check_stamps(&stamps[start..batch.start(path + 1)], start)
                })
            }
            Self::Scale(factors) => {
                if factors.len() != 1 {
                    Error::check_count("scale factors", batch.channels(), factors.len())?;
                }
                factors.iter().find(|factor| !factor.is_finite()).map_or(Ok(()), |&value| {
                    Err(Error::Setting { setting: "a scale factor", allowed: "finite", value })
                })
            }
            _ => Ok(()),
        }
    }

    /// Visits the output cells of one path of `batch`, by index. A cumulative sum comes after.
    fn cells<T: Real>(&self, batch: BatchView<'_, T>, path: usize, visit: impl FnMut(usize, Cell)) {
        let (points, d) = (batch.path(path).points(), batch.channels());
        let shape = self.output_shape(points, d);
        let input = |point: usize, channel: usize| Cell::Input(point * d + channel, 1.0);
        let timed = |point, channel, time| match channel {
            0 => Cell::Constant(time),
            _ => input(point, channel - 1),
        };
        match self {
            Self::Time => {
                let last = (points - 1).max(1) as f64;
                grid(shape, visit, |i, c| timed(i, c, i as f64 / last));
            }
            Self::Stamps(stamps) => {
                let start = if stamps.len() == points { 0 } else { batch.start(path) };
                grid(shape, visit, |i, c| timed(i, c, stamps[start + i]));
            }
            Self::BasePoint => {
                grid(
                    shape,
                    visit,
                    |i, c| if i == 0 { Cell::Constant(0.0) } else { input(i - 1, c) },
                )
            }
            Self::LeadLag => grid(shape, visit, |i, c| match c.checked_sub(d) {
                None => input(i.div_ceil(2), c),
                Some(lagged) => input(i / 2, lagged),
            }),
            Self::Visibility => grid(shape, visit, |i, c| match i {
                _ if c == d => Cell::Constant(f64::from(i >= 2)),
                0 => Cell::Constant(0.0),
                _ => input(i.saturating_sub(2), c),
            }),
            Self::CumulativeSum => grid(shape, visit, input),
            Self::Scale(factors) => {
                grid(shape, visit, |i, c| Cell::Input(i * d + c, factors[c.min(factors.len() - 1)]))
            }
            Self::Rectilinear => {
                grid(shape, visit, |i, c| input(if c == 0 { i.div_ceil(2) } else { i / 2 }, c))
            }
        }
    }

    fn apply<T: Real>(&self, batch: BatchView<'_, T>) -> Result<Batch<T>, Error> {
        self.check(batch)?;
        let points = batch.iter().map(|path| self.output_shape(path.points(), 1).0);
        let mut output = Batch::zeros(points, self.output_shape(1, batch.channels()).1)?;
        let cycles = CYCLES_PER_CELL * output.view().values().len() as f64;
        for_each(output.paths_mut().enumerate(), cycles, |(): &mut (), (path, out)| {
            let input = batch.path(path).values();
            self.cells(batch, path, |index, cell| {
                out[index] = T::from_f64(match cell {
                    Cell::Constant(value) => value,
                    Cell::Input(source, factor) => factor * input[source].to_f64(),
                });
            });
            if *self == Self::CumulativeSum {
                accumulate(out.chunks_exact_mut(batch.channels()));
            }
            Ok::<_, Error>(())
        })?;
        if matches!(self, Self::CumulativeSum | Self::Scale(_) | Self::Stamps(_)) {
            output.view().check_finite()?;
        }
        Ok(output)
    }

    fn vjp<T: Real>(
        &self,
        batch: BatchView<'_, T>,
        cotangent: BatchView<'_, T>,
    ) -> Result<Batch<T>, Error> {
        self.check(batch)?;
        Error::check_count("paths in the cotangent", batch.len(), cotangent.len())?;
        let mut gradient = Batch::<T>::zeros(batch.iter().map(|p| p.points()), batch.channels())?;
        let cycles = CYCLES_PER_CELL * cotangent.values().len() as f64;
        for_each(gradient.paths_mut().enumerate(), cycles, |(): &mut (), (path, out)| {
            let (points, channels) = self.output_shape(batch.path(path).points(), batch.channels());
            let weights = cotangent.path(path);
            Error::check_count("channels in the cotangent", channels, weights.channels())?;
            Error::check_count("points in a path of the cotangent", points, weights.points())?;
            self.cells(batch, path, |index, cell| {
                if let Cell::Input(source, factor) = cell {
                    let term = factor * weights.values()[index].to_f64();
                    out[source] = T::from_f64(out[source].to_f64() + term);
                }
            });
            if *self == Self::CumulativeSum {
                accumulate(out.chunks_exact_mut(channels).rev());
            }
            Ok::<_, Error>(())
        })?;
        Ok(gradient)
    }
}

const CYCLES_PER_CELL: f64 = 4.0;

#[inline(always)]
fn grid(
    (points, channels): (usize, usize),
    mut visit: impl FnMut(usize, Cell),
    cell: impl Fn(usize, usize) -> Cell,
) {
    for point in 0..points {
        for channel in 0..channels {
            visit(point * channels + channel, cell(point, channel));
        }
    }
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
    /// Applies the transforms to every path, first to last.
    pub fn transform(&self, transforms: &[Transform]) -> Result<Batch<T>, Error> {
        self.check_finite()?;
        let Some((first, rest)) = transforms.split_first() else { return Ok(self.to_batch()) };
        rest.iter().try_fold(first.apply(*self)?, |batch, next| next.apply(batch.view()))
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
        cotangent.check_finite()?;
        let gradient = match transforms {
            // Scaling by one checks the cotangent's shape.
            [] => Transform::Scale(vec![1.0]).vjp(*self, cotangent)?,
            [only] => only.vjp(*self, cotangent)?,
            [first, rest @ ..] => {
                let inner = first.apply(*self)?.view().transform_vjp(rest, cotangent)?;
                first.vjp(*self, inner.view())?
            }
        };
        gradient.view().check_finite()?;
        Ok(gradient)
    }
}
