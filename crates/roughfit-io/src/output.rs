//! A file that is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::Error;

/// The temporary files that exist now.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that takes its name only on [`Output::commit`]. Dropping it leaves any earlier one.
///
/// ```
/// use std::io::Write;
///
/// let folder = tempfile::tempdir()?;
/// let mut output = roughfit_io::Output::create(&folder.path().join("note.txt"))?;
/// output.write_all(b"never committed")?;
/// drop(output);
/// assert_eq!(folder.path().read_dir()?.count(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Output {
    file: File,
    target: PathBuf,
    /// None for a device or a pipe, which cannot be replaced.
    temporary: Option<TempPath>,
}

impl Output {
    /// Starts a file, making its folder if need be.
    pub fn create(target: &Path) -> Result<Self, Error> {
        let create = || {
            let existing = fs::metadata(target).ok();
            if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
                return Ok(Self {
                    file: File::create(target)?,
                    target: target.to_owned(),
                    temporary: None,
                });
            }
            let target = fs::canonicalize(target).or_else(|_| std::path::absolute(target))?;
            let (folder, mut unfinished) = (target.parent().unwrap_or(&target), unfinished());
            fs::create_dir_all(folder)?;
            // Made as any file is, so that it gets the usual permissions.
            let (file, temporary) = tempfile::Builder::new()
                .make_in(folder, |path| File::create_new(path))?
                .into_parts();
            existing.map_or(Ok(()), |metadata| file.set_permissions(metadata.permissions()))?;
            unfinished.retain(|path| path.exists());
            unfinished.push(temporary.to_path_buf());
            Ok(Self { file, target, temporary: Some(temporary) })
        };
        create().map_err(|error: io::Error| Error::from(error).in_file(target))
    }

    /// Gives the file its name.
    pub fn commit(self) -> Result<(), Error> {
        let persisted = self.temporary.map_or(Ok(()), |temporary| temporary.persist(&self.target));
        persisted.map_err(|failure| Error::from(failure.error).in_file(&self.target))
    }

    /// Writes some files, and names them only once all are on disk.
    pub fn write_all_or_none<'a>(
        files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    ) -> Result<(), Error> {
        let write = |(target, contents): (&Path, &[u8])| {
            let mut output = Self::create(target)?;
            output
                .write_all(contents)
                .map(|()| output)
                .map_err(|error| Error::from(error).in_file(target))
        };
        files
            .into_iter()
            .map(write)
            .collect::<Result<Vec<_>, _>>()?
            .into_iter()
            .try_for_each(Self::commit)
    }

    /// Removes every unfinished file and ends the process, as on Ctrl-C.
    pub fn abandon_all_and_exit(code: i32) -> ! {
        let unfinished = unfinished();
        for path in unfinished.iter() {
            // One that is gone was committed or dropped.
            fs::remove_file(path).ok();
        }
        std::process::exit(code)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
