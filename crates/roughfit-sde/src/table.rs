//! Functions of one or two variables that are given by their values at some knots.

use crate::Error;
use crate::expression::Interval;

/// An axis is cut into at most so many equal buckets, to find a cell without a search.
const MAX_BUCKETS: usize = 1 << 12;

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

#[derive(Clone, Debug, PartialEq)]
struct Axis {
    knots: Vec<f64>,
    /// One over the width of each cell.
    rates: Vec<f64>,
    buckets_per_unit: f64,
    /// The cell in which each bucket starts. Empty if some bucket would hold two knots.
    cells: Vec<usize>,
}

/// A place on an axis: between the knots `cell` and `cell + 1`, with a weight for each.
#[derive(Clone, Copy)]
struct Place {
    cell: usize,
    /// The weights are `own - share` and `share`. For a slope, `own` is 0.
    own: f64,
    share: f64,
}

impl Place {
    #[inline(always)]
    fn between(self, low: f64, high: f64) -> f64 {
        self.own * low + self.share * (high - low)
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

    /// At a knot, the slope is that of the cell above it. A NaN gives NaN weights.
    #[inline(always)]
    fn place(&self, x: f64, is_slope: bool) -> Place {
        let last = self.rates.len() - 1;
        let [low, high] = [self.knots[0], self.knots[last + 1]];
        let inside = if x < low {
            low
        } else if x > high {
            high
        } else {
            x
        };
        let cell = match self.cells.get(self.bucket(inside)) {
            Some(&cell) => cell + usize::from(inside >= self.knots[cell + 1]),
            None => self.knots[1..].partition_point(|&knot| knot <= inside),
        };
        let cell = cell.min(last);
        if is_slope {
            let is_flat = (x < low) | (x >= high);
            Place { cell, own: 0.0 * inside, share: if is_flat { 0.0 } else { self.rates[cell] } }
        } else {
            Place { cell, own: 1.0, share: (inside - self.knots[cell]) * self.rates[cell] }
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
        let mut values = [last];
        self.apply(along, &[first], &mut values);
        values[0]
    }

    /// Replaces each value of the last variable by the derivative there.
    pub(crate) fn apply(&self, along: Along, firsts: &[f64], lasts: &mut [f64]) {
        let Some(first) = &self.first else {
            for x in lasts {
                let place = self.last.place(*x, along.last);
                *x = place.between(self.values[place.cell], self.values[place.cell + 1]);
            }
            return;
        };
        let width = self.last.knots.len();
        // The first variable is usually the time, which all paths share.
        let shared = first.place(firsts[0], along.first);
        for (x, &other) in lasts.iter_mut().zip(firsts) {
            let outer = if other == firsts[0] { shared } else { first.place(other, along.first) };
            let inner = self.last.place(*x, along.last);
            let corners = &self.values[outer.cell * width + inner.cell..][..width + 2];
            let low = inner.between(corners[0], corners[1]);
            let high = inner.between(corners[width], corners[width + 1]);
            *x = outer.between(low, high);
        }
    }

    /// An interval that holds a derivative everywhere.
    pub(crate) fn range(&self, along: Along) -> Interval {
        // Each derivative is linear or constant in each variable, so its extremes lie at knots.
        let mut range = Interval { low: f64::INFINITY, high: f64::NEG_INFINITY };
        for &first in self.first.as_ref().map_or(&[0.0][..], |axis| &axis.knots) {
            for &last in &self.last.knots {
                let value = self.derivative(along, first, last);
                range = Interval { low: range.low.min(value), high: range.high.max(value) };
            }
        }
        range
    }
}
