//! Putting rows in time order, where that is safe.
//!
//! Rows may come in any order. But some times go back for a reason: a clock that wraps around or is
//! changed, several series in one path, or a column that is not a time at all. Sorting those would
//! scramble the path, so they are refused.

use roughfit_compute::reserve;
use roughfit_path::EVEN_GAPS;

use crate::cell::Kind;
use crate::date::{date_text, month_of};
use crate::error::{Problem, Question};
use crate::reading::Note;
use crate::rows::Rows;
use crate::time::TimeFormat;

/// In days, as dates are.
const HOUR: f64 = 1.0 / 24.0;
const YEAR: f64 = 365.25;
/// Two-digit years that leap so far have passed 2068, or are days of the month if they leap back.
const LEAP: f64 = 50.0 * YEAR;
const LEAP_BACK: f64 = 25.0 * YEAR;
/// A time of day that goes back this far has passed midnight.
const HALF_DAY: f64 = 0.5;
/// Clocks are put back in the autumn of either hemisphere.
const CHANGE_MONTHS: [i8; 5] = [3, 4, 9, 10, 11];
/// They go back an hour, to between 23:00 and 03:00. These allow for rounding.
const CLOCK_CHANGE: f64 = 1.001 * HOUR;
const DAYTIME: std::ops::Range<f64> = 4.0 * HOUR..22.999 * HOUR;
const FIRST_YEAR: f64 = 1800.0;
/// No measurement would fill an even grid of so many steps by chance.
const CONVINCING_STEPS: usize = 8;
/// Shuffled times fall at every other step. Those that rise for so many at a time are in runs.
const RUN_POINTS: usize = 5;

/// A table's times, and how far they can be trusted.
#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub format: TimeFormat,
    pub name: String,
    /// Whether the user named the column.
    pub is_confirmed: bool,
    /// Whether it might be a measurement.
    pub is_doubtful: bool,
}

fn steps(times: &[f64]) -> impl Iterator<Item = f64> + Clone {
    times.windows(2).map(|pair| pair[1] - pair[0])
}

fn count_ties(times: &[f64]) -> usize {
    steps(times).filter(|&step| step == 0.0).count()
}

/// Whether they fall only now and then.
fn rises_in_runs(times: &[f64]) -> bool {
    steps(times).filter(|&step| step < 0.0).count() * RUN_POINTS <= times.len()
}

/// Whether a file's times, as they come, rise and fall as often as chance would have them.
fn is_shuffled(times: &[f64]) -> bool {
    let turns = times.windows(3).filter(|three| (three[1] < three[0]) != (three[2] < three[1]));
    times.len() > CONVINCING_STEPS && 2 * turns.count() > times.len()
}

/// What the paths' times have shown.
#[derive(Default)]
struct Findings {
    /// Whether the rows of all paths are in no order at all, so that no fall means anything.
    is_shuffled: bool,
    steps: usize,
    ties: usize,
    reordered: usize,
    /// Whether some path counted down, or fell only now and then, as a month or an hour does.
    falls_steadily: bool,
    /// The paths that were neither in order nor in reverse, and the steps that they have.
    shuffled_steps: usize,
    is_a_shuffled_path_uneven: bool,
}

impl Clock {
    /// Checks one path's times, `given` as in the file and then `sorted`.
    fn check(
        &self,
        id: &str,
        given: &[f64],
        sorted: &[f64],
        findings: &mut Findings,
    ) -> Result<(), Problem> {
        let ties = count_ties(sorted);
        findings.steps += given.len() - 1;
        findings.ties += ties;
        let is_reversed = given.is_sorted_by(|a, b| a >= b);
        let is_leap = |step: f64| step.abs() > LEAP || (step < -LEAP_BACK && !is_reversed);
        if self.format.has_short_years
            && let Some(leap) = given.windows(2).find(|pair| is_leap(pair[1] - pair[0]))
        {
            return Err(Problem::Century {
                id: id.to_owned(),
                from: date_text(leap[0]),
                to: date_text(leap[1]),
            });
        }
        if given.is_sorted() {
            return Ok(());
        }
        findings.reordered += 1;
        let is_in_runs = rises_in_runs(given);
        if self.format.kind == Kind::Clock && !findings.is_shuffled {
            // A few late rows fall a little. A new day, or noon on a 12-hour clock, falls far.
            let furthest = if is_reversed { HALF_DAY } else { HOUR };
            if steps(given).any(|step| step < -furthest) {
                return Err(Problem::Midnight { id: id.to_owned() });
            }
        }
        if self.format.is_local
            && !findings.is_shuffled
            && let Some(time) = clock_change(given)
        {
            return Err(Problem::ClockChange { id: id.to_owned(), time: date_text(time) });
        }
        // Years and seconds since 1970 may be newest first. Smaller numbers may be counting down.
        findings.falls_steadily |= if is_reversed { sorted[0] < FIRST_YEAR } else { is_in_runs };
        if is_reversed {
            return Ok(());
        }
        let first = sorted[1] - sorted[0];
        findings.shuffled_steps += given.len() - 1;
        findings.is_a_shuffled_path_uneven |=
            !steps(sorted).all(|step| (step - first).abs() < EVEN_GAPS * first);
        let was_reset = self.format.kind == Kind::Number && is_in_runs && runs_overlap(given);
        if (ties > 0 || was_reset) && !self.is_confirmed && !self.is_doubtful {
            return Err(Question::SeveralSeries { id: id.to_owned() }.into());
        }
        Ok(())
    }

    /// A doubtful column is the time if it rises and mostly moves, or is a shuffled grid.
    fn check_doubt(&self, findings: &Findings) -> Result<(), Problem> {
        let is_grid =
            findings.shuffled_steps >= CONVINCING_STEPS && !findings.is_a_shuffled_path_uneven;
        let is_in_order = !findings.falls_steadily && (findings.shuffled_steps == 0 || is_grid);
        let is_clock = is_in_order && 2 * findings.ties <= findings.steps;
        if self.is_doubtful && !is_clock {
            return Err(Question::TimeOrChannel { name: self.name.clone() }.into());
        }
        Ok(())
    }
}

/// Whether two consecutive rising runs each have several points within the other's span.
fn runs_overlap(times: &[f64]) -> bool {
    let runs: Vec<&[f64]> = times.chunk_by(|a, b| a <= b).collect();
    let lies_within = |run: &[f64], other: &[f64]| {
        let span = other[0]..=other[other.len() - 1];
        run.iter().filter(|time| span.contains(time)).count() >= RUN_POINTS
    };
    runs.windows(2).any(|pair| lies_within(pair[0], pair[1]) && lies_within(pair[1], pair[0]))
}

/// The time to which a clock was put back, if nothing else is out of order.
fn clock_change(times: &[f64]) -> Option<f64> {
    let falls = steps(times).filter(|&step| step < 0.0).count();
    let rises = steps(times).filter(|&step| step > 0.0).count();
    let direction = if falls > rises { -1.0 } else { 1.0 };
    let mut change = None;
    for pair in times.windows(2).filter(|pair| direction * (pair[1] - pair[0]) < 0.0) {
        let earlier = pair[0].min(pair[1]);
        let is_then = !DAYTIME.contains(&earlier.rem_euclid(1.0))
            && month_of(earlier).is_some_and(|month| CHANGE_MONTHS.contains(&month));
        if (pair[1] - pair[0]).abs() > CLOCK_CHANGE || !is_then {
            return None;
        }
        change = change.or(Some(earlier));
    }
    change
}

/// Groups the points by path, where path `i` is to have `offsets[i]..offsets[i + 1]`, and sorts them
/// by time. Points with equal times keep their order, unless their path is given newest first.
pub(crate) fn put_in_order(
    rows: &mut Rows,
    offsets: &[usize],
    clock: Option<&Clock>,
) -> Result<Vec<Note>, Problem> {
    let is_grouped = rows.runs.is_sorted_by_key(|run| run.path);
    let spans = || offsets.windows(2).map(|ends| ends[0]..ends[1]);
    let is_in_order =
        is_grouped && (clock.is_none() || spans().all(|span| rises(&rows.times[span])));
    // Short paths that are given whole also turn often.
    let is_shuffled =
        !is_in_order && (!is_grouped || rows.ids.len() == 1) && is_shuffled(&rows.times);
    let mut findings = Findings { is_shuffled, ..Findings::default() };
    let mut order = if is_in_order { Vec::new() } else { grouped_rows(rows, offsets) };
    if !is_grouped && clock.is_some() {
        rows.times = order.iter().map(|&row| rows.times[row as usize]).collect();
    }

    if let Some(clock) = clock
        && (!is_in_order || clock.format.has_short_years)
    {
        for (span, id) in spans().zip(&rows.ids) {
            let times = &mut rows.times[span.clone()];
            if times.is_sorted() {
                clock.check(id, times, times, &mut findings)?;
                continue;
            }
            let given = times.to_vec();
            sort_by_time(times, &mut order[span]);
            clock.check(id, &given, times, &mut findings)?;
        }
        clock.check_doubt(&findings)?;
    }
    if !is_grouped || findings.reordered > 0 {
        gather_values(rows, &order);
    }
    let mut notes = Vec::new();
    if findings.reordered > 0 {
        notes.push(Note::Reordered { paths: findings.reordered });
    }
    if findings.ties > 0 {
        notes.push(Note::Ties { points: findings.ties });
    }
    Ok(notes)
}

/// Counting, unlike stopping at the first fall, vectorises.
fn rises(times: &[f64]) -> bool {
    times.iter().zip(&times[1..]).filter(|(from, to)| from >= to).count() == 0
}

/// The file's rows, path by path.
fn grouped_rows(rows: &mut Rows, offsets: &[usize]) -> Vec<u32> {
    let mut order = Vec::new();
    reserve(&mut order, rows.points());
    order.resize(rows.points(), 0);
    let mut next = offsets.to_vec();
    let mut row = 0;
    for run in std::mem::take(&mut rows.runs) {
        for _ in 0..run.points {
            order[next[run.path as usize]] = row;
            next[run.path as usize] += 1;
            row += 1;
        }
    }
    order
}

fn sort_by_time(times: &mut [f64], rows: &mut [u32]) {
    let mut points: Vec<(f64, u32)> = times.iter().copied().zip(rows.iter().copied()).collect();
    if times.is_sorted_by(|a, b| a >= b) {
        points.reverse();
    }
    // Adding zero makes -0 equal to 0.
    points.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    for (index, (time, row)) in points.into_iter().enumerate() {
        times[index] = time;
        rows[index] = row;
    }
}

/// One channel at a time needs the least spare memory.
fn gather_values(rows: &mut Rows, order: &[u32]) {
    let channels = rows.channels;
    let mut column = Vec::new();
    reserve(&mut column, order.len());
    for channel in 0..channels {
        column.extend(order.iter().map(|&row| rows.values[row as usize * channels + channel]));
        for (out, value) in
            rows.values[channel..].iter_mut().step_by(channels).zip(column.drain(..))
        {
            *out = value;
        }
    }
}
