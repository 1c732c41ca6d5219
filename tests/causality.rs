//! No signature up to a time changes when later rows of a file do.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use roughfit_io::Options;
use roughfit_path::{Transform, Windows};
use roughfit_signature::Plan;
use roughfit_test_support::{assert_close, config};

/// The time since the row before, and two channels that may be blank.
#[derive(Clone, Debug)]
struct Row {
    gap: u32,
    cells: [Option<f64>; 2],
}

fn rows(count: std::ops::Range<usize>) -> impl Strategy<Value = Vec<Row>> {
    let cell = || prop::option::weighted(0.6, -9.0..9.0);
    let row = (1..5_u32, [cell(), cell()]).prop_map(|(gap, cells)| Row { gap, cells });
    prop::collection::vec(row, count)
}

fn transforms() -> impl Strategy<Value = Vec<Transform>> {
    let all = vec![
        Transform::Time,
        Transform::BasePoint,
        Transform::LeadLag,
        Transform::CumulativeSum,
        Transform::Rectilinear,
        Transform::Scale(vec![0.5]),
    ];
    subsequence(all, 0..4).prop_shuffle()
}

fn signatures(rows: &[Row], transforms: &[Transform], windows: Windows) -> Vec<f64> {
    let mut text = "t,x,y\n".to_owned();
    let mut time = 1000;
    for row in rows {
        time += row.gap;
        let [x, y] = row.cells.map(|cell| cell.map(|own| own.to_string()).unwrap_or_default());
        text += &format!("{time},{x},{y}\n");
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("rows.csv");
    std::fs::write(&file, text).unwrap();
    let series = roughfit_io::read(&file, &Options::default()).unwrap().series;
    let paths = series.transform_for(windows, transforms).unwrap();
    let plan = Plan::signature(paths.view().channels(), 2).unwrap();
    plan.along(paths.view(), windows).unwrap().into_values()
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn the_signatures_so_far_are_the_same_whatever_follows(
        mut known in rows(3..8),
        later in rows(1..6),
        transforms in transforms(),
        windows in select(vec![Windows::Prefixes, Windows::Sliding { points: 3, step: 1 }]),
    ) {
        // A file of nothing but blanks has no data.
        known[2].cells[0] = Some(1.5);
        let so_far = signatures(&known, &transforms, windows);
        let in_the_end = signatures(&[known, later].concat(), &transforms, windows);
        assert_close(&so_far, &in_the_end[..so_far.len()], 1e-11);
    }
}
