//! The vector functions against the standard library's, at every level of instructions.

use std::f64::consts::FRAC_PI_2;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use roughfit_compute::{Function, LANES, Lanes, Level, raise};

/// In units of the last place. The standard library's own error is up to 2, for `tanh` and `sinh`.
const MOST_ERROR: u64 = 4;
const DRAWS: usize = 100_000;

const EDGES: [f64; 18] = [
    0.0,
    1.0,
    2.0,
    5e-324,
    1e-310,
    f64::MIN_POSITIVE,
    1e-200,
    20.0,
    708.0,
    709.7,
    710.4,
    745.0,
    746.0,
    1e6,
    1e22,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

fn signed_edges() -> impl Iterator<Item = f64> + Clone {
    EDGES.into_iter().flat_map(|edge| [edge, -edge])
}

fn in_lanes(values: &[f64]) -> Vec<Lanes> {
    let mut lanes = vec![Lanes::default(); values.len().div_ceil(LANES)];
    Lanes::flatten_mut(&mut lanes)[..values.len()].copy_from_slice(values);
    lanes
}

fn error(found: f64, expected: f64) -> u64 {
    if found == expected || (found.is_nan() && expected.is_nan()) {
        0
    } else if found.is_finite() && expected.is_finite() {
        found.to_bits().abs_diff(expected.to_bits())
    } else {
        u64::MAX
    }
}

/// Numbers of every size, of ordinary sizes, near 1 and near the zeros of sines.
fn arguments() -> Vec<f64> {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let mut all: Vec<f64> = signed_edges().collect();
    for count in 0..DRAWS {
        all.push(f64::from_bits(random.random()));
        all.push(random.random_range(-760.0..760.0));
        all.push(random.random_range(-3.0..3.0));
        all.push(1.0 + random.random_range(-1.0..1.0) * 0.5_f64.powi(count as i32 % 50));
        all.push((6 * count + count % 5) as f64 * FRAC_PI_2);
    }
    all
}

#[test]
fn every_function_is_within_a_few_units_in_the_last_place() {
    use Function::{Atan, Cos, Cosh, Exp, Ln, Sin, Sinh, Tan, Tanh};
    let arguments = arguments();
    for level in Level::ALL {
        level.hold_this_thread();
        for function in [Exp, Ln, Sin, Cos, Tan, Atan, Sinh, Cosh, Tanh] {
            let mut values = in_lanes(&arguments);
            function.apply(&mut values);
            for (&x, &found) in arguments.iter().zip(&*Lanes::flatten_mut(&mut values)) {
                let error = error(found, function.at(x));
                assert!(error <= MOST_ERROR, "{function:?}({x:e}) is off by {error} at {level:?}");
            }
        }
    }
}

#[test]
fn so_are_powers_and_a_nan_is_passed_on() {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    let mut pairs: Vec<(f64, f64)> =
        signed_edges().flat_map(|x| signed_edges().map(move |y| (x, y))).collect();
    for x in arguments() {
        pairs.push((x, random.random_range(-1.0..1.0)));
        pairs.push((x.abs(), random.random_range(-70.0..70.0)));
    }
    let (bases, exponents): (Vec<f64>, Vec<f64>) = pairs.iter().copied().unzip();
    for level in Level::ALL {
        level.hold_this_thread();
        let mut values = in_lanes(&bases);
        raise(&mut values, &in_lanes(&exponents));
        for (&(x, y), &found) in pairs.iter().zip(&*Lanes::flatten_mut(&mut values)) {
            let expected = if x.is_nan() || y.is_nan() { f64::NAN } else { x.powf(y) };
            let error = error(found, expected);
            assert!(error <= MOST_ERROR, "{x:e}^{y:e} is off by {error} at {level:?}");
        }
    }
}
