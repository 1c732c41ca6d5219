//! Which mark stands before a table's decimals.
//!
//! The answer must not depend on where in the file the evidence lies, so if the first rows prove
//! nothing, the search goes on to the end.

use std::ops::ControlFlow;

use crate::cell::Cell;
use crate::error::{Error, Question, excerpt};
use crate::number::{Evidence, evidence};
use crate::options::{Decimal, Options, Separator};
use crate::table::Table;

/// The mark is the one that most of so many proofs in each column show.
const PROOFS: usize = 10;

/// What one column has shown.
#[derive(Clone, Default)]
struct Tally {
    points: usize,
    commas: usize,
    has_whole_numbers: bool,
    doubtful_comma: Option<String>,
    doubtful_point: Option<String>,
}

impl Tally {
    fn proofs(&self) -> usize {
        self.points + self.commas
    }

    fn add(&mut self, cell: Cell<'_>) {
        let Cell::Text(bytes) = cell else { return };
        if !bytes.contains(&b'.') && !bytes.contains(&b',') {
            self.has_whole_numbers |= bytes.last().is_some_and(u8::is_ascii_digit);
            return;
        }
        let text = String::from_utf8_lossy(bytes);
        match evidence(&text) {
            Evidence::Proof(Decimal::Point) => self.points += 1,
            Evidence::Proof(Decimal::Comma) => self.commas += 1,
            Evidence::Doubt(Decimal::Comma) => {
                self.doubtful_comma.get_or_insert_with(|| excerpt(&text));
            }
            // One that ends in a zero is the most telling; see `is_point_doubtful`.
            Evidence::Doubt(Decimal::Point)
                if self.doubtful_point.is_none() || text.ends_with('0') =>
            {
                self.doubtful_point = Some(excerpt(&text));
            }
            Evidence::Doubt(Decimal::Point) | Evidence::Whole | Evidence::Nothing => {}
        }
    }

    /// Beside `990`, the point in `1.250` may well group thousands: what writes no zeros after
    /// `990` would write none after `1.25`. With semicolons, any such point may.
    fn is_point_doubtful(&self, separator: Option<Separator>) -> bool {
        let Some(text) = &self.doubtful_point else { return false };
        if !self.has_whole_numbers {
            return false;
        }
        match separator {
            None | Some(Separator::Comma) => false,
            Some(Separator::Semicolon) => true,
            Some(Separator::Tab | Separator::Bar | Separator::Space | Separator::Absent) => {
                text.ends_with('0')
            }
        }
    }
}

/// The decimal mark of these columns.
pub(crate) fn find(
    table: &dyn Table,
    columns: &[usize],
    options: &Options,
) -> Result<Decimal, Error> {
    if let Some(decimal) = options.decimal {
        return Ok(decimal);
    }
    let head = table.head();
    let mut tallies = vec![Tally::default(); columns.len()];
    let mut has_text = false;
    for (tally, &column) in tallies.iter_mut().zip(columns) {
        for cell in head.columns[column].cells() {
            has_text |= matches!(cell, Cell::Text(_));
            tally.add(cell);
            if tally.proofs() >= PROOFS {
                break;
            }
        }
    }
    let separator = head.dialect.separator;
    let is_proved = |tallies: &[Tally]| tallies.iter().any(|tally| tally.proofs() > 0);
    if !is_proved(&tallies) && (has_text || separator.is_some()) && table.may_hold_marks()? {
        table.scan(&mut |row| {
            for (tally, &column) in tallies.iter_mut().zip(columns) {
                tally.add(row.get(column).copied().unwrap_or(Cell::Text(b"")));
            }
            if is_proved(&tallies) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
    }

    if is_proved(&tallies) {
        let points: usize = tallies.iter().map(|tally| tally.points).sum();
        let commas: usize = tallies.iter().map(|tally| tally.commas).sum();
        return Ok(if commas > points { Decimal::Comma } else { Decimal::Point });
    }
    let comma = tallies.iter().find_map(|tally| tally.doubtful_comma.clone());
    // Semicolons are used because the comma is taken.
    if comma.is_some() && separator == Some(Separator::Semicolon) {
        return Ok(Decimal::Comma);
    }
    let point = tallies.into_iter().find(|tally| tally.is_point_doubtful(separator));
    match comma.or(point.and_then(|tally| tally.doubtful_point)) {
        Some(text) => Err(Question::Decimal { text }.into()),
        None => Ok(Decimal::Point),
    }
}
