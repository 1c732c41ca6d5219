//! Whether a row is a point or a path, and which columns hold its values.

use std::collections::HashSet;

use roughfit_path::find_name;

use super::roles::{Roles, position};
use super::times;
use crate::cell::{Cell, Kind};
use crate::error::{Error, Problem, Question};
use crate::options::{Decimal, Layout, Options, Pick, Purpose};
use crate::reading::Note;
use crate::table::Head;
use crate::time::TimeFormat;

/// So many numbered columns, such as `x1` and `x2`, are channels. More might be points.
const FEW_COLUMNS: usize = 3;

/// The columns that hold a table's values.
pub(super) struct ValueColumns {
    pub layout: Layout,
    /// The channels of a long table, or the points of a wide one, in order.
    pub columns: Vec<usize>,
    /// Unnamed columns that are left out because they seem to be empty.
    pub empty: Vec<usize>,
    /// The channels' names, if they have any.
    pub names: Option<Vec<String>>,
    /// The times that a wide table's header gives.
    pub stamps: Option<Stamps>,
}

pub(super) struct Stamps {
    pub times: Vec<f64>,
    pub format: TimeFormat,
}

impl ValueColumns {
    pub fn find(
        head: &Head,
        roles: &mut Roles,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        let layout = match options.layout {
            Some(layout) => layout,
            None => sniff_layout(head, roles, options)?,
        };
        let values = match layout {
            Layout::Long => Self::long(head, roles, options)?,
            Layout::Wide => Self::wide(head, roles, options, notes)?,
        };
        if values.columns.is_empty() {
            return Err(Problem::NoChannels.into());
        }
        Ok(values)
    }

    fn long(head: &Head, roles: &mut Roles, options: &Options) -> Result<Self, Error> {
        roles.use_indices(head, options)?;
        let header = head.names();
        let mut seen = HashSet::new();
        for (column, name) in header.iter().enumerate() {
            if !name.is_empty() && !seen.insert(name) && !head.columns[column].is_index {
                return Err(
                    Error::from(Problem::Repeated { name: name.clone() }).in_column(column, "")
                );
            }
        }
        let rest = value_columns(head, roles);
        // An unnamed column answers to its position, with or without an `x` before it.
        let name_of = |column: usize| match header[column].as_str() {
            "" => format!("x{}", column + 1),
            name => name.to_owned(),
        };
        let names: Vec<String> = (0..header.len()).map(name_of).collect();
        let mut found = Self {
            layout: Layout::Long,
            columns: rest,
            empty: Vec::new(),
            names: None,
            stamps: None,
        };
        let Some(wanted) = wanted_channels(&names, &found.columns, options) else {
            let is_unused =
                |column: &usize| roles.is_value(*column) && !head.columns[*column].is_filled();
            found.empty = (0..header.len()).filter(is_unused).collect();
            if head.is_named() {
                found.names = Some(found.columns.iter().copied().map(name_of).collect());
            }
            return Ok(found);
        };
        // As many names as there are unnamed columns name them.
        let are_positions = wanted.iter().all(|name| name.parse::<usize>().is_ok());
        if !head.is_named() && wanted.len() == found.columns.len() && !are_positions {
            found.names = options.channels.clone();
            return Ok(found);
        }
        found.columns =
            wanted.iter().map(|name| position(&names, name)).collect::<Result<_, _>>()?;
        found.names = Some(found.columns.iter().copied().map(name_of).collect());
        Ok(found)
    }

    fn wide(
        head: &Head,
        roles: &mut Roles,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Result<Self, Error> {
        if roles.id.is_none() && options.id == Pick::Sniffed {
            roles.id = roles.indices.last().copied();
        }
        if !head.is_named() {
            sniff_first_column(head, roles, options, notes);
        }
        // The last of the lags `t-2, t-1, t` is a point too.
        if !roles.is_time_given {
            let time = std::mem::take(&mut roles.time);
            let first =
                value_columns(head, roles).into_iter().find(|column| !time.contains(column));
            let name = |column: usize| head.columns[column].name.as_str();
            let is_point =
                |&column: &usize| first.is_some_and(|first| stem(name(first)) == name(column));
            roles.time = time.into_iter().filter(|column| !is_point(column)).collect();
        }
        let mut given = value_columns(head, roles);
        if !head.is_named()
            && let Some(&first) = given.first()
        {
            // Later paths may be longer than the first ones.
            given = (first..head.columns.len()).filter(|&column| roles.is_value(column)).collect();
        }
        roles.time.clear();
        roles.is_time_doubtful = false;

        let mut found = Self {
            layout: Layout::Wide,
            columns: given,
            empty: Vec::new(),
            names: options.channels.clone(),
            stamps: None,
        };
        if options.time != Pick::Absent {
            found.put_in_order(head, options, notes)?;
        }
        Ok(found)
    }

    /// Orders a wide table's points by the times or the numbers in its header.
    fn put_in_order(
        &mut self,
        head: &Head,
        options: &Options,
        notes: &mut Vec<Note>,
    ) -> Result<(), Error> {
        let names: Vec<&str> =
            self.columns.iter().map(|&column| head.columns[column].name.as_str()).collect();
        self.stamps = header_times(&names, options)?;
        let mut order = number_order(&names);
        if let Some(stamps) = &mut self.stamps {
            order = (0..names.len()).collect();
            order.sort_by(|&a, &b| stamps.times[a].total_cmp(&stamps.times[b]));
            stamps.times = order.iter().map(|&at| stamps.times[at]).collect();
        }
        if order.is_sorted() {
            return Ok(());
        }
        if let Some(restart) = restart(&names, &order) {
            let [from, to] = [restart - 1, restart].map(|at| names[at].to_owned());
            return Err(Question::ColumnOrder { from, to }.into());
        }
        notes.push(Note::ColumnsReordered);
        self.columns = order.iter().map(|&at| self.columns[at]).collect();
        Ok(())
    }
}

/// The channels that are asked for by name, if any are. `rest` are the columns without a role.
fn wanted_channels<'a>(
    names: &[String],
    rest: &[usize],
    options: &'a Options,
) -> Option<&'a [String]> {
    if let Some(channels) = &options.channels {
        return Some(channels);
    }
    let expected = options.expected.as_ref()?;
    // Without real names on one side, only positions can match.
    let is_counted =
        rest.iter().zip(0..).all(|(&column, number)| names[column].parse() == Ok(number));
    let are_there = expected.channels.iter().all(|name| find_name(names, name).is_some());
    if are_there || (expected.are_named && !is_counted) { Some(&expected.channels) } else { None }
}

/// The columns without a role, but for those with neither a name nor a value.
fn value_columns(head: &Head, roles: &Roles) -> Vec<usize> {
    (0..head.columns.len())
        .filter(|&column| roles.is_value(column) && head.columns[column].is_filled())
        .collect()
}

/// A name without the number or the date that it ends in.
fn stem(name: &str) -> &str {
    name.trim_end_matches(|c: char| c.is_ascii_digit() || "./-: ".contains(c))
}

fn sniff_layout(head: &Head, roles: &Roles, options: &Options) -> Result<Layout, Problem> {
    let values = value_columns(head, roles);
    let name = |column: usize| head.columns[column].name.as_str();
    let has_repeated_ids = roles.id.is_some_and(|id| head.columns[id].has_repeats());
    let has_levels =
        matches!(roles.indices[..], [outer, _, ..] if head.columns[outer].has_repeats());
    if values.len() < 2 || has_repeated_ids || has_levels || options.purpose == Purpose::Forecast {
        return Ok(Layout::Long);
    }
    let is_date = |&column: &usize| Kind::of_text(name(column)) == Kind::Date;
    let is_numbered = values.iter().all(|&column| stem(name(column)) == stem(name(values[0])))
        || values.iter().all(is_date);
    let is_few = values.len() <= FEW_COLUMNS && !stem(name(values[0])).is_empty();
    if !roles.time.is_empty() {
        // Numbered columns beside a row's own id and year are likelier to be points.
        let is_in_doubt = roles.is_time_doubtful && roles.id.is_some() && is_numbered && !is_few;
        return if is_in_doubt { Err(Question::Layout.into()) } else { Ok(Layout::Long) };
    }

    // Channels that are asked for by name are columns.
    let names = head.names();
    let are_columns =
        |channels: &[String]| channels.iter().all(|name| position(&names, name).is_ok());
    if options.channels.as_deref().is_some_and(are_columns) {
        return Ok(Layout::Long);
    }
    if let Some(expected) = &options.expected {
        let is_named_column = expected.are_named && are_columns(&expected.channels);
        if expected.channels.len() > 1 || is_named_column {
            return Ok(Layout::Long);
        }
        // Several columns can give one unnamed channel only as its points.
        if !expected.are_named && is_numbered {
            return Ok(Layout::Wide);
        }
    }

    let has_a_key_for_each_row = roles.id.is_some() || roles.target.is_some();
    if is_numbered && has_a_key_for_each_row {
        return Ok(Layout::Wide);
    }
    if !has_a_key_for_each_row && (is_few || !is_numbered) {
        return Ok(Layout::Long);
    }
    options.usual_layout.ok_or(Question::Layout.into())
}

/// In a wide table without a header, a first column that is unlike the others is not a point.
/// Names that never repeat are ids. Other names, or whole numbers beside fractions, are classes.
fn sniff_first_column(head: &Head, roles: &mut Roles, options: &Options, notes: &mut Vec<Note>) {
    let Some((first, others)) = head.columns.split_first() else { return };
    if !roles.is_value(0) {
        return;
    }
    let is_text = first.kind() == Kind::Text;
    let is_code = first.is_whole()
        && first.distinct() > 1
        && others.first().is_some_and(|next| !next.is_whole());
    let may_be_target = roles.target.is_none() && options.target == Pick::Sniffed;
    if is_text && !first.has_repeats() && options.id == Pick::Sniffed && roles.id.is_none() {
        roles.id = Some(0);
    } else if (is_text || is_code) && may_be_target {
        roles.target = Some(0);
        notes.push(Note::ClassColumn);
    }
}

/// The times that the names of a wide table's columns give, if they are all numbers or all dates.
fn header_times(names: &[&str], options: &Options) -> Result<Option<Stamps>, Error> {
    let cells: Vec<Cell<'_>> = names.iter().map(|name| Cell::Text(name.as_bytes())).collect();
    if cells.is_empty() || !cells.iter().all(|cell| Kind::VALUES.contains(&cell.kind())) {
        return Ok(None);
    }
    let format = times::of_cells(&cells, options.dates)?;
    let has_commas = names.iter().any(|name| name.contains(','));
    let decimal =
        options.decimal.unwrap_or(if has_commas { Decimal::Comma } else { Decimal::Point });
    let times = cells.iter().map(|&cell| format.read(cell, decimal)).collect::<Result<_, _>>()?;
    Ok(Some(Stamps { times, format }))
}

/// The order of a wide table's columns, as their positions: that of their numbers, if they are
/// named as `t1, t10, t2`, and otherwise as they stand. Lags that count down, as `lag2, lag1`
/// or `t-2, t-1`, are in order already, and so are numbers that wrap around.
///
/// ```
/// assert_eq!(roughfit_io::point_order(&["t1", "t10", "t2"]), [0, 2, 1]);
/// assert_eq!(roughfit_io::point_order(&["lag2", "lag1"]), [0, 1]);
/// ```
pub fn point_order(names: &[&str]) -> Vec<usize> {
    let order = number_order(names);
    if restart(names, &order).is_some() { (0..names.len()).collect() } else { order }
}

/// Where the columns start again, if they may wrap around as `m11, m12, m1, m2` or `23:00, 00:00`
/// do. `order` sorts them. Names in the order of the alphabet were sorted so, and do not wrap.
fn restart(names: &[&str], order: &[usize]) -> Option<usize> {
    let first = *order.first()?;
    let is_rotated = order.iter().copied().eq((first..names.len()).chain(0..first));
    if first > 0 && is_rotated && !names.is_sorted() { Some(first) } else { None }
}

fn number_order(names: &[&str]) -> Vec<usize> {
    let prefix = |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let mut order: Vec<usize> = (0..names.len()).collect();
    let Some(shared) = names.first().map(|first| &first[..prefix(first)]) else { return order };
    let number = |name: &&str| name.strip_prefix(shared)?.parse::<u64>().ok();
    let Some(numbers) = names.iter().map(number).collect::<Option<Vec<_>>>() else { return order };
    let may_count_back = shared.ends_with('-') || shared.to_lowercase().contains("lag");
    if !(may_count_back && numbers.is_sorted_by(|a, b| a > b)) {
        order.sort_by_key(|&column| numbers[column]);
    }
    order
}
