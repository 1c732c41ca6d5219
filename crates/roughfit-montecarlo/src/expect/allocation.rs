//! Where further paths do the most good.

use roughfit_sde::Sampler;

use super::extrapolation::{Assessment, T_975, T_995};
use super::sums::{REPLICATES, Record};

/// A finer grid is added once the bias is surely above this share of the tolerance.
const BIAS_SHARE: f64 = 0.4;
/// Sampling is left at least this share, since much of a larger bias is noise that it will remove.
const SAMPLING_SHARE: f64 = 0.5;
/// A round aims to leave at most this share of the variance.
const LEAST_PROGRESS: f64 = 0.8;
/// And grows a level at most so many times, since Sobol points often do better than foreseen.
const MOST_GROWTH: usize = 4;

/// A column whose error is above its tolerance.
pub(super) struct Goal {
    pub column: usize,
    pub tolerance: f64,
    pub assessment: Assessment,
}

impl Goal {
    pub fn needs_finer_grid(&self) -> bool {
        self.assessment.sure_bias > BIAS_SHARE * self.tolerance
    }

    /// Loosens the tolerance to what a `budget` can reach on these grids. A bias below that is not worth
    /// a finer one.
    pub fn fit_within(&mut self, records: &[Record], budget: f64) {
        self.tolerance = self.tolerance.max(T_995 * self.root_of_work(records) / budget.sqrt());
    }

    /// The least that the root of the variance times that of the work can be.
    fn root_of_work(&self, records: &[Record]) -> f64 {
        let root = |(record, variance): (&Record, &f64)| (variance * record.work()).sqrt();
        records.iter().zip(&self.assessment.variances).map(root).sum()
    }

    /// The variance that would meet it.
    fn variance(&self) -> f64 {
        let room = (self.tolerance - self.assessment.bias).max(SAMPLING_SHARE * self.tolerance);
        (room / T_975).min(self.tolerance / T_995).powi(2)
    }

    /// The least work that could meet it on these grids. Within a scramble, the variance may fall with
    /// the square of the paths; beyond it, it falls with their number.
    pub fn least_work(&self, records: &[Record]) -> f64 {
        let root = |(record, variance): (&Record, &f64)| {
            let gain = (record.paths as f64 / Sampler::SCRAMBLE as f64).min(1.0);
            (variance * record.work() * gain).sqrt()
        };
        let sum: f64 = records.iter().zip(&self.assessment.variances).map(root).sum();
        (sum * T_975 / self.tolerance).powi(2)
    }

    /// The work that would meet it if the variance fell with the number of paths, on grids fine enough.
    pub fn likely_work(&self, records: &[Record]) -> f64 {
        let excess = self.assessment.sure_bias / (BIAS_SHARE * self.tolerance);
        self.root_of_work(records).powi(2) / self.variance()
            * excess.max(1.0).powf(self.assessment.order.recip())
    }
}

/// The next number of paths at which a replicate is evenly spread.
pub(super) fn grown(paths: usize) -> usize {
    if paths < Sampler::SCRAMBLE {
        return 2 * paths;
    }
    (paths + paths / 4).next_multiple_of(Sampler::SCRAMBLE)
}

/// The paths that each replicate of each level should have after the next round. Each addition goes to
/// the level that removes the most variance for its work, while the round's work is within the `room`.
pub(super) fn allocate(records: &[Record], goals: &[Goal], mut room: f64) -> Vec<usize> {
    let mut counts: Vec<usize> = records.iter().map(|record| record.paths).collect();
    // As (goal, level), in units of what the goal allows.
    let mut variances: Vec<Vec<f64>> = Vec::new();
    for goal in goals {
        let allowed =
            goal.variance().min(LEAST_PROGRESS * goal.assessment.variances.iter().sum::<f64>());
        let allowed = allowed.max(f64::MIN_POSITIVE.sqrt());
        variances.push(goal.assessment.variances.iter().map(|own| own / allowed).collect());
    }
    loop {
        variances.retain(|own| own.iter().sum::<f64>() > 1.0);
        let left = |level: usize| counts[level] as f64 / grown(counts[level]) as f64;
        let work = |level: usize| {
            ((grown(counts[level]) - counts[level]) * REPLICATES) as f64 * records[level].cost
        };
        let gain = |level: usize| {
            variances.iter().map(|own| own[level]).sum::<f64>() * (1.0 - left(level)) / work(level)
        };
        let affordable = (0..counts.len()).filter(|&level| work(level) <= room);
        let Some(best) = affordable.max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else {
            return counts;
        };
        if variances.is_empty()
            || gain(best) == 0.0
            || counts[best] >= MOST_GROWTH * records[best].paths
        {
            return counts;
        }
        room -= work(best);
        let left = left(best);
        for own in &mut variances {
            own[best] *= left;
        }
        counts[best] = grown(counts[best]);
    }
}
