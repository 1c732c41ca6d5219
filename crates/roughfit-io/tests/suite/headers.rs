//! Where a table's header is, and whether it has one.

use roughfit_io::{Layout, Note, Pick, Question};
use roughfit_test_support::assert_refused;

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

#[test]
fn a_footer_is_no_header() {
    let text = "sec,volt\n0,1\n1,2\n2,4\n3,7\n\nLabel,Value\nmin,1\nmax,9\n";
    assert_refused(csv(text), "is not a finite number");
}

#[test]
fn a_title_with_a_key_in_it_is_no_header() {
    for title in ["Sample ID,A7\n", "Date,2024-01-02\nOperator,Bob\n"] {
        let reading = csv(format!("{title}nm,Abs\n400,0.1\n401,0.2\n402,0.4\n")).unwrap();
        assert_eq!(reading.series.channels(), ["nm", "Abs"]);
    }
}

#[test]
fn a_bad_first_value_is_no_header() {
    for text in ["ret\ninf\n1\n3\n", "conc\n<0.5\n1.2\n3.4\n", "x,y\ninf,inf\n1,2\n3,4\n"] {
        assert_refused(csv(text), "line 2, column 1");
    }
    assert_eq!(csv("a,b\nOVLD,OVLD\n1,2\n3,5\n").unwrap().notes, [Note::HeaderLine { line: 2 }]);
}

#[test]
fn an_id_may_start_as_a_comment_does() {
    let reading = csv("id,t,x\nA,0,1\nA,1,2\n# a remark\n# 2,0,3\n# 2,1,9\n").unwrap();
    assert_eq!(reading.series.ids(), ["A", "# 2"]);
}

#[test]
fn an_unnamed_column_that_starts_late_is_not_lost() {
    let text = "0.5,1.5,2.5,,\n".repeat(500) + "0.5,1.5,2.5,3.5,99.5\n";
    let wide = csv_with(&text, |options| options.layout = Some(Layout::Wide)).unwrap();
    assert_eq!(values(&wide)[500], [0.5, 1.5, 2.5, 3.5, 99.5]);
    let long = csv_with(&text, |options| options.layout = Some(Layout::Long));
    assert_refused(long, "line 501, column 4: this column has no name");
}
