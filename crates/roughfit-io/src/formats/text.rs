//! CSV and its relatives, read on all cores a few megabytes at a time.

mod body;
mod chunks;
mod header;
mod lines;
mod records;

use std::io::{self, Read};
use std::ops::ControlFlow;

use rayon::prelude::*;

use self::chunks::{Chunks, check_quotes, count};
use self::header::TITLE_LINES;
use self::records::Records;
use super::Readable;
use crate::cell::{Cell, Kept};
use crate::dialect::Dialect;
use crate::error::{Error, Problem};
use crate::options::{Options, Separator};
use crate::reader::Reader;
use crate::reading::Note;
use crate::rows::Rows;
use crate::source::Source;
use crate::table::{Head, Heading, SAMPLE_ROWS, Table, Visit};

const CHUNKS_AT_ONCE: usize = 8;

pub(crate) struct Text {
    source: Source,
    head: Head,
    separator: Separator,
    /// The byte that lines are counted by.
    newline: u8,
    /// The offset of the data, and the number of line breaks before it.
    data_start: usize,
    lines_before: usize,
}

/// The rows of one chunk, and its number of line breaks.
struct Parsed {
    rows: Result<Rows, Error>,
    lines: usize,
}

impl Text {
    /// Sniffs the separator and the header.
    pub fn open(source: Source, options: &Options) -> Result<Self, Error> {
        let top = Chunks::new(source.text()?, Separator::Absent.byte()).next()?;
        let newline = if top.contains(&b'\n') { b'\n' } else { b'\r' };
        let from = match options.skip {
            None | Some(0) => 0,
            Some(skip) => {
                memchr::memchr_iter(newline, &top).nth(skip - 1).ok_or(Problem::Empty)? + 1
            }
        };
        let (separator, lines) = lines::separate(&top, from, TITLE_LINES + SAMPLE_ROWS, options)?;
        let header = header::find(&lines, options)?;
        str::from_utf8(&top[header.start..header.names_end]).map_err(|_| Problem::Encoding)?;

        let heading = |(column, name): (usize, &String)| Heading {
            name: name.clone(),
            is_index: column < header.indices,
            ..Heading::default()
        };
        let mut columns: Vec<Heading> = header.names.iter().enumerate().map(heading).collect();
        for line in lines.into_iter().filter(|line| line.start >= header.data_start) {
            for (column, cell) in columns.iter_mut().zip(line.cells) {
                column.sample.push(Kept::Text(cell));
            }
        }
        let lines_above = |offset: usize| count(&top[..offset], newline);
        let dialect = Dialect {
            separator: Some(separator),
            skip: Some(lines_above(header.start)),
            header: Some(header.is_present),
            ..Dialect::default()
        };
        let notes = header
            .passed_over
            .iter()
            .map(|&start| Note::HeaderLine { line: lines_above(start) + 1 })
            .collect();
        Ok(Self {
            source,
            head: Head { columns, dialect, notes },
            separator,
            newline,
            data_start: header.data_start,
            lines_before: lines_above(header.data_start),
        })
    }

    fn data(&self) -> Result<Chunks<impl Read + Send + '_>, Error> {
        let mut text = self.source.text()?;
        io::copy(&mut text.by_ref().take(self.data_start as u64), &mut io::sink())?;
        Ok(Chunks::new(text, self.separator.byte()))
    }

    /// An error's line is counted from the start of the chunk.
    fn parse(&self, chunk: &[u8], lines: usize, reader: &Reader) -> Result<Rows, Error> {
        check_quotes(chunk, self.separator.byte(), self.newline)?;
        let may_have_remarks = memchr::memchr(b'#', chunk).is_some();
        let mut rows = reader.rows();
        rows.reserve(lines + 1);
        let mut records = Records::new(chunk, self.separator);
        while records.advance()? {
            if may_have_remarks && records.is_remark() && !reader.takes_as_id(records.len()) {
                continue;
            }
            let added = reader.add(records.len(), |column| records.cell(column), &mut rows);
            added.map_err(|error| {
                error.on_line(1 + count(chunk[..records.end()].trim_ascii_end(), self.newline))
            })?;
        }
        Ok(rows)
    }
}

impl Table for Text {
    fn head(&self) -> &Head {
        &self.head
    }

    fn scan(&self, visit: &mut Visit<'_>) -> Result<(), Error> {
        let mut chunks = self.data()?;
        let mut lines = self.lines_before;
        while let Some(chunk) = chunks.several(1)?.pop() {
            check_quotes(&chunk, self.separator.byte(), self.newline)
                .map_err(|error| error.after_lines(lines))?;
            lines += count(&chunk, self.newline);
            let mut records = Records::new(&chunk, self.separator);
            while records.advance()? {
                let cells: Vec<Cell<'_>> = records.cells().collect();
                if !records.is_remark() && visit(&cells) == ControlFlow::Break(()) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    fn may_hold_marks(&self) -> Result<bool, Error> {
        // Between commas, a point is the decimal mark unless a quoted cell says otherwise.
        let marks = if self.separator == Separator::Comma { [b'"', b'"'] } else { [b'.', b','] };
        let mut chunks = self.data()?;
        while let Some(chunk) = chunks.several(1)?.pop() {
            if memchr::memchr2(marks[0], marks[1], &chunk).is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Readable for Text {
    fn read(&self, reader: &Reader) -> Result<Rows, Error> {
        let parse = |chunk: &Vec<u8>| {
            let lines = count(chunk, self.newline);
            Parsed { rows: self.parse(chunk, lines, reader), lines }
        };
        let mut rows = reader.rows();
        let mut lines = self.lines_before;
        let mut append = |parts: Vec<Parsed>| -> Result<(), Error> {
            for part in parts {
                rows.append(part.rows.map_err(|error| error.after_lines(lines))?)?;
                lines += part.lines;
            }
            Ok(())
        };
        let mut source = self.data()?;
        let mut chunks = source.several(2)?;
        let mut parsed = Vec::new();
        // A small file would only wait for the threads to wake.
        if let [only] = &chunks[..] {
            parsed.push(parse(only));
            chunks.clear();
        }
        while !chunks.is_empty() {
            // While some chunks are parsed, the ones before are appended and the ones after are read.
            let (next, new) = rayon::join(
                || append(parsed).and_then(|()| source.several(CHUNKS_AT_ONCE)),
                || chunks.par_iter().map(parse).collect(),
            );
            chunks = next?;
            parsed = new;
        }
        append(parsed)?;
        Ok(rows)
    }
}
