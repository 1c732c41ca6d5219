//! Functions of one or two variables that are given by their values at some knots.

use roughfit_compute::simd::{f64x8, prelude::*};
use roughfit_compute::{LANES, Lanes, Number, vectorized};

use crate::Error;
use crate::expression::Interval;

/// An axis is cut into at most so many equal buckets, to find a cell without a search.
const MAX_BUCKETS: usize = 1 << 14;

/// A function of one or two variables that is linear in each between its knots, and flat outside.
///
/// ```
/// use roughfit_sde::Table;
///
/// let curve = Table::new(&[[0.0, 1.0]], &[0.02, 0.04])?;
/// assert_eq!((curve.at(&[0.5]), curve.at(&[7.0])), (0.03, 0.04));
/// let surface = Table::new(&[[0.0, 1.0], [90.0, 110.0]], &[1.0, 2.0, 3.0, 4.0])?;
/// assert_eq!(surface.at(&[1.0, 100.0]), 3.5);
/// # Ok::<(), roughfit_sde::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// A table of one variable has no first axis.
    first: Option<Axis>,
    last: Axis,
    /// As (knot of the first axis, knot of the last).
    values: Vec<f64>,
}

/// Which of a table's axes it is differentiated along.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Along {
    pub first: bool,
    pub last: bool,
}

/// One of a table's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Which {
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq)]
struct Axis {
    knots: Vec<f64>,
    /// One over the width of each cell.
    rates: Vec<f64>,
    buckets_per_unit: f64,
    /// The cell in which each bucket starts. Empty if there would be too many buckets; cells are
    /// then found by a binary search.
    cells: Vec<usize>,
}

/// Eight places on an axis, each between the knots `cell` and `cell + 1`, with a weight for both.
struct Places<S: Simd> {
    cells: [usize; LANES],
    /// The result is `own low + share (high - low)`. A value has `own` 1, and `share` its place in the
    /// cell. A slope has `own` 0, and `share` one over the width.
    own: f64x8<S>,
    share: f64x8<S>,
}

impl<S: Simd> Places<S> {
    #[inline(always)]
    fn between(&self, low: f64x8<S>, high: f64x8<S>) -> f64x8<S> {
        self.share.mul_add(high - low, self.own * low)
    }

    /// Interpolates in each lane's row of `values`, given where its cell lies in them.
    #[inline(always)]
    fn within(&self, simd: S, values: &[f64], cells: [usize; LANES]) -> f64x8<S> {
        let mut lows = Lanes::default();
        let mut highs = Lanes::default();
        for (lane, cell) in cells.into_iter().enumerate() {
            highs.0[lane] = values[cell + 1];
            lows.0[lane] = values[cell];
        }
        self.between(lows.vector(simd), highs.vector(simd))
    }
}

impl Axis {
    fn new(knots: &[f64], axis: usize) -> Result<Self, Error> {
        let refuse = |knot, problem| Err(Error::Knot { axis, knot, problem });
        if knots.len() < 2 {
            return refuse(knots.len(), "is missing: an axis needs at least two");
        }
        if let Some(knot) = knots.iter().position(|knot| !knot.is_finite()) {
            return refuse(knot, "is not finite");
        }
        let widths: Vec<f64> = knots.windows(2).map(|pair| pair[1] - pair[0]).collect();
        if let Some(cell) = widths.iter().position(|&width| !(width > 0.0 && width.is_normal())) {
            return refuse(cell + 1, "does not lie above the one before; sort the knots");
        }
        let narrowest = widths.iter().copied().fold(f64::INFINITY, f64::min);
        let mut axis = Self {
            knots: knots.to_vec(),
            rates: widths.iter().map(|width| width.recip()).collect(),
            // At half a cell to a bucket, rounding cannot put two knots in one.
            buckets_per_unit: 2.0 / narrowest,
            cells: Vec::new(),
        };
        let last = axis.bucket(knots[knots.len() - 1]);
        if last < MAX_BUCKETS {
            let inner = &knots[1..knots.len() - 1];
            let cell = |bucket: usize| inner.partition_point(|&knot| axis.bucket(knot) < bucket);
            axis.cells = (0..=last).map(cell).collect();
        }
        Ok(axis)
    }

    #[inline(always)]
    fn bucket(&self, x: f64) -> usize {
        ((x - self.knots[0]) * self.buckets_per_unit) as u32 as usize
    }

    /// The cell of a value from the first knot to the last.
    #[inline(always)]
    fn cell(&self, x: f64) -> usize {
        let cell = match self.cells.get(self.bucket(x)) {
            Some(&cell) => cell + usize::from(x >= self.knots[cell + 1]),
            None => self.knots[1..].partition_point(|&knot| knot <= x),
        };
        cell.min(self.rates.len() - 1)
    }

    /// At a knot, the slope is that of the cell above it. A NaN gives NaN weights.
    #[inline(always)]
    fn places<S: Simd>(&self, x: f64x8<S>, is_slope: bool) -> Places<S> {
        let simd = x.simd;
        let low = f64x8::splat(simd, self.knots[0]);
        let high = f64x8::splat(simd, self.knots[self.knots.len() - 1]);
        let inside = x.simd_lt(low).select(low, x.simd_gt(high).select(high, x));
        let mut cells = [0; LANES];
        let mut starts = Lanes::default();
        let mut rates = Lanes::default();
        for (lane, x) in Lanes::from(inside).0.into_iter().enumerate() {
            cells[lane] = self.cell(x);
            starts.0[lane] = self.knots[cells[lane]];
            rates.0[lane] = self.rates[cells[lane]];
        }
        let rates = rates.vector(simd);
        if is_slope {
            let is_flat = x.simd_lt(low) | x.simd_ge(high);
            let share = is_flat.select(f64x8::splat(simd, 0.0), rates);
            // Zero, but NaN for a NaN.
            Places { cells, own: inside * 0.0, share }
        } else {
            let share = (inside - starts.vector(simd)) * rates;
            Places { cells, own: f64x8::splat(simd, 1.0), share }
        }
    }
}

impl Table {
    /// Takes one or two axes of rising knots, and the values with the last axis running fastest.
    pub fn new(axes: &[impl AsRef<[f64]>], values: &[f64]) -> Result<Self, Error> {
        let count = axes.len() as f64;
        Error::require(
            matches!(axes.len(), 1 | 2),
            "the number of a table's axes",
            "1 or 2",
            count,
        )?;
        let mut checked = Vec::new();
        for (axis, knots) in axes.iter().enumerate() {
            checked.push(Axis::new(knots.as_ref(), axis)?);
        }
        let size = checked.iter().map(|axis| axis.knots.len()).product();
        roughfit_path::Error::check_count("values, one for each knot", size, values.len())?;
        for &value in values {
            Error::require(value.is_finite(), "each of a table's values", "finite", value)?;
        }
        let last = checked.pop().expect("there is an axis");
        Ok(Self { first: checked.pop(), last, values: values.to_vec() })
    }

    /// Takes the values as a row for each knot of the first of two axes, or as one row for one axis.
    ///
    /// ```
    /// let axes = [vec![0.0, 1.0], vec![90.0, 100.0, 110.0]];
    /// let surface = roughfit_sde::Table::of_rows(&axes, &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])?;
    /// assert_eq!(surface.at(&[1.0, 90.0]), 4.0);
    /// # Ok::<(), roughfit_sde::Error>(())
    /// ```
    pub fn of_rows(axes: &[impl AsRef<[f64]>], rows: &[impl AsRef<[f64]>]) -> Result<Self, Error> {
        use roughfit_path::Error as Shape;

        if let [first, last] = axes {
            let what = "rows of values, one for each knot of the first axis";
            Shape::check_count(what, first.as_ref().len(), rows.len())?;
            for row in rows {
                let what = "values in a row, one for each knot of the second axis";
                Shape::check_count(what, last.as_ref().len(), row.as_ref().len())?;
            }
        }
        if axes.len() == 1 {
            Shape::check_count("row of values, for one axis", 1, rows.len())?;
        }
        let values: Vec<f64> = rows.iter().flat_map(AsRef::as_ref).copied().collect();
        Self::new(axes, &values)
    }

    /// The number of its variables.
    pub fn variables(&self) -> usize {
        1 + usize::from(self.first.is_some())
    }

    /// Its value at a point. Panics unless that has a number for each variable.
    pub fn at(&self, point: &[f64]) -> f64 {
        assert_eq!(point.len(), self.variables(), "a number for each of the table's variables");
        self.derivative(Along::default(), point[0], point[point.len() - 1])
    }

    /// A table of one variable ignores `first`.
    pub(crate) fn derivative(&self, along: Along, first: f64, last: f64) -> f64 {
        let mut values = [Lanes::splat(last)];
        self.apply(along, &[Lanes::splat(first)], &mut values);
        values[0].lane(0)
    }

    pub(crate) fn knots(&self, which: Which) -> &[f64] {
        match (&self.first, which) {
            (Some(first), Which::First) => &first.knots,
            _ => &self.last.knots,
        }
    }

    /// Replaces each value of the last variable by the derivative there.
    pub(crate) fn apply(&self, along: Along, firsts: &[Lanes], lasts: &mut [Lanes]) {
        vectorized!(|simd| {
            let Some(first) = &self.first else {
                for x in &mut *lasts {
                    let places = self.last.places(x.vector(simd), along.last);
                    *x = places.within(simd, &self.values, places.cells).into();
                }
                return;
            };
            let width = self.last.knots.len();
            let mut outer = first.places(firsts[0].vector(simd), along.first);
            for (part, x) in lasts.iter_mut().enumerate() {
                // The first variable is usually the time, which all paths share.
                if part > 0 && firsts[part] != firsts[part - 1] {
                    outer = first.places(firsts[part].vector(simd), along.first);
                }
                let inner = self.last.places(x.vector(simd), along.last);
                let corners =
                    std::array::from_fn(|lane| outer.cells[lane] * width + inner.cells[lane]);
                let low = inner.within(simd, &self.values, corners);
                let high = inner.within(simd, &self.values[width..], corners);
                *x = outer.between(low, high).into();
            }
        });
    }

    /// A curve on one axis: how far the table has risen and fallen along it, as a share of its largest
    /// size. Each cell counts its greatest change.
    pub(crate) fn variation(&self, which: Which) -> Self {
        let width = self.last.knots.len();
        let (axis, stride) = match (&self.first, which) {
            (Some(first), Which::First) => (first, width),
            _ => (&self.last, 1),
        };
        let largest = self.values.iter().fold(f64::MIN_POSITIVE, |most, y| most.max(y.abs()));
        let mut values = vec![0.0_f64; axis.knots.len()];
        for (index, value) in self.values.iter().enumerate() {
            let knot = index / stride % axis.knots.len();
            if knot > 0 {
                let change = value / largest - self.values[index - stride] / largest;
                values[knot] = values[knot].max(change.abs());
            }
        }
        for knot in 1..values.len() {
            values[knot] += values[knot - 1];
        }
        Self { first: None, last: axis.clone(), values }
    }

    /// An interval that holds a derivative everywhere.
    pub(crate) fn range(&self, along: Along) -> Interval {
        // Each derivative is linear or constant in each variable, so its extremes lie at knots.
        let knots = &self.last.knots;
        let padded = |part: &[f64]| Lanes::from_fn(|lane| part[lane % part.len()]);
        let lasts: Vec<Lanes> = knots.chunks(LANES).map(padded).collect();
        let mut range = Interval { low: f64::INFINITY, high: f64::NEG_INFINITY };
        for &first in self.first.as_ref().map_or(&[0.0][..], |axis| &axis.knots) {
            let mut values = lasts.clone();
            self.apply(along, &vec![Lanes::splat(first); lasts.len()], &mut values);
            let own = Interval::spanning(Lanes::flatten(&values));
            range = Interval { low: range.low.min(own.low), high: range.high.max(own.high) };
        }
        range
    }
}
