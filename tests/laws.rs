//! The laws that make a signature a signature.

use proptest::prelude::*;
use proptest::sample::Index;
use roughfit_signature::{Basis, Functional, PathView, Signature, log_signature, signature};
use roughfit_test_support::{assert_close, cases, config};

const BASES: [Basis; 3] = [Basis::Words, Basis::Brackets, Basis::Expanded];

fn signature_of(values: &[f64], like: &Signature) -> Signature {
    signature(PathView::new(values, like.shape().channels()).unwrap(), like.shape().depth())
        .unwrap()
}

proptest! {
    #![proptest_config(config(128))]

    #[test]
    fn chens_identity_joins_a_path_cut_anywhere(case in cases(), cut: Index) {
        let (path, cut) = (case.path(), cut.index(case.path().points()));
        let left = signature(path.part(0, cut), case.depth)?;
        let right = signature(path.part(cut, path.points() - 1), case.depth)?;
        assert_close(left.join(&right)?.values(), signature(path, case.depth)?.values(), 1e-11);
    }

    #[test]
    fn reversal_gives_the_inverse(case in cases()) {
        let forward = signature(case.path(), case.depth)?;
        let reversed: Vec<f64> =
            case.path().values().chunks(case.path().channels()).rev().flatten().copied().collect();
        let backward = signature_of(&reversed, &forward);
        assert_close(backward.values(), forward.inverse()?.values(), 1e-10);
        assert_close(
            forward.join(&backward)?.values(),
            Signature::identity(forward.shape())?.values(),
            1e-10,
        );
    }

    #[test]
    fn reparametrisation_and_translation_change_nothing(case in cases(), share in 0.0..1.0) {
        let (path, mut slower) = (case.path(), Vec::new());
        for index in 0..path.points() {
            let (from, to) = (path.point(index.saturating_sub(1)), path.point(index));
            slower.extend(from.iter().zip(to).map(|(a, b)| 3.0 + a + share * (b - a)));
            slower.extend(to.iter().chain(to).map(|b| 3.0 + b));
        }
        let plain = signature(path, case.depth)?;
        assert_close(signature_of(&slower, &plain).values(), plain.values(), 1e-11);
    }

    #[test]
    fn scaling_a_path_dilates_its_signature(case in cases(), factor in -2.0..2.0) {
        let scaled: Vec<f64> = case.path().values().iter().map(|value| factor * value).collect();
        let plain = signature(case.path(), case.depth)?;
        assert_close(signature_of(&scaled, &plain).values(), plain.dilate(factor)?.values(), 1e-10);
    }

    #[test]
    fn a_product_of_coefficients_is_their_shuffle(
        case in cases(),
        letters in prop::collection::vec(0..12_usize, 5),
        cut: Index,
    ) {
        let letters: Vec<usize> =
            letters[..case.depth].iter().map(|letter| letter % case.path().channels()).collect();
        let (u, v) = letters.split_at(cut.index(case.depth + 1));
        let (u, v, s) =
            (Functional::word(u), Functional::word(v), signature(case.path(), case.depth)?);
        assert_close(&[u.shuffle(&v).pair(&s)?], &[u.pair(&s)? * v.pair(&s)?], 1e-11);
    }

    #[test]
    fn exp_undoes_log_in_every_basis(case in cases()) {
        let plain = signature(case.path(), case.depth)?;
        for basis in BASES {
            let log = log_signature(case.path(), case.depth, basis)?;
            assert_close(log.values(), plain.log(basis)?.values(), 1e-10);
            assert_close(log.exp()?.values(), plain.values(), 1e-10);
        }
    }

    #[test]
    fn bases_convert_to_each_other(case in cases()) {
        let logs = BASES.map(|basis| log_signature(case.path(), case.depth, basis).unwrap());
        for from in &logs {
            for to in &logs {
                assert_close(from.to_basis(to.basis())?.values(), to.values(), 1e-10);
            }
        }
    }

    #[test]
    fn logs_join_in_every_basis(case in cases(), cut: Index) {
        let (path, cut) = (case.path(), cut.index(case.path().points()));
        for basis in BASES {
            let log =
                |first, last| log_signature(path.part(first, last), case.depth, basis).unwrap();
            let last = path.points() - 1;
            assert_close(log(0, cut).join(&log(cut, last))?.values(), log(0, last).values(), 1e-10);
        }
    }
}
