//! The times at which steps end, and which of them are kept.

use crate::scheme::Roughness;
use crate::{Driver, Error, Keep, Settings};

/// A date within this share of a step from a point of the grid is that point.
const ROUNDING: f64 = 1e-9;

/// Some equal steps.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    start: f64,
    end: f64,
    /// The number of steps before it.
    pub first: usize,
    pub steps: usize,
}

impl Piece {
    pub fn dt(self) -> f64 {
        (self.end - self.start) / self.steps as f64
    }
}

#[derive(Clone, Debug)]
enum Kept {
    None,
    Every(usize),
    /// Each date, with its point.
    At(Vec<(f64, usize)>),
}

#[derive(Clone, Debug)]
pub(crate) struct Grid {
    pub pieces: Vec<Piece>,
    /// After any halvings.
    pub steps: usize,
    pub horizon: f64,
    kept: Kept,
}

impl Grid {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let steps = settings.fine_steps()?;
        let horizon = settings.horizon;
        let whole = Piece { start: 0.0, end: horizon, first: 0, steps };
        let even = |kept| Self { pieces: vec![whole], steps, horizon, kept };
        let dates = match &settings.keep {
            Keep::Terminal => return Ok(even(Kept::None)),
            Keep::Every(gap) => return Ok(even(Kept::Every(*gap))),
            Keep::At(dates) => dates,
        };
        if matches!(settings.driver, Driver::Given { .. }) {
            return Err(Error::Driver { option: "dates to keep", driver: "given paths" });
        }
        // Halvings must refine one grid, so the dates are placed on the coarsest.
        let coarse_dt = horizon / settings.steps as f64;
        let is_horizon = |date: f64| (date - horizon).abs() <= ROUNDING * coarse_dt;
        let snapped = |&date: &f64| if is_horizon(date) { horizon } else { date };
        let dates: Vec<f64> = dates.iter().map(snapped).collect();
        check_dates(&dates, horizon)?;

        let point_of = |date: f64| (date / coarse_dt).round();
        let is_on_grid = |&date: &f64| (date / coarse_dt - point_of(date)).abs() <= ROUNDING;
        let are_apart = dates.is_sorted_by(|&a, &b| point_of(a) < point_of(b));
        if are_apart && dates.iter().all(is_on_grid) {
            let kept = |&date: &f64| (date, (point_of(date) as usize) << settings.halvings);
            return Ok(even(Kept::At(dates.iter().map(kept).collect())));
        }
        if settings.driver.roughness() != Roughness::Brownian {
            return Err(Error::Driver {
                option: "dates between the steps",
                driver: "fractional noise",
            });
        }

        let mut pieces = Vec::new();
        let mut kept = Vec::new();
        let mut start = 0.0;
        let mut steps = 0;
        for &end in dates.iter().chain([&horizon]) {
            if end > start {
                let coarse = ((end - start) / coarse_dt - ROUNDING).ceil().max(1.0) as usize;
                pieces.push(Piece { start, end, first: steps, steps: coarse << settings.halvings });
                steps += coarse << settings.halvings;
            }
            kept.push((end, steps));
            start = end;
        }
        kept.truncate(dates.len());
        Ok(Self { pieces, steps, horizon, kept: Kept::At(kept) })
    }

    /// The length of the steps, if they are all equal.
    pub fn even_dt(&self) -> Option<f64> {
        if let [only] = self.pieces[..] { Some(only.dt()) } else { None }
    }

    /// The position of the piece that holds a step.
    #[inline]
    pub fn piece_of(&self, step: usize) -> usize {
        self.pieces[1..].partition_point(|piece| piece.first <= step)
    }

    #[inline]
    pub fn dt(&self, step: usize) -> f64 {
        self.pieces[self.piece_of(step)].dt()
    }

    /// The time at which a step starts or, one past the last, the horizon.
    #[inline]
    pub fn time(&self, point: usize) -> f64 {
        let Piece { start, end, first, steps } = self.pieces[self.piece_of(point)];
        if point == self.steps {
            return end;
        }
        start + (end - start) * ((point - first) as f64 / steps as f64)
    }

    pub fn kept_points(&self) -> usize {
        match &self.kept {
            Kept::None => 0,
            Kept::Every(gap) => self.steps.div_ceil(*gap) + 1,
            Kept::At(dates) => dates.len(),
        }
    }

    /// The point that is kept after `count` others, if there is one.
    #[inline]
    pub fn kept_point(&self, count: usize) -> Option<usize> {
        match &self.kept {
            Kept::None => None,
            Kept::Every(gap) => {
                let is_past = count > 0 && gap.saturating_mul(count - 1) >= self.steps;
                if is_past { None } else { Some(gap.saturating_mul(count).min(self.steps)) }
            }
            Kept::At(dates) => dates.get(count).map(|&(_, point)| point),
        }
    }

    /// The time of that `point`, just as it was asked for.
    #[inline]
    pub fn kept_time(&self, count: usize, point: usize) -> f64 {
        match &self.kept {
            Kept::At(dates) => dates[count].0,
            Kept::None | Kept::Every(_) => self.time(point),
        }
    }
}

fn check_dates(dates: &[f64], horizon: f64) -> Result<(), Error> {
    Error::require(!dates.is_empty(), "the number of dates to keep", "at least 1", 0.0)?;
    for (index, &date) in dates.iter().enumerate() {
        if !(0.0..=horizon).contains(&date) || (index > 0 && date <= dates[index - 1]) {
            return Err(Error::Date { index, date, horizon });
        }
    }
    Ok(())
}
