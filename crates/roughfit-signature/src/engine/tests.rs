//! Every route, forced in turn, against exact arithmetic on ordinary and on wild paths.

mod exact;

use rand::{RngExt, SeedableRng};
use rand_distr::{Cauchy, StandardNormal};
use rand_pcg::Pcg64;

use self::exact::Exact;
use super::schedule::{Carry, Schedule, Task};
use crate::{Basis, Plan, Shape};

/// The documented bound, as a share of [`length_bound`].
const BOUND: f64 = 1e-11;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Walk,
    Line,
    Wave,
    /// A step of this size in the first channel, at this share of the way.
    Jump(f64, f64),
    /// One wild value in the first channel, while the others wait.
    Spike,
    Cauchy,
    LogNormalSteps,
    MixedUnits,
    /// The first channel moves in the first half, and the others in the second.
    InTurn,
    /// Out along a walk, and back along nearly the same one.
    Loop,
    /// A jump and a few steps, and then the last point over and over.
    Padded,
}

const KINDS: [Kind; 16] = [
    Kind::Walk,
    Kind::Jump(1e4, 0.0),
    Kind::Line,
    Kind::Jump(30.0, 0.0),
    Kind::Cauchy,
    Kind::Walk,
    Kind::Jump(3.0, 0.0),
    Kind::Spike,
    Kind::Wave,
    Kind::Jump(1e3, 0.97),
    Kind::LogNormalSteps,
    Kind::MixedUnits,
    Kind::InTurn,
    Kind::Loop,
    Kind::Padded,
    Kind::Jump(8.0, 0.5),
];

/// A path of about unit size, but for what its kind adds, as (point, channel).
fn path(kind: Kind, steps: usize, channels: usize, random: &mut Pcg64) -> Vec<f64> {
    let mut points = vec![0.0; channels];
    for step in 0..steps {
        let share = step as f64 / steps as f64;
        for channel in 0..channels {
            let normal = random.sample::<f64, _>(StandardNormal) / (steps as f64).sqrt();
            let is_first = channel == 0;
            let change = match kind {
                Kind::Line => (channel + 1) as f64 / steps as f64,
                Kind::Wave => (7.0 * share + channel as f64).cos() * 7.0 / steps as f64,
                Kind::Jump(size, at) if is_first && step == (at * steps as f64) as usize => size,
                Kind::Spike if step < 2 => f64::from(is_first) * [-9999.0, 9999.0][step],
                Kind::Cauchy => random.sample(Cauchy::new(0.0, 1.0 / steps as f64).unwrap()),
                Kind::LogNormalSteps => {
                    normal * (2.0 * random.sample::<f64, _>(StandardNormal)).exp()
                }
                Kind::MixedUnits => normal * if is_first { 1e6 } else { 1e-3 },
                Kind::InTurn if is_first != (share < 0.5) => 0.0,
                Kind::Loop if 2 * step >= steps => {
                    let mirror = (steps - 1 - step) * channels + channel;
                    points[mirror] - points[mirror + channels] + 1e-6 * normal
                }
                Kind::Padded if step == 0 && is_first => 1e3,
                Kind::Padded if step > 7 => 0.0,
                _ => normal,
            };
            points.push(points[step * channels + channel] + change);
        }
    }
    points
}

fn batch(seed: u64, steps: usize, channels: usize) -> Vec<Vec<f64>> {
    let mut random = Pcg64::seed_from_u64(seed);
    KINDS.iter().map(|&kind| path(kind, steps, channels, &mut random)).collect()
}

fn routes(depth: usize) -> Vec<Task> {
    let mut routes = Vec::new();
    for carry in [Carry::Everything, Carry::Few] {
        routes.push(Task::Lanes { paths: 8, carry });
        routes.push(Task::Pieces { groups: 1, carry });
        routes.push(Task::Pieces { groups: 2, carry });
    }
    routes.extend((1..depth.min(4)).map(|prefix| Task::Spread { prefix }));
    routes.extend((depth == 2).then_some(Task::Product));
    routes
}

fn rows_by(route: Task, plan: &Plan, paths: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut rows = vec![vec![0.0; plan.width()]; paths.len()];
    let inputs = paths.iter().map(Vec::as_slice).collect();
    let outputs = rows.iter_mut().map(Vec::as_mut_slice).collect();
    plan.engine.run_by(&Schedule::forced(route, paths.len()), inputs, outputs).unwrap();
    rows
}

/// The path that takes the same steps, all upwards. Its signature bounds the error of Horner's rule.
fn unfolded(path: &[f64], channels: usize) -> Vec<f64> {
    let mut points = vec![0.0; channels];
    for (index, to) in path.iter().enumerate().skip(channels) {
        points.push(points[index - channels] + (to - path[index - channels]).abs());
    }
    points
}

/// For each word, the product over channels of `length^m / m!`, where it has the channel `m` times.
fn length_bound(path: &[f64], shape: Shape) -> Vec<f64> {
    let unfolded = unfolded(path, shape.channels());
    let lengths = &unfolded[unfolded.len() - shape.channels()..];
    let bound = |word: crate::Word| {
        let mut counts = vec![0.0; lengths.len()];
        let mut product = 1.0;
        for &letter in word.letters() {
            counts[letter] += 1.0;
            product *= lengths[letter] / counts[letter];
        }
        product
    };
    shape.words().map(bound).collect()
}

#[track_caller]
fn assert_within(found: &[f64], exact: &[f64], allowed: &[f64], share: f64, case: &str) {
    assert!(found.len() == exact.len() && exact.len() == allowed.len());
    for (index, ((found, exact), allowed)) in found.iter().zip(exact).zip(allowed).enumerate() {
        let error = (found - exact).abs();
        assert!(
            error <= share * allowed,
            "{case}: value {index} is {found:e}, not {exact:e}; off by {:e} of its scale",
            error / allowed
        );
    }
}

/// (steps, channels, depth).
const SHAPES: [(usize, usize, usize); 7] =
    [(200, 2, 6), (200, 2, 2), (100, 2, 9), (600, 2, 5), (200, 3, 4), (30, 3, 5), (120, 7, 3)];

#[test]
fn every_route_keeps_each_path_within_the_bounds() {
    for (seed, (steps, channels, depth)) in (0..).zip(SHAPES) {
        let shape = Shape::new(channels, depth).unwrap();
        let paths = batch(seed, steps, channels);
        let plan = shape.plan(None).unwrap();
        let found: Vec<_> =
            routes(depth).into_iter().map(|route| (route, rows_by(route, &plan, &paths))).collect();
        for (index, (path, kind)) in paths.iter().zip(KINDS).enumerate() {
            let exact = Exact::signature(path, shape).values();
            let of_horner = Exact::signature(&unfolded(path, channels), shape).values();
            for (route, rows) in &found {
                let case = format!("{kind:?} by {route:?} with {shape}");
                assert_within(&rows[index], &exact, &length_bound(path, shape), BOUND, &case);
                assert_within(&rows[index], &exact, &of_horner, BOUND, &case);
            }
        }
    }
}

/// For a word of `n` letters, the logarithm adds up products of total weight at most `2^n`, each
/// of which is within `n!` times the word's [`length_bound`]. The errors stay far below that.
#[test]
fn every_route_keeps_each_logarithm_within_the_bound() {
    for (seed, (steps, channels, depth)) in (10..).zip([(200, 2, 6), (200, 2, 2), (200, 3, 4)]) {
        let shape = Shape::new(channels, depth).unwrap();
        let paths = batch(seed, steps, channels);
        let exact: Vec<_> = paths.iter().map(|path| Exact::signature(path, shape).log()).collect();
        for basis in [Basis::Words, Basis::Expanded] {
            let plan = shape.plan(Some(basis)).unwrap();
            let columns = plan.columns();
            let read = |values: &[f64]| -> Vec<f64> {
                columns.iter().map(|word| values[shape.index(word).unwrap()]).collect()
            };
            for route in routes(depth) {
                for (index, row) in rows_by(route, &plan, &paths).iter().enumerate() {
                    let case = format!("{:?} by {route:?} with {shape}", KINDS[index]);
                    let allowed = read(&length_bound(&paths[index], shape));
                    assert_within(row, &read(&exact[index]), &allowed, BOUND, &case);
                }
            }
        }
    }
}

/// The cotangent picks the word that recovery gets worst after an early jump: 2, 1, 1, ...
#[test]
fn every_route_gives_each_path_an_accurate_gradient() {
    for (seed, (steps, channels, depth)) in (20..).zip([(200, 2, 6), (200, 2, 2), (200, 3, 4)]) {
        let shape = Shape::new(channels, depth).unwrap();
        let paths = batch(seed, steps, channels);
        let plan = shape.plan(None).unwrap();
        let mut letters = vec![0; depth];
        letters[0] = 1;
        let word = shape.index_of(&letters);
        let mut cotangent = vec![0.0; shape.size()];
        cotangent[word] = 1.0;
        // The derivatives by the last step, and by the later steps of the second channel together.
        let tails = [(0, steps), (1, steps / 3)];
        let slopes = |path: &[f64]| tails.map(|tail| Exact::slope(path, shape, tail, word));
        let exact: Vec<_> = paths.iter().map(|path| slopes(path)).collect();
        // A difference quotient on the exact grid is itself off by up to 1e-27 of the next slope.
        let of_horner = |path| slopes(&unfolded(path, channels)).map(|slope| slope + 1e-20);
        let allowed: Vec<_> = paths.iter().map(|path| of_horner(path)).collect();

        for route in routes(depth) {
            let mut gradients: Vec<_> = paths.iter().map(|path| vec![0.0; path.len()]).collect();
            let inputs = paths.iter().map(|path| (&path[..], &cotangent[..])).collect();
            let outputs = gradients.iter_mut().map(Vec::as_mut_slice).collect();
            plan.engine.vjp_by(&Schedule::forced(route, paths.len()), inputs, outputs).unwrap();
            for (index, gradient) in gradients.iter().enumerate() {
                let found = tails.map(|(channel, first)| {
                    gradient[first * channels + channel..].iter().step_by(channels).sum::<f64>()
                });
                let case = format!("{:?} by {route:?} with {shape}", KINDS[index]);
                assert_within(&found, &exact[index], &allowed[index], 10.0 * BOUND, &case);
            }
        }
    }
}

/// Otherwise the tests above would check nothing but the slow route, and speed would be lost.
#[test]
fn recovery_takes_ordinary_paths_and_doubts_wild_ones() {
    let plan = Plan::signature(2, 6).unwrap();
    let recovery = plan.engine.recovery::<f64>();
    let mut random = Pcg64::seed_from_u64(0);
    let mut doubted = |kind: Kind, count: usize| -> usize {
        let mut scratch = super::Scratch::default();
        let mut in_doubt = |_| {
            let path = path(kind, 250, 2, &mut random);
            plan.engine.recover_in_pieces(recovery, &[&path], &mut scratch).unwrap().len()
        };
        (0..count).map(&mut in_doubt).sum()
    };
    assert!(doubted(Kind::Walk, 2000) < 20);
    assert!(doubted(Kind::MixedUnits, 2000) < 20);
    assert_eq!(doubted(Kind::Line, 1) + doubted(Kind::Wave, 1), 0);
    for kind in [Kind::Jump(5.0, 0.0), Kind::Spike, Kind::InTurn, Kind::Padded] {
        assert_eq!(doubted(kind, 20), 20, "{kind:?}");
    }
}
