//! Least squares that is not linear.

use roughfit_regression::{Error, NonlinearLeastSquares};
use roughfit_test_support::assert_refused;

const ANYWHERE: std::ops::RangeInclusive<f64> = f64::NEG_INFINITY..=f64::INFINITY;

#[test]
fn parameters_of_very_different_sizes_are_recovered() {
    let curve = |x: &[f64], t: f64| x[0] * -(-x[1] * t).exp_m1();
    let residuals = |x: &[f64]| {
        let times = (1..15).map(|point| 60.0 * f64::from(point));
        Ok::<_, Error>(times.map(|t| curve(x, t) - curve(&[240.0, 5.5e-4], t)).collect())
    };
    let fit =
        NonlinearLeastSquares::within(vec![ANYWHERE; 2]).fit(&[500.0, 1e-4], residuals).unwrap();
    assert!(fit.has_converged);
    assert!(
        (fit.parameters[0] / 240.0 - 1.0).abs() < 1e-7
            && (fit.parameters[1] / 5.5e-4 - 1.0).abs() < 1e-7
    );
}

#[test]
fn points_where_the_residuals_are_undefined_are_avoided() {
    let residuals = |x: &[f64]| Ok::<_, Error>(vec![x[0].ln() + 5.0]);
    let fit = NonlinearLeastSquares::within(vec![ANYWHERE]).fit(&[10.0], residuals).unwrap();
    assert!((fit.parameters[0].ln() + 5.0).abs() < 1e-6);
}

#[test]
fn bad_starts_and_bounds_are_refused() {
    let residuals = |x: &[f64]| Ok::<_, Error>(vec![x[0].ln()]);
    assert_refused(
        NonlinearLeastSquares::within(vec![ANYWHERE]).fit(&[-1.0], residuals),
        "at the start",
    );
    assert_refused(
        NonlinearLeastSquares::within(vec![2.0..=1.0]).fit(&[1.0], residuals),
        "upper bound",
    );
    assert_refused(NonlinearLeastSquares::within(vec![]).fit(&[1.0], residuals), "bounds");
}
