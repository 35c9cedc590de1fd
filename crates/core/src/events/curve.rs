//! A path through one step, as a Bézier curve in the share of the step that is gone.

use crate::vector::{self, Vector};

/// A position and a velocity.
pub(crate) type Motion = [Vector; 2];

/// The most coefficients of the square of a curve.
const MOST_TERMS: usize = 19;

/// Turns that are closer together than one part in two to this power are not told apart.
const FINEST: u32 = 48;

/// A polynomial path with `K` control points, within whose hull it stays.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Curve<const K: usize> {
    /// Its ends, to the same bits as in the steps before and after, so that no event falls between two steps.
    pub start: Motion,
    pub end: Motion,
    /// The control points, from the starting position.
    pub offsets: [Vector; K],
    /// Negative when time runs down.
    pub step: f64,
}

impl Curve<4> {
    /// Hermite's cubic.
    #[inline]
    pub fn between(start: Motion, end: Motion, step: f64) -> Self {
        let chord = vector::sub(end[0], start[0]);
        let offsets =
            [[0.0; 3], vector::scale(start[1], step / 3.0), vector::add_scaled(chord, -step / 3.0, end[1]), chord];
        Self { start, end, offsets, step }
    }
}

/// The value at `share` of the polynomial with these Bernstein coefficients, by de Casteljau's scheme.
fn blend<T: Copy>(points: &mut [T], share: f64, mix: impl Fn(T, f64, T) -> T) -> T {
    for left in (1..points.len()).rev() {
        (0..left).for_each(|place| points[place] = mix(points[place], share, points[place + 1]));
    }
    points[0]
}

fn mix(from: Vector, share: f64, to: Vector) -> Vector {
    vector::add_scaled(from, share, vector::sub(to, from))
}

/// Turns coefficients into those of the derivative, over the degree. The last is then void.
fn differences(points: &mut [Vector]) {
    (1..points.len()).for_each(|place| points[place - 1] = vector::sub(points[place], points[place - 1]));
}

impl<const K: usize> Curve<K> {
    const DEGREE: f64 = (K - 1) as f64;

    /// This one, plus `weight` times `other`.
    #[inline]
    pub fn plus(mut self, weight: f64, other: &Self) -> Self {
        let own = self.start.iter_mut().chain(&mut self.end).chain(&mut self.offsets);
        for (own, &other) in own.zip(other.start.iter().chain(&other.end).chain(&other.offsets)) {
            *own = vector::add_scaled(*own, weight, other);
        }
        self
    }

    /// The curve that it follows after a `kick` at this `share`.
    pub fn kicked(self, share: f64, kick: Vector) -> Self {
        let shift = |after: f64| vector::scale(kick, after * self.step);
        let offsets = std::array::from_fn(|place| shift(place as f64 / Self::DEGREE));
        self.plus(1.0, &Self { start: [shift(-share), kick], end: [shift(1.0 - share), kick], offsets, ..self })
    }

    pub fn position(&self, share: f64) -> Vector {
        match share {
            ..=0.0 => self.start[0],
            1.0.. => self.end[0],
            _ => vector::add(self.start[0], blend(&mut { self.offsets }, share, mix)),
        }
    }

    pub fn motion(&self, share: f64) -> Motion {
        match share {
            ..=0.0 => self.start,
            1.0.. => self.end,
            _ => {
                let mut slopes = self.offsets;
                differences(&mut slopes);
                [self.position(share), vector::scale(blend(&mut slopes[..K - 1], share, mix), Self::DEGREE / self.step)]
            }
        }
    }

    pub fn acceleration(&self, share: f64) -> Vector {
        let mut bends = self.offsets;
        differences(&mut bends);
        differences(&mut bends[..K - 1]);
        let bend = vector::scale(blend(&mut bends[..K - 2], share, mix), Self::DEGREE / self.step);
        vector::scale(bend, (Self::DEGREE - 1.0) / self.step)
    }

    /// The least and the greatest corner of a box that holds it, with a `margin`.
    #[inline]
    pub fn hull(&self, margin: f64) -> [Vector; 2] {
        let (mut least, mut greatest) = ([0.0; 3], [0.0; 3]);
        for offset in &self.offsets[1..] {
            for axis in 0..3 {
                least[axis] = if offset[axis] < least[axis] { offset[axis] } else { least[axis] };
                greatest[axis] = if offset[axis] > greatest[axis] { offset[axis] } else { greatest[axis] };
            }
        }
        [
            vector::add(self.start[0], least.map(|x| x - margin)),
            vector::add(self.start[0], greatest.map(|x| x + margin)),
        ]
    }

    /// Whether it may come within this `distance` of the origin. It lies within its greatest bulge of its chord.
    #[inline]
    pub fn may_come_within(&self, distance: f64) -> bool {
        let (start, chord) = (self.start[0], self.offsets[K - 1]);
        let bulge = |place: usize| vector::add_scaled(self.offsets[place], -(place as f64) / Self::DEGREE, chord);
        let bulge = (1..K - 1).map(|place| vector::square(bulge(place))).fold(0.0, f64::max).sqrt();
        let nearest = (-vector::dot(start, chord) / (vector::square(chord) + f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        vector::norm(vector::add_scaled(start, nearest, chord)) <= distance + bulge + 1e-14 * vector::norm(start)
    }

    /// The slope of the square of its distance from the origin.
    pub fn radial_slope(&self) -> Slope {
        let (points, mut slopes) = (self.offsets.map(|offset| vector::add(self.start[0], offset)), self.offsets);
        differences(&mut slopes);
        let mut slope = Slope { terms: [0.0; _], count: 2 * K - 2 };
        for (i, &point) in points.iter().enumerate() {
            for (j, &along) in slopes[..K - 1].iter().enumerate() {
                let weight = BINOMIALS[K - 1][i] * BINOMIALS[K - 2][j] / BINOMIALS[2 * K - 3][i + j];
                slope.terms[i + j] += weight * vector::dot(point, along);
            }
        }
        slope.with_ends([self.start, self.end].map(|[at, moving]| vector::dot(at, moving) * self.step / Self::DEGREE))
    }

    /// The slope of its height along `normal`.
    pub fn slope_along(&self, normal: Vector) -> Slope {
        let mut slope = Slope { terms: [0.0; _], count: K - 1 };
        for (term, pair) in slope.terms.iter_mut().zip(self.offsets.windows(2)) {
            *term = vector::dot(normal, vector::sub(pair[1], pair[0]));
        }
        slope
    }
}

static BINOMIALS: [[f64; MOST_TERMS]; MOST_TERMS] = {
    let (mut table, mut place) = ([[1.0; MOST_TERMS]; MOST_TERMS], 0);
    while place < MOST_TERMS * MOST_TERMS {
        let (n, k) = (place / MOST_TERMS, place % MOST_TERMS);
        if 0 < k && k < n {
            table[n][k] = table[n - 1][k - 1] + table[n - 1][k];
        }
        place += 1;
    }
    table
};

/// The derivative of some measure of a curve, up to a positive factor, as Bernstein coefficients. It changes sign no
/// more often than they do.
#[derive(Clone, Copy)]
pub(crate) struct Slope {
    terms: [f64; MOST_TERMS],
    count: usize,
}

impl Slope {
    fn with_ends(mut self, [first, last]: [f64; 2]) -> Self {
        (self.terms[0], self.terms[self.count - 1]) = (first, last);
        self
    }

    /// Its values at the start and at the end.
    pub fn ends(&self) -> [f64; 2] {
        [self.terms[0], self.terms[self.count - 1]]
    }

    /// A bound on its size.
    pub fn size(&self) -> f64 {
        self.terms.iter().fold(0.0, |size, term| term.abs().max(size))
    }

    /// The shares at which it turns negative or ceases to be, in order.
    pub fn turns(&self) -> Vec<f64> {
        let mut turns = Vec::new();
        self.isolate([0.0, 1.0], 0, &mut turns);
        turns
    }

    fn isolate(&self, [from, to]: [f64; 2], depth: u32, turns: &mut Vec<f64>) {
        let terms = &self.terms[..self.count];
        let changes = terms.windows(2).filter(|pair| (pair[0] < 0.0) != (pair[1] < 0.0)).count();
        if changes > 1 && depth < FINEST {
            let (mut front, mut back) = (*self, *self);
            for place in 1..self.count {
                (0..self.count - place).for_each(|k| back.terms[k] = 0.5 * (back.terms[k] + back.terms[k + 1]));
                front.terms[place] = back.terms[0];
            }
            front.isolate([from, 0.5 * (from + to)], depth + 1, turns);
            back.isolate([0.5 * (from + to), to], depth + 1, turns);
        } else if changes % 2 == 1 {
            let value = |share| blend(&mut { self.terms }[..self.count], share, |a, share, b| a + share * (b - a));
            turns.push(from + (to - from) * first_where([0.0, 1.0], |share| (value(share) < 0.0) != (terms[0] < 0.0)));
        }
    }
}

/// The first share after `from` at which something `holds`, which does at `to`.
pub(super) fn first_where([mut from, mut to]: [f64; 2], holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..f64::MANTISSA_DIGITS {
        let middle = 0.5 * (from + to);
        *if holds(middle) { &mut to } else { &mut from } = middle;
    }
    to
}
