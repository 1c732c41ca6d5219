//! Experiments, from their files to their reports.

use std::ops::ControlFlow;

use roughfit_experiment::{
    Experiment, FeatureKind, Outcome, Partial, Runner, Solver, median_scores,
};
use roughfit_path::Transform;
use roughfit_regression::{Matrix, Scores};
use roughfit_test_support::{assert_close, assert_refused};

fn go(_: usize) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

fn changed(change: impl FnOnce(&mut Experiment)) -> Experiment {
    let mut experiment = Experiment::table1();
    change(&mut experiment);
    experiment
}

fn assert_same_errors(a: &Outcome, b: &Outcome) {
    let logs =
        |outcome: &Outcome| outcome.fits.iter().map(|fit| fit.scores.mse.ln()).collect::<Vec<_>>();
    assert_close(&logs(a), &logs(b), 1e-8);
}

#[test]
fn both_tables_are_near_the_medians_of_an_independent_implementation() {
    // From NumPy, pysiglib and SciPy, over 400 and 150 seeds.
    let medians = [[2.10e-5, 2.36e-5, 1.67e-7, 3.06e-9], [1.74e-2, 3.60e-3, 3.65e-4, 8.80e-5]];
    for (mut experiment, medians) in
        [Experiment::table1(), Experiment::table2()].into_iter().zip(medians)
    {
        experiment.simulation.repeats = Some(20);
        for ((name, scores), median) in
            median_scores(&experiment.run_repeats(go).unwrap()).into_iter().zip(medians)
        {
            assert!(
                (scores.mse / median).log2().abs() < 1.0,
                "{name}: {} is not near {median}",
                scores.mse
            );
        }
    }
}

#[test]
fn ranges_merge_to_the_whole_and_streamed_scores_are_the_plain_ones() {
    let experiment = changed(|e| {
        (e.simulation.paths, e.simulation.steps, e.simulation.horizon) = (9000, 40, 0.3)
    });
    let runner = Runner::new(&experiment).unwrap();
    let part = |range| {
        serde_json::from_str::<Partial>(
            &serde_json::to_string(&runner.run_range(range, go).unwrap()).unwrap(),
        )
        .unwrap()
    };
    let merged = part(8500..9000).merge(part(0..100)).unwrap().merge(part(100..8500)).unwrap();
    let outcome = runner.finish(&merged).unwrap();
    assert_same_errors(&outcome, &experiment.run().unwrap());

    let test = runner.rows(runner.test_paths()).unwrap();
    let plain = Scores::new(
        Matrix::column(&test.targets),
        Matrix::column(&runner.explain(&outcome, 2, &test).unwrap().predicted),
    )
    .unwrap();
    assert_close(
        &[plain.mse.ln(), plain.r2],
        &[outcome.fits[2].scores.mse.ln(), outcome.fits[2].scores.r2],
        1e-10,
    );
    assert_refused(merged.merge(part(5..6)), "overlap");
    assert_refused(runner.finish(&part(0..10)), "do not cover");
}

#[test]
fn leaving_out_redundant_words_does_not_change_the_fit() {
    let (pruned, full) = (
        Experiment::table1().run().unwrap(),
        changed(|e| e.regression.transforms = vec![Transform::Scale(vec![1.0])]).run().unwrap(),
    );
    assert_eq!(
        (pruned.fits[3].columns.len(), full.fits[3].columns.len(), full.fits[3].rank),
        (63, 126, Some(63))
    );
    assert_eq!(pruned.fits[1].columns, ["W", "t.W", "W.W"]);
    assert_same_errors(&pruned, &full);
}

#[test]
fn test_paths_never_reach_the_fit_with_any_solver() {
    for solver in [Solver::LeastSquares, Solver::Ridge, Solver::Lasso, Solver::ElasticNet] {
        let run = |paths, train| {
            let mut experiment = changed(|e| {
                (e.simulation.paths, e.regression.train, e.regression.solver) =
                    (paths, train, solver)
            });
            experiment.regression.features =
                vec![FeatureKind::LogSignature, FeatureKind::Signature];
            experiment.regression.depths = vec![4];
            experiment.run().unwrap().fits.remove(1)
        };
        let (few, many) = (run(800, 0.5), run(1600, 0.25));
        assert_eq!(few.model, many.model);
        assert!(
            many.scores.r2 > 0.999 && many.penalty.is_some() == (solver != Solver::LeastSquares)
        );
    }
}

#[test]
fn every_path_is_accounted_for() {
    let outcome = Experiment::table2().run().unwrap();
    let counts = outcome.counts;
    assert_eq!(counts.exploded + counts.filtered + counts.train + counts.test, 20_000);
    assert!(
        (1600..1900).contains(&(counts.train + counts.test))
            && outcome.conditional.unwrap().contains("mean(Y) <= 0.3")
    );
}

#[test]
fn bad_experiments_are_refused_with_their_cause() {
    let text = Experiment::table1().to_toml();
    assert_eq!(Experiment::from_toml(&text), Ok(Experiment::table1()));
    assert_refused(
        Experiment::from_toml("[simulation]\n horizn = 1"),
        "line 2, column 2: unknown name `horizn`; did you mean `horizon`?",
    );
    assert_refused(
        Experiment::from_toml(&text.replace("calculus", "#")),
        "missing field `calculus`",
    );
    assert_refused(changed(|e| e.simulation.steps = 0).run(), "number of steps");
    assert_refused(changed(|e| e.regression.depths = vec![60]).run(), "fits in memory");
    assert_refused(
        changed(|e| e.regression.filter = Some("Y > 0.29".into())).run(),
        "too few paths",
    );
    assert_refused(
        changed(|e| e.regression.target = "log(Y - 0.22)".into()).run(),
        "the target is NaN on path",
    );
    assert_refused(Experiment::table1().run_repeats(|_| ControlFlow::Break(())), "cancelled");
}

#[test]
fn a_file_holds_tables_jumps_and_volterra_processes() {
    let text = r#"
        [sde]
        equations = ["dY = r(t)*dt + J*dN", "dX = Z*dt"]
        calculus = "ito"
        initial = { Y = 0, X = 0 }
        tables.r = { axes = [0, 1], values = [1, 3] }
        jumps.N = { rate = 4, sizes = { J = "uniform(0, 1)" } }
        volterra.Z = { noise = "W", hurst = 0.5 }

        [simulation]
        horizon = 1
        steps = 200
        paths = 20_000
    "#;
    let experiment = Experiment::from_toml(text).unwrap();
    assert_eq!(Experiment::from_toml(&experiment.to_toml()).unwrap(), experiment);

    let sde = experiment.sde.build().unwrap();
    let ends = sde.simulate(&experiment.simulation.settings(), 0..20_000, &[]).unwrap().terminal;
    let mean = |of: fn(&[f64]) -> f64| ends.chunks(2).map(of).sum::<f64>() / 20_000.0;
    assert!((mean(|end| end[0]) - 4.0).abs() < 0.04);
    // The integral of Brownian motion has a variance of a third.
    assert!((mean(|end| end[1].powi(2)) - 1.0 / 3.0).abs() < 0.02);
}
