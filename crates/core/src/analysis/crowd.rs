//! Many bodies seen as one thing: its centre, its axis and its rotation.

use std::f64::consts::TAU;
use std::ops::Range;

use super::shells::Shells;
use crate::Bodies;
use crate::vector::{self, Vector};

/// A crowd is flat if its typical height is below this share of its typical radius.
const FLATNESS: f64 = 0.25;

/// The pull in a plane is averaged over so many points of each ring.
const POINTS_OF_A_RING: usize = 32;

/// It is softened over this share of the ring's radius, or more among few bodies, so that no single one decides it.
const RING_SOFTENING: f64 = 0.02;

/// Some bodies, such as the stars of one galaxy. Each counts for its mass, or all alike if none has any.
#[derive(Clone, Copy, Debug)]
pub struct Crowd<'a> {
    masses: &'a [f64],
    positions: &'a [Vector],
    velocities: &'a [Vector],
    is_massless: bool,
}

/// The middle of a [`Crowd`], and how that moves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Centre {
    /// Where it is.
    pub position: Vector,
    /// The mean velocity of the bodies around it.
    pub velocity: Vector,
}

impl<'a> Crowd<'a> {
    /// Those of `bodies` at the indices `members`, which must not be empty.
    pub fn new(bodies: &'a Bodies, members: Range<usize>) -> Self {
        let masses = &bodies.masses()[members.clone()];
        let (positions, velocities) = (&bodies.positions()[members.clone()], &bodies.velocities()[members]);
        Self { masses, positions, velocities, is_massless: masses.iter().all(|&mass| mass == 0.0) }
    }

    fn weight(&self, index: usize) -> f64 {
        if self.is_massless { 1.0 } else { self.masses[index] }
    }

    /// The centre of its densest part, by the shrinking sphere of Power et al. (2003), or that of its bulk if it has no
    /// such part, as a ring or a uniform ball has not. Strays do not move it. The cost is linear in its number.
    pub fn centre(&self) -> Centre {
        let count = self.positions.len();
        let median = [0, 1, 2].map(|axis| median(self.positions.iter().map(|position| position[axis])));
        let mut inside: Vec<_> =
            (0..count).filter(|&index| self.weight(index) > 0.0).map(|index| (0.0, index)).collect();
        let fewest = (inside.len() / 20).max(32);
        let share = inside.len() - inside.len() / 10;
        let bulk = self.shrink(&mut inside, median, share);
        let mut core = bulk;
        while inside.len() > fewest {
            let kept = (inside.len() * 4 / 5).max(fewest);
            core = self.shrink(&mut inside, core.position, kept);
        }
        let gain = |share| {
            let [core, bulk] = [core, bulk].map(|centre| {
                quantile(self.positions.iter().map(|&position| vector::distance(position, centre.position)), share)
            });
            bulk / core
        };
        // With no dense part the sphere wanders off, and the outskirts are then lopsided. They are also lopsided about
        // a disturbed galaxy or one of two, but that holds a good share of the bodies much more closely.
        if gain(0.9) > 0.99 || gain(0.4) > 1.1 || gain(0.1) > 1.3 && gain(0.9) > 0.9 { core } else { bulk }
    }

    /// Keeps so many of those `inside` as are nearest to `point`, and returns their mean.
    fn shrink(&self, inside: &mut Vec<(f64, usize)>, point: Vector, kept: usize) -> Centre {
        inside
            .iter_mut()
            .for_each(|(square, index)| *square = vector::square(vector::sub(self.positions[*index], point)));
        if kept < inside.len() {
            inside.select_nth_unstable_by(kept, |a, b| a.0.total_cmp(&b.0));
            inside.truncate(kept);
        }
        let total: f64 = inside.iter().map(|&(_, index)| self.weight(index)).sum();
        let (mut offset, mut velocity) = ([0.0; 3], [0.0; 3]);
        for &(_, index) in inside.iter() {
            offset = vector::add_scaled(offset, self.weight(index) / total, vector::sub(self.positions[index], point));
            velocity = vector::add_scaled(velocity, self.weight(index) / total, self.velocities[index]);
        }
        Centre { position: vector::add(point, offset), velocity }
    }

    /// The position and the velocity of each body relative to `centre`, and its weight.
    fn relative(&self, centre: Centre) -> impl Iterator<Item = (Vector, Vector, f64)> + Clone {
        (0..self.positions.len()).map(move |index| {
            let offset = vector::sub(self.positions[index], centre.position);
            (offset, vector::sub(self.velocities[index], centre.velocity), self.weight(index))
        })
    }

    /// The mean of the poles of its bodies' orbits about `centre`: of length 1 for a cold disk, and near 0 for a crowd
    /// that does not turn. Unlike the angular momentum, it is not at the mercy of a few distant bodies.
    pub fn spin(&self, centre: Centre) -> Vector {
        let (mut sum, mut total) = ([0.0; 3], 0.0);
        for (offset, velocity, weight) in self.relative(centre) {
            if let Some(pole) = unit(vector::cross(offset, velocity)) {
                (sum, total) = (vector::add_scaled(sum, weight, pole), total + weight);
            }
        }
        if total > 0.0 { vector::scale(sum, 1.0 / total) } else { sum }
    }

    /// The direction of its [`spin`](Self::spin), or z if it has none.
    pub fn axis(&self, centre: Centre) -> Vector {
        unit(self.spin(centre)).unwrap_or([0.0, 0.0, 1.0])
    }

    /// Whether it is a disk across `axis`.
    pub fn is_flat(&self, centre: Centre, axis: Vector) -> bool {
        let offsets = self.relative(centre).map(|(offset, ..)| offset);
        median(offsets.clone().map(|offset| vector::dot(offset, axis).abs()))
            < FLATNESS * median(offsets.map(vector::norm))
    }

    /// Its bodies by their distance from `centre`; or from the `axis` through it, if there is one.
    pub fn shells(&self, centre: Centre, axis: Option<Vector>) -> Shells {
        let radius = |offset| vector::norm(axis.map_or(offset, |axis| vector::cross(axis, offset)));
        Shells::new(self.relative(centre).map(|(offset, _, weight)| (radius(offset), weight)).collect())
    }

    /// The mean speed round `axis` in each ring between two neighbouring `edges`, which ascend; NaN in an empty one.
    pub fn rotation(&self, centre: Centre, axis: Vector, edges: &[f64]) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); edges.len().saturating_sub(1)];
        for (offset, velocity, weight) in self.relative(centre) {
            let ahead = vector::cross(axis, offset);
            let radius = vector::norm(ahead);
            if let Some((speeds, total)) = sums.get_mut(edges.partition_point(|&edge| edge < radius).wrapping_sub(1)) {
                (*speeds, *total) = (*speeds + weight * vector::dot(ahead, velocity) / radius, *total + weight);
            }
        }
        sums.into_iter().map(|(speeds, total)| speeds / total).collect()
    }

    /// The speed of a circular orbit of this `radius` about `centre`, in the plane across `axis`: √(R g), where g is
    /// the inward pull of these bodies and of any `other_pull` at a point, averaged round the circle. It is NaN where
    /// that pull is outward.
    pub fn circular_speed(
        &self,
        centre: Vector,
        axis: Vector,
        radius: f64,
        gravitational_constant: f64,
        other_pull: impl Fn(Vector) -> Vector,
    ) -> f64 {
        let other = if axis[0].abs() < 0.7 { [1.0, 0.0, 0.0] } else { [0.0, 1.0, 0.0] };
        let first = unit(vector::cross(axis, other)).unwrap_or(other);
        let second = vector::cross(axis, first);
        let turns = std::array::from_fn(|point| (TAU * point as f64 / POINTS_OF_A_RING as f64).sin_cos());
        let (sines, cosines): ([f64; POINTS_OF_A_RING], _) = (turns.map(|turn| turn.0), turns.map(|turn| turn.1));
        let softening = (2.0 / (self.positions.len() as f64).sqrt()).clamp(RING_SOFTENING, 0.15);
        // Lengths are in units of the radius.
        let mut pulls = [0.0; POINTS_OF_A_RING];
        for (&position, &mass) in self.positions.iter().zip(self.masses) {
            let offset = vector::scale(vector::sub(position, centre), 1.0 / radius);
            let (x, y) = (vector::dot(offset, first), vector::dot(offset, second));
            let base = vector::square(offset) + 1.0 + softening * softening;
            for point in 0..POINTS_OF_A_RING {
                let along = x * cosines[point] + y * sines[point];
                let square = base - 2.0 * along;
                pulls[point] += mass * (1.0 - along) / (square * square.sqrt());
            }
        }
        let squares = (0..POINTS_OF_A_RING).map(|point| {
            let offset =
                vector::add_scaled(vector::scale(first, radius * cosines[point]), radius * sines[point], second);
            gravitational_constant * pulls[point] / radius
                - vector::dot(offset, other_pull(vector::add(centre, offset)))
        });
        (squares.sum::<f64>() / POINTS_OF_A_RING as f64).sqrt()
    }
}

fn unit(direction: Vector) -> Option<Vector> {
    let length = vector::norm(direction);
    length.is_normal().then(|| vector::scale(direction, 1.0 / length))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

fn quantile(values: impl Iterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.collect();
    let rank = (share * values.len() as f64) as usize;
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
