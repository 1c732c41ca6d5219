//! The ways in: files, frames and arrays.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use roughfit_path::{Series, Targets, Task};

use crate::assemble::{self, assemble};
use crate::dialect::Dialect;
use crate::error::{Error, Problem, Question};
use crate::formats::array::{self, Array};
use crate::formats::frame::Frame;
use crate::formats::text::Text;
use crate::formats::{Readable, npy, ts};
use crate::options::{Decimal, Layout, Options, Pick};
use crate::reading::{Note, Reading};
use crate::sniff::sniff as sniff_table;
use crate::source::{FileKind, Source};
use crate::targets;

/// A file, by what it takes to read it.
enum Opened {
    Table(Box<dyn Readable>),
    Ts(Source),
    Npy(npy::Stored),
}

impl Opened {
    fn new(file: &Path, options: &Options) -> Result<Self, Error> {
        if file.is_dir() {
            return Self::parquet(file);
        }
        let source = Source::new(file)?;
        match source.kind(file)? {
            FileKind::Text => Ok(Self::Table(Box::new(Text::open(source, options)?))),
            FileKind::Ts => Ok(Self::Ts(source)),
            FileKind::Npy => Ok(Self::Npy(npy::read(&source)?)),
            FileKind::Parquet => Self::parquet(file),
        }
    }

    #[cfg(feature = "parquet")]
    fn parquet(file: &Path) -> Result<Self, Error> {
        Ok(Self::Table(Box::new(crate::formats::parquet::Parquet::open(file)?)))
    }

    #[cfg(not(feature = "parquet"))]
    fn parquet(_: &Path) -> Result<Self, Error> {
        Err(Problem::NoParquet.into())
    }

    fn read(self, options: &Options) -> Result<Reading, Error> {
        match self {
            Self::Table(table) => read_table(&*table, options),
            Self::Ts(source) => {
                let (rows, description) = ts::read(&source, options)?;
                assemble(rows, description)
            }
            Self::Npy(npy::Stored { array, .. }) => {
                let shape = array.shape.clone();
                let mut reading = read_array(array, options)?;
                if options.axes.is_none()
                    && shape.len() > 1
                    && let Some(axes) = reading.dialect.axes.clone()
                {
                    reading.notes.insert(0, Note::Axes { shape, axes });
                }
                Ok(reading)
            }
        }
    }
}

fn read_table(table: &dyn Readable, options: &Options) -> Result<Reading, Error> {
    let sniffed = sniff_table(table, options)?;
    assemble(table.read(&sniffed.reader)?, sniffed.description)
}

/// The UCR archive's `NAME_TRAIN.tsv` and `NAME_TEST.tsv` are a format of their own: no header, and
/// a row for each path with its class first. Gives the options that say so, for such a file.
fn archive_options(file: &Path, opened: &Opened, options: &Options) -> Option<Options> {
    let name = file.file_name()?.to_string_lossy();
    let Opened::Table(table) = opened else { return None };
    let is_archive =
        (name.ends_with("_TRAIN.tsv") || name.ends_with("_TEST.tsv")) && !table.head().is_named();
    if !is_archive || options.layout == Some(Layout::Long) || options.target != Pick::Sniffed {
        return None;
    }
    Some(Options { layout: Some(Layout::Wide), target: Pick::of(Some("1")), ..options.clone() })
}

/// Reads a file, or a folder of Parquet files. The format is told by its first bytes, and then by
/// its extension. The [crate's example](crate) shows it.
pub fn read(file: &Path, options: &Options) -> Result<Reading, Error> {
    let read = || {
        let opened = Opened::new(file, options)?;
        let Some(for_archive) = archive_options(file, &opened, options) else {
            return opened.read(options);
        };
        let mut reading = opened.read(&for_archive)?;
        reading.targets = reading.targets.map(|targets| targets.declared(Task::Classification));
        Ok(reading)
    };
    read().map_err(|error| error.in_file(file))
}

/// Finds how [`read`] would read a file. A table's rows are not checked, so this can show why they
/// are refused. [`Dialect`] has an example.
pub fn sniff(file: &Path, options: &Options) -> Result<Dialect, Error> {
    let sniff = || {
        let opened = Opened::new(file, options)?;
        let options =
            archive_options(file, &opened, options).map_or(Cow::Borrowed(options), Cow::Owned);
        match opened {
            Opened::Table(table) => Ok(sniff_table(&*table, &options)?.description.dialect),
            Opened::Ts(_) | Opened::Npy(_) => Ok(opened.read(&options)?.dialect),
        }
    };
    sniff().map_err(|error: Error| error.in_file(file))
}

/// Reads some paths by any of the readers here, and their targets from a `file` if one is given.
///
/// That is a table with an id column and a target column, or holds the targets in order, as a single
/// column or a `.npy` vector. The option `target` then names a column of it.
///
/// ```
/// use roughfit_io::{Options, read, with_targets};
///
/// let folder = tempfile::tempdir()?;
/// let [paths, targets] = ["paths.csv", "y.csv"].map(|name| folder.path().join(name));
/// std::fs::write(&paths, "id,x\na,1\na,2\nb,3\n")?;
/// std::fs::write(&targets, "id,y\nb,0.5\na,1.5\n")?;
/// let reading = with_targets(Some(&targets), &Options::default(), |options| read(&paths, options))?;
/// assert_eq!(reading.needed_targets()?.numbers()?, [1.5, 0.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn with_targets(
    file: Option<&Path>,
    options: &Options,
    read_paths: impl FnOnce(&Options) -> Result<Reading, Error>,
) -> Result<Reading, Error> {
    let Some(file) = file else { return read_paths(options) };
    let mut reading = read_paths(&Options { has_own_targets: true, ..options.clone() })?;
    let targets = read_targets(file, &reading, options);
    reading.targets = Some(targets.map_err(|error| error.in_file(file))?);
    Ok(reading)
}

fn read_targets(file: &Path, paths: &Reading, options: &Options) -> Result<Targets, Error> {
    // Only the names and the decimal mark are shared with the file of paths.
    let for_targets = Options { header: None, skip: None, separator: None, ..options.clone() };
    let opened = match Opened::new(file, &for_targets) {
        // A first line of numbers is settled by what the others hold.
        Err(error) if matches!(*error.problem, Problem::Ambiguous(Question::Header)) => {
            Opened::new(file, &Options { header: Some(true), ..for_targets.clone() })?
        }
        opened => opened?,
    };
    match opened {
        Opened::Table(table) => targets::of_table(&*table, paths, &for_targets),
        Opened::Npy(stored) => targets::of_array(stored, paths.series.len()),
        Opened::Ts(_) => Err(Problem::NoTargetColumn.into()),
    }
}

impl Reading {
    /// The targets, or an error that says how to give them.
    pub fn needed_targets(&self) -> Result<&Targets, Error> {
        Ok(self.targets.as_ref().ok_or(Problem::NoTargets)?)
    }
}

/// Reads a table in memory by the rules for a file. [`Frame`] has an example.
pub fn read_frame(frame: &Frame, options: &Options) -> Result<Reading, Error> {
    read_table(frame, options)
}

/// Finds how [`read_frame`] would read it, as [`sniff`] does for a file.
pub fn sniff_frame(frame: &Frame, options: &Options) -> Result<Dialect, Error> {
    Ok(sniff_table(frame, options)?.description.dialect)
}

/// Reads the paths of several long tables, one after another. Their channels are matched by name.
/// The paths keep their ids if all have one of their own, and are numbered otherwise.
///
/// ```
/// use roughfit_io::{Column, Frame, Values};
///
/// let column = |name, value| Column::new(name, Values::Numbers(vec![value]));
/// let first = Frame::new(vec![column("a", 1.0), column("b", 2.0)])?;
/// let second = Frame::new(vec![column("b", 4.0), column("a", 3.0)])?;
/// let series = roughfit_io::read_frames(&[first, second], &Default::default())?.series;
/// assert_eq!(series.paths().values(), [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), roughfit_io::Error>(())
/// ```
pub fn read_frames(frames: &[Frame], options: &Options) -> Result<Reading, Error> {
    let options = Options { layout: Some(Layout::Long), ..options.clone() };
    let readings = frames.iter().map(|frame| read_table(frame, &options));
    let mut readings = readings.collect::<Result<Vec<_>, _>>()?;
    let mut series = Series::concat(readings.iter().map(|reading| &reading.series))?;
    let has_ids = readings.iter().all(|reading| reading.dialect.id != Pick::Absent)
        && series.ids().iter().collect::<HashSet<_>>().len() == series.len();
    if !has_ids {
        let numbers = (0..series.len()).map(|number| number.to_string()).collect();
        series = series.with_ids(numbers)?;
    }
    let has_targets = readings.iter().any(|reading| reading.targets.is_some());
    let mut texts = Vec::new();
    for reading in &readings {
        let missing = || vec![String::new(); reading.series.len()];
        texts.extend(
            reading.targets.as_ref().map_or_else(missing, |targets| targets.texts().into_owned()),
        );
    }
    let mut notes = Vec::new();
    for note in readings.iter().flat_map(|reading| &reading.notes) {
        if !matches!(note, Note::Missing { .. }) && !notes.contains(note) {
            notes.push(note.clone());
        }
    }
    if let values @ 1.. = series.missing() {
        notes.push(Note::Missing { values });
    }
    let first = readings.swap_remove(0);
    let task = first.targets.and_then(|targets| targets.declared_task());
    let decimal = first.dialect.decimal.unwrap_or(Decimal::Point);
    let targets = if has_targets { Some(assemble::targets(texts, decimal, task)) } else { None };
    let id = if has_ids { first.dialect.id.clone() } else { Pick::Absent };
    Ok(Reading { series, targets, dialect: Dialect { id, ..first.dialect }, notes })
}

/// Reads an array by the rules for a `.npy` file. [`Array`] has an example.
pub fn read_array(array: Array<'_>, options: &Options) -> Result<Reading, Error> {
    read_list(vec![array], options)
}

/// Reads the paths of several arrays, one after another. The option `axes` may start with `path`
/// even if each array is one path.
pub fn read_list(arrays: Vec<Array<'_>>, options: &Options) -> Result<Reading, Error> {
    let (rows, description) = array::read(arrays, options)?;
    assemble(rows, description)
}
