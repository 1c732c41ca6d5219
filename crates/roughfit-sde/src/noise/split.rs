//! Halving a step of the driver, for the paths that need shorter steps. `bridge` has the law.

use super::bridge::{Part, halves_of};
use super::normals::{Bits, Buffered};
use super::{Clock, SUBDIVISION, Source};
use crate::expression::{Paths, Row, WIDTH};

/// Each path's normals for subdivision, made when first needed. They are a stream of their own, so
/// a path's driver on the grid is the same whether or not its steps are subdivided.
#[derive(Default)]
pub(crate) struct Splitter {
    streams: [Option<Box<Buffered>>; WIDTH],
    /// For each noise, one normal for the increment and then one for the height.
    normals: Vec<f64>,
}

impl Splitter {
    pub fn restart(&mut self) {
        self.streams = Default::default();
    }
}

impl Source {
    /// The number of extra values in a subdivided step. Heights can be halved, and areas cannot.
    pub fn fine_extras(&self) -> usize {
        self.heights() + self.exponentials
    }

    fn heights(&self) -> usize {
        if self.has_heights { self.extras } else { 0 }
    }

    /// Turns a step's clock and inputs, in `first`, into those of its first half, and writes those
    /// of its `second`. Brownian motion follows its bridge, and any other driver its chord. The
    /// `cuts` are the first parts' shares, which must be halves if there are heights.
    pub fn split(
        &self,
        splitter: &mut Splitter,
        indices: &[usize],
        paths: Paths,
        cuts: &Row,
        first: &mut [Row],
        second: &mut [Row],
    ) {
        let (first_clock, first) = first.split_at_mut(Clock::ROWS);
        let (second_clock, second) = second.split_at_mut(Clock::ROWS);
        let m = self.noises;
        for lane in paths.lanes() {
            let dt = first_clock[Clock::LENGTH][lane];
            let clock = |row: usize| first_clock[row][lane];
            let cut = cuts[lane];
            let middle = clock(Clock::MIDDLE) + (cut - 0.5) * dt;
            let times = [clock(Clock::START), middle, clock(Clock::END)];
            for (half, rows) in [&mut *first_clock, &mut *second_clock].into_iter().enumerate() {
                rows[Clock::START][lane] = times[half];
                rows[Clock::END][lane] = times[half + 1];
                rows[Clock::MIDDLE][lane] = 0.5 * (times[half] + times[half + 1]);
                rows[Clock::LENGTH][lane] = [cut, 1.0 - cut][half] * dt;
            }

            splitter.normals.clear();
            splitter.normals.resize(m + self.heights(), 0.0);
            if self.is_brownian {
                let (address, sign) = self.address(indices[lane]);
                let stream = splitter.streams[lane].get_or_insert_with(|| {
                    Box::new(Buffered::new(Bits::new(self.seed, address, SUBDIVISION)))
                });
                splitter.normals.fill_with(|| sign * stream.next());
                self.correlation.mix(&mut splitter.normals);
                for half in [&mut *first, &mut *second] {
                    for row in &mut half[m..m + self.exponentials] {
                        row[lane] = 0.5 * (stream.next().powi(2) + stream.next().powi(2));
                    }
                }
            }
            for noise in 0..m {
                let increment = first[noise][lane];
                if self.has_heights {
                    let whole = Part { increment, height: first[m + noise][lane] };
                    let normals = [splitter.normals[noise], splitter.normals[m + noise]];
                    let [before, after] = halves_of(whole, Part::deviations(dt), normals);
                    first[noise][lane] = before.increment;
                    first[m + noise][lane] = before.height;
                    second[noise][lane] = after.increment;
                    second[m + noise][lane] = after.height;
                } else {
                    let deviation = (cut * (1.0 - cut) * dt).sqrt() * splitter.normals[noise];
                    first[noise][lane] = cut * increment + deviation;
                    second[noise][lane] = (1.0 - cut) * increment - deviation;
                }
            }
        }
    }
}
