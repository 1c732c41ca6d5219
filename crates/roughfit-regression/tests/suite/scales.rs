//! Columns, rows and targets of very different sizes.

use roughfit_regression::{ElasticNet, Error, Fold, LeastSquares, Matrix, Ridge, Scores};
use roughfit_test_support::{assert_close, assert_refused, mean_and_variance, normals};

/// Rows whose target is the first column, plus twice the second, plus half the third.
fn linear_rows(rows: usize, columns: usize) -> (Vec<f64>, Vec<f64>) {
    let x = normals(5, rows * columns);
    let y = x.chunks(columns).map(|row| row[0] + 2.0 * row[1] + 0.5 * row[2]).collect();
    (x, y)
}

#[test]
fn ridge_on_a_huge_column_is_exact_or_refused() {
    for (rows, columns) in [(20, 50), (100, 10)] {
        let (x, y) = linear_rows(rows, columns);
        let predictions = |factor: f64| {
            let mut x = x.clone();
            x.iter_mut().step_by(columns).for_each(|value| *value *= factor);
            let x = Matrix::new(&x, columns).unwrap();
            Ridge::with_penalties(vec![1.0]).fit(x, Matrix::column(&y))?.model.predict(x)
        };
        // Once a column is this large, the penalty no longer acts on it, and the fit stays the same.
        let unpenalised = predictions(1e4).unwrap();
        assert!(Scores::new(Matrix::column(&y), Matrix::column(&unpenalised)).unwrap().r2 > 0.99);
        assert_close(&predictions(1e9).unwrap(), &unpenalised, 1e-7);
        assert!(matches!(predictions(1e16), Err(Error::Unbalanced { .. })));
    }
}

#[test]
fn one_huge_row_costs_the_lasso_no_coefficient() {
    let (mut x, mut y) = linear_rows(200, 6);
    x[42..48].iter_mut().for_each(|value| *value *= 1e4);
    y[7] *= 1e4;
    let folds = Fold::k_fold(200, 5).unwrap();
    let tuned = ElasticNet::default().fit(Matrix::new(&x, 6).unwrap(), &y, &folds).unwrap();
    assert_close(tuned.model.coefficients(), &[1.0, 2.0, 0.5, 0.0, 0.0, 0.0], 1e-3);
}

#[test]
fn every_fold_is_standardised_as_the_whole_is() {
    let (x, y) = linear_rows(60, 4);
    let deviation = |j: usize| {
        let column: Vec<f64> = x[j..].iter().step_by(4).copied().collect();
        (mean_and_variance(&column).1 * 59.0 / 60.0).sqrt()
    };
    let scaled: Vec<f64> =
        x.iter().enumerate().map(|(index, x)| x / deviation(index % 4)).collect();
    let error = |x: &[f64], standardize: bool| {
        let lasso = ElasticNet { penalties: Some(vec![0.1]), standardize, l1_ratio: 1.0 };
        lasso.fit(Matrix::new(x, 4).unwrap(), &y, &Fold::k_fold(60, 4).unwrap()).unwrap().error()
    };
    assert_close(&[error(&x, true)], &[error(&scaled, false)], 1e-9);
}

#[test]
fn tiny_targets_are_fitted_exactly_or_refused() {
    let (x, y) = linear_rows(50, 3);
    let y: Vec<f64> = y.iter().map(|value| value * 1e-170).collect();
    let x = Matrix::new(&x, 3).unwrap();
    let targets = Matrix::column(&y);
    let model = LeastSquares::default().fit(x, targets).unwrap().model;
    let coefficients: Vec<f64> = model.coefficients().iter().map(|value| value * 1e170).collect();
    assert_close(&coefficients, &[1.0, 2.0, 0.5], 1e-12);
    assert_refused(model.score(x, targets), "rescale");
    assert_refused(Ridge::default().fit(x, targets), "rescale");
    assert_refused(ElasticNet::default().fit(x, &y, &Fold::k_fold(50, 5).unwrap()), "rescale");
}
