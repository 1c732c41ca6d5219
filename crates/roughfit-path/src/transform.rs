//! Maps from paths to paths.

mod chain;

use crate::path::check_stamps;
use crate::{Error, Real};

/// Each transform may double a path, so a list has at most this many.
const MAX_TRANSFORMS: usize = 16;
/// Cells are visited channel by channel within runs of this many points.
const RUN: usize = 256;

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
#[non_exhaustive]
pub enum Transform {
    /// `(i / n, x_i)`: a first channel that runs from 0 to 1. In a [`Series`](crate::Series) with
    /// times, it is the time since each path's first point.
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
    /// The transform with this [name](Self::name) and these [numbers](Self::numbers).
    ///
    /// ```
    /// use roughfit_path::Transform;
    ///
    /// let scale = Transform::named("scale", vec![2.0])?;
    /// assert_eq!((scale.name(), scale.numbers()), ("scale", &[2.0][..]));
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn named(name: &str, numbers: Vec<f64>) -> Result<Self, Error> {
        match name {
            "scale" if !numbers.is_empty() => Ok(Self::Scale(numbers)),
            "stamps" if !numbers.is_empty() => Ok(Self::Stamps(numbers)),
            _ if numbers.is_empty() => name.parse(),
            _ => Err(Error::TransformNumbers { name: name.to_owned() }),
        }
    }

    /// The name that users type, and that files hold.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Stamps(_) => "stamps",
            Self::BasePoint => "base-point",
            Self::LeadLag => "lead-lag",
            Self::Visibility => "visibility",
            Self::CumulativeSum => "cumulative-sum",
            Self::Scale(_) => "scale",
            Self::Rectilinear => "rectilinear",
        }
    }

    /// Its stamps or factors, if it takes any.
    pub fn numbers(&self) -> &[f64] {
        if let Self::Stamps(numbers) | Self::Scale(numbers) = self { numbers } else { &[] }
    }

    /// The points and channels of the output, given those of the input.
    fn output_shape(&self, points: usize, channels: usize) -> (usize, usize) {
        match self {
            Self::Time | Self::Stamps(_) => (points, channels + 1),
            Self::BasePoint => (points + 1, channels),
            Self::LeadLag => (2 * points - 1, 2 * channels),
            Self::Visibility => (points + 2, channels + 1),
            Self::CumulativeSum | Self::Scale(_) => (points, channels),
            Self::Rectilinear => (2 * points - 1, channels),
        }
    }

    /// The points of the output, given those of the input.
    pub(crate) fn points_after(&self, points: usize) -> usize {
        self.output_shape(points, 1).0
    }

    /// The latest point of the input that a point of the output draws on, or else the first.
    pub(crate) fn source_of(&self, point: usize) -> usize {
        match self {
            Self::Time | Self::Stamps(_) | Self::CumulativeSum | Self::Scale(_) => point,
            Self::BasePoint => point.saturating_sub(1),
            Self::Visibility => point.saturating_sub(2),
            Self::LeadLag | Self::Rectilinear => point.div_ceil(2),
        }
    }

    /// Whether the output's steps depend on the input's levels, and not only on its steps.
    pub(crate) fn reads_levels(&self) -> bool {
        match self {
            Self::BasePoint | Self::Visibility | Self::CumulativeSum => true,
            Self::Time | Self::Stamps(_) | Self::LeadLag | Self::Scale(_) | Self::Rectilinear => {
                false
            }
        }
    }

    /// Names for the channels after some transforms, given those before.
    ///
    /// ```
    /// use roughfit_path::Transform;
    ///
    /// let names = Transform::names_after(&[Transform::LeadLag, Transform::Time], &["x".into()])?;
    /// assert_eq!(names, ["t", "x.lead", "x.lag"]);
    /// # Ok::<(), roughfit_path::Error>(())
    /// ```
    pub fn names_after(transforms: &[Self], names: &[String]) -> Result<Vec<String>, Error> {
        Self::check_list(transforms)?;
        Ok(transforms.iter().fold(names.to_vec(), |names, next| next.output_names(&names)))
    }

    /// The number of channels after some transforms, given that before.
    pub fn channels_after(transforms: &[Self], channels: usize) -> Result<usize, Error> {
        Self::check_list(transforms)?;
        Ok(transforms.iter().fold(channels, |channels, next| next.output_shape(1, channels).1))
    }

    /// Whether a signature would see nothing but the two ends of paths with so many channels,
    /// unless time is added.
    ///
    /// ```
    /// assert!(roughfit_path::Transform::is_time_needed(1));
    /// ```
    pub fn is_time_needed(channels: usize) -> bool {
        channels == 1
    }

    pub(crate) fn check_list(transforms: &[Self]) -> Result<(), Error> {
        let (setting, value) = ("the number of transforms", transforms.len() as f64);
        Error::require(transforms.len() <= MAX_TRANSFORMS, setting, "at most 16", value)
    }

    fn output_names(&self, names: &[String]) -> Vec<String> {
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
}

/// A transform that has been checked against the shape of its input.
struct Stage<'a> {
    transform: &'a Transform,
    /// How many points come before each path, and then how many there are in all.
    starts: Vec<usize>,
    channels: usize,
}

impl<'a> Stage<'a> {
    fn new<T: Real>(
        transform: &'a Transform,
        points: &[usize],
        channels: usize,
    ) -> Result<Self, Error> {
        if let Transform::Stamps(stamps) = transform {
            let merges =
                |pair: &&[f64]| pair[0] < pair[1] && T::from_f64(pair[0]) == T::from_f64(pair[1]);
            if let Some(pair) = stamps.windows(2).find(merges) {
                let allowed =
                    "apart from the one before it in f32 (subtract the first, or use f64)";
                return Err(Error::Setting { setting: "a time stamp", allowed, value: pair[1] });
            }
        }
        let mut starts = vec![0];
        points.iter().for_each(|points| starts.push(starts[starts.len() - 1] + points));
        match transform {
            Transform::Stamps(stamps) if points.iter().all(|&points| points == stamps.len()) => {
                check_stamps(stamps, 0)?;
            }
            Transform::Stamps(stamps) => {
                Error::check_count("time stamps", starts[points.len()], stamps.len())?;
                for ends in starts.windows(2) {
                    check_stamps(&stamps[ends[0]..ends[1]], ends[0])?;
                }
            }
            Transform::Scale(factors) => {
                if factors.len() != 1 {
                    Error::check_count("scale factors", channels, factors.len())?;
                }
                for &factor in factors {
                    Error::require(factor.is_finite(), "a scale factor", "finite", factor)?;
                }
            }
            _ => {}
        }
        Ok(Self { transform, starts, channels })
    }

    fn points(&self, path: usize) -> usize {
        self.starts[path + 1] - self.starts[path]
    }

    /// Visits the output cells of one path, by index. A cumulative sum comes after.
    #[inline(always)]
    fn cells(&self, path: usize, visit: impl FnMut(usize, Cell)) {
        let (points, d) = (self.points(path), self.channels);
        let shape = self.transform.output_shape(points, d);
        let input = |point: usize, channel: usize| Cell::Input(point * d + channel, 1.0);
        let timed = |point, channel, time| match channel {
            0 => Cell::Constant(time),
            _ => input(point, channel - 1),
        };
        match self.transform {
            Transform::Time => {
                let last = (points - 1).max(1) as f64;
                grid(shape, visit, |i, c| timed(i, c, i as f64 / last));
            }
            Transform::Stamps(stamps) => {
                let start = if stamps.len() == points { 0 } else { self.starts[path] };
                grid(shape, visit, |i, c| timed(i, c, stamps[start + i]));
            }
            Transform::BasePoint => grid(shape, visit, |i, c| match i {
                0 => Cell::Constant(0.0),
                _ => input(i - 1, c),
            }),
            Transform::LeadLag => grid(shape, visit, |i, c| match c.checked_sub(d) {
                None => input(i.div_ceil(2), c),
                Some(lagged) => input(i / 2, lagged),
            }),
            Transform::Visibility => grid(shape, visit, |i, c| match i {
                _ if c == d => Cell::Constant(f64::from(i >= 2)),
                0 => Cell::Constant(0.0),
                _ => input(i.saturating_sub(2), c),
            }),
            Transform::CumulativeSum => grid(shape, visit, input),
            Transform::Scale(factors) => {
                grid(shape, visit, |i, c| Cell::Input(i * d + c, factors[c.min(factors.len() - 1)]))
            }
            Transform::Rectilinear => {
                grid(shape, visit, |i, c| input(if c == 0 { i.div_ceil(2) } else { i / 2 }, c))
            }
        }
    }
}

#[inline(always)]
fn grid(
    (points, channels): (usize, usize),
    mut visit: impl FnMut(usize, Cell),
    cell: impl Fn(usize, usize) -> Cell,
) {
    for first in (0..points).step_by(RUN) {
        for channel in 0..channels {
            for point in first..points.min(first + RUN) {
                visit(point * channels + channel, cell(point, channel));
            }
        }
    }
}
