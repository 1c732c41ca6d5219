//! Files as people save or type them.

use proptest::prelude::*;
use roughfit_io::{DateOrder, Error, Layout, Note, Options, Reading};
use roughfit_test_support::{assert_refused, config};

use crate::support::{csv, csv_with, printed, read_as, times, ts, values};

const CLEAN: &str = "id,date,x\na,2024-01-02,1.5\na,2024-01-13,-2\nb,2024-02-01,1234.25\n";

#[test]
fn other_ways_of_saving_read_as_the_clean_file() {
    let clean = csv(CLEAN).unwrap();
    assert_eq!(values(&clean), [&[1.5, -2.0][..], &[1234.25]]);
    assert_eq!(times(&clean)[0], 19_724.0);
    let utf16: Vec<u8> = format!("\u{feff}{}", CLEAN.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(csv(utf16).unwrap().series, clean.series);
    for variant in [
        "\u{feff}sep=;\r\nID;Date;x\r\na;02.01.2024;1,5\r\n;;\r\na;13.01.2024;-2\r\nb;01.02.2024;\
         1.234,25\r\n",
        "Prices, by \
         day,,\nExported,2024-03-01,\n\n,id,DATE,x\n0,a,1/13/2024,−2\n1,b,2/1/2024,\"1,234.25\"\n\
         2,a,1/2/2024,1.5\n",
        "# typed\nid | date | x\na | 2 Jan 2024 | 1.5\na | January 13, 2024 | -2\n\nb | 01-Feb-24 \
         | 1 234.25",
        "id,date,x,\ra,20240102,1.5,\ra,20240113,-2,\rb,20240201,1234.25,\r",
        "id  date  x\na  2024/01/02  1.5\na  2024-01-13T01:00:00+01:00  -2\nb  2024-02  1234.25\n",
    ] {
        assert_eq!(csv(variant).unwrap().series, clean.series, "{variant}");
    }
}

#[test]
fn an_ambiguous_file_names_the_option_that_decides() {
    let dates = "date,x\n01/02/2024,1\n02/01/2024,2\n";
    assert_refused(
        csv(dates),
        "`01/02/2024` could have its day or its month first; say which with `dates = day-first`",
    );
    let day_first = csv_with(dates, |options| options.dates = Some(DateOrder::DayFirst));
    assert_eq!(values(&day_first.unwrap()), [[2.0, 1.0]]);
    assert_refused(csv("t,x\n0,\"1,234\"\n"), "`decimal = ");
    assert_refused(csv("t;x\n0;1.250\n1;990\n"), "`decimal = ");
    assert_refused(csv("date,x\n24-01-13,1\n"), "year-first");
    assert_refused(csv("0,1,2\n4,5,6\n"), "`header = ");
    assert_refused(csv("1,2,3\n4,5,6\n"), "`layout = ");
    let wide =
        csv_with("1,5\n4,5,6,7,8,9\n4,5,6,7,8,9\n", |options| options.layout = Some(Layout::Wide));
    assert_eq!(values(&wide.unwrap())[0], [1.0, 5.0]);
}

#[test]
fn months_in_a_date_column_are_dates_and_not_numbers() {
    for text in ["date,x\n202312,1.5\n202401,2\n", "Date;x\n12.2023;1,5\n01.2024;2\n"] {
        assert_eq!(times(&csv(text).unwrap()), [19_692.0, 19_723.0]);
    }
}

#[test]
fn an_error_names_its_file_line_and_column() {
    assert_refused(
        csv("Title\n\nid,t,x\n\na,0,1\n\na,1,oops\n"),
        "data.csv, line 7, column 3 (x): `oops` is not a finite number",
    );
    assert_refused(csv("id,t,x\na,0,1\na,1,2,5\na,2,1\n"), "line 3: expected 3 cells, found 4");
    assert_refused(csv("id,t,x\na,0,1\na,,2\n"), "the time is missing");
    assert_refused(csv("id,t,x,label\na,0,1,up\na,1,2,down\n"), "two targets");
    assert_refused(csv(b"id,t,x\ncaf\xe9,0,1\n"), "UTF-8");
    assert_refused(csv("id,t,x\n"), "no data");
    assert_refused(read_as("a.npy", "junk", &Options::default()), "not a readable .npy file");
    assert_refused(
        read_as("a.parquet", "junk", &Options::default()),
        "not a readable Parquet file",
    );
}

#[test]
fn a_file_of_many_chunks_keeps_its_order_and_its_line_numbers() {
    let rows: String =
        (0..300_000).map(|row| format!("\"p\n{}\",{},{row}\n", row % 3, -row)).collect();
    let reading = csv(format!("id,t,x\n{rows}")).unwrap();
    assert!(values(&reading)[1].iter().rev().copied().eq((1..300_000).step_by(3).map(f64::from)));
    assert_refused(csv(format!("id,t,x\n{rows}p,0,oops\n")), "line 600002, column 3");
}

#[test]
fn missing_values_are_kept_and_counted() {
    let reading = csv("t,x,y\n0,,5\n1,2,NA\n2,?,7\n").unwrap();
    assert_eq!(printed(&reading), "[[NaN, 5.0, 2.0, NaN, NaN, 7.0]]");
    assert_eq!(reading.notes, [Note::Missing { values: 3 }]);
}

#[test]
fn a_row_that_pandas_leaves_blank_is_missing_and_counted() {
    let one = csv("x\n1\n\"\"\n3\n").unwrap();
    assert_eq!(printed(&one), "[[1.0, NaN, 3.0]]");
    assert_eq!(one.notes, [Note::Missing { values: 1 }]);
    let two = csv("x,y\n1,2\n,\n3,4\n").unwrap();
    assert_eq!(printed(&two), "[[1.0, 2.0, NaN, NaN, 3.0, 4.0]]");
}

#[test]
fn a_path_may_lack_a_whole_channel() {
    let reading = csv("id,t,x,y\na,0,1,\na,1,2,\nb,0,1,2\n").unwrap();
    assert_eq!(printed(&reading), "[[1.0, NaN, 2.0, NaN], [1.0, 2.0]]");
}

#[test]
fn a_doubtful_decimal_mark_asks_however_late_it_comes() {
    let whole: String = (1..=1000).map(|row| format!("{row};{}\n", row % 900)).collect();
    assert_refused(csv(format!("t;x\n0;1.250\n{whole}")), "`1.250` could be for decimals");
    assert_refused(csv(format!("t;x\n{whole}1001;1.250\n")), "`1.250` could be for decimals");
}

#[test]
fn currencies_and_percentages_are_numbers() {
    let reading = csv("t,price,rate\n0,$12.50,0.40%\n1,\"$1,300.25\",-1.5%\n").unwrap();
    assert_eq!(values(&reading), [[12.5, 0.004, 1300.25, -0.015]]);
}

#[test]
fn quotes_within_a_cell_stay_as_they_were_typed() {
    let reading = csv("id,t,x\nsize 12\",0,1\n\"\"\"a\"\"\",0,2\na,0,3\n").unwrap();
    assert_eq!(reading.series.ids(), ["size 12\"", "\"a\"", "a"]);
}

fn assert_sound(result: Result<Reading, Error>) {
    match result {
        Ok(reading) => assert!(reading.series.check_bounded().is_ok()),
        Err(error) => assert!(error.to_string().contains("data.")),
    }
}

proptest! {
    #![proptest_config(config(3000))]

    #[test]
    fn no_ts_file_causes_a_panic(
        text in "(@data\n|@classLabel true a\n|@dimensions [0-3]\n|@targetLabel false\n|\\(2020-01-01,1\\)|\\(3,|[0-9]|1e999|[,:?()\n# ]|[,:]1|\\PC){0,20}",
    ) {
        assert_sound(ts(&text));
    }

    #[test]
    fn no_csv_file_causes_a_panic(
        text in "(id,|t,|date;|label,|x|[0-9]|1\\.5|1/2/20|10:30|[,;\t\"\n\r# -]|,1|\n1|\\PC){0,24}",
    ) {
        assert_sound(csv(text));
    }
}
