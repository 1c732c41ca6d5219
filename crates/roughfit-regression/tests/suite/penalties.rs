//! Ridge and the lasso, and the choice of their penalties.

use roughfit_regression::*;

use crate::regression::{matrix, parameters};
use roughfit_test_support::{assert_close, assert_refused, normals};

#[test]
fn validation_errors_are_those_of_refitting_on_each_fold() {
    // The larger size is factored in groups of rows.
    for rows in [90, 7000] {
        let values = normals(4, rows * 5);
        let targets: Vec<f64> =
            values.chunks(5).zip(normals(5, rows)).map(|(x, e)| 3.0 + x[0] - x[3] + e).collect();
        let (x, y) = (matrix(&values, 5), Matrix::column(&targets));
        let repeated = vec![Fold {
            train: (0..rows).map(|row| row / 2).collect(),
            test: (rows / 2..rows).collect(),
        }];
        for folds in
            [Fold::k_fold(rows, 4).unwrap(), Fold::time_ordered(rows, 2, 0).unwrap(), repeated]
        {
            let ridge = Ridge::with_penalties(vec![30.0]);
            let lasso =
                ElasticNet { penalties: Some(vec![0.1]), standardize: false, l1_ratio: 1.0 };
            let column = |y: Matrix<'_>| (0..y.rows()).map(|row| y.row(row)[0]).collect::<Vec<_>>();
            let by_ridge = |x: Matrix<'_>, y: Matrix<'_>| Ok(ridge.fit(x, y)?.model);
            let by_lasso =
                |x: Matrix<'_>, y: Matrix<'_>| Ok(lasso.path(x, &column(y))?.remove(0).1);
            type Refit<'a> = &'a dyn Fn(Matrix<'_>, Matrix<'_>) -> Result<Linear, Error>;
            let both: [(_, Refit<'_>); 2] = [
                (ridge.fit_validated(x, y, &folds), &by_ridge),
                (lasso.fit(x, &targets, &folds), &by_lasso),
            ];
            for (tuned, refit) in both {
                let (tuned, tested) =
                    (tuned.unwrap(), folds.iter().map(|fold| fold.test.len()).sum::<usize>());
                let error = |fold: &Fold| {
                    fold.score(x, y, refit).unwrap().mse * fold.test.len() as f64 / tested as f64
                };
                assert_close(&[tuned.errors[0].1], &[folds.iter().map(error).sum()], 1e-7);
                assert_close(&parameters(&tuned.model), &parameters(&refit(x, y).unwrap()), 1e-7);
            }
        }
    }
}

#[test]
fn wide_ridge_is_kernel_ridge_with_the_linear_kernel() {
    let (rows, columns) = (150, 170);
    let (values, targets) = (normals(6, rows * columns), normals(7, rows * 2));
    let (x, y) = (matrix(&values, columns), matrix(&targets, 2));
    let product = |k: usize| x.row(k / rows).iter().zip(x.row(k % rows)).map(|(a, b)| a * b).sum();
    let gram: Vec<f64> = (0..rows * rows).map(product).collect();
    let ridge = Ridge::with_penalties(vec![0.01, 300.0, 1e7]);
    let (direct, dual) =
        (ridge.fit(x, y).unwrap(), ridge.fit_kernel(matrix(&gram, rows), y).unwrap());
    let errors = |tuned: &Tuned| tuned.errors.iter().map(|error| error.1).collect::<Vec<_>>();
    assert_close(&errors(&direct), &errors(&dual), 1e-9);
    assert_close(
        &direct.model.predict(x).unwrap(),
        &dual.model.predict(matrix(&gram, rows)).unwrap(),
        1e-9,
    );
}

#[test]
fn the_lasso_meets_its_optimality_conditions_on_wide_and_redundant_features() {
    for (rows, columns, l1_ratio) in [(40, 200, 1.0), (40, 200, 0.3), (300, 60, 1.0)] {
        let (mut values, y) = (normals(8, rows * columns), normals(9, rows));
        values.chunks_mut(columns).for_each(|row| (row[1], row[2]) = (row[0], row[3] - row[4]));
        let (x, net) = (
            matrix(&values, columns),
            ElasticNet { l1_ratio, penalties: None, standardize: false },
        );
        let path = net.path(x, &y).unwrap();
        let is_empty = |model: &Linear| model.coefficients().iter().all(|b| b.abs() < 1e-12);
        assert!(is_empty(&path[0].1) && !is_empty(&path[1].1));
        for (penalty, model) in path {
            let residuals: Vec<f64> =
                y.iter().zip(model.predict(x).unwrap()).map(|(y, fit)| y - fit).collect();
            for (j, b) in model.coefficients().iter().enumerate() {
                let slope =
                    (0..rows).map(|i| x.row(i)[j] * residuals[i]).sum::<f64>() / rows as f64;
                let pull = (slope / penalty - (1.0 - l1_ratio) * b) / l1_ratio;
                assert!(
                    if *b == 0.0 { pull.abs() - 1.0 } else { (pull - b.signum()).abs() } < 1e-6
                );
            }
        }
    }
}

#[test]
fn the_lasso_converges_on_polynomials() {
    for (rows, degree) in
        [20, 30, 60, 200].into_iter().flat_map(|rows| (5..13).map(move |degree| (rows, degree)))
    {
        let points = || (0..rows).map(|i| f64::from(i) / f64::from(rows - 1));
        let values: Vec<f64> = points().flat_map(|u| (0..degree).map(move |k| u.powi(k))).collect();
        let (x, y): (_, Vec<f64>) =
            (matrix(&values, degree as usize), points().map(|u| (25.0 * u).sin()).collect());
        for penalties in [None, Some((0..9).map(|k| 10_f64.powi(-k)).collect())] {
            let path = ElasticNet { penalties, ..ElasticNet::default() }.path(x, &y).unwrap();
            let error =
                |(_, model): &(f64, Linear)| model.score(x, Matrix::column(&y)).unwrap().mse;
            // A smaller penalty never fits the training rows worse.
            assert!(path.iter().map(error).is_sorted_by(|a, b| *b <= a * (1.0 + 1e-6)));
        }
    }
}

#[test]
fn time_ordered_folds_never_train_on_the_future() {
    let folds = Fold::time_ordered(22, 3, 2).unwrap();
    assert_eq!(folds[0], Fold { train: (0..5).collect(), test: (7..12).collect() });
    assert_eq!(folds[2], Fold { train: (0..15).collect(), test: (17..22).collect() });
}

#[test]
fn too_few_folds_are_refused() {
    let x = Matrix::column(&[1.0, 2.0, 3.0]);
    assert_refused(Fold::k_fold(9, 1), "folds must be at least 2");
    assert_refused(Fold::time_ordered(9, 0, 0), "folds must be at least 1");
    assert_refused(Ridge::default().fit_validated(x, x, &[]), "folds must be at least 1");
}

#[test]
fn default_penalties_go_further_down_only_where_that_can_help() {
    let (values, noise) = (normals(1, 120), normals(2, 40));
    let exact: Vec<f64> = values.chunks(3).map(|row| row[0] - row[2]).collect();
    let (x, ridge) = (matrix(&values, 3), Ridge::default());
    let least = |tuned: Result<Tuned, Error>| tuned.unwrap().errors.last().unwrap().0 / 120.0;
    assert!(least(ridge.fit(x, Matrix::column(&noise))) > 1e-9);
    assert!(least(ridge.fit(x, Matrix::column(&exact))) < 1e-21);
    let folds = |rows| Fold::k_fold(rows, 2).unwrap();
    assert!(least(ridge.fit_validated(x, Matrix::column(&exact), &folds(40))) < 1e-21);
    assert!(
        least(ridge.fit_validated(matrix(&values, 30), Matrix::column(&exact[..4]), &folds(4)))
            > 1e-9
    );
}

#[test]
fn a_vanishing_penalty_gives_least_squares_on_ill_conditioned_features_in_any_units() {
    for unit in [1e-4, 1.0, 1e4] {
        let points = (0..60).map(|i| f64::from(i) / 59.0);
        let values: Vec<f64> =
            points.flat_map(|u| (1..12).map(move |k| unit * u.powi(k))).collect();
        let (x, y) = (matrix(&values, 11), normals(3, 60));
        let plain = LeastSquares::default().fit(x, Matrix::column(&y)).unwrap().model;
        let ridge = Ridge::with_penalties(vec![1e-24 * unit * unit])
            .fit(x, Matrix::column(&y))
            .unwrap()
            .model;
        assert_close(&ridge.predict(x).unwrap(), &plain.predict(x).unwrap(), 1e-7);
    }
}
