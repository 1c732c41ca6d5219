//! Formulas of whole paths, sampled on nested grids for the sake of their means.

mod formulas;
mod level;
mod outputs;
mod sampling;
mod survey;

use self::formulas::Formulas;
pub use self::level::{Level, Sample};
pub use self::outputs::Output;
use self::outputs::Outputs;
pub use self::sampling::{Nudge, Sampling, Smoothness};
use self::survey::Survey;
use crate::coefficients::Coefficients;
use crate::domain::Domains;
use crate::expression::{Graph, WIDTH};
use crate::inputs::Prepared;
use crate::noise::{POINTS, Source};
use crate::scheme::{Extra, Roughness};
use crate::sensitivity::Tangents;
use crate::simulator::{check_edges, choose_scheme};
use crate::step::{Care, Look, Purpose, StepKind};
use crate::{Error, Keep, NoiseKind, Scheme, Sde, Settings, Simulator};

/// The coarsest grid has at least so many steps.
const FEWEST_STEPS: usize = 2;
/// And its steps are at most this many times as long as those that would have only an ordinary error.
const COARSENESS: usize = 4;
/// Milstein's term has a part for each pair of noises.
const MAX_MILSTEIN_NOISES: usize = 8;
/// The most variates of one path. A thread holds 1 kB for each.
const MAX_VARIATES: usize = 1 << 18;

/// Samples whose means tend to the expectations of some formulas, as the grid is halved.
///
/// In a formula, a state's name is its final value and `t` or `T` is the horizon. `S(0.5)` is the value at a
/// date. `mean`, `min` and `max` of one argument run over continuous time, and take any function of
/// the time and the states.
///
/// The noise comes from scrambled Sobol points, and a barrier is replaced by the chance of passing it.
/// So a sample is not the formula's value on a path, and only means are meaningful.
///
/// ```
/// use roughfit_sde::{Calculus, Output, Sampler, Sampling, Sde};
///
/// let sde = Sde::parse(&["dX = dW"], Calculus::Ito, &[("X", 0.0)], &[])?;
/// let sampler = Sampler::new(&sde, &["max(X)"], &Sampling::new(1.0))?;
/// let mut sum = 0.0;
/// sampler.level(0)?.sample(0..4096, &[vec![]], |sample| {
///     sum += sample.fine(0, Output::Value { formula: 0 }).iter().sum::<f64>();
/// })?;
/// assert!((sum / 4096.0 - (2.0 / std::f64::consts::PI).sqrt()).abs() < 0.002);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sampler {
    prepared: Prepared,
    domains: Domains,
    scheme: Scheme,
    /// Of the coarsest grid.
    settings: Settings,
    outputs: Outputs,
    order: f64,
    has_twins: bool,
}

impl Sampler {
    /// Paths are sampled in rows of so many.
    pub const ROW: usize = WIDTH;
    /// Each run of so many paths is an independent scramble. Its first `2^k` are evenly spread.
    pub const SCRAMBLE: usize = POINTS;

    /// Reads the formulas, and chooses the scheme and the coarsest grid.
    pub fn new(
        sde: &Sde,
        formulas: &[impl AsRef<str>],
        sampling: &Sampling,
    ) -> Result<Self, Error> {
        let mut settings = settings_of(sampling)?;
        let mut prepared = sde.prepare(&settings)?;
        let domains = domains_of(&prepared.sde, &settings);
        check_edges(sde, &settings, &domains, Care::Sparing)?;
        let (scheme, noise) = scheme_of(&prepared.sde, &domains, &settings)?;
        let ordinary = match sampling.steps {
            Some(_) => 0,
            None => ordinary_steps(&prepared, &domains, scheme, &settings)?,
        };
        let formulas = Formulas::read(&mut prepared, &domains, formulas)?;
        let survey = Survey::of(&prepared.sde, sampling.horizon);
        let dates = formulas::place_dates(&mut prepared.sde.observed, &survey, sampling.horizon);
        let coarsest = ordinary.max(survey.steps).div_ceil(COARSENESS).max(FEWEST_STEPS);
        settings.steps = sampling.steps.unwrap_or(coarsest.next_power_of_two());
        if !dates.is_empty() {
            settings.keep = Keep::At(dates);
        }

        let graph = Graph::restore(&prepared.sde.graph);
        let c = Coefficients::new(&prepared.sde, &graph);
        let outputs = formulas.compile(&c, &prepared.tangents, &domains, &sampling.nudges)?;
        let order = weak_order(&c);
        let is_symmetric = scheme != Scheme::Euler || domains.has_matched_states();
        let has_areas = noise == NoiseKind::General && is_symmetric;
        // Where paths on the two grids drift apart in any case, a twin is not worth its cost.
        let is_erratic = (0..c.states()).any(|state| formulas::is_erratic(&c, &domains, state));
        let stay_close = c.sde.kernels.is_empty() && !is_erratic;
        let has_twins = (has_areas || c.sde.observed.has_means()) && stay_close;
        Ok(Self { prepared, domains, scheme, settings, outputs, order, has_twins })
    }

    /// How the samples depend on each of [`Sampling::sensitivities`].
    ///
    /// ```
    /// use roughfit_sde::{Calculus, Sampler, Sampling, Sde, Smoothness};
    ///
    /// let sde = Sde::parse(&["dS = S*dW"], Calculus::Ito, &[("S", 1.0)], &[("cash", 5.0)])?;
    /// let mut sampling = Sampling::new(1.0);
    /// sampling.sensitivities = vec!["S".into(), "cash".into()];
    /// let found = Sampler::smoothness(&sde, &["cash*(S > 1)"], &sampling)?;
    /// assert_eq!(found, [Smoothness::FormulasLeap, Smoothness::Continuous]);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn smoothness(
        sde: &Sde,
        formulas: &[impl AsRef<str>],
        sampling: &Sampling,
    ) -> Result<Vec<Smoothness>, Error> {
        let settings = settings_of(sampling)?;
        let mut prepared = sde.prepare(&settings)?;
        let domains = domains_of(&prepared.sde, &settings);
        Ok(Formulas::read(&mut prepared, &domains, formulas)?.smoothness(&prepared, &domains))
    }

    /// The value of [`Sampling::steps`] that it uses. Dates may add some steps.
    pub fn steps(&self) -> usize {
        self.settings.steps
    }

    /// The least power of the step at which the error in a mean is expected to fall. It is 1, unless
    /// the equation has a rough Volterra process or a noise that changes by a leap, or a formula has an
    /// extreme that a Brownian bridge follows poorly.
    pub fn order(&self) -> f64 {
        self.order
    }

    /// For each comparison, kink and barrier of the formulas, the position of its formula. One that
    /// seldom goes some way may hide a part of the mean.
    pub fn branches(&self) -> &[usize] {
        &self.outputs.branches
    }

    /// Whether an output is plainly the same for every path.
    pub fn is_constant(&self, output: Output) -> bool {
        self.outputs.is_constant[self.outputs.position(output)]
    }

    /// Whether the equation has any noise or jumps.
    pub fn is_random(&self) -> bool {
        self.prepared.sde.noises() > 0 || self.prepared.sde.jumps.is_some()
    }

    /// The coarsest grid, halved so many times. A path may take at most 2^18 variates.
    pub fn level(&self, halvings: u32) -> Result<Level, Error> {
        let sde = &self.prepared.sde;
        let fine = self.simulator(halvings, Look::Whole)?;
        let per_step = (sde.noises() + sde.kernels.len() + sde.observed.sampled.len()).max(1);
        if fine.steps().saturating_mul(per_step) > MAX_VARIATES {
            return Err(Error::TooFine { steps: fine.steps(), most: MAX_VARIATES / per_step });
        }
        let look = sde.observed.look_of_coarse;
        let coarse =
            halvings.checked_sub(1).map(|fewer| self.simulator(fewer, look)).transpose()?;
        Ok(Level::new(fine, coarse, self.outputs.clone(), self.has_twins))
    }

    fn simulator(&self, halvings: u32, look: Look) -> Result<Simulator, Error> {
        let settings = Settings { halvings, ..self.settings.clone() };
        let graph = Graph::restore(&self.prepared.sde.graph);
        let mut c = Coefficients::new(&self.prepared.sde, &graph);
        c.confine(&self.domains);
        let source = Source::supplied(&self.prepared.sde, &settings, look)?;
        let kind = StepKind {
            scheme: self.scheme,
            care: Care::Sparing,
            roughness: Roughness::Brownian,
            dt: source.grid.even_dt(),
            extras: source.extras,
            purpose: Purpose::Means(look),
        };
        Simulator::compile(&self.prepared, &c, self.domains.clone(), source, kind, &settings)
    }
}

fn settings_of(sampling: &Sampling) -> Result<Settings, Error> {
    for nudge in &sampling.nudges {
        let is_known = nudge.sensitivity < sampling.sensitivities.len();
        let allowed = "a position among the sensitivities";
        Error::require(is_known, "each nudge's", allowed, nudge.sensitivity as f64)?;
    }
    let settings = Settings {
        seed: sampling.seed,
        inputs: sampling.inputs.clone(),
        sensitivities: sampling.sensitivities.clone(),
        ..Settings::new(sampling.horizon, sampling.steps.unwrap_or(1))
    };
    settings.fine_steps()?;
    Ok(settings)
}

fn domains_of(sde: &Sde, settings: &Settings) -> Domains {
    let graph = Graph::restore(&sde.graph);
    let c = Coefficients::new(sde, &graph);
    let mut domains = Domains::infer(&c, Roughness::Brownian, settings.times(), Care::Sparing);
    domains.match_roots(&c);
    domains
}

/// A scheme that needs nothing but increments, and the kind of the noise.
fn scheme_of(
    sde: &Sde,
    domains: &Domains,
    settings: &Settings,
) -> Result<(Scheme, NoiseKind), Error> {
    let graph = Graph::restore(&sde.graph);
    let mut c = Coefficients::new(sde, &graph);
    let noise = c.noise_kind();
    c.confine(domains);
    // Matched states take steps of their own, and Milstein's term would keep any other off its root.
    if domains.has_matched_states() || (0..c.states()).any(|state| domains.rebounds(&c, state)) {
        return Ok((Scheme::Euler, noise));
    }
    let scheme = match choose_scheme(&c, domains, noise, settings)? {
        // It has the same weak order.
        Scheme::Sra1 => Scheme::Heun,
        // Twins make up for the Levy areas that it then lacks.
        Scheme::Euler if sde.noises() <= MAX_MILSTEIN_NOISES => Scheme::Milstein,
        scheme => scheme,
    };
    Ok((scheme, noise))
}

/// The steps that a usual path takes, when they are subdivided until each has only an ordinary error.
fn ordinary_steps(
    prepared: &Prepared,
    domains: &Domains,
    scheme: Scheme,
    settings: &Settings,
) -> Result<usize, Error> {
    let graph = Graph::restore(&prepared.sde.graph);
    let mut c = Coefficients::new(&prepared.sde, &graph);
    c.confine(domains);
    // The grid must not depend on the seed, or on what is differentiated.
    let settings = Settings::new(settings.horizon, 1);
    let prepared = Prepared { tangents: Tangents::default(), ..prepared.clone() };
    let source = Source::new(&prepared.sde, &settings, Extra::None)?;
    let kind = StepKind {
        scheme,
        care: Care::Full,
        roughness: Roughness::Brownian,
        dt: source.grid.even_dt(),
        extras: 0,
        purpose: Purpose::Paths,
    };
    Simulator::compile(&prepared, &c, domains.clone(), source, kind, &settings)?.usual_short_steps()
}

/// Rough volatility leaves at least the order `H + 1/2` (Gassiat, 2023). At a leap in the noise, the
/// time spent on each side is wrong by the root of the step.
fn weak_order(c: &Coefficients<'_>) -> f64 {
    let comparisons = c.graph.comparisons(&c.diffusion.concat());
    let leaps = c.graph.variables(&comparisons).iter().any(|&variable| variable < c.states());
    let of_kernels = c.sde.kernels.iter().map(|kernel| kernel.hurst + 0.5);
    of_kernels.fold(if leaps || c.sde.observed.converges_slowly { 0.5 } else { 1.0 }, f64::min)
}
