//! `.ts`, `.npy` and the formats that are not read. The Python package's tests have Parquet as
//! pandas and Dask write it.

use roughfit_io::{Array, Format, Options, Problem, Purpose, Question, TableWriter, read_array};
use roughfit_path::Task;
use roughfit_test_support::assert_refused;

use crate::support::{printed, problem, question, read_as, times, ts, values};

#[test]
fn ts_files_may_have_stamps_gaps_and_no_headers() {
    let bare = ts("1,2,?:4,5,6:up\n7,8:9,10:down\n").unwrap();
    assert_eq!(printed(&bare), "[[1.0, 4.0, 2.0, 5.0, NaN, 6.0], [7.0, 9.0, 8.0, 10.0]]");
    let stamped = ts("% note\n@TimeStamps True\n@classLabel true 1 2\n@data\n\
                      (2007-01-01 12:00:00,2),(2007-01-01 00:00:00,1):1\n")
    .unwrap();
    assert_eq!(values(&stamped), [[1.0, 2.0]]);
    assert_eq!(times(&stamped), [13_514.0, 13_514.5]);
    assert_eq!(stamped.targets.unwrap().declared_task(), Some(Task::Classification));
    assert_refused(ts("@data\n1,2:a\n1,x:b\n"), "line 3, column 3");
    assert_refused(ts("1,2:3,4:a\n1,2:b\n"), "line 2: expected 2 channels, found 1");
}

#[test]
fn an_unlabelled_ts_line_may_end_in_a_colon() {
    let reading = ts("@univariate true\n@classLabel false\n@data\n1,2,3:\n4,5,6:\n").unwrap();
    assert_eq!(values(&reading), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert_eq!(reading.targets, None);
}

#[test]
fn ts_channels_at_two_rates_are_refused() {
    let text = "@timeStamps true\n@classLabel true a\n@data\n(0,0),(1,1),(2,2):(0,0),(2,4):a\n";
    assert!(matches!(problem(ts(text)), Problem::StampsDiffer));
}

#[test]
fn a_missing_date_in_an_array_is_refused() {
    let header =
        format!("{:117}\n", "{'descr': '<M8[D]', 'fortran_order': False, 'shape': (2,), }");
    let days = [19_723, i64::MIN].map(i64::to_le_bytes).concat();
    let bytes = [b"\x93NUMPY\x01\x00\x76\x00", header.as_bytes(), &days].concat();
    assert_refused(read_as("a.npy", bytes, &Options::default()), "M8[D]");
}

#[test]
fn an_array_with_more_channels_than_points_needs_its_axes_for_a_fit() {
    let array = || Array::new((0..12).map(f64::from).collect::<Vec<_>>(), &[2, 2, 3]).unwrap();
    let mut options = Options::default();
    options.purpose = Purpose::Fit;
    assert!(matches!(question(read_array(array(), &options)), Question::Axes { .. }));
    options.axes = Some("path,channel,point".to_owned());
    assert_eq!(values(&read_array(array(), &options).unwrap())[0], [0.0, 3.0, 1.0, 4.0, 2.0, 5.0]);
}

#[test]
fn parquet_is_told_by_its_first_bytes() {
    let mut bytes = Vec::new();
    let mut writer = TableWriter::new(&mut bytes, Format::Parquet, &["id"], &["x"], &[2]).unwrap();
    writer.write(&[vec!["a", "a"]], &[1.5, 2.5]).unwrap();
    writer.finish().unwrap();
    for name in ["a.parq", "a.csv", "a"] {
        assert_eq!(values(&read_as(name, &bytes, &Options::default()).unwrap()), [[1.5, 2.5]]);
    }
}

#[test]
fn a_format_that_is_not_read_is_named() {
    for (name, contents, format) in [
        ("a.arff", "@relation a\n@attribute x numeric\n@data\n1\n", "ARFF"),
        ("a.tsf", "@relation a\n@attribute series_name string\n@data\nT1:1,2\n", ".tsf"),
        ("a.xlsx", "PK\x03\x04", "Excel"),
    ] {
        assert_refused(read_as(name, contents, &Options::default()), format);
    }
}
