//! Writing a set of files whole or not at all.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::{Error, Figure};

/// The contents of a folder, held in memory until all of them are ready.
#[derive(Clone, Debug, Default)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Adds a file.
    pub fn add(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.0.insert(name.to_owned(), contents.into());
    }

    /// Adds `name.svg` and `name.png`.
    pub fn add_figure(&mut self, name: &str, figure: &Figure) -> Result<(), Error> {
        self.add(&format!("{name}.svg"), figure.svg());
        self.add(&format!("{name}.png"), figure.png()?);
        Ok(())
    }

    /// Each name and its contents, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.0.iter().map(|(name, contents)| (name.as_str(), contents.as_slice()))
    }

    /// Writes the files into `folder`, making it if need be. Earlier files are replaced only once
    /// all the new ones are on disk, and others are left alone.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let failed = |path: &Path| {
            let path = path.to_owned();
            |cause| Error::Write { path, cause }
        };
        fs::create_dir_all(folder).map_err(failed(folder))?;
        let staging = tempfile::tempdir_in(folder).map_err(failed(folder))?;
        for (name, contents) in self.iter() {
            let target = folder.join(name);
            if target.is_dir() {
                return Err(failed(&target)(ErrorKind::IsADirectory.into()));
            }
            fs::write(staging.path().join(name), contents).map_err(failed(&target))?;
        }
        self.0.keys().try_for_each(|name| {
            fs::rename(staging.path().join(name), folder.join(name))
                .map_err(failed(&folder.join(name)))
        })
    }
}
