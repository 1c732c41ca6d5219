//! Reading a file that a test spells out.

use std::fmt::Debug;

use roughfit_io::{Error, Options, Problem, Question, Reading};

pub fn read_as(
    name: &str,
    contents: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Reading, Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    roughfit_io::read(&folder.path().join(name), options)
}

pub fn csv(contents: impl AsRef<[u8]>) -> Result<Reading, Error> {
    read_as("data.csv", contents, &Options::default())
}

pub fn csv_with(contents: &str, choose: impl FnOnce(&mut Options)) -> Result<Reading, Error> {
    let mut options = Options::default();
    choose(&mut options);
    read_as("data.csv", contents, &options)
}

pub fn ts(contents: &str) -> Result<Reading, Error> {
    read_as("data.ts", contents, &Options::default())
}

/// Each path's values.
pub fn values(reading: &Reading) -> Vec<&[f64]> {
    reading.series.paths().iter().map(|path| path.values()).collect()
}

/// The same as text, in which NaN equals NaN.
pub fn printed(reading: &Reading) -> String {
    format!("{:?}", values(reading))
}

pub fn times(reading: &Reading) -> &[f64] {
    reading.series.times().unwrap()
}

#[track_caller]
pub fn problem<T: Debug>(result: Result<T, Error>) -> Problem {
    *result.unwrap_err().problem
}

#[track_caller]
pub fn question<T: Debug>(result: Result<T, Error>) -> Question {
    match problem(result) {
        Problem::Ambiguous(question) => question,
        other => panic!("not a question: {other}"),
    }
}
