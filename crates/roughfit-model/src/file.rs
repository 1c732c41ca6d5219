//! A model as versioned JSON.
//!
//! The file has a [`schema`] of its own, apart from the types that compute. An older version is
//! migrated to it as it is read, and only the newest is turned into a model.

mod load;
mod save;
mod schema;
mod version1;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::model::Model;

const FORMAT: &str = "roughfit-model";
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct File<Body> {
    format: String,
    version: u64,
    model: Body,
}

fn parse<'a, Body: Deserialize<'a>>(text: &'a str) -> Result<File<Body>, Error> {
    serde_json::from_str(text).map_err(|cause| Error::Damaged { cause: cause.to_string() })
}

impl Model {
    /// The text of a model file. Numbers are written exactly.
    pub fn to_json(&self) -> String {
        let file = File { format: FORMAT.to_owned(), version: VERSION, model: save::stored(self) };
        serde_json::to_string(&file).expect("every field has a JSON form") + "\n"
    }

    /// Reads a model file's text, refusing one that is newer or does not hold together.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let File { format, version, .. } = parse::<Option<IgnoredAny>>(text)?;
        let stored = match (format.as_str(), version) {
            (FORMAT, 1) => parse::<version1::Model>(text)?.model.migrate()?,
            (FORMAT, VERSION) => parse::<schema::Model>(text)?.model,
            (FORMAT, 3..) => return Err(Error::Newer { version, known: VERSION }),
            _ => {
                return Err(Error::Damaged {
                    cause: format!("its format is `{format}`, version {version}"),
                });
            }
        };
        load::model(stored).map_err(|error| match error {
            Error::Damaged { .. } => error,
            other => Error::Damaged { cause: other.to_string() },
        })
    }
}

/// Two models are equal if their files are.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.to_json() == other.to_json()
    }
}
