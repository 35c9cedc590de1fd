//! The cubic Hermite path between two states.

use pavane_core::Vector;
use pavane_core::vector::{add, add_scaled, dot, norm, scale, square, sub};

/// The path is searched in this many parts, since its distance may have up to three minima.
const PARTS: u32 = 8;

/// A position and a velocity.
pub(crate) type Motion = [Vector; 2];

/// A stretch of a path.
#[derive(Clone, Copy)]
pub(crate) struct Span {
    pub from: Motion,
    pub to: Motion,
    pub duration: f64,
}

impl Span {
    /// The position and the velocity when this `share` of it has passed.
    pub fn at(&self, share: f64) -> Motion {
        let (start, chord) = (self.from[0], sub(self.to[0], self.from[0]));
        let [first, last] = [self.from[1], self.to[1]].map(|velocity| scale(velocity, self.duration));
        let cubic = add_scaled(add(first, last), -2.0, chord);
        let quadratic = sub(sub(chord, first), cubic);
        let position = add_scaled(start, share, add_scaled(first, share, add_scaled(quadratic, share, cubic)));
        let rate = add_scaled(first, share, add_scaled(scale(quadratic, 2.0), 3.0 * share, cubic));
        [position, scale(rate, self.duration.recip())]
    }

    /// How far it would go at the greater of its two speeds.
    pub fn reach(&self) -> f64 {
        self.duration.abs() * square(self.from[1]).max(square(self.to[1])).sqrt()
    }

    /// How far the mean of its two velocities would leave it from its end: θ²/12 of the arc, over θ of a circle.
    pub fn mismatch(&self) -> f64 {
        norm(add_scaled(sub(self.to[0], self.from[0]), -0.5 * self.duration, add(self.from[1], self.to[1])))
    }

    /// Whether its ends are near enough to tell the way between them: up to about a quarter of an orbit.
    pub fn is_smooth(&self) -> bool {
        // After whole turns the velocities may agree by chance, but then the arc dwarfs the chord.
        self.mismatch() < 0.2 * self.reach() && self.reach() < 2.5 * norm(sub(self.to[0], self.from[0]))
    }

    /// The shares of it at which the distance from the origin has a minimum.
    pub fn minima(&self) -> impl Iterator<Item = f64> {
        let is_closing = |share: f64| {
            let [position, velocity] = self.at(share);
            dot(position, velocity) * self.duration < 0.0
        };
        let parts = (0..PARTS).map(|part| [part, part + 1].map(|end| f64::from(end) / f64::from(PARTS)));
        parts.filter(move |&[early, late]| is_closing(early) && !is_closing(late)).map(move |[mut early, mut late]| {
            for _ in 0..48 {
                let middle = early.midpoint(late);
                *if is_closing(middle) { &mut early } else { &mut late } = middle;
            }
            late
        })
    }
}
