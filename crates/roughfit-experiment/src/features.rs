//! The features of a driver.

use roughfit_path::{BatchView, Transform, Windows};
use roughfit_signature::{Basis, Plan, Shape, Word};

use crate::{Error, Experiment, FeatureKind, Solver};

/// The names of some channels, after that of an added time.
pub(crate) fn with_time(names: &[String]) -> Vec<String> {
    Transform::names_after(&[Transform::Time], names).expect("one transform is not too many")
}

/// One family of features. Each of its fits takes some leading columns.
#[derive(Clone, Debug)]
pub(crate) struct FeatureSet {
    /// None for increments.
    plan: Option<Plan>,
    transforms: Vec<Transform>,
    channels: Vec<String>,
    pub width: usize,
    /// Each fit's name and number of columns.
    pub fits: Vec<(String, usize)>,
    /// Whether redundant words were left out, which keeps the fit only if it is unique.
    pub pruned: bool,
}

impl FeatureSet {
    pub fn new(
        kind: FeatureKind,
        experiment: &Experiment,
        noises: Vec<String>,
        train: usize,
    ) -> Result<Self, Error> {
        let (spec, transforms) = (&experiment.regression, experiment.regression.transforms.clone());
        if kind == FeatureKind::Increments {
            // The time increments are constant, so the intercept covers them.
            let width = experiment.simulation.steps.saturating_mul(noises.len());
            let fits = vec![("increments".to_owned(), width)];
            return Ok(Self {
                plan: None,
                transforms,
                channels: noises,
                width,
                fits,
                pruned: false,
            });
        }
        let channels = Transform::names_after(&transforms, &with_time(&noises))?;
        let shapes = spec.depths.iter().map(|&depth| Shape::new(channels.len(), depth));
        let shapes = shapes.collect::<Result<Vec<_>, _>>()?;
        let deepest = shapes.iter().max_by_key(|shape| shape.depth());
        let &deepest =
            deepest.ok_or(Error::Key { key: "depths", problem: "needs at least one depth" })?;
        // Refuse before anything is spent on words: the fit keeps a row of each at least.
        roughfit_compute::require_memory::<f64>(&[deepest.size(), train.min(deepest.size())])?;

        let pruned = kind == FeatureKind::Signature
            && spec.solver == Solver::LeastSquares
            && transforms.is_empty()
            && train >= deepest.level(deepest.depth()).len();
        let (label, plan) = match kind {
            FeatureKind::LogSignature => (
                "log-signature",
                Plan::log_signature(channels.len(), deepest.depth(), Basis::Words),
            ),
            _ if pruned => {
                ("signature", Plan::words(channels.len(), &Word::non_redundant(deepest)))
            }
            _ => ("signature", Plan::signature(channels.len(), deepest.depth())),
        };
        let (plan, mut fits) = (plan?, Vec::new());
        let words = plan.columns();
        for depth in &spec.depths {
            fits.push((
                format!("{label}-{depth}"),
                words.partition_point(|word| word.letters().len() <= *depth),
            ));
        }
        Ok(Self { width: plan.width(), plan: Some(plan), transforms, channels, fits, pruned })
    }

    pub fn column_names(&self) -> Vec<String> {
        let noises = self.channels.len();
        match &self.plan {
            Some(plan) => plan.columns().iter().map(|word| word.name(&self.channels)).collect(),
            None => (0..self.width)
                .map(|i| format!("d{}[{}]", self.channels[i % noises], i / noises + 1))
                .collect(),
        }
    }

    /// Writes a row for each driver.
    pub fn write(&self, drivers: BatchView<'_>, out: &mut [f64]) -> Result<(), Error> {
        match &self.plan {
            Some(plan) if self.transforms.is_empty() => {
                plan.along_into(drivers, Windows::Whole, out)?
            }
            Some(plan) => {
                plan.along_into(drivers.transform(&self.transforms)?.view(), Windows::Whole, out)?
            }
            None => {
                let (noises, channels) = (self.channels.len(), drivers.channels());
                for (path, row) in drivers.iter().zip(out.chunks_mut(self.width)) {
                    let (from, to) = (path.values(), &path.values()[channels..]);
                    for noise in 0..noises {
                        for step in 0..row.len() / noises {
                            let cell = step * channels + 1 + noise;
                            row[step * noises + noise] = to[cell] - from[cell];
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
