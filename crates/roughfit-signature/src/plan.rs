//! What to compute for each path, prepared once.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, PoisonError};

use roughfit_compute::{first_non_finite, require_memory, threads, zeroed};

use crate::algebra::Algebra;
use crate::engine::{Engine, NOT_FINITE, Trie};
use crate::logarithm::Logarithm;
use crate::readout::Readout;
use crate::{Basis, Batch, BatchView, Error, Real, Shape, Table, Windows, Word, windows};

/// Recent plans are kept until they cover this many coefficients, or are this many.
const CACHED_SIZE: usize = 1 << 21;
const CACHED_PLANS: usize = 64;

/// Chosen words are read off the whole tensor when they and their prefixes are this share of it:
/// the whole tensor has shortcuts that a subset lacks.
const DENSE_SHARE: f64 = 0.4;

/// The memory of a logarithm's tables, and of a thread's buffers for values and for gradients, in
/// tensors. A logarithm's gradient keeps each round of its series.
const LOG_TABLES: usize = 4;
const VALUE_TENSORS: usize = 4;
const GRADIENT_TENSORS: usize = 12;
/// Besides its letters, a column's word and its name each take about this many bytes.
const NAME_BYTES: usize = 128;

/// What to compute for each path: its signature, its log signature, or chosen words.
///
/// A plan is cheap to clone and safe to share between threads. Recent plans are cached, so
/// making the same one again costs nothing.
///
/// ```
/// use roughfit_signature::{BatchView, Plan, Windows};
///
/// let batch = BatchView::equal(&[0.0, 1.0, 3.0, 5.0, 5.0, 4.0], 3, 1)?;
/// let plan = Plan::signature(1, 2)?;
/// assert_eq!(plan.apply(batch)?.values(), [3.0, 4.5, -1.0, 0.5]);
/// assert_eq!(plan.along(batch, Windows::Prefixes)?.path(0), [1.0, 0.5, 3.0, 4.5]);
/// # Ok::<(), roughfit_signature::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    pub(crate) engine: Arc<Engine>,
    pub(crate) columns: Columns,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Columns {
    Signature(Shape),
    Log(Shape, Basis),
    Words(Arc<[Word]>),
}

impl Plan {
    /// All `d + d^2 + ... + d^depth` coefficients.
    pub fn signature(channels: usize, depth: usize) -> Result<Self, Error> {
        let shape = Shape::new(channels, depth)?;
        Self::cached(Columns::Signature(shape), shape, || Ok(Readout::All(shape.size())))
    }

    /// The logarithm of the signature, in a basis.
    pub fn log_signature(channels: usize, depth: usize, basis: Basis) -> Result<Self, Error> {
        let shape = Shape::new(channels, depth)?;
        Self::cached(Columns::Log(shape, basis), shape, || {
            // Refuse now what could not be used: the tables below take long to fill.
            require_memory::<f64>(&[shape.size(), LOG_TABLES])?;
            Ok(Readout::Log(Logarithm::new(Algebra::new(shape), basis)?))
        })
    }

    /// The coefficients of these words, in this order. The cost follows the words and their
    /// prefixes, so they may come from a tensor far too large to hold.
    ///
    /// ```
    /// use roughfit_signature::{PathView, Plan, Word};
    ///
    /// let plan = Plan::words(2, &[Word::from([0, 1]), Word::from([1; 30])])?;
    /// let path = PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?;
    /// assert_eq!(plan.apply(path)?.values()[0], 2.0);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn words(channels: usize, words: &[Word]) -> Result<Self, Error> {
        let mut closure = BTreeSet::new();
        for word in words {
            word.check(channels, Shape::MAX_DEPTH)?;
            let mut prefixes = (1..=word.letters().len()).rev().map(|end| &word.letters()[..end]);
            prefixes.all(|prefix| closure.insert(Word::from(prefix)));
        }
        let depth = closure.last().ok_or(Error::NoWords)?.letters().len();
        let closure: Vec<Word> = closure.into_iter().collect();
        let engine = match Shape::new(channels, depth) {
            Ok(shape) if closure.len() as f64 >= DENSE_SHARE * shape.size() as f64 => {
                let slots = words.iter().map(|word| shape.index_of(word.letters()) as u32);
                Engine::dense(Algebra::new(shape), Readout::Select(slots.collect()))
            }
            _ => {
                let slots = words.iter().map(|word| closure.partition_point(|w| w < word) as u32);
                Engine::sparse(channels, Trie::of_words(channels, &closure), slots.collect())
            }
        };
        Ok(Self { engine: Arc::new(engine), columns: Columns::Words(words.into()) })
    }

    fn cached(
        columns: Columns,
        shape: Shape,
        readout: impl FnOnce() -> Result<Readout, Error>,
    ) -> Result<Self, Error> {
        static RECENT: Mutex<Vec<Plan>> = Mutex::new(Vec::new());
        let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(plan) = recent().iter().find(|plan| plan.columns == columns) {
            return Ok(plan.clone());
        }
        let plan =
            Self { engine: Arc::new(Engine::dense(Algebra::new(shape), readout()?)), columns };
        if shape.size() <= CACHED_SIZE {
            let (mut recent, mut size) = (recent(), 0);
            recent.insert(0, plan.clone());
            recent.truncate(CACHED_PLANS);
            recent.retain(|plan| {
                size += plan.engine.slots();
                size <= CACHED_SIZE
            });
        }
        Ok(plan)
    }

    /// The number of channels that paths must have.
    pub fn channels(&self) -> usize {
        self.engine.channels
    }

    /// The number of values in a row of results.
    pub fn width(&self) -> usize {
        self.engine.readout.width()
    }

    /// Refuses a plan whose columns could not all be listed and named in memory. A name takes far
    /// more of it than a value does.
    pub fn check_room_for_names(&self) -> Result<(), Error> {
        let letters = match &self.columns {
            Columns::Signature(shape) | Columns::Log(shape, _) => shape.depth(),
            Columns::Words(_) => Shape::MAX_DEPTH,
        };
        // Once in the word, and once more in its name or in another language's copy.
        Ok(require_memory::<u8>(&[self.width(), 2, NAME_BYTES + size_of::<usize>() * letters])?)
    }

    /// Refuses work on so many `paths` if each thread cannot have so many `tensors`.
    pub(crate) fn check_room(&self, paths: usize, tensors: usize) -> Result<(), Error> {
        Ok(require_memory::<f64>(&[self.engine.slots(), tensors, paths.min(threads())])?)
    }

    /// The word of each column.
    pub fn columns(&self) -> Vec<Word> {
        match &self.columns {
            Columns::Signature(shape) | Columns::Log(shape, Basis::Expanded) => {
                shape.words().collect()
            }
            Columns::Log(shape, _) => shape.lyndon_words(),
            Columns::Words(words) => words.to_vec(),
        }
    }

    /// One row for each path: (paths, points, channels) to (paths, width).
    pub fn apply<'a, T: Real>(
        &self,
        paths: impl Into<BatchView<'a, T>>,
    ) -> Result<Table<T>, Error> {
        self.along(paths, Windows::Whole)
    }

    /// One row for each window of each path.
    ///
    /// Sliding windows cost the same at any length and subtract nothing, so a window after a
    /// large excursion is as accurate as any. For a sparse choice of words, sliding and dyadic
    /// windows are each computed afresh.
    pub fn along<'a, T: Real>(
        &self,
        paths: impl Into<BatchView<'a, T>>,
        windows: Windows,
    ) -> Result<Table<T>, Error> {
        let paths = paths.into();
        let offsets = windows.offsets(paths)?;
        let mut values = zeroed(&[offsets[paths.len()], self.width()])?;
        self.along_into(paths, windows, &mut values)?;
        Ok(Table { plan: self.clone(), offsets, values })
    }

    /// As [`Plan::along`], into the caller's buffer of shape (windows, width).
    pub fn along_into<T: Real>(
        &self,
        paths: BatchView<'_, T>,
        windows: Windows,
        out: &mut [T],
    ) -> Result<(), Error> {
        let offsets = windows.offsets(paths)?;
        let expected = offsets[paths.len()].saturating_mul(self.width());
        roughfit_path::Error::check_count("output values", expected, out.len())?;
        self.check(paths, windows == Windows::Whole)?;
        self.check_room(paths.len(), VALUE_TENSORS)?;
        let result = windows::run(&self.engine, paths, windows, &offsets, out);
        explain(result, paths, || {
            let row = first_non_finite(out).unwrap_or(0) / self.width();
            offsets.partition_point(|&start| start <= row) - 1
        })
    }

    /// The gradient of `<cotangent, self.apply(paths)>` with respect to the points.
    ///
    /// `cotangent` has shape (paths, width), and the result has the shape of `paths`.
    ///
    /// ```
    /// use roughfit_signature::{PathView, Plan};
    ///
    /// let path = PathView::new(&[0.0, 0.0, 1.0, 0.0, 1.0, 2.0], 2)?;
    /// let gradient = Plan::signature(2, 2)?.vjp(path, &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0])?;
    /// assert_eq!(gradient.into_values(), [-2.0, -0.5, 1.0, -0.5, 1.0, 1.0]);
    /// # Ok::<(), roughfit_signature::Error>(())
    /// ```
    pub fn vjp<'a, T: Real>(
        &self,
        paths: impl Into<BatchView<'a, T>>,
        cotangent: &[T],
    ) -> Result<Batch<T>, Error> {
        let paths = paths.into();
        self.check(paths, false)?;
        Error::check_values("values in the cotangent", paths.len() * self.width(), cotangent)?;
        let mut gradient = Batch::zeros(paths.iter().map(|path| path.points()), self.channels())?;
        self.check_room(paths.len(), GRADIENT_TENSORS)?;
        let inputs = paths.iter().map(|path| path.values()).zip(cotangent.chunks(self.width()));
        let result = self.engine.vjp(inputs.collect(), gradient.paths_mut().collect());
        explain(result, paths, || {
            let overflows =
                |path: crate::PathView<'_, T>| first_non_finite(path.values()).is_some();
            gradient.view().iter().position(overflows).unwrap_or(0)
        })?;
        Ok(gradient)
    }

    /// Scans the values only if a bad one might not show in the results.
    fn check<T: Real>(&self, paths: BatchView<'_, T>, whole: bool) -> Result<(), Error> {
        roughfit_path::Error::check_count("channels", self.channels(), paths.channels())?;
        let reads_all = whole
            && self.channels() > 1
            && !matches!(self.columns, Columns::Words(_))
            && paths.iter().all(|path| path.values().len() > self.channels());
        if !reads_all {
            paths.check_finite()?;
        }
        Ok(())
    }
}

/// A result that is not finite comes from a bad input or from an overflow.
fn explain<T: Real>(
    result: Result<(), Error>,
    paths: BatchView<'_, T>,
    overflowing: impl FnOnce() -> usize,
) -> Result<(), Error> {
    if result == Err(NOT_FINITE) {
        paths.check_finite()?;
        return Err(Error::Overflow { path: overflowing() });
    }
    result
}
