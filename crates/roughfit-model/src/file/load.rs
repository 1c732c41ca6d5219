//! From what a file holds to a model, if its parts fit together.
//!
//! Sizes are checked against each other and against the coefficients, never against the numbers by
//! which today's fits choose them.

use std::ops::Range;

use roughfit_path::{Batch, Breaks, Columns, Spikes, TimeUnit, Transform};
use roughfit_regression::Linear;
use roughfit_signature::{Shape, Word};

use super::schema;
use crate::cleaning::Cleaning;
use crate::error::Error;
use crate::features::kernel::KernelMap;
use crate::features::pooled::PooledMap;
use crate::features::pooled::bank::{Bank, MAX_THRESHOLDS, Window};
use crate::features::pooled::dyadic::Dyadic;
use crate::features::preparation::Preparation;
use crate::features::recent::{RecentMap, Span};
use crate::features::signature::{SignatureMap, Terms};
use crate::forecaster::{Forecast, Forecaster, Pace};
use crate::model::{Features, Inputs, Model};
use crate::moments::Moments;
use crate::ranges::{Bounds, Ranges};
use crate::spacing::Spacing;
use crate::training::{Effect, Training};

/// No count of points in a file may pass this, so that sums and products of them cannot overflow.
const MAX_COUNT: usize = 1 << 31;
/// Nor may the levels of dyadic windows pass this.
const MAX_LEVELS: usize = 20;

fn require(is_sound: bool, part: &str) -> Result<(), Error> {
    if is_sound {
        Ok(())
    } else {
        Err(Error::Damaged { cause: format!("its {part} do not fit the rest") })
    }
}

pub(super) fn model(stored: schema::Model) -> Result<Model, Error> {
    let channels = stored.channels.len();
    let linear = Linear::new(stored.coefficients, stored.intercepts)?;
    let width = linear.features();
    require(channels > 0, "channels")?;
    require(linear.targets() == stored.classes.len().max(1), "classes")?;
    require(
        stored.classes.is_empty() || (stored.training.baseline as usize) < stored.classes.len(),
        "classes",
    )?;
    require(
        stored.fallbacks.as_ref().is_none_or(|fallbacks| fallbacks.len() == channels),
        "fallbacks",
    )?;
    require(stored.ignored_channels.iter().all(|&channel| channel < channels), "ignored channels")?;
    let is_sound = |spikes: &schema::Spikes| {
        spikes.limits.len() == channels && spikes.recent_steps <= MAX_COUNT
    };
    require(stored.spikes.as_ref().is_none_or(is_sound), "spikes")?;
    require(stored.ranges.is_empty() || stored.ranges.len() == width, "ranges")?;

    let features = match stored.features {
        schema::Features::Signature(map) => Features::Signature(signature(map, channels, width)?),
        schema::Features::Kernel(map) => Features::Kernel(kernel(map, channels)?),
        schema::Features::Pooled(map) => Features::Pooled(pooled(map, channels, width)?),
        schema::Features::Forecast(forecast) => {
            require(stored.classes.is_empty(), "classes")?;
            Features::Forecast(forecaster(forecast, &stored.channels, width)?)
        }
    };
    require(features.map().width() == width, "coefficients")?;
    let spacing = match stored.spacing {
        schema::Spacing::Unknown => Spacing::Unknown,
        schema::Spacing::Untimed => Spacing::Untimed,
        schema::Spacing::Even { gap, rounding } => Spacing::Even { gap, rounding },
        schema::Spacing::Regular { gap } => Spacing::Regular { gap },
        schema::Spacing::Irregular => Spacing::Irregular,
    };
    require(spacing.gap().is_none_or(|gap| gap > 0.0), "gaps")?;

    let mut columns = Columns::default();
    columns.id = stored.columns.id;
    columns.time = stored.columns.time;
    columns.target = stored.columns.target;
    let spikes = stored.spikes.map(|spikes| Spikes {
        limits: spikes.limits,
        step_factor: spikes.step_factor,
        recent_steps: spikes.recent_steps,
    });
    let bounds = stored
        .ranges
        .iter()
        .map(|bounds| Bounds { least: bounds.least, greatest: bounds.greatest });
    Ok(Model {
        inputs: Inputs {
            columns,
            channels: stored.channels,
            are_named: stored.named,
            unit: if stored.dated { TimeUnit::Days } else { TimeUnit::Plain },
            spacing,
        },
        classes: stored.classes,
        fallbacks: stored.fallbacks,
        cleaning: Cleaning { spikes, ignored: stored.ignored_channels },
        features,
        ranges: Ranges(bounds.collect()),
        linear,
        training: training(stored.training, width),
        notes: Vec::new(),
    })
}

fn training(stored: schema::Training, features: usize) -> Training {
    let leading =
        stored.leading.into_iter().map(|effect| Effect { name: effect.name, size: effect.size });
    Training {
        description: stored.description,
        rows: stored.rows,
        features,
        penalty: stored.penalty,
        baseline: stored.baseline,
        leading: leading.collect(),
    }
}

/// Some of so many channels.
fn range(stored: &schema::Channels, channels: usize) -> Result<Range<usize>, Error> {
    require(stored.start < stored.end && stored.end <= channels, "groups of channels")?;
    Ok(stored.start..stored.end)
}

/// Refuses a depth whose words would take far more room than the file's `width` numbers do. A
/// signature has fewer than `4 depth` times as many terms as its logarithm.
fn check_depth(letters: usize, depth: usize, width: usize) -> Result<(), Error> {
    require(Shape::new(letters, depth)?.size() <= width.saturating_mul(4 * depth), "depths")
}

fn preparation(stored: schema::Preparation, channels: usize) -> Result<Preparation, Error> {
    require(stored.origin.len() == channels, "origin's values")?;
    let transforms = stored
        .transforms
        .into_iter()
        .map(|transform| Transform::named(&transform.name, transform.numbers));
    Ok(Preparation {
        origin: stored.origin,
        transforms: transforms.collect::<Result<_, _>>()?,
        timed_transforms: stored.timed_transforms,
    })
}

fn signature(
    stored: schema::Signature,
    channels: usize,
    width: usize,
) -> Result<SignatureMap, Error> {
    let preparation = preparation(stored.preparation, channels)?;
    let terms = match stored.terms {
        schema::Terms::Signature { depth } => Terms::Signature { depth },
        schema::Terms::LogSignature { depth } => Terms::LogSignature { depth },
        schema::Terms::Words(words) => Terms::Words(words.into_iter().map(Word::from).collect()),
    };
    if let Terms::Signature { depth } | Terms::LogSignature { depth } = terms {
        check_depth(preparation.output_channels()?, depth, width)?;
    }
    SignatureMap::prepared(preparation, terms)
}

fn kernel(stored: schema::Kernel, channels: usize) -> Result<KernelMap, Error> {
    let preparation = preparation(stored.preparation, channels)?;
    require(stored.factors.len() == preparation.output_channels()?, "scale factors")?;
    let mut paths = Batch::new(stored.factors.len())?;
    for path in &stored.paths {
        paths.push(path)?;
    }
    Ok(KernelMap {
        preparation,
        factors: stored.factors,
        largest: stored.largest,
        bandwidth: stored.bandwidth,
        is_normalized: stored.normalized,
        tolerance: stored.tolerance,
        paths,
    })
}

fn pooled(stored: schema::Pooled, channels: usize, width: usize) -> Result<PooledMap, Error> {
    require(stored.means.len() == channels && stored.deviations.len() == channels, "moments")?;
    let units = stored.deviations.iter().chain(&stored.gap).chain([&stored.length]);
    require(units.copied().all(|unit| unit > 0.0), "units")?;
    require((1..=width).contains(&stored.parts) && !stored.merged.is_empty(), "parts")?;
    let merged =
        stored.merged.iter().map(|group| range(group, channels)).collect::<Result<Vec<_>, _>>()?;
    let mut dyadic = Vec::new();
    for group in &stored.dyadic {
        let channels = range(&group.channels, merged.len())?;
        require((1..=MAX_LEVELS).contains(&group.levels), "dyadic levels")?;
        check_depth(channels.len() + 1, group.depth, width)?;
        dyadic.push(Dyadic::new(channels, group.depth, group.levels)?);
    }
    let banks = stored
        .banks
        .into_iter()
        .map(|stored_bank| bank(stored_bank, merged.len()))
        .collect::<Result<_, _>>()?;
    let moments = stored
        .means
        .iter()
        .zip(&stored.deviations)
        .map(|(&mean, &deviation)| Moments { mean, deviation });
    Ok(PooledMap {
        moments: moments.collect(),
        merged,
        gap: stored.gap,
        length: stored.length,
        parts: stored.parts,
        dyadic,
        banks,
    })
}

fn bank(stored: schema::Bank, channels: usize) -> Result<Bank, Error> {
    let schema::Bank { run, points, lag, depth, .. } = stored;
    let channels = range(&stored.channels, channels)?;
    require(
        (1..MAX_COUNT).contains(&run) && (2..MAX_COUNT).contains(&points) && lag < MAX_COUNT,
        "windows",
    )?;
    check_depth(channels.len() + 1, depth, stored.thresholds.len())?;
    let mut bank = Bank::new(channels, Window { run, points, lag }, depth)?;
    let are_few = stored.thresholds.iter().all(|thresholds| thresholds.len() <= MAX_THRESHOLDS);
    require(are_few && stored.thresholds.len() == bank.coordinates(), "thresholds")?;
    bank.thresholds = stored.thresholds;
    Ok(bank)
}

fn forecaster(
    stored: schema::Forecast,
    channels: &[String],
    width: usize,
) -> Result<Forecaster, Error> {
    let schema::Forecast { target, horizon, window, .. } = stored;
    require(
        target < channels.len()
            && (1..MAX_COUNT).contains(&horizon)
            && (2..MAX_COUNT).contains(&window),
        "forecast's settings",
    )?;
    require(
        stored.lags.len() == channels.len() && stored.lags.iter().all(|&lags| lags < window),
        "lags",
    )?;
    require(stored.pace.as_ref().is_none_or(|pace| pace.step > 0.0), "gaps")?;
    let limits = stored.break_limits.len();
    require(limits == 0 || limits == channels.len(), "limits of breaks")?;
    let mut spans = Vec::new();
    for span in &stored.spans {
        let channels = range(&span.channels, channels.len())?;
        require((2..=window).contains(&span.points), "windows")?;
        check_depth(channels.len() + 1, span.depth, width)?;
        spans.push(Span::new(channels, span.points, span.depth)?);
    }
    Ok(Forecaster {
        forecast: Forecast { channel: channels[target].clone(), horizon, window },
        target,
        map: RecentMap { window, lags: stored.lags, spans },
        breaks: Breaks { limits: stored.break_limits },
        pace: stored.pace.map(|pace| Pace { step: pace.step, longest: pace.longest }),
    })
}
