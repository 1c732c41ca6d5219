//! What each column is for.

use roughfit_io::{
    Column, Expected, Frame, Options, Pick, Problem, Purpose, Question, Values, read_frame,
};
use roughfit_path::Columns;

use crate::support::{csv, csv_with, printed, problem, question, read_as, times, values};

#[test]
fn a_temperature_is_no_time() {
    let text = "CO,T,RH\n2.6,13.6,48.9\n2.0,11.3,47.7\n2.2,11.9,54.0\n";
    assert_eq!(question(csv(text)), Question::TimeOrChannel { name: "T".to_owned() });
    let reading = csv_with(text, |options| options.time = Pick::Absent).unwrap();
    assert_eq!(reading.series.channels(), ["CO", "T", "RH"]);
    assert_eq!(values(&reading)[0][..3], [2.6, 13.6, 48.9]);
}

#[test]
fn a_time_is_found_under_its_usual_names() {
    for name in ["Time [s]", "open_time", "Year"] {
        let reading = csv(format!("{name},x\n1990,5\n1992,4\n1993,6\n")).unwrap();
        assert_eq!(times(&reading), [1990.0, 1992.0, 1993.0], "{name}");
        assert_eq!(reading.series.channels(), ["x"]);
    }
}

#[test]
fn a_column_of_dates_is_the_time_whatever_its_name() {
    let reading = csv("observation_date,X\n2024-01-01,4.5\n2024-01-02,.\n2024-01-03,4\n").unwrap();
    assert_eq!(times(&reading), [19_723.0, 19_724.0, 19_725.0]);
    assert_eq!(printed(&reading), "[[4.5, NaN, 4.0]]");
}

#[test]
fn a_panel_has_a_series_for_each_id() {
    let text = "unique_id,ds,y\n1,2024-01-01,5\n1,2024-01-02,6\n2,2024-01-01,7\n2,2024-01-02,8\n";
    assert_eq!(values(&csv(text).unwrap()), [[5.0, 6.0], [7.0, 8.0]]);
}

#[test]
fn a_numeric_label_is_a_target_for_every_purpose_but_a_forecast() {
    let text = "id,t,x,label\na,0,1,7\na,1,2,7\nb,0,3,8\n";
    for purpose in [Purpose::General, Purpose::Paths, Purpose::Fit] {
        let reading = csv_with(text, |options| options.purpose = purpose).unwrap();
        assert_eq!(reading.series.channels(), ["x"]);
    }
    let reading = csv_with(text, |options| options.purpose = Purpose::Forecast).unwrap();
    assert_eq!(reading.series.channels(), ["x", "label"]);
}

#[test]
fn wide_columns_go_in_the_order_of_their_numbers() {
    let reading = csv("id,t1,t10,t11,t2\na,1,10,11,2\nb,5,7,8,6\n").unwrap();
    assert_eq!(values(&reading), [[1.0, 2.0, 10.0, 11.0], [5.0, 6.0, 7.0, 8.0]]);
}

#[test]
fn a_total_is_no_path() {
    let refusal = problem(csv("id,t1,t2,t3\na,1,2,3\nb,4,5,6\nTotal,5,7,9\n"));
    assert!(matches!(refusal, Problem::Summary { name } if name == "Total"));
}

#[test]
fn the_ucr_archive_has_its_class_first() {
    let text = "1\t0.5\t0.25\t0.125\n2\t-0.5\t0.75\t1.5\n";
    let reading = read_as("Coffee_TRAIN.tsv", text, &Options::default()).unwrap();
    assert_eq!(values(&reading), [[0.5, 0.25, 0.125], [-0.5, 0.75, 1.5]]);
    assert_eq!(reading.targets.unwrap().labels().unwrap(), ["1", "2"]);

    let renamed = csv_with(text, |options| options.layout = Some(roughfit_io::Layout::Wide));
    assert_eq!(values(&renamed.unwrap())[0], [0.5, 0.25, 0.125]);
}

#[test]
fn a_frame_is_read_as_its_file_is() {
    let frame = Frame::new(vec![
        Column::new("ID", Values::of_texts(["b", "a", "b"])),
        Column::new("x", Values::Numbers(vec![1.0, 2.0, 3.0])),
        Column::new("when", Values::Dates(vec![19_724.0, 19_723.0, 19_723.0])),
    ]);
    let of_frame = read_frame(&frame.unwrap(), &Options::default()).unwrap();
    let of_file = csv("ID,x,when\nb,1,2024-01-02\na,2,2024-01-01\nb,3,2024-01-01\n").unwrap();
    assert_eq!(of_frame.series, of_file.series);
    assert_eq!(values(&of_frame), [&[3.0, 1.0][..], &[2.0]]);
}

#[test]
fn a_panel_in_time_order_is_not_one_series() {
    let row =
        |row: usize| format!("{},2024-01-0{},{}.5\n", 7000 + row % 500, 1 + row / 500, row % 7);
    let rows: String = (0..1500).map(row).collect();
    assert_eq!(
        question(csv(format!("permno,date,x\n{rows}"))),
        Question::Panel { name: "permno".into() }
    );
    let labelled: String = rows.lines().map(|line| format!("T{line}\n")).collect();
    assert_eq!(csv(format!(",date,x\n{labelled}")).unwrap().series.len(), 500);
    assert_eq!(csv("run,,x\n10,0,1\n10,1,2\n20,0,3\n").unwrap().series.ids(), ["10", "20"]);
}

#[test]
fn a_target_that_a_model_knows_by_position_takes_no_point_unasked() {
    let mut columns = Columns::default();
    columns.target = Some("1".to_owned());
    let to_predict = |options: &mut Options| {
        options.purpose = Purpose::Paths;
        options.expected = Some(Expected::new(&["x1".to_owned()], false, &columns));
    };
    let named = csv_with("v1,v2,v3\n1,2,3\n4,5,6\n", to_predict).unwrap();
    assert_eq!(values(&named), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    assert!(matches!(
        question(csv_with("1,2,3\n4,5,6\n", to_predict)),
        Question::TargetColumn { .. }
    ));
}

#[test]
fn a_name_that_ends_in_id_does_not_split_one_stream_unasked() {
    let text = "t,x,regime_id\n0,1,0\n1,2,1\n2,4,0\n3,8,1\n";
    assert!(matches!(question(csv(text)), Question::IdOrChannel { .. }));
}

#[test]
fn a_table_that_pandas_saved_twice_has_no_ids() {
    for index in ["Unnamed: 0", "index"] {
        let long = csv(format!(",{index},t,a\n0,0,0,1.5\n1,1,1,2.5\n2,2,2,4\n")).unwrap();
        assert_eq!(values(&long), [[1.5, 2.5, 4.0]]);
        let wide = csv(format!(",{index},label,t1,t2\n0,5,u,1,2\n1,3,v,3,4\n")).unwrap();
        assert_eq!(values(&wide), [[1.0, 2.0], [3.0, 4.0]]);
    }
}
