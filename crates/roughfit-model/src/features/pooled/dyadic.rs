//! Signatures of a path's halves, quarters and so on, which know where in it things happen.

use std::ops::Range;

use roughfit_path::{Batch, BatchView, Windows};
use roughfit_signature::Plan;

use crate::error::Error;

/// The signature of time and some channels over each dyadic window, after a base point.
#[derive(Clone, Debug)]
pub(crate) struct Dyadic {
    pub channels: Range<usize>,
    pub depth: usize,
    pub levels: usize,
    plan: Plan,
}

impl Dyadic {
    pub fn new(channels: Range<usize>, depth: usize, levels: usize) -> Result<Self, Error> {
        Ok(Self { plan: Plan::signature(channels.len() + 1, depth)?, channels, depth, levels })
    }

    pub fn width(&self) -> usize {
        ((1 << self.levels) - 1) * self.plan.width()
    }

    /// Appends these features to each path's row. `timed` has time and then all channels, and a
    /// usual path lasts about `length`.
    pub fn extend(
        &self,
        timed: BatchView<'_>,
        length: f64,
        rows: &mut [Vec<f64>],
    ) -> Result<(), Error> {
        let width = self.channels.len() + 1;
        let mut based_paths = Batch::zeros(timed.iter().map(|path| path.points() + 1), width)?;
        for (out, path) in based_paths.paths_mut().zip(timed.iter()) {
            // The first point stays at the origin, as a base point.
            for (out, point) in
                out.chunks_mut(width).skip(1).zip(path.values().chunks(path.channels()))
            {
                out[0] = point[0] / length;
                out[1..].copy_from_slice(&point[1..][self.channels.clone()]);
            }
        }
        let table = self.plan.along(based_paths.view(), Windows::Dyadic { levels: self.levels })?;
        for (path, row) in rows.iter_mut().enumerate() {
            row.extend(table.path(path));
        }
        Ok(())
    }

    /// `timed` names time and then all channels.
    pub fn names(&self, timed: &[String]) -> Vec<String> {
        let letters = [&timed[..1], &timed[1..][self.channels.clone()]].concat();
        let words: Vec<String> =
            self.plan.columns().iter().map(|word| word.name(&letters)).collect();
        let mut names = Vec::new();
        for parts in (0..self.levels).map(|level| 1 << level) {
            for part in 1..=parts {
                names
                    .extend(words.iter().map(|word| format!("{word} over part {part} of {parts}")));
            }
        }
        names
    }
}
