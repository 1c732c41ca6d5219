//! From a model to what its file holds.

use std::ops::Range;

use roughfit_path::TimeUnit;

use super::schema;
use crate::features::kernel::KernelMap;
use crate::features::pooled::PooledMap;
use crate::features::preparation::Preparation;
use crate::features::signature::{SignatureMap, Terms};
use crate::forecaster::Forecaster;
use crate::model::{Features, Model};
use crate::spacing::Spacing;
use crate::training::Training;

pub(super) fn stored(model: &Model) -> schema::Model {
    let columns = model.inputs.columns.clone();
    let spikes = model.cleaning.spikes.as_ref().map(|spikes| schema::Spikes {
        limits: spikes.limits.clone(),
        step_factor: spikes.step_factor,
        recent_steps: spikes.recent_steps,
    });
    let ranges = model
        .ranges
        .0
        .iter()
        .map(|bounds| schema::Bounds { least: bounds.least, greatest: bounds.greatest });
    schema::Model {
        columns: schema::Columns { id: columns.id, time: columns.time, target: columns.target },
        channels: model.inputs.channels.clone(),
        named: model.inputs.are_named,
        dated: model.inputs.unit == TimeUnit::Days,
        classes: model.classes.clone(),
        spacing: match model.inputs.spacing {
            Spacing::Unknown => schema::Spacing::Unknown,
            Spacing::Untimed => schema::Spacing::Untimed,
            Spacing::Even { gap, rounding } => schema::Spacing::Even { gap, rounding },
            Spacing::Regular { gap } => schema::Spacing::Regular { gap },
            Spacing::Irregular => schema::Spacing::Irregular,
        },
        fallbacks: model.fallbacks.clone(),
        ignored_channels: model.cleaning.ignored.clone(),
        spikes,
        features: match &model.features {
            Features::Signature(map) => schema::Features::Signature(signature(map)),
            Features::Kernel(map) => schema::Features::Kernel(kernel(map)),
            Features::Pooled(map) => schema::Features::Pooled(pooled(map)),
            Features::Forecast(forecaster) => schema::Features::Forecast(forecast(forecaster)),
        },
        ranges: ranges.collect(),
        coefficients: model.linear.coefficients().to_vec(),
        intercepts: model.linear.intercepts().to_vec(),
        training: training(&model.training),
    }
}

fn training(training: &Training) -> schema::Training {
    let leading = training
        .leading
        .iter()
        .map(|effect| schema::Effect { name: effect.name.clone(), size: effect.size });
    schema::Training {
        description: training.description.clone(),
        rows: training.rows,
        penalty: training.penalty,
        baseline: training.baseline,
        leading: leading.collect(),
    }
}

fn channels(range: &Range<usize>) -> schema::Channels {
    schema::Channels { start: range.start, end: range.end }
}

fn preparation(preparation: &Preparation) -> schema::Preparation {
    let transforms = preparation.transforms.iter().map(|transform| schema::Transform {
        name: transform.name().to_owned(),
        numbers: transform.numbers().to_vec(),
    });
    schema::Preparation {
        origin: preparation.origin.clone(),
        transforms: transforms.collect(),
        timed_transforms: preparation.timed_transforms,
    }
}

fn signature(map: &SignatureMap) -> schema::Signature {
    let terms = match &map.terms {
        &Terms::Signature { depth } => schema::Terms::Signature { depth },
        &Terms::LogSignature { depth } => schema::Terms::LogSignature { depth },
        Terms::Words(words) => {
            schema::Terms::Words(words.iter().map(|word| word.letters().to_vec()).collect())
        }
    };
    schema::Signature { preparation: preparation(&map.preparation), terms }
}

fn kernel(map: &KernelMap) -> schema::Kernel {
    let paths = map.paths.view().iter().map(|path| path.values().to_vec());
    schema::Kernel {
        preparation: preparation(&map.preparation),
        factors: map.factors.clone(),
        largest: map.largest,
        bandwidth: map.bandwidth,
        normalized: map.is_normalized,
        tolerance: map.tolerance,
        paths: paths.collect(),
    }
}

fn pooled(map: &PooledMap) -> schema::Pooled {
    let dyadic = map.dyadic.iter().map(|dyadic| schema::Dyadic {
        channels: channels(&dyadic.channels),
        depth: dyadic.depth,
        levels: dyadic.levels,
    });
    let banks = map.banks.iter().map(|bank| schema::Bank {
        channels: channels(&bank.channels),
        run: bank.window.run,
        points: bank.window.points,
        lag: bank.window.lag,
        depth: bank.depth,
        thresholds: bank.thresholds.clone(),
    });
    schema::Pooled {
        means: map.moments.iter().map(|moments| moments.mean).collect(),
        deviations: map.moments.iter().map(|moments| moments.deviation).collect(),
        merged: map.merged.iter().map(channels).collect(),
        gap: map.gap,
        length: map.length,
        parts: map.parts,
        dyadic: dyadic.collect(),
        banks: banks.collect(),
    }
}

fn forecast(forecaster: &Forecaster) -> schema::Forecast {
    let spans = forecaster.map.spans.iter().map(|span| schema::Span {
        channels: channels(&span.channels),
        points: span.points,
        depth: span.depth,
    });
    schema::Forecast {
        target: forecaster.target,
        horizon: forecaster.forecast.horizon,
        window: forecaster.forecast.window,
        pace: forecaster.pace.map(|pace| schema::Pace { step: pace.step, longest: pace.longest }),
        break_limits: forecaster.breaks.limits.clone(),
        lags: forecaster.map.lags.clone(),
        spans: spans.collect(),
    }
}
