//! Signatures against closed forms and iisignature, by every route through the engine.

use proptest::prelude::*;
use roughfit_signature::*;
use roughfit_test_support::{assert_close, assert_refused, config, numbers, reference, walks};

use crate::stepwise;

const STAIRS: [f64; 12] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0];

fn path(values: &[f64], channels: usize) -> PathView<'_> {
    PathView::new(values, channels).unwrap()
}

#[test]
fn values_agree_with_iisignature() {
    for case in reference("iisignature").as_array().unwrap() {
        let [channels, depth] =
            ["channels", "depth"].map(|key| case[key].as_u64().unwrap() as usize);
        let points = numbers(&case["path"]);
        let path = path(&points, channels);
        assert_close(signature(path, depth).unwrap().values(), &numbers(&case["signature"]), 1e-12);
        for basis in [Basis::Brackets, Basis::Expanded] {
            assert_close(
                log_signature(path, depth, basis).unwrap().values(),
                &numbers(&case[basis.to_string()]),
                1e-11,
            );
        }
        // iisignature's gradient is in single precision.
        let gradient = Plan::signature(channels, depth)
            .unwrap()
            .vjp(path, &numbers(&case["cotangent"]))
            .unwrap();
        assert_close(gradient.view().values(), &numbers(&case["gradient"]), 1e-3);
    }
}

#[test]
fn a_line_has_the_exponential_as_its_signature() {
    let line: Vec<f64> =
        (0..=500).flat_map(|i| [0.002 * f64::from(i), -0.004 * f64::from(i)]).collect();
    let found = signature(path(&line, 2), 8).unwrap();
    let term = |word: Word| {
        word.letters().iter().zip(1..).map(|(&c, k)| [1.0, -2.0][c] / f64::from(k)).product()
    };
    let expected: Vec<f64> = found.shape().words().map(term).collect();
    for (found, expected) in found.values().iter().zip(expected) {
        assert!((found / expected - 1.0).abs() < 1e-11);
    }
}

#[test]
fn a_polygon_has_its_area_as_its_log_signature() {
    let corners = (0..=6)
        .flat_map(|k| <[f64; 2]>::from((f64::from(k) * std::f64::consts::FRAC_PI_3).sin_cos()));
    let log = log_signature(path(&corners.collect::<Vec<_>>(), 2), 2, Basis::Words).unwrap();
    assert_close(log.values(), &[0.0, 0.0, -1.5 * 3_f64.sqrt()], 1e-14);
}

#[test]
fn the_two_lyndon_bases_differ_at_three_channels() {
    for (basis, fifth) in [(Basis::Words, -2.0), (Basis::Brackets, 2.0)] {
        let log = log_signature(path(&STAIRS, 3), 3, basis).unwrap();
        assert_close(
            &log.values()[6..],
            &[1.0, 1.0, 1.0, 4.0, fifth, 1.0, 1.0, 1.0].map(|x| x / 12.0),
            1e-15,
        );
    }
}

#[test]
fn lead_lag_has_area() {
    let batch =
        BatchView::equal(&[1.0, 2.0], 2, 1).unwrap().transform(&[Transform::LeadLag]).unwrap();
    assert_eq!(
        signature(batch.view().path(0), 2).unwrap().values(),
        [1.0, 1.0, 0.5, 1.0, 0.0, 0.5]
    );
}

#[test]
fn transforms_give_the_documented_points() {
    let batch = BatchView::equal(&[1.0, 10.0, 2.0, 30.0], 2, 2).unwrap();
    let apply = |transform| batch.transform(&[transform]).unwrap().into_values();
    assert_eq!(apply(Transform::Stamps(vec![5.0, 7.0])), [5.0, 1.0, 10.0, 7.0, 2.0, 30.0]);
    assert_eq!(
        apply(Transform::Visibility),
        [0.0, 0.0, 0.0, 1.0, 10.0, 0.0, 1.0, 10.0, 1.0, 2.0, 30.0, 1.0]
    );
    assert_eq!(apply(Transform::CumulativeSum), [1.0, 10.0, 3.0, 40.0]);
    assert_eq!(apply(Transform::Scale(vec![2.0, 0.5])), [2.0, 5.0, 4.0, 15.0]);
    assert_eq!(apply(Transform::Rectilinear), [1.0, 10.0, 2.0, 10.0, 2.0, 30.0]);
    assert_refused(batch.transform(&[Transform::Stamps(vec![1.0, 0.0])]), "stamp 1 is 0");
    assert_refused(batch.transform(&[Transform::Scale(vec![1.0; 3])]), "expected 2 scale factors");
}

#[test]
fn lyndon_words_are_counted_by_witts_formula() {
    let words = Shape::new(3, 6).unwrap().lyndon_words();
    assert_eq!(words.len(), 3 + 3 + 8 + 18 + 48 + 116);
    assert_eq!(
        words,
        Shape::new(3, 6).unwrap().words().filter(Word::is_lyndon).collect::<Vec<_>>()
    );
}

#[test]
fn wide_and_long_paths_agree_with_the_plain_recurrence() {
    for (points, channels, depth) in [
        (6, 1100, 2),
        (600, 140, 2),
        (30, 20, 3),
        (3, 7, 6),
        (70_000, 2, 4),
        (9000, 7, 3),
        (50, 1, 20),
    ] {
        let batch = walks(1, &[points], channels);
        let path = batch.view().path(0);
        assert_close(
            signature(path, depth).unwrap().values(),
            stepwise(path, depth).values(),
            1e-11,
        );
    }
}

#[test]
fn blocks_of_any_size_accumulate_to_the_whole() {
    let (batch, mut stream) =
        (walks(2, &[400], 3), Accumulator::new(Shape::new(3, 4).unwrap()).unwrap());
    let path = batch.view().path(0);
    for [first, last] in [[0, 99], [100, 102], [103, 399]] {
        stream.push(path.part(first, last).values()).unwrap();
    }
    assert_close(stream.signature::<f64>().unwrap().values(), stepwise(path, 4).values(), 1e-12);
}

#[test]
fn rows_join_invert_and_convert_as_their_paths_do() {
    let forms = [None, Some(Basis::Words), Some(Basis::Brackets), Some(Basis::Expanded)];
    for (count, channels) in [(2, 3), (11, 3), (9, 4)] {
        let (batch, shape) =
            (walks(3, &vec![9; count], channels), Shape::new(channels, 4).unwrap());
        let rows = |plan: &Plan, points: &[usize]| {
            let part = |path: PathView<'_>| {
                points.iter().flat_map(|&i| path.point(i).to_vec()).collect::<Vec<_>>()
            };
            let values: Vec<f64> = batch.view().iter().flat_map(part).collect();
            plan.apply(BatchView::equal(&values, points.len(), channels).unwrap())
                .unwrap()
                .into_values()
        };
        for plan in forms.map(|form| shape.plan(form).unwrap()) {
            let (first, mut out) = (rows(&plan, &[0, 2, 4]), vec![0.0; count * plan.width()]);
            plan.join_into(&first, &rows(&plan, &[4, 6, 8]), &mut out).unwrap();
            assert_close(&out, &rows(&plan, &[0, 2, 4, 6, 8]), 1e-12);
            plan.invert_into(&first, &mut out).unwrap();
            assert_close(&out, &rows(&plan, &[4, 2, 0]), 1e-12);
            for target in forms.map(|form| shape.plan(form).unwrap()) {
                let mut out = vec![0.0; count * target.width()];
                plan.convert_into(&first, &target, &mut out).unwrap();
                assert_close(&out, &rows(&target, &[0, 2, 4]), 1e-12);
            }
            let mut bad = first.clone();
            bad[plan.width() + 1] = f64::NAN;
            assert_refused(plan.join_into(&first, &bad, &mut out), "to join holds NaN");
            bad[plan.width() + 1] = 1e200;
            assert_refused(plan.join_into(&bad, &bad, &mut out), "overflows");
        }
    }
}

#[test]
fn a_chosen_word_costs_only_its_prefixes() {
    let line: Vec<f64> = [0.0; 500].into_iter().chain([2.0; 500]).collect();
    let plan = Plan::words(500, &[Word::from([7, 499, 3, 3, 250, 0, 1, 2, 9, 8])]).unwrap();
    assert_close(plan.apply(path(&line, 500)).unwrap().values(), &[1024.0 / 3_628_800.0], 1e-17);
}

#[test]
fn bad_input_is_refused_with_its_cause_and_place() {
    let plan = Plan::signature(2, 3).unwrap();
    let mut values = walks(0, &[40; 20], 2).into_values();
    values[(13 * 40 + 7) * 2 + 1] = f64::NAN;
    let batch = BatchView::equal(&values, 40, 2).unwrap();
    let place = "path 13 holds NaN at point 7, channel 1";
    assert_refused(plan.apply(batch), place);
    assert_refused(plan.along(batch, Windows::Sliding { points: 2, step: 30 }), place);
    assert_refused(Plan::words(2, &[Word::from([0])]).unwrap().apply(batch), place);
    assert_refused(signature(path(&[f64::INFINITY], 1), 2), "inf at point 0");
    assert_refused(signature(path(&[0.0, 1e200], 1), 2), "path 0 overflows");
    assert_refused(signature(PathView::new(&[0.0, 1e30_f32], 1).unwrap(), 2), "overflows");
    assert_refused(Plan::signature(10, 30), "1.111e30 values");
    assert_refused(Plan::signature(2, 0), "depth");
    assert_refused(Plan::signature(3, 2).unwrap().apply(batch), "expected 3 channels, found 2");
    assert_refused(PathView::<f64>::new(&[], 2), "no points");
    assert_refused(BatchView::equal(&values, 7, 2), "do not divide");
    assert_refused(Word::weighted(&[0.001, 0.001], 0.05), "fits in memory");
    let [two, three] = [2, 3].map(|depth| signature(path(&STAIRS, 3), depth).unwrap());
    assert_refused(two.join(&three), "depth 2 with one of 3 channels and depth 3");
    assert_refused(
        two.log(Basis::Words).unwrap().join(&two.log(Basis::Brackets).unwrap()),
        "brackets basis",
    );
    assert_eq!(signature(path(&[4.0, 5.0], 2), 2).unwrap().values(), [0.0; 6]);
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn ragged_batches_agree_with_the_plain_recurrence(
        points in prop::collection::vec(prop_oneof![1..5_usize, 5..300_usize], 0..30),
        (channels, depth) in prop_oneof![(1..4_usize, 1..7_usize), (4..8_usize, 1..5_usize), (8..30_usize, 1..3_usize)],
        seed: u64,
    ) {
        let batch = walks(seed, &points, channels);
        let narrow = batch.view().to_batch::<f32>();
        let plan = Plan::signature(channels, depth)?;
        let (table, narrow_table) = (plan.apply(batch.view())?, plan.apply(narrow.view())?);
        let logs = Plan::log_signature(channels, depth, Basis::Words)?.apply(batch.view())?;
        for (index, path) in batch.view().iter().enumerate() {
            let expected = stepwise(path, depth);
            assert_close(table.row(index), expected.values(), 1e-11);
            assert_close(logs.row(index), expected.log(Basis::Words)?.values(), 1e-10);
            assert_close(
                &narrow_table.row(index).iter().map(|&x| x.into()).collect::<Vec<_>>(),
                expected.values(),
                1e-4,
            );
        }
    }

    #[test]
    fn chosen_words_are_those_of_the_whole_signature(
        words in prop::collection::vec(prop::collection::vec(0..3_usize, 1..6), 1..150),
        seed: u64,
    ) {
        let (batch, words) =
            (walks(seed, &[50, 1, 9], 3), words.into_iter().map(Word::from).collect::<Vec<_>>());
        let table = Plan::words(3, &words)?.apply(batch.view())?;
        for (row, path) in table.rows().zip(batch.view().iter()) {
            let whole = stepwise(path, 5);
            assert_close(
                row,
                &words.iter().map(|word| whole.get(word).unwrap()).collect::<Vec<_>>(),
                1e-12,
            );
        }
    }
}
