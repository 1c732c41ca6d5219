//! No forecast changes when later rows do.

use proptest::prelude::*;
use roughfit_model::{Batch, Series};
use roughfit_path::TimeUnit;
use roughfit_test_support::{assert_close, config, normals};

use crate::support::{forecast, series};

const POINTS: usize = 260;

/// What real series suffer, each at one point.
#[derive(Clone, Copy, Debug)]
enum Mishap {
    Missing,
    MissingUpToHere,
    Spike,
    Jump,
    AbsentRow,
}

fn mishaps() -> impl Strategy<Value = Vec<(Mishap, usize, usize)>> {
    let kinds = vec![
        Mishap::Missing,
        Mishap::MissingUpToHere,
        Mishap::Spike,
        Mishap::Jump,
        Mishap::AbsentRow,
    ];
    prop::collection::vec((prop::sample::select(kinds), 0..POINTS, 0..2_usize), 0..6)
}

/// A wave and a noise, with some mishaps. Each is at a point and in a channel.
fn troubled(seed: u64, mishaps: &[(Mishap, usize, usize)]) -> Series {
    let mut values = normals(seed, 2 * POINTS);
    let mut times: Vec<f64> = (0..POINTS).map(|point| point as f64).collect();
    for point in 0..POINTS {
        values[2 * point] = 0.2 * values[2 * point] + (point as f64 / 4.0).sin();
    }
    for &(mishap, at, channel) in mishaps {
        for point in 0..POINTS {
            let value = &mut values[2 * point + channel];
            match mishap {
                Mishap::Missing if point == at => *value = f64::NAN,
                Mishap::MissingUpToHere if point < at / 4 => *value = f64::NAN,
                Mishap::Spike if point == at => *value += 1e4,
                Mishap::Jump if point >= at => *value += 1e3,
                Mishap::AbsentRow if point >= at => times[point] += 1.0,
                _ => {}
            }
        }
    }
    series(&Batch::equal(values, POINTS, 2).unwrap()).with_times(times, TimeUnit::Plain).unwrap()
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_forecast_is_the_same_whether_or_not_the_series_goes_on(
        seed in 0..1000_u64,
        in_training in mishaps(),
        later in mishaps(),
        known in 70..POINTS,
    ) {
        let (model, _) = forecast(&troubled(seed, &in_training), "c0", 2);
        let whole = troubled(seed + 1, &later);
        let of_whole = model.predict(&whole).unwrap();
        // Just before a mishap, at it and just after it are where a cleaning would look ahead.
        let near = later.iter().flat_map(|&(_, at, _)| at..at + 3);
        for known in near.chain([known]).filter(|known| (70..POINTS).contains(known)) {
            let of_start = model.predict(&whole.stretch(0, 0..known)).unwrap();
            let count = of_start.outputs.len();
            prop_assert_eq!(of_start.origins.as_ref().unwrap().last(), Some(&(known - 1)));
            assert_close(&of_start.outputs, &of_whole.outputs[..count], 1e-9);
        }
    }
}
