//! Targets, in a column or in a file of their own.

use roughfit_io::{Error, Options, Problem, read_with_targets};
use roughfit_path::Targets;

use crate::support::{csv, problem, values};

/// The targets of the paths `a` and `b`.
fn from_second_file(text: &str) -> Result<Targets, Error> {
    let folder = tempfile::tempdir().unwrap();
    let [paths, targets] = ["paths.csv", "targets.csv"].map(|name| folder.path().join(name));
    std::fs::write(&paths, "id,t,x\na,0,1\na,1,2\nb,0,3\n").unwrap();
    std::fs::write(&targets, text).unwrap();
    Ok(read_with_targets(&paths, Some(&targets), &Options::default())?.targets.unwrap())
}

#[test]
fn a_wide_table_gives_targets() {
    let wide = csv("label,t1,t2,t3\nup,1,2,3\ndown,3,1,\n").unwrap();
    assert_eq!(values(&wide), [&[1.0, 2.0, 3.0][..], &[3.0, 1.0]]);
    assert_eq!(wide.targets.unwrap().labels().unwrap(), ["up", "down"]);
}

#[test]
fn a_second_file_gives_targets_by_id_or_in_order() {
    for text in ["Id;price\nb;2,5\na;1\n", "price\n1\n2.5\n", "1\n2.5\n"] {
        assert_eq!(from_second_file(text).unwrap().numbers().unwrap(), [1.0, 2.5], "{text}");
    }
}

#[test]
fn a_header_makes_up_for_no_target() {
    for text in ["species\ncat\n", "label\ncat\n", "price\n1.5\n"] {
        let refusal = problem(from_second_file(text));
        let is_of_count = matches!(
            refusal,
            Problem::TargetCount { expected: 2, found: 1, .. }
                | Problem::Count { expected: 2, found: 1, .. }
        );
        assert!(is_of_count, "{text}: {refusal}");
    }
}
