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
    fn count_rows(&self) -> bool {
        let counts_from = |first: usize| {
            self.texts.iter().zip(first..).all(|(text, number)| text.parse() == Ok(number))
        };
        counts_from(0) || counts_from(1)
    }

    /// For each path, its row. Without `are_given`, the `ids` are only the paths' numbers.
    pub fn rows_of(&self, ids: &[String], are_given: bool) -> Result<Vec<usize>, Problem> {
        let rows: HashMap<&str, usize> = self.texts.iter().map(|text| key(text)).zip(0..).collect();
        let by_id: Vec<Option<usize>> = ids.iter().map(|id| rows.get(key(id)).copied()).collect();
        let found: Vec<usize> = by_id.iter().flatten().copied().collect();
        let in_order: Vec<usize> = (0..ids.len()).collect();

        let may_be_in_order = !self.is_named && self.texts.len() == ids.len();
        let are_row_numbers = !are_given || self.count_rows();
        let Some(unmatched) = by_id.iter().position(Option::is_none) else {
            let is_in_doubt = may_be_in_order && are_row_numbers && found != in_order;
            return if is_in_doubt { Err(Problem::Pairing) } else { Ok(found) };
        };
        if may_be_in_order && (are_row_numbers || found.is_empty()) {
            return Ok(in_order);
        }
        let example = self.texts.first().cloned().unwrap_or_default();
        Err(Problem::Unmatched { id: ids[unmatched].clone(), example })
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
    Ok(Labels { texts: &texts, is_named }.rows_of(ids, true)?)
}
