//! Why a model was refused.

use roughfit_path::Advice;

const FORECAST_INSTEAD: Advice = Advice::new("to forecast one series, give {horizon}");
const DROP_TIMES: Advice = Advice::new("resample them, or read them with {time=none}");
const NAME_CHANNEL: Advice = Advice::new("name the channel to forecast with {channel}");
const SHORTEN: Advice = Advice::new("shorten {horizon} or {window}");
const HORIZON_RANGE: Advice = Advice::new("{horizon} must be from 1 to 50,000");
const WINDOW_RANGE: Advice = Advice::new("{window} must be from 2 to 100,000");
const MODEL_NAMES: Advice = Advice::new("{model} must be auto, signature, log-signature or kernel");

/// An option that only some kinds of model take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the field of `ModelOptions` with its name")]
pub enum ModelOption {
    Depth,
    Transforms,
    LeastSquares,
    Bandwidth,
}

impl ModelOption {
    fn need(self) -> Advice {
        Advice::new(match self {
            Self::Depth => "{depth} needs a signature model",
            Self::Transforms => "{transforms} needs a signature or a kernel model",
            Self::LeastSquares => "{least_squares} needs a signature model",
            Self::Bandwidth => "{bandwidth} needs a kernel model",
        })
    }
}

/// Why a model was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Error {
    #[error(transparent)]
    Path(#[from] roughfit_path::Error),
    #[error(transparent)]
    Signature(#[from] roughfit_signature::Error),
    #[error(transparent)]
    Regression(#[from] roughfit_regression::Error),
    #[error(transparent)]
    Kernel(#[from] roughfit_kernel::Error),
    #[error(transparent)]
    TooLarge(#[from] roughfit_compute::TooLarge),

    #[error("this is not a roughfit model, or it is damaged: {cause}")]
    Damaged { cause: String },
    #[error(
        "this model has format version {version}, but this roughfit reads up to {known}; upgrade it"
    )]
    Newer { version: u64, known: u64 },

    #[error("{MODEL_NAMES}, not `{name}`")]
    UnknownModel { name: String },
    #[error("{}", option.need())]
    Inapplicable { option: ModelOption },
    #[error("a model needs at least 2 paths, not {paths}; {FORECAST_INSTEAD}")]
    TooFewPaths { paths: usize },
    #[error("a kernel takes at most 10,000 training paths, not {paths}")]
    TooManyKernelPaths { paths: usize },
    #[error("the targets have only one class, `{class}`")]
    OneClass { class: String },
    #[error("path `{id}` has no target")]
    MissingTarget { id: String },
    #[error("the values are so large that their variance overflows")]
    Overflow,
    #[error("path `{id}` has no values in channel `{channel}`")]
    EmptyChannel { id: String, channel: String },

    #[error("the series have no times, but the model was fitted on irregular times")]
    NeedsTimes,
    #[error("the times are uneven, but the model was fitted without times; {DROP_TIMES}")]
    UnevenTimes,
    #[error("the model was fitted on points {} apart, but these are {} apart; {DROP_TIMES}", *fitted as f32, *found as f32)]
    OtherGap { fitted: f64, found: f64 },
    #[error(
        "the gaps in these times hold {absent} points, and only {present} are given; {DROP_TIMES}"
    )]
    MostlyAbsent { absent: f64, present: usize },

    #[error("a forecast takes one series, not {paths}")]
    NotOneSeries { paths: usize },
    #[error("{NAME_CHANNEL}: one of {}", channels.join(", "))]
    WhichChannel { channels: Vec<String> },
    #[error("{HORIZON_RANGE}, not {horizon}")]
    Horizon { horizon: usize },
    #[error("{WINDOW_RANGE}, not {window}")]
    Window { window: usize },
    #[error(
        "fitting and validating needs {needed} usable points, but the series has {found}; {SHORTEN}"
    )]
    TooShortToFit { needed: usize, found: usize },
    #[error(
        "this needs {needed} points, ending where every channel has had a value, but the series \
         has {found}"
    )]
    TooShort { needed: usize, found: usize },
    #[error("this model is not a forecast")]
    NotAForecast,
    #[error("this model is a forecast, which is scored on its own series and takes no targets")]
    IsAForecast,
}

impl Error {
    /// The part of the message that names options, if any does.
    pub fn advice(&self) -> Option<Advice> {
        match self {
            Self::Path(cause) => cause.advice(),
            Self::UnknownModel { .. } => Some(MODEL_NAMES),
            Self::Inapplicable { option } => Some(option.need()),
            Self::TooFewPaths { .. } => Some(FORECAST_INSTEAD),
            Self::UnevenTimes | Self::OtherGap { .. } | Self::MostlyAbsent { .. } => {
                Some(DROP_TIMES)
            }
            Self::WhichChannel { .. } => Some(NAME_CHANNEL),
            Self::Horizon { .. } => Some(HORIZON_RANGE),
            Self::Window { .. } => Some(WINDOW_RANGE),
            Self::TooShortToFit { .. } => Some(SHORTEN),
            _ => None,
        }
    }
}
