//! One solution of one order on its way across the grid.

use roughfit_compute::{LANES, Lanes, Number};

use crate::cell::{Peaks, cross_row, ratio};

/// Lets huge terms be squared, while small ones stay clear of the slow subnormal numbers.
const TAIL_SCALE: f64 = 1e-100;

pub(super) struct Pass {
    /// The kernel's value on the first edges, by which the results are divided.
    start: f64,
    edges: Vec<Lanes>,
    side: Vec<Lanes>,
    /// Whether lane `l` holds strip `l` of one pair's columns.
    strips: bool,
    /// The sum of squares of the last terms on the grid's far edges, times `TAIL_SCALE` squared.
    tails: Lanes,
    peaks: Peaks,
}

/// What a pass found for each pair.
#[derive(Clone, Copy)]
pub(super) struct Solution {
    pub values: Lanes,
    /// The size of the last terms of the series: on the far edges together, or the largest inside.
    pub tails: Lanes,
    /// The kernel's greatest size anywhere on the grid.
    pub peaks: Lanes,
}

impl Pass {
    pub fn new(start: f64, edges: Vec<Lanes>, terms: usize, strips: bool) -> Self {
        let side = vec![Lanes::default(); terms];
        Self { start, edges, side, strips, tails: Lanes::default(), peaks: Peaks::default() }
    }

    fn add_tail(&mut self, term: Lanes) {
        self.tails =
            Lanes::from_fn(|lane| self.tails.0[lane] + (term.0[lane] * TAIL_SCALE).powi(2));
    }

    pub fn cross(&mut self, rhos: &[Lanes]) {
        // A strip starts from the right edge of the strip before it.
        let strips = self.strips;
        for edge in &mut self.side {
            *edge = Lanes::from_fn(|lane| if strips && lane > 0 { edge.0[lane - 1] } else { 0.0 });
        }
        cross_row(rhos, &mut self.edges, &mut self.side, &mut self.peaks);
        self.add_tail(self.side[self.side.len() - 1]);
    }

    pub fn finish(mut self) -> Solution {
        let terms = self.side.len();
        let edges = std::mem::take(&mut self.edges);
        for edge in edges.chunks(terms) {
            self.add_tail(edge[terms - 1]);
        }
        let corner = &edges[edges.len() - terms..];
        let source = |lane: usize| if self.strips { LANES - 1 } else { lane };
        let largest = |peaks: Lanes, lane: usize| {
            if self.strips { peaks.0.into_iter().fold(0.0, f64::max) } else { peaks.0[lane] }
        };
        let value = |lane| {
            let terms = corner.iter().enumerate().rev();
            terms.map(|(k, term)| term.0[source(lane)] * ratio(0, k)).sum::<f64>() / self.start
        };
        let tail = |lane| {
            let on_far_edges = self.tails.0[source(lane)].sqrt() / TAIL_SCALE;
            on_far_edges.max(largest(self.peaks.last_term, lane)) * ratio(0, terms - 1) / self.start
        };
        Solution {
            values: Lanes::from_fn(value),
            tails: Lanes::from_fn(tail),
            peaks: Lanes::from_fn(|lane| largest(self.peaks.value, lane) / self.start),
        }
    }
}
