//! The rows of some text, as cells.

use crate::cell::Cell;
use crate::error::{Error, damaged};
use crate::options::Separator;

pub(super) struct Records<'a> {
    text: &'a [u8],
    reader: csv::Reader<&'a [u8]>,
    record: csv::ByteRecord,
    separator: Separator,
    /// Where the row before this one ended.
    previous_end: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a [u8], separator: Separator) -> Self {
        let reader = csv::ReaderBuilder::new()
            .delimiter(separator.byte())
            .has_headers(false)
            .flexible(true)
            .from_reader(text);
        Self { text, reader, record: csv::ByteRecord::new(), separator, previous_end: 0 }
    }

    /// Moves to the next line that holds more than white space, if there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.previous_end = self.end();
            if !self.reader.read_byte_record(&mut self.record).map_err(damaged("CSV"))? {
                return Ok(false);
            }
            if self.separator == Separator::Space {
                // Runs of spaces count as one separator.
                self.record = self.record.iter().filter(|cell| !cell.is_empty()).collect();
            }
            if self.len() > 1 || !self.raw().trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    /// The number of cells in this row.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.record.len()
    }

    #[inline(always)]
    pub fn cell(&self, column: usize) -> Cell<'_> {
        let field = &self.record[column];
        match field.trim_ascii() {
            // A space before a quote hides it from the `csv` crate.
            [b'"', inside @ .., b'"'] if field[0] != b'"' => Cell::Text(inside),
            text => Cell::Text(text),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// This row as it was written, with any line breaks around it.
    pub fn raw(&self) -> &'a [u8] {
        &self.text[self.previous_end..self.end()]
    }

    /// The offset at which this row starts.
    pub fn start(&self) -> usize {
        self.previous_end + self.raw().iter().take_while(|byte| b"\r\n".contains(byte)).count()
    }

    pub fn end(&self) -> usize {
        self.reader.position().byte() as usize
    }

    /// Whether this row is a comment among the data, and not an id that starts with `#`.
    #[inline(always)]
    pub fn is_remark(&self) -> bool {
        self.text
            .get(self.previous_end..)
            .is_some_and(|rest| rest.trim_ascii_start().starts_with(b"# "))
    }
}
