//! Windows, against the signatures of their own points.

use proptest::prelude::*;
use roughfit_signature::*;
use roughfit_test_support::{assert_close, assert_refused, config, walks};

use crate::stepwise;

/// The path up to its point `last`, with each step multiplied by `decay^age`.
fn faded(path: PathView<'_>, last: usize, decay: Decay) -> Vec<f64> {
    let mut points = vec![0.0; path.channels()];
    for step in 0..last {
        let weight = decay.factor().powi((last - 1 - step) as i32);
        for (from, to) in path.point(step).iter().zip(path.point(step + 1)) {
            points.push(points[points.len() - path.channels()] + weight * (to - from));
        }
    }
    points
}

fn points_of(path: PathView<'_>, windows: Windows) -> Vec<Vec<f64>> {
    let part = |first, last| path.part(first, last).values().to_vec();
    match windows {
        Windows::Whole => vec![path.values().to_vec()],
        Windows::Prefixes => (1..path.points()).map(|last| part(0, last)).collect(),
        Windows::Fading(decay) => (1..path.points()).map(|last| faded(path, last, decay)).collect(),
        Windows::Sliding { points, step } => {
            (0..=path.points() - points).step_by(step).map(|i| part(i, i + points - 1)).collect()
        }
        Windows::Dyadic { levels } => {
            let stamps: Vec<f64> = (0..path.points()).map(|i| i as f64).collect();
            let cut = |i: i32, level: usize| {
                f64::from(i) / f64::from(1 << level) * stamps[stamps.len() - 1]
            };
            let level =
                |level: usize| (0..1 << level).map(move |i| (cut(i, level), cut(i + 1, level)));
            (0..levels)
                .flat_map(level)
                .map(|(from, to)| {
                    BatchView::from(path).between(&stamps, from, to).unwrap().into_values()
                })
                .collect()
        }
        other => panic!("{other:?} is not tested"),
    }
}

fn check(plan: &Plan, batch: &Batch, windows: Windows) {
    let table = plan.along(batch.view(), windows).unwrap();
    for (index, path) in batch.view().iter().enumerate() {
        let mut parts = Batch::new(path.channels()).unwrap();
        points_of(path, windows).iter().for_each(|points| parts.push(points).unwrap());
        assert_close(table.path(index), plan.apply(parts.view()).unwrap().values(), 1e-11);
    }
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn each_window_is_as_if_computed_alone(
        points in prop::collection::vec(40..90_usize, 1..20),
        windows in prop_oneof![
            Just(Windows::Prefixes),
            prop_oneof![Just(0.0), Just(1.0), 0.0..1.0].prop_map(|factor| Windows::Fading(Decay::new(factor).unwrap())),
            (1..40_usize, prop_oneof![Just(1), 1..50_usize]).prop_map(|(points, step)| Windows::Sliding { points, step }),
            (1..8_usize).prop_map(|levels| Windows::Dyadic { levels }),
        ],
        (channels, depth, kind, seed) in (2..4_usize, 1..5_usize, 0..3, any::<u64>()),
    ) {
        let plan = match kind {
            0 => Plan::signature(channels, depth),
            1 => Plan::log_signature(channels, depth, Basis::Brackets),
            _ => Plan::words(channels, &[Word::from([1, 0, 1, 1]), Word::from([0])]),
        };
        check(&plan?, &walks(seed, &points, channels), windows);
    }
}

#[test]
fn long_paths_and_large_signatures_take_other_routes() {
    check(&Plan::signature(2, 3).unwrap(), &walks(0, &[3100, 1], 2), Windows::Prefixes);
    let fading = Windows::Fading(Decay::new(0.999).unwrap());
    check(&Plan::signature(2, 3).unwrap(), &walks(0, &[1100, 1], 2), fading);
    check(
        &Plan::signature(7, 4).unwrap(),
        &walks(0, &[150], 7),
        Windows::Sliding { points: 60, step: 2 },
    );
}

#[test]
fn an_interval_may_end_between_points() {
    let points = BatchView::equal(&[0.0, 1.0], 2, 1)
        .unwrap()
        .between(&[0.0, 1.0], 0.3, 0.6)
        .unwrap()
        .into_values();
    assert_close(
        signature(PathView::new(&points, 1).unwrap(), 2).unwrap().values(),
        &[0.3, 0.045],
        1e-15,
    );
    assert_refused(
        BatchView::equal(&points, 2, 1).unwrap().between(&[0.0, 1.0], 0.5, 2.0),
        "does not lie in",
    );
}

#[test]
fn a_window_after_a_large_excursion_loses_no_digits() {
    let mut batch = walks(0, &[200], 2);
    batch.paths_mut().for_each(|path| path[2..].iter_mut().for_each(|value| *value += 1e4));
    let table = Plan::signature(2, 4)
        .unwrap()
        .along(batch.view(), Windows::Sliding { points: 50, step: 1 })
        .unwrap();
    assert_close(table.row(1), stepwise(batch.view().path(0).part(1, 50), 4).values(), 1e-14);
}

#[test]
fn a_window_longer_than_a_path_is_refused() {
    let windows = Windows::Sliding { points: 6, step: 1 };
    assert_refused(
        Plan::signature(1, 2).unwrap().along(walks(0, &[9, 5], 1).view(), windows),
        "path 1, which has 5",
    );
}
