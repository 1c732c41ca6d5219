//! A file's bytes, and the format that they show.

use std::fs::{self, File};
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Problem};

/// A format shows within so many first bytes.
const OPENING_BYTES: u64 = 4096;

/// Formats that are not read, by their first bytes.
const FOREIGN_OPENINGS: [(&[u8], &str); 7] = [
    (b"PK\x03\x04", "a zip archive, such as an Excel workbook (.xlsx) or .npz"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook (.xls)"),
    (b"\x1f\x8b", "compressed with gzip"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"ARROW1", "an Arrow (Feather) file"),
    (b"\x89HDF", "an HDF5 file"),
];
/// And by their extensions.
const FOREIGN_EXTENSIONS: [(&str, &str); 9] = [
    ("arff", "a Weka ARFF (.arff) file"),
    ("tsf", "a Monash forecasting (.tsf) file"),
    ("xlsx", "an Excel workbook (.xlsx)"),
    ("ods", "a spreadsheet (.ods)"),
    ("json", "a JSON file"),
    ("jsonl", "a JSON Lines file"),
    ("mat", "a MATLAB (.mat) file"),
    ("pkl", "a Python pickle"),
    ("pickle", "a Python pickle"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Text,
    Ts,
    Npy,
    Parquet,
}

/// Bytes that can be read more than once, as sniffing needs.
pub(crate) enum Source {
    File(PathBuf),
    /// What a pipe held.
    Memory(Vec<u8>),
}

impl Source {
    pub fn new(file: &Path) -> Result<Self, Error> {
        if fs::metadata(file)?.is_file() {
            Ok(Self::File(file.to_owned()))
        } else {
            Ok(Self::Memory(fs::read(file)?))
        }
    }

    pub fn len(&self) -> Result<u64, Error> {
        match self {
            Self::File(file) => Ok(fs::metadata(file)?.len()),
            Self::Memory(bytes) => Ok(bytes.len() as u64),
        }
    }

    pub fn bytes(&self) -> Result<Box<dyn Read + Send + '_>, Error> {
        match self {
            Self::File(file) => Ok(Box::new(File::open(file)?)),
            Self::Memory(bytes) => Ok(Box::new(Cursor::new(bytes))),
        }
    }

    /// The bytes as UTF-8, without any byte-order mark.
    pub fn text(&self) -> Result<impl Read + Send + '_, Error> {
        Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(self.bytes()?))
    }

    pub fn whole_text(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.text()?.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The first bytes decide, and then the extension of the `file`.
    pub fn kind(&self, file: &Path) -> Result<FileKind, Error> {
        let mut opening = Vec::new();
        self.bytes()?.take(OPENING_BYTES).read_to_end(&mut opening)?;
        if opening.starts_with(b"PAR1") {
            return Ok(FileKind::Parquet);
        }
        if opening.starts_with(b"\x93NUMPY") {
            return Ok(FileKind::Npy);
        }
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let by_extension = FOREIGN_EXTENSIONS
            .iter()
            .find(|(known, _)| *known == extension)
            .map(|&(_, format)| format);
        let by_opening = FOREIGN_OPENINGS
            .iter()
            .find(|(magic, _)| opening.starts_with(magic))
            .map(|&(_, format)| format);
        if let Some(format) = by_extension.or(by_opening) {
            return Err(Problem::Unsupported { format }.into());
        }
        let text = String::from_utf8_lossy(&opening).to_lowercase();
        let declares = |key: &str| text.lines().any(|line| line.starts_with(key));
        match extension.as_str() {
            _ if declares("@attribute") => {
                Err(Problem::Unsupported { format: "an .arff or .tsf file" }.into())
            }
            _ if declares("@problemname") => Ok(FileKind::Ts),
            "ts" => Ok(FileKind::Ts),
            "npy" => Ok(FileKind::Npy),
            "parquet" | "parq" | "pq" => Ok(FileKind::Parquet),
            _ => Ok(FileKind::Text),
        }
    }
}

/// A whole text file, such as an experiment or a model, without any byte-order mark.
pub fn read_text(file: &Path) -> Result<String, Error> {
    let read =
        || Ok(String::from_utf8(Source::new(file)?.whole_text()?).map_err(|_| Problem::Encoding)?);
    read().map_err(|error: Error| error.in_file(file))
}
