//! How far a run has got, for a progress bar.

use std::time::{Duration, Instant};

use pavane_core::text::{self, rounded};
use pavane_core::units::Dimension;

use super::Run;

/// Follows a run on its way to an end time.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    from: f64,
    until: f64,
    began: Instant,
}

impl Pace {
    /// For a way that begins now.
    pub fn new(from: f64, until: f64) -> Self {
        Self { from, until, began: Instant::now() }
    }

    /// The wall time since the way began.
    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// The part of the way that lies behind `now`, from 0 to 1.
    pub fn share(&self, now: f64) -> f64 {
        if self.until == self.from { 1.0 } else { ((now - self.from) / (self.until - self.from)).clamp(0.0, 1.0) }
    }

    /// The wait that is left at `now`, such as ", 40 s to go", or nothing if there is no telling.
    pub fn outlook(&self, now: f64) -> String {
        let left = self.elapsed().as_secs_f64() * (1.0 / self.share(now) - 1.0);
        if left.is_finite() { format!(", {} to go", text::wait(left)) } else { String::new() }
    }

    /// A line such as "t = 12.5 yr, energy error 2e-16, 40 s to go".
    pub fn news(&self, run: &Run) -> String {
        let unit = run.units.as_ref().map(|units| format!(" {}", units.symbol(Dimension::TIME))).unwrap_or_default();
        let error = run.drift().map(|drift| format!(", energy error {}", rounded(drift.energy, 1))).unwrap_or_default();
        format!("t = {}{unit}{error}{}", rounded(run.time(), 4), self.outlook(run.time()))
    }
}
