//! Each gradient against central differences.

use proptest::prelude::*;
use roughfit_signature::*;
use roughfit_test_support::{assert_gradient, cases, config, normals, walks};

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn check_plan(plan: &Plan, batch: &Batch) {
    let cotangent = normals(7, batch.view().len() * plan.width());
    let gradient = plan.vjp(batch.view(), &cotangent).unwrap().into_values();
    assert_gradient(batch, &gradient, |paths| dot(plan.apply(paths).unwrap().values(), &cotangent));
}

proptest! {
    #![proptest_config(config(96))]

    #[test]
    fn signatures_logs_and_chosen_words(
        points in prop::collection::vec(prop_oneof![1..5_usize, 5..200_usize], 1..20),
        (channels, depth) in prop_oneof![(1..5_usize, 1..6_usize), (5..30_usize, 1..3_usize)],
        (kind, seed) in (0..6_usize, any::<u64>()),
    ) {
        let plan = match kind {
            0..3 => Plan::log_signature(
                channels,
                depth,
                [Basis::Words, Basis::Brackets, Basis::Expanded][kind],
            ),
            3 => Plan::words(
                channels,
                &[Word::from([0, channels - 1, 0]), Word::from([0]), Word::from([0])],
            ),
            _ => Plan::signature(channels, depth),
        };
        check_plan(&plan?, &walks(seed, &points, channels));
    }

    #[test]
    fn the_product(case in cases()) {
        let (left, channels) = (signature(case.path(), case.depth)?, case.path().channels());
        let right = signature(walks(1, &[5], channels).view().path(0), case.depth)?;
        let (shape, cotangent) = (left.shape(), normals(3, left.values().len()));
        let both = Batch::equal([left.values(), right.values()].concat(), shape.size(), 1)?;
        assert_gradient(&both, &left.join_vjp(&right, &cotangent)?.concat(), |both| {
            let [a, b] =
                [0, 1].map(|i| Signature::new(shape, both.path(i).values().to_vec()).unwrap());
            dot(a.join(&b).unwrap().values(), &cotangent)
        });
    }

    #[test]
    fn chains_of_transforms(picks in prop::collection::vec(0..7_usize, 0..4), seed: u64) {
        use Transform::*;
        let all =
            [Time, BasePoint, LeadLag, Visibility, CumulativeSum, Scale(vec![-1.5]), Rectilinear];
        let (transforms, batch) =
            (picks.iter().map(|&i| all[i].clone()).collect::<Vec<_>>(), walks(seed, &[1, 6, 3], 2));
        let mut cotangent = batch.view().transform(&transforms)?;
        cotangent
            .paths_mut()
            .flatten()
            .zip(normals(5, 9999))
            .for_each(|(out, weight)| *out = weight);
        let gradient = batch.view().transform_vjp(&transforms, cotangent.view())?.into_values();
        assert_gradient(&batch, &gradient, |paths| {
            dot(paths.transform(&transforms).unwrap().view().values(), cotangent.view().values())
        });
    }
}

#[test]
fn wide_paths_by_prefixes_and_by_matrix_products() {
    for (points, channels, depth) in
        [(40, 13, 4), (70, 21, 3), (12, 5, 6), (300, 150, 2), (2, 70, 2)]
    {
        let batch = walks(1, &[points, 1], channels);
        for basis in [None, Some(Basis::Words)] {
            check_plan(&Shape::new(channels, depth).unwrap().plan(basis).unwrap(), &batch);
        }
    }
}

#[test]
fn long_paths_in_pieces_and_with_nested_checkpoints() {
    check_plan(&Plan::log_signature(3, 4, Basis::Brackets).unwrap(), &walks(0, &[40_000], 3));
    check_plan(&Plan::signature(2, 15).unwrap(), &walks(0, &[400; 3], 2));
}
