//! Chooses the part of space to show.
//!
//! That is everything, unless a few long excursions would shrink the orbits to a dot. A body's *reach* is how far
//! from the centre of mass it goes on a usual turn around it. An eccentric orbit goes far on every turn, and is
//! kept whole. An escaper sweeps no angle, so its whole flight counts as one unusual turn.

use std::f64::consts::TAU;

use super::motion::{Motion, Vector, add_scaled, is_finite, square};
use super::{Orbits, thin};

/// Cropping has to magnify the picture at least this much to be worth losing a body.
const LEAST_GAIN: f64 = 1.8;
/// A cropped picture shows paths out to this multiple of the longest reach.
const SLACK: f64 = 1.7;

/// A box with its edges along the axes.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Vector,
    pub high: Vector,
}

impl Bounds {
    const EMPTY: Self = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };

    fn include(&mut self, position: Vector) {
        if is_finite(&position) {
            for (axis, coordinate) in position.into_iter().enumerate() {
                self.low[axis] = self.low[axis].min(coordinate);
                self.high[axis] = self.high[axis].max(coordinate);
            }
        }
    }

    /// Zero for an empty box.
    pub fn size(&self) -> Vector {
        add_scaled(self.high, -1.0, self.low).map(|side| side.max(0.0))
    }
}

pub fn bounds(orbits: &Orbits, motions: &[Motion]) -> Bounds {
    let centres = centres_of_mass(orbits);
    let limit = SLACK * longest_reach(motions, &centres);
    let mut whole = bulk(&orbits.others);
    let mut cropped = whole;
    for motion in motions {
        for (sample, (&position, &centre)) in motion.positions.iter().zip(&centres).enumerate() {
            let near = square(add_scaled(position, -1.0, centre)) <= limit * limit;
            if near { &mut cropped } else { &mut whole }.include(position);
            // With few samples the curves between them bulge well beyond their box.
            if motion.times.len() < 200 && motion.resolved.get(sample) == Some(&true) {
                let [a, b, c, d] = motion.hermite(sample, sample + 1);
                let middle = [0, 1, 2].map(|axis| (a[axis] + 3.0 * (b[axis] + c[axis]) + d[axis]) / 8.0);
                if near { &mut cropped } else { &mut whole }.include(middle);
            }
        }
    }
    whole.include(cropped.low);
    whole.include(cropped.high);
    let [all, part] = [whole, cropped].map(|bounds| square(bounds.size()).sqrt());
    if part > 0.0 && all > LEAST_GAIN * part { cropped } else { whole }
}

/// The tracked bodies' centre of mass at each time. If all are massless they count equally.
fn centres_of_mass(orbits: &Orbits) -> Vec<Vector> {
    let heaviest = orbits.tracks.iter().map(|track| track.mass).fold(0.0, f64::max);
    let mut sums = vec![([0.0; 3], 0.0); orbits.times.len()];
    for track in &orbits.tracks {
        let weight = (track.mass / heaviest).max(1e-30);
        for ((moment, mass), position) in sums.iter_mut().zip(&track.positions) {
            if is_finite(position) {
                *moment = add_scaled(*moment, weight, *position);
                *mass += weight;
            }
        }
    }
    sums.into_iter().map(|(moment, mass)| moment.map(|component| component / mass)).collect()
}

/// No less than any body's starting distance, and infinite if nothing has gone round twice: then nothing is usual.
fn longest_reach(motions: &[Motion], centres: &[Vector]) -> f64 {
    let (mut longest, mut circled) = (0f64, false);
    for motion in motions {
        let offsets =
            motion.positions.iter().zip(centres).map(|(&position, &centre)| add_scaled(position, -1.0, centre));
        let mut offsets = offsets.filter(is_finite).peekable();
        longest = longest.max(offsets.peek().map_or(0.0, |&start| square(start).sqrt()));
        let mut farthest = farthest_on_each_turn(offsets);
        if farthest.len() >= 2 {
            longest = longest.max(quantile(&mut farthest, 0.75));
            circled = true;
        }
    }
    if circled { longest } else { f64::INFINITY }
}

fn farthest_on_each_turn(offsets: impl Iterator<Item = Vector>) -> Vec<f64> {
    let (mut turns, mut farthest, mut swept, mut previous) = (Vec::new(), 0f64, 0.0, None);
    for offset in offsets {
        let distance = square(offset).sqrt();
        if distance > 0.0 {
            let direction = add_scaled([0.0; 3], distance.recip(), offset);
            swept += previous.replace(direction).map_or(0.0, |last| square(add_scaled(direction, -1.0, last)).sqrt());
            farthest = farthest.max(distance);
            if swept >= TAU {
                swept -= TAU;
                turns.push(std::mem::take(&mut farthest));
            }
        }
    }
    turns
}

/// The box around a crowd of bodies, without its stragglers.
fn bulk(positions: &[Vector]) -> Bounds {
    let sample: Vec<Vector> = thin(positions, 2000).copied().filter(is_finite).collect();
    let mut bounds = Bounds::EMPTY;
    if sample.is_empty() {
        return bounds;
    }
    let deciles = [0, 1, 2].map(|axis| {
        let mut coordinates: Vec<f64> = sample.iter().map(|position| position[axis]).collect();
        (quantile(&mut coordinates, 0.1), quantile(&mut coordinates, 0.9))
    });
    let fence = 0.6 * deciles.iter().map(|(low, high)| high - low).fold(0.0, f64::max);
    for position in sample {
        if position.iter().zip(deciles).all(|(x, (low, high))| (low - fence..=high + fence).contains(x)) {
            bounds.include(position);
        }
    }
    bounds
}

/// The value nearest to the given fraction of the way through the sorted values, of which there must be some.
fn quantile(values: &mut [f64], fraction: f64) -> f64 {
    let rank = (fraction * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
