//! Model format 2. `docs/models.md` says what each field means.
//!
//! It holds every number that gives the coefficients their meaning, and uses no type from outside
//! this file. Nothing here may be renamed or reinterpreted: a change is a new version, with a
//! migration from this one. Log signatures are always those at the Lyndon words.

use serde::{Deserialize, Serialize};

/// Declares the types of the file, none of which takes a field that it does not know.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, rename_all = "snake_case")]
        $item
    )*};
}

stored! {
    pub(super) struct Model {
        pub columns: Columns,
        pub channels: Vec<String>,
        pub named: bool,
        pub dated: bool,
        pub classes: Vec<String>,
        pub spacing: Spacing,
        pub fallbacks: Option<Vec<f64>>,
        pub ignored_channels: Vec<usize>,
        pub spikes: Option<Spikes>,
        pub features: Features,
        pub ranges: Vec<Bounds>,
        pub coefficients: Vec<f64>,
        pub intercepts: Vec<f64>,
        pub training: Training,
    }

    pub(super) struct Columns {
        pub id: Option<String>,
        pub time: Option<String>,
        pub target: Option<String>,
    }

    pub(super) enum Spacing {
        Unknown,
        Untimed,
        Even { gap: f64, rounding: f64 },
        Regular { gap: f64 },
        Irregular,
    }

    pub(super) struct Spikes {
        pub limits: Vec<Option<f64>>,
        pub step_factor: f64,
        pub recent_steps: usize,
    }

    pub(super) struct Bounds {
        pub least: f64,
        pub greatest: f64,
    }

    pub(super) struct Training {
        pub description: String,
        pub rows: usize,
        pub penalty: Option<f64>,
        pub baseline: f64,
        pub leading: Vec<Effect>,
    }

    pub(super) struct Effect {
        pub name: String,
        pub size: f64,
    }

    pub(super) enum Features {
        Signature(Signature),
        Kernel(Kernel),
        Pooled(Pooled),
        Forecast(Forecast),
    }

    pub(super) struct Preparation {
        pub origin: Vec<f64>,
        pub transforms: Vec<Transform>,
        pub timed_transforms: usize,
    }

    pub(super) struct Transform {
        pub name: String,
        pub numbers: Vec<f64>,
    }

    pub(super) struct Signature {
        pub preparation: Preparation,
        pub terms: Terms,
    }

    pub(super) enum Terms {
        Signature { depth: usize },
        LogSignature { depth: usize },
        Words(Vec<Vec<usize>>),
    }

    pub(super) struct Kernel {
        pub preparation: Preparation,
        pub factors: Vec<f64>,
        pub largest: Option<f64>,
        pub bandwidth: Option<f64>,
        pub normalized: bool,
        pub tolerance: f64,
        pub paths: Vec<Vec<f64>>,
    }

    /// Consecutive channels, from `start` up to but not including `end`.
    pub(super) struct Channels {
        pub start: usize,
        pub end: usize,
    }

    pub(super) struct Pooled {
        pub means: Vec<f64>,
        pub deviations: Vec<f64>,
        pub merged: Vec<Channels>,
        pub gap: Option<f64>,
        pub length: f64,
        pub parts: usize,
        pub dyadic: Vec<Dyadic>,
        pub banks: Vec<Bank>,
    }

    pub(super) struct Dyadic {
        pub channels: Channels,
        pub depth: usize,
        pub levels: usize,
    }

    pub(super) struct Bank {
        pub channels: Channels,
        pub run: usize,
        pub points: usize,
        pub lag: usize,
        pub depth: usize,
        pub thresholds: Vec<Vec<f64>>,
    }

    pub(super) struct Forecast {
        pub target: usize,
        pub horizon: usize,
        pub window: usize,
        pub pace: Option<Pace>,
        pub break_limits: Vec<Option<f64>>,
        pub lags: Vec<usize>,
        pub spans: Vec<Span>,
    }

    pub(super) struct Pace {
        pub step: f64,
        pub longest: f64,
    }

    pub(super) struct Span {
        pub channels: Channels,
        pub points: usize,
        pub depth: usize,
    }
}
