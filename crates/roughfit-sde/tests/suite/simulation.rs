//! NoiseKind, statuses, boundaries and what is kept.

use roughfit_path::Batch;
use roughfit_sde::Calculus::{Ito, Stratonovich};
use roughfit_sde::{
    Boundary, Driver, Keep, Policy, Run, Scheme, Sde, Settings, Simulator, Statistics, Status,
    models,
};
use roughfit_test_support::{assert_close, assert_mean, assert_refused};

use crate::sde;

fn run(sde: &Sde, settings: Settings, paths: usize) -> Run {
    Simulator::new(sde, &settings).unwrap().run(0..paths).unwrap()
}

fn along(sde: &Sde, scheme: Scheme, points: &[f64]) -> Run {
    let driver =
        Batch::equal(points.to_vec(), points.len() / (sde.noises() + 1), sde.noises() + 1).unwrap();
    run(
        sde,
        Settings { scheme: Some(scheme), keep: Keep::Every(1), ..Settings::along(driver, true) },
        1,
    )
}

fn whole(horizon: f64, steps: usize) -> Settings {
    Settings { keep: Keep::Every(1), ..Settings::new(horizon, steps) }
}

#[test]
fn a_milstein_step_has_the_correction_of_its_calculus() {
    for (calculus, expected) in [(Ito, 1.1), (Stratonovich, 1.105)] {
        let run =
            along(&sde(&["dY = Y*dW"], calculus, 1.0), Scheme::Milstein, &[0.0, 0.0, 0.01, 0.1]);
        assert_close(&run.terminal, &[expected], 1e-15);
    }
}

#[test]
fn given_paths_give_what_simulating_them_gave() {
    for equation in ["dY = (t - Y)*dt + 0.3*(Y + t)*dW", "dY = (t - Y^2)*dt + (1 + t)*dW"] {
        let sde = sde(&[equation], Stratonovich, 1.0);
        // SRA1 also reads the path within a step, which given points do not hold.
        for &scheme in Scheme::ALL.iter().filter(|&&scheme| scheme != Scheme::Sra1) {
            let own =
                Settings { scheme: Some(scheme), keep: Keep::Every(1), ..Settings::new(1.0, 40) };
            let made = Simulator::new(&sde, &own).unwrap().run(0..35).unwrap();
            let given = Settings {
                scheme: Some(scheme),
                keep: own.keep,
                ..Settings::along(made.driver.clone().unwrap(), true)
            };
            let again = Simulator::new(&sde, &given).unwrap().run(0..35).unwrap();
            assert_close(&again.terminal, &made.terminal, 1e-12);
            assert_eq!(again.driver, made.driver);
        }
    }
}

#[test]
fn every_scheme_follows_an_uneven_clock() {
    let sde = sde(&["dY = (1 + 2*t)*dt + dW"], Stratonovich, 0.0);
    let driver = Batch::equal(vec![1.0, 0.0, 1.1, 0.5, 2.0, 0.25], 3, 2).unwrap();
    for scheme in [Scheme::Heun, Scheme::Sra1, Scheme::WongZakai] {
        let settings = Settings { scheme: Some(scheme), ..Settings::along(driver.clone(), true) };
        let run = Simulator::new(&sde, &settings).unwrap().run([0]).unwrap();
        assert_close(&run.terminal, &[4.25], 1e-14);
    }
}

#[test]
fn iterated_integrals_are_not_transposed() {
    let sde = sde(&["dA = dW1", "dB = A*dW2"], Stratonovich, 0.0);
    for scheme in [Scheme::Milstein, Scheme::Heun, Scheme::WongZakai] {
        assert_close(
            &along(&sde, scheme, &[0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 2.0, 1.0, 1.0]).terminal,
            &[1.0, 1.0],
            1e-15,
        );
        assert_close(
            &along(&sde, scheme, &[0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 2.0, 1.0, 1.0]).terminal,
            &[1.0, 0.0],
            1e-15,
        );
    }
}

#[test]
fn the_driver_returned_is_the_one_used() {
    let result = run(&sde(&["dY = dW"], Ito, 0.0), whole(2.0, 37), 70);
    let (solution, driver) = (result.solution.unwrap(), result.driver.unwrap());
    assert!(solution.view().values().iter().eq(driver.view().values().iter().skip(1).step_by(2)));
    assert!(result.terminal.windows(2).all(|pair| pair[0] != pair[1]));

    let sde = models::Petko.sde().unwrap();
    let first = run(&sde, whole(0.25, 50), 40);
    assert_close(
        &run(&sde, Settings::along(first.driver.unwrap(), true), 40).terminal,
        &first.terminal,
        1e-14,
    );
}

#[test]
fn normals_have_the_right_moments_and_no_correlation() {
    let walk =
        run(&sde(&["dY = dW"], Ito, 0.0), whole(4.0, 4), 200_000).solution.unwrap().into_values();
    let step = |k: usize| walk.chunks(5).map(|path| path[k + 1] - path[k]).collect::<Vec<_>>();
    let (a, b) = (step(0), step(1));
    for (power, moment) in [(1, 0.0), (2, 1.0), (3, 0.0), (4, 3.0), (6, 15.0)] {
        for z in [&a, &b] {
            assert_mean(&z.iter().map(|z| z.powi(power)).collect::<Vec<_>>(), moment, 0.0);
        }
    }
    for other in [&b[..], &a[1..]] {
        assert_mean(&a.iter().zip(other).map(|(a, b)| a * b).collect::<Vec<_>>(), 0.0, 0.0);
        assert_mean(
            &a.iter().zip(other).map(|(a, b)| (a * b).powi(2)).collect::<Vec<_>>(),
            1.0,
            0.0,
        );
    }
}

#[test]
fn fractional_noise_has_its_covariance() {
    for hurst in [0.1, 0.25, 0.5, 0.9] {
        let settings = Settings { driver: Driver::Fractional { hurst }, ..whole(4.0, 12) };
        let paths = run(&sde(&["dY = dW"], Stratonovich, 0.0), settings, 20_000)
            .solution
            .unwrap()
            .into_values();
        let power = |t: f64| t.powf(2.0 * hurst);
        assert_mean(&paths.chunks(13).map(|y| y[12] * y[12]).collect::<Vec<_>>(), power(4.0), 0.0);
        assert_mean(
            &paths.chunks(13).map(|y| y[3] * y[12]).collect::<Vec<_>>(),
            (1.0 + power(4.0) - power(3.0)) / 2.0,
            0.0,
        );
    }
}

#[test]
fn refined_and_antithetic_paths_share_their_noise() {
    let motion = sde(&["dA = dW1", "dB = dW2"], Ito, 0.0)
        .with_correlation(&[[1.0, 0.8], [0.8, 1.0]])
        .unwrap();
    let coarse = run(&motion, Settings { antithetic: true, ..whole(1.0, 5) }, 4000);
    let fine = run(
        &motion,
        Settings { antithetic: true, halvings: 3, keep: Keep::Every(8), ..whole(1.0, 5) },
        4000,
    );
    assert_close(
        fine.driver.unwrap().view().values(),
        coarse.driver.unwrap().view().values(),
        1e-14,
    );
    assert_eq!(coarse.terminal[0], -coarse.terminal[2]);
    assert_mean(&coarse.terminal.chunks(4).map(|y| y[0] * y[1]).collect::<Vec<_>>(), 0.8, 0.0);
}

#[test]
fn kept_points_and_statistics_are_those_of_the_whole_path() {
    let sde = models::Petko.sde().unwrap();
    let all = run(&sde, whole(0.3, 50), 33).solution.unwrap();
    let some = run(
        &sde,
        Settings {
            keep: Keep::Every(20),
            statistics: Statistics { mean: true, min: true, max: true },
            ..whole(0.3, 50)
        },
        33,
    );
    let (path, statistics) = (all.view().path(32).values(), some.statistics);
    assert_eq!(some.solution.unwrap().view().path(32).values(), [0, 20, 40, 50].map(|i| path[i]));
    let expected = [path.iter().sum::<f64>() / 51.0, 0.0, path.iter().copied().fold(0.0, f64::max)];
    assert_close(&[statistics.mean[32], statistics.min[32], statistics.max[32]], &expected, 1e-15);
}

#[test]
fn no_stage_falls_outside_the_interval() {
    for &scheme in Scheme::ALL {
        for text in ["dY = sqrt(t)*dt", "dY = sqrt(1 - t)*dt"] {
            let settings = Settings { scheme: Some(scheme), ..Settings::new(1.0, 1000) };
            assert_close(&run(&sde(&[text], Ito, 0.0), settings, 1).terminal, &[2.0 / 3.0], 1e-3);
        }
    }
}

#[test]
fn every_scheme_reports_explosions() {
    for &scheme in Scheme::ALL.iter().filter(|&&scheme| scheme != Scheme::Sra1) {
        let result = run(
            &models::Petko.sde().unwrap(),
            Settings { scheme: Some(scheme), ..Settings::new(1.0, 1000) },
            10_000,
        );
        assert!(
            (result.tally().exploded as f64 / 1e4 - 0.176).abs() < 0.04,
            "{scheme}: {:?}",
            result.tally()
        );
        assert!(
            result
                .status
                .iter()
                .zip(&result.terminal)
                .all(|(status, y)| (*status == Status::Completed) == (y.abs() <= 1e12))
        );
    }
    let bounded =
        run(&sde(&["dY = dt"], Ito, 0.0), Settings { bound: Some(2.5), ..whole(4.0, 4) }, 1);
    assert_eq!(bounded.status, [Status::Exploded { time: 3.0 }]);
    assert_eq!(
        format!("{:?}", bounded.solution.unwrap().into_values()),
        "[0.0, 1.0, 2.0, NaN, NaN]"
    );
}

#[test]
fn a_steep_inward_drift_is_stable_by_taming_or_by_subdividing() {
    let end = |scheme| {
        let settings = Settings { scheme: Some(scheme), ..Settings::new(1.0, 20) };
        run(&sde(&["dY = -Y^3*dt"], Ito, 10.0), settings, 1).terminal
    };
    let exact = [10.0 / 201_f64.sqrt()];
    assert_close(&end(Scheme::TamedEuler), &exact, 0.1);
    assert_close(&end(Scheme::Euler), &exact, 0.05);
}

#[test]
fn a_tamed_step_is_its_formula() {
    let run =
        along(&sde(&["dY = -8*dt + dW"], Ito, -3.0), Scheme::TamedEuler, &[0.0, 0.0, 0.5, 0.25]);
    assert_close(&run.terminal, &[-3.0 - 4.0 / (1.0 + 4.0 / 4.0) + 0.25], 1e-15);
}

#[test]
fn boundaries_away_from_zero_act_at_both_ends() {
    for (policy, ends) in [
        (Policy::Absorb, [2.0, 5.0]),
        (Policy::Reflect, [3.5, 3.5]),
        (Policy::Truncate, [2.5, 4.5]),
    ] {
        let confined = sde(&["dY = dW"], Ito, 3.0)
            .with_boundary("Y", Boundary { lower: 2.0, upper: 5.0, policy })
            .unwrap();
        for ([out, back], end) in [[-1.5, -0.5], [2.5, 1.5]].into_iter().zip(ends) {
            let run = along(&confined, Scheme::Euler, &[0.0, 0.0, 1.0, 0.25, 2.0, out, 3.0, back]);
            assert_eq!((run.solution.unwrap().view().values()[1], run.terminal[0]), (3.25, end));
        }
    }
    let stopping = Boundary { lower: 2.0, upper: 5.0, policy: Policy::Stop };
    let confined = sde(&["dY = dW"], Ito, 3.0).with_boundary("Y", stopping).unwrap();
    for out in [-1.5, 2.5] {
        let run = along(&confined, Scheme::Euler, &[0.0, 0.0, 1.0, 0.25, 2.0, out]);
        assert_eq!(run.status, [Status::LeftDomain { time: 2.0 }]);
    }
}

#[test]
fn the_default_scheme_is_the_documented_one() {
    let general = ["dX = dW1", "dY = X*dW2"];
    for (equations, calculus, driver, scheme) in [
        (&["dY = dW"][..], Ito, Driver::Brownian, Scheme::Sra1),
        (&["dY = Y*dW"], Ito, Driver::Brownian, Scheme::Milstein),
        (&general, Ito, Driver::Brownian, Scheme::Euler),
        (&general, Stratonovich, Driver::Brownian, Scheme::Heun),
        (&["dY = dW"], Stratonovich, Driver::Fractional { hurst: 0.3 }, Scheme::WongZakai),
    ] {
        let settings = Settings { driver, ..Settings::new(1.0, 4) };
        assert_eq!(
            Simulator::new(&sde(equations, calculus, 1.0), &settings).unwrap().scheme(),
            scheme
        );
    }
}

#[test]
fn a_scheme_that_needs_brownian_noise_refuses_other_paths() {
    let rough = Settings::along(Batch::equal(vec![0.0, 0.0, 1.0, 1.0], 2, 2).unwrap(), false);
    for (equation, scheme, words) in [
        ("dY = dW", Scheme::Sra1, "needs a Brownian driver"),
        ("dY = Y*dW", Scheme::Euler, "another equation"),
    ] {
        let settings = Settings { scheme: Some(scheme), ..rough.clone() };
        assert_refused(Simulator::new(&sde(&[equation], Stratonovich, 1.0), &settings), words);
    }
}

#[test]
fn each_levy_area_belongs_to_its_pair_of_noises() {
    let area = "dY = (A + 2*B + 3*C)*dW4 + (4*A + 5*B)*dW3 + 6*A*dW2";
    let sde = sde(&[area, "dA = dW1", "dB = dW2", "dC = dW3"], Stratonovich, 0.0);
    let ends = |scheme, halvings| {
        run(&sde, Settings { scheme: Some(scheme), halvings, ..Settings::new(1.0, 64) }, 64)
            .terminal
    };
    let fine = ends(Scheme::Heun, 7);
    let error =
        |scheme| ends(scheme, 0).iter().zip(&fine).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
    // Four substeps, with their heights, leave a twelfth of the areas' variance.
    assert!(error(Scheme::Milstein) < 0.15 * error(Scheme::Heun));
}

#[test]
fn each_boundary_policy_does_as_it_says() {
    let sinking = sde(&["dV = -0.001*dt + sqrt(V)*dW"], Ito, 0.01);
    let root = along(&sinking, Scheme::Euler, &[0.0, 0.0, 0.5, -0.2]);
    assert_eq!(root.status, [Status::LeftDomain { time: 0.5 }]);
    let under = |policy| {
        let sde =
            sde(&["dY = dW"], Ito, 1.0).with_boundary("Y", Boundary::above(0.0, policy)).unwrap();
        along(&sde, Scheme::Euler, &[0.0, 0.0, 1.0, -3.0, 2.0, 2.0])
    };
    assert_eq!(under(Policy::Stop).status, [Status::LeftDomain { time: 1.0 }]);
    for (policy, expected) in [
        (Policy::Absorb, [1.0, 0.0, 0.0]),
        (Policy::Reflect, [1.0, 2.0, 7.0]),
        (Policy::Truncate, [1.0, 0.0, 3.0]),
    ] {
        assert_eq!(under(policy).solution.unwrap().into_values(), expected);
    }
}

#[test]
fn what_would_solve_another_equation_is_refused() {
    let new = |calculus, settings: Settings| {
        Simulator::new(&sde(&["dY = Y*dW"], calculus, 1.0), &settings)
    };
    let rough = |scheme| Settings {
        scheme,
        driver: Driver::Fractional { hurst: 0.3 },
        ..Settings::new(1.0, 10)
    };
    assert_refused(new(Ito, rough(None)), "needs a Brownian driver");
    assert_refused(new(Stratonovich, rough(Some(Scheme::Euler))), "above 0.500, not 0.3");
    assert_refused(
        new(Ito, Settings { scheme: Some(Scheme::Sra1), ..Settings::new(1.0, 10) }),
        "additive",
    );
    assert_refused(new(Ito, Settings::new(1.0, 0)), "number of steps");
    assert_refused(new(Ito, Settings::new(f64::NAN, 1)), "horizon");
    assert_refused(new(Ito, whole(1.0, 1_000_000)).unwrap().run(0..usize::MAX), "fits in memory");
    let three = sde(&["dY = dW1 + dW2 + dW3"], Ito, 0.0);
    assert_refused(
        three.with_correlation(&[[1.0, 0.9, -0.9], [0.9, 1.0, 0.9], [-0.9, 0.9, 1.0]]),
        "not positive semidefinite",
    );
}
