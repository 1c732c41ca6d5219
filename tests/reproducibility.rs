//! The same bits on any number of threads, and the same values with any vector instructions.

use roughfit_compute::Level;
use roughfit_experiment::Experiment;
use roughfit_kernel::Kernel;
use roughfit_montecarlo::{Accuracy, Dates, Stopping, expect, stop};
use roughfit_regression::{ElasticNet, Fold, LeastSquares, Matrix, Ridge};
use roughfit_sde::{Calculus, Sde, Settings, Simulator};
use roughfit_signature::{Basis, Plan, Windows};
use roughfit_test_support::{assert_close, normals, walks};

fn sde(equations: &[&str], calculus: Calculus, initial: &[(&str, f64)]) -> Sde {
    Sde::parse(equations, calculus, initial, &[]).unwrap()
}

/// Results from every vector kernel and every threaded route.
fn everything() -> Vec<f64> {
    let mut all = Vec::new();
    for (points, channels, depth) in [
        (vec![251; 70], 2, 6),
        (vec![90; 19], 14, 3),
        (vec![50_000], 3, 4),
        (vec![20], 9, 4),
        (vec![300; 2], 140, 2),
    ] {
        let batch = walks(0, &points, channels);
        let plan = Plan::signature(channels, depth).unwrap();
        all.extend(plan.apply(batch.view()).unwrap().into_values());
        all.extend(
            plan.vjp(batch.view(), &normals(0, points.len() * plan.width())).unwrap().into_values(),
        );
        let logs = Plan::log_signature(channels, depth.min(3), Basis::Brackets).unwrap();
        all.extend(
            logs.along(batch.view(), Windows::Sliding { points: 20, step: 1 + channels / 5 })
                .unwrap()
                .into_values(),
        );
    }
    let system = sde(
        &["dX = -X*dt + sqrt(1 + Y^2)*dW1", "dY = max(X, 0)/(2 + abs(Y))*dW2"],
        Calculus::Stratonovich,
        &[("X", 0.1), ("Y", 0.1)],
    );
    let system = system.with_correlation(&[[1.0, 0.3], [0.3, 1.0]]).unwrap();
    all.extend(
        Simulator::new(&system, &Settings::new(1.0, 100)).unwrap().run(0..500).unwrap().terminal,
    );
    let subdivided = sde(&["dY = -300*Y*dt + (2 + tanh(30*Y))*dW"], Calculus::Ito, &[("Y", 1.0)]);
    let simulator = Simulator::new(&subdivided, &Settings::new(1.0, 10)).unwrap();
    all.extend(simulator.run(0..200).unwrap().terminal);
    for (rows, columns) in [(3000, 40), (30, 5), (300, 600)] {
        let (x, y) = (normals(1, rows * columns), normals(2, rows));
        let (x, y) = (Matrix::new(&x, columns).unwrap(), Matrix::column(&y));
        all.extend(LeastSquares::default().fit(x, y).unwrap().model.coefficients());
        all.extend(Ridge::default().fit(x, y).unwrap().model.coefficients());
    }
    let (x, y) = (normals(3, 6000 * 20), normals(4, 6000));
    let lasso = ElasticNet::default().fit(
        Matrix::new(&x, 20).unwrap(),
        &y,
        &Fold::k_fold(6000, 3).unwrap(),
    );
    all.extend(lasso.unwrap().errors.iter().map(|&(_, error)| error));
    for depth in [None, Some(3)] {
        let kernel = Kernel { depth, tolerance: 1e-12, ..Kernel::default() };
        all.extend(kernel.gram(walks(5, &[25; 40], 2).view()).unwrap());
    }
    let heston = ["dS = sqrt(V)*S*dW1", "dV = (0.04 - V)*dt + 0.2*sqrt(V)*dW2"];
    let heston = sde(&heston, Calculus::Ito, &[("S", 1.0), ("V", 0.04)]);
    let formulas = ["max(mean(S) - 1, 0)", "max(S) > 1.2"];
    for found in expect(&heston, &formulas, 1.0, &["V"], &Accuracy::within(0.002)).unwrap() {
        all.extend([found.value, found.error, found.gradient[0].value]);
    }
    let mut stopping = Stopping::new(1.0, Dates::Even(3));
    stopping.paths = Some(2048);
    let bounds = stop(&heston, "exp(-t)*max(1 - S, 0)", &stopping).unwrap();
    all.extend([bounds.lower, bounds.upper]);
    all.extend(Experiment::table1().run().unwrap().fits.iter().map(|fit| fit.scores.r2));
    all
}

fn with(threads: usize, level: Level) -> Vec<f64> {
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .start_handler(move |_| level.hold_this_thread());
    pool.build().unwrap().install(everything)
}

#[test]
fn the_number_of_threads_changes_no_bit() {
    let alone = with(1, Level::Widest);
    assert!(alone == with(2, Level::Widest) && alone == with(5, Level::Widest));
}

#[test]
fn every_vector_level_agrees_with_the_portable_one() {
    let portable = with(2, Level::Portable);
    assert_close(&with(2, Level::Common), &portable, 1e-10);
    assert_close(&with(2, Level::Widest), &portable, 1e-10);
}

/// These values are this library's own. They pin the promise that a seed keeps its noise.
#[test]
fn a_seed_keeps_its_noise() {
    let simulator = Simulator::new(
        &sde(&["dY = dW"], Calculus::Ito, &[("Y", 0.0)]),
        &Settings { seed: 1, ..Settings::new(3.0, 3) },
    )
    .unwrap();
    assert_close(&simulator.run([0]).unwrap().terminal, &[2.005_938_037_186_567_6], 1e-14);
}
