//! Keeping paths at any dates.

use roughfit_sde::{Calculus, Driver, Keep, Scheme, Settings, Simulator};
use roughfit_test_support::{assert_close, assert_mean, assert_refused};

use crate::{column, mapped, run, sde};

fn at(dates: &[f64], steps: usize) -> Settings {
    Settings { keep: Keep::At(dates.to_vec()), ..Settings::new(1.0, steps) }
}

#[test]
fn dates_on_the_grid_are_points_of_the_same_paths() {
    let sde = sde(&["dY = 0.3*Y*dW"], Calculus::Ito, 1.0);
    let whole = run(&sde, &Settings { keep: Keep::Every(1), ..Settings::new(1.0, 10) }, 1);
    let some = run(&sde, &at(&[0.0, 0.3, 0.7], 10), 1);
    let expected = [0, 3, 7].map(|point| whole.solution.as_ref().unwrap().view().values()[point]);
    assert_eq!(some.solution.unwrap().view().values(), expected);
    assert_eq!(column(some.driver.unwrap().view().values(), 0, 2), [0.0, 0.3, 0.7]);
    assert_eq!(some.terminal, whole.terminal);
}

#[test]
fn dates_between_the_steps_have_the_law_of_their_times() {
    let dates = [1e-4, 0.123, 0.1231, 0.9];
    let reverting = sde(&["dY = -Y*dt + dW"], Calculus::Ito, 1.0);
    for halvings in [0, 2] {
        let run = run(&reverting, &Settings { halvings, ..at(&dates, 20) }, 30_000);
        let solution = run.solution.unwrap().into_values();
        for (index, t) in dates.into_iter().enumerate() {
            let deviations = mapped(&column(&solution, index, 4), |y| (y - (-t).exp()).powi(2));
            assert_mean(&deviations, -(-2.0 * t).exp_m1() / 2.0, 1e-3 * t);
        }
    }
}

#[test]
fn halvings_refine_the_same_path_and_areas_follow_their_steps() {
    let area = sde(&["dX = dW1", "dA = X*dW2"], Calculus::Ito, 0.0);
    let settings = Settings { scheme: Some(Scheme::Milstein), ..at(&[0.05], 1) };
    let [coarse, fine] =
        [0, 3].map(|halvings| run(&area, &Settings { halvings, ..settings.clone() }, 40_000));
    assert_close(
        coarse.driver.unwrap().view().values(),
        fine.driver.unwrap().view().values(),
        1e-13,
    );
    let early = column(fine.solution.unwrap().view().values(), 1, 2);
    assert_mean(&mapped(&early, |a| a * a), 0.05 * 0.05 / 2.0, 3e-5);
}

#[test]
fn bad_dates_are_refused() {
    let sde = sde(&["dY = dW"], Calculus::Stratonovich, 0.0);
    assert_refused(Simulator::new(&sde, &at(&[0.5, 1.5], 4)), "date 1 is 1.5");
    assert_refused(Simulator::new(&sde, &at(&[0.5, 0.5], 4)), "date 1 is 0.5");
    assert_refused(Simulator::new(&sde, &at(&[f64::NAN], 4)), "date 0 is NaN");
    let fractional =
        |date| Settings { driver: Driver::Fractional { hurst: 0.7 }, ..at(&[date], 4) };
    assert!(Simulator::new(&sde, &fractional(0.25)).is_ok());
    assert_refused(Simulator::new(&sde, &fractional(0.3)), "dates between the steps");
}

#[test]
fn a_date_that_rounds_past_the_horizon_is_the_horizon() {
    let sde = sde(&["dY = dW"], Calculus::Ito, 0.0);
    let settings = Settings { keep: Keep::At(vec![0.1 * 3.0]), ..Settings::new(0.3, 7) };
    let run = run(&sde, &settings, 2);
    assert_eq!(run.solution.unwrap().view().values(), run.terminal);
}
