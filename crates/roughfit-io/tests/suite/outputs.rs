//! Writing files.

use roughfit_io::{Format, Options, TableWriter};
use roughfit_test_support::assert_refused;

use crate::support::{read_as, values};

#[test]
fn a_failed_write_leaves_earlier_results_whole() {
    let folder = tempfile::tempdir().unwrap();
    let [a, b, inside] = ["a.csv", "b.csv", "a.csv/inside"].map(|name| folder.path().join(name));
    std::fs::write(&a, "old").unwrap();
    std::fs::create_dir(&b).unwrap();
    let write = |second| {
        roughfit_io::Output::write_all_or_none(
            [&a, second].map(|file| (file.as_path(), &b"new"[..])),
        )
    };
    assert_refused(write(&b), "b.csv");
    assert_refused(write(&inside), "inside");
    assert_eq!(std::fs::read(&a).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
}

#[test]
fn every_format_that_is_written_reads_back_exactly() {
    let numbers = [0.1, 1e-300, -2.5, 1.0 / 3.0];
    for (name, format) in
        [("a.csv", Format::Csv), ("a.npy", Format::Npy), ("a.parquet", Format::Parquet)]
    {
        let mut bytes = Vec::new();
        let mut writer =
            TableWriter::new(&mut bytes, format, &["id"], &["x", "y"], &[1, 2]).unwrap();
        numbers.chunks(2).for_each(|row| writer.write(&[vec!["a,b"]], row).unwrap());
        writer.finish().unwrap();
        assert_eq!(
            values(&read_as(name, bytes, &Options::default()).unwrap()),
            [numbers],
            "{name}"
        );
    }
}
