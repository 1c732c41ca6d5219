//! Finding the order and the subdivision that meet the tolerance.

use std::ops::Range;

use roughfit_compute::{LANES, Lanes, Number, zeroed};

use crate::cell::{LADDER, cross_row, ratio};
use crate::lift::Lifted;
use crate::tile::Tile;
use crate::{Error, Kernel, StaticKernel, truncated};

/// A segment's series behaves like that of `I0(2 sqrt(size))`, where its size is its length times
/// the other path's reach. Segments are cut to each of these sizes in turn, as need be.
const SIZES: [f64; 3] = [12.0, 4.0, 1.5];
/// A segment larger than this overflows the kernel, or would take minutes to cut up.
const MAX_SIZE: f64 = 1e5;
/// Subdivision may multiply the cells a thousandfold, or bring them to this many.
const MAX_CELLS: f64 = 1e8;
/// A single pair this long is spread across the lanes.
pub(crate) const STRIP_SEGMENTS: usize = 4 * LANES;

pub(crate) type Pair<'a> = (&'a Lifted<'a>, &'a Lifted<'a>);

#[derive(Default)]
pub(crate) struct Solver {
    pub tile: Tile,
    /// How many parts each row and each column is cut into.
    pub cuts: [Vec<usize>; 2],
    /// The rung of the ladder that was accepted last, and the one to try first next time.
    pub rung: usize,
    next_rung: Option<usize>,
    /// Whether lane `l` holds strip `l` of one pair's columns, `l` rows behind the first.
    strips: bool,
    products: Vec<Lanes>,
    pub rhos: Vec<Lanes>,
    cells_in_row: usize,
}

impl Solver {
    /// Starts afresh, so that results do not depend on which tasks a thread took before.
    pub fn forget(&mut self) {
        self.next_rung = None;
    }

    /// The kernels of up to eight pairs.
    pub fn solve(
        &mut self,
        kernel: &Kernel,
        pairs: &[Pair<'_>],
        may_strip: bool,
    ) -> Result<Lanes, Error> {
        let size = |&(x, y): &Pair<'_>| (x.longest * y.reach).max(y.longest * x.reach);
        let largest = pairs.iter().map(size).fold(0.0, f64::max);
        let mut failing = pairs.iter().position(|pair| size(pair) == largest).unwrap_or(0);
        if let Some(depth) = kernel.depth {
            self.load(&kernel.static_kernel, pairs, f64::INFINITY, false);
            let values = truncated::solve(&mut self.tile, &kernel.static_kernel, depth)?;
            let overflow = values.0.iter().position(|value| !value.is_finite());
            return overflow.map_or(Ok(values), |lane| Err(self.failure(kernel, pairs, lane)));
        }
        for target in SIZES.into_iter().filter(|_| largest <= MAX_SIZE) {
            self.load(&kernel.static_kernel, pairs, target, may_strip);
            let cells =
                self.cuts.iter().map(|cuts| cuts.iter().sum::<usize>() as f64).product::<f64>();
            if cells > MAX_CELLS.max(1e3 * (self.tile.rows * self.tile.columns) as f64) {
                break;
            }
            // Segments are rarely aligned with the other path, so the first guess takes half the size.
            let last_term = |terms: usize| {
                (largest.min(target) / 2.0).powi(terms as i32 - 1) * ratio(0, terms - 1).powi(2)
            };
            let guess =
                LADDER.iter().take_while(|&&terms| last_term(terms) > kernel.tolerance).count();
            let first = self
                .next_rung
                .map_or(guess, |known| known.max(guess.saturating_sub(2)))
                .clamp(1, LADDER.len() - 1);
            let mut lower = Lanes::default();
            for rung in first..LADDER.len() {
                let found = self.passes(
                    &kernel.static_kernel,
                    if rung == first { rung - 1 } else { rung }..rung + 1,
                )?;
                let (values, tails) = found[found.len() - 1];
                if rung == first {
                    lower = found[0].0;
                }
                let excess = |lane: usize| {
                    let gap =
                        (2.0 * (values.0[lane] - lower.0[lane]).abs()).max(0.25 * tails.0[lane]);
                    gap / (kernel.tolerance * values.0[lane].abs().max(1.0))
                };
                if let Some(lane) = (0..pairs.len())
                    .find(|&lane| !(values.0[lane].is_finite() && lower.0[lane].is_finite()))
                {
                    return Err(self.failure(kernel, pairs, lane));
                }
                failing =
                    (0..pairs.len()).max_by(|&a, &b| excess(a).total_cmp(&excess(b))).unwrap_or(0);
                if excess(failing) <= 1.0 {
                    (self.rung, self.next_rung) =
                        (rung, Some(rung - usize::from(excess(failing) < 0.01)));
                    return Ok(values);
                }
                lower = values;
            }
        }
        Err(self.failure(kernel, pairs, failing))
    }

    fn failure(&mut self, kernel: &Kernel, pairs: &[Pair<'_>], lane: usize) -> Error {
        let (x, y) = pairs[lane % pairs.len()];
        let (first, second) = (x.index, y.index);
        if let StaticKernel::Custom(function) = &kernel.static_kernel {
            let finite = |i| {
                (0..y.path.points()).all(|j| function(x.path.point(i), y.path.point(j)).is_finite())
            };
            if !(0..x.path.points()).all(finite) {
                return Error::StaticKernel { first, second };
            }
        }
        let size = |path: &Lifted<'_>| {
            path.steps.iter().fold(0.0_f64, |sum, step| sum.hypot(*step)).max(path.reach)
        };
        Error::OutOfReach { first, second, scale: (1.0 / size(x).max(size(y))).min(0.5) }
    }

    fn load(&mut self, kernel: &StaticKernel, pairs: &[Pair<'_>], target: f64, may_strip: bool) {
        let parts = |step: f64, reach: f64| (step * reach / target).ceil() as usize;
        for (side, cuts) in self.cuts.iter_mut().enumerate() {
            let sides = pairs.iter().map(|&(x, y)| if side == 0 { (x, y) } else { (y, x) });
            cuts.clear();
            cuts.resize(sides.clone().map(|(own, _)| own.steps.len()).max().unwrap_or(0).max(1), 1);
            for (own, other) in sides.filter(|(own, other)| own.longest * other.reach > target) {
                cuts.iter_mut()
                    .zip(&own.steps)
                    .for_each(|(cut, &step)| *cut = parts(step, other.reach).max(*cut));
            }
        }
        let [rows, columns] = [self.cuts[0].len(), self.cuts[1].len()];
        self.strips = may_strip
            && pairs.len() == 1
            && rows.min(columns) >= STRIP_SEGMENTS
            && self.cuts[0].iter().all(|&cut| cut == 1);
        if self.strips {
            let width = columns.div_ceil(LANES);
            let strip_cut = |column: usize| {
                self.cuts[1][column..].iter().step_by(width).copied().max().unwrap_or(1)
            };
            self.cuts = [vec![1; rows + LANES - 1], (0..width).map(strip_cut).collect()];
        }
        let [rows, columns] = [self.cuts[0].len(), self.cuts[1].len()];
        let place = |lane: usize| match self.strips {
            true => {
                ((pairs[0].0.path, -(lane as isize)), (pairs[0].1.path, (lane * columns) as isize))
            }
            false => ((pairs[lane % pairs.len()].0.path, 0), (pairs[lane % pairs.len()].1.path, 0)),
        };
        let (x, y): (Vec<_>, Vec<_>) = (0..LANES).map(place).unzip();
        self.cells_in_row = self.cuts[1].iter().sum();
        self.tile.load(kernel, (&x, rows), (&y, columns));
    }

    /// Sets `rhos` to the inner products in the cells of any one part of a row.
    pub fn load_row(&mut self, kernel: &StaticKernel, row: usize) {
        if self.cuts[0][row] == 1 && self.cells_in_row == self.tile.columns {
            return self.tile.products(kernel, row, &mut self.rhos);
        }
        self.tile.products(kernel, row, &mut self.products);
        self.rhos.clear();
        for (product, &parts) in self.products.iter().zip(&self.cuts[1]) {
            let share = 1.0 / (parts * self.cuts[0][row]) as f64;
            self.rhos
                .extend(std::iter::repeat_n(Lanes::from_fn(|lane| product.0[lane] * share), parts));
        }
    }

    /// The bottom edges of the whole grid, on which the kernel is `start`.
    pub fn first_edges(&self, terms: usize, start: f64) -> Result<Vec<Lanes>, Error> {
        let mut edges = zeroed(&[self.cells_in_row, terms])?;
        edges.iter_mut().step_by(terms).for_each(|corner| *corner = Lanes::splat(start));
        Ok(edges)
    }

    /// Crosses the grid at several orders, which share each row's inner products.
    fn passes(
        &mut self,
        kernel: &StaticKernel,
        rungs: Range<usize>,
    ) -> Result<Vec<(Lanes, Lanes)>, Error> {
        let start = |rung: usize| {
            // The problem is linear. Starting from another value makes the rounding of two passes
            // unrelated, so that their agreement also rules out cancellation.
            let start = if rung.is_multiple_of(2) { 0.731_058_578_630_004_9 } else { 1.0 };
            let (edges, side) =
                (self.first_edges(LADDER[rung], start)?, vec![Lanes::default(); LADDER[rung]]);
            Ok(Pass { start, edges, side, tails: Lanes::default() })
        };
        let mut passes = rungs.map(start).collect::<Result<Vec<_>, Error>>()?;
        for row in 0..self.tile.rows {
            self.load_row(kernel, row);
            for pass in &mut passes {
                (0..self.cuts[0][row]).for_each(|_| pass.cross(&self.rhos, self.strips));
            }
        }
        Ok(passes.into_iter().map(|pass| pass.finish(self.strips)).collect())
    }
}

/// One solution on its way across the grid.
struct Pass {
    start: f64,
    edges: Vec<Lanes>,
    side: Vec<Lanes>,
    /// The sum of squares of the last terms on the grid's far edges, times `TAIL_SCALE` squared.
    tails: Lanes,
}

/// Lets huge terms be squared, while small ones stay clear of the slow subnormal numbers.
const TAIL_SCALE: f64 = 1e-100;

impl Pass {
    fn add_tail(&mut self, term: Lanes) {
        self.tails =
            Lanes::from_fn(|lane| self.tails.0[lane] + (term.0[lane] * TAIL_SCALE).powi(2));
    }

    fn cross(&mut self, rhos: &[Lanes], strips: bool) {
        for edge in &mut self.side {
            *edge = Lanes::from_fn(|lane| if strips && lane > 0 { edge.0[lane - 1] } else { 0.0 });
        }
        cross_row(rhos, &mut self.edges, &mut self.side);
        self.add_tail(self.side[self.side.len() - 1]);
    }

    /// The kernels, and the size of the last terms.
    fn finish(mut self, strips: bool) -> (Lanes, Lanes) {
        let (terms, edges) = (self.side.len(), std::mem::take(&mut self.edges));
        edges.chunks(terms).for_each(|edge| self.add_tail(edge[terms - 1]));
        let (last, source) =
            (&edges[edges.len() - terms..], |lane: usize| if strips { LANES - 1 } else { lane });
        let value = |lane| {
            last.iter().enumerate().rev().map(|(k, a)| a.0[source(lane)] * ratio(0, k)).sum::<f64>()
                / self.start
        };
        let tail = |lane| self.tails.0[source(lane)].sqrt() / TAIL_SCALE * ratio(0, terms - 1);
        (Lanes::from_fn(value), Lanes::from_fn(tail))
    }
}
