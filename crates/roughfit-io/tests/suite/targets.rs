//! Targets, in a column or in a file of their own.

use roughfit_io::{Error, Options, Problem, read, with_targets};
use roughfit_path::Targets;

use crate::support::{csv, problem, values};

/// The targets of the paths `a` and `b`.
fn from_second_file(text: &str) -> Result<Targets, Error> {
    of_paths("id,t,x\na,0,1\na,1,2\nb,0,3\n", text)
}

fn of_paths(table: &str, text: &str) -> Result<Targets, Error> {
    let folder = tempfile::tempdir().unwrap();
    let [paths, targets] = ["paths.csv", "targets.csv"].map(|name| folder.path().join(name));
    std::fs::write(&paths, table).unwrap();
    std::fs::write(&targets, text).unwrap();
    Ok(with_targets(Some(&targets), &Options::default(), |options| read(&paths, options))?
        .targets
        .unwrap())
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

#[test]
fn row_labels_that_could_pair_in_two_ways_are_refused() {
    let shuffled = "id,t,x\n1,0,1\n1,1,2\n0,0,3\n";
    assert!(matches!(problem(of_paths(shuffled, ",y\n0,0.5\n1,1.5\n")), Problem::Pairing));
    assert_eq!(
        of_paths(shuffled, "id,y\n0.0,0.5\n1.0,1.5\n").unwrap().numbers().unwrap(),
        [1.5, 0.5]
    );

    let numbered = "label,t1,t2\nu,1,2\nv,3,4\n";
    assert!(matches!(problem(of_paths(numbered, ",y\n1,0.5\n0,1.5\n")), Problem::Pairing));
    assert_eq!(of_paths(numbered, ",y\n8,0.5\n0,1.5\n").unwrap().numbers().unwrap(), [0.5, 1.5]);
    assert!(matches!(problem(from_second_file("id,y\na,1\nc,2\n")), Problem::Unmatched { .. }));
}

#[test]
fn a_slip_among_fractions_makes_no_classes() {
    let reading = csv("label,t1,t2\n1.5,1,2\n2.25,3,4\n1O.5,5,6\n").unwrap();
    assert!(reading.targets.unwrap().task().unwrap_err().to_string().contains("`1O.5` is not"));
}

#[test]
fn a_target_for_each_row_is_not_matched_by_its_row_number() {
    let refusal = of_paths("id,x\n0,1\n0,2\n1,3\n1,4\n", ",y\n0,1.5\n1,1.5\n2,3\n3,3\n");
    assert!(matches!(problem(refusal), Problem::RowNumbers { paths: 2, rows: 4 }));
}

#[test]
fn the_header_that_pandas_gives_a_series_is_no_class() {
    assert_eq!(from_second_file("0\ncat\ndog\n").unwrap().labels().unwrap(), ["cat", "dog"]);
}
