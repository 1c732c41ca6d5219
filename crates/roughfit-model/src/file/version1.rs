//! Model format 1, and its migration to format 2.
//!
//! Format 1 left some numbers to the code that read it. They are written out here as version 0.1.0
//! had them, and must never follow the numbers by which fits are now made.

use serde::Deserialize;

use super::schema::{self, Channels};
use crate::error::Error;

const KERNEL_TOLERANCE: f64 = 1e-7;
const MAX_CHANNELS: usize = 96;
const DYADIC_GROUP: usize = 12;
const LAGS: usize = 128;
const LAGS_OF_OTHERS: usize = 16;
const SPAN_LENGTHS: i32 = 6;
const SPAN_DEPTH: usize = 2;
/// Channels entered spans in groups of so many, or one by one if there were more than a few.
const SPAN_GROUP: usize = 4;
const FEW_CHANNELS: usize = 12;

/// The depth of the dyadic signatures of a group of so many channels.
fn dyadic_depth(channels: usize) -> usize {
    match channels {
        ..=1 => 4,
        2..=5 => 3,
        6.. => 2,
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    /// The id, time and target columns.
    columns: [Option<String>; 3],
    channels: Vec<String>,
    classes: Vec<String>,
    training: Training,
    features: Features,
    linear: Linear,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Training {
    description: String,
    rows: usize,
    features: usize,
    penalty: Option<f64>,
    baseline: f64,
    leading: Vec<(String, f64)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Linear {
    coefficients: Vec<f64>,
    intercepts: Vec<f64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
enum Features {
    Signature {
        preparation: Preparation,
        depth: usize,
        log: bool,
    },
    Kernel {
        preparation: Preparation,
        scaling: [Transform; 1],
        bandwidth: Option<f64>,
        paths: Vec<Vec<f64>>,
    },
    Recipe(Recipe),
    Recent {
        forecast: Forecast,
        target: usize,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Preparation {
    transforms: Vec<Transform>,
    /// Whether a time transform that comes first takes the series' own times.
    stamps: bool,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Transform {
    Named(String),
    Scale { scale: Vec<f64> },
    Stamps { stamps: Vec<f64> },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Recipe {
    /// The mean and the standard deviation of each channel.
    moments: Vec<[f64; 2]>,
    gap: Option<f64>,
    length: f64,
    parts: usize,
    levels: usize,
    /// Both formats spell them alike.
    banks: Vec<schema::Bank>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Forecast {
    /// The name of the channel at `target`.
    #[serde(rename = "channel")]
    _channel: String,
    horizon: usize,
    window: usize,
}

/// `0..count` in nearly equal runs of at most `most`.
fn runs(count: usize, most: usize) -> Vec<Channels> {
    let runs = count.div_ceil(most.max(1));
    (0..runs)
        .map(|run| Channels { start: run * count / runs, end: (run + 1) * count / runs })
        .collect()
}

impl Model {
    pub fn migrate(self) -> Result<schema::Model, Error> {
        let Self { columns: [id, time, target], channels, classes, training, features, linear } =
            self;
        if training.features.checked_mul(linear.intercepts.len()) != Some(linear.coefficients.len())
        {
            return Err(Error::Damaged {
                cause: "its coefficients do not fit the rest".to_owned(),
            });
        }
        let is_irregular = match &features {
            Features::Signature { preparation, .. } | Features::Kernel { preparation, .. } => {
                preparation.stamps
            }
            Features::Recipe(recipe) => recipe.gap.is_some(),
            Features::Recent { .. } => false,
        };
        // Channels without names were called `x1`, `x2` and so on.
        let named = !channels.iter().zip(1..).all(|(name, number)| *name == format!("x{number}"));
        let leading =
            training.leading.into_iter().map(|(name, size)| schema::Effect { name, size });
        Ok(schema::Model {
            columns: schema::Columns { id, time, target },
            features: features.migrate(channels.len()),
            channels,
            named,
            dated: false,
            classes,
            spacing: if is_irregular {
                schema::Spacing::Irregular
            } else {
                schema::Spacing::Unknown
            },
            fallbacks: None,
            ignored_channels: Vec::new(),
            spikes: None,
            ranges: Vec::new(),
            coefficients: linear.coefficients,
            intercepts: linear.intercepts,
            training: schema::Training {
                description: training.description,
                rows: training.rows,
                penalty: training.penalty,
                baseline: training.baseline,
                leading: leading.collect(),
            },
        })
    }
}

impl Features {
    fn migrate(self, channels: usize) -> schema::Features {
        match self {
            Self::Signature { preparation, depth, log } => {
                schema::Features::Signature(schema::Signature {
                    preparation: preparation.migrate(channels),
                    terms: if log {
                        schema::Terms::LogSignature { depth }
                    } else {
                        schema::Terms::Signature { depth }
                    },
                })
            }
            Self::Kernel { preparation, scaling: [scaling], bandwidth, mut paths } => {
                // The paths were kept as they were before scaling.
                let factors = scaling.migrate().numbers;
                for path in &mut paths {
                    for (value, factor) in path.iter_mut().zip(factors.iter().cycle()) {
                        *value *= factor;
                    }
                }
                schema::Features::Kernel(schema::Kernel {
                    preparation: preparation.migrate(channels),
                    factors,
                    largest: None,
                    bandwidth,
                    normalized: true,
                    tolerance: KERNEL_TOLERANCE,
                    paths,
                })
            }
            Self::Recipe(recipe) => schema::Features::Pooled(recipe.migrate(channels)),
            Self::Recent { forecast, target } => {
                schema::Features::Forecast(forecast.migrate(target, channels))
            }
        }
    }
}

impl Preparation {
    fn migrate(self, channels: usize) -> schema::Preparation {
        schema::Preparation {
            origin: vec![0.0; channels],
            transforms: self.transforms.into_iter().map(Transform::migrate).collect(),
            timed_transforms: usize::from(self.stamps),
        }
    }
}

impl Transform {
    fn migrate(self) -> schema::Transform {
        match self {
            Self::Named(name) => schema::Transform { name, numbers: Vec::new() },
            Self::Scale { scale } => schema::Transform { name: "scale".to_owned(), numbers: scale },
            Self::Stamps { stamps } => {
                schema::Transform { name: "stamps".to_owned(), numbers: stamps }
            }
        }
    }
}

impl Recipe {
    fn migrate(self, channels: usize) -> schema::Pooled {
        let merged = runs(channels, channels.div_ceil(MAX_CHANNELS));
        let dyadic = |channels: Channels| {
            let depth = dyadic_depth(channels.end - channels.start);
            schema::Dyadic { channels, depth, levels: self.levels }
        };
        let groups = if self.levels > 0 { runs(merged.len(), DYADIC_GROUP) } else { Vec::new() };
        schema::Pooled {
            means: self.moments.iter().map(|&[mean, _]| mean).collect(),
            deviations: self.moments.iter().map(|&[_, deviation]| deviation).collect(),
            dyadic: groups.into_iter().map(dyadic).collect(),
            merged,
            gap: self.gap,
            length: self.length,
            parts: self.parts,
            banks: self.banks,
        }
    }
}

impl Forecast {
    fn migrate(self, target: usize, channels: usize) -> schema::Forecast {
        let Self { horizon, window, .. } = self;
        let lags = |channel: usize| {
            let most =
                if channel == target { LAGS } else { (LAGS / channels).clamp(1, LAGS_OF_OTHERS) };
            most.min(window.saturating_sub(1))
        };
        // Lengths rise geometrically from 2, which is left out, to the window.
        let ratio = (window.max(2) as f64 / 2.0).powf(1.0 / f64::from(SPAN_LENGTHS - 1));
        let mut lengths: Vec<usize> =
            (0..SPAN_LENGTHS).map(|step| (2.0 * ratio.powi(step)).round() as usize).collect();
        lengths.dedup();
        let group = if channels > FEW_CHANNELS { 1 } else { SPAN_GROUP };
        let mut spans = Vec::new();
        for &points in &lengths[1..] {
            spans.extend(runs(channels, group).into_iter().map(|channels| schema::Span {
                channels,
                points,
                depth: SPAN_DEPTH,
            }));
        }
        schema::Forecast {
            target,
            horizon,
            window,
            pace: None,
            break_limits: Vec::new(),
            lags: (0..channels).map(lags).collect(),
            spans,
        }
    }
}
