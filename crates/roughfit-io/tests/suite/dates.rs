//! Dates and times of day. The expected days since 1970 are from Python's `datetime`.

use roughfit_io::{DateOrder, Problem, Question};
use roughfit_test_support::assert_refused;

use crate::support::{csv, csv_with, problem, question, times};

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
