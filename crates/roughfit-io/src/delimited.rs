//! Reading CSV on all cores, a few megabytes at a time.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use rayon::prelude::*;

use crate::cell::Cell;
use crate::columns::Columns;
use crate::dialect::{Dialect, reader, tidy};
use crate::error::damaged;
use crate::rows::Rows;
use crate::{Error, Options};

const CHUNK_BYTES: usize = 1 << 20;
const CHUNKS_AT_ONCE: usize = 8;

/// The file's bytes as UTF-8, without any byte-order mark.
pub(crate) fn open_text(file: &Path) -> Result<impl Read + Send + use<>, Error> {
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(File::open(file)?))
}

/// A whole text file, such as an experiment or a model, without any byte-order mark.
pub fn read_text(file: &Path) -> Result<String, Error> {
    let read = || {
        let mut bytes = Vec::new();
        open_text(file)?.read_to_end(&mut bytes)?;
        Ok(String::from_utf8(bytes).map_err(|_| crate::Problem::Encoding)?)
    };
    read().map_err(|error: Error| error.in_file(file))
}

fn count(text: &[u8], byte: u8) -> usize {
    // Short runs let the counts stay in bytes, which vectorises.
    text.chunks(255)
        .map(|run| usize::from(run.iter().map(|&other| u8::from(other == byte)).sum::<u8>()))
        .sum()
}

/// Cuts a stream into whole rows.
struct Chunks<R> {
    source: R,
    rest: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    /// Empty at the end of the stream.
    fn next(&mut self) -> Result<Vec<u8>, Error> {
        let mut chunk = std::mem::take(&mut self.rest);
        loop {
            let wanted = CHUNK_BYTES.max(chunk.len());
            chunk.reserve(wanted);
            if self.source.by_ref().take(wanted as u64).read_to_end(&mut chunk)? < wanted {
                return Ok(chunk);
            }
            let mut quoted = count(&chunk, b'"') % 2 == 1;
            let last_break = chunk.iter().rposition(|&byte| {
                quoted ^= byte == b'"';
                !quoted && (byte == b'\n' || byte == b'\r')
            });
            if let Some(position) = last_break {
                self.rest = chunk.split_off(position + 1);
                return Ok(chunk);
            }
        }
    }

    fn several(&mut self) -> Result<Vec<Vec<u8>>, Error> {
        let chunks = (0..CHUNKS_AT_ONCE).map(|_| self.next());
        chunks.take_while(|chunk| !chunk.as_ref().is_ok_and(Vec::is_empty)).collect()
    }
}

pub(crate) fn read(file: &Path, options: &Options) -> Result<Rows, Error> {
    let mut source = Chunks { source: open_text(file)?, rest: Vec::new() };
    let mut first = source.next()?;
    let Dialect { separator, decimal, header, start, sample } = Dialect::find(&first, options)?;
    let columns = Columns::new(header, &sample, decimal, options)?;
    let newline = if first.contains(&b'\n') { b'\n' } else { b'\r' };
    let (mut rows, mut lines) = (columns.rows(), count(&first[..start], newline));
    let (mut chunks, mut parsed) = (vec![first.split_off(start)], Vec::new());
    while !(chunks.is_empty() && parsed.is_empty()) {
        // While some chunks are parsed, the ones before are appended and the ones after are read.
        let before = std::mem::take(&mut parsed);
        let append = |(part, breaks): (Result<Rows, Error>, usize)| {
            rows.append(part.map_err(|error| error.after_lines(lines))?)?;
            lines += breaks;
            Ok::<_, Error>(())
        };
        let next;
        (next, parsed) = rayon::join(
            || before.into_iter().try_for_each(append).and_then(|()| source.several()),
            || {
                chunks
                    .par_iter()
                    .map(|chunk| {
                        (parse(chunk, separator, newline, &columns), count(chunk, newline))
                    })
                    .collect()
            },
        );
        chunks = next?;
    }
    Ok(rows)
}

/// An error's line is counted from the start of the chunk.
fn parse(chunk: &[u8], separator: u8, newline: u8, columns: &Columns) -> Result<Rows, Error> {
    let (mut reader, mut record, mut rows) =
        (reader(chunk, separator), csv::ByteRecord::new(), columns.rows());
    rows.reserve(count(chunk, newline) + 1);
    while reader.read_byte_record(&mut record).map_err(damaged("CSV"))? {
        tidy(&mut record, separator);
        let cell = |column: usize| match record[column].trim_ascii() {
            // A space before a quote hides it from the reader.
            [b'"', inside @ .., b'"'] => Cell::Text(inside),
            text => Cell::Text(text),
        };
        columns.add(record.len(), cell, &mut rows).map_err(|error| {
            error.on_line(
                1 + count(chunk[..reader.position().byte() as usize].trim_ascii_end(), newline),
            )
        })?;
    }
    Ok(rows)
}
