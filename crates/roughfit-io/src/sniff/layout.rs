//! Whether a row is a point or a path, and which columns hold its values.

use std::collections::HashSet;

use super::roles::{Roles, position};
use super::times;
use crate::cell::{Cell, Kind};
use crate::error::{Error, Problem, Question};
use crate::options::{Decimal, Layout, Options, Pick};
use crate::reading::Note;
use crate::table::{Head, Heading};
use crate::time::TimeFormat;

/// So many numbered columns, such as `x1` and `x2`, are channels. More might be points.
const FEW_COLUMNS: usize = 3;

/// The columns that hold a table's values.
pub(super) struct Values {
    pub layout: Layout,
    /// The channels of a long table, or the points of a wide one, in order.
    pub columns: Vec<usize>,
    /// The channels' names, if they have any.
    pub names: Option<Vec<String>>,
    /// The times that a wide table's header gives.
    pub stamps: Option<Stamps>,
}

pub(super) struct Stamps {
    pub times: Vec<f64>,
    pub format: TimeFormat,
}

impl Values {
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
        // Columns that are only numbered from 0 have no names that a model could look for.
        let is_counted =
            rest.iter().zip(0..).all(|(&own, number)| header[own].parse() == Ok(number));
        let expected = options.expected.as_ref().filter(|_| !is_counted);
        let wanted = options.channels.as_ref().or(expected.map(|own| &own.channels));
        // An unnamed column answers to its position, with or without an `x` before it.
        let name_of = |&column: &usize| match header[column].as_str() {
            "" => format!("x{}", column + 1),
            name => name.to_owned(),
        };
        let names: Vec<String> = (0..header.len()).map(|column| name_of(&column)).collect();
        let is_number = |name: &String| name.parse::<usize>().is_ok();
        let columns: Vec<usize> = match wanted {
            None if head.is_named() => rest,
            Some(wanted)
                if head.is_named()
                    || wanted.len() != rest.len()
                    || wanted.iter().all(is_number) =>
            {
                wanted.iter().map(|name| position(&names, name)).collect::<Result<_, _>>()?
            }
            // As many names as there are unnamed columns name them.
            _ => {
                return Ok(Self {
                    layout: Layout::Long,
                    columns: rest,
                    names: options.channels.clone(),
                    stamps: None,
                });
            }
        };
        let names = Some(columns.iter().map(name_of).collect());
        Ok(Self { layout: Layout::Long, columns, names, stamps: None })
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
        let given = value_columns(head, roles);
        roles.time.clear();
        roles.is_time_doubtful = false;

        let names: Vec<&str> =
            given.iter().map(|&column| head.columns[column].name.as_str()).collect();
        let stamps = header_times(&names, options)?;
        let mut order: Vec<usize> = (0..given.len()).collect();
        if let Some(stamps) = &stamps {
            order.sort_by(|&a, &b| stamps.times[a].total_cmp(&stamps.times[b]));
        } else {
            order = point_order(&names);
        }
        if !order.is_sorted() {
            notes.push(Note::ColumnsReordered);
        }
        let in_order =
            |own: Stamps| Stamps { times: order.iter().map(|&at| own.times[at]).collect(), ..own };
        Ok(Self {
            layout: Layout::Wide,
            columns: order.iter().map(|&at| given[at]).collect(),
            names: options.channels.clone(),
            stamps: stamps.filter(|_| options.time != Pick::Absent).map(in_order),
        })
    }
}

/// The columns without a role, but for those with neither a name nor a value.
fn value_columns(head: &Head, roles: &Roles) -> Vec<usize> {
    let is_filled = |own: &Heading| !own.name.is_empty() || own.cells().next().is_some();
    (0..head.columns.len())
        .filter(|&own| roles.is_value(own) && is_filled(&head.columns[own]))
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
    if values.len() < 2 || has_repeated_ids || roles.indices.len() > 1 {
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

    let names = head.names();
    let are_columns =
        |channels: &[String]| channels.iter().all(|own| position(&names, own).is_ok());
    let are_given = options.channels.as_deref().is_some_and(are_columns);
    // A model of a wide table calls its channel `x1`, which may be a point's name too.
    let are_expected = options
        .expected
        .as_ref()
        .is_some_and(|own| own.channels.len() > 1 || (are_columns(&own.channels) && !is_numbered));
    let is_labelled_by_row = roles.id.is_some() || roles.target.is_some();
    match (is_numbered, is_labelled_by_row) {
        _ if are_given || are_expected => Ok(Layout::Long),
        (true, true) => Ok(Layout::Wide),
        (true, false) if is_few => Ok(Layout::Long),
        (false, false) => Ok(Layout::Long),
        (true, false) | (false, true) => Err(Question::Layout.into()),
    }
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
/// or `t-2, t-1`, are in order already.
fn point_order(names: &[&str]) -> Vec<usize> {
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
