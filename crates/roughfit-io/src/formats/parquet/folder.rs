//! A folder of Parquet files, as Spark, Dask and Arrow write one table.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use walkdir::{DirEntry, WalkDir};

use crate::column::{Column, Values};
use crate::error::Error;

/// What Hive calls the folder of the rows whose key is null.
const NULL_KEY: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column that has one value in a file, given by a folder called `name=value`.
pub(super) struct Key {
    pub name: String,
    value: String,
}

impl Key {
    fn of(folder: &str) -> Option<Self> {
        let (name, value) = folder.split_once('=')?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self {
            name: decoded(name),
            value: decoded(if value == NULL_KEY { "" } else { value }),
        })
    }

    pub fn column(&self, rows: usize) -> Column {
        Column::new(
            &self.name,
            Values::Texts { codes: vec![0; rows], texts: vec![self.value.clone()] },
        )
    }
}

/// The file itself, or a folder's files with `part.2` before `part.10`; each with its keys.
pub(super) fn files(path: &Path) -> Result<Vec<(PathBuf, Vec<Key>)>, Error> {
    let name = |entry: &DirEntry| entry.file_name().to_string_lossy().into_owned();
    // Writers keep their own records in files such as `_SUCCESS` and `.part.crc`.
    let is_data = |entry: &DirEntry| entry.depth() == 0 || !name(entry).starts_with(['_', '.']);
    let walk = WalkDir::new(path)
        .follow_links(true)
        .sort_by(move |a, b| natord::compare(&name(a), &name(b)));
    let mut files = Vec::new();
    for entry in walk.into_iter().filter_entry(is_data) {
        let entry = entry.map_err(std::io::Error::from)?;
        if !entry.file_type().is_dir() {
            let folders = entry
                .path()
                .strip_prefix(path)
                .ok()
                .and_then(Path::parent)
                .unwrap_or(Path::new(""));
            let keys =
                folders.iter().filter_map(|folder| Key::of(&folder.to_string_lossy())).collect();
            files.push((entry.into_path(), keys));
        }
    }
    Ok(files)
}
