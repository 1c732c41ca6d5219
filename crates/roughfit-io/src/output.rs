//! A file that is written whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempPath;

use crate::error::{Error, Problem};

/// The temporary files that exist now.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The file that writing to `path` would make or replace. Folders that do not exist yet would be
/// made, so a `..` after one leads back out of it.
fn destination(path: &Path) -> io::Result<PathBuf> {
    let mut reached = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        if component == Component::ParentDir {
            reached.pop();
        } else {
            reached.push(component);
            reached = fs::canonicalize(&reached).unwrap_or(reached);
        }
    }
    Ok(reached)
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
            if fs::metadata(target).is_ok_and(|metadata| !metadata.is_file()) {
                return Ok(Self {
                    file: File::create(target)?,
                    target: target.to_owned(),
                    temporary: None,
                });
            }
            let target = destination(target)?;
            let existing = fs::metadata(&target).ok();
            let folder = target.parent().unwrap_or(&target);
            let mut unfinished = unfinished();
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

    /// Refuses `outputs` that would replace one of the `inputs`, or each other, however their paths
    /// are spelled.
    ///
    /// ```
    /// use std::path::Path;
    ///
    /// let input = Path::new("a.csv");
    /// let output = Path::new("new/../a.csv");
    /// assert!(roughfit_io::Output::check_apart([input], [output]).is_err());
    /// ```
    pub fn check_apart<'a>(
        inputs: impl IntoIterator<Item = &'a Path>,
        outputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<(), Error> {
        let locate = |path| destination(path).map_err(|error| Error::from(error).in_file(path));
        let mut taken = inputs.into_iter().map(locate).collect::<Result<Vec<_>, _>>()?;
        for output in outputs {
            let location = locate(output)?;
            if taken.contains(&location) {
                return Err(Error::from(Problem::Overwrite).in_file(output));
            }
            taken.push(location);
        }
        Ok(())
    }

    /// Gives the file its name, once its contents are on the disk. So a power cut leaves the earlier
    /// file or this one.
    pub fn commit(self) -> Result<(), Error> {
        Self::commit_all(vec![self])
    }

    /// Names some files, once all are on the disk.
    pub fn commit_all(outputs: Vec<Self>) -> Result<(), Error> {
        for output in outputs.iter().filter(|output| output.temporary.is_some()) {
            output.file.sync_all().map_err(|error| Error::from(error).in_file(&output.target))?;
        }
        // Holding the list keeps an interrupt from falling between two of them.
        let _unfinished = unfinished();
        for Self { target, temporary, .. } in outputs {
            let Some(temporary) = temporary else { continue };
            let named = temporary.persist(&target);
            named.map_err(|failure| Error::from(failure.error).in_file(&target))?;
            // This makes the new name last. Not every system can open or sync a folder, and without
            // it the file is still whole under one name or the other.
            if let Some(Ok(folder)) = target.parent().map(File::open) {
                folder.sync_all().ok();
            }
        }
        Ok(())
    }

    /// Writes some files, and names them only once all are on the disk.
    pub fn write_all_or_none<'a>(
        files: impl IntoIterator<Item = (&'a Path, &'a [u8])>,
    ) -> Result<(), Error> {
        let mut outputs = Vec::new();
        for (target, contents) in files {
            let mut output = Self::create(target)?;
            output.write_all(contents).map_err(|error| Error::from(error).in_file(target))?;
            outputs.push(output);
        }
        Self::commit_all(outputs)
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
