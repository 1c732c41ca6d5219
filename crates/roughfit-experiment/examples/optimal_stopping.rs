//! Stops fractional Brownian motion to get the largest expected value.
//!
//! The process has memory, so the value of going on is regressed on the signature of the whole
//! past, backwards from the last date (Longstaff and Schwartz). Following that rule on fresh
//! paths gives a lower bound. Bayer, Pelizzari and Schoenmakers bound this problem's value by
//! 0.2437 +- 0.0036 from below and 0.2701 from above.

use roughfit_experiment::Error;
use roughfit_regression::{LeastSquares, Linear, Matrix};
use roughfit_sde::{Calculus, Driver, Keep, Sde, Settings, Simulator};
use roughfit_signature::{Plan, Shape, Windows, Word};

const STEPS: usize = 100;
const DATES: usize = 10;
const PATHS: usize = 200_000;

/// For each date, every path's features so far and its value.
fn sample(simulator: &Simulator, plan: &Plan, first: usize) -> Result<Vec<[Vec<f64>; 2]>, Error> {
    let mut dates = vec![[Vec::new(), Vec::new()]; DATES];
    for block in (first..first + PATHS).step_by(2000) {
        let drivers = simulator.run(block..block + 2000)?.driver.expect("whole paths are kept");
        let prefixes = plan.along(drivers.view(), Windows::Prefixes)?;
        for (index, path) in drivers.view().iter().enumerate() {
            for ([features, values], date) in dates.iter_mut().zip(1..) {
                let point = date * STEPS / DATES;
                features.extend(prefixes.row(index * STEPS + point - 1));
                values.push(path.point(point)[1]);
            }
        }
    }
    Ok(dates)
}

/// Replaces each reward by the value now, where that beats the predicted value of going on.
fn exercise(
    rule: &Linear,
    [features, values]: &[Vec<f64>; 2],
    rewards: &mut [f64],
) -> Result<(), Error> {
    let going_on = rule.predict(Matrix::new(features, rule.features())?)?;
    for ((reward, &value), going_on) in rewards.iter_mut().zip(values).zip(going_on) {
        if value >= going_on {
            *reward = value;
        }
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let sde = Sde::parse(&["dX = dW"], Calculus::Stratonovich, &[("X", 0.0)], &[])?;
    let driver = Driver::Fractional { hurst: 0.3 };
    let simulator = Simulator::new(
        &sde,
        &Settings { driver, keep: Keep::Every(1), ..Settings::new(1.0, STEPS) },
    )?;
    let plan = Plan::words(2, &Word::non_redundant(Shape::new(2, 4)?))?;
    let (train, test) = (sample(&simulator, &plan, 0)?, sample(&simulator, &plan, PATHS)?);

    let (mut learned, mut earned) = (train[DATES - 1][1].clone(), test[DATES - 1][1].clone());
    for (train, test) in train.iter().zip(&test).rev().skip(1) {
        let features = Matrix::new(&train[0], plan.width())?;
        let rule = LeastSquares::default().fit(features, Matrix::column(&learned))?.model;
        exercise(&rule, train, &mut learned)?;
        exercise(&rule, test, &mut earned)?;
    }
    let mean = earned.iter().sum::<f64>() / PATHS as f64;
    let variance =
        earned.iter().map(|reward| (reward - mean).powi(2)).sum::<f64>() / (PATHS - 1) as f64;
    println!("lower bound {mean:.4} +- {:.4}", (variance / PATHS as f64).sqrt());
    Ok(())
}
