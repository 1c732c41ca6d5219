//! What can be wrong with paths.

use roughfit_compute::TooLarge;

/// Why paths were refused. Paths, points and channels are counted from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error("a path needs at least one channel")]
    NoChannels,
    #[error("path {path} has no points")]
    NoPoints { path: usize },
    #[error("{values} values do not divide into {unit} of {size} values each")]
    Indivisible { values: usize, unit: &'static str, size: usize },
    #[error("offsets must rise from 0 to the number of points, {points}")]
    Offsets { points: usize },
    #[error("path {path} holds {value} at point {point}, channel {channel}")]
    NonFinite { path: usize, point: usize, channel: usize, value: f64 },
    #[error("expected {expected} {what}, found {found}")]
    Mismatch { what: &'static str, expected: usize, found: usize },
    #[error("time stamps must be finite and never fall, but stamp {index} is {stamp}")]
    Stamp { index: usize, stamp: f64 },
    #[error("the interval [{from}, {to}] does not lie in the path's span [{start}, {end}]")]
    Interval { from: f64, to: f64, start: f64, end: f64 },
    #[error("{setting} must be {allowed}, not {value}")]
    Setting { setting: &'static str, allowed: &'static str, value: f64 },
    #[error("a window of {window} points does not fit path {path}, which has {points}")]
    WindowTooLong { window: usize, path: usize, points: usize },
    #[error(
        "`{name}` is not a transform; use time, base-point, lead-lag, visibility, cumulative-sum, \
         rectilinear or scale=FACTOR"
    )]
    UnknownTransform { name: String },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

impl Error {
    /// Refuses a `setting` whose `value` is not as `allowed`.
    pub fn require(
        ok: bool,
        setting: &'static str,
        allowed: &'static str,
        value: f64,
    ) -> Result<(), Self> {
        if ok { Ok(()) } else { Err(Self::Setting { setting, allowed, value }) }
    }

    /// Checks that there are `expected` of `what`.
    pub fn check_count(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Mismatch { what, expected, found }) }
    }
}
