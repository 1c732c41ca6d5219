//! Signature kernels against Bessel functions, signatures, pysiglib and finite differences.

use proptest::prelude::*;
use roughfit_kernel::{Batch, BatchView, Kernel, StaticKernel, Transform};
use roughfit_signature::{PathView, Plan};
use roughfit_test_support::{
    assert_close, assert_gradient, assert_refused, config, numbers, walks,
};

fn within(tolerance: f64) -> Kernel {
    Kernel { tolerance, ..Kernel::default() }
}

fn scaled(batch: &Batch, factor: f64) -> Batch {
    batch.view().transform(&[Transform::Scale(vec![factor])]).unwrap()
}

fn inner_products(batch: &Batch, depth: usize) -> Vec<f64> {
    let table =
        Plan::signature(batch.view().channels(), depth).unwrap().apply(batch.view()).unwrap();
    let dot = |a: &[f64], b: &[f64]| 1.0 + a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    table.rows().flat_map(|a| table.rows().map(move |b| dot(a, b))).collect()
}

#[test]
fn lines_have_bessel_functions_as_their_kernels() {
    let lines = BatchView::equal(&[0.0, 5.0, 0.0, -5.0, 0.0, 1.0], 2, 1).unwrap();
    for tolerance in [1e-2, 1e-6, 1e-12] {
        let gram = within(tolerance).gram(lines).unwrap();
        assert_close(
            &[gram[1], gram[8]],
            &[-0.245_935_764_451_348, 2.279_585_302_336_067],
            tolerance / 2.0,
        );
    }
}

#[test]
fn the_kernel_is_the_inner_product_of_deep_signatures() {
    let batch = scaled(&walks(0, &[30, 1, 2, 17, 30, 9, 5, 40, 3, 11], 2), 0.6);
    let gram = within(1e-12).gram(batch.view()).unwrap();
    assert_close(&gram, &inner_products(&batch, 15), 1e-11);
    assert!((0..100).all(|index| gram[index] == gram[index % 10 * 10 + index / 10]));
    assert_close(
        &within(1e-12).cross(batch.view().slice(0..3), batch.view()).unwrap(),
        &gram[..30],
        1e-11,
    );
    for depth in [1, 2, 5] {
        let truncated = Kernel { depth: Some(depth), ..Kernel::default() };
        assert_close(&truncated.gram(batch.view()).unwrap(), &inner_products(&batch, depth), 1e-13);
        // A static kernel of our own takes the recurrence, however small the signatures are.
        let static_kernel = StaticKernel::custom(|a, b| a[0] * b[0] + a[1] * b[1]);
        let quick = Kernel { normalize: true, ..truncated };
        let slow = Kernel { static_kernel, ..quick.clone() };
        let (x, y) = (batch.view().slice(0..5), batch.view().slice(5..10));
        assert_close(&quick.gram(x).unwrap(), &slow.gram(x).unwrap(), 1e-12);
        assert_close(&quick.pairs(x, y).unwrap(), &slow.pairs(x, y).unwrap(), 1e-12);
        assert_close(
            &quick.cross(x, batch.view()).unwrap(),
            &slow.cross(x, batch.view()).unwrap(),
            1e-12,
        );
    }
}

#[test]
fn a_truncated_gram_matrix_of_many_paths_is_whole() {
    let (batch, kernel) = (walks(3, &[12; 300], 2), Kernel { depth: Some(3), ..Kernel::default() });
    assert_close(&kernel.gram(batch.view()).unwrap(), &inner_products(&batch, 3), 1e-13);
}

#[test]
fn one_long_pair_in_strips_agrees_with_a_batch() {
    let batch = walks(1, &[301, 150, 3, 3], 3);
    for static_kernel in [StaticKernel::Linear, StaticKernel::Rbf { bandwidth: 1.5 }] {
        let kernel = Kernel { static_kernel, ..within(1e-10) };
        let alone = kernel.pairs(batch.view().slice(0..1), batch.view().slice(1..2)).unwrap();
        assert_close(&alone, &kernel.gram(batch.view()).unwrap()[1..2], 2e-10);
    }
}

#[test]
fn a_static_kernel_joins_lifted_points_by_chords() {
    let batch = walks(2, &[9, 14, 6], 1);
    let mut lifted = Batch::new(2).unwrap();
    batch.view().iter().for_each(|path| {
        lifted
            .push(&path.values().iter().flat_map(|x| [x.cos(), x.sin()]).collect::<Vec<_>>())
            .unwrap()
    });
    let gram = |static_kernel, batch: &Batch| {
        Kernel { static_kernel, ..within(1e-11) }.gram(batch.view()).unwrap()
    };
    assert_close(
        &gram(StaticKernel::custom(|a, b| (a[0] - b[0]).cos()), &batch),
        &gram(StaticKernel::Linear, &lifted),
        1e-10,
    );
    let gaussian = StaticKernel::custom(|a, b| (-2.0 * (a[0] - b[0]).powi(2)).exp());
    assert_close(
        &gram(StaticKernel::Rbf { bandwidth: 0.5 }, &batch),
        &gram(gaussian, &batch),
        1e-10,
    );
}

#[test]
fn what_is_out_of_reach_is_refused() {
    let there_and_back = BatchView::ragged(&[0.0, -30.0, 0.0, 0.0, 30.0], &[0, 3, 5], 1).unwrap();
    assert_refused(
        within(1e-6).pairs(there_and_back.slice(0..1), there_and_back.slice(1..2)),
        "scale the paths by",
    );
    assert_refused(within(1e-6).gram(BatchView::equal(&[0.0, 1e4], 2, 1).unwrap()), "about 1.0e-4");
    assert_refused(within(0.0).gram(there_and_back), "tolerance");
    assert_refused(within(1e-6).gram(BatchView::equal(&[0.0, f64::NAN], 2, 1).unwrap()), "point 1");
    assert_refused(
        Kernel { static_kernel: StaticKernel::custom(|_, _| f64::NAN), ..Kernel::default() }
            .gram(there_and_back),
        "not finite",
    );
}

#[test]
fn the_mmd_has_the_gradient_of_its_differences() {
    let rbf = StaticKernel::Rbf { bandwidth: 0.8 };
    let settings = [
        (StaticKernel::Linear, false, 1.0, 7),
        (StaticKernel::Linear, true, 3.0, 4),
        (rbf, true, 1.0, 7),
        (StaticKernel::Linear, false, 0.5, 300),
    ];
    for (static_kernel, normalize, scale, longest) in settings {
        let kernel =
            Kernel { static_kernel, normalize, transforms: vec![Transform::Time], ..within(1e-11) };
        let batch = scaled(&walks(3, &[longest, 3, 1, longest, 5], 2), scale);
        let (_, [x, y]) =
            kernel.mmd_with_gradient(batch.view().slice(0..2), batch.view().slice(2..5)).unwrap();
        let gradient = [x.into_values(), y.into_values()].concat();
        assert_gradient(&batch, &gradient, |all| {
            kernel.mmd(all.slice(0..2), all.slice(2..5)).unwrap()
        });
    }
}

#[test]
fn the_permutation_test_keeps_its_level_and_has_power() {
    let kernel = Kernel { normalize: true, ..within(1e-3) };
    let p_value = |seed: u64, factor: f64| {
        let (x, y) =
            (walks(2 * seed, &[6; 20], 2), scaled(&walks(2 * seed + 1, &[6; 15], 2), factor));
        kernel.two_sample_test(x.view(), y.view(), 99, seed).unwrap().p_value
    };
    // Of 1,000 tests at 10%, 100 +- 9.5 reject.
    let rejected = (0..1000).filter(|&seed| p_value(seed, 1.0) <= 0.1).count();
    assert!((70..=130).contains(&rejected), "{rejected}");
    assert!((0..20).filter(|&seed| p_value(seed, 0.2) <= 0.05).count() >= 18);
}

/// `0F1(; 1; z)`, the kernel of two paths of one channel whose chords multiply to `z`. For negative
/// `z` the series cancels, so it is Bessel's integral for `J0(2 sqrt(-z))` by the midpoint rule.
fn of_chords(z: f64) -> f64 {
    const NODES: u32 = 200;
    let argument = 2.0 * z.abs().sqrt();
    let integrand = |node: u32| {
        let phase =
            argument * (std::f64::consts::PI * (f64::from(node) + 0.5) / f64::from(NODES)).cos();
        if z < 0.0 { phase.cos() } else { phase.cosh() }
    };
    (0..NODES).map(integrand).sum::<f64>() / f64::from(NODES)
}

/// Whether the kernel of a batch's two paths is `exact` within the tolerance. None if it is refused.
fn meets(kernel: &Kernel, batch: &Batch, exact: f64) -> Option<bool> {
    let found = kernel.pairs(batch.view().slice(0..1), batch.view().slice(1..2)).ok()?[0];
    Some((found - exact).abs() <= kernel.tolerance * exact.abs().max(1.0))
}

fn product_of_chords(batch: &Batch) -> f64 {
    let chord = |path: PathView<'_>| path.values()[path.points() - 1] - path.values()[0];
    batch.view().iter().map(chord).product()
}

#[test]
fn large_walks_of_one_channel_meet_the_tolerance_or_are_refused() {
    let mut answered = 0;
    for seed in 0..1200 {
        let batch = scaled(&walks(seed, &[30, 50], 1), 8.0 + (seed % 3) as f64);
        let verdict = meets(&Kernel::default(), &batch, of_chords(product_of_chords(&batch)));
        assert_ne!(verdict, Some(false), "seed {seed}");
        answered += usize::from(verdict.is_some());
    }
    assert!(answered > 700, "{answered}");
}

#[test]
fn a_truncated_kernel_that_cancels_meets_the_tolerance_or_is_refused() {
    let kernel = Kernel { depth: Some(24), ..Kernel::default() };
    let verdicts: Vec<_> = (0..150)
        .map(|seed| {
            // Out along a walk and back again, so that the kernel is exactly 1.
            let mut batch = Batch::new(2).unwrap();
            for path in scaled(&walks(seed, &[6, 6], 2), 1.0 + (seed % 15) as f64).view().iter() {
                let points = path.values().chunks(2);
                batch
                    .push(
                        &points.clone().chain(points.rev()).flatten().copied().collect::<Vec<_>>(),
                    )
                    .unwrap();
            }
            meets(&kernel, &batch, 1.0)
        })
        .collect();
    assert!(!verdicts.contains(&Some(false)));
    assert!(verdicts.contains(&Some(true)) && verdicts.contains(&None));
}

#[test]
fn values_agree_with_pysiglib() {
    let cases: serde_json::Value =
        serde_json::from_str(include_str!("../reference/kernels.json")).unwrap();
    for case in cases.as_array().unwrap() {
        let mut batch = Batch::new(case["channels"].as_u64().unwrap() as usize).unwrap();
        batch.push(&numbers(&case["x"])).unwrap();
        batch.push(&numbers(&case["y"])).unwrap();
        for tolerance in [1e-3, 1e-6, 1e-9] {
            let static_kernel = StaticKernel::rbf_or_linear(case["bandwidth"].as_f64());
            let kernel = Kernel { static_kernel, ..within(tolerance) };
            assert_eq!(meets(&kernel, &batch, case["kernel"].as_f64().unwrap()), Some(true));
        }
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn the_tolerance_holds_against_the_closed_form(
        (first, second, seed) in (2..60_usize, 2..60_usize, any::<u64>()),
        (size, digits, returns) in (-3.0..1.0_f64, 2..11_i32, any::<bool>()),
    ) {
        let mut batch = scaled(&walks(seed, &[first, second], 1), 10_f64.powf(size));
        if returns {
            batch.paths_mut().for_each(|path| path[path.len() - 1] = path[0]);
        }
        let exact = of_chords(product_of_chords(&batch));
        let verdict = meets(&within(10_f64.powi(-digits)), &batch, exact);
        prop_assert!(verdict == Some(true) || (verdict.is_none() && size > 0.0));
    }

    #[test]
    fn the_tolerance_holds_against_deep_signatures(
        (first, second, seed) in (2..20_usize, 2..20_usize, any::<u64>()),
        (size, digits) in (-2.0..-0.4_f64, 2..9_i32),
    ) {
        let batch = scaled(&walks(seed, &[first, second], 2), 10_f64.powf(size));
        let verdict = meets(&within(10_f64.powi(-digits)), &batch, inner_products(&batch, 10)[1]);
        prop_assert_eq!(verdict, Some(true));
    }
}
