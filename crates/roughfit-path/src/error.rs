//! What can be wrong with paths.

use roughfit_compute::TooLarge;

use crate::Advice;

const SAY_TASK: Advice =
    Advice::new("say what they are with {task=classification} or {task=regression}");
const MEND_TARGET: Advice = Advice::new("mend it, or give {task=classification}");
const LIST_CHANNEL: Advice =
    Advice::new("if it was read as the id, the time or the target, list it in {channels}");
const DROP_TIMES: Advice =
    Advice::new("give both the same kind of times, or read them with {time=none}");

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
    #[error("only `scale` and `stamps` take numbers, not `{name}`")]
    TransformNumbers { name: String },
    #[error("the array is not in row order; copy it into a `Batch`")]
    NotContiguous,
    #[error("a channel `{name}` is needed, but the channels are: {}; {LIST_CHANNEL}", found.join(", "))]
    NoChannel { name: String, found: Vec<String> },
    #[error("one set of paths has uneven times, and the other has none; {DROP_TIMES}")]
    TimesOnOneSide,
    #[error("one set of paths has dates, and the other counts time in another unit; {DROP_TIMES}")]
    TimeUnits,
    #[error(
        "the paths differ in length and have no times, so a clock from 0 to 1 would tell each \
         window how long its path goes on; give them times, such as the points' numbers"
    )]
    ClockTellsLength,
    #[error("`{name}` is not a task; use classification or regression")]
    UnknownTask { name: String },
    #[error("target {target} is missing")]
    MissingTarget { target: usize },
    #[error("the target `{text}` is not a number")]
    TargetNotNumber { text: String },
    #[error("the targets are {distinct} whole numbers; {SAY_TASK}")]
    WholeTargets { distinct: usize },
    #[error("most targets are numbers or occur once, yet `{text}` is not a number; {MEND_TARGET}")]
    ScatteredTargets { text: String },
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

impl Error {
    /// The part of the message that names options, if any does.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::TimesOnOneSide | Self::TimeUnits => Some(DROP_TIMES),
            Self::NoChannel { .. } => Some(LIST_CHANNEL),
            Self::WholeTargets { .. } => Some(SAY_TASK),
            Self::ScatteredTargets { .. } => Some(MEND_TARGET),
            _ => None,
        }
    }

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
