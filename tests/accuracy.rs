//! The accuracy bound, against exact arithmetic.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use roughfit_signature::{Batch, Plan, Real, Shape, Transform};

use crate::support::walks;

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
