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
mod recovery;
mod schedule;
mod spread;
#[cfg(test)]
mod tests;
mod trie;
mod unrolled;

use std::sync::OnceLock;

use roughfit_compute::{LANES, Lanes, Number};

pub(crate) use self::forward::Walker;
use self::recovery::{LaneSet, Recovery};
use self::schedule::{Carry, Schedule, Task, Work};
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
    recoveries: [OnceLock<Recovery>; 2],
    /// By the length of the prefixes that lanes take.
    spread_tries: Vec<OnceLock<Trie>>,
}

/// A thread's buffers.
#[derive(Default)]
pub(crate) struct Scratch {
    pub walker: Walker,
    pub readout: Vec<Lanes>,
    /// The signatures of the pieces before the one in hand.
    earlier: Vec<Lanes>,
}

impl Engine {
    pub fn dense(algebra: Algebra, readout: Readout) -> Self {
        Self {
            channels: algebra.shape.channels(),
            readout,
            spread_tries: (0..algebra.shape.depth()).map(|_| OnceLock::new()).collect(),
            algebra: Some(algebra),
            trie: OnceLock::new(),
            recoveries: Default::default(),
        }
    }

    pub fn sparse(channels: usize, trie: Trie, slots: Vec<u32>) -> Self {
        Self {
            channels,
            readout: Readout::Select(slots),
            algebra: None,
            trie: OnceLock::from(trie),
            recoveries: Default::default(),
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
        let schedule = self.schedule(paths.iter().copied(), Work::Values, Carry::Few);
        self.run_by(&schedule, paths.to_vec(), rows)
    }

    fn schedule<'a, T: Real>(
        &self,
        paths: impl Iterator<Item = &'a [T]>,
        work: Work,
        least: Carry,
    ) -> Schedule {
        // Lengths mostly repeat, and beside a short path a division is not cheap.
        let mut latest = 0;
        let steps_of = |path: &[T]| {
            if path.len() != (latest + 1) * self.channels {
                latest = self.steps(path);
            }
            latest
        };
        let steps: Vec<usize> = paths.map(steps_of).collect();
        schedule::plan(self, &steps, work, least)
    }

    /// Follows a schedule, and then redoes with every word the paths that recovery left in doubt.
    fn run_by<T: Real, U: Real>(
        &self,
        schedule: &Schedule,
        paths: Vec<&[T]>,
        rows: Vec<&mut [U]>,
    ) -> Result<(), Error> {
        let recovery = schedule.recovers.then(|| self.recovery::<U>());
        let (paths, rows) = schedule.execute(paths, rows, |scratch, task, paths, rows| {
            let recovery = recovery.filter(|_| task.carry() == Carry::Few);
            self.run_task(task, recovery, paths, rows, scratch)
        })?;
        if paths.is_empty() {
            return Ok(());
        }
        let in_full = self.schedule(paths.iter().copied(), Work::Values, Carry::Everything);
        self.run_by(&in_full, paths, rows)
    }

    /// Writes the rows of one task, and returns the lanes whose rows must be done again.
    fn run_task<T: Real, U: Real>(
        &self,
        task: Task,
        recovery: Option<&Recovery>,
        paths: &[&[T]],
        rows: &mut [&mut [U]],
        scratch: &mut Scratch,
    ) -> Result<LaneSet, Error> {
        let mut tensor = match (task, recovery) {
            (Task::Lanes { .. }, Some(recovery)) => {
                let doubt = self.recover_in_pieces(recovery, paths, scratch)?;
                // A term of an identity can overflow where its result does not.
                let is_written = doubt.len() < paths.len() && self.write_lanes(scratch, rows);
                return Ok(if is_written { doubt } else { LaneSet::ALL });
            }
            (Task::Lanes { .. }, None) => {
                scratch.walker.walk(self.trie(), paths)?;
                self.mend_powers(&mut scratch.walker.state);
                return done(self.write_lanes(scratch, rows));
            }
            (Task::Product, _) if matches!(self.readout, Readout::All(_)) => {
                product::signature(self, paths[0], rows[0])?;
                return done(true);
            }
            (Task::Product, _) => self.product(paths[0])?,
            (Task::Pieces { groups, .. }, _) => {
                pieces::signature(self, paths[0], groups, recovery, scratch)?
            }
            (Task::Spread { prefix }, _) => spread::signature(self, paths[0], prefix)?,
        };
        self.mend_powers(&mut tensor);
        done(self.readout.write(&tensor, &mut Vec::new(), rows))
    }

    /// Along a path, a channel's spike costs its powers their digits. The chord gives them exactly.
    fn mend_powers<N: Number>(&self, tensor: &mut [N]) {
        if let Some(algebra) = &self.algebra {
            algebra.set_powers(tensor);
        }
    }

    fn write_lanes<U: Real>(&self, scratch: &mut Scratch, rows: &mut [&mut [U]]) -> bool {
        self.readout.write(&scratch.walker.state, &mut scratch.readout, rows)
    }

    fn product<T: Real>(&self, path: &[T]) -> Result<Vec<f64>, Error> {
        crate::signature::filled(self.slots(), |tensor| product::signature(self, path, tensor))
    }

    fn recovery<Stored: Real>(&self) -> &Recovery {
        self.recoveries[usize::from(Stored::EPSILON == f64::EPSILON)].get_or_init(|| {
            Recovery::new(self.tensor().shape, self.readout.lyndon_top().is_some(), Stored::EPSILON)
        })
    }

    /// Leaves the coefficients of up to eight paths in the walker's state, and returns the lanes
    /// in doubt. Each path is recovered in as many pieces as its accuracy needs.
    fn recover_in_pieces<T: Real>(
        &self,
        recovery: &Recovery,
        paths: &[&[T]],
        scratch: &mut Scratch,
    ) -> Result<LaneSet, Error> {
        let Scratch { walker, earlier, .. } = scratch;
        let count = recovery.limits.pieces(recovery.trie.most_steps(paths));
        if count == 1 {
            return recovery.walk(paths, count, walker);
        }
        let mut doubt = LaneSet::default();
        for index in 0..count {
            let mut parts: [&[T]; LANES] = Default::default();
            for (part, path) in parts.iter_mut().zip(paths) {
                *part = pieces::piece(self, path, index, count);
            }
            let parts = &parts[..paths.len()];
            doubt = doubt.union(recovery.walk(parts, count, walker)?);
            // Where the pieces' chords cancel, the product magnifies any error in their powers.
            self.tensor().set_powers(&mut walker.state);
            if index == 0 {
                std::mem::swap(earlier, &mut walker.state);
            } else {
                self.tensor().multiply(earlier, &walker.state);
            }
        }
        std::mem::swap(earlier, &mut walker.state);
        self.tensor().set_powers(&mut walker.state);
        Ok(doubt)
    }
}

/// The end of a task that leaves nothing in doubt.
fn done(finite: bool) -> Result<LaneSet, Error> {
    if finite { Ok(LaneSet::default()) } else { Err(NOT_FINITE) }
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
