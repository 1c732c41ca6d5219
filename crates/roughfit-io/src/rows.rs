//! Points in the order that a file gives them.

use std::collections::HashMap;
use std::ops::Range;

use roughfit_compute::reserve;

use crate::cell::Cell;
use crate::error::{Problem, Role};
use crate::number::is_missing;

/// How a table tells its paths apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ids {
    /// An id comes with each of a path's points.
    Repeated,
    /// An id comes once, with the whole path.
    Unique,
    /// There are none.
    Numbered,
}

/// Consecutive points of one path. A file of interleaved paths has a run for each row, so it is small.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub path: u32,
    pub points: u32,
}

pub(crate) struct Rows {
    pub channels: usize,
    /// As (point, channel), with NaN for what is missing.
    pub values: Vec<f64>,
    /// One for each point, or none at all.
    pub times: Vec<f64>,
    pub runs: Vec<Run>,
    pub kind_of_ids: Ids,
    pub ids: Vec<String>,
    /// One for each path; empty where it is missing.
    pub targets: Vec<String>,
    points: usize,
    /// How many of the last points came from blank rows.
    blank_points: usize,
    known: HashMap<Box<[u8]>, u32>,
    /// The last run's id, if it was stored as a number.
    last_number: Option<f64>,
}

impl Rows {
    pub fn new(channels: usize, kind_of_ids: Ids) -> Self {
        Self {
            channels,
            values: Vec::new(),
            times: Vec::new(),
            runs: Vec::new(),
            kind_of_ids,
            ids: Vec::new(),
            targets: Vec::new(),
            points: 0,
            blank_points: 0,
            known: HashMap::new(),
            last_number: None,
        }
    }

    /// The number of points that have a path.
    pub fn points(&self) -> usize {
        self.points
    }

    /// Makes room for more points.
    pub fn reserve(&mut self, points: usize) {
        reserve(&mut self.values, points * self.channels);
        if !self.times.is_empty() {
            reserve(&mut self.times, points);
        }
    }

    pub fn new_path(&mut self, id: String) -> u32 {
        self.ids.push(id);
        self.targets.push(String::new());
        self.ids.len() as u32 - 1
    }

    /// The path of a long table without ids.
    #[inline(always)]
    pub fn only_path(&mut self) -> u32 {
        if self.ids.is_empty() { self.new_path("0".to_owned()) } else { 0 }
    }

    #[inline(always)]
    pub fn path_of(&mut self, id: Cell<'_>) -> Result<u32, Problem> {
        if let (Ids::Repeated, Some(last)) = (self.kind_of_ids, self.runs.last()) {
            let is_same = match id {
                Cell::Text(text) => self.ids[last.path as usize].as_bytes() == text,
                Cell::Number(number) => self.last_number == Some(number),
                Cell::Date(_) => false,
            };
            if is_same {
                return Ok(last.path);
            }
        }
        self.look_up(id)
    }

    fn look_up(&mut self, id: Cell<'_>) -> Result<u32, Problem> {
        self.last_number = if let Cell::Number(number) = id { Some(number) } else { None };
        let id = id.text()?;
        match self.known.get(id.as_bytes()) {
            _ if id.is_empty() => Err(Problem::Missing(Role::Id)),
            Some(_) if self.kind_of_ids == Ids::Unique => {
                Err(Problem::Repeated { name: id.into_owned() })
            }
            Some(&path) => Ok(path),
            None => {
                self.known.insert(id.as_bytes().into(), self.ids.len() as u32);
                Ok(self.new_path(id.into_owned()))
            }
        }
    }

    /// A path's target may stand in any of its rows, with the others' missing.
    pub fn set_target(&mut self, path: u32, target: Cell<'_>) -> Result<(), Problem> {
        let known = &mut self.targets[path as usize];
        let target = target.text()?;
        if *known == target || target.is_empty() {
            return Ok(());
        }
        if is_missing(known) {
            *known = target.into_owned();
        } else if !is_missing(&target) {
            let id = self.ids[path as usize].clone();
            return Err(Problem::TwoTargets {
                id,
                first: known.clone(),
                second: target.into_owned(),
            });
        }
        Ok(())
    }

    /// Gives the next `count` points to a path.
    #[inline(always)]
    pub fn assign(&mut self, path: u32, count: usize) {
        self.points += count;
        self.blank_points = 0;
        match self.runs.last_mut() {
            // More points than this can count are refused later.
            Some(last) if last.path == path => last.points = last.points.wrapping_add(count as u32),
            _ => self.runs.push(Run { path, points: count as u32 }),
        }
    }

    /// Gives the values that have no path yet to `path`. Empty points at their end are padding,
    /// not missing values, and are dropped.
    pub fn assign_unpadded(&mut self, path: u32) {
        let mut points = self.values[self.points * self.channels..].chunks(self.channels);
        let last = points.rposition(|point| !point.iter().all(|value| value.is_nan()));
        let count = last.map_or(0, |last| last + 1);
        self.values.truncate((self.points + count) * self.channels);
        self.times.truncate(self.points + count);
        self.assign(path, count);
    }

    /// Adds a point of missing values to the only path.
    pub fn add_blank(&mut self) {
        let blank_points = self.blank_points + 1;
        self.values.resize(self.values.len() + self.channels, f64::NAN);
        let path = self.only_path();
        self.assign(path, 1);
        self.blank_points = blank_points;
    }

    /// Drops the blank rows that end the table, as a spreadsheet leaves them, and counts them.
    pub fn drop_trailing_blanks(&mut self) -> usize {
        self.points -= self.blank_points;
        self.values.truncate(self.points * self.channels);
        if let Some(last) = self.runs.last_mut() {
            last.points = last.points.wrapping_sub(self.blank_points as u32);
        }
        std::mem::take(&mut self.blank_points)
    }

    /// Adds some rows of these columns to the last run.
    pub fn extend_run(&mut self, times: Option<&[f64]>, channels: &[&[f64]], rows: Range<usize>) {
        if rows.is_empty() {
            return;
        }
        let Some(&Run { path, .. }) = self.runs.last() else { return };
        self.assign(path, rows.len());
        if let Some(times) = times {
            self.times.extend_from_slice(&times[rows.clone()]);
        }
        let start = self.values.len();
        self.values.resize(start + rows.len() * channels.len(), 0.0);
        for (channel, column) in channels.iter().enumerate() {
            let points = self.values[start..].chunks_exact_mut(channels.len());
            for (point, value) in points.zip(&column[rows.clone()]) {
                point[channel] = *value;
            }
        }
    }

    /// Adds the rows that follow these in the file.
    pub fn append(&mut self, other: Self) -> Result<(), Problem> {
        let is_all_blank = other.blank_points == other.points;
        let blank_points = other.blank_points + if is_all_blank { self.blank_points } else { 0 };
        let mut paths = Vec::new();
        for (id, target) in other.ids.iter().zip(&other.targets) {
            let path = match self.kind_of_ids {
                Ids::Numbered => self.new_path(String::new()),
                Ids::Repeated | Ids::Unique => self.look_up(Cell::Text(id.as_bytes()))?,
            };
            self.set_target(path, Cell::Text(target.as_bytes()))?;
            paths.push(path);
        }
        for run in other.runs {
            self.assign(paths[run.path as usize], run.points as usize);
        }
        self.blank_points = blank_points;
        for (numbers, more) in [(&mut self.values, other.values), (&mut self.times, other.times)] {
            if numbers.is_empty() {
                *numbers = more;
            } else {
                reserve(numbers, more.len());
                numbers.extend(more);
            }
        }
        Ok(())
    }
}
