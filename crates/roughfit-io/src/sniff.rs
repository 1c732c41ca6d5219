//! From the top of a table to the reader of its rows.
//!
//! The steps are the same for text, Parquet and frames: what each column is for ([`roles`]), how
//! the table holds its paths ([`layout`]), and how it writes its times ([`times`]) and its numbers
//! ([`decimal`]).

pub(crate) mod decimal;
pub(crate) mod layout;
pub(crate) mod names;
pub(crate) mod roles;
pub(crate) mod times;

use roughfit_path::{Columns, Task};

use self::layout::ValueColumns;
use self::roles::Roles;
use crate::assemble::Description;
use crate::cell::Kind;
use crate::dialect::Dialect;
use crate::error::{Error, Problem};
use crate::options::{Layout, Options, Pick, Purpose};
use crate::order::Clock;
use crate::reader::{Reader, TimeColumn};
use crate::reading::Note;
use crate::table::{Head, Table};

/// All that is decided about a table before its rows are read.
pub(crate) struct Sniffed {
    pub reader: Reader,
    pub description: Description,
}

pub(crate) fn sniff(table: &dyn Table, options: &Options) -> Result<Sniffed, Error> {
    let head = table.head();
    let mut notes = head.notes.clone();
    let mut roles = Roles::find(head, options)?;
    let values = ValueColumns::find(head, &mut roles, options, &mut notes)?;

    let mut time = Vec::new();
    for &column in &roles.time {
        let format = times::of_column(table, column, options.dates);
        let format = format.map_err(|error| error.in_column(column, &head.columns[column].name))?;
        time.push(TimeColumn { column, format });
    }
    let wanted_target = if options.wants_targets() { roles.target } else { None };
    let mut numeric = values.columns.clone();
    numeric.extend(
        time.iter().filter(|part| part.format.kind == Kind::Number).map(|part| part.column),
    );
    numeric.extend(wanted_target);
    let decimal = decimal::find(table, &numeric, options)?;

    let format_of_stamps = values.stamps.as_ref().map(|stamps| stamps.format);
    let mut format = time.first().map(|part| part.format).or(format_of_stamps);
    if let (Some(format), [day, clock]) = (&mut format, &time[..]) {
        let is_day = day.format.kind == Kind::Date && !times::has_clock(&head.columns[day.column]);
        if !is_day || !matches!(clock.format.kind, Kind::Clock | Kind::Span) {
            return Err(Problem::TwoTimes.into());
        }
        format.is_local = true;
    }
    let label = |column: usize| roles::label(head, column);
    let time_name = roles.time.iter().map(|&column| label(column)).collect::<Vec<_>>().join(",");
    if roles.is_time_doubtful && !head.columns[roles.time[0]].is_index {
        notes.push(Note::TimeColumn { name: time_name.clone() });
    }
    if let Some(target) = roles.target
        && !options.wants_targets()
        && options.target == Pick::Sniffed
        && options.expected.is_none()
        && !head.columns[target].name.is_empty()
        && head.columns[target].kind() == Kind::Number
    {
        notes.push(Note::TargetLeftOut { name: label(target) });
    }

    let pick =
        |column: Option<usize>| column.map_or(Pick::Absent, |column| Pick::Named(label(column)));
    let dialect = Dialect {
        decimal: Some(decimal),
        dates: format.and_then(|format| format.order),
        layout: Some(values.layout),
        id: pick(roles.id),
        time: match values.layout {
            Layout::Long if roles.time.is_empty() => Pick::Absent,
            Layout::Long => Pick::Named(time_name.clone()),
            Layout::Wide => options.time.clone(),
        },
        target: pick(roles.target),
        channels: values.names.clone(),
        ..head.dialect.clone()
    };
    let is_id_sniffed = !roles.is_id_given && values.layout == Layout::Long;
    let is_categorical = roles.target.is_some_and(|column| head.columns[column].is_categorical);
    let description = Description {
        channels: values.names,
        columns: named_columns(head, &roles, options),
        clock: format.map(|format| Clock {
            format,
            name: time_name,
            is_confirmed: roles.is_time_given,
            is_doubtful: roles.is_time_doubtful,
        }),
        sniffed_id: if is_id_sniffed { roles.id.map(label) } else { None },
        task: if is_categorical { Some(Task::Classification) } else { None },
        dialect,
        notes,
    };
    let reader = Reader {
        names: head.names(),
        layout: values.layout,
        id: roles.id,
        time,
        target: wanted_target,
        values: values.columns,
        empty: values.empty,
        stamps: values.stamps.map(|stamps| stamps.times).unwrap_or_default(),
        decimal,
    };
    Ok(Sniffed { reader, description })
}

/// What a model should remember of this table: the columns that the user named, and the target,
/// which other tables might not give away.
fn named_columns(head: &Head, roles: &Roles, options: &Options) -> Columns {
    let remembered = |pick: &Pick, found: &[usize]| match pick {
        Pick::Named(_) if !found.is_empty() => {
            let labels: Vec<String> =
                found.iter().map(|&column| roles::label(head, column)).collect();
            Some(labels.join(","))
        }
        _ => pick.typed().map(str::to_owned),
    };
    let mut target = roles.target;
    if let (Purpose::Forecast, Pick::Named(name)) = (options.purpose, &options.target)
        && head.is_named()
    {
        target = roles::position(&head.names(), name).ok();
    }
    let mut columns = Columns::default();
    columns.id = remembered(&options.id, roles.id.as_slice());
    columns.time = remembered(&options.time, &roles.time);
    columns.target = target.map(|column| roles::label(head, column));
    columns
}
