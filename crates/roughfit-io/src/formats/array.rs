//! Arrays of paths, in any order of their axes.

use std::borrow::Cow;

use roughfit_compute::first_non_finite;

use crate::assemble::Description;
use crate::dialect::Dialect;
use crate::error::{Error, Problem, Question};
use crate::options::{Options, Purpose};
use crate::reading::Note;
use crate::rows::{Ids, Rows};

const AXES: [&str; 3] = ["path", "point", "channel"];

/// An array of numbers. NaN is missing, and points of NaN that end a path are padding.
///
/// ```
/// use roughfit_io::{Array, Options};
///
/// let mut options = Options::default();
/// options.axes = Some("path,point".to_owned());
/// let array = Array::new(vec![1.0, 2.0, 3.0, f64::NAN], &[2, 2])?;
/// let series = roughfit_io::read_array(array, &options)?.series;
/// assert_eq!(series.paths().path(1).values(), [3.0]);
/// # Ok::<(), roughfit_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Array<'a> {
    pub(crate) values: Cow<'a, [f64]>,
    pub(crate) shape: Vec<usize>,
    /// Whether the first axis varies fastest, as in Fortran.
    pub(crate) is_column_major: bool,
}

#[derive(Clone, Copy)]
struct Axis {
    length: usize,
    stride: usize,
}

/// An array's axes by their meaning. One that it lacks has length 1.
#[derive(Clone, Copy)]
struct Axes {
    paths: Axis,
    points: Axis,
    channels: Axis,
}

impl<'a> Array<'a> {
    /// Takes values in row order.
    pub fn new(values: impl Into<Cow<'a, [f64]>>, shape: &[usize]) -> Result<Self, Error> {
        let values = values.into();
        let size = shape.iter().fold(1_usize, |size, &length| size.saturating_mul(length));
        roughfit_path::Error::check_count("values", size, values.len())?;
        Ok(Self { values, shape: shape.to_vec(), is_column_major: false })
    }

    /// The names of its axes: those given, but for `path` if it is a single path, or the usual ones.
    fn names(&self, options: &Options) -> Vec<String> {
        let dimensions = self.shape.len();
        let usual = if dimensions == 1 { &AXES[1..2] } else { &AXES[3 - dimensions.min(3)..] };
        let Some(given) = &options.axes else {
            return usual.iter().map(|&name| name.to_owned()).collect();
        };
        let mut names: Vec<String> =
            given.split(',').map(|name| name.trim().trim_end_matches('s').to_lowercase()).collect();
        if names.len() == dimensions + 1 && names[0] == "path" {
            names.remove(0);
        }
        names
    }

    fn axes(&self, options: &Options) -> Result<Axes, Problem> {
        let names = self.names(options);
        let positions = AXES.map(|axis| names.iter().position(|name| name == axis));
        let dimensions = self.shape.len();
        if names.len() != dimensions
            || positions.iter().flatten().count() != dimensions
            || positions[1].is_none()
        {
            return Err(Problem::Axes {
                axes: options.axes.clone().unwrap_or(names.join(",")),
                dimensions,
            });
        }
        let [paths, points, channels] = positions.map(|position| {
            let Some(dimension) = position else { return Axis { length: 1, stride: 0 } };
            let faster = if self.is_column_major {
                &self.shape[..dimension]
            } else {
                &self.shape[dimension + 1..]
            };
            Axis { length: self.shape[dimension], stride: faster.iter().product() }
        });
        Ok(Axes { paths, points, channels })
    }

    /// Adds its paths, and tells how many were padded.
    fn add_to(self, axes: Axes, rows: &mut Rows) -> Result<usize, Error> {
        let Axes { paths, points, channels } = axes;
        let has_stride = |axis: Axis, stride: usize| axis.length == 1 || axis.stride == stride;
        let size = points.length * channels.length;
        let is_in_order = has_stride(channels, 1)
            && has_stride(points, channels.length)
            && has_stride(paths, size);
        if is_in_order && first_non_finite(&self.values).is_none() {
            for _ in 0..paths.length {
                let path = rows.new_path(String::new());
                rows.assign(path, points.length);
            }
            if rows.values.is_empty() {
                rows.values = self.values.into_owned();
            } else {
                rows.values.extend_from_slice(&self.values);
            }
            return Ok(0);
        }
        rows.reserve(paths.length * points.length);
        let mut padded = 0;
        for source_path in 0..paths.length {
            let path = rows.new_path(String::new());
            for point in 0..points.length {
                for channel in 0..channels.length {
                    let value = self.values[source_path * paths.stride
                        + point * points.stride
                        + channel * channels.stride];
                    if value.is_infinite() {
                        return Err(roughfit_path::Error::NonFinite {
                            path: path as usize,
                            point,
                            channel,
                            value,
                        }
                        .into());
                    }
                    rows.values.push(value);
                }
            }
            let before = rows.points();
            rows.assign_unpadded(path);
            padded += usize::from(rows.points() - before < points.length);
        }
        Ok(padded)
    }
}

/// The paths of some arrays, one after another.
pub(crate) fn read(
    arrays: Vec<Array<'_>>,
    options: &Options,
) -> Result<(Rows, Description), Error> {
    let Some(first) = arrays.first().filter(|first| !first.values.is_empty()) else {
        return Err(Problem::Empty.into());
    };
    let all_axes = arrays.iter().map(|array| array.axes(options)).collect::<Result<Vec<_>, _>>()?;
    // A fitted model knows its number of channels, and so would show swapped axes.
    let is_for_a_fit =
        matches!(options.purpose, Purpose::Fit | Purpose::Forecast) && options.expected.is_none();
    let has_more_channels = all_axes.iter().all(|axes| axes.channels.length > axes.points.length);
    if is_for_a_fit && has_more_channels && options.axes.is_none() {
        return Err(Question::Axes { shape: first.shape.clone() }.into());
    }
    let dialect = Dialect { axes: Some(first.names(options).join(",")), ..Dialect::default() };
    let mut description =
        Description { channels: options.channels.clone(), dialect, ..Description::default() };

    let mut rows = Rows::new(all_axes[0].channels.length, Ids::Numbered);
    let mut padded = 0;
    for (array, axes) in arrays.into_iter().zip(all_axes) {
        roughfit_path::Error::check_count(
            "channels in each path",
            rows.channels,
            axes.channels.length,
        )?;
        padded += array.add_to(axes, &mut rows)?;
    }
    if padded > 0 {
        description.notes.push(Note::Padded { paths: padded });
    }
    Ok((rows, description))
}
