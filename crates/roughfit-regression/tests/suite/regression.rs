//! Regression against exact answers and scikit-learn.

use proptest::prelude::*;
use roughfit_regression::*;
use roughfit_test_support::{assert_close, assert_refused, config, normals, numbers, reference};

pub fn matrix(values: &[f64], columns: usize) -> Matrix<'_> {
    Matrix::new(values, columns).unwrap()
}

fn fit(x: &[f64], y: &[f64]) -> Fit {
    LeastSquares::default().fit(matrix(x, x.len() / y.len()), Matrix::column(y)).unwrap()
}

pub fn parameters(model: &Linear) -> Vec<f64> {
    [model.coefficients(), model.intercepts()].concat()
}

#[test]
fn fits_agree_with_scikit_learn() {
    let known = reference("scikit-learn");
    let [x, y, weights] = ["x", "y", "weights"].map(|key| numbers(&known[key]));
    let weighted =
        LeastSquares::default().fit_weighted(matrix(&x, 6), Matrix::column(&y), &weights).unwrap();
    assert_close(&parameters(&weighted.model), &numbers(&known["weighted"]), 1e-13);
    assert_close(&parameters(&fit(&x[..24], &y[..4]).model), &numbers(&known["wide"]), 1e-13);
    for (key, l1_ratio) in [("lasso", 1.0), ("elastic_net", 0.5)] {
        let path = ElasticNet { l1_ratio, penalties: Some(vec![0.2]), standardize: false }
            .path(matrix(&x, 6), &y)
            .unwrap();
        assert_close(&parameters(&path[0].1), &numbers(&known[key]), 1e-6);
    }
}

#[test]
fn standard_errors_are_the_textbook_ones() {
    // The residuals are 0.5, -0.5, -0.5 and 0.5, so the noise has variance 1/2; and Sxx is 5.
    let errors = fit(&[0.0, 1.0, 2.0, 3.0], &[0.5, 0.5, 1.5, 3.5]).standard_errors.unwrap();
    assert_close(
        &[errors.coefficients[0], errors.intercepts[0]],
        &[0.1_f64.sqrt(), 0.35_f64.sqrt()],
        1e-14,
    );
}

#[test]
fn rounding_noise_is_constant_and_a_tiny_column_is_not() {
    let found = fit(&[0.3, 1e-20, 0.1 + 0.2, 2e-20, 0.3, 3e-20], &[1.0, 2.5, 3.0]);
    assert_eq!((found.rank, found.model.coefficients()[0]), (1, 0.0));
    assert_close(&found.model.coefficients()[1..], &[1e20], 1e-14);
    assert_eq!(fit(&[7.0; 3], &[1.0, 2.0, 6.0]).model.intercepts(), [3.0]);
}

#[test]
fn the_answer_is_shortest_in_the_callers_units() {
    for rows in [3, 50] {
        let (a, b) = (normals(1, rows), normals(2, rows));
        let x: Vec<f64> = a.iter().zip(&b).flat_map(|(a, b)| [*a, 3.0 * a, 1e-18 * b]).collect();
        let found = fit(&x, &a.iter().zip(&b).map(|(a, b)| 10.0 * a + b).collect::<Vec<_>>());
        assert_eq!((found.rank, found.standard_errors), (2, None));
        assert_close(found.model.coefficients(), &[1.0, 3.0, 1e18], 1e-10);
    }
    // Many copies of few columns take the dual route.
    let a = normals(3, 10);
    let x: Vec<f64> = a.iter().flat_map(|&a| [a; 800]).collect();
    assert_close(fit(&x, &a).model.coefficients(), &[1.0 / 800.0; 800], 1e-14);
}

/// Whole numbers make the design exact, and the residual, an 11th difference, is orthogonal to it.
#[test]
fn an_ill_conditioned_polynomial_with_a_large_residual_is_solved_in_any_row_order() {
    let binomial = |k: usize| (0..k).fold(1.0, |c, i| -c * (11.0 - i as f64) / (i + 1) as f64);
    for stride in [1, 5, 8, 13] {
        let rows: Vec<usize> = (0..21).map(|i| i * stride % 21).collect();
        let x: Vec<f64> =
            rows.iter().flat_map(|&i| (1..=10).map(move |k| (i as f64 + 9.0).powi(k))).collect();
        let y: Vec<f64> = x
            .chunks(10)
            .zip(&rows)
            .map(|(row, &i)| 1.0 + row.iter().sum::<f64>() + 1e4 * binomial(i))
            .collect();
        let found = fit(&x, &y);
        assert_eq!(found.rank, 10);
        assert_close(&parameters(&found.model), &[1.0; 11], 1e-7);
    }
}

#[test]
fn bad_input_is_refused_with_its_cause_and_place() {
    let (solver, y) = (LeastSquares::default(), Matrix::column(&[1.0, 2.0]));
    assert_refused(
        solver.fit(matrix(&[1.0, 2.0, 3.0, f64::NAN], 2), y),
        "features hold NaN at row 1, column 1",
    );
    assert_refused(solver.fit(Matrix::column(&[1.0]), y), "expected 1 rows of targets, found 2");
    assert_refused(solver.fit(Matrix::column(&[]), Matrix::column(&[])), "at least 1 rows");
    assert_refused(solver.fit_weighted(y, y, &[1.0, -1.0]), "row 1 has -1");
    assert_refused(
        solver.fit(Matrix::column(&[0.0, 1e-200]), Matrix::column(&[0.0, 1e200])),
        "overflows",
    );
    assert_refused(Ridge::with_penalties(vec![0.0]).fit(y, y), "positive");
    assert_refused(
        StreamingLeastSquares::new(solver, 2, 1).push(y, y, None),
        "expected 2 features",
    );
}

/// Whole numbers: `y` is the sum of the columns, plus a residual that is orthogonal to them.
#[test]
fn large_problems_are_refined_where_their_conditioning_calls_for_it() {
    for (spread, residual) in [(1e3, 0.0), (1e3, 1e9), (1e7, 1e9), (1.0, 2_f64.powi(-20))] {
        let (mut x, mut y) = (Vec::new(), Vec::new());
        for draws in normals(3, 5000).chunks(5) {
            let shared = (spread * 8.0 * draws[0]).round();
            let row = draws[1..].iter().map(|own| shared + (8.0 * own).round());
            for sign in [1.0, -1.0, 1.0, -1.0] {
                x.extend(row.clone());
                y.push(row.clone().sum::<f64>() + sign * residual);
            }
        }
        let found = fit(&x, &y);
        assert_close(found.model.coefficients(), &[1.0; 4], 1e-10);
        let unit = fit(
            &x,
            &y.iter()
                .zip([1.0, -1.0].iter().cycle())
                .map(|(y, sign)| y + sign * (1.0 - residual))
                .collect::<Vec<_>>(),
        );
        let [own, unit] = [found, unit].map(|fit| fit.standard_errors.unwrap().coefficients[0]);
        assert!((own / unit - residual).abs() <= 1e-6 * residual + 1e-9, "{own} {unit}");
    }
}

#[test]
fn nearly_dependent_rows_are_interpolated_in_any_units() {
    for unit in [1e-6, 1.0, 1e6] {
        let x = [1.0, 1.0, 0.0, 1.0, 1.0, 2_f64.powi(-24)].map(|value| value * unit);
        let found = LeastSquares { intercept: false }
            .fit(matrix(&x, 3), Matrix::column(&[2.0 * unit, 3.0 * unit]))
            .unwrap();
        assert_close(found.model.coefficients(), &[1.0, 1.0, 2_f64.powi(24)], 1e-7);
    }
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn residuals_are_orthogonal_to_the_features_in_any_units(
        rows in 2..700_usize,
        columns in 1..70_usize,
        seed: u64,
    ) {
        let unit = |j: usize| 10_f64.powi(7 * (j % 5) as i32 - 14);
        let plain = normals(seed, rows * columns);
        let x: Vec<f64> =
            plain.iter().enumerate().map(|(i, value)| (value + 5.0) * unit(i % columns)).collect();
        let y = normals(!seed, rows);
        let found = fit(&x, &y);
        assert_eq!(found.rank, columns.min(rows - 1));
        let residuals: Vec<f64> =
            found.model.predict(matrix(&x, columns))?.iter().zip(&y).map(|(p, y)| y - p).collect();
        let products: Vec<f64> = (0..columns)
            .map(|j| plain[j..].iter().step_by(columns).zip(&residuals).map(|(x, r)| x * r).sum())
            .collect();
        assert_close(&products, &vec![0.0; columns], 1e-7);
    }

    #[test]
    fn blocks_merged_and_serialised_give_the_fit_of_all_rows(
        sizes in prop::collection::vec(1..1500_usize, 1..5),
        columns in 2..40_usize,
        intercept: bool,
    ) {
        let (rows, solver) = (sizes.iter().sum::<usize>() + 50, LeastSquares { intercept });
        let values: Vec<f64> = normals(1, rows * columns)
            .iter()
            .enumerate()
            .map(|(i, x)| x + (i / columns) as f64 / 100.0)
            .collect();
        let (targets, weights) = (
            normals(2, rows * 2),
            normals(3, rows).iter().map(|w| (w + 1.0).max(0.0)).collect::<Vec<_>>(),
        );
        let (x, y) = (matrix(&values, columns), matrix(&targets, 2));
        let (mut all, mut first) = (StreamingLeastSquares::new(solver, columns, 2), 0);
        for size in sizes.into_iter().chain([50]) {
            let mut part = StreamingLeastSquares::new(solver, columns, 2);
            let range = first..first + size;
            part.push(x.slice(range.clone()), y.slice(range.clone()), Some(&weights[range]))?;
            all.merge(serde_json::from_str(&serde_json::to_string(&part)?)?)?;
            first += size;
        }
        let (nested, whole) =
            (all.solve_nested(&[1, columns])?, solver.fit_weighted(x, y, &weights)?);
        assert_close(&parameters(&nested[1].model), &parameters(&whole.model), 1e-9);
        let errors = |fit: &Fit| {
            fit.standard_errors
                .iter()
                .flat_map(|e| [&e.coefficients[..], &e.intercepts].concat())
                .collect::<Vec<_>>()
        };
        assert_close(&errors(&nested[1]), &errors(&whole), 1e-9);
        let leading: Vec<f64> = values.iter().copied().step_by(columns).collect();
        assert_close(
            &parameters(&nested[0].model),
            &parameters(&solver.fit_weighted(Matrix::column(&leading), y, &weights)?.model),
            1e-9,
        );
    }

    #[test]
    fn leave_one_out_errors_are_those_of_refitting(
        rows in 3..25_usize,
        columns in 1..25_usize,
        power in -12..3,
        seed: u64,
    ) {
        let (values, targets) = (normals(seed, rows * columns), normals(!seed, rows * 2));
        let (x, y, ridge) = (
            matrix(&values, columns),
            matrix(&targets, 2),
            Ridge::with_penalties(vec![10_f64.powi(power)]),
        );
        let refit = |fold: &Fold| fold.score(x, y, |x, y| Ok(ridge.fit(x, y)?.model)).unwrap().mse;
        let expected = Fold::k_fold(rows, rows)?.iter().map(refit).sum::<f64>() / rows as f64;
        assert_close(&[ridge.fit(x, y)?.errors[0].1], &[expected], 1e-6);
    }
}
