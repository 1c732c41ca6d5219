//! Signatures with the crates beside them.

use roughfit_regression::{ElasticNet, Fold, LeastSquares, Linear, Matrix, Ridge};
use roughfit_sde::{Calculus, Keep, Sde, Settings, Simulator};
use roughfit_signature::{Brownian, Plan, Transform};
use roughfit_test_support::walks;

fn signature_design(paths: usize) -> (Vec<f64>, Vec<f64>) {
    let batch = walks(0, &vec![251; paths], 1)
        .view()
        .transform(&[Transform::Time, Transform::Scale(vec![0.25, 0.5])])
        .unwrap();
    let x = Plan::signature(2, 6).unwrap().apply(batch.view()).unwrap().into_values();
    let y = x.chunks(126).map(|row| (0.3 * row[1] + row[3]).exp()).collect();
    (x, y)
}

#[test]
fn redundant_signatures_have_rank_63_and_default_penalties_do_not_spoil_their_fit() {
    let (x, y) = signature_design(1600);
    let train = Matrix::new(&x[..800 * 126], 126).unwrap();
    let test = Matrix::new(&x[800 * 126..], 126).unwrap();
    let plain = LeastSquares::default().fit(train, Matrix::column(&y[..800])).unwrap();
    assert_eq!(plain.rank, 63);
    let mse = |model: &Linear| model.score(test, Matrix::column(&y[800..])).unwrap().mse;
    assert!(
        mse(&Ridge::default().fit(train, Matrix::column(&y[..800])).unwrap().model)
            < 2.0 * mse(&plain.model)
    );
    let lasso =
        ElasticNet::default().fit(train, &y[..800], &Fold::k_fold(800, 3).unwrap()).unwrap();
    assert!(lasso.model.score(test, Matrix::column(&y[800..])).unwrap().r2 > 0.999_99);
}

#[test]
fn the_mean_signature_of_brownian_motion_is_the_closed_form() {
    let motion = Sde::parse(
        &["dA = 0.5*dt + dW1", "dB = 2*dW2"],
        Calculus::Ito,
        &[("A", 0.0), ("B", 0.0)],
        &[],
    )
    .unwrap()
    .with_correlation(&[[1.0, -0.6], [-0.6, 1.0]])
    .unwrap();
    let settings = Settings { keep: Keep::Every(1), ..Settings::new(1.0, 400) };
    let paths = Simulator::new(&motion, &settings).unwrap().run(0..8000).unwrap().solution.unwrap();
    let timed = paths.view().transform(&[Transform::Time]).unwrap();
    let mean = Plan::signature(3, 3).unwrap().mean(timed.view()).unwrap();
    let exact = Brownian::new(vec![0.5, 0.0], vec![1.0, -1.2, -1.2, 4.0])
        .unwrap()
        .with_time()
        .expected_signature(1.0, 3)
        .unwrap();
    for ((found, error), exact) in mean.values.iter().zip(&mean.standard_errors).zip(exact.values())
    {
        assert!((found - exact).abs() <= 4.0 * error + 2e-3, "{found} +- {error} is not {exact}");
    }
}
