//! The centre of mass, and the removal of its drift.

use super::Orbits;
use pavane_core::vector::{Vector, add_scaled, is_finite, norm, square, sub};

/// A system that travels this many times its own radius would be drawn as a thin streak.
const LONGEST_DRIFT: f64 = 10.0;

/// The tracked bodies' centre of mass at each time. If all are massless they count equally.
pub fn centres_of_mass(orbits: &Orbits) -> Vec<Vector> {
    let mut sums = vec![([0.0; 3], 0.0); orbits.times.len()];
    for (track, weight) in orbits.tracks.iter().zip(orbits.weights()) {
        let weight = weight.max(1e-30);
        for ((moment, mass), position) in sums.iter_mut().zip(&track.positions) {
            if is_finite(position) {
                *moment = add_scaled(*moment, weight, *position);
                *mass += weight;
            }
        }
    }
    sums.into_iter().map(|(moment, mass)| moment.map(|component| component / mass)).collect()
}

/// The velocity of the centre of mass, if it is steady and carries the system far beyond its own size.
pub fn velocity(orbits: &Orbits, centres: &[Vector]) -> Option<Vector> {
    let (&start, &departure) = centres.first().zip(orbits.times.first())?;
    let travel = sub(*centres.last()?, start);
    let velocity = add_scaled([0.0; 3], (orbits.times.last()? - departure).recip(), travel);
    let offsets = orbits.tracks.iter().flat_map(|track| track.positions.iter().zip(centres));
    let radius = offsets.map(|(&position, &centre)| square(sub(position, centre))).fold(0.0, f64::max).sqrt();
    // A lone body has no radius but rounding error, and its travel is all there is to show.
    let far = (LONGEST_DRIFT * radius..1e9 * radius).contains(&norm(travel));
    let on_course = |(&centre, time)| norm(sub(centre, add_scaled(start, time - departure, velocity))) < 0.1 * radius;
    (far && centres.iter().zip(&orbits.times).all(on_course)).then_some(velocity)
}

/// Views the tracks from a frame that has this velocity, and in which the last positions are unchanged.
pub fn remove(orbits: &mut Orbits, drift: Vector) {
    let end = orbits.times.last().copied().unwrap_or(0.0);
    for track in &mut orbits.tracks {
        for (position, time) in track.positions.iter_mut().zip(&orbits.times) {
            *position = add_scaled(*position, end - time, drift);
        }
        for velocity in &mut track.velocities {
            *velocity = sub(*velocity, drift);
        }
    }
}
