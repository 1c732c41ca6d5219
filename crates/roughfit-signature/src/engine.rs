//! The engine: Horner's recurrence over a prefix-closed set of words, eight lanes at a time.
//!
//! Let `x` be a step's increment in the last letter of word `w`, and `p` the word without that
//! letter. With `G_r(empty) = 1 / r!`, a step is
//!
//! ```text
//! G_r(w) = S(w) / r! + G_(r+1)(p) x     for r from 1 to the height of the words above w
//! S(w)  += G_1(p) x
//! ```
//!
//! Each word takes a whole block of steps at once, so its coefficient stays in a register and
//! its `G` stays in the first-level cache for its children. Lanes hold whole paths, pieces of one
//! long path, or different prefixes for one wide path, whichever `schedule` finds cheapest. With
//! depth 2 and many channels it takes a matrix product instead.

mod backward;
mod checkpoints;
mod forward;
mod gradient;
mod increments;
mod pieces;
mod product;
mod reduction;
mod rules;
mod schedule;
mod spread;
mod trie;
mod unrolled;

use std::sync::OnceLock;

use roughfit_compute::{Lanes, Number, for_each};

pub(crate) use self::forward::Walker;
use self::reduction::{Reduction, Sample};
use self::schedule::Task;
pub(crate) use self::trie::Trie;
use crate::algebra::Algebra;
use crate::readout::Readout;
use crate::{Error, Real};

/// Some result was not finite. The plan, which knows the whole batch, finds the cause.
pub(crate) const NOT_FINITE: Error = Error::Overflow { path: 0 };

#[derive(Debug)]
pub(crate) struct Engine {
    pub channels: usize,
    pub readout: Readout,
    /// Present when the carried words are a whole truncated tensor, in its order.
    pub algebra: Option<Algebra>,
    trie: OnceLock<Trie>,
    /// For `f32` and `f64` results.
    reductions: [OnceLock<Reduction>; 2],
    /// By the length of the prefixes that lanes take.
    spread_tries: Vec<OnceLock<Trie>>,
}

/// A thread's buffers.
#[derive(Default)]
pub(crate) struct Scratch {
    pub walker: Walker,
    pub readout: Vec<Lanes>,
}

impl Engine {
    pub fn dense(algebra: Algebra, readout: Readout) -> Self {
        Self {
            channels: algebra.shape.channels(),
            readout,
            spread_tries: (0..algebra.shape.depth()).map(|_| OnceLock::new()).collect(),
            algebra: Some(algebra),
            trie: OnceLock::new(),
            reductions: Default::default(),
        }
    }

    pub fn sparse(channels: usize, trie: Trie, slots: Vec<u32>) -> Self {
        Self {
            channels,
            readout: Readout::Select(slots),
            algebra: None,
            trie: OnceLock::from(trie),
            reductions: Default::default(),
            spread_tries: Vec::new(),
        }
    }

    /// The words carried when none is recovered from others.
    pub fn trie(&self) -> &Trie {
        self.trie.get_or_init(|| {
            let shape = self.tensor().shape;
            let top = shape.level(shape.depth()).start as u32;
            let lyndon = self.readout.lyndon_top();
            Trie::dense(shape, |slot| {
                slot < top || lyndon.is_none_or(|lyndon| lyndon.binary_search(&slot).is_ok())
            })
        })
    }

    pub fn tensor(&self) -> &Algebra {
        self.algebra.as_ref().expect("only dense engines are given work that needs the algebra")
    }

    /// The number of coefficients in a lane's state.
    pub fn slots(&self) -> usize {
        self.algebra.as_ref().map_or_else(|| self.trie().slots, Algebra::size)
    }

    fn steps<T>(&self, path: &[T]) -> usize {
        path.len() / self.channels - 1
    }

    /// Writes the result for each path, given as (point, channel), to its row.
    pub fn run<T: Real, U: Real>(&self, paths: &[&[T]], rows: Vec<&mut [U]>) -> Result<(), Error> {
        // With one channel, every path has the signature of its chord.
        if let (1, Readout::All(_)) = (self.channels, &self.readout) {
            return paths.iter().zip(rows).try_for_each(|(path, row)| powers(path, row));
        } else if self.channels == 1 && paths.iter().any(|path| path.len() > 2) {
            let chords: Vec<[T; 2]> =
                paths.iter().map(|path| [path[0], path[path.len() - 1]]).collect();
            return self.run(&chords.iter().map(|chord| &chord[..]).collect::<Vec<_>>(), rows);
        }
        let steps: Vec<usize> = paths.iter().map(|path| self.steps(path)).collect();
        let schedule = schedule::forward(self, &steps);
        let reduction = schedule.reduces.then(|| self.reduction::<U>());
        let (paths, mut rows) = (schedule.arrange(paths.to_vec()), schedule.arrange(rows));
        let tasks = schedule.deal(&paths, &mut rows);
        for_each(tasks, schedule.cycles, |scratch: &mut Scratch, (task, paths, rows)| {
            let reduction = reduction.filter(|_| task.reduced());
            let finite = match task {
                Task::Lanes { .. } => {
                    self.walk(paths, reduction, Sample::Paths, &mut scratch.walker)?;
                    self.readout.write(&scratch.walker.state, &mut scratch.readout, rows)
                }
                Task::Pieces { groups, .. } => {
                    let tensor = pieces::signature(self, paths[0], groups, reduction, scratch)?;
                    self.readout.write(&tensor, &mut Vec::new(), rows)
                }
                Task::Product if matches!(self.readout, Readout::All(_)) => {
                    return product::signature(self, paths[0], rows[0]);
                }
                Task::Product => {
                    let tensor = self.product(paths[0])?;
                    self.readout.write(&tensor, &mut Vec::new(), rows)
                }
                Task::Spread { prefix } => {
                    let tensor = spread::signature(self, paths[0], prefix)?;
                    self.readout.write(&tensor, &mut Vec::new(), rows)
                }
            };
            if finite { Ok(()) } else { Err(NOT_FINITE) }
        })
    }

    fn product<T: Real>(&self, path: &[T]) -> Result<Vec<f64>, Error> {
        crate::signature::filled(self.slots(), |tensor| product::signature(self, path, tensor))
    }

    fn reduction<Stored: Real>(&self) -> &Reduction {
        self.reductions[usize::from(Stored::EPSILON == f64::EPSILON)].get_or_init(|| {
            Reduction::new(
                self.tensor().shape,
                self.readout.lyndon_top().is_some(),
                Stored::EPSILON,
            )
        })
    }

    /// Leaves the coefficients of up to eight paths in the walker's state, and returns the
    /// reduction if it held.
    fn walk<'a, T: Real>(
        &self,
        paths: &[&[T]],
        reduction: Option<&'a Reduction>,
        sample: Sample,
        walker: &mut Walker,
    ) -> Result<Option<&'a Reduction>, Error> {
        if let Some(reduction) = reduction {
            walker.walk(&reduction.trie, paths)?;
            if reduction.recover(&mut walker.state, paths.len(), sample) {
                return Ok(Some(reduction));
            }
        }
        walker.walk(self.trie(), paths).map(|()| None)
    }
}

/// The signature of a path of one channel: `x^n / n!`, where `x` is its chord.
fn powers<T: Real, U: Real>(path: &[T], row: &mut [U]) -> Result<(), Error> {
    let (chord, mut term) = (path[path.len() - 1].to_f64() - path[0].to_f64(), 1.0);
    for (out, n) in row.iter_mut().zip(1_u32..) {
        term *= chord / f64::from(n);
        *out = U::from_f64(term);
    }
    row.iter().all(|value| value.is_finite()).then_some(()).ok_or(NOT_FINITE)
}

/// One lane of each value.
fn lane_of(values: &[Lanes], lane: usize) -> Vec<f64> {
    values.iter().map(|value| value.lane(lane)).collect()
}
