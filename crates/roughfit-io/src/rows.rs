//! Points in the order that a file gives them.

use std::collections::HashMap;

use roughfit_compute::reserve;

use crate::cell::Cell;
use crate::date::Dates;
use crate::{Decimal, Problem};

#[derive(Default)]
pub(crate) struct Rows {
    pub channels: usize,
    /// None if the file does not name its channels.
    pub names: Option<Vec<String>>,
    /// As (point, channel), with NaN for what is missing.
    pub values: Vec<f64>,
    /// One for each point, or none at all.
    pub times: Vec<f64>,
    /// Each run of consecutive points of one path: the path, and how many they are.
    pub runs: Vec<(u32, u32)>,
    pub points: usize,
    pub ids: Vec<String>,
    /// One for each path; empty where it is missing.
    pub targets: Vec<String>,
    /// Whether paths have no ids of their own, and are numbered from 0 instead.
    pub numbered: bool,
    /// Whether the file declares its targets to be classes, or numbers.
    pub classes: Option<bool>,
    pub dates: Dates,
    pub decimal: Option<Decimal>,
    pub notes: Vec<String>,
    /// The last run's id, if it was stored as a number.
    last_number: Option<f64>,
    known: HashMap<Box<[u8]>, u32>,
    /// Whether each path may be begun only once.
    unique: bool,
}

impl Rows {
    pub fn new(channels: usize, dates: Dates) -> Self {
        Self { channels, dates, ..Self::default() }
    }

    pub fn new_path(&mut self, id: String) -> u32 {
        self.ids.push(id);
        self.targets.push(String::new());
        self.ids.len() as u32 - 1
    }

    /// Makes room for more points.
    pub fn reserve(&mut self, points: usize) {
        reserve(&mut self.values, points * self.channels);
        if !self.times.is_empty() {
            reserve(&mut self.times, points);
        }
    }

    /// Gives the next `count` points to a path.
    #[inline(always)]
    pub fn assign(&mut self, path: u32, count: usize) {
        self.points += count;
        match self.runs.last_mut() {
            // More points than this can count are refused later.
            Some(last) if last.0 == path => last.1 = last.1.wrapping_add(count as u32),
            _ => self.runs.push((path, count as u32)),
        }
    }

    #[inline(always)]
    pub fn path_of(&mut self, id: Cell<'_>, unique: bool) -> Result<u32, Problem> {
        match (id, self.runs.last().filter(|_| !unique)) {
            (Cell::Text(text), Some(&(last, _))) if self.ids[last as usize].as_bytes() == text => {
                Ok(last)
            }
            (Cell::Number(number), Some(&(last, _))) if self.last_number == Some(number) => {
                Ok(last)
            }
            _ => self.look_up(id, unique),
        }
    }

    fn look_up(&mut self, id: Cell<'_>, unique: bool) -> Result<u32, Problem> {
        self.last_number = if let Cell::Number(number) = id { Some(number) } else { None };
        let id = id.name()?;
        self.unique = unique;
        match self.known.get(id.as_bytes()) {
            _ if id.is_empty() => Err(Problem::Missing { what: "id" }),
            Some(_) if unique => Err(Problem::Repeated { name: id.into_owned() }),
            Some(&path) => Ok(path),
            None => {
                self.known.insert(id.as_bytes().into(), self.ids.len() as u32);
                Ok(self.new_path(id.into_owned()))
            }
        }
    }

    pub fn set_target(&mut self, path: u32, target: &str) -> Result<(), Problem> {
        let own = &mut self.targets[path as usize];
        if own.is_empty() {
            target.clone_into(own);
        } else if !target.is_empty() && own != target {
            let id = self.ids[path as usize].clone();
            return Err(Problem::TwoTargets { id, first: own.clone(), second: target.to_owned() });
        }
        Ok(())
    }

    /// Gives the values that have no path yet to `path`. Empty points at their end are padding,
    /// not missing values, and are dropped.
    pub fn close_padded(&mut self, path: u32) {
        let start = self.points;
        let mut points = self.values[start * self.channels..].chunks(self.channels);
        let end = start
            + points
                .rposition(|point| !point.iter().all(|value| value.is_nan()))
                .map_or(0, |last| last + 1);
        self.values.truncate(end * self.channels);
        self.times.truncate(end);
        self.assign(path, end - start);
    }

    /// Adds the rows that follow these in the file.
    pub fn append(&mut self, other: Self) -> Result<(), Problem> {
        let mut paths = Vec::new();
        for (id, target) in other.ids.iter().zip(&other.targets) {
            let path = if self.numbered {
                self.new_path(String::new())
            } else {
                self.path_of(Cell::Text(id.as_bytes()), other.unique)?
            };
            self.set_target(path, target)?;
            paths.push(path);
        }
        for (path, count) in other.runs {
            self.assign(paths[path as usize], count as usize);
        }
        for (own, more) in [(&mut self.values, other.values), (&mut self.times, other.times)] {
            if own.is_empty() {
                *own = more;
            } else {
                reserve(own, more.len());
                own.extend(more);
            }
        }
        self.dates.merge(other.dates);
        Ok(())
    }
}
