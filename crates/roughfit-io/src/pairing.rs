//! Which row of labelled targets belongs to which path.

use std::collections::HashMap;

use crate::column::Column;
use crate::error::{Error, Problem};

/// The labels of the targets' rows.
pub(crate) struct Labels<'a> {
    pub texts: &'a [String],
    /// Labels without a name may be only the row numbers of pandas or R.
    pub is_named: bool,
}

/// `7.0` is the id `7`, which pandas turned into a float.
fn key(id: &str) -> &str {
    id.strip_suffix(".0").filter(|whole| whole.parse::<i64>().is_ok()).unwrap_or(id)
}

impl Labels<'_> {
    /// The largest label, if they have no name and all are whole numbers.
    fn last_row_number(&self) -> Option<usize> {
        let numbers: Option<Vec<usize>> = self.texts.iter().map(|text| text.parse().ok()).collect();
        if self.is_named { None } else { numbers?.into_iter().max() }
    }

    /// For each path, its row.
    pub fn rows_of(&self, ids: &[String]) -> Result<Vec<usize>, Problem> {
        let rows: HashMap<&str, usize> = self.texts.iter().map(|text| key(text)).zip(0..).collect();
        let by_id: Vec<Option<usize>> = ids.iter().map(|id| rows.get(key(id)).copied()).collect();
        let found: Vec<usize> = by_id.iter().flatten().copied().collect();
        let unmatched = by_id.iter().position(Option::is_none);
        let in_order: Vec<usize> = (0..ids.len()).collect();
        let is_as_many = self.texts.len() == ids.len();

        if let Some(last) = self.last_row_number() {
            if !is_as_many {
                return Err(Problem::RowNumbers { paths: ids.len(), rows: self.texts.len() });
            }
            if unmatched.is_some() {
                return Ok(in_order);
            }
            // Ids that count from 0 or 1 are the same set as any table's row numbers.
            let is_in_doubt = last <= ids.len() && found != in_order;
            return if is_in_doubt { Err(Problem::Pairing) } else { Ok(found) };
        }
        match unmatched {
            None => Ok(found),
            Some(_) if !self.is_named && is_as_many && found.is_empty() => Ok(in_order),
            Some(path) => {
                let example = self.texts.first().cloned().unwrap_or_default();
                Err(Problem::Unmatched { id: ids[path].clone(), example })
            }
        }
    }
}

/// For each of the paths' `ids`, the row of targets that has it among these `labels`.
///
/// Labels without a name that are not the ids are row numbers, and the targets are then in order.
/// Where they could be either, that is an error.
///
/// ```
/// use roughfit_io::{Column, Values};
///
/// let labels = Column::new("patient", Values::Numbers(vec![7.0, 9.0]));
/// assert_eq!(roughfit_io::pair_rows(&labels, &["9".into(), "7".into()])?, [1, 0]);
/// # Ok::<(), roughfit_io::Error>(())
/// ```
pub fn pair_rows(labels: &Column, ids: &[String]) -> Result<Vec<usize>, Error> {
    let mut texts = Vec::new();
    for row in 0..labels.values.len() {
        texts.push(labels.values.cell(row).text()?.into_owned());
    }
    let is_named = labels.names.iter().any(|name| !name.is_empty());
    Ok(Labels { texts: &texts, is_named }.rows_of(ids)?)
}
