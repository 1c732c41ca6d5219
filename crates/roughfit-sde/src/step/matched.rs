//! Stepping a state whose noise is a root, such as a variance, by matching its mean and variance.
//!
//! Euler's steps overshoot the root, and need thousands of steps where it is often reached. Following
//! Andersen (2008), the state is instead drawn from a law that stays on its side, and the other states
//! then see its mean over the step. The law is that of `max(a + b Z, 0)^2`, for a standard normal `Z`.
//! Unlike his pair of laws, it is continuous in `Z` and in the state. Where the drift lifts the state
//! hard enough, his plain square `(a + b Z)^2` serves at every step, and costs less.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::{Arc, LazyLock};

use super::geometric::{self, Variation};
use crate::coefficients::{Coefficients, Vector};
use crate::domain::{Domain, Domains, Root, Side};
use crate::expression::Expr;
use crate::scheme::Step;
use crate::{Calculus, Table};

/// The law is tabulated at so many knots, about this far apart in `log(1 + psi)`. Its moments are then
/// right to about 1e-6, up to a `psi` of 1e7.
const KNOTS: usize = 4096;
const SPACING: f64 = 0.004;
/// With `u = log(1 + psi)`, the ratio `r = a / b` tends to `2 / sqrt(u)` for small `u`. Taking off this
/// multiple of `sqrt(u)` follows it roughly for the rest, which is enough: the knots need not be even.
const BEND: f64 = 1.3;
/// The most for a plain square, which at 2 has no constant term left.
const MOST_PSI: f64 = 1.95;

/// With `psi = variance / mean^2`, a draw is `mean max(1 - psi lowering + sqrt(psi) spread Z, 0)^2`.
struct Law {
    lowering: Arc<Table>,
    spread: Arc<Table>,
}

static LAW: LazyLock<Law> = LazyLock::new(|| {
    // The limits as `psi` falls to 0, where the step becomes Milstein's.
    let mut knots = vec![0.0];
    let mut lowerings = vec![1.0 / 8.0];
    let mut spreads = vec![0.5];
    for knot in 1..KNOTS {
        let root = (SPACING * knot as f64).sqrt();
        let r = 2.0 / root - BEND * root;
        let below = 0.5 * libm::erfc(-r / SQRT_2);
        let density = (-0.5 * r * r).exp() / TAU.sqrt();
        // The second and fourth moments of `max(r + Z, 0)`.
        let second = (r * r + 1.0) * below + r * density;
        let fourth = (r.powi(4) + 6.0 * r * r + 3.0) * below + (r.powi(3) + 5.0 * r) * density;
        let psi = fourth / (second * second) - 1.0;
        knots.push(psi.ln_1p());
        lowerings.push((1.0 - r / second.sqrt()) / psi);
        spreads.push(1.0 / (second * psi).sqrt());
    }
    let table = |values: &[f64]| Arc::new(Table::new(&[&knots], values).expect("the knots rise"));
    Law { lowering: table(&lowerings), spread: table(&spreads) }
});

/// A matched state over one step.
struct Drawn<'g> {
    state: usize,
    next: Expr<'g>,
    /// Its coefficient of each noise, and their variance in a unit of time.
    loadings: Vector<'g>,
    variance: Expr<'g>,
    /// The integral of its noise, as the draw has it and as the increments alone would.
    noise: Expr<'g>,
    normal_noise: Expr<'g>,
}

/// The states after a step, of which some are matched.
pub(super) fn propose<'g>(c: &Coefficients<'g>, domains: &Domains, step: &Step<'g>) -> Vector<'g> {
    let graph = c.graph;
    let drift = ito_drift(c, domains);
    let is_matched = |&state: &usize| domains.states[state].matched.is_some();
    let matched: Vec<usize> = (0..c.states()).filter(is_matched).collect();

    // The mean solves the drift's equation, linearised at the start.
    let mut dampings = Vec::new();
    let mut means = step.y.clone();
    let mut foreseen = step.y.clone();
    for &state in &matched {
        let slope = graph.derive_by(&[drift[state]], state)[0];
        let at_start = c.at(&[drift[state], slope], step.t, &step.y);
        let damping = mean_of_exponential(at_start[1] * step.dt);
        means[state] = step.y[state] + at_start[0] * (step.dt * damping);
        foreseen[state] = 0.5 * (step.y[state] + means[state]);
        dampings.push(damping);
    }
    let mut drawn = Vec::new();
    let mut realised = step.y.clone();
    for (&state, damping) in matched.iter().zip(dampings) {
        let root = domains.states[state].matched.expect("it is matched");
        let loadings = c.at(&c.loadings(state), step.t, &foreseen);
        let variance = c.variance(&loadings);
        let normal_noise = weighted(&loadings, &step.dw);
        let next = draw(
            root,
            means[state],
            variance * (step.dt * damping * damping),
            normal_noise * damping,
        );
        realised[state] = 0.5 * (step.y[state] + next);
        let noise = (next - means[state]) / damping;
        drawn.push(Drawn { state, next, loadings, variance, noise, normal_noise });
    }

    let of_state = |state: usize| {
        if let Some(own) = drawn.iter().find(|own| own.state == state) {
            return own.next;
        }
        let loadings = c.at(&c.loadings(state), step.t, &realised);
        let early_loadings = c.at(&c.loadings(state), step.t, &foreseen);
        let mut change =
            c.at(&[drift[state]], step.t, &realised)[0] * step.dt + weighted(&loadings, &step.dw);
        // Along a matched state's noise it takes what was drawn, with a coefficient that cannot foresee it.
        for own in &drawn {
            let shared = c.covariance(&early_loadings, &own.loadings) * own.noise
                - c.covariance(&loadings, &own.loadings) * own.normal_noise;
            change = change + shared * graph.constant(1.0).ratio(own.variance).finite();
        }
        let y = step.y[state];
        let in_logarithms =
            || geometric::advance(c, y, change, &loadings, Variation::Expected(step.dt));
        domains.shuns_zero(state).then(in_logarithms).flatten().unwrap_or(y + change)
    };
    (0..c.states()).map(of_state).collect()
}

fn ito_drift<'g>(c: &Coefficients<'g>, domains: &Domains) -> Vector<'g> {
    let drift = c.drift(Calculus::Ito);
    if c.sde.calculus == Calculus::Ito {
        return drift;
    }
    let legible = |(state, domain): (usize, &Domain)| {
        let y = c.graph.variable(state);
        match domain.matched {
            Some(root) if root.edge.side == Side::Lower => y.max(y.constant(root.legible)),
            Some(root) => y.min(y.constant(root.legible)),
            None => y,
        }
    };
    c.graph.substitute(&drift, &domains.states.iter().enumerate().map(legible).collect::<Vec<_>>())
}

fn weighted<'g>(loadings: &[Expr<'g>], dw: &[Expr<'g>]) -> Expr<'g> {
    dw[0].graph.sum(loadings.iter().zip(dw).map(|(&b, &dw)| b * dw))
}

/// `(exp(x) - 1) / x`, by its Pade approximant of third order.
fn mean_of_exponential(x: Expr<'_>) -> Expr<'_> {
    1.0 / (1.0 + x * (x * (1.0 / 12.0) - 0.5))
}

/// A value inside the root, with this mean and variance. `normal` has that variance too.
fn draw<'g>(root: Root, mean: Expr<'g>, variance: Expr<'g>, normal: Expr<'g>) -> Expr<'g> {
    let graph = mean.graph;
    let zero = graph.constant(0.0);
    let inward = root.edge.side.inward();
    let mean = root.edge.margin(mean).max(zero);
    let reciprocal = (1.0 / mean).finite();
    let psi = (variance * reciprocal * reciprocal).finite();
    let relative = inward * normal * reciprocal;
    let base = if root.takes_squares {
        let square = (1.0 - 0.5 * psi.min(graph.constant(MOST_PSI))).sqrt();
        // The second term's variance is `1 - square`, so the mean holds even where `psi` was too large.
        let shrink = (0.5 * MOST_PSI) / (psi.max(graph.constant(MOST_PSI)) * (1.0 + square));
        square.sqrt() + relative * shrink.sqrt()
    } else {
        let look_up = |table: &Arc<Table>| {
            graph.look_up(graph.add_table(Arc::clone(table)), zero, (1.0 + psi).ln())
        };
        (1.0 - psi * look_up(&LAW.lowering) + relative * look_up(&LAW.spread)).max(zero)
    };
    root.edge.value + inward * (mean * base * base)
}
