//! Finding the order and the subdivision that meet the tolerance.

mod audit;
mod pass;
mod reverse;
mod verdict;

use std::ops::Range;

use roughfit_compute::{LANES, Lanes, Number, zeroed};

use self::pass::{Pass, Solution};
pub(crate) use self::reverse::Row;
use self::verdict::{Verdict, judge};
use crate::cell::{LADDER, ratio};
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
const MAX_CELL_FACTOR: f64 = 1e3;
/// The problem is linear. Every other order starts from this value in place of 1, which makes the
/// rounding of two passes unrelated. Any number with no short binary form would do.
const OTHER_START: f64 = 0.731_058_578_630_004_9;
/// A single pair this long is spread across the lanes.
pub(crate) const STRIP_SEGMENTS: usize = 4 * LANES;

pub(crate) type Pair<'a> = (&'a Lifted<'a>, &'a Lifted<'a>);

/// How the search for an order ended, on one subdivision.
enum Search {
    Found(Lanes),
    /// This lane needs shorter segments.
    TooCoarse(usize),
    /// This lane overflows, or cancels too much for any order.
    Hopeless(usize),
}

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
            let uncut = (self.tile.rows * self.tile.columns) as f64;
            if self.cells() > MAX_CELLS.max(MAX_CELL_FACTOR * uncut) {
                break;
            }
            let first = self.first_rung(largest.min(target), kernel.tolerance);
            match self.climb(kernel, pairs, target, first)? {
                Search::Found(values) => return Ok(values),
                Search::TooCoarse(lane) => failing = lane,
                Search::Hopeless(lane) => return Err(self.failure(kernel, pairs, lane)),
            }
        }
        Err(self.failure(kernel, pairs, failing))
    }

    fn cells(&self) -> f64 {
        self.cuts.iter().map(|cuts| cuts.iter().sum::<usize>() as f64).product()
    }

    /// The rung to start from, for segments of this size.
    fn first_rung(&self, size: f64, tolerance: f64) -> usize {
        // Segments are rarely aligned with the other path, so the guess takes half the size.
        let last_term =
            |terms: usize| (size / 2.0).powi(terms as i32 - 1) * ratio(0, terms - 1).powi(2);
        let guess = LADDER.iter().take_while(|&&terms| last_term(terms) > tolerance).count();
        let rung = self.next_rung.map_or(guess, |known| known.max(guess.saturating_sub(2)));
        rung.clamp(1, LADDER.len() - 1)
    }

    /// Raises the order from rung `first` until every pair meets the tolerance.
    fn climb(
        &mut self,
        kernel: &Kernel,
        pairs: &[Pair<'_>],
        target: f64,
        first: usize,
    ) -> Result<Search, Error> {
        let lanes = 0..pairs.len();
        let mut solutions = self.passes(&kernel.static_kernel, first - 1..first + 1)?;
        let mut failing = 0;
        for rung in first..LADDER.len() {
            if rung > first {
                solutions.extend(self.passes(&kernel.static_kernel, rung..rung + 1)?);
            }
            self.rung = rung;
            let lower = solutions[rung - first].values;
            let solution = solutions[rung - first + 1];
            let is_finite = |lane: usize| (solution.values.0[lane] - lower.0[lane]).is_finite();
            if let Some(lane) = lanes.clone().find(|&lane| !is_finite(lane)) {
                return Ok(Search::Hopeless(lane));
            }
            let cells = self.cells();
            let verdicts = lanes.clone().map(|lane| {
                (judge(pairs[lane], &solution, lane, lower.0[lane], cells, kernel.tolerance), lane)
            });
            let (verdict, worst) = verdicts.max().expect("there is a pair");
            failing = worst;
            if verdict == Verdict::Missed {
                continue;
            }
            if verdict == Verdict::NeedsAudit {
                if self.strips {
                    self.load(&kernel.static_kernel, pairs, target, false);
                }
                let scales = Lanes::from_fn(|lane| solution.values.0[lane].abs().max(1.0));
                let audit = self.audit(&kernel.static_kernel, scales)?;
                let first_over = |errors: Lanes| {
                    let is_within = |lane: usize| errors.0[lane] <= kernel.tolerance;
                    lanes.clone().find(|&lane| !is_within(lane))
                };
                if let Some(lane) = first_over(audit.rounding) {
                    return Ok(Search::Hopeless(lane));
                }
                if let Some(lane) = first_over(audit.truncation) {
                    failing = lane;
                    continue;
                }
            }
            self.next_rung = Some(rung - usize::from(verdict == Verdict::Ample));
            return Ok(Search::Found(solution.values));
        }
        Ok(Search::TooCoarse(failing))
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
        x.out_of_reach(y)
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
    ) -> Result<Vec<Solution>, Error> {
        let mut passes = Vec::new();
        for rung in rungs {
            let start = if rung.is_multiple_of(2) { OTHER_START } else { 1.0 };
            let edges = self.first_edges(LADDER[rung], start)?;
            passes.push(Pass::new(start, edges, LADDER[rung], self.strips));
        }
        for row in 0..self.tile.rows {
            self.load_row(kernel, row);
            for _ in 0..self.cuts[0][row] {
                roughfit_compute::checkpoint();
                for pass in &mut passes {
                    pass.cross(&self.rhos);
                }
            }
        }
        Ok(passes.into_iter().map(Pass::finish).collect())
    }
}
