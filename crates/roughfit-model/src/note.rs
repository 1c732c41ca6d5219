//! What a model tells of the data that it was given.

use std::fmt;

/// Something in the data that a user may not expect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum Note {
    WildValues { count: usize },
    IgnoredChannels { names: Vec<String> },
    EmptyChannels { paths: usize },
    AbsentPoints { count: usize },
    LateStart { points: usize },
    TimesIgnored,
    UnseenClasses { paths: usize, first: String },
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WildValues { count } => write!(
                f,
                "wild values: {count}; each jumps far further than the training series ordinarily \
                 do, and takes the value before it"
            ),
            Self::IgnoredChannels { names } => {
                write!(
                    f,
                    "ignored channels: {}; they barely vary, and do not help",
                    names.join(", ")
                )
            }
            Self::EmptyChannels { paths } => {
                write!(f, "paths that lack a whole channel: {paths}; it takes its training mean")
            }
            Self::AbsentPoints { count } => {
                write!(
                    f,
                    "points that are absent between the times: {count}; they count as missing"
                )
            }
            Self::LateStart { points } => {
                write!(
                    f,
                    "forecasts start once every channel has had a value, after {points} points"
                )
            }
            Self::TimesIgnored => f.write_str(
                "the times are uneven, but this model's file does not record the times that it was \
                 fitted on, so the points count as evenly spaced; refit it to use them",
            ),
            Self::UnseenClasses { paths, first } => {
                write!(f, "paths of a class that the model never saw, such as `{first}`: {paths}")
            }
        }
    }
}
