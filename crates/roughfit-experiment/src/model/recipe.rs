//! The default features: pooled sliding log signatures, dyadic signatures and a coarse profile.

use std::ops::Range;

use roughfit_compute::{for_each, zeroed};
use roughfit_path::{Batch, BatchView, Windows};
use roughfit_signature::Plan;
use serde::{Deserialize, Serialize};

use super::Series;
use super::moments::Moments;
use super::pooled::{Bank, MAX_THRESHOLDS};
use crate::features::with_time;
use crate::{Error, quantile};

/// Beyond this many channels, neighbouring ones are averaged.
const MAX_CHANNELS: usize = 96;
/// Channels enter a signature together in groups of at most this many.
const MAX_GROUP: usize = 12;
/// Windows have at most this many lengths, and this many points.
const WINDOW_LENGTHS: f64 = 14.0;
const MAX_WINDOW: usize = 1 << 14;
/// Long windows average runs of points, but keep this many runs in a window and in a series.
const RUNS_IN_WINDOW: usize = 5;
const RUNS_IN_SERIES: usize = 48;
/// Thresholds come from at most this many paths.
const SAMPLE_PATHS: usize = 256;
/// A thread takes paths of about this many points at a time, but enough to fill the lanes.
const TASK_POINTS: usize = 6000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Recipe {
    /// The mean and the standard deviation of each channel.
    moments: Vec<[f64; 2]>,
    /// The usual gap between points, if their times matter.
    gap: Option<f64>,
    /// The usual number of points.
    length: f64,
    /// Each channel is averaged over this many equal parts of a path.
    parts: usize,
    /// Levels of dyadic signatures; 0 for none.
    levels: usize,
    banks: Vec<Bank>,
}

/// The depth that keeps a signature of so many channels, and time, to some tens of terms.
pub(super) fn depth_for(channels: usize) -> usize {
    match channels {
        ..=2 => 4,
        3..=6 => 3,
        _ => 2,
    }
}

/// `0..count` in nearly equal runs of at most `most`.
pub(super) fn groups(count: usize, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let groups = count.div_ceil(most);
    (0..groups).map(move |group| group * count / groups..(group + 1) * count / groups)
}

/// Up to `count` distinct lengths from 2 to `longest`, geometrically spaced.
pub(super) fn window_lengths(longest: f64, count: f64) -> Vec<usize> {
    let ratio = (longest.max(2.0) / 2.0).powf(1.0 / (count - 1.0).max(1.0));
    let mut lengths: Vec<usize> =
        (0..count.max(1.0) as i32).map(|k| (2.0 * ratio.powi(k)).round() as usize).collect();
    lengths.dedup();
    lengths
}

/// The banks for series of a usual `length`, and the thresholds that fit them into `budget`.
fn choose_banks(channels: usize, length: f64, budget: usize) -> Result<(Vec<Bank>, usize), Error> {
    let banks = |most: usize, window: usize| {
        let run = ((window + RUNS_IN_WINDOW / 2) / RUNS_IN_WINDOW)
            .min(length as usize / RUNS_IN_SERIES)
            .max(1);
        let points = (window + run / 2) / run;
        // With few channels there is room for their changes too, which ignore slow drifts.
        let lags = [0, points.div_ceil(3)].into_iter().take(if channels <= 2 { 2 } else { 1 });
        // One or two segments have little to tell at greater depths.
        let depth = move |group: usize| {
            (if channels == 1 { 5 } else { depth_for(group) }).min(2 * points - 3)
        };
        lags.flat_map(move |lag| {
            groups(channels, most).map(move |group| Bank {
                depth: depth(group.len()),
                channels: group,
                run,
                points,
                lag,
                thresholds: Vec::new(),
            })
        })
    };
    let coordinates =
        |most| banks(most, RUNS_IN_WINDOW).map(|bank| bank.coordinates()).sum::<Result<usize, _>>();
    // Smaller groups have fewer coordinates, which leaves room for several lengths.
    let most = if coordinates(MAX_GROUP)? * 25 <= budget { MAX_GROUP } else { 1 };
    let room = budget / coordinates(most)?;
    let lengths = window_lengths(
        length.min(MAX_WINDOW as f64),
        ((room / 5) as f64).clamp(2.0, WINDOW_LENGTHS),
    );
    let thresholds = (room / lengths.len()).clamp(1, MAX_THRESHOLDS);
    Ok((lengths.into_iter().flat_map(|window| banks(most, window)).collect(), thresholds))
}

impl Recipe {
    /// Chooses features for these series, about `budget` at most.
    pub fn fit(series: Series<'_>, budget: usize) -> Result<Self, Error> {
        let length = quantile(series.paths.iter().map(|path| path.points() as f64), 0.5);
        let standardizing =
            |own: Moments| [own.mean, if own.deviation == 0.0 { 1.0 } else { own.deviation }];
        let mut recipe = Self {
            moments: Moments::of_channels(series.paths).into_iter().map(standardizing).collect(),
            gap: series.irregular_gap(),
            length,
            parts: 1,
            levels: 0,
            banks: Vec::new(),
        };
        Error::require(
            recipe.moments.iter().flatten().all(|moment| moment.is_finite()),
            "paths",
            "are so large that their variance overflows",
        )?;
        let d = recipe.channels();
        recipe.parts = (budget / 20 / d).min(length as usize).clamp(1, 64);
        let dyadic = recipe.dyadic_width()?;
        recipe.levels =
            (budget / 4 / dyadic + 1).ilog2().min(4).min((length as usize).ilog2().max(1)) as usize;

        let (banks, thresholds) = choose_banks(d, length, budget.saturating_sub(recipe.width()?))?;
        recipe.banks = banks;

        let (count, sample) = (series.paths.len(), series.paths.len().min(SAMPLE_PATHS));
        let (paths, times) =
            series.pick(&(0..sample).map(|k| k * count / sample).collect::<Vec<_>>())?;
        let timed =
            recipe.timed(Series { paths: paths.view(), times: times.as_deref(), ..series })?;
        for_each(&mut recipe.banks, f64::INFINITY, |(): &mut (), bank| {
            bank.fit(timed.view(), thresholds)
        })?;
        Ok(recipe)
    }

    /// The same with its first so many kinds of feature: the profile, then dyadic signatures.
    pub fn simplified(&self, dyadic: bool) -> Self {
        Self { levels: if dyadic { self.levels } else { 0 }, banks: Vec::new(), ..self.clone() }
    }

    /// Checks what a saved model could have wrong.
    pub fn is_sound(&self, channels: usize) -> bool {
        let is_sound = |bank: &Bank| {
            (2..=MAX_WINDOW).contains(&bank.points)
                && !bank.channels.is_empty()
                && bank.channels.end <= self.channels()
                && bank.depth <= 5
                && (1..=MAX_WINDOW).contains(&bank.run)
                && bank.lag <= MAX_WINDOW
                && bank.channels.len() <= MAX_GROUP
                && bank.coordinates() == Ok(bank.thresholds.len())
                && bank.thresholds.iter().all(|thresholds| thresholds.len() <= MAX_THRESHOLDS)
        };
        self.moments.len() == channels
            && (1..=64).contains(&self.parts)
            && self.levels <= 4
            && self.banks.iter().all(is_sound)
    }

    fn merged(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        groups(self.moments.len(), self.moments.len().div_ceil(MAX_CHANNELS))
    }

    fn channels(&self) -> usize {
        self.merged().count()
    }

    fn plan(group: &Range<usize>) -> Result<Plan, Error> {
        Ok(Plan::signature(group.len() + 1, depth_for(group.len() + 1))?)
    }

    /// The features of one dyadic window.
    fn dyadic_width(&self) -> Result<usize, Error> {
        groups(self.channels(), MAX_GROUP).map(|group| Ok(Self::plan(&group)?.width())).sum()
    }

    pub fn width(&self) -> Result<usize, Error> {
        Ok(self.parts * self.channels()
            + ((1 << self.levels) - 1) * self.dyadic_width()?
            + self.banks.iter().map(Bank::width).sum::<usize>())
    }

    /// Time in usual gaps from each path's start, and then the standardised channels.
    fn timed(&self, series: Series<'_>) -> Result<Batch, Error> {
        let merged: Vec<Range<usize>> = self.merged().collect();
        let mut timed =
            Batch::zeros(series.paths.iter().map(|path| path.points()), merged.len() + 1)?;
        for (out, one) in timed.paths_mut().zip(series.blocks(1)) {
            let clock =
                self.gap.map(|gap| one.needed_times().map(|times| (times, gap))).transpose()?;
            let points = one.paths.values().chunks(self.moments.len());
            for (index, (out, point)) in out.chunks_mut(merged.len() + 1).zip(points).enumerate() {
                out[0] = clock.map_or(index as f64, |(times, gap)| (times[index] - times[0]) / gap);
                for (out, sources) in out[1..].iter_mut().zip(&merged) {
                    let standard = sources
                        .clone()
                        .map(|c| (point[c] - self.moments[c][0]) / self.moments[c][1]);
                    *out = standard.sum::<f64>() / sources.len() as f64;
                }
            }
        }
        Ok(timed)
    }

    /// As (path, feature).
    pub fn rows(&self, series: Series<'_>) -> Result<Vec<f64>, Error> {
        let (width, block) =
            (self.width()?, (TASK_POINTS / (self.length as usize).max(1)).clamp(8, 32));
        let mut x = zeroed(&[series.paths.len(), width])?;
        for_each(
            series.blocks(block).zip(x.chunks_mut(block * width)),
            f64::INFINITY,
            |(): &mut (), (part, out)| {
                let (timed, mut rows) =
                    (self.timed(part)?, vec![Vec::with_capacity(width); part.paths.len()]);
                self.extend_shape(timed.view(), &mut rows)?;
                self.banks.iter().try_for_each(|bank| bank.extend(timed.view(), &mut rows))?;
                out.chunks_mut(width).zip(rows).for_each(|(out, row)| out.copy_from_slice(&row));
                Ok::<_, Error>(())
            },
        )?;
        Ok(x)
    }

    /// Appends the features that know where in a path things happen.
    fn extend_shape(&self, timed: BatchView<'_>, rows: &mut [Vec<f64>]) -> Result<(), Error> {
        for (path, row) in timed.iter().zip(rows.iter_mut()) {
            for part in 0..self.parts {
                let first = part * path.points() / self.parts;
                let points = first..((part + 1) * path.points() / self.parts).max(first + 1);
                let mean = |channel: usize| {
                    points.clone().map(|point| path.point(point)[channel]).sum::<f64>()
                        / points.len() as f64
                };
                row.extend((1..path.channels()).map(mean));
            }
        }
        for group in groups(self.channels(), MAX_GROUP).filter(|_| self.levels > 0) {
            let mut own =
                Batch::zeros(timed.iter().map(|path| path.points() + 1), group.len() + 1)?;
            for (out, path) in own.paths_mut().zip(timed.iter()) {
                // The first point stays at the origin, as a base point.
                for (out, point) in out
                    .chunks_mut(group.len() + 1)
                    .skip(1)
                    .zip(path.values().chunks(path.channels()))
                {
                    out[0] = point[0] / self.length;
                    out[1..].copy_from_slice(&point[1..][group.clone()]);
                }
            }
            let table =
                Self::plan(&group)?.along(own.view(), Windows::Dyadic { levels: self.levels })?;
            rows.iter_mut().enumerate().for_each(|(path, row)| row.extend(table.path(path)));
        }
        Ok(())
    }

    pub fn names(&self, channels: &[String]) -> Result<Vec<String>, Error> {
        let name = |run: Range<usize>| {
            if run.len() == 1 {
                channels[run.start].clone()
            } else {
                format!("{}..{}", channels[run.start], channels[run.end - 1])
            }
        };
        let timed = with_time(&self.merged().map(name).collect::<Vec<_>>());
        let mut names = Vec::new();
        for part in 1..=self.parts {
            names.extend(
                timed[1..]
                    .iter()
                    .map(|name| format!("mean({name}) over part {part} of {}", self.parts)),
            );
        }
        for group in groups(self.channels(), MAX_GROUP) {
            let (own, words) =
                ([&timed[..1], &timed[1..][group.clone()]].concat(), Self::plan(&group)?.columns());
            for (part, parts) in (0..self.levels)
                .flat_map(|level| (1..=1 << level).map(move |part| (part, 1 << level)))
            {
                names.extend(
                    words
                        .iter()
                        .map(|word| format!("{} over part {part} of {parts}", word.name(&own))),
                );
            }
        }
        for bank in &self.banks {
            names.extend(bank.names(&timed)?);
        }
        Ok(names)
    }
}
