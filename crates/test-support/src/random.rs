//! Seeds and choices for tests on random charts.

use std::ops::Range;

use fastrand::Rng;

/// The choices that generators of charts make most often.
pub trait Choose {
    /// True in `chance` of 100 cases.
    fn percent(&mut self, chance: usize) -> bool;

    /// A number between `from` and `to`.
    fn within(&mut self, from: f64, to: f64) -> f64;

    /// One of `items`, which must not be empty.
    fn pick<T: Copy>(&mut self, items: &[T]) -> T;
}

impl Choose for Rng {
    fn percent(&mut self, chance: usize) -> bool {
        self.usize(..100) < chance
    }

    fn within(&mut self, from: f64, to: f64) -> f64 {
        from + (to - from) * self.f64()
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *self.choice(items).unwrap()
    }
}

/// The seeds that a test tries: `usual` of them, unless `TICKCHART_FIRST_SEED` or `TICKCHART_SEED_FACTOR` says otherwise.
pub fn chosen_seeds(usual: u64) -> Range<u64> {
    let setting = |name: &str, default| {
        std::env::var(name).map_or(default, |text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
    };
    let first = setting("TICKCHART_FIRST_SEED", 0);
    first..first + usual * setting("TICKCHART_SEED_FACTOR", 1)
}

/// Prints its text, such as a chart and its seed, if the test fails while this is in scope.
pub struct ShowOnFailure(pub String);

impl Drop for ShowOnFailure {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.0);
        }
    }
}
