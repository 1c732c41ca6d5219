//! Sharing a budget of features among the profile, the dyadic signatures and the sliding windows.
//!
//! The numbers here were chosen by accuracy and time on the UCR and UEA archives. A model's file
//! holds what they led to, so changing them changes no saved model.

use std::ops::Range;

use super::bank::{Bank, MAX_THRESHOLDS, Window};
use super::dyadic::Dyadic;
use crate::error::Error;
use crate::features::groups::{groups, window_lengths};

/// Beyond this many channels, neighbouring ones are averaged.
const MAX_CHANNELS: usize = 96;
/// Channels enter a signature together in groups of at most this many.
const MAX_GROUP: usize = 12;

/// The profile takes one part in so many of the budget, and cuts a path into at most so many.
const PROFILE_SHARE: usize = 20;
const MAX_PARTS: usize = 64;
/// The dyadic signatures take one part in so many, and go down to eighths at most.
const DYADIC_SHARE: usize = 4;
const MAX_LEVELS: usize = 4;

/// Windows have from 2 to 14 lengths, and at most this many points.
const LEAST_LENGTHS: f64 = 2.0;
const MOST_LENGTHS: f64 = 14.0;
const MAX_WINDOW: usize = 1 << 14;
/// A length is added only where each coordinate still gets this many thresholds.
const WANTED_THRESHOLDS: usize = 5;
/// Channels are grouped only where that leaves room for this many lengths.
const WANTED_LENGTHS: usize = 5;
/// Long windows average runs of points, but keep this many runs in a window and in a series.
const RUNS_IN_WINDOW: usize = 5;
const RUNS_IN_SERIES: usize = 48;
/// With no more channels than this, there is room for their changes too, which ignore slow drifts.
const FEW_CHANNELS: usize = 2;
/// Those are taken over one part in so many of a window.
const LAG_SHARE: usize = 3;
/// A single channel has few words, so its log signatures go this deep.
const DEPTH_OF_ONE_CHANNEL: usize = 5;

/// The depth that keeps a signature of so many channels to some tens of terms.
fn depth_for(channels: usize) -> usize {
    match channels {
        ..=2 => 4,
        3..=6 => 3,
        7.. => 2,
    }
}

/// The runs of so many channels that are averaged into one.
pub(super) fn merged(channels: usize) -> Vec<Range<usize>> {
    groups(channels, channels.div_ceil(MAX_CHANNELS)).collect()
}

/// The number of parts in the profile of series of a usual `length`.
pub(super) fn parts(channels: usize, length: f64, budget: usize) -> usize {
    (budget / PROFILE_SHARE / channels).min(length as usize).clamp(1, MAX_PARTS)
}

pub(super) fn dyadic(channels: usize, length: f64, budget: usize) -> Result<Vec<Dyadic>, Error> {
    let to_levels = |levels: usize| -> Result<Vec<Dyadic>, Error> {
        // Time counts among the channels here.
        let of_group =
            |group: Range<usize>| Dyadic::new(group.clone(), depth_for(group.len() + 1), levels);
        groups(channels, MAX_GROUP).map(of_group).collect()
    };
    let of_one_window: usize = to_levels(1)?.iter().map(Dyadic::width).sum();
    let affordable = (budget / DYADIC_SHARE / of_one_window + 1).ilog2() as usize;
    match affordable.min(MAX_LEVELS).min((length as usize).ilog2().max(1) as usize) {
        0 => Ok(Vec::new()),
        levels => to_levels(levels),
    }
}

/// Banks without their thresholds, and how many each coordinate may have.
pub(super) struct Banks {
    pub banks: Vec<Bank>,
    pub thresholds: usize,
}

pub(super) fn banks(channels: usize, length: f64, budget: usize) -> Result<Banks, Error> {
    let coordinates = |group: usize| -> Result<usize, Error> {
        Ok(banks_of_window(channels, group, RUNS_IN_WINDOW, length)?
            .iter()
            .map(Bank::coordinates)
            .sum())
    };
    // Smaller groups have fewer coordinates, which leaves room for several lengths.
    let can_group = coordinates(MAX_GROUP)? * WANTED_LENGTHS * WANTED_THRESHOLDS <= budget;
    let group = if can_group { MAX_GROUP } else { 1 };
    let room = budget / coordinates(group)?;
    let count = ((room / WANTED_THRESHOLDS) as f64).clamp(LEAST_LENGTHS, MOST_LENGTHS);
    let windows = window_lengths(length.min(MAX_WINDOW as f64), count);
    let mut banks = Vec::new();
    for &window in &windows {
        banks.extend(banks_of_window(channels, group, window, length)?);
    }
    Ok(Banks { banks, thresholds: (room / windows.len()).clamp(1, MAX_THRESHOLDS) })
}

/// The banks for windows of about so many points, on groups of at most `group` channels.
fn banks_of_window(
    channels: usize,
    group: usize,
    window: usize,
    length: f64,
) -> Result<Vec<Bank>, Error> {
    let rounded_quotient = |dividend: usize, divisor: usize| (dividend + divisor / 2) / divisor;
    let run = rounded_quotient(window, RUNS_IN_WINDOW).min(length as usize / RUNS_IN_SERIES).max(1);
    let points = rounded_quotient(window, run);
    let mut lags = vec![0];
    if channels <= FEW_CHANNELS {
        lags.push(points.div_ceil(LAG_SHARE));
    }
    // One segment has nothing to tell beyond depth 1, and two little beyond depth 3.
    let deepest = 2 * points - 3;
    let mut banks = Vec::new();
    for lag in lags {
        for members in groups(channels, group) {
            let depth = if channels == 1 { DEPTH_OF_ONE_CHANNEL } else { depth_for(members.len()) };
            banks.push(Bank::new(members, Window { run, points, lag }, depth.min(deepest))?);
        }
    }
    Ok(banks)
}
