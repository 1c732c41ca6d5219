//! The default two-sample test: its size, and what it sees.

use roughfit_kernel::{Batch, Comparison};
use roughfit_sde::{Calculus, Driver, Keep, Sde, Settings, Simulator};
use roughfit_test_support::normals;

const PATHS: usize = 25;
const POINTS: usize = 33;

/// Fractional Brownian motion on [0, 1].
fn motion(seed: u64, hurst: f64) -> Batch {
    let settings = Settings {
        seed,
        driver: Driver::Fractional { hurst },
        keep: Keep::Every(1),
        ..Settings::new(1.0, POINTS - 1)
    };
    let motion = Sde::parse(&["dY = dW"], Calculus::Stratonovich, &[("Y", 0.0)], &[]).unwrap();
    let simulator = Simulator::new(&motion, &settings);
    simulator.unwrap().run(0..PATHS).unwrap().solution.unwrap()
}

/// Brownian paths, each point changed by a function of its time, its value and the path's end.
fn changed(seed: u64, change: impl Fn(f64, f64, f64) -> f64) -> Batch {
    let mut batch = motion(seed, 0.5);
    for path in batch.paths_mut() {
        let end = path[POINTS - 1];
        for (point, value) in path.iter_mut().enumerate() {
            *value = change(point as f64 / (POINTS - 1) as f64, *value, end);
        }
    }
    batch
}

fn p_value(x: &Batch, y: &Batch) -> f64 {
    let mut comparison = Comparison::default();
    comparison.permutations = 199;
    comparison.test(x.view(), y.view()).unwrap().p_value
}

#[test]
fn it_rejects_one_law_as_often_as_its_level_says() {
    // Of 400 tests at 10%, 40 +- 6 reject.
    let rejects = |&seed: &u64| p_value(&motion(2 * seed, 0.5), &motion(2 * seed + 1, 0.5)) <= 0.1;
    let rejected = (0..400).filter(rejects).count();
    assert!((22..=58).contains(&rejected), "{rejected}");
}

#[test]
fn it_sees_level_volatility_roughness_and_shape() {
    type Sample = fn(u64) -> Batch;
    let others: [(&str, Sample); 5] = [
        ("level", |seed| changed(seed, |_, x, _| x + 0.2)),
        ("volatility", |seed| changed(seed, |_, x, _| 1.4 * x)),
        ("lines with like ends", |seed| changed(seed, |t, _, end| t * end)),
        ("roughness", |seed| motion(seed, 0.3)),
        ("a bump", |seed| changed(seed, |t, x, _| x + (-((t - 0.5) / 0.08).powi(2)).exp())),
    ];
    for (name, other) in others {
        for seed in 0..5 {
            let p = p_value(&motion(seed, 0.5), &other(100 + seed));
            assert!(p <= 0.01, "{name}: {p}");
        }
    }
}

#[test]
fn it_sees_the_dependence_of_channels() {
    let walks = |seed: u64, correlation: f64| {
        let mut values = normals(seed, PATHS * POINTS * 2);
        for step in values.chunks_mut(2) {
            step[1] = correlation * step[0] + (1.0 - correlation * correlation).sqrt() * step[1];
        }
        let steps = Batch::equal(values, POINTS, 2).unwrap();
        steps.view().transform(&[roughfit_kernel::Transform::CumulativeSum]).unwrap()
    };
    assert!(p_value(&walks(0, 0.0), &walks(1, 0.4)) <= 0.01);
}

#[test]
fn an_offset_units_or_one_wild_value_change_nothing() {
    let test = |offset: f64, unit: f64, wild: bool| {
        let x = changed(0, |_, x, _| offset + unit * x);
        let mut y = changed(1, |t, x, _| offset + unit * (x + 1.5 * t));
        if wild {
            y.paths_mut().next().unwrap()[9] = -9999.0;
        }
        Comparison::default().test(x.view(), y.view()).unwrap()
    };
    let plain = test(0.0, 1.0, false);
    assert!(plain.p_value <= 0.01);
    for other in [test(1e4, 1.0, false), test(0.0, 1e200, false), test(0.0, 1.0, true)] {
        assert!(other.p_value <= 0.01 && (other.mmd / plain.mmd - 1.0).abs() < 0.01, "{other:?}");
    }
}
