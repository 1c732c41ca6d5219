//! Where a table's header is, and whether it has one.

use roughfit_io::{Pick, Question};

use crate::support::{csv, csv_with, printed, question, times, values};

#[test]
fn a_missing_first_value_is_no_header() {
    let reading = csv("x\nNA\n1\n2\n").unwrap();
    assert_eq!(reading.series.channels(), ["x"]);
    assert_eq!(printed(&reading), "[[NaN, 1.0, 2.0]]");
}

#[test]
fn the_header_that_pandas_gives_a_series_is_no_point() {
    let text = "0\n100.5\n101.5\n";
    assert_eq!(question(csv(text)), Question::Header);
    let reading = csv_with(text, |options| options.header = Some(true)).unwrap();
    assert_eq!(values(&reading), [[100.5, 101.5]]);
}

#[test]
fn the_row_names_of_r_are_no_data() {
    let reading = csv("\"x\"\n\"1\",50\n\"2\",7\n").unwrap();
    assert_eq!(reading.series.channels(), ["x"]);
    assert_eq!(values(&reading), [[50.0, 7.0]]);
}

#[test]
fn the_comment_that_numpy_writes_is_a_header() {
    let reading = csv("# id,t,x\n0,0,1.5\n0,1,2.5\n1,0,3.5\n").unwrap();
    assert_eq!(values(&reading), [&[1.5, 2.5][..], &[3.5]]);
}

#[test]
fn a_header_may_have_two_levels() {
    let text = "Price,Close,Volume\nTicker,ABCD,ABCD\nDate,,\n2024-03-01,10.5,1000\n\
                2024-03-04,11.5,900\n";
    let reading = csv(text).unwrap();
    assert_eq!(reading.series.channels(), ["Close", "Volume"]);
    assert_eq!(values(&reading), [[10.5, 1000.0, 11.5, 900.0]]);
    assert_eq!(times(&reading), [19_783.0, 19_786.0]);
}

#[test]
fn units_and_comments_are_passed_over() {
    let clean = csv("time,speed\n0,1.5\n1,2.5\n").unwrap().series;
    let comments = "# a note, of sorts\n".repeat(51);
    for text in
        ["time,speed\ns,m/s\n0,1.5\n1,2.5\n", &format!("{comments}time,speed\n0,1.5\n1,2.5\n")]
    {
        assert_eq!(csv(text).unwrap().series, clean, "{text}");
    }
}

#[test]
fn columns_without_a_header_are_named_by_position() {
    let reading = csv_with("7,0,1.5\n7,2,2.5\n8,0,3.5\n", |options| {
        options.id = Pick::of(Some("1"));
        options.time = Pick::of(Some("2"));
    });
    let reading = reading.unwrap();
    assert_eq!(reading.series.ids(), ["7", "8"]);
    assert_eq!(times(&reading), [0.0, 2.0, 0.0]);
    assert_eq!(values(&reading), [&[1.5, 2.5][..], &[3.5]]);
}
