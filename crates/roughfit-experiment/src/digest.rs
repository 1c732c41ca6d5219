//! What a report shows of an experiment, as plain data.

use roughfit_model::Effect;

use crate::{Counts, Error, Experiment, Outcome, Runner, Scores, table_of_scores};

/// So many paths are shown, and predictions for about so many.
const SAMPLES: usize = 5;
const PREDICTIONS: f64 = 1500.0;
/// No more steps than this are simulated to find them, however few paths pass the filter.
const MAX_STEPS: f64 = 1e8;

/// What a report shows of an experiment. But for the scores, it is of the first repeat.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Digest {
    /// The rows of [`table_of_scores`].
    pub scores: Vec<(String, Scores)>,
    /// The number of repeats.
    pub repeats: usize,
    /// The scheme's name.
    pub scheme: String,
    /// What became of the paths.
    pub counts: Counts,
    /// If paths were left out, what the scores are conditional on.
    pub conditional: Option<String>,
    /// The experiment file's text, with every setting spelled out.
    pub settings: String,
    /// The name of the first state.
    pub state: String,
    /// That state along the first test paths that were kept, as (time, value).
    pub samples: Vec<Vec<(f64, f64)>>,
    /// The name of the fit with the least error.
    pub best: String,
    /// The targets of some test paths.
    pub actual: Vec<f64>,
    /// That fit's prediction of each.
    pub predicted: Vec<f64>,
    /// The features that move those predictions most.
    pub leading: Vec<Effect>,
}

impl Experiment {
    /// What a report shows of the outcomes of this experiment's repeats. Some test paths are
    /// simulated again. `experiment_report` of `roughfit-report` has an example.
    pub fn digest(&self, outcomes: &[Outcome]) -> Result<Digest, Error> {
        let outcome =
            outcomes.first().ok_or(Error::Key { key: "repeats", problem: "gave no outcome" })?;
        let runner = Runner::new(self)?;
        let steps = self.simulation.steps as f64;
        let test = runner.test_paths();
        let kept_share = outcome.counts.test as f64 / test.len() as f64;
        let wanted = (PREDICTIONS / kept_share).min(MAX_STEPS / steps) as usize;
        let rows = runner.rows(test.start..test.end.min(test.start + wanted.max(SAMPLES)))?;

        let error = |fit: &usize| outcome.fits[*fit].scores.mse;
        let best =
            (0..outcome.fits.len()).min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(0);
        let explanation = runner.explain(outcome, best, &rows)?;

        let run = runner.simulator().run(rows.paths.iter().copied().take(SAMPLES))?;
        let solution = run.solution.expect("whole paths are kept");
        let times = || (0..).map(|step: usize| step as f64 * (self.simulation.horizon / steps));
        Ok(Digest {
            scores: table_of_scores(outcomes),
            repeats: outcomes.len(),
            scheme: outcome.scheme.to_string(),
            counts: outcome.counts,
            conditional: outcome.conditional.clone(),
            settings: self.to_toml(),
            state: self.sde.build()?.states()[0].clone(),
            samples: solution
                .view()
                .iter()
                .map(|path| times().zip(path.channel(0)).collect())
                .collect(),
            best: outcome.fits[best].name.clone(),
            actual: rows.targets,
            predicted: explanation.predicted,
            leading: explanation.leading,
        })
    }
}
