//! Reading the `.ts` format of the UEA and UCR archives.
//!
//! After `@` headers, each line is one series: channels parted by colons, values by commas, and
//! then any target. With time stamps, a value is written `(time,value)`.

use std::io::{BufRead, BufReader};
use std::path::Path;

use crate::cell::Cell;
use crate::date::Dates;
use crate::delimited::open_text;
use crate::rows::Rows;
use crate::{Decimal, Error, Options, Problem};

#[derive(Default)]
struct Reader {
    rows: Rows,
    labelled: Option<bool>,
    stamped: Option<bool>,
    /// The declared length, and whether it is declared for all series.
    length: (Option<usize>, bool),
    /// Whether any header has been seen, and whether it was `@data`.
    in_data: Option<bool>,
}

pub(crate) fn read(file: &Path, options: &Options) -> Result<Rows, Error> {
    let mut reader = Reader { rows: Rows::new(0, Dates::new(options.dates)), ..Reader::default() };
    (reader.rows.numbered, reader.rows.decimal) = (true, Some(Decimal::Point));
    for (line, number) in BufReader::new(open_text(file)?).split(b'\n').zip(1..) {
        for line in line?.split(|&byte| byte == b'\r') {
            reader.line(line.trim_ascii()).map_err(|error| error.on_line(number))?;
        }
    }
    Ok(reader.rows)
}

/// Splits at `mark` outside brackets.
fn split(text: &[u8], mark: u8) -> impl Iterator<Item = &[u8]> {
    let mut inside = false;
    let parts = text.split(move |&byte| {
        inside = byte == b'(' || (inside && byte != b')');
        byte == mark && !inside
    });
    parts.map(<[u8]>::trim_ascii)
}

impl Reader {
    fn line(&mut self, line: &[u8]) -> Result<(), Error> {
        match line {
            [] | [b'#' | b'%', ..] => Ok(()),
            [b'@', header @ ..] => {
                self.header(&String::from_utf8_lossy(header).to_lowercase());
                Ok(())
            }
            // Some files describe themselves in plain sentences before their data.
            [first, ..]
                if self.in_data != Some(true)
                    && first.is_ascii_alphabetic()
                    && !line.starts_with(b"NaN") =>
            {
                Ok(())
            }
            _ => self.series(line),
        }
    }

    fn header(&mut self, header: &str) {
        let mut words = header.split_whitespace();
        let (key, value) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
        self.in_data = Some(key == "data" || self.in_data == Some(true));
        match (key, value) {
            _ if !self.rows.ids.is_empty() => {}
            ("classlabel" | "targetlabel", "true") => {
                (self.labelled, self.rows.classes) = (Some(true), Some(key == "classlabel"))
            }
            ("classlabel" | "targetlabel", "false") => {
                self.labelled = self.labelled.or(Some(false))
            }
            ("serieslength", count) => self.length.0 = count.parse().ok(),
            ("equallength", equal) => self.length.1 = equal == "true",
            ("dimension" | "dimensions", count) => self.rows.channels = count.parse().unwrap_or(0),
            _ => {}
        }
    }

    fn series(&mut self, line: &[u8]) -> Result<(), Error> {
        let mut fields: Vec<&[u8]> = split(line, b':').collect();
        let looks_labelled = fields.len() > 1 && !fields[fields.len() - 1].contains(&b',');
        let label = if *self.labelled.get_or_insert(looks_labelled) { fields.pop() } else { None };
        if fields.is_empty() || label.is_some_and(|label| label.contains(&b',')) {
            return Err(Problem::Missing { what: "target" }.into());
        }
        let (rows, d) = (&mut self.rows, fields.len());
        if rows.channels != 0 && rows.channels != d {
            return Err(
                Problem::Count { what: "channels", expected: rows.channels, found: d }.into()
            );
        }
        rows.channels = d;
        let path = rows.new_path(String::new());
        rows.set_target(path, &Cell::Text(label.unwrap_or_default()).name()?)?;

        // Each value with its time or position; channels need not share them.
        let (stamped, mut entries) =
            (*self.stamped.get_or_insert(line.contains(&b'(')), Vec::new());
        for (channel, field) in
            fields.into_iter().enumerate().filter(|(_, field)| !field.is_empty())
        {
            for (position, item) in split(field, b',').enumerate() {
                let at = |problem| {
                    Error::from(problem)
                        .in_column(item.as_ptr() as usize - line.as_ptr() as usize, "")
                };
                let (time, value) = if stamped {
                    stamped_value(item, &mut rows.dates).map_err(at)?
                } else {
                    (position as f64, item)
                };
                entries.push((time, channel, Cell::Text(value).number(rows.decimal).map_err(at)?));
            }
        }
        if let (Some(length), true) = self.length
            && entries.len() != length.saturating_mul(d)
        {
            let what = "values, by @seriesLength";
            return Err(Problem::Count {
                what,
                expected: length.saturating_mul(d),
                found: entries.len(),
            }
            .into());
        }
        entries.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut previous = None;
        for (time, channel, value) in entries {
            if previous.is_none_or(|(last_time, last_channel)| {
                time != last_time || channel == last_channel
            }) {
                rows.values.resize(rows.values.len() + d, f64::NAN);
                rows.times.extend(stamped.then_some(time));
            }
            let point = rows.values.len() - d;
            (rows.values[point + channel], previous) = (value, Some((time, channel)));
        }
        rows.close_padded(path);
        Ok(())
    }
}

fn stamped_value<'a>(item: &'a [u8], dates: &mut Dates) -> Result<(f64, &'a [u8]), Problem> {
    let pair = item.strip_prefix(b"(").and_then(|rest| rest.strip_suffix(b")"));
    let comma = pair.and_then(|pair| pair.iter().rposition(|&byte| byte == b','));
    let (pair, comma) = pair.zip(comma).ok_or(Problem::Missing { what: "time stamp" })?;
    Ok((
        Cell::Text(pair[..comma].trim_ascii()).time(Some(Decimal::Point), false, dates)?,
        pair[comma + 1..].trim_ascii(),
    ))
}
