//! From a table's cells to points.

use roughfit_compute::first_non_finite;

use super::Columns;
use crate::cell::Cell;
use crate::rows::Rows;
use crate::{Error, Layout, Problem};

impl Columns {
    /// Room for this table's rows.
    pub fn rows(&self) -> Rows {
        let named = self.layout == Layout::Long
            && self.values.iter().all(|&column| !self.header[column].is_empty());
        let mut rows = Rows::new(
            if self.layout == Layout::Long { self.values.len() } else { 1 },
            self.dates.clone(),
        );
        rows.names =
            named.then(|| self.values.iter().map(|&column| self.header[column].clone()).collect());
        (rows.decimal, rows.numbered) =
            (self.decimal, self.layout == Layout::Wide && self.id.is_none());
        rows
    }

    /// Adds a row of `count` cells, unless it is blank.
    #[inline(always)]
    pub fn add<'a>(
        &self,
        count: usize,
        cell: impl Fn(usize) -> Cell<'a>,
        rows: &mut Rows,
    ) -> Result<(), Error> {
        // Where only its position tells a point, a row of nulls is a point that is missing.
        let is_keyed = || self.layout == Layout::Wide || self.id.is_some() || !self.time.is_empty();
        if (0..count).map(&cell).all(|own| own.is_blank() || (own.is_null() && is_keyed())) {
            return Ok(());
        }
        let uneven = || Problem::Count { what: "cells", expected: self.header.len(), found: count };
        let is_long = self.layout == Layout::Long;
        if (self.header.len()..count).any(|column| !cell(column).is_blank())
            || (is_long
                && count < self.header.len()
                && self.values.iter().any(|&column| column >= count))
        {
            return Err(uneven().into());
        }
        let cell = |column: usize| if column < count { cell(column) } else { Cell::Text(b"") };
        let at = |column: usize| {
            move |problem| Error::from(problem).in_column(column, &self.header[column])
        };
        let path = match self.id {
            Some(column) => rows.path_of(cell(column), !is_long).map_err(at(column))?,
            None if is_long && !rows.ids.is_empty() => 0,
            None => rows.new_path("0".to_owned()),
        };
        if let Some(column) = self.target {
            rows.set_target(path, &cell(column).name().map_err(at(column))?).map_err(at(column))?;
        }
        match self.time[..] {
            [] => {}
            [column] => rows.times.push(
                cell(column).time(self.decimal, self.dated, &mut rows.dates).map_err(at(column))?,
            ),
            [day, clock, ..] => {
                let mut part = |column| {
                    cell(column).time(self.decimal, true, &mut rows.dates).map_err(at(column))
                };
                let time = part(day)? + part(clock)?;
                rows.times.push(time);
            }
        }
        for &column in &self.values {
            rows.values.push(cell(column).number(self.decimal).map_err(at(column))?);
        }
        if is_long {
            rows.assign(path, 1);
        } else {
            rows.times.extend(&self.stamps);
            rows.close_padded(path);
        }
        Ok(())
    }

    /// Adds `count` rows column by column, if the times and the values are all finite `numbers`,
    /// and tells whether it did. Lines are counted from the first of them.
    pub fn add_block<'a>(
        &self,
        count: usize,
        cell: impl Fn(usize, usize) -> Cell<'a>,
        numbers: impl Fn(usize) -> Option<&'a [f64]>,
        rows: &mut Rows,
    ) -> Result<bool, Error> {
        let finite =
            |&column: &usize| numbers(column).filter(|own| first_non_finite(own).is_none());
        let [times, values] = [&self.time, &self.values]
            .map(|own| own.iter().map(finite).collect::<Option<Vec<_>>>());
        let (Some(times), Some(values), Layout::Long, None) =
            (times, values, self.layout, self.target)
        else {
            return Ok(false);
        };
        let has_dates = |column: usize| matches!(cell(column, 0), Cell::Date(_));
        if times.len() > 1
            || self.time.iter().any(|&column| self.dated && !has_dates(column))
            || self.values.iter().any(|&column| has_dates(column))
        {
            return Ok(false);
        }
        let mut row = 0;
        while row < count {
            let same = self.id.map_or(count - row, |id| match numbers(id) {
                Some(ids) => 1 + ids[row + 1..].iter().take_while(|&&id| id == ids[row]).count(),
                None => 1,
            });
            // A run's first row takes the usual route, which finds its path.
            self.add(self.header.len(), |column| cell(column, row), rows)
                .map_err(|error| error.on_line(row + 1))?;
            let (rest, start) = (row + 1..row + same, rows.values.len());
            rows.assign(rows.runs[rows.runs.len() - 1].0, rest.len());
            times.iter().for_each(|times| rows.times.extend_from_slice(&times[rest.clone()]));
            rows.values.resize(start + rest.len() * values.len(), 0.0);
            for (channel, column) in values.iter().enumerate() {
                let points = rows.values[start..].chunks_exact_mut(values.len());
                points
                    .zip(&column[rest.clone()])
                    .for_each(|(point, value)| point[channel] = *value);
            }
            row += same;
        }
        Ok(true)
    }
}
