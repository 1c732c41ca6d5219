//! Cutting text into pieces of whole rows, for threads to parse.

use std::io::Read;

use memchr::memchr_iter;

use crate::error::{Error, Problem};

const CHUNK_BYTES: usize = 1 << 20;

pub(super) fn count(text: &[u8], byte: u8) -> usize {
    memchr_iter(byte, text).count()
}

/// Where the quoted cell that is open at the end of `text` began. As for the `csv` crate, a quote
/// opens a cell only at its start, so the one in `size 12"` is ordinary text.
fn open_quote(text: &[u8], separator: u8) -> Option<usize> {
    let mut opened = None;
    let mut last_closed: Option<(usize, usize)> = None;
    for position in memchr_iter(b'"', text) {
        match (opened, last_closed) {
            (Some(start), _) => {
                last_closed = Some((start, position));
                opened = None;
            }
            // A doubled quote stays within its cell.
            (None, Some((start, end))) if end + 1 == position => opened = Some(start),
            (None, _) => {
                let is_at_start =
                    position == 0 || [separator, b'\n', b'\r'].contains(&text[position - 1]);
                opened = is_at_start.then_some(position);
            }
        }
    }
    opened
}

/// The end of the last whole row of `text`.
fn end_of_rows(text: &[u8], separator: u8) -> Option<usize> {
    let mut end = text.len();
    loop {
        let line_break = text[..end].iter().rposition(|&byte| byte == b'\n' || byte == b'\r')?;
        match open_quote(&text[..line_break], separator) {
            Some(start) => end = start,
            None => return Some(line_break + 1),
        }
    }
}

pub(super) struct Chunks<R> {
    source: R,
    separator: u8,
    /// What was read past the last whole row.
    rest: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    pub fn new(source: R, separator: u8) -> Self {
        Self { source, separator, rest: Vec::new() }
    }

    /// Empty at the end of the text.
    pub fn next(&mut self) -> Result<Vec<u8>, Error> {
        let mut chunk = std::mem::take(&mut self.rest);
        loop {
            let wanted = CHUNK_BYTES.max(chunk.len());
            chunk.reserve(wanted);
            if self.source.by_ref().take(wanted as u64).read_to_end(&mut chunk)? < wanted {
                return Ok(chunk);
            }
            if let Some(end) = end_of_rows(&chunk, self.separator) {
                self.rest = chunk.split_off(end);
                return Ok(chunk);
            }
        }
    }

    /// Up to so many, and none at the end of the text.
    pub fn several(&mut self, most: usize) -> Result<Vec<Vec<u8>>, Error> {
        let chunks = (0..most).map(|_| self.next());
        chunks.take_while(|chunk| !chunk.as_ref().is_ok_and(Vec::is_empty)).collect()
    }
}

/// Refuses a quote that would swallow the rest of the file. Its line is counted within the chunk.
pub(super) fn check_quotes(chunk: &[u8], separator: u8, newline: u8) -> Result<(), Error> {
    match open_quote(chunk, separator) {
        Some(start) => {
            Err(Error::from(Problem::OpenQuote).on_line(1 + count(&chunk[..start], newline)))
        }
        None => Ok(()),
    }
}
