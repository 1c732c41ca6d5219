//! From a file's rows to a series and its targets.

use roughfit_path::{Batch, Columns, Series, Targets, Task};

use crate::dialect::Dialect;
use crate::error::{Error, Problem, Question};
use crate::number;
use crate::options::{Decimal, Pick};
use crate::order::{Clock, put_in_order};
use crate::panel::refuse_panel;
use crate::reading::{Note, Reading};
use crate::rows::{Ids, Rows};
use crate::sniff::names::{self, Hint, is_summary, is_total};

/// The most points that a file may hold.
const MAX_POINTS: usize = u32::MAX as usize;
/// With more rows than this, each with its own id, the ids count rows and not paths.
const FEW_ROWS: usize = 20;
/// The same under a name such as `trade_id`.
const FEWER_ROWS: usize = 2;
/// Among names, only these mean that a target is missing: `none` or `NA` may be a class.
const MISSING_NAMES: [&str; 4] = ["?", "nan", "#n/a", "<na>"];

/// What is known of some rows, beside their points.
#[derive(Default)]
pub(crate) struct Description {
    /// None if the channels have no names.
    pub channels: Option<Vec<String>>,
    pub columns: Columns,
    pub clock: Option<Clock>,
    /// The name of a long table's id column, if the user did not name it.
    pub sniffed_id: Option<String>,
    /// What the file declares its targets to be.
    pub task: Option<Task>,
    pub dialect: Dialect,
    pub notes: Vec<Note>,
}

pub(crate) fn assemble(mut rows: Rows, description: Description) -> Result<Reading, Error> {
    let Description { channels, columns, clock, sniffed_id, task, dialect, mut notes } =
        description;
    if let rows @ 1.. = rows.drop_trailing_blanks() {
        notes.push(Note::EmptyLastRows { rows });
    }
    if rows.points() == 0 {
        return Err(Problem::Empty.into());
    }
    if rows.points() > MAX_POINTS {
        return Err(Problem::Count {
            what: "points at most",
            expected: MAX_POINTS,
            found: rows.points(),
        }
        .into());
    }
    if rows.kind_of_ids == Ids::Numbered {
        rows.ids = (0..rows.ids.len()).map(|number| number.to_string()).collect();
    }
    if let Some(name) = sniffed_id {
        notes.extend(check_sniffed_id(name, &rows)?);
    }
    let offsets = offsets(&rows)?;
    refuse_summaries(&rows, &offsets)?;
    notes.extend(put_in_order(&mut rows, &offsets, clock.as_ref())?);

    let paths = Batch::ragged(rows.values, offsets, rows.channels)?;
    let mut series = Series::new(paths).with_ids(rows.ids)?.with_columns(columns);
    if let Some(names) = channels {
        series = series.with_channels(names)?;
    }
    if let Some(clock) = clock {
        series = series.with_times(rows.times, clock.format.unit())?;
        if !clock.is_confirmed && dialect.id == Pick::Absent {
            refuse_panel(&series)?;
        }
    }
    let values = series.missing();
    if values > 0 {
        series.check_bounded()?;
        notes.push(Note::Missing { values });
    }
    let has_targets = rows.targets.iter().any(|target| !target.is_empty());
    let decimal = dialect.decimal.unwrap_or(Decimal::Point);
    let targets = if has_targets { Some(targets(rows.targets, decimal, task)) } else { None };
    Ok(Reading { series, targets, dialect, notes })
}

/// Holds a column that was taken for the id to what the rows show.
fn check_sniffed_id(name: String, rows: &Rows) -> Result<Option<Note>, Question> {
    let is_doubtful = names::id(&name) == Hint::Weak;
    let most_rows = if is_doubtful { FEWER_ROWS } else { FEW_ROWS };
    if rows.points() == rows.ids.len() && rows.points() > most_rows {
        return Err(Question::RowIds { name });
    }
    if !is_doubtful || rows.ids.len() == 1 {
        return Ok(None);
    }
    // So it is with the exchanges of one stream of ticks, but also with sensors that share a log.
    let is_interleaved = rows.runs.len() > rows.ids.len();
    if is_interleaved && !rows.times.is_empty() && rows.times.is_sorted_by(|a, b| a < b) {
        return Err(Question::IdOrChannel { name });
    }
    Ok(Some(Note::IdColumn { name }))
}

/// Targets as they were written. They have values if all are numbers or missing.
pub(crate) fn targets(mut texts: Vec<String>, decimal: Decimal, task: Option<Task>) -> Targets {
    let value = |text: &String| {
        if number::is_missing(text) { Some(f64::NAN) } else { number::parse(text, decimal) }
    };
    let values: Option<Vec<f64>> = texts.iter().map(value).collect();
    for text in &mut texts {
        let is_missing = match values {
            Some(_) => number::is_missing(text),
            None => MISSING_NAMES.iter().any(|word| text.eq_ignore_ascii_case(word)),
        };
        if is_missing {
            text.clear();
        }
    }
    let targets = Targets::of_texts(texts, values);
    match task {
        Some(task) => targets.declared(task),
        None => targets,
    }
}

/// How many points come before each path, and then how many there are in all.
fn offsets(rows: &Rows) -> Result<Vec<usize>, Problem> {
    let mut counts = vec![0; rows.ids.len()];
    for run in &rows.runs {
        counts[run.path as usize] += run.points as usize;
    }
    let mut offsets = vec![0];
    for (path, count) in counts.into_iter().enumerate() {
        if count == 0 {
            return Err(Problem::NoValues { id: rows.ids[path].clone() });
        }
        offsets.push(offsets[path] + count);
    }
    Ok(offsets)
}

/// Refuses a path of one row whose id, or whose class alone, calls it a total.
fn refuse_summaries(rows: &Rows, offsets: &[usize]) -> Result<(), Problem> {
    let is_one_row =
        |path: usize| rows.kind_of_ids != Ids::Repeated || offsets[path + 1] - offsets[path] == 1;
    let mut ids =
        rows.ids.iter().enumerate().filter(|&(path, _)| is_one_row(path)).map(|(_, id)| id);
    let last = rows.ids.len() - 1;
    let class = &rows.targets[last];
    let is_lone_total =
        is_one_row(last) && is_total(class) && !rows.targets[..last].contains(class);
    let is_word = |id: &&String| !id.ends_with(|c: char| c.is_ascii_digit());
    if let Some(id) = ids.find(|id| is_word(id) && is_summary(id)) {
        return Err(Problem::Summary { name: id.clone() });
    }
    if is_lone_total {
        return Err(Problem::Summary { name: class.clone() });
    }
    Ok(())
}
