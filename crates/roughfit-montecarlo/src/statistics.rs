//! Means of independent samples, gathered in parts.

/// The 97.5% point of the normal law.
pub(crate) const NORMAL_95: f64 = 1.96;

/// A count, a mean and a sum of squares about it, updated as by Chan, Golub and LeVeque (1979).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Running {
    count: usize,
    mean: f64,
    squares: f64,
}

impl Running {
    pub fn of(samples: &[f64]) -> Self {
        let mean = samples.iter().sum::<f64>() / samples.len() as f64;
        let squares = samples.iter().map(|sample| (sample - mean).powi(2)).sum();
        Self { count: samples.len(), mean, squares }
    }

    pub fn push(&mut self, sample: f64) {
        self.add(Self { count: 1, mean: sample, squares: 0.0 });
    }

    pub fn add(&mut self, other: Self) {
        let share = other.count as f64 / (self.count + other.count) as f64;
        let gap = other.mean - self.mean;
        self.squares += other.squares + gap * gap * self.count as f64 * share;
        self.mean += gap * share;
        self.count += other.count;
    }

    pub fn count(self) -> usize {
        self.count
    }

    pub fn mean(self) -> f64 {
        self.mean
    }

    pub fn deviation(self) -> f64 {
        (self.squares / (self.count - 1) as f64).sqrt()
    }

    pub fn standard_error(self) -> f64 {
        self.deviation() / (self.count as f64).sqrt()
    }
}
