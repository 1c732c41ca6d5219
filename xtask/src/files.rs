//! A folder of results.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use roughfit_io::Output;
use roughfit_report::Figure;

/// The contents of a folder, held in memory until all of them are ready.
#[derive(Clone, Debug, Default)]
pub struct Files(BTreeMap<String, Vec<u8>>);

impl Files {
    /// Adds a file.
    pub fn add(&mut self, name: &str, contents: impl Into<Vec<u8>>) {
        self.0.insert(name.to_owned(), contents.into());
    }

    /// Adds `name.svg` and `name.png`.
    pub fn add_figure(&mut self, name: &str, figure: &Figure) -> Result<()> {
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
    pub fn write(&self, folder: &Path) -> Result<()> {
        let files: Vec<_> =
            self.iter().map(|(name, contents)| (folder.join(name), contents)).collect();
        Ok(Output::write_all_or_none(
            files.iter().map(|(file, contents)| (file.as_path(), *contents)),
        )?)
    }
}
