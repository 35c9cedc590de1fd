//! The tracked bodies at the last time: glowing discs, or arrows toward those outside the frame.

use super::trail::Trail;
use super::view::View;
use super::{Orbits, STAGE};
use crate::geometry::{Point, point};
use crate::picture::{Pen, Picture};
use crate::style::{Colour, WHITE};

pub struct Body<'a> {
    /// The place of the body's track in the plot.
    pub index: usize,
    pub label: &'a str,
    /// The mass, as a share of the heaviest body's.
    pub weight: f64,
    pub colour: Colour,
    pub radius: f64,
    /// The middle of the disc, or the tip of the arrow.
    pub at: Point,
    /// For a body outside the frame, a unit vector toward it.
    pub bearing: Option<Point>,
}

impl<'a> Body<'a> {
    /// The bodies that exist at the last time, heaviest first.
    pub fn all(orbits: &'a Orbits, view: &View, trails: &[Trail]) -> Vec<Self> {
        // A crowd of heavy bodies shares the room that a few would get.
        let largest = 6.5 / (orbits.weights().sum::<f64>() / 3.0).max(1.0).powf(0.7);
        let mut bodies = Vec::new();
        for (index, (track, weight)) in orbits.tracks.iter().zip(orbits.weights()).enumerate() {
            let end = track.positions.iter().take(orbits.times.len()).next_back().map(|&end| view.project(end));
            if let Some(end) = end.filter(|end| end.length().is_finite()) {
                let (at, bearing) = if STAGE.contains(end) { (end, None) } else { arrow(end, &trails[index]) };
                let radius = 2.6 + largest * weight.powf(0.15);
                bodies.push(Self {
                    index,
                    label: &track.label,
                    weight,
                    colour: Colour::nth(index),
                    radius,
                    at,
                    bearing,
                });
            }
        }
        bodies.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        bodies
    }
}

/// The tip and the bearing of an arrow toward `end`: where the trail leaves the stage, if it is seen to.
fn arrow(end: Point, trail: &Trail) -> (Point, Option<Point>) {
    let last = trail.arcs.last().map(|arc| arc.curve.at(1.0));
    let exit = last.filter(|&last| !STAGE.inset(1.0).contains(last) && STAGE.inset(-1.0).contains(last));
    let tip = exit.unwrap_or_else(|| STAGE.edge_toward(end));
    // From a little way back, since a body that has only just left may be at the tip itself.
    (tip, Some((end - tip.toward(STAGE.centre(), 0.1)).unit()))
}

/// Marks the last place of each body that is gone.
pub fn draw_ends(picture: &mut Picture, orbits: &Orbits, view: &View) {
    for (index, track) in orbits.tracks.iter().enumerate() {
        let mut places = track.positions.iter().take(orbits.times.len()).rev().map(|&position| view.project(position));
        let is_gone = places.next().is_some_and(|last| !last.is_finite());
        if let Some(end) = places.find(|at| at.is_finite()).filter(|&end| is_gone && STAGE.contains(end)) {
            for arm in [point(3.5, 3.5), point(3.5, -3.5)] {
                picture.line(&[end - arm, end + arm], Pen::solid(Colour::nth(index).toward(WHITE, 0.2), 1.6));
            }
        }
    }
}

pub fn draw(picture: &mut Picture, bodies: &[Body]) {
    for &Body { at, colour, radius, .. } in bodies.iter().filter(|body| body.bearing.is_none()) {
        picture.glow(at, Pen { colour, width: 2.0 * radius * (radius + 3.0), opacity: 0.5 });
    }
    for &Body { at, colour, radius, bearing, .. } in bodies {
        if let Some(bearing) = bearing {
            picture.arrowhead(at, bearing * 10.0, Pen::solid(colour.toward(WHITE, 0.2), 2.4));
            continue;
        }
        picture.glow(at, Pen::solid(colour, 9.0 * radius));
        // Nested discs shade a white-hot centre into a coloured limb.
        for (whiteness, size) in [(0.1, 2.0), (0.35, 1.8), (0.6, 1.6), (0.8, 1.35), (0.93, 1.0)] {
            picture.dots(vec![at], Pen::solid(colour.toward(WHITE, whiteness), size * radius));
        }
    }
}
