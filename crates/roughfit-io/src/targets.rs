//! Targets in a file of their own.

use std::collections::HashMap;

use std::path::Path;

use crate::columns::{ID_NAMES, TARGET_NAMES, find};
use crate::delimited::read_text;
use crate::dialect::{Dialect, first_rows};
use crate::{Dataset, Error, Format, Options, Problem, Targets};

/// As [`read`](crate::read), and looks for targets: in the file itself or, if given, in a second.
///
/// That one is a table with an id column and a target column, or holds the targets in order, as a
/// single column or a `.npy` vector.
pub fn read_with_targets(
    file: &Path,
    second: Option<&Path>,
    options: &Options,
) -> Result<Dataset, Error> {
    let Some(second) = second else {
        return crate::read(file, &Options { find_target: true, ..options.clone() });
    };
    let dataset =
        crate::read(file, &Options { target: None, find_target: false, ..options.clone() })?;
    Ok(Dataset { targets: Some(read_targets(second, &dataset.ids, options)?), ..dataset })
}

fn read_targets(file: &Path, ids: &[String], options: &Options) -> Result<Targets, Error> {
    let targets = || {
        let (labels, decimal) = match Format::of(file) {
            Format::Npy => (crate::npy::array(file)?.0.iter().map(f64::to_string).collect(), None),
            _ => from_table(file, ids, options)?,
        };
        if labels.len() != ids.len() {
            return Err(Problem::Count {
                what: "targets",
                expected: ids.len(),
                found: labels.len(),
            }
            .into());
        }
        Ok(Targets::new(labels, ids, decimal, None)?)
    };
    targets().map_err(|error: Error| error.in_file(file))
}

fn from_table(
    file: &Path,
    ids: &[String],
    options: &Options,
) -> Result<(Vec<String>, Option<crate::Decimal>), Error> {
    let text = read_text(file)?.into_bytes();
    let Dialect { separator, decimal, header, start, .. } = Dialect::find(&text, options)?;
    let rows = |text| first_rows(text, separator, usize::MAX).into_iter().map(|(row, _)| row);
    if header.len() == 1 && !find(&header, (&None, &options.id), &ID_NAMES)?.is_empty() {
        return Err(Problem::Missing { what: "column of targets" }.into());
    } else if header.len() == 1 {
        // A first name could be a header or a class; the count tells.
        let mut labels: Vec<String> = rows(&text).map(|mut row| row.swap_remove(0)).collect();
        let skipped = if labels.len() == ids.len() { 0 } else { rows(&text[..start]).count() };
        return Ok((labels.split_off(skipped), decimal));
    }
    let id = find(&header, (&options.id, &options.hints[0]), &ID_NAMES)?
        .first()
        .copied()
        .or((header.len() == 2).then_some(0));
    let id = id.ok_or(Problem::Missing { what: "id column" })?;
    let others: Vec<usize> = (0..header.len())
        .filter(|&column| column != id && (header.len() == 2 || !header[column].is_empty()))
        .collect();
    let column = match (
        &find(&header, (&options.target, &options.hints[2]), &TARGET_NAMES)?[..],
        &others[..],
    ) {
        (&[column], _) | (_, &[column]) => column,
        _ => {
            return Err(Problem::Ambiguous {
                question: "several columns could be the target".to_owned(),
                option: "--target",
            }
            .into());
        }
    };
    let mut by_id = HashMap::new();
    for row in rows(&text[start..]) {
        let [id, target] = [id, column].map(|column| row.get(column).cloned().unwrap_or_default());
        if let Some(first) =
            by_id.insert(id.clone(), target.clone()).filter(|first| *first != target)
        {
            return Err(Problem::TwoTargets { id, first, second: target }.into());
        }
    }
    Ok((ids.iter().map(|id| by_id.remove(id).unwrap_or_default()).collect(), decimal))
}
