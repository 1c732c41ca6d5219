//! A model as versioned JSON.

use serde::{Deserialize, Serialize};

use super::Model;
use super::features::Features;
use crate::Error;

const FORMAT: &str = "roughfit-model";
/// Version 1 lacks the cleaning, the features' ranges, the origin, breaks and notes. Their defaults do
/// nothing, so it is read as it is.
const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
struct File<M> {
    format: String,
    version: u64,
    model: M,
}

fn damaged(cause: impl ToString) -> Error {
    Error::DamagedModel { cause: cause.to_string() }
}

impl Model {
    /// The text of a model file. Numbers are written exactly.
    pub fn to_json(&self) -> String {
        let file = File { format: FORMAT.to_owned(), version: VERSION, model: self };
        serde_json::to_string(&file).expect("every field has a JSON form") + "\n"
    }

    /// Reads a model file's text, refusing one that is newer or does not hold together.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let head: File<Option<serde::de::IgnoredAny>> =
            serde_json::from_str(text).map_err(damaged)?;
        if head.format != FORMAT || head.version == 0 {
            return Err(damaged(format!(
                "its format is `{}`, version {}",
                head.format, head.version
            )));
        } else if head.version > VERSION {
            return Err(Error::NewerModel { version: head.version, known: VERSION });
        }
        let model = serde_json::from_str::<File<Self>>(text).map_err(damaged)?.model;
        let channels = model.channels.len();
        let is_sound = channels > 0
            && model.linear.targets() == model.classes.len().max(1)
            && model.cleaning.is_sound(channels)
            && model.ranges.is_sound(model.linear.features())
            && match &model.features {
                Features::Recipe(recipe) => recipe.is_sound(channels),
                Features::Recent(recent) => {
                    recent.target < channels && (2..1 << 32).contains(&recent.forecast.window)
                }
                Features::Signature { .. } | Features::Kernel { .. } => true,
            };
        if is_sound && model.linear.features() == model.training.features {
            Ok(model)
        } else {
            Err(damaged("its parts do not fit together"))
        }
    }
}
