//! The times at which a run is shown to its observer.

use serde::{Deserialize, Serialize};

use crate::plan::Cadence;

/// The frames that are still to come: evenly spaced times, and the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// Frame k falls at `origin + span * k / count`. A quotient puts the third frame of 0.1 at 0.3, as a product would
    /// not.
    origin: f64,
    span: f64,
    count: f64,
    next: u64,
    until: f64,
    finished: bool,
}

impl Schedule {
    /// Frames at this `cadence` from `start` to `until`, both included.
    pub fn new(start: f64, until: f64, cadence: Cadence) -> Self {
        let (span, count) = match cadence {
            Cadence::Frames(count) => (until - start, count.max(1) as f64),
            Cadence::Every(interval) => {
                let mut tens = std::iter::successors(Some(1.0), |scale| Some(scale * 10.0)).take(10);
                let scale = tens.find(|scale| (interval * scale).round() / scale == interval);
                let (span, count) = scale.map_or((interval, 1.0), |scale| ((interval * scale).round(), scale));
                (span.copysign(until - start), count)
            }
        };
        Self { origin: start, span, count, next: 0, until, finished: false }
    }

    /// The same grid of frames, from just after `now`, when one was stored, to a new end.
    pub(crate) fn continued(mut self, now: f64, until: f64) -> Self {
        self.next = ((now - self.origin) / self.span * self.count - 1.0).max(0.0) as u64;
        self.until = now;
        while self.span != 0.0 && self.lead(self.time(self.next)) <= self.rounding() {
            self.next += 1;
        }
        Self { until, finished: false, ..self }
    }

    /// When the run ends.
    pub fn until(&self) -> f64 {
        self.until
    }

    /// The time between frames.
    pub(crate) fn interval(&self) -> f64 {
        (self.span / self.count).abs()
    }

    /// Whether any frame has been shown.
    pub(crate) fn has_begun(&self) -> bool {
        self.next > 0 || self.finished
    }

    /// The time of the next frame, if there is one.
    pub(crate) fn upcoming(&self) -> Option<f64> {
        let time = self.time(self.next);
        (!self.finished).then_some(if self.lead(time) >= -self.rounding() { self.until } else { time })
    }

    /// Moves on from the upcoming frame.
    pub(crate) fn pass(&mut self) {
        self.finished = self.upcoming() == Some(self.until);
        self.next += 1;
    }

    fn time(&self, frame: u64) -> f64 {
        self.origin + self.span * frame as f64 / self.count
    }

    /// How far `time` lies beyond the end.
    fn lead(&self, time: f64) -> f64 {
        (time - self.until) * self.span.signum()
    }

    /// A frame this near the end is the end.
    fn rounding(&self) -> f64 {
        let digits = 2.0 * f64::EPSILON * self.until.abs().max((self.until - self.origin).abs());
        digits.min(0.25 * self.interval())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(schedule: &mut Schedule) -> Vec<f64> {
        std::iter::from_fn(|| schedule.upcoming().inspect(|_| schedule.pass())).collect()
    }

    #[test]
    fn frames_fall_on_the_decimals_that_were_typed() {
        assert_eq!(times(&mut Schedule::new(0.0, 0.45, Cadence::Every(0.1))), [0.0, 0.1, 0.2, 0.3, 0.4, 0.45]);
        assert_eq!(times(&mut Schedule::new(0.0, 0.3, Cadence::Every(0.1))), [0.0, 0.1, 0.2, 0.3]);
    }

    #[test]
    fn frames_run_backward_and_a_run_of_no_length_has_one() {
        assert_eq!(times(&mut Schedule::new(2.0, -1.0, Cadence::Frames(3))), [2.0, 1.0, 0.0, -1.0]);
        assert_eq!(times(&mut Schedule::new(2.0, -1.0, Cadence::Every(2.0))), [2.0, 0.0, -1.0]);
        assert_eq!(times(&mut Schedule::new(5.0, 5.0, Cadence::Frames(10))), [5.0]);
    }

    #[test]
    fn a_continued_schedule_keeps_its_grid_and_repeats_no_frame() {
        for (end, rest) in [(0.25, [0.3, 0.4].as_slice()), (0.3, &[0.4])] {
            let mut schedule = Schedule::new(0.0, end, Cadence::Every(0.1));
            times(&mut schedule);
            assert_eq!(times(&mut schedule.continued(end, 0.4)), rest);
        }
    }
}
