//! Targets in a file of their own: by id, or in the order of the paths.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use roughfit_path::{Targets, Task};

use crate::assemble;
use crate::cell::Kind;
use crate::error::{Error, Problem, Question};
use crate::formats::npy::Stored;
use crate::options::{Options, Pick};
use crate::sniff::decimal;
use crate::sniff::names::{self, Hint};
use crate::sniff::roles::{indices, only, position};
use crate::table::{Head, Table};

/// A vector of targets, in order.
pub(crate) fn of_array(stored: Stored, ids: &[String]) -> Result<Targets, Error> {
    let values = stored.array.values.into_owned();
    check_count(ids, values.len())?;
    if stored.is_boolean {
        return Ok(Targets::of_classes(
            values.iter().map(|&value| if value == 0.0 { "False" } else { "True" }),
        ));
    }
    Ok(Targets::of_values(values))
}

fn check_count(ids: &[String], found: usize) -> Result<(), Problem> {
    if found == ids.len() {
        Ok(())
    } else {
        Err(Problem::Count { what: "targets", expected: ids.len(), found })
    }
}

pub(crate) fn of_table(
    table: &dyn Table,
    ids: &[String],
    options: &Options,
) -> Result<Targets, Error> {
    let head = table.head();
    let (id, target) = find_columns(head, options)?;
    let mut rows = Vec::new();
    let mut failure = None;
    table.scan(&mut |cells| {
        let text = |column: usize| {
            cells.get(column).map_or(Ok(String::new()), |cell| Ok(cell.text()?.into_owned()))
        };
        match id
            .map(text)
            .transpose()
            .and_then(|id| Ok(Row { id: id.unwrap_or_default(), target: text(target)? }))
        {
            Ok(row) => rows.push(row),
            Err(problem) => failure = Some::<Problem>(problem),
        }
        ControlFlow::Continue(())
    })?;
    if let Some(problem) = failure {
        return Err(problem.into());
    }

    // In text, a first row of names could as well be data.
    let is_text = head.dialect.separator.is_some();
    let first = Row {
        id: id.map(|id| head.columns[id].name.clone()).unwrap_or_default(),
        target: head.columns[target].name.clone(),
    };
    let texts = match id {
        Some(id) if !is_row_counter(head, id, &rows, ids) => {
            if is_text && ids.contains(&first.id) {
                rows.push(first);
            }
            by_id(rows, ids)?
        }
        _ => {
            let mut texts: Vec<String> = rows.into_iter().map(|row| row.target).collect();
            while texts.len() > ids.len() && texts.last().is_some_and(String::is_empty) {
                texts.pop();
            }
            if is_text && id.is_none() && !first.target.is_empty() {
                settle_first_line(first.target, &mut texts, ids.len())?;
            }
            check_count(ids, texts.len())?;
            texts
        }
    };
    let task = head.columns[target].is_categorical.then_some(Task::Classification);
    Ok(assemble::targets(texts, decimal::find(table, &[target], options)?, task))
}

struct Row {
    id: String,
    target: String,
}

/// The id's column, if there is one, and the target's.
fn find_columns(head: &Head, options: &Options) -> Result<(Option<usize>, usize), Problem> {
    let names = head.names();
    let is_filled = |&column: &usize| {
        !names[column].is_empty() || head.columns[column].cells().next().is_some()
    };
    let columns: Vec<usize> = (0..names.len()).filter(is_filled).collect();
    // The id's position is that in the file of paths, so only a name carries over.
    let given_id = options.id.typed().and_then(|name| roughfit_path::find_name(&names, name));
    let named =
        |hint: Hint| columns.iter().copied().find(|&column| names::id(&names[column]) == hint);
    let index = indices(head).last().copied();
    let is_pair = columns.len() == 2;
    let id = given_id
        .or(named(Hint::Strong))
        .or(named(Hint::Weak))
        .or(index)
        .or(is_pair.then(|| columns[0]));
    let id = id.filter(|&id| columns.len() > 1 || names::id(&names[id]) == Hint::Strong);
    if let Pick::Named(name) = &options.target
        && (head.is_named() || columns.len() > 1)
    {
        return Ok((id, position(&names, name)?));
    }
    let labels = indices(head);
    let mut others: Vec<usize> =
        columns.into_iter().filter(|&own| Some(own) != id && !labels.contains(&own)).collect();
    let remembered = options.expected.as_ref().and_then(|own| own.columns.target.as_deref());
    let is_named = |&column: &usize| {
        names::is_target(&names[column]) || Some(names[column].as_str()) == remembered
    };
    if others.iter().any(is_named) {
        others.retain(is_named);
    }
    let target = only(head, &others, |first, second| Question::Target { first, second })?;
    Ok((id, target.ok_or(Problem::Missing { what: "column of targets" })?))
}

/// Whether the ids are only pandas' or R's row numbers, and not those of the paths.
fn is_row_counter(head: &Head, column: usize, rows: &[Row], ids: &[String]) -> bool {
    let counts_from =
        |first: usize| rows.iter().zip(first..).all(|(row, number)| row.id == number.to_string());
    let own: HashSet<&String> = rows.iter().map(|row| &row.id).collect();
    let is_unnamed = names::is_leading_index(&head.columns[column].name)
        || names::is_stored_index(&head.columns[column].name);
    is_unnamed
        && indices(head).contains(&column)
        && (counts_from(0) || counts_from(1))
        && rows.len() == ids.len()
        && !ids.iter().all(|id| own.contains(id))
}

/// Each path's target, or an empty text if it has none.
fn by_id(rows: Vec<Row>, ids: &[String]) -> Result<Vec<String>, Problem> {
    let mut targets = HashMap::new();
    for Row { id, target } in rows {
        if let Some(first) =
            targets.insert(id.clone(), target.clone()).filter(|first| *first != target)
        {
            return Err(Problem::TwoTargets { id, first, second: target });
        }
    }
    Ok(ids.iter().map(|id| targets.remove(id).unwrap_or_default()).collect())
}

/// Puts the first line of a single column before the `others`, if it is a target and not a name.
/// It is one if it is like them: a class that recurs, or a number among numbers. pandas names an
/// unnamed column `0`, so there the count decides.
fn settle_first_line(
    first: String,
    others: &mut Vec<String>,
    expected: usize,
) -> Result<(), Problem> {
    let is_number = |text: &String| Kind::of_text(text) == Kind::Number;
    let is_target = match first.as_str() {
        "0" => others.len() < expected && others.iter().all(|text| text.parse::<i64>().is_ok()),
        _ if is_number(&first) => others.iter().any(is_number),
        _ => others.contains(&first) && !(names::is_target(&first) && others.len() == expected),
    };
    if is_target {
        others.insert(0, first);
    } else if others.len() != expected {
        return Err(Problem::TargetCount { expected, found: others.len(), header: first });
    }
    Ok(())
}
