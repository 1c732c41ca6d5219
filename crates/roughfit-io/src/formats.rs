//! The formats that are read. Text, Parquet and frames are tables, and share the sniffer.

pub(crate) mod array;
pub(crate) mod frame;
pub(crate) mod npy;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod text;
pub(crate) mod ts;

use crate::error::Error;
use crate::reader::Reader;
use crate::rows::Rows;
use crate::table::Table;

/// A table whose rows can be given to a reader, as fast as its format allows.
pub(crate) trait Readable: Table {
    fn read(&self, reader: &Reader) -> Result<Rows, Error>;
}
