//! Accuracy through the public interface. The signature crate's own tests force each route.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use roughfit_signature::{
    Basis, Batch, PathView, Plan, Real, Shape, Transform, Windows, signature,
};
use roughfit_test_support::{normals, walks};

use crate::stepwise;

/// The signature of a path of whole numbers. Level `k` is kept times `k!`, which makes it whole.
fn exact(points: &[i64], shape: Shape) -> Vec<f64> {
    let d = shape.channels();
    let mut levels: Vec<Vec<BigInt>> =
        (1..=shape.depth()).map(|k| vec![BigInt::ZERO; shape.level(k).len()]).collect();
    for ends in points.windows(2 * d).step_by(d) {
        for k in (1..=shape.depth()).rev() {
            let (mut sum, mut binomial) = (vec![BigInt::from(1)], 1);
            for (level, j) in levels.iter().zip(1..=k) {
                binomial = binomial * (k + 1 - j) / j;
                let term = |(i, own): (usize, &BigInt)| {
                    &sum[i / d] * (ends[d + i % d] - ends[i % d]) + own * binomial
                };
                sum = level.iter().enumerate().map(term).collect();
            }
            levels[k - 1] = sum;
        }
    }
    let factorial = |k: usize| (1..=k).product::<usize>() as f64;
    levels
        .iter()
        .zip(1..)
        .flat_map(|(level, k)| level.iter().map(move |x| x.to_f64().unwrap() / factorial(k)))
        .collect()
}

/// The worst error of any coefficient, against that coefficient's root mean square over the paths.
fn worst_error<T: Real>(batch: &Batch, depth: usize) -> f64 {
    // On this grid the points are exact in both precisions, and unscaling is exact too.
    let grid = if T::EPSILON == f64::EPSILON { 2_f64.powi(40) } else { 2_f64.powi(16) };
    let mut rounded = batch.clone();
    rounded.paths_mut().flatten().for_each(|value| *value = (*value * grid).round() / grid);
    let shape = Shape::new(batch.view().channels(), depth).unwrap();
    let found = Plan::signature(shape.channels(), depth)
        .unwrap()
        .apply(rounded.view().to_batch::<T>().view())
        .unwrap();
    let whole =
        |values: &[f64]| values.iter().map(|value| (value * grid) as i64).collect::<Vec<_>>();
    let expected: Vec<Vec<f64>> =
        rounded.view().iter().map(|path| exact(&whole(path.values()), shape)).collect();
    let mut worst = 0.0_f64;
    for (j, word) in shape.words().enumerate() {
        let column: Vec<f64> =
            expected.iter().map(|row| row[j] / grid.powi(word.letters().len() as i32)).collect();
        let typical = (column.iter().map(|x| x * x).sum::<f64>() / column.len() as f64).sqrt();
        for (row, exact) in found.rows().zip(column) {
            worst = worst.max((row[j].to_f64() - exact).abs() / typical.max(f64::MIN_POSITIVE));
        }
    }
    worst
}

#[test]
fn coefficients_are_within_the_bound_up_to_depth_twelve() {
    for (points, channels, depth) in
        [(1001, 2, 6), (300, 2, 8), (120, 2, 10), (60, 2, 12), (200, 3, 6), (100, 5, 4)]
    {
        let error = worst_error::<f64>(&walks(2, &[points; 8], channels), depth);
        assert!(error < 1e-11, "{error:e} at {channels} channels and depth {depth}");
    }
}

#[test]
fn the_bound_holds_with_time_and_unequal_scales() {
    for transforms in [
        vec![Transform::Time],
        vec![Transform::Time, Transform::Scale(vec![1e-3, 1e3])],
        vec![Transform::LeadLag],
    ] {
        let batch = walks(3, &[300; 16], 1).view().transform(&transforms).unwrap();
        for depth in [6, 8] {
            let error = worst_error::<f64>(&batch, depth);
            assert!(error < 1e-11, "{error:e} after {transforms:?} at depth {depth}");
        }
    }
}

#[test]
fn the_bound_holds_after_a_jump_in_one_channel() {
    for (channel, jump) in
        [(0, 2.0), (0, 3.0), (0, 5.0), (0, 10.0), (0, 100.0), (0, 1e4), (1, 10.0), (1, 1e4)]
    {
        let mut batch = walks(4, &[200; 8], 2);
        batch.paths_mut().for_each(|path| path[channel] -= jump);
        let error = worst_error::<f64>(&batch, 6);
        assert!(error < 1e-11, "{error:e} after a jump of {jump} in channel {channel}");
    }
}

#[test]
fn single_precision_results_are_off_by_little_more_than_their_rounding() {
    for (channels, depth) in [(2, 6), (2, 10), (4, 4)] {
        let error = worst_error::<f32>(&walks(5, &[120; 8], channels), depth);
        assert!(error < 2.0 * f64::from(f32::EPSILON), "{error:e} at depth {depth}");
    }
}

/// The worst gap between two tables, against each column's root mean square in the second.
fn worst_gap(found: &[f64], expected: &[f64], width: usize) -> f64 {
    let of_column = |j: usize| {
        let pairs = found[j..].iter().zip(&expected[j..]).step_by(width);
        let squares: f64 = pairs.clone().map(|(_, value)| value * value).sum();
        let gap = pairs.map(|(found, expected)| (found - expected).abs()).fold(0.0, f64::max);
        gap / (squares * width as f64 / expected.len() as f64).sqrt()
    };
    (0..width).map(of_column).fold(0.0, f64::max)
}

/// The same against the plain recurrence, where exact arithmetic would take too long.
fn worst_gap_from_horner(batch: &Batch, depth: usize) -> f64 {
    let plan = Plan::signature(batch.view().channels(), depth).unwrap();
    let rows = batch.view().iter().map(|path| stepwise(path, depth).values().to_vec());
    worst_gap(
        plan.apply(batch.view()).unwrap().values(),
        &rows.collect::<Vec<_>>().concat(),
        plan.width(),
    )
}

#[test]
fn one_wild_path_among_ordinary_ones_keeps_its_own_value() {
    let mut batch = walks(6, &[200; 8], 2);
    let first = batch.paths_mut().next().unwrap();
    first[0] = first[2] - 1e4;
    first[1] = first[3];
    let plan = Plan::signature(2, 6).unwrap();
    let word = Shape::new(2, 6).unwrap().index(&[1, 0, 0, 0, 0, 0].into()).unwrap();
    let wild = batch.view().path(0);
    let alone = stepwise(wild, 6);
    assert!(alone.values()[word].abs() < 10.0);
    assert!((plan.apply(batch.view()).unwrap().row(0)[word] - alone.values()[word]).abs() < 1e-13);

    let logs = Plan::log_signature(2, 6, Basis::Words).unwrap().apply(batch.view()).unwrap();
    let own_log = alone.log(Basis::Words).unwrap();
    let largest = alone.values().iter().fold(0.0, |largest: f64, value| largest.max(value.abs()));
    let mut gaps = logs.row(0).iter().zip(own_log.values()).map(|(a, b)| (a - b).abs());
    assert!(gaps.all(|gap| gap < 1e-15 * largest));

    // Chosen words from a larger tensor are never recovered from others.
    let mut cotangent = vec![0.0; 8 * plan.width()];
    cotangent[word] = 1.0;
    let gradient = plan.vjp(batch.view(), &cotangent).unwrap();
    let direct = Plan::words(2, &[[1, 0, 0, 0, 0, 0].into()]).unwrap().vjp(wild, &[1.0]).unwrap();
    let later = |gradient: &Batch| gradient.view().path(0).values()[4..].to_vec();
    assert!(worst_gap(&later(&gradient), &later(&direct), 1) < 1e-12);
}

#[test]
fn a_spike_costs_the_powers_of_its_channel_nothing() {
    for points in [3, 20, 5000] {
        let mut batch = walks(0, &[points], 2);
        let path = batch.paths_mut().next().unwrap();
        path[3] = 1e6;
        let chord = path[path.len() - 1] - path[1];
        let signature = Plan::signature(2, 4).unwrap().apply(batch.view()).unwrap();
        assert!((signature.values()[29] - chord.powi(4) / 24.0).abs() < 1e-7, "{points}");
    }
}

#[test]
fn heavy_tails_and_mixed_scales_are_as_accurate_as_by_horners_rule() {
    type Step = fn(f64, f64) -> f64;
    let kinds: [(&str, Step); 2] =
        [("Cauchy", |a, b| a / b / 200.0), ("log-normal", |a, b| a * (2.0 * b).exp() / 200.0)];
    for (name, step) in kinds {
        for seed in 0..6 {
            let draws = normals(seed, 2 * 32 * 200 * 2);
            let steps = draws.chunks(2).map(|pair| step(pair[0], pair[1])).collect();
            let steps = Batch::equal(steps, 200, 2).unwrap();
            let batch = steps.view().transform(&[Transform::CumulativeSum]).unwrap();
            let gap = worst_gap_from_horner(&batch, 6);
            assert!(gap < 5e-13, "{gap:e} with {name} steps from seed {seed}");
        }
    }
}

#[test]
fn deep_or_many_walks_keep_within_the_bound_in_every_draw() {
    for (paths, points, depth, draws) in [(16, 200, 11, 12), (1738, 1001, 6, 6)] {
        for seed in 0..draws {
            let gap = worst_gap_from_horner(&walks(100 + 2 * seed, &vec![points; paths], 2), depth);
            assert!(gap < 1e-11, "{gap:e} at depth {depth} from seed {seed}");
        }
    }
}

#[test]
fn a_late_jump_leaves_each_window_as_it_is_alone() {
    let mut batch = walks(7, &[1025], 2);
    for value in batch.paths_mut().next().unwrap()[2 * 905..].iter_mut().step_by(2) {
        *value += 1000.0;
    }
    let path = batch.view().path(0);
    let sliding = |points: usize, step: usize| {
        let parts =
            (0..=1025 - points).step_by(step).map(|first| path.part(first, first + points - 1));
        (Windows::Sliding { points, step }, parts.collect::<Vec<_>>())
    };
    let dyadic = [1024, 512, 256, 128].into_iter().flat_map(|steps| {
        (0..1024).step_by(steps).map(move |first| path.part(first, first + steps))
    });
    for (windows, parts) in
        [sliding(100, 1), sliding(100, 50), (Windows::Dyadic { levels: 4 }, dyadic.collect())]
    {
        let table = Plan::signature(2, 5).unwrap().along(path, windows).unwrap();
        assert_eq!(table.rows().len(), parts.len());
        for (row, part) in table.rows().zip(parts) {
            let scales = stepwise(unfolded(part).view().path(0), 5);
            for ((found, alone), scale) in
                row.iter().zip(stepwise(part, 5).values()).zip(scales.values())
            {
                assert!(
                    (found - alone).abs() <= 1e-14 * scale,
                    "{found} is not {alone} in {windows:?}"
                );
            }
        }
    }
}

/// The path that takes the same steps, all upwards.
fn unfolded(path: PathView<'_>) -> Batch {
    let d = path.channels();
    let steps = path.values().iter().zip(&path.values()[d..]).map(|(from, to)| (to - from).abs());
    let steps =
        Batch::equal(vec![0.0; d].into_iter().chain(steps).collect(), path.points(), d).unwrap();
    steps.view().transform(&[Transform::CumulativeSum]).unwrap()
}

#[test]
fn the_inverse_of_a_signature_is_its_antipode_and_that_of_a_mean_is_not() {
    let mut batch = walks(8, &[200; 4], 2);
    let first = batch.paths_mut().next().unwrap();
    first[0] = first[2] - 1e4;
    first[1] = first[3];
    let wild = signature(batch.view().path(0), 6).unwrap();
    let inverse = wild.inverse().unwrap();
    for word in wild.shape().words() {
        let mirror: Vec<usize> = word.letters().iter().rev().copied().collect();
        let sign = if mirror.len() % 2 == 1 { -1.0 } else { 1.0 };
        assert_eq!(inverse.get(&word).unwrap(), sign * wild.get(&mirror.into()).unwrap());
    }
    let plan = Plan::signature(2, 4).unwrap();
    let mean = plan.mean(batch.view().slice(1..4)).unwrap().values;
    let mean = roughfit_signature::Signature::new(Shape::new(2, 4).unwrap(), mean).unwrap();
    assert!(mean.join(&mean.inverse().unwrap()).unwrap().values().iter().all(|x| x.abs() < 1e-13));
}
