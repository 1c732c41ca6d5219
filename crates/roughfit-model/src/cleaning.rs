//! What a model sets aside in its inputs: single wild values, and channels that barely vary.
//!
//! Either may be a fault or a signal, and the data alone cannot tell which. So a model is fitted
//! without them, and takes them back if validation shows that they clearly help.

use roughfit_path::{Series, Spikes};
use roughfit_regression::Tuned;

use crate::error::Error;
use crate::moments::Moments;
use crate::note::Note;

/// A channel barely varies if its deviation is below this share of its mean, since a drift of 1%
/// would then be ten deviations; or below this share of another channel's, as rounding would be.
const BESIDE_MEAN: f64 = 1e-3;
const BESIDE_OTHERS: f64 = 1e-12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cleaning {
    /// None if wild values are taken as they are.
    pub spikes: Option<Spikes>,
    /// The channels that are read as zero.
    pub ignored: Vec<usize>,
}

/// A cleaning that was chosen, with what was fitted under it and what users should know of it.
pub(crate) struct Chosen<Fit> {
    pub cleaning: Cleaning,
    pub fit: Fit,
    pub notes: Vec<Note>,
}

/// The strictest cleaning of some series, and what it would set aside.
pub(crate) struct Doubts {
    strict: Cleaning,
    wild_values: usize,
    /// The ignored channels that are not constant.
    faint: Vec<usize>,
}

impl Cleaning {
    /// Cleans the series in place, and tells of any wild values.
    pub fn apply(&self, series: &mut Series) -> Result<Option<Note>, Error> {
        let channels = series.channels().len();
        for &channel in &self.ignored {
            for point in series.paths_mut().flat_map(|path| path.chunks_mut(channels)) {
                point[channel] = 0.0;
            }
        }
        let count = self.spikes.as_ref().map_or(Ok(0), |spikes| spikes.clean(series))?;
        Ok(if count > 0 { Some(Note::WildValues { count }) } else { None })
    }

    /// The points before this one are judged by later ones too.
    pub fn look_ahead(&self) -> usize {
        self.spikes.as_ref().map_or(0, Spikes::look_ahead)
    }

    /// Fits on a cleaned copy of the series.
    pub fn fit<Fit>(
        &self,
        series: &Series,
        fit: impl FnOnce(&Series) -> Result<Fit, Error>,
    ) -> Result<Fit, Error> {
        let mut cleaned = series.clone();
        self.apply(&mut cleaned)?;
        fit(&cleaned)
    }
}

impl Doubts {
    /// The channel that is `needed`, if any, is never ignored.
    pub fn of(series: &Series, needed: Option<usize>) -> Result<Self, Error> {
        let spikes = Spikes::of(series.paths());
        let mut mended = series.paths().to_batch();
        let wild_values = spikes.remove(&mut mended)?;
        let moments = Moments::of_channels(mended.view());
        let widest = moments.iter().map(|channel| channel.deviation).fold(0.0, f64::max);
        let barely_varies = |&channel: &usize| {
            let Moments { mean, deviation } = moments[channel];
            deviation <= (BESIDE_MEAN * mean.abs()).max(BESIDE_OTHERS * widest)
        };
        let is_constant = |&channel: &usize| moments[channel].deviation == 0.0;
        let channels = (0..moments.len()).filter(|&channel| Some(channel) != needed);
        let mut ignored: Vec<usize> = channels.filter(barely_varies).collect();
        // With nothing else to go on, a small variation is the signal.
        if ignored.len() == moments.len() {
            ignored.retain(is_constant);
        }
        let faint = ignored.iter().copied().filter(|channel| !is_constant(channel)).collect();
        Ok(Self { strict: Cleaning { spikes: Some(spikes), ignored }, wild_values, faint })
    }

    /// The strict cleaning, if it would change nothing that could matter.
    pub fn if_none(&self) -> Option<&Cleaning> {
        if self.wild_values == 0 && self.faint.is_empty() { Some(&self.strict) } else { None }
    }

    /// Settles each doubt by fitting with and without it. `validation` reads a fit's result, on so
    /// many `rows`.
    pub fn settle<Fit>(
        self,
        series: &Series,
        rows: usize,
        fit: impl Fn(&Series) -> Result<Fit, Error>,
        validation: impl Fn(&Fit) -> &Tuned,
    ) -> Result<Chosen<Fit>, Error> {
        let Self { strict, wild_values, faint } = self;
        let mut chosen =
            Chosen { fit: strict.fit(series, &fit)?, cleaning: strict, notes: Vec::new() };
        // A laxer fit that overflows, or is out of a kernel's reach, has shown nothing.
        let adopt = |chosen: &mut Chosen<Fit>, laxer: Cleaning| {
            let rival = laxer.fit(series, &fit).ok();
            let is_better =
                |rival: &Fit| validation(rival).clearly_beats(validation(&chosen.fit), rows);
            let Some(rival) = rival.filter(is_better) else { return false };
            chosen.fit = rival;
            chosen.cleaning = laxer;
            true
        };
        if !faint.is_empty() {
            let mut laxer = chosen.cleaning.clone();
            laxer.ignored.retain(|channel| !faint.contains(channel));
            if !adopt(&mut chosen, laxer) {
                let names =
                    faint.iter().map(|&channel| series.channels()[channel].clone()).collect();
                chosen.notes.push(Note::IgnoredChannels { names });
            }
        }
        if wild_values > 0 {
            let laxer = Cleaning { spikes: None, ..chosen.cleaning.clone() };
            if !adopt(&mut chosen, laxer) {
                chosen.notes.push(Note::WildValues { count: wild_values });
            }
        }
        Ok(chosen)
    }
}
