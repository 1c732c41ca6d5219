//! Whether some samples' spread can be trusted to give their error.

/// Samples are thin if the largest is more than this share of them all.
const THIN: f64 = 1.0 / 200.0;
/// Thin samples come from a heavy tail, and not from a rare event, if more than this many are not 0.
const COMMON: f64 = 20_000.0;
/// Thin samples may lack so many more like their largest.
const UNSEEN: f64 = 2.0;

/// The sizes of some samples.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sizes {
    pub total: f64,
    pub largest: f64,
    /// How many are not 0.
    pub events: f64,
}

impl Sizes {
    pub fn of_one(sample: f64) -> Self {
        Self { total: sample.abs(), largest: sample.abs(), events: f64::from(sample != 0.0) }
    }

    pub fn add(&mut self, other: Self) {
        self.total += other.total;
        self.largest = self.largest.max(other.largest);
        self.events += other.events;
    }

    pub fn are_thin(self) -> bool {
        self.largest >= THIN * self.total
    }

    pub fn are_heavy_tailed(self) -> bool {
        self.are_thin() && self.events > COMMON
    }
}

/// The deviation to allow in the mean of so many `paths`, for samples of a `size` that they may lack.
pub(crate) fn unseen(size: f64, paths: usize) -> f64 {
    UNSEEN * size / paths as f64
}

/// The size to assume where nothing varied. At three deviations it gives the rule of three, which bounds
/// a chance; nothing is known of the size of any other event.
pub(crate) const SIZE_OF_NOTHING: f64 = 1.0 / UNSEEN;
