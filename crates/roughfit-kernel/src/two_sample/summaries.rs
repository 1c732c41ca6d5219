//! Numbers that describe a path's level, shape, volatility, roughness and dependence.

use roughfit_compute::{checkpoint, quantile, require_memory};
use roughfit_path::{PathView, Series};

use crate::Error;

/// The shape is described down to sixteenths of a path.
const DYADIC_LEVELS: usize = 4;
/// Variation is measured at lags 1, 2, 4, ..., up to this many of them.
const LAGS: usize = 6;
/// Each channel is paired with this many after it, so that the work is linear in the channels.
const PARTNERS: usize = 8;
/// A size below this, in a channel of size 1, is rounding. It keeps ratios and logarithms finite.
const NEGLIGIBLE: f64 = 1e-4;
/// Summaries of times are made this small, so that times within a thousandth of a path tie. Files
/// often round them that far.
const TIMING_SIZE: f64 = 1e-2;
/// More than the summaries of one channel, with its pairs.
const SUMMARIES_OF_CHANNEL: usize = 80;

/// A row of summaries for each path. Each channel is first brought to a typical size of 1.
pub(super) fn of(series: &Series) -> Result<Vec<Vec<f64>>, Error> {
    let paths = series.paths();
    // The ranks take two columns for each summary, twice over.
    require_memory::<f64>(&[paths.len(), paths.channels(), 5 * SUMMARIES_OF_CHANNEL])?;
    let centres = paths.median_start();
    let sizes: Vec<f64> = (centres.iter().enumerate())
        .map(|(channel, centre)| {
            let size = |path: PathView<'_>| {
                path.channel(channel).map(|x| (x - centre).abs()).fold(0.0, f64::max)
            };
            quantile(paths.iter().map(size).filter(|&size| size > 0.0), 0.5).max(f64::MIN_POSITIVE)
        })
        .collect();
    let summarize = |path: PathView<'_>| {
        checkpoint();
        let scaled = |channel| -> Vec<f64> {
            path.channel(channel).map(|x| (x - centres[channel]) / sizes[channel]).collect()
        };
        let channels: Vec<Vec<f64>> = (0..path.channels()).map(scaled).collect();
        let mut row = vec![path.points() as f64];
        for (index, values) in channels.iter().enumerate() {
            add_shape(values, &mut row);
            add_variation(values, &mut row);
            for other in channels[index + 1..].iter().take(PARTNERS) {
                add_dependence(values, other, &mut row);
            }
        }
        row
    };
    let mut rows: Vec<Vec<f64>> = paths.iter().map(summarize).collect();
    add_timing(series, &mut rows);
    Ok(rows)
}

/// If there are times: how long each path lasts, and how early and how unevenly its points come.
fn add_timing(series: &Series, rows: &mut [Vec<f64>]) {
    let all = (0..series.len()).filter_map(|path| series.times_of(path));
    let duration = |times: &[f64]| times[times.len() - 1] - times[0];
    let usual = quantile(all.clone().map(duration), 0.5).max(f64::MIN_POSITIVE);
    for (times, row) in all.zip(rows) {
        let span = duration(times).max(f64::MIN_POSITIVE);
        let shares = [
            span / usual,
            mean(times.iter().map(|time| time - times[0])) / span,
            changes(times, 1).fold(0.0, f64::max) / span,
        ];
        row.extend(shares.map(|share| TIMING_SIZE * share));
    }
}

/// 0 if there are no values.
fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1);
    values.sum::<f64>() / count as f64
}

fn changes(values: &[f64], lag: usize) -> impl ExactSizeIterator<Item = f64> + Clone {
    values.iter().zip(values.get(lag..).unwrap_or_default()).map(|(from, to)| to - from)
}

/// The ends and extremes; and for each dyadic part, its mean and its bulge over its chord.
fn add_shape(values: &[f64], row: &mut Vec<f64>) {
    let last = values.len() - 1;
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    let greatest = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    row.extend([values[0], values[last], values[last] - values[0], least, greatest]);
    for parts in (0..DYADIC_LEVELS).map(|level| 1 << level) {
        for part in 0..parts {
            let own = &values[part * last / parts..=(part + 1) * last / parts];
            let middle = (own[(own.len() - 1) / 2] + own[own.len() / 2]) / 2.0;
            row.push(mean(own.iter().copied()));
            row.push(middle - (own[0] + own[own.len() - 1]) / 2.0);
        }
    }
}

/// The size of changes at each lag, how it grows with the lag, and how it is spread.
fn add_variation(values: &[f64], row: &mut Vec<f64>) {
    let size = |values: &[f64], lag: usize| mean(changes(values, lag).map(f64::abs)) + NEGLIGIBLE;
    let logs: Vec<f64> = (0..LAGS).map(|power| size(values, 1 << power).ln()).collect();
    row.extend(&logs);
    // For a fractional Brownian motion these are proportional to its Hurst index.
    row.extend(logs[1..].iter().map(|log| log - logs[0]));

    let middle = values.len() / 2;
    row.push((size(&values[middle..], 1) / size(&values[..=middle], 1)).ln());
    let usual = size(values, 1);
    let steps = changes(values, 1).map(|step| step / usual);
    let successive = steps.clone().zip(steps.clone().skip(1));
    // Heavy tails, skew, and clusters of large steps.
    row.push(mean(steps.clone().map(|step| step * step)));
    row.push(mean(steps.map(|step| step * step.abs())));
    row.push(mean(successive.map(|(a, b)| (a * b).abs())));
}

/// The correlation of two channels' steps, the lead of one over the other, and their Levy area.
fn add_dependence(x: &[f64], y: &[f64], row: &mut Vec<f64>) {
    let size = |values| mean(changes(values, 1).map(|step| step * step)).sqrt() + NEGLIGIBLE;
    let scale = size(x) * size(y);
    let product = |a: &[f64], b: &[f64]| mean(changes(a, 1).zip(changes(b, 1)).map(|(a, b)| a * b));
    row.push(product(x, y) / scale);
    row.push((product(x, &y[1..]) - product(&x[1..], y)) / scale);
    let integral = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(changes(b, 1)).map(|(value, step)| (value - a[0]) * step).sum()
    };
    row.push(integral(x, y) - integral(y, x));
}
