//! Judges where a track's samples are close enough together to be joined.

use std::borrow::Cow;

use super::Track;
use pavane_core::vector::{Vector, add_scaled, is_finite, square, sub};

/// Fewer good steps in a row than this may have passed the test by chance.
const SHORTEST_RUN: usize = 4;

/// A track's samples, in slices of one length.
pub struct Motion<'a> {
    pub times: Cow<'a, [f64]>,
    pub positions: &'a [Vector],
    velocities: &'a [Vector],
    /// For each sample but the last, whether the path to the next one is known.
    pub resolved: Vec<bool>,
}

impl<'a> Motion<'a> {
    pub fn new(times: &'a [f64], track: &'a Track) -> Self {
        let count = times.len().min(track.positions.len());
        let (mut times, positions) = (Cow::Borrowed(&times[..count]), &track.positions[..count]);
        if let Some((end, last)) = track.end_time.zip(positions.iter().rposition(is_finite)) {
            times.to_mut()[last] = end;
        }
        let mut motion = Self { times, positions, velocities: &track.velocities, resolved: Vec::new() };
        let mut fits: Vec<Fit> = (1..count).map(|to| motion.fit(to - 1, to)).collect();
        // The last of the thinned samples must not borrow trust from the close ones that follow it.
        let span = |from: usize| (motion.times[from + 1] - motion.times[from]).abs();
        for from in 1..fits.len().saturating_sub(1) {
            if fits[from - 1] != Fit::Good && span(from) > 2.0 * span(from + 1) {
                fits[from] = Fit::Bad;
            }
        }
        motion.resolved = trust(fits);
        motion
    }

    /// The Bézier points of the cubic that has the positions and velocities of two samples.
    pub fn hermite(&self, from: usize, to: usize) -> [Vector; 4] {
        let third = (self.times[to] - self.times[from]) / 3.0;
        let (start, end) = (self.positions[from], self.positions[to]);
        [start, add_scaled(start, third, self.velocity(from)), add_scaled(end, -third, self.velocity(to)), end]
    }

    fn velocity(&self, sample: usize) -> Vector {
        self.velocities.get(sample).copied().unwrap_or([f64::NAN; 3])
    }

    /// Compares the chord with the trapezoid rule's estimate of it.
    ///
    /// Over an angle θ of a circle they differ by θ²/12 of the arc, so five samples an orbit are good.
    /// They agree again by accident near 1.43, 2.46, … orbits a sample, but there the arc dwarfs the chord.
    fn fit(&self, from: usize, to: usize) -> Fit {
        let duration = self.times[to] - self.times[from];
        let (first, second) = (self.velocity(from), self.velocity(to));
        let chord = sub(self.positions[to], self.positions[from]);
        let mismatch = square(add_scaled(chord, -duration / 2.0, add_scaled(first, 1.0, second)));
        let arc = duration * duration * square(first).max(square(second));
        if !mismatch.is_finite() || mismatch > 0.3 * 0.3 * arc {
            Fit::Bad
        } else if mismatch > 0.135 * 0.135 * arc || arc > 2.5 * 2.5 * square(chord) {
            Fit::Doubtful
        } else {
            Fit::Good
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Good,
    /// A rather long step, a body turning back, or aliasing. The neighbouring steps decide.
    Doubtful,
    Bad,
}

/// Decides which steps to draw: those in a run with no bad step, if it has enough good ones.
fn trust(mut fits: Vec<Fit>) -> Vec<bool> {
    for streak in fits.chunk_by_mut(Fit::eq) {
        if streak[0] == Fit::Doubtful && streak.len() > 2 {
            streak.fill(Fit::Bad);
        }
    }
    let mut trusted = Vec::with_capacity(fits.len());
    for run in fits.chunk_by(|&a, &b| (a == Fit::Bad) == (b == Fit::Bad)) {
        let good = run.iter().filter(|&&fit| fit == Fit::Good).count();
        let mostly_good = good >= SHORTEST_RUN.min(fits.len()) && 2 * good >= run.len();
        for streak in run.chunk_by(Fit::eq) {
            let verdict = mostly_good || (streak[0] == Fit::Good && streak.len() >= SHORTEST_RUN);
            trusted.extend(streak.iter().map(|_| verdict));
        }
    }
    trusted
}
