//! Chooses the part of space to show.
//!
//! That is everything, unless a few long excursions would shrink the orbits to a dot. A body's *reach* is how far
//! from the centre of mass it goes on a usual turn around it. An eccentric orbit goes far on every turn, and is
//! kept whole. An escaper sweeps no angle, so its whole flight counts as one unusual turn.

use std::f64::consts::TAU;

use super::motion::Motion;
use super::thin;
use pavane_core::vector::{Vector, add_scaled, is_finite, norm, sub};

/// Cropping has to magnify the picture at least this much to be worth losing a body.
const LEAST_GAIN: f64 = 1.8;
/// A cropped picture shows paths out to this multiple of the longest reach.
const SLACK: f64 = 1.5;
/// It stretches by up to this much more to hold a body that would end just outside.
const STRETCH: f64 = 1.5;
/// A second anchor is shown unless it would shrink the picture by more than this.
const FARTHEST_ANCHOR: f64 = 2.5;

/// A box with its edges along the axes.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub low: Vector,
    pub high: Vector,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: [f64::INFINITY; 3], high: [f64::NEG_INFINITY; 3] };

    pub fn include(&mut self, position: Vector) {
        if is_finite(&position) {
            for (axis, coordinate) in position.into_iter().enumerate() {
                self.low[axis] = self.low[axis].min(coordinate);
                self.high[axis] = self.high[axis].max(coordinate);
            }
        }
    }

    /// Zero for an empty box.
    pub fn size(&self) -> Vector {
        sub(self.high, self.low).map(|side| side.max(0.0))
    }
}

pub fn bounds(motions: &[Motion], centres: &[Vector], others: &[Vector]) -> Bounds {
    let usual = SLACK * longest_reach(motions, centres);
    let ends = motions.iter().filter_map(|motion| offsets(motion, centres).next_back()).map(norm);
    let limit = ends.filter(|&end| end < STRETCH * usual).fold(usual, f64::max);
    let mut whole = bulk(others);
    let mut cropped = whole;
    for motion in motions {
        for (sample, offset) in offsets(motion, centres).enumerate() {
            let bounds = if norm(offset) <= limit { &mut cropped } else { &mut whole };
            bounds.include(motion.positions[sample]);
            // With few samples the curves between them bulge well beyond their box.
            if motion.times.len() < 200 && motion.resolved.get(sample) == Some(&true) {
                let [a, b, c, d] = motion.hermite(sample, sample + 1);
                bounds.include([0, 1, 2].map(|axis| (a[axis] + 3.0 * (b[axis] + c[axis]) + d[axis]) / 8.0));
            }
        }
    }
    whole.include(cropped.low);
    whole.include(cropped.high);
    let [all, part] = [whole, cropped].map(|bounds| norm(bounds.size()));
    if part > 0.0 && all > LEAST_GAIN * part { cropped } else { whole }
}

/// The same for a frame of reference whose origin moves with the `anchors`. There nothing need go round, so a body's
/// usual distance is taken from all the samples. An anchor far from the action, like the Sun from L1, is left outside.
pub fn about_anchors(motions: &[Motion], anchors: &[usize], others: &[Vector]) -> Bounds {
    let paths = |are_anchors: bool| {
        let chosen = motions.iter().enumerate().filter(move |(index, _)| anchors.contains(index) == are_anchors);
        chosen.map(|(_, motion)| motion.positions)
    };
    let samples = || paths(false).flatten().chain(thin(others, 4000)).copied().filter(is_finite);
    let mut distances: Vec<f64> = samples().map(norm).collect();
    let usual = if distances.is_empty() { 0.0 } else { quantile(&mut distances, 0.6) };
    let starts = paths(false).filter_map(<[_]>::first).chain(paths(true).flatten());
    let limit = SLACK * starts.map(|&start| norm(start)).fold(usual, f64::max);
    let [mut whole, mut cropped] = [Bounds::EMPTY; 2];
    for position in samples() {
        whole.include(position);
        if norm(position) <= limit {
            cropped.include(position);
        }
    }
    let action = if norm(whole.size()) > LEAST_GAIN * norm(cropped.size()) { cropped } else { whole };

    let with = |mut bounds: Bounds, path: &[Vector]| {
        path.iter().for_each(|&position| bounds.include(position));
        bounds
    };
    let size_with = |path: &[Vector]| norm(with(action, path).size());
    let least = paths(true).map(size_with).fold(f64::INFINITY, f64::min);
    paths(true).filter(|path| size_with(path) <= FARTHEST_ANCHOR * least || least == 0.0).fold(action, with)
}

fn offsets(motion: &Motion, centres: &[Vector]) -> impl DoubleEndedIterator<Item = Vector> {
    motion.positions.iter().zip(centres).map(|(&position, &centre)| sub(position, centre))
}

/// No less than any body's starting distance, and infinite if nothing has gone round twice: then nothing is usual.
fn longest_reach(motions: &[Motion], centres: &[Vector]) -> f64 {
    let (mut longest, mut circled) = (0f64, false);
    for motion in motions {
        let mut offsets = offsets(motion, centres).filter(is_finite).peekable();
        longest = longest.max(offsets.peek().map_or(0.0, |&start| norm(start)));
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
        let distance = norm(offset);
        if distance > 0.0 {
            let direction = add_scaled([0.0; 3], distance.recip(), offset);
            swept += previous.replace(direction).map_or(0.0, |last| norm(sub(direction, last)));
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
