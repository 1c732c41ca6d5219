//! What pandas notes in a Parquet file of the frame that it saved.
//!
//! The format is in pandas' developer guide, under "Storing pandas DataFrame objects in Apache
//! Parquet format".

use std::collections::HashMap;
use std::ops::Range;

use parquet::file::metadata::FileMetaData;
use serde_json::Value;

use crate::column::{Column, Values};
use crate::sniff::names::is_stored_index;

/// A level of the frame's index.
enum Level {
    /// The name of the column that holds it.
    Stored(String),
    /// Evenly spaced whole numbers, which no column holds.
    Counted { name: String, start: f64, step: f64 },
}

/// Empty for a file that pandas did not write.
#[derive(Default)]
pub(super) struct Pandas {
    index: Vec<Level>,
    /// By the column's name: `categorical`, or else NumPy's name for its type.
    types: HashMap<String, String>,
    has_levels: bool,
}

impl Pandas {
    pub fn of(metadata: &FileMetaData) -> Self {
        let mut pairs = metadata.key_value_metadata().into_iter().flatten();
        let text = pairs.find(|pair| pair.key == "pandas").and_then(|pair| pair.value.as_deref());
        let notes: Value =
            text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let list = |key: &str| notes[key].as_array().into_iter().flatten();
        let level = |entry: &Value| match entry.as_str() {
            Some(name) => Some(Level::Stored(name.to_owned())),
            None => Some(Level::Counted {
                name: entry["name"].as_str()?.to_owned(),
                start: entry["start"].as_f64()?,
                step: entry["step"].as_f64()?,
            }),
        };
        let typed = |entry: &Value| {
            let key =
                if entry["pandas_type"] == "categorical" { "pandas_type" } else { "numpy_type" };
            Some((entry["field_name"].as_str()?.to_owned(), entry[key].as_str()?.to_owned()))
        };
        Self {
            index: list("index_columns").filter_map(level).collect(),
            types: list("columns").filter_map(typed).collect(),
            has_levels: list("column_indexes").count() > 1,
        }
    }

    /// Such as `timedelta64[ns]`; empty if it is not known.
    pub fn type_of(&self, column: &str) -> &str {
        self.types.get(column).map_or("", String::as_str)
    }

    /// Some `rows` of the stored columns as the frame had them, with its index first.
    pub fn as_frame(&self, mut stored: Vec<Column>, rows: Range<usize>) -> Vec<Column> {
        let mut columns = Vec::new();
        for level in &self.index {
            match level {
                Level::Stored(name) => {
                    let position = stored.iter().position(|column| column.names[0] == *name);
                    columns.extend(position.map(|position| stored.remove(position)));
                }
                Level::Counted { name, start, step } => {
                    let values = rows.clone().map(|row| start + step * row as f64).collect();
                    columns.push(Column::new(name, Values::Numbers(values)));
                }
            }
        }
        for column in &mut columns {
            column.is_index = true;
            column.names.retain(|name| !is_stored_index(name));
        }
        for mut column in stored {
            column.is_categorical = self.type_of(&column.names[0]) == "categorical";
            // The levels of a name are stored as Python prints a tuple.
            let tuple = column.names[0].strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            if self.has_levels
                && let Some(tuple) = tuple
            {
                column.names =
                    tuple.split(", ").map(|level| level.trim_matches('\'').to_owned()).collect();
            }
            columns.push(column);
        }
        columns
    }
}
