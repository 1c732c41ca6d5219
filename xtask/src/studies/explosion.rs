//! How often the paper's equation explodes, and what can be learned on all its paths.

use anyhow::Result;
use roughfit_report::{Curve, Figure, Table};
use roughfit_sde::{Scheme, Settings, Simulator, Status, models};

use crate::Results;
use crate::paper::experiments;

const PATHS: usize = 40_000;
const HORIZON: f64 = 1.5;
/// The probability is found at this many equally spaced times.
const TIMES: usize = 30;

/// `Z = 1/Y` solves `dZ = (Z - Z^2) dt - 2 dW`, and `Y` explodes when `Z` reaches 0. The chance
/// `u(t, z)` of that solves `u_t = (z - z^2) u_z + 2 u_zz` with `u(t, 0) = 1`. This solves it by
/// implicit finite differences, and returns `u` from `z = infinity` at each time after 0.
fn exact_probabilities() -> Vec<f64> {
    const TOP: f64 = 30.0;
    const NODES: usize = 7500;
    const SUBSTEPS: usize = 500;
    let (dz, dt) = (TOP / NODES as f64, HORIZON / (TIMES * SUBSTEPS) as f64);
    // The fall from infinity to the top of the grid is all but deterministic.
    let delay = (-(1.0 - 1.0 / TOP).ln() / dt).round() as usize;

    // Each node is `u[i] = own[i] * old[i] + below[i] * u[i - 1]`, once those above are eliminated.
    let (mut below, mut own, mut above) =
        (vec![0.0; NODES + 2], vec![0.0; NODES + 1], vec![0.0; NODES + 1]);
    for i in (1..=NODES).rev() {
        let z = i as f64 * dz;
        let (flow, spread) = (dt * (z - z * z) / dz, 2.0 * dt / (dz * dz));
        let (down, up) =
            if i == NODES { (-flow, 0.0) } else { (spread - flow / 2.0, spread + flow / 2.0) };
        own[i] = 1.0 / (1.0 + down + up - up * below[i + 1]);
        (below[i], above[i]) = (down * own[i], up * own[i]);
    }
    let mut u = vec![1e-100; NODES + 2];
    u[0] = 1.0;
    let mut probabilities = Vec::new();
    for step in delay + 1..=TIMES * SUBSTEPS {
        (1..=NODES).rev().for_each(|i| u[i] = own[i] * u[i] + above[i] * u[i + 1]);
        (1..=NODES).for_each(|i| u[i] += below[i] * u[i - 1]);
        if step % SUBSTEPS == 0 {
            probabilities.push(u[NODES]);
        }
    }
    probabilities
}

pub fn probability(seed: u64, results: &mut Results) -> Result<()> {
    let times: Vec<f64> = (1..=TIMES).map(|i| HORIZON * i as f64 / TIMES as f64).collect();
    let mut table = Table::new(["Method", "T = 0.5", "T = 0.75", "T = 1", "T = 1.5"]);
    let mut figure = Figure::new("Horizon T", "Probability of explosion");
    let mut row = |name: &str, shares: &[f64]| {
        table.push(
            [name.to_owned()]
                .into_iter()
                .chain([9, 14, 19, 29].map(|i| format!("{:.4}", shares[i]))),
        );
    };
    for (scheme, per_unit) in [
        (Scheme::Milstein, 100),
        (Scheme::Milstein, 1000),
        (Scheme::Milstein, 10_000),
        (Scheme::WongZakai, 1000),
    ] {
        let settings =
            Settings { seed, scheme: Some(scheme), ..Settings::new(HORIZON, per_unit * 3 / 2) };
        let status = Simulator::new(&models::Petko.sde()?, &settings)?.run(0..PATHS)?.status;
        let by = |horizon: f64| {
            status
                .iter()
                .filter(|s| matches!(s, Status::Exploded { time } if *time <= horizon + 1e-9))
                .count()
        };
        let shares: Vec<f64> =
            times.iter().map(|&horizon| by(horizon) as f64 / PATHS as f64).collect();
        let name = format!("{scheme}, step {}", 1.0 / per_unit as f64);
        row(&name, &shares);
        figure = figure.with(Curve::line(times.iter().copied().zip(shares)).label(name));
    }
    let exact = exact_probabilities();
    row("Backward equation for 1/Y", &exact);
    results.paragraph(format!(
        "## Explosion\n\n\
         What the paper calls instability is mostly the equation's own. `Z = 1/Y` solves `dZ = (Z - Z²) dt - 2 dW`,\n\
         and `Y` explodes when `Z` reaches 0. The last row solves that problem's backward equation and uses no\n\
         simulation. The others count exploded paths among {PATHS}, with a standard error of at most 0.0025.\n\
         As the step shrinks, the count tends to the true probability, not to 0.\n\n{}",
        table.markdown()
    ));
    let figure =
        figure.with(Curve::reference(times.into_iter().zip(exact)).label("backward equation"));
    results.figure("explosion", &figure, "The probability of explosion by each horizon.")
}

pub fn all_paths(seed: u64, results: &mut Results) -> Result<()> {
    let [_, mut experiment] = experiments(seed);
    let regression = &mut experiment.regression;
    (regression.target, regression.filter, regression.failed_target) =
        ("tanh(Y)".to_owned(), None, Some(1.0));
    let outcome = experiment.run()?;
    results.paragraph(format!(
        "## T = 1 on all paths\n\n\
         Table 2 keeps paths by their outcome. A bounded target needs no such choice: here it is `tanh(Y(1))`,\n\
         set to 1 on exploded paths. It jumps where a path explodes, so it is much harder to learn.\n\n{}\n{}.",
        super::scores_table(&outcome).markdown(),
        outcome.counts
    ));
    Ok(())
}
