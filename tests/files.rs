//! Files as people save or type them.

use proptest::prelude::*;
use roughfit_io::{
    Dataset, DateOrder, Error, Format, Layout, Options, TableWriter, read_with_targets,
};
use roughfit_test_support::{assert_refused, config};

fn read_as(name: &str, contents: impl AsRef<[u8]>, options: &Options) -> Result<Dataset, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    read_with_targets(&folder.path().join(name), None, options)
}

fn csv(contents: impl AsRef<[u8]>) -> Result<Dataset, Error> {
    read_as("data.csv", contents, &Options::default())
}

fn ts(contents: &str) -> Result<Dataset, Error> {
    read_as("data.ts", contents, &Options::default())
}

fn values(dataset: &Dataset) -> Vec<&[f64]> {
    dataset.paths.view().iter().map(|path| path.values()).collect()
}

const CLEAN: &str = "id,date,x\na,2024-01-02,1.5\na,2024-01-13,-2\nb,2024-02-01,1234.25\n";

#[test]
fn other_ways_of_saving_read_as_the_clean_file() {
    let clean = csv(CLEAN).unwrap();
    assert_eq!(
        (values(&clean), clean.times.as_ref().unwrap()[0]),
        (vec![&[1.5, -2.0][..], &[1234.25]], 19_724.0)
    );
    let utf16: Vec<u8> = format!("\u{feff}{}", CLEAN.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(csv(utf16).unwrap(), clean);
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
        assert_eq!(Dataset { notes: Vec::new(), ..csv(variant).unwrap() }, clean, "{variant}");
    }
}

#[test]
fn an_ambiguous_file_names_the_option_that_decides() {
    let dates = "date,x\n01/02/2024,1\n02/01/2024,2\n";
    assert_refused(
        csv(dates),
        "`01/02/2024` could have its day or its month first; say which with --dates",
    );
    let day_first = read_as(
        "a.csv",
        dates,
        &Options { dates: Some(DateOrder::DayFirst), ..Options::default() },
    );
    assert_eq!(values(&day_first.unwrap()), [[2.0, 1.0]]);
    assert_refused(csv("t,x\n0,\"1,234\"\n"), "--decimal");
    assert_refused(csv("t;x\n0;1.250\n1;990\n"), "--decimal");
    assert_refused(csv("date,x\n24-01-13,1\n"), "year-first");
    assert_refused(csv("0,1,2\n4,5,6\n"), "--header");
    assert_refused(csv("1,2,3\n4,5,6\n"), "--layout");
    let wide = read_as(
        "a.csv",
        "1,5\n4,5,6,7,8,9\n4,5,6,7,8,9\n",
        &Options { layout: Some(Layout::Wide), ..Options::default() },
    );
    assert_eq!(values(&wide.unwrap())[0], [1.0, 5.0]);
}

#[test]
fn months_in_a_date_column_are_dates_and_not_numbers() {
    for text in ["date,x\n202312,1.5\n202401,2\n", "Date;x\n12.2023;1,5\n01.2024;2\n"] {
        assert_eq!(csv(text).unwrap().times.unwrap(), [19_692.0, 19_723.0]);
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
    assert_refused(csv("id,t,x,y\na,0,1,\nb,0,1,2\n"), "path `a` has no values in channel `y`");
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
    let dataset = csv(format!("id,t,x\n{rows}")).unwrap();
    assert!(values(&dataset)[1].iter().rev().copied().eq((1..300_000).step_by(3).map(f64::from)));
    assert_refused(csv(format!("id,t,x\n{rows}p,0,oops\n")), "line 600002, column 3");
}

#[test]
fn missing_values_take_the_one_before_and_are_counted() {
    let dataset = csv("t,x,y\n0,,5\n1,2,NA\n2,?,7\n").unwrap();
    assert_eq!(values(&dataset), [[2.0, 5.0, 2.0, 5.0, 2.0, 7.0]]);
    assert!(dataset.notes[0].starts_with("missing values: 3"));
}

#[test]
fn wide_tables_and_second_files_give_targets() {
    let wide = csv("label,t1,t2,t3\nup,1,2,3\ndown,3,1,\n").unwrap();
    assert_eq!(values(&wide), [&[1.0, 2.0, 3.0][..], &[3.0, 1.0]]);
    assert_eq!(wide.targets.unwrap().labels, ["up", "down"]);
    let folder = tempfile::tempdir().unwrap();
    let [paths, targets] = ["paths.csv", "targets.csv"].map(|name| folder.path().join(name));
    std::fs::write(&paths, CLEAN).unwrap();
    for text in ["Id;price\nb;2,5\na;1\n", "price\n1\n2.5\n", "1\n2.5\n"] {
        std::fs::write(&targets, text).unwrap();
        let read = read_with_targets(&paths, Some(&targets), &Options::default()).unwrap();
        assert_eq!(read.targets.unwrap().numbers.unwrap(), [1.0, 2.5], "{text}");
    }
}

#[test]
fn ts_files_may_have_stamps_gaps_and_no_headers() {
    let bare = ts("1,2,?:4,5,6:up\n7,8:9,10:down\n").unwrap();
    assert_eq!(values(&bare), [&[1.0, 4.0, 2.0, 5.0, 2.0, 6.0][..], &[7.0, 9.0, 8.0, 10.0]]);
    let stamped = ts("% note\n@TimeStamps True\n@classLabel true 1 2\n@data\n(2007-01-01 \
                      12:00:00,2),(2007-01-01 00:00:00,1):1\n")
    .unwrap();
    assert_eq!(
        (values(&stamped), stamped.times.clone().unwrap()),
        (vec![&[1.0, 2.0][..]], vec![13_514.0, 13_514.5])
    );
    assert_eq!(stamped.targets.unwrap().classes, Some(true));
    assert_refused(ts("@data\n1,2:a\n1,x:b\n"), "line 3, column 3");
    assert_refused(ts("1,2:3,4:a\n1,2:b\n"), "line 2: expected 2 channels, found 1");
}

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

fn assert_sound(result: Result<Dataset, Error>) {
    match result {
        Ok(dataset) => assert!(
            dataset.paths.view().check_finite().is_ok()
                && dataset.ids.len() == dataset.paths.view().len()
        ),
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
