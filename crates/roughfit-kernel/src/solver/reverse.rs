//! Going back over the grid with the adjoint of a pass, in bounded memory.
//!
//! Rows that do not fit are recomputed from checkpoints, by bisection (Griewank, 1992).

use std::ops::Range;

use roughfit_compute::{Lanes, Number};

use super::Solver;
use crate::cell::{LADDER, Peaks, cross_row, ratio, recross_row};
use crate::{Error, StaticKernel};

/// Rows of edges are stored up to this many bytes, and recomputed beyond.
const STORED_BYTES: usize = 8 << 20;

/// One row of cells, just after the adjoint has crossed it. The solver's `rhos` hold the adjoints
/// of its inner products.
pub(crate) struct Row<'a> {
    /// The segment of `x` that it lies in, and whether it is the lowest row there.
    pub segment: usize,
    pub starts_segment: bool,
    /// The bottom edges and their adjoints, as (cell, term).
    pub edges: &'a [Lanes],
    pub edges_bar: &'a [Lanes],
    /// The terms of the left edges, each times its adjoint.
    pub side_effects: &'a [Lanes],
}

type Visit<'a> = dyn FnMut(&mut Solver, Row<'_>) + 'a;

struct Reverse<'a> {
    solver: &'a mut Solver,
    kernel: &'a StaticKernel,
    /// The segment of `x` that each row of cells lies in.
    segments: Vec<usize>,
    edges_bar: Vec<Lanes>,
    sides: Vec<Lanes>,
}

impl Solver {
    /// Visits the rows of the latest pass, from the last to the first. It must not be in strips.
    pub fn reverse(&mut self, kernel: &StaticKernel, visit: &mut Visit<'_>) -> Result<(), Error> {
        let terms = LADDER[self.rung];
        let first = self.first_edges(terms, 1.0)?;
        let mut edges_bar = vec![Lanes::default(); first.len() - terms];
        edges_bar.extend((0..terms).map(|k| Lanes::splat(ratio(0, k))));
        let cuts = self.cuts[0].iter().enumerate();
        let segments: Vec<usize> =
            cuts.flat_map(|(segment, &parts)| std::iter::repeat_n(segment, parts)).collect();
        let rows = 0..segments.len();
        let sides = vec![Lanes::default(); first.len()];
        Reverse { solver: self, kernel, segments, edges_bar, sides }.rows(rows, first, visit);
        Ok(())
    }
}

impl Reverse<'_> {
    fn cross(&mut self, row: usize, edges: &mut [Lanes]) {
        self.solver.load_row(self.kernel, self.segments[row]);
        let mut side = [Lanes::default(); LADDER[LADDER.len() - 1]];
        let terms = LADDER[self.solver.rung];
        cross_row(&self.solver.rhos, edges, &mut side[..terms], &mut Peaks::default());
    }

    /// Goes back over some rows, given the edges below the first.
    fn rows(&mut self, rows: Range<usize>, mut edges: Vec<Lanes>, visit: &mut Visit<'_>) {
        let size = edges.len();
        if rows.len() > 2 && rows.len() * size * size_of::<Lanes>() > STORED_BYTES {
            let middle = rows.start + rows.len() / 2;
            let mut later = edges.clone();
            for row in rows.start..middle {
                self.cross(row, &mut later);
            }
            self.rows(middle..rows.end, later, visit);
            return self.rows(rows.start..middle, edges, visit);
        }
        edges.reserve(size * (rows.len() - 1));
        for row in rows.start..rows.end - 1 {
            let start = edges.len();
            edges.extend_from_within(start - size..);
            self.cross(row, &mut edges[start..]);
        }
        for (row, edges) in rows.zip(edges.chunks(size)).rev() {
            let segment = self.segments[row];
            self.solver.load_row(self.kernel, segment);
            recross_row(&mut self.solver.rhos, edges, &mut self.edges_bar, &mut self.sides);
            let starts_segment = row == 0 || self.segments[row - 1] != segment;
            let edges_bar = &self.edges_bar;
            visit(
                self.solver,
                Row { segment, starts_segment, edges, edges_bar, side_effects: &self.sides },
            );
        }
    }
}
