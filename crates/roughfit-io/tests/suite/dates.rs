//! Dates and times of day. The expected days since 1970 are from Python's `datetime`.

use roughfit_io::{DateOrder, Pick, Problem, Question};
use roughfit_test_support::{assert_refused, normals};

use crate::support::{csv, csv_with, problem, question, times, values};

fn table(cells: &[&str]) -> String {
    let rows: String = cells.iter().zip(0..).map(|(cell, x)| format!("\"{cell}\",{x}\n")).collect();
    format!("date,x\n{rows}")
}

#[test]
fn dates_are_read_as_spreadsheets_and_r_save_them() {
    for (cells, days) in [
        (["Jan-24", "Feb-24"], [19_723.0, 19_754.0]),
        (["01/2024", "02/2024"], [19_723.0, 19_754.0]),
        (["1970 Q1", "1970 Q2"], [0.0, 90.0]),
        (["1991 Jul", "1991 Aug"], [7851.0, 7882.0]),
        (["2024-01-02 06:00:00 UTC", "2024-01-02 12:00:00 UTC"], [19_724.25, 19_724.5]),
        (["Dec 31, 99", "Jan 1, 00"], [10_956.0, 10_957.0]),
        (["20240102T1300+01", "20240102T1900+01"], [19_724.5, 19_724.75]),
    ] {
        assert_eq!(times(&csv(table(&cells)).unwrap()), days, "{cells:?}");
    }
}

#[test]
fn a_year_of_two_digits_that_could_stand_first_or_last_asks() {
    assert!(matches!(question(csv(table(&["24/01/31", "24/02/01"]))), Question::Year { .. }));
    let year_first =
        |options: &mut roughfit_io::Options| options.dates = Some(DateOrder::YearFirst);
    assert_eq!(times(&csv_with(&table(&["200110"]), year_first).unwrap()), [18_271.0]);
}

#[test]
fn a_time_of_day_among_dates_is_refused() {
    assert_refused(csv(table(&["16:00", "2024-01-03", "2024-01-02"])), "16:00");
    assert_refused(csv(table(&["2024-01-02", "2024-01-03", "16:00"])), "16:00");
}

#[test]
fn a_clock_that_goes_back_reorders_nothing() {
    let midnight = problem(csv(table(&["23:59", "00:00", "00:01"])));
    assert!(matches!(midnight, Problem::Midnight { .. }), "{midnight}");

    let autumn = ["01:00", "01:30", "02:00", "02:30", "02:00", "02:30", "03:00"]
        .map(|clock| format!("2024-10-27 {clock}"));
    let autumn = problem(csv(table(&autumn.each_ref().map(String::as_str))));
    assert!(matches!(autumn, Problem::ClockChange { .. }), "{autumn}");

    let century = problem(csv(table(&["Dec 31, 68", "Jan 1, 69"])));
    assert!(matches!(century, Problem::Century { .. }), "{century}");
}

#[test]
fn ties_in_a_file_that_is_newest_first_are_reversed_too() {
    let text = "time,x\n10:00:02,5\n10:00:02,4\n10:00:01,3\n10:00:00,2\n10:00:00,1\n";
    assert_eq!(values(&csv(text).unwrap()), [[1.0, 2.0, 3.0, 4.0, 5.0]]);
}

#[test]
fn only_a_plain_date_and_a_time_of_day_add_up() {
    let pair = csv("date,time,x\n1970-01-02,12:00:00 +0600,1\n1970-01-02,12:00:00 +0000,2\n");
    assert_eq!(times(&pair.unwrap()), [1.25, 1.5]);
    let stamped = csv("timestamp,time,x\n1970-01-02 06:00,06:00,1\n1970-01-02 12:00,12:00,3\n");
    assert_eq!(times(&stamped.unwrap()), [1.25, 1.5]);
    let slept =
        csv_with("date,sleep_time,x\n1970-01-02,07:30,1\n1970-01-03,06:00,3\n", |options| {
            options.channels = Some(vec!["x".to_owned()]);
        });
    assert_eq!(times(&slept.unwrap()), [1.0, 2.0]);
    for text in ["a,b,x\n2024-01-02,23,1\n2024-01-03,0,2\n", "a,b,x\n2023,12,1\n2024,1,2\n"] {
        let refusal = csv_with(text, |options| options.time = Pick::of(Some("a,b")));
        assert!(matches!(problem(refusal), Problem::TwoTimes));
    }
}

#[test]
fn a_count_that_wraps_falls_or_is_reset_reorders_nothing() {
    let rows =
        |times: &[usize]| times.iter().map(|time| format!("{time},1.5\n")).collect::<String>();
    let months = rows(&[4, 5, 6, 7, 8, 9, 10, 11, 12, 1, 2, 3]);
    for text in [format!("month,x\n{months}"), format!("time_left,x\n{}", rows(&[30, 20, 10]))] {
        assert!(matches!(question(csv(text)), Question::TimeOrChannel { .. }));
    }
    let reset = rows(&[10, 20, 30, 40, 50, 60, 1, 11, 21, 31, 41, 51]);
    assert!(matches!(question(csv(format!("time,x\n{reset}"))), Question::SeveralSeries { .. }));
    assert_refused(csv(table(&["Jan-30", "Jan-31", "Feb-01"])), "two-digit years");

    for header in ["m11,m12,m1,m2", "22:00,23:00,00:00,01:00"] {
        let text = format!("id,{header}\na,1,2,3,4\nb,5,6,7,8\n");
        assert!(matches!(question(csv(&text)), Question::ColumnOrder { .. }));
        let kept = csv_with(&text, |options| options.time = Pick::Absent).unwrap();
        assert_eq!(values(&kept)[0], [1.0, 2.0, 3.0, 4.0]);
    }
}

#[test]
fn rows_that_are_only_late_or_shuffled_are_sorted() {
    let june = ["02:04", "02:06", "02:05", "02:07"].map(|clock| format!("2024-06-05 {clock}"));
    let ticks = ["09:30:00.1", "09:30:00.3", "09:30:00.2", "09:30:00.4"];
    for cells in [june.each_ref().map(String::as_str), ticks] {
        assert_eq!(values(&csv(table(&cells)).unwrap()), [[0.0, 2.0, 1.0, 3.0]]);
    }
    for day in ["2024-03-10 ", ""] {
        let mut rows: Vec<(f64, usize)> = normals(0, 300).into_iter().zip(0..).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        let line =
            |&(_, row): &(f64, usize)| format!("{},{day}0{}:00,{}\n", row / 3, row % 3, row % 3);
        let reading = csv(format!("id,time,x\n{}", rows.iter().map(line).collect::<String>()));
        assert_eq!(values(&reading.unwrap()), [[0.0, 1.0, 2.0]; 100]);
    }
    assert_eq!(values(&csv("Year,x\n2003,1\n2002,3\n2001,2\n").unwrap()), [[2.0, 3.0, 1.0]]);
}
