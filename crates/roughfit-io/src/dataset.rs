//! Paths as read from a file: grouped, ordered and complete.

use roughfit_compute::reserve;
use roughfit_path::Batch;

use crate::cell::Cell;
use crate::rows::Rows;
use crate::{Decimal, Error, Options, Problem};

/// The most points that a file may hold.
const MAX_POINTS: usize = u32::MAX as usize;

/// A target for each path.
#[derive(Clone, Debug, PartialEq)]
pub struct Targets {
    /// As they were written.
    pub labels: Vec<String>,
    /// Their values, if all are numbers.
    pub numbers: Option<Vec<f64>>,
    /// Whether the file declares them to be classes, or numbers.
    pub classes: Option<bool>,
}

impl Targets {
    pub(crate) fn new(
        labels: Vec<String>,
        ids: &[String],
        decimal: Option<Decimal>,
        classes: Option<bool>,
    ) -> Result<Self, Problem> {
        let numbers: Option<Vec<f64>> =
            labels.iter().map(|label| Cell::Text(label.as_bytes()).number(decimal).ok()).collect();
        // Among names, `none` and the like are names too.
        let is_missing = |path: usize| {
            numbers.as_ref().map_or(["", "?"].contains(&labels[path].as_str()), |numbers| {
                numbers[path].is_nan()
            })
        };
        match (0..labels.len()).find(|&path| is_missing(path)) {
            Some(path) => {
                Err(Problem::Incomplete { id: ids[path].clone(), what: "target".to_owned() })
            }
            None => Ok(Self { labels, numbers, classes }),
        }
    }
}

/// The paths of a file, in the order in which their ids first appear.
#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    /// Each path's id, or its number from 0.
    pub ids: Vec<String>,
    /// The channels' names, or `x1`, `x2`, ...
    pub channels: Vec<String>,
    /// The points, in time order. Those with equal times keep the file's order.
    pub paths: Batch,
    /// The time of each point, path after path, if the file gives times.
    pub times: Option<Vec<f64>>,
    /// Whether the times were dates, and so are in days since 1970.
    pub dated: bool,
    /// Present if they were asked for and the file has them.
    pub targets: Option<Targets>,
    /// What the user should hear of, such as missing values.
    pub notes: Vec<String>,
}

impl Dataset {
    pub(crate) fn assemble(mut rows: Rows, options: &Options) -> Result<Self, Error> {
        let (d, points) = (rows.channels, rows.points);
        if points == 0 {
            return Err(Problem::Empty.into());
        } else if points > MAX_POINTS {
            return Err(Problem::Count {
                what: "points at most",
                expected: MAX_POINTS,
                found: points,
            }
            .into());
        } else if rows.dates.saw_date && rows.dates.saw_number {
            return Err(Problem::Damaged {
                format: "time series",
                cause: "its times mix dates and plain numbers".to_owned(),
            }
            .into());
        }
        if rows.numbered {
            rows.ids = (0..rows.ids.len()).map(|number| number.to_string()).collect();
        }
        let channels = match (rows.names.take(), &options.channels) {
            (Some(names), _) => names,
            (None, Some(names)) if names.len() == d => names.clone(),
            (None, Some(names)) => {
                return Err(
                    Problem::Count { what: "channels", expected: names.len(), found: d }.into()
                );
            }
            (None, None) => (1..=d).map(|number| format!("x{number}")).collect(),
        };

        let mut offsets = vec![0; rows.ids.len() + 1];
        rows.runs.iter().for_each(|&(path, count)| offsets[path as usize + 1] += count as usize);
        if let Some(path) = offsets[1..].iter().position(|&count| count == 0) {
            return Err(Problem::Incomplete {
                id: rows.ids[path].clone(),
                what: "values".to_owned(),
            }
            .into());
        }
        (1..offsets.len()).for_each(|path| offsets[path] += offsets[path - 1]);
        let grouped = rows.runs.is_sorted_by_key(|&(path, _)| path);
        let mut ties = count_steps(&rows.times, &offsets, |from, to| from >= to);
        if ties > 0 || !grouped {
            put_in_order(&mut rows, &offsets);
            ties = count_steps(&rows.times, &offsets, |from, to| from == to);
        }
        if ties > 0 {
            rows.notes.push(format!(
                "points that repeat a time in their path: {ties}; they keep the file's order"
            ));
        }

        let mut paths = Batch::ragged(rows.values, offsets, d)?;
        if paths.view().check_finite().is_err() {
            let missing = paths.view().values().iter().filter(|value| value.is_nan()).count();
            rows.notes.push(format!(
                "missing values: {missing}; each takes the one before it, or the first after it"
            ));
            for (values, id) in paths.paths_mut().zip(&rows.ids) {
                let empty = |channel: usize| Problem::Incomplete {
                    id: id.clone(),
                    what: format!("values in channel `{}`", channels[channel]),
                };
                (0..d).try_for_each(|channel| {
                    carry_forward(&mut values[channel..], d).ok_or_else(|| empty(channel))
                })?;
            }
        }
        let wanted = (options.find_target || options.target.is_some())
            && rows.targets.iter().any(|target| !target.is_empty());
        let targets = wanted
            .then(|| Targets::new(rows.targets, &rows.ids, rows.decimal, rows.classes))
            .transpose()?;
        let times = (!rows.times.is_empty()).then_some(rows.times);
        Ok(Self {
            ids: rows.ids,
            channels,
            paths,
            times,
            dated: rows.dates.saw_date,
            targets,
            notes: rows.notes,
        })
    }
}

/// How many steps within the paths have times that `match`.
fn count_steps(times: &[f64], offsets: &[usize], matches: impl Fn(f64, f64) -> bool) -> usize {
    let paths = offsets.windows(2).filter_map(|ends| times.get(ends[0]..ends[1]));
    let count =
        |times: &[f64]| times.iter().zip(&times[1..]).filter(|(a, b)| matches(**a, **b)).count();
    paths.map(count).sum()
}

/// Groups the points by path and sorts them by time.
fn put_in_order(rows: &mut Rows, offsets: &[usize]) {
    let (mut order, mut next, mut column) = (Vec::new(), offsets.to_vec(), Vec::new());
    reserve(&mut order, rows.points);
    reserve(&mut column, rows.points);
    order.resize(rows.points, 0_u32);
    let runs = std::mem::take(&mut rows.runs).into_iter();
    for (path, row) in
        runs.flat_map(|(path, count)| std::iter::repeat_n(path, count as usize)).zip(0..)
    {
        order[next[path as usize]] = row;
        next[path as usize] += 1;
    }
    if !rows.times.is_empty() {
        let time = |row: &u32| rows.times[*row as usize] + 0.0;
        let mut unsorted = 0;
        for ends in offsets.windows(2) {
            let own = &mut order[ends[0]..ends[1]];
            column.extend(own.iter().map(time));
            if !column[ends[0]..].is_sorted() {
                unsorted += 1;
                own.sort_by(|a, b| time(a).total_cmp(&time(b)));
                column[ends[0]..].sort_unstable_by(f64::total_cmp);
            }
        }
        rows.notes.extend(
            (unsorted > 0).then(|| format!("paths whose rows were put in time order: {unsorted}")),
        );
        std::mem::swap(&mut rows.times, &mut column);
        column.clear();
    }
    // One channel at a time needs the least spare memory.
    let d = rows.channels;
    for channel in 0..d {
        column.extend(order.iter().map(|&row| rows.values[row as usize * d + channel]));
        rows.values[channel..]
            .iter_mut()
            .step_by(d)
            .zip(column.drain(..))
            .for_each(|(out, value)| *out = value);
    }
}

/// Fills every `stride`th value. Unlike interpolation, this lets no later value into a forecast.
fn carry_forward(values: &mut [f64], stride: usize) -> Option<()> {
    let mut latest = values.iter().copied().step_by(stride).find(|value| !value.is_nan())?;
    for value in values.iter_mut().step_by(stride) {
        latest = if value.is_nan() { latest } else { *value };
        *value = latest;
    }
    Some(())
}
