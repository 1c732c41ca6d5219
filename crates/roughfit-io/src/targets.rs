//! Targets in a file of their own: by id, or in the order of the paths.

use std::collections::HashMap;
use std::ops::ControlFlow;

use roughfit_path::{Targets, Task, find_name};

use crate::assemble;
use crate::cell::{Cell, Kind};
use crate::error::{Error, Problem, Question};
use crate::formats::npy::Stored;
use crate::options::{Options, Pick};
use crate::pairing::Labels;
use crate::reading::Reading;
use crate::sniff::decimal;
use crate::sniff::names::{self, Hint};
use crate::sniff::roles::{indices, only, position};
use crate::table::{Head, Table};

/// A vector of targets, in order.
pub(crate) fn of_array(stored: Stored, paths: usize) -> Result<Targets, Error> {
    let axes = stored.array.shape.iter().filter(|&&length| length > 1).count();
    if axes > 1 {
        return Err(Problem::Count { what: "axis of targets", expected: 1, found: axes }.into());
    }
    let values = stored.array.values.into_owned();
    check_count(paths, values.len())?;
    if stored.is_boolean {
        let label = |&value: &f64| if value == 0.0 { "False" } else { "True" };
        return Ok(Targets::of_classes(values.iter().map(label)));
    }
    Ok(Targets::of_values(values))
}

fn check_count(expected: usize, found: usize) -> Result<(), Problem> {
    if found == expected {
        Ok(())
    } else {
        Err(Problem::Count { what: "targets", expected, found })
    }
}

/// The targets of the `paths` that were read.
pub(crate) fn of_table(
    table: &dyn Table,
    paths: &Reading,
    options: &Options,
) -> Result<Targets, Error> {
    let head = table.head();
    let id = id_column(head, &paths.dialect.id);
    let target = target_column(head, id, options)?;
    let texts = column_texts(table, target)?;
    let texts = match id {
        Some(id) => {
            let labels = column_texts(table, id)?;
            by_id(head, Pairs { id, target, labels, texts }, paths)?
        }
        None => in_order(head, target, texts, paths.series.len())?,
    };
    let task = if head.columns[target].is_categorical { Some(Task::Classification) } else { None };
    Ok(assemble::targets(texts, decimal::find(table, &[target], options)?, task))
}

fn column_texts(table: &dyn Table, column: usize) -> Result<Vec<String>, Error> {
    let mut texts = Vec::new();
    table.scan(&mut |cells| {
        let cell = cells.get(column).copied().unwrap_or(Cell::Text(b""));
        texts.push(cell.text().map(|text| text.into_owned()));
        ControlFlow::Continue(())
    })?;
    Ok(texts.into_iter().collect::<Result<_, _>>()?)
}

/// The columns that have a name or a value.
fn filled_columns(head: &Head) -> Vec<usize> {
    (0..head.columns.len()).filter(|&column| head.columns[column].is_filled()).collect()
}

/// `of_paths` is the id's column in the file of paths. Only its name carries over.
fn id_column(head: &Head, of_paths: &Pick) -> Option<usize> {
    let names = head.names();
    let columns = filled_columns(head);
    let named =
        |hint: Hint| columns.iter().copied().find(|&column| names::id(&names[column]) == hint);
    if let [_] = columns[..] {
        return named(Hint::Strong);
    }
    if let Pick::Named(name) = of_paths
        && let Some(column) = find_name(&names, name)
    {
        return Some(column);
    }
    if let Some(column) = named(Hint::Strong).or(named(Hint::Weak)) {
        return Some(column);
    }
    match (indices(head).last(), &columns[..]) {
        (Some(&index), _) | (None, &[index, _]) => Some(index),
        (None, _) => None,
    }
}

fn target_column(head: &Head, id: Option<usize>, options: &Options) -> Result<usize, Problem> {
    let names = head.names();
    let mut others = filled_columns(head);
    if let Pick::Named(name) = &options.target
        && (head.is_named() || others.len() > 1)
    {
        return position(&names, name);
    }
    let labels = indices(head);
    others.retain(|column| Some(*column) != id && !labels.contains(column));
    let remembered = options.expected.as_ref().and_then(|model| model.columns.target.as_deref());
    let is_named = |&column: &usize| {
        names::is_target(&names[column]) || Some(names[column].as_str()) == remembered
    };
    if others.iter().any(is_named) {
        others.retain(is_named);
    }
    let target = only(head, &others, |first, second| Question::Target { first, second })?;
    target.ok_or(Problem::NoTargetColumn)
}

/// Whether the table is text, in which a first row of names could as well be data.
fn is_text(head: &Head) -> bool {
    head.dialect.separator.is_some()
}

/// The columns of ids and of targets, and their cells.
struct Pairs {
    id: usize,
    target: usize,
    labels: Vec<String>,
    texts: Vec<String>,
}

fn by_id(head: &Head, pairs: Pairs, paths: &Reading) -> Result<Vec<String>, Problem> {
    let ids = paths.series.ids();
    let name = &head.columns[pairs.id].name;
    let mut rows: Vec<(String, String)> = pairs.labels.into_iter().zip(pairs.texts).collect();
    rows.retain(|(label, text)| !label.is_empty() || !text.is_empty());
    if is_text(head) && ids.contains(name) {
        rows.insert(0, (name.clone(), head.columns[pairs.target].name.clone()));
    }
    let mut seen = HashMap::new();
    for (label, text) in &rows {
        if let Some(first) = seen.insert(label, text).filter(|&first| first != text) {
            let [id, first, second] = [label, first, text].map(String::clone);
            return Err(Problem::TwoTargets { id, first, second });
        }
    }
    let (labels, texts): (Vec<String>, Vec<String>) = rows.into_iter().unzip();
    let is_unnamed_index = indices(head).contains(&pairs.id)
        && (names::is_leading_index(name) || names::is_stored_index(name));
    let rows = Labels { texts: &labels, is_named: !is_unnamed_index }.rows_of(&ids)?;
    Ok(rows.into_iter().map(|row| texts[row].clone()).collect())
}

fn in_order(
    head: &Head,
    target: usize,
    mut texts: Vec<String>,
    paths: usize,
) -> Result<Vec<String>, Problem> {
    while texts.len() > paths && texts.last().is_some_and(String::is_empty) {
        texts.pop();
    }
    let name = &head.columns[target].name;
    if is_text(head) && !name.is_empty() {
        settle_first_line(name.clone(), &mut texts, paths)?;
    }
    check_count(paths, texts.len())?;
    Ok(texts)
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
